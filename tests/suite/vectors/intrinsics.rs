//! Every intrinsic of the headers gives what gcc's gives.

use super::{Check, output_of, same_lines};
use crate::support;
use limpide_ir::Target;
use std::path::Path;

const HARNESS: &str = include_str!("intrinsics_harness.c");

/// Some headers, the calls that try them, and the extensions that the processor needs for it.
pub struct Family {
    pub name: &'static str,
    headers: &'static str,
    cases: &'static str,
    extensions: &'static str,
}

pub static FAMILIES: [Family; 2] = [
    Family {
        name: "sse2",
        headers: "mm xmm emm",
        cases: include_str!("intrinsics_sse2.c"),
        extensions: "",
    },
    Family {
        name: "avx2",
        headers: "pmm tmm smm wmm sha avx avx2 fma x86gpr",
        cases: include_str!("intrinsics_avx2.c"),
        extensions: "avx2 fma f16c aes pclmul sha bmi bmi2 lzcnt adx xsave rdrnd rdseed",
    },
];

impl Family {
    pub fn runs_here(&self) -> bool {
        let native = || {
            support::run(
                ".".as_ref(),
                "gcc",
                &["-march=native", "-dM", "-E", "-"],
                "",
            )
            .stdout
        };
        let macros = (Target::HOST == Target::X86_64).then(native);
        let mut needed = self
            .extensions
            .split_whitespace()
            .map(|name| format!("__{}__", name.to_uppercase()));
        macros.is_some_and(|macros| needed.all(|name| macros.contains(&name)))
    }

    pub fn agrees_with_gcc(&self) -> Check {
        self.headers
            .split(' ')
            .try_for_each(|header| self.tries_all_of(header))?;
        let program = [HARNESS, self.cases].concat();
        let folder = tempfile::tempdir().unwrap();
        let flags: String = self
            .extensions
            .split_whitespace()
            .map(|name| format!(" -m{name}"))
            .collect();
        let reference = support::run(
            folder.path(),
            "sh",
            &["-c", &format!("gcc{flags} -x c - && ./a.out")],
            &program,
        );
        reference.expect_status(0)?;
        ["-O0", "-O2"].into_iter().try_for_each(|level| {
            same_lines(
                &reference.stdout,
                &output_of(&["run", level], Target::X86_64, &program)?,
                level,
            )
        })
    }

    fn tries_all_of(&self, header: &str) -> Check {
        let path = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join(format!("crates/c/include/{header}intrin.h"));
        let text = std::fs::read_to_string(path).unwrap();
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_intrinsic = |word: &&str| {
            ["_m_", "_mm_", "_mm256_"]
                .iter()
                .any(|prefix| word.starts_with(prefix))
        };
        let is_tried = |name: &str| {
            FAMILIES
                .iter()
                .any(|family| family.cases.contains(&format!("{name}(")))
        };
        match words
            .filter(is_intrinsic)
            .find(|&name| name != "_mm_hint" && !is_tried(name))
        {
            Some(name) => Err(format!("no case tries {name}")),
            None => Ok(()),
        }
    }
}
