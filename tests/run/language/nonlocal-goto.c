// A nested function jumps to a label of a function around it.
// targets: x86_64 aarch64
#include <assert.h>
#include <stdint.h>
#include <string.h>

__attribute__((noinline)) static void dirty_the_stack(void) {
    volatile char junk[2048];
    for (int i = 0; i < 2048; i++)
        junk[i] = 0x55;
}

static int several_labels(int choice) {
    __label__ first, second;
    int progress = 0;
    void middle(int depth) {
        __label__ nearer;
        void leave(void) {
            if (choice == 1)
                goto first;
            if (choice == 2)
                goto second;
            goto nearer;
        }
        if (depth)
            middle(depth - 1);
        else
            leave();
    nearer:;
    }
    progress = 10;
    middle(5);
    progress = 20;
    return progress;
first:
    progress += 100;
second:
    return progress + 1;
}

// The jump goes to the activation whose nested function it is.
static int activation(int level, void (*escape)(void)) {
    __label__ out;
    void leave(void) { goto out; }
    if (level == 0)
        escape();
    return activation(level - 1, level == 3 ? leave : escape) + 10;
out:
    return level;
}

static int arrays_survive(int n) {
    int rounds = 0;
    for (int i = 0; i < 3; i++) {
        __label__ out;
        char variable[n], fixed[200];
        char *extra = __builtin_alloca(n);
        void leave(void) { goto out; }
        memset(variable, 1, n);
        memset(fixed, 2, sizeof fixed);
        memset(extra, 3, n);
        leave();
        return -1;
    out:
        dirty_the_stack();
        for (int j = 0; j < n; j++)
            assert(variable[j] == 1 && fixed[j] == 2 && extra[j] == 3);
        rounds++;
    }
    return rounds;
}

static int arrays_stay_freed(int n) {
    volatile uintptr_t first = 0;
    for (int i = 0; i < 3; i++) {
        __label__ out;
        void leave(void) { goto out; }
        {
            char variable[n];
            if (first && first != (uintptr_t)variable)
                return 0;
            first = (uintptr_t)variable;
        }
        leave();
    out:;
    }
    return 1;
}

static volatile int seven = 7;

static int in_an_expression(void) {
    return seven * 3 + ({
        __label__ out;
        int value = 1;
        void leave(void) { goto out; }
        value = 100;
        leave();
        value = 2;
    out:
        value;
    });
}

static int backwards(void) {
    __label__ again;
    int count = 0;
    void repeat(void) { goto again; }
again:
    if (++count < 1000)
        repeat();
    return count;
}

static int address_of_an_outer_label(int which) {
    __label__ low, high;
    void *choose(int which) { return which ? &&high : &&low; }
    goto *choose(which);
low:
    return 1;
high:
    return 2;
}

int main(void) {
    assert(several_labels(0) == 20 && several_labels(1) == 111 && several_labels(2) == 11);
    assert(activation(5, 0) == 23);
    assert(arrays_survive(150) == 3 && arrays_stay_freed(150));
    assert(in_an_expression() == 121);
    assert(backwards() == 1000);
    assert(address_of_an_outer_label(0) == 1 && address_of_an_outer_label(1) == 2);
}
