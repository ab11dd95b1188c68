// targets: x86_64
// levels: -O0
// flags: -mavx2 -mfma -maes -mno-avx -mcrc32 -mrdrnd -mrdseed -mxsave
// prints: ok
#include <stdio.h>

#if !__SSE3__ || !__SSSE3__ || !__SSE4_1__ || !__SSE4_2__ || !__POPCNT__ || !__AES__
#error "a flag defines the macros of what it implies"
#endif
#if __AVX__ || __AVX2__ || __FMA__ || __PCLMUL__
#error "turning an extension off takes those that need it"
#endif
#if !__CRC32__ || !__RDRND__ || !__RDSEED__ || !__XSAVE__
#error "every extension with an intrinsic has a flag"
#endif

int main(void) { puts("ok"); }
