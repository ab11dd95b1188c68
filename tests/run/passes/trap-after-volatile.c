// A division that traps stays behind the volatile store that comes before it in its loop.
// targets: x86_64
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t reached;
static volatile int zero, rounds = 3;

static void report(int number) { _exit(!reached); }

__attribute__((noinline)) int share(int total, int parts, int count) {
    int sum = 0;
    do {
        reached = 1;
        sum ^= total / parts + count;
    } while (--count);
    return sum;
}

int main(void) {
    signal(SIGFPE, report);
    return share(rounds, zero, rounds) | 1;
}
