// flags: --target=aarch64-linux-gnu
_Static_assert(__has_attribute(ifunc) && !__has_attribute(target_clones), "");
__attribute__((target_clones("crc", "default"))) void f(void) {} // error: 'target_clones' is not supported
