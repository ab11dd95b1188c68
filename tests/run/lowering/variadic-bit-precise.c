// A wide `_BitInt` keeps its type among variadic arguments, while a wide bit-field becomes an `__int128`.
// targets: x86_64 aarch64 wasm32 interpret
#include "../support/check.h"
#include <stdarg.h>

struct { __int128 field : 100; } record = {5};

// After the one argument that is left over from the registers, a 16-byte alignment would skip a word.
APART int read_both(int skipped, ...) {
    va_list list;
    va_start(list, skipped);
    while (skipped--) va_arg(list, int);
    int sum = va_arg(list, _BitInt(100));
    sum += va_arg(list, __int128);
    sum += va_arg(list, int);
    sum += va_arg(list, __int128);
    va_end(list);
    return sum;
}
int main(void) {
    CHECK(read_both(6, 0, 0, 0, 0, 0, 0, (_BitInt(100))300, record.field, 0, record.field + 15) == 325);
    CHECK(read_both(1, 0, (_BitInt(100))300, record.field, 0, record.field + 15) == 325);
    return 0;
}
