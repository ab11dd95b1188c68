//! Demotion: moves variables to memory, the opposite of SROA.
//!
//! ```text
//! v = v + 1     →     t1 = load &s + 8
//!                     t2 = t1 + 1
//!                     store &s + 8, t2
//! ```
//!
//! The loads and stores are ordinary, so later passes still keep a value in a register over short distances.

use crate::debug;
use crate::edit::{self, Cursor};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{Access, Address, Block, Function, Inst, InstId, Operand, Var};

/// The variables share one slot, which is larger than any that `split-slots` would turn into variables again.
const SMALLEST_SLOT: u64 = 256;

/// The first variables get the lowest offsets, which take the least code to reach.
pub(super) fn demote(func: &mut Function, variables: &[Var]) {
    let addresses = assign_addresses(func, variables);
    debug::demote_homes(func, |var| addresses[var]);
    let blocks = func.layout.clone();
    let mut demoter = Demoter { func, addresses };
    for &block in &blocks {
        demoter.demote_in(block);
    }
    for &block in &blocks {
        demoter.load_phi_inputs(block);
    }
    demoter.store_parameters();
}

fn assign_addresses(func: &mut Function, variables: &[Var]) -> IndexVec<Var, Option<Address>> {
    let slot = func.new_slot(SMALLEST_SLOT, 1, None);
    let mut addresses: IndexVec<Var, Option<Address>> = index_vec![None; func.vars.len()];
    let mut end: u32 = 0;
    for &variable in variables {
        let bytes = func.type_of(variable).bytes();
        let offset = end.next_multiple_of(bytes);
        addresses[variable] = Some(Address {
            base: Operand::Slot(slot, 0),
            offset: offset as i32,
        });
        end = offset + bytes;
        func.slots[slot].align = func.slots[slot].align.max(bytes);
    }
    func.slots[slot].size = SMALLEST_SLOT.max(end.into());
    addresses
}

struct Demoter<'a> {
    func: &'a mut Function,
    /// Of each demoted variable. The temporaries that demotion makes have no entry.
    addresses: IndexVec<Var, Option<Address>>,
}

impl Demoter<'_> {
    fn address_of(&self, var: Var) -> Option<Address> {
        self.addresses.get(var).copied().flatten()
    }

    /// Rewrites all of a block but the inputs of its phis.
    fn demote_in(&mut self, block: Block) {
        let first_after_phis = edit::after_phis(self.func, block);
        let mut cursor = Cursor::new(self.func, block);
        while let Some(id) = cursor.next(self.func) {
            let mut inst = std::mem::replace(&mut self.func[id], Inst::Unreachable);
            let is_phi = inst.is_phi();
            if !is_phi {
                inst.for_each_operand_mut(|operand| *operand = self.load_before(*operand, id));
            }
            inst.for_each_result_mut(|dst| {
                let Some(address) = self.address_of(*dst) else {
                    return;
                };
                *dst = self.func.new_temp(self.func.type_of(*dst));
                let store = self.store(address, *dst);
                if is_phi {
                    self.func.insert_before(first_after_phis, store);
                } else {
                    self.func.insert_after(id, store);
                }
            });
            self.func[id] = inst;
        }
    }

    /// Gives the operand itself, unless it is demoted and has to be loaded for `reader`.
    fn load_before(&mut self, operand: Operand, reader: InstId) -> Operand {
        let Operand::Var(var) = operand else {
            return operand;
        };
        let Some(address) = self.address_of(var) else {
            return operand;
        };
        let ty = self.func.type_of(var);
        edit::compute_before(self.func, reader, ty, |dst| Inst::Load {
            dst,
            address,
            access: Access::plain(ty),
        })
    }

    fn store(&self, address: Address, var: Var) -> Inst {
        Inst::Store {
            address,
            value: var.into(),
            access: Access::plain(self.func.type_of(var)),
        }
    }

    /// A phi reads each input at the end of a predecessor.
    fn load_phi_inputs(&mut self, block: Block) {
        let mut cursor = Cursor::new(self.func, block);
        while let Some(id) = cursor.next(self.func)
            && let Inst::Phi { dst, inputs } = &mut self.func[id]
        {
            let dst = *dst;
            let mut inputs = std::mem::take(inputs);
            for (source, value) in &mut inputs {
                *value = self.load_before(*value, self.func.terminator(*source));
            }
            self.func[id] = Inst::Phi { dst, inputs };
        }
    }

    fn store_parameters(&mut self) {
        let first = edit::after_phis(self.func, self.func.entry());
        for index in 0..self.func.params.len() {
            let var = self.func.params[index].var;
            if let Some(address) = self.address_of(var) {
                let store = self.store(address, var);
                self.func.insert_before(first, store);
            }
        }
    }
}
