// The level decides which last arrays have their indices checked.
// flags: -fstrict-flex-arrays=1 -fsanitize=bounds -w
// targets: x86_64
// stderr: index 3 out of bounds for type 'char
// prints: done
#include <stdio.h>
#include <stdlib.h>

struct sized { int head; char tail[2]; };

int main(void) {
    struct sized *sized = malloc(32);
    volatile int index = 3;
    sized->tail[index] = 1;
    puts("done");
}
