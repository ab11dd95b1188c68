//! Choosing the slots to split, and where to cut them.
//!
//! A slot is cut wherever an access starts. So the members of a struct part, while those of a union, which all start
//! at one offset, share a piece as wide as the widest. A 32-bit word that is accessed whole, as bit-fields are, is
//! not cut. Slots that are copied to each other share their cuts.

use crate::Context;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Address, Function, Inst, Operand, PassMode, Slot, Type, Var};
use limpide_source::Loc;
use smallvec::SmallVec;

/// One bit for each byte of a slot.
type Bytes = u128;

const MAX_SLOT: u64 = Bytes::BITS as u64;
/// Copying more pieces one by one costs more than splitting saves.
const MAX_COPIED_PIECES: u32 = 16;
/// Cuts travel through this many copies in a row.
const SHARING_ROUNDS: usize = 3;
const MIXED: &str = "it is accessed both as a vector and in parts";

#[derive(Clone, Copy)]
pub struct Piece {
    pub start: u32,
    pub ty: Type,
    pub var: Var,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    cuts: Bytes,
    touched: Bytes,
    /// Where an access of each of [`Type::ALL`] starts.
    starts: [Bytes; Type::ALL.len()],
    is_copied: bool,
    is_filled: bool,
    is_loaded: bool,
    /// It is copied to or from another slot that may be split.
    has_partner: bool,
    /// It is passed by value, for which its pieces have to be gathered in memory again.
    is_argument: bool,
    /// Where the slot is first used, if it is.
    at: Option<Loc>,
    obstacle: Option<&'static str>,
}

pub struct Pieces {
    /// Sorted by offset. A slot that stays has none.
    of_slot: IndexVec<Slot, Vec<Piece>>,
    pointer: Type,
}

fn in_slot(address: Address) -> Option<(Slot, i32)> {
    let Address {
        base: Operand::Slot(slot, extra),
        offset,
    } = address
    else {
        return None;
    };
    Some((slot, offset.saturating_add(extra)))
}

fn span(start: u32, size: u32) -> Bytes {
    Bytes::MAX
        .checked_shr(Bytes::BITS - size)
        .unwrap_or(0)
        .checked_shl(start)
        .unwrap_or(0)
}

#[derive(Clone, Copy)]
enum Extent {
    Scalar(Type),
    Bytes(u64),
}

struct Survey<'a> {
    func: &'a Function,
    usages: IndexVec<Slot, Usage>,
    copies: Vec<[(Slot, u32, u32); 2]>,
    at: Loc,
}

impl Survey<'_> {
    fn visit(&mut self, inst: &Inst) {
        match *inst {
            Inst::Load {
                address, access, ..
            } => {
                if let Some((slot, ..)) =
                    self.touch(address, Extent::Scalar(access.ty), access.volatile)
                {
                    self.usages[slot].is_loaded = true;
                }
            }
            Inst::Store {
                address,
                value,
                access,
            } => {
                self.touch(address, Extent::Scalar(access.ty), access.volatile);
                self.expose(value);
            }
            Inst::FillMemory {
                to, size, volatile, ..
            } => {
                if let Some((slot, ..)) = self.touch(to.into(), Extent::Bytes(size), volatile) {
                    self.usages[slot].is_filled = true;
                }
            }
            Inst::CopyMemory {
                to,
                from,
                size,
                volatile,
            } => {
                let ends =
                    [to, from].map(|end| self.touch(end.into(), Extent::Bytes(size), volatile));
                ends.iter()
                    .flatten()
                    .for_each(|end| self.usages[end.0].is_copied = true);
                if let [Some(to), Some(from)] = ends {
                    self.copies.push([to, from]);
                }
            }
            Inst::Call(ref call) => {
                self.expose(call.callee);
                for arg in &call.args {
                    let PassMode::ByValue { size, .. } = arg.pass else {
                        self.expose(arg.value);
                        continue;
                    };
                    if let Some((slot, ..)) =
                        self.touch(arg.value.into(), Extent::Bytes(size.into()), false)
                    {
                        (self.usages[slot].is_copied, self.usages[slot].is_argument) = (true, true);
                    }
                }
            }
            _ => inst.for_each_operand(|&operand| self.expose(operand)),
        }
    }

    fn expose(&mut self, value: Operand) {
        if let Operand::Slot(slot, _) = value {
            self.usages[slot].at.get_or_insert(self.at);
            self.usages[slot].obstacle = Some("its address is passed on, or indexed by a variable");
        }
    }

    /// Notes an access. Returns its slot, start and size if they are in order.
    fn touch(
        &mut self,
        address: Address,
        extent: Extent,
        volatile: bool,
    ) -> Option<(Slot, u32, u32)> {
        let (slot, start) = in_slot(address)?;
        let size = match extent {
            Extent::Scalar(ty) => ty.bytes().into(),
            Extent::Bytes(size) => size,
        };
        let usage = &mut self.usages[slot];
        usage.at.get_or_insert(self.at);
        let obstacle = match self.func.slots[slot].size {
            _ if volatile => "it is volatile",
            whole if whole > MAX_SLOT => "it is too large",
            whole if start < 0 || size.saturating_add(start as u64) > whole => {
                "it is accessed out of bounds"
            }
            _ => {
                let (start, size) = (start as u32, size as u32);
                usage.cuts |= span(start, 1);
                usage.touched |= span(start, size);
                match extent {
                    Extent::Scalar(ty) => usage.starts[ty as usize] |= span(start, 1),
                    Extent::Bytes(_) => usage.cuts |= span(start + size, 1),
                }
                return Some((slot, start, size));
            }
        };
        usage.obstacle = Some(obstacle);
        None
    }

    fn share_cuts(&mut self) {
        for _ in 0..SHARING_ROUNDS {
            let both_ways = self
                .copies
                .iter()
                .flat_map(|&[one, other]| [(one, other), (other, one)]);
            for ((source, source_start, size), (target, target_start, _)) in
                both_ways.filter(|pair| pair.0.2 > 0)
            {
                let moved = |bytes: Bytes| {
                    (bytes & span(source_start, size)) >> source_start << target_start
                };
                let (source, target) = (self.usages[source], &mut self.usages[target]);
                target.cuts |= moved(source.cuts);
                target
                    .starts
                    .iter_mut()
                    .zip(source.starts)
                    .for_each(|(own, other)| *own |= moved(other));
            }
        }
        for &ends in self.copies.iter().filter(|ends| ends[0].2 > 0) {
            let vectors = |(slot, start, size): (Slot, u32, u32)| {
                (self.usages[slot].starts[Type::V128 as usize] & span(start, size)) >> start
            };
            if vectors(ends[0]) != vectors(ends[1]) {
                ends.iter()
                    .for_each(|end| self.usages[end.0].obstacle = Some(MIXED));
            } else if ends.iter().all(|end| self.usages[end.0].obstacle.is_none()) {
                ends.iter()
                    .for_each(|end| self.usages[end.0].has_partner = true);
            }
        }
    }

    /// Sixteen bytes that are only copied in and out travel in a vector register. A struct of words does not, since
    /// one wide load would have to wait for the narrow stores that wrote it.
    fn find_buffers(&mut self) {
        for (slot, usage) in self.usages.iter_mut_enumerated() {
            let is_opaque = usage.starts == [0; Type::ALL.len()] && !usage.is_filled;
            let is_of_words = matches!(self.func.slots[slot].align, 4 | 8);
            if is_opaque
                && !is_of_words
                && !usage.has_partner
                && (usage.touched, usage.cuts & usage.touched) == (span(0, 16), 1)
            {
                usage.starts[Type::V128 as usize] = 1;
            }
        }
    }
}

impl Usage {
    /// The start and type of each piece.
    fn cut(&self) -> Result<SmallVec<[(u32, Type); 4]>, &'static str> {
        let starts = |ty: Type, start: u32| self.starts[ty as usize] >> start & 1 != 0;
        let words = self.starts[Type::I32 as usize];
        let cuts = self.cuts & !(words << 1 | words << 2 | words << 3);
        let (mut pieces, mut rest) = (SmallVec::new(), self.touched);
        while rest != 0 {
            let start = rest.trailing_zeros();
            let room = (rest >> start)
                .trailing_ones()
                .min((cuts >> start >> 1).trailing_zeros() + 1);
            let room = room.min(1 << start.trailing_zeros().min(3));
            let int =
                Type::int_of_size(1 << room.ilog2().min(3)).expect("a power of two up to eight");
            let is_float =
                |ty: Type| ty.bytes() == int.bytes() && starts(ty, start) && !starts(int, start);
            let ty = match [Type::F32, Type::F64].into_iter().find(|&ty| is_float(ty)) {
                _ if starts(Type::V128, start) => Type::V128,
                float => float.unwrap_or(int),
            };
            pieces.push((start, ty));
            rest &= !span(start, ty.bytes());
        }
        let [scalars @ .., vectors] = self.starts;
        let only_whole_vectors = scalars.iter().all(|&starts| starts == 0)
            && self.cuts & self.touched == vectors
            && pieces
                .iter()
                .all(|piece: &(u32, Type)| piece.1 == Type::V128)
            && pieces.len() as u32 == vectors.count_ones();
        match self.obstacle {
            Some(obstacle) => Err(obstacle),
            None if vectors != 0 && (self.is_filled || !only_whole_vectors) => Err(MIXED),
            None if self.is_argument && !self.is_loaded => Err("it is only built to be passed on"),
            None if self.is_copied && pieces.len() as u32 > MAX_COPIED_PIECES => {
                Err("it is copied, and has many parts")
            }
            None => Ok(pieces),
        }
    }
}

impl Pieces {
    /// `None` if every slot stays.
    pub fn choose(func: &mut Function, cx: &mut Context) -> Option<Pieces> {
        let usages = index_vec![Usage::default(); func.slots.len()];
        let mut survey = Survey {
            func,
            usages,
            copies: Vec::new(),
            at: func.at,
        };
        for id in func.all_insts() {
            survey.at = func.loc(id);
            survey.visit(&func[id]);
        }
        survey.share_cuts();
        if cx.module.target.has_vectors() && !cx.settings.general_registers_only {
            survey.find_buffers();
        }
        let (usages, module) = (survey.usages, cx.module);
        let mut of_slot = index_vec![Vec::new(); usages.len()];
        for (slot, usage) in usages.iter_enumerated() {
            let (Some(at), name) = (usage.at, func.slots[slot].name) else {
                continue;
            };
            match (
                usage.cut(),
                name.map(|name| move || module.names.text(name)),
            ) {
                (Ok(cuts), text) => {
                    text.inspect(|text| {
                        cx.done(at, || {
                            format!("'{}' becomes {} variable(s)", text(), cuts.len())
                        })
                    });
                    let piece = |(start, ty): (u32, Type)| Piece {
                        start,
                        ty,
                        var: func.new_var(ty.widened(), name),
                    };
                    of_slot[slot] = cuts.into_iter().map(piece).collect();
                }
                (Err(why), Some(text)) => {
                    cx.missed(at, || format!("'{}' stays in memory: {why}", text()))
                }
                (Err(_), None) => {}
            }
        }
        of_slot
            .iter()
            .any(|pieces| !pieces.is_empty())
            .then(|| Pieces {
                of_slot,
                pointer: cx.pointer(),
            })
    }

    /// Whether the address lies in a slot that is split.
    #[inline]
    pub fn holds(&self, address: Address) -> bool {
        in_slot(address).is_some_and(|(slot, _)| {
            self.of_slot
                .get(slot)
                .is_some_and(|pieces| !pieces.is_empty())
        })
    }

    /// The pieces that share a byte with an access.
    pub fn covering(&self, address: Address, size: u32) -> &[Piece] {
        let Some((slot, start)) = in_slot(address) else {
            return &[];
        };
        let (pieces, start) = (&self.of_slot[slot], start as u32);
        let first = pieces.partition_point(|piece| piece.start + piece.ty.bytes() <= start);
        &pieces[first
            ..pieces
                .partition_point(|piece| piece.start < start + size)
                .max(first)]
    }

    /// Offsets from `address` and types that tile `size` bytes there, and follow the pieces.
    pub fn chunks(&self, address: Address, size: u32) -> SmallVec<[(u32, Type); 4]> {
        let (mut chunks, mut offset) = (SmallVec::new(), 0);
        let start = address.normalized().offset as u32;
        for piece in self.covering(address, size) {
            let end = (piece.start + piece.ty.bytes() - start).min(size);
            while offset < end {
                let widest = Type::int_of_size(1 << (end - offset).ilog2().min(3))
                    .expect("a power of two up to eight");
                let ty = if end - offset == piece.ty.bytes() {
                    piece.ty
                } else {
                    widest
                };
                chunks.push((offset, ty));
                offset += ty.bytes();
            }
        }
        chunks
    }

    /// The type in which an integer or an address is handled.
    pub fn type_of_constant(&self, value: Operand) -> Type {
        if value.as_int().is_some() {
            Type::I64
        } else {
            self.pointer
        }
    }
}
