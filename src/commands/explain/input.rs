//! Standard input, kept as it is read, so that each run under `--watch` gets the same.
//!
//! It is read only as far as a run asks, since a pipe need never end.

use std::io::{self, IsTerminal, Read};
use std::sync::{Mutex, MutexGuard};

#[derive(Default)]
pub struct KeptInput(Mutex<Vec<u8>>);

/// One run's way through the input.
pub struct Replay<'a> {
    kept: MutexGuard<'a, Vec<u8>>,
    position: usize,
}

impl KeptInput {
    pub fn replay(&self) -> Replay<'_> {
        Replay {
            // The bytes are still good after a run that has panicked.
            kept: self.0.lock().unwrap_or_else(|error| error.into_inner()),
            position: 0,
        }
    }
}

impl Read for Replay<'_> {
    /// A terminal counts as empty input.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position == self.kept.len() && !io::stdin().is_terminal() {
            let count = io::stdin().read(buffer)?;
            self.kept.extend(&buffer[..count]);
        }
        let count = (&self.kept[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}
