//! Copies, loads, stores, and the addresses that they take.

use super::Translator;
use super::arithmetic::is_plain;
use super::values::{Move, Value, scratch_for, workplace};
use crate::code::{Runtime, Symbol};
use crate::reg::RegClass;
use crate::x86_64::inst::{AluOp, Inst as X86, PlainOp};
use crate::x86_64::operand::{Base, Callee, Cc, Mem, Size};
use crate::x86_64::regs::{R11, RAX, RCX, RDI, RDX, RSI};
use crate::x86_64::sequences::{self, Emit, MAX_INLINE_BYTES, is_small_offset};
use limpide_ir::{Access, Address, BinaryOp, Conversion, Inst, Operand, Type, Var};

impl Translator<'_, '_> {
    pub(super) fn copy(&mut self, dst: Var, value: Operand) {
        let value = self.value(value);
        self.assign(dst, value);
    }

    /// Gives a value another name, without a move if the next instruction can take it from where it is.
    pub(super) fn pass_on(&mut self, dst: Var, value: Value) {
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
    #[inline]
    pub(super) fn memory_at(&mut self, base: Value, offset: i32) -> Mem {
        match base {
            Value::Address(mem)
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
            Value::Address(mem) => mem,
            // Memory that is really used lies within the frame. No register has been set aside for its address.
            Value::FarInFrame(slot, offset) => self.start_of(slot).plus(offset),
            _ => Mem::at(self.borrowed_reg(Type::I64, pointer), 0),
        }
    }

    /// Leaves 64-bit arithmetic to the address of the next instruction, if that can take it.
    pub(super) fn defer_address(
        &mut self,
        dst: Var,
        op: BinaryOp,
        left: Value,
        right: Value,
    ) -> bool {
        let mut name = dst;
        let mut reader = self.sole_reader(dst);
        // A number that is turned into an address is passed on.
        if let Some(&Inst::Convert {
            dst: address,
            op: Conversion::IntegerToAddress,
            ..
        }) = reader
            && self.lives.is_fleeting(address)
        {
            name = address;
            reader = self
                .next
                .and_then(|id| self.func.next(id))
                .map(|id| &self.func[id]);
        }
        let (is_base, is_term) = match reader {
            Some(Inst::Load { .. }) => (true, false),
            Some(Inst::Store { address, .. }) => (address.base == Operand::Var(name), false),
            Some(Inst::Binary {
                op: BinaryOp::Add, ..
            }) => (false, true),
            _ => return false,
        };
        let mem = match (op, right) {
            (BinaryOp::Add, _) if is_base => self.sum(left, right),
            (BinaryOp::Shl, Value::Int(count @ 1..=3)) if is_term => {
                Some(Mem::new(Base::None, 0).indexed(self.in_reg(Type::I64, left, R11), 1 << count))
            }
            _ => None,
        };
        mem.inspect(|&mem| self.deferred = Some((dst, Value::Address(mem))))
            .is_some()
    }

    /// The address `left + right`, if one load into `r11` is enough to form it.
    pub(super) fn sum(&mut self, left: Value, right: Value) -> Option<Mem> {
        let as_index = |value| match value {
            Value::Reg(index) => Some((index, 1)),
            Value::Address(Mem {
                base: Base::None,
                index: Some(index),
                scale,
                disp: 0,
            }) => Some((index, scale)),
            _ => None,
        };
        if let Some(offset) = right.immediate() {
            return Some(self.memory_at(left, offset));
        }
        let (base, (index, scale)) = match (as_index(left), as_index(right)) {
            (Some(index @ (_, 2..)), _) | (Some(index), None) => (right, index),
            (_, index) => (left, index?),
        };
        let base = match base {
            Value::Address(
                mem @ Mem {
                    base: Base::Reg(_),
                    index: None,
                    ..
                },
            ) => mem,
            Value::Reg(base) => Mem::at(base, 0),
            _ if index == R11 => return None,
            _ => Mem::at(self.in_reg(Type::I64, base, R11), 0),
        };
        Some(base.indexed(index, scale))
    }

    pub(super) fn load_instruction(&mut self, dst: Var, address: Address, access: Access) {
        let base = self.value(address.base);
        let (mem, ty) = (self.memory_at(base, address.offset), self.func.type_of(dst));
        if access.ty == ty
            && !access.volatile
            && self.sole_reader(dst).is_some_and(takes_memory_operand)
        {
            self.deferred = Some((dst, Value::Mem(mem)));
            return;
        }
        let dst = self.destination(dst);
        let work = workplace(dst, ty);
        if access.ty == ty {
            self.emit(sequences::load(ty, work, mem.into()));
        } else {
            self.extend(access.signed, access.ty, ty, work, mem.into());
        }
        self.put_reg(ty, dst, work);
    }

    pub(super) fn store_instruction(&mut self, address: Address, value: Operand, ty: Type) {
        let (base, mut value) = (self.value(address.base), self.value(value));
        if value.immediate().is_none() {
            value = Value::Reg(self.in_reg(ty, value, scratch_for(ty)));
        }
        let mem = self.memory_at(base, address.offset);
        self.put(ty, mem.into(), value);
    }

    pub(super) fn copy_memory(&mut self, to: Operand, from: Operand, size: u64) {
        if size > MAX_INLINE_BYTES {
            return self.call_on_memory(Runtime::CopyMemory, to, from, size);
        }
        let (to, from) = (self.pointee(to), self.pointee(from));
        sequences::copy_bytes(self, to, from, size);
    }

    pub(super) fn fill_memory(&mut self, to: Operand, byte: u8, size: u64) {
        if size > MAX_INLINE_BYTES {
            return self.call_on_memory(Runtime::FillMemory, to, Operand::Int(byte.into()), size);
        }
        let to = self.pointee(to);
        sequences::fill_bytes(self, to, byte, size);
    }

    fn call_on_memory(&mut self, function: Runtime, to: Operand, source: Operand, size: u64) {
        // The C library would use vector registers.
        let (registers, inline) = match function {
            _ if !self.func.settings.general_registers_only => ([RDI, RSI, RDX], None),
            Runtime::CopyMemory => ([RDI, RSI, RCX], Some(PlainOp::RepMovsb)),
            _ => ([RDI, RAX, RCX], Some(PlainOp::RepStosb)),
        };
        let args = [
            (registers[0], to),
            (registers[1], source),
            (registers[2], Operand::Int(size as i64)),
        ];
        let moves = args.map(|(reg, operand)| Move {
            ty: Type::I64,
            dst: reg.into(),
            src: self.value(operand),
        });
        self.move_all(&moves);
        match inline {
            Some(op) => self.emit(X86::Plain(op)),
            None => self.emit_call(Callee::Direct(Symbol::Runtime(function))),
        }
    }

    /// Copies an argument of any size, with only the scratch registers, since others hold arguments already.
    pub(super) fn copy_argument(&mut self, to: Mem, from: Operand, size: u32) {
        self.borrowed = [0; 2];
        if u64::from(size) <= MAX_INLINE_BYTES {
            let from = self.pointee(from);
            return sequences::copy_bytes(self, to, from, size.into());
        }
        let (from, whole) = (
            Mem::at(self.borrowed_reg(Type::I64, from), 0),
            (size & !15) as i32,
        );
        let (borrowed, again) = (self.borrowed, self.out.new_label());
        sequences::copy_bytes(self, to.plus(whole), from.plus(whole), (size % 16).into());
        self.borrowed = borrowed;
        let offset = self.temp(RegClass::Int);
        let (ty, carrier) = if self.func.settings.general_registers_only {
            (
                Type::I64,
                if Value::Mem(from).uses(RCX) { RDX } else { RCX },
            )
        } else {
            (Type::V128, self.temp(RegClass::Float))
        };
        // No integer scratch register is left, so a variable lends its own.
        let lent = ty.is_int().then(|| self.park(ty, Value::Reg(carrier)));
        let step = ty.bytes() as i32;
        self.load(Type::I32, offset, Value::Int((whole - step).into()));
        self.emit(X86::Label(again));
        self.emit(sequences::load(ty, carrier, from.indexed(offset, 1).into()));
        self.emit(sequences::store(ty, to.indexed(offset, 1), carrier));
        self.alu(AluOp::Sub, Size::S64, offset, step);
        self.emit(X86::Branch {
            cc: Cc::Ae,
            target: again,
        });
        if let Some(lent) = lent {
            self.load(ty, carrier, lent);
        }
    }
}

/// Whether an instruction reads its operands before it changes any register that an address may depend on.
#[inline]
fn takes_memory_operand(inst: &Inst) -> bool {
    match *inst {
        Inst::Binary { op, .. } => is_plain(op) || op.is_float(),
        Inst::Convert { op, .. } => op <= Conversion::Truncate || op.changes_provenance(),
        Inst::Compare { .. } | Inst::Branch { .. } => true,
        _ => false,
    }
}
