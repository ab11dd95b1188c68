// The operations on bits of <arm_acle.h>, and its barriers and hints, and the conversions that older compilers lack.
// targets: aarch64
// prints: 78123456 78563412 34127856 1e6a2c48 -32767
// prints: f0123456789abcde f0debc9a78563412 34127856bc9af0de f7b3d591e6a2c48
// prints: 3 32 2 31 3 64 2 63
// prints: -3 1099511627776 -2147483648 4294967295 3
// aarch64 has: rev16 w
// aarch64 has: yield
#include <arm_acle.h>
#include <arm_neon.h>
#include <stdio.h>

volatile uint32_t word = 0x12345678, zero;
volatile unsigned long wide = 0x123456789abcdef0;

int main(void) {
    printf("%x %x %x %x %d\n", __ror(word, 40), __rev(word), __rev16(word), __rbit(word), __revsh(zero + 0x180));
    __dmb(15);
    __dsb(11);
    __isb(15);
    __yield();
    __nop();
    printf("%lx %lx %lx %lx\n", __rorl(wide, 8), __revll(wide), __rev16ll(wide), __rbitl(wide));
    printf("%u %u %u %u ", __clz(word), __clz(zero), __cls(word), __cls(~zero));
    printf("%u %u %u %u\n", __clzl(wide), __clzll(zero), __clsl(~wide), __clsll(zero));
    printf("%ld %lu ", vcvtms_s64_f32(-2.5f), vcvts_u64_f32(0x1p40f));
    printf("%d %u %u\n", vcvtd_s32_f64(-1e12), vcvtnd_u32_f64(1e12), vcvtad_u32_f64(2.5));
}
