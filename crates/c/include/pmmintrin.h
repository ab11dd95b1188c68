/* SSE3. From here on, an instruction that the IR lacks is inline assembly, which the optimizer never moves ahead of
   the program's check for the extension. */
#ifndef _PMMINTRIN_H_INCLUDED
#define _PMMINTRIN_H_INCLUDED
#include <emmintrin.h>

/* `t` ends the name of the type: i, d or nothing. Operands go through an initializer, so they may hold commas. */
#define __limpide_asm(t, count, text, n, ...) __extension__({ __m128##t __x[count] = {__VA_ARGS__}; \
    __asm__(text : "+x"(__x[0]) : "x"(__x[(count) / 2]), "x"(__x[(count) - 1]), "i"((n) & 255)); __x[0]; })
#define __limpide_asm1(t, name, ...) __limpide_asm1n(t, name, 0, __VA_ARGS__)
#define __limpide_asm1n(t, name, n, ...) __extension__({ __m128##t __x = (__VA_ARGS__); \
    __asm__(name " %1, %0" : "=x"(__x) : "x"(__x), "i"((n) & 255)); __x; })
#define __limpide_asm2(t, name, ...) __limpide_asm(t, 2, name " %1, %0", 0, __VA_ARGS__)
#define __limpide_asm2n(t, name, n, ...) __limpide_asm(t, 2, name " %3, %1, %0", n, __VA_ARGS__)

#define _mm_addsub_ps(...) __limpide_asm2(, "addsubps", __VA_ARGS__)
#define _mm_addsub_pd(...) __limpide_asm2(d, "addsubpd", __VA_ARGS__)
#define _mm_hadd_ps(...) __limpide_asm2(, "haddps", __VA_ARGS__)
#define _mm_hadd_pd(...) __limpide_asm2(d, "haddpd", __VA_ARGS__)
#define _mm_hsub_ps(...) __limpide_asm2(, "hsubps", __VA_ARGS__)
#define _mm_hsub_pd(...) __limpide_asm2(d, "hsubpd", __VA_ARGS__)
#define _mm_movehdup_ps(a) ((__m128)_mm_shuffle_epi32(a, 0xf5))
#define _mm_moveldup_ps(a) ((__m128)_mm_shuffle_epi32(a, 0xa0))
#define _mm_movedup_pd(a) ((__m128d)_mm_shuffle_epi32(a, 0x44))
#define _mm_loaddup_pd _mm_load1_pd
#define _mm_lddqu_si128 _mm_loadu_si128

#define _MM_DENORMALS_ZERO_MASK 0x40
#define _MM_DENORMALS_ZERO_ON 0x40
#define _MM_DENORMALS_ZERO_OFF 0
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(mode) _mm_setcsr((_mm_getcsr() & ~_MM_DENORMALS_ZERO_MASK) | (mode))

#endif
