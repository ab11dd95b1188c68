// A short loop is written out, so its array becomes variables; a loop without effect goes.
// ir lacks: slot powers
// ir lacks: 424242
#include "../support/check.h"

APART int polynomial(int x) {
    int powers[4] = {1}, sum = 0;
    for (int i = 1; i < 4; i++) powers[i] = powers[i - 1] * x;
    for (int i = 0; i < 424242; i++) {}
    for (int i = 3; i >= 0; i--) sum += powers[i];
    return sum;
}
APART int leaves_early(int *p) {
    int i;
    for (i = 0; i < 3; i++) if (p[i] < 0) break;
    return i;
}
int main(void) { return polynomial(2) != 15 || leaves_early((int[]){1, -1}) != 1 || leaves_early((int[]){1, 1, 1}) != 3; }
