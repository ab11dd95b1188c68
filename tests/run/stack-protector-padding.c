// No padding lies between an array and the canary, whatever the array's alignment.
// flags: -fstack-protector-strong
// targets: x86_64 aarch64
// prints: 6 overflows were caught
#include <setjmp.h>
#include <stdio.h>

static jmp_buf back;
static int caught;

void __stack_chk_fail(void) {
    caught++;
    longjmp(back, 1);
}

// The first byte of a canary is zero.
__attribute__((noipa)) static void fill(volatile char *bytes, int count) {
    for (int i = 0; i < count; i++) bytes[i] = 'A';
}

#define OVERFLOW(name, size, align) \
    __attribute__((noipa)) static void name(void) { \
        _Alignas(align) char bytes[size]; \
        fill(bytes, (size + 7) / 8 * 8 + 1); \
    }

OVERFLOW(eight, 8, 8)
OVERFLOW(twenty, 20, 16)
OVERFLOW(twenty_four, 24, 16)
OVERFLOW(thirty_two, 32, 16)
OVERFLOW(forty, 40, 16)
OVERFLOW(over_aligned, 24, 64)

int main(void) {
    void (*const overflows[])(void) = {eight, twenty, twenty_four, thirty_two, forty, over_aligned};
    for (volatile int i = 0; i < 6; i++)
        if (setjmp(back) == 0) overflows[i]();
    printf("%d overflows were caught\n", caught);
}
