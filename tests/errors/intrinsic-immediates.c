// flags: --target=x86_64-linux-gnu -mavx2
#include <immintrin.h>
void f(__m128i v, int n, int *p) {
    p[0] = _mm_extract_epi16(v, n); // error: argument 2 of '_mm_extract_epi16' must be a constant from 0 to 7
    p[1] = _mm_extract_epi16(v, 8); // error: must be a constant from 0 to 7
    v = _mm_i32gather_epi32(p, v, 3); // error: must be one of the constants 1, 2, 4, 8
}
