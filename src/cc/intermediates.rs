//! `-save-temps`: the files that gcc would have passed from one step to the next.
//!
//! Limpide goes from source to object without them, so each is made by a compilation of its own that stops there.

use super::write_companion;
use crate::compile::compile;
use crate::system::threads;
use limpide_c::preprocess::Dependency;
use limpide_compiler::Companion;
use limpide_compiler::failure::Result;
use limpide_compiler::options::{CompilerOptions, Goal, Language, SourceFile};

/// Writes the preprocessed text and the assembly, as far as each source gets. The real compilation reports its errors.
pub fn save_texts(options: &CompilerOptions) -> Result {
    let mut texts = Vec::new();
    let mut headers = Vec::new();
    for source in options.sources() {
        for goal in skipped_goals(source, options.goal) {
            let stopping = options.for_intermediate(source, goal);
            let compiled = threads::with_deep_stack(|| compile(source, &stopping));
            headers.extend(compiled.headers);
            if let Ok(bytes) = compiled.bytes {
                let extension = if goal == Goal::Assembly { "s" } else { "i" };
                let path = options.companion_path(source, extension);
                texts.push(Companion { path, bytes });
            }
        }
    }
    // Only now is it known which files the sources include.
    for text in &texts {
        write_companion(text, &headers, options)?;
    }
    Ok(())
}

/// The goals that gcc would pass on its way to `last`.
fn skipped_goals(source: &SourceFile, last: Goal) -> Vec<Goal> {
    let mut goals = Vec::new();
    if !last.only_preprocesses() && matches!(source.language, Language::C | Language::Header) {
        goals.push(Goal::Preprocessed);
    }
    if last.needs_objects() && !matches!(source.language, Language::Assembly | Language::Header) {
        goals.push(Goal::Assembly);
    }
    goals
}

/// Writes an object that is only made to be linked.
pub fn save_object(
    source: &SourceFile,
    bytes: &[u8],
    headers: &[Dependency],
    options: &CompilerOptions,
) -> Result {
    if options.goal != Goal::Linked || source.language == Language::Header {
        return Ok(());
    }
    let object = Companion {
        path: options.companion_path(source, "o"),
        bytes: bytes.to_vec(),
    };
    write_companion(&object, headers, options)
}
