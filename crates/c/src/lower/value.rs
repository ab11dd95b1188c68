//! How the values of each C type are held.

use crate::types::{FloatFormat, Type, TypeKind, Types};
use limpide_ir::{self as ir, Access, Address, AliasClass, AliasTag, Operand};

/// The result of an expression. Its type decides which kind it is.
#[derive(Clone, Copy, Debug)]
pub(super) enum Rvalue {
    Void,
    /// An integer narrower than its IR type is extended according to its sign.
    Scalar(Operand),
    Wide(Halves),
    /// The bytes may be those of the object that was read, so they are never written.
    Memory(Address),
}

/// A 128-bit integer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Halves {
    pub low: Operand,
    pub high: Operand,
}

impl Halves {
    pub fn constant(value: i128) -> Halves {
        Halves {
            low: Operand::Int(value as i64),
            high: Operand::Int((value >> 64) as i64),
        }
    }
}

impl Rvalue {
    #[inline]
    pub fn scalar(self) -> Operand {
        let Rvalue::Scalar(operand) = self else {
            unreachable!("{self:?} is not a scalar")
        };
        operand
    }

    pub fn halves(self) -> Halves {
        let Rvalue::Wide(halves) = self else {
            unreachable!("{self:?} is not a wide integer")
        };
        halves
    }

    pub fn address(self) -> Address {
        let Rvalue::Memory(address) = self else {
            unreachable!("{self:?} is not in memory")
        };
        address
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ValueClass {
    Bool,
    /// Any other integer of at most 64 bits, or a pointer.
    Int,
    Float,
    Wide,
    Void,
    // The values of the rest are in memory.
    Huge,
    Half,
    X87,
    Quad,
    Complex,
    Vector,
    Aggregate,
}

/// What lowering asks most often of a type.
#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
pub(super) struct Repr {
    pub class: ValueClass,
    /// The types of a scalar in memory and in a variable.
    pub memory: ir::Type,
    pub register: ir::Type,
    /// The width and sign of an integer. Only its type tells the width of a huge one.
    pub bits: u8,
    pub signed: bool,
    /// A `_BitInt` that does not fill its bytes, so that memory may hold anything above its bits.
    pub padded: bool,
    pub is_pointer: bool,
    pub alias: AliasClass,
}

impl Repr {
    /// The entries for all types, by [`Type::index`].
    pub fn table(types: &Types) -> Vec<Repr> {
        let repr = |ty| {
            let repr = Repr::of(types, ty);
            if types.may_alias(ty) {
                Repr {
                    alias: AliasClass::Any,
                    ..repr
                }
            } else {
                repr
            }
        };
        types.all().map(repr).collect()
    }

    fn of(types: &Types, ty: Type) -> Repr {
        let plain = |class, memory: ir::Type, alias| {
            let bits = memory.bits() as u8;
            Repr {
                class,
                memory,
                register: memory.widened(),
                bits,
                signed: false,
                padded: false,
                is_pointer: false,
                alias,
            }
        };
        let other = |class| plain(class, ir::Type::I64, AliasClass::Any);
        match types.kind(ty) {
            TypeKind::Pointer(_) | TypeKind::NullPtr => {
                let memory = if types.model.pointer_size == 8 {
                    ir::Type::I64
                } else {
                    ir::Type::I32
                };
                Repr {
                    is_pointer: true,
                    ..plain(ValueClass::Int, memory, AliasClass::Pointer)
                }
            }
            TypeKind::Array(..) | TypeKind::Record(_) | TypeKind::Function(_) => {
                other(ValueClass::Aggregate)
            }
            TypeKind::Error | TypeKind::Void => other(ValueClass::Void),
            TypeKind::Complex(_) => other(ValueClass::Complex),
            TypeKind::Vector(..) => other(ValueClass::Vector),
            TypeKind::Float(kind) => match types.format_of(kind) {
                FloatFormat::Half => other(ValueClass::Half),
                FloatFormat::Single => plain(ValueClass::Float, ir::Type::F32, AliasClass::Float),
                FloatFormat::Double => plain(ValueClass::Float, ir::Type::F64, AliasClass::Double),
                FloatFormat::X87 => other(ValueClass::X87),
                FloatFormat::Quad => other(ValueClass::Quad),
            },
            TypeKind::HugeInt(width) => Repr {
                signed: width.signed,
                ..other(ValueClass::Huge)
            },
            TypeKind::Int(_) | TypeKind::BitInt(_) | TypeKind::Enum(_) => {
                let integer = types.integer(ty).expect("the kind is an integer's");
                let size = types.size_of(ty);
                let repr = match size {
                    _ if types.is_bool(ty) => {
                        return Repr {
                            bits: 1,
                            ..plain(ValueClass::Bool, ir::Type::I8, AliasClass::Any)
                        };
                    }
                    1 => plain(ValueClass::Int, ir::Type::I8, AliasClass::Any),
                    2 => plain(ValueClass::Int, ir::Type::I16, AliasClass::Short),
                    4 => plain(ValueClass::Int, ir::Type::I32, AliasClass::Int),
                    8 => plain(ValueClass::Int, ir::Type::I64, AliasClass::Long),
                    _ => other(ValueClass::Wide),
                };
                Repr {
                    bits: integer.bits,
                    signed: integer.signed,
                    padded: u64::from(integer.bits) < size * 8,
                    ..repr
                }
            }
        }
    }

    #[inline]
    pub fn is_scalar(self) -> bool {
        matches!(
            self.class,
            ValueClass::Bool | ValueClass::Int | ValueClass::Float
        )
    }

    /// Whether it is an integer or pointer that one IR variable holds.
    #[inline]
    pub fn is_int(self) -> bool {
        matches!(self.class, ValueClass::Bool | ValueClass::Int)
    }

    #[inline]
    pub fn is_in_memory(self) -> bool {
        matches!(
            self.class,
            ValueClass::Huge
                | ValueClass::Half
                | ValueClass::X87
                | ValueClass::Quad
                | ValueClass::Complex
                | ValueClass::Vector
                | ValueClass::Aggregate
        )
    }

    /// How a scalar of type `ty`, which this describes, is written.
    #[inline]
    pub fn store(self, ty: Type, alias: AliasTag) -> Access {
        Access {
            ty: self.memory,
            signed: false,
            volatile: ty.is_volatile(),
            aligned: false,
            alias,
        }
    }

    #[inline]
    pub fn load(self, ty: Type, alias: AliasTag) -> Access {
        Access {
            signed: self.signed && self.memory != self.register,
            ..self.store(ty, alias)
        }
    }
}
