// The interpreter follows a jump out of a nested function, and stops at a trampoline.
// targets: interpret
// prints: 2
// status: 1
// stderr: runs no trampolines
#include <stdio.h>

int main(void) {
    __label__ out;
    int count = 1;
    void leave(void) {
        count++;
        goto out;
    }
    leave();
    return 2;
out:
    printf("%d\n", count);
    void (*volatile pointer)(void) = leave;
    pointer();
}
