// A loop may read allocated memory as one type just before it reuses it for another.
#include "../support/check.h"
#include <stdlib.h>

APART void retype(float *reals, int *words, int *saved, int count) {
    for (int i = 0; i < count; i++) {
        reals[i] = 1;
        saved[i] = words[i];
    }
}
int main(void) {
    int *words = malloc(65 * sizeof *words), saved[64];
    for (int i = 0; i < 65; i++) words[i] = i;
    retype((float *)words, words + 1, saved, OPAQUE(64));
    for (int i = 0; i < 64; i++) CHECK(saved[i] == i + 1);
    return 0;
}
