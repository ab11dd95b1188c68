// Intrinsics touch memory of any type, and those on the lowest lane raise nothing for the others.
// targets: x86_64
#include <immintrin.h>
#include <stdlib.h>

#define APART __attribute__((noipa)) static
#define LOADS(name, ...) APART int name(long *word, void *same) { \
    *word = 2; __m128i seen = (__m128i)(__VA_ARGS__); *word = 1; return _mm_cvtsi128_si32(seen) == 2; }
#define STORES(name, ...) APART int name(long *word, void *same) { *word = 1; __VA_ARGS__; return *word == 0; }

LOADS(load_ss, _mm_load_ss(same))
LOADS(load1_ps, _mm_load1_ps(same))
LOADS(load_sd, _mm_load_sd(same))
LOADS(loadl_pd, _mm_loadl_pd(_mm_setzero_pd(), same))
STORES(store_ss, _mm_store_ss(same, _mm_setzero_ps()))
STORES(storeh_pd, _mm_storeh_pd(same, _mm_setzero_pd()))
STORES(stream_si32, _mm_stream_si32(same, 0))
STORES(add_carry, _addcarry_u32(0, 0, 0, (unsigned *)same))

static volatile __m128 input, output;
static volatile int number;

#define RAISES(flags, ...) do { \
    _MM_SET_EXCEPTION_STATE(0); __VA_ARGS__; if (_MM_GET_EXCEPTION_STATE() != (flags)) abort(); } while (0)

int main(void) {
    int (*const tests[])(long *, void *) = {load_ss, load1_ps, load_sd, loadl_pd, store_ss, storeh_pd, stream_si32,
        add_carry};
    for (int i = 0; i < 8; i++) {
        long word;
        if (!tests[i](&word, &word))
            return 1 + i;
    }
    input = _mm_setr_ps(4, -1, __builtin_nanf(""), 1e30f);
    RAISES(0, output = _mm_sqrt_ss(input));
    RAISES(0, output = _mm_min_ss(input, input));
    RAISES(0, output = _mm_cmplt_ss(input, input));
    RAISES(0, number = _mm_cvtss_si32(input));
    input = _mm_set1_ps(__builtin_nanf(""));
    RAISES(_MM_EXCEPT_INVALID, number = _mm_comieq_ss(input, input));
    RAISES(0, number = _mm_ucomieq_ss(input, input));
    RAISES(0, number = _mm_ucomilt_ss(input, input));
}
