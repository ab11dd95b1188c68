// The builtins of x86-64 need no header.
// targets: x86_64
// flags: -msse4.2
#include "../support/check.h"

typedef char bytes __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));

APART static int has_return_address_below_cfa(void) {
    return ((void **)__builtin_dwarf_cfa())[-1] == __builtin_return_address(0);
}

int main(void) {
    CHECK(__builtin_cpu_is("intel") + __builtin_cpu_is("amd") <= 1 && !__builtin_cpu_is("knl"));
    CHECK(__builtin_ia32_rdtsc() > 0 && __builtin_ia32_crc32qi(0, OPAQUE(1)) == 0xf26b8303);
    unsigned long long sum;
    CHECK(__builtin_ia32_addcarryx_u64(1, OPAQUE(-1), 5, &sum) == 1 && sum == 5);
    bytes text = {1, -1, 3};
    CHECK(__builtin_ia32_pmovmskb128(__builtin_ia32_pshufb128(text, (bytes){1, 0, 1})) == 5);
    CHECK(__builtin_ia32_vec_ext_v4sf(__builtin_ia32_sqrtps((floats){1, 4, 9, 16}), 2) == 3);
    CHECK(has_return_address_below_cfa());
    return 0;
}
