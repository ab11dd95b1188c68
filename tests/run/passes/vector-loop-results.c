// What vector loops leave behind besides arrays, where random loops do not reach. All floats are small whole numbers.
// flags: -ffast-math -fwrapv
// prints: 27511a7f
#include <stdio.h>
#define KERNEL __attribute__((noinline))
#define EACH for (int i = 0; i < n; i++)
enum { SIZE = 400 };
struct mixed { short low, high; int wide; };

KERNEL float dot(float *a, float *b, int n) { float sum = 1; EACH sum += a[i] * b[i]; return sum; }
KERNEL double debit(float *a, int n) { double sum = 1; EACH if (a[i] > 2) sum -= a[i]; return sum; }
KERNEL void accumulate(int *sum, int *a, int n) { EACH *sum += a[i]; }
KERNEL void keep_last(int *last, int *a, int *b, int n) { EACH a[i] = b[i] * 3, *last = a[i] + i; }
KERNEL void fill(struct mixed *to, int *a, int n) { EACH to[i].low = a[i], to[i].high = -a[i], to[i].wide = a[i] * 70000; }

KERNEL int *greatest(int *a, int n) {
    int *where = a, most = *a;
    for (int *p = a; p < a + n; p++)
        if (*p > most) most = *p, where = p;
    return where;
}

KERNEL void reverse(int *a, int n) {
    for (int i = 0; i < n / 2; i++) {
        int first = a[i];
        a[i] = a[n - 1 - i];
        a[n - 1 - i] = first;
    }
}

KERNEL void multiply(unsigned n, int *c, int *a, int *b) {
    for (unsigned i = 0; i < n; i++)
        for (unsigned j = 0; j < n; j++)
            for (unsigned k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

float a[SIZE], b[SIZE];
int x[SIZE], y[SIZE], z[SIZE];
struct mixed records[SIZE];

int main(void) {
    unsigned hash = 0;
    for (int n = 0; n < 100; n += 7) {
        for (int i = 0; i < SIZE; i++)
            a[i] = (i * 7 + n) % 5, b[i] = i % 3, x[i] = (i * 37 + n) % 91, y[i] = i, z[i] = 1;
        int sum = 5;
        // In one call of each pair, the arrays overlap.
        accumulate(&sum, x, n), accumulate(x + n / 2, x, n);
        keep_last(y + n / 3, y, x, n), keep_last(z, y + 1, x, n);
        multiply(n / 5, z, x, y), multiply(n / 5, x, x, y);
        reverse(x, n);
        fill(records, x, n);
        hash = hash * 31 + (int)dot(a, b, n) + (int)debit(a, n) + sum + (greatest(y, n) - y);
        for (int i = 0; i < SIZE; i++)
            hash = hash * 3 + x[i] + y[i] + z[i] + records[i].low + records[i].high * 3 + records[i].wide;
    }
    printf("%x\n", hash);
}
