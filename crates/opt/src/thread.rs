//! Jump threading.
//!
//! When the way into a small block already decides the branch at its end, that way gets a copy of the block which
//! jumps straight on. It is what removes the second test of `&&`, `||` and of an inlined function's result. Loop
//! headers are left alone, or a loop would get several entries. Needs SSA; a few linear rounds.

use crate::{Context, duplicate, edit, flatten_phis};
use limpide_analysis::{Cfg, Definitions, Range, Relation, implication};
use limpide_ir::{Block, Function, Inst, Operand, Test, fold};
use smallvec::SmallVec;

const MAX_ROUNDS: usize = 3;
/// The largest block that is copied.
const MAX_SIZE: u32 = 6;
/// How many branches above a predecessor are asked.
const MAX_PREMISES: usize = 4;
/// Searching the phis of a more crowded block for each predecessor would be quadratic.
const MAX_PREDECESSORS: usize = 256;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let flattened = flatten_phis::run(func, cx);
    (0..MAX_ROUNDS).take_while(|_| round(func, cx)).count() > 0 || flattened
}

/// What a copy of the block would do for one predecessor.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gain {
    Jump(Block),
    /// It would test a comparison that the predecessor makes, with no flag in between.
    DirectTest(Block),
}

fn round(func: &mut Function, cx: &mut Context) -> bool {
    let (cfg, definitions) = (cx.cfg(func), Definitions::new(func));
    let limit = if cx.prefers_size() { 1 } else { MAX_SIZE };
    let mut plans: Vec<(Block, Gain, SmallVec<[Block; 2]>)> = Vec::new();
    for &block in cfg.reverse_postorder() {
        let sources = cfg.predecessors(block);
        if !(2..=MAX_PREDECESSORS).contains(&sources.len())
            || cfg.successors(block).len() < 2
            || cfg.closes_cycle(block)
            || duplicate::size_within(func, block, limit).is_none()
        {
            continue;
        }
        let first = plans.len();
        for &source in sources {
            let Some(gain) = (Way {
                func,
                cfg: &cfg,
                definitions: &definitions,
                source,
                block,
            })
            .gain() else {
                continue;
            };
            match plans[first..].iter_mut().find(|plan| plan.1 == gain) {
                Some(plan) => plan.2.push(source),
                None => plans.push((block, gain, [source][..].into())),
            }
        }
    }
    // In reverse postorder, so a block still has its own edges when it is copied.
    for (block, gain, sources) in &plans {
        cx.rule("thread", func.loc(func.terminator(*block)));
        let target = match *gain {
            Gain::Jump(target) => Some(target),
            Gain::DirectTest(_) => None,
        };
        duplicate::copy_for(func, *block, sources, target);
    }
    if !plans.is_empty() {
        duplicate::repair(func, cx);
    }
    !plans.is_empty()
}

/// An edge into a block that ends with a choice.
struct Way<'a> {
    func: &'a Function,
    cfg: &'a Cfg,
    definitions: &'a Definitions,
    source: Block,
    block: Block,
}

impl Way<'_> {
    fn gain(&self) -> Option<Gain> {
        match self.func[self.func.terminator(self.block)] {
            Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } => {
                let test = self.translate_test(test, 2);
                match self.decide(test) {
                    Some(holds) => Some(Gain::Jump(if holds { then } else { otherwise })),
                    None => self
                        .tests_flag_of_source(test)
                        .then_some(Gain::DirectTest(self.source)),
                }
            }
            Inst::Switch(ref switch) => Some(Gain::Jump(
                switch.target_of(self.translate(switch.value, 2).as_int()?),
            )),
            _ => None,
        }
    }

    /// What a value is when the block is entered this way, looking through `depth` of its instructions.
    fn translate(&self, value: Operand, depth: u32) -> Operand {
        let Some(id) = self
            .definitions
            .of(value)
            .filter(|&id| self.func.block_of(id) == Some(self.block))
        else {
            return value;
        };
        let inner = |operand| self.translate(operand, depth - 1);
        let folded = match self.func[id] {
            Inst::Phi { ref inputs, .. } => Some(edit::input_from(inputs, self.source)),
            _ if depth == 0 => None,
            Inst::Binary {
                op,
                ty,
                left,
                right,
                ..
            } if ty.is_int() => fold::binary(op, ty, inner(left), inner(right)),
            Inst::Convert {
                op,
                from,
                to,
                value,
                ..
            } if to.is_int() => fold::convert(op, from, to, inner(value)),
            Inst::Compare { test, .. } => self
                .decide(self.translate_test(test, depth - 1))
                .map(|holds| Operand::Int(holds.into())),
            _ => None,
        };
        folded.unwrap_or(value)
    }

    fn translate_test(&self, test: Test, depth: u32) -> Test {
        Test {
            left: self.translate(test.left, depth),
            right: self.translate(test.right, depth),
            ..test
        }
    }

    fn decide(&self, test: Test) -> Option<bool> {
        let by_premises = || {
            self.premises()
                .find_map(|premise| implication(premise, test))
        };
        self.func
            .settings
            .float
            .fold_test(test)
            .or_else(by_premises)
            .or_else(|| self.decide_by_ranges(test))
    }

    fn decide_by_ranges(&self, test: Test) -> Option<bool> {
        let constant = |value: Operand, ty| {
            value
                .as_int()
                .map_or(Range::full(ty), |value| Range::exactly(ty, value))
        };
        let range = |value: Operand| match self.definitions.inst(self.func, value) {
            Some(inst) => Range::of_inst(inst, test.ty, constant),
            None if matches!(value, Operand::Slot(..)) && test.right == Operand::Int(0) => Range {
                min: 1,
                ..Range::full(test.ty)
            },
            None => constant(value, test.ty),
        };
        test.ty
            .is_int()
            .then(|| Relation::between(range(test.left), range(test.right), test.ty))?
            .decides(test.cond)
    }

    /// The tests that hold on this way, nearest first.
    fn premises(&self) -> impl Iterator<Item = Test> {
        let above = |&(source, _): &(Block, Block)| match *self.cfg.predecessors(source) {
            [only] => Some((only, source)),
            _ => None,
        };
        let edges =
            std::iter::successors(Some((self.source, self.block)), above).take(MAX_PREMISES);
        edges.filter_map(
            |(source, target)| match self.func[self.func.terminator(source)] {
                Inst::Branch {
                    test,
                    then,
                    otherwise,
                    ..
                } if then != otherwise => {
                    if then == target {
                        Some(test)
                    } else {
                        test.negated()
                    }
                }
                _ => None,
            },
        )
    }

    fn tests_flag_of_source(&self, test: Test) -> bool {
        // A comparison whose exception counts is not done again.
        let is_flag = |inst: &Inst| {
            matches!(inst, Inst::Compare { .. })
                && !inst.effects(self.func.settings.float).are_lasting()
        };
        test.right == Operand::Int(0)
            && self
                .definitions
                .inst(self.func, test.left)
                .is_some_and(is_flag)
            && self.definitions.block(self.func, test.left) == Some(self.source)
            && self.cfg.successors(self.source).len() == 1
            && matches!(self.func[self.func.terminator(self.block)], Inst::Branch { test: own, .. } if own.left != test.left)
    }
}
