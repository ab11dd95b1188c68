// Every class of variadic argument, in registers and beyond them.
#include "../support/check.h"
#include <stdarg.h>

struct pair { long a; double b; };
struct floats { float x, y, z; };
struct big { long a[5]; };

static double sum(const char *kinds, va_list list) {
    double total = 0;
    for (; *kinds; kinds++) switch (*kinds) {
        case 'i': total += va_arg(list, int); break;
        case 'l': total += va_arg(list, long long); break;
        case 'd': total += va_arg(list, double); break;
        case 'L': total += va_arg(list, long double); break;
        case 'w': total += va_arg(list, __int128) >> 64; break;
        case 'c': total += __imag__ va_arg(list, _Complex double); break;
        case 'f': total += va_arg(list, struct floats).z; break;
        case 'b': total += va_arg(list, struct big).a[4]; break;
        case 'p': {
            struct pair pair = va_arg(list, struct pair);
            total += pair.a * pair.b;
        }
    }
    return total;
}

static double twice(const char *kinds, ...) {
    va_list list, again;
    va_start(list, kinds);
    va_copy(again, list);
    double total = sum(kinds, list) + sum(kinds, again);
    va_end(list), va_end(again);
    return total;
}

extern inline __attribute__((always_inline, gnu_inline)) double counted(const char *kinds, ...) {
    return __builtin_va_arg_pack_len() + twice(kinds, __builtin_va_arg_pack());
}

int main(void) {
    struct pair p = {2, 1.5};
    struct floats f = {1, 2, 3};
    struct big b = {{[4] = 7}};
    __int128 w = (__int128)5 << 64;
    CHECK(twice("") == 0 && twice("idl", (char)1, 2.5f, 3LL) == 13);
    CHECK(twice("ppppppppi", p, p, p, p, p, p, p, p, 1) == 50);
    CHECK(twice("fffffd", f, f, f, f, f, 0.5) == 31);
    CHECK(twice("wiwLwbiwc", w, 1, w, 2.0L, w, b, 1, w, __builtin_complex(1.0, 4.0)) == 70);
    CHECK(counted("") == 0 && counted("ipb", 1, p, b) == 25);
}
