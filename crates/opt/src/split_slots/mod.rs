//! Slot splitting: locals that live in memory become variables.
//!
//! A slot qualifies if its address is only ever used, at a constant offset, to access it. It is cut into *pieces*,
//! each a variable, and every access is rewritten to read or assign the pieces that it covers. An access need not
//! match a piece, since shifts and masks make up the difference: that is how unions, and structs passed in registers,
//! are handled. SSA construction then renames the pieces. Needs SSA; keeps the CFG; linear.

mod pieces;

use crate::edit::Cursor;
use crate::{Context, ssa};
use limpide_ir::BinaryOp::{self, And, Or, Shl, UShr};
use limpide_ir::Conversion::{self, Bitcast, SignExtend, Truncate, ZeroExtend};
use limpide_ir::{Access, Address, Arg, Function, Inst, InstId, Operand, PassMode, Type, Var};
use pieces::{Piece, Pieces};
use smallvec::SmallVec;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.slots.is_empty() || func.calls_setjmp {
        return false;
    }
    let Some(pieces) = Pieces::choose(func, cx) else {
        return false;
    };
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(site) = cursor.next(func) {
            if (Splitter {
                func,
                pieces: &pieces,
                site,
            })
            .rewrite()
            {
                func.remove(site);
            }
        }
    }
    ssa::rename(func, cx);
    true
}

/// Writes the code that replaces the instruction at `site`.
struct Splitter<'a> {
    func: &'a mut Function,
    pieces: &'a Pieces,
    site: InstId,
}

/// The integer variable type that holds this many bytes.
fn carrier(bytes: u32) -> Type {
    if bytes > 4 { Type::I64 } else { Type::I32 }
}

impl Splitter<'_> {
    /// Tells whether the instruction is no longer needed.
    fn rewrite(&mut self) -> bool {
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
                for (offset, ty) in pieces.chunks(to.into(), size as u32) {
                    let value = Operand::from_bits(ty, u64::from_le_bytes([byte; 8]));
                    self.store(at(to.into(), offset), value, ty);
                }
            }
            Inst::Call(ref call) => {
                (0..call.args.len()).for_each(|index| self.gather_argument(index));
                return false;
            }
            _ => return false,
        }
        true
    }

    /// An argument that is passed by value has to be in memory, so it gets a slot of its own.
    fn gather_argument(&mut self, index: usize) {
        if let Inst::Call(call) = &self.func[self.site]
            && let Arg {
                value,
                pass: PassMode::ByValue { size, align },
                ..
            } = call.args[index]
            && self.pieces.holds(value.into())
        {
            let gathered = Operand::Slot(self.func.new_slot(size.into(), align, None), 0);
            self.copy(gathered.into(), value.into(), size);
            if let Inst::Call(call) = &mut self.func[self.site] {
                call.args[index].value = gathered;
            }
        }
    }

    fn copy(&mut self, to: Address, from: Address, size: u32) {
        let chunks = self
            .pieces
            .chunks(if self.pieces.holds(to) { to } else { from }, size);
        let load = |(offset, ty): (u32, Type)| {
            (
                offset,
                ty,
                self.load(at(from, offset), Access::plain(ty), ty.widened()),
            )
        };
        let words: SmallVec<[_; 4]> = chunks.into_iter().map(load).collect();
        for (offset, ty, value) in words {
            self.store(at(to, offset), value, ty);
        }
    }

    fn load(&mut self, address: Address, access: Access, ty: Type) -> Operand {
        if !self.pieces.holds(address) {
            return self.emit(ty, |dst| Inst::Load {
                dst,
                address,
                access,
            });
        }
        let (start, size) = (address.normalized().offset as u32, access.ty.bytes());
        let (pieces, int) = (self.pieces.covering(address, size), carrier(size));
        if let [piece] = pieces
            && (piece.ty, ty) == (access.ty, access.ty)
        {
            return self.emit(ty, |dst| Inst::Copy {
                dst,
                value: piece.var.into(),
            });
        }
        let mut bits = Operand::Int(0);
        for piece in pieces {
            let whole = self.as_bits(piece.var.into(), piece.ty);
            let part = self.align(
                whole,
                carrier(piece.ty.bytes()),
                int,
                i64::from(piece.start) - i64::from(start),
            );
            bits = if bits == Operand::Int(0) {
                part
            } else {
                self.binary(Or, int, bits, part)
            };
        }
        match access.signed {
            _ if ty.is_float() => self.convert(Bitcast, int, ty, bits),
            _ if access.ty == ty => bits,
            signed => self.convert(
                if signed { SignExtend } else { ZeroExtend },
                access.ty,
                ty,
                bits,
            ),
        }
    }

    fn store(&mut self, address: Address, value: Operand, ty: Type) {
        if !self.pieces.holds(address) {
            self.func.insert_before(
                self.site,
                Inst::Store {
                    address,
                    value,
                    access: Access::plain(ty),
                },
            );
            return;
        }
        let (start, size) = (address.normalized().offset as u32, ty.bytes());
        let own = match value {
            Operand::Var(var) => self.func.type_of(var),
            Operand::Int(_) | Operand::Global(..) | Operand::Slot(..) => {
                self.pieces.type_of_constant(value)
            }
            _ => ty.widened(),
        };
        for &piece in self.pieces.covering(address, size) {
            if (piece.start, piece.ty, own) == (start, ty, ty) {
                self.assign(piece.var, value);
            } else {
                let bits = self.as_bits(value, own);
                let part = self.align(
                    bits,
                    carrier(own.bytes()),
                    carrier(piece.ty.bytes()),
                    i64::from(start) - i64::from(piece.start),
                );
                self.insert(piece, part, start..start + size);
            }
        }
    }

    /// Gives a piece those bytes of `part` that lie in `written`. A narrow piece is kept zero-extended.
    fn insert(&mut self, piece: Piece, part: Operand, written: std::ops::Range<u32>) {
        let (size, int) = (piece.ty.bytes(), carrier(piece.ty.bytes()));
        let bytes = (0..size).filter(|byte| written.contains(&(piece.start + byte)));
        let mask = bytes.fold(0, |mask, byte| mask | 0xff << (8 * byte));
        let mut bits = self.binary(And, int, part, Operand::from_bits(int, mask));
        if mask.count_ones() < 8 * size {
            let old = self.as_bits(piece.var.into(), piece.ty);
            let rest = self.binary(And, int, old, Operand::from_bits(int, !mask));
            bits = self.binary(Or, int, rest, bits);
        }
        let value = if piece.ty.is_float() {
            self.convert(Bitcast, int, piece.ty, bits)
        } else {
            bits
        };
        self.assign(piece.var, value);
    }

    fn as_bits(&mut self, value: Operand, ty: Type) -> Operand {
        if ty.is_float() {
            self.convert(Bitcast, ty, carrier(ty.bytes()), value)
        } else {
            value
        }
    }

    /// Moves bits up by a number of bytes, which may be negative, and into another integer type.
    fn align(&mut self, mut bits: Operand, from: Type, to: Type, bytes: i64) -> Operand {
        if bytes < 0 {
            bits = self.binary(UShr, from, bits, Operand::Int(-8 * bytes));
        }
        if from != to {
            bits = self.convert(
                if from < to { ZeroExtend } else { Truncate },
                from,
                to,
                bits,
            );
        }
        if bytes > 0 {
            self.binary(Shl, to, bits, Operand::Int(8 * bytes))
        } else {
            bits
        }
    }

    fn assign(&mut self, dst: Var, value: Operand) {
        self.func
            .insert_before(self.site, Inst::Copy { dst, value });
    }

    fn emit(&mut self, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        crate::edit::compute_before(self.func, self.site, ty, make)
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

fn at(address: Address, offset: u32) -> Address {
    Address {
        offset: address.offset + offset as i32,
        ..address
    }
}
