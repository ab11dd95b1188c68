// Each operator on vectors of 4 to 128 bytes gives what it gives on their lanes.
// prints: done
// levels: -O0 -O2
#include <stdio.h>

#define VECTOR(element, lanes) element __attribute__((vector_size(sizeof(element) * (lanes))))
#define EACH(lanes, holds) \
    for (int i = 0; i < lanes; i++) \
        if (!(holds)) \
            printf("%s: %s in lane %d\n", __func__, #holds, i)

static volatile int seed = 3;

#define INTEGERS(name, element, lanes) \
    static void name(void) { \
        typedef VECTOR(element, lanes) V; \
        V a, b, counts; \
        for (int i = 0; i < lanes; i++) \
            a[i] = (i - 2) * 37 * seed, b[i] = 11 - i * 2 * seed, counts[i] = (i + seed) % 7; \
        V mixed = (a + b) * b - (~a & b), up = a << counts, down = a >> counts, shifted = a >> seed, less = (V)(a < b); \
        EACH(lanes, mixed[i] == (element)((a[i] + b[i]) * b[i] - (~a[i] & b[i]))); \
        EACH(lanes, up[i] == (element)(a[i] * (1 << counts[i])) && down[i] == a[i] >> counts[i]); \
        EACH(lanes, shifted[i] == a[i] >> seed && less[i] == (element)-(a[i] < b[i])); \
        V one = __builtin_shuffle(a, b), two = __builtin_shuffle(a, counts, b); \
        EACH(lanes, one[i] == a[b[i] & (lanes - 1)]); \
        EACH(lanes, two[i] == (b[i] & lanes ? counts : a)[b[i] & (lanes - 1)]); \
        VECTOR(float, lanes) floats = __builtin_convertvector(a, VECTOR(float, lanes)); \
        VECTOR(short, lanes) shorts = __builtin_convertvector(a, VECTOR(short, lanes)); \
        EACH(lanes, floats[i] == (float)a[i] && shorts[i] == (short)a[i]); \
    }

#define FLOATS(name, element, lanes) \
    static void name(void) { \
        VECTOR(element, lanes) a, b; \
        for (int i = 0; i < lanes; i++) \
            a[i] = i * 2.5f + seed, b[i] = 1 << i % seed; \
        __auto_type mixed = -a / b + a * 2; \
        EACH(lanes, mixed[i] == -a[i] / b[i] + a[i] * 2); \
        VECTOR(unsigned char, lanes) bytes = __builtin_convertvector(a, VECTOR(unsigned char, lanes)); \
        VECTOR(double, lanes) doubles = __builtin_convertvector(a, VECTOR(double, lanes)); \
        EACH(lanes, bytes[i] == (unsigned char)a[i] && doubles[i] == a[i]); \
        __auto_type pair = __builtin_shufflevector(a, b, 2 * lanes - 1, 0); \
        __auto_type more = __builtin_shufflevector(pair, a, 1, 0, 3, 2); \
        EACH(1, more[0] == a[0] && more[1] == b[lanes - 1] && more[2] == a[1] && more[3] == a[0]); \
    }

INTEGERS(bytes_4, signed char, 4)
INTEGERS(shorts_4, short, 4)
INTEGERS(ints_2, unsigned, 2)
INTEGERS(ints_8, int, 8)
INTEGERS(longs_8, unsigned long long, 8)
INTEGERS(ints_32, int, 32)
FLOATS(floats_2, float, 2)
FLOATS(floats_16, float, 16)
FLOATS(doubles_4, double, 4)

int main(void) {
    bytes_4(), shorts_4(), ints_2(), ints_8(), longs_8(), ints_32();
    floats_2(), floats_16(), doubles_4();
    puts("done");
}
