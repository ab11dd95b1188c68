/* Advanced SIMD. Only its types are here: the compiler knows the intrinsics. */
#ifndef _AARCH64_NEON_H_
#define _AARCH64_NEON_H_

#ifndef __aarch64__
#error "<arm_neon.h> is only available on AArch64"
#endif

#include <stdint.h>

typedef __fp16 float16_t;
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
__limpide_vector(float16, 4, 8)  __limpide_vector(float16, 8, 16)
__limpide_vector(float32, 2, 8)  __limpide_vector(float32, 4, 16)
__limpide_vector(float64, 1, 8)  __limpide_vector(float64, 2, 16)
#undef __limpide_vector

/* Vectors of halves can only be moved and converted. */
#define vreinterpret_f16_u16(a) ((float16x4_t)(uint16x4_t)(a))
#define vreinterpret_u16_f16(a) ((uint16x4_t)(float16x4_t)(a))
#define vreinterpretq_f16_u16(a) ((float16x8_t)(uint16x8_t)(a))
#define vreinterpretq_u16_f16(a) ((uint16x8_t)(float16x8_t)(a))
#define vld1_f16(p) ((float16x4_t)vld1_u8((const uint8_t *)(p)))
#define vld1q_f16(p) ((float16x8_t)vld1q_u8((const uint8_t *)(p)))
#define vst1_f16(p, a) vst1_u8((uint8_t *)(p), (uint8x8_t)(a))
#define vst1q_f16(p, a) vst1q_u8((uint8_t *)(p), (uint8x16_t)(a))
#define vget_low_f16(a) ((float16x4_t)vget_low_u16((uint16x8_t)(a)))
#define vget_high_f16(a) ((float16x4_t)vget_high_u16((uint16x8_t)(a)))
#define vcombine_f16(a, b) ((float16x8_t)vcombine_u16((uint16x4_t)(a), (uint16x4_t)(b)))
#define vcvt_f32_f16(a) __builtin_convertvector((float16x4_t)(a), float32x4_t)
#define vcvt_f16_f32(a) __builtin_convertvector((float32x4_t)(a), float16x4_t)
#define vcvt_high_f32_f16(a) vcvt_f32_f16(vget_high_f16(a))
#define vcvt_high_f16_f32(r, a) vcombine_f16(r, vcvt_f16_f32(a))

#pragma limpide intrinsics

#endif
