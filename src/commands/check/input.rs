//! One standard input for many runs.

use std::io::{self, IsTerminal, Read, Write};
use std::sync::{Mutex, MutexGuard};

/// Standard input, read only as fast as some run takes it, and kept for the others. So it need never end.
pub struct SharedInput {
    source: Mutex<Box<dyn Read + Send>>,
    recorded: Mutex<Vec<u8>>,
}

impl SharedInput {
    pub fn new(source: impl Read + Send + 'static) -> SharedInput {
        SharedInput {
            source: Mutex::new(Box::new(source)),
            recorded: Mutex::default(),
        }
    }

    /// A terminal counts as empty, since nobody would see the program's prompts.
    pub fn standard() -> SharedInput {
        if io::stdin().is_terminal() {
            SharedInput::new(io::empty())
        } else {
            SharedInput::new(io::stdin())
        }
    }

    /// How many bytes the runs have taken so far.
    pub fn length(&self) -> usize {
        lock(&self.recorded).len()
    }

    /// What the runs have taken so far.
    pub fn recorded(&self) -> Vec<u8> {
        lock(&self.recorded).clone()
    }

    /// Ends with the input, or when the program stops reading.
    pub fn feed(&self, mut pipe: impl Write) -> io::Result<()> {
        let mut fed = 0;
        let mut buffer = vec![0; 1 << 16];
        loop {
            let known = lock(&self.recorded)[fed..].to_vec();
            if !known.is_empty() {
                pipe.write_all(&known)?;
                fed += known.len();
                continue;
            }
            let mut source = lock(&self.source);
            // The feeder of an earlier run may have been waiting for these bytes.
            if self.length() == fed {
                let count = source.read(&mut buffer)?;
                if count == 0 {
                    return Ok(());
                }
                lock(&self.recorded).extend(&buffer[..count]);
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics with the lock")
}
