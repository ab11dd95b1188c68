// skip: wasm32
#include "../support/check.h"
#include <setjmp.h>

static jmp_buf back;
static __attribute__((noinline)) void fail(int code) { longjmp(back, code); }

int main(void) {
    volatile int tries = 0;
    int unchanged = OPAQUE(41), array[unchanged];
    array[40] = 5;
    switch (setjmp(back)) {
    case 0: tries++, fail(2);
    case 2: tries += 10, fail(0);
    }
    CHECK(tries == 11 && unchanged == 41 && array[40] == 5);
}
