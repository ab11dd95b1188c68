// args: one "two words"
// stdin: 40 2
// prints: 3 two words
// prints: 42
// status: 7
#include <stdio.h>

int main(int count, char **arguments) {
    int left, right;
    if (scanf("%d %d", &left, &right) != 2) return 1;
    printf("%d %s\n%d\n", count, arguments[2], left + right);
    return 7;
}
