/* Each function's name is followed by a part of the remark that it must get at -O2 on x86-64. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#define EACH for (int i = 0; i < n; i++)

// plain: if a check finds that its arrays do not overlap
void plain(int n, int *a, int *b) { EACH a[i] = b[i] + 1; }
// backwards: is reversed in the vectors
void backwards(int n, float *restrict a, float *b) { EACH a[i] = b[n - i]; }
// counts_down: loop vectorized
void counts_down(int n, char *restrict a, char *b) { for (int i = n; i-- > 0;) a[i] = b[i] + b[i + 1]; }
// pixels: interleaved elements are sorted by shuffles
void pixels(int n, uint8_t *restrict a, uint8_t *b) { EACH a[i] = (b[3 * i] + 2 * b[3 * i + 1] + b[3 * i + 2]) >> 2; }
// unsigned_pairs: interleaved elements are sorted by shuffles
void unsigned_pairs(unsigned n, int *restrict a, int *b) { for (unsigned i = 0; i < n; i++) a[2 * i] = b[i], a[2 * i + 1] = ~b[i]; }
// by_stride: if its stride turns out to be one element
void by_stride(int n, int s, int *restrict a, int *b) { EACH a[i * s] = b[i * s] + 1; }
// arms: masks choose between them
void arms(int n, float *restrict a, float *b) { EACH if (b[i] > 0) a[i] = 1 / b[i]; else a[i] = b[i] * b[i]; }
// where_greatest: each lane remembers its best element
int where_greatest(int n, float *a) { int k = -1; float m = 0; EACH if (a[i] > m) m = a[i], k = i; return k; }
// previous: comes from the neighbouring lane
void previous(int n, int *a, int old) { EACH { int x = a[i]; a[i] = x - old; old = x; } }
// in_order: what must keep its order
float in_order(int n, float *a, float *b) { float s = 0; EACH s += (a[i] * a[i] + 1) / (b[i] * b[i] + 2) / (a[i] + 3); return s; }
// divides_by_constant: loop vectorized
void divides_by_constant(int n, uint8_t *restrict a, uint8_t *b) { EACH a[i] = a[i] * b[i] / 255; }
// product: walks along rows instead of down columns
void product(int n, float *c, float *a, float *b) { EACH { float s = 0; for (int k = 0; k < n; k++) s += a[k] * b[k * n + i]; c[i] = s; } }
// filter: many floating-point sums advance together
void filter(int n, int m, float *c, float *a, float *b) { EACH { float s = 0; for (int k = 0; k < m; k++) s += a[k] * b[k + i]; c[i] = s; } }
// switched: unswitched the loop
void switched(int n, int add, int *a, int *b) { EACH if (add) a[i] += b[i]; else b[i] = 0; }

// searches: it may end early
int searches(int n, int *a) { EACH if (a[i] == 5) return i; return -1; }
// sums_floats: only -ffast-math allows
float sums_floats(int n, float *a) { float s = 0; EACH s += a[i]; return s; }
// roots: unless -fno-math-errno is given
void roots(int n, float *a) { EACH a[i] = sqrtf(a[i]); }
// sometimes: cannot store only some lanes
void sometimes(int n, int *a) { EACH if (a[i] < 0) a[i] = 0; }
// histogram: cannot tell whether another iteration stores there
void histogram(int n, int *a, int *b) { EACH a[b[i]]++; }
// recent: an iteration uses memory that a recent one has used
void recent(int n, int *a) { EACH a[i + 2] = a[i] * 3; }
// hashes: an iteration needs a value from the one before
unsigned hashes(int n, unsigned *a) { unsigned h = 0; EACH h = h * 31 + a[i]; return h; }
// divides: it divides integers
void divides(int n, int *restrict a, int *b) { EACH a[i] /= b[i]; }
// finishes: the few iterations that the loop before it has left
void finishes(int n, int *a) { int i = 0; for (; i + 4 <= n; i += 4) a[i] = rand(); for (; i < n; i++) a[i] += 2; }
