// The dispatch of both kinds of interpreter is copied into the handlers, with more state live than calls preserve.
// prints: 1511927680 1511927680
#include <stdio.h>

enum { ADD, MIX, SWAP, CALL, ROTATE, LOOP, STOP };

static unsigned twist(unsigned x) { return x * 2654435761u >> 3; }
unsigned (*volatile outside)(unsigned) = twist;

#define STATE unsigned a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, t
#define HANDLERS(ON, NEXT)                                \
    ON(ADD) a += b, c += d, e += f, g += h; NEXT;         \
    ON(MIX) b ^= a >> 3, d ^= c << 1, h -= e; NEXT;       \
    ON(SWAP) t = a, a = h, h = t; NEXT;                   \
    ON(CALL) f = outside(f + g); NEXT;                    \
    ON(ROTATE) t = b, b = c, c = d, d = e, e = t; NEXT;   \
    ON(LOOP) if (--rounds) pc = code; NEXT;               \
    ON(STOP) return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h;

#define CASE(op) case op:
#define LABEL(op) on_##op:

__attribute__((noinline)) unsigned by_switch(const char *code, int rounds) {
    STATE;
    for (const char *pc = code;;) switch (*pc++) { HANDLERS(CASE, continue) }
}

__attribute__((noinline)) unsigned by_goto(const char *code, int rounds) {
    static const void *const labels[] = {&&on_ADD, &&on_MIX, &&on_SWAP, &&on_CALL, &&on_ROTATE, &&on_LOOP, &&on_STOP};
    STATE;
    const char *pc = code;
    goto *labels[(int)*pc++];
    HANDLERS(LABEL, goto *labels[(int)*pc++])
}

int main(void) {
    static const char code[] = {ADD, ROTATE, CALL, MIX, SWAP, ROTATE, ADD, CALL, SWAP, MIX, LOOP, STOP};
    printf("%u %u\n", by_switch(code, 50), by_goto(code, 50));
}
