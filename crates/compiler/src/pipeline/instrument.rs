//! Adding the code that coverage and profiling need.

use super::{Companion, Compilation};
use crate::failure::{Failure, Result};
use limpide_instrument::coverage::{self, CounterUpdate, CoverageRequest, GcovVersion};
use limpide_ir::Module;
use std::path::{Path, PathBuf};

impl Compilation<'_> {
    /// Adds what must see the program as it was written.
    pub(super) fn instrument(&mut self, module: &mut Module) -> Result {
        let wanted = &self.options.instrumentation;
        if wanted.covers() {
            self.add_coverage(module)?;
        }
        if wanted.calls_hooks {
            limpide_instrument::call_hooks(module, &wanted.exclusions, &self.sources);
        }
        Ok(())
    }

    fn add_coverage(&mut self, module: &mut Module) -> Result {
        let options = self.options;
        let wanted = &options.instrumentation;
        let version = self.host.gcov_version(options)?;
        if version.major < GcovVersion::OLDEST_MAJOR {
            return Err(Failure::new(format_args!(
                "--coverage needs the libgcov of GCC {} or later, and this system has that of {}",
                GcovVersion::OLDEST_MAJOR,
                version.major
            )));
        }
        let usual_update = if options.link.threads {
            CounterUpdate::Atomic
        } else {
            CounterUpdate::Plain
        };
        let counts_path = self.counts_path();
        let request = CoverageRequest {
            version,
            update: wanted
                .counts_arcs
                .then_some(wanted.update.unwrap_or(usual_update)),
            counts_path: counts_path.as_os_str().as_encoded_bytes(),
            directory: &options.native.dwarf.directory,
            has_whole_paths: wanted.has_whole_paths,
        };
        let notes = coverage::instrument(module, &self.sources, &request);
        if wanted.writes_notes {
            self.companions.push(Companion {
                path: options.companion_path(self.source, "gcno"),
                bytes: notes,
            });
        }
        self.stopwatch.lap("add counters");
        Ok(())
    }

    /// Where the program writes this unit's counts.
    fn counts_path(&self) -> PathBuf {
        let beside_output = self.options.companion_path(self.source, "gcda");
        let whole = Path::new(&self.options.native.dwarf.directory).join(&beside_output);
        let Some(folder) = &self.options.instrumentation.counts_folder else {
            return whole;
        };
        // As in gcc, units of the same name stay apart by their whole paths.
        match beside_output.strip_prefix("/") {
            Ok(below_root) => folder.join(below_root),
            Err(_) => folder.join(whole.to_string_lossy().replace('/', "#")),
        }
    }
}
