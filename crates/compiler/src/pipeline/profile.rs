//! `-fprofile-generate` and `-fprofile-use`: finding a unit's profile, and warning where it falls short.

use super::Compilation;
use crate::failure::Result;
use limpide_instrument::profile::{
    self, CountsFile, ProfileRequest, ProfileUse, Shortcoming, ShortcomingKind,
};
use limpide_ir::Module;
use limpide_source::{Diagnostic, FileStatus, Loc, ReadLimit, Stage, Warning};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const MAX_PROFILE_BYTES: u64 = 1 << 28;
const TRAIN_AGAIN: &str =
    "build with -fprofile-generate and the same output names, and run the program";

impl Compilation<'_> {
    pub(super) fn add_profile_counters(&mut self, module: &mut Module) -> Result {
        let wanted = &self.options.instrumentation;
        let counts_path = self.counts_path(wanted.counts_folder.as_deref());
        let request = ProfileRequest {
            version: self.gcov_version()?,
            update: self.counter_update(),
            counts_path: counts_path.as_os_str().as_encoded_bytes(),
            unit_name: self.source.stem().as_encoded_bytes(),
            records_callees: !wanted.ignores_callees,
        };
        profile::instrument(module, &request);
        self.stopwatch.lap("add counters");
        Ok(())
    }

    pub(super) fn use_profile(&mut self, module: &mut Module) {
        // A unit without counters writes no file.
        let Some(first) = profile::first_counted(module) else {
            return;
        };
        let path = self.profile_path();
        let Some(file) = self.read_profile(&path, module.globals[first].at) else {
            return;
        };
        let wanted = &self.options.instrumentation;
        let usage = ProfileUse {
            unit_name: self.source.stem().as_encoded_bytes(),
            is_partial: wanted.is_partly_trained,
            uses_callees: !wanted.ignores_callees,
        };
        for shortcoming in profile::annotate(module, &file, &self.sources, &usage) {
            self.warn_of_shortcoming(&shortcoming, module, &path);
        }
        self.stopwatch.lap("read profile");
    }

    fn profile_path(&self) -> PathBuf {
        let wanted = &self.options.instrumentation;
        let Some(given) = &wanted.profile_path else {
            return self.counts_path(wanted.counts_folder.as_deref());
        };
        match self.host.files().status(given) {
            Some(FileStatus::File(_)) => given.clone(),
            Some(FileStatus::Folder | FileStatus::Unreachable) | None => {
                self.counts_path(Some(given))
            }
        }
    }

    fn read_profile(&mut self, path: &Path, at: Loc) -> Option<CountsFile> {
        let name = path.display();
        let mut warning = Warning::CoverageMismatch;
        let message = match self
            .host
            .files()
            .read(path, ReadLimit::whole(MAX_PROFILE_BYTES))
        {
            Ok(contents) => match CountsFile::read(&contents.bytes) {
                Some(file) => return Some(file),
                None => format!("the profile '{name}' is damaged, and is not used"),
            },
            Err(error) => {
                warning = Warning::MissingProfile;
                if error.kind() == ErrorKind::NotFound {
                    format!("there is no profile '{name}'")
                } else {
                    format!("cannot read the profile '{name}': {error}")
                }
            }
        };
        self.warn_of_profile(warning, at, message, TRAIN_AGAIN);
        None
    }

    fn warn_of_shortcoming(&mut self, shortcoming: &Shortcoming, module: &Module, path: &Path) {
        let name = module.name_of(shortcoming.function);
        let path = path.display();
        let mut warning = Warning::CoverageMismatch;
        let mut help = TRAIN_AGAIN;
        let message = match shortcoming.kind {
            ShortcomingKind::Foreign => {
                format!(
                    "the profile '{path}' is of another source or another compiler, and is not used"
                )
            }
            ShortcomingKind::Missing => {
                warning = Warning::MissingProfile;
                format!("the profile '{path}' has no counts of '{name}'")
            }
            ShortcomingKind::Stale => {
                format!(
                    "'{name}' has changed since its profile was made, so its counts are not used"
                )
            }
            ShortcomingKind::Inconsistent if self.options.instrumentation.expects_lost_counts => {
                return;
            }
            ShortcomingKind::Inconsistent => {
                help = "if it runs in threads, train with -fprofile-update=atomic; -fprofile-correction accepts such counts";
                format!("the counts of '{name}' do not add up")
            }
        };
        self.warn_of_profile(
            warning,
            module.globals[shortcoming.function].at,
            message,
            help,
        );
    }

    fn warn_of_profile(&mut self, warning: Warning, at: Loc, message: String, help: &str) {
        let diagnostic = Diagnostic::warning(warning, Stage::Semantic, at, message).help(help);
        self.diagnostics.report(&self.sources, diagnostic);
    }
}
