/* Advanced SIMD. Only its types are here: the compiler knows the intrinsics. */
#ifndef _AARCH64_NEON_H_
#define _AARCH64_NEON_H_

#ifndef __aarch64__
#error "<arm_neon.h> is only available on AArch64"
#endif

#include <stdint.h>

typedef float float32_t;
typedef double float64_t;
typedef uint8_t poly8_t;
typedef uint16_t poly16_t;
typedef uint64_t poly64_t;
__extension__ typedef unsigned __int128 poly128_t;

/* A vector, such as int8x16_t, and its tuples, such as int8x16x2_t. */
#define __limpide_vector(element, lanes, bytes) \
    typedef element##_t element##x##lanes##_t __attribute__((__vector_size__(bytes))); \
    typedef struct element##x##lanes##x2_t { element##x##lanes##_t val[2]; } element##x##lanes##x2_t; \
    typedef struct element##x##lanes##x3_t { element##x##lanes##_t val[3]; } element##x##lanes##x3_t; \
    typedef struct element##x##lanes##x4_t { element##x##lanes##_t val[4]; } element##x##lanes##x4_t;
__limpide_vector(int8, 8, 8)     __limpide_vector(int8, 16, 16)
__limpide_vector(int16, 4, 8)    __limpide_vector(int16, 8, 16)
__limpide_vector(int32, 2, 8)    __limpide_vector(int32, 4, 16)
__limpide_vector(int64, 1, 8)    __limpide_vector(int64, 2, 16)
__limpide_vector(uint8, 8, 8)    __limpide_vector(uint8, 16, 16)
__limpide_vector(uint16, 4, 8)   __limpide_vector(uint16, 8, 16)
__limpide_vector(uint32, 2, 8)   __limpide_vector(uint32, 4, 16)
__limpide_vector(uint64, 1, 8)   __limpide_vector(uint64, 2, 16)
__limpide_vector(poly8, 8, 8)    __limpide_vector(poly8, 16, 16)
__limpide_vector(poly16, 4, 8)   __limpide_vector(poly16, 8, 16)
__limpide_vector(poly64, 1, 8)   __limpide_vector(poly64, 2, 16)
__limpide_vector(float32, 2, 8)  __limpide_vector(float32, 4, 16)
__limpide_vector(float64, 1, 8)  __limpide_vector(float64, 2, 16)
#undef __limpide_vector

#pragma limpide intrinsics

#endif
