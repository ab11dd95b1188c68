// Nearly every handler has a way out, yet the loop is expected to run long, and so is aligned.
// prints: 7
// x86_64 has: .p2align 6,,
#include <stdio.h>

#define NEXT goto *handlers[*pc++]

__attribute__((noipa)) int run(const unsigned char *pc, int value) {
    static const void *const handlers[] = {&&add, &&flip, &&stop, &&fail, &&negate, &&halve};
    NEXT;
add:
    if (value > 1000) return -1;
    value += 101;
    NEXT;
flip:
    if (value > 2000) return -2;
    value ^= 98;
    NEXT;
negate:
    return -value;
halve:
    return value / 2;
fail:
    return -3;
stop:
    return value;
}

int main(void) {
    static const unsigned char program[] = {0, 1, 2};
    printf("%d\n", run(program, 0));
}
