//! The headers that a compiler must supply, built into the binary from the crate's `include` folder.

use limpide_abi::Platform;
use limpide_ir::Target;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

macro_rules! headers {
    ($($name:literal)*) => {
        &[$(($name, include_bytes!(concat!("../../include/", $name))),)*]
    };
}

static HEADERS: &[(&str, &[u8])] = headers! {
    "cpuid.h" "float.h" "iso646.h" "limits.h" "stdalign.h" "stdarg.h" "stdatomic.h" "stdbit.h" "stdbool.h"
    "stdckdint.h" "stddef.h" "stdint.h" "stdnoreturn.h" "tgmath.h" "unwind.h" "varargs.h" "wasm_simd128.h"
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

const SYNONYM: &[u8] = b"#include <immintrin.h>\n";

/// `-print-file-name=include` writes copies to `PREFIX.../include`. In the search path, such a folder stands for the
/// embedded headers themselves, so it works even after it is deleted.
pub const EMBEDDED_FOLDER_PREFIX: &str = "limpide-headers-";

pub fn is_their_folder(folder: &Path) -> bool {
    let is_prefixed = |name: &OsStr| {
        let prefix = EMBEDDED_FOLDER_PREFIX.as_bytes();
        name.as_encoded_bytes().starts_with(prefix)
    };
    let mut names = folder.iter().rev();
    names.next().is_some_and(|name| name == "include") && names.next().is_some_and(is_prefixed)
}

/// The text of each header that the target has, by its name.
pub fn all_headers(target: Target) -> BTreeMap<String, &'static [u8]> {
    let mut all = BTreeMap::new();
    for &(name, text) in HEADERS {
        all.insert(name.to_owned(), text);
    }
    for extension in EXTENSIONS.split(' ') {
        all.insert(format!("{extension}intrin.h"), SYNONYM);
    }
    all.retain(|name, _| !Platform::of(target).lacks_header(name.as_bytes()));
    all
}

pub fn header(name: &[u8]) -> Option<&'static [u8]> {
    if let Some(extension) = name.strip_suffix(b"intrin.h")
        && EXTENSIONS.split(' ').any(|it| it.as_bytes() == extension)
    {
        return Some(SYNONYM);
    }
    HEADERS
        .iter()
        .find(|header| header.0.as_bytes() == name)
        .map(|header| header.1)
}
