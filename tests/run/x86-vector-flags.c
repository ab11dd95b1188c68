// The flags that concern wide registers.
// targets: x86_64
// levels: -O2
// flags: -mno-vzeroupper -mprefer-vector-width=128

typedef int Wide __attribute__((vector_size(32)));

// x86_64 has: vpmulld %ymm
// x86_64 lacks: vzeroupper
__attribute__((target("avx2"))) void square(Wide *a) { *a *= *a; }

// x86_64 has: vpsubd
// x86_64 lacks: ), %ymm0, %ymm0
__attribute__((target("avx2"))) void subtract(int *restrict a, int *restrict b) {
    for (int i = 0; i < 1024; i++)
        a[i] -= b[i];
}

int main(void) { return 0; }
