//! The sanitizers' run-time libraries on the linker's command line.
//!
//! libasan and liblsan replace `malloc`, so they come before every other input. libubsan only offers functions.

use super::link_line::{SystemArguments, words};
use super::{SystemPart, Toolchain};
use limpide_compiler::failure::{Failure, Result};
use limpide_compiler::options::LinkOptions;
use limpide_ir::Sanitizers;
use std::ffi::OsString;
use std::path::PathBuf;

/// What the static forms of the libraries call.
const DEPENDENCIES: &str = "-ldl -lrt -lpthread -lm";

impl Toolchain<'_> {
    pub(super) fn add_sanitizer_libraries(
        &self,
        line: &mut SystemArguments,
        options: &LinkOptions,
        folders: &[PathBuf],
    ) -> Result {
        let is_static = options.statically || options.static_pie;
        let mut after = Vec::new();
        if options.sanitizers.contains(Sanitizers::ADDRESS) && is_static {
            return Err(
                Failure::new("-fsanitize=address cannot be linked with -static")
                    .help("-static-libasan links only the sanitizer's library statically"),
            );
        }
        // The address sanitizer finds leaks too.
        let allocators = [(Sanitizers::ADDRESS, "asan"), (Sanitizers::LEAK, "lsan")];
        let is_wanted = |&(sanitizer, _): &(_, _)| options.sanitizers.contains(sanitizer);
        if let Some((sanitizer, name)) = allocators.into_iter().find(is_wanted) {
            if !options.shared {
                let start = format!("lib{name}_preinit.o");
                line.before
                    .push(self.require(SystemPart::Sanitizer, folders, &start)?);
            }
            if !is_static && !options.static_sanitizers.contains(sanitizer) {
                line.before.extend(self.shared_sanitizer(name, folders)?);
            } else if !options.shared {
                // A shared library uses the copy in the executable.
                line.before.push("--whole-archive".into());
                line.before.push(self.static_sanitizer(name, folders)?);
                line.before.push("--no-whole-archive".into());
                after.extend(words(DEPENDENCIES));
            }
        }
        if options.sanitizers.intersects(Sanitizers::LANGUAGE_CHECKS) {
            if is_static || options.static_sanitizers.contains(Sanitizers::UNDEFINED) {
                after.push(self.static_sanitizer("ubsan", folders)?);
                after.extend(words(DEPENDENCIES));
            } else {
                after.extend(self.shared_sanitizer("ubsan", folders)?);
            }
        }
        line.after.splice(0..0, after);
        Ok(())
    }

    fn shared_sanitizer(&self, name: &str, folders: &[PathBuf]) -> Result<Vec<OsString>> {
        self.require(SystemPart::Sanitizer, folders, &format!("lib{name}.so"))?;
        let arguments = format!("--push-state --no-as-needed -l{name} --pop-state");
        Ok(words(&arguments).collect())
    }

    fn static_sanitizer(&self, name: &str, folders: &[PathBuf]) -> Result<OsString> {
        self.require(SystemPart::Sanitizer, folders, &format!("lib{name}.a"))
    }
}
