// A parameter that is a transparent union is compatible with each member, and is passed like the first.
// flags: -Werror
// prints: 7 8
#include <stdio.h>

typedef union {
    int *number;
    char *text;
} either __attribute__((transparent_union));

int peek(either pointer) { return *pointer.number; }

int next(either);
int next(int *number) { return *number + 1; }

int main(void) {
    int (*volatile plain)(int *) = peek;
    int seven = 7;
    printf("%d %d\n", plain(&seven), next(&seven));
}
