//! Moves of each type, the addresses of globals, block copies and atomics.

use super::Emit;
use crate::chunks::{chunks, vectors_from};
use crate::code::CodeSymbol;
use crate::options::NativeOptions;
use crate::reg::{Reg, RegClass};
use crate::x86_64::environment::has_absolute_addresses;
use crate::x86_64::far;
use crate::x86_64::inst::{AtomicOp, Inst, PlainOp, TlsModel};
use crate::x86_64::operand::{Base, Mem, RegMem, Size};
use crate::x86_64::regs::RAX;
use crate::x86_64::row::RowInst;
use limpide_ir::x86::Opcode;
use limpide_ir::{
    self as ir, GlobalId, GlobalKind, Linkage, Linking, MemoryOrder, Module, Type, VectorWidth,
};

/// Larger copies and fills call the C library; or take a string instruction, if vector registers
/// must be left alone.
pub const MAX_INLINE_BYTES: u64 = 128;

/// Whether an offset can share 32 bits with the distance to a global or a slot, which is not known
/// yet. It may point far outside the object, as in `(uintptr_t)array + n`.
#[inline]
pub fn is_small_offset(offset: impl Into<i64>) -> bool {
    offset.into().unsigned_abs() < 1 << 19
}

/// A copy or a load. A narrow integer is extended with zeros.
#[inline]
pub fn load(ty: Type, dst: Reg, src: RegMem) -> Inst {
    let op = match (ty, src) {
        (Type::I32 | Type::I64, _) => {
            return Inst::Mov {
                size: Size::of(ty),
                dst,
                src,
            };
        }
        (Type::I8 | Type::I16, _) => {
            return Inst::Extend {
                signed: false,
                from: Size::of(ty),
                to: Size::S32,
                dst,
                src,
            };
        }
        (_, RegMem::Reg(_)) => Opcode::Movaps.at(register_width(ty)),
        (Type::F32, _) => Opcode::Movss.into(),
        (Type::F64, _) => Opcode::Movsd.into(),
        _ => Opcode::Movups.at(register_width(ty)),
    };
    Inst::Row(RowInst::two(op, dst, src))
}

#[inline]
pub fn store(ty: Type, dst: Mem, src: Reg) -> Inst {
    let op = match ty {
        Type::I8 | Type::I16 | Type::I32 | Type::I64 => {
            return Inst::Store {
                size: Size::of(ty),
                dst,
                src: src.into(),
            };
        }
        Type::F32 => Opcode::MovssStore.into(),
        Type::F64 => Opcode::MovsdStore.into(),
        _ => Opcode::MovupsStore.at(register_width(ty)),
    };
    Inst::Row(RowInst::two(op, dst, src))
}

/// How much of a vector register a float or a vector is moved with.
#[inline]
pub fn register_width(ty: Type) -> VectorWidth {
    ty.vector_width().unwrap_or(VectorWidth::V128)
}

/// Whether code may name a global relative to `rip`. An executable may do so for another file's
/// variable too: if that is a shared library's, the linker moves it into the executable.
pub fn is_addressed_directly(module: &Module, id: GlobalId) -> bool {
    let global = &module.globals[id];
    let can_be_copied = global.kind == GlobalKind::Data && global.linkage == Linkage::External;
    let is_in_same_file = module.is_near(id)
        || (can_be_copied && module.linking != Linking::SharedLibrary)
        || has_absolute_addresses(module);
    is_in_same_file && !far::is_far(module, id)
}

/// The address `offset` bytes from the start of a global or a slot. Leaves the flags alone.
pub fn object_address(out: &mut impl Emit, dst: Reg, mut start: Mem, offset: i32) {
    if !is_small_offset(offset) {
        out.emit_lea(Size::S64, dst, start);
        start = Mem::at(dst, 0);
    }
    out.emit_lea(Size::S64, dst, start.plus(offset));
}

/// Leaves the flags alone.
pub fn global_address(
    out: &mut impl Emit,
    module: &Module,
    dst: Reg,
    global: GlobalId,
    offset: i32,
) {
    if is_addressed_directly(module, global) {
        return object_address(out, dst, Mem::new(Base::Global(global), 0), offset);
    }
    let symbol = CodeSymbol::Global(global);
    if far::is_far(module, global)
        && let Some(field) = far::field_for(module, symbol)
    {
        for inst in far::address(dst, symbol, field) {
            out.emit(inst);
        }
    } else {
        out.mov(Size::S64, dst, Mem::new(Base::Got(global), 0));
    }
    if offset != 0 {
        out.emit_lea(Size::S64, dst, Mem::at(dst, offset));
    }
}

/// The model for `Inst::ThreadAddress`.
pub fn tls_model(module: &Module, options: &NativeOptions, global: GlobalId) -> TlsModel {
    let is_initial = options.initial_exec_tls
        || module.globals[global].has(limpide_ir::Attributes::INITIAL_THREAD_DATA);
    match module.linking {
        Linking::SharedLibrary if is_initial => TlsModel::InitialExec,
        Linking::SharedLibrary
            if module.settings.tls_dialect == Some(ir::TlsDialect::Descriptors) =>
        {
            TlsModel::Descriptor
        }
        Linking::SharedLibrary => TlsModel::GeneralDynamic,
        _ if module.is_near(global) => TlsModel::LocalExec,
        _ => TlsModel::InitialExec,
    }
}

pub fn copy_bytes(out: &mut impl Emit, to: Mem, from: Mem, size: u64) {
    let mut temps = [None; 2];
    for (ty, offset) in chunks(size, vectors_from(out.settings(), 32)) {
        let class = RegClass::of(ty);
        let temp = *temps[class as usize].get_or_insert_with(|| out.temp(class));
        out.emit(load(ty, temp, from.plus(offset).into()));
        out.emit(store(ty, to.plus(offset), temp));
    }
}

pub fn fill_bytes(out: &mut impl Emit, to: Mem, byte: u8, size: u64) {
    let mut vector = None;
    for (ty, offset) in chunks(size, vectors_from(out.settings(), 16)) {
        let dst = to.plus(offset);
        let pattern = i32::from_le_bytes([byte; 4]);
        match ty {
            Type::V128 => {
                let vector = *vector.get_or_insert_with(|| repeated_byte(out, byte));
                out.emit(store(ty, dst, vector));
            }
            // Only these two bytes survive the extension of a 32-bit immediate.
            Type::I64 if !matches!(byte, 0 | 0xff) => {
                out.emit_store(Size::S32, dst, pattern);
                out.emit_store(Size::S32, dst.plus(4), pattern);
            }
            _ => out.emit_store(Size::of(ty), dst, pattern),
        }
    }
}

/// A vector register with this byte in every lane.
fn repeated_byte(out: &mut impl Emit, byte: u8) -> Reg {
    let vector = out.temp(RegClass::Float);
    if byte == 0 {
        out.sse(Opcode::Xorps, vector, vector);
    } else {
        let bytes = out.constant(&[byte; 16]);
        out.sse(Opcode::Movaps, vector, bytes);
    }
    vector
}

/// An atomic load is a plain [`load`].
pub fn atomic_store(out: &mut impl Emit, ty: Type, order: MemoryOrder, mem: Mem, value: Reg) {
    if order != MemoryOrder::Sequential {
        return out.emit(store(ty, mem, value));
    }
    let reg = out.temp(RegClass::Int);
    out.emit(load(ty.widened(), reg, value.into()));
    out.emit(Inst::Atomic {
        op: AtomicOp::Exchange,
        size: Size::of(ty),
        mem,
        reg,
    });
}

pub fn atomic_update(
    out: &mut impl Emit,
    op: ir::AtomicOp,
    ty: Type,
    dst: Reg,
    mem: Mem,
    value: Reg,
) {
    let op = if op == ir::AtomicOp::Add {
        AtomicOp::ExchangeAdd
    } else {
        AtomicOp::Exchange
    };
    // A narrow exchange keeps the upper bits, so they are cleared first.
    out.emit(load(ty, dst, value.into()));
    out.emit(Inst::Atomic {
        op,
        size: Size::of(ty),
        mem,
        reg: dst,
    });
}

/// Changes `rax`, which neither `mem` nor `new` may use. `dst` may be any register.
pub fn compare_exchange(
    out: &mut impl Emit,
    ty: Type,
    dst: Reg,
    mem: Mem,
    expected: Reg,
    new: Reg,
) {
    out.emit(load(ty.widened(), RAX, expected.into()));
    out.emit(Inst::Atomic {
        op: AtomicOp::CompareExchange,
        size: Size::of(ty),
        mem,
        reg: new,
    });
    out.emit(load(ty, dst, RAX.into()));
}

/// The processor keeps every weaker order by itself.
pub fn fence(out: &mut impl Emit, order: MemoryOrder) {
    if order == MemoryOrder::Sequential {
        out.emit(Inst::Plain(PlainOp::Mfence));
    }
}
