// flags: -Wabsolute-value -Wshift-negative-value
// Constants that overflow, and absolute values of the wrong type.
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <math.h>
#include <complex.h>
enum fruit { APPLE, PEAR }; enum tool { SAW, AXE }; enum { LOOSE }; enum sign { MINUS = -1 };
struct bits { unsigned three : 3; int small : 3; unsigned long wide : 40; enum fruit fruit : 2; } bits;
int r; long wide; void eat(enum fruit);
int at_file_scope = INT_MAX + 1; // warning: overflows
enum { TOP = 1 << 31, OVER = 2 << 31 }; // warning: does not fit

void constants(int i, unsigned u, long l, double d, float f, long double ld, _Complex double z, unsigned char uc, signed char sc) {
    r = INT_MAX + 1; // warning: overflows
    r = INT_MAX + 1 + 1; // warning: overflows
    r = -INT_MAX - 2; // warning: overflows
    r = -INT_MIN; // warning: overflows
    r = INT_MIN / -1; // warning: overflows
    r = INT_MIN % -1; // warning: overflows
    r = (1 << 30) * 2; // warning: overflows
    r = (int)sizeof(int) * INT_MAX; // warning: overflows
    wide = 1024 * 1024 * 1024 * 4; // warning: overflows
    wide = LONG_MAX + 1; // warning: overflows
    u = UINT_MAX + 1;
    r = 1 ? 1 : INT_MAX + 1;
    r = 1 << 31;
    r = 2 << 31; // warning: does not fit
    r = 3 << 30;
    r = 4 << 30; // warning: does not fit
    r = -1 << 1; // warning: negative value
    r = -1 << i; // warning: negative value
    r = -2 << 31; // warning: negative value // warning: does not fit
    r = ~0 << 4; // warning: negative value
    r = 1 << 32; // warning: shift count
    r = i >> -1; // warning: count is negative
    i <<= 32; // warning: shift count
    r = i / 0; // warning: division by zero
    i %= 0; // warning: division by zero
    d = d / 0; // warning: division by zero
    d = d / 0.0;
    uc = 256; // warning: changes 256 to 0
    uc = -1;
    uc = -129; // warning: changes -129 to 127
    uc = ~0x80; // warning: changes -129 to 127
    uc = ~0u; // warning: changes 4294967295 to 255
    sc = 200;
    sc = 256; // warning: changes 256 to 0
    sc = -129; // warning: changes -129 to 127
    sc = 0xffffffffu; // warning: changes 4294967295 to -1
    r = 0x80000000;
    r = 0x100000000; // warning: changes 4294967296 to 0
    r = 2147483648;
    r = ~0ul; // warning: changes 18446744073709551615 to -1
    u = ~0ul; // warning: changes 18446744073709551615 to 4294967295
    u = -1L;
    r = 1e10; // warning: outside the range
    uc = 300.0; // warning: outside the range
    u = -1.0; // warning: outside the range
    f = 1e300;
    bits.three = 8; // warning: changes 8 to 0
    bits.three = -1;
    bits.small = 7;
    bits.small = 8; // warning: changes 8 to 0
    struct bits local = { 9 }; bits = local; // warning: changes 9 to 1
    uc = i ? 256 : 1;
    uc |= 256;
    uc &= ~0x80;
    uc &= ~0x180;
    uc += 300;
    uc = (unsigned char)256;
    r = abs(u); // warning: its own absolute
    r = abs(uc); // warning: its own absolute
    r = abs(l); // warning: takes the absolute
    r = abs(d); // warning: takes the absolute
    r = labs(i);
    r = llabs(l);
    r = fabs(i); // warning: takes the absolute
    r = fabsf(d); // warning: takes the absolute
    r = fabs(ld); // warning: takes the absolute
    r = fabs(f);
    r = fabs(z); // warning: takes the absolute
    r = cabs(d); // warning: takes the absolute
    r = cabsf(z); // warning: takes the absolute
    r = abs(u - 1); // warning: its own absolute
    r = __builtin_abs(l); // warning: takes the absolute
    r = __builtin_fabsf(d); // warning: takes the absolute
    r = sizeof(abs(l));
    r = sc;
}
