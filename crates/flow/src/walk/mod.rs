//! The solver: one walk over a function's tree, in the order of execution, carrying an abstract state.
//!
//! C's control flow is nearly all structured, so no graph and no iteration to a fixed point are needed:
//!
//! | At | The state |
//! |---|---|
//! | A test | Splits in two, each narrowed by the outcome ([`condition`]) |
//! | The end of an `if`, a label | Is joined with those that come there too ([`join`]) |
//! | The head of a loop | Forgets what the loop may change, which widens it in one step ([`loops`]) |
//! | A call | Goes through the body of a small function, or forgets what an unknown one could change ([`call`]) |

mod call;
mod condition;
mod effects;
mod expression;
mod join;
mod locals;
mod loops;
mod memory;
mod places;
mod statement;
mod subjects;

pub use call::EvaluatedCall;
pub use effects::SyntacticEffects;
pub use places::Intent;

use crate::Program;
use crate::callees::CalleeSummaries;
use crate::checks::{FaultLog, Recursion};
use crate::domain::*;
use index_vec::{IndexVec, index_vec};
use limpide_c::tree::*;
use limpide_source::{Diagnostics, Loc};
use rustc_hash::FxHashMap;
use subjects::Subjects;

/// The budget of a function, in steps for each of its nodes.
const STEPS_PER_NODE: usize = 24;
const STEPS_PER_FUNCTION: usize = 2000;
/// Chains of operators and of `else if` nest without limit in the tree, and the walk recurses.
const MAX_DEPTH: u32 = 600;

/// A call whose callee's body is being walked.
pub struct InlinedCall {
    pub function: GlobalId,
    pub at: Loc,
    /// The caller's path.
    pub path: PathId,
    /// The join of the states at its `return` statements.
    returned: AbstractState,
    returns: u32,
}

/// The states that have jumped to the end of a loop, of its body, or of a `switch`.
#[derive(Default)]
struct JumpLanding {
    state: AbstractState,
    jumps: u32,
}

pub struct Analyser<'a> {
    pub program: Program<'a>,
    pub unit: &'a Unit,
    pub diagnostics: &'a Diagnostics,
    pub findings: FaultLog,
    pub callees: CalleeSummaries<'a>,
    pub objects: IndexVec<ObjectId, AbstractObject>,
    /// The object of each variable in memory, or [`ObjectId::ANY`] before it has one.
    local_objects: IndexVec<LocalId, ObjectId>,
    global_objects: IndexVec<GlobalId, ObjectId>,
    subjects: Subjects,

    // The rest is about the current function.
    pub function: &'a Function,
    /// The first object that was made for it.
    first_object: ObjectId,
    pub state: AbstractState,
    pub paths: PathTree,
    pub inlined: Vec<InlinedCall>,
    pub recursion: Recursion,
    /// How many calls have been walked.
    pub calls: u32,
    /// Where the latest store or call is.
    pub last_effect: Loc,
    /// How many paths have left by a jump that has not landed, or have come in by one. A statement that leaves this
    /// number alone hands on every path that entered it.
    departures: u32,
    breaks: Vec<JumpLanding>,
    continues: Vec<JumpLanding>,
    /// The states that have jumped to the labels ahead.
    pending: FxHashMap<LabelId, AbstractState>,
    /// The labels that a later `goto` jumps back to.
    loop_labels: Vec<LabelId>,
    /// Of the whole function, once such a label needs them.
    function_effects: Option<SyntacticEffects>,
    /// The locals in scope, the innermost last.
    declared: Vec<LocalId>,
    scope: ScopeId,
    /// The steps that are left. Once they run out, nothing more is reached.
    budget: usize,
    depth: u32,
}

impl<'a> Analyser<'a> {
    /// The unit must define a function.
    pub fn new(program: Program<'a>, diagnostics: &'a Diagnostics) -> Self {
        let unit = program.unit;
        Analyser {
            program,
            unit,
            diagnostics,
            findings: FaultLog::default(),
            callees: CalleeSummaries::new(program),
            objects: index_vec![AbstractObject::new(
                ObjectSource::Unknown,
                Loc::NONE,
                KnownSize::Unknown
            )],
            local_objects: index_vec![ObjectId::ANY; unit.locals.len()],
            global_objects: index_vec![ObjectId::ANY; unit.globals.len()],
            subjects: Subjects::new(unit),
            function: &unit.functions.raw[0],
            first_object: ObjectId::ANY,
            state: AbstractState::default(),
            paths: PathTree::default(),
            inlined: Vec::new(),
            recursion: Recursion::default(),
            calls: 0,
            last_effect: Loc::NONE,
            departures: 0,
            breaks: Vec::new(),
            continues: Vec::new(),
            pending: FxHashMap::default(),
            loop_labels: Vec::new(),
            function_effects: None,
            declared: Vec::new(),
            scope: ScopeId::FILE,
            budget: 0,
            depth: 0,
        }
    }

    pub fn function(&mut self, function: &'a Function) {
        self.function = function;
        self.first_object = self.objects.next_idx();
        self.state = AbstractState::blank(PathId::ENTRY);
        self.paths.reset();
        self.subjects.reset();
        self.recursion = Recursion::default();
        self.pending.clear();
        self.function_effects = None;
        self.declared.clear();
        self.scope = function.scope;
        self.budget =
            STEPS_PER_FUNCTION + STEPS_PER_NODE * (function.exprs.len() + function.stmts.len());
        self.find_loop_labels();

        for &parameter in &function.parameters {
            let Local { ty, at, .. } = self.unit[parameter];
            let value = if self.unit.types.is_pointer(ty) {
                let object = self.new_object(ObjectSource::Argument, at, KnownSize::Unknown);
                AbstractValue::Pointer(Pointer::to(object, Nullness::Unknown))
            } else {
                self.any_value(ty, Precision::Exact)
            };
            self.bind(parameter, value);
        }
        self.statement(function.body);
        if self.state.is_reached {
            self.leave_function();
        }
        if self.budget > 0 {
            self.check_recursion();
        }
        self.findings.finish_function();
    }

    /// Takes steps from the budget. Returns whether the walk goes on from here.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> bool {
        self.budget = self.budget.saturating_sub(steps);
        if self.budget == 0 || self.depth > MAX_DEPTH {
            self.budget = 0;
            self.state.is_reached = false;
        }
        self.state.is_reached
    }

    /// Ends the current path, and returns its state.
    fn depart(&mut self) -> AbstractState {
        self.departures += 1;
        std::mem::take(&mut self.state)
    }

    /// Notes that something unseen has decided that the path goes on.
    fn doubt_path(&mut self) {
        self.departures += 1;
        self.state.path = self.paths.extend(
            self.state.path,
            Loc::NONE,
            Outcome::Untold,
            Freedom::Doubtful,
        );
    }

    /// Ends the current path without a return.
    fn end_program(&mut self) {
        let state = self.depart();
        self.recursion.note_end(&state);
    }

    fn leave_function(&mut self) {
        self.recursion.note_end(&self.state);
        self.check_stored_addresses();
    }
}
