// An ifunc symbol stands for the function that its resolver returns, in calls and when its address is taken.
// targets: x86_64 aarch64
#include <stdio.h>

static int portable(int value) { return value + 1; }
static int quick(int value) { return value * 2; }

static volatile int has_quick = 1;

static int (*choose(void))(int) { return has_quick ? quick : portable; }

int work(int value) __attribute__((ifunc("choose")));

int main(void) {
    int (*volatile pointer)(int) = work;
    printf("%d %d\n", work(10), pointer(21));
}
