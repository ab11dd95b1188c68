// targets: x86_64
// levels: -O2
#define SET(text) _Pragma(#text)

#pragma GCC push_options
#pragma GCC target("avx2")
#pragma GCC optimize "fast-math", "Os"
#if !__AVX2__ || !__AVX__ || !__FAST_MATH__ || !__OPTIMIZE_SIZE__ || !__FINITE_MATH_ONLY__
#error "the pragmas define nothing"
#endif
#pragma GCC push_options
#pragma GCC reset_options
#if __AVX2__ || __FAST_MATH__
#error "reset_options undefines nothing"
#endif
#pragma GCC pop_options
_Static_assert(__AVX2__, "");
#pragma GCC pop_options
#if __AVX__ || __FINITE_MATH_ONLY__ || !__OPTIMIZE__
#error "pop_options restores nothing"
#endif

SET(GCC optimize(0))
#ifdef __OPTIMIZE__
#error "_Pragma undefines nothing"
#endif

int main(void) { return 0; }
