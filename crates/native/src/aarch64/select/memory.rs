//! Addresses, loads, stores and blocks of memory.
//!
//! Absorbing a sum keeps its terms alive instead of it. So one is absorbed only if that makes it unnecessary, and a sum
//! of two variables only if it is close by.

use super::Selector;
use super::operands::as_shift;
use crate::aarch64::addresses::is_addressed_directly;
use crate::aarch64::elf::Link;
use crate::aarch64::immediate::{is_byte_offset, is_scaled_offset};
use crate::aarch64::inst::{Base, Extend, Inst, Mem, MemOp, Offset, Shift};
use crate::aarch64::regs::v;
use crate::aarch64::vector_number::VectorNumber;
use crate::chunks::{chunks, vectors_from};
use crate::code::CodeSymbol;
use crate::machine::patterns::MemoryPatterns;
use crate::reg::Reg;
use limpide_ir::{self as ir, Access, Address, BinaryOp, GlobalId, Operand, Type};

/// Larger copies and fills call the C library.
pub(super) const MAX_INLINE_BYTES: u64 = 256;
/// Blocks from this size on go through vector registers.
const MIN_VECTOR_BYTES: u64 = 32;
/// These are fixed, so that copying a struct does not make a function one that has vectors.
const CARRIERS: [Reg; 2] = [v(30), v(31)];
/// A sum that more accesses share is worth computing once.
const MAX_INDEXED_USES: u32 = 3;

/// A register, and as which type to store it.
struct StoredValue {
    ty: Type,
    reg: Reg,
}

/// The index of an address, which the access extends and may scale by its own size.
#[derive(Clone, Copy)]
struct AddressIndex {
    term: Operand,
    extend: Extend,
    is_scaled: bool,
}

impl AddressIndex {
    /// How much it absorbs. A scaling counts for more than an extension.
    fn gain(self) -> u8 {
        2 * u8::from(self.is_scaled) + u8::from(self.extend != Extend::NONE)
    }
}

impl MemoryPatterns for Selector<'_> {
    const MAX_INLINE_BYTES: u64 = MAX_INLINE_BYTES;

    fn load(&mut self, reg: Reg, to: Type, address: Address, access: Access) {
        let Access {
            ty,
            signed,
            volatile,
            ..
        } = access;
        let op = if signed && ty.bits() < to.bits() {
            MemOp::LoadSigned(to)
        } else {
            MemOp::Load
        };
        let mem = self.address(address, ty);
        self.emit(Inst::Memory {
            op,
            ty,
            reg,
            mem,
            volatile,
        });
    }

    fn store(&mut self, address: Address, value: Operand, access: Access) {
        if self.store_lane(address, value, access) {
            return;
        }
        let StoredValue { ty, reg } = self.stored(value, access.ty);
        let mem = self.address(address, access.ty);
        self.emit(Inst::Memory {
            op: MemOp::Store,
            ty,
            reg,
            mem,
            volatile: access.volatile,
        });
    }

    fn copy_memory(&mut self, to: Operand, from: Operand, size: u64) {
        let to = self.block(to, size);
        self.copy_bytes(to, from, size);
    }

    fn fill_memory(&mut self, to: Operand, byte: u8, size: u64) {
        let to = self.block(to, size);
        let mut word = None;
        if size >= self.vectors_from() {
            self.emit(Inst::VectorNumber {
                dst: CARRIERS[0],
                number: VectorNumber::bytes(byte),
            });
        }
        for (ty, offset) in chunks(size, self.vectors_from()) {
            let pattern = Operand::Int(i64::from_le_bytes([byte; 8]));
            let reg = if !ty.is_scalar() {
                CARRIERS[0]
            } else {
                *word.get_or_insert_with(|| self.reg_or_zero(pattern, Type::I64))
            };
            self.emit(Inst::store(ty, reg, to.plus(offset.into())));
        }
    }
}

impl Selector<'_> {
    fn address(&mut self, address: Address, ty: Type) -> Mem {
        let Address { base, offset } = address.normalized();
        if let Operand::Var(var) = base
            && let facts = self.build.survey.facts.vars[var]
            && facts.is_only_address
            && let Some(&ir::Inst::Binary {
                op: BinaryOp::Add,
                left,
                right,
                ..
            }) = self.build.definition(base)
        {
            if let Operand::Int(addend) = right
                && let Some(total) = addend.checked_add(offset.into())
                && (is_scaled_offset(total, ty) || is_byte_offset(total))
            {
                return self.pointee(left).plus(total);
            }
            if offset == 0 && facts.is_local && facts.uses <= MAX_INDEXED_USES {
                return self.indexed(left, right, ty);
            }
        }
        match base {
            Operand::Global(global, 0) if self.is_reached_from_page(global, offset, ty) => {
                let page = self.build.temp(Type::I64);
                let symbol = CodeSymbol::Global(global);
                self.emit(Inst::Linked {
                    link: Link::Page,
                    dst: Some(page),
                    src: None,
                    symbol,
                    addend: offset,
                });
                Mem {
                    base: Base::Reg(page),
                    offset: Offset::Low(global, offset),
                }
            }
            _ => self.pointee(base).plus(offset.into()),
        }
    }

    /// Whether an access should add the low bits of a global's address itself. In a loop, the whole address is better
    /// made beforehand.
    fn is_reached_from_page(&self, global: GlobalId, offset: i32, ty: Type) -> bool {
        let module = self.build.module;
        let size = ty.bytes();
        let is_aligned = module.globals[global].align >= size && offset % size as i32 == 0;
        is_aligned
            && module.settings.code_model == ir::CodeModel::Small
            && is_addressed_directly(module, CodeSymbol::Global(global))
            && self.build.survey.loops.of(self.build.block).is_none()
    }

    /// The memory that a pointer points at, with a number as its offset.
    pub(super) fn pointee(&mut self, pointer: Operand) -> Mem {
        match pointer {
            Operand::Slot(slot, offset) => Mem::in_slot(slot, offset.into()),
            _ => Mem::at(self.reg(pointer, Type::I64), 0),
        }
    }

    /// Makes one of two terms the base, and the other the index.
    fn indexed(&mut self, left: Operand, right: Operand, ty: Type) -> Mem {
        let mut base = left;
        let mut index = self.as_index(right, ty);
        let other = self.as_index(left, ty);
        if other.gain() > index.gain() {
            base = right;
            index = other;
        }
        let base = Base::Reg(self.reg(base, Type::I64));
        let offset = Offset::Index {
            reg: self.reg(index.term, Type::I64),
            extend: index.extend,
            scaled: index.is_scaled,
        };
        Mem { base, offset }
    }

    /// What a term is made from, by an extension and a scaling that an access of this type can do.
    fn as_index(&self, term: Operand, ty: Type) -> AddressIndex {
        let mut index = AddressIndex {
            term,
            extend: Extend::NONE,
            is_scaled: false,
        };
        if let Some(shifted) = self.build.definition_in_loop(term).and_then(as_shift)
            && shifted.shift == Shift::Lsl
            && shifted.count > 0
            && 1u64 << shifted.count == u64::from(ty.bytes())
        {
            index.term = shifted.value;
            index.is_scaled = true;
        }
        if let Some(inst) = self.build.definition_in_loop(index.term)
            && let Some(narrow) = self.as_extension(inst)
            && narrow.extend.from == Type::I32
        {
            index.term = narrow.value;
            index.extend = narrow.extend;
        }
        index
    }

    pub(super) fn store_operand(&mut self, mem: Mem, value: Operand, ty: Type) {
        let StoredValue { ty, reg } = self.stored(value, ty);
        self.emit(Inst::store(ty, reg, mem));
    }

    /// Asks for the register to store a value from.
    fn stored(&mut self, mut value: Operand, mut ty: Type) -> StoredValue {
        match value {
            // The bits of these constants are easier to make in a general register.
            Operand::F32(bits) => {
                value = Operand::int(Type::I32, bits.into());
                ty = Type::I32;
            }
            Operand::F64(0) => {
                value = Operand::Int(0);
                ty = Type::I64;
            }
            _ if let Some(vector) = self.as_lowest_lane(value, ty) => {
                let ty = if ty.bytes() == 4 {
                    Type::F32
                } else {
                    Type::F64
                };
                let reg = self.vector_reg(vector);
                return StoredValue { ty, reg };
            }
            _ if ty.is_int() => value = self.build.low_bits(value, ty.bits()),
            _ => {}
        }
        let reg = self.reg_or_zero(value, ty.widened());
        StoredValue { ty, reg }
    }

    /// A long run of accesses starts from its own register, so that their offsets suit pairs.
    fn block(&mut self, pointer: Operand, size: u64) -> Mem {
        if size > MIN_VECTOR_BYTES {
            Mem::at(self.reg(pointer, Type::I64), 0)
        } else {
            self.pointee(pointer)
        }
    }

    fn vectors_from(&self) -> u64 {
        vectors_from(&self.build.func.settings, MIN_VECTOR_BYTES)
    }

    /// Two loads and then two stores, which become pairs.
    pub(super) fn copy_bytes(&mut self, to: Mem, from: Operand, size: u64) {
        let from = self.block(from, size);
        let mut chunks = chunks(size, self.vectors_from());
        while let Some(first) = chunks.next() {
            let pair = std::iter::once(first).chain(chunks.next());
            let mut stores = [None; 2];
            for (index, (ty, offset)) in pair.enumerate() {
                let reg = if !ty.is_scalar() {
                    CARRIERS[index]
                } else {
                    self.build.temp(Type::I64)
                };
                self.emit(Inst::load(ty, reg, from.plus(offset.into())));
                stores[index] = Some(Inst::store(ty, reg, to.plus(offset.into())));
            }
            for store in stores.into_iter().flatten() {
                self.emit(store);
            }
        }
    }
}
