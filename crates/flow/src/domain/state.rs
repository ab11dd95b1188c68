//! The abstract state. Every list in it is short, since what is missing from one is just unknown.

use super::{AbstractValue, ObjectId, PathId, PathWitness};
use limpide_c::tree::LocalId;
use limpide_source::Loc;

/// Copying and joining states takes constant time because of these.
const MAX_VARIABLES: usize = 96;
const MAX_FACTS: usize = 24;

/// A scalar in memory whose value is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MemoryCell {
    pub object: ObjectId,
    pub offset: i64,
    pub size: u8,
    pub value: AbstractValue,
    /// Where it was stored.
    pub at: Loc,
}

/// The [parts](super::AbstractObject::parts) of an object that nothing has written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Unwritten {
    pub object: ObjectId,
    pub parts: u64,
    /// Present if that holds on only some paths.
    pub witness: Option<PathWitness>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeathCause {
    Freed,
    /// It is freed unless the pointer to this, its replacement, is null.
    Reallocated(ObjectId),
    BlockEnded,
}

/// The end of an object's lifetime.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Death {
    pub object: ObjectId,
    pub cause: DeathCause,
    pub at: Loc,
    /// The call in this function that led there, if it is in another.
    pub call: Option<Loc>,
    /// Present if it has died on only some paths.
    pub witness: Option<PathWitness>,
}

/// What is known at a point. The default is that it cannot be reached.
#[derive(Clone)]
pub struct AbstractState {
    pub is_reached: bool,
    pub path: PathId,
    /// The path at the latest call of a function that might, for all we know, never return.
    pub last_call: PathId,
    /// Every path to here has called the function itself.
    pub has_recursed: bool,
    /// The scalars that are not in memory, in the order of their ids.
    pub variables: Vec<(LocalId, AbstractValue)>,
    pub cells: Vec<MemoryCell>,
    pub unwritten: Vec<Unwritten>,
    pub deaths: Vec<Death>,
    /// The lengths of the strings at the starts of objects.
    pub lengths: Vec<(ObjectId, u64)>,
}

impl Default for AbstractState {
    fn default() -> AbstractState {
        AbstractState {
            is_reached: false,
            path: PathId::ENTRY,
            last_call: PathId::ENTRY,
            has_recursed: false,
            variables: Vec::new(),
            cells: Vec::new(),
            unwritten: Vec::new(),
            deaths: Vec::new(),
            lengths: Vec::new(),
        }
    }
}

impl AbstractState {
    /// A point that is reached, and of which nothing else is known.
    pub fn blank(path: PathId) -> AbstractState {
        AbstractState {
            is_reached: true,
            path,
            ..AbstractState::default()
        }
    }

    #[inline]
    fn position(&self, local: LocalId) -> Result<usize, usize> {
        self.variables.binary_search_by_key(&local, |entry| entry.0)
    }

    #[inline]
    pub fn find(&self, local: LocalId) -> Option<&AbstractValue> {
        Some(&self.variables[self.position(local).ok()?].1)
    }

    pub fn get(&self, local: LocalId) -> AbstractValue {
        self.find(local).copied().unwrap_or(AbstractValue::Unknown)
    }

    pub fn get_mut(&mut self, local: LocalId) -> Option<&mut AbstractValue> {
        let index = self.position(local).ok()?;
        Some(&mut self.variables[index].1)
    }

    /// Returns false if there is no room to remember the value.
    pub fn set(&mut self, local: LocalId, value: AbstractValue) -> bool {
        match self.position(local) {
            Ok(index) => self.variables[index].1 = value,
            Err(_) if matches!(value, AbstractValue::Unknown) => {}
            Err(_) if self.variables.len() >= MAX_VARIABLES => return false,
            Err(index) => self.variables.insert(index, (local, value)),
        }
        true
    }

    pub fn remove(&mut self, local: LocalId) -> AbstractValue {
        self.position(local)
            .map_or(AbstractValue::Unknown, |index| {
                self.variables.remove(index).1
            })
    }

    pub fn cell(&self, object: ObjectId, offset: i64) -> Option<&MemoryCell> {
        self.cells
            .iter()
            .find(|cell| cell.object == object && cell.offset == offset)
    }

    pub fn unwritten(&self, object: ObjectId) -> Option<Unwritten> {
        self.unwritten
            .iter()
            .copied()
            .find(|fact| fact.object == object)
    }

    pub fn death(&self, object: ObjectId) -> Option<Death> {
        self.deaths
            .iter()
            .copied()
            .find(|death| death.object == object)
    }

    pub fn length(&self, object: ObjectId) -> Option<u64> {
        let entry = self.lengths.iter().find(|entry| entry.0 == object)?;
        Some(entry.1)
    }

    pub fn add_cell(&mut self, cell: MemoryCell) {
        self.cells
            .retain(|old| old.object != cell.object || old.offset != cell.offset);
        push_recent(&mut self.cells, cell);
    }

    pub fn add_unwritten(&mut self, object: ObjectId, parts: u64) {
        push_recent(
            &mut self.unwritten,
            Unwritten {
                object,
                parts,
                witness: None,
            },
        );
    }

    pub fn add_death(&mut self, death: Death) {
        self.deaths.retain(|old| old.object != death.object);
        push_recent(&mut self.deaths, death);
    }

    pub fn add_length(&mut self, object: ObjectId, length: u64) {
        self.lengths.retain(|entry| entry.0 != object);
        push_recent(&mut self.lengths, (object, length));
    }
}

/// Adds a fact, for which the oldest may have to make room.
fn push_recent<T>(facts: &mut Vec<T>, fact: T) {
    if facts.len() == MAX_FACTS {
        facts.remove(0);
    }
    facts.push(fact);
}
