// Only the enabled lanes of a masked access are checked. And the widest atomic access is.
// targets: x86_64
// flags: -mavx -mcx16
#include "support/choice.h"
#include <immintrin.h>

int main(void) {
    float *three = hide(calloc(3, sizeof(float)));
    __m128 lanes = _mm_maskload_ps(three, _mm_setr_epi32(-1, 0, -1, -is("load"))); // reports: load | READ of size 4
    _mm_maskstore_ps(three, _mm_setr_epi32(0, -1, -1, -is("store")), lanes); // reports: store | WRITE of size 4
    __int128 *pair = hide(calloc(1, 16 - is("pair")));
    __sync_val_compare_and_swap(pair, 0, 1); // reports: pair | WRITE of size 16
}
