// flags: -fno-inline
// prints: 7
// ir has: kept(
// ir lacks: forced(
#ifndef __NO_INLINE__
#error "-fno-inline defines __NO_INLINE__"
#endif
int printf(const char *, ...);
static inline int kept(int x) { return x + 1; }
static inline __attribute__((always_inline)) int forced(int x) { return x * 2; }
volatile int three = 3;
int main(void) { printf("%d\n", kept(forced(three))); }
