//! Lanes of local vectors, as operations instead of memory accesses.
//!
//! The front end reads and writes a lane through the vector's address. Here such an access takes the whole vector
//! and extracts or inserts the lane, after which slot splitting can keep the vector in a register. Linear.

use super::{has_vectors, operation};
use crate::Context;
use crate::edit::{Cursor, compute_before};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Groups;
use limpide_ir::Type::V128;
use limpide_ir::{
    Access, Address, Conversion, Function, Inst, InstId, Operand, Slot, Type, VectorOp,
};

/// A larger slot is an array, which stays in memory in any case.
const MAX_SLOT: u64 = 128;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.slots.is_empty()
        || !has_vectors(func)
        || VectorOp::Splat(Type::I8).cost(cx.module.target).is_none()
    {
        return false;
    }
    let is_vector = vector_slots(func);
    let mut changed = false;
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(id) = cursor.next(func) {
            if rewrite(func, id, &is_vector).is_some() {
                cx.rule("lane-of-vector", func.loc(id));
                changed = true;
            }
        }
    }
    changed
}

fn in_slot(address: Address) -> Option<(Slot, i32)> {
    let Address {
        base: Operand::Slot(slot, 0),
        offset,
    } = address.normalized()
    else {
        return None;
    };
    Some((slot, offset))
}

/// The slots that are accessed as vectors, or copied to or from one that is, and whose address goes nowhere else.
fn vector_slots(func: &Function) -> IndexVec<Slot, bool> {
    let mut is_suitable: IndexVec<Slot, bool> = func
        .slots
        .iter()
        .map(|slot| slot.size <= MAX_SLOT && slot.size.is_multiple_of(16))
        .collect();
    let (mut pending, mut copies) = (Vec::new(), Vec::new());
    for id in func.all_insts() {
        let mut expose = |&operand: &Operand| {
            if let Operand::Slot(slot, _) = operand {
                is_suitable[slot] = false;
            }
        };
        match func[id] {
            Inst::Load {
                address, access, ..
            }
            | Inst::Store {
                address, access, ..
            } if !access.volatile => {
                pending.extend(
                    in_slot(address)
                        .filter(|_| access.ty == V128)
                        .map(|place| place.0),
                );
                if let Inst::Store { value, .. } = &func[id] {
                    expose(value);
                }
            }
            Inst::CopyMemory {
                to: Operand::Slot(to, _),
                from: Operand::Slot(from, _),
                volatile: false,
                ..
            } => {
                copies.extend([(to, from), (from, to)]);
            }
            Inst::CopyMemory {
                volatile: false, ..
            }
            | Inst::FillMemory {
                volatile: false, ..
            } => {}
            ref inst => inst.for_each_operand(expose),
        }
    }
    let mut neighbours = Groups::default();
    neighbours.fill(func.slots.len(), copies.iter().copied());
    let mut is_vector = index_vec![false; func.slots.len()];
    while let Some(slot) = pending.pop() {
        if is_suitable[slot] && !std::mem::replace(&mut is_vector[slot], true) {
            pending.extend(&neighbours[slot]);
        }
    }
    is_vector
}

fn rewrite(func: &mut Function, id: InstId, is_vector: &IndexVec<Slot, bool>) -> Option<()> {
    // The vector that holds `size` bytes at an address, and how many such pieces come before them.
    let locate = |address: Address, size: u64| {
        let (slot, offset) = in_slot(address).filter(|place| is_vector[place.0])?;
        let is_inside = u64::try_from(offset).is_ok_and(|offset| {
            offset.is_multiple_of(size.min(16)) && offset + size <= func.slots[slot].size
        });
        is_inside.then(|| {
            (
                Address {
                    base: Operand::Slot(slot, 0),
                    offset: offset & !15,
                },
                (offset as u64 % 16 / size.min(16)) as u8,
            )
        })
    };
    let access = Access::plain(V128);
    func[id] = match func[id] {
        Inst::Load {
            dst,
            address,
            access: Access { ty, signed, .. },
        } if ty != V128 => {
            let (address, index) = locate(address, ty.bytes().into())?;
            let (whole, to) = (
                compute_before(func, id, V128, |dst| Inst::Load {
                    dst,
                    address,
                    access,
                }),
                func.type_of(dst),
            );
            let extract = |dst| operation(dst, VectorOp::Extract(ty, index), &[whole]);
            let op = if signed {
                Conversion::SignExtend
            } else {
                Conversion::ZeroExtend
            };
            if to == ty {
                extract(dst)
            } else {
                Inst::Convert {
                    dst,
                    op,
                    from: ty,
                    to,
                    value: compute_before(func, id, ty.widened(), extract),
                }
            }
        }
        Inst::Store {
            address,
            mut value,
            access: Access { ty, .. },
        } if ty != V128 => {
            let (address, index) = locate(address, ty.bytes().into())?;
            value = match value {
                Operand::Int(value) => Operand::int(ty, value),
                Operand::Var(var) if func.type_of(var) == ty.widened() => value,
                Operand::Var(_) | Operand::Global(..) | Operand::Slot(..) if ty < Type::I64 => {
                    compute_before(func, id, Type::I32, |dst| Inst::Convert {
                        dst,
                        op: Conversion::Truncate,
                        from: Type::I64,
                        to: Type::I32,
                        value,
                    })
                }
                _ => value,
            };
            let old = compute_before(func, id, V128, |dst| Inst::Load {
                dst,
                address,
                access,
            });
            let value = compute_before(func, id, V128, |dst| {
                operation(dst, VectorOp::Insert(ty, index), &[old, value])
            });
            Inst::Store {
                address,
                value,
                access,
            }
        }
        Inst::FillMemory { to, byte, size, .. } if size > 0 && size.is_multiple_of(16) => {
            let (address, _) = locate(to.into(), size)?;
            let value = compute_before(func, id, V128, |dst| {
                operation(dst, VectorOp::Constant([byte; 16]), &[])
            });
            for offset in (16..size as i32).step_by(16) {
                func.insert_before(
                    id,
                    Inst::Store {
                        address: Address {
                            offset: address.offset + offset,
                            ..address
                        },
                        value,
                        access,
                    },
                );
            }
            Inst::Store {
                address,
                value,
                access,
            }
        }
        _ => return None,
    };
    Some(())
}
