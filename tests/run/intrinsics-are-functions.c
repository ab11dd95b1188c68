// An intrinsic is called as any function is, whatever the program has done with other names.
// targets: x86_64 interpret
#define a )
#define i )
#define V )
#include <emmintrin.h>
#include "support/check.h"

// This header lacks it, so programs bring their own.
static __m128i _mm_abs_epi32(__m128i x) { return _mm_set1_epi32(_mm_cvtsi128_si32(x) + 100); }

// Nothing uses it, so its features do not matter.
static inline __m128i unused(__m128i x) { return _mm_shuffle_epi8(x, x); }

static int apply(__m128i (*operation)(__m128i, __m128i)) {
    return _mm_cvtsi128_si32(operation(_mm_set1_epi32(7), _mm_set1_epi32(2)));
}

int main(void) {
    int calls = 0;
    __m128i x = _mm_set1_epi32(++calls + 2.75);
    CHECK(calls == 1 && _mm_cvtsi128_si32(x) == 3);
    CHECK(_mm_cvtsi128_si32(_mm_abs_epi32(x)) == 103);
    CHECK(_mm_extract_epi16((_mm_add_epi32)(x, x), 2) == 6);
    CHECK(apply(_mm_add_epi32) == 9 && apply(&_mm_sub_epi32) == 5);
    CHECK(_Generic(_mm_cvtsd_f64(_mm_setzero_pd()), double: 1));
    if (0)
        x = _mm_mullo_epi32(x, x);
    {
        int __m128i = 4;
        CHECK(_mm_cvtsi128_si32(_mm_slli_epi32(x, __m128i)) == 48);
    }
}
