// The instructions that generic vector code becomes at each level of x86-64's features. What they compute is tested in
// `vectors/operations`, so these functions are only compiled.
// targets: x86_64
// levels: -O0 -O2
// flags: -Wno-psabi

#define VECTOR(element, bytes) element __attribute__((vector_size(bytes)))
typedef VECTOR(unsigned char, 16) B16;
typedef VECTOR(unsigned char, 32) B32;
typedef VECTOR(unsigned short, 16) W8;
typedef VECTOR(unsigned, 16) D4;
typedef VECTOR(unsigned, 32) D8;
typedef VECTOR(unsigned, 64) D16;
typedef VECTOR(int, 32) S8;
typedef VECTOR(int, 64) S16;
typedef VECTOR(unsigned char, 8) B8;
typedef VECTOR(unsigned long, 32) Q4;
typedef VECTOR(float, 16) F4;
typedef VECTOR(float, 32) F8;

#define shuffle __builtin_shufflevector
#define SSSE3 __attribute__((target("ssse3")))
#define SSE41 __attribute__((target("sse4.1")))
#define AVX __attribute__((target("avx")))
#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq")))

// Shuffles of one instruction.

// x86_64 has: punpckhwd %xmm1, %xmm0
W8 unpack(W8 a, W8 b) { return shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15); }
// x86_64 has: pshufd $27, %xmm0, %xmm0
D4 reverse(D4 a) { return shuffle(a, a, 3, 2, 1, 0); }
// x86_64 has: shufps $221, %xmm1, %xmm0
F4 odd_lanes(F4 a, F4 b) { return shuffle(a, b, 1, 3, 5, 7); }
// x86_64 has: psrldq $6, %xmm0
W8 slide(W8 a) { return shuffle(a, (W8){0}, 3, 4, 5, 6, 7, 8, 8, 8); }
// x86_64 has: palignr $6, %xmm1, %xmm0
SSSE3 W8 align(W8 a, W8 b) { return shuffle(b, a, 3, 4, 5, 6, 7, 8, 9, 10); }
// x86_64 has: pblendw $69, %xmm1, %xmm0
SSE41 W8 blend(W8 a, W8 b) { return shuffle(a, b, 8, 1, 10, 3, 4, 5, 14, 7); }
// x86_64 has: vperm2i128 $49, (%rsi)
AVX2 void upper_halves(Q4 *a, Q4 *b) { *a = shuffle(*a, *b, 2, 3, 6, 7); }
// x86_64 has: vpermq $57, (%rdi)
AVX2 void turn(Q4 *a) { *a = shuffle(*a, *a, 1, 2, 3, 0); }
// x86_64 has: vpermd (%rdi)
AVX2 void reverse_wide(D8 *a) { *a = shuffle(*a, *a, 7, 6, 5, 4, 3, 2, 1, 0); }
// x86_64 has: 2d (%rsi)
AVX512 void two_tables(D8 *a, D8 *b) { *a = shuffle(*a, *b, 0, 3, 6, 9, 12, 15, 1, 8); }

// Short combinations.

// x86_64 has: packuswb
B16 even_bytes(B16 a, B16 b) { return shuffle(a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30); }
// x86_64 has: vpermq $216
AVX2 void even_lanes(D8 *a, D8 *b) { *a = shuffle(*a, *b, 0, 2, 4, 6, 8, 10, 12, 14); }

// Rotations.

// x86_64 has: pshufb .L
SSSE3 D4 rotate_by_byte(D4 a) { return a >> 8 | a << 24; }
// x86_64 has: vprold $7, %xmm0, %xmm0
AVX512 D4 rotate(D4 a) { return a << 7 | a >> 25; }

// Memory operands.

// x86_64 has: vpaddd (%rsi), %ymm0, %ymm0
AVX2 void add(D8 *a, D8 *b) { *a += *b; }
// x86_64 has: vbroadcastss (%rsi), %ymm
AVX void splat(F8 *a, float *b) { *a = *a * *b; }
// x86_64 has: vpmulld (%rsi){1to16}
AVX512 void scale(D16 *a, unsigned *b) { *a = *a * *b; }
// x86_64 has: vpmovzxbd (%rsi), %ymm0
AVX2 void widen(D8 *a, B8 *b) { *a = __builtin_convertvector(*b, D8); }
// x86_64 has: pextrd $2, %xmm0, (%rdi)
SSE41 void store_lane(unsigned *p, D4 a) { *p = a[2]; }

// x86_64 has: vmovups %ymm0, 32(%rdi)
AVX void copy(struct Pair { F8 halves[2]; } *to, struct Pair *from) { *to = *from; }

// Vectors from scalars.

// x86_64 has: punpckldq
D4 build(unsigned a, unsigned b, unsigned c, unsigned d) { return (D4){a, b, c, d}; }
// x86_64 has: pinsrd $3, %ecx, %xmm0
SSE41 D4 insert(unsigned a, unsigned b, unsigned c, unsigned d) { return (D4){a, b, c, d}; }

// Constants and logic.

// x86_64 has: vpcmpeqd %ymm0, %ymm0, %ymm0
AVX2 void ones(S8 *a) { *a = (S8){-1, -1, -1, -1, -1, -1, -1, -1}; }
// x86_64 has: vpternlogd $150
AVX512 D4 parity(D4 a, D4 b, D4 c) { return a ^ b ^ c; }
// x86_64 has: vblendvps
AVX2 void choose(S8 *a, S8 *b, S8 *c) { S8 less = *a < *b; *c = (less & *b) | (~less & *c); }

// Of two loads, one is overwritten, and not the factor that is needed again.
// x86_64 has: ps (%rsi), %ymm
// x86_64 lacks: vmovaps %ymm
__attribute__((target("avx2,fma"))) void fused(F8 *a, F8 *b, F8 *c) { F8 k = *c; *a += *b * k; c[1] = k; }

// Registers.

// x86_64 has: vmovups %xmm0, (%rsi)
AVX2 void low_half(D8 *a, D4 *b, D8 *c) { D8 x = *a + *c; *b = shuffle(x, x, 0, 1, 2, 3); *c = x; }
// x86_64 has: vpxord %xmm31, %xmm31, %xmm31
// x86_64 has: kxorw %k7, %k7, %k7
AVX512 __attribute__((zero_call_used_regs("all"))) void wipe(void) {}

// Scalars.

// x86_64 has: mulsd %xmm0, %xmm0
double square(double a) { return a * a; }
// x86_64 has: vsubsd %xmm0, %xmm1, %xmm0
AVX double three_operands(double a, double b) { return b - a; }
// x86_64 has: roundsd $9, %xmm0, %xmm0
SSE41 double round_down(double a) { return __builtin_floor(a); }
// x86_64 has: roundss $11, %xmm0, %xmm0
SSE41 float round_to_zero(float a) { return __builtin_truncf(a); }

int main(void) { return 0; }
