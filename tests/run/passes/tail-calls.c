// Recursion in tail position needs no stack, unless the callee is given a local.
// levels: -O2 -Os
#include "../support/check.h"

APART long long count(long long n, long long a, long long b) { return n ? count(n - 1, b + 1, a) : a - b; }
APART int nested(int depth, int *outer) { int own = depth; return depth ? nested(depth - 1, &own) : *outer; }
APART long long triangle(int n) { return n ? n + triangle(n - 1) : 0; }
APART int mixed(int n) { return n < 2 ? 1 : n % 2 ? n * mixed(n - 1) : mixed(n - 1) + 3; }
APART int doubled(int n) { if (!n) return 1; int half = doubled(n - 1); return half + half; }
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int main(void) {
    CHECK(count(10000001, 5, 0) == -4 && nested(3, 0) == 1);
    CHECK(triangle(10000000) == 50000005000000 && mixed(5) == 75 && doubled(4) == 16 && fibonacci(OPAQUE(20)) == 6765);
    return 0;
}
