// An inlined function gives back its variable-length array when it returns.
#include "../support/check.h"

static inline __attribute__((always_inline)) int last_of(int size) {
    volatile char bytes[size];
    bytes[size - 1] = 1;
    return bytes[size - 1];
}
int main(void) {
    int total = 0;
    for (int i = 0; i < 20000; i++) total += last_of(OPAQUE(4000));
    CHECK(total == 20000);
    return 0;
}
