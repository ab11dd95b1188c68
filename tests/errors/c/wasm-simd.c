// flags: --target=wasm32-wasi
#include <wasm_simd128.h>
#ifdef __wasm_simd128__
#error "it needs the flag"
#endif
v128_t sum(v128_t a, v128_t b) {
    return wasm_i32x4_add(a, b); // error: 'wasm_i32x4_add' needs -msimd128
}
