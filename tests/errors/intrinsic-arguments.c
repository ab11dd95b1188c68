// flags: --target=x86_64-linux-gnu -Werror=implicit-function-declaration
// says: declared as '__m128i _mm_add_epi8(__m128i, __m128i)'
#include <emmintrin.h>
void f(__m128i v, __m128 floats) {
    _mm_add_epi8(v, floats); // error: as argument 2
    _mm_add_epi8(v);         // error: too few arguments to '_mm_add_epi8'
    _mm256_setzero_ps();     // error: implicit declaration
}
