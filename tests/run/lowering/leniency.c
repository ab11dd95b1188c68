// The options that define what C does not, asked for in the source.
#include "../support/check.h"

__attribute__((optimize("O2", "-fno-strict-aliasing"), noinline)) int punned(int *whole, float *real) {
    *whole = 1;
    *real = 0;
    return *whole;
}

#pragma GCC optimize("unroll-loops,wrapv")
__attribute__((noinline)) int grows(int x) { return x + 1 > x; }

int main(void) {
    int whole;
    CHECK(punned(&whole, (float *)&whole) == 0 && !grows(OPAQUE(0x7fffffff)));
}
