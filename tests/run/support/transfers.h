/* Every way in which control leaves straight-line code, for the options that protect them. */
#include "check.h"
#include <setjmp.h>

static jmp_buf place;

APART static int add_one(int value) { return value + 1; }
APART static int last_call(int (*function)(int), int value) { return function(value); }
APART static void jump_back(void) { longjmp(place, 1); }
APART static void *caller(void) { return __builtin_return_address(0); }

APART static int choose(int value) {
    switch (value) {
    case 0: return add_one(4);
    case 1: return add_one(value) * 3;
    case 2: return last_call(add_one, 8) + 1;
    case 3: return OPAQUE(12);
    case 4: return add_one(add_one(value)) - 9;
    case 5: return OPAQUE(value) << 4;
    }
    return -1;
}

APART static int interpret(const char *code) {
    static void *const handlers[] = {&&stop, &&increment, &&twice};
    volatile int total = 0;
    goto *handlers[(int)*code++];
increment:
    total += 1;
    goto *handlers[(int)*code++];
twice:
    total *= 2;
    goto *handlers[(int)*code++];
stop:
    return total;
}

int main(void) {
    CHECK(last_call(OPAQUE(&add_one), 1) == 2);
    CHECK(choose(OPAQUE(2)) == 10 && choose(OPAQUE(5)) == 80 && choose(OPAQUE(6)) == -1);
    CHECK(interpret("\1\2\1\2") == 6);
    CHECK((unsigned long)((char *)caller() - (char *)main) < 4096);
    if (!setjmp(place))
        jump_back();
    puts("done");
}
