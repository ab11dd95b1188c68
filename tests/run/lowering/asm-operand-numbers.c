// `%z` takes its suffix from the object, and the hidden input of a "+" operand has a number of its own.
// targets: x86_64
#include "../support/check.h"

int main(void) {
    short pair[2] = {-1, 5};
    int value = 21;
    __asm__("inc%z0 %0" : "+m"(pair[0]));
    __asm__("addl %1, %0" : "+r"(value));
    CHECK(pair[0] == 0 && pair[1] == 5 && value == 42);
}
