//! Where distributions keep the C library and the compiler's run-time library.
//!
//! | Layout | Headers | Libraries |
//! |---|---|---|
//! | Debian | `usr/include/TRIPLE`, `usr/include` | `usr/lib/TRIPLE` |
//! | Fedora | `usr/include` | `usr/lib64` |
//! | Arch, Alpine | `usr/include` | `usr/lib` |
//! | Cross packages in `/usr/TRIPLE`, and bare prefixes | `include` | `lib` |
//! | wasi-libc | `include/wasm32-wasi`, or `include` | `lib/wasm32-wasi` |

use super::Toolchain;
use limpide_ir::Target;
use std::path::{Path, PathBuf};

const WASI_ROOTS: [&str; 4] = [
    "/usr",
    "/usr/share/wasi-sysroot",
    "/usr/wasm32-wasi",
    "/opt/wasi-sdk/share/wasi-sysroot",
];
const WASI_NAMES: [&str; 2] = ["wasm32-wasi", "wasm32-wasip1"];

impl Toolchain {
    /// The folder that holds the target's C library.
    pub(super) fn root(&self) -> PathBuf {
        match (&self.sysroot, self.target) {
            (Some(root), _) => root.clone(),
            (None, Target::Wasm32) => {
                let has_library = |root: &&str| {
                    WASI_NAMES
                        .iter()
                        .any(|name| Path::new(root).join("lib").join(name).is_dir())
                };
                WASI_ROOTS
                    .into_iter()
                    .find(has_library)
                    .unwrap_or(WASI_ROOTS[0])
                    .into()
            }
            (None, target) if self.is_cross() => Path::new("/usr").join(target.triple()),
            (None, _) => "/".into(),
        }
    }

    /// The C library's header folders that exist, in the order of search.
    pub fn include_folders(&self) -> Vec<PathBuf> {
        let root = self.root();
        if self.target == Target::Wasm32 {
            let include = root.join("include");
            // Debian's wasi-libc sits inside the host's own headers.
            let shared = (root != Path::new("/usr")).then(|| include.clone());
            return existing(
                WASI_NAMES
                    .iter()
                    .map(|name| include.join(name))
                    .chain(shared),
            );
        }
        let multiarch = format!("usr/include/{}", self.target.triple());
        let folders = existing(
            ["usr/local/include", &multiarch, "usr/include", "include"].map(|name| root.join(name)),
        );
        self.with_multiarch(folders, &multiarch, &["usr/include"])
    }

    /// The folders that `-l` and start files are sought in, after those of `-L`.
    pub fn library_folders(&self) -> Vec<PathBuf> {
        let root = self.root();
        let system = if self.target == Target::Wasm32 {
            existing(WASI_NAMES.map(|name| root.join("lib").join(name)))
        } else {
            let multiarch = format!("usr/lib/{}", self.target.triple());
            let names = [
                &multiarch,
                &multiarch["usr/".len()..],
                "usr/lib64",
                "lib64",
                "usr/lib",
                "lib",
            ];
            self.with_multiarch(existing(names.map(|name| root.join(name))), &multiarch, &[])
        };
        let chosen = std::env::var_os("LIBRARY_PATH").filter(|_| !self.is_cross());
        let chosen = chosen.iter().flat_map(std::env::split_paths);
        let mut folders = existing(
            self.prefixes
                .iter()
                .cloned()
                .chain(chosen)
                .chain(self.runtime_folder()),
        );
        folders.extend(system);
        folders
    }

    /// Debian installs another architecture's packages among the host's files; a cross compiler looks there last.
    fn with_multiarch(
        &self,
        mut folders: Vec<PathBuf>,
        own: &str,
        shared: &[&str],
    ) -> Vec<PathBuf> {
        if self.is_cross() && self.sysroot.is_none() {
            folders.extend(existing([Path::new("/").join(own)]));
            if !folders.is_empty() {
                folders.extend(shared.iter().map(|name| Path::new("/").join(name)));
            }
        }
        folders
    }

    /// The path of a start file or library.
    pub fn find_file(&self, name: &str) -> Option<PathBuf> {
        find_in(&self.library_folders(), name)
    }

    /// The folder of the newest libgcc or, for WebAssembly, compiler-rt.
    fn runtime_folder(&self) -> Option<PathBuf> {
        let roots = self
            .sysroot
            .iter()
            .map(PathBuf::as_path)
            .chain([Path::new("/")]);
        let mut by_root = roots.map(|root| match self.target {
            Target::Wasm32 => {
                let patterns = [
                    "usr/lib/llvm*/lib/clang/*/lib/wasi",
                    "usr/lib*/clang/*/lib/wasi",
                    "opt/wasi-sdk/lib/clang/*/lib/wasi",
                ];
                patterns
                    .iter()
                    .flat_map(|pattern| matching(root, pattern))
                    .collect()
            }
            _ => ["usr/lib/gcc", "usr/lib64/gcc", "usr/lib/gcc-cross"]
                .iter()
                .flat_map(|base| {
                    matching(
                        root,
                        &format!("{base}/{}-*linux*/*/libgcc.a", self.processor()),
                    )
                })
                .filter_map(|library| Some(library.parent()?.to_owned()))
                .collect::<Vec<_>>(),
        });
        by_root.find_map(|folders| folders.into_iter().max_by_key(|folder| version_in(folder)))
    }
}

pub(super) fn find_in(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    folders
        .iter()
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}

/// The paths under `root` that fit a pattern with wildcards.
pub(super) fn matching(root: &Path, pattern: &str) -> Vec<PathBuf> {
    let root = glob::Pattern::escape(&root.to_string_lossy());
    glob::glob(&format!("{}/{pattern}", root.trim_end_matches('/')))
        .into_iter()
        .flatten()
        .flatten()
        .collect()
}

/// The numbers in a path, by which `gcc/12` is newer than `gcc/9`.
pub(super) fn version_in(path: &Path) -> Vec<u32> {
    path.to_string_lossy()
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .collect()
}

fn existing(folders: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    folders
        .into_iter()
        .filter(|folder| folder.is_dir())
        .collect()
}
