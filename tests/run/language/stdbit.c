// <stdbit.h> and its builtins agree with a loop over the bits, for each width.
// levels: -O0 -O2
#include "../support/check.h"
#include <stdbit.h>

_Static_assert(stdc_leading_zeros((unsigned char)1) == 7 && stdc_first_trailing_zero(7u) == 4, "");
_Static_assert(stdc_bit_ceil(5ul) == 8 && stdc_bit_floor((unsigned short)5) == 4 && !stdc_bit_floor(0u), "");
_Static_assert(__builtin_clrsbg((signed char)-1) == 7 && __builtin_ffsg((_BitInt(300))-8) == 4, "");
_Static_assert(sizeof stdc_bit_ceil((unsigned char)1) == 1 && __builtin_clzg(0u, -1) == -1, "");

#define TRY(width)                                                                                                     \
    for (int low = 0; low < width; low += 1 + width / 9)                                                               \
        for (int high = low; high < width; high += 1 + width / 11) {                                                   \
            typedef unsigned _BitInt(width) type;                                                                      \
            type x = (type)1 << low | (type)1 << high, flipped = ~x, zero = x ^ x;                                     \
            int above = width - 1 - high, ones = 1 + (low != high);                                                    \
            CHECK(stdc_leading_zeros(x) == above && stdc_leading_ones(flipped) == above);                              \
            CHECK(stdc_trailing_zeros(x) == low && stdc_trailing_ones(flipped) == low);                                \
            CHECK(stdc_first_leading_one(x) == above + 1 && stdc_first_leading_zero(flipped) == above + 1);            \
            CHECK(stdc_first_trailing_one(x) == low + 1 && stdc_first_trailing_zero(flipped) == low + 1);              \
            CHECK(stdc_count_ones(x) == ones && stdc_count_zeros(x) == width - ones);                                  \
            CHECK(stdc_has_single_bit(x) == (ones == 1) && __builtin_parityg(x) == ones % 2);                          \
            CHECK(stdc_bit_width(x) == high + 1 && stdc_bit_floor(x) == (type)1 << high);                              \
            CHECK(!above || stdc_bit_ceil(x) == (type)ones << high);                                                   \
            CHECK(__builtin_stdc_rotate_right(__builtin_stdc_rotate_left(x, high + width), high) == x);                \
            CHECK(__builtin_ffsg((_BitInt(width))x) == low + 1 && !__builtin_ffsg((_BitInt(width))zero));              \
            CHECK(!above || __builtin_clrsbg((_BitInt(width))flipped) == above - 1);                                   \
            CHECK(stdc_leading_zeros(zero) == width && !stdc_first_trailing_one(zero) && stdc_bit_ceil(zero) == 1);    \
        }

int main(void) {
    TRY(5) TRY(32) TRY(47) TRY(100) TRY(130)
    unsigned char bytes[] = {3, 200}, *next = bytes;
    CHECK(stdc_bit_ceil(*next++) == 4 && stdc_leading_ones_uc(*next) == 2 && stdc_count_zeros_ull(1) == 63);
    struct { unsigned field : 5; } record = {1};
    CHECK(__builtin_clzg(record.field) == 4 && __builtin_popcountg(~(unsigned __int128)0) == 128);
    return 0;
}
