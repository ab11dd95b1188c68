// An immediate may become a constant only by inlining or unrolling, however large the code is.
// targets: x86_64 interpret
// levels: -O1 -O2 -O3 -Os
// ir lacks: _mm_
#include "support/check.h"
#include <emmintrin.h>

static volatile int noise;
#define NOISE noise++, noise++, noise++, noise++, noise++, noise++, noise++, noise++

static int lane(__m128i v, int n) {
    NOISE, NOISE, NOISE;
    return _mm_extract_epi16(v, n);
}

static int two_lanes(__m128i v, int n) { return lane(v, n) * 10 + lane(v, n + 1); }

// Only the arm that is taken needs to be in range.
static inline int lane_or_zero(__m128i v, int n) { return n < 8 ? _mm_extract_epi16(v, n) : 0; }

int main(void) {
    __m128i v = _mm_setr_epi16(noise + 1, 2, 3, 4, 5, 6, 7, 8);
    CHECK(two_lanes(v, 0) == 12 && two_lanes(v, 3) == 45 && two_lanes(v, 6) == 78);
    CHECK(lane_or_zero(v, 7) == 8 && lane_or_zero(v, 8) == 0);
    static const int order[] = {7, 0, 3};
    int digits = 0;
    for (int i = 0; i < 3; i++)
        digits = digits * 10 + _mm_extract_epi16(v, order[i]);
    for (int row = 0; row < 2; row++)
        for (int column = 0; column < 2; column++)
            digits = digits * 10 + lane(v, 4 * row + column);
    CHECK(digits == 8141256);
}
