//! Adding the code that coverage and profiling need.

use super::{Companion, Compilation};
use crate::failure::{Failure, Result};
use limpide_instrument::coverage::{self, CounterUpdate, CoverageRequest, GcovVersion};
use limpide_ir::Module;
use std::path::{Path, PathBuf};

impl Compilation<'_> {
    /// Adds what must see only the functions that the passes have left.
    pub(crate) fn instrument_final_code(&self, module: &mut Module) {
        if self.options.instrumentation.calls_profiler {
            limpide_instrument::call_profiler(module);
        }
    }

    /// Adds what must see the program as it was written.
    pub(super) fn instrument(&mut self, module: &mut Module) -> Result {
        let wanted = &self.options.instrumentation;
        module.outlines.retain(|outline| {
            let end = self.sources.position(outline.end);
            end.is_none_or(|end| wanted.counts_in(self.sources.name(end.file)))
        });
        if wanted.uses_profile {
            self.use_profile(module);
        }
        // A unit has one file of counts, and those for coverage serve as a profile too.
        if wanted.covers() {
            self.add_coverage(module)?;
        } else if wanted.generates_profile {
            self.add_profile_counters(module)?;
        }
        module.outlines.clear();
        if wanted.calls_hooks {
            limpide_instrument::call_hooks(module, &wanted.exclusions, &self.sources);
        }
        Ok(())
    }

    fn add_coverage(&mut self, module: &mut Module) -> Result {
        let options = self.options;
        let wanted = &options.instrumentation;
        let counts_path = self.counts_path(wanted.counts_folder.as_deref());
        let request = CoverageRequest {
            version: self.gcov_version()?,
            update: options.link.counts_arcs.then(|| self.counter_update()),
            counts_path: counts_path.as_os_str().as_encoded_bytes(),
            directory: &options.native.dwarf.directory,
            has_whole_paths: wanted.has_whole_paths,
            prefix_map: &wanted.prefix_map,
        };
        let notes = coverage::instrument(module, &self.sources, &request);
        if wanted.writes_notes {
            let usual = || options.companion_path(self.source, "gcno");
            self.companions.push(Companion {
                path: wanted.notes_path.clone().unwrap_or_else(usual),
                bytes: notes,
            });
        }
        self.stopwatch.lap("add counters");
        Ok(())
    }

    pub(super) fn gcov_version(&self) -> Result<GcovVersion> {
        let version = self.host.gcov_version(self.options)?;
        if version.major < GcovVersion::OLDEST_MAJOR {
            return Err(Failure::new(format_args!(
                "counting needs the libgcov of GCC {} or later, and this system has that of {}",
                GcovVersion::OLDEST_MAJOR,
                version.major
            )));
        }
        Ok(version)
    }

    pub(super) fn counter_update(&self) -> CounterUpdate {
        let usual = if self.options.link.threads {
            CounterUpdate::Atomic
        } else {
            CounterUpdate::Plain
        };
        self.options.instrumentation.update.unwrap_or(usual)
    }

    /// Where this unit's counts are kept: beside its object, or in a folder for all units.
    pub(super) fn counts_path(&self, folder: Option<&Path>) -> PathBuf {
        let beside_output = self.options.companion_path(self.source, "gcda");
        let whole = Path::new(&self.options.native.dwarf.directory).join(&beside_output);
        let Some(folder) = folder else {
            return whole;
        };
        // As in gcc, units of the same name stay apart by their whole paths.
        if let Ok(below_root) = beside_output.strip_prefix("/") {
            return folder.join(below_root);
        }
        let prefix = self.options.instrumentation.dropped_prefix.as_ref();
        let shortened = prefix.and_then(|prefix| whole.strip_prefix(prefix).ok());
        let whole = shortened.unwrap_or(&whole).to_string_lossy();
        let parts: Vec<_> = whole
            .split('/')
            .map(|part| if part == ".." { "^" } else { part })
            .collect();
        folder.join(parts.join("#"))
    }
}
