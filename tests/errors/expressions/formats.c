// flags: -Wformat=2 -Wno-format-overflow -Wno-format-truncation -Wno-nonnull
// The directives of each family, and the ways in which a format reaches its function.
#include <monetary.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <time.h>
#include <wchar.h>
const char *translate(const char *) __attribute__((format_arg(1)));
const char *plural(const char *, const char *, int) __attribute__((format_arg(1), format_arg(2)));
void say(int, const char *, ...) __attribute__((format(printf, 2, 3)));
void (*hook)(const char *, ...) __attribute__((format(printf, 1, 2)));
struct logger { void (*log)(const char *, ...) __attribute__((format(printf, 1, 2))); } logger;
typedef void (*printer)(const char *, ...) __attribute__((format(printf, 1, 2)));
static const char fixed[] = "%d"; static char changing[] = "%d"; static const char *const pointer = "%d";
static const char unterminated[2] = "%d";
enum e { E }; struct { unsigned long narrow : 3, wide : 40; } bits;

void print(int i, unsigned u, long l, long long ll, size_t z, double d, char *s, const int *cp, int *p, void *v, wchar_t *w, va_list list, printer printer, enum e e, unsigned char *us) {
    printf("%d %u %x %c", u, i, i, i);
    printf("%d", l); // warning: expects
    printf("%ld", ll); // warning: expects
    printf("%lld %Ld %qd", ll, ll, ll);
    printf("%zu %zd %td %jd %lu", z, z, l, l, z);
    printf("%zu", i); // warning: expects
    printf("%hhd %hd", i, i);
    printf("%f %lf", d, d);
    printf("%Lf", d); // warning: expects
    printf("%f", i); // warning: expects
    printf("%s %s", s, us);
    printf("%s", v); // warning: expects
    printf("%s", p); // warning: expects
    printf("%s", w); // warning: expects
    printf("%ls %lc %S %C", w, i, w, i);
    printf("%p %p %p", v, p, print);
    printf("%p", l); // warning: expects
    printf("%n", p);
    printf("%n", cp); // warning: stores to an object
    printf("%hn", p); // warning: expects
    printf("%n", (int *)0); // warning: through a null
    printf("%s", (char *)0);
    printf("%d %u", e, e);
    printf("%lu", bits.narrow); // warning: expects
    printf("%b", i);
    printf("%m %%");
    printf("%y", i); // warning: not a valid conversion
    printf("%y %d", i, s); // warning: not a valid conversion
    printf("%"); // warning: not complete
    printf("%l"); // warning: not complete
    printf("%5%"); // warning: cannot have a width
    printf("%hs", s); // warning: length modifier
    printf("%hf", d); // warning: length modifier
    printf("%lp", v); // warning: length modifier
    printf("%llld", ll); // warning: not a valid conversion
    printf("%d"); // warning: lacks its argument
    printf("%d %d"); // warning: lacks its argument
    printf("a", i); // warning: no conversion for
    printf(""); // warning: format is empty
    printf("", i); // warning: format is empty
    printf("a\0%d", i); // warning: null character // warning: no conversion for
    printf("a\0"); // warning: null character
    printf("%*d %.*s", i, i, u, s);
    printf("%*d", l, i); // warning: expects
    printf("%.*s", z, s); // warning: expects
    printf("%--d", i); // warning: repeats the flag
    printf("%+ d", i); // warning: exclude each other
    printf("%-05d", i); // warning: exclude each other
    printf("%05.2d", i); // warning: is ignored
    printf("%05.2f", d);
    printf("%#d", i); // warning: cannot have the flag
    printf("%+u", u); // warning: cannot have the flag
    printf("%0s", s); // warning: cannot have the flag
    printf("%+s", s); // warning: cannot have the flag
    printf("%.2c", i); // warning: cannot have a precision
    printf("%.2p", v); // warning: cannot have a precision
    printf("%08p", v); // warning: cannot have the flag
    printf("%#p", v); // warning: cannot have the flag
    printf("%'d %'f %Id", i, d, i);
    printf("%'x", i); // warning: cannot have the flag
    printf("%'e", d); // warning: cannot have the flag
    printf("%5n", p); // warning: cannot have a width
    printf("%#x %#o %#g %-5s %+e", i, i, d, s, d);
    printf("%2$s %1$d", i, s);
    printf("%1$d %1$d", i);
    printf("%1$s", i); // warning: expects
    printf("%2$d", i, i); // warning: skips argument
    printf("%1$d", i, i); // warning: no conversion for
    printf("%3$d", i); // warning: lacks its argument
    printf("%0$d", i); // warning: argument 0
    printf("%1$d %d", i, i); // warning: mixes arguments
    printf("%d %1$d", i); // warning: mixes arguments
    printf("%1$*2$d", i, i);
    printf("%1$*d", i, i); // warning: mixes arguments
    printf("%1$d %m %%", i);
    printf(i ? "%d" : "%s", i); // warning: expects
    printf(i ? "%d" : "none", i);
    printf(i ? "a" : "b", i); // warning: no conversion for
    printf(i ? "%d" : "", i);
    printf(1 ? "%d" : "%s", i);
    printf(i ? "%d" : s, i); // warning: cannot be checked
    printf(translate("%s"), i); // warning: expects
    printf(translate(s), i); // warning: cannot be checked
    printf(plural("one", "%d", i), i);
    printf(plural("%s", "%d", i), i); // warning: expects
    printf(fixed, s); // warning: expects
    printf(changing, s); // warning: cannot be checked
    printf(pointer, s); // warning: expects
    printf(unterminated, i); // warning: null character
    printf("a%s" + 1, i); // warning: expects
    printf(&"%s%d"[2], i);
    printf((const char *)"%s", i); // warning: expects
    printf((const char *)L"%s", i); // warning: wide string
    printf(s); // warning: has no arguments
    printf(s, i); // warning: cannot be checked
    printf(__func__);
    const char local[] = "%s"; printf(local, i); // warning: expects
    const char *const near = "%s"; printf(near, i); // warning: expects
    vprintf(s, list);
    vprintf("%y", list); // warning: not a valid conversion
    vprintf("%d", list);
    say(1, "%s", i); // warning: expects
    hook("%s", i); // warning: expects
    (*hook)("%s", i); // warning: expects
    logger.log("%s", i); // warning: expects
    printer("%s", i); // warning: expects
    dprintf(1, "%s", i); // warning: expects
    i = sizeof(printf("%s", i)); // warning: expects
}

void scan(int i, long l, float f, double d, char *s, const char *c, char **ps, void *v, short h, unsigned u, struct tm *t) {
    scanf("%d %ld %f %lf %s %hd %p %u", &i, &l, &f, &d, s, &h, &v, &i);
    scanf("%d", i); // warning: expects
    scanf("%d", &l); // warning: expects
    scanf("%f", &d); // warning: expects
    scanf("%s", c); // warning: stores to an object
    scanf("%s", ps); // warning: expects
    scanf("%s", v); // warning: expects
    scanf("%p", ps);
    scanf("%ms %m[a]", ps, ps);
    scanf("%md", &i); // warning: cannot have the flag
    scanf("%*d %d", &u);
    scanf("%*ld"); // warning: length modifier
    scanf("%*n"); // warning: cannot have the flag
    scanf("%0d", &i); // warning: width of zero
    scanf("%.2f", &f); // warning: not a valid conversion
    scanf("%[]a] %[^]] %5c", s, s, s);
    scanf("%[a", s); // warning: not complete
    scanf("%hhd", s);
    scanf("%d", (int *)0); // warning: through a null
    scanf("%2$d", &i, &i); // warning: no conversion for
    scanf("%1$d %1$d", &i); // warning: already used
    scanf("%1$d %*d", &i);
    scanf("%-d", &i); // warning: not a valid conversion
    scanf("%'d %'s", &i, s); // warning: cannot have the flag
    strftime(s, 9, "%Y-%m-%d %H:%M:%S %% %Ey %Od %-d %_5H %^a %s %z %F %T", t); // warning: last two digits
    strftime(s, 9, "%y", t); // warning: last two digits
    strftime(s, 9, "%D", t); // warning: last two digits
    strftime(s, 9, "%c", t); // warning: last two digits
    strftime(s, 9, "%Q", t); // warning: not a valid conversion
    strftime(s, 9, "%Ed", t); // warning: cannot have the flag
    strftime(s, 9, "%OY", t);
    strftime(s, 9, "%", t); // warning: not complete
    strftime(s, 9, "", t); // warning: format is empty
    strftime(s, 9, c, t); // warning: cannot be checked
    strfmon(s, 9, "%n %=*^#5.2i %%", d, d);
    strfmon(s, 9, "%n", i); // warning: expects
    strfmon(s, 9, "%Ln", d); // warning: expects
    strfmon(s, 9, "%d", d); // warning: not a valid conversion
    strfmon(s, 9, "%+(n", d); // warning: exclude each other
}
