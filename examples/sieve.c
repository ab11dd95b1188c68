// Nested loops. Try `limpide show loops`, and `limpide show remarks -O2`.
#include <stdbool.h>
#include <stdio.h>

enum { LIMIT = 1000 };
static bool is_composite[LIMIT];

static void strike_multiples(int prime) {
    for (int multiple = prime * prime; multiple < LIMIT; multiple += prime)
        is_composite[multiple] = true;
}

int main(void) {
    int count = 0;
    for (int n = 2; n < LIMIT; n++) {
        if (!is_composite[n]) {
            count++;
            strike_multiples(n);
        }
    }
    printf("%d primes below %d\n", count, LIMIT);
}
