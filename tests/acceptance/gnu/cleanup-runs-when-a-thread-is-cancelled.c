// With -fexceptions, cancelling a thread runs the cleanups of its frames, innermost first.
// targets: x86_64 aarch64
// flags: -fexceptions -pthread
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static void release(const char **name) { printf("released %s\n", *name); }

static void wait_for_work(void) {
    __attribute__((cleanup(release))) const char *buffer = "buffer";
    for (;;)
        pause();
}

static void *worker(void *unused) {
    __attribute__((cleanup(release))) const char *file = "file";
    __attribute__((cleanup(release))) const char *lock = "lock";
    wait_for_work();
    return unused;
}

int main(void) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    puts(result == PTHREAD_CANCELED ? "cancelled" : "returned");
}
