// The distance between two pointers into one object may index another.
// ir lacks: 424242
#include "../support/check.h"
#include <string.h>

APART void mark_room_left(char *marks, const char *text) {
    char buffer[8];
    strcpy(buffer, text);
    marks[buffer + sizeof buffer - strchr(buffer, 'x')] = 1;
}
APART int mark_position(char *restrict cursor, char *start, char *marks) {
    marks[2] = 0;
    marks[cursor - start] = 1;
    return marks[2];
}
APART int steps_back(int *restrict end, long count, int *other) {
    *other = 1;
    *(end - count) = 2;
    return *other != 1 ? 424242 : 0;
}
int main(void) {
    char marks[16] = {0}, text[4];
    int words[2], other;
    mark_room_left(marks, OPAQUE(&"abx"[0]));
    CHECK(marks[6] == 1);
    CHECK(mark_position(text + 2, text, marks) == 1);
    CHECK(steps_back(words + 2, OPAQUE(1), &other) == 0);
    return 0;
}
