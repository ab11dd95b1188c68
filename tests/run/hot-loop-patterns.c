// Each function is meant for one improvement of a hot loop, and is called with values at its edges.
// x86_64 has: movups (%rsi), %xmm0
// x86_64 has: movzwl (%rdi,%rax,2)
// x86_64 has: andl $4080
// x86_64 lacks: $139,
#include <stdlib.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))

OPAQUE void stream(char *to, const char *from, const char *end) {
    do {
        memcpy(to, from, 16);
        to += 16;
        from += 16;
    } while (from < end && *from);
}

OPAQUE unsigned pair_at(const unsigned char *bytes, int index) {
    unsigned short pair;
    memcpy(&pair, &bytes[2 * index], 2);
    return pair;
}

OPAQUE long *field(long (*registers)[2], unsigned instruction) { return registers[instruction >> 7 & 255]; }

// The table is padded to all 256 bytes, so nothing tests its range.
#define TWO(n) case n: total = total * 3 + n; break; case n + 5: total ^= n; break;
#define TEN(n) TWO(n) TWO(n + 10) TWO(n + 20) TWO(n + 30) TWO(n + 40)
OPAQUE unsigned interpret(const unsigned char *code) {
    for (unsigned total = 1;; code++) {
        switch (*code) {
            TEN(1) TEN(51) TWO(101) TWO(111) TWO(121) TWO(134)
        case 0: return total;
        default: total += 1000;
        }
    }
}

// A short copy is turned away from the vector loop by its length, before any division.
OPAQUE char *by_threes(char *to, const char *from, unsigned length) {
    do {
        *to++ = *from++;
        *to++ = *from++;
        *to++ = *from++;
        length -= 3;
    } while (length > 2);
    return to;
}

int main(void) {
    static char from[200], to[200];
    for (int i = 0; i < 200; i++) from[i] = 1 + i % 100;
    stream(to, from, from + 33);
    CHECK(memcmp(to, from, 48) == 0 && to[48] == 0);

    const unsigned char bytes[] = {1, 1, 2, 2, 3, 3};
    CHECK(pair_at(bytes + 4, -2) == 0x101 && pair_at(bytes, 2) == 0x303);

    static long registers[256][2];
    CHECK(field(registers, -1) == registers[255] && field(registers, 0x80ff) == registers[1]);

    CHECK(interpret((const unsigned char[]){1, 139, 140, 255, 2, 0}) == (4 ^ 134) + 3000);

    for (unsigned length = 3; length < 199; length++) {
        unsigned copied = length / 3 * 3;
        memset(to, 0, sizeof to);
        CHECK(by_threes(to, from, length) == to + copied);
        CHECK(memcmp(to, from, copied) == 0 && to[copied] == 0);
    }
    return 0;
}
