//! Chains of additions and subtractions with carry. An operation has one result, so each link is two of them: the carry,
//! and right after it the sum. One instruction gives both, and the carry can wait in the flags for the next link.
//!
//! ```text
//! c0 = adcq.b(a0, b0, 0);   s0 = adcq(a0, b0, 0)            addq b0, a0
//! c1 = adcq.b(a1, b1, c0);  s1 = adcq(a1, b1, c0)     →     adcq b1, a1;  setb c1
//! ```

use super::Selector;
use super::machine::MachineCall;
use crate::reg::Reg;
use crate::x86_64::inst::{AluOp, Inst};
use crate::x86_64::operand::{Cc, RegImm, Size};
use crate::x86_64::sequences::{self, Emit};
use limpide_ir::x86::{Opcode, Operation};
use limpide_ir::{self as ir, BinaryOp, Cond, Conversion, InstId, Operand, Type, Var};

/// How many instructions a carry may wait for in the flags.
const MAX_DISTANCE: usize = 12;

/// One of the two operations of a link.
#[derive(Clone, Copy, PartialEq, Eq)]
struct LinkHalf<'a> {
    opcode: Opcode,
    args: &'a [Operand],
    gives_carry: bool,
}

impl<'a> LinkHalf<'a> {
    fn new(operation: Operation, args: &'a [Operand]) -> Option<Self> {
        use Opcode::*;
        let opcode = operation.instruction.opcode;
        let is_link = matches!(opcode, Adcl | Adcq | Sbbl | Sbbq)
            && !operation.is_in_memory
            && operation
                .condition
                .is_none_or(|number| number == Cc::B as u8);
        is_link.then_some(LinkHalf {
            opcode,
            args,
            gives_carry: operation.condition.is_some(),
        })
    }

    fn of(inst: &'a ir::Inst) -> Option<Self> {
        let call = MachineCall::of(inst)?;
        LinkHalf::new(call.operation, call.args)
    }
}

impl Selector<'_> {
    /// Selects the current instruction as part of a chain if it is one, and tells whether it did.
    pub(super) fn try_carry_chain(
        &mut self,
        dst: Reg,
        operation: Operation,
        args: &[Operand],
    ) -> bool {
        let Some(half) = LinkHalf::new(operation, args) else {
            return false;
        };
        let other = self.other_half_of_link(self.build.current);
        let wanted_other = other.and_then(|var| self.build.wanted(var));
        match (half.gives_carry, wanted_other) {
            // Selection goes backwards, so the sum has been selected, and that gave the carry too.
            (true, Some(_)) => {}
            (true, None) => {
                let sum = self.build.temp(Type::I64);
                self.link(half, sum, Some(dst));
            }
            (false, carry) => self.link(half, dst, carry),
        }
        true
    }

    /// The result of the operation that makes a link with this one.
    fn other_half_of_link(&self, id: InstId) -> Option<Var> {
        let func = self.build.func;
        let half = LinkHalf::of(&func[id])?;
        let neighbour = if half.gives_carry {
            func.next(id)
        } else {
            func.previous(id)
        };
        let neighbour = &func[neighbour?];
        let expected = LinkHalf {
            gives_carry: !half.gives_carry,
            ..half
        };
        let has_results = func[id].result().is_some();
        neighbour
            .result()
            .filter(|_| has_results && LinkHalf::of(neighbour) == Some(expected))
    }

    fn link(&mut self, link: LinkHalf, sum: Reg, carry_out: Option<Reg>) {
        let &[left, right, carry] = link.args else {
            unreachable!("a link has three arguments")
        };
        let adds = matches!(link.opcode, Opcode::Adcl | Opcode::Adcq);
        let is_wide = matches!(link.opcode, Opcode::Adcq | Opcode::Sbbq);
        let ty = if is_wide { Type::I64 } else { Type::I32 };
        let src = self.reg_mem_imm(right, ty);
        self.put(sum, left, ty);
        let op = match (adds, carry) {
            (true, Operand::Int(0)) => AluOp::Add,
            (false, Operand::Int(0)) => AluOp::Sub,
            (true, _) => AluOp::Adc,
            (false, _) => AluOp::Sbb,
        };
        if carry != Operand::Int(0) {
            self.put_carry_in_flags(carry);
        }
        self.alu(op, Size::of(ty), sum, src);
        // Unlike clearing the register first, this keeps the flags of both links.
        if let Some(dst) = carry_out {
            self.emit(Inst::Set { cc: Cc::B, dst });
            self.emit(sequences::load(Type::I8, dst, dst.into()));
        }
    }

    fn put_carry_in_flags(&mut self, carry: Operand) {
        if let Some(result) = self.link_that_left(carry) {
            // Asking for a result makes sure that the link is selected.
            self.build.var(result);
            return;
        }
        let word = self.reg(carry, Type::I32);
        self.emit(Inst::BitTest {
            size: Size::S32,
            word,
            bit: RegImm::Imm(0),
        });
    }

    /// A result of the link whose carry this is, if that is still in the flags. Only the current link may read the
    /// conversions of it on the way, so that those take no code.
    fn link_that_left(&self, carry: Operand) -> Option<Var> {
        let func = self.build.func;
        let mut carry = carry.as_var()?;
        let own_other_half = self.other_half_of_link(self.build.current);
        let mut allowed_uses = if own_other_half.is_some() { 2 } else { 1 };
        let earlier =
            std::iter::successors(func.previous(self.build.current), |&id| func.previous(id));
        for id in earlier.take(MAX_DISTANCE) {
            let inst = &func[id];
            let result = inst.result();
            if let Some(half) = LinkHalf::of(inst) {
                if result.is_some() && result == own_other_half {
                    continue;
                }
                let given = if half.gives_carry {
                    result
                } else {
                    self.other_half_of_link(id)
                };
                return result.filter(|_| given == Some(carry));
            }
            if result == Some(carry) && self.build.survey.facts.vars[carry].uses == allowed_uses {
                carry = converted_bit(inst)?.as_var()?;
                allowed_uses = 1;
            } else if self.may_change_flags(inst) {
                return None;
            }
        }
        None
    }

    /// Only plain loads, and stores of what a link gives, are sure not to.
    fn may_change_flags(&self, inst: &ir::Inst) -> bool {
        match *inst {
            ir::Inst::Load { .. } => false,
            ir::Inst::Store { value, .. } => self
                .build
                .definition(value)
                .and_then(LinkHalf::of)
                .is_none(),
            _ => true,
        }
    }
}

/// The operand of an instruction that gives 0 for 0, and 1 for 1.
fn converted_bit(inst: &ir::Inst) -> Option<Operand> {
    match *inst {
        ir::Inst::Convert {
            op: Conversion::ZeroExtend | Conversion::Truncate,
            value,
            ..
        } => Some(value),
        ir::Inst::Binary {
            op: BinaryOp::And,
            left,
            right: Operand::Int(mask),
            ..
        } if mask & 1 == 1 => Some(left),
        ir::Inst::Compare { test, .. }
            if test.cond == Cond::Ne && test.right == Operand::Int(0) =>
        {
            Some(test.left)
        }
        _ => None,
    }
}
