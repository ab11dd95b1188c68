//! This process as a host that notes which files were missed, so that `--watch` can wait for them.

use super::input::KeptInput;
use crate::command_line;
use crate::files::{self, Disk};
use crate::system::Process;
use limpide_compiler::Host;
use limpide_compiler::failure::Failure;
use limpide_compiler::options::CompilerOptions;
use limpide_compiler::options::words::CommandWord;
use limpide_explain::ExplainHost;
use limpide_source::{FileContents, FileStatus, FileSystem, ReadLimit};
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

pub struct NotingHost<'a> {
    disk: Arc<NotingDisk>,
    input: &'a KeptInput,
}

#[derive(Debug, Default)]
struct NotingDisk {
    missing: Mutex<BTreeSet<PathBuf>>,
}

impl NotingHost<'_> {
    pub fn new(input: &KeptInput) -> NotingHost<'_> {
        NotingHost {
            disk: Arc::default(),
            input,
        }
    }

    pub fn missing_paths(&self) -> Vec<PathBuf> {
        self.disk.missing().iter().cloned().collect()
    }
}

impl NotingDisk {
    fn missing(&self) -> MutexGuard<'_, BTreeSet<PathBuf>> {
        self.missing.lock().expect("adding a path does not panic")
    }
}

impl FileSystem for NotingDisk {
    fn read(&self, path: &Path, limit: ReadLimit) -> io::Result<FileContents> {
        let contents = Disk.read(path, limit);
        if matches!(&contents, Err(error) if error.kind() == io::ErrorKind::NotFound) {
            self.missing().insert(path.into());
        }
        contents
    }

    fn status(&self, path: &Path) -> Option<FileStatus> {
        let status = Disk.status(path);
        if status.is_none() {
            self.missing().insert(path.into());
        }
        status
    }
}

impl Host for NotingHost<'_> {
    fn files(&self) -> Arc<dyn FileSystem> {
        self.disk.clone()
    }

    fn now(&self) -> u64 {
        Process.now()
    }

    fn standard_input(&self) -> io::Result<Vec<u8>> {
        Process.standard_input()
    }

    fn filter(
        &self,
        line: &str,
        variables: &[(&str, &str)],
        input: &[u8],
    ) -> Result<Vec<u8>, Failure> {
        Process.filter(line, variables, input)
    }

    fn clock(&self) -> Option<fn() -> std::time::Duration> {
        Process.clock()
    }

    fn has_threads(&self) -> bool {
        Process.has_threads()
    }

    fn missing_library(&self, options: &CompilerOptions) -> Failure {
        Process.missing_library(options)
    }
}

impl ExplainHost for NotingHost<'_> {
    fn options_of(&self, words: Vec<CommandWord>) -> Result<CompilerOptions, Failure> {
        command_line::from_words(words)
    }

    fn speaker(&self) -> fn(String) {
        files::say
    }

    fn run_input(&self) -> Box<dyn io::Read + '_> {
        Box::new(self.input.replay())
    }

    fn how_to_give(&self, option: &str) -> String {
        format!("Write the page with {option} to get one.")
    }
}
