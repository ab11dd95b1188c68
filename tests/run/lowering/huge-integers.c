// The widest `_BitInt`, and the places where one of more than 128 bits can stand. `random-numbers` tries the operators.
// flags: -std=gnu23
// levels: -O0 -O2
#include "../support/check.h"
#include <limits.h>
#include <stdarg.h>

typedef unsigned _BitInt(BITINT_MAXWIDTH) widest;
typedef _BitInt(200) wide;

struct fields { char tag; wide small : 7, large : 150; } fields = {1, -3, -(1wb + (wide)0 << 140)};
static const wide table[] = {1e50, -1, 0x1'0000'0000'0000'0000'0000'0000'0000'0000wb};
static_assert(BITINT_MAXWIDTH == 65535 && sizeof(widest) == 8192);
static_assert(_Generic(table[0] + 1ULL, wide: 1) && _Generic(table[0] + 1uwb * (unsigned _BitInt(200))1, unsigned _BitInt(200): 1));

static wide sum(int count, ...) {
    va_list list;
    va_start(list, count);
    wide total = 0;
    while (count--)
        total += va_arg(list, wide);
    va_end(list);
    return total;
}

__attribute__((const, noinline)) static int top(wide x) { return x >> 190; }

static int classify(wide x) {
    switch (x) {
    case -5 ... 5: return 1;
    case (wide)1 << 128: return 2;
    case -((wide)1 << 150) ... -6: return 3;
    }
    return 0;
}

int main(void) {
    widest all = -1, third = all / 7;
    CHECK(third * 7 == all && all % 1000 == 367 && (all >> 65534) == 1 && !(all + 1));
    CHECK((float)all == __builtin_inff() && (widest)0x1p16000L == (widest)1 << 16000);
    CHECK(fields.small == -3 && fields.large == -((wide)1 << 140) && (fields.small = 64) == -64 && fields.tag == 1);
    CHECK((double)table[0] == 1e50 && sum(2, table[1], table[2]) == (unsigned __int128)-1);
    CHECK(classify(table[1]) == 1 && classify(table[2]) == 2 && classify(-table[2]) == 3 && !classify(table[0]));
    wide x = table[1];
    int before = top(x);
    x = 0;
    CHECK(before == -1 && top(x) == 0 && (int *)x == nullptr && (wide)&x != 0 && table[x + 1] == -1);
    return 0;
}
