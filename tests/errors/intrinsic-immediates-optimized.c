// flags: --target=x86_64-linux-gnu -O2
#include <emmintrin.h>
static int lane(__m128i v, int n) {
    return _mm_extract_epi16(v, n); // error: argument 2 of '_mm_extract_epi16' must be a constant from 0 to 7
}
int f(__m128i v, int n) { return lane(v, 1) + lane(v, n) + lane(v, 9); }
