// Conditions as branches and as values, and code that cannot run.
#include "../support/check.h"
void never_defined(void);

static int trace;
static int step(int digit, int result) { return trace = trace * 10 + digit, result; }

static int into_dead_code(int n) {
    if (n) goto inside;
    return -1;
    while (n < 10) {
        n += 2;
    inside:
        n++;
    }
    return n;
}

static int into_dead_arm(int n) {
    switch (n) {
        if (0) {
    case 1:
            return 10;
        } else
            do {
    case 2:
                n += 5;
            } while (n < 15);
    }
    return n;
}

int main(void) {
    CHECK((step(1, 0) && step(2, 1)) == 0 && (step(3, 7) || step(4, 0)) == 1 && trace == 13);
    trace = 0;
    CHECK(!(step(1, 1) && step(2, 0)) + (step(3, 0) || step(4, 9)) == 2 && trace == 1234);
    trace = 0;
    if ((step(1, 0), step(2, 1)) ? step(3, 0) : step(4, 1)) trace = -1;
    CHECK(trace == 123 && (step(4, 6) ?: step(5, 7)) == 6 && trace == 1234);
    CHECK(__builtin_expect(OPAQUE(5), 0) == 5 && !(char)OPAQUE(256) && !!OPAQUE(1LL << 32));

    double nan = OPAQUE(__builtin_nan(""));
    CHECK(!(nan < 1) && !(nan >= 1) && nan != nan && !nan == 0 && (nan != 0) == 1 && (nan ? 1 : 0));

    if (sizeof(int) == 3 || (0 && OPAQUE(1))) never_defined();
    switch (sizeof(short)) {
    case 1: never_defined();
    case 2: break;
    default: never_defined();
    }
    while (0) never_defined();
    1 ? (void)0 : never_defined();
    CHECK(into_dead_code(1) == 11 && into_dead_code(0) == -1);
    CHECK(into_dead_arm(1) == 10 && into_dead_arm(2) == 17 && into_dead_arm(3) == 3);
}
