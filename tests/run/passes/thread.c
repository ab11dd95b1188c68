// The result of an inlined function is not tested again.
// ir lacks: 424242
#include "../support/check.h"

int calls;
APART void effect(void) { calls++; }
static inline int classify(int n) {
    if (n < 0) { effect(); return 424242; }
    if (n > 9) { effect(); effect(); return 7; }
    return 0;
}
APART int use(int n) {
    if (classify(n) == 424242) return calls;
    return n;
}
int main(void) { return use(-1) != 1 || use(10) != 10 || use(3) != 3 || calls != 3; }
