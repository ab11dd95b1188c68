// Short arms become selects and neighbouring tests one range, but nothing that may trap runs early.
// ir has: b < a ? b : a
// ir lacks: 57 goto
#include "../support/check.h"

APART int least(int a, int b) { if (b < a) a = b; return a; }
APART int in_range(int c) { if (c >= 48 && c <= 57) return least(c, 0); return 1; }
APART int outside(unsigned c) { return c == 0 || c == -1u ? least(c, 5) : 6; }
APART int guarded(int *p, int n) { return (p ? *p : 0) + (n ? 100 / n : 0); }
int main(void) {
    for (int c = -300; c < 300; c++) {
        CHECK(in_range(c) == ((unsigned)(c - 48) > 9));
        CHECK(outside(c) == ((unsigned)c + 1 < 2 ? c : 6));
    }
    return guarded(0, 0);
}
