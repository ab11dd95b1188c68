//! Scalar replacement of aggregates (SROA): locals that live in memory become variables.
//!
//! ```text
//! store &s, a                  first = a
//! store &s + 4, b        →     second = b
//! x = load &s + 4              x = second
//! ```
//!
//! A slot qualifies if its address is only ever used, at a constant offset, to access it. [`usage`] finds out how each
//! is accessed, and [`pieces`] cuts it into *pieces*, each a variable. Here every access is rewritten to read or assign
//! the pieces that it covers. An access need not match a piece, since shifts and masks make up the difference: that is
//! how unions, and structs passed in registers, are handled. SSA repair then renames the pieces.
//! At `-Og` the stores stay too, so that a debugger still finds each local in its slot.
//! Needs SSA; keeps the CFG; linear.

mod pieces;
mod usage;

use crate::edit::{self, Cursor};
use crate::{Context, Level, ssa};
use limpide_ir::BinaryOp::{self, And, Or, Shl, UShr};
use limpide_ir::Conversion::{self, Bitcast, SignExtend, Truncate, ZeroExtend};
use limpide_ir::{
    Access, Address, Arg, Call, Function, Inst, InstId, Operand, PassMode, Type, Var,
};
use pieces::{SlotPiece, SlotPieces};
use smallvec::SmallVec;
use std::ops::Range;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.slots.is_empty() || func.calls_setjmp {
        return false;
    }
    crate::sanitize::keep_faults(func, cx);
    let pieces = SlotPieces::choose(func, cx);
    let variables = pieces.variables();
    if variables.is_empty() {
        return false;
    }
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(site) = cursor.next(func) {
            let mut splitter = AccessSplitter {
                func,
                pieces: &pieces,
                site,
            };
            splitter.rewrite();
        }
    }
    ssa::repair(func, cx, &variables);
    true
}

/// Writes the code that replaces the instruction at `site`.
struct AccessSplitter<'a> {
    func: &'a mut Function,
    pieces: &'a SlotPieces,
    site: InstId,
}

/// The type of an integer variable that holds the bits of a `ty`.
fn bits_type(ty: Type) -> Type {
    if ty.bytes() > 4 { Type::I64 } else { Type::I32 }
}

fn displaced(address: Address, offset: u32) -> Address {
    Address {
        offset: address.offset + offset as i32,
        ..address
    }
}

impl AccessSplitter<'_> {
    #[inline]
    fn rewrite(&mut self) {
        let pieces = self.pieces;
        match self.func[self.site] {
            Inst::Load {
                dst,
                address,
                access,
            } if pieces.holds(address) => {
                let value = self.load(address, access, self.func.type_of(dst));
                self.assign(dst, value);
            }
            Inst::Store {
                address,
                value,
                access,
            } if pieces.holds(address) => self.store(address, value, access.ty),
            Inst::CopyMemory { to, from, size, .. }
                if pieces.holds(to.into()) || pieces.holds(from.into()) =>
            {
                self.copy(to.into(), from.into(), size as u32);
            }
            Inst::FillMemory { to, byte, size, .. } if pieces.holds(to.into()) => {
                for chunk in pieces.chunks(to.into(), size as u32) {
                    let value = Operand::from_bits(chunk.ty, u64::from_le_bytes([byte; 8]));
                    self.store(displaced(to.into(), chunk.offset), value, chunk.ty);
                }
            }
            Inst::Call(ref call) => {
                for index in 0..call.args.len() {
                    self.gather_argument(index);
                }
                return;
            }
            _ => return,
        }
        if self.func.settings.level != Level::Og || !self.writes_pieces() {
            self.func.remove_redundant(self.site);
        }
    }

    fn writes_pieces(&self) -> bool {
        match self.func[self.site] {
            Inst::Store { address, .. } => self.pieces.holds(address),
            Inst::CopyMemory { to, .. } | Inst::FillMemory { to, .. } => {
                self.pieces.holds(to.into())
            }
            _ => false,
        }
    }

    fn call(&mut self) -> &mut Call {
        let Inst::Call(call) = &mut self.func[self.site] else {
            unreachable!("only a call has arguments");
        };
        call
    }

    /// An argument that is passed by value has to be in memory, so it gets a slot of its own.
    fn gather_argument(&mut self, index: usize) {
        let Arg { value, pass, .. } = self.call().args[index];
        if let PassMode::ByValue { size, align } = pass
            && self.pieces.holds(value.into())
        {
            let gathered = Operand::Slot(self.func.new_slot(size.into(), align, None), 0);
            self.copy(gathered.into(), value.into(), size);
            self.call().args[index].value = gathered;
        }
    }

    /// One end at least is in a slot that is split. All is read before anything is written.
    fn copy(&mut self, to: Address, from: Address, size: u32) {
        let split_end = if self.pieces.holds(to) { to } else { from };
        let chunks = self.pieces.chunks(split_end, size);
        let mut values: SmallVec<[Operand; 4]> = SmallVec::new();
        for chunk in &chunks {
            let address = displaced(from, chunk.offset);
            values.push(self.load(address, Access::plain(chunk.ty), chunk.ty.widened()));
        }
        for (chunk, value) in chunks.iter().zip(values) {
            self.store(displaced(to, chunk.offset), value, chunk.ty);
        }
    }

    /// Gives what a load into a variable of type `ty` would read.
    fn load(&mut self, address: Address, access: Access, ty: Type) -> Operand {
        if !self.pieces.holds(address) {
            return self.emit(ty, |dst| Inst::Load {
                dst,
                address,
                access,
            });
        }
        let pieces = self.pieces.covering(address, access.ty.bytes());
        if let [piece] = pieces
            && piece.ty == access.ty
            && ty == access.ty
        {
            // A copy, since the piece may be assigned again before the value is used.
            let value = piece.var.into();
            return self.emit(ty, |dst| Inst::Copy { dst, value });
        }
        let start = i64::from(address.normalized().offset);
        let int = bits_type(access.ty);
        let mut bits = Operand::Int(0);
        for piece in pieces {
            let whole = self.as_bits(piece.var.into(), piece.ty);
            let distance = i64::from(piece.start) - start;
            let part = self.shift(whole, bits_type(piece.ty), int, distance);
            bits = match bits {
                Operand::Int(0) => part,
                _ => self.binary(Or, int, bits, part),
            };
        }
        if ty.is_float() {
            self.convert(Bitcast, int, ty, bits)
        } else if access.ty == ty {
            bits
        } else if access.signed {
            self.convert(SignExtend, access.ty, ty, bits)
        } else {
            self.convert(ZeroExtend, access.ty, ty, bits)
        }
    }

    /// Does what a store of a `ty` would do.
    fn store(&mut self, address: Address, value: Operand, ty: Type) {
        if !self.pieces.holds(address) {
            let store = Inst::Store {
                address,
                value,
                access: Access::plain(ty),
            };
            self.func.insert_before(self.site, store);
            return;
        }
        let start = address.normalized().offset as u32;
        let value_type = match value {
            Operand::Var(var) => self.func.type_of(var),
            Operand::Int(_) => Type::I64,
            Operand::Global(..) | Operand::Slot(..) => self.pieces.pointer,
            Operand::F32(_) | Operand::F64(_) | Operand::Undefined => ty.widened(),
        };
        for &piece in self.pieces.covering(address, ty.bytes()) {
            if piece.start == start && piece.ty == ty && value_type == ty {
                self.assign(piece.var, value);
                continue;
            }
            let bits = self.as_bits(value, value_type);
            let distance = i64::from(start) - i64::from(piece.start);
            let part = self.shift(bits, bits_type(value_type), bits_type(piece.ty), distance);
            self.insert(piece, part, start..start + ty.bytes());
        }
    }

    /// Gives a piece those bytes of `part` that lie in `written`. A narrow piece is kept zero-extended.
    fn insert(&mut self, piece: SlotPiece, part: Operand, written: Range<u32>) {
        let int = bits_type(piece.ty);
        let mut mask: u64 = 0;
        for byte in 0..piece.ty.bytes() {
            if written.contains(&(piece.start + byte)) {
                mask |= 0xff << (8 * byte);
            }
        }
        let mut value = self.binary(And, int, part, Operand::from_bits(int, mask));
        let keeps_some_bytes = mask.count_ones() < piece.ty.bits();
        if keeps_some_bytes {
            let old = self.as_bits(piece.var.into(), piece.ty);
            let kept = self.binary(And, int, old, Operand::from_bits(int, !mask));
            value = self.binary(Or, int, kept, value);
        }
        if piece.ty.is_float() {
            value = self.convert(Bitcast, int, piece.ty, value);
        }
        self.assign(piece.var, value);
    }

    fn as_bits(&mut self, value: Operand, ty: Type) -> Operand {
        if ty.is_float() {
            self.convert(Bitcast, ty, bits_type(ty), value)
        } else {
            value
        }
    }

    /// Moves bits up by a number of bytes, which may be negative, and into another integer type.
    fn shift(&mut self, mut bits: Operand, from: Type, to: Type, bytes: i64) -> Operand {
        if bytes < 0 {
            bits = self.binary(UShr, from, bits, Operand::Int(-8 * bytes));
        }
        if from.bytes() < to.bytes() {
            bits = self.convert(ZeroExtend, from, to, bits);
        } else if from.bytes() > to.bytes() {
            bits = self.convert(Truncate, from, to, bits);
        }
        if bytes > 0 {
            bits = self.binary(Shl, to, bits, Operand::Int(8 * bytes));
        }
        bits
    }

    fn assign(&mut self, dst: Var, value: Operand) {
        self.func
            .insert_before(self.site, Inst::Copy { dst, value });
    }

    fn emit(&mut self, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        edit::compute_before(self.func, self.site, ty, make)
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Operand {
        self.emit(ty, |dst| Inst::binary(dst, op, ty, left, right))
    }

    fn convert(&mut self, op: Conversion, from: Type, to: Type, value: Operand) -> Operand {
        self.emit(to, |dst| Inst::Convert {
            dst,
            op,
            from,
            to,
            value,
        })
    }
}
