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
    "ammintrin.h" "nmmintrin.h" "pmmintrin.h" "smmintrin.h" "tmmintrin.h" "wmmintrin.h" "x86gprintrin.h" "cet.h"
    "arm_acle.h" "arm_neon.h"
    "sanitizer/asan_interface.h" "sanitizer/common_interface_defs.h" "sanitizer/lsan_interface.h"
};

/// The extensions of x86-64 whose header, `NAMEintrin.h`, is only another name for `immintrin.h`.
const EXTENSIONS: &str = "\
    adx avx avx2 avx512bitalg avx512bw avx512cd avx512dq avx512f avx512ifma avx512ifmavl avx512vbmi avx512vbmi2 \
    avx512vbmi2vl avx512vbmivl avx512vl avx512vlbw avx512vldq avx512vnni avx512vnnivl avx512vpopcntdq \
    avx512vpopcntdqvl avxvnni bmi bmi2 f16c fma gfni lzcnt popcnt sha vaes vpclmulqdq x86system";

pub fn header(name: &[u8]) -> Option<&'static [u8]> {
    if let Some(extension) = name.strip_suffix(b"intrin.h")
        && EXTENSIONS.split(' ').any(|it| it.as_bytes() == extension)
    {
        return Some(b"#include <immintrin.h>\n");
    }
    HEADERS
        .iter()
        .find(|header| header.0.as_bytes() == name)
        .map(|header| header.1)
}
