//! What a function would gain if one of its parameters were a constant.
//!
//! Only what is repeated counts: a use in a loop, or anywhere in a function that calls itself. A parameter that is
//! passed on is also worth what it is to the function that gets it. A test of a flag counts for nothing:
//! it is well predicted, and `unswitch` copies only the loop.

use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators, Loops};
use limpide_ir::{Block, Call, Function, GlobalId, Inst, Module, Operand, PassMode, Var};
use rustc_hash::FxHashMap;

/// Roughly the cycles that are saved each time.
const DIRECT_CALL: u32 = 60;
const CONSTANT_DIVISOR: u32 = 20;
const DECIDED_SWITCH: u32 = 10;
/// How long a chain of calls a parameter is followed through.
const MAX_DEPTH: u32 = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Worth {
    pub as_number: u32,
    pub as_function: u32,
}

impl Worth {
    fn number(as_number: u32) -> Worth {
        Worth {
            as_number,
            as_function: 0,
        }
    }

    fn add(&mut self, other: Worth) {
        self.as_number = self.as_number.saturating_add(other.as_number);
        self.as_function = self.as_function.saturating_add(other.as_function);
    }
}

/// An instruction that would gain, if it is repeated.
struct GainfulUse {
    parameter: usize,
    block: Block,
    worth: Worth,
}

pub struct Estimator<'a> {
    module: &'a Module,
    /// The place in [`Module::functions`] of each function that may be copied.
    indices: &'a IndexVec<GlobalId, Option<usize>>,
    /// By parameter. It is empty while the function is being looked at, which ends a cycle of calls.
    estimates: FxHashMap<GlobalId, Vec<Worth>>,
}

impl<'a> Estimator<'a> {
    pub fn new(module: &'a Module, indices: &'a IndexVec<GlobalId, Option<usize>>) -> Self {
        Estimator {
            module,
            indices,
            estimates: FxHashMap::default(),
        }
    }

    pub fn finish(self) -> FxHashMap<GlobalId, Vec<Worth>> {
        self.estimates
    }

    /// `depth` calls have passed a constant on to the function.
    pub fn estimate(&mut self, function: GlobalId, depth: u32) -> &[Worth] {
        let Some(index) = self.indices[function].filter(|_| depth <= MAX_DEPTH) else {
            return &[];
        };
        if !self.estimates.contains_key(&function) {
            self.estimates.insert(function, Vec::new());
            let worths = self.look_at(&self.module.functions[index], depth);
            self.estimates.insert(function, worths);
        }
        &self.estimates[&function]
    }

    fn look_at(&mut self, func: &Function, depth: u32) -> Vec<Worth> {
        let holders = holders_of_parameters(func);
        let parameter_of = |value: Operand| holders[value.as_var()?];
        let mut worths = vec![Worth::default(); func.params.len()];
        let mut uses = Vec::new();
        let mut is_recursive = false;
        for &block in &func.layout {
            for id in func.insts(block) {
                if let Some((value, worth)) = deciding_operand(&func[id])
                    && let Some(parameter) = parameter_of(value)
                {
                    uses.push(GainfulUse {
                        parameter,
                        block,
                        worth,
                    });
                }
                if let Inst::Call(call) = &func[id] {
                    is_recursive |= call.direct_callee() == Some(func.global);
                    self.follow_arguments(call, depth, parameter_of, &mut worths);
                }
            }
        }
        if !uses.is_empty() && !is_recursive {
            let cfg = Cfg::new(func);
            let loops = Loops::new(&cfg, &Dominators::new(&cfg));
            uses.retain(|it| loops.of(it.block).is_some());
        }
        for gainful in uses {
            worths[gainful.parameter].add(gainful.worth);
        }
        worths
    }

    fn follow_arguments(
        &mut self,
        call: &Call,
        depth: u32,
        parameter_of: impl Fn(Operand) -> Option<usize>,
        worths: &mut [Worth],
    ) {
        let Some(callee) = call.direct_callee() else {
            return;
        };
        for (position, arg) in call.args.iter().enumerate() {
            if let Some(parameter) = parameter_of(arg.value)
                && let Some(&worth) = self.estimate(callee, depth + 1).get(position)
            {
                worths[parameter].add(worth);
            }
        }
    }
}

/// For each variable that only ever holds a parameter, or a conversion of it, which one that is.
fn holders_of_parameters(func: &Function) -> IndexVec<Var, Option<usize>> {
    let mut holders = index_vec![None; func.vars.len()];
    let mut is_assigned: IndexVec<Var, bool> = index_vec![false; func.vars.len()];
    for (index, param) in func.params.iter().enumerate() {
        holders[param.var] = (param.pass == PassMode::Scalar).then_some(index);
        is_assigned[param.var] = true;
    }
    for &block in &func.layout {
        for id in func.insts(block) {
            let held = match func[id] {
                Inst::Copy { value, .. } | Inst::Convert { value, .. } => {
                    value.as_var().and_then(|var| holders[var])
                }
                _ => None,
            };
            func[id].for_each_result(|&var| {
                let holds_another = is_assigned[var] && holders[var] != held;
                holders[var] = if holds_another { None } else { held };
                is_assigned[var] = true;
            });
        }
    }
    holders
}

/// The operand that would make an instruction much cheaper by being a constant, and by how much.
fn deciding_operand(inst: &Inst) -> Option<(Operand, Worth)> {
    match *inst {
        Inst::Call(ref call) => {
            let worth = Worth {
                as_number: 0,
                as_function: DIRECT_CALL,
            };
            Some((call.callee, worth))
        }
        Inst::Binary { op, right, .. } if op.is_division() => {
            Some((right, Worth::number(CONSTANT_DIVISOR)))
        }
        Inst::Switch(ref switch) => Some((switch.value, Worth::number(DECIDED_SWITCH))),
        _ => None,
    }
}
