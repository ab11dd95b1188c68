// skip: wasm32
#include "../support/check.h"

static int dispatch(int index) {
    static const int distances[] = {&&first - &&first, &&second - &&first, (char *)&&third - (char *)&&first};
    goto *(&&first + distances[index]);
first:
    return 10;
second:
    return 20;
third:
    return 30;
}

int main(void) {
    for (volatile int i = 0; i < 3; i++) CHECK(dispatch(i) == 10 * (i + 1));
}
