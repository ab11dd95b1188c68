//! The rule that tells `make` which files an output was made from.

use crate::failure::Result;
use crate::files;
use crate::options::{Goal, Options, Origin, Source};
use limpide_c::preprocess::Dependency;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Where the rule for `source` goes, if it has a file of its own rather than being the command's output.
fn path(source: &Source, options: &Options) -> Option<PathBuf> {
    let beside_output = || match &options.output {
        _ if options.goal == Goal::Dependencies => None,
        Some(output) if output != "-" => Some(output.with_extension("d")),
        _ => Some(source.output_name("d")),
    };
    options.dependencies.file.clone().or_else(beside_output)
}

/// Writes the rule to its file if it has one, and otherwise returns it.
pub fn deliver(source: &Source, headers: &[Dependency], options: &Options) -> Result<Vec<u8>> {
    let rule = rule(source, headers, options);
    let Some(path) = path(source, options) else {
        return Ok(rule);
    };
    options.check_output(&path)?;
    files::check_distinct(&path, headers.iter().map(|header| header.path.as_path()))?;
    files::write(&path, &rule).map(|()| Vec::new())
}

fn rule(source: &Source, headers: &[Dependency], options: &Options) -> Vec<u8> {
    let settings = &options.dependencies;
    let mut rule = match &options.output {
        _ if !settings.targets.is_empty() => settings.targets.join(&b' '),
        Some(output) if options.goal > Goal::Preprocessed => quote(output),
        _ if source.origin == Origin::Stdin => b"-".to_vec(),
        _ => quote(&source.output_name("o")),
    };
    rule.push(b':');
    let headers = headers
        .iter()
        .filter(|header| !(header.system && settings.without_system));
    let headers: Vec<_> = headers.map(|header| quote(&header.path)).collect();
    let mut line_start = 0;
    for path in source.file().map(quote).iter().chain(&headers) {
        if rule.len() - line_start + path.len() > 76 {
            rule.extend(b" \\\n");
            line_start = rule.len();
        }
        rule.push(b' ');
        rule.extend(path);
    }
    rule.push(b'\n');
    for header in headers.iter().filter(|_| settings.phony_headers) {
        rule.extend(header.iter().chain(b":\n"));
    }
    rule
}

/// A path as `make` reads it.
pub fn quote(path: &Path) -> Vec<u8> {
    let mut quoted = Vec::new();
    let mut path = path.as_os_str().as_bytes();
    while let [b'.', b'/', rest @ ..] = path
        && !rest.starts_with(b"/")
    {
        path = rest;
    }
    for &byte in path {
        match byte {
            b' ' | b'\t' => {
                let backslashes = quoted
                    .iter()
                    .rev()
                    .take_while(|&&before| before == b'\\')
                    .count();
                quoted.extend(std::iter::repeat_n(b'\\', backslashes + 1));
            }
            b'#' => quoted.push(b'\\'),
            b'$' => quoted.push(b'$'),
            _ => {}
        }
        quoted.push(byte);
    }
    quoted
}
