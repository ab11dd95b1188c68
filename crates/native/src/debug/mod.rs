//! Tells a debugger where the source's statements, scopes and variables are in a function's finished code.
//!
//! The IR's [records](limpide_ir::debug) say that a statement begins, or that a variable has the value of some operand.
//! Selection and allocation never look at them, so `-g` cannot change the code. Afterwards, each machine instruction
//! still knows its IR instruction, and the allocation says how values move. That is enough to work out the rest:
//!
//! ```text
//! records and IR            code                      what the debugger is told
//!
//! // n = a                  mov %edi, %ebx            n is in edi
//! // line 3                                           n is in ebx; line 3 starts
//! t = call f(a)             call f
//! // line 4, sum = t                                  sum is in eax; line 4 starts
//! // next = a + 1                                     next is ebx + 1
//! return t + a              add %ebx, %eax
//!                           pop %rbx                  sum is unknown; n is what edi held on entry
//! ```
//!
//! | Step | File |
//! |---|---|
//! | Note what is emitted, and where | `trace` |
//! | Find each record's place among the allocated steps | `schedule` |
//! | Turn each binding into an expression over the values that the code has | `recipes`, `expressions` |
//! | Give each address its line and scope, and choose where to stop | `stops` |
//! | Find what is known at the start of each block | `flow`, over the state in `knowledge` |
//! | Go through the code once more, and note where each variable is | `tracking`, `resolve` |
//! | Write that as location lists | `lists` |
//!
//! Code that is not optimized needs far less: see `unoptimized`.

mod expressions;
mod flow;
mod knowledge;
mod lists;
mod recipes;
mod resolve;
mod schedule;
mod stops;
pub mod trace;
mod tracking;
mod unoptimized;

pub use unoptimized::describe_unoptimized;

use crate::code::FunctionCode;
use crate::convention::Conventions;
use crate::machine::{FunctionSurvey, MachineBody, SelectionMap};
use crate::options::NativeOptions;
use crate::reg::Reg;
use crate::regalloc::{Allocation, RegisterFile};
use limpide_ir::debug::Records;
use limpide_ir::debug::code::{DebugCode, FramePlace};
use limpide_ir::debug::scopes::ScopeTree;
use limpide_ir::{Function, Module};
use lists::ListWriter;
use recipes::Recipes;
use schedule::Schedule;
use trace::{Emitted, Trace};

/// All that the optimizing back end has decided about a function.
pub struct Decisions<'a> {
    pub module: &'a Module,
    pub func: &'a Function,
    pub records: &'a Records,
    pub survey: &'a FunctionSurvey,
    pub selection: SelectionMap<'a>,
    pub body: &'a MachineBody,
    pub allocation: &'a Allocation,
    pub registers: RegisterFile,
    pub conventions: Conventions,
    /// The function's slots, and then the spill slots. One that is not in the frame has no place.
    pub slots: &'a [Option<FramePlace>],
    pub has_canary: bool,
    pub dwarf_register: fn(Reg) -> u16,
}

/// Describes `code`, for which the finisher has noted what it `emitted`.
pub fn describe_optimized(
    decisions: &Decisions,
    emitted: &[Emitted],
    options: &NativeOptions,
    code: &mut FunctionCode,
) {
    let trace = Trace::new(emitted, code);
    let tree = ScopeTree::new(decisions.records);
    let schedule = Schedule::new(decisions, &trace, &tree);
    let mut out = DebugCode::default();
    let stops = stops::choose(decisions, &trace, &schedule, &tree, &mut out);

    if options.describes_variables() {
        let recipes = Recipes::new(decisions, &schedule, &tree);
        let context = flow::FlowContext {
            decisions,
            schedule: &schedule,
            recipes: &recipes,
        };
        let entry_states = flow::solve(&context);
        let mut lists = ListWriter::new(code, &mut out);
        lists.add_tracked_pieces(&recipes);
        tracking::track(&context, &entry_states, &trace, &stops, &mut lists);
        lists.add_homes(decisions.records, decisions.slots);
        lists.finish();
    }
    attach(out, code);
}

fn attach(mut out: DebugCode, code: &mut FunctionCode) {
    out.labels.retain(|label| label.offset < code.end());
    // Copied code has several addresses for a label, and a debugger can be told only one.
    out.labels.sort_by_key(|label| (label.instance, label.id));
    out.labels.dedup_by_key(|label| (label.instance, label.id));
    code.debug = Some(Box::new(out));
}
