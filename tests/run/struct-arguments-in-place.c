// A struct that is built only to be passed is built among the arguments, unless something comes in between.
// prints: 6 66 15 16 31
#include <stdio.h>

struct triple { long a, b, c; };

static long add_and_spoil(struct triple t) {
    long sum = t.a + t.b + t.c;
    *(volatile long *)&t.a = -1000;
    return sum;
}

static long add_two(struct triple one, struct triple other) { return add_and_spoil(one) + add_and_spoil(other); }

long (*volatile add)(struct triple) = add_and_spoil;
long (*volatile add_both)(struct triple, struct triple) = add_two;
volatile long one = 1;

int main(void) {
    long n = one;
    long plain = add((struct triple){n, 2, 3});
    long pair = add_both((struct triple){n, 2, 3}, (struct triple){10, 20 * n, 30});

    struct triple across_call;
    across_call.a = 4 * n;
    across_call.b = add((struct triple){n, n, 3});
    across_call.c = 6;
    long interrupted = add(across_call);

    struct triple twice;
    twice.a = n, twice.b = 3, twice.c = 4;
    long repeated = add(twice);
    repeated += add(twice);

    struct triple across_alloca;
    across_alloca.a = 9 * n;
    char *volatile room = __builtin_alloca(64 * n);
    across_alloca.b = 10, across_alloca.c = 12;
    printf("%ld %ld %ld %ld %ld\n", plain, pair, interrupted, repeated, add(across_alloca));
    return !room;
}
