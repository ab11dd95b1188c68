// skip: wasm32
// flags: -fPIC -pthread
// prints: 6 1
// prints: 7 10
#include <pthread.h>
#include <stdio.h>

_Thread_local int exported = 5;
static _Thread_local long zeros[4];

static void *report(void *step) {
    exported += (long)step;
    zeros[3] += (long)step;
    printf("%d %ld\n", exported, zeros[3] + zeros[0]);
    return 0;
}

int main(void) {
    pthread_t thread;
    zeros[0] = 8;
    pthread_create(&thread, 0, report, (void *)1);
    pthread_join(thread, 0);
    report((void *)2);
}
