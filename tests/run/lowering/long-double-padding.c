// The six bytes after an x87 number never carry what the stack held before.
// targets: x86_64
#include "../support/check.h"
#include <string.h>

struct wrapped { long double value; };
static _Alignas(16) unsigned char out[32];

APART void soil(void) {
    volatile unsigned char secret[1024];
    for (unsigned i = 0; i < sizeof secret; i++)
        secret[i] = 0xaa;
}
APART void product(long double x) { *(long double *)out = x * 2; }
APART void complex_sum(long double x) { *(_Complex long double *)out = __builtin_complex(x * 2, x * 3) + 1; }
APART struct wrapped wrap(long double x) { return (struct wrapped){x * 2}; }
APART void result(long double x) { *(struct wrapped *)out = wrap(x); }
APART void keep(long double x) { memcpy(out, &x, sizeof x); }
APART void argument(long double x) { keep(x * 2); }

int main(void) {
    void (*volatile writers[])(long double) = {product, complex_sum, result, argument};
    for (int i = 0; i < 4; i++) {
        soil();
        writers[i](3);
        CHECK(out[9] == 0x40 && !memchr(out, 0xaa, sizeof out));
    }
}
