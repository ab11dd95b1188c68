// A strict dialect leaves to the program the names that its library does not have.
// flags: -std=c11
// levels: -O0 -O2
#include "../support/check.h"

int ffs(int);

// A compound literal that is not `const` may have changed.
static char *const text = (char[]){"four"};

int main(void) {
    CHECK(ffs(1) == -1);
    text[2] = 0;
    CHECK(__builtin_strlen(text) == 2);
    return 0;
}

int ffs(int word) { return -word; }
