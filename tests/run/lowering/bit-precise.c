// flags: -std=c2x
#include "../support/check.h"

static __attribute__((noinline)) _BitInt(5) add(_BitInt(5) a, unsigned _BitInt(3) b) { return a + b; }

int main(void) {
    unsigned _BitInt(7) small = OPAQUE(127);
    CHECK(++small == 0 && --small == 127 && (unsigned _BitInt(7))(small + small) == 126 && -small == 1);
    CHECK((_BitInt(7))small == -1 && add(-16, 7) == -9 && ~small == 0);
    unsigned _BitInt(40) medium = OPAQUE(1LL << 39);
    CHECK(medium << 1 == 0 && medium * medium == 0 && (_BitInt(40))medium == -(1LL << 39));
    unsigned _BitInt(100) large = OPAQUE(-1);
    CHECK(large >> 99 == 1 && large + (unsigned _BitInt(100))1 == 0 && (_BitInt(100))large == -1 && (double)large == 0x1p100);
}
