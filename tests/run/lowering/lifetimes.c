// A slot is alive wherever C says that its object is, however control gets there.
// targets: x86_64 aarch64 wasm32 interpret
// ir has: enter_scope
#include "../support/check.h"
#include <stdint.h>
#include <string.h>

struct text { char letters[64]; };

APART void fill(char *bytes, int value) { memset(bytes, value, 64); }
APART int holds(const char *bytes, int value) { return bytes[0] == value && bytes[63] == value; }
APART struct text text_of(int value) {
    struct text text;
    fill(text.letters, value);
    return text;
}
static inline int scribble(void) {
    char other[64];
    fill(other, 99);
    return holds(other, 99);
}
extern inline __attribute__((always_inline, gnu_inline)) struct text expanded(struct text given) {
    struct text own = given;
    fill(given.letters, 98);
    return own;
}

APART int jumps_into_a_block(int inside) {
    if (inside)
        goto middle;
    {
        char first[64];
        fill(first, 1);
    middle:
        fill(first, 2);
        return scribble() && holds(first, 2);
    }
}

APART int jumps_back_over_a_declaration(int rounds) {
    if (rounds > 0) {
        char *seen = 0;
    again:
        if (seen)
            return scribble() && holds(seen, 3);
        char later[64];
        fill(seen = later, 3);
        goto again;
    }
    return 0;
}

APART int cases_share_a_block(int which) {
    switch (which) {
        char shared[64];
    case 0: {
        char inner[64];
        fill(inner, 4);
    }
    default:
        fill(shared, 5);
        return scribble() && holds(shared, 5);
    }
}

APART int computed_goto_stays_in_its_block(int which) {
    if (which < 2) {
        static void *const places[] = {&&one, &&other};
        char kept[64];
        fill(kept, 6);
        goto *places[which];
    one:
        scribble();
    other:
        return holds(kept, 6);
    }
    return 0;
}

APART int values_outlive_their_blocks(void) {
    struct text both[] = {({ struct text a; fill(a.letters, 7); a; }), ({ struct text b; fill(b.letters, 8); b; })};
    char *literal;
    if (holds(literal = (char[64]){[0] = 9, [63] = 9}, 9))
        CHECK(scribble() && holds(literal, 9));
    CHECK(holds((OPAQUE(1) ? text_of(10) : text_of(11)).letters + scribble() - 1, 10));
    CHECK(holds(expanded(expanded(text_of(12))).letters, 12));
    return holds(both[0].letters, 7) && holds(both[1].letters, 8);
}

int main(void) {
    CHECK(jumps_into_a_block(0) && jumps_into_a_block(1));
    CHECK(jumps_back_over_a_declaration(1));
    CHECK(cases_share_a_block(0) && cases_share_a_block(1));
    CHECK(computed_goto_stays_in_its_block(0) && computed_goto_stays_in_its_block(1));
    CHECK(values_outlive_their_blocks());

    char odd[3], line[17];
    int five[5];
    CHECK(OPAQUE((uintptr_t)odd) != 0 && OPAQUE((uintptr_t)line) % 8 == 0 && OPAQUE((uintptr_t)five) % 8 == 0);
#ifdef __x86_64__
    CHECK(OPAQUE((uintptr_t)line) % 16 == 0 && OPAQUE((uintptr_t)five) % 16 == 0);
#endif
}
