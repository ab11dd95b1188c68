// flags: -fmacro-prefix-map=what-tools=mapped
// targets: x86_64
// prints: mapped-see.c mapped-see.c
// x86_64 has: .ident "version 1"
// x86_64 has: .persistent
// ir has: allocates 1 * 0
#include <stdio.h>
#ident "version 1"

__attribute__((persistent)) int boots = 1;

typedef void *allocator(int, int) __attribute__((alloc_size(2, 1)));
allocator allocate __attribute__((weak));

int main(void) {
    printf("%s %s\n", __FILE__, __builtin_FILE());
    return allocate && allocate(1, 2);
}
