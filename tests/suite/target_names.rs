//! Only a target's descriptions and its back end may name it. All other code asks it a question, so that adding a
//! target needs no search for the places that assumed there were three: see docs/targets.md.

use libtest_mimic::Trial;
use limpide_ir::Target;
use std::path::{Path, PathBuf};

const MAY_NAME_TARGETS: &[&str] = &[
    "crates/ir/src/target",
    "crates/abi/src/platform",
    "crates/native",
    "crates/wasm",
    "src/toolchain/targets.rs",
];

pub fn trials() -> Vec<Trial> {
    vec![Trial::test("source/only-descriptions-name-targets", || {
        Ok(check()?)
    })]
}

fn check() -> Result<(), String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files = Vec::new();
    add_rust_files(&root.join("crates"), &mut files);
    add_rust_files(&root.join("src"), &mut files);

    let mut breaches = String::new();
    let mut allowed_count = 0;
    for file in &files {
        let path = file.strip_prefix(root).unwrap();
        if path.ends_with("tests.rs") || path.iter().any(|folder| folder == "tests") {
            continue;
        }
        let text = std::fs::read_to_string(file).unwrap();
        let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for (index, line) in before_tests.lines().enumerate() {
            if !names_target(line) {
                continue;
            }
            if MAY_NAME_TARGETS.iter().any(|place| path.starts_with(place)) {
                allowed_count += 1;
            } else {
                breaches += &format!("\n{}:{}: {}", path.display(), index + 1, line.trim());
            }
        }
    }
    if allowed_count == 0 {
        return Err("the search does not even find the descriptions".into());
    }
    if !breaches.is_empty() {
        return Err(format!(
            "these lines name a target, and should ask it a question:{breaches}"
        ));
    }
    Ok(())
}

fn names_target(line: &str) -> bool {
    let names = |target: &Target| line.contains(&format!("Target::{target:?}"));
    line.contains("Target::") && Target::ALL.iter().any(names)
}

fn add_rust_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            add_rust_files(&path, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
}
