// Vectors of every size, lane by lane.
#include "../support/check.h"
typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(8)));
typedef short many __attribute__((vector_size(256)));

static __attribute__((noinline)) floats scaled(floats v, bytes by) { return v * (float)by[7]; }

int main(void) {
    ints a = {1, -2, 3, OPAQUE(4)}, b = a * a - 1, less = a < b;
    CHECK(b[0] == 0 && b[1] == 3 && b[OPAQUE(3)] == 15 && less[0] == 0 && less[1] == -1 && (-a)[1] == 2 && (a >> 1)[1] == -1);
    a[OPAQUE(2)] = 7, a += b;
    CHECK(a[2] == 15 && a[3] == 19);

    bytes small = {200, 0, 0, 0, 0, 0, 0, 2};
    CHECK((small + small)[0] == 144 && (unsigned long long)small == 0x02000000000000c8 && ((bytes)OPAQUE(0x500ull))[1] == 5);
    floats f = scaled(__builtin_convertvector(b, floats), small);
    CHECK(f[3] == 30 && ((ints)f)[1] == 0x40c00000);
    CHECK(__builtin_shuffle(a, b, (ints){7, 0, 10, 5})[2] == 15 && __builtin_shufflevector(a, b, 5, 3)[0] == 3);

    many m = {0};
    m[100] = 6;
    m = (m + 1) << 2;
    CHECK(m[0] == 4 && m[100] == 28 && m[127] == 4);
}
