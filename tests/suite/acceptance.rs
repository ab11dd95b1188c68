//! The cases of `tests/acceptance` about what C programs mean. Their flags and expected code are those of x86-64.

use crate::support::{self, LIMPIDE};
use libtest_mimic::Trial;
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let trial = |folder| {
        Trial::test(format!("acceptance/{folder}"), move || Ok(check(folder)?))
            .with_ignored_flag(!cfg!(target_arch = "x86_64"))
    };
    ["c", "meaning"].map(trial).into()
}

fn check(folder: &str) -> Result<(), String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let outcome = support::run(root, "tools/accept", &[LIMPIDE, folder], "");
    outcome.expect(outcome.status == 0, "every case to pass")
}
