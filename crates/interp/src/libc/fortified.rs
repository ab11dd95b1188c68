//! What `_FORTIFY_SOURCE` calls: the plain functions, with the room at the destination as one more argument.

use super::{Args, FunctionTable};
use crate::calls::ArgumentValue;
use crate::machine::Interpreter;
use crate::{RunResult, fault};

pub(super) const FUNCTIONS: FunctionTable = &[
    ("__memcpy_chk", |m, a| {
        m.with_room("memcpy", a, a.word(2), a.word(3))
    }),
    ("__memmove_chk", |m, a| {
        m.with_room("memmove", a, a.word(2), a.word(3))
    }),
    ("__memset_chk", |m, a| {
        m.with_room("memset", a, a.word(2), a.word(3))
    }),
    ("__strncpy_chk", |m, a| {
        m.with_room("strncpy", a, a.word(2), a.word(3))
    }),
    ("__strcpy_chk", |m, a| {
        m.with_room(
            "strcpy",
            a,
            m.memory.string(a.word(1))?.len() as u64 + 1,
            a.word(2),
        )
    }),
    ("__strcat_chk", |m, a| {
        m.with_room("strcat", a, m.joined_size(a, u64::MAX)?, a.word(2))
    }),
    ("__strncat_chk", |m, a| {
        m.with_room("strncat", a, m.joined_size(a, a.word(2))?, a.word(3))
    }),
    // These have a flag before the format, or a flag and the room.
    ("__printf_chk", |m, a| m.plain("printf", a.after(1))),
    ("__vprintf_chk", |m, a| m.plain("vprintf", a.after(1))),
    ("__fprintf_chk", |m, a| {
        m.plain("fprintf", &without(a, 1, 1))
    }),
    ("__vfprintf_chk", |m, a| {
        m.plain("vfprintf", &without(a, 1, 1))
    }),
    ("__snprintf_chk", |m, a| {
        m.with_room("snprintf", Args(&without(a, 2, 2)), a.word(1), a.word(3))
    }),
    ("__vsnprintf_chk", |m, a| {
        m.with_room("vsnprintf", Args(&without(a, 2, 2)), a.word(1), a.word(3))
    }),
    ("__sprintf_chk", |m, a| m.print_within("snprintf", a)),
    ("__vsprintf_chk", |m, a| m.print_within("vsnprintf", a)),
];

fn without(args: Args, first: usize, count: usize) -> Vec<ArgumentValue> {
    args.0
        .iter()
        .take(first)
        .chain(args.after(first + count))
        .copied()
        .collect()
}

fn check_room(needed: u64, room: u64) -> RunResult {
    if needed > room {
        return fault(format!(
            "buffer overflow: {needed} bytes go where there is room for {room}"
        ));
    }
    Ok(())
}

impl Interpreter<'_> {
    fn plain(&mut self, name: &str, args: &[ArgumentValue]) -> RunResult<u64> {
        super::function(name).expect("the library has the plain function")(self, Args(args))
    }

    fn with_room(&mut self, name: &str, args: Args, needed: u64, room: u64) -> RunResult<u64> {
        check_room(needed, room)?;
        self.plain(name, args.0)
    }

    /// Without the flag, the arguments are those of the bounded function.
    fn print_within(&mut self, bounded: &str, args: Args) -> RunResult<u64> {
        let length = self.plain(bounded, &without(args, 1, 1))?;
        check_room(length + 1, args.word(2))?;
        Ok(length)
    }

    fn joined_size(&self, args: Args, most: u64) -> RunResult<u64> {
        Ok((self.memory.string(args.word(0))?.len()
            + self.memory.string_within(args.word(1), most)?.len()
            + 1) as u64)
    }
}
