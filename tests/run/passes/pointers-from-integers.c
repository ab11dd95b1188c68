// Integer arithmetic may lead from one object to another, while aligning a pointer keeps it in its own.
// ir lacks: 424242
#include "../support/check.h"
#include <stdint.h>

int one, other;
const int fixed[2] = {3, 4};
struct link { int32_t distance; };

static inline int *at(uintptr_t address) { return (int *)address; }
APART int by_distance(uintptr_t distance) {
    other = 1;
    *(int *)((uintptr_t)&one + distance) = 2;
    return other;
}
APART int from_constant_data(uintptr_t distance) {
    int before = *at((uintptr_t)fixed + distance);
    other = before + 1;
    return *at((uintptr_t)fixed + distance) - before;
}
APART int between_locals(void) {
    int first = 1, second = 1;
    *at((uintptr_t)&first + OPAQUE((uintptr_t)&second - (uintptr_t)&first)) = 2;
    return 10 * first + second;
}
APART int by_offset_pointer(struct link *link) {
    int local = 1;
    link->distance = OPAQUE((int32_t)((uintptr_t)&local - (uintptr_t)link));
    *at((uintptr_t)link + link->distance) = 2;
    return local;
}
APART int by_xor(void) {
    int first = 1, second = 1;
    *at((uintptr_t)&first ^ OPAQUE((uintptr_t)&first ^ (uintptr_t)&second)) = 2;
    return 10 * first + second;
}
APART int with_optional_base(int is_relative, uintptr_t offset) {
    int local[2] = {0};
    other = 1;
    *at((is_relative ? (uintptr_t)local : 0) + offset) = 2;
    return other + local[0];
}
APART int aligned(int index) {
    static int room[16];
    other = 1;
    ((int *)(((uintptr_t)room + 15) & ~(uintptr_t)15))[index] = 2;
    return other != 1;
}
APART int beside_a_cast(uintptr_t address, int index) {
    int local[4];
    local[index] = 1;
    *at(address) = 2;
    return local[index] != 1 ? 424242 : 0;
}
int main(void) {
    struct link link;
    CHECK(by_distance(OPAQUE((uintptr_t)&other - (uintptr_t)&one)) == 2);
    CHECK(from_constant_data(OPAQUE((uintptr_t)&other - (uintptr_t)fixed)) == 1);
    CHECK(between_locals() == 12 && by_xor() == 12);
    CHECK(by_offset_pointer(&link) == 2);
    CHECK(with_optional_base(OPAQUE(0), (uintptr_t)&other) == 2);
    CHECK(aligned(OPAQUE(1)) == 0 && beside_a_cast((uintptr_t)&one, OPAQUE(1)) == 0);
    return 0;
}
