// A store goes if every path overwrites it first, and only then.
// ir lacks: 424242
#include "../support/check.h"

int seen, global;
APART void look(void) { seen = global; }
APART void overwritten(int *p, int which) {
    int unread[8];
    unread[which] = 424242;
    *p = 424242;
    if (which) *p = 1; else *p = 2;
}
APART void read_by_callee(void) { global = 3; look(); global = 4; }
APART void one_path_only(int *p, int which) { *p = 5; if (which) *p = 6; }
APART void next_turn_is_elsewhere(int *p, int turns) { do { p[0] = 7; p++; p[0] = 8; } while (--turns); }
int main(void) {
    int a[3];
    overwritten(a, 1), read_by_callee(), one_path_only(a + 1, 0);
    CHECK(a[0] == 1 && seen == 3 && a[1] == 5);
    next_turn_is_elsewhere(a, 2);
    CHECK(a[1] == 7 && a[2] == 8);
    return 0;
}
