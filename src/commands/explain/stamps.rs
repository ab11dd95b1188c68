//! Tells `--watch` whether files have changed since they were read.

use std::path::PathBuf;
use std::time::SystemTime;

pub struct Stamps {
    paths: Vec<PathBuf>,
    times: Vec<Option<SystemTime>>,
}

impl Stamps {
    /// For files that are about to be read.
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self {
            times: modified(&paths),
            paths,
        }
    }

    /// For files that were read after `start`. One that was saved meanwhile counts as changed.
    pub fn read_since(start: SystemTime, paths: Vec<PathBuf>) -> Self {
        let mut stamps = Self::new(paths);
        let meanwhile = start..=SystemTime::now();
        for time in &mut stamps.times {
            if time.is_some_and(|time| meanwhile.contains(&time)) {
                *time = None;
            }
        }
        stamps
    }

    /// For files that were looked for in vain. One that has appeared since counts as changed.
    pub fn add_missing(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.paths.extend(paths);
        self.times.resize(self.paths.len(), None);
    }

    /// Looks at the files again, and says whether any has changed.
    pub fn renew(&mut self) -> bool {
        let times = modified(&self.paths);
        let has_changed = times != self.times;
        self.times = times;
        has_changed
    }
}

fn modified(paths: &[PathBuf]) -> Vec<Option<SystemTime>> {
    paths
        .iter()
        .map(|path| path.metadata().and_then(|file| file.modified()).ok())
        .collect()
}

#[test]
fn a_file_saved_while_it_was_compiled_has_changed() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let saved = file.as_file().metadata().unwrap().modified().unwrap();
    let moment = std::time::Duration::from_secs(1);
    let read_since = |start| Stamps::read_since(start, vec![file.path().into()]);
    assert!(!read_since(saved + moment).renew());
    let mut stamps = read_since(saved - moment);
    assert!(stamps.renew());
    assert!(!stamps.renew());
}
