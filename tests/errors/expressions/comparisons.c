// flags: -Wsign-compare -Wtype-limits
// Comparisons that a type decides, or that a conversion spoils.
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#define BELOW(x, y) ((x) < (y))
#define ZERO 0
enum fruit { APPLE, PEAR }; enum tool { SAW, AXE }; enum { LOOSE }; enum sign { MINUS = -1 };
struct bits { unsigned three : 3; int small : 3; unsigned long wide : 40; enum fruit fruit : 2; } bits;
int r; long wide; void eat(enum fruit);

void limits(int i, unsigned u, unsigned char uc, signed char sc, short s, unsigned long ul, long l, enum fruit f, bool b) {
    r = u < 0; // warning: never negative
    r = u >= 0; // warning: never negative
    r = 0 > u; // warning: never negative
    r = u <= 0;
    r = u < ZERO; // warning: never negative
    r = BELOW(u, 0); // warning: never negative
    r = u < 0u; // warning: never negative
    r = u < 0L; // warning: never negative
    r = ul < 0; // warning: never negative
    r = u + 1 < 0; // warning: never negative
    r = (unsigned)i < 0; // warning: never negative
    r = (unsigned)uc < 0; // warning: never negative
    r = (int)uc < 0; // warning: never negative
    r = (int)u < 0;
    r = (long)u < 0; // warning: never negative
    r = sizeof(int) < 0;
    r = f < 0;
    r = f >= APPLE;
    r = u >= APPLE; // warning: never negative
    r = u < 1 - 1; // warning: never negative
    r = uc < 0; // warning: never negative
    r = uc >= 0; // warning: never negative
    r = uc > 255; // warning: only goes from
    r = uc <= 255; // warning: only goes from
    r = uc < 255;
    r = uc == 256; // warning: only goes from
    r = uc == -1; // warning: only goes from
    r = uc != -1; // warning: only goes from
    r = sc == 200; // warning: only goes from
    r = sc > 127; // warning: only goes from
    r = sc < -128; // warning: only goes from
    r = sc == 200u; // warning: only goes from
    r = sc > 200u; // warning: different signedness
    r = s < 40000; // warning: only goes from
    r = i > INT_MAX;
    r = u > UINT_MAX;
    r = i > 2147483648L; // warning: only goes from
    r = u == -1L; // warning: only goes from
    r = u > 0xffffffffL; // warning: only goes from
    r = (uc & 1) < 0;
    r = (uc + 1) < 0;
    r = bits.three > 7;
    r = bits.three < 0;
    r = bits.three == 8;
    r = bits.small == 4; // warning: only goes from
    r = bits.fruit < 0;
    r = BELOW(uc, 256); // warning: only goes from
    r = i < u; // warning: different signedness
    r = i == u; // warning: different signedness
    r = sc < u; // warning: different signedness
    r = uc < u;
    r = l < u;
    r = l < ul; // warning: different signedness
    r = i < sizeof(int); // warning: different signedness
    r = i == sizeof(int);
    r = i == 0x80000000; // warning: different signedness
    r = u < -1; // warning: different signedness
    r = u == -1; // warning: different signedness
    r = f < i; // warning: different signedness
    r = f == i; // warning: different signedness
    r = f < s; // warning: different signedness
    r = i < bits.three;
    r = i == (unsigned)uc; // warning: different signedness
    r = i < (unsigned)uc; // warning: different signedness
    r = i == (u & 255); // warning: different signedness
    r = (i & 255) < u;
    r = (i >> 1) < u; // warning: different signedness
    r = (uc >> 1) < u;
    r = uc + uc < u;
    r = uc * uc < u;
    r = uc - 1 < u; // warning: different signedness
    r = i * i < u;
    r = i % 4 < u; // warning: different signedness
    r = uc % i < u;
    r = uc / 2 < u;
    r = abs(i) < u;
    r = (1 << i) < u; // warning: different signedness
    r = (i ? 1 : 2) < u;
    r = (i ? uc : 2) < u;
    r = (i ? -1 : 2) < u; // warning: different signedness
    r = (i < r) < u;
    r = __builtin_popcount(u) < u;
    r = __builtin_clz(u) < u;
    r = (r++, 1) < u;
    r = (i = 1) < u;
    r = (int)u < u; // warning: different signedness
    r = (long)u < ul;
    r = ~uc == uc; // warning: promoted first
    r = ~uc == 5; // warning: promoted first
    r = ~uc == 5u; // warning: promoted first
    r = ~uc == u; // warning: different signedness
    r = 0 && i < u;
    r = sizeof(i < u);
    wide = r ? i : u; // warning: changes its signedness
    wide = r ? -1 : u; // warning: changes its signedness
    wide = r ? 1 : u;
    wide = r ? uc : u;
    wide = r ? i : 1u; // warning: changes its signedness
    wide = r ? l : u;
    wide = r ? i : f; // warning: changes its signedness
    wide = 1 ? i : u; // warning: changes its signedness
    wide = r ? sc : ul; // warning: changes its signedness
    r = b;
    r = (i > 0 ? i : 0) < u;
    r = (i < 0 ? -i : i) < u;
    r = uc + 1 < u;
}
