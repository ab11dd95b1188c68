// A function that is not optimized is still fortified, like the rest of its unit.
// flags: -D_FORTIFY_SOURCE=2 -w
// levels: -O1 -O2
// targets: x86_64 aarch64
// status: 134
// stderr: buffer overflow detected
// prints: fits
#include <stdio.h>
#include <string.h>

static const char *volatile text = "fits";
char name[8];

__attribute__((optimize("O0"))) static void copy(void) {
    for (int round = 0; round < 2; round++)
        strcpy(name, text);
}

int main(void) {
    copy();
    puts(name);
    fflush(stdout);
    text = "0123456789abcdef";
    copy();
}
