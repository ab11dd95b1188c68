/* SSE4a. */
#ifndef _AMMINTRIN_H_INCLUDED
#define _AMMINTRIN_H_INCLUDED
#include <pmmintrin.h>

#define _mm_extract_si64(...) __limpide_asm2(i, "extrq", __VA_ARGS__)
#define _mm_insert_si64(...) __limpide_asm2(i, "insertq", __VA_ARGS__)
/* The forms with constants take them from a register just as well. */
#define _mm_extracti_si64(a, length, index) _mm_extract_si64(a, _mm_cvtsi32_si128(((length) & 63) | ((index) & 63) << 8))
#define _mm_inserti_si64(a, b, length, index) \
    _mm_insert_si64(a, _mm_unpacklo_epi64(b, _mm_cvtsi32_si128(((length) & 63) | ((index) & 63) << 8)))
#define __limpide_stream(name, type, to, value) __extension__({ \
    __asm__ __volatile__(name " %1, %0" : "=m"(*(type (__attribute__((__may_alias__)) *))(to)) : "x"(value)); })
#define _mm_stream_sd(to, ...) __limpide_stream("movntsd", double, to, (__VA_ARGS__))
#define _mm_stream_ss(to, ...) __limpide_stream("movntss", float, to, (__VA_ARGS__))

#endif
