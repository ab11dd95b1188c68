// With -mcx16, the __sync compare-and-swap builtins work on 16 bytes without libatomic, and a macro says so.
// targets: x86_64
// flags: -mcx16
#include <stdio.h>

#ifndef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_16
#error "-mcx16 does not announce the 16-byte swap"
#endif

static __int128 cell = 5;

int main(void) {
    printf("%d\n", __sync_bool_compare_and_swap(&cell, 5, (__int128)7 << 64));
    printf("%d\n", __sync_bool_compare_and_swap(&cell, 0, 1));
    __int128 old = __sync_val_compare_and_swap(&cell, (__int128)7 << 64, 9);
    printf("old %d:%d, new %d:%d\n", (int)(old >> 64), (int)old, (int)(cell >> 64), (int)cell);
}
