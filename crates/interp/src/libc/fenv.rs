//! `<fenv.h>`, with the numbers that glibc's header gives each processor.

use super::{Args, FunctionTable};
use crate::RunResult;
use crate::float::EXCEPTIONS;
use crate::machine::Interpreter;
use limpide_abi::FenvNumbers;
use rustc_apfloat::{Round, Status};

/// `FE_DFL_ENV`, which is no address.
const DEFAULT_ENVIRONMENT: u64 = u64::MAX;
const DIRECTIONS: [Round; 4] = [
    Round::NearestTiesToEven,
    Round::TowardNegative,
    Round::TowardPositive,
    Round::TowardZero,
];

pub(super) const FUNCTIONS: FunctionTable = &[
    ("feclearexcept", |m, a| {
        m.floats.raised -= m.exceptions(a.word(0));
        Ok(0)
    }),
    ("fetestexcept", |m, a| {
        Ok(m.exception_mask(m.floats.raised) & a.word(0))
    }),
    ("feraiseexcept", |m, a| {
        m.floats.raise(m.exceptions(a.word(0))).map(|()| 0)
    }),
    ("fegetexceptflag", |m, a| {
        m.memory.write(a.word(0), &[m.floats.raised.bits()])?;
        Ok(0)
    }),
    ("fesetexceptflag", |m, a| {
        let saved = Status::from_bits_truncate(m.memory.bytes(a.word(0), 1)?[0]);
        let chosen = m.exceptions(a.word(1));
        m.floats.raised = (m.floats.raised - chosen) | (saved & chosen);
        Ok(0)
    }),
    ("fegetround", |m, _| {
        Ok(m.direction_numbers()[m.direction_index()])
    }),
    ("fesetround", |m, a| {
        let Some(index) = m
            .direction_numbers()
            .iter()
            .position(|&number| number == a.word(0))
        else {
            return Ok(1);
        };
        m.floats.direction = DIRECTIONS[index];
        Ok(0)
    }),
    ("fegetenv", get_environment),
    ("fesetenv", set_environment),
    ("feholdexcept", |m, a| {
        get_environment(m, a)?;
        m.floats.raised = Status::OK;
        m.floats.trapped = Status::OK;
        Ok(0)
    }),
    ("feupdateenv", |m, a| {
        let raised = m.floats.raised;
        set_environment(m, a)?;
        m.floats.raise(raised).map(|()| 0)
    }),
    ("fegetexcept", |m, _| Ok(m.exception_mask(m.floats.trapped))),
    ("feenableexcept", |m, a| {
        Ok(m.trap(m.floats.trapped | m.exceptions(a.word(0))))
    }),
    ("fedisableexcept", |m, a| {
        Ok(m.trap(m.floats.trapped - m.exceptions(a.word(0))))
    }),
];

/// An `fenv_t` is opaque, so its first three bytes may hold the interpreter's own form.
fn get_environment(machine: &mut Interpreter, args: Args) -> RunResult<u64> {
    let saved = [
        machine.floats.raised.bits(),
        machine.floats.trapped.bits(),
        machine.direction_index() as u8,
    ];
    machine.memory.write(args.word(0), &saved)?;
    Ok(0)
}

fn set_environment(machine: &mut Interpreter, args: Args) -> RunResult<u64> {
    let saved = if args.word(0) == DEFAULT_ENVIRONMENT {
        &[0; 3]
    } else {
        machine.memory.bytes(args.word(0), 3)?
    };
    machine.floats.raised = Status::from_bits_truncate(saved[0]);
    machine.floats.trapped = Status::from_bits_truncate(saved[1]);
    machine.floats.direction = DIRECTIONS[usize::from(saved[2]) % DIRECTIONS.len()];
    Ok(0)
}

impl Interpreter<'_> {
    fn fenv_numbers(&self) -> FenvNumbers {
        self.platform()
            .fenv
            .expect("the 64-bit targets have a floating-point environment")
    }

    /// Each exception with its `FE_` number.
    fn exception_numbers(&self) -> impl Iterator<Item = (Status, u64)> {
        let numbers = self.fenv_numbers().exceptions;
        EXCEPTIONS
            .into_iter()
            .map(|(exception, _)| exception)
            .zip(numbers)
    }

    fn exceptions(&self, mask: u64) -> Status {
        self.exception_numbers()
            .filter(|(_, number)| mask & number != 0)
            .map(|(exception, _)| exception)
            .collect()
    }

    fn exception_mask(&self, exceptions: Status) -> u64 {
        self.exception_numbers()
            .filter(|(exception, _)| exceptions.contains(*exception))
            .map(|(_, number)| number)
            .sum()
    }

    /// In the order of [`DIRECTIONS`].
    fn direction_numbers(&self) -> [u64; 4] {
        self.fenv_numbers().directions
    }

    fn direction_index(&self) -> usize {
        DIRECTIONS
            .iter()
            .position(|&direction| direction == self.floats.direction)
            .expect("only these can be set")
    }

    /// Gives the exceptions that trapped before.
    fn trap(&mut self, exceptions: Status) -> u64 {
        let before = std::mem::replace(&mut self.floats.trapped, exceptions);
        self.exception_mask(before)
    }
}
