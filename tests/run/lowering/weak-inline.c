// A body that is only for inlining defines no symbol, even if the function is declared weak.
// skip: wasm32
#include "../support/check.h"

extern inline __attribute__((gnu_inline)) int absent(int n) { return n + 1; }
#pragma weak absent

int main(void) {
    int (*volatile address)(int) = absent;
    CHECK(address == 0);
}
