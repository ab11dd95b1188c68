//! Lanes of local vectors, as operations instead of memory accesses.
//!
//! The front end reads and writes a lane through the vector's address. Here such an access takes the whole vector
//! and extracts or inserts the lane, after which SROA (`split-slots`) can keep the vector in a register.
//!
//! ```text
//! store &v + 4, x       →      t1 = load &v
//!                              t2 = insert x in lane 1 of t1
//!                              store &v, t2
//! ```
//!
//! Keeps the CFG; linear.

use super::{has_vectors, operation};
use crate::Context;
use crate::edit::{Cursor, compute_before};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Groups;
use limpide_ir::Type::V128;
use limpide_ir::{
    Access, Address, Conversion, Function, Inst, InstId, Operand, Slot, Type, Var, VectorBytes,
    VectorOp, VectorWidth,
};

const VECTOR_BYTES: u64 = 16;
/// A larger slot is an array, which stays in memory in any case.
const MAX_SLOT: u64 = 128;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let target_has_lanes = cx.module.target.has_vectors();
    if func.slots.is_empty() || !target_has_lanes || !has_vectors(func) {
        return false;
    }
    let slots = VectorSlots::new(func);
    let mut changed = false;
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(id) = cursor.next(func) {
            if let Some(inst) = rewrite(func, id, &slots) {
                func[id] = inst;
                cx.rule("lane-of-vector", func.loc(id));
                changed = true;
            }
        }
    }
    changed
}

/// The slots that are accessed as vectors, or copied to or from one that is, and whose address goes nowhere else.
struct VectorSlots(IndexVec<Slot, bool>);

/// The address of a vector, and the number of one of its lanes.
#[derive(Clone, Copy)]
struct LaneAddress {
    vector: Address,
    index: u8,
}

fn slot_of(address: Address) -> Option<Slot> {
    match address.normalized().base {
        Operand::Slot(slot, 0) => Some(slot),
        _ => None,
    }
}

impl VectorSlots {
    fn new(func: &Function) -> VectorSlots {
        let mut is_suitable: IndexVec<Slot, bool> = func
            .slots
            .iter()
            .map(|slot| slot.size <= MAX_SLOT && slot.size.is_multiple_of(VECTOR_BYTES))
            .collect();
        let mut escape = |operand: &Operand| {
            if let Operand::Slot(slot, _) = *operand {
                is_suitable[slot] = false;
            }
        };
        let mut pending = Vec::new();
        let mut copies = Vec::new();
        for id in func.all_insts() {
            match func[id] {
                Inst::Load {
                    address, access, ..
                }
                | Inst::Store {
                    address, access, ..
                } if !access.volatile => {
                    if access.ty == V128
                        && let Some(slot) = slot_of(address)
                    {
                        pending.push(slot);
                    }
                    if let Inst::Store { value, .. } = &func[id] {
                        escape(value);
                    }
                }
                Inst::CopyMemory {
                    to,
                    from,
                    volatile: false,
                    ..
                } => {
                    if let (Operand::Slot(to, _), Operand::Slot(from, _)) = (to, from) {
                        copies.push((to, from));
                        copies.push((from, to));
                    }
                }
                Inst::FillMemory {
                    volatile: false, ..
                } => {}
                ref inst => inst.for_each_operand(&mut escape),
            }
        }

        // Spread from the slots that are accessed as vectors, along the copies.
        let mut copied_with = Groups::default();
        copied_with.fill(func.slots.len(), copies.iter().copied());
        let mut is_vector = index_vec![false; func.slots.len()];
        while let Some(slot) = pending.pop() {
            if is_suitable[slot] && !is_vector[slot] {
                is_vector[slot] = true;
                pending.extend(&copied_with[slot]);
            }
        }
        VectorSlots(is_vector)
    }

    /// Where `size` bytes lie, if they are a whole lane, or whole vectors, of one of the slots.
    fn locate(&self, func: &Function, address: Address, size: u64) -> Option<LaneAddress> {
        let slot = slot_of(address).filter(|&slot| self.0[slot])?;
        let offset = u64::try_from(address.normalized().offset).ok()?;
        let lane_size = size.min(VECTOR_BYTES);
        if !offset.is_multiple_of(lane_size) || offset + size > func.slots[slot].size {
            return None;
        }
        let in_vector = offset % VECTOR_BYTES;
        Some(LaneAddress {
            vector: Address {
                base: Operand::Slot(slot, 0),
                offset: (offset - in_vector) as i32,
            },
            index: (in_vector / lane_size) as u8,
        })
    }
}

/// The replacement of an instruction, if it needs one. What that reads is inserted before it.
fn rewrite(func: &mut Function, id: InstId, slots: &VectorSlots) -> Option<Inst> {
    match func[id] {
        Inst::Load {
            dst,
            address,
            access,
        } if access.ty.is_scalar() => {
            let lane = slots.locate(func, address, access.ty.bytes().into())?;
            Some(load_lane(func, id, lane, access, dst))
        }
        Inst::Store {
            address,
            value,
            access,
        } if access.ty.is_scalar() => {
            let lane = slots.locate(func, address, access.ty.bytes().into())?;
            Some(store_lane(func, id, lane, access.ty, value))
        }
        Inst::FillMemory { to, byte, size, .. }
            if size > 0 && size.is_multiple_of(VECTOR_BYTES) =>
        {
            let start = slots.locate(func, to.into(), size)?;
            Some(fill_vectors(func, id, start.vector, byte, size))
        }
        _ => None,
    }
}

fn load_vector(func: &mut Function, site: InstId, address: Address) -> Operand {
    let access = Access::plain(V128);
    compute_before(func, site, V128, |dst| Inst::Load {
        dst,
        address,
        access,
    })
}

fn store_vector(address: Address, value: Operand) -> Inst {
    let access = Access::plain(V128);
    Inst::Store {
        address,
        value,
        access,
    }
}

fn load_lane(
    func: &mut Function,
    site: InstId,
    lane: LaneAddress,
    access: Access,
    dst: Var,
) -> Inst {
    let vector = load_vector(func, site, lane.vector);
    let extract = |dst| {
        operation(
            dst,
            VectorOp::Extract(access.ty, lane.index),
            VectorWidth::V128,
            &[vector],
        )
    };
    let to = func.type_of(dst);
    if to == access.ty {
        return extract(dst);
    }
    let value = compute_before(func, site, access.ty.widened(), extract);
    let op = if access.signed {
        Conversion::SignExtend
    } else {
        Conversion::ZeroExtend
    };
    Inst::Convert {
        dst,
        op,
        from: access.ty,
        to,
        value,
    }
}

fn store_lane(
    func: &mut Function,
    site: InstId,
    lane: LaneAddress,
    ty: Type,
    value: Operand,
) -> Inst {
    // A narrow store may be given 64 bits, but an insertion may not.
    let takes_32_bits = ty.widened() == Type::I32;
    let has_64_bits = match value {
        Operand::Var(var) => func.type_of(var) == Type::I64,
        Operand::Global(..) | Operand::Slot(..) => true,
        _ => false,
    };
    let scalar = match value {
        Operand::Int(constant) => Operand::int(ty, constant),
        _ if takes_32_bits && has_64_bits => {
            compute_before(func, site, Type::I32, |dst| Inst::Convert {
                dst,
                op: Conversion::Truncate,
                from: Type::I64,
                to: Type::I32,
                value,
            })
        }
        _ => value,
    };
    let old = load_vector(func, site, lane.vector);
    let new = compute_before(func, site, V128, |dst| {
        operation(
            dst,
            VectorOp::Insert(ty, lane.index),
            VectorWidth::V128,
            &[old, scalar],
        )
    });
    store_vector(lane.vector, new)
}

fn fill_vectors(func: &mut Function, site: InstId, start: Address, byte: u8, size: u64) -> Inst {
    let value = compute_before(func, site, V128, |dst| {
        operation(
            dst,
            VectorOp::Constant(VectorBytes::new(&[byte; 16])),
            VectorWidth::V128,
            &[],
        )
    });
    let mut address = start;
    for _ in 1..size / VECTOR_BYTES {
        address.offset += VECTOR_BYTES as i32;
        func.insert_before(site, store_vector(address, value));
    }
    store_vector(start, value)
}
