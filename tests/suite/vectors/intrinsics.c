/* Prints a hash of what each intrinsic gives on seeded operands, for comparison with another compiler's. */
#include <emmintrin.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static __m128 f, g;
static __m128d d, e;
static __m128i a, b;
static __m64 m, n;
static int i;
static long long l;
static union {
    char bytes[32];
    int ints[8];
    long long longs[4];
    float floats[8];
    double doubles[4];
    __m64 halves[4];
    __m128i wholes[2];
} memory;

static unsigned long long state, hash;

static unsigned next(void) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 32;
}

static void fill(void *object, size_t size) {
    static const unsigned char edges[] = {0, 0, 0xff, 0xff, 0x80, 0x7f, 1, 0};
    int mostly_edges = next() % 2;
    for (unsigned char *byte = object; size--; byte++) *byte = mostly_edges ? edges[next() % 8] : next();
}

static double number(void) {
    static const double edges[] = {0.0, -0.0, 1, -1, 0.5, 2.5, -3.5, 3e9, -3e9, 1e19, INFINITY, -INFINITY, NAN};
    return next() % 2 ? edges[next() % 13] : (int)next() / 4096.0;
}

static void draw_operands(void) {
    fill(&a, sizeof a), fill(&b, sizeof b), fill(&m, sizeof m), fill(&n, sizeof n);
    fill(&l, sizeof l), fill(&memory, sizeof memory);
    i = (int)next() / 2;
    for (int lane = 0; lane < 4; lane++) f[lane] = number(), g[lane] = number();
    for (int lane = 0; lane < 2; lane++) d[lane] = number(), e[lane] = number();
}

static void absorb(const void *object, size_t size) {
    for (const unsigned char *byte = object; size--; byte++) hash = (hash ^ *byte) * 1099511628211u;
}

static void try(const char *text, void (*once)(void)) {
    state = hash = 1;
    for (int round = 0; round < 200; round++) draw_operands(), once();
    printf("%s %llx\n", text, hash);
}

#define VALUE(call) CASE(__COUNTER__, #call, __typeof__(call) result = call; absorb(&result, sizeof result))
#define EFFECT(call) CASE(__COUNTER__, #call, call; absorb(&memory, sizeof memory))
#define CASE(number, ...) NUMBERED_CASE(number, __VA_ARGS__)
#define NUMBERED_CASE(number, text, ...) \
    static void once_##number(void) { __VA_ARGS__; } \
    __attribute__((constructor(1000 + number))) static void try_##number(void) { try(text, once_##number); }

EFFECT(_mm_empty()) VALUE(_mm_add_pi8(m, n)) VALUE(_mm_add_pi16(m, n)) VALUE(_mm_add_pi32(m, n))
VALUE(_mm_sub_pi8(m, n)) VALUE(_mm_sub_pi16(m, n)) VALUE(_mm_sub_pi32(m, n)) VALUE(_mm_add_si64(m, n))
VALUE(_mm_sub_si64(m, n)) VALUE(_mm_adds_pi8(m, n)) VALUE(_mm_adds_pi16(m, n)) VALUE(_mm_adds_pu8(m, n))
VALUE(_mm_adds_pu16(m, n)) VALUE(_mm_subs_pi8(m, n)) VALUE(_mm_subs_pi16(m, n)) VALUE(_mm_subs_pu8(m, n))
VALUE(_mm_subs_pu16(m, n)) VALUE(_mm_madd_pi16(m, n)) VALUE(_mm_mulhi_pi16(m, n)) VALUE(_mm_mullo_pi16(m, n))
VALUE(_mm_and_si64(m, n)) VALUE(_mm_andnot_si64(m, n)) VALUE(_mm_or_si64(m, n)) VALUE(_mm_xor_si64(m, n))
VALUE(_mm_cmpeq_pi8(m, n)) VALUE(_mm_cmpeq_pi16(m, n)) VALUE(_mm_cmpeq_pi32(m, n)) VALUE(_mm_cmpgt_pi8(m, n))
VALUE(_mm_cmpgt_pi16(m, n)) VALUE(_mm_cmpgt_pi32(m, n)) VALUE(_mm_packs_pi16(m, n)) VALUE(_mm_packs_pi32(m, n))
VALUE(_mm_packs_pu16(m, n)) VALUE(_mm_slli_pi16(m, 3)) VALUE(_mm_slli_pi16(m, i & 127)) VALUE(_mm_sll_pi16(m, n))
VALUE(_mm_sll_pi16(m, _mm_cvtsi32_si64(i & 31))) VALUE(_mm_slli_pi32(m, 3)) VALUE(_mm_slli_pi32(m, i & 127))
VALUE(_mm_sll_pi32(m, n)) VALUE(_mm_sll_pi32(m, _mm_cvtsi32_si64(i & 31))) VALUE(_mm_slli_si64(m, 3))
VALUE(_mm_slli_si64(m, i & 127)) VALUE(_mm_sll_si64(m, n)) VALUE(_mm_sll_si64(m, _mm_cvtsi32_si64(i & 31)))
VALUE(_mm_srli_pi16(m, 3)) VALUE(_mm_srli_pi16(m, i & 127)) VALUE(_mm_srl_pi16(m, n))
VALUE(_mm_srl_pi16(m, _mm_cvtsi32_si64(i & 31))) VALUE(_mm_srli_pi32(m, 3)) VALUE(_mm_srli_pi32(m, i & 127))
VALUE(_mm_srl_pi32(m, n)) VALUE(_mm_srl_pi32(m, _mm_cvtsi32_si64(i & 31))) VALUE(_mm_srli_si64(m, 3))
VALUE(_mm_srli_si64(m, i & 127)) VALUE(_mm_srl_si64(m, n)) VALUE(_mm_srl_si64(m, _mm_cvtsi32_si64(i & 31)))
VALUE(_mm_srai_pi16(m, 3)) VALUE(_mm_srai_pi16(m, i & 127)) VALUE(_mm_sra_pi16(m, n))
VALUE(_mm_sra_pi16(m, _mm_cvtsi32_si64(i & 31))) VALUE(_mm_srai_pi32(m, 3)) VALUE(_mm_srai_pi32(m, i & 127))
VALUE(_mm_sra_pi32(m, n)) VALUE(_mm_sra_pi32(m, _mm_cvtsi32_si64(i & 31))) VALUE(_mm_unpacklo_pi8(m, n))
VALUE(_mm_unpackhi_pi8(m, n)) VALUE(_mm_unpacklo_pi16(m, n)) VALUE(_mm_unpackhi_pi16(m, n))
VALUE(_mm_unpacklo_pi32(m, n)) VALUE(_mm_unpackhi_pi32(m, n)) VALUE(_mm_set_pi32(i >> 0, i >> 1))
VALUE(_mm_setr_pi32(i >> 0, i >> 1)) VALUE(_mm_set_pi16(i >> 0, i >> 1, i >> 2, i >> 3))
VALUE(_mm_setr_pi16(i >> 0, i >> 1, i >> 2, i >> 3))
VALUE(_mm_set_pi8(i >> 0, i >> 1, i >> 2, i >> 3, i >> 4, i >> 5, i >> 6, i >> 7))
VALUE(_mm_setr_pi8(i >> 0, i >> 1, i >> 2, i >> 3, i >> 4, i >> 5, i >> 6, i >> 7)) VALUE(_mm_set1_pi8(i))
VALUE(_mm_set1_pi16(i)) VALUE(_mm_set1_pi32(i)) VALUE(_mm_setzero_si64()) VALUE(_mm_set_pi64x(l))
VALUE(_mm_cvtsi32_si64(i)) VALUE(_mm_cvtsi64_si32(m)) VALUE(_mm_cvtsi64_m64(l)) VALUE(_mm_cvtsi64x_si64(l))
VALUE(_mm_cvtm64_si64(m)) VALUE(_mm_cvtsi64_si64x(m)) EFFECT(_m_empty()) VALUE(_m_from_int(i)) VALUE(_m_to_int(m))
VALUE(_m_from_int64(l)) VALUE(_m_to_int64(m)) VALUE(_m_packsswb(m, n)) VALUE(_m_packssdw(m, n)) VALUE(_m_packuswb(m, n))
VALUE(_m_punpckhbw(m, n)) VALUE(_m_punpckhwd(m, n)) VALUE(_m_punpckhdq(m, n)) VALUE(_m_punpcklbw(m, n))
VALUE(_m_punpcklwd(m, n)) VALUE(_m_punpckldq(m, n)) VALUE(_m_pmaddwd(m, n)) VALUE(_m_pmulhw(m, n))
VALUE(_m_pmullw(m, n)) VALUE(_m_pand(m, n)) VALUE(_m_pandn(m, n)) VALUE(_m_por(m, n)) VALUE(_m_pxor(m, n))
VALUE(_m_paddb(m, n)) VALUE(_m_paddw(m, n)) VALUE(_m_paddd(m, n)) VALUE(_m_psubb(m, n)) VALUE(_m_psubw(m, n))
VALUE(_m_psubd(m, n)) VALUE(_m_pcmpeqb(m, n)) VALUE(_m_pcmpeqw(m, n)) VALUE(_m_pcmpeqd(m, n)) VALUE(_m_pcmpgtb(m, n))
VALUE(_m_pcmpgtw(m, n)) VALUE(_m_pcmpgtd(m, n)) VALUE(_m_paddsb(m, n)) VALUE(_m_paddsw(m, n)) VALUE(_m_paddusb(m, n))
VALUE(_m_paddusw(m, n)) VALUE(_m_psubsb(m, n)) VALUE(_m_psubsw(m, n)) VALUE(_m_psubusb(m, n)) VALUE(_m_psubusw(m, n))
VALUE(_m_psllw(m, n)) VALUE(_m_psllw(m, _mm_cvtsi32_si64(i & 31))) VALUE(_m_psllwi(m, 3)) VALUE(_m_psllwi(m, i & 127))
VALUE(_m_pslld(m, n)) VALUE(_m_pslld(m, _mm_cvtsi32_si64(i & 31))) VALUE(_m_pslldi(m, 3)) VALUE(_m_pslldi(m, i & 127))
VALUE(_m_psllq(m, n)) VALUE(_m_psllq(m, _mm_cvtsi32_si64(i & 31))) VALUE(_m_psllqi(m, 3)) VALUE(_m_psllqi(m, i & 127))
VALUE(_m_psrlw(m, n)) VALUE(_m_psrlw(m, _mm_cvtsi32_si64(i & 31))) VALUE(_m_psrlwi(m, 3)) VALUE(_m_psrlwi(m, i & 127))
VALUE(_m_psrld(m, n)) VALUE(_m_psrld(m, _mm_cvtsi32_si64(i & 31))) VALUE(_m_psrldi(m, 3)) VALUE(_m_psrldi(m, i & 127))
VALUE(_m_psrlq(m, n)) VALUE(_m_psrlq(m, _mm_cvtsi32_si64(i & 31))) VALUE(_m_psrlqi(m, 3)) VALUE(_m_psrlqi(m, i & 127))
VALUE(_m_psraw(m, n)) VALUE(_m_psraw(m, _mm_cvtsi32_si64(i & 31))) VALUE(_m_psrawi(m, 3)) VALUE(_m_psrawi(m, i & 127))
VALUE(_m_psrad(m, n)) VALUE(_m_psrad(m, _mm_cvtsi32_si64(i & 31))) VALUE(_m_psradi(m, 3)) VALUE(_m_psradi(m, i & 127))
VALUE(_mm_add_ps(f, g)) VALUE(_mm_sub_ps(f, g)) VALUE(_mm_mul_ps(f, g)) VALUE(_mm_div_ps(f, g)) VALUE(_mm_sqrt_ps(f))
VALUE(_mm_min_ps(f, g)) VALUE(_mm_max_ps(f, g)) VALUE(_mm_and_ps(f, g)) VALUE(_mm_or_ps(f, g)) VALUE(_mm_xor_ps(f, g))
VALUE(_mm_andnot_ps(f, g)) VALUE(_mm_cmpeq_ps(f, g)) VALUE(_mm_cmpneq_ps(f, g)) VALUE(_mm_cmplt_ps(f, g))
VALUE(_mm_cmple_ps(f, g)) VALUE(_mm_cmpgt_ps(f, g)) VALUE(_mm_cmpge_ps(f, g)) VALUE(_mm_cmpunord_ps(f, g))
VALUE(_mm_cmpnlt_ps(f, g)) VALUE(_mm_cmpnle_ps(f, g)) VALUE(_mm_cmpngt_ps(f, g)) VALUE(_mm_cmpnge_ps(f, g))
VALUE(_mm_cmpord_ps(f, g)) VALUE(_mm_movemask_ps(f)) VALUE(_mm_move_ss(f, g)) VALUE(_mm_add_ss(f, g))
VALUE(_mm_sub_ss(f, g)) VALUE(_mm_mul_ss(f, g)) VALUE(_mm_div_ss(f, g)) VALUE(_mm_min_ss(f, g)) VALUE(_mm_max_ss(f, g))
VALUE(_mm_cmpeq_ss(f, g)) VALUE(_mm_cmpneq_ss(f, g)) VALUE(_mm_cmplt_ss(f, g)) VALUE(_mm_cmple_ss(f, g))
VALUE(_mm_cmpgt_ss(f, g)) VALUE(_mm_cmpge_ss(f, g)) VALUE(_mm_cmpnlt_ss(f, g)) VALUE(_mm_cmpnle_ss(f, g))
VALUE(_mm_cmpngt_ss(f, g)) VALUE(_mm_cmpnge_ss(f, g)) VALUE(_mm_cmpord_ss(f, g)) VALUE(_mm_cmpunord_ss(f, g))
VALUE(_mm_comieq_ss(f, g)) VALUE(_mm_comineq_ss(f, g)) VALUE(_mm_comilt_ss(f, g)) VALUE(_mm_comile_ss(f, g))
VALUE(_mm_comigt_ss(f, g)) VALUE(_mm_comige_ss(f, g)) VALUE(_mm_ucomieq_ss(f, g)) VALUE(_mm_ucomineq_ss(f, g))
VALUE(_mm_ucomilt_ss(f, g)) VALUE(_mm_ucomile_ss(f, g)) VALUE(_mm_ucomigt_ss(f, g)) VALUE(_mm_ucomige_ss(f, g))
VALUE(_mm_set_ps(f[1], g[0], f[3], g[2])) VALUE(_mm_setr_ps(f[1], g[0], f[3], g[2])) VALUE(_mm_set1_ps(f[1]))
VALUE(_mm_set_ps1(f[1])) VALUE(_mm_set_ss(f[1])) VALUE(_mm_setzero_ps()) EFFECT((void)_mm_undefined_ps())
VALUE(_mm_cvtss_f32(f)) VALUE(_mm_unpacklo_ps(f, g)) VALUE(_mm_unpackhi_ps(f, g)) VALUE(_mm_loadu_ps(memory.floats))
VALUE(_mm_load_ss(memory.floats)) VALUE(_mm_load1_ps(memory.floats)) EFFECT(_mm_storeu_ps(memory.floats, f))
EFFECT(_mm_store_ss(memory.floats, f)) VALUE(_mm_loadr_ps(memory.floats)) EFFECT(_mm_storer_ps(memory.floats, f))
EFFECT(_mm_store1_ps(memory.floats, f)) VALUE(_mm_load_ps(memory.floats)) VALUE(_mm_load_ps1(memory.floats))
EFFECT(_mm_store_ps(memory.floats, f)) EFFECT(_mm_store_ps1(memory.floats, f)) EFFECT(_mm_stream_ps(memory.floats, f))
VALUE(_mm_loadl_pi(f, memory.halves)) VALUE(_mm_loadh_pi(f, memory.halves)) EFFECT(_mm_storel_pi(memory.halves, f))
EFFECT(_mm_storeh_pi(memory.halves, f)) EFFECT(_mm_stream_pi(memory.halves, m)) VALUE(_mm_shuffle_ps(f, g, 0x1b))
VALUE(_mm_shuffle_ps(f, g, 0xc6)) VALUE(_mm_movehl_ps(f, g)) VALUE(_mm_movelh_ps(f, g)) VALUE(_mm_rcp_ps(f))
VALUE(_mm_rsqrt_ps(f)) VALUE(_mm_rcp_ss(f)) VALUE(_mm_rsqrt_ss(f)) VALUE(_mm_sqrt_ss(f)) VALUE(_mm_cvtss_si32(f))
VALUE(_mm_cvttss_si32(f)) VALUE(_mm_cvtsi32_ss(f, i)) VALUE(_mm_cvtsi64_ss(f, l)) VALUE(_mm_cvtss_si64(f))
VALUE(_mm_cvttss_si64(f)) VALUE(_mm_cvt_ss2si(f)) VALUE(_mm_cvtt_ss2si(f)) VALUE(_mm_cvt_si2ss(f, i))
VALUE(_mm_cvtss_si64x(f)) VALUE(_mm_cvttss_si64x(f)) VALUE(_mm_cvtsi64x_ss(f, l)) VALUE(_mm_cvtps_pi32(f))
VALUE(_mm_cvttps_pi32(f)) VALUE(_mm_cvtps_pi16(f)) VALUE(_mm_cvtps_pi8(f)) VALUE(_mm_cvtpi32x2_ps(m, n))
VALUE(_mm_cvtpi32_ps(f, m)) VALUE(_mm_cvtpi16_ps(m)) VALUE(_mm_cvtpu16_ps(m)) VALUE(_mm_cvtpi8_ps(m))
VALUE(_mm_cvtpu8_ps(m)) VALUE(_mm_max_pi16(m, n)) VALUE(_mm_min_pi16(m, n)) VALUE(_mm_max_pu8(m, n))
VALUE(_mm_min_pu8(m, n)) VALUE(_mm_mulhi_pu16(m, n)) VALUE(_mm_avg_pu8(m, n)) VALUE(_mm_avg_pu16(m, n))
VALUE(_mm_sad_pu8(m, n)) VALUE(_mm_movemask_pi8(m)) VALUE(_mm_extract_pi16(m, 3)) VALUE(_mm_insert_pi16(m, i, 2))
VALUE(_mm_shuffle_pi16(m, 0x1b)) VALUE(_mm_shuffle_pi16(m, 0x74)) EFFECT(_mm_maskmove_si64(m, n, memory.bytes))
VALUE(_mm_cvt_ps2pi(f)) VALUE(_mm_cvtt_ps2pi(f)) VALUE(_mm_cvt_pi2ps(f, m)) VALUE(_m_pmaxsw(m, n))
VALUE(_m_pminsw(m, n)) VALUE(_m_pmaxub(m, n)) VALUE(_m_pminub(m, n)) VALUE(_m_pmulhuw(m, n)) VALUE(_m_pavgb(m, n))
VALUE(_m_pavgw(m, n)) VALUE(_m_psadbw(m, n)) VALUE(_m_pmovmskb(m)) VALUE(_m_pextrw(m, 3)) VALUE(_m_pinsrw(m, i, 2))
VALUE(_m_pshufw(m, 0x1b)) VALUE(_m_pshufw(m, 0x74)) EFFECT(_m_maskmovq(m, n, memory.bytes))
EFFECT(_mm_prefetch(memory.bytes, _MM_HINT_T0)) EFFECT(_mm_sfence()) EFFECT(_mm_pause())
VALUE(_mm_getcsr() & ~_MM_EXCEPT_MASK) EFFECT(_mm_setcsr(_mm_getcsr())) VALUE(_mm_add_pd(d, e)) VALUE(_mm_sub_pd(d, e))
VALUE(_mm_mul_pd(d, e)) VALUE(_mm_div_pd(d, e)) VALUE(_mm_sqrt_pd(d)) VALUE(_mm_min_pd(d, e)) VALUE(_mm_max_pd(d, e))
VALUE(_mm_and_pd(d, e)) VALUE(_mm_or_pd(d, e)) VALUE(_mm_xor_pd(d, e)) VALUE(_mm_andnot_pd(d, e))
VALUE(_mm_cmpeq_pd(d, e)) VALUE(_mm_cmpneq_pd(d, e)) VALUE(_mm_cmplt_pd(d, e)) VALUE(_mm_cmple_pd(d, e))
VALUE(_mm_cmpgt_pd(d, e)) VALUE(_mm_cmpge_pd(d, e)) VALUE(_mm_cmpunord_pd(d, e)) VALUE(_mm_cmpnlt_pd(d, e))
VALUE(_mm_cmpnle_pd(d, e)) VALUE(_mm_cmpngt_pd(d, e)) VALUE(_mm_cmpnge_pd(d, e)) VALUE(_mm_cmpord_pd(d, e))
VALUE(_mm_movemask_pd(d)) VALUE(_mm_move_sd(d, e)) VALUE(_mm_add_sd(d, e)) VALUE(_mm_sub_sd(d, e))
VALUE(_mm_mul_sd(d, e)) VALUE(_mm_div_sd(d, e)) VALUE(_mm_min_sd(d, e)) VALUE(_mm_max_sd(d, e))
VALUE(_mm_cmpeq_sd(d, e)) VALUE(_mm_cmpneq_sd(d, e)) VALUE(_mm_cmplt_sd(d, e)) VALUE(_mm_cmple_sd(d, e))
VALUE(_mm_cmpgt_sd(d, e)) VALUE(_mm_cmpge_sd(d, e)) VALUE(_mm_cmpnlt_sd(d, e)) VALUE(_mm_cmpnle_sd(d, e))
VALUE(_mm_cmpngt_sd(d, e)) VALUE(_mm_cmpnge_sd(d, e)) VALUE(_mm_cmpord_sd(d, e)) VALUE(_mm_cmpunord_sd(d, e))
VALUE(_mm_comieq_sd(d, e)) VALUE(_mm_comineq_sd(d, e)) VALUE(_mm_comilt_sd(d, e)) VALUE(_mm_comile_sd(d, e))
VALUE(_mm_comigt_sd(d, e)) VALUE(_mm_comige_sd(d, e)) VALUE(_mm_ucomieq_sd(d, e)) VALUE(_mm_ucomineq_sd(d, e))
VALUE(_mm_ucomilt_sd(d, e)) VALUE(_mm_ucomile_sd(d, e)) VALUE(_mm_ucomigt_sd(d, e)) VALUE(_mm_ucomige_sd(d, e))
VALUE(_mm_set_pd(d[1], e[0])) VALUE(_mm_setr_pd(d[1], e[0])) VALUE(_mm_set1_pd(d[1])) VALUE(_mm_set_pd1(d[1]))
VALUE(_mm_set_sd(d[1])) VALUE(_mm_setzero_pd()) EFFECT((void)_mm_undefined_pd()) VALUE(_mm_cvtsd_f64(d))
VALUE(_mm_unpacklo_pd(d, e)) VALUE(_mm_unpackhi_pd(d, e)) VALUE(_mm_loadu_pd(memory.doubles))
VALUE(_mm_load_sd(memory.doubles)) VALUE(_mm_load1_pd(memory.doubles)) EFFECT(_mm_storeu_pd(memory.doubles, d))
EFFECT(_mm_store_sd(memory.doubles, d)) VALUE(_mm_loadr_pd(memory.doubles)) EFFECT(_mm_storer_pd(memory.doubles, d))
EFFECT(_mm_store1_pd(memory.doubles, d)) VALUE(_mm_load_pd(memory.doubles)) VALUE(_mm_load_pd1(memory.doubles))
EFFECT(_mm_store_pd(memory.doubles, d)) EFFECT(_mm_store_pd1(memory.doubles, d))
EFFECT(_mm_stream_pd(memory.doubles, d)) VALUE(_mm_loadl_pd(d, memory.doubles)) VALUE(_mm_loadh_pd(d, memory.doubles))
EFFECT(_mm_storel_pd(memory.doubles, d)) EFFECT(_mm_storeh_pd(memory.doubles, d)) VALUE(_mm_sqrt_sd(d, e))
VALUE(_mm_shuffle_pd(d, e, 1)) VALUE(_mm_shuffle_pd(d, e, 2)) VALUE(_mm_add_epi8(a, b)) VALUE(_mm_add_epi16(a, b))
VALUE(_mm_add_epi32(a, b)) VALUE(_mm_add_epi64(a, b)) VALUE(_mm_sub_epi8(a, b)) VALUE(_mm_sub_epi16(a, b))
VALUE(_mm_sub_epi32(a, b)) VALUE(_mm_sub_epi64(a, b)) VALUE(_mm_adds_epi8(a, b)) VALUE(_mm_adds_epi16(a, b))
VALUE(_mm_adds_epu8(a, b)) VALUE(_mm_adds_epu16(a, b)) VALUE(_mm_subs_epi8(a, b)) VALUE(_mm_subs_epi16(a, b))
VALUE(_mm_subs_epu8(a, b)) VALUE(_mm_subs_epu16(a, b)) VALUE(_mm_madd_epi16(a, b)) VALUE(_mm_mulhi_epi16(a, b))
VALUE(_mm_mulhi_epu16(a, b)) VALUE(_mm_mullo_epi16(a, b)) VALUE(_mm_mul_epu32(a, b)) VALUE(_mm_avg_epu8(a, b))
VALUE(_mm_avg_epu16(a, b)) VALUE(_mm_sad_epu8(a, b)) VALUE(_mm_max_epi16(a, b)) VALUE(_mm_min_epi16(a, b))
VALUE(_mm_max_epu8(a, b)) VALUE(_mm_min_epu8(a, b)) VALUE(_mm_and_si128(a, b)) VALUE(_mm_andnot_si128(a, b))
VALUE(_mm_or_si128(a, b)) VALUE(_mm_xor_si128(a, b)) VALUE(_mm_cmpeq_epi8(a, b)) VALUE(_mm_cmpeq_epi16(a, b))
VALUE(_mm_cmpeq_epi32(a, b)) VALUE(_mm_cmplt_epi8(a, b)) VALUE(_mm_cmplt_epi16(a, b)) VALUE(_mm_cmplt_epi32(a, b))
VALUE(_mm_cmpgt_epi8(a, b)) VALUE(_mm_cmpgt_epi16(a, b)) VALUE(_mm_cmpgt_epi32(a, b)) VALUE(_mm_packs_epi16(a, b))
VALUE(_mm_packs_epi32(a, b)) VALUE(_mm_packus_epi16(a, b)) VALUE(_mm_mul_su32(m, n)) VALUE(_mm_movemask_epi8(a))
VALUE(_mm_slli_epi16(a, 3)) VALUE(_mm_slli_epi16(a, i & 127)) VALUE(_mm_sll_epi16(a, b))
VALUE(_mm_sll_epi16(a, _mm_cvtsi32_si128(i & 31))) VALUE(_mm_slli_epi32(a, 3)) VALUE(_mm_slli_epi32(a, i & 127))
VALUE(_mm_sll_epi32(a, b)) VALUE(_mm_sll_epi32(a, _mm_cvtsi32_si128(i & 31))) VALUE(_mm_slli_epi64(a, 3))
VALUE(_mm_slli_epi64(a, i & 127)) VALUE(_mm_sll_epi64(a, b)) VALUE(_mm_sll_epi64(a, _mm_cvtsi32_si128(i & 31)))
VALUE(_mm_srli_epi16(a, 3)) VALUE(_mm_srli_epi16(a, i & 127)) VALUE(_mm_srl_epi16(a, b))
VALUE(_mm_srl_epi16(a, _mm_cvtsi32_si128(i & 31))) VALUE(_mm_srli_epi32(a, 3)) VALUE(_mm_srli_epi32(a, i & 127))
VALUE(_mm_srl_epi32(a, b)) VALUE(_mm_srl_epi32(a, _mm_cvtsi32_si128(i & 31))) VALUE(_mm_srli_epi64(a, 3))
VALUE(_mm_srli_epi64(a, i & 127)) VALUE(_mm_srl_epi64(a, b)) VALUE(_mm_srl_epi64(a, _mm_cvtsi32_si128(i & 31)))
VALUE(_mm_srai_epi16(a, 3)) VALUE(_mm_srai_epi16(a, i & 127)) VALUE(_mm_sra_epi16(a, b))
VALUE(_mm_sra_epi16(a, _mm_cvtsi32_si128(i & 31))) VALUE(_mm_srai_epi32(a, 3)) VALUE(_mm_srai_epi32(a, i & 127))
VALUE(_mm_sra_epi32(a, b)) VALUE(_mm_sra_epi32(a, _mm_cvtsi32_si128(i & 31))) VALUE(_mm_srli_si128(a, 0))
VALUE(_mm_srli_si128(a, 5)) VALUE(_mm_srli_si128(a, 17)) VALUE(_mm_slli_si128(a, 0)) VALUE(_mm_slli_si128(a, 5))
VALUE(_mm_slli_si128(a, 17)) VALUE(_mm_bsrli_si128(a, 0)) VALUE(_mm_bsrli_si128(a, 5)) VALUE(_mm_bsrli_si128(a, 17))
VALUE(_mm_bslli_si128(a, 0)) VALUE(_mm_bslli_si128(a, 5)) VALUE(_mm_bslli_si128(a, 17))
VALUE(_mm_shuffle_epi32(a, 0x1b)) VALUE(_mm_shuffle_epi32(a, 0x74)) VALUE(_mm_shufflelo_epi16(a, 0x1b))
VALUE(_mm_shufflelo_epi16(a, 0x74)) VALUE(_mm_shufflehi_epi16(a, 0x1b)) VALUE(_mm_shufflehi_epi16(a, 0x74))
VALUE(_mm_move_epi64(a)) VALUE(_mm_unpacklo_epi8(a, b)) VALUE(_mm_unpackhi_epi8(a, b)) VALUE(_mm_unpacklo_epi16(a, b))
VALUE(_mm_unpackhi_epi16(a, b)) VALUE(_mm_unpacklo_epi32(a, b)) VALUE(_mm_unpackhi_epi32(a, b))
VALUE(_mm_unpacklo_epi64(a, b)) VALUE(_mm_unpackhi_epi64(a, b)) VALUE(_mm_extract_epi16(a, 3))
VALUE(_mm_insert_epi16(a, i, 2)) VALUE(_mm_set_epi64x(l, i)) VALUE(_mm_set_epi32(i >> 0, i >> 1, i >> 2, i >> 3))
VALUE(_mm_setr_epi32(i >> 0, i >> 1, i >> 2, i >> 3))
VALUE(_mm_set_epi16(i >> 0, i >> 1, i >> 2, i >> 3, i >> 4, i >> 5, i >> 6, i >> 7))
VALUE(_mm_setr_epi16(i >> 0, i >> 1, i >> 2, i >> 3, i >> 4, i >> 5, i >> 6, i >> 7))
VALUE(_mm_set_epi8(i, i + 1, i + 2, i + 3, i + 4, i + 5, i + 6, i + 7, i + 8, i + 9, i + 10, i + 11, i + 12, i + 13, i + 14, i + 15))
VALUE(_mm_setr_epi8(i, i + 1, i + 2, i + 3, i + 4, i + 5, i + 6, i + 7, i + 8, i + 9, i + 10, i + 11, i + 12, i + 13, i + 14, i + 15))
VALUE(_mm_set1_epi8(i)) VALUE(_mm_set1_epi16(i)) VALUE(_mm_set1_epi32(i)) VALUE(_mm_set1_epi64x(l))
VALUE(_mm_set1_epi64(m)) VALUE(_mm_set_epi64(m, n)) VALUE(_mm_setr_epi64(m, n)) VALUE(_mm_setzero_si128())
EFFECT((void)_mm_undefined_si128()) VALUE(_mm_cvtsi32_si128(i)) VALUE(_mm_cvtsi64_si128(l)) VALUE(_mm_cvtsi128_si32(a))
VALUE(_mm_cvtsi128_si64(a)) VALUE(_mm_movpi64_epi64(m)) VALUE(_mm_movepi64_pi64(a))
VALUE(_mm_loadu_si128(memory.wholes)) EFFECT(_mm_storeu_si128(memory.wholes, a)) VALUE(_mm_loadu_si16(memory.bytes + 1))
EFFECT(_mm_storeu_si16(memory.bytes + 1, a)) VALUE(_mm_loadu_si32(memory.bytes + 1))
EFFECT(_mm_storeu_si32(memory.bytes + 1, a)) VALUE(_mm_loadu_si64(memory.bytes + 1))
EFFECT(_mm_storeu_si64(memory.bytes + 1, a)) EFFECT(_mm_stream_si32(memory.ints, i))
EFFECT(_mm_stream_si64(memory.longs, l)) EFFECT(_mm_maskmoveu_si128(a, b, memory.bytes))
VALUE(_mm_load_si128(memory.wholes)) EFFECT(_mm_store_si128(memory.wholes, a))
EFFECT(_mm_stream_si128(memory.wholes, a)) VALUE(_mm_loadl_epi64(memory.wholes))
EFFECT(_mm_storel_epi64(memory.wholes, a)) VALUE(_mm_cvtepi32_ps(a)) VALUE(_mm_cvtepi32_pd(a)) VALUE(_mm_cvtps_pd(f))
VALUE(_mm_cvtps_epi32(f)) VALUE(_mm_cvttps_epi32(f)) VALUE(_mm_cvtpd_epi32(d)) VALUE(_mm_cvttpd_epi32(d))
VALUE(_mm_cvtpd_ps(d)) VALUE(_mm_cvtpd_pi32(d)) VALUE(_mm_cvttpd_pi32(d)) VALUE(_mm_cvtpi32_pd(m))
VALUE(_mm_cvtsd_si32(d)) VALUE(_mm_cvttsd_si32(d)) VALUE(_mm_cvtsi32_sd(d, i)) VALUE(_mm_cvtsi64_sd(d, l))
VALUE(_mm_cvtss_sd(d, f)) VALUE(_mm_cvtsd_ss(f, d)) VALUE(_mm_cvtsd_si64(d)) VALUE(_mm_cvttsd_si64(d))
VALUE(_mm_cvtsd_si64x(d)) VALUE(_mm_cvttsd_si64x(d)) VALUE(_mm_cvtsi64x_sd(d, l)) VALUE(_mm_cvtsi64x_si128(l))
VALUE(_mm_cvtsi128_si64x(a)) VALUE(_mm_castps_pd(f)) VALUE(_mm_castps_si128(f)) VALUE(_mm_castpd_ps(d))
VALUE(_mm_castpd_si128(d)) VALUE(_mm_castsi128_ps(a)) VALUE(_mm_castsi128_pd(a)) EFFECT(_mm_mfence())
EFFECT(_mm_lfence()) EFFECT(_mm_clflush(memory.bytes))

int main(void) { return 0; }
