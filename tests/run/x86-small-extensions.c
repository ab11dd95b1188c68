// The intrinsics of the small extensions that this processor has give what their definitions say.
// targets: x86_64
// levels: -O0 -O2
#include "support/check.h"
#include <string.h>
#include <x86intrin.h>

#define SAME(a, b) (_mm256_movemask_epi8(_mm256_cmpeq_epi8(a, b)) == -1)
#define BY_HALVES(op, a, b, ...)                                                                                       \
    _mm256_set_m128i(op(_mm256_extracti128_si256(a, 1), _mm256_extracti128_si256(b, 1), ##__VA_ARGS__),                \
                     op(_mm256_castsi256_si128(a), _mm256_castsi256_si128(b), ##__VA_ARGS__))

__attribute__((target("sse4a"))) static void bit_fields(void) {
    __m128i word = _mm_cvtsi64_si128(0x123456789abcdef0);
    CHECK(_mm_cvtsi128_si64(_mm_extracti_si64(word, 8, 12)) == 0xcd);
    CHECK(_mm_cvtsi128_si64(_mm_inserti_si64(word, _mm_cvtsi32_si128(0x77), 8, 4)) == 0x123456789abcd770);
    double wide;
    float narrow;
    _mm_stream_sd(&wide, _mm_set_sd(2.5));
    _mm_stream_ss(&narrow, _mm_set_ss(1.5f));
    CHECK(wide == 2.5 && narrow == 1.5f);
}

__attribute__((target("avx2,aes,pclmul,vaes,vpclmulqdq"))) static void ciphers(void) {
    __m256i a = _mm256_set_epi64x(1, 2, 3, 4), b = _mm256_set_epi64x(5, 6, 7, 8);
    CHECK(SAME(_mm256_aesenc_epi128(a, b), BY_HALVES(_mm_aesenc_si128, a, b)));
    CHECK(SAME(_mm256_aesenclast_epi128(a, b), BY_HALVES(_mm_aesenclast_si128, a, b)));
    CHECK(SAME(_mm256_aesdec_epi128(a, b), BY_HALVES(_mm_aesdec_si128, a, b)));
    CHECK(SAME(_mm256_aesdeclast_epi128(a, b), BY_HALVES(_mm_aesdeclast_si128, a, b)));
    CHECK(SAME(_mm256_clmulepi64_epi128(a, b, 0x11), _mm256_set_epi64x(0, 5, 0, 9)));
}

__attribute__((target("avx2,gfni"))) static void fields(void) {
    __m256i identity = _mm256_set1_epi64x(0x0102040810204080), bytes = _mm256_set1_epi8(0x53);
    CHECK(SAME(_mm256_gf2p8mul_epi8(bytes, _mm256_set1_epi8((char)0xca)), _mm256_set1_epi8(1)));
    CHECK(SAME(_mm256_gf2p8affine_epi64_epi8(bytes, identity, 3), _mm256_set1_epi8(0x50)));
    CHECK(SAME(_mm256_gf2p8affineinv_epi64_epi8(bytes, identity, 0), _mm256_set1_epi8((char)0xca)));
}

__attribute__((target("avxvnni"))) static void dot_products(void) {
    __m256i ten = _mm256_set1_epi32(10);
    CHECK(SAME(_mm256_dpbusd_avx_epi32(ten, _mm256_set1_epi8(2), _mm256_set1_epi8(-3)), _mm256_set1_epi32(-14)));
    CHECK(SAME(_mm256_dpbusds_avx_epi32(ten, _mm256_set1_epi8(2), _mm256_set1_epi8(3)), _mm256_set1_epi32(34)));
    CHECK(SAME(_mm256_dpwssd_avx_epi32(ten, _mm256_set1_epi16(2), _mm256_set1_epi16(-3)), _mm256_set1_epi32(-2)));
    CHECK(SAME(_mm256_dpwssds_avx_epi32(ten, _mm256_set1_epi16(2), _mm256_set1_epi16(3)), _mm256_set1_epi32(22)));
}

static _Alignas(64) unsigned char area[16384];

__attribute__((target("xsave"))) static void saved_state(void) {
    unsigned control = _mm_getcsr();
    _xsave64(area, 3);
    _mm_setcsr(control ^ 0x2000);
    _xrstor64(area, 3);
    CHECK(_mm_getcsr() == control);
}

__attribute__((target("clzero"))) static void cleared_line(void) {
    memset(area, 1, 128);
    _mm_clzero(area);
    CHECK(area[63] == 0 && area[64] == 1);
}

int main(void) {
    if (__builtin_cpu_supports("sse4a"))
        bit_fields();
    if (__builtin_cpu_supports("vaes") && __builtin_cpu_supports("vpclmulqdq"))
        ciphers();
    if (__builtin_cpu_supports("gfni") && __builtin_cpu_supports("avx2"))
        fields();
    if (__builtin_cpu_supports("avxvnni"))
        dot_products();
    if (__builtin_cpu_supports("avx"))
        saved_state();
    if (__builtin_cpu_supports("clzero"))
        cleared_line();
}
