// flags: --target=wasm32-wasi
_Static_assert(!__has_attribute(ifunc) && !__has_attribute(target_clones), "");
__attribute__((target_clones("simd128", "default"))) void f(void) {} // error: 'target_clones' is not supported
void g(void) __attribute__((ifunc("resolver"))); // error: 'ifunc' is not supported
