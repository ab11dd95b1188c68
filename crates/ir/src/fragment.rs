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
        let mut predecessors: IndexVec<Block, Vec<Block>> =
            index_vec![Vec::new(); func.blocks.len()];
        let mut assigners: IndexVec<Var, Vec<Block>> = index_vec![Vec::new(); func.vars.len()];
        // Reads that nothing earlier in their block assigns, and whether each merely hands over an output.
        let mut exposed: IndexVec<Var, Vec<(bool, Loc, Block)>> =
            index_vec![Vec::new(); func.vars.len()];
        for &block in &func.layout {
            for id in func.insts(block) {
                let hands_over = returns_outputs && matches!(func[id], Inst::Return(_));
                func[id].for_each_use(|var| {
                    if assigners[var].last() != Some(&block) {
                        exposed[var].push((hands_over, func.loc(id), block));
                    }
                });
                func[id].for_each_result(|&var| assigners[var].push(block));
                func[id].for_each_successor(|&target| predecessors[target].push(block));
            }
        }

        let mut inputs = Vec::new();
        let mut closed_for: IndexVec<Block, Option<Var>> = index_vec![None; func.blocks.len()];
        for (var, mut reads) in exposed.into_iter_enumerated() {
            let Some(name) = func.vars[var].name else {
                continue;
            };
            for &block in assigners[var].iter() {
                closed_for[block] = Some(var);
            }
            reads.sort_unstable();
            let unassigned = reads.into_iter().find(|&(.., block)| {
                let mut pending = vec![block];
                while let Some(block) = pending.pop() {
                    if block == func.entry() {
                        return true;
                    }
                    let open = predecessors[block]
                        .iter()
                        .filter(|&&from| closed_for[from].replace(var) != Some(var));
                    pending.extend(open);
                }
                false
            });
            if let Some((hands_over, at, _)) = unassigned {
                func.params.push(Param {
                    var,
                    pass: PassMode::Scalar,
                    restrict: false,
                });
                inputs.push(Input {
                    name,
                    at,
                    default: hands_over.then_some(0),
                });
            }
        }
        Fragment {
            function: func.global,
            inputs,
            outputs,
        }
    }
}
