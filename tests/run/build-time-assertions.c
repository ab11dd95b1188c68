// What guards a call of a function with the `error` attribute folds, however hard that is.
// levels: -O1 -O2 -O3 -Os
#include "support/check.h"

__attribute__((error("not folded"), noreturn)) void broken(void);
#define MUST(condition) do { if (!(condition)) broken(); } while (0)
#define TEN(code) code code code code code code code code code code

volatile int sink;

// It is too large to be inlined for what that gains, but it cannot be compiled alone.
static inline void large(int index) {
    MUST(index < 8);
    TEN(TEN(sink = index;))
}

// A loop whose every iteration must be looked at.
APART void each_bit(void) {
    for (int i = 0; i < 20; i++) {
        MUST((0xfffff >> i & 1) != 0);
        TEN(sink += i;)
    }
}

// The store lies far before the load, in an object that is too large for registers.
APART int far_apart(void) {
    struct { int kind; char text[400]; } record;
    record.kind = 3;
    TEN(TEN(sink = 1; sink = 2;))
    MUST(record.kind == 3);
    return record.kind;
}

// Only the sizes that are asked for may remain, since the other function does not exist.
void wrong_size(void);
static inline void store(int size) {
    switch (size) {
    case 1: TEN(sink = 1; sink = 2;) break;
    case 2: TEN(sink = 3; sink = 4;) break;
    case 4: TEN(sink = 5; sink = 6;) break;
    default: wrong_size();
    }
}

// The same without the attribute: the linker would miss the function.
void not_constant(void);
static inline void large_and_old(int index) {
    if (!__builtin_constant_p(index)) not_constant();
    TEN(TEN(sink = index; sink = 1;))
}

APART int far_apart_and_old(void) {
    struct { int kind; char text[400]; } record;
    record.kind = 3;
    TEN(TEN(sink = 1; sink = 2;))
    if (!__builtin_constant_p(record.kind)) not_constant();
    return record.kind;
}

// A value is a constant on one path only, so the answer must be no on both.
static inline int shifted(int count) {
    if (__builtin_constant_p(count)) {
        TEN(sink++;)
        MUST(count == 3);
    }
    return 1 << count;
}

APART int on_one_path(int count) {
    if (sink < 0) count = 4;
    return shifted(count);
}

static inline __attribute__((always_inline)) int known_length(const char *text) {
    return __builtin_constant_p(*text) ? (int)__builtin_strlen(text) : -1;
}

// The question reads nothing.
APART int first_or_zero(const char *text) {
    int length = known_length(text);
    return text ? *text : length;
}

int main(void) {
    large(1), large(2), large(3), large(4);
    large_and_old(1), large_and_old(2), large_and_old(3);
    each_bit();
    store(1), store(2), store(4), store(2);
    CHECK(far_apart() == 3 && far_apart_and_old() == 3);
    CHECK(on_one_path(OPAQUE(2)) == 4 && shifted(3) == 8);
    CHECK(known_length("four") == 4 && __builtin_constant_p("hi"[0]));
    CHECK(first_or_zero(OPAQUE((const char *)0)) == -1);
}
