/* SHA-1 and SHA-256. */
#ifndef _SHAINTRIN_H_INCLUDED
#define _SHAINTRIN_H_INCLUDED
#include <smmintrin.h>

#define _mm_sha1msg1_epu32(...) __limpide_asm2(i, "sha1msg1", __VA_ARGS__)
#define _mm_sha1msg2_epu32(...) __limpide_asm2(i, "sha1msg2", __VA_ARGS__)
#define _mm_sha1nexte_epu32(...) __limpide_asm2(i, "sha1nexte", __VA_ARGS__)
#define _mm_sha256msg1_epu32(...) __limpide_asm2(i, "sha256msg1", __VA_ARGS__)
#define _mm_sha256msg2_epu32(...) __limpide_asm2(i, "sha256msg2", __VA_ARGS__)
#define _mm_sha1rnds4_epu32(a, b, n) __limpide_asm2n(i, "sha1rnds4", n, a, b)
#define _mm_sha256rnds2_epu32(...) __limpide_asm3(i, "sha256rnds2", __VA_ARGS__)

#endif
