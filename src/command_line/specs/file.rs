//! Reading spec files: directives, and definitions that each end with a blank line.

use crate::files;
use crate::toolchain::Toolchain;
use limpide_compiler::failure::{Failure, Result};
use limpide_source::Text;
use std::collections::HashMap;
use std::path::Path;

/// The specs that limpide follows.
const FOLLOWED: &str = "\
    self_spec cpp cpp_unique_options cpp_options cc1 cc1_options asm link link_libgcc startfile libgcc lib endfile";
/// Those of gcc that no compilation of C needs here, or that are empty. They may be named, and changed to no effect.
pub const IDLE: &str = "cc1_cpu cc1plus link_gomp";
/// gcc's other specs.
const UNKNOWN_HERE: &str = "\
    asm_debug asm_debug_option asm_final asm_options cpp_debug_options cross_compile distro_defaults invoke_as \
    link_command link_gcc_c_sequence link_ssp linker linker_plugin_file lto_gcc lto_wrapper md_exec_prefix \
    md_startfile_prefix md_startfile_prefix_1 multilib multilib_defaults multilib_exclusions multilib_extra \
    multilib_matches multilib_options multilib_reuse post_link startfile_prefix_spec sysroot_hdrs_suffix_spec \
    sysroot_spec sysroot_suffix_spec trad_capable_cpp version";

/// `%(usual link)` stands for what the spec `link` is without any file. No file can define a name with a space.
pub const USUAL: &str = "usual ";

/// How many files may be read, since files that include each other would never end.
const MAX_FILES: usize = 64;

pub fn is_among(name: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == name)
}

#[derive(Default)]
pub struct SpecTable {
    defined: HashMap<String, String>,
    files_read: usize,
}

impl SpecTable {
    /// As in gcc, a name that was never defined stands for nothing.
    pub fn template(&self, name: &str) -> String {
        let is_built_in = [FOLLOWED, IDLE, UNKNOWN_HERE]
            .iter()
            .any(|list| is_among(name, list));
        match self.defined.get(name) {
            Some(template) => template.clone(),
            None if is_built_in => format!("%({USUAL}{name})"),
            None => String::new(),
        }
    }

    /// The file is first sought among the libraries.
    pub fn read(&mut self, name: &Path, toolchain: &Toolchain) -> Result {
        let found = toolchain.find_file(&name.to_string_lossy());
        let path = found.as_deref().unwrap_or(name);
        let text = Text::new(files::read(path)?);
        let fault = |line: usize, reason: &str| {
            Failure::new(format_args!(
                "{}:{line}: cannot follow this spec file: {reason}",
                path.display()
            ))
        };
        self.files_read += 1;
        if self.files_read > MAX_FILES {
            return Err(fault(1, &format!("more than {MAX_FILES} are read")));
        }
        let text = str::from_utf8(&text).map_err(|_| fault(1, "it is not UTF-8"))?;
        let uncommented = text
            .lines()
            .zip(1..)
            .filter(|(line, _)| !line.starts_with('#'));
        let mut lines = uncommented.peekable();
        while let Some((line, number)) = lines.next() {
            let result = match line.split_whitespace().collect::<Vec<_>>()[..] {
                [] => Ok(()),
                ["%rename", old, new] => self.rename(old, new),
                [directive @ ("%include" | "%include_noerr"), operand] => {
                    let name = operand.trim_matches(['<', '>']);
                    let exists = toolchain.find_file(name).is_some() || Path::new(name).exists();
                    if exists || directive == "%include" {
                        self.read(name.as_ref(), toolchain)?;
                    }
                    Ok(())
                }
                _ if let Some((name, rest)) =
                    line.strip_prefix('*').and_then(|it| it.split_once(':')) =>
                {
                    let mut template = rest.to_owned();
                    while let Some((line, _)) = lines.next_if(|(line, _)| !line.is_empty()) {
                        template = template + "\n" + line;
                    }
                    self.define(name.trim(), template.replace("\\\n", "").trim())
                }
                _ => Err("expected '*NAME:', %rename or %include".to_owned()),
            };
            result.map_err(|reason| fault(number, &reason))?;
        }
        Ok(())
    }

    fn rename(&mut self, old: &str, new: &str) -> std::result::Result<(), String> {
        self.define(new, &self.template(old))?;
        self.define(old, "")
    }

    /// A template that starts with `+` is added to the last.
    fn define(&mut self, name: &str, template: &str) -> std::result::Result<(), String> {
        if is_among(name, UNKNOWN_HERE) || name.contains(' ') {
            return Err(format!("limpide has nothing like the spec '{name}'"));
        }
        let whole = match template.strip_prefix('+') {
            Some(more) => format!("{} {more}", self.template(name)),
            None => template.to_owned(),
        };
        self.defined.insert(name.to_owned(), whole);
        Ok(())
    }
}
