// Memory from alloca overlaps neither the arguments of later calls nor the spilled values.
// prints: 28 171
#include <stdio.h>
#include <string.h>

__attribute__((noinline)) static long seven(long a, long b, long c, long d, long e, long f, long g) {
    return a + b + c + d + e + f + g;
}

long (*volatile sum)(long, long, long, long, long, long, long) = seven;
volatile long source[9] = {15, 16, 17, 18, 19, 20, 21, 22, 23};
volatile size_t size = 32;

int main(void) {
    long a = source[0], b = source[1], c = source[2], d = source[3], e = source[4];
    long f = source[5], g = source[6], h = source[7], i = source[8];
    size_t bytes = size;
    char *volatile room = __builtin_alloca(bytes);
    memset(room, 0x55, bytes);
    long total = sum(1, 2, 3, 4, 5, 6, 7);
    printf("%ld %ld\n", total, a + b + c + d + e + f + g + h + i);
    return 0;
}
