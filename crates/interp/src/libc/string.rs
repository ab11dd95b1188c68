//! `<string.h>` and `<ctype.h>`.

use super::{Args, FunctionTable};
use crate::RunResult;
use crate::machine::Interpreter;
use crate::memory::ObjectOrigin;

pub(super) const FUNCTIONS: FunctionTable = &[
    ("memcpy", copy),
    ("memmove", copy),
    ("memset", |m, a| {
        m.memory
            .bytes_mut(a.word(0), a.word(2))?
            .fill(a.int(1) as u8);
        Ok(a.word(0))
    }),
    ("memcmp", |m, a| {
        Ok(compare(
            m.memory.bytes(a.word(0), a.word(2))?,
            m.memory.bytes(a.word(1), a.word(2))?,
        ))
    }),
    ("memchr", |m, a| {
        Ok(found(
            a,
            m.memory
                .bytes(a.word(0), a.word(2))?
                .iter()
                .position(|&it| it == a.int(1) as u8),
        ))
    }),
    (
        "strlen",
        |m, a| Ok(m.memory.string(a.word(0))?.len() as u64),
    ),
    ("strnlen", |m, a| {
        Ok(m.memory.string_within(a.word(0), a.word(1))?.len() as u64)
    }),
    ("strcmp", |m, a| {
        m.strings(a, u64::MAX)
            .map(|(left, right)| compare(left, right))
    }),
    ("strncmp", |m, a| {
        m.strings(a, a.word(2))
            .map(|(left, right)| compare(left, right))
    }),
    ("strcasecmp", |m, a| {
        m.strings(a, u64::MAX)
            .map(|(left, right)| compare(&left.to_ascii_lowercase(), &right.to_ascii_lowercase()))
    }),
    ("strcpy", |m, a| {
        m.copy_string(a.word(0), a.word(1), u64::MAX)
    }),
    ("strncpy", |m, a| {
        let text = m.memory.string_within(a.word(1), a.word(2))?.to_vec();
        m.memory.bytes_mut(a.word(0), a.word(2))?.fill(0);
        Ok(m.memory.write(a.word(0), &text).map(|()| a.word(0))?)
    }),
    ("strcat", |m, a| m.append(a, u64::MAX)),
    ("strncat", |m, a| m.append(a, a.word(2))),
    ("strdup", |m, a| m.duplicate(a.word(0), u64::MAX)),
    ("strndup", |m, a| m.duplicate(a.word(0), a.word(1))),
    ("strchr", |m, a| {
        Ok(found(
            a,
            m.with_zero(a.word(0))?
                .iter()
                .position(|&it| it == a.int(1) as u8),
        ))
    }),
    ("strrchr", |m, a| {
        Ok(found(
            a,
            m.with_zero(a.word(0))?
                .iter()
                .rposition(|&it| it == a.int(1) as u8),
        ))
    }),
    ("strstr", |m, a| {
        m.strings(a, u64::MAX)
            .map(|(text, part)| found(a, (0..=text.len()).find(|&at| text[at..].starts_with(part))))
    }),
    ("strpbrk", |m, a| {
        m.strings(a, u64::MAX)
            .map(|(text, set)| found(a, text.iter().position(|it| set.contains(it))))
    }),
    ("strspn", |m, a| m.span(a.word(0), a.word(1), true)),
    ("strcspn", |m, a| m.span(a.word(0), a.word(1), false)),
    ("strtok", |m, a| m.token(a.word(0), a.word(1))),
    ("isupper", is::<0>),
    ("islower", is::<1>),
    ("isalpha", is::<2>),
    ("isdigit", is::<3>),
    ("isxdigit", is::<4>),
    ("isspace", is::<5>),
    ("isprint", is::<6>),
    ("isgraph", is::<7>),
    ("isblank", is::<8>),
    ("iscntrl", is::<9>),
    ("ispunct", is::<10>),
    ("isalnum", is::<11>),
    ("tolower", |_, a| Ok(lower(a.int(0)) as u64)),
    ("toupper", |_, a| Ok(upper(a.int(0)) as u64)),
    ("__ctype_b_loc", |m, _| m.character_table(1, 2, classes)),
    ("__ctype_tolower_loc", |m, _| m.character_table(2, 4, lower)),
    ("__ctype_toupper_loc", |m, _| m.character_table(3, 4, upper)),
];

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The classes of a character as the bits that the macros of `<ctype.h>` test, in the order of the table above.
fn classes(code: i32) -> i32 {
    let Ok(c) = u8::try_from(code) else { return 0 };
    let members = [
        c.is_ascii_uppercase(),
        c.is_ascii_lowercase(),
        c.is_ascii_alphabetic(),
        c.is_ascii_digit(),
        c.is_ascii_hexdigit(),
        is_space(c),
        c.is_ascii_graphic() || c == b' ',
        c.is_ascii_graphic(),
        c == b' ' || c == b'\t',
        c.is_ascii_control(),
        c.is_ascii_punctuation(),
        c.is_ascii_alphanumeric(),
    ];
    members
        .into_iter()
        .rev()
        .fold(0u16, |bits, member| bits << 1 | u16::from(member))
        .swap_bytes()
        .into()
}

fn is<const CLASS: u32>(_: &mut Interpreter, args: Args) -> RunResult<u64> {
    Ok(classes(args.int(0)) as u64 & u64::from((1u16 << CLASS).swap_bytes()))
}

fn lower(code: i32) -> i32 {
    u8::try_from(code).map_or(code, |c| c.to_ascii_lowercase().into())
}

fn upper(code: i32) -> i32 {
    u8::try_from(code).map_or(code, |c| c.to_ascii_uppercase().into())
}

fn copy(machine: &mut Interpreter, args: Args) -> RunResult<u64> {
    machine
        .memory
        .copy(args.word(0), args.word(1), args.word(2))?;
    Ok(args.word(0))
}

fn compare(left: &[u8], right: &[u8]) -> u64 {
    let pairs = left.iter().chain(&[0]).zip(right.iter().chain(&[0]));
    pairs
        .map(|(&a, &b)| i64::from(a) - i64::from(b))
        .find(|&difference| difference != 0)
        .unwrap_or(0) as u64
}

/// The address of an offset in the first argument, or null.
fn found(args: Args, offset: Option<usize>) -> u64 {
    offset.map_or(0, |offset| args.word(0) + offset as u64)
}

impl Interpreter<'_> {
    /// Writes text and a zero, and gives its address.
    pub(super) fn write_string(&mut self, address: u64, text: &[u8]) -> RunResult<u64> {
        self.memory.write(address, &[text, &[0]].concat())?;
        Ok(address)
    }

    fn strings(&self, args: Args, most: u64) -> RunResult<(&[u8], &[u8])> {
        Ok((
            self.memory.string_within(args.word(0), most)?,
            self.memory.string_within(args.word(1), most)?,
        ))
    }

    fn with_zero(&self, address: u64) -> RunResult<&[u8]> {
        Ok(self
            .memory
            .bytes(address, self.memory.string(address)?.len() as u64 + 1)?)
    }

    fn copy_string(&mut self, to: u64, from: u64, most: u64) -> RunResult<u64> {
        let text = self.memory.string_within(from, most)?.to_vec();
        self.write_string(to, &text)
    }

    fn append(&mut self, args: Args, most: u64) -> RunResult<u64> {
        let end = args.word(0) + self.memory.string(args.word(0))?.len() as u64;
        self.copy_string(end, args.word(1), most)
            .map(|_| args.word(0))
    }

    fn duplicate(&mut self, from: u64, most: u64) -> RunResult<u64> {
        match self.heap_block(self.memory.string_within(from, most)?.len() as u64 + 1) {
            0 => Ok(0),
            block => self.copy_string(block, from, most),
        }
    }

    fn span(&self, text: u64, set: u64, inside: bool) -> RunResult<u64> {
        let set = self.memory.string(set)?;
        Ok(self
            .memory
            .string(text)?
            .iter()
            .take_while(|byte| set.contains(byte) == inside)
            .count() as u64)
    }

    fn token(&mut self, text: u64, separators: u64) -> RunResult<u64> {
        let from = if text == 0 {
            self.library.next_token
        } else {
            text
        };
        let start = from + self.span(from, separators, true)?;
        let end = start + self.span(start, separators, false)?;
        self.library.next_token = end + u64::from(self.memory.load(end, 1)? != 0);
        if start == end {
            Ok(0)
        } else {
            self.write_string(end, b"").map(|_| start)
        }
    }

    /// The address of a pointer to entry 0 of a table that runs from -128 to 255.
    fn character_table(
        &mut self,
        index: usize,
        size: usize,
        entry: fn(i32) -> i32,
    ) -> RunResult<u64> {
        self.library_object(index, |machine| {
            let table: Vec<u8> = (-128..256)
                .flat_map(|code| entry(code).to_le_bytes().into_iter().take(size))
                .collect();
            let zero = machine
                .memory
                .allocate_copy(&table, ObjectOrigin::Library)?
                + 128 * size as u64;
            machine
                .memory
                .allocate_copy(&zero.to_le_bytes(), ObjectOrigin::Library)
        })
    }
}
