//! The linker's command line: start files, the user's inputs in their order, then the system's libraries.

use super::layout::find_in;
use super::{Part, Toolchain, bytecode, program};
use crate::failure::{Failure, Result};
use crate::files::{self, Scratch};
use limpide_ir::Target;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Past this many bytes, the arguments go through a response file.
const MAX_COMMAND_LINE: usize = 100_000;

#[derive(Clone, Debug, Default)]
pub struct LinkOptions {
    pub shared: bool,
    pub relocatable: bool,
    pub statically: bool,
    /// `-pie` or `-no-pie`. Without either, only a static executable has fixed addresses.
    pub pie: Option<bool>,
    pub static_pie: bool,
    pub static_runtime: bool,
    pub no_start_files: bool,
    pub no_default_libraries: bool,
    pub no_c_library: bool,
    pub threads: bool,
    /// `-ffast-math`: an executable starts with subnormal numbers taken as zero.
    pub flushes_subnormals: bool,
    /// `-gz`, as the linker spells it.
    pub debug_compression: Option<String>,
    /// `-L`.
    pub folders: Vec<PathBuf>,
}

#[derive(Clone)]
pub enum LinkInput {
    /// A unit that was just compiled, with the stem of its source's name.
    Object(OsString, Vec<u8>),
    /// A file, a library or a flag.
    Argument(OsString),
}

impl LinkInput {
    fn argument(&self) -> Option<&OsString> {
        match self {
            LinkInput::Object(..) => None,
            LinkInput::Argument(argument) => Some(argument),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Pie,
    Fixed,
    Static,
    StaticPie,
    Shared,
    Relocatable,
}

impl LinkOptions {
    fn kind(&self) -> Kind {
        match self {
            LinkOptions {
                relocatable: true, ..
            } => Kind::Relocatable,
            LinkOptions { shared: true, .. } => Kind::Shared,
            LinkOptions {
                static_pie: true, ..
            } => Kind::StaticPie,
            LinkOptions {
                statically: true, ..
            } => Kind::Static,
            LinkOptions {
                pie: Some(false), ..
            } => Kind::Fixed,
            _ => Kind::Pie,
        }
    }
}

/// The arguments around the user's inputs.
#[derive(Default)]
struct Frame {
    before: Vec<OsString>,
    after: Vec<OsString>,
}

fn words(text: &str) -> impl Iterator<Item = OsString> {
    text.split_whitespace().map(OsString::from)
}

fn joined(flag: &str, path: &Path) -> OsString {
    OsString::from_iter([flag.as_ref(), path.as_os_str()])
}

impl Toolchain {
    pub fn link(&self, inputs: &[LinkInput], options: &LinkOptions, output: &Path) -> Result {
        let linker = self.find_linker()?;
        let folders = self.library_folders();
        let frame = match self.target {
            Target::Wasm32 => self.wasi_frame(options, &folders)?,
            _ => self.elf_frame(options, &folders)?,
        };
        let folders = [options.folders.clone(), folders].concat();
        let named: Vec<&OsString> = inputs.iter().filter_map(LinkInput::argument).collect();
        self.refuse_bytecode(&named, &folders, options.statically || options.static_pie)?;
        let scratch = Scratch::new()?;
        let mut arguments = frame.before;
        arguments.extend(folders.iter().map(|folder| joined("-L", folder)));
        for (index, input) in inputs.iter().enumerate() {
            arguments.push(match input {
                LinkInput::Argument(argument) => argument.clone(),
                LinkInput::Object(stem, bytes) => scratch
                    .write(
                        Path::new(stem).with_added_extension(format!("{index}.o")),
                        bytes,
                    )?
                    .into(),
            });
        }
        arguments.extend(frame.after);

        files::produce(output, |draft| {
            let mut command = Command::new(&linker);
            self.announce(command.arg("-o").arg(draft).args(&arguments));
            if arguments
                .iter()
                .map(|argument| argument.len() + 1)
                .sum::<usize>()
                > MAX_COMMAND_LINE
            {
                let listing = scratch.write("arguments", &program::quoted(command.get_args()))?;
                command = Command::new(&linker);
                command.arg(joined("@", &listing));
            }
            let outcome = program::run(command.stdin(Stdio::inherit()))?;
            // A linker script or a response file may name more inputs.
            if outcome.messages.contains(bytecode::LINKER_COMPLAINT) {
                return Err(Failure::new("an input holds only gcc's bytecode for -flto")
                    .help(bytecode::ADVICE));
            }
            if outcome.succeeded {
                Ok(())
            } else {
                Err(explain(&outcome.messages))
            }
        })
    }

    fn elf_frame(&self, options: &LinkOptions, folders: &[PathBuf]) -> Result<Frame> {
        use Kind::*;
        let kind = options.kind();
        let Frame {
            mut before,
            mut after,
        } = Frame::default();
        before.extend(self.sysroot.iter().map(|root| joined("--sysroot=", root)));
        before.extend(words(match self.target {
            Target::AArch64 => "-m aarch64linux -X --fix-cortex-a53-843419",
            _ => "-m elf_x86_64",
        }));
        before.extend(options.debug_compression.iter().map(OsString::from));
        if kind == Relocatable {
            before.push("-r".into());
            return Ok(Frame { before, after });
        }
        before.extend(words(
            "--build-id --eh-frame-hdr --hash-style=gnu --as-needed",
        ));
        before.extend(words(match kind {
            Pie => "-pie",
            Static => "-static",
            StaticPie => "-static -pie --no-dynamic-linker -z text",
            Shared if options.statically => "-shared -static",
            Shared => "-shared",
            Fixed | Relocatable => "",
        }));
        if matches!(kind, Pie | Fixed) {
            before.extend(["-dynamic-linker".into(), self.loader(folders).into()]);
        }

        let find = |part, name| {
            find_in(folders, name)
                .map(OsString::from)
                .ok_or_else(|| self.missing(part, name))
        };
        if !options.no_default_libraries {
            let is_static = options.statically || options.static_pie;
            let unwinder = if is_static || options.static_runtime {
                "-lgcc_eh"
            } else {
                "-lgcc_s"
            };
            find(Part::Runtime, "libgcc.a")?;
            after.extend(options.threads.then(|| "-lpthread".into()));
            after.extend(words("--push-state --as-needed --start-group -lgcc"));
            after.extend(find_in(folders, "libatomic.a").map(|_| "-latomic".into()));
            after.push(unwinder.into());
            after.extend(words(if options.no_c_library {
                ""
            } else {
                "--no-as-needed -lc"
            }));
            after.extend(words("--end-group --pop-state"));
        }
        if !options.no_start_files {
            let (entry, begin, end) = match kind {
                Pie => (Some("Scrt1.o"), "crtbeginS.o", "crtendS.o"),
                StaticPie => (Some("rcrt1.o"), "crtbeginS.o", "crtendS.o"),
                Fixed => (Some("crt1.o"), "crtbegin.o", "crtend.o"),
                Static => (Some("crt1.o"), "crtbeginT.o", "crtend.o"),
                Shared | Relocatable => (None, "crtbeginS.o", "crtendS.o"),
            };
            before.extend(entry.map(|name| find(Part::Library, name)).transpose()?);
            before.extend([find(Part::Library, "crti.o")?, find(Part::Runtime, begin)?]);
            // A library must not change the arithmetic of the program that loads it.
            if options.flushes_subnormals && kind != Shared {
                after.extend(find_in(folders, "crtfastmath.o").map(OsString::from));
            }
            after.extend([find(Part::Runtime, end)?, find(Part::Library, "crtn.o")?]);
        }
        Ok(Frame { before, after })
    }

    /// The dynamic loader of the C library in `folders`: glibc's, or else musl's.
    fn loader(&self, folders: &[PathBuf]) -> String {
        let is_musl = find_in(folders, "libc.so")
            .is_some_and(|path| !path.with_file_name("libc_nonshared.a").exists());
        match self.target {
            _ if is_musl => format!("/lib/ld-musl-{}.so.1", self.processor()),
            Target::AArch64 => "/lib/ld-linux-aarch64.so.1".into(),
            _ => "/lib64/ld-linux-x86-64.so.2".into(),
        }
    }

    fn wasi_frame(&self, options: &LinkOptions, folders: &[PathBuf]) -> Result<Frame> {
        let Frame {
            mut before,
            mut after,
        } = Frame::default();
        match options.kind() {
            Kind::Shared => return Err(Failure::new("-shared is not supported for wasm32-wasi")),
            Kind::Relocatable => {
                return Ok(Frame {
                    before: vec!["-r".into()],
                    after,
                });
            }
            _ => {}
        }
        // As large a stack as Linux gives, placed so that an overflow traps instead of running into the data.
        before.extend(words("-m wasm32 -z stack-size=8388608 --stack-first"));
        let find = |part, name| {
            find_in(folders, name)
                .map(OsString::from)
                .ok_or_else(|| self.missing(part, name))
        };
        if !options.no_start_files {
            before.push(find(Part::Library, "crt1-command.o")?);
        }
        if !options.no_default_libraries {
            if !options.no_c_library {
                // Without it, wasi-libc's printf aborts on a long double.
                after.extend(find(Part::Library, "libc-printscan-long-double.a").ok());
                after.push(find(Part::Library, "libc.a")?);
            }
            after.push(find(Part::Runtime, "libclang_rt.builtins-wasm32.a")?);
        }
        Ok(Frame { before, after })
    }
}

/// The failure of a link, with advice where the linker's `messages` show a usual cause.
fn explain(messages: &str) -> Failure {
    const MATH: &str = "acos asin atan atan2 cbrt ceil cos cosh erf exp exp2 expm1 floor fma fmax fmin fmod hypot lgamma \
        llround log log10 log1p log2 lrint lround nearbyint pow remainder rint round sin sinh sqrt tan tanh tgamma trunc";
    let is_math = |name: &str| {
        MATH.split(' ')
            .any(|stem| matches!(name.strip_prefix(stem), Some("" | "f" | "l")))
    };
    let undefined = messages.lines().filter(|line| line.contains("undefined"));
    let mut names =
        undefined.filter_map(|line| line.split([' ', '`', '\'']).rfind(|word| !word.is_empty()));
    let advice = names.find_map(|name| match name {
        "main" => Some("no input defines 'main'; to compile without linking, add -c".to_owned()),
        _ => is_math(name)
            .then(|| format!("'{name}' is in the math library: add -lm after the inputs")),
    });
    advice
        .into_iter()
        .fold(Failure::new("the link failed"), Failure::help)
}
