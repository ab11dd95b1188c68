// The interpreter has the functions that _FORTIFY_SOURCE calls.
// targets: x86_64 interpret
// flags: -D_FORTIFY_SOURCE=2
// levels: -O2
// prints: left-12 left-12!
#include <stdio.h>
#include <string.h>

static volatile size_t four = 4;
static const char *volatile mark = "!?";

int main(void) {
    char first[8], second[16];
    memset(first, 0, four + 4);
    memcpy(first, "left", four);
    snprintf(second, four + 12, "%s-%d", first, 12);
    strcpy(first, second);
    sprintf(second, "%s", first);
    strncat(second, mark, four - 3);
    fprintf(stdout, "%s ", first);
    printf("%s\n", second);
}
