// targets: wasm32
// prints: 4 6 9
// wasm32 has: i32x4.add
#include <stdio.h>
#include <wasm_simd128.h>

__attribute__((target("simd128"), noinline)) v128_t twice(v128_t a) { return wasm_i32x4_add(a, a); }
v128_t (*volatile pointer)(v128_t) = twice;

// It lacks the feature, but passes vectors as the rest of its unit does.
int main(void) {
    v128_t a = {1, 2, 3, 4};
    v128_t b = pointer(a) + (v128_t){0, 0, 0, 1};
    printf("%d %d %d\n", twice(a)[1], b[2], b[3]);
}
