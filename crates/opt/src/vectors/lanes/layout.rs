//! Choosing the vectors within slots that become variables.
//!
//! ```text
//! struct { union { __m256i whole; __m128i half[2]; int lane[8]; } u; __m128 v; int count; }
//!
//! |  u  :  u  |  v  | count        two pieces, a v256 and a v128; the count stays in the slot
//! ```
//!
//! A slot is divided into *granules* of sixteen bytes. Each belongs to the widest aligned vector that is accessed over
//! it, in this slot or in one that it is copied to or from.

use crate::Context;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Address, Function, Inst, Operand, PassMode, Slot, Type, Var, VectorWidth};
use limpide_source::Loc;

const GRANULE: usize = 16;
/// Thirty-two of the widest vectors. The pieces of a larger array would only be spilled.
const MAX_SLOT: u64 = 2048;
/// Layouts travel through this many copies in a row against the order of the code, and any number along it.
const SHARING_ROUNDS: usize = 4;

/// A vector in a slot, and the variable that replaces it.
#[derive(Clone, Copy)]
pub struct VectorPiece {
    pub start: usize,
    pub width: VectorWidth,
    pub var: Var,
}

/// Where the bytes of an access are.
pub enum SlotPlace {
    /// None of them is in a piece.
    Memory,
    /// They are a lane or a part of a piece, at this offset in it, or the whole.
    Within(VectorPiece, usize),
    Across,
}

pub struct VectorPieces {
    /// By granule. A slot that stays has an empty list.
    of_slot: IndexVec<Slot, Vec<Option<VectorPiece>>>,
}

/// The slot and the offset in it of an address.
fn in_slot(address: Address) -> Option<(Slot, i64)> {
    match address.base {
        Operand::Slot(slot, inner) => Some((slot, i64::from(inner) + i64::from(address.offset))),
        _ => None,
    }
}

impl VectorPieces {
    pub fn choose(func: &mut Function, cx: &mut Context) -> VectorPieces {
        let uses = VectorUses::of(func);
        let mut of_slot = index_vec![Vec::new(); func.slots.len()];
        for (slot, usage) in uses.iter_enumerated() {
            if !usage.may_split() {
                continue;
            }
            let name = func.slots[slot].name;
            let pieces = &mut of_slot[slot];
            let mut count = 0;
            while let Some(&width) = usage.widths.get(pieces.len()) {
                let Some(width) = width else {
                    pieces.push(None);
                    continue;
                };
                let start = pieces.len() * GRANULE;
                let var = func.new_var(width.ty(), name);
                func.move_home(slot, start as u32..(start + width.bytes()) as u32, var);
                let piece = VectorPiece { start, width, var };
                pieces.resize(pieces.len() + width.bytes() / GRANULE, Some(piece));
                count += 1;
            }
            if let Some(name) = name
                && let Some(at) = usage.first_use
            {
                let names = &cx.module.names;
                cx.done(at, || {
                    format!("'{}' becomes {count} vector variable(s)", names.text(name))
                });
            }
        }
        VectorPieces { of_slot }
    }

    pub fn variables(&self) -> Vec<Var> {
        let pieces = self.of_slot.iter().flatten().flatten();
        let mut variables: Vec<Var> = pieces.map(|piece| piece.var).collect();
        variables.dedup();
        variables
    }

    /// The granules that `size` bytes at an address lie in, if that is in a slot with pieces.
    fn granules(&self, address: Address, size: u64) -> &[Option<VectorPiece>] {
        let Some((slot, offset)) = in_slot(address).filter(|_| size > 0) else {
            return &[];
        };
        let granules = &self.of_slot[slot];
        let end = (offset as usize)
            .saturating_add(size as usize)
            .div_ceil(GRANULE);
        granules
            .get(offset as usize / GRANULE..end.min(granules.len()))
            .unwrap_or_default()
    }

    #[inline]
    pub fn any_in(&self, address: Address, size: u64) -> bool {
        self.granules(address, size).iter().any(Option::is_some)
    }

    /// The pieces that share a byte with a range, and their addresses.
    pub fn all_in(&self, address: Address, size: u64) -> Vec<(Address, VectorPiece)> {
        let mut all = Vec::new();
        for &piece in self.granules(address, size).iter().flatten() {
            let offset = piece.start as i32;
            all.push((
                Address {
                    offset,
                    ..address.normalized()
                },
                piece,
            ));
        }
        all.dedup_by_key(|(_, piece)| piece.var);
        all
    }

    pub fn place_of(&self, address: Address, size: usize) -> SlotPlace {
        let granules = self.granules(address, size as u64);
        if granules.iter().all(Option::is_none) {
            return SlotPlace::Memory;
        }
        let (_, offset) = in_slot(address).expect("only slots have pieces");
        let offset = offset as usize;
        match granules[0] {
            Some(piece) if offset.is_multiple_of(size) && size <= piece.width.bytes() => {
                SlotPlace::Within(piece, offset - piece.start)
            }
            _ => SlotPlace::Across,
        }
    }
}

#[derive(Clone, Default)]
struct VectorSlotUsage {
    /// By granule, the width of the piece that it belongs to. It is empty if there are none.
    widths: Vec<Option<VectorWidth>>,
    /// Something needs the slot in memory.
    is_pinned: bool,
    /// A bit for each granule with an access that is neither a lane nor a part.
    irregular: u128,
    is_read: bool,
    is_argument: bool,
    first_use: Option<Loc>,
}

impl VectorSlotUsage {
    fn may_split(&self) -> bool {
        let is_irregular = |(index, width): (usize, &Option<_>)| {
            width.is_some() && self.irregular >> index & 1 == 1
        };
        let is_only_passed_on = self.is_argument && !self.is_read;
        !self.widths.is_empty()
            && !self.is_pinned
            && !is_only_passed_on
            && !self.widths.iter().enumerate().any(is_irregular)
    }
}

/// Where an access starts that lies within its slot.
#[derive(Clone, Copy)]
struct SlotOffset {
    slot: Slot,
    offset: usize,
}

struct VectorCopy {
    to: SlotOffset,
    from: SlotOffset,
    size: usize,
}

struct VectorUses<'a> {
    func: &'a Function,
    slots: IndexVec<Slot, VectorSlotUsage>,
    copies: Vec<VectorCopy>,
    /// The position of the current instruction.
    at: Loc,
}

impl<'a> VectorUses<'a> {
    fn of(func: &'a Function) -> IndexVec<Slot, VectorSlotUsage> {
        let mut uses = VectorUses {
            func,
            slots: index_vec![VectorSlotUsage::default(); func.slots.len()],
            copies: Vec::new(),
            at: func.at,
        };
        for id in func.all_insts() {
            uses.at = func.loc(id);
            uses.visit(&func[id]);
        }
        let copies = std::mem::take(&mut uses.copies);
        for _ in 0..SHARING_ROUNDS {
            let mut changed = false;
            for copy in copies.iter().chain(copies.iter().rev()) {
                changed |= uses.share(copy.from, copy.to, copy.size);
                changed |= uses.share(copy.to, copy.from, copy.size);
            }
            if !changed {
                break;
            }
        }
        uses.slots
    }

    fn visit(&mut self, inst: &Inst) {
        match *inst {
            Inst::Load {
                address, access, ..
            } if !access.volatile => {
                if let Some(place) = self.access(address, access.ty) {
                    self.slots[place.slot].is_read = true;
                }
            }
            Inst::Store {
                address,
                value,
                access,
            } if !access.volatile => {
                self.access(address, access.ty);
                self.pin(value);
            }
            Inst::FillMemory {
                to,
                size,
                volatile: false,
                ..
            } => _ = self.touch(to.into(), size),
            Inst::CopyMemory {
                to,
                from,
                size,
                volatile: false,
            } => {
                let to = self.touch(to.into(), size);
                let Some(from) = self.touch(from.into(), size) else {
                    return;
                };
                self.slots[from.slot].is_read = true;
                if let Some(to) = to {
                    let size = size as usize;
                    self.copies.push(VectorCopy { to, from, size });
                }
            }
            Inst::Call(ref call) => {
                self.pin(call.callee);
                for arg in &call.args {
                    let PassMode::ByValue { size, .. } = arg.pass else {
                        self.pin(arg.value);
                        continue;
                    };
                    if let Some(place) = self.touch(arg.value.into(), size.into()) {
                        self.slots[place.slot].is_argument = true;
                    }
                }
            }
            _ => inst.for_each_operand(|&operand| self.pin(operand)),
        }
    }

    #[inline]
    fn pin(&mut self, operand: Operand) {
        if let Operand::Slot(slot, _) = operand {
            self.slots[slot].is_pinned = true;
        }
    }

    /// Notes any access. Gives its place, if it is in a slot and is no obstacle to splitting that.
    fn touch(&mut self, address: Address, size: u64) -> Option<SlotOffset> {
        let (slot, offset) = in_slot(address)?;
        let room = self.func.slots[slot].size;
        if room > MAX_SLOT || offset < 0 || size.saturating_add(offset as u64) > room {
            self.pin(address.base);
            return None;
        }
        self.slots[slot].first_use.get_or_insert(self.at);
        let offset = offset as usize;
        Some(SlotOffset { slot, offset })
    }

    /// Notes a load or a store.
    fn access(&mut self, address: Address, ty: Type) -> Option<SlotOffset> {
        let size = ty.bytes() as usize;
        let place = self.touch(address, size as u64)?;
        if ty == Type::F128 || !place.offset.is_multiple_of(size.min(GRANULE)) {
            for granule in place.offset / GRANULE..(place.offset + size).div_ceil(GRANULE) {
                self.slots[place.slot].irregular |= 1 << granule;
            }
        } else if let Some(width) = ty.vector_width() {
            self.add_vector(place, width);
        }
        Some(place)
    }

    /// Tells whether that changed the layout. A vector that is not aligned in its slot counts as its halves.
    fn add_vector(&mut self, place: SlotOffset, width: VectorWidth) -> bool {
        if let Some(half) = width.half()
            && !place.offset.is_multiple_of(width.bytes())
        {
            let offset = place.offset + half.bytes();
            return self.add_vector(place, half)
                | self.add_vector(SlotOffset { offset, ..place }, half);
        }
        let widths = &mut self.slots[place.slot].widths;
        widths.resize(self.func.slots[place.slot].size as usize / GRANULE, None);
        let covered = &mut widths[place.offset / GRANULE..][..width.bytes() / GRANULE];
        let is_wider = covered[0] < Some(width);
        if is_wider {
            covered.fill(Some(width));
        }
        is_wider
    }

    /// Gives one end of a copy the vectors that lie wholly in the other. Tells whether that changed its layout.
    fn share(&mut self, giver: SlotOffset, taker: SlotOffset, size: usize) -> bool {
        if !giver.offset.is_multiple_of(GRANULE) || !taker.offset.is_multiple_of(GRANULE) {
            return false;
        }
        let mut changed = false;
        for distance in (0..size).step_by(GRANULE) {
            let start = giver.offset + distance;
            let Some(&Some(mut width)) = self.slots[giver.slot].widths.get(start / GRANULE) else {
                continue;
            };
            // A copy may take only a part of a piece.
            while let Some(half) = width.half()
                && (distance + width.bytes() > size || !start.is_multiple_of(width.bytes()))
            {
                width = half;
            }
            if distance + width.bytes() <= size {
                let offset = taker.offset + distance;
                changed |= self.add_vector(SlotOffset { offset, ..taker }, width);
            }
        }
        changed
    }
}
