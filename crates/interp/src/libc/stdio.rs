//! `<stdio.h>`, for the three standard streams.

use super::scan::{ScanInput, ScannedString};
use super::{EOF, FunctionTable};
use crate::machine::Interpreter;
use crate::variadic::Varargs;
use crate::{RunResult, fault};

/// A `FILE *` is one more than its descriptor.
pub(super) const STDIN: u64 = 1;
const STDOUT: u64 = 2;
const STDERR: u64 = 3;

pub(super) const FUNCTIONS: FunctionTable = &[
    ("printf", |m, a| {
        m.print(STDOUT, a.word(0), m.varargs(a.after(1))?)
    }),
    ("fprintf", |m, a| {
        m.print(a.word(0), a.word(1), m.varargs(a.after(2))?)
    }),
    ("sprintf", |m, a| {
        m.print_into(a.word(0), u64::MAX, a.word(1), m.varargs(a.after(2))?)
    }),
    ("snprintf", |m, a| {
        m.print_into(a.word(0), a.word(1), a.word(2), m.varargs(a.after(3))?)
    }),
    ("vprintf", |m, a| {
        m.print(STDOUT, a.word(0), m.va_list(a.word(1))?)
    }),
    ("vfprintf", |m, a| {
        m.print(a.word(0), a.word(1), m.va_list(a.word(2))?)
    }),
    ("vsprintf", |m, a| {
        m.print_into(a.word(0), u64::MAX, a.word(1), m.va_list(a.word(2))?)
    }),
    ("vsnprintf", |m, a| {
        m.print_into(a.word(0), a.word(1), a.word(2), m.va_list(a.word(3))?)
    }),
    ("puts", |m, a| {
        m.put(STDOUT, &[m.memory.string(a.word(0))?, b"\n"].concat())
    }),
    ("fputs", |m, a| {
        m.put_range(
            a.word(1),
            a.word(0),
            m.memory.string(a.word(0))?.len() as u64,
        )
        .map(|_| 1)
    }),
    ("putchar", |m, a| m.put_char(STDOUT, a.int(0))),
    ("putc", |m, a| m.put_char(a.word(1), a.int(0))),
    ("fputc", |m, a| m.put_char(a.word(1), a.int(0))),
    ("fwrite", |m, a| {
        m.put_range(a.word(3), a.word(0), a.word(1).saturating_mul(a.word(2)))
            .map(|_| a.word(2))
    }),
    ("write", |m, a| {
        m.put_range(a.word(0).wrapping_add(STDIN), a.word(1), a.word(2))
    }),
    ("fflush", |m, _| {
        Ok(m.environment.output.flush().map(|()| 0)?)
    }),
    ("setbuf", |_, _| Ok(0)),
    ("setvbuf", |_, _| Ok(0)),
    ("getchar", |m, _| m.get_char(STDIN)),
    ("getc", |m, a| m.get_char(a.word(0))),
    ("fgetc", |m, a| m.get_char(a.word(0))),
    ("ungetc", |m, a| {
        if a.word(0) != EOF {
            m.library.unread.push(a.int(0) as u8);
        }
        Ok(a.word(0))
    }),
    ("fgets", |m, a| {
        let line = m.get_bytes(a.word(2), a.int(1).max(1) as u64 - 1, Some(b'\n'))?;
        if line.is_empty() && m.library.input_ended {
            Ok(0)
        } else {
            m.write_string(a.word(0), &line)
        }
    }),
    ("fread", |m, a| {
        let bytes = m.get_bytes(a.word(3), a.word(1).saturating_mul(a.word(2)), None)?;
        m.memory.write(a.word(0), &bytes)?;
        Ok((bytes.len() as u64).checked_div(a.word(1)).unwrap_or(0))
    }),
    ("feof", |m, a| {
        Ok((a.word(0) == STDIN && m.library.input_ended).into())
    }),
    ("scanf", |m, a| {
        m.scan(&mut StandardStream, a.word(0), a.after(1))
    }),
    ("fscanf", |m, a| {
        readable(a.word(0)).and_then(|()| m.scan(&mut StandardStream, a.word(1), a.after(2)))
    }),
    ("sscanf", |m, a| {
        m.scan(&mut ScannedString(a.word(0)), a.word(1), a.after(2))
    }),
];

fn readable(stream: u64) -> RunResult {
    if stream == STDIN {
        Ok(())
    } else {
        fault("the interpreter can read only from stdin")
    }
}

struct StandardStream;

impl ScanInput for StandardStream {
    fn next_if(
        &mut self,
        machine: &mut Interpreter,
        accepts: &mut dyn FnMut(u8) -> bool,
    ) -> RunResult<Option<u8>> {
        let next = u8::try_from(machine.get_char(STDIN)?).ok();
        let accepted = next.filter(|&byte| accepts(byte));
        machine
            .library
            .unread
            .extend(next.filter(|_| accepted.is_none()));
        Ok(accepted)
    }
}

impl Interpreter<'_> {
    fn put(&mut self, stream: u64, bytes: &[u8]) -> RunResult<u64> {
        match stream {
            STDOUT => self.environment.output.write_all(bytes)?,
            STDERR => self
                .environment
                .output
                .flush()
                .and_then(|()| self.environment.errors.write_all(bytes))?,
            _ => return fault("the interpreter can write only to stdout and stderr"),
        }
        Ok(bytes.len() as u64)
    }

    fn put_range(&mut self, stream: u64, address: u64, size: u64) -> RunResult<u64> {
        let bytes = self.memory.bytes(address, size)?.to_vec();
        self.put(stream, &bytes)
    }

    fn put_char(&mut self, stream: u64, code: i32) -> RunResult<u64> {
        self.put(stream, &[code as u8]).map(|_| (code as u8).into())
    }

    fn get_char(&mut self, stream: u64) -> RunResult<u64> {
        readable(stream)?;
        if let Some(byte) = self.library.unread.pop() {
            return Ok(byte.into());
        }
        // A prompt must be seen before the program waits.
        self.environment.output.flush()?;
        let next = self.environment.input.fill_buf()?.first().copied();
        self.environment.input.consume(next.iter().len());
        self.library.input_ended = next.is_none();
        Ok(next.map_or(EOF, u64::from))
    }

    fn get_bytes(&mut self, stream: u64, most: u64, last: Option<u8>) -> RunResult<Vec<u8>> {
        let mut bytes = Vec::new();
        while (bytes.len() as u64) < most && (last.is_none() || bytes.last() != last.as_ref()) {
            let Ok(byte) = self.get_char(stream)?.try_into() else {
                break;
            };
            bytes.push(byte);
        }
        Ok(bytes)
    }

    fn print(&mut self, stream: u64, format: u64, args: Varargs) -> RunResult<u64> {
        let text = self.format(format, args)?;
        self.put(stream, &text)
    }

    fn print_into(&mut self, buffer: u64, room: u64, format: u64, args: Varargs) -> RunResult<u64> {
        let text = self.format(format, args)?;
        if room > 0 {
            self.write_string(buffer, &text[..text.len().min(room as usize - 1)])?;
        }
        Ok(text.len() as u64)
    }
}
