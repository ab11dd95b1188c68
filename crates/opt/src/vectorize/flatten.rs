//! If-conversion of a whole body: every arm runs, and *predicates* say for which iterations it counts.
//!
//! ```text
//!     if x > 0 goto L1 else L2            p = x > 0
//! L1: y = x * 2                           y = x * 2
//!     store q, y                 →        store q, y       if p
//! L2: z = phi(L0: x, L1: y)               z = x > 0 ? y : x
//! ```
//!
//! Only a statement that could do harm keeps its predicate: an access, a division, or arithmetic that may raise an
//! exception. The idea is that of Allen, Kennedy, Porterfield and Warren, "Conversion of control dependence to data
//! dependence" (1983).

use super::body::{BlockSet, FlatStatement, LoopBody};
use crate::edit;
use crate::loops::detour::LoopBorder;
use crate::loops::emit::ONE;
use index_vec::IndexVec;
use limpide_analysis::may_speculate;
use limpide_ir::{BinaryOp, Block, Function, Inst, InstId, Module, Operand, Select, Type, Var};
use rustc_hash::FxHashMap;

struct Flattener<'a> {
    func: &'a mut Function,
    module: &'a Module,
    blocks: &'a [Block],
    body: LoopBody,
    /// For each block so far. There is none for one that always runs.
    predicates: Vec<Option<Var>>,
}

pub fn flatten(
    func: &mut Function,
    module: &Module,
    blocks: &[Block],
    border: &LoopBorder,
    uses: &IndexVec<Var, u32>,
) -> LoopBody {
    let body = LoopBody {
        phis: border.phis(func),
        statements: Vec::new(),
        repeats: border.exit.repeats,
        live_out: live_out(func, blocks, uses),
        successors: blocks
            .iter()
            .map(|&it| successors(func, blocks, it))
            .collect(),
        shares: Vec::new(),
        definitions: FxHashMap::default(),
    };
    let mut flattener = Flattener {
        func,
        module,
        blocks,
        body,
        predicates: Vec::new(),
    };
    for block in 0..blocks.len() {
        flattener.add_block(block);
    }
    flattener.body.remove_dead_code();
    flattener.body
}

/// The variables of a loop that have more uses in the function than in the loop.
fn live_out(func: &Function, blocks: &[Block], uses: &IndexVec<Var, u32>) -> Vec<Var> {
    let code = || blocks.iter().flat_map(|&block| func.insts(block));
    let mut uses_inside: FxHashMap<Var, u32> = FxHashMap::default();
    for id in code() {
        func[id].for_each_use(|var| *uses_inside.entry(var).or_default() += 1);
    }
    code()
        .filter_map(|id| func[id].result())
        .filter(|&var| uses[var] > uses_inside.get(&var).copied().unwrap_or(0))
        .collect()
}

fn successors(func: &Function, blocks: &[Block], block: Block) -> BlockSet {
    let mut set = 0;
    func[func.terminator(block)].for_each_successor(|next| {
        if let Some(number @ 1..) = blocks.iter().position(|it| it == next) {
            set |= 1 << number;
        }
    });
    set
}

impl Flattener<'_> {
    fn add_block(&mut self, block: usize) {
        let predicate = self.predicate_of(block);
        self.predicates.push(predicate);
        let share = self.share_of(block);
        self.body.shares.push(share);
        let code: Vec<InstId> = self.func.insts(self.blocks[block]).collect();
        for id in code {
            match self.func[id].clone() {
                Inst::Phi { .. } if block == 0 => {}
                Inst::Phi { dst, inputs } => self.add_choice(dst, &inputs, block),
                Inst::Jump(_) | Inst::Branch { .. } => {}
                inst => self.add(inst, id, block),
            }
        }
    }

    /// Adds a statement that stands for the instruction `origin`, or a part of it.
    fn add(&mut self, mut inst: Inst, origin: InstId, block: usize) {
        let mut predicate = self.predicates.get(block).copied().flatten();
        if predicate.is_some() {
            edit::forget_no_overflow(&mut inst);
            predicate = predicate.filter(|_| !may_speculate(&inst, self.func, self.module));
        }
        self.body.push(FlatStatement {
            inst,
            at: self.func.position(origin),
            predicate,
            block,
            is_original: !self.func[origin].is_terminator(),
        });
    }

    fn terminator(&self, block: usize) -> InstId {
        self.func.terminator(self.blocks[block])
    }

    /// Adds a step of the computation of a predicate, at the end of a block.
    fn add_logic(&mut self, block: usize, make: impl FnOnce(Var) -> Inst) -> Var {
        let dst = self.func.new_temp(Type::I32);
        self.add(make(dst), self.terminator(block), block);
        dst
    }

    fn combine(&mut self, block: usize, op: BinaryOp, left: Var, right: Operand) -> Var {
        self.add_logic(block, |dst| {
            Inst::binary(dst, op, Type::I32, left.into(), right)
        })
    }

    fn predecessors(&self, block: usize) -> Vec<usize> {
        let leads_here = |&source: &usize| self.body.successors[source] & 1 << block != 0;
        (0..block).filter(leads_here).collect()
    }

    /// The last block before this one that every path to it passes: its immediate dominator.
    fn dominator(&self, block: usize) -> usize {
        let cuts_off = |&upper: &usize| self.body.reachable(0, 1 << upper) & 1 << block == 0;
        (0..block)
            .rfind(cuts_off)
            .expect("the header dominates the loop")
    }

    fn predicate_of(&mut self, block: usize) -> Option<Var> {
        if block == 0 {
            return None;
        }
        // Where all paths have met again, the predicate is what it was before they parted.
        let dominator = self.dominator(block);
        let latch = self.blocks.len() - 1;
        if self.body.reachable(dominator, 1 << block) & 1 << latch == 0 {
            return self.predicates[dominator];
        }
        let mut predicate = None;
        for source in self.predecessors(block) {
            let edge = self.edge_predicate(source, block);
            predicate = Some(match predicate {
                Some(others) => self.combine(source, BinaryOp::Or, others, edge.into()),
                None => edge,
            });
        }
        predicate
    }

    fn edge_predicate(&mut self, source: usize, target: usize) -> Var {
        let before = self.predicates[source];
        match self.func[self.terminator(source)] {
            Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } if then != otherwise => {
                let mut taken = self.add_logic(source, |dst| Inst::Compare { dst, test });
                if then != self.blocks[target] {
                    taken = self.combine(source, BinaryOp::Xor, taken, ONE);
                }
                match before {
                    Some(before) => self.combine(source, BinaryOp::And, taken, before.into()),
                    None => taken,
                }
            }
            _ => before.expect("what follows a block that always runs does so too"),
        }
    }

    fn share_of(&self, block: usize) -> u32 {
        if self.predicates[block].is_none() {
            return 2;
        }
        let is_expected = |source: usize| match self.func[self.terminator(source)] {
            _ if self.body.shares[source] == 0 => false,
            Inst::Branch { then, hint, .. } if then == self.blocks[block] => !hint.is_unlikely(),
            Inst::Branch { hint, .. } => !hint.is_likely(),
            _ => true,
        };
        u32::from(self.predecessors(block).into_iter().any(is_expected))
    }

    /// Replaces a phi by a select for each branch that decides which input it takes.
    fn add_choice(&mut self, dst: Var, inputs: &[(Block, Operand)], join: usize) {
        let top = self.dominator(join);
        // For each block, what the phi takes if control goes from there to the join.
        let mut outcomes: FxHashMap<Block, Operand> = FxHashMap::default();
        for block in (top..join).rev() {
            let along = |next: Block| {
                if next == self.blocks[join] {
                    Some(edit::input_from(inputs, self.blocks[block]))
                } else {
                    outcomes.get(&next).copied()
                }
            };
            let outcome = match self.func[self.terminator(block)] {
                Inst::Jump(next) => along(next),
                Inst::Branch {
                    test,
                    then,
                    otherwise,
                    ..
                } => match [then, otherwise].map(along) {
                    [Some(then), Some(otherwise)] if then != otherwise => {
                        let is_last = block == top;
                        let chosen = if is_last {
                            dst
                        } else {
                            self.func.new_temp(self.func.type_of(dst))
                        };
                        let select = Select {
                            dst: chosen,
                            test,
                            then,
                            otherwise,
                        };
                        self.add(
                            Inst::Select(Box::new(select)),
                            self.terminator(block),
                            block,
                        );
                        Some(chosen.into())
                    }
                    [one, other] => one.or(other),
                },
                _ => unreachable!("the loop has only jumps and branches"),
            };
            if let Some(outcome) = outcome {
                outcomes.insert(self.blocks[block], outcome);
            }
        }
        let value = outcomes[&self.blocks[top]];
        if value != dst.into() {
            self.add(Inst::Copy { dst, value }, self.terminator(top), top);
        }
    }
}
