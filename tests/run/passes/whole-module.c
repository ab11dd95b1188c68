// Constant parameters, variables that are never written, and pure functions.
// ir lacks: 424242
#include "../support/check.h"

static int debugging, changed;
APART static int scaled(int unused, int value, int factor) { return factor == 3 ? value * factor : 424242; }
APART static int pointed_to(int value) { return value; }
int (*volatile pointer)(int) = pointed_to;
APART int peek(void) { return changed; }
int total;
int main(void) {
    total = 1;
    changed = peek() + 2;
    if (debugging || (peek(), total != 1)) return 424242;
    return scaled(1, 2, 3) + scaled(4, 5, 3) != 21 || pointed_to(1) + pointer(2) != 3 || peek() != 2;
}
