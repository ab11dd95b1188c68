//! The IR's builder, with what keeps the code short as it is written: arithmetic on constants is done at once, a result
//! goes straight to the variable it is assigned to, and a block that no edge enters is never opened.

use limpide_ir::Type::{I8, I16, I32};
use limpide_ir::{
    Access, Address, BinaryOp, Block, Builder, Conversion, FloatMode, Function, GlobalId, Hint,
    Inst, InstId, Operand, Select, Test, Type, UnaryOp, Var, fold,
};
use limpide_source::Loc;
use std::ops::{Deref, DerefMut};

pub(super) struct FoldingBuilder {
    builder: Builder,
    /// The latest temporary, and the only instruction that assigns it.
    latest: Option<(Var, InstId)>,
    /// How many edges lead to each block so far, as far as a byte counts.
    entries: Vec<u8>,
}

impl Deref for FoldingBuilder {
    type Target = Builder;

    #[inline]
    fn deref(&self) -> &Builder {
        &self.builder
    }
}

impl DerefMut for FoldingBuilder {
    #[inline]
    fn deref_mut(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

fn no_function() -> Function {
    Function::new(GlobalId::new(0), Loc::NONE)
}

impl FoldingBuilder {
    pub fn new() -> FoldingBuilder {
        FoldingBuilder {
            builder: Builder::new(no_function()),
            latest: None,
            entries: Vec::new(),
        }
    }

    pub fn restart(&mut self, global: GlobalId, at: Loc) {
        self.builder.restart(global, at);
        self.latest = None;
        self.entries.clear();
    }

    pub fn take_function(&mut self) -> Function {
        std::mem::replace(&mut self.builder.func, no_function())
    }

    #[inline(always)]
    pub fn compute(&mut self, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        let dst = self.func.new_temp(ty);
        self.latest = Some((dst, self.builder.push(make(dst))));
        dst.into()
    }

    /// Says that the latest instruction is the only one to assign `var`, which nothing has read yet.
    pub fn note_result(&mut self, var: Var, inst: InstId) {
        self.latest = Some((var, inst));
    }

    /// Assigns `value`, which the caller must not use again, to `dst`.
    #[inline]
    pub fn assign(&mut self, dst: Var, value: Operand) {
        if let Some((temporary, inst)) = self.latest.take()
            && value == Operand::Var(temporary)
            && inst.index() + 1 == self.func.inst_bound()
            && temporary.index() + 1 == self.func.vars.len()
        {
            self.func.vars.pop();
            self.func[inst].for_each_result_mut(|result| *result = dst);
        } else {
            self.builder.copy(dst, value);
        }
    }

    /// A variable that holds `value`, which the caller must not use again, and that other paths may assign too.
    pub fn merge_variable(&mut self, ty: Type, value: Operand) -> Var {
        match self.latest.take() {
            Some((temporary, _)) if value == Operand::Var(temporary) => temporary,
            _ => {
                let var = self.func.new_temp(ty);
                self.builder.copy(var, value);
                var
            }
        }
    }

    /// A copy of `value` that later assignments leave alone.
    pub fn saved(&mut self, ty: Type, value: Operand) -> Operand {
        if value.as_var().is_some() {
            self.compute(ty, |dst| Inst::Copy { dst, value })
        } else {
            value
        }
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Type, value: Operand) -> Operand {
        fold::unary(op, ty, value)
            .unwrap_or_else(|| self.compute(ty, |dst| Inst::Unary { dst, op, ty, value }))
    }

    /// An operation that wraps.
    #[inline]
    pub fn binary(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Operand {
        simplified(op, ty, left, right)
            .unwrap_or_else(|| self.compute(ty, |dst| Inst::binary(dst, op, ty, left, right)))
    }

    #[inline]
    pub fn binary_with(&mut self, op: BinaryOp, ty: Type, left: Operand, right: i64) -> Operand {
        self.binary(op, ty, left, Operand::int(ty, right))
    }

    /// The address `offset` bytes after `base`, in the same object.
    #[inline]
    pub fn address(&mut self, ty: Type, base: Operand, offset: Operand) -> Operand {
        let known = match (base, offset) {
            (_, Operand::Int(0)) => Some(base),
            (Operand::Int(_), Operand::Int(_)) => fold::binary(BinaryOp::Add, ty, base, offset),
            (Operand::Global(..) | Operand::Slot(..), Operand::Int(bytes)) => base.displaced(bytes),
            _ => None,
        };
        known.unwrap_or_else(|| {
            self.compute(ty, |dst| {
                Inst::address(dst, BinaryOp::Add, ty, base, offset)
            })
        })
    }

    #[inline]
    pub fn convert(&mut self, op: Conversion, from: Type, to: Type, value: Operand) -> Operand {
        let folded = if value.as_var().is_some() {
            None
        } else {
            self.float_mode().fold_convert(op, from, to, value)
        };
        folded.unwrap_or_else(|| {
            self.compute(to, |dst| Inst::Convert {
                dst,
                op,
                from,
                to,
                value,
            })
        })
    }

    /// Changes an integer of one variable type to another.
    #[inline]
    pub fn resize(&mut self, value: Operand, from: Type, to: Type, signed: bool) -> Operand {
        match from.cmp(&to) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Less => self.convert(extension(signed), from, to, value),
            std::cmp::Ordering::Greater => self.convert(Conversion::Truncate, from, to, value),
        }
    }

    /// Extends the low `bits` bits of an integer over the rest of it.
    #[inline]
    pub fn extend(&mut self, ty: Type, value: Operand, bits: u32, signed: bool) -> Operand {
        let unused = i64::from(ty.bits() - bits);
        match bits {
            _ if unused == 0 => value,
            8 => self.convert(extension(signed), I8, ty, value),
            16 => self.convert(extension(signed), I16, ty, value),
            _ if signed => {
                let raised = self.binary_with(BinaryOp::Shl, ty, value, unused);
                self.binary_with(BinaryOp::SShr, ty, raised, unused)
            }
            _ => self.binary_with(BinaryOp::And, ty, value, low_bits(bits)),
        }
    }

    #[inline]
    pub fn float_mode(&self) -> FloatMode {
        self.func.settings.float
    }

    /// The answer to a test of constants, unless it must raise an exception.
    #[inline]
    fn decided(&self, test: Test) -> Option<bool> {
        if test.left.as_var().is_some() {
            None
        } else {
            self.float_mode().fold_test(test)
        }
    }

    pub fn compare(&mut self, test: Test) -> Operand {
        match self.decided(test) {
            Some(holds) => Operand::Int(holds.into()),
            None => self.compute(I32, |dst| Inst::Compare { dst, test }),
        }
    }

    pub fn select(&mut self, ty: Type, test: Test, then: Operand, otherwise: Operand) -> Operand {
        match self.decided(test) {
            Some(true) => then,
            Some(false) => otherwise,
            None => self.compute(ty, |dst| {
                Inst::Select(Box::new(Select {
                    dst,
                    test,
                    then,
                    otherwise,
                }))
            }),
        }
    }

    /// A test that holds if `first` and `second`, as 0 or 1, give 1 when joined by `op`.
    pub fn joined(&mut self, op: BinaryOp, first: Test, second: Test) -> Test {
        let first = self.compare(first);
        let second = self.compare(second);
        Test::nonzero(I32, self.binary(op, I32, first, second))
    }

    #[inline(always)]
    pub fn load(&mut self, address: Address, access: Access) -> Operand {
        self.compute(access.ty.widened(), |dst| Inst::Load {
            dst,
            address,
            access,
        })
    }

    /// Whether control can be here.
    #[inline(always)]
    pub fn is_reachable(&self) -> bool {
        self.current().is_some()
    }

    #[inline]
    pub fn is_entered(&self, block: Block) -> bool {
        self.entries
            .get(block.index())
            .is_some_and(|&count| count > 0)
    }

    /// Counts an edge that is added by other means than [`FoldingBuilder::jump`] and [`FoldingBuilder::branch`].
    #[inline(always)]
    pub fn note_edge(&mut self, block: Block) {
        if block.index() >= self.entries.len() {
            self.make_room_for(block);
        }
        self.entries[block.index()] = self.entries[block.index()].saturating_add(1);
    }

    #[cold]
    fn make_room_for(&mut self, block: Block) {
        self.entries.resize(block.index() + 64, 0);
    }

    #[inline]
    pub fn jump(&mut self, target: Block) {
        if self.is_reachable() {
            self.note_edge(target);
            self.builder.jump(target);
        }
    }

    #[inline]
    pub fn branch(&mut self, test: Test, then: Block, otherwise: Block, hint: Hint) {
        if let Some(holds) = self.decided(test) {
            return self.jump(if holds { then } else { otherwise });
        }
        self.note_edge(then);
        self.note_edge(otherwise);
        self.builder.branch(test, then, otherwise, hint);
    }

    /// Continues at `block`, to which no later code jumps. Returns whether control can get there.
    #[inline]
    pub fn resume(&mut self, block: Block) -> bool {
        match self.entries.get(block.index()) {
            None | Some(0) => {}
            Some(1) if self.builder.take_back_jump(block) => {}
            Some(_) => self.builder.start(block),
        }
        self.is_reachable()
    }
}

/// The result of an integer operation, if it takes no instruction.
#[inline]
pub(super) fn simplified(op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Option<Operand> {
    use BinaryOp::*;
    use Operand::Int;
    match (op, left, right) {
        (_, Int(_), Int(_)) => fold::binary(op, ty, left, right),
        (Add | Sub | Or | Xor | Shl | UShr | SShr, _, Int(0))
        | (Mul, _, Int(1))
        | (And, _, Int(-1)) => Some(left),
        (Add | Or | Xor, Int(0), _) => Some(right),
        (Mul | And, _, Int(0)) | (Mul | And, Int(0), _) => Some(Int(0)),
        _ => None,
    }
}

fn extension(signed: bool) -> Conversion {
    if signed {
        Conversion::SignExtend
    } else {
        Conversion::ZeroExtend
    }
}

/// A mask of the lowest `count` bits, from 1 to 64.
pub(super) fn low_bits(count: u32) -> i64 {
    (u64::MAX >> (64 - count)) as i64
}
