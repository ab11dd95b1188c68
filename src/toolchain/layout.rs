//! Where distributions keep the C library and the compiler's run-time library.
//!
//! | Layout | Headers | Libraries |
//! |---|---|---|
//! | Debian | `usr/include/TRIPLE`, `usr/include` | `usr/lib/TRIPLE` |
//! | Fedora | `usr/include` | `usr/lib64` |
//! | Arch, Alpine | `usr/include` | `usr/lib` |
//! | Cross packages in `/usr/TRIPLE`, and bare prefixes | `include` | `lib` |
//! | wasi-libc | `include/wasm32-wasi`, or `include` | `lib/wasm32-wasi` |

use super::{TargetSystem, Toolchain};
use std::env;
use std::path::{Path, PathBuf};

const WASI_ROOTS: [&str; 4] = [
    "/usr",
    "/usr/share/wasi-sysroot",
    "/usr/wasm32-wasi",
    "/opt/wasi-sdk/share/wasi-sysroot",
];
const WASI_NAMES: [&str; 2] = ["wasm32-wasi", "wasm32-wasip1"];
const COMPILER_RT_FOLDERS: [&str; 3] = [
    "usr/lib/llvm*/lib/clang/*/lib/wasi",
    "usr/lib*/clang/*/lib/wasi",
    "opt/wasi-sdk/lib/clang/*/lib/wasi",
];
const GCC_FOLDERS: [&str; 3] = ["usr/lib/gcc", "usr/lib64/gcc", "usr/lib/gcc-cross"];

impl Toolchain<'_> {
    /// The folder that holds the target's C library.
    pub(super) fn root(&self) -> PathBuf {
        if let Some(root) = &self.options.sysroot {
            return root.clone();
        }
        match self.system() {
            TargetSystem::Linux(_) if self.is_cross() => {
                Path::new("/usr").join(self.target.triple())
            }
            TargetSystem::Linux(_) => "/".into(),
            TargetSystem::Wasi => {
                let has_library = |root: &&str| {
                    !existing_in(&Path::new(root).join("lib"), &WASI_NAMES).is_empty()
                };
                WASI_ROOTS
                    .into_iter()
                    .find(has_library)
                    .unwrap_or(WASI_ROOTS[0])
                    .into()
            }
        }
    }

    /// The C library's header folders that exist, in the order of search.
    pub fn include_folders(&self) -> Vec<PathBuf> {
        let chosen_root = self.options.header_root.clone();
        let root = chosen_root.unwrap_or_else(|| self.root());
        match self.system() {
            TargetSystem::Linux(_) => {
                let multiarch = format!("usr/include/{}", self.target.triple());
                let mut folders = existing_in(
                    &root,
                    &["usr/local/include", &multiarch, "usr/include", "include"],
                );
                if self.looks_among_host_files() && self.options.header_root.is_none() {
                    folders.extend(existing_in(Path::new("/"), &[&multiarch]));
                    if !folders.is_empty() {
                        folders.push("/usr/include".into());
                    }
                }
                folders
            }
            TargetSystem::Wasi => {
                let mut folders = existing_in(&root.join("include"), &WASI_NAMES);
                // Debian's wasi-libc sits inside the host's own headers.
                if root != Path::new("/usr") {
                    folders.extend(existing_in(&root, &["include"]));
                }
                folders
            }
        }
    }

    /// The folders that `-l` and start files are sought in, after those of `-L`.
    pub fn library_folders(&self) -> Vec<PathBuf> {
        let mut folders = self.options.prefixes.clone();
        if !self.is_cross()
            && let Some(list) = env::var_os("LIBRARY_PATH")
        {
            folders.extend(env::split_paths(&list));
        }
        if let Some(folder) = self.runtime_folder() {
            folders.push(folder);
        }
        folders.retain(|folder| folder.is_dir());

        let root = self.root();
        match self.system() {
            TargetSystem::Linux(_) => {
                let multiarch = format!("lib/{}", self.target.triple());
                let usr_multiarch = format!("usr/{multiarch}");
                folders.extend(existing_in(
                    &root,
                    &[
                        &usr_multiarch,
                        &multiarch,
                        "usr/lib64",
                        "lib64",
                        "usr/lib",
                        "lib",
                    ],
                ));
                if self.looks_among_host_files() {
                    folders.extend(existing_in(Path::new("/"), &[&usr_multiarch]));
                }
            }
            TargetSystem::Wasi => folders.extend(existing_in(&root.join("lib"), &WASI_NAMES)),
        }
        folders
    }

    /// Debian installs another architecture's packages among the host's files; a cross compiler looks there last.
    fn looks_among_host_files(&self) -> bool {
        self.is_cross() && self.options.sysroot.is_none()
    }

    /// The path of a start file or library.
    pub fn find_file(&self, name: &str) -> Option<PathBuf> {
        find_in(&self.library_folders(), name)
    }

    /// The folder of the newest libgcc or, for WebAssembly, compiler-rt.
    fn runtime_folder(&self) -> Option<PathBuf> {
        let in_sysroot = self
            .options
            .sysroot
            .as_ref()
            .and_then(|root| self.runtime_folder_under(root));
        in_sysroot.or_else(|| self.runtime_folder_under(Path::new("/")))
    }

    fn runtime_folder_under(&self, root: &Path) -> Option<PathBuf> {
        let mut folders = Vec::new();
        match self.system() {
            TargetSystem::Linux(_) => {
                for base in GCC_FOLDERS {
                    let pattern = format!("{base}/{}-*linux*/*/libgcc.a", self.processor());
                    for library in matching(root, &pattern) {
                        folders.push(
                            library
                                .parent()
                                .expect("the pattern has folders")
                                .to_owned(),
                        );
                    }
                }
            }
            TargetSystem::Wasi => {
                for pattern in COMPILER_RT_FOLDERS {
                    folders.extend(matching(root, pattern));
                }
            }
        }
        folders.into_iter().max_by_key(|folder| version_in(folder))
    }
}

pub(super) fn find_in(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    folders
        .iter()
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}

/// The paths under `root` that fit a pattern with wildcards. What cannot be read is passed over.
pub(super) fn matching(root: &Path, pattern: &str) -> Vec<PathBuf> {
    let root = glob::Pattern::escape(&root.to_string_lossy());
    match glob::glob(&format!("{}/{pattern}", root.trim_end_matches('/'))) {
        Ok(paths) => paths.filter_map(Result::ok).collect(),
        Err(_) => Vec::new(),
    }
}

/// The numbers in a path, by which `gcc/12` is newer than `gcc/9`.
pub(super) fn version_in(path: &Path) -> Vec<u32> {
    path.to_string_lossy()
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .collect()
}

/// Those of the folders `names` that exist in `root`.
fn existing_in(root: &Path, names: &[&str]) -> Vec<PathBuf> {
    names
        .iter()
        .map(|name| root.join(name))
        .filter(|folder| folder.is_dir())
        .collect()
}
