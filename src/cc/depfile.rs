//! The rule that tells `make` which files an output was made from.

use crate::files;
use limpide_c::preprocess::Dependency;
use limpide_compiler::failure::Result;
use limpide_compiler::options::{
    CompilerOptions, Goal, ListedHeaders, RuleTarget, SourceFile, SourceOrigin,
};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// A line of the rule is broken before it grows past this.
const LINE_WIDTH: usize = 76;

/// Where the rule for `source` goes, if it has a file of its own rather than being the command's output.
fn path(source: &SourceFile, options: &CompilerOptions) -> Option<PathBuf> {
    if options.dependencies.file.is_some() || options.goal == Goal::Dependencies {
        return options.dependencies.file.clone();
    }
    match &options.output {
        Some(output) if output != "-" => Some(output.with_extension("d")),
        _ => Some(source.output_name("d")),
    }
}

/// Writes the rule to its file if it has one, and otherwise returns it.
pub fn deliver(
    source: &SourceFile,
    headers: &[Dependency],
    options: &CompilerOptions,
) -> Result<Vec<u8>> {
    let rule = rule(source, headers, options);
    let Some(path) = path(source, options) else {
        return Ok(rule);
    };
    files::check_not_an_input(&path, options)?;
    files::check_not_a_header(&path, headers)?;
    files::write(&path, &rule)?;
    Ok(Vec::new())
}

fn rule(source: &SourceFile, headers: &[Dependency], options: &CompilerOptions) -> Vec<u8> {
    let is_listed =
        |header: &&Dependency| !header.system || options.dependencies.listed == ListedHeaders::All;
    let headers: Vec<_> = headers
        .iter()
        .filter(is_listed)
        .map(|header| quote(&header.path))
        .collect();
    let mut rule = targets(source, options);
    rule.push(b':');
    let mut line_start = 0;
    for path in source.file().map(quote).iter().chain(&headers) {
        if rule.len() - line_start + path.len() > LINE_WIDTH {
            rule.extend(b" \\\n");
            line_start = rule.len();
        }
        rule.push(b' ');
        rule.extend(path);
    }
    rule.push(b'\n');
    if options.dependencies.phony_headers {
        for header in &headers {
            rule.extend(header);
            rule.extend(b":\n");
        }
    }
    rule
}

/// What stands before the rule's colon.
fn targets(source: &SourceFile, options: &CompilerOptions) -> Vec<u8> {
    let spell = |target: &RuleTarget| match target {
        RuleTarget::Verbatim(name) => name.as_bytes().to_vec(),
        RuleTarget::ToQuote(name) => quote(name),
    };
    let named: Vec<_> = options.dependencies.targets.iter().map(spell).collect();
    if !named.is_empty() {
        return named.join(&b' ');
    }
    match &options.output {
        Some(output) if !options.goal.only_preprocesses() => quote(output),
        _ if source.origin == SourceOrigin::Stdin => b"-".to_vec(),
        _ => quote(&source.output_name("o")),
    }
}

/// A path as `make` reads it.
fn quote(path: &Path) -> Vec<u8> {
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
