//! Jump threading.
//!
//! When an edge into a small block already decides the branch at its end, that edge gets a copy of
//! the block, which jumps straight on:
//!
//! ```text
//! L1: goto L3                       L1: goto L5
//! L2: goto L3                 →     L2: goto L3
//! L3: t = phi(L1: 0, L2: x)         L3: if x goto L4 else L5
//!     if t goto L4 else L5
//! ```
//!
//! This is what removes the second test of `&&`, of `||` and of an inlined function's result. Loop
//! headers are left alone, or a loop would get several entries. Needs SSA; a few linear rounds.

use crate::pass::repeat_while_changing;
use crate::{Context, duplicate, edit, flatten_phis};
use limpide_analysis::{Cfg, Definitions, Range, Relation, implication};
use limpide_ir::{Block, Function, Inst, Operand, Test, fold};
use smallvec::{SmallVec, smallvec};

const MAX_ROUNDS: usize = 3;
/// The largest block that is copied.
const MAX_SIZE: u32 = 6;
/// How many edges above the block are asked what they imply.
const MAX_PREMISES: usize = 4;
/// How many of the block's instructions are evaluated on the way to its test.
const MAX_DEPTH: u32 = 2;
/// Searching the phis of a more crowded block for each predecessor would be quadratic.
const MAX_PREDECESSORS: usize = 256;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let flattened = flatten_phis::run(func, cx);
    let threaded = repeat_while_changing(MAX_ROUNDS, || round(func, cx));
    flattened || threaded
}

/// What a copy of the block would do for one predecessor.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gain {
    /// It would jump to this block, without a test.
    Jump(Block),
    /// It would branch on a comparison that this predecessor makes, with no phi in between.
    DirectTest(Block),
}

/// A copy to be made of `block`, for all the predecessors that gain the same from it.
struct PlannedCopy {
    block: Block,
    gain: Gain,
    sources: SmallVec<[Block; 2]>,
}

fn round(func: &mut Function, cx: &mut Context) -> bool {
    let copies = plan_copies(func, cx);
    if copies.is_empty() {
        return false;
    }
    // They are in reverse postorder, so a block still has its own edges when it is copied.
    for copy in &copies {
        cx.rule("thread", func.loc(func.terminator(copy.block)));
        let target = match copy.gain {
            Gain::Jump(target) => Some(target),
            Gain::DirectTest(_) => None,
        };
        duplicate::copy_for(func, copy.block, &copy.sources, target);
    }
    duplicate::repair(func, cx);
    true
}

fn plan_copies(func: &Function, cx: &mut Context) -> Vec<PlannedCopy> {
    let cfg = cx.cfg(func);
    let definitions = Definitions::new(func);
    let max_size = if cx.prefers_size() { 1 } else { MAX_SIZE };
    let mut copies: Vec<PlannedCopy> = Vec::new();
    for &block in cfg.reverse_postorder() {
        let sources = cfg.predecessors(block);
        let is_candidate = (2..=MAX_PREDECESSORS).contains(&sources.len())
            && cfg.successors(block).len() >= 2
            && !cfg.closes_cycle(block)
            && duplicate::size_within(func, block, max_size).is_some();
        if !is_candidate {
            continue;
        }
        let first_own = copies.len();
        for &source in sources {
            let edge = IncomingEdge {
                func,
                cfg: &cfg,
                definitions: &definitions,
                source,
                block,
            };
            let Some(gain) = edge.gain() else { continue };
            match copies[first_own..]
                .iter_mut()
                .find(|copy| copy.gain == gain)
            {
                Some(copy) => copy.sources.push(source),
                None => copies.push(PlannedCopy {
                    block,
                    gain,
                    sources: smallvec![source],
                }),
            }
        }
    }
    copies
}

/// An edge from `source` into a `block` that ends with a branch or a switch.
struct IncomingEdge<'a> {
    func: &'a Function,
    cfg: &'a Cfg,
    definitions: &'a Definitions,
    source: Block,
    block: Block,
}

impl IncomingEdge<'_> {
    fn gain(&self) -> Option<Gain> {
        match self.func[self.func.terminator(self.block)] {
            Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } => {
                let translated = self.translate_test(test, MAX_DEPTH);
                if let Some(holds) = self.decide(translated) {
                    Some(Gain::Jump(if holds { then } else { otherwise }))
                } else if translated.left != test.left && self.tests_flag_of_source(translated) {
                    Some(Gain::DirectTest(self.source))
                } else {
                    None
                }
            }
            Inst::Switch(ref switch) => {
                let value = self.translate(switch.value, MAX_DEPTH).as_int()?;
                Some(Gain::Jump(switch.target_of(value)))
            }
            _ => None,
        }
    }

    /// Phi translation: what a value is when the block is entered by this edge. It looks through
    /// `depth` of the block's other instructions too.
    fn translate(&self, value: Operand, depth: u32) -> Operand {
        let Some(id) = self.definitions.of(value) else {
            return value;
        };
        if self.func.block_of(id) != Some(self.block) {
            return value;
        }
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
            Inst::Compare { test, .. } => {
                let holds = self.decide(self.translate_test(test, depth - 1));
                holds.map(|holds| Operand::Int(holds.into()))
            }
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
        let by_constants = self.func.settings.float.fold_test(test);
        by_constants
            .or_else(|| self.decide_by_premises(test))
            .or_else(|| self.decide_by_ranges(test))
    }

    /// Asks the branches that were taken on the way here, nearest first, up to the last join.
    fn decide_by_premises(&self, test: Test) -> Option<bool> {
        let mut source = self.source;
        let mut target = self.block;
        for _ in 0..MAX_PREMISES {
            if let Some(premise) = self.premise(source, target)
                && let Some(holds) = implication(premise, test)
            {
                return Some(holds);
            }
            let &[earlier] = self.cfg.predecessors(source) else {
                break;
            };
            target = source;
            source = earlier;
        }
        None
    }

    /// The test that holds on an edge.
    fn premise(&self, source: Block, target: Block) -> Option<Test> {
        let Inst::Branch {
            test,
            then,
            otherwise,
            ..
        } = self.func[self.func.terminator(source)]
        else {
            return None;
        };
        if then == otherwise {
            None
        } else if then == target {
            Some(test)
        } else {
            test.negated()
        }
    }

    fn decide_by_ranges(&self, test: Test) -> Option<bool> {
        if !test.ty.is_int() {
            return None;
        }
        let shallow_range = |value: Operand, ty| match value {
            Operand::Int(value) => Range::exactly(ty, value),
            _ => Range::full(ty),
        };
        let range = |value: Operand| match self.definitions.inst(self.func, value) {
            Some(inst) => Range::of_inst(inst, test.ty, shallow_range),
            // The address of a local is not null.
            None if matches!(value, Operand::Slot(..)) && test.right == Operand::Int(0) => Range {
                min: 1,
                ..Range::full(test.ty)
            },
            None => shallow_range(value, test.ty),
        };
        Relation::between(range(test.left), range(test.right), test.ty).decides(test.cond)
    }

    /// Whether the test only looks at the result of a comparison in `source`.
    fn tests_flag_of_source(&self, test: Test) -> bool {
        let Some(flag @ Inst::Compare { .. }) = self.definitions.inst(self.func, test.left) else {
            return false;
        };
        // A comparison whose floating-point exception counts is not done again.
        test.right == Operand::Int(0)
            && !flag.effects(self.func.settings.float).are_lasting()
            && self.definitions.block(self.func, test.left) == Some(self.source)
            && self.cfg.successors(self.source).len() == 1
    }
}
