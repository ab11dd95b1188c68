// targets: x86_64 interpret
// prints: 120 5
// prints: 6 10 20 1 4950 named
// x86_64 has: factorial.arch_x86_64_v3:
// x86_64 has: gnu_indirect_function
// x86_64 has: popcnt
#include <stdarg.h>
#include <stdio.h>

#define CLONES __attribute__((target_clones("sse4.2,avx2", "default", "arch=x86-64-v3")))

CLONES static int factorial(int n, int *calls) {
    static int count;
    *calls = ++count;
    return n > 1 ? n * factorial(n - 1, calls) : 1;
}

CLONES int add(int count, ...);
int add(int count, ...) {
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count--)
        total += va_arg(list, int);
    va_end(list);
    return total;
}

CLONES int jump(int n) {
    void *labels[] = {&&ten, &&twenty, &&ten, &&ten, &&ten, &&ten, &&ten, &&ten, &&ten, &&ten};
    goto *labels[n];
ten:
    return 10;
twenty:
    return 20;
}

CLONES int sum(const int *numbers, int count) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += numbers[i];
    return total;
}

CLONES __attribute__((const)) int ones(unsigned n) { return __builtin_popcount(n); }
CLONES static inline const char *named(void) { return __func__; }

int (*volatile pointer)(int) = jump;

int main(void) {
    int calls, numbers[100];
    for (int i = 0; i < 100; i++)
        numbers[i] = i;
    int product = factorial(5, &calls);
    printf("%d %d\n", product, calls);
    printf("%d %d %d %d %d %s\n", add(3, 1, 2, 3), jump(0), pointer(1), pointer == jump, sum(numbers, 100), named());
    return ones(0xf0f) - 8;
}
