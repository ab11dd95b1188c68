// Tests of one value become a range or a switch, which agrees with the tests made one by one.
// ir has: switch
// ir lacks: 57 goto
#include "../support/check.h"

#define DIGIT(c) ((c) >= 48 && (c) <= 57 ? effect(1) : 0)
#define BLANK(c) ((c) == ' ' || (c) == '\n' || (c) == '\t' || ((c) > 40 && (c) < 44) ? effect(2) : 0)
#define WRAPS(c) ((unsigned)(c) < 2 || (unsigned)(c) > -3u ? effect(3) : 0)
#define CHAIN(c) ((c) == 1 ? 5 : (c) == 2 ? effect(6) : (c) == 3 ? 7 : (c) == 5 ? 5 : (c) < -7 ? 8 : (c) == 9 ? effect(9) : 0)
volatile int last;
APART int effect(int n) { return last = n; }
APART int digit(int c) { return DIGIT(c); }
APART int blank(int c) { return BLANK(c); }
APART int wraps(int c) { return WRAPS(c); }
APART int chain(long long c) { return CHAIN(c); }
int main(void) {
    for (volatile int c = -70; c < 70; c++)
        CHECK(digit(c) == ((unsigned)c - 48 < 10) && blank(c) == BLANK(c) && wraps(c) == WRAPS(c) && chain(c) == CHAIN(c));
    return 0;
}
