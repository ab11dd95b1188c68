/* Fused multiplication and addition, and conversions of half-precision floats. */
#ifndef _FMAINTRIN_H_INCLUDED
#define _FMAINTRIN_H_INCLUDED
#include <avxintrin.h>

#define __limpide_fused(t, name, ...) __limpide_asm(t, 3, name " %2, %1, %0", 0, __VA_ARGS__)
#define _mm_fmadd_ps(...) __limpide_fused(, "vfmadd213ps", __VA_ARGS__)
#define _mm_fmadd_pd(...) __limpide_fused(d, "vfmadd213pd", __VA_ARGS__)
#define _mm_fmadd_ss(...) __limpide_fused(, "vfmadd213ss", __VA_ARGS__)
#define _mm_fmadd_sd(...) __limpide_fused(d, "vfmadd213sd", __VA_ARGS__)
#define _mm256_fmadd_ps(...) __limpide_each3(, _mm_fmadd_ps, __VA_ARGS__)
#define _mm256_fmadd_pd(...) __limpide_each3(d, _mm_fmadd_pd, __VA_ARGS__)
#define _mm_fmsub_ps(...) __limpide_fused(, "vfmsub213ps", __VA_ARGS__)
#define _mm_fmsub_pd(...) __limpide_fused(d, "vfmsub213pd", __VA_ARGS__)
#define _mm_fmsub_ss(...) __limpide_fused(, "vfmsub213ss", __VA_ARGS__)
#define _mm_fmsub_sd(...) __limpide_fused(d, "vfmsub213sd", __VA_ARGS__)
#define _mm256_fmsub_ps(...) __limpide_each3(, _mm_fmsub_ps, __VA_ARGS__)
#define _mm256_fmsub_pd(...) __limpide_each3(d, _mm_fmsub_pd, __VA_ARGS__)
#define _mm_fnmadd_ps(...) __limpide_fused(, "vfnmadd213ps", __VA_ARGS__)
#define _mm_fnmadd_pd(...) __limpide_fused(d, "vfnmadd213pd", __VA_ARGS__)
#define _mm_fnmadd_ss(...) __limpide_fused(, "vfnmadd213ss", __VA_ARGS__)
#define _mm_fnmadd_sd(...) __limpide_fused(d, "vfnmadd213sd", __VA_ARGS__)
#define _mm256_fnmadd_ps(...) __limpide_each3(, _mm_fnmadd_ps, __VA_ARGS__)
#define _mm256_fnmadd_pd(...) __limpide_each3(d, _mm_fnmadd_pd, __VA_ARGS__)
#define _mm_fnmsub_ps(...) __limpide_fused(, "vfnmsub213ps", __VA_ARGS__)
#define _mm_fnmsub_pd(...) __limpide_fused(d, "vfnmsub213pd", __VA_ARGS__)
#define _mm_fnmsub_ss(...) __limpide_fused(, "vfnmsub213ss", __VA_ARGS__)
#define _mm_fnmsub_sd(...) __limpide_fused(d, "vfnmsub213sd", __VA_ARGS__)
#define _mm256_fnmsub_ps(...) __limpide_each3(, _mm_fnmsub_ps, __VA_ARGS__)
#define _mm256_fnmsub_pd(...) __limpide_each3(d, _mm_fnmsub_pd, __VA_ARGS__)
#define _mm_fmaddsub_ps(...) __limpide_fused(, "vfmaddsub213ps", __VA_ARGS__)
#define _mm_fmaddsub_pd(...) __limpide_fused(d, "vfmaddsub213pd", __VA_ARGS__)
#define _mm256_fmaddsub_ps(...) __limpide_each3(, _mm_fmaddsub_ps, __VA_ARGS__)
#define _mm256_fmaddsub_pd(...) __limpide_each3(d, _mm_fmaddsub_pd, __VA_ARGS__)
#define _mm_fmsubadd_ps(...) __limpide_fused(, "vfmsubadd213ps", __VA_ARGS__)
#define _mm_fmsubadd_pd(...) __limpide_fused(d, "vfmsubadd213pd", __VA_ARGS__)
#define _mm256_fmsubadd_ps(...) __limpide_each3(, _mm_fmsubadd_ps, __VA_ARGS__)
#define _mm256_fmsubadd_pd(...) __limpide_each3(d, _mm_fmsubadd_pd, __VA_ARGS__)

#define _mm_cvtph_ps(a) __limpide_asm1(, "vcvtph2ps", (__m128)(a))
#define _mm_cvtps_ph(a, n) __limpide_asm1n(i, "vcvtps2ph %2,", n, (__m128i)(a))
#define _mm256_cvtph_ps(a) __limpide_widen(i, , _mm_cvtph_ps, 8, a)
#define _mm256_cvtps_ph(a, n) \
    __limpide_split(, 1, _mm_unpacklo_epi64(_mm_cvtps_ph(__limpide_h(0), n), _mm_cvtps_ph(__limpide_h(1), n)), a)
#define _cvtsh_ss(a) _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128((unsigned short)(a))))
#define _cvtss_sh(a, n) ((unsigned short)_mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss(a), n)))

#endif
