//! All that the compiler needs from the world around it.

use crate::failure::Failure;
use crate::options::CompilerOptions;
use limpide_instrument::coverage::GcovVersion;
use limpide_source::{FileSystem, MemoryFiles};
use std::any::Any;
use std::io;
use std::sync::Arc;
use std::time::Duration;

pub trait Host: Sync {
    /// The sources, and what they include or embed.
    fn files(&self) -> Arc<dyn FileSystem>;

    /// The time for `__DATE__` and `__TIME__`, in seconds since 1970.
    fn now(&self) -> u64;

    /// The text of the source named `-`. It may be asked for more than once.
    fn standard_input(&self) -> io::Result<Vec<u8>> {
        Ok(Vec::new())
    }

    /// Tells the time since some fixed moment. Without a clock, `-ftime-report` reports nothing.
    fn clock(&self) -> Option<fn() -> Duration> {
        None
    }

    /// Called for a large unit: the host may now start a `rayon` pool of at most `limit` threads. The result is
    /// dropped when the unit is done.
    fn start_threads(&self, _limit: Option<usize>) -> Box<dyn Any> {
        Box::new(())
    }

    /// Whether this thread belongs to a pool that has others. They are used only with the `threads` feature.
    fn has_threads(&self) -> bool {
        false
    }

    /// Pipes `input` through a command for the shell, which gets `variables` in its environment.
    fn filter(
        &self,
        line: &str,
        _variables: &[(&str, &str)],
        _input: &[u8],
    ) -> Result<Vec<u8>, Failure> {
        Err(Failure::new(format_args!(
            "cannot run '{line}': there are no commands here"
        )))
    }

    /// The release of GCC whose libgcov is to write the counts, and whose gcov is to read the notes.
    fn gcov_version(&self, _options: &CompilerOptions) -> Result<GcovVersion, Failure> {
        Err(Failure::new("counting needs a system that has libgcov"))
    }

    /// What to add to the diagnostics when a header is missing, and so is the whole C library.
    fn missing_library(&self, _options: &CompilerOptions) -> Failure {
        Failure::REPORTED
    }
}

/// A host that has only some files in memory, and a time that stands still.
pub struct MemoryHost {
    files: Arc<MemoryFiles>,
    now: u64,
}

impl MemoryHost {
    /// `now` is in seconds since 1970.
    pub fn new(files: MemoryFiles, now: u64) -> MemoryHost {
        MemoryHost {
            files: Arc::new(files),
            now,
        }
    }
}

impl Host for MemoryHost {
    fn files(&self) -> Arc<dyn FileSystem> {
        self.files.clone()
    }

    fn now(&self) -> u64 {
        self.now
    }
}
