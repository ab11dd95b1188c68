// Both helpers are too large for a call in a loop, unless they compute vectors.
// x86_64 lacks: call of_vectors
// x86_64 has: call of_scalars
typedef unsigned four __attribute__((vector_size(16)));

#define FOUR_TIMES(step) step step step step
#define MIX(x) FOUR_TIMES(FOUR_TIMES(x += x >> 3; x ^= 77;))

four of_vectors(four x) { MIX(x) return x; }
unsigned of_scalars(unsigned x) { MIX(x) return x; }

volatile int rounds = 10;

int main(void) {
    four lanes = {1, 2, 3, 4};
    unsigned third = 3;
    for (int round = 0; round < rounds; round++) {
        lanes = of_vectors(lanes);
        third = of_scalars(third);
    }
    return lanes[2] != third;
}
