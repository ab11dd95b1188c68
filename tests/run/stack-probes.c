// A frame or an array that would jump the stack's guard stops at the guard instead.
// flags: -fstack-clash-protection -pthread
// targets: aarch64
// prints: stopped twice
#include "support/check.h"
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

enum { GUARD = 1 << 16, STACK = 1 << 18, JUMP = 2 * STACK };

static sigjmp_buf escape;
static int stops;

static void stop(int signal) { siglongjmp(escape, signal); }

APART static void fixed(void) {
    volatile char bytes[JUMP];
    bytes[0] = 1;
}

APART static void variable(int size) {
    volatile char bytes[size];
    bytes[0] = 1;
}

static void *run(void *memory) {
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = GUARD}, 0);
    variable(OPAQUE(20000));
    if (sigsetjmp(escape, 1)) stops++;
    else fixed();
    if (sigsetjmp(escape, 1)) stops++;
    else variable(OPAQUE(JUMP));
    return 0;
}

int main(void) {
    char *memory = mmap(0, JUMP + GUARD + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + JUMP, GUARD, PROT_NONE);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = stop, .sa_flags = SA_ONSTACK}, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, memory + JUMP + GUARD, STACK);
    pthread_t thread;
    pthread_create(&thread, &attributes, run, memory);
    pthread_join(thread, 0);
    if (stops == 2) puts("stopped twice");
}
