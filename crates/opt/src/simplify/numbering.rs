//! Value numbering: a table of the pure computations seen so far, in which each is looked up by its operands.
//!
//! ```text
//! t1 = a + b               t1 = a + b
//! t2 = b + a         →     t3 = t1 * t1
//! t3 = t1 * t2
//! ```
//!
//! In SSA form a variable is its own value number: once `t2` has been replaced by `t1`, equal values have equal names.

use crate::rewrite::{Fired, Rewrite, Rewriter};
use hashbrown::HashTable;
use limpide_analysis::{Dominators, Range, base_of, effects_of};
use limpide_ir::{
    Arg, AsmOperand, AsmPlace, BinaryOp, Block, Conversion, Function, Inst, InstId, Intrinsic,
};
use limpide_ir::{Operand, Test, Type, UnaryOp, Var};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// What an instruction computes, without the variable that it goes to.
#[derive(PartialEq, Eq, Hash)]
enum Computation<'a> {
    Unary(UnaryOp, Operand),
    /// The operands of a commutative operator are sorted.
    Binary(BinaryOp, Operand, Operand),
    Convert(Conversion, Type, Operand),
    Compare(&'a Test),
    Select(&'a Test, Operand, Operand),
    Call(Operand, &'a [Arg]),
    Intrinsic(Intrinsic, &'a [Operand]),
    /// With one result, which is the first operand.
    Asm(&'a [u8], (&'a str, Type), &'a [AsmOperand]),
    Phi(&'a [(Block, Operand)]),
}

impl Computation<'_> {
    #[inline]
    fn of(inst: &Inst) -> Option<Computation<'_>> {
        Some(match *inst {
            Inst::Unary { op, value, .. } => Computation::Unary(op, value),
            Inst::Binary {
                op, left, right, ..
            } => {
                if op.is_commutative() && right < left {
                    Computation::Binary(op, right, left)
                } else {
                    Computation::Binary(op, left, right)
                }
            }
            Inst::Convert {
                op, from, value, ..
            } => Computation::Convert(op, from, value),
            Inst::Compare { ref test, .. } => Computation::Compare(test),
            Inst::Select(ref select) => {
                Computation::Select(&select.test, select.then, select.otherwise)
            }
            Inst::Call(ref call) if call.results.len() == 1 => {
                Computation::Call(call.callee, &call.args)
            }
            Inst::Intrinsic(ref call) if call.dst.is_some() => {
                Computation::Intrinsic(call.op, &call.args)
            }
            Inst::Asm(ref asm) => {
                let (output, inputs) = asm.operands.split_first()?;
                let is_input = |operand: &AsmOperand| matches!(operand.place, AsmPlace::Input(_));
                if !matches!(output.place, AsmPlace::Output(_)) || !inputs.iter().all(is_input) {
                    return None;
                }
                Computation::Asm(&asm.template, (&output.constraint, output.ty), inputs)
            }
            Inst::Phi { ref inputs, .. } => Computation::Phi(inputs),
            _ => return None,
        })
    }
}

struct Numbered {
    hash: u64,
    inst: InstId,
}

/// Holds the latest instruction for each computation. The walk never returns to a block that it has left, so one that
/// does not dominate the current block is of no further use.
pub struct ValueTable {
    entries: HashTable<Numbered>,
}

impl ValueTable {
    pub fn new(func: &Function) -> ValueTable {
        ValueTable {
            entries: HashTable::with_capacity(func.vars.len() / 2),
        }
    }

    /// Reuses an earlier instruction that computes the same, or else enters this one.
    #[inline]
    pub fn number(
        &mut self,
        id: InstId,
        block: Block,
        rules: &mut Rewriter,
        dominators: &Dominators,
    ) -> Fired {
        let func = &mut *rules.func;
        if !effects_of(&func[id], rules.module, func.settings.float).are_repeatable() {
            return None;
        }
        let earlier = self.find_or_insert(id, func, |home| dominators.dominates(home, block))?;
        let value = func[earlier].result()?;
        // The earlier one now stands for both, so it can promise only what both did.
        if let Inst::Binary {
            no_overflow: false, ..
        } = func[id]
            && let Inst::Binary {
                no_overflow, ty, ..
            } = &mut func[earlier]
            && *no_overflow
        {
            *no_overflow = false;
            rules.ranges[value] = Range::full(*ty);
        }
        Some(("same-value", Rewrite::Use(value.into())))
    }

    /// The result of an earlier phi of the same block with the same inputs.
    pub fn number_phi(&mut self, id: InstId, func: &Function) -> Option<Var> {
        let earlier = self.find_or_insert(id, func, |home| Some(home) == func.block_of(id))?;
        func[earlier].result()
    }

    /// An equal instruction in a block that is usable. If there is none, this one is the latest from now on.
    #[inline]
    fn find_or_insert(
        &mut self,
        id: InstId,
        func: &Function,
        is_usable: impl Fn(Block) -> bool,
    ) -> Option<InstId> {
        let hash = FxBuildHasher.hash_one(Computation::of(&func[id])?);
        let is_equal = |entry: &Numbered| entry.hash == hash && are_equal(func, entry.inst, id);
        let Some(entry) = self.entries.find_mut(hash, is_equal) else {
            let entry = Numbered { hash, inst: id };
            self.entries.insert_unique(hash, entry, |entry| entry.hash);
            return None;
        };
        if entry.inst != id && func.block_of(entry.inst).is_some_and(is_usable) {
            return Some(entry.inst);
        }
        entry.inst = id;
        None
    }
}

fn are_equal(func: &Function, one: InstId, other: InstId) -> bool {
    let one = &func[one];
    let other = &func[other];
    let result_type = |inst: &Inst| inst.result().map(|var| func.type_of(var));
    // Two sums of the same terms are equal numbers, but may be addresses in different objects.
    Computation::of(one) == Computation::of(other)
        && base_of(one) == base_of(other)
        && result_type(one) == result_type(other)
}
