// Branches above, and known bits, decide later tests.
// ir lacks: 424242
#include "../support/check.h"

APART int implied(int a, int b, unsigned char small) {
    if (a < b && b <= a) return 424242;
    if (a > 10 && a < 5) return 424242;
    if (small + 1 > 256 || (a << 2 & 3)) return 424242;
    // The two orders say nothing about each other.
    if (a < b && (unsigned)a > (unsigned)b) return 1;
    return 0;
}
int main(void) { return implied(0, 1, 255) != 0 || implied(0, -1, 0) != 0 || implied(0x1fffffff, 5, 0) != 0; }
