//! Makes the code, and the description for a debugger, follow the locals that have moved into the guarded area.
//!
//! ```text
//! store &count, 0               store base + 32, 0
//! fill(&name)            →      t1 = base + 64
//!                               fill(t1)
//! ```

use super::frame::GuardedArea;
use super::inserter::{Inserter, WORD};
use crate::edit::{self, Cursor};
use index_vec::{IndexVec, index_vec};
use limpide_ir::debug::{self, HomePlace, Location, Record, Step, Value};
use limpide_ir::{Address, BinaryOp, Function, Inst, InstId, Operand, Scope, Slot, SlotContents};

pub struct MovedSlots {
    base: Operand,
    offsets: IndexVec<Slot, Option<i32>>,
}

impl MovedSlots {
    pub fn of(area: &GuardedArea, func: &Function) -> MovedSlots {
        let mut offsets = index_vec![None; func.slots.len()];
        for local in &area.locals {
            offsets[local.slot] = Some(local.bytes.start as i32);
        }
        MovedSlots {
            base: area.base,
            offsets,
        }
    }

    /// How far from the area's start an operand points, if it is the address of a moved slot.
    fn offset_of(&self, operand: Operand) -> Option<i64> {
        let Operand::Slot(slot, inner) = operand else {
            return None;
        };
        let start = (*self.offsets.get(slot)?)?;
        Some(i64::from(start) + i64::from(inner))
    }

    fn moved(&self, address: Address) -> Option<Address> {
        let from_base = Address {
            base: self.base,
            ..address
        };
        from_base.displaced(self.offset_of(address.base)?)
    }

    pub fn rewrite_code(&self, func: &mut Function) {
        for index in 0..func.layout.len() {
            let mut cursor = Cursor::new(func, func.layout[index]);
            while let Some(id) = cursor.next(func) {
                self.rewrite(func, id);
            }
        }
        // The old slots take no room any more.
        for (slot, offset) in func.slots.iter_mut().zip(&self.offsets) {
            if offset.is_some() {
                slot.align = 1;
                slot.scope = Scope::OUTERMOST;
                slot.contents = SlotContents::Plain;
                slot.size = 0;
            }
        }
    }

    fn rewrite(&self, func: &mut Function, id: InstId) {
        if let Inst::Load { address, .. } | Inst::Store { address, .. } = &mut func[id] {
            *address = self.moved(*address).unwrap_or(*address);
        }
        let mut offsets = Vec::new();
        func[id].for_each_operand(|&operand| offsets.extend(self.offset_of(operand)));
        if offsets.is_empty() {
            return;
        }
        // A phi reads each input at the end of its predecessor.
        let mut readers = vec![id; offsets.len()];
        if func[id].is_phi() {
            let inputs = edit::phi_inputs(func, id).iter();
            let moved = inputs.filter(|&&(_, value)| self.offset_of(value).is_some());
            readers = moved.map(|&(from, _)| func.terminator(from)).collect();
        }
        let mut addresses = Vec::new();
        for (offset, reader) in offsets.into_iter().zip(readers) {
            addresses.push(Inserter::before(func, reader).displaced(self.base, offset));
        }
        let mut addresses = addresses.into_iter();
        func[id].for_each_operand_mut(|operand| {
            if self.offset_of(*operand).is_some() {
                *operand = addresses.next().expect("each has been computed");
            }
        });
    }

    /// For unoptimized code: each old slot now holds its variable's address, which is stored before `setup_end`.
    pub fn redirect_locations(
        &self,
        func: &mut Function,
        described: &mut debug::Function,
        setup_end: InstId,
    ) {
        let in_scopes = described
            .scopes
            .iter_mut()
            .flat_map(|scope| &mut scope.variables);
        for variable in described.parameters.iter_mut().chain(in_scopes) {
            if let Location::Slot(slot) = variable.location
                && let Some(offset) = self.offset_of(Operand::Slot(slot, 0))
            {
                variable.location = Location::Indirect(slot);
                func.slots[slot].size = WORD.bytes().into();
                func.slots[slot].align = WORD.bytes();
                let mut code = Inserter::before(func, setup_end);
                let address = code.displaced(self.base, offset);
                code.store(Operand::Slot(slot, 0), 0, WORD, address);
            }
        }
    }

    /// For optimized code: the variables lie in the area from `setup_end` on.
    pub fn redirect_records(&self, func: &mut Function, setup_end: InstId) {
        let Some(records) = &mut func.debug else {
            return;
        };
        for record in records.all_mut() {
            if let Record::Bind(binding) = record {
                self.redirect_value(&mut binding.value);
            }
        }
        let mut bindings = Vec::new();
        records.homes.retain_mut(|home| {
            let HomePlace::Slot(slot, inner) = home.place else {
                return true;
            };
            let Some(offset) = self.offset_of(Operand::Slot(slot, inner)) else {
                return true;
            };
            if let Operand::Slot(area, _) = self.base {
                home.place = HomePlace::Slot(area, offset as i32);
                return true;
            }
            let place = Value::Memory(self.base, offset as i32);
            bindings.push(Record::bind(home.piece, place));
            false
        });
        for binding in bindings {
            func.add_record_before(setup_end, binding);
        }
    }

    fn redirect_value(&self, value: &mut Value) {
        match *value {
            Value::Operand(address) if let Some(offset) = self.offset_of(address) => {
                *value = Value::Computed(Box::new([
                    Step::Push(self.base),
                    Step::Push(Operand::Int(offset)),
                    Step::Binary(BinaryOp::Add, WORD),
                ]));
            }
            Value::Memory(base, offset)
                if let Some(moved) = self.moved(Address { base, offset }) =>
            {
                *value = Value::Memory(moved.base, moved.offset);
            }
            _ => {
                let mut names_moved_slot = false;
                value.for_each_operand(|&it| names_moved_slot |= self.offset_of(it).is_some());
                if names_moved_slot {
                    *value = Value::Unknown;
                }
            }
        }
    }
}
