// skip: wasm32
#include "../support/check.h"
#include <setjmp.h>

static jmp_buf back;
static __attribute__((noinline)) void fail(int code) { longjmp(back, code); }

static void *words[5];
static __attribute__((noinline)) void fail_by_builtin(void) { __builtin_longjmp(words, 1); }

int main(void) {
    volatile int tries = 0;
    int unchanged = OPAQUE(41), array[unchanged];
    array[40] = 5;
    switch (setjmp(back)) {
    case 0: tries++, fail(2);
    case 2: tries += 10, fail(0);
    }
    CHECK(tries == 11 && unchanged == 41 && array[40] == 5);

    if (!__builtin_setjmp(words)) tries++, fail_by_builtin();
    CHECK(tries == 12);
}
