// Hoisting, widening and strength reduction keep the edge cases of loops.
#include "../support/check.h"

struct point { int x, y, z; };
APART int never_entered(int *p, int divisor, int turns) {
    int sum = 0;
    for (int i = 0; i < turns; i++) sum += *p / divisor;
    return sum;
}
APART int guarded_inside(int *p, int turns) {
    int sum = 0;
    for (int i = 0; i < turns; i++) if (i > 100) sum += *p;
    return sum;
}
APART int around_zero(int *middle, int from, int to, int row) {
    int i, sum = 0;
    for (i = from; i < to; i++) sum = sum * 3 + middle[row * 2 + i];
    return sum + i;
}
APART int wrapping(int *a, unsigned start) {
    int sum = 0;
    for (unsigned i = start; i != 2; i++) sum = sum * 3 + a[i + 2];
    return sum;
}
APART int strided(struct point *p, int count) {
    int sum = 0;
    for (int i = count - 1; i >= 0; i--) sum = sum * 3 + p[i].x - p[i].z;
    return sum;
}
APART int old_value(int *p, int count) { int *last = p; while (count--) last = p++; return *last + count; }
int main(void) {
    int a[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
    struct point points[] = {{1, 2, 4}, {8, 16, 32}};
    CHECK(never_entered(0, 0, 0) == 0 && guarded_inside(0, 50) == 0);
    CHECK(around_zero(a + 4, -2, 1, -1) == 19);
    CHECK(wrapping(a, -2) == 58);
    CHECK(strided(points, 2) == -75);
    CHECK(old_value(a, 3) == 2);
    return 0;
}
