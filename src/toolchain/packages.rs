//! Which package supplies each missing part.

use super::Toolchain;
use super::targets::{DISTRIBUTIONS, HOST_PACKAGES, PackageNames, TargetToolchain};
use limpide_compiler::failure::Failure;

#[derive(Clone, Copy, Debug)]
pub enum SystemPart {
    Linker,
    Assembler,
    Library,
    /// Arithmetic routines and start files: libgcc, or compiler-rt for WebAssembly.
    Runtime,
    /// libasan, liblsan or libubsan.
    Sanitizer,
    Emulator,
}

impl Toolchain<'_> {
    /// The failure for a part that was not found; `sought` names the file.
    pub fn missing(&self, part: SystemPart, sought: &str) -> Failure {
        let what = match part {
            SystemPart::Linker => "linker",
            SystemPart::Assembler => "assembler",
            SystemPart::Library => "C library",
            SystemPart::Runtime => "run-time library",
            SystemPart::Sanitizer => "sanitizer's library",
            SystemPart::Emulator => "emulator",
        };
        let failure = Failure::new(format_args!(
            "cannot find the {what} for {} ({sought})",
            self.target.triple()
        ));
        if let (SystemPart::Library, Some(root)) = (part, &self.options.sysroot) {
            return failure.help(format_args!("is '{}' the right --sysroot?", root.display()));
        }
        let mut choices = Vec::new();
        for (distribution, package) in DISTRIBUTIONS.into_iter().zip(self.package_names(part)) {
            if !package.is_empty() {
                choices.push(format!("{package} on {distribution}"));
            }
        }
        failure.help(format_args!("install {}", choices.join(", ")))
    }

    fn package_names(&self, part: SystemPart) -> PackageNames {
        let packages = if self.is_cross() {
            &TargetToolchain::of(self.target).cross_packages
        } else {
            &HOST_PACKAGES
        };
        match part {
            SystemPart::Linker | SystemPart::Assembler => packages.tools,
            SystemPart::Library => packages.library,
            SystemPart::Runtime => packages.runtime,
            SystemPart::Sanitizer => packages.sanitizers,
            SystemPart::Emulator => packages.emulator,
        }
    }
}
