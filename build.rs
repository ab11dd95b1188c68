//! Has the linker put side by side the functions that most compilations run.
//!
//! A small file is compiled in a few milliseconds, by a twelfth of the program's code. Scattered, that code makes Linux
//! map nearly half of the program. `docs/performance.md` has the measurement.

use std::env::var;

const SCRIPT: &str = "src/system/code-order.ld";

fn main() {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let setting = |name| var(name).unwrap_or_default();
    // GNU ld and lld, one of which is the default, understand the script. gold and mold do not.
    let has_default_linker =
        setting("RUSTC_LINKER").is_empty() && setting("CARGO_ENCODED_RUSTFLAGS").is_empty();
    let is_optimized_for_linux =
        setting("CARGO_CFG_TARGET_OS") == "linux" && setting("PROFILE") == "release";
    if has_default_linker && is_optimized_for_linux {
        let folder = setting("CARGO_MANIFEST_DIR");
        println!("cargo::rustc-link-arg-bins=-T{folder}/{SCRIPT}");
    }
}
