// Recursion in tail position needs no stack, unless the callee is given a local.
// levels: -O2 -Os
#include "../support/check.h"

APART long long count(long long n, long long a, long long b) { return n ? count(n - 1, b + 1, a) : a - b; }
APART int nested(int depth, int *outer) { int own = depth; return depth ? nested(depth - 1, &own) : *outer; }
int main(void) { return count(10000001, 5, 0) != -4 || nested(3, 0) != 1; }
