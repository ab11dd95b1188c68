// The address of a nested function that needs its parent's frame is that of a trampoline.
// targets: x86_64 aarch64
// x86_64 has: .note.GNU-stack,"x"
// aarch64 has: .note.GNU-stack,"x"
#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>

struct big { long words[6]; };

// Knuth's "man or boy" test.
static int man_or_boy(int k, int x1(void), int x2(void), int x3(void), int x4(void), int x5(void)) {
    int b(void) { return man_or_boy(--k, b, x1, x2, x3, x4); }
    return k <= 0 ? x4() + x5() : b();
}

static int zero(void) { return 0; }
static int one(void) { return 1; }
static int minus_one(void) { return -1; }

static void every_register(long extra) {
    struct big spread(long a, long b, long c, long d, long e, long f, long g, long h, long i, double x) {
        return (struct big){{a + b + c + d + e + f + g + h + i, x, extra}};
    }
    double sum(int count, ...) {
        va_list list;
        va_start(list, count);
        double total = extra;
        while (count--)
            total += va_arg(list, double);
        va_end(list);
        return total;
    }
    __typeof__(spread) *volatile to_spread = spread;
    __typeof__(sum) *volatile to_sum = sum;
    struct big result = to_spread(1, 2, 3, 4, 5, 6, 7, 8, 9, 10.0);
    assert(result.words[0] == 45 && result.words[1] == 10 && result.words[2] == extra);
    assert(to_sum(2, 0.5, 1.5) == extra + 2 && sum(1, 1.0) == extra + 1);
}

// The optimizer sees where the pointer comes from, and must still keep the trampoline and the variable.
static int through_a_known_pointer(int start) {
    int count = start;
    void add(int step) { count += step; }
    void (*pointer)(int) = add;
    pointer(1);
    pointer(20);
    return count;
}

static int taken_further_in(int direction) {
    int values[] = {2, 9, 4};
    int compare(const void *a, const void *b) { return direction * (*(const int *)a - *(const int *)b); }
    void *sort(void) {
        void deeper(void) { qsort(values, 3, sizeof *values, compare); }
        deeper();
        return compare;
    }
    assert(sort() == (void *)compare);
    return values[0];
}

int main(void) {
    assert(man_or_boy(10, one, minus_one, minus_one, one, zero) == -67);
    every_register(77);
    assert(through_a_known_pointer(300) == 321);
    assert(taken_further_in(1) == 2 && taken_further_in(-1) == 9);
}
