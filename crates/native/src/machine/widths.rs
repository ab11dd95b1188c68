//! Known-bits analysis, of the simplest kind: how many low bits of each integer can be set.
//!
//! ```text
//! c = load.u8 p            8 bits
//! d = c + 1                9 bits
//! e = sext.i32 d           9 bits: the extension changes nothing, so e shares the register of d
//! ```
//!
//! On both processors a 32-bit operation clears the upper half of its register. So a copy, a truncation, or an extension
//! that would change no bit needs no code. Nor does taking the low part of a vector.
//!
//! The analysis is optimistic: what a loop's phis carry is first assumed to be as narrow as what enters the loop, and
//! then verified. After a few failures it assumes nothing, so it is linear.

use index_vec::IndexVec;
use limpide_analysis::refill;
use limpide_ir::{
    BinaryOp, Block, Conversion, Function, Inst, InstId, Intrinsic, Operand, Type, UnaryOp, Var,
    VectorOp,
};

const MAX_OPTIMISTIC_WALKS: usize = 3;
/// Enough for a count of up to 64 bits.
const COUNT_BITS: u32 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct KnownWidth {
    /// The value, read as unsigned in its own type, is below two to this power.
    bits: u8,
    /// The register's bits above the value's type may be anything.
    has_dirty_upper_half: bool,
}

impl KnownWidth {
    const ZERO: KnownWidth = KnownWidth {
        bits: 0,
        has_dirty_upper_half: false,
    };

    fn clean(bits: u32) -> KnownWidth {
        KnownWidth {
            bits: bits as u8,
            has_dirty_upper_half: false,
        }
    }

    fn unknown(ty: Type) -> KnownWidth {
        KnownWidth {
            bits: ty.bits() as u8,
            has_dirty_upper_half: ty == Type::I32,
        }
    }

    fn join(self, other: KnownWidth) -> KnownWidth {
        KnownWidth {
            bits: self.bits.max(other.bits),
            has_dirty_upper_half: self.has_dirty_upper_half || other.has_dirty_upper_half,
        }
    }
}

#[derive(Default)]
pub struct KnownWidths {
    widths: IndexVec<Var, KnownWidth>,
    /// The variable whose register each one shares, or itself.
    owners: IndexVec<Var, Var>,
    /// What a loop's phi is known to be at least as wide as.
    floors: IndexVec<Var, KnownWidth>,
    /// The phis whose widths the latest walk has assumed.
    assumed: Vec<InstId>,
}

impl KnownWidths {
    pub(super) fn compute(
        &mut self,
        func: &Function,
        order: &[Block],
        rank: &IndexVec<Block, u32>,
    ) {
        self.widths.clear();
        self.widths
            .extend(func.vars.iter().map(|var| KnownWidth::unknown(var.ty)));
        self.owners.clear();
        self.owners.extend(func.vars.indices());
        refill(&mut self.floors, func.vars.len(), KnownWidth::ZERO);
        for _ in 0..MAX_OPTIMISTIC_WALKS {
            self.walk(func, order, rank);
            if self.verify(func) {
                return;
            }
        }
        for (floor, var) in self.floors.iter_mut().zip(&func.vars) {
            *floor = KnownWidth::unknown(var.ty);
        }
        self.walk(func, order, rank);
    }

    /// The variable in whose register this one lives.
    #[inline]
    pub fn owner(&self, var: Var) -> Var {
        self.owners[var]
    }

    /// An operand of type `ty`, read as unsigned, is below two to this power.
    #[inline]
    pub fn bits(&self, operand: Operand, ty: Type) -> u32 {
        self.of(operand, ty).bits.into()
    }

    /// Whether the register of a 32-bit operand may have bits set in its upper half.
    pub fn has_dirty_upper_half(&self, operand: Operand) -> bool {
        self.of(operand, Type::I32).has_dirty_upper_half
    }

    fn of(&self, operand: Operand, ty: Type) -> KnownWidth {
        match operand {
            Operand::Var(var) => self.widths[var],
            Operand::Int(value) if ty.is_int() => {
                KnownWidth::clean(64 - ty.unsigned(value).leading_zeros())
            }
            Operand::Undefined => KnownWidth::unknown(ty),
            _ => KnownWidth::clean(ty.bits()),
        }
    }

    fn walk(&mut self, func: &Function, order: &[Block], rank: &IndexVec<Block, u32>) {
        self.assumed.clear();
        for &block in order {
            for id in func.insts(block) {
                match func[id] {
                    Inst::Phi { dst, ref inputs } if func.type_of(dst).is_int() => {
                        let ty = func.type_of(dst);
                        let mut width = KnownWidth::ZERO;
                        let mut has_back_edge = false;
                        for &(from, value) in inputs.iter() {
                            if rank[from] < rank[block] {
                                width = width.join(self.of(value, ty));
                            } else {
                                has_back_edge = true;
                            }
                        }
                        if has_back_edge {
                            // Only the sign is worth guessing: most loops soon outgrow anything narrower.
                            let non_negative = KnownWidth::clean(ty.bits() - 1);
                            width = width.join(non_negative).join(self.floors[dst]);
                            self.assumed.push(id);
                        }
                        self.widths[dst] = width;
                    }
                    Inst::Copy { dst, value } => {
                        self.widths[dst] = self.of(value, func.type_of(dst));
                        self.share_register(dst, value);
                    }
                    Inst::Convert {
                        dst,
                        op,
                        from,
                        to,
                        value,
                    } => self.convert(dst, op, from, to, value),
                    Inst::Binary {
                        dst,
                        op,
                        ty,
                        left,
                        right,
                        no_overflow,
                        ..
                    } if ty.is_int() => {
                        let mut bits = self.binary_bits(op, ty, left, right).min(ty.bits());
                        let is_non_negative = |operand| self.bits(operand, ty) < ty.bits();
                        // A sum or product of such numbers could only reach the sign bit by overflowing.
                        if no_overflow
                            && matches!(op, BinaryOp::Add | BinaryOp::Mul)
                            && is_non_negative(left)
                            && is_non_negative(right)
                        {
                            bits = bits.min(ty.bits() - 1);
                        }
                        self.widths[dst] = KnownWidth::clean(bits);
                    }
                    Inst::Unary { dst, op, ty, .. } => {
                        // The count of zeros in zero is unspecified, so it may as well be taken to be small.
                        let counts = matches!(
                            op,
                            UnaryOp::CountOnes | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros
                        );
                        self.widths[dst] =
                            KnownWidth::clean(if counts { COUNT_BITS } else { ty.bits() });
                    }
                    Inst::Intrinsic(ref call)
                        if let Intrinsic::Vector(VectorOp::Part(_, 0), _) = call.op
                            && let Some(dst) = call.dst =>
                    {
                        self.share_register(dst, call.args[0]);
                    }
                    Inst::Compare { dst, .. } => self.widths[dst] = KnownWidth::clean(1),
                    Inst::Select(ref select) => {
                        let ty = func.type_of(select.dst);
                        self.widths[select.dst] =
                            self.of(select.then, ty).join(self.of(select.otherwise, ty));
                    }
                    Inst::Load { dst, access, .. } => {
                        let ty = if access.signed {
                            func.type_of(dst)
                        } else {
                            access.ty
                        };
                        self.widths[dst] = KnownWidth::clean(ty.bits());
                    }
                    _ => {}
                }
            }
        }
    }

    /// Tells whether every assumption held, and widens those that did not.
    fn verify(&mut self, func: &Function) -> bool {
        let mut held = true;
        for &id in &self.assumed {
            let Inst::Phi { dst, ref inputs } = func[id] else {
                unreachable!("only the widths of phis are assumed")
            };
            let assumed = self.widths[dst];
            let mut found = assumed;
            for &(_, value) in inputs.iter() {
                found = found.join(self.of(value, func.type_of(dst)));
            }
            self.floors[dst] = found;
            held &= found == assumed;
        }
        held
    }

    /// Lets `dst` live in the register of `value`, if that is a variable.
    fn share_register(&mut self, dst: Var, value: Operand) {
        if let Operand::Var(var) = value {
            self.owners[dst] = self.owners[var];
        }
    }

    fn convert(&mut self, dst: Var, op: Conversion, from: Type, to: Type, value: Operand) {
        // A constant is measured at 64 bits, which can only overstate it.
        let width = self.of(value, Type::I64);
        let bits = u32::from(width.bits);
        self.widths[dst] = match op {
            Conversion::Truncate => {
                self.share_register(dst, value);
                KnownWidth {
                    bits: width.bits.min(32),
                    has_dirty_upper_half: bits > 32,
                }
            }
            Conversion::ZeroExtend | Conversion::SignExtend => {
                let keeps_value = bits + u32::from(op == Conversion::SignExtend) <= from.bits();
                let is_free = keeps_value && (to == Type::I32 || !width.has_dirty_upper_half);
                // An earlier, more optimistic walk may have found it free.
                self.owners[dst] = dst;
                if is_free {
                    self.share_register(dst, value);
                    width
                } else if keeps_value {
                    KnownWidth::clean(bits)
                } else if op == Conversion::ZeroExtend {
                    KnownWidth::clean(from.bits())
                } else {
                    KnownWidth::clean(to.bits())
                }
            }
            _ => KnownWidth::unknown(to),
        };
    }

    /// May exceed the type's width.
    fn binary_bits(&self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> u32 {
        let first = self.bits(left, ty);
        let second = self.bits(right, ty);
        let all = ty.bits();
        let both_positive = first < all && second < all;
        let count = right.as_int().map(|count| count as u32 % all);
        match op {
            BinaryOp::Add => first.max(second) + 1,
            BinaryOp::Mul => first + second,
            BinaryOp::And => first.min(second),
            BinaryOp::Or | BinaryOp::Xor => first.max(second),
            BinaryOp::Shl => count.map_or(all, |count| first + count),
            BinaryOp::UShr => first.saturating_sub(count.unwrap_or(0)),
            BinaryOp::SShr if first < all => first.saturating_sub(count.unwrap_or(0)),
            BinaryOp::UDiv => first,
            BinaryOp::SDiv if both_positive => first,
            BinaryOp::URem => first.min(second),
            BinaryOp::SRem if first < all => first.min(second),
            _ => all,
        }
    }
}
