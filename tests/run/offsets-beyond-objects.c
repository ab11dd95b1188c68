// An offset of almost 2 GiB must not wrap when the distance to its global or slot is added.
// skip: wasm32
#include "support/check.h"
#include <stdint.h>

#define FAR 0x7ffffff0L
#define CHECK_BOTH_WAYS(object) \
    (CHECK(same((uintptr_t)object + FAR) - same((uintptr_t)object) == FAR), \
     CHECK(same((uintptr_t)object) - same((uintptr_t)object + -FAR) == FAR))

struct Pair {
    long first, second;
};

struct Large {
    char before[1 << 20];
    struct Pair pair;
};

char exported[64];
static struct Large large;

APART static uintptr_t same(uintptr_t value) { return OPAQUE(value); }

APART static int shifted(long index) { return exported[index + FAR]; }

APART static void fixed_frame(void) {
    char lower[300], upper[600];
    CHECK_BOTH_WAYS(lower), CHECK_BOTH_WAYS(upper);
}

APART static void dynamic_frame(int size) {
    char fixed[600], varying[size];
    CHECK_BOTH_WAYS(fixed), CHECK_BOTH_WAYS(varying);
}

APART static long far_members(struct Pair *from) {
    struct Large local;
    local.pair = *from;
    __asm__ volatile("" : "+m"(local.pair));
    large.pair = local.pair;
    __asm__ volatile("" : "+m"(large.pair));
    return local.pair.first + large.pair.second;
}

int main(void) {
    CHECK_BOTH_WAYS(exported), CHECK_BOTH_WAYS(&large);
    exported[5] = 7;
    CHECK(shifted(OPAQUE(5 - FAR)) == 7);
    fixed_frame(), dynamic_frame(OPAQUE(3));
    CHECK(far_members(&(struct Pair){30, 12}) == 42);
}
