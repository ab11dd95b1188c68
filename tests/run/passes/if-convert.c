// Short arms become selects, but nothing that may trap runs early.
// ir has: b < a ? b : a
#include "../support/check.h"

APART int least(int a, int b) { if (b < a) a = b; return a; }
APART int guarded(int *p, int n) { return (p ? *p : 0) + (n ? 100 / n : 0); }
int main(void) { return least(3, -4) != -4 || least(1, 2) != 1 || guarded(0, 0); }
