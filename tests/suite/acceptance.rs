//! The scripts of `tests/acceptance`. The programs beside them run with those of `tests/run`.

use crate::support::{self, LIMPIDE};
use libtest_mimic::Trial;
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    ["gnu", "meaning", "tools", "vectors", "warnings"]
        .into_iter()
        .flat_map(of_group)
        .collect()
}

fn of_group(group: &str) -> Vec<Trial> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/acceptance")
        .join(group);
    let mut trials = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let script = entry.unwrap().path();
        if script.extension().is_some_and(|it| it == "sh") {
            let name = format!(
                "acceptance/{group}/{}",
                script.file_name().unwrap().display()
            );
            let trial = Trial::test(name, move || Ok(check(&script)?));
            // They read x86-64 code, without naming the target.
            trials.push(trial.with_ignored_flag(!cfg!(target_arch = "x86_64")));
        }
    }
    trials
}

fn check(script: &Path) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let outcome = support::run(folder.path(), "bash", &[script, LIMPIDE.as_ref()], "");
    outcome.expect(outcome.status == 0, "success")
}
