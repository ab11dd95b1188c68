// The quick paths of `walk` run without a frame, and the unwinder still finds its way through the others.
// skip: wasm32
// prints: 1 2 3 3
#include <execinfo.h>
#include <stdio.h>

static int depth(void) {
    void *frames[32];
    return backtrace(frames, 32);
}

int (*volatile measure)(void) = depth;
int (*volatile again)(int, int);
volatile int calls;

static int walk(int steps, int kind) {
    if (kind == 0) return steps;
    if (steps < 0) return -1;
    if (kind == 1) {
        int found = steps ? again(steps - 1, 2) : measure();
        calls += steps;
        return found;
    }
    if (kind > 2) return kind;
    int found = steps ? again(steps - 1, 1) : measure();
    calls -= steps;
    return found;
}

int main(void) {
    again = walk;
    int base = measure();
    printf("%d %d %d %d\n", again(0, 1) - base, again(1, 1) - base, again(2, 2) - base, again(3, 0));
}
