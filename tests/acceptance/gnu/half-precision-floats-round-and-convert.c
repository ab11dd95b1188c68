// _Float16 is IEEE binary16: it is stored in two bytes, rounds to nearest even, and can be passed and returned.
// targets: x86_64 aarch64
#include <stdio.h>
#include <string.h>

static volatile double inputs[] = {1, -2.5, 0.1, 2049, 2051, 65504, 70000, 6e-8};

__attribute__((noinline)) _Float16 add(_Float16 left, _Float16 right) { return left + right; }

static unsigned bits_of(_Float16 value) {
    unsigned short bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

int main(void) {
    printf("size %zu, digits %d\n", sizeof(_Float16), __FLT16_MANT_DIG__);
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        _Float16 half = inputs[i];
        printf("%04x %g\n", bits_of(half), (double)half);
    }
    printf("sum %g\n", (double)add(1.5f16, 0.25f16));
    printf("rounded sum %d\n", (int)add(2048, 1));
}
