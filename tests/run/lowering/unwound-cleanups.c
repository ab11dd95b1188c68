// Cleanups run, innermost first, when the end of a thread unwinds through their frames.
// flags: -fexceptions -pthread
// targets: x86_64 aarch64
// prints: c b handler a joined
#include <pthread.h>
#include <stdio.h>

static void say(const char **word) { printf("%s ", *word); }
static void handler(void *word) { printf("%s ", (char *)word); }
#define GUARD(name) const char *name __attribute__((cleanup(say))) = #name

static void leave(void) { pthread_exit(NULL); }
static void (*volatile action)(void) = leave;

static void inner(void) {
    GUARD(b);
    {
        GUARD(c);
        action();
    }
    GUARD(never);
}

static void *start(void *unused) {
    GUARD(a);
    pthread_cleanup_push(handler, "handler");
    inner();
    pthread_cleanup_pop(0);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, start, NULL);
    pthread_join(thread, NULL);
    puts("joined");
}
