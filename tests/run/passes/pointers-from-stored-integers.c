// An integer that is read back as a pointer may lead from one object to another, as one that is cast may.
// ir lacks: 424242
#include "../support/check.h"
#include <stdint.h>
#include <string.h>

int one, other;
union word { uintptr_t number; int *pointer; };
union word kept;

static inline void copy(void *to, const void *from, size_t size) { memcpy(to, from, size); }
static inline union word boxed(uintptr_t number) { return (union word){number}; }
APART int by_union(uintptr_t distance) {
    union word word = {.pointer = &one};
    word.number += distance;
    other = 1;
    *word.pointer = 2;
    return other;
}
APART int by_result(uintptr_t distance) {
    other = 1;
    *boxed((uintptr_t)&one + distance).pointer = 2;
    return other;
}
APART int by_copy(uintptr_t distance) {
    uintptr_t number = (uintptr_t)&one + distance;
    int *pointer;
    copy(&pointer, &number, sizeof pointer);
    other = 1;
    *pointer = 2;
    return other;
}
APART int by_bytes(uintptr_t distance) {
    uintptr_t number = (uintptr_t)&one + distance;
    int *pointer;
    for (size_t i = 0; i < sizeof pointer; i++) ((char *)&pointer)[i] = ((char *)&number)[i];
    other = 1;
    *pointer = 2;
    return other;
}
APART int by_global(uintptr_t distance) {
    kept.number = (uintptr_t)&one + distance;
    int *pointer = kept.pointer;
    other = 1;
    *pointer = 2;
    return other;
}
APART int after_a_join(union word *word, int which, uintptr_t distance) {
    if (which) {
        word->number = (uintptr_t)&one + distance;
    } else {
        (void)OPAQUE(0);
        word->number = (uintptr_t)&one + 2 * distance;
    }
    int *pointer = word->pointer;
    other = 1;
    *pointer = 2;
    return other;
}
APART int by_lane(uintptr_t distance) {
    typedef uintptr_t numbers __attribute__((vector_size(16)));
    union { numbers all; int *first; } lanes = {{(uintptr_t)&one + distance, distance}};
    other = 1;
    *lanes.first = 2;
    return other;
}
static inline void find(int **result, int *array, long index) { *result = array + index; }
APART int stored_as_a_pointer(long index) {
    extern int room[4];
    int *pointer;
    find(&pointer, room, index);
    other = 1;
    *pointer = 2;
    return other != 1 ? 424242 : 0;
}
int room[4];

int main(void) {
    uintptr_t distance = OPAQUE((uintptr_t)&other - (uintptr_t)&one);
    CHECK(by_union(distance) == 2);
    CHECK(by_result(distance) == 2);
    CHECK(by_copy(distance) == 2);
    CHECK(by_bytes(distance) == 2);
    CHECK(by_global(distance) == 2);
    CHECK(after_a_join(OPAQUE(&kept), OPAQUE(1), distance) == 2);
    CHECK(by_lane(distance) == 2);
    CHECK(stored_as_a_pointer(OPAQUE(1)) == 0);
    return 0;
}
