//! What a run of a program did, and how two runs differ.

use limpide_draw::Table;
use std::fmt;
use std::time::Duration;

/// A program that prints more bytes than this is stopped.
pub const MOST_OUTPUT: u64 = 1 << 28;
/// How much of a line is quoted on each side of a difference.
const QUOTED_BYTES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum RunEnding {
    Status(i32),
    Signal(i32),
    TooSlow(Duration),
    TooTalkative,
}

impl fmt::Display for RunEnding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            RunEnding::Status(status) => write!(out, "exited with status {status}"),
            RunEnding::Signal(signal) => {
                let name = signal_hook::low_level::signal_name(*signal).unwrap_or("unnamed");
                write!(out, "was killed by signal {signal} ({name})")
            }
            RunEnding::TooSlow(limit) => write!(out, "did not end within {} s", limit.as_secs()),
            RunEnding::TooTalkative => write!(out, "printed more than {} MiB", MOST_OUTPUT >> 20),
        }
    }
}

#[derive(PartialEq)]
pub struct Behaviour {
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
    pub ending: RunEnding,
}

impl Behaviour {
    pub fn summary(&self) -> String {
        let output = self.output.len();
        let errors = self.errors.len();
        format!(
            "each wrote {output} bytes to standard output and {errors} to standard error, and {}",
            self.ending
        )
    }

    /// The first difference in each stream, and in how the runs ended.
    pub fn differences(&self, other: &Behaviour, names: [&str; 2]) -> String {
        let pair = |title: String, sides: [String; 2]| {
            let mut table = Table::default().indent(4);
            for (name, side) in names.into_iter().zip(sides) {
                table.row([name.into(), side]);
            }
            format!("  {title}\n{table}")
        };
        let mut text = String::new();
        let streams = [
            ("output", &self.output, &other.output),
            ("error", &self.errors, &other.errors),
        ];
        for (stream, ours, theirs) in streams {
            if ours != theirs {
                let shared = ours
                    .iter()
                    .zip(theirs)
                    .take_while(|(one, other)| one == other)
                    .count();
                let line = 1 + ours[..shared].iter().filter(|&&byte| byte == b'\n').count();
                text += &pair(
                    format!("standard {stream}, line {line}:"),
                    [excerpt(ours, shared), excerpt(theirs, shared)],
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
