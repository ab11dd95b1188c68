//! Taking the sources of a command line through the compiler, and through the assembler where they need it.

use crate::system::{Process, threads};
use crate::toolchain::Toolchain;
use limpide_c::preprocess::Dependency;
use limpide_compiler::failure::{self, Result};
use limpide_compiler::options::{CompilerOptions, Language, SourceFile};
use limpide_compiler::{Companion, Compilation, Product};
use rayon::prelude::*;
use std::ffi::OsString;

pub struct CompiledSource {
    /// What to print on standard error.
    pub messages: String,
    /// Text or an object file, as the goal asks.
    pub bytes: Result<Vec<u8>>,
    pub headers: Vec<Dependency>,
    pub companions: Vec<Companion>,
}

/// Compiles every source of the command line, and keeps their order.
pub fn compile_all(options: &CompilerOptions) -> Vec<CompiledSource> {
    let sources: Vec<_> = options.sources().collect();
    let compile_one = |source: &&SourceFile| compile(source, options);
    threads::with_deep_stack(|| {
        // A thread that waits for one unit's functions works on another's, which would blur their times.
        let may_share = sources.len() > 1 && !options.reports_time;
        let _slots = may_share.then(|| threads::start_pool(options.threads));
        if may_share && threads::are_several() {
            sources
                .par_iter()
                .with_max_len(1)
                .map(compile_one)
                .collect()
        } else {
            sources.iter().map(compile_one).collect()
        }
    })
}

pub fn compile(source: &SourceFile, options: &CompilerOptions) -> CompiledSource {
    let mut compilation = Compilation::new(source, options, &Process);
    let bytes = failure::guard(format_args!("in '{}'", source.name().display()), || {
        let product = compilation.run()?;
        let mut object = finish(&mut compilation, product)?;
        if options.splits_debug_info && options.goal.needs_objects() && !object.is_empty() {
            let bytes = Toolchain::of(options).take_split_debug_info(&mut object)?;
            let path = options.companion_path(source, "dwo");
            compilation.companions.push(Companion { path, bytes });
        }
        let stored = compilation.stored_unit.take();
        let with_unit = stored.and_then(|unit| limpide_lto::attach(&object, &unit));
        Ok(with_unit.unwrap_or(object))
    });
    let messages = compilation.messages();
    let headers = std::mem::take(&mut compilation.headers);
    let companions = std::mem::take(&mut compilation.companions);
    if options.exits_soon {
        std::mem::forget(compilation);
    }
    CompiledSource {
        messages,
        bytes,
        headers,
        companions,
    }
}

/// Runs the assembler, if the compiler has left work for it.
pub fn finish(compilation: &mut Compilation, product: Product) -> Result<Vec<u8>> {
    let text = match product {
        Product::Finished(bytes) => return Ok(bytes),
        Product::ForAssembler(text) => text,
    };
    let toolchain = Toolchain::of(compilation.options);
    let source = compilation.source;
    if source.language.is_assembly() {
        let file = if source.language == Language::Assembly {
            // A pipe has already given up its text.
            source.file().filter(|path| path.is_file())
        } else {
            None
        };
        return toolchain.assemble(
            &text,
            file,
            &flags_for_written_assembly(compilation.options),
        );
    }
    let object = toolchain.assemble(&text, None, &[]);
    compilation.stopwatch.lap("assemble");
    object
}

/// A `.s` or `.S` file may have `.include` lines, and gets its debugging information from the assembler.
pub fn flags_for_written_assembly(options: &CompilerOptions) -> Vec<OsString> {
    let mut flags = Vec::new();
    for folder in &options.c.preprocessor.paths.user {
        flags.push("-I".into());
        flags.push(folder.into());
    }
    if options.native.debug {
        flags.push(format!("--gdwarf-{}", options.native.dwarf.version).into());
        for (old, new) in &options.native.dwarf.prefix_map {
            flags.push("--debug-prefix-map".into());
            flags.push(format!("{old}={new}").into());
        }
    }
    flags
}
