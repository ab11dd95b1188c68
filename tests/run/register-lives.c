// Variables may share a register only if no jump can make their lives overlap.
// prints: 36 1059 321 9
#include <stdio.h>

static int identity(int n) { return n; }

static int carried_around_a_loop(int n) {
    int sum = 0, previous;
    for (int i = 0; i < n; i++) {
        int noise = identity(i) * 3;
        sum += noise + noise + noise - 9 * i;
        if (i > 0) sum += previous;
        previous = i;
        int more = identity(1);
        sum += more + more + more + more - 4;
    }
    return sum;
}

static int entered_in_the_middle(int n) {
    int total = 0, kept;
    goto start;
again:
    kept = n * 2;
middle:
    total += kept;
    for (int j = 0; j < 3; j++) total += j + j - j;
    if (--n > 0) goto again;
    return total;
start:
    kept = 1000;
    for (int k = 0; k < 2; k++) total += k + k - k - k;
    goto middle;
}

static int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }
static int rotated(int a, int b, int c) { return digits(c, b, a); }

static int around_fixed_registers(int a, int b, unsigned c) { return (a + 1) * ((b + 2) / (a - 1)) - (1 << (c % 3)) + (b >> c); }

int main(void) {
    printf("%d %d %d %d\n", carried_around_a_loop(10), entered_in_the_middle(7) - 4, rotated(1, 2, 3),
           around_fixed_registers(3, 4, 2));
}
