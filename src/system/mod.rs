//! This process as the compiler's host.

mod allocator;
mod filter;
mod heap;
mod memory;
pub mod threads;

pub use allocator::Allocator;
pub use heap::prefer_huge_pages;

use crate::files::{self, Disk};
use crate::toolchain::{SystemPart, Toolchain};
use limpide_compiler::Host;
use limpide_compiler::failure::{self, Failure};
use limpide_compiler::options::CompilerOptions;
use limpide_instrument::coverage::GcovVersion;
use limpide_source::FileSystem;
use std::any::Any;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant, UNIX_EPOCH};
use std::{env, io, panic};

pub struct Process;

impl Host for Process {
    fn files(&self) -> Arc<dyn FileSystem> {
        Arc::new(Disk)
    }

    fn now(&self) -> u64 {
        UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
    }

    fn standard_input(&self) -> io::Result<Vec<u8>> {
        // `show` and `check` read a source more than once.
        static TEXT: OnceLock<Vec<u8>> = OnceLock::new();
        if let Some(text) = TEXT.get() {
            return Ok(text.clone());
        }
        let text = files::read_standard_input()?;
        Ok(TEXT.get_or_init(|| text).clone())
    }

    fn clock(&self) -> Option<fn() -> Duration> {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        Some(|| START.elapsed())
    }

    fn start_threads(&self, limit: Option<usize>) -> Box<dyn Any> {
        Box::new(threads::start_pool(limit))
    }

    fn has_threads(&self) -> bool {
        threads::are_several()
    }

    fn filter(
        &self,
        line: &str,
        variables: &[(&str, &str)],
        input: &[u8],
    ) -> Result<Vec<u8>, Failure> {
        filter::run(line, variables, input)
    }

    fn gcov_version(&self, options: &CompilerOptions) -> Result<GcovVersion, Failure> {
        Toolchain::of(options).gcov_version()
    }

    fn missing_library(&self, options: &CompilerOptions) -> Failure {
        Toolchain::of(options).missing(SystemPart::Library, "stdio.h")
    }
}

/// Keeps the message of each panic for the internal error that it becomes. Rust's own report appears only when a
/// backtrace is asked for.
pub fn record_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        failure::remember_panic(info);
        if env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
            report(info);
        }
    }));
}
