// flags: -Wcast-qual -Wcast-align=strict -Wwrite-strings -Wdouble-promotion -Wfloat-equal -Wbad-function-cast -Walloca
// The warnings about casts and floating values that no group turns on.
#include <alloca.h>
#include <stdio.h>
#include <math.h>
enum e { E }; struct opaque;
int r, integer(void); double real(void); void *pointer(void); enum e choice(void); _Bool truth(void); void takes(double);
void *any;

void casts(const char *c, volatile int *v, char **pp, const char **cpp, char *text, int *ip, struct opaque *o, const int (*rows)[2]) {
    any = (char *)c; // warning: discards 'const'
    any = (void *)c; // warning: discards 'const'
    any = (int *)v; // warning: discards 'volatile'
    r = !(const void *)c;
    any = (char *)(long)c;
    any = (const char **)pp; // warning: adds a qualifier
    r = !(const char *const *)pp;
    any = (char **)cpp; // warning: discards 'const'
    any = (void *)cpp;
    any = (char *)"text"; // warning: discards 'const'
    any = (int *)rows;
    any = (int *)text; // warning: raises the alignment
    any = (int *)any;
    any = (long *)ip; // warning: raises the alignment
    any = (short *)ip;
    any = (int *)o;
    any = (struct opaque *)text;
    any = (void (*)(void))text;
    text = "text"; // warning: discards 'const'
    char array[] = "text"; any = array;
    r = _Generic("a", const char *: 1);
    r = (int)real(); // warning: another kind
    r = (long)integer();
    r = (long)pointer(); // warning: another kind
    r = (int)choice(); // warning: another kind
    r = (int)truth(); // warning: another kind
    r = (enum e)integer(); // warning: another kind
    r = (float)real();
    r = (double)integer(); // warning: another kind
    any = (char *)pointer();
    (void)integer();
    any = alloca(4); // warning: 'alloca'
    any = __builtin_alloca(4); // warning: 'alloca'
}

double reals(float f, double d, long double ld, int i) {
    d = f * 2.0; // warning: to 'double'
    d = f * 2.0f;
    d = f + d; // warning: to 'double'
    d = f;
    ld = f + ld;
    ld = d + ld;
    r = f < 1.0; // warning: to 'double'
    r = f < d; // warning: to 'double'
    d += f; // warning: to 'double'
    f += d; // warning: to 'double'
    f *= 2.0; // warning: to 'double'
    d = i ? f : d; // warning: to 'double'
    d = (double)f * 2.0;
    d = 1.0f * d; // warning: to 'double'
    takes(f);
    printf("%f", f); // warning: to 'double'
    r = sizeof(f + d);
    r = isnan(f);
    r = d == 1.0; // warning: for equality
    r = f != i; // warning: for equality
    r = d < 1.0;
    r = d == 0; // warning: for equality
    r = 1.0 == 2.0; // warning: for equality
    r = !d; // warning: for equality
    if (d) r++; // warning: for equality
    r = (_Bool)d; // warning: for equality
    return f;
}
