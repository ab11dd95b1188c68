// The functions of <stdatomic.h> work on objects of 16 bytes, through libatomic.
// targets: x86_64 aarch64
// flags: -latomic
#include <stdatomic.h>
#include <stdio.h>

struct top {
    void *node;
    long generation;
};

static _Atomic struct top top;

int main(void) {
    struct top seen = atomic_load(&top), next = {&top, 1};
    printf("first swap %d\n", atomic_compare_exchange_strong(&top, &seen, next));
    printf("stale swap %d\n", atomic_compare_exchange_strong(&top, &seen, next));
    printf("generation %ld\n", seen.generation);
    next.generation = 5;
    atomic_store(&top, next);
    seen = atomic_exchange(&top, seen);
    printf("exchanged %ld\n", seen.generation);
}
