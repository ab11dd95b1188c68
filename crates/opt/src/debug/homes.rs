//! Homes: a local that lives in one variable or slot needs no bindings, until a pass takes that place away.
//!
//! ```text
//! home of s: slot &s        home of s.a: variable a         a.1 = 1
//! store &s, 1          →    a = 1                      →    // s.a = a.1
//!                 split-slots                     SSA construction
//! ```

use super::rewrite_records;
use index_vec::IndexVec;
use limpide_ir::debug::{Home, HomePlace, Piece, Promotion, Record, Value};
use limpide_ir::{Address, Function, InstId, Operand, Slot, Var};
use std::ops::Range;

/// A home in a slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SlotHome {
    pub slot: Slot,
    pub offset: i32,
    pub piece: Piece,
}

impl SlotHome {
    /// The part of the piece that lies in some bytes of the slot.
    pub fn part(self, bytes: &Range<i64>) -> Option<Piece> {
        let offset = i64::from(self.offset);
        self.piece.part(bytes.start - offset..bytes.end - offset)
    }

    /// Where a part of the piece lies.
    pub fn memory_of(self, part: Piece) -> Value {
        let distance = (part.offset - self.piece.offset) as i32;
        Value::Memory(Operand::Slot(self.slot, 0), self.offset + distance)
    }
}

/// The homes in slots, sorted.
pub(super) struct SlotHomes(pub Vec<SlotHome>);

impl SlotHomes {
    pub fn new(homes: &[Home]) -> SlotHomes {
        let mut sorted = Vec::new();
        for &Home { piece, place } in homes {
            if let HomePlace::Slot(slot, offset) = place {
                sorted.push(SlotHome {
                    slot,
                    offset,
                    piece,
                });
            }
        }
        sorted.sort_unstable();
        sorted.dedup();
        SlotHomes(sorted)
    }

    /// The indices of the homes that share a byte with a range of a slot.
    pub fn overlapping(&self, slot: Slot, bytes: &Range<i64>) -> impl Iterator<Item = usize> {
        let starts_before = |home: &SlotHome, at: i64| (home.slot, home.offset.into()) < (slot, at);
        let end = self
            .0
            .partition_point(|home| starts_before(home, bytes.end));
        let overlaps = move |&index: &usize| {
            let home = self.0[index];
            home.slot == slot && home.part(bytes).is_some()
        };
        (0..end).rev().take_while(overlaps)
    }
}

/// Moves homes into the variables that replace their slots, and drops the homes in the slots that are no longer used.
/// The records that name such a slot come before the instructions `naming_them`.
pub(super) fn leave_unused_slots(
    func: &mut Function,
    promotions: &[Promotion],
    is_used: &IndexVec<Slot, bool>,
    naming_them: &[InstId],
) {
    let is_unused = |operand| matches!(operand, Operand::Slot(slot, _) if !is_used[slot]);
    let homes = &mut func.debug.as_mut().expect("it has records").homes;
    let in_slots = SlotHomes::new(homes);
    homes.retain(|home| !is_unused(home.place.operand()));
    for promotion in promotions {
        let bytes = i64::from(promotion.bytes.start)..i64::from(promotion.bytes.end);
        for index in in_slots.overlapping(promotion.slot, &bytes) {
            let home = in_slots.0[index];
            // A piece is the low bytes of its variable.
            let starts_with_it = home.piece.size > 0 && i64::from(home.offset) <= bytes.start;
            if starts_with_it && let Some(piece) = home.part(&bytes) {
                let place = HomePlace::Var(promotion.var);
                homes.push(Home { piece, place });
            }
        }
    }
    for &id in naming_them {
        rewrite_records(func, id, |record, out| match record {
            Record::Bind(binding) if binding.value.has_operand(is_unused) => {
                let value = pointer_into(&in_slots, &binding.value).unwrap_or(Value::Unknown);
                out.push(Record::bind(binding.piece, value));
            }
            Record::LostStore(store)
                if let Operand::Slot(slot, _) = store.base
                    && !is_used[slot] =>
            {
                for index in in_slots.overlapping(slot, &store.bytes) {
                    let part = in_slots.0[index].part(&store.bytes);
                    out.extend(part.map(|part| Record::bind(part, Value::Unknown)));
                }
            }
            _ => out.push(record.clone()),
        });
    }
}

/// The address of a slot, as a pointer into the local that lived there.
fn pointer_into(homes: &SlotHomes, address: &Value) -> Option<Value> {
    let Value::Operand(Operand::Slot(slot, offset)) = *address else {
        return None;
    };
    let byte = i64::from(offset)..i64::from(offset) + 1;
    let index = homes.overlapping(slot, &byte).next()?;
    let home = homes.0[index];
    let within = offset - home.offset + home.piece.offset as i32;
    Some(Value::AddressOf(home.piece.variable, within))
}

/// Follows variables that move to memory. `address_of` tells where each has gone.
pub(crate) fn demote_homes(func: &mut Function, address_of: impl Fn(Var) -> Option<Address>) {
    let Some(records) = &mut func.debug else {
        return;
    };
    // A parameter is where it arrives until it has been stored.
    let mut arguments = Vec::new();
    records.homes.retain_mut(|home| match home.place {
        HomePlace::Var(var)
            if let Some(Address { base, offset }) = address_of(var)
                && let Operand::Slot(slot, _) = base =>
        {
            home.place = HomePlace::Slot(slot, offset);
            if func.params.iter().any(|param| param.var == var) {
                arguments.push(Record::bind(home.piece, Value::Operand(var.into())));
            }
            true
        }
        HomePlace::Via(var) => address_of(var).is_none(),
        _ => true,
    });
    for record in records.all_mut() {
        record.for_each_operand_mut(|operand| {
            if operand.as_var().and_then(&address_of).is_some() {
                *operand = Operand::Undefined;
            }
        });
    }
    let first = func.first(func.entry()).expect("a block is not empty");
    for record in arguments {
        func.add_record_ahead(first, record);
    }
}

/// The homes in variables, while SSA construction turns them into bindings.
#[derive(Default)]
pub(crate) struct VarHomes(IndexVec<Var, Option<Home>>);

impl VarHomes {
    /// Takes them from the function, and binds their pieces wherever the variables are assigned.
    pub fn bind_assignments(func: &mut Function) -> VarHomes {
        let mut table = VarHomes::default();
        let Some(records) = &mut func.debug else {
            return table;
        };
        records.homes.retain(|&home| {
            let Operand::Var(var) = home.place.operand() else {
                return true;
            };
            table.0.resize(func.vars.len(), None);
            table.0[var] = Some(home);
            false
        });
        if table.0.is_empty() {
            return table;
        }
        for index in 0..func.layout.len() {
            let mut next = func.first(func.layout[index]);
            while let Some(id) = next {
                next = func.next(id);
                table.bind_results(func, id);
            }
        }
        let first = func.first(func.entry()).expect("a block is not empty");
        for index in 0..func.params.len() {
            let var = func.params[index].var;
            if let Some(record) = table.binding(var, var) {
                func.add_record_ahead(first, record);
            }
        }
        table
    }

    #[inline]
    fn bind_results(&self, func: &mut Function, id: InstId) {
        let mut bindings = Vec::new();
        func[id].for_each_result(|&var| bindings.extend(self.binding(var, var)));
        for record in bindings {
            func.add_record_after(id, record);
        }
    }

    /// If a piece lives in `variable`, the record that binds it to a version of that variable.
    #[inline]
    pub fn binding(&self, variable: Var, version: Var) -> Option<Record> {
        let home = (*self.0.get(variable)?)?;
        let value = match home.place {
            HomePlace::Via(_) => Value::Memory(version.into(), 0),
            _ => Value::Operand(version.into()),
        };
        Some(Record::bind(home.piece, value))
    }
}
