// Structures are described in pieces, inlined calls have variables of their own, and memory may be out of date.
// flags: -g
// levels: -O2
// prints: 25 2 3
#include <stdio.h>

struct point { int x, y; };
volatile int sink;

__attribute__((noipa)) void touch(void *p) {}

// ir has: length#1: p is a pointer to byte 0 of corner
// ir has: length#1: statement
static inline int length(const struct point *p) {
    sink = p->x;
    return p->x * p->x + p->y * p->y;
}

// ir has: corner[0..4] is x
// ir has: corner[4..8] is 4
__attribute__((noipa)) int split(int x) {
    struct point corner = {x, 4};
    return length(&corner);
}

// ir has: escaping is always *&escaping
// ir has: lost a store to &escaping
__attribute__((noipa)) int overwritten(void) {
    int escaping = 1;
    escaping = 2;
    touch(&escaping);
    return escaping;
}

// ir has: row is *row
// ir has: local.
__attribute__((noipa)) int variable_length(int n) {
    char row[n];
    touch(row);
    return sizeof row;
}

int main(void) { printf("%d %d %d\n", split(3), overwritten(), variable_length(3)); }
