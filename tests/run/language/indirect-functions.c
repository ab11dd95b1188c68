// targets: x86_64 aarch64 interpret
// prints: 6 6 6 6 -3 6 1
// ir has: indirect function scale
#include <stdio.h>

typedef int Scale(int);
static int twice(int n) { return 2 * n; }
static int negate(int n) { return -n; }
static Scale *pick_twice(void) { return twice; }
static void *pick_negate(void) { return negate; }

Scale scale __attribute__((ifunc("pick_twice")));
Scale other_name __attribute__((alias("scale")));
static Scale private __attribute__((ifunc("pick_negate")));
__attribute__((visibility("hidden"))) Scale hidden __attribute__((ifunc("pick_twice")));

Scale *volatile in_data = scale;
static int early;
__attribute__((constructor)) static void before_main(void) { early = scale(3); }

int main(void) {
    Scale *volatile in_code = private;
    printf("%d %d %d %d %d %d %d\n", scale(3), other_name(3), in_data(3), hidden(3), in_code(3), early, in_data == scale);
    return private(1) + 1;
}
