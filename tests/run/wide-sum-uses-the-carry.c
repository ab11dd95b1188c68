// targets: x86_64
// flags: -mbmi -mbmi2
// x86_64 has: mulxq
// x86_64 has: adcq
// x86_64 lacks: cmp
// prints: 18446744073709551614 1
int printf(const char *, ...);
typedef unsigned __int128 u128;

__attribute__((noipa)) u128 multiply_add(unsigned long a, unsigned long b, u128 c) { return (u128)a * b + c; }

int main(void) {
    u128 x = multiply_add(-1ul, 3, -(u128)0xffffffffffffffff);
    printf("%lu %lu\n", (unsigned long)x, (unsigned long)(x >> 64));
}
