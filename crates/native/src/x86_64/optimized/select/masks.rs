//! Keeps masks in mask registers. In the IR a mask is an integer, so this looks through the integer operations between
//! the instruction that makes a mask and the one that uses it.
//!
//! ```text
//! m = vpcmpd(a, b);  n = vpcmpd(c, d)              vpcmpd b, a, k1;  vpcmpd d, c, k2
//! t = ~m & n & 0xffff                       →      kandnw k2, k1, k1
//! r = vpaddd.zero(x, y, t)                         vpaddd y, x, r{k1}{z}
//! ```
//!
//! Where nothing comes from a mask register, the integer is computed as usual and then moved over, once for all its uses.

use super::Selector;
use super::machine::MachineCall;
use crate::reg::Reg;
use crate::x86_64::operand::{Cc, RegMem};
use crate::x86_64::sequences::{self, Emit, MaskOpcodes};
use limpide_ir::x86::{Instruction, OperandClass};
use limpide_ir::{BinaryOp, Conversion, Inst, Operand, Type, UnaryOp, Var};

/// How many operations are looked through on the way to any one mask.
const MAX_DEPTH: u32 = 6;

/// A way to get some low bits of an integer into a mask register. The bits above them may be anything.
enum MaskTree {
    /// An instruction makes it there, with this many bits and zeros above them.
    Made(Var, u32),
    /// It is moved from a general register or from memory.
    Moved(Operand),
    Not(Box<MaskTree>),
    /// `And`, `Or` or `Xor`.
    Logic(BinaryOp, Box<[MaskTree; 2]>),
    /// `Shl` or `UShr`.
    Shift(BinaryOp, Box<MaskTree>, u8),
}

impl MaskTree {
    fn has_made_mask(&self) -> bool {
        match self {
            MaskTree::Made(..) => true,
            MaskTree::Moved(_) => false,
            MaskTree::Not(inner) | MaskTree::Shift(_, inner, _) => inner.has_made_mask(),
            MaskTree::Logic(_, both) => both.iter().any(MaskTree::has_made_mask),
        }
    }
}

/// How many bits a shift needs of its operand, to give `bits`.
fn bits_before_shift(op: BinaryOp, count: u8, bits: u32) -> u32 {
    if op == BinaryOp::UShr {
        bits + u32::from(count)
    } else {
        bits
    }
}

impl Selector<'_> {
    /// A mask register with the lowest `bits` of an integer. It must not be changed.
    pub(super) fn mask_reg(&mut self, operand: Operand, bits: u32) -> Reg {
        let tree = self.mask_tree(operand, bits, MAX_DEPTH);
        self.emit_mask(&tree, bits)
    }

    /// Compares a mask with zero or with all ones, and gives the condition for equality.
    #[inline]
    pub(super) fn try_mask_test(&mut self, operand: Operand, ty: Type, value: i64) -> Option<Cc> {
        let features = self.settings().features;
        if !features.has_avx512() {
            return None;
        }
        let significant = match self.made_mask(operand) {
            Some(MaskTree::Made(_, bits)) => bits,
            _ => self.bits(operand, ty),
        };
        let exists = |opcodes: MaskOpcodes, bits| {
            Instruction::from(opcodes.exactly(bits)).is_available(features)
        };
        let mut sizes = [8, 16, 32, 64].into_iter();
        let bits = sizes.find(|&bits| bits >= significant && exists(MaskOpcodes::TEST_OR, bits))?;
        let is_equal = match ty.unsigned(value) {
            0 => Cc::E,
            value if value == u64::MAX >> (64 - bits) => Cc::B,
            _ => return None,
        };
        let tree = self.mask_tree(operand, bits, MAX_DEPTH);
        let (opcodes, [left, right]) = match &tree {
            MaskTree::Moved(_) => return None,
            MaskTree::Logic(BinaryOp::Or, both) => {
                (MaskOpcodes::TEST_OR, self.emit_masks(both, bits))
            }
            MaskTree::Logic(BinaryOp::And, both)
                if value == 0 && exists(MaskOpcodes::TEST_AND, bits) =>
            {
                (MaskOpcodes::TEST_AND, self.emit_masks(both, bits))
            }
            _ => (
                MaskOpcodes::TEST_OR,
                [self.emit_mask(&tree, bits).into(); 2],
            ),
        };
        sequences::perform(self, opcodes.exactly(bits), &[left, right]);
        Some(is_equal)
    }

    fn made_mask(&self, operand: Operand) -> Option<MaskTree> {
        let operation = MachineCall::of(self.build.definition(operand)?)?.operation;
        let form = operation.destination()?;
        let bits = operation.instruction.mask_bits(form);
        (form.class == OperandClass::Mask).then_some(MaskTree::Made(operand.as_var()?, bits))
    }

    fn mask_tree(&self, operand: Operand, bits: u32, depth: u32) -> MaskTree {
        let tree = self
            .made_mask(operand)
            .or_else(|| self.computed_mask(operand, bits, depth));
        tree.filter(MaskTree::has_made_mask)
            .unwrap_or(MaskTree::Moved(operand))
    }

    /// The tree for an integer operation that mask registers can do.
    fn computed_mask(&self, operand: Operand, bits: u32, depth: u32) -> Option<MaskTree> {
        let depth = depth.checked_sub(1)?;
        let tree = |operand| self.mask_tree(operand, bits, depth);
        // Clearing the bits from `kept` up takes no code, if those are not needed or are clear already.
        let cut = |operand, kept: u32| match tree(operand) {
            inner if kept >= bits => Some(inner),
            inner @ MaskTree::Made(_, made) if made <= kept => Some(inner),
            _ => None,
        };
        let definition = self.build.definition(operand)?;
        match *definition {
            Inst::Convert {
                op: Conversion::ZeroExtend,
                from,
                value,
                ..
            } => return cut(value, from.bits()),
            Inst::Convert {
                op: Conversion::SignExtend | Conversion::Truncate,
                from,
                to,
                value,
                ..
            } => {
                return (from.bits().min(to.bits()) >= bits).then(|| tree(value));
            }
            Inst::Binary {
                op: BinaryOp::And,
                left,
                right: Operand::Int(kept),
                ..
            } if let Some(inner) = cut(left, kept.trailing_ones()) => {
                return Some(inner);
            }
            _ => {}
        }
        // What takes an instruction is not computed again in an inner loop. Nor is it if it has fewer bits than are asked for.
        let is_whole = self.build.func.type_of(operand.as_var()?).bits() >= bits;
        match *self
            .build
            .definition_in_loop(operand)
            .filter(|_| is_whole)?
        {
            Inst::Unary {
                op: UnaryOp::Not,
                value,
                ..
            } => Some(MaskTree::Not(Box::new(tree(value)))),
            Inst::Binary {
                op: BinaryOp::Xor,
                left,
                right: Operand::Int(flipped),
                ..
            } if flipped.trailing_ones() >= bits => Some(MaskTree::Not(Box::new(tree(left)))),
            Inst::Binary {
                op: op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor),
                left,
                right,
                ..
            } => Some(MaskTree::Logic(op, Box::new([tree(left), tree(right)]))),
            Inst::Binary {
                op: op @ (BinaryOp::Shl | BinaryOp::UShr),
                ty,
                left,
                right: Operand::Int(count),
                ..
            } => {
                let count = u8::try_from(count).ok()?;
                let needed = bits_before_shift(op, count, bits);
                let fits = needed <= ty.bits() && u32::from(count) < ty.bits();
                let features = self.settings().features;
                let can_shift = fits
                    && Instruction::from(MaskOpcodes::SHIFT_RIGHT.covering(needed))
                        .is_available(features);
                can_shift.then(|| {
                    MaskTree::Shift(op, Box::new(self.mask_tree(left, needed, depth)), count)
                })
            }
            _ => None,
        }
    }

    fn emit_masks(&mut self, [left, right]: &[MaskTree; 2], bits: u32) -> [RegMem; 2] {
        [
            self.emit_mask(left, bits).into(),
            self.emit_mask(right, bits).into(),
        ]
    }

    fn emit_mask(&mut self, tree: &MaskTree, bits: u32) -> Reg {
        match *tree {
            MaskTree::Made(var, _) => self.build.mask_var(var),
            MaskTree::Moved(operand) => self.move_to_mask(operand, bits),
            MaskTree::Not(ref inner) => {
                let inner = self.emit_mask(inner, bits);
                self.new_mask(MaskOpcodes::NOT.covering(bits).into(), &[inner.into()])
            }
            MaskTree::Logic(op, ref both) => self.emit_mask_logic(op, both, bits),
            MaskTree::Shift(op, ref inner, count) => {
                let needed = bits_before_shift(op, count, bits);
                let opcodes = match op {
                    BinaryOp::Shl => MaskOpcodes::SHIFT_LEFT,
                    _ => MaskOpcodes::SHIFT_RIGHT,
                };
                let inner = self.emit_mask(inner, needed);
                self.new_mask(
                    Instruction::from(opcodes.covering(needed)).imm(count),
                    &[inner.into()],
                )
            }
        }
    }

    fn emit_mask_logic(&mut self, op: BinaryOp, both: &[MaskTree; 2], bits: u32) -> Reg {
        let (opcodes, sources) = match (op, both) {
            (
                BinaryOp::And,
                [MaskTree::Not(inverted), other] | [other, MaskTree::Not(inverted)],
            ) => {
                let inverted = self.emit_mask(inverted, bits);
                let other = self.emit_mask(other, bits);
                (MaskOpcodes::AND_NOT, [inverted.into(), other.into()])
            }
            (BinaryOp::And, _) => (MaskOpcodes::AND, self.emit_masks(both, bits)),
            (BinaryOp::Or, _) => (MaskOpcodes::OR, self.emit_masks(both, bits)),
            _ => (MaskOpcodes::XOR, self.emit_masks(both, bits)),
        };
        self.new_mask(opcodes.covering(bits).into(), &sources)
    }

    fn move_to_mask(&mut self, operand: Operand, bits: u32) -> Reg {
        if let Operand::Int(value) = operand {
            let constant = self.constant(&value.to_le_bytes());
            return self.new_mask(MaskOpcodes::LOAD.covering(bits).into(), &[constant.into()]);
        }
        let operand = self.build.low_bits(operand, bits);
        if let Some(load) = self.build.foldable_load(operand)
            && load.access.ty.bits() >= bits.max(16).next_power_of_two()
        {
            let mem = self.address(load.address);
            return self.new_mask(MaskOpcodes::LOAD.covering(bits).into(), &[mem.into()]);
        }
        if let Some(var) = self.shared_mask(operand) {
            self.build.var(var);
            return self.build.mask_var(var);
        }
        let ty = if bits > 32 { Type::I64 } else { Type::I32 };
        let source = self.reg(operand, ty);
        self.new_mask(
            MaskOpcodes::FROM_INT.covering(bits).into(),
            &[source.into()],
        )
    }

    /// The variable that is best moved to a mask register where it is defined: once for all its uses, and outside loops.
    fn shared_mask(&self, operand: Operand) -> Option<Var> {
        let survey = self.build.survey;
        let var = survey.widths.owner(operand.as_var()?);
        if self.build.sole_definition(operand).is_some() && Operand::Var(var) == operand {
            return None;
        }
        // Nothing can follow a terminator, and a carry is only set by the instruction after its own.
        let is_set_in_place =
            |inst: &Inst| !inst.is_terminator() && MachineCall::of(inst).is_none();
        let definition = self.build.definition(var.into());
        definition.is_none_or(is_set_in_place).then_some(var)
    }

    /// Sets a variable's mask register, unless its definition did.
    pub(super) fn move_to_own_mask(&mut self, mask: Reg, var: Var) {
        if self.made_mask(var.into()).is_none() {
            let ty = self.build.func.type_of(var);
            let instruction =
                sequences::mask_move(MaskOpcodes::FROM_INT, ty, self.settings().features);
            let source = self.build.var(var);
            sequences::compute(self, instruction, mask, &[source.into()]);
        }
    }

    fn new_mask(&mut self, instruction: Instruction, sources: &[RegMem]) -> Reg {
        let ty = instruction.type_of(instruction.row().operands()[0]);
        let dst = self.build.mask_temp(ty);
        sequences::compute(self, instruction, dst, sources);
        dst
    }
}
