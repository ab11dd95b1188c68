//! Code outside any function. It becomes a function whose parameters are its inputs and whose results are its
//! outputs, so that passes and analyses need to know nothing about it.

use crate::{Block, Function, GlobalId, Inst, Param, PassMode, Var};
use index_vec::{IndexVec, index_vec};
use limpide_source::{Loc, Symbol};

#[derive(Clone, Debug)]
pub struct Fragment {
    pub function: GlobalId,
    /// One for each parameter.
    pub inputs: Vec<Input>,
    /// One for each result.
    pub outputs: Vec<Output>,
}

#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub name: Symbol,
    /// Where it is first read.
    pub at: Loc,
    /// The value if the user gives none. Without one, the user must.
    pub default: Option<i32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Output {
    /// A returned value has none.
    pub name: Option<Symbol>,
    pub kind: ValueKind,
}

/// How a value is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Number,
    Bool,
    String,
}

impl Fragment {
    /// The name of a fragment's function.
    pub const NAME: &str = "__fragment";

    /// Whether a name is `t` and a number, which is no output unless the user asks for it.
    pub fn is_temporary(name: &str) -> bool {
        let digits = name.trim_start_matches('_').strip_prefix('t');
        digits.is_some_and(|digits| {
            !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
        })
    }

    /// Makes a parameter of each named variable that `func` may read before it assigns it.
    pub fn new(func: &mut Function, outputs: Vec<Output>) -> Fragment {
        let returns_outputs = outputs.iter().all(|output| output.name.is_some());
        let mut search = InputSearch::new(func, returns_outputs);
        let mut inputs = Vec::new();
        for var in func.vars.indices() {
            let Some(name) = func.vars[var].name else {
                continue;
            };
            let Some(read) = search.unassigned_read(var, func.entry()) else {
                continue;
            };
            func.params.push(Param {
                var,
                pass: PassMode::Scalar,
                restrict: false,
            });
            // An output that some path leaves unassigned is zero there.
            let default = read.hands_over_output.then_some(0);
            inputs.push(Input {
                name,
                at: read.at,
                default,
            });
        }
        Fragment {
            function: func.global,
            inputs,
            outputs,
        }
    }
}

/// A read that nothing earlier in its block assigns: an *upward-exposed* use. The user's own reads sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ExposedRead {
    hands_over_output: bool,
    at: Loc,
    block: Block,
}

/// Finds the variables that are live on entry, one at a time, by walking back from their reads.
struct InputSearch {
    predecessors: IndexVec<Block, Vec<Block>>,
    assigned_in: IndexVec<Var, Vec<Block>>,
    reads: IndexVec<Var, Vec<ExposedRead>>,
    /// The last variable for which a block assigns it or has been visited, so that the walk stops there.
    closed_for: IndexVec<Block, Option<Var>>,
}

impl InputSearch {
    fn new(func: &Function, returns_outputs: bool) -> InputSearch {
        let mut search = InputSearch {
            predecessors: index_vec![Vec::new(); func.blocks.len()],
            assigned_in: index_vec![Vec::new(); func.vars.len()],
            reads: index_vec![Vec::new(); func.vars.len()],
            closed_for: index_vec![None; func.blocks.len()],
        };
        for &block in &func.layout {
            for id in func.insts(block) {
                let read = ExposedRead {
                    hands_over_output: returns_outputs && matches!(func[id], Inst::Return(_)),
                    at: func.loc(id),
                    block,
                };
                func[id].for_each_use(|var| {
                    if search.assigned_in[var].last() != Some(&block) {
                        search.reads[var].push(read);
                    }
                });
                func[id].for_each_result(|&var| search.assigned_in[var].push(block));
                func[id].for_each_successor(|&target| search.predecessors[target].push(block));
            }
        }
        search
    }

    /// The first read that some path from the entry reaches without an assignment.
    fn unassigned_read(&mut self, var: Var, entry: Block) -> Option<ExposedRead> {
        for &block in &self.assigned_in[var] {
            self.closed_for[block] = Some(var);
        }
        let mut reads = std::mem::take(&mut self.reads[var]);
        reads.sort_unstable();
        for read in reads {
            let mut pending = vec![read.block];
            while let Some(block) = pending.pop() {
                if block == entry {
                    return Some(read);
                }
                for &source in &self.predecessors[block] {
                    if self.closed_for[source] != Some(var) {
                        self.closed_for[source] = Some(var);
                        pending.push(source);
                    }
                }
            }
        }
        None
    }
}
