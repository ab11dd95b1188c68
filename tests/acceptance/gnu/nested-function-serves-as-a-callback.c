// The address of a nested function is an ordinary function pointer while the enclosing call lasts.
// targets: x86_64 aarch64
#include <stdio.h>
#include <stdlib.h>

static void print_sorted(int direction) {
    int values[] = {2, 9, 4, 7};
    int compare(const void *left, const void *right) { return direction * (*(const int *)left - *(const int *)right); }
    qsort(values, 4, sizeof *values, compare);
    printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]);
}

int main(void) {
    print_sorted(1);
    print_sorted(-1);
}
