// With -fno-builtin-NAME, a call on constants goes to the program's own function.
// flags: -fno-builtin-toascii
// levels: -O0 -O2
#include "../support/check.h"

int toascii(int);

int main(void) {
    CHECK(toascii(200) == -1 && __builtin_toascii(200) == 72);
    return 0;
}

int toascii(int c) { return -1; }
