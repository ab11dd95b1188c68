// A thread that exits runs the cleanups of every frame, with their variables intact.
// flags: -fexceptions -pthread
// targets: x86_64 aarch64
// prints: 3 1.5
// prints: 2 7
// prints: 1 35
#include "support/check.h"
#include <pthread.h>

struct note { int depth; double value; };

static inline void report(struct note *note) { printf("%d %g\n", note->depth, note->value); }

APART static long double leave(int really, long a, long b, long c, long d, long e, long f, long g, long h) {
    if (really)
        pthread_exit(0);
    return a + b + c + d + e + f + g + h;
}

APART static void innermost(double value) {
    __attribute__((cleanup(report))) struct note note = {3, value};
    note.value += leave(OPAQUE(0), 0, 0, 0, 0, 0, 0, 0, 1);
    note.value += leave(OPAQUE(1), 1, 2, 3, 4, 5, 6, 7, 8);
}

static void finished(int *flag) { printf("finished %d\n", *flag); }

/* The call that unwinds has no pad, though another one has. */
APART static void passing(int guarded) {
    if (guarded) {
        __attribute__((cleanup(finished))) int flag = 1;
        innermost(0);
    }
    innermost(OPAQUE(0.5));
    puts("not reached");
}

APART static int early_return(int value) {
    if (value == 0)
        return 0;
    __attribute__((cleanup(report))) struct note note = {2, value};
    passing(OPAQUE(0));
    return 1;
}

static void *start(void *unused) {
    char room[OPAQUE(100)];
    room[5] = OPAQUE(35);
    __attribute__((cleanup(report))) struct note note = {1, room[5]};
    early_return(OPAQUE(7));
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, start, 0);
    pthread_join(thread, 0);
}
