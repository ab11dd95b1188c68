// targets: x86_64
#include <cpuid.h>
#include "../support/check.h"

int main(void) {
    unsigned a, b, c, d;
    __builtin_cpu_init();
    __builtin_ia32_pause();
    CHECK(__get_cpuid(1, &a, &b, &c, &d) && __builtin_cpu_supports("sse2"));
    CHECK(__builtin_cpu_supports("popcnt") == (c >> 23 & 1) && __builtin_cpu_supports("sse4.2") == (c >> 20 & 1));
}
