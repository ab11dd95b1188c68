//! Demotion: moves variables to memory, the opposite of slot splitting.
//!
//!     v = v + 1     →     t1 = load &s + 8
//!                         t2 = t1 + 1
//!                         store &s + 8, t2
//!
//! The loads and stores are ordinary, so later passes still keep a value in a register over short distances.

use crate::edit::{self, Cursor};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Access, Address, Block, Function, Inst, InstId, Operand, Type, Var};

/// The variables share one slot, which is larger than any that `split-slots` would turn into variables again.
const SMALLEST_SLOT: u64 = 256;

/// The address of each demoted variable.
type Homes = IndexVec<Var, Option<Address>>;

/// The first variables get the lowest offsets, which take the least code to reach.
pub(super) fn demote(func: &mut Function, variables: &[Var]) {
    let homes = make_homes(func, variables);
    for index in 0..func.layout.len() {
        let block = func.layout[index];
        let first_after_phis = edit::after_phis(func, block);
        let mut cursor = Cursor::new(func, block);
        let mut merged = Vec::new();
        while let Some(id) = cursor.next(func) {
            let mut inst = std::mem::replace(&mut func[id], Inst::Unreachable);
            if id == first_after_phis {
                for store in merged.drain(..) {
                    func.insert_before(id, store);
                }
            }
            if inst.is_phi() {
                inst.for_each_result_mut(|dst| merged.extend(store_of(func, &homes, dst)));
            } else {
                inst.for_each_operand_mut(|operand| load_before(func, &homes, operand, id));
                inst.for_each_result_mut(|dst| {
                    if let Some(store) = store_of(func, &homes, dst) {
                        func.insert_after(id, store);
                    }
                });
            }
            func[id] = inst;
        }
    }
    for index in 0..func.layout.len() {
        load_phi_inputs(func, &homes, func.layout[index]);
    }
    store_parameters(func, &homes);
}

fn make_homes(func: &mut Function, variables: &[Var]) -> Homes {
    let slot = func.new_slot(SMALLEST_SLOT, 1, None);
    let mut homes: Homes = index_vec![None; func.vars.len()];
    let mut end: u32 = 0;
    for &variable in variables {
        let bytes = func.type_of(variable).bytes();
        let offset = end.next_multiple_of(bytes);
        homes[variable] = Some(Address {
            base: Operand::Slot(slot, 0),
            offset: offset as i32,
        });
        end = offset + bytes;
        func.slots[slot].align = func.slots[slot].align.max(bytes);
    }
    func.slots[slot].size = SMALLEST_SLOT.max(end.into());
    homes
}

/// The temporaries that demotion makes have no entry in `homes`.
fn home_of(func: &Function, homes: &Homes, var: Var) -> Option<(Address, Type)> {
    let address = (*homes.get(var)?)?;
    Some((address, func.type_of(var)))
}

fn load_before(func: &mut Function, homes: &Homes, operand: &mut Operand, reader: InstId) {
    if let Some((address, ty)) = operand.as_var().and_then(|var| home_of(func, homes, var)) {
        *operand = edit::compute_before(func, reader, ty, |dst| Inst::Load {
            dst,
            address,
            access: Access::plain(ty),
        });
    }
}

/// Replaces a demoted result by a temporary, and gives the store that has to follow.
fn store_of(func: &mut Function, homes: &Homes, dst: &mut Var) -> Option<Inst> {
    let (address, ty) = home_of(func, homes, *dst)?;
    *dst = func.new_temp(ty);
    Some(Inst::Store {
        address,
        value: (*dst).into(),
        access: Access::plain(ty),
    })
}

/// A phi reads each input at the end of a predecessor.
fn load_phi_inputs(func: &mut Function, homes: &Homes, block: Block) {
    let mut cursor = Cursor::new(func, block);
    while let Some(id) = cursor.next(func)
        && let Inst::Phi { dst, inputs } = &mut func[id]
    {
        let dst = *dst;
        let mut inputs = std::mem::take(inputs);
        for (source, value) in &mut inputs {
            load_before(func, homes, value, func.terminator(*source));
        }
        func[id] = Inst::Phi { dst, inputs };
    }
}

fn store_parameters(func: &mut Function, homes: &Homes) {
    let first = edit::after_phis(func, func.entry());
    for index in 0..func.params.len() {
        let var = func.params[index].var;
        if let Some((address, ty)) = home_of(func, homes, var) {
            func.insert_before(
                first,
                Inst::Store {
                    address,
                    value: var.into(),
                    access: Access::plain(ty),
                },
            );
        }
    }
}
