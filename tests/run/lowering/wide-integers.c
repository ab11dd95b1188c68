// 128-bit arithmetic.
#include "../support/check.h"
typedef unsigned __int128 u128;
#define WIDE(high, low) ((u128)OPAQUE(high##ull) << 64 | OPAQUE(low##ull))

int main(void) {
    u128 a = WIDE(0x0123456789abcdef, 0xfedcba9876543210), b = WIDE(0x1, 0x8000000000000000);
    CHECK(a + b == WIDE(0x0123456789abcdf1, 0x7edcba9876543210) && b - a == -(a - b) && ~a == -a - 1);
    CHECK(a * b == WIDE(0xfe4b17e4b17e4b18, 0x0) && a / b * b + a % b == a && a % b < b);
    CHECK((__int128)OPAQUE(-3) * OPAQUE(0x7fffffffffffffffLL) == -(__int128)WIDE(0x1, 0x7ffffffffffffffd));
    CHECK((__int128)-a / 16 == -(__int128)(a >> 4) && (__int128)-b % 5 == -4);

    u128 left = a, right = a;
    __int128 negative = -a;
    for (int count = 0; count < 128; count++) {
        CHECK(a << count == left && a >> count == right && (__int128)-a >> count == negative);
        left += left, right /= 2, negative = (negative - (negative & 1)) / 2;
    }
    CHECK(a << 0 == a && a << 64 == WIDE(0xfedcba9876543210, 0x0) && a >> 68 == 0x0123456789abcde);
    CHECK(b < a && b <= b && !(b > b) && b + 1 > b && (__int128)-b < 0 && -b > a && !!WIDE(0x1, 0x0));

    u128 counter = OPAQUE(~0ull);
    CHECK(counter++ == ~0ull && counter == WIDE(0x1, 0x0) && --counter == ~0ull && (short)a == 0x3210);
    CHECK((double)b == 0x1.8p64 && (u128)OPAQUE(0x1.8p64f) == b && (__int128)OPAQUE(-0x1.8p64L) == -(__int128)b);
}
