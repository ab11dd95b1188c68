// Room whose size would take the stack pointer round the address space ends at the guard.
// flags: -fstack-clash-protection
// targets: x86_64 aarch64
#include "support/check.h"
#include "support/child.h"
#include <signal.h>

static volatile size_t size;
static void *volatile address;

static void allocate(void) {
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    address = __builtin_alloca(size);
    _exit(0);
}

int main(void) {
    size = 20000;
    CHECK(status_of(allocate) == 0);
    size = -64;
    CHECK(status_of(allocate) == 128 + SIGSEGV);
    size = 1ul << 63;
    CHECK(status_of(allocate) == 128 + SIGSEGV);
    size = 1ul << 50;
    CHECK(status_of(allocate) == 128 + SIGSEGV);
}
