/* AVX. A vector of 32 bytes is computed as two halves, in SSE registers. */
#ifndef _AVXINTRIN_H_INCLUDED
#define _AVXINTRIN_H_INCLUDED
#include <smmintrin.h>

typedef float __m256 __attribute__((__vector_size__(32), __may_alias__));
typedef float __m256_u __attribute__((__vector_size__(32), __may_alias__, __aligned__(1)));
typedef double __m256d __attribute__((__vector_size__(32), __may_alias__));
typedef double __m256d_u __attribute__((__vector_size__(32), __may_alias__, __aligned__(1)));
typedef long long __m256i __attribute__((__vector_size__(32), __may_alias__));
typedef long long __m256i_u __attribute__((__vector_size__(32), __may_alias__, __aligned__(1)));
typedef float __v8sf __attribute__((__vector_size__(32)));
typedef double __v4df __attribute__((__vector_size__(32)));
typedef char __v32qi __attribute__((__vector_size__(32)));
typedef unsigned char __v32qu __attribute__((__vector_size__(32)));
typedef short __v16hi __attribute__((__vector_size__(32)));
typedef unsigned short __v16hu __attribute__((__vector_size__(32)));
typedef int __v8si __attribute__((__vector_size__(32)));
typedef unsigned __v8su __attribute__((__vector_size__(32)));
typedef long long __v4di __attribute__((__vector_size__(32)));
typedef unsigned long long __v4du __attribute__((__vector_size__(32)));

/* Gives `result`, in which the halves of the operands are `__limpide_h(0)` onwards. */
#define __limpide_split(t, count, result, ...) \
    __extension__({ union { __m256##t __w[count]; __m128##t __h[2 * count]; } __y = {{__VA_ARGS__}}; result; })
#define __limpide_h(n) __y.__h[n]
#define __limpide_join(t, ...) (__extension__(union { __m128##t __h[2]; __m256##t __w; }){{__VA_ARGS__}}.__w)
#define __limpide_map(t, count, low, high, ...) __limpide_split(t, count, __limpide_join(t, low, high), __VA_ARGS__)
#define __limpide_each1(t, op, ...) __limpide_map(t, 1, op(__limpide_h(0)), op(__limpide_h(1)), __VA_ARGS__)
#define __limpide_each2(t, op, ...) \
    __limpide_map(t, 2, op(__limpide_h(0), __limpide_h(2)), op(__limpide_h(1), __limpide_h(3)), __VA_ARGS__)
#define __limpide_each3(t, op, ...) __limpide_map(t, 3, op(__limpide_h(0), __limpide_h(2), __limpide_h(4)), \
    op(__limpide_h(1), __limpide_h(3), __limpide_h(5)), __VA_ARGS__)
/* With a constant, of which the upper half uses the bits from `skip` on. */
#define __limpide_each1n(t, op, skip, a, n) \
    __limpide_map(t, 1, op(__limpide_h(0), n), op(__limpide_h(1), (n) >> skip), a)
#define __limpide_each2n(t, op, skip, a, b, n) \
    __limpide_map(t, 2, op(__limpide_h(0), __limpide_h(2), n), op(__limpide_h(1), __limpide_h(3), (n) >> skip), a, b)
#define __limpide_twice(t, a) __extension__({ __m128##t __half = (a); __limpide_join(t, __half, __half); })
/* The result has the halves that `low` and `high` make of `__half`. */
#define __limpide_spread(t, from, a, low, high) __extension__({ from __half = (a); __limpide_join(t, low, high); })
#define __limpide_vex2(t, name, ...) __limpide_asm(t, 2, name " %1, %0, %0", 0, __VA_ARGS__)

#define _mm256_add_ps(...) __limpide_each2(, _mm_add_ps, __VA_ARGS__)
#define _mm256_add_pd(...) __limpide_each2(d, _mm_add_pd, __VA_ARGS__)
#define _mm256_sub_ps(...) __limpide_each2(, _mm_sub_ps, __VA_ARGS__)
#define _mm256_sub_pd(...) __limpide_each2(d, _mm_sub_pd, __VA_ARGS__)
#define _mm256_mul_ps(...) __limpide_each2(, _mm_mul_ps, __VA_ARGS__)
#define _mm256_mul_pd(...) __limpide_each2(d, _mm_mul_pd, __VA_ARGS__)
#define _mm256_div_ps(...) __limpide_each2(, _mm_div_ps, __VA_ARGS__)
#define _mm256_div_pd(...) __limpide_each2(d, _mm_div_pd, __VA_ARGS__)
#define _mm256_addsub_ps(...) __limpide_each2(, _mm_addsub_ps, __VA_ARGS__)
#define _mm256_addsub_pd(...) __limpide_each2(d, _mm_addsub_pd, __VA_ARGS__)
#define _mm256_hadd_ps(...) __limpide_each2(, _mm_hadd_ps, __VA_ARGS__)
#define _mm256_hadd_pd(...) __limpide_each2(d, _mm_hadd_pd, __VA_ARGS__)
#define _mm256_hsub_ps(...) __limpide_each2(, _mm_hsub_ps, __VA_ARGS__)
#define _mm256_hsub_pd(...) __limpide_each2(d, _mm_hsub_pd, __VA_ARGS__)
#define _mm256_min_ps(...) __limpide_each2(, _mm_min_ps, __VA_ARGS__)
#define _mm256_min_pd(...) __limpide_each2(d, _mm_min_pd, __VA_ARGS__)
#define _mm256_max_ps(...) __limpide_each2(, _mm_max_ps, __VA_ARGS__)
#define _mm256_max_pd(...) __limpide_each2(d, _mm_max_pd, __VA_ARGS__)
#define _mm256_and_ps(...) __limpide_each2(, _mm_and_ps, __VA_ARGS__)
#define _mm256_and_pd(...) __limpide_each2(d, _mm_and_pd, __VA_ARGS__)
#define _mm256_andnot_ps(...) __limpide_each2(, _mm_andnot_ps, __VA_ARGS__)
#define _mm256_andnot_pd(...) __limpide_each2(d, _mm_andnot_pd, __VA_ARGS__)
#define _mm256_or_ps(...) __limpide_each2(, _mm_or_ps, __VA_ARGS__)
#define _mm256_or_pd(...) __limpide_each2(d, _mm_or_pd, __VA_ARGS__)
#define _mm256_xor_ps(...) __limpide_each2(, _mm_xor_ps, __VA_ARGS__)
#define _mm256_xor_pd(...) __limpide_each2(d, _mm_xor_pd, __VA_ARGS__)
#define _mm256_unpacklo_ps(...) __limpide_each2(, _mm_unpacklo_ps, __VA_ARGS__)
#define _mm256_unpacklo_pd(...) __limpide_each2(d, _mm_unpacklo_pd, __VA_ARGS__)
#define _mm256_unpackhi_ps(...) __limpide_each2(, _mm_unpackhi_ps, __VA_ARGS__)
#define _mm256_unpackhi_pd(...) __limpide_each2(d, _mm_unpackhi_pd, __VA_ARGS__)
#define _mm256_sqrt_ps(...) __limpide_each1(, _mm_sqrt_ps, __VA_ARGS__)
#define _mm256_sqrt_pd(...) __limpide_each1(d, _mm_sqrt_pd, __VA_ARGS__)
#define _mm256_floor_ps(...) __limpide_each1(, _mm_floor_ps, __VA_ARGS__)
#define _mm256_floor_pd(...) __limpide_each1(d, _mm_floor_pd, __VA_ARGS__)
#define _mm256_ceil_ps(...) __limpide_each1(, _mm_ceil_ps, __VA_ARGS__)
#define _mm256_ceil_pd(...) __limpide_each1(d, _mm_ceil_pd, __VA_ARGS__)
#define _mm256_rcp_ps(...) __limpide_each1(, _mm_rcp_ps, __VA_ARGS__)
#define _mm256_rsqrt_ps(...) __limpide_each1(, _mm_rsqrt_ps, __VA_ARGS__)
#define _mm256_movehdup_ps(...) __limpide_each1(, _mm_movehdup_ps, __VA_ARGS__)
#define _mm256_moveldup_ps(...) __limpide_each1(, _mm_moveldup_ps, __VA_ARGS__)
#define _mm256_movedup_pd(...) __limpide_each1(d, _mm_movedup_pd, __VA_ARGS__)
#define _mm256_blendv_ps(...) __limpide_each3(, _mm_blendv_ps, __VA_ARGS__)
#define _mm256_blendv_pd(...) __limpide_each3(d, _mm_blendv_pd, __VA_ARGS__)
#define _mm256_round_ps(...) __limpide_each1n(, _mm_round_ps, 0, __VA_ARGS__)
#define _mm256_round_pd(...) __limpide_each1n(d, _mm_round_pd, 0, __VA_ARGS__)
#define _mm256_dp_ps(...) __limpide_each2n(, _mm_dp_ps, 0, __VA_ARGS__)
#define _mm256_blend_ps(...) __limpide_each2n(, _mm_blend_ps, 4, __VA_ARGS__)
#define _mm256_blend_pd(...) __limpide_each2n(d, _mm_blend_pd, 2, __VA_ARGS__)
#define _mm256_shuffle_ps(...) __limpide_each2n(, _mm_shuffle_ps, 0, __VA_ARGS__)
#define _mm256_shuffle_pd(...) __limpide_each2n(d, _mm_shuffle_pd, 2, __VA_ARGS__)
#define _mm_permute_ps(a, n) ((__m128)_mm_shuffle_epi32(a, n))
#define _mm_permute_pd(a, n) ((__m128d)__limpide_permute(__v2di, a, (n) & 1, (n) >> 1 & 1))
#define _mm256_permute_ps(...) __limpide_each1n(, _mm_permute_ps, 0, __VA_ARGS__)
#define _mm256_permute_pd(...) __limpide_each1n(d, _mm_permute_pd, 2, __VA_ARGS__)
#define _mm_permutevar_ps(a, b) __limpide_vex2(, "vpermilps", a, (__m128)(b))
#define _mm256_permutevar_ps(a, b) __limpide_each2(, _mm_permutevar_ps, a, (__m256)(b))
#define _mm_permutevar_pd(a, b) __limpide_vex2(d, "vpermilpd", a, (__m128d)(b))
#define _mm256_permutevar_pd(a, b) __limpide_each2(d, _mm_permutevar_pd, a, (__m256d)(b))
#define _mm256_zeroupper() ((void)0)
/* Programs wipe secrets with this one. */
#define _mm256_zeroall() __extension__({ __asm__ __volatile__("vzeroall" ::: "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", \
    "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"); })

/* Comparisons and tests. */
#define _CMP_EQ_OQ 0
#define _CMP_LT_OS 1
#define _CMP_LE_OS 2
#define _CMP_UNORD_Q 3
#define _CMP_NEQ_UQ 4
#define _CMP_NLT_US 5
#define _CMP_NLE_US 6
#define _CMP_ORD_Q 7
#define _CMP_EQ_UQ 8
#define _CMP_NGE_US 9
#define _CMP_NGT_US 10
#define _CMP_FALSE_OQ 11
#define _CMP_NEQ_OQ 12
#define _CMP_GE_OS 13
#define _CMP_GT_OS 14
#define _CMP_TRUE_UQ 15
#define _CMP_EQ_OS 16
#define _CMP_LT_OQ 17
#define _CMP_LE_OQ 18
#define _CMP_UNORD_S 19
#define _CMP_NEQ_US 20
#define _CMP_NLT_UQ 21
#define _CMP_NLE_UQ 22
#define _CMP_ORD_S 23
#define _CMP_EQ_US 24
#define _CMP_NGE_UQ 25
#define _CMP_NGT_UQ 26
#define _CMP_FALSE_OS 27
#define _CMP_NEQ_OS 28
#define _CMP_GE_OQ 29
#define _CMP_GT_OQ 30
#define _CMP_TRUE_US 31
#define _mm_cmp_ps(a, b, n) __limpide_asm(, 2, "vcmpps %3, %1, %0, %0", n, a, b)
#define _mm_cmp_pd(a, b, n) __limpide_asm(d, 2, "vcmppd %3, %1, %0, %0", n, a, b)
#define _mm_cmp_ss(a, b, n) __limpide_asm(, 2, "vcmpss %3, %1, %0, %0", n, a, b)
#define _mm_cmp_sd(a, b, n) __limpide_asm(d, 2, "vcmpsd %3, %1, %0, %0", n, a, b)
#define _mm256_cmp_ps(...) __limpide_each2n(, _mm_cmp_ps, 0, __VA_ARGS__)
#define _mm256_cmp_pd(...) __limpide_each2n(d, _mm_cmp_pd, 0, __VA_ARGS__)
#define __limpide_signs(t, op, count, ...) \
    __limpide_split(t, 1, (int)(op(__limpide_h(0)) | (unsigned)op(__limpide_h(1)) << count), __VA_ARGS__)
#define _mm256_movemask_ps(...) __limpide_signs(, _mm_movemask_ps, 4, __VA_ARGS__)
#define _mm256_movemask_pd(...) __limpide_signs(d, _mm_movemask_pd, 2, __VA_ARGS__)
#define __limpide_both(op) (op(__limpide_h(0), __limpide_h(2)) & op(__limpide_h(1), __limpide_h(3)))
#define __limpide_neither(t, z, c, ...) __limpide_split(t, 2, !(__limpide_both(z) | __limpide_both(c)), __VA_ARGS__)
#define _mm_testz_ps(...) __limpide_test(, "vtestps", "z", __VA_ARGS__)
#define _mm_testc_ps(...) __limpide_test(, "vtestps", "c", __VA_ARGS__)
#define _mm_testnzc_ps(...) __limpide_test(, "vtestps", "a", __VA_ARGS__)
#define _mm256_testz_ps(...) __limpide_split(, 2, __limpide_both(_mm_testz_ps), __VA_ARGS__)
#define _mm256_testc_ps(...) __limpide_split(, 2, __limpide_both(_mm_testc_ps), __VA_ARGS__)
#define _mm256_testnzc_ps(...) __limpide_neither(, _mm_testz_ps, _mm_testc_ps, __VA_ARGS__)
#define _mm_testz_pd(...) __limpide_test(d, "vtestpd", "z", __VA_ARGS__)
#define _mm_testc_pd(...) __limpide_test(d, "vtestpd", "c", __VA_ARGS__)
#define _mm_testnzc_pd(...) __limpide_test(d, "vtestpd", "a", __VA_ARGS__)
#define _mm256_testz_pd(...) __limpide_split(d, 2, __limpide_both(_mm_testz_pd), __VA_ARGS__)
#define _mm256_testc_pd(...) __limpide_split(d, 2, __limpide_both(_mm_testc_pd), __VA_ARGS__)
#define _mm256_testnzc_pd(...) __limpide_neither(d, _mm_testz_pd, _mm_testc_pd, __VA_ARGS__)
#define _mm256_testz_si256(...) __limpide_split(i, 2, __limpide_both(_mm_testz_si128), __VA_ARGS__)
#define _mm256_testc_si256(...) __limpide_split(i, 2, __limpide_both(_mm_testc_si128), __VA_ARGS__)
#define _mm256_testnzc_si256(...) __limpide_neither(i, _mm_testz_si128, _mm_testc_si128, __VA_ARGS__)

/* Halves, and casts. */
#define __limpide_choose(t, n) ((n) & 8 ? (__m128##t){0} : __limpide_h((n) & 3))
#define __limpide_halves(t, a, b, n) __limpide_map(t, 2, __limpide_choose(t, n), __limpide_choose(t, (n) >> 4), a, b)
#define __limpide_replace(t, a, b, n) __limpide_split(t, 1, (__limpide_h((n) & 1) = (b), __y.__w[0]), a)
#define _mm256_set_m128(b, a) __limpide_join(, a, b)
#define _mm256_setr_m128(...) __limpide_join(, __VA_ARGS__)
#define _mm256_extractf128_ps(a, n) __limpide_split(, 1, __limpide_h((n) & 1), a)
#define _mm256_insertf128_ps(...) __limpide_replace(, __VA_ARGS__)
#define _mm256_permute2f128_ps(...) __limpide_halves(, __VA_ARGS__)
#define _mm256_castps256_ps128(a) _mm256_extractf128_ps(a, 0)
#define _mm256_zextps128_ps256(a) __limpide_join(, a, (__m128){0})
#define _mm256_castps128_ps256 _mm256_zextps128_ps256
#define _mm256_castps_pd(...) ((__m256d)(__VA_ARGS__))
#define _mm256_castps_si256(...) ((__m256i)(__VA_ARGS__))
#define _mm256_set_m128d(b, a) __limpide_join(d, a, b)
#define _mm256_setr_m128d(...) __limpide_join(d, __VA_ARGS__)
#define _mm256_extractf128_pd(a, n) __limpide_split(d, 1, __limpide_h((n) & 1), a)
#define _mm256_insertf128_pd(...) __limpide_replace(d, __VA_ARGS__)
#define _mm256_permute2f128_pd(...) __limpide_halves(d, __VA_ARGS__)
#define _mm256_castpd256_pd128(a) _mm256_extractf128_pd(a, 0)
#define _mm256_zextpd128_pd256(a) __limpide_join(d, a, (__m128d){0})
#define _mm256_castpd128_pd256 _mm256_zextpd128_pd256
#define _mm256_castpd_ps(...) ((__m256)(__VA_ARGS__))
#define _mm256_castpd_si256(...) ((__m256i)(__VA_ARGS__))
#define _mm256_set_m128i(b, a) __limpide_join(i, a, b)
#define _mm256_setr_m128i(...) __limpide_join(i, __VA_ARGS__)
#define _mm256_extractf128_si256(a, n) __limpide_split(i, 1, __limpide_h((n) & 1), a)
#define _mm256_insertf128_si256(...) __limpide_replace(i, __VA_ARGS__)
#define _mm256_permute2f128_si256(...) __limpide_halves(i, __VA_ARGS__)
#define _mm256_castsi256_si128(a) _mm256_extractf128_si256(a, 0)
#define _mm256_zextsi128_si256(a) __limpide_join(i, a, (__m128i){0})
#define _mm256_castsi128_si256 _mm256_zextsi128_si256
#define _mm256_castsi256_ps(...) ((__m256)(__VA_ARGS__))
#define _mm256_castsi256_pd(...) ((__m256d)(__VA_ARGS__))

/* Lanes. */
#define _mm256_extract_epi8(a, n) (+((__v32qu)(a))[(n) & 31])
#define _mm256_insert_epi8(a, b, n) __limpide_insert(__m256i, __v32qi, a, (char)(b), n)
#define _mm256_extract_epi16(a, n) (+((__v16hu)(a))[(n) & 15])
#define _mm256_insert_epi16(a, b, n) __limpide_insert(__m256i, __v16hi, a, (short)(b), n)
#define _mm256_extract_epi32(a, n) (+((__v8si)(a))[(n) & 7])
#define _mm256_insert_epi32(a, b, n) __limpide_insert(__m256i, __v8si, a, (int)(b), n)
#define _mm256_extract_epi64(a, n) (+((__v4di)(a))[(n) & 3])
#define _mm256_insert_epi64(a, b, n) __limpide_insert(__m256i, __v4di, a, (long long)(b), n)
#define _mm256_cvtss_f32(a) (+(a)[0])
#define _mm256_cvtsd_f64(a) (+(a)[0])
#define _mm256_cvtsi256_si32(a) _mm256_extract_epi32(a, 0)
#define _mm256_set_ps(a, b, c, d, e, f, g, h) __limpide_join(, _mm_set_ps(e, f, g, h), _mm_set_ps(a, b, c, d))
#define _mm256_setr_ps(a, b, c, d, e, f, g, h) _mm256_set_ps(h, g, f, e, d, c, b, a)
#define _mm256_set1_ps(a) __limpide_twice(, _mm_set1_ps(a))
#define _mm256_set_pd(w, x, y, z) __limpide_join(d, _mm_set_pd(y, z), _mm_set_pd(w, x))
#define _mm256_setr_pd(w, x, y, z) _mm256_set_pd(z, y, x, w)
#define _mm256_set1_pd(a) __limpide_twice(d, _mm_set1_pd(a))
#define _mm256_set_epi8(a, b, c, d, e, f, g, h, I, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D, E, \
        F) \
    __limpide_join(i, _mm_set_epi8(q, r, s, t, u, v, w, x, y, z, A, B, C, D, E, F), _mm_set_epi8(a, b, c, d, e, f, \
        g, h, I, j, k, l, m, n, o, p))
#define _mm256_setr_epi8(a, b, c, d, e, f, g, h, I, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D, \
        E, F) \
    _mm256_set_epi8(F, E, D, C, B, A, z, y, x, w, v, u, t, s, r, q, p, o, n, m, l, k, j, I, h, g, f, e, d, c, b, a)
#define _mm256_set1_epi8(a) __limpide_twice(i, _mm_set1_epi8(a))
#define _mm256_set_epi16(a, b, c, d, e, f, g, h, I, j, k, l, m, n, o, p) \
    __limpide_join(i, _mm_set_epi16(I, j, k, l, m, n, o, p), _mm_set_epi16(a, b, c, d, e, f, g, h))
#define _mm256_setr_epi16(a, b, c, d, e, f, g, h, I, j, k, l, m, n, o, p) \
    _mm256_set_epi16(p, o, n, m, l, k, j, I, h, g, f, e, d, c, b, a)
#define _mm256_set1_epi16(a) __limpide_twice(i, _mm_set1_epi16(a))
#define _mm256_set_epi32(a, b, c, d, e, f, g, h) \
    __limpide_join(i, _mm_set_epi32(e, f, g, h), _mm_set_epi32(a, b, c, d))
#define _mm256_setr_epi32(a, b, c, d, e, f, g, h) _mm256_set_epi32(h, g, f, e, d, c, b, a)
#define _mm256_set1_epi32(a) __limpide_twice(i, _mm_set1_epi32(a))
#define _mm256_set_epi64x(a, b, c, d) __limpide_join(i, _mm_set_epi64x(c, d), _mm_set_epi64x(a, b))
#define _mm256_setr_epi64x(a, b, c, d) _mm256_set_epi64x(d, c, b, a)
#define _mm256_set1_epi64x(a) __limpide_twice(i, _mm_set1_epi64x(a))
#define _mm256_setzero_ps() (__extension__(__m256){0})
#define _mm256_undefined_ps _mm256_setzero_ps
#define _mm256_setzero_pd() (__extension__(__m256d){0})
#define _mm256_undefined_pd _mm256_setzero_pd
#define _mm256_setzero_si256() (__extension__(__m256i){0})
#define _mm256_undefined_si256 _mm256_setzero_si256

/* Conversions. */
#define __limpide_convert(from, to, op, a) \
    __limpide_split(from, 1, __limpide_join(to, op(__limpide_h(0)), op(__limpide_h(1))), a)
#define __limpide_narrow(op, a) __limpide_split(d, 1, _mm_unpacklo_epi64(op(__limpide_h(0)), op(__limpide_h(1))), a)
#define _mm256_cvtepi32_ps(a) __limpide_convert(i, , _mm_cvtepi32_ps, a)
#define _mm256_cvtps_epi32(a) __limpide_convert(, i, _mm_cvtps_epi32, a)
#define _mm256_cvttps_epi32(a) __limpide_convert(, i, _mm_cvttps_epi32, a)
#define _mm256_cvtpd_ps(a) ((__m128)__limpide_narrow(_mm_cvtpd_ps, a))
#define _mm256_cvtpd_epi32(a) __limpide_narrow(_mm_cvtpd_epi32, a)
#define _mm256_cvttpd_epi32(a) __limpide_narrow(_mm_cvttpd_epi32, a)
#define __limpide_widen(from, to, op, bytes, a) \
    __limpide_spread(to, __m128##from, a, op(__half), op((__m128##from)_mm_srli_si128(__half, bytes)))
#define _mm256_cvtepi32_pd(a) __limpide_widen(i, d, _mm_cvtepi32_pd, 8, a)
#define _mm256_cvtps_pd(a) __limpide_widen(, d, _mm_cvtps_pd, 8, a)

/* Memory. */
#define _mm256_loadu_ps(p) ((__m256)*(const __m256_u *)(p))
#define _mm256_storeu_ps(p, ...) ((void)(*(__m256_u *)(p) = (__VA_ARGS__)))
#define _mm256_load_ps _mm256_loadu_ps
#define _mm256_store_ps _mm256_storeu_ps
#define _mm256_stream_ps _mm256_storeu_ps
#define _mm256_loadu2_m128(high, low) __limpide_join(, _mm_loadu_ps(low), _mm_loadu_ps(high))
#define _mm256_storeu2_m128(high, low, a) \
    __limpide_split(, 1, (_mm_storeu_ps(low, __limpide_h(0)), _mm_storeu_ps(high, __limpide_h(1))), a)
#define _mm256_loadu_pd(p) ((__m256d)*(const __m256d_u *)(p))
#define _mm256_storeu_pd(p, ...) ((void)(*(__m256d_u *)(p) = (__VA_ARGS__)))
#define _mm256_load_pd _mm256_loadu_pd
#define _mm256_store_pd _mm256_storeu_pd
#define _mm256_stream_pd _mm256_storeu_pd
#define _mm256_loadu2_m128d(high, low) __limpide_join(d, _mm_loadu_pd(low), _mm_loadu_pd(high))
#define _mm256_storeu2_m128d(high, low, a) \
    __limpide_split(d, 1, (_mm_storeu_pd(low, __limpide_h(0)), _mm_storeu_pd(high, __limpide_h(1))), a)
#define _mm256_loadu_si256(p) ((__m256i)*(const __m256i_u *)(p))
#define _mm256_storeu_si256(p, ...) ((void)(*(__m256i_u *)(p) = (__VA_ARGS__)))
#define _mm256_load_si256 _mm256_loadu_si256
#define _mm256_store_si256 _mm256_storeu_si256
#define _mm256_stream_si256 _mm256_storeu_si256
#define _mm256_loadu2_m128i(high, low) __limpide_join(i, _mm_loadu_si128(low), _mm_loadu_si128(high))
#define _mm256_storeu2_m128i(high, low, a) \
    __limpide_split(i, 1, (_mm_storeu_si128(low, __limpide_h(0)), _mm_storeu_si128(high, __limpide_h(1))), a)
#define _mm256_lddqu_si256 _mm256_loadu_si256
#define _mm_broadcast_ss _mm_load1_ps
#define _mm256_broadcast_ss(p) __limpide_twice(, _mm_load1_ps(p))
#define _mm256_broadcast_sd(p) __limpide_twice(d, _mm_load1_pd(p))
#define _mm256_broadcast_ps(p) __limpide_twice(, *(const __m128_u *)(p))
#define _mm256_broadcast_pd(p) __limpide_twice(d, *(const __m128d_u *)(p))
#define __limpide_maskload(t, name, p, mask) __extension__({ __m128##t __x; \
    __asm__(name " (%2), %1, %0" : "=x"(__x) : "x"(mask), "r"(p) : "memory"); __x; })
#define __limpide_maskstore(name, p, mask, a) \
    __extension__({ __asm__(name " %2, %1, (%0)" : : "r"(p), "x"(mask), "x"(a) : "memory"); })
#define __limpide_maskload2(t, op, p, mask) __extension__({ const char *__at = (const char *)(p); \
    __limpide_split(i, 1, __limpide_join(t, op(__at, __limpide_h(0)), op(__at + 16, __limpide_h(1))), mask); })
#define __limpide_maskstore2(op, p, mask, a) __extension__({ char *__at = (char *)(p); __limpide_split(i, 2, \
    (op(__at, __limpide_h(0), __limpide_h(2)), op(__at + 16, __limpide_h(1), __limpide_h(3))), mask, (__m256i)(a)); })
#define _mm_maskload_ps(...) __limpide_maskload(, "vmaskmovps", __VA_ARGS__)
#define _mm_maskstore_ps(...) __limpide_maskstore("vmaskmovps", __VA_ARGS__)
#define _mm256_maskload_ps(...) __limpide_maskload2(, _mm_maskload_ps, __VA_ARGS__)
#define _mm256_maskstore_ps(...) __limpide_maskstore2(_mm_maskstore_ps, __VA_ARGS__)
#define _mm_maskload_pd(...) __limpide_maskload(d, "vmaskmovpd", __VA_ARGS__)
#define _mm_maskstore_pd(...) __limpide_maskstore("vmaskmovpd", __VA_ARGS__)
#define _mm256_maskload_pd(...) __limpide_maskload2(d, _mm_maskload_pd, __VA_ARGS__)
#define _mm256_maskstore_pd(...) __limpide_maskstore2(_mm_maskstore_pd, __VA_ARGS__)

#endif
