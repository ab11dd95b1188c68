#include <stdio.h>

int main(void) {
    printf("Hello from limpide: 6 * 7 = %d\n", 6 * 7);
}
