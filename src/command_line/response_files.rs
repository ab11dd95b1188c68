//! `@FILE`, which stands for the arguments in that file.

use crate::files;
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::words::CommandWord;
use limpide_source::{Text, path_from_bytes};
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

/// How deep response files may name other response files.
const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub struct ExpandedArguments {
    pub arguments: Vec<OsString>,
    /// A [`CommandWord::Response`] for each file that was read.
    pub files: Vec<CommandWord>,
}

pub fn expand_response_files(arguments: Vec<OsString>) -> Result<ExpandedArguments> {
    let mut expanded = ExpandedArguments::default();
    for argument in arguments {
        expanded.add(argument, 0)?;
    }
    Ok(expanded)
}

impl ExpandedArguments {
    fn add(&mut self, argument: OsString, depth: usize) -> Result {
        let named = argument
            .as_encoded_bytes()
            .strip_prefix(b"@")
            .map(path_from_bytes);
        match named {
            Some(path) if path.exists() => self.add_file(path, depth)?,
            // `@rpath/x` and the like are ordinary values.
            _ => self.arguments.push(argument),
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, depth: usize) -> Result {
        let refusal = |reason: &str| {
            Failure::new(format_args!(
                "the response file '{}' {reason}",
                path.display()
            ))
        };
        if depth == MAX_DEPTH {
            return Err(refusal(&format!("is nested more than {MAX_DEPTH} deep")));
        }
        let text = Text::new(files::read(path)?);
        let arguments =
            shlex::bytes::split(&text).ok_or_else(|| refusal("has a quote that is not closed"))?;
        self.files.push(CommandWord::Response(path.into()));
        for argument in arguments {
            self.add(OsString::from_vec(argument), depth + 1)?;
        }
        Ok(())
    }
}
