// A value that stays constant round a loop is found, though a branch would change it.
// ir lacks: 424242
#include "../support/check.h"

APART int steady(int turns) {
    int flag = 1;
    while (turns--) if (flag != 1) flag = 424242;
    return flag;
}
int main(void) { return steady(5) != 1; }
