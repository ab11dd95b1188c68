//! Running builds of one program under the same conditions, and telling how two runs differ.

use crate::cc;
use crate::failure::{Failure, Result};
use crate::files::Scratch;
use crate::options::{Options, Source};
use crate::toolchain::{Executable, LinkInput};
use limpide_draw::Table;
use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const MOST_OUTPUT: u64 = 1 << 28;
/// How much of a line is quoted on each side of a difference.
const QUOTED_BYTES: usize = 40;

/// Standard input, read only as fast as some run takes it, and kept for the others. So it need never end.
pub struct Input {
    source: Mutex<Box<dyn Read + Send>>,
    recorded: Mutex<Vec<u8>>,
}

impl Input {
    pub fn new(source: impl Read + Send + 'static) -> Input {
        Input {
            source: Mutex::new(Box::new(source)),
            recorded: Mutex::default(),
        }
    }

    /// A terminal counts as empty, since nobody would see the program's prompts.
    pub fn standard() -> Input {
        if io::stdin().is_terminal() {
            Input::new(io::empty())
        } else {
            Input::new(io::stdin())
        }
    }

    fn recorded_from(&self, start: usize) -> Vec<u8> {
        self.recorded
            .lock()
            .expect("no thread panics with the lock")[start..]
            .to_vec()
    }

    /// Ends with the input, or when the program stops reading.
    fn feed(&self, mut pipe: impl Write) -> io::Result<()> {
        let (mut fed, mut buffer) = (0, vec![0; 1 << 16]);
        loop {
            let known = self.recorded_from(fed);
            pipe.write_all(&known)?;
            fed += known.len();
            if !known.is_empty() {
                continue;
            }
            let mut source = self.source.lock().expect("no thread panics with the lock");
            // The feeder of an earlier run may have been waiting for these bytes.
            if self.recorded_from(fed).is_empty() {
                let count @ 1.. = source.read(&mut buffer)? else {
                    return Ok(());
                };
                self.recorded
                    .lock()
                    .expect("no thread panics with the lock")
                    .extend(&buffer[..count]);
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Status(i32),
    Signal(i32),
    TooSlow(Duration),
    TooTalkative,
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ending::Status(status) => write!(out, "exited with status {status}"),
            Ending::Signal(signal) => {
                let name = signal_hook::low_level::signal_name(*signal).unwrap_or("unnamed");
                write!(out, "was killed by signal {signal} ({name})")
            }
            Ending::TooSlow(limit) => write!(out, "did not end within {} s", limit.as_secs()),
            Ending::TooTalkative => write!(out, "printed more than {} MiB", MOST_OUTPUT >> 20),
        }
    }
}

#[derive(PartialEq)]
pub struct Behaviour {
    /// Standard output and standard error.
    streams: [Vec<u8>; 2],
    pub ending: Ending,
}

impl Behaviour {
    pub fn summary(&self) -> String {
        let [output, errors] = self.streams.each_ref().map(Vec::len);
        format!(
            "each wrote {output} bytes to standard output and {errors} to standard error, and {}",
            self.ending
        )
    }

    /// The first difference in each stream, and in how the runs ended.
    pub fn differences(&self, other: &Behaviour, names: [&str; 2]) -> String {
        let pair = |title: String, sides: [String; 2]| {
            let mut table = Table::default().indent(4);
            names
                .into_iter()
                .zip(sides)
                .for_each(|(name, side)| table.row([name.into(), side]));
            format!("  {title}\n{table}")
        };
        let mut text = String::new();
        for ((ours, theirs), stream) in self
            .streams
            .iter()
            .zip(&other.streams)
            .zip(["output", "error"])
        {
            if ours != theirs {
                let shared = ours
                    .iter()
                    .zip(theirs)
                    .take_while(|(one, other)| one == other)
                    .count();
                let line = 1 + ours[..shared].iter().filter(|&&byte| byte == b'\n').count();
                text += &pair(
                    format!("standard {stream}, line {line}:"),
                    [ours, theirs].map(|it| excerpt(it, shared)),
                );
            }
        }
        if self.ending != other.ending {
            text += &pair(
                "exit:".into(),
                [self.ending, other.ending].map(|ending| ending.to_string()),
            );
        }
        text
    }
}

/// The part of a line around `offset`.
fn excerpt(bytes: &[u8], offset: usize) -> String {
    let before = bytes[..offset]
        .iter()
        .rev()
        .take(QUOTED_BYTES)
        .take_while(|&&byte| byte != b'\n')
        .count();
    let after = bytes[offset..]
        .iter()
        .take(QUOTED_BYTES)
        .take_while(|&&byte| byte != b'\n')
        .count();
    let text = String::from_utf8_lossy(&bytes[offset - before..offset + after]);
    if offset == bytes.len() {
        format!("{text}(ends here)")
    } else {
        text.into()
    }
}

pub struct Runner<'a> {
    options: &'a Options,
    arguments: &'a [OsString],
    limit: Duration,
    input: Arc<Input>,
}

impl<'a> Runner<'a> {
    pub fn new(
        options: &'a Options,
        arguments: &'a [OsString],
        limit: Duration,
        input: Input,
    ) -> Runner<'a> {
        Runner {
            options,
            arguments,
            limit,
            input: Arc::new(input),
        }
    }

    /// From now on, a run that takes many times as long is taken to hang.
    pub fn expect_to_take(&mut self, usual: Duration) {
        self.limit = Duration::from_secs(5) + usual * 10;
    }

    /// What every run was given.
    pub fn conditions(&self) -> String {
        let words: Vec<_> = self
            .arguments
            .iter()
            .map(|word| format!("'{}'", word.display()))
            .collect();
        let arguments = if words.is_empty() {
            "no arguments".into()
        } else {
            format!("the arguments {}", words.join(" "))
        };
        match self.input.recorded_from(0).len() {
            0 => format!("with {arguments} and no input"),
            length => format!("with {arguments} and {length} bytes of input"),
        }
    }

    pub fn link(&self, objects: &[LinkInput]) -> Result<Executable> {
        let scratch = Scratch::new()?;
        let path = scratch.path("program");
        cc::link(objects, self.options, &path)?;
        Executable::open(
            &path,
            self.options
                .sources()
                .next()
                .map_or("a.out".as_ref(), Source::stem),
        )
    }

    pub fn run(&self, program: &Executable) -> Result<Behaviour> {
        let mut command = self.options.toolchain.launcher(program)?;
        let mut observe = || {
            let files = [tempfile::tempfile()?, tempfile::tempfile()?];
            command
                .args(self.arguments)
                .stdin(Stdio::piped())
                .stdout(files[0].try_clone()?)
                .stderr(files[1].try_clone()?);
            let mut child = command.spawn()?;
            let (input, pipe) = (self.input.clone(), child.stdin.take());
            if let Err(error) =
                std::thread::Builder::new().spawn(move || pipe.map(|pipe| input.feed(pipe)))
            {
                child.kill()?;
                child.wait()?;
                return Err(error);
            }
            let ending = self.wait(&mut child, &files)?;
            let mut streams = [Vec::new(), Vec::new()];
            for (mut file, bytes) in files.into_iter().zip(&mut streams) {
                file.rewind()
                    .and_then(|()| file.take(MOST_OUTPUT).read_to_end(bytes))?;
            }
            Ok(Behaviour { streams, ending })
        };
        observe().map_err(|error| Failure::io("run", "the program".as_ref(), &error))
    }

    fn wait(&self, child: &mut Child, files: &[File; 2]) -> io::Result<Ending> {
        let start = Instant::now();
        let ending = loop {
            let status = child.try_wait()?;
            if files[0].metadata()?.len() + files[1].metadata()?.len() > MOST_OUTPUT {
                break Ending::TooTalkative;
            }
            match status {
                Some(status) => {
                    return Ok(status
                        .code()
                        .map_or(Ending::Signal(status.signal().unwrap_or(0)), Ending::Status));
                }
                None if start.elapsed() > self.limit => break Ending::TooSlow(self.limit),
                None => std::thread::sleep((start.elapsed() / 8).min(Duration::from_millis(20))),
            }
        };
        child.kill().and_then(|()| child.wait()).map(|_| ending)
    }
}
