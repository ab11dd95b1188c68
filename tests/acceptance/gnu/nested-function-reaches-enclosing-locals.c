// A nested function reads and writes the locals of the functions around it, and can jump to their declared labels.
// targets: x86_64 aarch64
#include <stdio.h>

static int first_negative(const int *values, int count) {
    __label__ found;
    int index;
    void check(int value) {
        if (value < 0)
            goto found;
    }
    for (index = 0; index < count; index++)
        check(values[index]);
    return -1;
found:
    return index;
}

int main(void) {
    int base = 3, calls = 0;
    int add_base(int value) {
        calls++;
        return value + base;
    }
    printf("%d\n", add_base(4));
    base = 10;
    printf("%d\n", add_base(4));
    printf("calls %d\n", calls);
    printf("index %d\n", first_negative((int[]){4, 0, -2, 9}, 4));
}
