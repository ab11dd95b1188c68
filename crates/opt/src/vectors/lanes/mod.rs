//! SROA for vectors: the vectors in a local array, union or struct become variables.
//!
//! The front end keeps every vector in a slot, and reads and writes a lane through its address. [`layout`] chooses
//! the *pieces* of each slot that become variables. Here each access to one is rewritten: a narrower access extracts
//! or inserts, and a wider one joins or splits.
//!
//! ```text
//! store &v, a                      v = a
//! store &v + 4, x          →       v = insert.f32.1(v, x)
//! v128 h = load &v + 16            h = part.v128.1(v)
//! ```
//!
//! Bytes that are never accessed as a vector stay in the slot, for `split-slots`. SSA repair renames the pieces.
//! Needs SSA; keeps the CFG; linear.

mod layout;

use super::{VectorWriter, has_vectors};
use crate::edit::Cursor;
use crate::{Context, ssa};
use layout::{SlotPlace, VectorPiece, VectorPieces};
use limpide_ir::{
    Access, Address, Function, Inst, Operand, PassMode, Type, VectorBytes, VectorOp, VectorWidth,
};

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.slots.is_empty() || func.calls_setjmp || !has_vectors(func) {
        return false;
    }
    let pieces = VectorPieces::choose(func, cx);
    let variables = pieces.variables();
    if variables.is_empty() {
        return false;
    }
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(site) = cursor.next(func) {
            let mut rewriter = PieceRewriter {
                code: VectorWriter { func, site },
                pieces: &pieces,
                pointer: cx.pointer(),
            };
            if rewriter.replace_site() {
                cx.rule("lane-of-vector", func.loc(site));
                func.remove_redundant(site);
            }
        }
    }
    ssa::repair(func, cx, &variables);
    true
}

/// Part of a copy or a fill, at an offset from its start.
enum Stretch {
    /// What one load or store can move to or from a piece.
    Value { offset: usize, ty: Type },
    /// Bytes that are in no piece.
    Memory { offset: usize, size: usize },
}

struct PieceRewriter<'a> {
    code: VectorWriter<'a>,
    pieces: &'a VectorPieces,
    pointer: Type,
}

impl PieceRewriter<'_> {
    /// Writes what is to replace the instruction at the site, and tells whether it needs replacing.
    fn replace_site(&mut self) -> bool {
        let touches = |address: Address, size: u64| self.pieces.any_in(address, size);
        match self.code.func[self.code.site] {
            Inst::Load {
                dst,
                address,
                access,
            } if touches(address, access.ty.bytes().into()) => {
                let value = self.load(address, access, self.code.func.type_of(dst));
                self.code.assign(dst, value);
            }
            Inst::Store {
                address,
                value,
                access,
            } if touches(address, access.ty.bytes().into()) => {
                self.store(address, value, access.ty)
            }
            Inst::CopyMemory { to, from, size, .. }
                if touches(to.into(), size) || touches(from.into(), size) =>
            {
                self.copy(to, from, size as usize)
            }
            Inst::FillMemory { to, byte, size, .. } if touches(to.into(), size) => {
                self.fill(to, byte, size as usize)
            }
            Inst::Call(ref call) => {
                for arg in call.args.clone() {
                    if let PassMode::ByValue { size, .. } = arg.pass {
                        self.write_back(arg.value, size.into());
                    }
                }
                return false;
            }
            _ => return false,
        }
        true
    }

    /// An argument that is passed by value has to be in memory.
    fn write_back(&mut self, argument: Operand, size: u64) {
        for (address, piece) in self.pieces.all_in(argument.into(), size) {
            self.code
                .store(address, piece.var.into(), Access::plain(piece.width.ty()));
        }
    }

    fn displaced(&mut self, address: Address, bytes: usize) -> Address {
        self.code.displaced(address, bytes, self.pointer)
    }

    fn advanced(&mut self, pointer: Operand, bytes: usize) -> Operand {
        let distance = bytes as i64;
        pointer.displaced(distance).unwrap_or_else(|| {
            self.code.binary(
                limpide_ir::BinaryOp::Add,
                self.pointer,
                pointer,
                Operand::Int(distance),
            )
        })
    }

    /// Gives what a load into a variable of type `ty` would read.
    fn load(&mut self, address: Address, access: Access, ty: Type) -> Operand {
        let size = access.ty.bytes() as usize;
        match (
            self.pieces.place_of(address, size),
            access.ty.vector_width(),
        ) {
            (SlotPlace::Memory, _) => self.code.compute(ty, |dst| Inst::Load {
                dst,
                address,
                access,
            }),
            (SlotPlace::Within(piece, offset), None) => {
                let index = (offset / size) as u8;
                self.code
                    .loaded_lane(piece.var.into(), piece.width, index, access, ty)
            }
            (SlotPlace::Within(piece, _), Some(width)) if width == piece.width => {
                // A copy, since the piece may be assigned again before the value is used.
                let value = piece.var.into();
                self.code.compute(ty, |dst| Inst::Copy { dst, value })
            }
            (SlotPlace::Within(piece, offset), Some(width)) => {
                let part = VectorOp::Part(width, (offset / size) as u8);
                self.code.vector(part, piece.width, &[piece.var.into()])
            }
            (SlotPlace::Across, width) => {
                let width = width.expect("a scalar lies within a piece");
                let half = width.half().expect("the narrowest vector does too").ty();
                let halves = [0, size / 2].map(|offset| {
                    let address = self.displaced(address, offset);
                    self.load(address, Access::plain(half), half)
                });
                self.code.vector(VectorOp::Join, width, &halves)
            }
        }
    }

    /// Does what a store of a `ty` would do.
    fn store(&mut self, address: Address, value: Operand, ty: Type) {
        let size = ty.bytes() as usize;
        match (self.pieces.place_of(address, size), ty.vector_width()) {
            (SlotPlace::Memory, _) => self.code.store(address, value, Access::plain(ty)),
            (SlotPlace::Within(VectorPiece { var, width, .. }, offset), None) => {
                let scalar = self.code.stored_lane(value, ty, self.pointer);
                let insert = VectorOp::Insert(ty, (offset / size) as u8);
                let whole = self.code.vector(insert, width, &[var.into(), scalar]);
                self.code.assign(var, whole);
            }
            (SlotPlace::Within(piece, offset), Some(width)) => {
                let whole = self.with_part(piece.var.into(), piece.width, offset, value, width);
                self.code.assign(piece.var, whole);
            }
            (SlotPlace::Across, width) => {
                let width = width.expect("a scalar lies within a piece");
                let half = width.half().expect("the narrowest vector does too");
                for (index, part) in self.code.halves(value, width).into_iter().enumerate() {
                    let address = self.displaced(address, index * half.bytes());
                    self.store(address, part, half.ty());
                }
            }
        }
    }

    /// The vector `whole` with `part` in place of its bytes at `offset`.
    fn with_part(
        &mut self,
        whole: Operand,
        width: VectorWidth,
        offset: usize,
        part: Operand,
        narrow: VectorWidth,
    ) -> Operand {
        let Some(half) = width.half().filter(|&half| half >= narrow) else {
            return part;
        };
        let mut halves = self.code.halves(whole, width);
        let changed = &mut halves[offset / half.bytes()];
        *changed = self.with_part(*changed, half, offset % half.bytes(), part, narrow);
        self.code.vector(VectorOp::Join, width, &halves)
    }

    /// Tiles `size` bytes so that each stretch suits every one of the `ends`.
    fn stretches(&self, ends: &[Operand], size: usize) -> Vec<Stretch> {
        use Type::*;
        let mut stretches = Vec::new();
        let mut offset = 0;
        while offset < size {
            let places = |bytes: usize| {
                ends.iter().map(
                    move |&end| match Address::from(end).displaced(offset as i64) {
                        Some(address) => self.pieces.place_of(address, bytes),
                        None => SlotPlace::Memory,
                    },
                )
            };
            if places(1).all(|place| matches!(place, SlotPlace::Memory)) {
                match stretches.last_mut() {
                    Some(Stretch::Memory { size, .. }) => *size += 1,
                    _ => stretches.push(Stretch::Memory { offset, size: 1 }),
                }
                offset += 1;
                continue;
            }
            let fits = |ty: &Type| {
                let bytes = ty.bytes() as usize;
                offset + bytes <= size
                    && places(bytes).all(|place| !matches!(place, SlotPlace::Across))
            };
            let ty = [V512, V256, V128, I64, I32, I16].into_iter().find(fits);
            let ty = ty.unwrap_or(I8);
            stretches.push(Stretch::Value { offset, ty });
            offset += ty.bytes() as usize;
        }
        stretches
    }

    /// The two ranges are the same or disjoint, so the stretches can go one at a time.
    fn copy(&mut self, to: Operand, from: Operand, size: usize) {
        for stretch in self.stretches(&[to, from], size) {
            match stretch {
                Stretch::Value { offset, ty } => {
                    let address = self.displaced(from.into(), offset);
                    let value = self.load(address, Access::plain(ty), ty.widened());
                    let address = self.displaced(to.into(), offset);
                    self.store(address, value, ty);
                }
                Stretch::Memory { offset, size } => {
                    let [to, from] = [to, from].map(|end| self.advanced(end, offset));
                    let size = size as u64;
                    self.code.push(Inst::CopyMemory {
                        to,
                        from,
                        size,
                        volatile: false,
                    });
                }
            }
        }
    }

    fn fill(&mut self, to: Operand, byte: u8, size: usize) {
        for stretch in self.stretches(&[to], size) {
            match stretch {
                Stretch::Value { offset, ty } => {
                    let value = match ty.vector_width() {
                        Some(width) => self.code.constant(VectorBytes::from_fn(width, |_| byte)),
                        None => Operand::from_bits(ty, u64::from_le_bytes([byte; 8])),
                    };
                    let address = self.displaced(to.into(), offset);
                    self.store(address, value, ty);
                }
                Stretch::Memory { offset, size } => {
                    let to = self.advanced(to, offset);
                    let size = size as u64;
                    self.code.push(Inst::FillMemory {
                        to,
                        byte,
                        size,
                        volatile: false,
                    });
                }
            }
        }
    }
}
