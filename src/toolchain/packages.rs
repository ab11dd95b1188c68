//! Which package supplies each missing part.

use super::Toolchain;
use crate::failure::Failure;
use limpide_ir::Target;

#[derive(Clone, Copy, Debug)]
pub enum Part {
    Linker,
    Assembler,
    Library,
    /// Arithmetic routines and start files: libgcc, or compiler-rt for WebAssembly.
    Runtime,
    Emulator,
}

impl Toolchain {
    /// The failure for a part that was not found; `sought` names the file.
    pub fn missing(&self, part: Part, sought: &str) -> Failure {
        let what = match part {
            Part::Linker => "linker",
            Part::Assembler => "assembler",
            Part::Library => "C library",
            Part::Runtime => "run-time library",
            Part::Emulator => "emulator",
        };
        let failure = Failure::new(format_args!(
            "cannot find the {what} for {} ({sought})",
            self.target.triple()
        ));
        if let (Part::Library, Some(root)) = (part, &self.sysroot) {
            return failure.help(format_args!("is '{}' the right --sysroot?", root.display()));
        }
        let systems = ["Debian and Ubuntu", "Fedora", "Arch", "Alpine"]
            .into_iter()
            .zip(self.packages(part));
        let choices: Vec<_> = systems
            .filter(|(_, package)| !package.is_empty())
            .map(|(system, package)| format!("{package} on {system}"))
            .collect();
        failure.help(format_args!("install {}", choices.join(", ")))
    }

    fn packages(&self, part: Part) -> [&'static str; 4] {
        use {Part::*, Target::*};
        match (part, Some(self.target).filter(|_| self.is_cross())) {
            (Linker | Assembler, None) => ["binutils"; 4],
            (Library, None) => ["libc6-dev", "glibc-devel", "glibc", "musl-dev"],
            (Runtime, None) => ["libgcc-12-dev (or later)", "gcc", "gcc", "gcc"],
            (Linker | Assembler, Some(AArch64)) => [
                "binutils-aarch64-linux-gnu",
                "binutils-aarch64-linux-gnu",
                "aarch64-linux-gnu-binutils",
                "",
            ],
            (Library, Some(AArch64)) => {
                ["libc6-dev-arm64-cross", "", "aarch64-linux-gnu-glibc", ""]
            }
            (Runtime, Some(AArch64)) => [
                "libgcc-12-dev-arm64-cross (or later)",
                "gcc-aarch64-linux-gnu",
                "aarch64-linux-gnu-gcc",
                "",
            ],
            (Linker | Assembler, Some(X86_64)) => [
                "binutils-x86-64-linux-gnu",
                "binutils-x86_64-linux-gnu",
                "",
                "",
            ],
            (Library, Some(X86_64)) => ["libc6-dev-amd64-cross", "", "", ""],
            (Runtime, Some(X86_64)) => [
                "libgcc-12-dev-amd64-cross (or later)",
                "gcc-x86_64-linux-gnu",
                "",
                "",
            ],
            (Linker | Assembler, Some(Wasm32)) => ["lld", "lld", "lld", "lld"],
            (Library, Some(Wasm32)) => ["wasi-libc", "wasi-libc-static", "wasi-libc", "wasi-libc"],
            (Runtime, Some(Wasm32)) => [
                "libclang-rt-dev-wasm32",
                "",
                "wasi-compiler-rt",
                "wasi-compiler-rt",
            ],
            (Emulator, Some(Wasm32)) => ["nodejs"; 4],
            (Emulator, _) => ["qemu-user", "qemu-user", "qemu-user", ""],
        }
    }
}
