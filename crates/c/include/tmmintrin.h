/* SSSE3. */
#ifndef _TMMINTRIN_H_INCLUDED
#define _TMMINTRIN_H_INCLUDED
#include <pmmintrin.h>

#define _mm_abs_epi8(...) __limpide_asm1(i, "pabsb", __VA_ARGS__)
#define _mm_abs_epi16(...) __limpide_asm1(i, "pabsw", __VA_ARGS__)
#define _mm_abs_epi32(...) __limpide_asm1(i, "pabsd", __VA_ARGS__)
#define _mm_hadd_epi16(...) __limpide_asm2(i, "phaddw", __VA_ARGS__)
#define _mm_hadd_epi32(...) __limpide_asm2(i, "phaddd", __VA_ARGS__)
#define _mm_hadds_epi16(...) __limpide_asm2(i, "phaddsw", __VA_ARGS__)
#define _mm_hsub_epi16(...) __limpide_asm2(i, "phsubw", __VA_ARGS__)
#define _mm_hsub_epi32(...) __limpide_asm2(i, "phsubd", __VA_ARGS__)
#define _mm_hsubs_epi16(...) __limpide_asm2(i, "phsubsw", __VA_ARGS__)
#define _mm_maddubs_epi16(...) __limpide_asm2(i, "pmaddubsw", __VA_ARGS__)
#define _mm_mulhrs_epi16(...) __limpide_asm2(i, "pmulhrsw", __VA_ARGS__)
#define _mm_shuffle_epi8(...) __limpide_asm2(i, "pshufb", __VA_ARGS__)
#define _mm_sign_epi8(...) __limpide_asm2(i, "psignb", __VA_ARGS__)
#define _mm_sign_epi16(...) __limpide_asm2(i, "psignw", __VA_ARGS__)
#define _mm_sign_epi32(...) __limpide_asm2(i, "psignd", __VA_ARGS__)
#define _mm_alignr_epi8(a, b, n) __limpide_asm2n(i, "palignr", n, a, b)

#define __limpide_pi_lanes(whole, a, b) __limpide_low(whole(__limpide_whole(a), __limpide_whole(b)))
#define __limpide_pi_pairs(whole, a, b) __limpide_low(whole(__limpide_pair(a, b), _mm_setzero_si128()))
#define _mm_abs_pi8(a) __limpide_low(_mm_abs_epi8(__limpide_whole(a)))
#define _mm_abs_pi16(a) __limpide_low(_mm_abs_epi16(__limpide_whole(a)))
#define _mm_abs_pi32(a) __limpide_low(_mm_abs_epi32(__limpide_whole(a)))
#define _mm_hadd_pi16(a, b) __limpide_pi_pairs(_mm_hadd_epi16, a, b)
#define _mm_hadd_pi32(a, b) __limpide_pi_pairs(_mm_hadd_epi32, a, b)
#define _mm_hadds_pi16(a, b) __limpide_pi_pairs(_mm_hadds_epi16, a, b)
#define _mm_hsub_pi16(a, b) __limpide_pi_pairs(_mm_hsub_epi16, a, b)
#define _mm_hsub_pi32(a, b) __limpide_pi_pairs(_mm_hsub_epi32, a, b)
#define _mm_hsubs_pi16(a, b) __limpide_pi_pairs(_mm_hsubs_epi16, a, b)
#define _mm_maddubs_pi16(a, b) __limpide_pi_lanes(_mm_maddubs_epi16, a, b)
#define _mm_mulhrs_pi16(a, b) __limpide_pi_lanes(_mm_mulhrs_epi16, a, b)
#define _mm_sign_pi8(a, b) __limpide_pi_lanes(_mm_sign_epi8, a, b)
#define _mm_sign_pi16(a, b) __limpide_pi_lanes(_mm_sign_epi16, a, b)
#define _mm_sign_pi32(a, b) __limpide_pi_lanes(_mm_sign_epi32, a, b)
#define _mm_shuffle_pi8(a, b) __limpide_pi_lanes(_mm_shuffle_epi8, a, _mm_and_si64(b, _mm_set1_pi8(-121)))
#define _mm_alignr_pi8(a, b, n) __limpide_low(_mm_srli_si128(__limpide_pair(b, a), n))

#endif
