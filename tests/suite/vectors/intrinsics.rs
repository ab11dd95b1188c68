//! Every intrinsic of the headers gives what gcc's gives.

use super::{Check, output_of, same_lines};
use crate::support;
use limpide_ir::Target;

const PROGRAM: &str = include_str!("intrinsics.c");
const HEADERS: [&str; 3] = [
    include_str!("../../../crates/c/include/mmintrin.h"),
    include_str!("../../../crates/c/include/xmmintrin.h"),
    include_str!("../../../crates/c/include/emmintrin.h"),
];

pub fn agree_with_gcc() -> Check {
    let words = HEADERS.iter().flat_map(|header| header.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let mut names = words.filter(|word| (word.starts_with("_mm_") || word.starts_with("_m_")) && *word != "_mm_hint");
    if let Some(name) = names.find(|name| !PROGRAM.contains(&format!("{name}("))) {
        return Err(format!("intrinsics.c does not try {name}"));
    }
    let folder = tempfile::tempdir().unwrap();
    let reference = support::run(folder.path(), "sh", &["-c", "gcc -x c - && ./a.out"], PROGRAM);
    reference.expect_status(0)?;
    ["-O0", "-O2"].into_iter().try_for_each(|level| {
        same_lines(&reference.stdout, &output_of(&["run", level], Target::X86_64, PROGRAM)?, level)
    })
}
