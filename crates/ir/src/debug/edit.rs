//! Reading and editing a function's records, and keeping them at their place in the program when its code changes.
//!
//! Without records, every method here does nothing.

use super::records::InstRecords;
use super::{LostStore, Position, Promotion, Record, ScopeRef};
use crate::{Block, Function, Inst, InstId, Operand, Slot, Var};
use std::ops::Range;

impl Function {
    /// The source position of an instruction, with its scope.
    #[inline]
    pub fn position(&self, id: InstId) -> Position {
        Position {
            at: self.loc(id),
            scope: self.debug.as_ref().and_then(|it| it.of_inst[id].scope),
        }
    }

    pub fn set_position(&mut self, id: InstId, position: Position) {
        self.set_loc(id, position.at);
        if let Some(records) = &mut self.debug {
            records.of_inst[id].scope = position.scope;
        }
    }

    /// In the order of the program. A phi has none.
    #[inline]
    pub fn records_before(&self, id: InstId) -> impl Iterator<Item = &Record> {
        let records = self.debug.as_deref();
        let mut upcoming = records.and_then(|records| records.first_before(id));
        std::iter::from_fn(move || {
            let record = upcoming?;
            upcoming = records?.next(record);
            Some(&records?[record])
        })
    }

    /// Changes the records before an instruction, and keeps those for which `edit` is true.
    #[inline]
    pub fn edit_records(&mut self, id: InstId, edit: impl FnMut(&mut Record) -> bool) {
        if let Some(records) = &mut self.debug {
            records.edit(id, edit);
        }
    }

    /// Adds a record between an instruction, which is no phi, and the records that it has.
    pub fn add_record_before(&mut self, id: InstId, record: Record) {
        if let Some(records) = &mut self.debug {
            let list = records.list_of(record);
            records.put_last(id, list);
        }
    }

    /// Adds a record right after an instruction that is no terminator, or after the last phi if it is one.
    pub fn add_record_after(&mut self, id: InstId, record: Record) {
        self.add_record_ahead(self.next(id).expect("a terminator follows"), record);
    }

    /// Adds a record ahead of those that an instruction has. For a phi, that is at the start of its block.
    pub fn add_record_ahead(&mut self, mut id: InstId, record: Record) {
        while self[id].is_phi() {
            id = self.next(id).expect("a terminator follows");
        }
        if let Some(records) = &mut self.debug {
            let list = records.list_of(record);
            records.put_first(id, list);
        }
    }

    /// Adds a record to an unfinished block. The next instruction that is appended gets it.
    pub fn add_record_at_end(&mut self, block: Block, record: Record) {
        if let Some(records) = &mut self.debug {
            let earlier = records.take_at_end(block);
            let list = records.list_of(record);
            records.put_at_end(block, earlier, list);
        }
    }

    /// Gives the copy of an instruction the records of its original.
    #[inline]
    pub fn copy_records(&mut self, original: InstId, copy: InstId) {
        let Some(records) = &mut self.debug else {
            return;
        };
        let mut next = records.first_before(original);
        while let Some(id) = next {
            next = records.next(id);
            let list = records.list_of(records[id].clone());
            records.put_last(copy, list);
        }
    }

    /// Says what a variable that is no longer assigned stood for. The instruction does not join the code.
    #[inline]
    pub fn explain(&mut self, definition: Inst) {
        if let Some(records) = &mut self.debug {
            records.backlog.explanations.push(definition);
        }
    }

    /// Says that a variable no longer has the value that bindings take it for.
    #[inline]
    pub fn forget_value(&mut self, var: Var) {
        self.explain(Inst::Copy {
            dst: var,
            value: Operand::Undefined,
        });
    }

    /// Says that `var` holds these bytes of a slot from the next SSA repair on.
    #[inline]
    pub fn move_home(&mut self, slot: Slot, bytes: Range<u32>, var: Var) {
        if let Some(records) = &mut self.debug {
            let promotion = Promotion { slot, bytes, var };
            records.backlog.promotions.push(promotion);
        }
    }

    /// Makes room in the side table for the newest instruction.
    #[inline]
    pub(crate) fn note_new_inst(&mut self, scope: Option<ScopeRef>) {
        if let Some(records) = &mut self.debug {
            records.of_inst.push(InstRecords {
                scope,
                before: Default::default(),
            });
        }
    }

    /// An instruction that has just been put somewhere takes the records that now follow it, and so comes after them.
    pub(crate) fn take_following_records(&mut self, id: InstId) {
        if self[id].is_phi() {
            return;
        }
        let block = self.block_of(id).expect("it is in a block");
        let next = self.next(id);
        if let Some(records) = &mut self.debug {
            let list = match next {
                Some(next) => records.take_before(next),
                None => records.take_at_end(block),
            };
            records.put_first(id, list);
        }
    }

    /// An instruction that is about to leave its place hands its records to what follows it.
    pub(crate) fn leave_records_behind(&mut self, id: InstId) {
        let Some(block) = self.block_of(id) else {
            return;
        };
        let next = self.next(id);
        let Some(records) = &mut self.debug else {
            return;
        };
        let list = records.take_before(id);
        match next {
            Some(next) => records.put_first(next, list),
            None => {
                let later = records.take_at_end(block);
                records.put_at_end(block, list, later);
            }
        }
    }

    /// If an instruction that is about to leave its place is a store, notes that memory is out of date from there on.
    pub(crate) fn note_lost_store(&mut self, id: InstId) {
        if let Some(store) = LostStore::of(&self[id])
            && !matches!(store.base, Operand::Global(..))
        {
            self.add_record_before(id, Record::LostStore(store));
        }
    }
}
