//! `<stdlib.h>`, `<assert.h>`, `<errno.h>` and `<setjmp.h>`.

use super::{Args, FunctionTable, format, scan};
use crate::machine::Interpreter;
use crate::memory::{ObjectLife, ObjectOrigin, object_offset};
use crate::{Halt, RunResult, fault};
use limpide_ir::{InstId, Scope};
use std::cmp::Ordering;

const ABORTED: i32 = 128 + 6;
const ERANGE: u128 = 34;

pub(super) const FUNCTIONS: FunctionTable = &[
    ("malloc", |m, a| Ok(m.heap_block(a.word(0)))),
    ("calloc", |m, a| {
        Ok(m.heap_block(a.word(0).saturating_mul(a.word(1))))
    }),
    ("aligned_alloc", |m, a| Ok(m.heap_block(a.word(1)))),
    ("realloc", |m, a| m.reallocate(a.word(0), a.word(1))),
    ("free", |m, a| m.free(a.word(0)).map(|()| 0)),
    ("exit", |_, a| Err(Halt::Exit(a.int(0)))),
    ("_Exit", |m, a| m.exit_at_once(a.int(0))),
    ("abort", |m, _| m.exit_at_once(ABORTED)),
    ("atexit", |m, a| {
        m.library.at_exit.push(a.word(0));
        Ok(0)
    }),
    ("__assert_fail", |m, a| {
        fault(format!(
            "the assertion `{}` failed",
            String::from_utf8_lossy(m.memory.string(a.word(0))?)
        ))
    }),
    ("__errno_location", |m, _| m.errno()),
    ("getenv", |_, _| Ok(0)),
    ("abs", |_, a| Ok(a.int(0).unsigned_abs().into())),
    ("labs", long_abs),
    ("llabs", long_abs),
    ("atoi", decimal),
    ("atol", decimal),
    ("atoll", decimal),
    ("atof", |m, a| {
        Ok(scan::real(m.memory.string(a.word(0))?).map_or(0, |(number, _)| number.to_bits()))
    }),
    ("strtol", |m, a| {
        m.parse_integer(a, i64::MIN.into(), i64::MAX.into())
    }),
    ("strtoll", |m, a| {
        m.parse_integer(a, i64::MIN.into(), i64::MAX.into())
    }),
    ("strtoul", |m, a| {
        m.parse_integer(a, -i128::from(u64::MAX), u64::MAX.into())
    }),
    ("strtoull", |m, a| {
        m.parse_integer(a, -i128::from(u64::MAX), u64::MAX.into())
    }),
    ("strtod", |m, a| m.parse(a, scan::real).map(f64::to_bits)),
    ("strtof", |m, a| {
        m.parse(a, scan::real)
            .map(|value| (value as f32).to_bits().into())
    }),
    ("gcvt", |m, a| {
        let sign = if a.double(0).is_sign_negative() {
            "-"
        } else {
            ""
        };
        let digits = format::magnitude(a.double(0), b'g', a.int(1).clamp(0, 17) as usize, false);
        m.write_string(a.word(2), format!("{sign}{digits}").as_bytes())
    }),
    ("srand", |m, a| {
        m.seed(a.int(0));
        Ok(0)
    }),
    ("rand", |m, _| Ok(m.random().into())),
    ("qsort", |m, a| {
        m.sort(a.word(0), a.word(1), a.word(2), a.word(3))
    }),
    ("bsearch", |m, a| m.search(a)),
    ("setjmp", set_jump),
    ("_setjmp", set_jump),
    ("longjmp", long_jump),
    ("_longjmp", long_jump),
];

fn long_jump(machine: &mut Interpreter, args: Args) -> RunResult<u64> {
    machine.long_jump(args.word(0))?;
    Ok(if args.int(1) == 0 { 1 } else { args.word(1) })
}

fn long_abs(_: &mut Interpreter, args: Args) -> RunResult<u64> {
    Ok((args.word(0) as i64).unsigned_abs())
}

fn decimal(machine: &mut Interpreter, args: Args) -> RunResult<u64> {
    Ok(scan::integer(machine.memory.string(args.word(0))?, 10)
        .map_or(0, |(number, _)| number as u64))
}

/// The buffer names the frame; the call's place and scope are kept beside it.
fn set_jump(machine: &mut Interpreter, args: Args) -> RunResult<u64> {
    let frame = machine.frame();
    let words = [
        machine.frames.len() as u64,
        frame.serial,
        frame.at.raw().into(),
        frame.scope.raw().into(),
    ];
    machine
        .memory
        .write(args.word(0), words.map(u64::to_le_bytes).as_flattened())?;
    Ok(0)
}

impl Interpreter<'_> {
    /// Null past the memory limit.
    pub(super) fn heap_block(&mut self, size: u64) -> u64 {
        self.memory.allocate(size, ObjectOrigin::Heap).unwrap_or(0)
    }

    fn free(&mut self, address: u64) -> RunResult {
        match self
            .memory
            .object(address)
            .filter(|object| object.origin == ObjectOrigin::Heap && object_offset(address) == 0)
        {
            Some(object) if object.life == ObjectLife::Alive => self.memory.release(address),
            Some(_) => return fault("a block is freed twice"),
            None if address == 0 => {}
            None => return fault("what is freed did not come from malloc"),
        }
        Ok(())
    }

    fn reallocate(&mut self, old: u64, size: u64) -> RunResult<u64> {
        let new = self.heap_block(size);
        if new != 0 {
            self.memory
                .copy(new, old, size.min(self.memory.rest(old).len() as u64))?;
            self.free(old)?;
        }
        Ok(new)
    }

    fn exit_at_once(&mut self, status: i32) -> RunResult<u64> {
        self.library.at_exit.clear();
        Err(Halt::Exit(status))
    }

    /// The library's own object number `index`, which `make` gives on first use.
    pub(super) fn library_object(
        &mut self,
        index: usize,
        make: impl FnOnce(&mut Self) -> RunResult<u64>,
    ) -> RunResult<u64> {
        if self.library.statics[index] == 0 {
            self.library.statics[index] = make(self)?;
        }
        Ok(self.library.statics[index])
    }

    fn errno(&mut self) -> RunResult<u64> {
        self.library_object(0, |machine| {
            machine.memory.allocate(4, ObjectOrigin::Library)
        })
    }

    /// Reads a number from the first argument, and stores where it ends through the second.
    fn parse<T: Default>(
        &mut self,
        args: Args,
        read: impl FnOnce(&[u8]) -> Option<(T, usize)>,
    ) -> RunResult<T> {
        let (value, length) = read(self.memory.string(args.word(0))?).unwrap_or_default();
        if args.word(1) != 0 {
            self.memory
                .store(args.word(1), 8, (args.word(0) + length as u64).into())?;
        }
        Ok(value)
    }

    fn parse_integer(&mut self, args: Args, least: i128, most: i128) -> RunResult<u64> {
        let value = self.parse(args, |text| scan::integer(text, args.int(2) as u32))?;
        if !(least..=most).contains(&value) {
            let errno = self.errno()?;
            self.memory.store(errno, 4, ERANGE)?;
        }
        Ok(value.clamp(least, most) as u64)
    }

    /// The additive generator that glibc documents, so that a program prints what it does natively.
    fn seed(&mut self, seed: i32) {
        let first = i64::from(if seed == 0 { 1 } else { seed });
        let terms = std::iter::successors(Some(first), |last| {
            Some((last * 16807).rem_euclid(i32::MAX.into()))
        });
        self.library.random = terms.take(31).map(|term| term as u32).collect();
        self.library.random.rotate_left(3);
        for _ in 0..310 {
            self.random();
        }
    }

    fn random(&mut self) -> u32 {
        if self.library.random.is_empty() {
            self.seed(1);
        }
        let terms = &mut self.library.random;
        terms[0] = terms[0].wrapping_add(terms[28]);
        terms.rotate_left(1);
        terms[30] >> 1
    }

    /// A merge sort, which is stable like glibc's and stands any comparison, consistent or not.
    fn sort(&mut self, base: u64, count: u64, size: u64, compare: u64) -> RunResult<u64> {
        self.memory
            .bytes_mut(base, count.saturating_mul(size.max(1)))?;
        let addresses: Vec<u64> = (0..count).map(|index| base + index * size).collect();
        let mut sorted = Vec::new();
        for address in self.merge_sort(&addresses, compare)? {
            sorted.extend(self.memory.bytes(address, size)?);
        }
        self.memory.write(base, &sorted)?;
        Ok(0)
    }

    fn merge_sort(&mut self, items: &[u64], compare: u64) -> RunResult<Vec<u64>> {
        if items.len() < 2 {
            return Ok(items.to_vec());
        }
        let (left, right) = items.split_at(items.len() / 2);
        let left = self.merge_sort(left, compare)?;
        let right = self.merge_sort(right, compare)?;
        let mut left = &left[..];
        let mut right = &right[..];
        let mut merged = Vec::new();
        while let ([first, ..], [second, ..]) = (left, right) {
            let side = if self.call_back(compare, &[*first, *second])? as i32 <= 0 {
                &mut left
            } else {
                &mut right
            };
            merged.extend(side.split_off_first());
        }
        Ok([&merged, left, right].concat())
    }

    fn search(&mut self, args: Args) -> RunResult<u64> {
        let mut range = 0..args.word(2);
        while !range.is_empty() {
            let middle = range.start.midpoint(range.end);
            let element = args.word(1).wrapping_add(middle.wrapping_mul(args.word(3)));
            match (self.call_back(args.word(4), &[args.word(0), element])? as i32).cmp(&0) {
                Ordering::Less => range.end = middle,
                Ordering::Equal => return Ok(element),
                Ordering::Greater => range.start = middle + 1,
            }
        }
        Ok(0)
    }

    /// Goes back to the call of `setjmp`, which then receives this function's result.
    fn long_jump(&mut self, buffer: u64) -> RunResult {
        let word = |index: u64| self.memory.load(buffer.wrapping_add(8 * index), 8);
        let depth = word(0)? as usize;
        let serial = word(1)? as u64;
        let at = InstId::from_raw(word(2)? as u32);
        let scope = Scope::from_raw(word(3)? as u32);
        let frame = self
            .frames
            .get(depth.wrapping_sub(1))
            .filter(|frame| frame.serial == serial);
        let func = frame
            .map(|frame| frame.func)
            .filter(|func| scope.index() < func.scopes.count());
        if !func.is_some_and(|func| {
            func.all_insts()
                .any(|id| id == at && !func[id].is_terminator())
        }) {
            return fault("longjmp to a function that is not running");
        }
        if self
            .callbacks
            .last()
            .is_some_and(|&waiting| depth <= waiting)
        {
            return fault(
                "the interpreter cannot longjmp out of a function that the library has called",
            );
        }
        for _ in depth..self.frames.len() {
            self.pop_frame();
        }
        self.continue_at(Some(at));
        self.enter_scope(scope)
    }
}
