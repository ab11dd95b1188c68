// Recursion does not multiply the room of a buffer that is out of scope, or that belongs to a callee.
// levels: -O2 -O3
// targets: x86_64 aarch64
// prints: 200002
#include <stdio.h>

static volatile int steps, never;

__attribute__((noipa)) static void use(void *buffer) { (void)buffer; }

__attribute__((noipa)) static void after_a_scope(int depth) {
    {
        char line[4096];
        use(line);
    }
    if (depth)
        after_a_scope(depth - 1);
}

static void report(int depth) {
    char line[500];
    line[0] = (char)depth;
    use(line);
}

__attribute__((noipa)) static void direct(int depth) {
    if (never)
        report(depth);
    if (depth)
        direct(depth - 1);
    steps++;
}

static void complain(int depth) {
    char line[500];
    line[1] = (char)depth;
    use(line);
}

__attribute__((noipa)) static void ping(int depth);

__attribute__((noipa)) static void pong(int depth) { ping(depth); }

__attribute__((noipa)) static void ping(int depth) {
    if (never)
        complain(depth);
    if (depth)
        pong(depth - 1);
    steps++;
}

int main(void) {
    after_a_scope(100000);
    direct(100000);
    ping(100000);
    printf("%d\n", steps);
}
