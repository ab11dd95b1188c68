//! The IR's reference semantics: an interpreter for code in either form, for a 64-bit target.
//!
//! It implements docs/semantics.md, and stops at a breach. Arithmetic is [`limpide_ir::fold`]'s. Every object has an
//! address range of its own and every value a provenance, so each access is checked.
//! Calls live on the heap, so the depth of the program's recursion is not the interpreter's.

mod access;
mod arithmetic;
mod bindings;
mod calls;
mod described;
mod explain;
mod float;
mod intrinsics;
mod libc;
mod link;
mod machine;
mod memory;
mod record;
mod restrict;
mod scopes;
mod trace;
mod value;
mod variadic;
mod vectors;

pub use record::{Activation, Event, Pauses, RecordCell, ReturnPoint, RunObserver, SlotVariable};
pub use trace::Trace;

use limpide_ir::Module;
use limpide_source::Loc;
use std::io::{self, BufRead, Write};

/// Past any of these, the run stops with an error that names it.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub steps: u64,
    pub call_depth: usize,
    /// For data, heap and stack together.
    pub memory_bytes: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            steps: 2_000_000_000,
            call_depth: 1_000_000,
            memory_bytes: 1 << 30,
        }
    }
}

/// What a program runs with.
pub struct Environment<'a> {
    /// `argv`, with the program's name first.
    pub arguments: &'a [Vec<u8>],
    pub input: &'a mut dyn BufRead,
    pub output: &'a mut dyn Write,
    pub errors: &'a mut dyn Write,
    pub limits: Limits,
    pub observer: Option<&'a mut dyn RunObserver>,
}

/// Why the interpreter, rather than the program, ended the run.
#[derive(Clone, Debug)]
pub struct Fault {
    pub message: String,
    /// The program is surely at fault: it has not just met a limit of the interpreter.
    pub is_undefined_behaviour: bool,
    /// The calls in progress, innermost first.
    pub stack: Vec<Site>,
}

/// A place in the running program.
#[derive(Clone, Debug)]
pub struct Site {
    /// An index into the modules that were run, whose sources `at` refers to.
    pub module: usize,
    pub function: String,
    pub at: Loc,
}

/// The bits of a value. An integer is sign-extended to 64 of them, as constants are.
type Bits = u128;

/// What ends a run early.
enum Halt {
    Exit(i32),
    Fault(String),
    Undefined(String),
    Access(memory::AttemptedAccess),
    Io(io::Error),
}

type RunResult<T = ()> = Result<T, Halt>;

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Halt {
        Halt::Io(error)
    }
}

impl From<memory::AttemptedAccess> for Halt {
    fn from(access: memory::AttemptedAccess) -> Halt {
        Halt::Access(access)
    }
}

fn fault<T>(message: impl Into<String>) -> RunResult<T> {
    Err(Halt::Fault(message.into()))
}

fn undefined<T>(message: impl Into<String>) -> RunResult<T> {
    Err(Halt::Undefined(message.into()))
}

/// The status of a process that a closed pipe has ended.
const BROKEN_PIPE: i32 = 128 + 13;

/// Links the modules, runs `main` and returns the exit status.
pub fn run<'a>(modules: &'a [&'a Module], environment: Environment<'a>) -> Result<i32, Fault> {
    let mut machine = machine::Interpreter::new(modules, environment);
    machine.index_descriptions();
    let outcome = machine.link().and_then(|()| machine.run_program());
    machine.observe_end();
    let flushed = machine.environment.output.flush();
    match outcome.and_then(|status| Ok(flushed.map(|()| status)?)) {
        Ok(status) | Err(Halt::Exit(status)) => Ok(status),
        Err(Halt::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(BROKEN_PIPE),
        Err(Halt::Io(error)) => Err(Fault {
            message: format!("input or output failed: {error}"),
            is_undefined_behaviour: false,
            stack: Vec::new(),
        }),
        Err(Halt::Access(access)) => Err(Fault {
            message: machine.explain(access),
            is_undefined_behaviour: true,
            stack: machine.stack(),
        }),
        Err(Halt::Undefined(message)) => Err(Fault {
            message,
            is_undefined_behaviour: true,
            stack: machine.stack(),
        }),
        Err(Halt::Fault(message)) => Err(Fault {
            message,
            is_undefined_behaviour: false,
            stack: machine.stack(),
        }),
    }
}
