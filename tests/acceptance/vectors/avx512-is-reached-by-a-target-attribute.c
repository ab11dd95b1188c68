// Libraries that see GCC 12 use AVX-512 under a target attribute, chosen at run time.
// targets: x86_64
#include <immintrin.h>
#include <stdio.h>
__attribute__((target("avx512f"))) static void twice(long long *p) {
  __m512i v = _mm512_loadu_si512(p);
  _mm512_storeu_si512(p, _mm512_add_epi64(v, v));
}
int main(void) {
  long long a[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  if (__builtin_cpu_supports("avx512f")) twice(a);
  else for (int i = 0; i < 8; i++) a[i] *= 2;
  printf("%lld\n", a[7]);
  return 0;
}
