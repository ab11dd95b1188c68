// Casts between pointers and integers are instructions.
// prints: 1 2 3 4 6
// ir has: ptrtoint
// ir has: inttoptr
#include <stdint.h>
#include <stdio.h>

int *aligned_up(void *start) { return (int *)(((uintptr_t)start + 3) & -(uintptr_t)4); }

int main(void) {
    int numbers[] = {1, 2, 3, 4, 5, 6};
    volatile int one = 1;
    int *_Atomic shared = numbers + 5;
    int *plain = numbers;
    shared -= 2;
    int *third = __atomic_add_fetch(&plain, 2 * sizeof(int), __ATOMIC_RELAXED);
    int *last = (int *)(uintptr_t)&numbers[5];
    printf("%d %d %d %d %d\n", *aligned_up(numbers), one[numbers], *third, *shared, *last);
}
