//! Which release of GCC the system's libgcov comes from.

use super::{SystemPart, Toolchain};
use limpide_compiler::failure::{Failure, Result};
use limpide_instrument::coverage::GcovVersion;
use object::{Object, ObjectSection};

impl Toolchain<'_> {
    /// The library does not say, but the start file beside it does, as in `GCC: (Debian 12.2.0-14) 12.2.0`.
    pub fn gcov_version(&self) -> Result<GcovVersion> {
        let Some(library) = self.find_file("libgcov.a") else {
            return Err(self.missing(SystemPart::Runtime, "libgcov.a"));
        };
        let path = library.with_file_name("crtbegin.o");
        let bytes = std::fs::read(&path).map_err(|error| Failure::io("read", &path, &error))?;
        version_of(&bytes).ok_or_else(|| {
            let path = path.display();
            Failure::new(format_args!(
                "cannot tell the version of gcov: '{path}' does not name its compiler"
            ))
        })
    }
}

fn version_of(object: &[u8]) -> Option<GcovVersion> {
    let file = object::File::parse(object).ok()?;
    let comment = String::from_utf8_lossy(file.section_by_name(".comment")?.data().ok()?);
    let (_vendor, release) = comment.split_once(") ")?;
    let mut numbers = release.split('.');
    Some(GcovVersion {
        major: numbers.next()?.parse().ok()?,
        minor: numbers.next()?.parse().ok()?,
    })
}
