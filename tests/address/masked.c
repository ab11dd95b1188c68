// Only the enabled lanes of a masked access are checked.
// targets: x86_64
// flags: -mavx
#include "support/choice.h"
#include <immintrin.h>

int main(void) {
    float *three = hide(calloc(3, sizeof(float)));
    __m128 lanes = _mm_maskload_ps(three, _mm_setr_epi32(-1, 0, -1, -is("load"))); // reports: load | READ of size 4
    _mm_maskstore_ps(three, _mm_setr_epi32(0, -1, -1, -is("store")), lanes); // reports: store | WRITE of size 4
}
