//! How each slot is used: which bytes are touched, where accesses start, and what keeps it in memory.

use index_vec::{IndexVec, index_vec};
use limpide_ir::{Access, Address, Function, Inst, Operand, PassMode, Slot, Type};
use limpide_source::Loc;

/// One bit for each byte of a slot.
pub type ByteMask = u128;

const MAX_SLOT: u64 = ByteMask::BITS as u64;
/// Cuts travel through this many copies in a row.
const SHARING_ROUNDS: usize = 3;
/// In words, a buffer of this size would take most of the general registers.
const LARGE_BUFFER: u32 = 64;
const VOLATILE: &str = "it is volatile";
pub const MIXED: &str = "it is accessed both as a vector and in parts";

/// The set of `size` bytes from `start` on, as far as they fit.
pub fn byte_range(start: u32, size: u32) -> ByteMask {
    let low_bytes = ByteMask::MAX
        .checked_shr(ByteMask::BITS - size)
        .unwrap_or(0);
    low_bytes.checked_shl(start).unwrap_or(0)
}

/// An address that is a constant offset into a slot.
#[derive(Clone, Copy)]
pub struct SlotAddress {
    pub slot: Slot,
    pub offset: i32,
}

impl SlotAddress {
    #[inline]
    pub fn of(address: Address) -> Option<SlotAddress> {
        let Operand::Slot(slot, inner) = address.base else {
            return None;
        };
        let offset = address.offset.saturating_add(inner);
        Some(SlotAddress { slot, offset })
    }
}

#[derive(Clone, Copy, Default)]
pub struct SlotUsage {
    /// The bytes before which it may be cut.
    pub cuts: ByteMask,
    pub touched: ByteMask,
    /// Where an access of each of [`Type::ALL`] starts.
    starts: [ByteMask; Type::ALL.len()],
    pub is_copied: bool,
    pub is_filled: bool,
    pub is_loaded: bool,
    /// It is copied to or from another slot that may be split.
    has_partner: bool,
    /// It is passed by value, for which its pieces have to be gathered in memory again.
    pub is_argument: bool,
    /// Where the slot is first used, if it is.
    pub first_use: Option<Loc>,
    /// Why it has to stay in memory.
    pub obstacle: Option<&'static str>,
}

impl SlotUsage {
    /// Where the loads and stores of a type start.
    pub fn starts_of(&self, ty: Type) -> ByteMask {
        self.starts[ty as usize]
    }

    pub fn access_types(&self) -> impl Iterator<Item = Type> {
        Type::ALL.into_iter().filter(|&ty| self.starts_of(ty) != 0)
    }

    /// Where the loads and stores start that are too large for shifts and masks.
    pub fn large_starts(&self) -> ByteMask {
        let large = self.access_types().filter(|ty| !ty.is_scalar());
        large.fold(0, |starts, ty| starts | self.starts_of(ty))
    }

    /// Bytes that are only copied in and out travel in vector registers. A small struct of words does not, since one
    /// wide load would have to wait for the narrow stores that wrote it.
    pub fn make_vectors_if_buffer(&mut self, align: u32) {
        let size = self.touched.trailing_ones();
        let is_only_copied = self.starts == [0; Type::ALL.len()] && !self.is_filled;
        let is_one_piece = self.touched == byte_range(0, size) && self.cuts & self.touched == 1;
        let suits_vectors = match size {
            16 => !matches!(align, 4 | 8),
            _ => size >= LARGE_BUFFER && size.is_multiple_of(16),
        };
        if is_only_copied && is_one_piece && suits_vectors && !self.has_partner {
            for start in (0..size).step_by(16) {
                self.starts[Type::V128 as usize] |= byte_range(start, 1);
                self.cuts |= byte_range(start, 1);
            }
        }
    }
}

/// The bytes of one access, which lie within their slot.
#[derive(Clone, Copy)]
struct SlotBytes {
    slot: Slot,
    start: u32,
    size: u32,
}

impl SlotBytes {
    /// The part of a set that lies in these bytes, counted from their start.
    fn select(self, set: ByteMask) -> ByteMask {
        (set & byte_range(self.start, self.size)) >> self.start
    }
}

/// A copy, of one byte at least, from slot to slot.
#[derive(Clone, Copy)]
struct SlotCopy {
    to: SlotBytes,
    from: SlotBytes,
}

struct UsageScanner<'a> {
    func: &'a Function,
    usages: IndexVec<Slot, SlotUsage>,
    copies: Vec<SlotCopy>,
    /// The position of the current instruction.
    at: Loc,
}

pub fn scan(func: &Function) -> IndexVec<Slot, SlotUsage> {
    let mut scanner = UsageScanner {
        func,
        usages: index_vec![SlotUsage::default(); func.slots.len()],
        copies: Vec::new(),
        at: func.at,
    };
    for id in func.all_insts() {
        scanner.at = func.loc(id);
        scanner.visit(&func[id]);
    }
    scanner.share_cuts();
    scanner.usages
}

impl UsageScanner<'_> {
    fn visit(&mut self, inst: &Inst) {
        match *inst {
            Inst::Load {
                address, access, ..
            } => {
                if let Some(bytes) = self.touch_scalar(address, access) {
                    self.usages[bytes.slot].is_loaded = true;
                }
            }
            Inst::Store {
                address,
                value,
                access,
            } => {
                self.touch_scalar(address, access);
                self.expose(value);
            }
            Inst::FillMemory {
                to, volatile: true, ..
            } => self.pin(to, VOLATILE),
            Inst::FillMemory { to, size, .. } => {
                if let Some(bytes) = self.touch_block(to, size) {
                    self.usages[bytes.slot].is_filled = true;
                }
            }
            Inst::CopyMemory {
                to,
                from,
                volatile: true,
                ..
            } => {
                self.pin(to, VOLATILE);
                self.pin(from, VOLATILE);
            }
            Inst::CopyMemory { to, from, size, .. } => self.visit_copy(to, from, size),
            Inst::Call(ref call) => {
                self.expose(call.callee);
                for arg in &call.args {
                    let PassMode::ByValue { size, .. } = arg.pass else {
                        self.expose(arg.value);
                        continue;
                    };
                    if let Some(bytes) = self.touch_block(arg.value, size.into()) {
                        self.usages[bytes.slot].is_copied = true;
                        self.usages[bytes.slot].is_argument = true;
                    }
                }
            }
            _ => inst.for_each_operand(|&operand| self.expose(operand)),
        }
    }

    fn visit_copy(&mut self, to: Operand, from: Operand, size: u64) {
        let to = self.touch_block(to, size);
        let from = self.touch_block(from, size);
        for end in [to, from].into_iter().flatten() {
            self.usages[end.slot].is_copied = true;
        }
        if let Some(to) = to
            && let Some(from) = from
            && size > 0
        {
            self.copies.push(SlotCopy { to, from });
        }
    }

    /// Notes an operand that is used otherwise than to access memory.
    #[inline]
    fn expose(&mut self, value: Operand) {
        self.pin(value, "its address is passed on, or indexed by a variable");
    }

    /// If the operand is an address in a slot, keeps that in memory.
    #[inline]
    fn pin(&mut self, address: Operand, obstacle: &'static str) {
        if let Operand::Slot(slot, _) = address {
            self.usages[slot].first_use.get_or_insert(self.at);
            self.usages[slot].obstacle = Some(obstacle);
        }
    }

    /// Notes a load or a store.
    fn touch_scalar(&mut self, address: Address, access: Access) -> Option<SlotBytes> {
        if access.volatile {
            self.pin(address.base, VOLATILE);
            return None;
        }
        let bytes = self.touch(address, access.ty.bytes().into())?;
        self.usages[bytes.slot].starts[access.ty as usize] |= byte_range(bytes.start, 1);
        Some(bytes)
    }

    /// Notes bytes that are copied or filled. Unlike a scalar, they end with a cut too.
    fn touch_block(&mut self, start: Operand, size: u64) -> Option<SlotBytes> {
        let bytes = self.touch(start.into(), size)?;
        self.usages[bytes.slot].cuts |= byte_range(bytes.start + bytes.size, 1);
        Some(bytes)
    }

    /// Notes any access. Gives its bytes, if they lie in a slot and are no obstacle to splitting it.
    fn touch(&mut self, address: Address, size: u64) -> Option<SlotBytes> {
        let SlotAddress { slot, offset } = SlotAddress::of(address)?;
        let slot_size = self.func.slots[slot].size;
        if slot_size > MAX_SLOT {
            self.pin(address.base, "it is too large");
            return None;
        }
        if offset < 0 || size.saturating_add(offset as u64) > slot_size {
            self.pin(address.base, "it is accessed out of bounds");
            return None;
        }
        let start = offset as u32;
        let size = size as u32;
        let usage = &mut self.usages[slot];
        usage.first_use.get_or_insert(self.at);
        usage.cuts |= byte_range(start, 1);
        usage.touched |= byte_range(start, size);
        Some(SlotBytes { slot, start, size })
    }

    /// Slots that are copied to each other get the same cuts, so that the copy is one of whole pieces.
    fn share_cuts(&mut self) {
        let copies = std::mem::take(&mut self.copies);
        for _ in 0..SHARING_ROUNDS {
            for copy in &copies {
                self.pass_cuts(copy.to, copy.from);
                self.pass_cuts(copy.from, copy.to);
            }
        }
        for &SlotCopy { to, from } in &copies {
            let vectors = |end: SlotBytes| end.select(self.usages[end.slot].large_starts());
            let may_split = |end: SlotBytes| self.usages[end.slot].obstacle.is_none();
            if vectors(to) != vectors(from) {
                self.usages[to.slot].obstacle = Some(MIXED);
                self.usages[from.slot].obstacle = Some(MIXED);
            } else if may_split(to) && may_split(from) {
                self.usages[to.slot].has_partner = true;
                self.usages[from.slot].has_partner = true;
            }
        }
    }

    fn pass_cuts(&mut self, giver: SlotBytes, taker: SlotBytes) {
        let moved = |set: ByteMask| giver.select(set) << taker.start;
        let given = self.usages[giver.slot];
        let usage = &mut self.usages[taker.slot];
        usage.cuts |= moved(given.cuts);
        for (own, other) in usage.starts.iter_mut().zip(given.starts) {
            *own |= moved(other);
        }
    }
}
