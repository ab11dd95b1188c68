//! The headers that a compiler must supply, built into the binary from the crate's `include` folder.

macro_rules! headers {
    ($($name:literal)*) => {
        &[$(($name, include_bytes!(concat!("../../include/", $name))),)*]
    };
}

static HEADERS: &[(&str, &[u8])] = headers! {
    "cpuid.h" "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbool.h" "stdckdint.h"
    "stddef.h" "stdint.h" "stdnoreturn.h" "tgmath.h" "unwind.h" "varargs.h" "wasm_simd128.h"
    "emmintrin.h" "immintrin.h" "mm_malloc.h" "mmintrin.h" "x86intrin.h" "xmmintrin.h"
    "avxintrin.h" "avx2intrin.h" "fmaintrin.h" "nmmintrin.h" "pmmintrin.h" "shaintrin.h" "smmintrin.h" "tmmintrin.h"
    "wmmintrin.h" "x86gprintrin.h" "cet.h" "ammintrin.h" "vaesintrin.h" "x86systemintrin.h"
    "arm_acle.h" "arm_neon.h"
};

pub fn header(name: &[u8]) -> Option<&'static [u8]> {
    HEADERS
        .iter()
        .find(|header| header.0.as_bytes() == name)
        .map(|header| header.1)
}
