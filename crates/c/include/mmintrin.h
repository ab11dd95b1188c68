/* MMX. The operations run in the lower half of an SSE register. */
#ifndef _MMINTRIN_H_INCLUDED
#define _MMINTRIN_H_INCLUDED
#ifndef __x86_64__
#error "the x86 intrinsics are only available on x86-64"
#endif

typedef int __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef int __m64_u __attribute__((__vector_size__(8), __may_alias__, __aligned__(1)));
typedef char __v8qi __attribute__((__vector_size__(8)));
typedef short __v4hi __attribute__((__vector_size__(8)));
typedef int __v2si __attribute__((__vector_size__(8)));
typedef char __v16qi __attribute__((__vector_size__(16)));
typedef unsigned char __v16qu __attribute__((__vector_size__(16)));
typedef short __v8hi __attribute__((__vector_size__(16)));
typedef unsigned short __v8hu __attribute__((__vector_size__(16)));
typedef int __v4si __attribute__((__vector_size__(16)));
typedef unsigned __v4su __attribute__((__vector_size__(16)));
typedef long long __v2di __attribute__((__vector_size__(16)));
typedef unsigned long long __v2du __attribute__((__vector_size__(16)));

/* An intrinsic may touch memory of any type and alignment, whatever its pointer says. */
typedef short __limpide_loose16 __attribute__((__may_alias__, __aligned__(1)));
typedef int __limpide_loose32 __attribute__((__may_alias__, __aligned__(1)));
typedef long long __limpide_loose64 __attribute__((__may_alias__, __aligned__(1)));
typedef float __limpide_loose_float __attribute__((__may_alias__, __aligned__(1)));
typedef double __limpide_loose_double __attribute__((__may_alias__, __aligned__(1)));

/* Most intrinsics are macros for one operation of the IR, which cost nothing until they are used. */
#define __limpide_inline static __inline__ __attribute__((__always_inline__))
#define __limpide_pi(name, ...) __limpide_low(__limpide_with_halves(name, __limpide_pair(__VA_ARGS__)))
#define __limpide_with_halves(name, pair) \
    __extension__({ __v2di __pair = pair; __builtin_vector_op(name, __pair, __limpide_upper(__pair)); })
/* In limpide, the index -1 gives a lane of zeros. */
#define __limpide_upper(a) __builtin_shufflevector((__v2di)(a), (__v2di){0}, 1, -1)
#define __limpide_pi_pack(name, ...) __limpide_low(__builtin_vector_op(name, __limpide_pair(__VA_ARGS__), (__v2di){0}))
#define __limpide_pi_shift(name, a, count) __limpide_low(__builtin_vector_op(name, __limpide_whole(a), count))

__limpide_inline __m64 __limpide_low(__v2di __a) { return (__m64)__a[0]; }
__limpide_inline __v2di __limpide_whole(__m64 __a) { return (__v2di){(long long)__a, 0}; }
__limpide_inline __v2di __limpide_pair(__m64 __a, __m64 __b) { return (__v2di){(long long)__a, (long long)__b}; }
__limpide_inline int __limpide_count(unsigned long long __count) { return __count < 64 ? (int)__count : 64; }

/* The program's own assembly may have used the MMX registers, which leaves the x87 stack full. */
#define _mm_empty() __extension__({ __asm__ __volatile__("emms" ::: "memory"); })

#define _mm_add_pi8(...) __limpide_pi("add.i8", __VA_ARGS__)
#define _mm_add_pi16(...) __limpide_pi("add.i16", __VA_ARGS__)
#define _mm_add_pi32(...) __limpide_pi("add.i32", __VA_ARGS__)
#define _mm_sub_pi8(...) __limpide_pi("sub.i8", __VA_ARGS__)
#define _mm_sub_pi16(...) __limpide_pi("sub.i16", __VA_ARGS__)
#define _mm_sub_pi32(...) __limpide_pi("sub.i32", __VA_ARGS__)
#define _mm_add_si64(...) __limpide_pi("add.i64", __VA_ARGS__)
#define _mm_sub_si64(...) __limpide_pi("sub.i64", __VA_ARGS__)
#define _mm_adds_pi8(...) __limpide_pi("add_sat.i8", __VA_ARGS__)
#define _mm_adds_pi16(...) __limpide_pi("add_sat.i16", __VA_ARGS__)
#define _mm_adds_pu8(...) __limpide_pi("uadd_sat.i8", __VA_ARGS__)
#define _mm_adds_pu16(...) __limpide_pi("uadd_sat.i16", __VA_ARGS__)
#define _mm_subs_pi8(...) __limpide_pi("sub_sat.i8", __VA_ARGS__)
#define _mm_subs_pi16(...) __limpide_pi("sub_sat.i16", __VA_ARGS__)
#define _mm_subs_pu8(...) __limpide_pi("usub_sat.i8", __VA_ARGS__)
#define _mm_subs_pu16(...) __limpide_pi("usub_sat.i16", __VA_ARGS__)
#define _mm_madd_pi16(...) __limpide_pi("dot_pairs.i16", __VA_ARGS__)
#define _mm_mulhi_pi16(...) __limpide_pi("mulhi.i16", __VA_ARGS__)
#define _mm_mullo_pi16(...) __limpide_pi("mul.i16", __VA_ARGS__)
#define _mm_and_si64(...) __limpide_pi("and.i64", __VA_ARGS__)
#define _mm_andnot_si64(...) __limpide_pi("and_not.i64", __VA_ARGS__)
#define _mm_or_si64(...) __limpide_pi("or.i64", __VA_ARGS__)
#define _mm_xor_si64(...) __limpide_pi("xor.i64", __VA_ARGS__)
#define _mm_cmpeq_pi8(...) __limpide_pi("eq.i8", __VA_ARGS__)
#define _mm_cmpeq_pi16(...) __limpide_pi("eq.i16", __VA_ARGS__)
#define _mm_cmpeq_pi32(...) __limpide_pi("eq.i32", __VA_ARGS__)
#define _mm_cmpgt_pi8(...) __limpide_pi("gt.i8", __VA_ARGS__)
#define _mm_cmpgt_pi16(...) __limpide_pi("gt.i16", __VA_ARGS__)
#define _mm_cmpgt_pi32(...) __limpide_pi("gt.i32", __VA_ARGS__)
#define _mm_packs_pi16(...) __limpide_pi_pack("narrow_sat.i16", __VA_ARGS__)
#define _mm_packs_pi32(...) __limpide_pi_pack("narrow_sat.i32", __VA_ARGS__)
#define _mm_packs_pu16(...) __limpide_pi_pack("unarrow_sat.i16", __VA_ARGS__)

#define _mm_slli_pi16(a, count) __limpide_pi_shift("shl.i16", a, count)
#define _mm_sll_pi16(a, count) _mm_slli_pi16(a, __limpide_count((unsigned long long)(count)))
#define _mm_slli_pi32(a, count) __limpide_pi_shift("shl.i32", a, count)
#define _mm_sll_pi32(a, count) _mm_slli_pi32(a, __limpide_count((unsigned long long)(count)))
#define _mm_slli_si64(a, count) __limpide_pi_shift("shl.i64", a, count)
#define _mm_sll_si64(a, count) _mm_slli_si64(a, __limpide_count((unsigned long long)(count)))
#define _mm_srli_pi16(a, count) __limpide_pi_shift("ushr.i16", a, count)
#define _mm_srl_pi16(a, count) _mm_srli_pi16(a, __limpide_count((unsigned long long)(count)))
#define _mm_srli_pi32(a, count) __limpide_pi_shift("ushr.i32", a, count)
#define _mm_srl_pi32(a, count) _mm_srli_pi32(a, __limpide_count((unsigned long long)(count)))
#define _mm_srli_si64(a, count) __limpide_pi_shift("ushr.i64", a, count)
#define _mm_srl_si64(a, count) _mm_srli_si64(a, __limpide_count((unsigned long long)(count)))
#define _mm_srai_pi16(a, count) __limpide_pi_shift("shr.i16", a, count)
#define _mm_sra_pi16(a, count) _mm_srai_pi16(a, __limpide_count((unsigned long long)(count)))
#define _mm_srai_pi32(a, count) __limpide_pi_shift("shr.i32", a, count)
#define _mm_sra_pi32(a, count) _mm_srai_pi32(a, __limpide_count((unsigned long long)(count)))

#define _mm_unpacklo_pi8(a, b) ((__m64)__builtin_shufflevector((__v8qi)(a), (__v8qi)(b), 0, 8, 1, 9, 2, 10, 3, 11))
#define _mm_unpackhi_pi8(a, b) ((__m64)__builtin_shufflevector((__v8qi)(a), (__v8qi)(b), 4, 12, 5, 13, 6, 14, 7, 15))
#define _mm_unpacklo_pi16(a, b) ((__m64)__builtin_shufflevector((__v4hi)(a), (__v4hi)(b), 0, 4, 1, 5))
#define _mm_unpackhi_pi16(a, b) ((__m64)__builtin_shufflevector((__v4hi)(a), (__v4hi)(b), 2, 6, 3, 7))
#define _mm_unpacklo_pi32(a, b) ((__m64)__builtin_shufflevector((__v2si)(a), (__v2si)(b), 0, 2))
#define _mm_unpackhi_pi32(a, b) ((__m64)__builtin_shufflevector((__v2si)(a), (__v2si)(b), 1, 3))

__limpide_inline __m64 _mm_set_pi32(int __b, int __a) { return (__m64){__a, __b}; }
__limpide_inline __m64 _mm_setr_pi32(int __a, int __b) { return (__m64){__a, __b}; }
__limpide_inline __m64 _mm_set_pi16(short __d, short __c, short __b, short __a) {
    return (__m64)(__v4hi){__a, __b, __c, __d};
}
__limpide_inline __m64 _mm_setr_pi16(short __a, short __b, short __c, short __d) {
    return (__m64)(__v4hi){__a, __b, __c, __d};
}
__limpide_inline __m64 _mm_set_pi8(char __h, char __g, char __f, char __e, char __d, char __c, char __b, char __a) {
    return (__m64)(__v8qi){__a, __b, __c, __d, __e, __f, __g, __h};
}
__limpide_inline __m64 _mm_setr_pi8(char __a, char __b, char __c, char __d, char __e, char __f, char __g, char __h) {
    return (__m64)(__v8qi){__a, __b, __c, __d, __e, __f, __g, __h};
}
#define _mm_set1_pi8(a) __limpide_low(__builtin_vector_op("splat.i8", a))
#define _mm_set1_pi16(a) __limpide_low(__builtin_vector_op("splat.i16", a))
#define _mm_set1_pi32(a) __limpide_low(__builtin_vector_op("splat.i32", a))
#define _mm_setzero_si64() ((__m64)0LL)
#define _mm_set_pi64x(a) ((__m64)(long long)(a))
#define _mm_cvtsi32_si64(a) _mm_set_pi32(0, a)
#define _mm_cvtsi64_si32(a) ((int)(long long)(a))
#define _mm_cvtsi64_m64 _mm_set_pi64x
#define _mm_cvtsi64x_si64 _mm_set_pi64x
#define _mm_cvtm64_si64(a) ((long long)(a))
#define _mm_cvtsi64_si64x _mm_cvtm64_si64

/* The same, under the names of the instructions. */
#define _m_empty _mm_empty
#define _m_from_int _mm_cvtsi32_si64
#define _m_to_int _mm_cvtsi64_si32
#define _m_from_int64 _mm_cvtsi64_m64
#define _m_to_int64 _mm_cvtm64_si64
#define _m_packsswb _mm_packs_pi16
#define _m_packssdw _mm_packs_pi32
#define _m_packuswb _mm_packs_pu16
#define _m_punpckhbw _mm_unpackhi_pi8
#define _m_punpckhwd _mm_unpackhi_pi16
#define _m_punpckhdq _mm_unpackhi_pi32
#define _m_punpcklbw _mm_unpacklo_pi8
#define _m_punpcklwd _mm_unpacklo_pi16
#define _m_punpckldq _mm_unpacklo_pi32
#define _m_pmaddwd _mm_madd_pi16
#define _m_pmulhw _mm_mulhi_pi16
#define _m_pmullw _mm_mullo_pi16
#define _m_pand _mm_and_si64
#define _m_pandn _mm_andnot_si64
#define _m_por _mm_or_si64
#define _m_pxor _mm_xor_si64
#define _m_paddb _mm_add_pi8
#define _m_paddw _mm_add_pi16
#define _m_paddd _mm_add_pi32
#define _m_psubb _mm_sub_pi8
#define _m_psubw _mm_sub_pi16
#define _m_psubd _mm_sub_pi32
#define _m_pcmpeqb _mm_cmpeq_pi8
#define _m_pcmpeqw _mm_cmpeq_pi16
#define _m_pcmpeqd _mm_cmpeq_pi32
#define _m_pcmpgtb _mm_cmpgt_pi8
#define _m_pcmpgtw _mm_cmpgt_pi16
#define _m_pcmpgtd _mm_cmpgt_pi32
#define _m_paddsb _mm_adds_pi8
#define _m_paddsw _mm_adds_pi16
#define _m_paddusb _mm_adds_pu8
#define _m_paddusw _mm_adds_pu16
#define _m_psubsb _mm_subs_pi8
#define _m_psubsw _mm_subs_pi16
#define _m_psubusb _mm_subs_pu8
#define _m_psubusw _mm_subs_pu16
#define _m_psllw _mm_sll_pi16
#define _m_psllwi _mm_slli_pi16
#define _m_pslld _mm_sll_pi32
#define _m_pslldi _mm_slli_pi32
#define _m_psllq _mm_sll_si64
#define _m_psllqi _mm_slli_si64
#define _m_psrlw _mm_srl_pi16
#define _m_psrlwi _mm_srli_pi16
#define _m_psrld _mm_srl_pi32
#define _m_psrldi _mm_srli_pi32
#define _m_psrlq _mm_srl_si64
#define _m_psrlqi _mm_srli_si64
#define _m_psraw _mm_sra_pi16
#define _m_psrawi _mm_srai_pi16
#define _m_psrad _mm_sra_pi32
#define _m_psradi _mm_srai_pi32

#endif
