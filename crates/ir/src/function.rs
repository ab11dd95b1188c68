//! A function: variables, slots, and blocks of instructions.
//!
//! Instructions live in one array and are chained into their blocks by index, so an [`InstId`] survives any edit and
//! a block costs no allocation. Predecessors, definitions and uses are not stored: analyses derive them.

use crate::debug::{Position, Records};
use crate::{FunctionProfile, GlobalId, Inst, PassMode, Scope, Scopes, Settings, Type};
use index_vec::{IndexVec, define_index_type};
use limpide_source::{Loc, Symbol};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};

define_index_type! {
    /// A scalar variable or temporary. It has no address.
    pub struct Var = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
define_index_type! {
    /// Room in the stack frame.
    pub struct Slot = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
define_index_type! {
    /// A basic block.
    pub struct Block = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
define_index_type! {
    /// An instruction's place in its function.
    pub struct InstId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
limpide_source::serialize_indices!(Var, Slot, Block, InstId);

const NO_INST: InstId = InstId::from_raw_unchecked(u32::MAX);
const NO_BLOCK: Block = Block::from_raw_unchecked(u32::MAX);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct VarData {
    pub ty: Type,
    /// The source's name, which several variables may share. Temporaries have none.
    pub name: Option<Symbol>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SlotData {
    pub size: u64,
    pub align: u32,
    pub name: Option<Symbol>,
    /// Where the source declares it, if it does.
    pub at: Loc,
    /// It is alive while the function is in this scope.
    pub scope: Scope,
    pub contents: SlotContents,
}

/// What the stack protector needs to know of a slot, from the least likely to overflow to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SlotContents {
    #[default]
    Plain,
    /// No array, but the source takes its address.
    Addressed,
    /// It is or holds an array, of anything but characters.
    Array,
    /// It is or holds an array of fewer characters than [`crate::Protections::smallest_buffer`].
    SmallBuffer,
    /// It is or holds a longer one.
    Buffer,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Param {
    pub var: Var,
    pub pass: PassMode,
    /// What is written during the call and reached through this pointer is reached through no other.
    pub restrict: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct BlockData {
    /// The source's label.
    pub name: Option<Symbol>,
    first: InstId,
    last: InstId,
}

/// An instruction, and its place in the chain of its block.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct InstNode {
    pub inst: Inst,
    pub at: Loc,
    block: Block,
    previous: InstId,
    next: InstId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    /// Holds the name, linkage and attributes.
    pub global: GlobalId,
    pub at: Loc,
    pub params: Vec<Param>,
    pub results: SmallVec<[Type; 4]>,
    pub variadic: bool,
    pub abi: crate::Abi,
    pub is_ssa: bool,
    /// It calls `setjmp` or the like, so a call may return again after later code has run. Its locals are in
    /// slots, which must stay slots, and its spills stay unshared. It is never inlined.
    pub calls_setjmp: bool,
    pub settings: Settings,
    /// Only with `-fprofile-use`.
    pub profile: Option<FunctionProfile>,
    pub scopes: Scopes,
    #[serde(with = "limpide_source::indexed")]
    pub vars: IndexVec<Var, VarData>,
    /// Only while views watch: see [`crate::text::pin_names`].
    #[serde(skip)]
    pub pinned_names: Option<Box<crate::text::VarNames>>,
    #[serde(with = "limpide_source::indexed")]
    pub slots: IndexVec<Slot, SlotData>,
    #[serde(with = "limpide_source::indexed")]
    pub blocks: IndexVec<Block, BlockData>,
    /// The blocks that exist, in order. The first is the entry, which has no predecessor.
    pub layout: Vec<Block>,
    /// Only with `-g`. It must be there before the first instruction is.
    pub debug: Option<Box<Records>>,
    #[serde(with = "limpide_source::indexed")]
    pub(crate) insts: IndexVec<InstId, InstNode>,
}

#[inline]
fn link(id: InstId) -> Option<InstId> {
    (id != NO_INST).then_some(id)
}

impl Function {
    pub fn new(global: GlobalId, at: Loc) -> Function {
        Function {
            global,
            at,
            params: Vec::new(),
            results: SmallVec::new(),
            variadic: false,
            abi: crate::Abi::Standard,
            is_ssa: false,
            calls_setjmp: false,
            settings: Settings::default(),
            profile: None,
            scopes: Scopes::default(),
            vars: IndexVec::new(),
            pinned_names: None,
            slots: IndexVec::new(),
            blocks: IndexVec::new(),
            layout: Vec::new(),
            debug: None,
            insts: IndexVec::new(),
        }
    }

    /// Becomes a new, empty function, but keeps its memory and its settings.
    pub fn reset(&mut self, global: GlobalId, at: Loc) {
        self.global = global;
        self.at = at;
        self.variadic = false;
        self.abi = crate::Abi::Standard;
        self.is_ssa = false;
        self.calls_setjmp = false;
        self.profile = None;
        self.params.clear();
        self.results.clear();
        self.scopes.clear();
        self.vars.clear();
        self.pinned_names = None;
        self.slots.clear();
        self.blocks.clear();
        self.layout.clear();
        self.debug = None;
        self.insts.clear();
    }

    #[inline]
    pub fn new_var(&mut self, ty: Type, name: Option<Symbol>) -> Var {
        self.vars.push(VarData { ty, name })
    }

    #[inline]
    pub fn new_temp(&mut self, ty: Type) -> Var {
        self.new_var(ty, None)
    }

    /// A slot that is alive throughout the function.
    pub fn new_slot(&mut self, size: u64, align: u32, name: Option<Symbol>) -> Slot {
        self.slots.push(SlotData {
            size,
            align,
            name,
            at: Loc::NONE,
            scope: Scope::OUTERMOST,
            contents: SlotContents::Plain,
        })
    }

    /// An empty block that is not in the layout yet.
    #[inline]
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData {
            name: None,
            first: NO_INST,
            last: NO_INST,
        })
    }

    #[inline]
    pub fn type_of(&self, var: Var) -> Type {
        self.vars[var].ty
    }

    #[inline]
    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    /// One more than the highest [`InstId`], removed instructions included: the size of a side table.
    #[inline]
    pub fn inst_bound(&self) -> usize {
        self.insts.len()
    }

    /// The source position of an instruction.
    #[inline]
    pub fn loc(&self, id: InstId) -> Loc {
        self.insts[id].at
    }

    pub(crate) fn set_loc(&mut self, id: InstId, at: Loc) {
        self.insts[id].at = at;
    }

    /// The block that holds an instruction, unless the instruction has been taken out of it.
    #[inline]
    pub fn block_of(&self, id: InstId) -> Option<Block> {
        Some(self.insts[id].block).filter(|&block| block != NO_BLOCK)
    }

    #[inline]
    pub fn first(&self, block: Block) -> Option<InstId> {
        link(self.blocks[block].first)
    }

    #[inline]
    pub fn last(&self, block: Block) -> Option<InstId> {
        link(self.blocks[block].last)
    }

    /// The next instruction in the block. To edit while walking, fetch this before changing the current one.
    #[inline]
    pub fn next(&self, id: InstId) -> Option<InstId> {
        link(self.insts[id].next)
    }

    #[inline]
    pub fn previous(&self, id: InstId) -> Option<InstId> {
        link(self.insts[id].previous)
    }

    /// The instruction that ends a finished block.
    #[inline]
    pub fn terminator(&self, block: Block) -> InstId {
        self.blocks[block].last
    }

    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = InstId> + '_ {
        std::iter::successors(self.first(block), |&id| self.next(id))
    }

    #[inline]
    pub fn insts_backwards(&self, block: Block) -> impl Iterator<Item = InstId> + '_ {
        std::iter::successors(self.last(block), |&id| self.previous(id))
    }

    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = InstId> + '_ {
        self.insts(block).take_while(|&id| self[id].is_phi())
    }

    /// Every instruction, in layout order.
    pub fn all_insts(&self) -> impl Iterator<Item = InstId> + '_ {
        self.layout.iter().flat_map(|&block| self.insts(block))
    }

    /// Visits every instruction of a block, to change it in place.
    #[inline]
    pub fn for_each_inst_mut(&mut self, block: Block, mut visit: impl FnMut(&mut Inst)) {
        let mut next = self.first(block);
        while let Some(id) = next {
            visit(&mut self.insts[id].inst);
            next = self.next(id);
        }
    }

    #[inline]
    pub fn append(&mut self, block: Block, inst: Inst, at: impl Into<Position>) -> InstId {
        let id = self.insert(block, self.blocks[block].last, NO_INST, inst, at.into());
        if self.debug.is_some() {
            self.take_following_records(id);
        }
        id
    }

    pub fn prepend(&mut self, block: Block, inst: Inst, at: impl Into<Position>) -> InstId {
        self.insert(block, NO_INST, self.blocks[block].first, inst, at.into())
    }

    /// Adds an instruction at the source position of its neighbour, and after that one's debug records.
    pub fn insert_before(&mut self, next: InstId, inst: Inst) -> InstId {
        let InstNode {
            block, previous, ..
        } = self.insts[next];
        let id = self.insert(block, previous, next, inst, self.position(next));
        if self.debug.is_some() {
            self.take_following_records(id);
        }
        id
    }

    /// Adds an instruction at the source position of its neighbour.
    pub fn insert_after(&mut self, previous: InstId, inst: Inst) -> InstId {
        let InstNode { block, next, .. } = self.insts[previous];
        let id = self.insert(block, previous, next, inst, self.position(previous));
        if self.debug.is_some() && self[id].is_terminator() {
            self.take_following_records(id);
        }
        id
    }

    /// Takes an instruction out of its block. It can still be read, and moved back in. Its debug records stay.
    #[inline]
    pub fn remove(&mut self, id: InstId) {
        if self.debug.is_some() {
            self.note_lost_store(id);
        }
        self.remove_redundant(id);
    }

    /// Like [`Function::remove`], for a store whose absence no debugger could notice.
    #[inline]
    pub fn remove_redundant(&mut self, id: InstId) {
        if let Some(records) = &mut self.debug {
            records.backlog.removed.push(id);
            self.leave_records_behind(id);
        }
        self.detach(id);
    }

    pub fn move_before(&mut self, id: InstId, next: InstId) {
        // One that was only just appended has had no place in the program, and so is as good as new.
        let is_new = self.next(id).is_none();
        if self.debug.is_some() && !is_new {
            self.vacate(id);
        }
        self.detach(id);
        self.attach(id, self.insts[next].block, self.insts[next].previous, next);
        // The records that follow a definition may name its result.
        if self.debug.is_some() && (is_new || self[id].result().is_none()) {
            self.take_following_records(id);
        }
    }

    /// A terminator takes its debug records along.
    pub fn move_to_end(&mut self, id: InstId, block: Block) {
        if self.debug.is_some() && !self[id].is_terminator() {
            self.vacate(id);
        }
        self.move_with_records(id, block);
    }

    /// Moves `first` and all that follows it in its block, with the debug records, to the end of another block.
    pub fn move_tail(&mut self, first: InstId, to: Block) {
        let mut next = Some(first);
        while let Some(id) = next {
            next = self.next(id);
            self.move_with_records(id, to);
        }
    }

    fn move_with_records(&mut self, id: InstId, block: Block) {
        self.detach(id);
        self.attach(id, block, self.blocks[block].last, NO_INST);
        if self.debug.is_some() {
            self.take_following_records(id);
        }
    }

    /// Leaves the debug records of an instruction that is about to move where they are.
    fn vacate(&mut self, id: InstId) {
        if self.block_of(id).is_some() {
            self.note_lost_store(id);
            self.leave_records_behind(id);
        }
    }

    /// Makes the phis of `block` take from the predecessor `new` what they took from `old`.
    pub fn rename_predecessor(&mut self, block: Block, old: Block, new: Block) {
        let mut next = self.first(block);
        while let Some(id) = next
            && let Inst::Phi { inputs, .. } = &mut self.insts[id].inst
        {
            if let Some(input) = inputs.iter_mut().find(|input| input.0 == old) {
                input.0 = new;
            }
            next = self.next(id);
        }
    }

    #[inline]
    fn detach(&mut self, id: InstId) {
        let InstNode {
            block,
            previous,
            next,
            ..
        } = self.insts[id];
        if block != NO_BLOCK {
            self.join(block, previous, next);
            self.insts[id].block = NO_BLOCK;
        }
    }

    /// Inlined, so that a caller builds the instruction in its place, and knows which ends of the block it touches.
    #[inline(always)]
    fn insert(
        &mut self,
        block: Block,
        previous: InstId,
        next: InstId,
        inst: Inst,
        position: Position,
    ) -> InstId {
        let id = self.insts.push(InstNode {
            inst,
            at: position.at,
            block,
            previous,
            next,
        });
        self.note_new_inst(position.scope);
        self.set_next(block, previous, id);
        self.set_previous(block, next, id);
        id
    }

    #[inline]
    fn attach(&mut self, id: InstId, block: Block, previous: InstId, next: InstId) {
        self.insts[id].block = block;
        self.join(block, previous, id);
        self.join(block, id, next);
    }

    /// Makes two instructions neighbours; either may be the block's end.
    #[inline]
    fn join(&mut self, block: Block, previous: InstId, next: InstId) {
        self.set_next(block, previous, next);
        self.set_previous(block, next, previous);
    }

    #[inline]
    fn set_next(&mut self, block: Block, id: InstId, next: InstId) {
        match link(id) {
            Some(id) => self.insts[id].next = next,
            None => self.blocks[block].first = next,
        }
    }

    #[inline]
    fn set_previous(&mut self, block: Block, id: InstId, previous: InstId) {
        match link(id) {
            Some(id) => self.insts[id].previous = previous,
            None => self.blocks[block].last = previous,
        }
    }

    /// Makes room for `count` more instructions.
    pub fn reserve(&mut self, count: usize) {
        self.insts.reserve(count);
    }
}

impl Index<InstId> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id].inst
    }
}

impl IndexMut<InstId> for Function {
    #[inline]
    fn index_mut(&mut self, id: InstId) -> &mut Inst {
        &mut self.insts[id].inst
    }
}
