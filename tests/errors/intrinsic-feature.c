// flags: --target=x86_64-linux-gnu -mavx2
// says: __attribute__((target("avx512vl,avx512bw")))
#include <immintrin.h>
void f(__m256i *p) {
    *p = _mm256_add_epi8(*p, *p);
    *p = _mm256_maskz_add_epi8(1, *p, *p); // error: '_mm256_maskz_add_epi8' needs -mavx512vl -mavx512bw
}
