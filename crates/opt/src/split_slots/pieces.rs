//! Choosing the slots to split, and where to cut them.
//!
//! ```text
//! struct { int a; short b; union { char c; double d; } u; }
//!
//! a a a a b b . . d d d d d d d d       three pieces: i32, i16 and f64
//! ```
//!
//! A slot is cut wherever an access starts. So the members of a struct part, while those of a union, which all start
//! at one offset, share a piece as wide as the widest. A 32-bit word that is accessed whole, as bit-fields are, is
//! not cut.

use super::usage::{self, MIXED, SlotAddress, SlotUsage, byte_range};
use crate::{Context, Level};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Address, Function, Slot, Type, Var};
use smallvec::SmallVec;

/// Copying more pieces one by one costs more than splitting saves.
const MAX_COPIED_PIECES: usize = 16;

/// A part of a slot, and the variable that replaces it.
#[derive(Clone, Copy)]
pub struct SlotPiece {
    pub start: u32,
    pub ty: Type,
    pub var: Var,
}

/// Some bytes that one load or store can move.
#[derive(Clone, Copy)]
pub struct Chunk {
    pub offset: u32,
    pub ty: Type,
}

type Chunks = SmallVec<[Chunk; 4]>;

pub struct SlotPieces {
    /// Sorted by offset. A slot that stays has none.
    of_slot: IndexVec<Slot, Vec<SlotPiece>>,
    pub pointer: Type,
}

/// The widest integer type of at most this many bytes.
fn widest_int(bytes: u32) -> Type {
    match bytes {
        0 => unreachable!("no type is empty"),
        1 => Type::I8,
        2..4 => Type::I16,
        4..8 => Type::I32,
        8.. => Type::I64,
    }
}

/// Cuts the touched bytes of a slot into pieces, or tells why it stays whole.
fn cut(usage: &SlotUsage) -> Result<Chunks, &'static str> {
    if let Some(obstacle) = usage.obstacle {
        return Err(obstacle);
    }
    let words = usage.starts_of(Type::I32);
    let inside_words = words << 1 | words << 2 | words << 3;
    let cuts = usage.cuts & !inside_words;
    let mut pieces = Chunks::new();
    let mut rest = usage.touched;
    while rest != 0 {
        // A piece is aligned, and ends at an untouched byte or at a cut.
        let offset = rest.trailing_zeros();
        let until_gap = (rest >> offset).trailing_ones();
        let until_cut = (cuts >> offset >> 1).trailing_zeros() + 1;
        let alignment = 1 << offset.trailing_zeros().min(3);
        let room = until_gap.min(until_cut).min(alignment);
        let ty = type_of_piece(usage, offset, widest_int(room));
        pieces.push(Chunk { offset, ty });
        rest &= !byte_range(offset, ty.bytes());
    }
    if usage.large_starts() != 0 && !has_only_whole_vectors(usage, &pieces) {
        Err(MIXED)
    } else if usage.is_argument && !usage.is_loaded {
        Err("it is only built to be passed on")
    } else if usage.is_copied && pieces.len() > MAX_COPIED_PIECES {
        Err("it is copied, and has many parts")
    } else {
        Ok(pieces)
    }
}

/// A piece is the integer that fits, unless it is accessed as a vector, or only as a float of that size.
fn type_of_piece(usage: &SlotUsage, offset: u32, int: Type) -> Type {
    let is_accessed_as = |ty: Type| usage.starts_of(ty) & byte_range(offset, 1) != 0;
    match int {
        _ if is_accessed_as(Type::V128) => Type::V128,
        _ if is_accessed_as(Type::F128) => Type::F128,
        _ if is_accessed_as(int) => int,
        Type::I32 if is_accessed_as(Type::F32) => Type::F32,
        Type::I64 if is_accessed_as(Type::F64) => Type::F64,
        _ => int,
    }
}

/// Shifts and masks cannot take sixteen bytes apart, so every access must match a piece. The `lanes` pass has
/// dealt with the vectors that are wider, or are accessed in parts.
fn has_only_whole_vectors(usage: &SlotUsage, pieces: &[Chunk]) -> bool {
    let vectors = usage.large_starts();
    let is_of_type =
        |ty| usage.starts_of(ty) == vectors && pieces.iter().all(|piece| piece.ty == ty);
    !usage.is_filled
        && usage.access_types().count() == 1
        && usage.cuts & usage.touched == vectors
        && (is_of_type(Type::V128) || is_of_type(Type::F128))
        && pieces.len() as u32 == vectors.count_ones()
}

impl SlotPieces {
    /// Makes a variable for each piece of the slots that can be split.
    pub fn choose(func: &mut Function, cx: &mut Context) -> SlotPieces {
        let names = &cx.module.names;
        let has_vectors = cx.module.target.preferred_vector(&cx.settings).is_some();
        let mut usages = usage::scan(func);
        let mut of_slot = index_vec![Vec::new(); usages.len()];
        for (slot, usage) in usages.iter_mut_enumerated() {
            let Some(at) = usage.first_use else {
                continue;
            };
            if has_vectors {
                usage.make_vectors_if_buffer(func.slots[slot].align);
            }
            let name = func.slots[slot].name;
            let chunks = cut(usage);
            if let Some(name) = name {
                match &chunks {
                    Ok(chunks) => cx.done(at, || {
                        format!(
                            "'{}' becomes {} variable(s)",
                            names.text(name),
                            chunks.len()
                        )
                    }),
                    Err(why) => cx.missed(at, || {
                        format!("'{}' stays in memory: {why}", names.text(name))
                    }),
                }
            }
            for Chunk { offset, ty } in chunks.unwrap_or_default() {
                let var = func.new_var(ty.widened(), name);
                if cx.settings.level != Level::Og {
                    func.move_home(slot, offset..offset + ty.bytes(), var);
                }
                of_slot[slot].push(SlotPiece {
                    start: offset,
                    ty,
                    var,
                });
            }
        }
        SlotPieces {
            of_slot,
            pointer: cx.pointer(),
        }
    }

    /// Those of all the pieces.
    pub fn variables(&self) -> Vec<Var> {
        let pieces = self.of_slot.iter().flatten();
        pieces.map(|piece| piece.var).collect()
    }

    /// Whether the address lies in a slot that is split.
    #[inline]
    pub fn holds(&self, address: Address) -> bool {
        let Some(SlotAddress { slot, .. }) = SlotAddress::of(address) else {
            return false;
        };
        // The slots that gather arguments are newer than the table.
        self.of_slot.get(slot).is_some_and(|it| !it.is_empty())
    }

    /// The pieces that share a byte with an access to a slot that is split.
    pub fn covering(&self, address: Address, size: u32) -> &[SlotPiece] {
        let address = SlotAddress::of(address).expect("only slots have pieces");
        let pieces = &self.of_slot[address.slot];
        let start = address.offset as u32;
        let first = pieces.partition_point(|piece| piece.start + piece.ty.bytes() <= start);
        let end = pieces.partition_point(|piece| piece.start < start + size);
        &pieces[first..end.max(first)]
    }

    /// Tiles `size` bytes at an address with chunks that follow the pieces. Their offsets count from the address.
    pub fn chunks(&self, address: Address, size: u32) -> Chunks {
        let start = address.normalized().offset as u32;
        let mut chunks = Chunks::new();
        let mut offset = 0;
        for piece in self.covering(address, size) {
            let end = (piece.start + piece.ty.bytes() - start).min(size);
            while offset < end {
                let is_whole_piece = end - offset == piece.ty.bytes();
                let ty = if is_whole_piece {
                    piece.ty
                } else {
                    widest_int(end - offset)
                };
                chunks.push(Chunk { offset, ty });
                offset += ty.bytes();
            }
        }
        chunks
    }
}
