// targets: x86_64 interpret
// stdin: 12 0x1f word 2.5
#include <ctype.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf back;
static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static void bye(void) { puts("bye"); }
static void say(const char *format, ...) {
    va_list args;
    va_start(args, format);
    double first = va_arg(args, double);
    printf("%g ", first);
    vprintf(format, args);
    va_end(args);
}

int main(void) {
    int a, b, items[] = {3, 1, 2};
    char word[8], text[32] = "a,b;;c";
    double real;
    atexit(bye);
    int count = scanf("%d %i %7s %lf", &a, &b, word, &real);
    printf("%d|%5d|%-4x|%+.2e|%.3s|%05.1f|%#o\n", count, a, b, real, word, -real, 8);
    // prints: 4|   12|1f  |+2.50e+00|wor|-02.5|010
    say("%ld %Lg %s\n", 1e-5, -1L, (long double)real * 2, "end"); // prints: 1e-05 -1 5 end
    qsort(items, 3, sizeof *items, order);
    printf("%d%d%d %g %c%d\n", items[0], items[1], items[2], pow(real, 2), toupper(word[0]), !!isdigit(word[0]));
    // prints: 123 6.25 W0
    char *joined = calloc(1, 1);
    for (char *part = strtok(text, ",;"); part; part = strtok(NULL, ",;"))
        joined = strcat(realloc(joined, strlen(joined) + 2), part);
    printf("%s %ld %d\n", joined, strtol(" -0x10z", NULL, 0), rand()); // prints: abc -16 1804289383
    free(joined);
    if (!setjmp(back)) longjmp(back, 1);
} // prints: bye
