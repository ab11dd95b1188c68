//! Each target's toolchain, described once. The other files ask this one, and name no target.

use limpide_ir::Target;

pub struct TargetToolchain {
    pub system: TargetSystem,
    /// What to install on a machine that is not the target.
    pub cross_packages: Packages,
}

/// What a target's programs run on, which decides where its libraries lie and how it is linked.
pub enum TargetSystem {
    Linux(LinuxPort),
    Wasi,
}

/// How Linux differs between processors.
pub struct LinuxPort {
    pub assembler_flags: &'static [&'static str],
    pub linker_flags: &'static [&'static str],
    pub glibc_loader: &'static str,
}

pub const DISTRIBUTIONS: [&str; 4] = ["Debian and Ubuntu", "Fedora", "Arch", "Alpine"];

/// A package's name in each of [`DISTRIBUTIONS`]; empty where there is none.
pub type PackageNames = [&'static str; DISTRIBUTIONS.len()];

pub struct Packages {
    /// The linker and the assembler.
    pub tools: PackageNames,
    pub library: PackageNames,
    pub runtime: PackageNames,
    pub sanitizers: PackageNames,
    pub emulator: PackageNames,
}

impl TargetToolchain {
    pub fn of(target: Target) -> &'static TargetToolchain {
        match target {
            Target::X86_64 => &X86_64,
            Target::AArch64 => &AARCH64,
            Target::Wasm32 => &WASM32,
        }
    }
}

const QEMU: PackageNames = ["qemu-user", "qemu-user", "qemu-user", ""];

/// What to install on a machine that is the target itself.
pub static HOST_PACKAGES: Packages = Packages {
    tools: ["binutils"; 4],
    library: ["libc6-dev", "glibc-devel", "glibc", "musl-dev"],
    runtime: ["libgcc-12-dev (or later)", "gcc", "gcc", "gcc"],
    sanitizers: [
        "libgcc-12-dev (or later)",
        "libasan, liblsan and libubsan",
        "gcc",
        "",
    ],
    emulator: QEMU,
};

static X86_64: TargetToolchain = TargetToolchain {
    system: TargetSystem::Linux(LinuxPort {
        assembler_flags: &[],
        linker_flags: &["-m", "elf_x86_64"],
        glibc_loader: "/lib64/ld-linux-x86-64.so.2",
    }),
    cross_packages: Packages {
        tools: [
            "binutils-x86-64-linux-gnu",
            "binutils-x86_64-linux-gnu",
            "",
            "",
        ],
        library: ["libc6-dev-amd64-cross", "", "", ""],
        runtime: [
            "libgcc-12-dev-amd64-cross (or later)",
            "gcc-x86_64-linux-gnu",
            "",
            "",
        ],
        sanitizers: ["libgcc-12-dev-amd64-cross (or later)", "", "", ""],
        emulator: QEMU,
    },
};

static AARCH64: TargetToolchain = TargetToolchain {
    system: TargetSystem::Linux(LinuxPort {
        // As on x86-64, assembly may use any extension: `-march=` or a `target` attribute may have allowed it.
        assembler_flags: &["-march=all"],
        linker_flags: &["-m", "aarch64linux", "-X", "--fix-cortex-a53-843419"],
        glibc_loader: "/lib/ld-linux-aarch64.so.1",
    }),
    cross_packages: Packages {
        tools: [
            "binutils-aarch64-linux-gnu",
            "binutils-aarch64-linux-gnu",
            "aarch64-linux-gnu-binutils",
            "",
        ],
        library: ["libc6-dev-arm64-cross", "", "aarch64-linux-gnu-glibc", ""],
        runtime: [
            "libgcc-12-dev-arm64-cross (or later)",
            "gcc-aarch64-linux-gnu",
            "aarch64-linux-gnu-gcc",
            "",
        ],
        sanitizers: [
            "libgcc-12-dev-arm64-cross (or later)",
            "",
            "aarch64-linux-gnu-gcc",
            "",
        ],
        emulator: QEMU,
    },
};

static WASM32: TargetToolchain = TargetToolchain {
    system: TargetSystem::Wasi,
    cross_packages: Packages {
        tools: ["lld"; 4],
        library: ["wasi-libc", "wasi-libc-static", "wasi-libc", "wasi-libc"],
        runtime: [
            "libclang-rt-dev-wasm32",
            "",
            "wasi-compiler-rt",
            "wasi-compiler-rt",
        ],
        sanitizers: [""; 4],
        emulator: ["nodejs"; 4],
    },
};
