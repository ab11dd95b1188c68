// flags: -ftrapv
// targets: x86_64 aarch64
#include "../support/check.h"
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

static sigjmp_buf back;
static void caught(int signal) { siglongjmp(back, signal); }

#define TRAPS(expected, ...)                                                                                           \
    if (sigsetjmp(back, 1) == 0) {                                                                                     \
        (void)OPAQUE(__VA_ARGS__);                                                                                     \
        CHECK(!expected);                                                                                              \
    } else                                                                                                             \
        CHECK(expected)

int main(void) {
    static volatile int most = INT_MAX, least = INT_MIN;
    static volatile long most_long = LONG_MAX;
    static volatile short narrow = SHRT_MAX;
    signal(SIGABRT, caught);
    TRAPS(1, most + 1);
    TRAPS(1, least - 1);
    TRAPS(1, most * 2);
    TRAPS(1, -least);
    TRAPS(1, abs(least));
    TRAPS(1, most_long++);
    TRAPS(1, most_long * -2);
    TRAPS(1, ((__int128)most_long << 64) * 2);
    TRAPS(0, most + least + -most + abs(-most));
    TRAPS(0, most + 1u);
    TRAPS(0, narrow++);
}
