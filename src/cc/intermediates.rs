//! `-save-temps`: the files that gcc would have passed from one step to the next.
//!
//! Limpide goes from source to object without them, so each is made by a compilation of its own that stops there.

use crate::compile::compile;
use crate::files;
use crate::system::threads;
use limpide_compiler::failure::Result;
use limpide_compiler::options::{CompilerOptions, Goal, Language, SourceFile};

/// Writes the preprocessed text and the assembly, as far as the source gets. The real compilation reports its errors.
pub fn save_texts(source: &SourceFile, options: &CompilerOptions) -> Result {
    let has_code = options.goal.needs_objects();
    if options.goal.only_preprocesses() {
        return Ok(());
    }
    if matches!(source.language, Language::C | Language::Header) {
        save_stage(source, options, Goal::Preprocessed, "i")?;
    }
    if has_code && !matches!(source.language, Language::Assembly | Language::Header) {
        save_stage(source, options, Goal::Assembly, "s")?;
    }
    Ok(())
}

/// Writes an object that is only made to be linked.
pub fn save_object(source: &SourceFile, options: &CompilerOptions, bytes: &[u8]) -> Result {
    if options.goal == Goal::Linked && source.language != Language::Header {
        save(source, options, "o", bytes)?;
    }
    Ok(())
}

fn save_stage(
    source: &SourceFile,
    options: &CompilerOptions,
    goal: Goal,
    extension: &str,
) -> Result {
    let stopping = options.for_intermediate(source, goal);
    match threads::with_deep_stack(|| compile(source, &stopping)).bytes {
        Ok(text) => save(source, options, extension, &text),
        Err(_) => Ok(()),
    }
}

fn save(source: &SourceFile, options: &CompilerOptions, extension: &str, bytes: &[u8]) -> Result {
    let path = options.companion_path(source, extension);
    files::check_not_an_input(&path, options)?;
    files::write(&path, bytes)
}
