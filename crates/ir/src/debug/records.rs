//! Debug records: what the source does at each place in a function's code.
//!
//! ```text
//! int y = x + 1;            // statement
//!                           // y = x + 1
//! return x * 2;             // statement
//!                           t1 = x << 1
//! ```
//!
//! Records are no instructions. They hang in a side table, each *before* an instruction, so no pass sees one by
//! accident and `-g` cannot change the code. The records of one instruction are a linked list, so all of them pass to
//! a neighbour in constant time when the instruction goes.

use super::{Binding, Home, LabelId, Piece, Value};
use crate::{Block, Inst, InstId, Operand, Slot, Var};
use index_vec::{IndexVec, define_index_type, index_vec};
use limpide_source::Loc;
use serde::{Deserialize, Serialize};
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

define_index_type! {
    /// One body of a source function: the function's own, or an inlined call.
    pub struct Instance = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
define_index_type! {
    pub struct RecordId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
limpide_source::serialize_indices!(Instance, RecordId);

impl Instance {
    pub const OWN: Instance = Instance::from_raw_unchecked(0);
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InstanceData {
    /// An index into [`super::DebugInfo::functions`].
    pub function: u32,
    /// Where it was called, in an instance with a lower number. Only [`Instance::OWN`] has none.
    pub call: Option<Position>,
    /// For each of the function's scopes, the index of the one around it. The body's is its own.
    pub scope_parents: Arc<[u32]>,
}

/// A lexical scope in one body of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ScopeRef {
    pub instance: Instance,
    /// An index into [`super::Function::scopes`].
    pub index: u32,
}

impl ScopeRef {
    pub const BODY: ScopeRef = ScopeRef {
        instance: Instance::OWN,
        index: 0,
    };
}

/// Where in the source some code comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub at: Loc,
    /// There is none without `-g`, or for code that a pass made up.
    pub scope: Option<ScopeRef>,
}

impl From<Loc> for Position {
    #[inline]
    fn from(at: Loc) -> Position {
        Position { at, scope: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Record {
    /// A statement begins here, so a debugger may stop and show variables.
    Statement(Position),
    Label(Instance, LabelId),
    Bind(Binding),
    LostStore(LostStore),
}

/// The source writes memory here, but the code does not. A variable that lies there is out of date.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LostStore {
    pub base: Operand,
    /// They count from `base`.
    pub bytes: Range<i64>,
}

impl LostStore {
    /// What an instruction writes, if it is one of those that only write memory.
    pub fn of(inst: &Inst) -> Option<LostStore> {
        match *inst {
            Inst::Store {
                address, access, ..
            } => {
                let start = i64::from(address.offset);
                Some(LostStore {
                    base: address.base,
                    bytes: start..start + i64::from(access.ty.bytes()),
                })
            }
            Inst::CopyMemory { to, size, .. } | Inst::FillMemory { to, size, .. } => {
                Some(LostStore {
                    base: to,
                    bytes: 0..size.min(u32::MAX.into()) as i64,
                })
            }
            _ => None,
        }
    }
}

impl Record {
    pub fn bind(piece: Piece, value: Value) -> Record {
        Record::Bind(Binding { piece, value })
    }

    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(&Operand)) {
        match self {
            Record::Statement(_) | Record::Label(..) => {}
            Record::Bind(binding) => binding.value.for_each_operand(visit),
            Record::LostStore(store) => visit(&store.base),
        }
    }

    #[inline]
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        match self {
            Record::Statement(_) | Record::Label(..) => {}
            Record::Bind(binding) => binding.value.for_each_operand_mut(visit),
            Record::LostStore(store) => visit(&mut store.base),
        }
    }

    /// Visits every instance that it names.
    pub fn for_each_instance_mut(&mut self, mut visit: impl FnMut(&mut Instance)) {
        match self {
            Record::Statement(position) => {
                if let Some(scope) = &mut position.scope {
                    visit(&mut scope.instance);
                }
            }
            Record::Label(instance, _) => visit(instance),
            Record::Bind(binding) => {
                visit(&mut binding.piece.variable.instance);
                if let Value::AddressOf(variable, _) = &mut binding.value {
                    visit(&mut variable.instance);
                }
            }
            Record::LostStore(_) => {}
        }
    }
}

/// Some bytes of a slot are about to be held by a variable.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Promotion {
    pub slot: Slot,
    pub bytes: Range<u32>,
    pub var: Var,
}

/// What passes have done that the bindings do not reflect yet. Catching up once is cheaper than after every edit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Backlog {
    /// In the order of their removal. They can still be read.
    pub removed: Vec<InstId>,
    /// Instructions outside the code, which tell what their results stood for.
    pub explanations: Vec<Inst>,
    pub promotions: Vec<Promotion>,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.explanations.is_empty() && self.promotions.is_empty()
    }
}

const NO_RECORD: RecordId = RecordId::from_raw_unchecked(u32::MAX);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct RecordList {
    first: RecordId,
    last: RecordId,
}

impl Default for RecordList {
    fn default() -> RecordList {
        RecordList {
            first: NO_RECORD,
            last: NO_RECORD,
        }
    }
}

impl RecordList {
    #[inline]
    pub fn first(self) -> Option<RecordId> {
        (self.first != NO_RECORD).then_some(self.first)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct RecordNode {
    record: Record,
    next: RecordId,
}

/// What the side table holds for each instruction.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct InstRecords {
    pub scope: Option<ScopeRef>,
    pub before: RecordList,
}

/// The side table of one function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Records {
    #[serde(with = "limpide_source::indexed")]
    pub instances: IndexVec<Instance, InstanceData>,
    pub homes: Vec<Home>,
    pub backlog: Backlog,
    #[serde(with = "limpide_source::indexed")]
    pub(super) of_inst: IndexVec<InstId, InstRecords>,
    /// The records after the last instruction of an unfinished block. It may be shorter than the table of blocks.
    #[serde(with = "limpide_source::indexed")]
    at_end: IndexVec<Block, RecordList>,
    #[serde(with = "limpide_source::indexed")]
    nodes: IndexVec<RecordId, RecordNode>,
}

impl Records {
    /// For a function without instructions, which has this index in [`super::DebugInfo::functions`].
    pub fn new(function: u32) -> Records {
        let own = InstanceData {
            function,
            call: None,
            scope_parents: Arc::new([ScopeRef::BODY.index]),
        };
        Records {
            instances: index_vec![own],
            homes: Vec::new(),
            backlog: Backlog::default(),
            of_inst: IndexVec::new(),
            at_end: IndexVec::new(),
            nodes: IndexVec::new(),
        }
    }

    /// The scope around a scope. For the body of an inlined function, that is the scope of the call.
    pub fn parent(&self, scope: ScopeRef) -> Option<ScopeRef> {
        let instance = &self.instances[scope.instance];
        if scope.index == ScopeRef::BODY.index {
            return instance.call?.scope;
        }
        let index = instance.scope_parents[scope.index as usize];
        Some(ScopeRef { index, ..scope })
    }

    /// The records before an instruction, in order.
    #[inline]
    pub fn ids_before(&self, id: InstId) -> impl Iterator<Item = RecordId> + '_ {
        std::iter::successors(self.first_before(id), |&record| self.next(record))
    }

    #[inline]
    pub fn first_before(&self, id: InstId) -> Option<RecordId> {
        self.of_inst[id].before.first()
    }

    #[inline]
    pub fn next(&self, id: RecordId) -> Option<RecordId> {
        Some(self.nodes[id].next).filter(|&next| next != NO_RECORD)
    }

    /// Every record that was ever added, also those that are no longer in the code.
    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Record> {
        self.nodes.iter_mut().map(|node| &mut node.record)
    }

    /// Changes the records before an instruction, and keeps those for which `edit` is true.
    #[inline]
    pub fn edit(&mut self, id: InstId, mut edit: impl FnMut(&mut Record) -> bool) {
        let mut next = self.first_before(id);
        let mut kept = RecordList::default();
        while let Some(record) = next {
            next = self.next(record);
            if edit(&mut self[record]) {
                let single = RecordList {
                    first: record,
                    last: record,
                };
                kept = self.concatenate(kept, single);
            }
        }
        if kept.first().is_some() {
            self.nodes[kept.last].next = NO_RECORD;
        }
        self.of_inst[id].before = kept;
    }

    #[inline]
    pub(super) fn list_of(&mut self, record: Record) -> RecordList {
        let id = self.nodes.push(RecordNode {
            record,
            next: NO_RECORD,
        });
        RecordList {
            first: id,
            last: id,
        }
    }

    /// Empties `records` into a new list.
    #[inline]
    pub(super) fn list_of_all(&mut self, records: &mut Vec<Record>) -> RecordList {
        let mut list = RecordList::default();
        if !records.is_empty() {
            for record in records.drain(..) {
                let single = self.list_of(record);
                list = self.concatenate(list, single);
            }
        }
        list
    }

    /// Makes room for as many records as `other` has, and for `inst_count` instructions.
    pub(super) fn reserve_like(&mut self, other: &Records, inst_count: usize) {
        self.nodes.reserve(other.nodes.len());
        self.of_inst.reserve(inst_count);
    }

    #[inline]
    fn concatenate(&mut self, front: RecordList, back: RecordList) -> RecordList {
        if front.first().is_none() {
            return back;
        }
        if back.first().is_none() {
            return front;
        }
        self.nodes[front.last].next = back.first;
        RecordList {
            first: front.first,
            last: back.last,
        }
    }

    #[inline]
    pub(super) fn take_before(&mut self, id: InstId) -> RecordList {
        std::mem::take(&mut self.of_inst[id].before)
    }

    #[inline]
    pub(super) fn take_at_end(&mut self, block: Block) -> RecordList {
        self.at_end
            .get_mut(block)
            .map(std::mem::take)
            .unwrap_or_default()
    }

    /// Puts a list ahead of the records of an instruction.
    #[inline]
    pub(super) fn put_first(&mut self, id: InstId, list: RecordList) {
        self.of_inst[id].before = self.concatenate(list, self.of_inst[id].before);
    }

    /// Puts a list between an instruction and its records.
    #[inline]
    pub(super) fn put_last(&mut self, id: InstId, list: RecordList) {
        self.of_inst[id].before = self.concatenate(self.of_inst[id].before, list);
    }

    /// Puts two lists after the last instruction of a block, which has none there.
    pub(super) fn put_at_end(&mut self, block: Block, front: RecordList, back: RecordList) {
        if block >= self.at_end.len() {
            self.at_end.resize(block.index() + 1, RecordList::default());
        }
        self.at_end[block] = self.concatenate(front, back);
    }
}

impl Index<RecordId> for Records {
    type Output = Record;

    #[inline]
    fn index(&self, id: RecordId) -> &Record {
        &self.nodes[id].record
    }
}

impl IndexMut<RecordId> for Records {
    #[inline]
    fn index_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.nodes[id].record
    }
}
