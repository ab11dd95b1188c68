// Each handler of an interpreter ends in its own copy of the dispatch, for a computed goto and for a switch.
// aarch64 has: add w0, w0, #101 br x1
// aarch64 has: sub w0, w0, #102 br x1
// aarch64 has: add w1, w1, #201 ldrb w2, [x0], #1 ldrsw
// aarch64 has: sub w1, w1, #202 ldrb w2, [x0], #1 ldrsw
// prints: 4093 5377
#include <stdio.h>

__attribute__((noipa)) unsigned by_goto(const unsigned char *pc, unsigned value) {
    static const void *const handlers[] = {&&add, &&subtract, &&stop};
    goto *handlers[*pc++];
add:
    value += 101;
    goto *handlers[*pc++];
subtract:
    value -= 102;
    goto *handlers[*pc++];
stop:
    return value;
}

__attribute__((noipa)) unsigned by_switch(const unsigned char *pc, unsigned value) {
    for (;;) {
        switch (*pc++) {
        case 0: value += 201; break;
        case 1: value -= 202; break;
        case 2: return value;
        case 3: value *= 3; break;
        case 4: value >>= 1; break;
        case 5: value = ~value; break;
        default: __builtin_unreachable();
        }
    }
}

int main(void) {
    static const unsigned char simple[] = {0, 1, 1, 0, 0, 2}, all[] = {0, 3, 1, 5, 5, 4, 2};
    printf("%u %u\n", by_goto(simple, 3994), by_switch(all, 3451));
}
