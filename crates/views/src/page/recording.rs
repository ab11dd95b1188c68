//! A run in the interpreter, as the calls and returns, or the lines, that the page steps through.
//!
//! A step holds only the activation records that differ from the step before. The run ends at the first limit it meets.

use crate::{At, Lens};
use limpide_interp::{
    Activation, Environment, Event, Limits, Pauses, RecordCell, RunObserver, SlotVariable,
};
use limpide_ir::{GlobalId, Module};
use limpide_source::Loc;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::cell::RefCell;
use std::io::{self, BufRead, Write};

const MOST_STEPS: usize = 2_000;
const DEEPEST_CALL: usize = 100;
const MOST_INSTRUCTIONS: u64 = 20_000_000;
const MOST_OUTPUT: usize = 100_000;

#[derive(Default, Serialize)]
pub struct Recording {
    steps: Vec<RecordedStep>,
    /// What was written after the last step.
    output: String,
    /// How the run ended, and where.
    end: String,
    at: Option<At>,
    /// The calls that were then in progress, outermost first.
    stack: Vec<RecordedCall>,
}

#[derive(Serialize)]
struct RecordedStep {
    /// Of the innermost record.
    number: usize,
    /// Only a return has them.
    results: Option<Vec<String>>,
    /// The line that is about to run, unless this is a call or a return.
    line: Option<At>,
    changed: Vec<RecordedCall>,
    /// What was written since the step before.
    output: String,
}

#[derive(Clone, PartialEq, Serialize)]
struct RecordedCall {
    number: usize,
    function: String,
    parameters: Vec<[String; 2]>,
    locals: Vec<[String; 2]>,
    return_point: Option<At>,
    dynamic_link: Option<usize>,
    static_link: Option<usize>,
}

/// Why the recording stopped a run, and the output that no step has yet.
#[derive(Default)]
struct Shared {
    limit: Option<String>,
    output: Vec<u8>,
    written: usize,
}

impl Shared {
    fn stop<T>(&mut self, limit: String) -> io::Result<T> {
        self.limit = Some(limit);
        Err(io::ErrorKind::Other.into())
    }

    /// The start of a character stays until its other bytes are written.
    fn take_output(&mut self) -> String {
        let last_chunk = self.output.utf8_chunks().last();
        let tail = last_chunk.map_or(&[][..], |chunk| chunk.invalid());
        let is_unfinished = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
        let kept = if is_unfinished { tail.len() } else { 0 };
        let whole: Vec<u8> = self.output.drain(..self.output.len() - kept).collect();
        String::from_utf8_lossy(&whole).into()
    }
}

struct RecordedOutput<'a>(&'a RefCell<Shared>);

impl Write for RecordedOutput<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut shared = self.0.borrow_mut();
        let count = bytes.len().min(MOST_OUTPUT - shared.written);
        if count == 0 && !bytes.is_empty() {
            return shared.stop(format!("{MOST_OUTPUT} bytes of output"));
        }
        shared.written += count;
        shared.output.extend(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Watcher<'a> {
    lens: Lens<'a>,
    pauses: Pauses,
    /// By the number of a record, the line that it is in.
    lines: FxHashMap<usize, u32>,
    shared: &'a RefCell<Shared>,
    slot_variables: FxHashMap<GlobalId, Vec<SlotVariable>>,
    callers: Vec<Activation>,
    unfinished: Vec<Activation>,
    stack: Vec<RecordedCall>,
    steps: Vec<RecordedStep>,
}

impl Recording {
    /// Runs `module`. `arguments` start with the program's name.
    pub fn new(
        lens: Lens,
        module: &Module,
        variables: impl Iterator<Item = (GlobalId, SlotVariable)>,
        arguments: &[Vec<u8>],
        input: &mut dyn BufRead,
        pauses: Pauses,
    ) -> Recording {
        let shared = RefCell::default();
        let mut watcher = Watcher {
            lens,
            pauses,
            lines: FxHashMap::default(),
            shared: &shared,
            slot_variables: FxHashMap::default(),
            callers: Vec::new(),
            unfinished: Vec::new(),
            stack: Vec::new(),
            steps: Vec::new(),
        };
        for (function, it) in variables {
            watcher.slot_variables.entry(function).or_default().push(it)
        }
        let environment = Environment {
            arguments,
            input,
            output: &mut RecordedOutput(&shared),
            errors: &mut RecordedOutput(&shared),
            limits: Limits {
                steps: MOST_INSTRUCTIONS,
                ..Limits::default()
            },
            observer: Some(&mut watcher),
        };
        let outcome = limpide_interp::run(&[module], environment);
        let unfinished = std::mem::take(&mut watcher.unfinished);
        let at = unfinished.iter().rev().find_map(|it| lens.at(it.site.at));
        let stack = unfinished
            .into_iter()
            .map(|it| watcher.record(it))
            .collect();
        let shared = shared.borrow();
        let end = match (&shared.limit, outcome) {
            (Some(limit), _) => format!("The recording stops here, at its limit of {limit}."),
            (_, Ok(status)) => format!("The program ends with status {status}."),
            (_, Err(fault)) => format!("Run-time error: {}.", fault.message),
        };
        Recording {
            steps: watcher.steps,
            output: String::from_utf8_lossy(&shared.output).into(),
            end,
            at,
            stack,
        }
    }
}

impl Watcher<'_> {
    fn record(&self, it: Activation) -> RecordedCall {
        let pairs = |cells: Vec<RecordCell>| {
            cells
                .into_iter()
                .map(|cell| [cell.name, cell.value])
                .collect()
        };
        RecordedCall {
            number: it.number,
            function: it.function,
            parameters: pairs(it.parameters),
            locals: pairs(it.locals),
            return_point: it.return_point.and_then(|site| self.lens.at(site.at)),
            dynamic_link: it.dynamic_link.map(|link| link.0),
            static_link: it.static_link.map(|link| link.0),
        }
    }
}

impl RunObserver for Watcher<'_> {
    fn pauses(&self) -> Pauses {
        self.pauses
    }

    fn starts_line(&mut self, number: usize, at: Loc) -> bool {
        let Some(At { line, .. }) = self.lens.at(at) else {
            return false;
        };
        self.lines.insert(number, line) != Some(line)
    }

    fn event(&mut self, event: Event, _: &mut dyn Write) -> io::Result<()> {
        let mut line = None;
        let (innermost, results) = match event {
            Event::Call(record) => {
                self.lines.remove(&record.number);
                (record, None)
            }
            Event::Line(record) => {
                line = self.lens.at(record.site.at);
                (record, None)
            }
            Event::Return(record, results) => (record, Some(results)),
        };
        let number = innermost.number;
        let mut shared = self.shared.borrow_mut();
        if self.steps.len() == MOST_STEPS {
            let steps = match self.pauses {
                Pauses::Lines => "steps",
                Pauses::Calls | Pauses::Nowhere => "calls and returns",
            };
            return shared.stop(format!("{MOST_STEPS} {steps}"));
        }
        if self.callers.len() == DEEPEST_CALL {
            return shared.stop(format!("{DEEPEST_CALL} nested calls"));
        }
        let records = std::mem::take(&mut self.callers)
            .into_iter()
            .chain([innermost]);
        let stack: Vec<_> = records.map(|it| self.record(it)).collect();
        let changed = stack
            .iter()
            .enumerate()
            .filter(|&(index, record)| self.stack.get(index) != Some(record));
        let changed = changed.map(|(_, record)| record.clone()).collect();
        self.steps.push(RecordedStep {
            number,
            results,
            line,
            changed,
            output: shared.take_output(),
        });
        self.stack = stack;
        Ok(())
    }

    fn wants_callers(&self) -> bool {
        true
    }

    fn callers(&mut self, records: Vec<Activation>) {
        self.callers = records;
    }

    fn unfinished(&mut self, records: Vec<Activation>) {
        self.unfinished = records;
    }

    fn slot_variables(&self, _: usize, function: GlobalId) -> &[SlotVariable] {
        self.slot_variables
            .get(&function)
            .map_or(&[], Vec::as_slice)
    }
}
