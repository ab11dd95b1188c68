/* SSE. A streaming store is an ordinary one, and an aligned access does not check its alignment. */
#ifndef _XMMINTRIN_H_INCLUDED
#define _XMMINTRIN_H_INCLUDED
#include <mmintrin.h>
#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

typedef float __m128 __attribute__((__vector_size__(16), __may_alias__));
typedef float __m128_u __attribute__((__vector_size__(16), __may_alias__, __aligned__(1)));
typedef float __v4sf __attribute__((__vector_size__(16)));

#define __limpide_ps(...) ((__m128)__builtin_vector_op(__VA_ARGS__))
#define _mm_add_ps(...) __limpide_ps("add.f32", __VA_ARGS__)
#define _mm_sub_ps(...) __limpide_ps("sub.f32", __VA_ARGS__)
#define _mm_mul_ps(...) __limpide_ps("mul.f32", __VA_ARGS__)
#define _mm_div_ps(...) __limpide_ps("div.f32", __VA_ARGS__)
#define _mm_sqrt_ps(...) __limpide_ps("sqrt.f32", __VA_ARGS__)
#define _mm_min_ps(...) __limpide_ps("min.f32", __VA_ARGS__)
#define _mm_max_ps(...) __limpide_ps("max.f32", __VA_ARGS__)
#define _mm_and_ps(...) __limpide_ps("and.f32", __VA_ARGS__)
#define _mm_or_ps(...) __limpide_ps("or.f32", __VA_ARGS__)
#define _mm_xor_ps(...) __limpide_ps("xor.f32", __VA_ARGS__)
#define _mm_andnot_ps(...) __limpide_ps("and_not.f32", __VA_ARGS__)
#define _mm_cmpeq_ps(...) __limpide_ps("eq.f32", __VA_ARGS__)
#define _mm_cmpneq_ps(...) __limpide_ps("ne.f32", __VA_ARGS__)
#define _mm_cmplt_ps(...) __limpide_ps("lt.f32", __VA_ARGS__)
#define _mm_cmple_ps(...) __limpide_ps("le.f32", __VA_ARGS__)
#define _mm_cmpgt_ps(...) __limpide_ps("gt.f32", __VA_ARGS__)
#define _mm_cmpge_ps(...) __limpide_ps("ge.f32", __VA_ARGS__)
#define _mm_cmpunord_ps(...) __limpide_ps("unordered.f32", __VA_ARGS__)
#define _mm_cmpnlt_ps(...) __limpide_ps("not.f32", _mm_cmplt_ps(__VA_ARGS__))
#define _mm_cmpnle_ps(...) __limpide_ps("not.f32", _mm_cmple_ps(__VA_ARGS__))
#define _mm_cmpngt_ps(...) __limpide_ps("not.f32", _mm_cmpgt_ps(__VA_ARGS__))
#define _mm_cmpnge_ps(...) __limpide_ps("not.f32", _mm_cmpge_ps(__VA_ARGS__))
#define _mm_cmpord_ps(...) __limpide_ps("not.f32", _mm_cmpunord_ps(__VA_ARGS__))
#define _mm_movemask_ps(...) __builtin_vector_op("sign_mask.f32", __VA_ARGS__)

/* On the lowest lane; the others are those of the first operand. */
__limpide_inline __m128 _mm_move_ss(__m128 __a, __m128 __b) { return __builtin_shufflevector(__a, __b, 4, 1, 2, 3); }
__limpide_inline __m128 _mm_add_ss(__m128 __a, __m128 __b) { return __a[0] += __b[0], __a; }
__limpide_inline __m128 _mm_sub_ss(__m128 __a, __m128 __b) { return __a[0] -= __b[0], __a; }
__limpide_inline __m128 _mm_mul_ss(__m128 __a, __m128 __b) { return __a[0] *= __b[0], __a; }
__limpide_inline __m128 _mm_div_ss(__m128 __a, __m128 __b) { return __a[0] /= __b[0], __a; }
/* The other lanes must raise no exception, so the operation sees only copies of the lowest. */
__limpide_inline __m128 __limpide_lowest_ss(__m128 __a) { return __builtin_shufflevector(__a, __a, 0, 0, 0, 0); }
#define __limpide_ss(whole, a, b) __extension__({ __m128 __both[2] = {a, b}; \
    _mm_move_ss(__both[0], whole(__limpide_lowest_ss(__both[0]), __limpide_lowest_ss(__both[1]))); })
#define _mm_min_ss(a, b) __limpide_ss(_mm_min_ps, a, b)
#define _mm_max_ss(a, b) __limpide_ss(_mm_max_ps, a, b)
#define _mm_cmpeq_ss(a, b) __limpide_ss(_mm_cmpeq_ps, a, b)
#define _mm_cmpneq_ss(a, b) __limpide_ss(_mm_cmpneq_ps, a, b)
#define _mm_cmplt_ss(a, b) __limpide_ss(_mm_cmplt_ps, a, b)
#define _mm_cmple_ss(a, b) __limpide_ss(_mm_cmple_ps, a, b)
#define _mm_cmpgt_ss(a, b) __limpide_ss(_mm_cmpgt_ps, a, b)
#define _mm_cmpge_ss(a, b) __limpide_ss(_mm_cmpge_ps, a, b)
#define _mm_cmpnlt_ss(a, b) __limpide_ss(_mm_cmpnlt_ps, a, b)
#define _mm_cmpnle_ss(a, b) __limpide_ss(_mm_cmpnle_ps, a, b)
#define _mm_cmpngt_ss(a, b) __limpide_ss(_mm_cmpngt_ps, a, b)
#define _mm_cmpnge_ss(a, b) __limpide_ss(_mm_cmpnge_ps, a, b)
#define _mm_cmpord_ss(a, b) __limpide_ss(_mm_cmpord_ps, a, b)
#define _mm_cmpunord_ss(a, b) __limpide_ss(_mm_cmpunord_ps, a, b)

/* As in GCC 12, which reads the flags as they are, a NaN is equal to anything and less than it. Those without a `u`
   raise "invalid" for it. */
__limpide_inline int _mm_comieq_ss(__m128 __a, __m128 __b) { return !(__a[0] < __b[0] || __a[0] > __b[0]); }
__limpide_inline int _mm_comineq_ss(__m128 __a, __m128 __b) { return __a[0] < __b[0] || __a[0] > __b[0]; }
__limpide_inline int _mm_comilt_ss(__m128 __a, __m128 __b) { return !(__a[0] >= __b[0]); }
__limpide_inline int _mm_comile_ss(__m128 __a, __m128 __b) { return !(__a[0] > __b[0]); }
__limpide_inline int _mm_comigt_ss(__m128 __a, __m128 __b) { return __a[0] > __b[0]; }
__limpide_inline int _mm_comige_ss(__m128 __a, __m128 __b) { return __a[0] >= __b[0]; }
__limpide_inline int _mm_ucomieq_ss(__m128 __a, __m128 __b) { return !__builtin_islessgreater(__a[0], __b[0]); }
__limpide_inline int _mm_ucomineq_ss(__m128 __a, __m128 __b) { return __builtin_islessgreater(__a[0], __b[0]); }
__limpide_inline int _mm_ucomilt_ss(__m128 __a, __m128 __b) { return !__builtin_isgreaterequal(__a[0], __b[0]); }
__limpide_inline int _mm_ucomile_ss(__m128 __a, __m128 __b) { return !__builtin_isgreater(__a[0], __b[0]); }
__limpide_inline int _mm_ucomigt_ss(__m128 __a, __m128 __b) { return __builtin_isgreater(__a[0], __b[0]); }
__limpide_inline int _mm_ucomige_ss(__m128 __a, __m128 __b) { return __builtin_isgreaterequal(__a[0], __b[0]); }

__limpide_inline __m128 _mm_set_ps(float __d, float __c, float __b, float __a) { return (__m128){__a, __b, __c, __d}; }
__limpide_inline __m128 _mm_setr_ps(float __a, float __b, float __c, float __d) {
    return (__m128){__a, __b, __c, __d};
}
#define _mm_set1_ps(a) __limpide_ps("splat.f32", a)
#define _mm_set_ps1 _mm_set1_ps
#define _mm_set_ss(a) (__extension__(__m128){(float)(a)})
#define _mm_setzero_ps() _mm_set1_ps(0)
#define _mm_undefined_ps _mm_setzero_ps
#define _mm_cvtss_f32(a) (+(a)[0])
#define _mm_unpacklo_ps(a, b) __builtin_shufflevector((__m128)(a), (__m128)(b), 0, 4, 1, 5)
#define _mm_unpackhi_ps(a, b) __builtin_shufflevector((__m128)(a), (__m128)(b), 2, 6, 3, 7)

__limpide_inline __m128 _mm_loadu_ps(const float *__p) { return *(const __m128_u *)__p; }
__limpide_inline __m128 _mm_load_ss(const float *__p) { return _mm_set_ss(*(const __limpide_loose_float *)__p); }
__limpide_inline __m128 _mm_load1_ps(const float *__p) { return _mm_set1_ps(*(const __limpide_loose_float *)__p); }
__limpide_inline void _mm_storeu_ps(float *__p, __m128 __a) { *(__m128_u *)__p = __a; }
__limpide_inline void _mm_store_ss(float *__p, __m128 __a) { *(__limpide_loose_float *)__p = __a[0]; }
#define _mm_loadr_ps(p) __builtin_shufflevector(_mm_loadu_ps(p), (__m128){0}, 3, 2, 1, 0)
#define _mm_storer_ps(p, a) _mm_storeu_ps(p, __builtin_shufflevector((__m128)(a), (__m128){0}, 3, 2, 1, 0))
#define _mm_store1_ps(p, a) _mm_storeu_ps(p, _mm_set1_ps((a)[0]))
#define _mm_load_ps _mm_loadu_ps
#define _mm_load_ps1 _mm_load1_ps
#define _mm_store_ps _mm_storeu_ps
#define _mm_store_ps1 _mm_store1_ps
#define _mm_stream_ps _mm_storeu_ps

__limpide_inline __m128 _mm_loadl_pi(__m128 __a, const __m64 *__p) {
    return __limpide_ps("insert.i64.0", __a, (long long)*(const __m64_u *)__p);
}
__limpide_inline __m128 _mm_loadh_pi(__m128 __a, const __m64 *__p) {
    return __limpide_ps("insert.i64.1", __a, (long long)*(const __m64_u *)__p);
}
__limpide_inline void _mm_storel_pi(__m64 *__p, __m128 __a) { *(__m64_u *)__p = (__m64)((__v2di)__a)[0]; }
__limpide_inline void _mm_storeh_pi(__m64 *__p, __m128 __a) { *(__m64_u *)__p = (__m64)((__v2di)__a)[1]; }
__limpide_inline void _mm_stream_pi(__m64 *__p, __m64 __a) { *(__m64_u *)__p = __a; }

#define _MM_SHUFFLE(d, c, b, a) ((d) << 6 | (c) << 4 | (b) << 2 | (a))
#define __limpide_fields(n, low, high) \
    low + ((n) & 3), low + ((n) >> 2 & 3), high + ((n) >> 4 & 3), high + ((n) >> 6 & 3)
#define _mm_shuffle_ps(a, b, n) __builtin_shufflevector((__m128)(a), (__m128)(b), __limpide_fields(n, 0, 4))
#define _mm_movehl_ps(a, b) __builtin_shufflevector((__m128)(a), (__m128)(b), 6, 7, 2, 3)
#define _mm_movelh_ps(a, b) __builtin_shufflevector((__m128)(a), (__m128)(b), 0, 1, 4, 5)
#define _MM_TRANSPOSE4_PS(row0, row1, row2, row3) \
    do { \
        __m128 __low01 = _mm_unpacklo_ps(row0, row1), __low23 = _mm_unpacklo_ps(row2, row3); \
        __m128 __high01 = _mm_unpackhi_ps(row0, row1), __high23 = _mm_unpackhi_ps(row2, row3); \
        (row0) = _mm_movelh_ps(__low01, __low23), (row1) = _mm_movehl_ps(__low23, __low01); \
        (row2) = _mm_movelh_ps(__high01, __high23), (row3) = _mm_movehl_ps(__high23, __high01); \
    } while (0)

/* These estimates differ between processors, so only the instructions themselves can give them. */
__limpide_inline __m128 _mm_rcp_ps(__m128 __a) {
    __m128 __result;
    __asm__("rcpps %1, %0" : "=x"(__result) : "x"(__a));
    return __result;
}
__limpide_inline __m128 _mm_rsqrt_ps(__m128 __a) {
    __m128 __result;
    __asm__("rsqrtps %1, %0" : "=x"(__result) : "x"(__a));
    return __result;
}
__limpide_inline __m128 _mm_rcp_ss(__m128 __a) { return _mm_move_ss(__a, _mm_rcp_ps(__a)); }
__limpide_inline __m128 _mm_rsqrt_ss(__m128 __a) { return _mm_move_ss(__a, _mm_rsqrt_ps(__a)); }
__limpide_inline __m128 _mm_sqrt_ss(__m128 __a) { return _mm_move_ss(__a, _mm_sqrt_ps(__limpide_lowest_ss(__a))); }

#define _mm_cvtss_si32(a) \
    __builtin_vector_op("extract.i32.0", __builtin_vector_op("round_to_int.f32", __limpide_lowest_ss(a)))
#define _mm_cvttss_si32(a) \
    __builtin_vector_op("extract.i32.0", __builtin_vector_op("to_int.f32", __limpide_lowest_ss(a)))
#define _mm_cvtsi32_ss(a, b) __limpide_ps("insert.f32.0", a, (int)(b))
#define _mm_cvtsi64_ss(a, b) __limpide_ps("insert.f32.0", a, (long long)(b))
__limpide_inline long long _mm_cvtss_si64(__m128 __a) {
    long long __result;
    __asm__("cvtss2si %1, %0" : "=r"(__result) : "x"(__a));
    return __result;
}
__limpide_inline long long _mm_cvttss_si64(__m128 __a) {
    long long __result;
    __asm__("cvttss2si %1, %0" : "=r"(__result) : "x"(__a));
    return __result;
}
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_si2ss _mm_cvtsi32_ss
#define _mm_cvtss_si64x _mm_cvtss_si64
#define _mm_cvttss_si64x _mm_cvttss_si64
#define _mm_cvtsi64x_ss _mm_cvtsi64_ss

/* With MMX operands. */
__limpide_inline __m128 __limpide_lower_half(__m128 __a) { return _mm_movelh_ps(__a, __a); }
#define _mm_cvtps_pi32(a) __limpide_low(__builtin_vector_op("round_to_int.f32", __limpide_lower_half(a)))
#define _mm_cvttps_pi32(a) __limpide_low(__builtin_vector_op("to_int.f32", __limpide_lower_half(a)))
#define _mm_cvtps_pi16(a) \
    __limpide_low(__builtin_vector_op("narrow_sat.i32", __builtin_vector_op("round_to_int.f32", a), (__v2di){0}))
#define _mm_cvtps_pi8(a) _mm_packs_pi16(_mm_cvtps_pi16(a), _mm_setzero_si64())
#define _mm_cvtpi32x2_ps(a, b) __limpide_ps("to_float.i32", __limpide_pair(a, b))
#define _mm_cvtpi32_ps(a, b) __builtin_shufflevector((__m128)(a), _mm_cvtpi32x2_ps(b, _mm_setzero_si64()), 4, 5, 2, 3)
#define __limpide_widened(name, a) __limpide_low(__builtin_vector_op(name, __limpide_whole(a)))
#define _mm_cvtpi16_ps(a) __limpide_ps("to_float.i32", __builtin_vector_op("widen_low.i16", __limpide_whole(a)))
#define _mm_cvtpu16_ps(a) __limpide_ps("to_float.i32", __builtin_vector_op("uwiden_low.i16", __limpide_whole(a)))
#define _mm_cvtpi8_ps(a) _mm_cvtpi16_ps(__limpide_widened("widen_low.i8", a))
#define _mm_cvtpu8_ps(a) _mm_cvtpi16_ps(__limpide_widened("uwiden_low.i8", a))
#define _mm_max_pi16(...) __limpide_pi("max.i16", __VA_ARGS__)
#define _mm_min_pi16(...) __limpide_pi("min.i16", __VA_ARGS__)
#define _mm_max_pu8(...) __limpide_pi("umax.i8", __VA_ARGS__)
#define _mm_min_pu8(...) __limpide_pi("umin.i8", __VA_ARGS__)
#define _mm_mulhi_pu16(...) __limpide_pi("umulhi.i16", __VA_ARGS__)
#define _mm_avg_pu8(...) __limpide_pi("average.i8", __VA_ARGS__)
#define _mm_avg_pu16(...) __limpide_pi("average.i16", __VA_ARGS__)
#define _mm_sad_pu8(...) __limpide_pi("sum_differences.i8", __VA_ARGS__)
#define _mm_movemask_pi8(a) (__builtin_vector_op("sign_mask.i8", __limpide_whole(a)) & 255)
#define _mm_extract_pi16(a, n) ((int)(unsigned short)((__v4hi)(a))[(n) & 3])
#define _mm_insert_pi16(a, b, n) \
    __extension__({ __v4hi __lanes = (__v4hi)(a); __lanes[(n) & 3] = (b); (__m64)__lanes; })
#define _mm_shuffle_pi16(a, n) ((__m64)__builtin_shufflevector((__v4hi)(a), (__v4hi){0}, __limpide_fields(n, 0, 0)))
__limpide_inline void _mm_maskmove_si64(__m64 __a, __m64 __mask, char *__p) {
    int __i;
    for (__i = 0; __i < 8; __i++)
        if (((__v8qi)__mask)[__i] & 0x80) __p[__i] = ((__v8qi)__a)[__i];
}
#define _mm_cvt_ps2pi _mm_cvtps_pi32
#define _mm_cvtt_ps2pi _mm_cvttps_pi32
#define _mm_cvt_pi2ps _mm_cvtpi32_ps
#define _m_pmaxsw _mm_max_pi16
#define _m_pminsw _mm_min_pi16
#define _m_pmaxub _mm_max_pu8
#define _m_pminub _mm_min_pu8
#define _m_pmulhuw _mm_mulhi_pu16
#define _m_pavgb _mm_avg_pu8
#define _m_pavgw _mm_avg_pu16
#define _m_psadbw _mm_sad_pu8
#define _m_pmovmskb _mm_movemask_pi8
#define _m_pextrw _mm_extract_pi16
#define _m_pinsrw _mm_insert_pi16
#define _m_pshufw _mm_shuffle_pi16
#define _m_maskmovq _mm_maskmove_si64

enum _mm_hint { _MM_HINT_NTA, _MM_HINT_T2, _MM_HINT_T1, _MM_HINT_T0, _MM_HINT_ET1 = 6, _MM_HINT_ET0 };
#define _mm_prefetch(p, hint) __builtin_prefetch(p, (hint) >> 2 & 1, (hint) & 3)
#define _mm_sfence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
__limpide_inline void _mm_pause(void) { __asm__ __volatile__("pause" ::: "memory"); }

/* The control and status register. */
__limpide_inline unsigned _mm_getcsr(void) {
    unsigned __bits;
    __asm__ __volatile__("stmxcsr %0" : "=m"(__bits));
    return __bits;
}
__limpide_inline void _mm_setcsr(unsigned __bits) { __asm__ __volatile__("ldmxcsr %0" : : "m"(__bits) : "memory"); }
#define _MM_EXCEPT_INVALID 0x0001
#define _MM_EXCEPT_DENORM 0x0002
#define _MM_EXCEPT_DIV_ZERO 0x0004
#define _MM_EXCEPT_OVERFLOW 0x0008
#define _MM_EXCEPT_UNDERFLOW 0x0010
#define _MM_EXCEPT_INEXACT 0x0020
#define _MM_EXCEPT_MASK 0x003f
#define _MM_MASK_INVALID 0x0080
#define _MM_MASK_DENORM 0x0100
#define _MM_MASK_DIV_ZERO 0x0200
#define _MM_MASK_OVERFLOW 0x0400
#define _MM_MASK_UNDERFLOW 0x0800
#define _MM_MASK_INEXACT 0x1000
#define _MM_MASK_MASK 0x1f80
#define _MM_ROUND_NEAREST 0x0000
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_FLUSH_ZERO_OFF 0x0000
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_EXCEPT_MASK) | (bits))
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(bits) _mm_setcsr((_mm_getcsr() & ~_MM_MASK_MASK) | (bits))
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_ROUND_MASK) | (bits))
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(bits) _mm_setcsr((_mm_getcsr() & ~_MM_FLUSH_ZERO_MASK) | (bits))

/* Programs count on this header to bring SSE2 along. */
#include <emmintrin.h>
#endif
