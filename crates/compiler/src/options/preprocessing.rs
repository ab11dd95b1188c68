//! The flags about the preprocessor that need more than a row of the table.

use super::{CompilerOptions, Goal, Language, SourceFile, not_one_of};
use crate::failure::{Failure, Result};
use limpide_c::preprocess::{Charset, EMBEDDED_FOLDER_PREFIX, InputKind, PrintOptions};
use std::path::{Path, PathBuf};

pub fn charset(name: &str) -> Result<Charset> {
    Charset::named(name).ok_or_else(|| not_one_of("character set", name, Charset::CHOICES))
}

pub fn include_depth(options: &mut CompilerOptions, text: &str) -> Result {
    let depth = text.parse::<u16>();
    let depth = depth.map_err(|_| not_one_of("depth of inclusion", text, "0 to 65535"))?;
    options.c.preprocessor.max_include_depth = depth.into();
    Ok(())
}

/// `-I`. The obsolete `-I-` makes `-iquote` of those before it.
pub fn user_folder(options: &mut CompilerOptions, folder: PathBuf) {
    let paths = &mut options.c.preprocessor.paths;
    if folder == Path::new("-") {
        paths.quote.append(&mut paths.user);
        paths.skips_own_folder = true;
    } else {
        paths.user.push(folder);
    }
}

pub fn prefixed_system_folder(options: &mut CompilerOptions, name: PathBuf) {
    let folder = prefixed(options, &name);
    options.c.preprocessor.paths.system.push(folder);
}

pub fn prefixed_user_folder(options: &mut CompilerOptions, name: PathBuf) {
    let folder = prefixed(options, &name);
    options.c.preprocessor.paths.user.push(folder);
}

/// Without `-iprefix`, the prefix is the compiler's own folder, so `include` names the built-in headers.
fn prefixed(options: &CompilerOptions, name: &Path) -> PathBuf {
    let Some(prefix) = &options.include_prefix else {
        return Path::new(EMBEDDED_FOLDER_PREFIX).join(name);
    };
    let mut folder = prefix.clone();
    folder.as_mut_os_string().push(name);
    folder
}

/// Refuses what would otherwise be ignored or misread.
pub fn check(options: &CompilerOptions) -> Result {
    let preprocessor = &options.c.preprocessor;
    if preprocessor.allow_missing_headers && options.goal != Goal::Dependencies {
        return Err(Failure::new("'-MG' needs -M or -MM"));
    }
    let has_preprocessor = options
        .sources()
        .any(|source| source.language.has_preprocessor());
    let rule = &options.dependencies;
    let shapes_rule = rule.phony_headers || rule.file.is_some() || !rule.targets.is_empty();
    if has_preprocessor && shapes_rule && !rule.wanted {
        return Err(Failure::new(
            "-MF, -MT, -MQ and -MP need -M, -MM, -MD or -MMD",
        ));
    }
    let has_c = options
        .sources()
        .any(|source| matches!(source.language, Language::C | Language::Header));
    if preprocessor.is_traditional && has_c && !options.goal.only_preprocesses() {
        return Err(
            Failure::new("'-traditional-cpp' is not supported for compiling C")
                .help("preprocess with -E first, and compile the result"),
        );
    }
    if let Some(name) = &options.wide_charset
        && !name.eq_ignore_ascii_case(preprocessor.wide_charset())
    {
        let choices = "UTF-32LE, and with -fshort-wchar UTF-16LE";
        return Err(not_one_of("wide character set", name, choices));
    }
    Ok(())
}

impl CompilerOptions {
    pub(crate) fn input_kind(&self, source: &SourceFile) -> InputKind {
        let is_preprocessed = self.is_preprocessed || source.language == Language::PreprocessedC;
        if source.language == Language::AssemblyWithMacros {
            InputKind::Assembly
        } else if is_preprocessed && self.leaves_macros {
            InputKind::Unexpanded
        } else if is_preprocessed {
            InputKind::Preprocessed
        } else {
            InputKind::C
        }
    }

    pub(crate) fn print_options(&self, source: &SourceFile) -> PrintOptions {
        if !self.leaves_macros || self.input_kind(source) != InputKind::C {
            return self.print;
        }
        // The later run needs the definitions, and its warnings read the comments.
        PrintOptions {
            only_directives: true,
            definitions: true,
            comments: true,
            ..self.print
        }
    }
}
