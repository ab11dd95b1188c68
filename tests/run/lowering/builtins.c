// Bit counts, and overflow checks on mixed types.
#include "../support/check.h"
#include <limits.h>

typedef unsigned __int128 u128;
#define GIVES(operation, a, b, type, overflows, expected)                                                   \
    do {                                                                                                    \
        type result;                                                                                        \
        CHECK(__builtin_##operation##_overflow(OPAQUE(a), OPAQUE(b), &result) == overflows && result == (expected)); \
    } while (0)

int main(void) {
    CHECK(__builtin_clz(OPAQUE(1)) == 31 && __builtin_clzll(OPAQUE(1)) == 63 && __builtin_ctzll(OPAQUE(1LL << 40)) == 40);
    CHECK(__builtin_clrsb(OPAQUE(0)) == 31 && __builtin_clrsb(OPAQUE(-5)) == 28 && __builtin_clrsbll(OPAQUE(LLONG_MIN)) == 0);
    CHECK(__builtin_ffs(OPAQUE(0)) == 0 && __builtin_ffsll(OPAQUE(1LL << 40)) == 41);
    CHECK(__builtin_popcountll(OPAQUE(-1)) == 64 && __builtin_parity(OPAQUE(7)) == 1);
    CHECK(__builtin_bswap16(OPAQUE(0x12f4)) == 0xf412 && __builtin_bswap64(OPAQUE(0x80)) == 1ull << 63);

    GIVES(add, INT_MAX, 1, int, 1, INT_MIN);
    GIVES(sub, INT_MIN, -1, int, 0, INT_MIN + 1);
    GIVES(sub, 0u, 1u, unsigned, 1, UINT_MAX);
    GIVES(mul, UINT_MAX, UINT_MAX, int, 1, 1);
    GIVES(add, 100, 100, signed char, 1, -56);
    GIVES(add, -1, 1u, unsigned char, 0, 0);
    GIVES(mul, LLONG_MIN, -1LL, long long, 1, LLONG_MIN);
    GIVES(mul, LLONG_MIN, -1LL, unsigned long long, 0, 1ull << 63);
    GIVES(mul, ULLONG_MAX, ULLONG_MAX, unsigned long long, 1, 1);
    GIVES(sub, 0, ULLONG_MAX, __int128, 0, -(__int128)ULLONG_MAX);
    GIVES(add, ~(u128)0, -1, u128, 0, ~(u128)1);
    GIVES(add, ~(u128)0, 1, __int128, 1, 0);
    GIVES(mul, (u128)1 << 127, -1, __int128, 0, (__int128)((u128)1 << 127));
    GIVES(mul, (u128)1 << 64, (u128)1 << 64, u128, 1, 0);
    GIVES(mul, -1, (u128)0, u128, 0, 0);

    char buffer[10];
    int evaluated = 0;
    CHECK(__builtin_object_size(buffer + 4, 0) == 6 && __builtin_object_size(OPAQUE(&buffer[0]), 2) == 0);
    CHECK(!__builtin_constant_p(evaluated++) && evaluated == 0);
}
