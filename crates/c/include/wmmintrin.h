/* AES and carry-less multiplication. */
#ifndef _WMMINTRIN_H_INCLUDED
#define _WMMINTRIN_H_INCLUDED
#include <pmmintrin.h>

#define _mm_aesenc_si128(...) __limpide_asm2(i, "aesenc", __VA_ARGS__)
#define _mm_aesenclast_si128(...) __limpide_asm2(i, "aesenclast", __VA_ARGS__)
#define _mm_aesdec_si128(...) __limpide_asm2(i, "aesdec", __VA_ARGS__)
#define _mm_aesdeclast_si128(...) __limpide_asm2(i, "aesdeclast", __VA_ARGS__)
#define _mm_aesimc_si128(...) __limpide_asm1(i, "aesimc", __VA_ARGS__)
#define _mm_aeskeygenassist_si128(a, n) __limpide_asm1n(i, "aeskeygenassist %2,", n, a)
#define _mm_clmulepi64_si128(a, b, n) __limpide_asm2n(i, "pclmulqdq", n, a, b)

#endif
