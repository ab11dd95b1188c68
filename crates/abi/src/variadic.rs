//! `va_arg`, and the steps of it that the conventions share.

use crate::{Layout, Piece, Platform};
use limpide_ir::{
    Abi, Access, Address, BinaryOp, Builder, Conversion, Operand, Target, Type, UnaryOp,
};

/// Writes code that steps the `va_list` at `list` past an argument, and returns the address of that argument.
pub fn va_arg(
    target: Target,
    abi: Abi,
    code: &mut Builder,
    list: Operand,
    layout: &Layout,
) -> Operand {
    if layout.size == 0 && abi == Abi::Standard {
        return list;
    }
    (Platform::of(target).convention_for(abi).va_arg)(code, list, layout)
}

/// How a `va_list` leads to the arguments of a variadic function: first to those that came in
/// registers, which the function has saved, and then to those on the stack.
///
/// A *member* is given by its offset in the `va_list`.
#[derive(Debug)]
pub struct SaveArea {
    pub integers: SavedRegisters,
    pub floats: SavedRegisters,
    /// The member that points at the next argument on the stack.
    pub stack_member: i32,
    /// Whether the address for a result takes the first argument register.
    pub result_pointer_is_argument: bool,
}

/// The argument registers of one kind. The next one lies at `base + offset`, which are two members.
#[derive(Debug)]
pub struct SavedRegisters {
    pub count: usize,
    /// The bytes that each takes.
    pub stride: usize,
    /// A pointer.
    pub base_member: i32,
    /// A 32-bit integer, which `va_arg` advances.
    pub offset_member: i32,
    /// Its value at the first register.
    pub first_offset: i32,
}

impl SavedRegisters {
    /// The value of the offset member at the register with this index.
    pub fn offset_of(&self, index: usize) -> i64 {
        i64::from(self.first_offset) + (index * self.stride) as i64
    }
}

/// A member of a `va_list`, for the code that reads and advances it.
#[derive(Clone, Copy)]
pub(crate) struct ListMember {
    address: Address,
    ty: Type,
}

impl ListMember {
    pub fn new(list: Operand, offset: i32, ty: Type) -> ListMember {
        ListMember {
            address: Address { base: list, offset }.normalized(),
            ty,
        }
    }

    pub fn get(self, code: &mut Builder) -> Operand {
        code.load(self.address, Access::plain(self.ty))
    }

    pub fn set(self, code: &mut Builder, value: Operand) {
        code.store(self.address, value, Access::plain(self.ty));
    }

    /// The member points into a run of arguments that each fill whole words: returns the next, and steps past it.
    pub fn take(self, code: &mut Builder, size: u64, align: u32, word: u32) -> Operand {
        let mut address = self.get(code);
        if align > word {
            let bits = code.convert(Conversion::AddressToInteger, self.ty, self.ty, address);
            let negated = code.unary(UnaryOp::Neg, self.ty, bits);
            let padding = code.binary(
                BinaryOp::And,
                self.ty,
                negated,
                Operand::Int(i64::from(align) - 1),
            );
            address = code.address(self.ty, address, padding);
        }
        let step = Operand::int(self.ty, size.next_multiple_of(word.into()) as i64);
        let next = code.address(self.ty, address, step);
        self.set(code, next);
        address
    }
}

pub(crate) fn round_up(code: &mut Builder, ty: Type, value: Operand, align: u32) -> Operand {
    let raised = code.binary(BinaryOp::Add, ty, value, Operand::Int(i64::from(align) - 1));
    code.binary(BinaryOp::And, ty, raised, Operand::Int(-i64::from(align)))
}

/// A 64-bit address plus a signed 32-bit offset.
pub(crate) fn indexed(code: &mut Builder, base: Operand, offset: Operand) -> Operand {
    let offset = code.convert(Conversion::SignExtend, Type::I32, Type::I64, offset);
    code.address(Type::I64, base, offset)
}

/// The address of a value whose pieces lie in saved registers, which `locate` finds in turn.
pub(crate) fn gather(
    code: &mut Builder,
    layout: &Layout,
    pieces: &[Piece],
    mut locate: impl FnMut(&mut Builder, Piece) -> Operand,
) -> Operand {
    if let [only] = *pieces
        && u64::from(only.size) == layout.size
    {
        return locate(code, only);
    }
    let whole = code
        .func
        .new_slot(layout.size.next_multiple_of(8), layout.align, None);
    for &piece in pieces {
        let saved = locate(code, piece);
        // Pieces of two bytes may lie two bytes apart.
        let access = Access::plain(if piece.size == 2 { Type::I16 } else { piece.ty });
        let value = code.load(saved.into(), access);
        code.store(
            Operand::Slot(whole, piece.offset as i32).into(),
            value,
            access,
        );
    }
    Operand::Slot(whole, 0)
}
