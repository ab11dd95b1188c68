//! How many low bits of each integer can be set, so that needless extensions cost nothing.
//!
//! On both processors a 32-bit operation clears the upper half of its register. A copy, a truncation, or an extension
//! that would change no bit simply shares its operand's register.
//!
//! What a loop's phis carry is first assumed to be as narrow as what enters the loop, and then verified. A function
//! is walked a bounded number of times.

use index_vec::IndexVec;
use limpide_analysis::refill;
use limpide_ir::{
    BinaryOp, Block, Conversion, Function, Inst, InstId, Operand, Type, UnaryOp, Var,
};

const MAX_HOPEFUL_WALKS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Width {
    /// The value, read as unsigned in its own type, is below two to this power.
    bits: u8,
    /// The register's bits above the value's type may be anything.
    has_litter: bool,
}

impl Width {
    const ZERO: Width = Width {
        bits: 0,
        has_litter: false,
    };

    fn clean(bits: u32) -> Width {
        Width {
            bits: bits as u8,
            has_litter: false,
        }
    }

    fn unknown(ty: Type) -> Width {
        Width {
            bits: ty.bits() as u8,
            has_litter: ty == Type::I32,
        }
    }

    fn join(self, other: Width) -> Width {
        Width {
            bits: self.bits.max(other.bits),
            has_litter: self.has_litter || other.has_litter,
        }
    }
}

#[derive(Default)]
pub struct Widths {
    widths: IndexVec<Var, Width>,
    /// The variable whose register each one shares, or itself.
    owners: IndexVec<Var, Var>,
    /// What a loop's phi is known to be at least as wide as.
    floors: IndexVec<Var, Width>,
    assumed: Vec<InstId>,
}

impl Widths {
    pub(super) fn compute(
        &mut self,
        func: &Function,
        order: &[Block],
        rank: &IndexVec<Block, u32>,
    ) {
        self.widths.clear();
        self.widths
            .extend(func.vars.iter().map(|var| Width::unknown(var.ty)));
        self.owners.clear();
        self.owners.extend(func.vars.indices());
        refill(&mut self.floors, func.vars.len(), Width::ZERO);
        for _ in 0..MAX_HOPEFUL_WALKS {
            self.walk(func, order, rank);
            if self.verify(func) {
                return;
            }
        }
        self.floors
            .iter_mut()
            .zip(&func.vars)
            .for_each(|(floor, var)| *floor = Width::unknown(var.ty));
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
    pub fn has_litter(&self, operand: Operand) -> bool {
        self.of(operand, Type::I32).has_litter
    }

    fn of(&self, operand: Operand, ty: Type) -> Width {
        match operand {
            Operand::Var(var) => self.widths[var],
            Operand::Int(value) if ty.is_int() => {
                Width::clean(64 - ty.unsigned(value).leading_zeros())
            }
            Operand::Undefined => Width::unknown(ty),
            _ => Width::clean(ty.bits()),
        }
    }

    fn walk(&mut self, func: &Function, order: &[Block], rank: &IndexVec<Block, u32>) {
        self.assumed.clear();
        for &block in order {
            for id in func.insts(block) {
                match func[id] {
                    Inst::Phi { dst, ref inputs } if func.type_of(dst).is_int() => {
                        let ty = func.type_of(dst);
                        let earlier = inputs.iter().filter(|input| rank[input.0] < rank[block]);
                        let mut width = earlier
                            .fold(Width::ZERO, |width, input| width.join(self.of(input.1, ty)));
                        if inputs.iter().any(|input| rank[input.0] >= rank[block]) {
                            // Only the sign is worth guessing: most loops soon outgrow anything narrower.
                            width = width
                                .join(Width::clean(ty.bits() - 1))
                                .join(self.floors[dst]);
                            self.assumed.push(id);
                        }
                        self.widths[dst] = width;
                    }
                    Inst::Copy { dst, value } => {
                        self.widths[dst] = self.of(value, func.type_of(dst));
                        self.share(dst, value, true);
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
                        self.widths[dst] = Width::clean(
                            self.binary(op, ty, left, right, no_overflow).min(ty.bits()),
                        );
                    }
                    Inst::Unary {
                        dst,
                        op: UnaryOp::CountOnes,
                        ..
                    } => self.widths[dst] = Width::clean(7),
                    Inst::Unary { dst, op, ty, .. } => {
                        let counts = matches!(op, UnaryOp::LeadingZeros | UnaryOp::TrailingZeros);
                        // The count for zero is unspecified, so it may as well be taken to be small.
                        self.widths[dst] = Width::clean(if counts { 7 } else { ty.bits() });
                    }
                    Inst::Compare { dst, .. } => self.widths[dst] = Width::clean(1),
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
                        self.widths[dst] = Width::clean(ty.bits());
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
                continue;
            };
            let assumed = self.widths[dst];
            let found = inputs.iter().fold(assumed, |width, input| {
                width.join(self.of(input.1, func.type_of(dst)))
            });
            self.floors[dst] = found;
            held &= found == assumed;
        }
        held
    }

    fn share(&mut self, dst: Var, value: Operand, is_same: bool) {
        self.owners[dst] = value
            .as_var()
            .filter(|_| is_same)
            .map_or(dst, |var| self.owners[var]);
    }

    fn convert(&mut self, dst: Var, op: Conversion, from: Type, to: Type, value: Operand) {
        // A constant is measured at 64 bits, which can only overstate it.
        let width = self.of(value, Type::I64);
        let bits = u32::from(width.bits);
        self.widths[dst] = match op {
            Conversion::Truncate => {
                self.share(dst, value, true);
                Width {
                    bits: width.bits.min(32),
                    has_litter: bits > 32,
                }
            }
            Conversion::ZeroExtend | Conversion::SignExtend => {
                let keeps_value = bits + u32::from(op == Conversion::SignExtend) <= from.bits();
                let is_free = keeps_value && (to == Type::I32 || !width.has_litter);
                self.share(dst, value, is_free);
                match (is_free, keeps_value, op) {
                    (true, ..) => width,
                    (_, true, _) => Width::clean(bits),
                    (_, _, Conversion::ZeroExtend) => Width::clean(from.bits()),
                    _ => Width::clean(to.bits()),
                }
            }
            _ => Width::unknown(to),
        };
    }

    /// May exceed the type's width.
    fn binary(
        &self,
        op: BinaryOp,
        ty: Type,
        left: Operand,
        right: Operand,
        no_overflow: bool,
    ) -> u32 {
        let (first, second, all) = (self.bits(left, ty), self.bits(right, ty), ty.bits());
        let both_positive = first < all && second < all;
        let ceiling = all - u32::from(no_overflow && both_positive);
        let count = right.as_int().map(|count| count as u32 % all);
        match op {
            BinaryOp::Add => (first.max(second) + 1).min(ceiling),
            BinaryOp::Mul => (first + second).min(ceiling),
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
