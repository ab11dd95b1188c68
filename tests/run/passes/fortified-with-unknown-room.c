// Where the room is unknown, a fortified call is a call of the plain function.
// flags: -D_FORTIFY_SOURCE=2
// levels: -O1 -O2
// targets: x86_64 aarch64
// x86_64 lacks: _chk
// prints: abcd
#include <stdio.h>
#include <string.h>

__attribute__((noipa)) static void join(char *to, const char *from, size_t size, const char *more) {
    memcpy(to, from, size);
    strcat(to, more);
}

int main(void) {
    char text[8];
    join(text, "ab", 3, "cd");
    puts(text);
}
