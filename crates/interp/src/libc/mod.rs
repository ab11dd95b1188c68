//! The part of the C library that interpreted programs may use, as tables of names and functions.
//!
//! It behaves as glibc does in the "C" locale, and works on checked memory, so `strcpy` past a buffer is reported.

mod fenv;
mod format;
mod fortified;
mod half;
mod math;
mod processor;
mod scan;
mod stdio;
mod stdlib;
mod string;

use crate::RunResult;
use crate::calls::ArgumentValue;
use crate::machine::Interpreter;
use std::collections::VecDeque;

/// Takes the arguments and gives the bits of the result.
pub(crate) type Function = fn(&mut Interpreter, Args) -> RunResult<u64>;
type FunctionTable = &'static [(&'static str, Function)];

const TABLES: [FunctionTable; 8] = [
    stdio::FUNCTIONS,
    stdlib::FUNCTIONS,
    string::FUNCTIONS,
    math::FUNCTIONS,
    fenv::FUNCTIONS,
    fortified::FUNCTIONS,
    half::FUNCTIONS,
    processor::FUNCTIONS,
];
const EOF: u64 = u64::MAX;

#[derive(Default)]
pub(crate) struct Library {
    pub at_exit: Vec<u64>,
    /// Bytes that were read from standard input and put back, the next one last.
    unread: Vec<u8>,
    input_ended: bool,
    /// The last 31 numbers of the generator behind `rand`.
    random: VecDeque<u32>,
    /// Objects of the library, made on first use: `errno` and the tables of `<ctype.h>`.
    statics: [u64; 4],
    /// Where `strtok` goes on.
    next_token: u64,
}

/// A missing argument reads as zero.
#[derive(Clone, Copy)]
pub(crate) struct Args<'a>(pub &'a [ArgumentValue]);

impl<'a> Args<'a> {
    fn word(self, index: usize) -> u64 {
        self.0.get(index).map_or(0, |arg| arg.value.bits as u64)
    }

    fn int(self, index: usize) -> i32 {
        self.word(index) as i32
    }

    fn double(self, index: usize) -> f64 {
        f64::from_bits(self.word(index))
    }

    fn after(self, count: usize) -> &'a [ArgumentValue] {
        self.0.get(count..).unwrap_or_default()
    }
}

pub(crate) fn function(name: &str) -> Option<Function> {
    let name = name
        .trim_start_matches("__isoc99_")
        .trim_start_matches("__isoc23_");
    TABLES
        .into_iter()
        .flatten()
        .find(|&&(known, _)| known == name)
        .map(|&(_, function)| function)
}

pub(crate) fn touches_float_environment(name: &str) -> bool {
    fenv::FUNCTIONS.iter().any(|&(known, _)| known == name)
}

/// The contents of one of the library's variables.
pub(crate) fn variable(name: &str) -> Option<Vec<u8>> {
    if processor::VARIABLES.contains(&name) {
        return Some(processor::NO_FEATURES.to_vec());
    }
    let descriptor = ["stdin", "stdout", "stderr"]
        .iter()
        .position(|&known| known == name)?;
    Some((stdio::STDIN + descriptor as u64).to_le_bytes().to_vec())
}
