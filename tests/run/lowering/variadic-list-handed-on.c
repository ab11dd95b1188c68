// A `va_list` that has been read in part leads the library on through the registers and the stack.
// targets: x86_64 aarch64 interpret
// prints: 1 2.5 3 4.5 5 6 7 8 9 10.5 1 2 3 4 5 6 7 8 end
#include "../support/check.h"
#include <stdarg.h>
#include <stdio.h>

struct large { long words[4]; };

APART struct large print_rest(double named, const char *format, ...) {
    va_list list;
    va_start(list, format);
    struct large result = {{va_arg(list, __int128), va_arg(list, double) + named}};
    vprintf(format, list);
    va_end(list);
    return result;
}

int main(void) {
    struct large result = print_rest(1, "%d %g %d %Lg %d %d %d %d %d %g %g %g %g %g %g %g %g %g %s\n", (__int128)7, 2.0,
                                     1, 2.5, 3, 4.5L, 5, 6, 7, 8, 9, 10.5, 1., 2., 3., 4., 5., 6., 7., 8., "end");
    CHECK(result.words[0] == 7 && result.words[1] == 3);
    return 0;
}
