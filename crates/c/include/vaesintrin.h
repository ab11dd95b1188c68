/* The later extensions for vectors of up to 32 bytes: VAES, VPCLMULQDQ, GFNI and AVX-VNNI. */
#ifndef _VAESINTRIN_H_INCLUDED
#define _VAESINTRIN_H_INCLUDED
#include <avx2intrin.h>
#include <wmmintrin.h>

#define _mm256_aesenc_epi128(...) __limpide_each2(i, _mm_aesenc_si128, __VA_ARGS__)
#define _mm256_aesenclast_epi128(...) __limpide_each2(i, _mm_aesenclast_si128, __VA_ARGS__)
#define _mm256_aesdec_epi128(...) __limpide_each2(i, _mm_aesdec_si128, __VA_ARGS__)
#define _mm256_aesdeclast_epi128(...) __limpide_each2(i, _mm_aesdeclast_si128, __VA_ARGS__)
#define _mm256_clmulepi64_epi128(...) __limpide_each2n(i, _mm_clmulepi64_si128, 0, __VA_ARGS__)

#define _mm_gf2p8mul_epi8(...) __limpide_asm2(i, "gf2p8mulb", __VA_ARGS__)
#define _mm_gf2p8affine_epi64_epi8(a, b, n) __limpide_asm2n(i, "gf2p8affineqb", n, a, b)
#define _mm_gf2p8affineinv_epi64_epi8(a, b, n) __limpide_asm2n(i, "gf2p8affineinvqb", n, a, b)
#define _mm256_gf2p8mul_epi8(...) __limpide_each2(i, _mm_gf2p8mul_epi8, __VA_ARGS__)
#define _mm256_gf2p8affine_epi64_epi8(...) __limpide_each2n(i, _mm_gf2p8affine_epi64_epi8, 0, __VA_ARGS__)
#define _mm256_gf2p8affineinv_epi64_epi8(...) __limpide_each2n(i, _mm_gf2p8affineinv_epi64_epi8, 0, __VA_ARGS__)

#define __limpide_dot(name, ...) __extension__({ __m128i __x[3] = {__VA_ARGS__}; \
    __asm__("%{vex%} " name " %2, %1, %0" : "+x"(__x[0]) : "x"(__x[1]), "x"(__x[2])); __x[0]; })
#define _mm_dpbusd_avx_epi32(...) __limpide_dot("vpdpbusd", __VA_ARGS__)
#define _mm_dpbusds_avx_epi32(...) __limpide_dot("vpdpbusds", __VA_ARGS__)
#define _mm_dpwssd_avx_epi32(...) __limpide_dot("vpdpwssd", __VA_ARGS__)
#define _mm_dpwssds_avx_epi32(...) __limpide_dot("vpdpwssds", __VA_ARGS__)
#define _mm256_dpbusd_avx_epi32(...) __limpide_each3(i, _mm_dpbusd_avx_epi32, __VA_ARGS__)
#define _mm256_dpbusds_avx_epi32(...) __limpide_each3(i, _mm_dpbusds_avx_epi32, __VA_ARGS__)
#define _mm256_dpwssd_avx_epi32(...) __limpide_each3(i, _mm_dpwssd_avx_epi32, __VA_ARGS__)
#define _mm256_dpwssds_avx_epi32(...) __limpide_each3(i, _mm_dpwssds_avx_epi32, __VA_ARGS__)
#define _mm_dpbusd_epi32 _mm_dpbusd_avx_epi32
#define _mm_dpbusds_epi32 _mm_dpbusds_avx_epi32
#define _mm_dpwssd_epi32 _mm_dpwssd_avx_epi32
#define _mm_dpwssds_epi32 _mm_dpwssds_avx_epi32
#define _mm256_dpbusd_epi32 _mm256_dpbusd_avx_epi32
#define _mm256_dpbusds_epi32 _mm256_dpbusds_avx_epi32
#define _mm256_dpwssd_epi32 _mm256_dpwssd_avx_epi32
#define _mm256_dpwssds_epi32 _mm256_dpwssds_avx_epi32

#endif
