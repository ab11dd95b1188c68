//! `-specs=FILE`: gcc's way to change the flags that its driver gives each step, used by `musl-gcc` and by
//! distributions.
//!
//! ```text
//!     *self_spec:                          limpide main.c       →   limpide main.c -pie
//!     + %{!shared:-pie}                    limpide -shared x.c  →   as it is
//! ```
//!
//! A *spec* is a named template. [`file`] reads the templates, and [`expand`] makes arguments of one. Limpide has no
//! templates of its own, so it follows those that add flags to a step or replace a part of the link, and refuses all
//! others.

mod expand;
mod file;

use crate::toolchain::Toolchain;
use expand::Expander;
use file::SpecTable;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::table::SPECS;
use limpide_compiler::options::words::{self, CommandWord};
use limpide_compiler::options::{CompilerOptions, Language, LinkSpecs, SpecEdit};
use std::ffi::OsString;
use std::path::PathBuf;

/// The options that the words give, with what their spec files add.
pub fn options_of(mut words: Vec<CommandWord>) -> Result<CompilerOptions> {
    let named = words.iter().filter_map(|word| word.value_of(SPECS));
    let paths: Vec<PathBuf> = named.map(PathBuf::from).collect();
    if paths.is_empty() {
        return CompilerOptions::from_words(words);
    }
    let plain = CompilerOptions::from_words(words.clone())?;
    let toolchain = Toolchain::of(&plain);
    let mut table = SpecTable::default();
    for path in &paths {
        table.read(path, &toolchain)?;
    }

    // The other specs see these as if the user had written them.
    let own = Expander::new(&table, &words, &toolchain).edit_of("self_spec")?;
    words.extend(words::split(added_by(own))?);
    let expander = Expander::new(&table, &words, &toolchain);
    add_compiler_flags(&mut words, &expander, &plain)?;
    let mut options = CompilerOptions::from_words(words)?;
    options.link.specs = link_specs(&expander)?;
    Ok(options)
}

fn added_by(edit: SpecEdit) -> Vec<OsString> {
    [edit.before, edit.after].concat()
}

/// Adds them before or after the user's, as gcc does: that decides which flag wins, and which folder.
fn add_compiler_flags(
    words: &mut Vec<CommandWord>,
    expander: &Expander,
    plain: &CompilerOptions,
) -> Result {
    let mut first = words::split(added_by(expander.edit_of("cpp")?))?;
    let mut last = Vec::new();
    for word in words::split(added_by(expander.edit_of("cc1")?))? {
        let is_about_code = word.for_the_record().is_some();
        if is_about_code {
            first.push(word);
        } else {
            last.push(word);
        }
    }

    // These specs hold the user's own flags. gcc has one for a run of the preprocessor alone, and one for the compiler.
    let only_preprocesses = plain.goal.only_preprocesses();
    let has_macro_assembly = plain
        .sources()
        .any(|it| it.language == Language::AssemblyWithMacros);
    let has_code = plain.sources().any(|it| !it.language.is_assembly());
    let steps = [
        ("cpp_unique_options", true),
        ("cpp_options", only_preprocesses || has_macro_assembly),
        ("cc1_options", !only_preprocesses && has_code),
    ];
    for (name, is_run) in steps {
        if is_run {
            let edit = expander.edit_of(name)?;
            if edit.drops_usual {
                return Err(refusal(name, "it drops the flags of the command line"));
            }
            first.extend(words::split(edit.before)?);
            last.extend(words::split(edit.after)?);
        }
    }
    for flag in added_by(expander.edit_of("asm")?) {
        first.extend(words::split(["-Xassembler".into(), flag])?);
    }
    words.splice(..0, first);
    words.extend(last);
    Ok(())
}

fn link_specs(expander: &Expander) -> Result<LinkSpecs> {
    let search = expander.edit_of("link_libgcc")?;
    Ok(LinkSpecs {
        flags: expander.edit_of("link")?,
        start_files: expander.edit_of("startfile")?,
        folders: SpecEdit {
            before: folders_among(search.before)?,
            drops_usual: search.drops_usual,
            after: folders_among(search.after)?,
        },
        runtime_library: expander.edit_of("libgcc")?,
        c_library: expander.edit_of("lib")?,
        end_files: expander.edit_of("endfile")?,
    })
}

fn folders_among(arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    let mut folders = Vec::new();
    for word in words::split(arguments)? {
        let folder = word.value_of("-L");
        folders.push(
            folder
                .ok_or_else(|| refusal("link_libgcc", "it has flags other than -L"))?
                .into(),
        );
    }
    Ok(folders)
}

fn refusal(spec: &str, reason: impl std::fmt::Display) -> Failure {
    Failure::new(format_args!("cannot follow the spec '{spec}': {reason}"))
        .help("leave out -specs, and pass the flags themselves")
}
