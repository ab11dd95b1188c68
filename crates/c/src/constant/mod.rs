//! Constant evaluation: integers, floats, complex numbers and the addresses that a linker can compute.
//!
//! The tree is never folded; whoever needs a value asks for it here. Evaluation stops at the first operand that is
//! not constant, and recurses only as deep as the source nests.

mod arithmetic;
mod builtin;
mod complex_math;
mod elementary;
pub mod float;
mod huge;
mod library;
mod math;
mod object_size;
mod precise;

pub use huge::spell_huge;
pub(crate) use huge::{HugeId, HugeValues, any_integer, to_bytes, truncated, wrap};
pub(crate) use library::{CallResult, library_call};
pub use object_size::{
    Subobject, indexed_array, member_size, object_size, outermost, subobject, subobject_of_element,
};

use crate::tree::*;
use crate::types::{BitField, IntegerWidth, Type};
use num_bigint::BigInt;
use smallvec::SmallVec;

/// A value of a type that the context knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ConstantValue {
    /// An integer, wrapped into its type, or a pointer made from one.
    Int(i128),
    /// An integer whose type has more than 128 bits.
    Huge(HugeId),
    Float(u128),
    /// The bits of the real and of the imaginary part.
    Complex(u128, u128),
    /// A pointer, or an integer as wide as one.
    Address(Address),
}

/// The value of an integer expression that is constant and has no effects, wrapped into its type.
/// That of a huge type is only given if it fits.
#[inline]
pub fn integer(unit: &Unit, expr: ExprId) -> Option<i128> {
    if starts_with_variable(unit, expr) {
        return None;
    }
    ConstantEvaluator::new(unit, Demand::Optional).integer(expr)
}

/// The bits of a real expression that is constant and has no effects.
pub(crate) fn real(unit: &Unit, expr: ExprId) -> Option<u128> {
    let evaluator = ConstantEvaluator::new(unit, Demand::Optional);
    match evaluator.value(expr)? {
        ConstantValue::Float(bits) => Some(bits),
        _ => None,
    }
}

/// The value of an expression that has no effects, if it is an address that the linker can compute.
pub(crate) fn address(unit: &Unit, expr: ExprId) -> Option<Address> {
    match ConstantEvaluator::new(unit, Demand::Optional).value(expr)? {
        ConstantValue::Address(address) => Some(address),
        _ => None,
    }
}

/// Whether a scalar expression that is constant and has no effects differs from zero.
#[inline]
pub fn truth(unit: &Unit, expr: ExprId) -> Option<bool> {
    if starts_with_variable(unit, expr) {
        return None;
    }
    evaluated_truth(unit, expr)
}

/// Whether evaluation would begin by reading a local or by a call, as that of nearly every condition does.
fn starts_with_variable(unit: &Unit, mut expr: ExprId) -> bool {
    use ExprKind::*;
    loop {
        expr = match unit[expr].kind {
            Local(_) | Call(..) => return true,
            Convert(first)
            | Cast(first)
            | Unary(_, first)
            | Binary(_, first, _)
            | And(first, _)
            | Or(first, _) => first,
            // The address of a local is no constant either.
            Member(first, _) | Deref(first) | Index(first, _) => first,
            _ => return false,
        };
    }
}

fn evaluated_truth(unit: &Unit, expr: ExprId) -> Option<bool> {
    let evaluator = ConstantEvaluator::new(unit, Demand::Optional);
    evaluator.is_true(evaluator.value(expr)?, unit[expr].ty)
}

/// The value of an expression where only a constant will do. As in GCC, `const` objects may then be read.
pub(crate) fn required(unit: &Unit, expr: ExprId) -> Option<ConstantValue> {
    ConstantEvaluator::new(unit, Demand::Required).value(expr)
}

/// False if `expr` is a constant that changes its value as a `to`, or is a floating one that becomes an integer.
pub(crate) fn converts_exactly(unit: &Unit, expr: ExprId, to: Type) -> bool {
    let evaluator = ConstantEvaluator::new(unit, Demand::Required);
    let from = unit[expr].ty;
    let Some(value) = evaluator.value(expr) else {
        return true;
    };
    match (value, evaluator.convert(value, from, to)) {
        (ConstantValue::Address(_), _) => false,
        (_, None) => true,
        (ConstantValue::Huge(_), Some(converted @ ConstantValue::Int(_)))
        | (_, Some(converted @ ConstantValue::Huge(_))) => {
            evaluator.to_big(converted, to) == evaluator.to_big(value, from)
        }
        (_, Some(converted @ ConstantValue::Int(_))) => converted == value,
        (_, Some(converted)) => evaluator.convert(converted, to, from) == Some(value),
    }
}

/// The contents of the constant object that an lvalue lies in, and the offset of the lvalue there.
pub(crate) fn contents(unit: &Unit, lvalue: ExprId) -> Option<(&StaticData, u64)> {
    let evaluator = ConstantEvaluator::new(unit, Demand::Required);
    let ConstantValue::Address(Address {
        base: AddressBase::Global(global),
        addend,
    }) = evaluator.place(lvalue)?
    else {
        return None;
    };
    Some((evaluator.constant_data(global)?, addend.try_into().ok()?))
}

/// Why a value is wanted, which decides what counts as constant.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    /// Of objects, only the `constexpr` ones are read.
    Optional,
    /// For a library call, which can run instead. Objects that never change are read.
    Argument,
    /// Only a constant will do. The program has not started, so a compound literal still has its first value.
    Required,
}

#[derive(Clone, Copy)]
struct ConstantEvaluator<'a> {
    unit: &'a Unit,
    demand: Demand,
}

impl<'a> ConstantEvaluator<'a> {
    fn new(unit: &'a Unit, demand: Demand) -> Self {
        ConstantEvaluator { unit, demand }
    }

    fn reads_const_objects(self) -> bool {
        self.demand != Demand::Optional
    }

    #[inline]
    fn integer(self, expr: ExprId) -> Option<i128> {
        match self.value(expr)? {
            ConstantValue::Int(value) => Some(value),
            ConstantValue::Huge(id) => self.unit.huge_values.small(id),
            _ => None,
        }
    }

    #[inline(always)]
    fn value(self, expr: ExprId) -> Option<ConstantValue> {
        let Expr { kind, ty, .. } = self.unit[expr];
        match kind {
            ExprKind::Int(value) => Some(self.wrapped(value.into(), ty)),
            ExprKind::Local(_) | ExprKind::Call(..) if !self.reads_const_objects() => None,
            _ => self.chain(expr),
        }
    }

    /// Walks down the first operands, which may chain without limit, and applies the operators on the way back.
    #[inline(never)]
    fn chain(self, mut expr: ExprId) -> Option<ConstantValue> {
        use ExprKind::*;
        let mut operators = SmallVec::<[ExprId; 16]>::new();
        while let Convert(first)
        | Cast(first)
        | Unary(_, first)
        | Binary(_, first, _)
        | PointerAdd(first, _)
        | PointerSub(first, _)
        | PointerDiff(first, _)
        | And(first, _)
        | Or(first, _)
        | Conditional(first, ..) = self.unit[expr].kind
        {
            operators.push(expr);
            expr = first;
        }
        let mut value = self.leaf(expr)?;
        while let Some(operator) = operators.pop() {
            value = self.apply(operator, value, self.unit[expr].ty)?;
            expr = operator;
        }
        Some(value)
    }

    fn leaf(self, expr: ExprId) -> Option<ConstantValue> {
        use ExprKind::*;
        let Expr { kind, ty, .. } = self.unit[expr];
        match kind {
            Int(value) => Some(self.wrapped(value.into(), ty)),
            WideInt(bits) if self.unit.types.is_huge(ty) => {
                Some(self.of_big((self.unit[bits] as i128).into(), ty))
            }
            WideInt(bits) => Some(self.wrapped(self.unit[bits] as i128, ty)),
            Float(bits) => Some(ConstantValue::Float(self.unit[bits])),
            HugeInt(bytes) => {
                Some(self.of_big(BigInt::from_signed_bytes_le(&self.unit[bytes]), ty))
            }
            Enumerator(id) => Some(self.wrapped(self.unit[id].value, ty)),
            LabelAddress(label) => Some(ConstantValue::Address(Address {
                base: AddressBase::Label(label),
                addend: 0,
            })),
            AddressOf(operand) | Decay(operand) => self.place(operand),
            Real(operand) | Imaginary(operand) => {
                let ConstantValue::Complex(real, imaginary) = self.value(operand)? else {
                    return None;
                };
                Some(self.of_bits(
                    if matches!(kind, Real(_)) {
                        real
                    } else {
                        imaginary
                    },
                    ty,
                ))
            }
            Local(local) if self.reads_const_objects() => {
                self.unit.local_constants.get(&local).copied()
            }
            Global(_) | Deref(_) | Index(..) | Lane(..) => self.load(expr, None),
            Member(_, field) => self.load(expr, self.unit[field].bits),
            // The saved operand of `a ?: b`.
            Assign(target, value) if self.reads_const_objects() && self.is_temporary(target) => {
                self.value(value)
            }
            Builtin(builtin, arguments) => self.builtin(builtin, &self.unit[arguments], ty),
            _ => None,
        }
    }

    fn is_temporary(self, expr: ExprId) -> bool {
        matches!(self.unit[expr].kind, ExprKind::Local(local) if self.unit[local].name.is_none())
    }

    /// The value of `operator`, given that of its first operand, which has the type `from`.
    fn apply(self, operator: ExprId, first: ConstantValue, from: Type) -> Option<ConstantValue> {
        use ExprKind::*;
        let Expr { kind, ty, .. } = self.unit[operator];
        let truth_of = |expr: ExprId| self.is_true(self.value(expr)?, self.unit[expr].ty);
        match kind {
            Convert(_) | Cast(_) => self.convert(first, from, ty),
            Unary(op, _) => self.unary(op, first, from),
            Binary(op, _, right) => self.binary(op, first, self.value(right)?, from),
            PointerAdd(_, count) => self.advance(first, self.integer(count)?, from),
            PointerSub(_, count) => self.advance(first, -self.integer(count)?, from),
            PointerDiff(_, right) => {
                let bytes = self.binary(BinaryOp::Sub, first, self.value(right)?, Type::PTRDIFF)?;
                self.binary(
                    BinaryOp::Div,
                    bytes,
                    ConstantValue::Int(self.stride(from)?),
                    Type::PTRDIFF,
                )
            }
            And(_, right) => Some(ConstantValue::Int(
                (self.is_true(first, from)? && truth_of(right)?).into(),
            )),
            Or(_, right) => Some(ConstantValue::Int(
                (self.is_true(first, from)? || truth_of(right)?).into(),
            )),
            Conditional(_, then, otherwise) => self.value(if self.is_true(first, from)? {
                then
            } else {
                otherwise
            }),
            _ => None,
        }
    }

    /// The address of an lvalue.
    fn place(self, expr: ExprId) -> Option<ConstantValue> {
        let types = &self.unit.types;
        let start_of = |base| Some(ConstantValue::Address(Address { base, addend: 0 }));
        let Expr { kind, ty, .. } = self.unit[expr];
        match kind {
            ExprKind::Global(global)
                if self.unit[global].flags.contains(GlobalFlags::THREAD_LOCAL) =>
            {
                None
            }
            // Its address may be that of a trampoline.
            ExprKind::Global(global) if self.unit.is_nested(global) => None,
            ExprKind::Member(_, field) if self.unit[field].variable_base.is_some() => None,
            ExprKind::Global(global) => start_of(AddressBase::Global(global)),
            ExprKind::String(bytes) => {
                start_of(AddressBase::String(bytes, types.align_of(ty) as u8))
            }
            ExprKind::Deref(pointer) => self.value(pointer),
            ExprKind::Index(pointer, index) => self.advance(
                self.value(pointer)?,
                self.integer(index)?,
                self.unit[pointer].ty,
            ),
            ExprKind::Member(record, field) => {
                self.offset(self.place(record)?, self.unit[field].offset.into())
            }
            ExprKind::Lane(vector, lane) => self.offset(
                self.place(vector)?,
                self.integer(lane)? * i128::from(types.size_of(ty)),
            ),
            ExprKind::Real(operand) => self.place(operand),
            ExprKind::Imaginary(operand) => {
                self.offset(self.place(operand)?, types.size_of(ty).into())
            }
            _ => None,
        }
    }

    fn stride(self, pointer: Type) -> Option<i128> {
        let types = &self.unit.types;
        types
            .pointee(pointer)
            .filter(|&pointee| !types.is_vla(pointee))
            .map(|pointee| types.size_of(pointee).into())
    }

    fn advance(self, pointer: ConstantValue, count: i128, ty: Type) -> Option<ConstantValue> {
        self.offset(pointer, count.wrapping_mul(self.stride(ty)?))
    }

    fn offset(self, pointer: ConstantValue, bytes: i128) -> Option<ConstantValue> {
        self.binary(
            BinaryOp::Add,
            pointer,
            ConstantValue::Int(bytes),
            Type::SIZE,
        )
    }

    fn constant_data(self, global: GlobalId) -> Option<&'a StaticData> {
        let global = &self.unit[global];
        let Definition::Data(data) = global.definition else {
            return None;
        };
        let never_changes = global.ty.is_const()
            && !global.ty.is_volatile()
            && !global.flags.contains(GlobalFlags::WEAK);
        let is_known = global.flags.contains(GlobalFlags::CONSTEXPR)
            || never_changes && self.reads_const_objects()
            || global.flags.contains(GlobalFlags::LITERAL) && self.demand == Demand::Required;
        is_known.then(|| &self.unit[data])
    }

    /// Reads a scalar out of a string literal or a constant object.
    fn load(self, lvalue: ExprId, bits: Option<BitField>) -> Option<ConstantValue> {
        let types = &self.unit.types;
        let ty = self.unit[lvalue].ty;
        let ConstantValue::Address(Address { base, addend }) = self.place(lvalue)? else {
            return None;
        };
        let (bytes, size, relocations) = match base {
            AddressBase::String(bytes, _) if self.reads_const_objects() => {
                (&self.unit[bytes], bytes.len() as u64, &[][..])
            }
            AddressBase::Global(global) => {
                let data = self.constant_data(global)?;
                (&data.bytes[..], data.size, &data.relocations[..])
            }
            _ => return None,
        };
        let start = u64::try_from(addend).ok()?;
        let length = bits.map_or(types.size_of(ty), BitField::bytes);
        if !types.is_scalar(ty) || ty.is_volatile() || start + length > size {
            return None;
        }
        let pointer_size = u64::from(types.model.pointer_size);
        let next =
            relocations.partition_point(|relocation| relocation.offset + pointer_size <= start);
        if let Some(relocation) = relocations
            .get(next)
            .filter(|relocation| relocation.offset < start + length)
        {
            let whole = relocation.offset == start && length == pointer_size && !types.is_float(ty);
            return (whole && relocation.distance.is_none())
                .then_some(ConstantValue::Address(relocation.address));
        }
        let is_reversed = bits.is_some_and(|bits| bits.is_big_endian)
            || self.unit.reversed_number(lvalue).is_some();
        let byte = |mut offset: u64| {
            if is_reversed {
                offset = start + length - 1 - (offset - start);
            }
            bytes.get(offset as usize).copied().unwrap_or(0)
        };
        let read = |start: u64, length: u64| {
            (start..start + length)
                .rev()
                .fold(0u128, |value, offset| value << 8 | u128::from(byte(offset)))
        };
        let read_any =
            || BigInt::from_signed_bytes_le(&Vec::from_iter((start..start + length).map(byte)));
        Some(match bits.map(BitField::little_endian) {
            Some(field) => {
                let width = IntegerWidth {
                    bits: field.width,
                    signed: types.is_signed(ty),
                };
                self.of_big(wrap(read_any() >> field.shift, width), ty)
            }
            None if types.is_huge(ty) => self.of_big(read_any(), ty),
            None if types.is_complex(ty) => ConstantValue::Complex(
                read(start, length / 2),
                read(start + length / 2, length / 2),
            ),
            None => self.of_bits(read(start, length), ty),
        })
    }
}
