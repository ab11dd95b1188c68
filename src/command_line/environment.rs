//! The options that come from the environment and from the machine, and not from flags.

use crate::toolchain::Toolchain;
use anstream::{AutoStream, ColorChoice};
use limpide_c::preprocess::SearchPaths;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::CompilerOptions;
use std::path::{Path, PathBuf};
use std::{env, io};

pub fn add_to(options: &mut CompilerOptions) -> Result {
    options.fixed_time = source_date_epoch()?;

    let standard = Toolchain::of(options).include_folders();
    let paths = &mut options.c.preprocessor.paths;
    paths.user.extend(folders_in("CPATH"));
    paths.system.extend(folders_in("C_INCLUDE_PATH"));
    let tools = &options.tools;
    let root = tools.header_root.as_deref().or(tools.sysroot.as_deref());
    substitute_sysroot(paths, root.unwrap_or(Path::new("/")));
    paths.standard = standard;

    if options.native.debug || options.instrumentation.needs_outlines() {
        options.native.dwarf.directory = working_directory().to_string_lossy().into_owned();
    }
    if options.colour.is_none() {
        options.colour = Some(AutoStream::choice(&io::stderr()) != ColorChoice::Never);
    }
    Ok(())
}

fn source_date_epoch() -> Result<Option<u64>> {
    /// The last second of the year 9999.
    const LAST: u64 = 253_402_300_799;
    let Ok(text) = env::var("SOURCE_DATE_EPOCH") else {
        return Ok(None);
    };
    match text.parse() {
        Ok(seconds @ ..=LAST) => Ok(Some(seconds)),
        _ => Err(Failure::new(format_args!(
            "SOURCE_DATE_EPOCH must be a number of seconds up to {LAST}"
        ))),
    }
}

/// The folders that a variable lists. An empty one among others is the working folder.
fn folders_in(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    if list.is_empty() {
        return Vec::new();
    }
    let name_the_empty = |folder: PathBuf| {
        if folder.as_os_str().is_empty() {
            ".".into()
        } else {
            folder
        }
    };
    env::split_paths(&list).map(name_the_empty).collect()
}

/// A header folder that starts with `=` or `$SYSROOT` lies under the sysroot.
fn substitute_sysroot(paths: &mut SearchPaths, sysroot: &Path) {
    for list in [
        &mut paths.quote,
        &mut paths.user,
        &mut paths.system,
        &mut paths.after,
    ] {
        for folder in list {
            if let Ok(inside) = folder
                .strip_prefix("=")
                .or_else(|_| folder.strip_prefix("$SYSROOT"))
            {
                *folder = sysroot.join(inside);
            }
        }
    }
}

/// The shell's name for the working directory if it is right, since `-ffile-prefix-map=$PWD=.` must match it.
fn working_directory() -> PathBuf {
    let real = env::current_dir().unwrap_or_default();
    let named = PathBuf::from(env::var_os("PWD").unwrap_or_default());
    let is_right =
        named.is_absolute() && named.canonicalize().is_ok_and(|resolved| resolved == real);
    if is_right { named } else { real }
}
