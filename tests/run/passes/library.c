// Calls to the C library with known arguments need no call.
// ir lacks: = strlen(
// ir lacks: = memcmp(
// ir lacks: = memmove(
// ir lacks: = strcpy(
#include "../support/check.h"

#include <string.h>
APART int order(const char *a, const char *b) { return memcmp(a, b, 4); }
APART void shift(char *p) { memmove(p + 1, p, 11); }
int main(void) {
    static const char name[16] = "abc";
    char text[16];
    CHECK(strlen(name + 1) == 2 && strcmp(name, "abd") < 0 && memcmp(name, "abc\0", 5) == 0);
    CHECK(order("ab\xffz", "abca") > 0 && order("abcd", "abce") < 0 && order("abcd", "abcd") == 0);
    shift(strcpy(text, "0123456789ab"));
    CHECK(text[1] == 48 && text[9] == 56 && text[11] == 97 && text[12] == 0);
    return 0;
}
