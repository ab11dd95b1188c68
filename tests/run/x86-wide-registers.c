// Vectors of 32 bytes across calls, in spills and as operands of `asm`, and masks too.
// targets: x86_64

typedef int Wide __attribute__((vector_size(32)));
typedef int Widest __attribute__((vector_size(64)));
#define AVX2 __attribute__((target("avx2"), noinline))
#define AVX512 __attribute__((target("avx512f,avx512bw"), noinline))

// Whether any of the upper halves is in use, as far as the processor tells.
__attribute__((noinline)) static int upper_halves_are_dirty(void) {
    int upper[4], any = 0;
#define LOOK(n) __asm__ volatile("vextractf128 $1, %%ymm" #n ", %0" : "=m"(upper)); any |= upper[0] | upper[3];
    LOOK(0) LOOK(1) LOOK(2) LOOK(3)
    return any != 0;
}

AVX2 static Wide twice(Wide a) { return a + a; }

// x86_64 has: andq $-32, %rsp
AVX2 static int spilled(Wide a, Wide b) {
    Wide sum = twice(a) + b + a;
    return sum[0] + sum[7];
}

AVX2 static int is_clean_at_call(Wide *a, int works) {
    if (works)
        *a = *a * *a + 1;
    return !upper_halves_are_dirty();
}

AVX2 static void square(Wide *a) { *a = *a * *a + 1; }

AVX2 static int in_assembly(Wide a, Wide b) {
    Wide sum;
    __asm__("vpaddd %1, %2, %0" : "=x"(sum) : "v"(a), "xm"(b));
    __asm__("vextracti128 $1, %t0, %x0" : "+Yz"(sum) : : "ymm1");
    return sum[3];
}

// x86_64 has: vpcmpeqd %zmm
// x86_64 has: kmovd %k
AVX512 static int through_masks(int bits) {
    Widest a = {1, 2, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 16}, b = {0};
    unsigned equal;
    __asm__("vmovdqa32 %g1, %0%{%2%}" : "+v"(b) : "v"(a), "Yk"(bits) : "k2", "zmm17");
    __asm__("vpcmpeqd %1, %2, %0" : "=k"(equal) : "v"(a), "v"(b));
    return equal;
}

AVX2 static int check(void) {
    Wide a = {1, 2, 3, 4, 5, 6, 7, 8}, b = {10, 20, 30, 40, 50, 60, 70, 80};
    if (spilled(a, b) != 13 + 104 || in_assembly(a, b) != 88)
        return 1;
    if (!is_clean_at_call(&a, 1) || !is_clean_at_call(&a, 0))
        return 2;
    square(&a);
    return upper_halves_are_dirty() ? 3 : 0;
}

int main(void) {
    if (__builtin_cpu_supports("avx512bw") && through_masks(0x8005) != 0xfff5)
        return 4;
    return __builtin_cpu_supports("avx2") ? check() : 0;
}
