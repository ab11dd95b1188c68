// Slots, members and branch targets beyond the reach of one instruction, and vectors that live across a call.
// skip: wasm32
#include "support/check.h"

#define TEN(code) code code code code code code code code code code

struct Far {
    char first[(1 << 20) + 1];
    volatile char byte;
    volatile double number;
};

APART static long large_frame(int a, int b, int c, int d, int e, int f, int g, int h, long last) {
    struct Far lower, upper;
    lower.byte = a + b + c + d, upper.byte = e + f + g + h;
    lower.number = 0.5, upper.number = 1.5;
    __asm__ volatile("" : : "r"(&lower), "r"(&upper) : "memory");
    return lower.byte + upper.byte * (lower.number + upper.number) + last;
}

volatile int total;

APART static void long_way_round(long flags) {
    if (flags & 4) {
        __asm__ volatile(TEN(TEN(TEN(TEN("nop\n")))));
        total += 1;
    }
}

typedef long Pair __attribute__((vector_size(16)));

APART static double opaque(double value) {
    total += 2;
    return value;
}

// Uses the callee-saved float registers, of which AArch64 restores only the lower halves.
APART static double busy(double a, double b) { return opaque(a) * b + opaque(b) * a + opaque(a); }

APART static Pair across_calls(Pair a, Pair b) {
    for (int round = 0; round < total; round += 100) a += b + (long)busy(1, 2);
    return a;
}

int main(void) {
    CHECK(large_frame(1, 2, 3, 4, 5, 6, 7, 8, 100) == 162);
    long_way_round(4), long_way_round(3);
    CHECK(total == 1);
    Pair sum = across_calls((Pair){1, 2}, (Pair){10, 20});
    CHECK(sum[0] == 16 && sum[1] == 27);
}
