/* SSE4.1 and SSE4.2. */
#ifndef _SMMINTRIN_H_INCLUDED
#define _SMMINTRIN_H_INCLUDED
#include <tmmintrin.h>

#define _mm_min_epi8(...) __limpide_asm2(i, "pminsb", __VA_ARGS__)
#define _mm_max_epi8(...) __limpide_asm2(i, "pmaxsb", __VA_ARGS__)
#define _mm_min_epu16(...) __limpide_asm2(i, "pminuw", __VA_ARGS__)
#define _mm_max_epu16(...) __limpide_asm2(i, "pmaxuw", __VA_ARGS__)
#define _mm_min_epi32(...) __limpide_asm2(i, "pminsd", __VA_ARGS__)
#define _mm_max_epi32(...) __limpide_asm2(i, "pmaxsd", __VA_ARGS__)
#define _mm_min_epu32(...) __limpide_asm2(i, "pminud", __VA_ARGS__)
#define _mm_max_epu32(...) __limpide_asm2(i, "pmaxud", __VA_ARGS__)
#define _mm_mullo_epi32(...) __limpide_asm2(i, "pmulld", __VA_ARGS__)
#define _mm_mul_epi32(...) __limpide_asm2(i, "pmuldq", __VA_ARGS__)
#define _mm_packus_epi32(...) __limpide_asm2(i, "packusdw", __VA_ARGS__)
#define _mm_cmpeq_epi64(...) __limpide_asm2(i, "pcmpeqq", __VA_ARGS__)
#define _mm_cmpgt_epi64(...) __limpide_asm2(i, "pcmpgtq", __VA_ARGS__)
#define _mm_minpos_epu16(...) __limpide_asm1(i, "phminposuw", __VA_ARGS__)
#define _mm_cvtepi8_epi16(...) __limpide_asm1(i, "pmovsxbw", __VA_ARGS__)
#define _mm_cvtepi8_epi32(...) __limpide_asm1(i, "pmovsxbd", __VA_ARGS__)
#define _mm_cvtepi8_epi64(...) __limpide_asm1(i, "pmovsxbq", __VA_ARGS__)
#define _mm_cvtepi16_epi32(...) __limpide_asm1(i, "pmovsxwd", __VA_ARGS__)
#define _mm_cvtepi16_epi64(...) __limpide_asm1(i, "pmovsxwq", __VA_ARGS__)
#define _mm_cvtepi32_epi64(...) __limpide_asm1(i, "pmovsxdq", __VA_ARGS__)
#define _mm_cvtepu8_epi16(...) __limpide_asm1(i, "pmovzxbw", __VA_ARGS__)
#define _mm_cvtepu8_epi32(...) __limpide_asm1(i, "pmovzxbd", __VA_ARGS__)
#define _mm_cvtepu8_epi64(...) __limpide_asm1(i, "pmovzxbq", __VA_ARGS__)
#define _mm_cvtepu16_epi32(...) __limpide_asm1(i, "pmovzxwd", __VA_ARGS__)
#define _mm_cvtepu16_epi64(...) __limpide_asm1(i, "pmovzxwq", __VA_ARGS__)
#define _mm_cvtepu32_epi64(...) __limpide_asm1(i, "pmovzxdq", __VA_ARGS__)
#define _mm_mpsadbw_epu8(a, b, n) __limpide_asm2n(i, "mpsadbw", n, a, b)
#define _mm_dp_ps(a, b, n) __limpide_asm2n(, "dpps", n, a, b)
#define _mm_dp_pd(a, b, n) __limpide_asm2n(d, "dppd", n, a, b)
#define _mm_blend_epi16(a, b, n) __limpide_asm2n(i, "pblendw", n, a, b)
#define _mm_blend_ps(a, b, n) __limpide_asm2n(, "blendps", n, a, b)
#define _mm_blend_pd(a, b, n) __limpide_asm2n(d, "blendpd", n, a, b)
#define _mm_insert_ps(a, b, n) __limpide_asm2n(, "insertps", n, a, b)
#define _mm_stream_load_si128 _mm_loadu_si128

/* These instructions take their third operand in xmm0. */
#define __limpide_asm3(t, name, ...) __extension__({ __m128##t __x[3] = {__VA_ARGS__}; \
    __asm__("movaps %2, %%xmm0; " name " %1, %0" : "+x"(__x[0]) : "x"(__x[1]), "x"(__x[2]) : "xmm0"); __x[0]; })
#define _mm_blendv_epi8(...) __limpide_asm3(i, "pblendvb", __VA_ARGS__)
#define _mm_blendv_ps(...) __limpide_asm3(, "blendvps", __VA_ARGS__)
#define _mm_blendv_pd(...) __limpide_asm3(d, "blendvpd", __VA_ARGS__)

#define __limpide_insert(whole, lanes, a, b, n) \
    __extension__({ lanes __x = (lanes)(a); __x[(n) & (sizeof __x / sizeof __x[0] - 1)] = (b); (whole)__x; })
#define _mm_insert_epi8(a, b, n) __limpide_insert(__m128i, __v16qi, a, (char)(b), n)
#define _mm_insert_epi32(a, b, n) __limpide_insert(__m128i, __v4si, a, (int)(b), n)
#define _mm_insert_epi64(a, b, n) __limpide_insert(__m128i, __v2di, a, (long long)(b), n)
#define _mm_extract_epi8(a, n) ((int)((__v16qu)(a))[(n) & 15])
#define _mm_extract_epi32(a, n) (+((__v4si)(a))[(n) & 3])
#define _mm_extract_epi64(a, n) (+((__v2di)(a))[(n) & 1])
#define _mm_extract_ps _mm_extract_epi32
#define _MM_EXTRACT_FLOAT(to, a, n) ((to) = (a)[(n) & 3])
#define _MM_MK_INSERTPS_NDX(from, to, zeros) ((from) << 6 | (to) << 4 | (zeros))
#define _MM_PICK_OUT_PS(a, n) _mm_insert_ps(_mm_setzero_ps(), a, _MM_MK_INSERTPS_NDX(n, 0, 14))

#define __limpide_test(t, name, condition, ...) __extension__({ __m128##t __x[2] = {__VA_ARGS__}; int __flag; \
    __asm__(name " %2, %1" : "=@cc" condition(__flag) : "x"(__x[0]), "x"(__x[1])); __flag; })
#define _mm_testz_si128(...) __limpide_test(i, "ptest", "z", __VA_ARGS__)
#define _mm_testc_si128(...) __limpide_test(i, "ptest", "c", __VA_ARGS__)
#define _mm_testnzc_si128(...) __limpide_test(i, "ptest", "a", __VA_ARGS__)
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128
#define _mm_test_all_ones(a) _mm_testc_si128(a, _mm_set1_epi32(-1))

#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12
#define _mm_round_ps(a, n) __limpide_asm1n(, "roundps %2,", n, a)
#define _mm_round_ss(a, b, n) __limpide_asm2n(, "roundss", n, a, b)
#define _mm_floor_ps(a) _mm_round_ps(a, _MM_FROUND_FLOOR)
#define _mm_floor_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_ps(a) _mm_round_ps(a, _MM_FROUND_CEIL)
#define _mm_ceil_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_CEIL)
#define _mm_round_pd(a, n) __limpide_asm1n(d, "roundpd %2,", n, a)
#define _mm_round_sd(a, b, n) __limpide_asm2n(d, "roundsd", n, a, b)
#define _mm_floor_pd(a) _mm_round_pd(a, _MM_FROUND_FLOOR)
#define _mm_floor_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_pd(a) _mm_round_pd(a, _MM_FROUND_CEIL)
#define _mm_ceil_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_CEIL)

#define __limpide_crc(sum, item, text, a, b) \
    __extension__({ sum __x = (sum)(a); __asm__(text : "+r"(__x) : "r"((item)(b))); __x; })
#define _mm_crc32_u8(a, b) __limpide_crc(unsigned, unsigned char, "crc32b %b1, %0", a, b)
#define _mm_crc32_u16(a, b) __limpide_crc(unsigned, unsigned short, "crc32w %w1, %0", a, b)
#define _mm_crc32_u32(a, b) __limpide_crc(unsigned, unsigned, "crc32l %1, %0", a, b)
#define _mm_crc32_u64(a, b) __limpide_crc(unsigned long long, unsigned long long, "crc32q %1, %0", a, b)
#define _mm_popcnt_u32(a) __builtin_popcount(a)
#define _mm_popcnt_u64(a) ((long long)__builtin_popcountll(a))

/* Strings: `kind` is e with lengths and i without. */
#define _SIDD_UBYTE_OPS 0
#define _SIDD_UWORD_OPS 1
#define _SIDD_SBYTE_OPS 2
#define _SIDD_SWORD_OPS 3
#define _SIDD_CMP_EQUAL_ANY 0
#define _SIDD_CMP_RANGES 4
#define _SIDD_CMP_EQUAL_EACH 8
#define _SIDD_CMP_EQUAL_ORDERED 12
#define _SIDD_POSITIVE_POLARITY 0
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0
#define _SIDD_UNIT_MASK 0x40
#define __limpide_strings(type, text, result, clobber, a, a_length, b, b_length, n) __extension__({ type __x; \
    __asm__(text : result(__x) : "x"(a), "x"(b), "i"((n) & 255), "a"((int)(a_length)), "d"((int)(b_length)) \
        : clobber); __x; })
#define __limpide_string_mask(kind, ...) \
    __limpide_strings(__m128i, "pcmp" #kind "strm %3, %2, %1; movaps %%xmm0, %0", "=x", "xmm0", __VA_ARGS__)
#define __limpide_string_index(kind, ...) \
    __limpide_strings(int, "pcmp" #kind "stri %3, %2, %1", "=c", "cc", __VA_ARGS__)
#define __limpide_string_flag(kind, flag, ...) \
    __limpide_strings(int, "pcmp" #kind "stri %3, %2, %1", "=@cc" #flag, "rcx", __VA_ARGS__)
#define _mm_cmpestrm(...) __limpide_string_mask(e, __VA_ARGS__)
#define _mm_cmpestri(...) __limpide_string_index(e, __VA_ARGS__)
#define _mm_cmpestra(...) __limpide_string_flag(e, a, __VA_ARGS__)
#define _mm_cmpestrc(...) __limpide_string_flag(e, c, __VA_ARGS__)
#define _mm_cmpestro(...) __limpide_string_flag(e, o, __VA_ARGS__)
#define _mm_cmpestrs(...) __limpide_string_flag(e, s, __VA_ARGS__)
#define _mm_cmpestrz(...) __limpide_string_flag(e, z, __VA_ARGS__)
#define _mm_cmpistrm(a, b, n) __limpide_string_mask(i, a, 0, b, 0, n)
#define _mm_cmpistri(a, b, n) __limpide_string_index(i, a, 0, b, 0, n)
#define _mm_cmpistra(x, y, n) __limpide_string_flag(i, a, x, 0, y, 0, n)
#define _mm_cmpistrc(a, b, n) __limpide_string_flag(i, c, a, 0, b, 0, n)
#define _mm_cmpistro(a, b, n) __limpide_string_flag(i, o, a, 0, b, 0, n)
#define _mm_cmpistrs(a, b, n) __limpide_string_flag(i, s, a, 0, b, 0, n)
#define _mm_cmpistrz(a, b, n) __limpide_string_flag(i, z, a, 0, b, 0, n)

#endif
