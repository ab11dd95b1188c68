// Equal blocks merge, and a load that sinks does not pass a store.
#include "../support/check.h"

int history;
APART int report(int code) { return history = history * 10 + code; }
APART int checks(int a, int b, int c) {
    if (a) { report(1); return -1; }
    report(2);
    if (b) { report(1); return -1; }
    if (c) { report(1); return -2; }
    return 0;
}
APART int before_store(int *p, int *q, int which) { int old = *p; *q = 5; return which ? report(old) : 0; }
int main(void) {
    CHECK(checks(1, 0, 0) == -1 && checks(0, 1, 0) == -1 && checks(0, 0, 1) == -2 && history == 12121);
    int cell = 3;
    return before_store(&cell, &cell, 1) != 121213;
}
