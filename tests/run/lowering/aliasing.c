// The ways of reading an object as another type that GNU C allows.
#include "../support/check.h"
#include <string.h>

union pun { float real; unsigned whole; struct { unsigned short halves[2]; } parts; };
typedef unsigned __attribute__((may_alias)) any_unsigned;

__attribute__((noinline)) unsigned through_union(union pun *a, union pun *b, int half) {
    a->whole = 0;
    b->real = 1;
    return a->parts.halves[half] + a->whole;
}

__attribute__((noinline)) float through_attribute(float *real, any_unsigned *whole) {
    *real = 1;
    *whole = 0;
    return *real;
}

__attribute__((noinline)) long through_bytes(long *whole, void *same) {
    *whole = 1;
    memset(same, 0, sizeof *whole);
    *(char *)same = 2;
    return *whole;
}

int main(void) {
    union pun pun;
    float real;
    long whole;
    CHECK(through_union(&pun, &pun, 1) == 0x3f803f80 && through_attribute(&real, (any_unsigned *)&real) == 0);
    CHECK(through_bytes(&whole, &whole) == 2);
}
