//! Addresses, loads, stores and blocks of memory.
//!
//! Absorbing a sum keeps its terms alive instead of it. So one is absorbed only if that makes it unnecessary, and a sum
//! of two variables only if it is close by.

use super::Selector;
use super::operands::as_shift;
use crate::aarch64::elf::Link;
use crate::aarch64::forms::Form;
use crate::aarch64::immediate::{is_byte_offset, is_scaled_offset};
use crate::aarch64::inst::{Base, Extend, Inst, Mem, MemOp, Offset, Shift};
use crate::aarch64::regs::v;
use crate::chunks::{chunks, vectors_from};
use crate::code::{Runtime, Symbol};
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

impl<'a> Selector<'a> {
    fn address(&mut self, address: Address, ty: Type) -> Mem {
        let Address { base, offset } = address.normalized();
        let facts = base
            .as_var()
            .map(|var| self.build.survey.facts.vars[var])
            .filter(|facts| facts.is_only_address);
        if let Some(facts) = facts
            && let Some(&ir::Inst::Binary {
                op: BinaryOp::Add,
                left,
                right,
                ..
            }) = self.build.definition(base)
        {
            let total = right
                .as_int()
                .and_then(|addend| addend.checked_add(offset.into()));
            if let Some(total) =
                total.filter(|&total| is_scaled_offset(total, ty) || is_byte_offset(total))
            {
                return self.pointee(left).plus(total);
            }
            if offset == 0 && facts.is_local && facts.uses <= MAX_INDEXED_USES {
                return self.indexed(left, right, ty);
            }
        }
        match base {
            Operand::Global(global, 0) if self.is_reached_from_page(global, offset, ty) => {
                let (page, symbol) = (self.build.temp(Type::I64), Symbol::Global(global));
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
        let (module, size) = (self.build.module, ty.bytes());
        let is_aligned = module.globals[global].align >= size && offset % size as i32 == 0;
        is_aligned
            && module.is_near(global)
            && self.build.survey.loops.of(self.build.block).is_none()
    }

    /// The memory that a pointer points at, with a number as its offset.
    pub(super) fn pointee(&mut self, pointer: Operand) -> Mem {
        match pointer {
            Operand::Slot(slot, offset) => Mem::in_slot(slot, offset.into()),
            _ => Mem::at(self.reg(pointer, Type::I64), 0),
        }
    }

    fn indexed(&mut self, left: Operand, right: Operand, ty: Type) -> Mem {
        let (one, other) = (self.index(left, ty), self.index(right, ty));
        let absorbs =
            |(_, extend, scaled): (Operand, Extend, bool)| (scaled, extend != Extend::NONE);
        let (base, (index, extend, scaled)) = if absorbs(one) > absorbs(other) {
            (right, one)
        } else {
            (left, other)
        };
        let (base, reg) = (self.reg(base, Type::I64), self.reg(index, Type::I64));
        Mem {
            base: Base::Reg(base),
            offset: Offset::Index {
                reg,
                extend,
                scaled,
            },
        }
    }

    /// What a term is made from, by an extension and a scaling that an access of this type can do.
    fn index(&self, term: Operand, ty: Type) -> (Operand, Extend, bool) {
        let scaling = self.definition_in_loop(term).and_then(as_shift);
        let scaling = scaling.filter(|&(_, shift, count)| {
            shift == Shift::Lsl && count > 0 && 1u64 << count == u64::from(ty.bytes())
        });
        let term = scaling.map_or(term, |found| found.0);
        let extension = self
            .definition_in_loop(term)
            .and_then(|inst| self.as_extension(inst));
        let (term, extend) = extension
            .filter(|found| found.1.from == Type::I32)
            .unwrap_or((term, Extend::NONE));
        (term, extend, scaling.is_some())
    }

    fn definition_in_loop(&self, operand: Operand) -> Option<&'a ir::Inst> {
        let id = self.build.survey.facts.vars[operand.as_var()?].definition?;
        self.build
            .is_in_current_loop(id)
            .then(|| &self.build.func[id])
    }

    pub(super) fn load(
        &mut self,
        reg: Reg,
        to: Type,
        address: Address,
        Access {
            ty,
            signed,
            volatile,
            ..
        }: Access,
    ) {
        let op = if signed && ty < to {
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

    pub(super) fn store(&mut self, address: Address, value: Operand, access: Access) {
        let ((ty, reg), mem) = (
            self.stored(value, access.ty),
            self.address(address, access.ty),
        );
        self.emit(Inst::Memory {
            op: MemOp::Store,
            ty,
            reg,
            mem,
            volatile: access.volatile,
        });
    }

    pub(super) fn store_operand(&mut self, mem: Mem, value: Operand, ty: Type) {
        let (ty, reg) = self.stored(value, ty);
        self.emit(Inst::store(ty, reg, mem));
    }

    /// The register to store a value from, and as which type.
    fn stored(&mut self, value: Operand, ty: Type) -> (Type, Reg) {
        let (value, ty) = match value {
            Operand::F32(bits) => (Operand::int(Type::I32, bits.into()), Type::I32),
            Operand::F64(0) => (Operand::Int(0), Type::I64),
            _ if ty.is_int() => (self.build.low_bits(value, ty.bits()), ty),
            _ => (value, ty),
        };
        (ty, self.reg_or_zero(value, ty.widened()))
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

    pub(super) fn copy_memory(&mut self, to: Operand, from: Operand, size: u64) {
        if size > MAX_INLINE_BYTES {
            return self.call_runtime(Runtime::CopyMemory, [to, from, Operand::Int(size as i64)]);
        }
        let to = self.block(to, size);
        self.copy_bytes(to, from, size);
    }

    /// Two loads and then two stores, which become pairs.
    pub(super) fn copy_bytes(&mut self, to: Mem, from: Operand, size: u64) {
        let (from, mut chunks) = (self.block(from, size), chunks(size, self.vectors_from()));
        while let Some(first) = chunks.next() {
            let mut stores = [None; 2];
            for (index, (ty, offset)) in std::iter::once(first).chain(chunks.next()).enumerate() {
                let reg = if ty == Type::V128 {
                    CARRIERS[index]
                } else {
                    self.build.temp(Type::I64)
                };
                self.emit(Inst::load(ty, reg, from.plus(offset.into())));
                stores[index] = Some(Inst::store(ty, reg, to.plus(offset.into())));
            }
            stores
                .into_iter()
                .flatten()
                .for_each(|store| self.emit(store));
        }
    }

    pub(super) fn fill_memory(&mut self, to: Operand, byte: u8, size: u64) {
        if size > MAX_INLINE_BYTES {
            return self.call_runtime(
                Runtime::FillMemory,
                [to, Operand::Int(byte.into()), Operand::Int(size as i64)],
            );
        }
        let (to, mut word) = (self.block(to, size), None);
        if size >= self.vectors_from() {
            self.emit(Inst::form(Form::VMovi, Type::I8, CARRIERS[0], &[], byte));
        }
        for (ty, offset) in chunks(size, self.vectors_from()) {
            let pattern = Operand::Int(i64::from_le_bytes([byte; 8]));
            let reg = if ty == Type::V128 {
                CARRIERS[0]
            } else {
                *word.get_or_insert_with(|| self.reg_or_zero(pattern, Type::I64))
            };
            self.emit(Inst::store(ty, reg, to.plus(offset.into())));
        }
    }
}
