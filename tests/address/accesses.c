// Every kind of access, at the edge of a heap block.
#include "support/choice.h"

struct __attribute__((packed)) odd { char kind; long value; };
struct three { char bytes[3]; };
struct large { long words[5]; };
struct flags { int first; unsigned low : 3, high : 20; };
typedef int vector __attribute__((vector_size(16)));

// A block of that size, or one byte less for the chosen fault.
static void *block(size_t size, const char *fault) { return hide(calloc(1, size - is(fault))); }

__attribute__((noipa)) static long by_value(struct large large) { return large.words[0]; }
__attribute__((noipa)) static int leaf(short *number) {
    return *number; // reports: leaf | heap-buffer-overflow | READ of size 2
}
static inline void inlined(int *number) {
    *number = 1; // reports: inlined | WRITE of size 4 | in inlined
}

int main(void) {
    result = leaf(block(2, "leaf"));
    inlined(block(4, "inlined"));
    char *bytes = block(13, "byte");
    bytes[12] = 1; // reports: byte | heap-buffer-overflow | WRITE of size 1 | 12-byte region
    long *word = block(8, "word");
    result = *word; // reports: word | heap-buffer-overflow | READ of size 8
    struct odd *odd = block(9, "packed");
    result = odd->value; // reports: packed | heap-buffer-overflow | READ of size 8
    int number;
    bytes = block(8, "none");
    memcpy(&number, bytes - is("before"), 4); // reports: before | heap-buffer-overflow | 1 bytes to the left
    result = number;
    struct three *three = block(3, "odd-size"), *other = block(3, "none");
    *other = *three; // reports: odd-size | heap-buffer-overflow | READ of size
    struct large *large = block(40, "fill");
    *large = (struct large){0}; // reports: fill | heap-buffer-overflow | WRITE of size
    large = block(40, "argument");
    result = by_value(*large); // reports: argument | heap-buffer-overflow | READ of size 40
    struct flags *flags = hide(calloc(1, is("bits") ? 5 : 8));
    flags->high = 7; // reports: bits | heap-buffer-overflow
    vector *lanes = block(16, "vector");
    *lanes += 1; // reports: vector | heap-buffer-overflow | of size 16
    __int128 *wide = block(16, "wide");
    *wide = result; // reports: wide | heap-buffer-overflow
    long double *real = hide(calloc(1, is("real") ? 8 : 16));
    result = *real; // reports: real | heap-buffer-overflow
    int *atomic = block(4, "atomic");
    __atomic_fetch_add(atomic, 1, __ATOMIC_SEQ_CST); // reports: atomic | WRITE of size 4
    bytes = block(100, "memset");
    memset(bytes, 1, 100); // reports: memset | heap-buffer-overflow | WRITE of size 100
    bytes = block(64, "none");
    if (is("overlap")) memcpy(bytes, bytes + 1, 5); // reports: overlap | memcpy-param-overlap

    // Each of these would be merged with its neighbours, or vectorized.
    bytes = block(4, "neighbours");
    bytes[0] = 1;
    bytes[1] = 2;
    bytes[2] = 3;
    bytes[3] = 4; // reports: neighbours | WRITE of size 1
    int *numbers = block(4 * 64, "loop");
    for (int i = 0; i < 64; i++)
        numbers[i] = i; // reports: loop | WRITE of size 4

    // The second check is no repeat of the first.
    int *freed = block(4, "none");
    result = *freed;
    if (is("freed")) free(freed);
    result = *freed + 1; // reports: freed | heap-use-after-free
    volatile int *looped = block(4, "none");
    result = *looped;
    for (int i = 0; i < 3; i++) {
        result = *looped; // reports: freed-in-loop | heap-use-after-free
        if (is("freed-in-loop")) free((void *)looped);
    }
}
