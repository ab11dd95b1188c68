// An intrinsic that rounds does so in the direction that was set before it, and streaming stores stream.
// targets: x86_64
// x86_64 has: movntdq
// x86_64 has: sfence
#include "support/check.h"
#include <emmintrin.h>

__m128i rounded[2];

int main(void) {
    __m128 half = _mm_set1_ps(2.5f);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    __m128i up = _mm_cvtps_epi32(half);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_DOWN);
    __m128i down = _mm_cvtps_epi32(half);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
    _mm_stream_si128(&rounded[0], up);
    _mm_stream_si128(&rounded[1], down);
    _mm_sfence();
    CHECK(_mm_cvtsi128_si32(rounded[0]) == 3 && _mm_cvtsi128_si32(rounded[1]) == 2);
}
