//! Derives the version of the stored format from the sources that define it, so that nobody can forget to raise it.

// This runs while limpide is built, and is no part of the library.
#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types
)]

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

const DEFINITIONS: [&str; 4] = [
    "src",
    "../ir/src",
    "../dwarf/src/options.rs",
    "../source/src",
];

fn main() {
    let mut hasher = DefaultHasher::new();
    for path in DEFINITIONS {
        println!("cargo::rerun-if-changed={path}");
        add(Path::new(path), &mut hasher);
    }
    println!("cargo::rustc-env=FORMAT_VERSION={:016x}", hasher.finish());
}

fn add(path: &Path, hasher: &mut DefaultHasher) {
    if path.is_file() {
        hasher.write(&std::fs::read(path).expect("a source can be read"));
        return;
    }
    let entries = path.read_dir().expect("a folder can be listed");
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    for path in paths {
        add(&path, hasher);
    }
}
