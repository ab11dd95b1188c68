//! What a link needs besides the user's inputs: flags and start files before them, the system's libraries after.
//!
//! ```text
//! ld -pie ... Scrt1.o crti.o crtbeginS.o    main.o -lm    -lgcc -lgcc_s -lc crtendS.o crtn.o
//!    └────────────── before ───────────┘    the user's    └──────────── after ─────────────┘
//! ```

use super::layout::find_in;
use super::targets::LinuxPort;
use super::{SystemPart, TargetSystem, Toolchain};
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::LinkOptions;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(super) struct SystemArguments {
    pub before: Vec<OsString>,
    pub after: Vec<OsString>,
    /// Those that `-l` searches.
    pub folders: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LinkKind {
    Pie,
    Fixed,
    Static,
    StaticPie,
    Shared,
    Relocatable,
}

impl LinkKind {
    fn of(options: &LinkOptions) -> LinkKind {
        if options.relocatable {
            LinkKind::Relocatable
        } else if options.shared {
            LinkKind::Shared
        } else if options.static_pie {
            LinkKind::StaticPie
        } else if options.statically {
            LinkKind::Static
        } else if options.pie == Some(false) {
            LinkKind::Fixed
        } else {
            LinkKind::Pie
        }
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = OsString> {
    text.split_whitespace().map(OsString::from)
}

pub(super) fn joined(flag: &str, path: &Path) -> OsString {
    let mut argument = OsString::from(flag);
    argument.push(path);
    argument
}

impl Toolchain<'_> {
    pub(super) fn system_arguments(&self, options: &LinkOptions) -> Result<SystemArguments> {
        let folders = self.library_folders();
        let mut line = match self.system() {
            TargetSystem::Linux(port) => self.linux_arguments(port, options, &folders)?,
            TargetSystem::Wasi => self.wasi_arguments(options, &folders)?,
        };
        line.folders = options.folders.clone();
        line.folders
            .extend(options.specs.folders.apply(|| Ok(folders))?);
        for folder in &line.folders {
            line.before.push(joined("-L", folder));
        }
        Ok(line)
    }

    pub(super) fn require(
        &self,
        part: SystemPart,
        folders: &[PathBuf],
        name: &str,
    ) -> Result<OsString> {
        match find_in(folders, name) {
            Some(path) => Ok(path.into()),
            None => Err(self.missing(part, name)),
        }
    }

    fn linux_arguments(
        &self,
        port: &LinuxPort,
        options: &LinkOptions,
        folders: &[PathBuf],
    ) -> Result<SystemArguments> {
        let kind = LinkKind::of(options);
        let specs = &options.specs;
        let mut line = SystemArguments::default();
        if let Some(root) = &self.options.sysroot {
            line.before.push(joined("--sysroot=", root));
        }
        let flags = specs
            .flags
            .apply(|| Ok(self.linux_flags(port, options, folders)))?;
        line.before.extend(flags);
        if let Some(flag) = &options.debug_compression {
            line.before.push(flag.into());
        }
        match kind {
            LinkKind::Pie | LinkKind::StaticPie => line.before.push("-pie".into()),
            LinkKind::Fixed | LinkKind::Static | LinkKind::Shared => {}
            LinkKind::Relocatable => {
                line.before.push("-r".into());
                return Ok(line);
            }
        }
        if !options.no_default_libraries {
            line.after = self.linux_libraries(options, folders)?;
        }
        if !options.no_start_files {
            line.before.extend(
                specs
                    .start_files
                    .apply(|| self.start_files(options, folders))?,
            );
            line.after
                .extend(specs.end_files.apply(|| self.end_files(options, folders))?);
        }
        if !options.no_default_libraries {
            self.add_sanitizer_libraries(&mut line, options, folders)?;
        }
        Ok(line)
    }

    fn linux_flags(
        &self,
        port: &LinuxPort,
        options: &LinkOptions,
        folders: &[PathBuf],
    ) -> Vec<OsString> {
        let mut flags: Vec<_> = port.linker_flags.iter().map(OsString::from).collect();
        let of_kind = match LinkKind::of(options) {
            LinkKind::Pie | LinkKind::Fixed => {
                &format!("-dynamic-linker {}", self.loader(port, folders))
            }
            LinkKind::Static => "-static",
            LinkKind::StaticPie => "-static --no-dynamic-linker -z text",
            LinkKind::Shared if options.statically => "-shared -static",
            LinkKind::Shared => "-shared",
            LinkKind::Relocatable => return flags,
        };
        flags.extend(words(
            "--build-id --eh-frame-hdr --hash-style=gnu --as-needed",
        ));
        flags.extend(words(of_kind));
        flags
    }

    /// The dynamic loader of the C library in `folders`: glibc's, or else musl's.
    fn loader(&self, port: &LinuxPort, folders: &[PathBuf]) -> String {
        let library = find_in(folders, "libc.so");
        let is_musl = library.is_some_and(|path| !path.with_file_name("libc_nonshared.a").exists());
        if is_musl {
            format!("/lib/ld-musl-{}.so.1", self.processor())
        } else {
            port.glibc_loader.into()
        }
    }

    fn linux_libraries(&self, options: &LinkOptions, folders: &[PathBuf]) -> Result<Vec<OsString>> {
        let specs = &options.specs;
        let mut libraries = Vec::new();
        if options.counts_arcs {
            libraries.push(self.require(SystemPart::Runtime, folders, "libgcov.a")?);
        }
        if options.threads && !specs.c_library.drops_usual {
            libraries.push("-lpthread".into());
        }
        libraries.extend(words("--push-state --as-needed --start-group"));
        libraries.extend(
            specs
                .runtime_library
                .apply(|| self.runtime_libraries(options, folders))?,
        );
        if !options.no_c_library {
            libraries.push("--no-as-needed".into());
            libraries.extend(specs.c_library.apply(|| Ok(vec![OsString::from("-lc")]))?);
        }
        libraries.extend(words("--end-group --pop-state"));
        Ok(libraries)
    }

    fn runtime_libraries(
        &self,
        options: &LinkOptions,
        folders: &[PathBuf],
    ) -> Result<Vec<OsString>> {
        self.require(SystemPart::Runtime, folders, "libgcc.a")?;
        let mut libraries = vec!["-lgcc".into()];
        if find_in(folders, "libatomic.a").is_some() {
            libraries.push("-latomic".into());
        }
        let has_static_unwinder =
            options.statically || options.static_pie || options.static_runtime;
        let unwinder = if has_static_unwinder {
            "-lgcc_eh"
        } else {
            "-lgcc_s"
        };
        libraries.push(unwinder.into());
        Ok(libraries)
    }

    fn start_files(&self, options: &LinkOptions, folders: &[PathBuf]) -> Result<Vec<OsString>> {
        let kind = LinkKind::of(options);
        let (entry, begin) = match kind {
            LinkKind::Pie => (Some("Scrt1.o"), "crtbeginS.o"),
            LinkKind::StaticPie => (Some("rcrt1.o"), "crtbeginS.o"),
            LinkKind::Fixed => (Some("crt1.o"), "crtbegin.o"),
            LinkKind::Static => (Some("crt1.o"), "crtbeginT.o"),
            LinkKind::Shared => (None, "crtbeginS.o"),
            LinkKind::Relocatable => unreachable!("an object has no start files"),
        };
        let mut files = Vec::new();
        if let Some(mut entry) = entry {
            if options.calls_profiler {
                entry = if kind == LinkKind::StaticPie {
                    "grcrt1.o"
                } else {
                    "gcrt1.o"
                };
            }
            files.push(self.require(SystemPart::Library, folders, entry)?);
        }
        files.push(self.require(SystemPart::Library, folders, "crti.o")?);
        files.push(self.require(SystemPart::Runtime, folders, begin)?);
        Ok(files)
    }

    fn end_files(&self, options: &LinkOptions, folders: &[PathBuf]) -> Result<Vec<OsString>> {
        let kind = LinkKind::of(options);
        let mut files = Vec::new();
        // A library must not change the arithmetic of the program that loads it.
        if options.flushes_subnormals
            && kind != LinkKind::Shared
            && let Some(path) = find_in(folders, "crtfastmath.o")
        {
            files.push(path.into());
        }
        if let Some(name) = &options.precision_file {
            files.push(self.require(SystemPart::Runtime, folders, name)?);
        }
        let is_fixed = matches!(kind, LinkKind::Fixed | LinkKind::Static);
        let end = if is_fixed { "crtend.o" } else { "crtendS.o" };
        files.push(self.require(SystemPart::Runtime, folders, end)?);
        files.push(self.require(SystemPart::Library, folders, "crtn.o")?);
        Ok(files)
    }

    fn wasi_arguments(
        &self,
        options: &LinkOptions,
        folders: &[PathBuf],
    ) -> Result<SystemArguments> {
        let kind = LinkKind::of(options);
        let mut line = SystemArguments::default();
        let refusal = |what| {
            Failure::new(format_args!(
                "{what} is not supported for {}",
                self.target.triple()
            ))
        };
        if kind == LinkKind::Shared {
            return Err(refusal("-shared"));
        }
        if options.specs != Default::default() {
            return Err(refusal("a spec about the link"));
        }
        if kind == LinkKind::Relocatable {
            line.before.push("-r".into());
            return Ok(line);
        }
        // As large a stack as Linux gives, placed so that an overflow traps instead of running into the data.
        line.before
            .extend(words("-m wasm32 -z stack-size=8388608 --stack-first"));
        if !options.no_start_files {
            line.before
                .push(self.require(SystemPart::Library, folders, "crt1-command.o")?);
        }
        if options.no_default_libraries {
            return Ok(line);
        }
        if !options.no_c_library {
            // Without it, wasi-libc's printf aborts on a long double.
            if let Some(path) = find_in(folders, "libc-printscan-long-double.a") {
                line.after.push(path.into());
            }
            line.after
                .push(self.require(SystemPart::Library, folders, "libc.a")?);
        }
        line.after.push(self.require(
            SystemPart::Runtime,
            folders,
            "libclang_rt.builtins-wasm32.a",
        )?);
        Ok(line)
    }
}
