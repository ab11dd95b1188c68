// Cases of every width and sign, ranges, and computed goto.
#include "../support/check.h"
static int by_unsigned(unsigned x) {
    switch (x) {
    case 0: return 1;
    case 0x7ffffffe ... 0x80000001: return 2;
    case 0xffffffff: return 3;
    }
    return 0;
}

static int by_long(long long x) {
    int sum = 0;
    switch (x) {
    case -(1LL << 40): sum += 1;
    default: sum += 10;
    case 1LL << 32: sum += 100; break;
    case 0: sum += 1000;
    }
    return sum;
}

static int by_wide(__int128 x) {
    switch (x) {
    case (__int128)1 << 70: return 1;
    case -3 ... 3: return 2;
    default: return 0;
    }
}

static int interpret(const char *program) {
    static void *const handlers[] = {&&add, &&twice, &&stop};
    int value = 0;
    goto *handlers[*program++ - '0'];
add:
    value += 3;
    goto *handlers[*program++ - '0'];
twice:
    value *= 2;
    goto *(value > 100 ? &&stop : handlers[*program++ - '0']);
stop:
    return value;
}

int main(void) {
    CHECK(by_unsigned(OPAQUE(0)) == 1 && by_unsigned(OPAQUE(-1)) == 3 && by_unsigned(OPAQUE(0x80000002)) == 0);
    CHECK(by_unsigned(OPAQUE(0x7fffffff)) == 2 && by_unsigned(OPAQUE(0x80000000)) == 2);
    CHECK(by_long(OPAQUE(-(1LL << 40))) == 111 && by_long(OPAQUE(1)) == 110 && by_long(OPAQUE(1LL << 32)) == 100);
    CHECK(by_wide((__int128)OPAQUE(64) << 64) == 1 && by_wide(OPAQUE(-3)) == 2 && by_wide((__int128)OPAQUE(1) << 64) == 0);
    CHECK(interpret("01012") == 18 && interpret("0111111111") == 192);
}
