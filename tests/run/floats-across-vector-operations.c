// Floats that live in vector registers outlast the vector operations between their uses.
#include "support/check.h"

typedef int ints __attribute__((vector_size(16)));

APART double parameters(double first, double second, ints *vector) {
    for (int turn = 0; turn < 2; turn++) *vector = *vector * *vector + *vector;
    return 10 * first + second;
}
int main(void) {
    ints vector = {1, 2, 3, 4};
    CHECK(parameters(3, 4, &vector) == 34 && vector[1] == 42);
    return 0;
}
