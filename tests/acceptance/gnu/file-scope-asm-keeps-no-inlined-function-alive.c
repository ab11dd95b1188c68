// An asm at file scope does not keep a copy of a static function that was inlined everywhere.
// targets: x86_64
// levels: -O2 -O3 -Os
#include <stdio.h>
__asm__(".pushsection .rodata\n.long 1\n.popsection");
static inline __attribute__((always_inline)) int plus(int x, int k) {
  __asm__("addl %1, %0" : "+r"(x) : "i"(k));
  return x;
}
int main(int argc, char **argv) { printf("%d\n", plus(argc, 41)); return 0; }
