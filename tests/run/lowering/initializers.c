// What an initializer leaves out is zero, whatever the stack held.
#include "../support/check.h"
#include <string.h>

struct point { char tag; long x; short y; };
struct named { char name[6]; struct point at; unsigned low : 4, high : 9; };

static __attribute__((noinline)) void soil(void) {
    volatile char junk[4096];
    for (int i = 0; i < 4096; i++) junk[i] = 0x5a;
}

static struct point make(long x) { return (struct point){.x = x}; }

static __attribute__((noinline)) void run(int n) {
    struct named a = {"abc", .high = 300, .at = make(n)};
    CHECK(!memcmp(a.name, "abc\0\0", 6) && a.at.tag == 0 && a.at.x == 7 && a.at.y == 0 && a.low == 0 && a.high == 300);
    int sparse[100] = {[3] = n, [50] = 2, 3, [3] = 4};
    CHECK(sparse[2] == 0 && sparse[3] == 4 && sparse[51] == 3 && sparse[99] == 0);
    int calls = 0, ranged[80] = {[1 ... 70] = ++calls, [5] = 9};
    CHECK(calls == 1 && ranged[0] == 0 && ranged[4] == 1 && ranged[5] == 9 && ranged[70] == 1 && ranged[71] == 0);
    for (int round = 0; round < 2; round++) {
        short table[20] = {1, -2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17};
        CHECK(table[1] == -2 && table[16] == 17 && table[19] == 0);
        table[1] = table[19] = n;
    }
    char exact[3] = "xyz";
    double scalar = {n}, *literal = &(double){2.5};
    CHECK(exact[2] == 'z' && scalar == 7 && *literal == 2.5 && (int){n}++ == 7);

    struct point p = {1, 2, 3};
    p = (struct point){p.y, p.tag, p.x};
    CHECK(p.tag == 3 && p.x == 1 && p.y == 2);
}

int main(void) {
    soil();
    run(OPAQUE(7));
}
