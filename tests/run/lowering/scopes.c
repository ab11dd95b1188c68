// Cleanups run, and variable-length arrays go, however their scope is left.
#include "../support/check.h"
#include <alloca.h>

static int trace;
static void note(int *digit) { trace = trace * 10 + *digit, *digit = 0; }
#define NOTED(name, digit) int name __attribute__((cleanup(note))) = digit

static int leave(int how) {
    NOTED(outer, 1);
    for (int round = 0; round < 2; round++) {
        NOTED(inner, 2);
        if (how == 0) continue;
        NOTED(last, 3);
        if (how == 1) break;
        if (how == 2) goto out;
        return last;
    }
    trace = trace * 10 + 9;
out:
    return outer;
}

static int corner(int rows, int columns, int grid[rows][columns]) {
    int (*last)[columns] = grid + rows - 1;
    return (*last)[columns - 1] + (int)(last - grid) + (int)sizeof *grid;
}

int main(void) {
    const int traces[] = {2291, 3291, 321, 321}, results[] = {1, 1, 1, 3};
    for (int how = 0; how < 4; how++) {
        trace = 0;
        CHECK(leave(how) == results[how] && trace == traces[how]);
    }
    CHECK(({ NOTED(value, 4); value; }) == 4);

    int n = OPAQUE(3), grid[n][n + 1];
    typedef char row[n++];
    grid[2][3] = 100;
    CHECK(sizeof grid == 12 * sizeof(int) && sizeof(row) == 3 && n == 4 && corner(3, 4, grid) == 118);

    // Without their stack back, these would need gigabytes.
    int rounds = 0;
again:;
    volatile char room[n * 10000];
    room[0] = 1;
    while (++rounds % 100) {
        volatile char more[n * 10000];
        if ((more[0] = rounds) & 1) continue;
    }
    if (rounds < 100000) goto again;

    char *kept[3];
    for (int i = 0; i < 3; i++) *(kept[i] = alloca(n)) = i;
    CHECK(*kept[0] == 0 && *kept[1] == 1 && *kept[2] == 2);
}
