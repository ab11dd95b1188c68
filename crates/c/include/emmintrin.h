/* SSE2. */
#include <xmmintrin.h>
#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED

typedef long long __m128i __attribute__((__vector_size__(16), __may_alias__));
typedef long long __m128i_u __attribute__((__vector_size__(16), __may_alias__, __aligned__(1)));
typedef double __m128d __attribute__((__vector_size__(16), __may_alias__));
typedef double __m128d_u __attribute__((__vector_size__(16), __may_alias__, __aligned__(1)));
typedef double __v2df __attribute__((__vector_size__(16)));

#define __limpide_pd(...) ((__m128d)__builtin_vector_op(__VA_ARGS__))
#define _mm_add_pd(...) __limpide_pd("add.f64", __VA_ARGS__)
#define _mm_sub_pd(...) __limpide_pd("sub.f64", __VA_ARGS__)
#define _mm_mul_pd(...) __limpide_pd("mul.f64", __VA_ARGS__)
#define _mm_div_pd(...) __limpide_pd("div.f64", __VA_ARGS__)
#define _mm_sqrt_pd(...) __limpide_pd("sqrt.f64", __VA_ARGS__)
#define _mm_min_pd(...) __limpide_pd("min.f64", __VA_ARGS__)
#define _mm_max_pd(...) __limpide_pd("max.f64", __VA_ARGS__)
#define _mm_and_pd(...) __limpide_pd("and.f64", __VA_ARGS__)
#define _mm_or_pd(...) __limpide_pd("or.f64", __VA_ARGS__)
#define _mm_xor_pd(...) __limpide_pd("xor.f64", __VA_ARGS__)
#define _mm_andnot_pd(...) __limpide_pd("and_not.f64", __VA_ARGS__)
#define _mm_cmpeq_pd(...) __limpide_pd("eq.f64", __VA_ARGS__)
#define _mm_cmpneq_pd(...) __limpide_pd("ne.f64", __VA_ARGS__)
#define _mm_cmplt_pd(...) __limpide_pd("lt.f64", __VA_ARGS__)
#define _mm_cmple_pd(...) __limpide_pd("le.f64", __VA_ARGS__)
#define _mm_cmpgt_pd(...) __limpide_pd("gt.f64", __VA_ARGS__)
#define _mm_cmpge_pd(...) __limpide_pd("ge.f64", __VA_ARGS__)
#define _mm_cmpunord_pd(...) __limpide_pd("unordered.f64", __VA_ARGS__)
#define _mm_cmpnlt_pd(...) __limpide_pd("not.f64", _mm_cmplt_pd(__VA_ARGS__))
#define _mm_cmpnle_pd(...) __limpide_pd("not.f64", _mm_cmple_pd(__VA_ARGS__))
#define _mm_cmpngt_pd(...) __limpide_pd("not.f64", _mm_cmpgt_pd(__VA_ARGS__))
#define _mm_cmpnge_pd(...) __limpide_pd("not.f64", _mm_cmpge_pd(__VA_ARGS__))
#define _mm_cmpord_pd(...) __limpide_pd("not.f64", _mm_cmpunord_pd(__VA_ARGS__))
#define _mm_movemask_pd(...) __builtin_vector_op("sign_mask.f64", __VA_ARGS__)

/* On the lowest lane; the others are those of the first operand. */
__limpide_inline __m128d _mm_move_sd(__m128d __a, __m128d __b) { return __builtin_shufflevector(__a, __b, 2, 1); }
__limpide_inline __m128d _mm_add_sd(__m128d __a, __m128d __b) { return __a[0] += __b[0], __a; }
__limpide_inline __m128d _mm_sub_sd(__m128d __a, __m128d __b) { return __a[0] -= __b[0], __a; }
__limpide_inline __m128d _mm_mul_sd(__m128d __a, __m128d __b) { return __a[0] *= __b[0], __a; }
__limpide_inline __m128d _mm_div_sd(__m128d __a, __m128d __b) { return __a[0] /= __b[0], __a; }
/* The other lanes must raise no exception, so the operation sees only copies of the lowest. */
__limpide_inline __m128d __limpide_lowest_sd(__m128d __a) { return __builtin_shufflevector(__a, __a, 0, 0); }
#define __limpide_sd(whole, a, b) __extension__({ __m128d __both[2] = {a, b}; \
    _mm_move_sd(__both[0], whole(__limpide_lowest_sd(__both[0]), __limpide_lowest_sd(__both[1]))); })
#define _mm_min_sd(a, b) __limpide_sd(_mm_min_pd, a, b)
#define _mm_max_sd(a, b) __limpide_sd(_mm_max_pd, a, b)
#define _mm_cmpeq_sd(a, b) __limpide_sd(_mm_cmpeq_pd, a, b)
#define _mm_cmpneq_sd(a, b) __limpide_sd(_mm_cmpneq_pd, a, b)
#define _mm_cmplt_sd(a, b) __limpide_sd(_mm_cmplt_pd, a, b)
#define _mm_cmple_sd(a, b) __limpide_sd(_mm_cmple_pd, a, b)
#define _mm_cmpgt_sd(a, b) __limpide_sd(_mm_cmpgt_pd, a, b)
#define _mm_cmpge_sd(a, b) __limpide_sd(_mm_cmpge_pd, a, b)
#define _mm_cmpnlt_sd(a, b) __limpide_sd(_mm_cmpnlt_pd, a, b)
#define _mm_cmpnle_sd(a, b) __limpide_sd(_mm_cmpnle_pd, a, b)
#define _mm_cmpngt_sd(a, b) __limpide_sd(_mm_cmpngt_pd, a, b)
#define _mm_cmpnge_sd(a, b) __limpide_sd(_mm_cmpnge_pd, a, b)
#define _mm_cmpord_sd(a, b) __limpide_sd(_mm_cmpord_pd, a, b)
#define _mm_cmpunord_sd(a, b) __limpide_sd(_mm_cmpunord_pd, a, b)

/* As in GCC 12, which reads the flags as they are, a NaN is equal to anything and less than it. Those without a `u`
   raise "invalid" for it. */
__limpide_inline int _mm_comieq_sd(__m128d __a, __m128d __b) { return !(__a[0] < __b[0] || __a[0] > __b[0]); }
__limpide_inline int _mm_comineq_sd(__m128d __a, __m128d __b) { return __a[0] < __b[0] || __a[0] > __b[0]; }
__limpide_inline int _mm_comilt_sd(__m128d __a, __m128d __b) { return !(__a[0] >= __b[0]); }
__limpide_inline int _mm_comile_sd(__m128d __a, __m128d __b) { return !(__a[0] > __b[0]); }
__limpide_inline int _mm_comigt_sd(__m128d __a, __m128d __b) { return __a[0] > __b[0]; }
__limpide_inline int _mm_comige_sd(__m128d __a, __m128d __b) { return __a[0] >= __b[0]; }
__limpide_inline int _mm_ucomieq_sd(__m128d __a, __m128d __b) { return !__builtin_islessgreater(__a[0], __b[0]); }
__limpide_inline int _mm_ucomineq_sd(__m128d __a, __m128d __b) { return __builtin_islessgreater(__a[0], __b[0]); }
__limpide_inline int _mm_ucomilt_sd(__m128d __a, __m128d __b) { return !__builtin_isgreaterequal(__a[0], __b[0]); }
__limpide_inline int _mm_ucomile_sd(__m128d __a, __m128d __b) { return !__builtin_isgreater(__a[0], __b[0]); }
__limpide_inline int _mm_ucomigt_sd(__m128d __a, __m128d __b) { return __builtin_isgreater(__a[0], __b[0]); }
__limpide_inline int _mm_ucomige_sd(__m128d __a, __m128d __b) { return __builtin_isgreaterequal(__a[0], __b[0]); }

__limpide_inline __m128d _mm_set_pd(double __b, double __a) { return (__m128d){__a, __b}; }
__limpide_inline __m128d _mm_setr_pd(double __a, double __b) { return (__m128d){__a, __b}; }
#define _mm_set1_pd(a) __limpide_pd("splat.f64", a)
#define _mm_set_pd1 _mm_set1_pd
#define _mm_set_sd(a) (__extension__(__m128d){(double)(a)})
#define _mm_setzero_pd() _mm_set1_pd(0)
#define _mm_undefined_pd _mm_setzero_pd
#define _mm_cvtsd_f64(a) (+(a)[0])
#define _mm_unpacklo_pd(a, b) __builtin_shufflevector((__m128d)(a), (__m128d)(b), 0, 2)
#define _mm_unpackhi_pd(a, b) __builtin_shufflevector((__m128d)(a), (__m128d)(b), 1, 3)

__limpide_inline __m128d _mm_loadu_pd(const double *__p) { return *(const __m128d_u *)__p; }
__limpide_inline __m128d _mm_load_sd(const double *__p) { return _mm_set_sd(*(const __limpide_loose_double *)__p); }
__limpide_inline __m128d _mm_load1_pd(const double *__p) { return _mm_set1_pd(*(const __limpide_loose_double *)__p); }
__limpide_inline void _mm_storeu_pd(double *__p, __m128d __a) { *(__m128d_u *)__p = __a; }
__limpide_inline void _mm_store_sd(double *__p, __m128d __a) { *(__limpide_loose_double *)__p = __a[0]; }
#define _mm_loadr_pd(p) __builtin_shufflevector(_mm_loadu_pd(p), (__m128d){0}, 1, 0)
#define _mm_storer_pd(p, a) _mm_storeu_pd(p, __builtin_shufflevector((__m128d)(a), (__m128d){0}, 1, 0))
#define _mm_store1_pd(p, a) _mm_storeu_pd(p, _mm_set1_pd((a)[0]))
#define _mm_load_pd _mm_loadu_pd
#define _mm_load_pd1 _mm_load1_pd
#define _mm_store_pd _mm_storeu_pd
#define _mm_store_pd1 _mm_store1_pd
#define _mm_stream_pd _mm_storeu_pd
#define _mm_loadl_pd(a, p) __limpide_pd("insert.f64.0", a, *(const __limpide_loose_double *)(p))
#define _mm_loadh_pd(a, p) __limpide_pd("insert.f64.1", a, *(const __limpide_loose_double *)(p))
#define _mm_storel_pd _mm_store_sd
__limpide_inline void _mm_storeh_pd(double *__p, __m128d __a) { *(__limpide_loose_double *)__p = __a[1]; }
#define _mm_sqrt_sd(a, b) _mm_move_sd(a, _mm_sqrt_pd(__limpide_lowest_sd(b)))
#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))
#define _mm_shuffle_pd(a, b, n) __builtin_shufflevector((__m128d)(a), (__m128d)(b), (n) & 1, 2 + ((n) >> 1 & 1))

/* Integers. */
#define __limpide_epi(...) ((__m128i)__builtin_vector_op(__VA_ARGS__))
#define _mm_add_epi8(...) __limpide_epi("add.i8", __VA_ARGS__)
#define _mm_add_epi16(...) __limpide_epi("add.i16", __VA_ARGS__)
#define _mm_add_epi32(...) __limpide_epi("add.i32", __VA_ARGS__)
#define _mm_add_epi64(...) __limpide_epi("add.i64", __VA_ARGS__)
#define _mm_sub_epi8(...) __limpide_epi("sub.i8", __VA_ARGS__)
#define _mm_sub_epi16(...) __limpide_epi("sub.i16", __VA_ARGS__)
#define _mm_sub_epi32(...) __limpide_epi("sub.i32", __VA_ARGS__)
#define _mm_sub_epi64(...) __limpide_epi("sub.i64", __VA_ARGS__)
#define _mm_adds_epi8(...) __limpide_epi("add_sat.i8", __VA_ARGS__)
#define _mm_adds_epi16(...) __limpide_epi("add_sat.i16", __VA_ARGS__)
#define _mm_adds_epu8(...) __limpide_epi("uadd_sat.i8", __VA_ARGS__)
#define _mm_adds_epu16(...) __limpide_epi("uadd_sat.i16", __VA_ARGS__)
#define _mm_subs_epi8(...) __limpide_epi("sub_sat.i8", __VA_ARGS__)
#define _mm_subs_epi16(...) __limpide_epi("sub_sat.i16", __VA_ARGS__)
#define _mm_subs_epu8(...) __limpide_epi("usub_sat.i8", __VA_ARGS__)
#define _mm_subs_epu16(...) __limpide_epi("usub_sat.i16", __VA_ARGS__)
#define _mm_madd_epi16(...) __limpide_epi("dot_pairs.i16", __VA_ARGS__)
#define _mm_mulhi_epi16(...) __limpide_epi("mulhi.i16", __VA_ARGS__)
#define _mm_mulhi_epu16(...) __limpide_epi("umulhi.i16", __VA_ARGS__)
#define _mm_mullo_epi16(...) __limpide_epi("mul.i16", __VA_ARGS__)
#define _mm_mul_epu32(...) __limpide_epi("mul_even.i32", __VA_ARGS__)
#define _mm_avg_epu8(...) __limpide_epi("average.i8", __VA_ARGS__)
#define _mm_avg_epu16(...) __limpide_epi("average.i16", __VA_ARGS__)
#define _mm_sad_epu8(...) __limpide_epi("sum_differences.i8", __VA_ARGS__)
#define _mm_max_epi16(...) __limpide_epi("max.i16", __VA_ARGS__)
#define _mm_min_epi16(...) __limpide_epi("min.i16", __VA_ARGS__)
#define _mm_max_epu8(...) __limpide_epi("umax.i8", __VA_ARGS__)
#define _mm_min_epu8(...) __limpide_epi("umin.i8", __VA_ARGS__)
#define _mm_and_si128(...) __limpide_epi("and.i64", __VA_ARGS__)
#define _mm_andnot_si128(...) __limpide_epi("and_not.i64", __VA_ARGS__)
#define _mm_or_si128(...) __limpide_epi("or.i64", __VA_ARGS__)
#define _mm_xor_si128(...) __limpide_epi("xor.i64", __VA_ARGS__)
#define _mm_cmpeq_epi8(...) __limpide_epi("eq.i8", __VA_ARGS__)
#define _mm_cmpeq_epi16(...) __limpide_epi("eq.i16", __VA_ARGS__)
#define _mm_cmpeq_epi32(...) __limpide_epi("eq.i32", __VA_ARGS__)
#define _mm_cmplt_epi8(...) __limpide_epi("lt.i8", __VA_ARGS__)
#define _mm_cmplt_epi16(...) __limpide_epi("lt.i16", __VA_ARGS__)
#define _mm_cmplt_epi32(...) __limpide_epi("lt.i32", __VA_ARGS__)
#define _mm_cmpgt_epi8(...) __limpide_epi("gt.i8", __VA_ARGS__)
#define _mm_cmpgt_epi16(...) __limpide_epi("gt.i16", __VA_ARGS__)
#define _mm_cmpgt_epi32(...) __limpide_epi("gt.i32", __VA_ARGS__)
#define _mm_packs_epi16(...) __limpide_epi("narrow_sat.i16", __VA_ARGS__)
#define _mm_packs_epi32(...) __limpide_epi("narrow_sat.i32", __VA_ARGS__)
#define _mm_packus_epi16(...) __limpide_epi("unarrow_sat.i16", __VA_ARGS__)
#define _mm_mul_su32(...) __limpide_pi("mul_even.i32", __VA_ARGS__)
#define _mm_movemask_epi8(...) __builtin_vector_op("sign_mask.i8", __VA_ARGS__)

#define _mm_slli_epi16(...) __limpide_epi("shl.i16", __VA_ARGS__)
#define _mm_sll_epi16(a, count) _mm_slli_epi16(a, __limpide_count((count)[0]))
#define _mm_slli_epi32(...) __limpide_epi("shl.i32", __VA_ARGS__)
#define _mm_sll_epi32(a, count) _mm_slli_epi32(a, __limpide_count((count)[0]))
#define _mm_slli_epi64(...) __limpide_epi("shl.i64", __VA_ARGS__)
#define _mm_sll_epi64(a, count) _mm_slli_epi64(a, __limpide_count((count)[0]))
#define _mm_srli_epi16(...) __limpide_epi("ushr.i16", __VA_ARGS__)
#define _mm_srl_epi16(a, count) _mm_srli_epi16(a, __limpide_count((count)[0]))
#define _mm_srli_epi32(...) __limpide_epi("ushr.i32", __VA_ARGS__)
#define _mm_srl_epi32(a, count) _mm_srli_epi32(a, __limpide_count((count)[0]))
#define _mm_srli_epi64(...) __limpide_epi("ushr.i64", __VA_ARGS__)
#define _mm_srl_epi64(a, count) _mm_srli_epi64(a, __limpide_count((count)[0]))
#define _mm_srai_epi16(...) __limpide_epi("shr.i16", __VA_ARGS__)
#define _mm_sra_epi16(a, count) _mm_srai_epi16(a, __limpide_count((count)[0]))
#define _mm_srai_epi32(...) __limpide_epi("shr.i32", __VA_ARGS__)
#define _mm_sra_epi32(a, count) _mm_srai_epi32(a, __limpide_count((count)[0]))

#define __limpide_shuffle(type, a, b, ...) ((__m128i)__builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__))
#define __limpide_permute(type, a, ...) __limpide_shuffle(type, a, (__v2di){0}, __VA_ARGS__)
#define __limpide_byte(n) ((n) >= 0 && (n) < 16 ? (n) : -1)
#define __limpide_4_bytes(n) __limpide_byte(n), __limpide_byte(n + 1), __limpide_byte(n + 2), __limpide_byte(n + 3)
#define __limpide_bytes_from(a, n) __limpide_permute(__v16qi, a, \
    __limpide_4_bytes(n), __limpide_4_bytes(n + 4), __limpide_4_bytes(n + 8), __limpide_4_bytes(n + 12))
#define _mm_srli_si128(a, n) __limpide_bytes_from(a, (int)((n) & 255))
#define _mm_slli_si128(a, n) __limpide_bytes_from(a, -(int)((n) & 255))
#define _mm_bsrli_si128 _mm_srli_si128
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_shuffle_epi32(a, n) __limpide_permute(__v4si, a, __limpide_fields(n, 0, 0))
#define _mm_shufflelo_epi16(a, n) __limpide_permute(__v8hi, a, __limpide_fields(n, 0, 0), 4, 5, 6, 7)
#define _mm_shufflehi_epi16(a, n) __limpide_permute(__v8hi, a, 0, 1, 2, 3, __limpide_fields(n, 4, 4))
#define _mm_move_epi64(a) __limpide_permute(__v2di, a, 0, -1)
#define _mm_unpacklo_epi8(a, b) \
    __limpide_shuffle(__v16qi, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
#define _mm_unpackhi_epi8(a, b) \
    __limpide_shuffle(__v16qi, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)
#define _mm_unpacklo_epi16(a, b) __limpide_shuffle(__v8hi, a, b, 0, 8, 1, 9, 2, 10, 3, 11)
#define _mm_unpackhi_epi16(a, b) __limpide_shuffle(__v8hi, a, b, 4, 12, 5, 13, 6, 14, 7, 15)
#define _mm_unpacklo_epi32(a, b) __limpide_shuffle(__v4si, a, b, 0, 4, 1, 5)
#define _mm_unpackhi_epi32(a, b) __limpide_shuffle(__v4si, a, b, 2, 6, 3, 7)
#define _mm_unpacklo_epi64(a, b) __limpide_shuffle(__v2di, a, b, 0, 2)
#define _mm_unpackhi_epi64(a, b) __limpide_shuffle(__v2di, a, b, 1, 3)
#define _mm_extract_epi16(a, n) ((int)((__v8hu)(a))[(n) & 7])
#define _mm_insert_epi16(a, b, n) \
    __extension__({ __v8hi __lanes = (__v8hi)(a); __lanes[(n) & 7] = (short)(b); (__m128i)__lanes; })

__limpide_inline __m128i _mm_set_epi64x(long long __b, long long __a) { return (__m128i){__a, __b}; }
__limpide_inline __m128i _mm_set_epi32(int __d, int __c, int __b, int __a) {
    return (__m128i)(__v4si){__a, __b, __c, __d};
}
__limpide_inline __m128i _mm_setr_epi32(int __a, int __b, int __c, int __d) {
    return (__m128i)(__v4si){__a, __b, __c, __d};
}
__limpide_inline __m128i _mm_set_epi16(short __h, short __g, short __f, short __e, short __d, short __c, short __b,
        short __a) {
    return (__m128i)(__v8hi){__a, __b, __c, __d, __e, __f, __g, __h};
}
__limpide_inline __m128i _mm_setr_epi16(short __a, short __b, short __c, short __d, short __e, short __f, short __g,
        short __h) {
    return (__m128i)(__v8hi){__a, __b, __c, __d, __e, __f, __g, __h};
}
__limpide_inline __m128i _mm_set_epi8(char __p, char __o, char __n, char __m, char __l, char __k, char __j, char __i,
        char __h, char __g, char __f, char __e, char __d, char __c, char __b, char __a) {
    return (__m128i)(__v16qi){__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m, __n, __o, __p};
}
__limpide_inline __m128i _mm_setr_epi8(char __a, char __b, char __c, char __d, char __e, char __f, char __g, char __h,
        char __i, char __j, char __k, char __l, char __m, char __n, char __o, char __p) {
    return (__m128i)(__v16qi){__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k, __l, __m, __n, __o, __p};
}
#define _mm_set1_epi8(a) __limpide_epi("splat.i8", (char)(a))
#define _mm_set1_epi16(a) __limpide_epi("splat.i16", (short)(a))
#define _mm_set1_epi32(a) __limpide_epi("splat.i32", (int)(a))
#define _mm_set1_epi64x(a) __limpide_epi("splat.i64", (long long)(a))
#define _mm_set1_epi64 _mm_set1_epi64x
#define _mm_set_epi64(b, a) ((__m128i)__limpide_pair(a, b))
#define _mm_setr_epi64(a, b) ((__m128i)__limpide_pair(a, b))
#define _mm_setzero_si128() _mm_set1_epi32(0)
#define _mm_undefined_si128 _mm_setzero_si128
#define _mm_cvtsi32_si128(a) __limpide_epi("insert.i32.0", _mm_setzero_si128(), a)
#define _mm_cvtsi64_si128(a) __limpide_epi("insert.i64.0", _mm_setzero_si128(), a)
#define _mm_cvtsi128_si32(...) __builtin_vector_op("extract.i32.0", __VA_ARGS__)
#define _mm_cvtsi128_si64(...) __builtin_vector_op("extract.i64.0", __VA_ARGS__)
#define _mm_movpi64_epi64(a) ((__m128i)__limpide_whole(a))
#define _mm_movepi64_pi64(a) __limpide_low((__v2di)(a))

__limpide_inline __m128i _mm_loadu_si128(const __m128i_u *__p) { return *__p; }
__limpide_inline void _mm_storeu_si128(__m128i_u *__p, __m128i __a) { *__p = __a; }
#define _mm_loadu_si16(p) _mm_cvtsi32_si128(*(const __limpide_loose16 *)(p) & 0xffff)
#define _mm_storeu_si16(p, a) ((void)(*(__limpide_loose16 *)(p) = __builtin_vector_op("extract.i16.0", a)))
#define _mm_loadu_si32(p) _mm_cvtsi32_si128(*(const __limpide_loose32 *)(p))
#define _mm_storeu_si32(p, a) ((void)(*(__limpide_loose32 *)(p) = __builtin_vector_op("extract.i32.0", a)))
#define _mm_loadu_si64(p) _mm_cvtsi64_si128(*(const __limpide_loose64 *)(p))
#define _mm_storeu_si64(p, a) ((void)(*(__limpide_loose64 *)(p) = __builtin_vector_op("extract.i64.0", a)))
__limpide_inline void _mm_stream_si32(int *__p, int __a) { *(__limpide_loose32 *)__p = __a; }
__limpide_inline void _mm_stream_si64(long long *__p, long long __a) { *(__limpide_loose64 *)__p = __a; }
__limpide_inline void _mm_maskmoveu_si128(__m128i __a, __m128i __mask, char *__p) {
    int __i;
    for (__i = 0; __i < 16; __i++)
        if (((__v16qi)__mask)[__i] & 0x80) __p[__i] = ((__v16qi)__a)[__i];
}
#define _mm_load_si128 _mm_loadu_si128
#define _mm_store_si128 _mm_storeu_si128
#define _mm_stream_si128 _mm_storeu_si128
#define _mm_loadl_epi64 _mm_loadu_si64
#define _mm_storel_epi64 _mm_storeu_si64

/* Conversions. */
#define _mm_cvtepi32_ps(...) __limpide_ps("to_float.i32", __VA_ARGS__)
#define _mm_cvtepi32_pd(...) __limpide_pd("to_double.i32", __VA_ARGS__)
#define _mm_cvtps_pd(...) __limpide_pd("widen_low.f32", __VA_ARGS__)
#define _mm_cvtps_epi32(...) __limpide_epi("round_to_int.f32", __VA_ARGS__)
#define _mm_cvttps_epi32(...) __limpide_epi("to_int.f32", __VA_ARGS__)
#define _mm_cvtpd_epi32(...) __limpide_epi("round_to_int.f64", __VA_ARGS__)
#define _mm_cvttpd_epi32(...) __limpide_epi("to_int.f64", __VA_ARGS__)
#define _mm_cvtpd_ps(a) __limpide_ps("narrow.f64", a, _mm_setzero_pd())
#define _mm_cvtpd_pi32(a) _mm_movepi64_pi64(_mm_cvtpd_epi32(a))
#define _mm_cvttpd_pi32(a) _mm_movepi64_pi64(_mm_cvttpd_epi32(a))
#define _mm_cvtpi32_pd(a) _mm_cvtepi32_pd(__limpide_whole(a))
#define _mm_cvtsd_si32(a) _mm_cvtsi128_si32(_mm_cvtpd_epi32(__limpide_lowest_sd(a)))
#define _mm_cvttsd_si32(a) _mm_cvtsi128_si32(_mm_cvttpd_epi32(__limpide_lowest_sd(a)))
#define _mm_cvtsi32_sd(a, b) __limpide_pd("insert.f64.0", a, (int)(b))
#define _mm_cvtsi64_sd(a, b) __limpide_pd("insert.f64.0", a, (long long)(b))
#define _mm_cvtss_sd(a, b) __limpide_pd("insert.f64.0", a, (b)[0])
#define _mm_cvtsd_ss(a, b) __limpide_ps("insert.f32.0", a, (b)[0])
__limpide_inline long long _mm_cvtsd_si64(__m128d __a) {
    long long __result;
    __asm__("cvtsd2si %1, %0" : "=r"(__result) : "x"(__a));
    return __result;
}
__limpide_inline long long _mm_cvttsd_si64(__m128d __a) {
    long long __result;
    __asm__("cvttsd2si %1, %0" : "=r"(__result) : "x"(__a));
    return __result;
}
#define _mm_cvtsd_si64x _mm_cvtsd_si64
#define _mm_cvttsd_si64x _mm_cvttsd_si64
#define _mm_cvtsi64x_sd _mm_cvtsi64_sd
#define _mm_cvtsi64x_si128 _mm_cvtsi64_si128
#define _mm_cvtsi128_si64x _mm_cvtsi128_si64
#define _mm_castps_pd(...) ((__m128d)(__VA_ARGS__))
#define _mm_castps_si128(...) ((__m128i)(__VA_ARGS__))
#define _mm_castpd_ps(...) ((__m128)(__VA_ARGS__))
#define _mm_castpd_si128(...) ((__m128i)(__VA_ARGS__))
#define _mm_castsi128_ps(...) ((__m128)(__VA_ARGS__))
#define _mm_castsi128_pd(...) ((__m128d)(__VA_ARGS__))

#define _mm_mfence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
__limpide_inline void _mm_lfence(void) { __asm__ __volatile__("lfence" ::: "memory"); }
__limpide_inline void _mm_clflush(const void *__p) { __asm__ __volatile__("clflush (%0)" : : "r"(__p) : "memory"); }

#endif
