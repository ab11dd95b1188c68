//! Vectors: values in memory, computed one lane at a time unless [`super::packed`] can do better.

use super::Lowering;
use super::value::Rvalue;
use crate::constant;
use crate::tree::{BinaryOp, ExprId, UnaryOp};
use crate::types::Type;
use limpide_ir::{self as ir, Address, Cond, Hint, Operand, Test};

/// Up to this many repetitions are written out; more become a loop.
const MOST_UNROLLED: u64 = 32;

impl Lowering<'_> {
    /// Writes code that runs `body` for each index below `count`.
    pub(super) fn repeat(&mut self, count: u64, mut body: impl FnMut(&mut Self, Operand)) {
        if count <= MOST_UNROLLED {
            for index in 0..count {
                body(self, Operand::Int(index as i64));
            }
            return;
        }
        let ty = self.pointer;
        let again = self.code.new_block();
        let done = self.code.new_block();
        let index = self.code.merge_variable(ty, Operand::Int(0));
        self.code.start(again);
        body(self, index.into());
        let next = self
            .code
            .binary_with(ir::BinaryOp::Add, ty, index.into(), 1);
        self.code.assign(index, next);
        let more = Test {
            cond: Cond::Ne,
            ty,
            left: index.into(),
            right: Operand::int(ty, count as i64),
        };
        self.code.branch(more, again, done, Hint::None);
        self.code.resume(done);
    }

    pub(super) fn lane_count(&self, ty: Type) -> u64 {
        self.types.size_of(ty) / self.types.size_of(self.element_type(ty))
    }

    fn lane(&mut self, vector: Address, ty: Type, index: Operand) -> Rvalue {
        let element = self.element_type(ty);
        let address = self.indexed(vector, index, element);
        self.load_at(address, element)
    }

    fn set_lane(&mut self, vector: Address, ty: Type, index: Operand, value: Rvalue) {
        let element = self.element_type(ty);
        let address = self.indexed(vector, index, element);
        self.store_at(address, element, value);
    }

    /// A new vector whose lanes `compute` gives.
    fn build_vector(
        &mut self,
        ty: Type,
        mut compute: impl FnMut(&mut Self, Operand) -> Rvalue,
    ) -> Rvalue {
        let result = self.temporary(ty);
        self.repeat(self.lane_count(ty), |this, index| {
            let value = compute(this, index);
            this.set_lane(result, ty, index, value);
        });
        Rvalue::Memory(result)
    }

    pub(super) fn splat(&mut self, lane: Rvalue, ty: Type) -> Rvalue {
        self.packed_splat(lane, ty)
            .unwrap_or_else(|| self.build_vector(ty, |_, _| lane))
    }

    pub(super) fn vector_unary(&mut self, op: UnaryOp, ty: Type, vector: Address) -> Rvalue {
        if let Some(packed) = self.packed_unary(op, ty, vector) {
            return packed;
        }
        self.build_vector(ty, |this, index| {
            let lane = this.lane(vector, ty, index);
            this.unary(op, this.element_type(ty), lane)
        })
    }

    pub(super) fn vector_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Address,
        right: Address,
    ) -> Rvalue {
        if let Some(packed) = self.packed_binary(op, ty, left, right) {
            return packed;
        }
        // Lanes wrap, as the processors' do and as programs that use vectors expect.
        let overflow = std::mem::replace(
            &mut self.code.func.settings.signed_overflow,
            limpide_ir::SignedOverflow::Wraps,
        );
        let result = self.build_vector(ty, |this, index| {
            let left = this.lane(left, ty, index);
            let right = this.lane(right, ty, index);
            this.binary(op, this.element_type(ty), left, right)
        });
        self.code.func.settings.signed_overflow = overflow;
        result
    }

    pub(super) fn vector_comparison(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Address,
        right: Address,
        result: Type,
    ) -> Rvalue {
        if let Some(packed) = self.packed_comparison(op, ty, left, right) {
            return packed;
        }
        self.build_vector(result, |this, index| {
            let left = this.lane(left, ty, index);
            let right = this.lane(right, ty, index);
            let holds = this.comparison(op, this.element_type(ty), left, right, Type::INT);
            let mask = this.unary(UnaryOp::Negate, Type::INT, holds);
            this.convert(mask, Type::INT, this.element_type(result))
        })
    }

    pub(super) fn convert_vector(&mut self, vector: ExprId, to: Type) -> Rvalue {
        let from = self.type_of(vector);
        let vector = self.value(vector).address();
        if let Some(packed) = self.packed_conversion(vector, from, to) {
            return packed;
        }
        self.build_vector(to, |this, index| {
            let lane = this.lane(vector, from, index);
            this.convert(lane, this.element_type(from), this.element_type(to))
        })
    }

    /// The lanes of `vectors`, one after another, and their number.
    fn concatenated(&mut self, vectors: &[ExprId]) -> (Address, u64) {
        let size = vectors
            .iter()
            .map(|&vector| self.types.size_of(self.type_of(vector)))
            .sum();
        let all = self.scratch(size, 16);
        let mut offset = 0;
        let mut lanes = 0;
        for &vector in vectors {
            let ty = self.type_of(vector);
            let value = self.value(vector);
            let address = self.displaced(all, offset as i64);
            self.store_at(address, ty, value);
            offset += self.types.size_of(ty);
            lanes += self.lane_count(ty);
        }
        (all, lanes)
    }

    /// `__builtin_shuffle`
    pub(super) fn shuffle(&mut self, vectors: &[ExprId], mask: ExprId, ty: Type) -> Rvalue {
        if let Some(packed) = self.packed_permutation(vectors, mask, ty) {
            return packed;
        }
        let (all, lanes) = self.concatenated(vectors);
        let mask_ty = self.type_of(mask);
        let mask = self.value(mask).address();
        self.build_vector(ty, |this, index| {
            let chosen = this.lane(mask, mask_ty, index);
            let chosen = this
                .convert(chosen, this.element_type(mask_ty), Type::SIZE)
                .scalar();
            let chosen =
                this.code
                    .binary_with(ir::BinaryOp::And, this.pointer, chosen, lanes as i64 - 1);
            this.lane(all, ty, chosen)
        })
    }

    /// `__builtin_shufflevector`. The index -1 allows any lane; the intrinsic headers count on its giving zero.
    pub(super) fn shuffle_by_constants(
        &mut self,
        vectors: &[ExprId],
        indices: &[ExprId],
        ty: Type,
    ) -> Rvalue {
        let lanes: Vec<_> = indices
            .iter()
            .map(|&index| u64::try_from(constant::integer(self.unit, index)?).ok())
            .collect();
        if let Some(packed) = self.packed_shuffle(vectors, &lanes, ty) {
            return packed;
        }
        let (all, _) = self.concatenated(vectors);
        let result = self.temporary(ty);
        for (index, chosen) in (0..).zip(lanes) {
            let value = match chosen {
                Some(chosen) => self.lane(all, ty, Operand::Int(chosen as i64)),
                None => self.integer(0, self.element_type(ty)),
            };
            self.set_lane(result, ty, Operand::Int(index), value);
        }
        Rvalue::Memory(result)
    }
}
