//! Copies, loads, stores, and the addresses that they take.

use super::Translator;
use super::arithmetic::{Extension, is_plain};
use super::parallel_move::ValueMove;
use super::values::{OperandValue, scratch_for, work_register};
use crate::code::{CodeSymbol, Runtime};
use crate::reg::{Reg, RegClass};
use crate::x86_64::inst::{AluOp, Inst as X86, PlainOp};
use crate::x86_64::operand::{Base, Callee, Cc, Mem, Size};
use crate::x86_64::regs::{R11, RAX, RCX, RDI, RDX, RSI};
use crate::x86_64::sequences::{self, Emit, MAX_INLINE_BYTES, is_small_offset};
use limpide_ir::{Access, Address, BinaryOp, Conversion, Inst, Operand, Type, Var};

/// The part of an address that is a register times 1, 2, 4 or 8.
#[derive(Clone, Copy)]
struct ScaledIndex {
    reg: Reg,
    scale: u8,
}

impl ScaledIndex {
    #[inline]
    fn of(value: OperandValue) -> Option<ScaledIndex> {
        match value {
            OperandValue::Reg(reg) => Some(ScaledIndex { reg, scale: 1 }),
            OperandValue::Address(Mem {
                base: Base::None,
                index: Some(reg),
                scale,
                disp: 0,
            }) => Some(ScaledIndex { reg, scale }),
            _ => None,
        }
    }
}

impl Translator<'_, '_> {
    pub(super) fn copy(&mut self, dst: Var, value: Operand) {
        let value = self.value(value);
        self.assign(dst, value);
    }

    /// Gives a value another name, without a move if the next instruction can take it from where it
    /// is.
    pub(super) fn pass_on(&mut self, dst: Var, value: OperandValue) {
        match self.sole_reader(dst) {
            Some(reader)
                if takes_memory_operand(reader)
                    || matches!(reader, Inst::Load { .. } | Inst::Store { .. }) =>
            {
                self.deferred = Some((dst, value));
            }
            _ => self.assign(dst, value),
        }
    }

    /// The memory at `base + offset`, through `r11` if need be.
    #[inline(always)]
    pub(super) fn memory_at(&mut self, base: OperandValue, offset: i32) -> Mem {
        match base {
            OperandValue::Address(mem)
                if is_small_offset(offset)
                    && let Some(disp) = mem.disp.checked_add(offset) =>
            {
                Mem { disp, ..mem }
            }
            _ => Mem::at(self.in_reg(Type::I64, base, R11), offset),
        }
    }

    /// The memory that an operand points at, through a borrowed register if need be.
    pub(super) fn pointee(&mut self, pointer: Operand) -> Mem {
        match self.value(pointer) {
            OperandValue::Address(mem) => mem,
            // Memory that is really used lies within the frame. No register has been set aside for
            // its address.
            OperandValue::FarInFrame(slot, offset) => self.start_of(slot).plus(offset),
            _ => Mem::at(self.borrowed_reg(Type::I64, pointer), 0),
        }
    }

    /// 64-bit arithmetic as an address, if the next instruction can take it in that form.
    pub(super) fn as_part_of_next_address(
        &mut self,
        dst: Var,
        op: BinaryOp,
        left: OperandValue,
        right: OperandValue,
    ) -> Option<Mem> {
        let mut name = dst;
        let mut reader = self.sole_reader(dst);
        // A number that is turned into an address is passed on.
        if let Some(&Inst::Convert {
            dst: address,
            op: Conversion::IntegerToAddress,
            ..
        }) = reader
            && self.intervals.is_read_only_by_next(address)
        {
            name = address;
            reader = self
                .next
                .and_then(|id| self.func.next(id))
                .map(|id| &self.func[id]);
        }
        match (op, reader?) {
            (BinaryOp::Add, Inst::Load { .. }) => self.sum(left, right),
            (BinaryOp::Add, Inst::Store { address, .. }) if address.base == Operand::Var(name) => {
                self.sum(left, right)
            }
            // An index can be scaled by 2, 4 or 8.
            (
                BinaryOp::Shl,
                Inst::Binary {
                    op: BinaryOp::Add, ..
                },
            ) if let OperandValue::Int(count @ 1..=3) = right => {
                let index = self.in_reg(Type::I64, left, R11);
                Some(Mem::new(Base::None, 0).indexed(index, 1 << count))
            }
            _ => None,
        }
    }

    /// The address `left + right`, if one load into `r11` is enough to form it.
    pub(super) fn sum(&mut self, left: OperandValue, right: OperandValue) -> Option<Mem> {
        if let Some(offset) = right.immediate() {
            return Some(self.memory_at(left, offset));
        }
        // The index is the term that is scaled, or else the one that is in a register.
        let (base, index) = match (ScaledIndex::of(left), ScaledIndex::of(right)) {
            (Some(index), _) if index.scale > 1 => (right, index),
            (_, Some(index)) => (left, index),
            (Some(index), None) => (right, index),
            (None, None) => return None,
        };
        let base = match base {
            OperandValue::Address(
                mem @ Mem {
                    base: Base::Reg(_),
                    index: None,
                    ..
                },
            ) => mem,
            OperandValue::Reg(base) => Mem::at(base, 0),
            _ if index.reg == R11 => return None,
            _ => Mem::at(self.in_reg(Type::I64, base, R11), 0),
        };
        Some(base.indexed(index.reg, index.scale))
    }

    pub(super) fn load_instruction(&mut self, dst: Var, address: Address, access: Access) {
        let base = self.value(address.base);
        let mem = self.memory_at(base, address.offset);
        let ty = self.func.type_of(dst);
        if access.ty == ty
            && !access.volatile
            && self.sole_reader(dst).is_some_and(takes_memory_operand)
        {
            self.deferred = Some((dst, OperandValue::Mem(mem)));
            return;
        }
        let dst = self.destination(dst);
        let work = work_register(dst, ty);
        if access.ty == ty {
            self.load_from(ty, work, mem.into());
        } else {
            let extension = if access.signed {
                Extension::Sign
            } else {
                Extension::Zero
            };
            self.extend(extension, access.ty, ty, work, mem.into());
        }
        self.put_reg(ty, dst, work);
    }

    pub(super) fn store_instruction(&mut self, address: Address, value: Operand, ty: Type) {
        let base = self.value(address.base);
        let mut value = self.value(value);
        if value.immediate().is_none() {
            value = OperandValue::Reg(self.in_reg(ty, value, scratch_for(ty)));
        }
        let mem = self.memory_at(base, address.offset);
        self.put(ty, mem.into(), value);
    }

    pub(super) fn copy_memory(&mut self, to: Operand, from: Operand, size: u64) {
        if size > MAX_INLINE_BYTES {
            self.call_on_memory(Runtime::CopyMemory, to, from, size);
            return;
        }
        let to = self.pointee(to);
        let from = self.pointee(from);
        sequences::copy_bytes(self, to, from, size);
    }

    pub(super) fn fill_memory(&mut self, to: Operand, byte: u8, size: u64) {
        if size > MAX_INLINE_BYTES {
            self.call_on_memory(Runtime::FillMemory, to, Operand::Int(byte.into()), size);
            return;
        }
        let to = self.pointee(to);
        sequences::fill_bytes(self, to, byte, size);
    }

    fn call_on_memory(&mut self, function: Runtime, to: Operand, source: Operand, size: u64) {
        let args = [to, source, Operand::Int(size as i64)];
        if !self.func.settings.general_registers_only {
            self.load_registers([RDI, RSI, RDX], args);
            self.emit_call(Callee::Direct(CodeSymbol::Runtime(function)));
        } else if matches!(function, Runtime::CopyMemory) {
            // The C library would use vector registers, so a string instruction does the work.
            self.load_registers([RDI, RSI, RCX], args);
            self.emit(X86::Plain(PlainOp::RepMovsb));
        } else {
            self.load_registers([RDI, RAX, RCX], args);
            self.emit(X86::Plain(PlainOp::RepStosb));
        }
    }

    fn load_registers(&mut self, registers: [Reg; 3], args: [Operand; 3]) {
        let moves: [ValueMove; 3] = std::array::from_fn(|at| {
            ValueMove::new(Type::I64, registers[at], self.value(args[at]))
        });
        self.move_all(&moves);
    }

    /// Copies an argument of any size, with only the scratch registers, since others hold arguments
    /// already.
    pub(super) fn copy_argument(&mut self, to: Mem, from: Operand, size: u32) {
        self.borrowed = [0; 2];
        if u64::from(size) <= MAX_INLINE_BYTES {
            let from = self.pointee(from);
            return sequences::copy_bytes(self, to, from, size.into());
        }
        let from = Mem::at(self.borrowed_reg(Type::I64, from), 0);
        // The odd bytes at the end go first. A loop then copies the rest, backwards.
        let whole = (size - size % 16) as i32;
        let borrowed = self.borrowed;
        let again = self.out.new_label();
        sequences::copy_bytes(self, to.plus(whole), from.plus(whole), (size % 16).into());
        self.borrowed = borrowed;
        let offset = self.temp(RegClass::Int);
        let mut ty = Type::V128;
        let mut lent = None;
        let carrier;
        if self.func.settings.general_registers_only {
            // No integer scratch register is left, so a variable lends its own.
            ty = Type::I64;
            carrier = if OperandValue::Mem(from).uses(RCX) {
                RDX
            } else {
                RCX
            };
            lent = Some(self.store_temporarily(ty, OperandValue::Reg(carrier)));
        } else {
            carrier = self.temp(RegClass::Float);
        }
        let step = ty.bytes() as i32;
        self.load(Type::I32, offset, OperandValue::Int((whole - step).into()));
        self.emit(X86::Label(again));
        self.emit(sequences::load(ty, carrier, from.indexed(offset, 1).into()));
        self.emit(sequences::store(ty, to.indexed(offset, 1), carrier));
        self.alu(AluOp::Sub, Size::S64, offset, step);
        self.emit_branch(Cc::Ae, again);
        if let Some(lent) = lent {
            self.load(ty, carrier, lent);
        }
    }
}

/// Whether an instruction reads its operands before it changes any register that an address may
/// depend on.
#[inline]
fn takes_memory_operand(inst: &Inst) -> bool {
    match *inst {
        Inst::Binary { op, .. } => is_plain(op) || op.is_float(),
        Inst::Convert { op, .. } => {
            matches!(
                op,
                Conversion::SignExtend | Conversion::ZeroExtend | Conversion::Truncate
            ) || op.changes_provenance()
        }
        Inst::Compare { .. } | Inst::Branch { .. } => true,
        _ => false,
    }
}
