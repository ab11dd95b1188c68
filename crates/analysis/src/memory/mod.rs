//! Memory SSA: static single assignment form for memory, taken as one variable.
//!
//! ```text
//!     store p, 1              m1 = write after m0
//!     if c goto L
//!     store q, 2              m2 = write after m1
//! L:                          m3 = phi(m1, m2)
//!     x = load p              reads m3
//! ```
//!
//! Each instruction that may write or free makes a new *version* of memory, and a phi stands where different versions
//! meet. The versions that precede an access are thus the writes that it may depend on, with all other code left out.
//! Whether it does depend on one is for [`Aliases`] to say, and [`walk`] asks it that: `x` is 1 if `q` is not `p`.
//!
//! The form is kept beside the code, which must be in SSA form. Building it is linear, and each question has a budget.
//! It follows Novillo, "Memory SSA: A Unified Approach for Sparsely Representing Memory Operations" (2007), with a
//! single partition of memory.

#[cfg(test)]
mod tests;
mod walk;
mod walker;

use crate::effects::may_read;
use crate::{Aliases, Cfg, Dominators, Footprint, MemoryLocation};
use index_vec::{IndexVec, define_index_type, index_vec};
use limpide_ir::{Block, Effects, FloatMode, Function, Inst, InstId, Module};
use std::ops::Range;
pub use walk::{LastAccess, LastWrite};
pub use walker::WalkBudget;
use walker::Walker;

define_index_type! {
    /// A read, a write or a phi of memory.
    pub struct AccessId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// A state of memory, named by the write or phi that makes it.
pub type Version = AccessId;

/// Memory as the function finds it.
const INITIAL: Version = AccessId::from_raw_unchecked(0);

enum MemoryAccess {
    Initial,
    Phi {
        /// The predecessors whose last versions meet here, in `MemorySsa::phi_sources`.
        sources: Range<usize>,
        /// The last version of the block's immediate dominator, where every way to the phi starts.
        dominating: Version,
    },
    Read(InstId),
    /// It may read as well, as a call does.
    Write {
        inst: InstId,
        footprint: Footprint,
        previous: Version,
    },
}

#[derive(Clone, Copy)]
struct BlockMemory {
    on_entry: Version,
    on_exit: Version,
    /// The block's reads and writes are those from `first` up to, but without, `end`.
    first: AccessId,
    end: AccessId,
}

pub struct MemorySsa<'a> {
    pub aliases: Aliases<'a>,
    /// Steps that the searches for a last write share, once one has used up its own. There are none unless a pass gives some.
    pub reserve: u32,
    module: &'a Module,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    accesses: IndexVec<AccessId, MemoryAccess>,
    phi_sources: Vec<Block>,
    blocks: IndexVec<Block, BlockMemory>,
    /// The version after the last instruction that was recorded.
    current: Version,
    backwards: Walker<Version>,
    forwards: Walker<Block>,
}

impl<'a> MemorySsa<'a> {
    pub fn new(
        func: &Function,
        module: &'a Module,
        cfg: &'a Cfg,
        dominators: &'a Dominators,
    ) -> MemorySsa<'a> {
        let mut memory = MemorySsa::without_blocks(func, module, cfg, dominators);
        for &block in cfg.reverse_postorder() {
            memory.describe(func, block);
        }
        memory
    }

    /// Describes only what may lie on a back edge's way round. That is enough to ask about a loop, and for a pass that
    /// describes each block itself.
    pub fn of_loops(
        func: &Function,
        module: &'a Module,
        cfg: &'a Cfg,
        dominators: &'a Dominators,
    ) -> MemorySsa<'a> {
        if !dominators.is_reducible() {
            return MemorySsa::new(func, module, cfg, dominators);
        }
        let mut memory = MemorySsa::without_blocks(func, module, cfg, dominators);
        if !cfg.has_cycle() {
            return memory;
        }
        // In reverse postorder, each block of a loop lies between the two ends of some back edge.
        let mut loops_end = 0;
        for &block in cfg.reverse_postorder() {
            if cfg.closes_cycle(block) {
                for &source in cfg.predecessors(block) {
                    if cfg.is_reachable(source) {
                        loops_end = loops_end.max(cfg.rank(source) + 1);
                    }
                }
            }
            if cfg.rank(block) < loops_end {
                memory.describe(func, block);
            }
        }
        memory
    }

    fn without_blocks(
        func: &Function,
        module: &'a Module,
        cfg: &'a Cfg,
        dominators: &'a Dominators,
    ) -> MemorySsa<'a> {
        let empty = BlockMemory {
            on_entry: INITIAL,
            on_exit: INITIAL,
            first: INITIAL,
            end: INITIAL,
        };
        let mut memory = MemorySsa {
            aliases: Aliases::new(func, module, cfg),
            reserve: 0,
            module,
            cfg,
            dominators,
            accesses: IndexVec::with_capacity(func.inst_bound() / 2),
            phi_sources: Vec::with_capacity(cfg.edge_count()),
            blocks: index_vec![empty; func.blocks.len()],
            current: INITIAL,
            backwards: Walker::default(),
            forwards: Walker::default(),
        };
        memory.accesses.push(MemoryAccess::Initial);
        memory
    }

    fn describe(&mut self, func: &Function, block: Block) {
        self.start_block(block, self.cfg.predecessors(block).iter().copied());
        for id in func.insts(block) {
            self.record(func, id);
        }
        self.finish_block(block);
    }

    /// Starts to describe a block, which is entered from `sources`. These come first, unless their edge closes a cycle.
    ///
    /// A pass that simplifies the blocks in such an order keeps the form up to date by describing each again. The
    /// blocks that it has yet to reach keep their old description, which holds as long as it writes nothing new.
    #[inline]
    pub fn start_block(&mut self, block: Block, sources: impl Iterator<Item = Block> + Clone) {
        let cfg = self.cfg;
        let sources = sources.filter(|&source| cfg.is_reachable(source));
        // What a cycle brings back is not known yet.
        let comes_back = |source| cfg.rank(source) >= cfg.rank(block);
        let mut needs_phi = cfg.closes_cycle(block) && sources.clone().any(comes_back);
        let mut arriving = None;
        for source in sources.clone() {
            let version = self.blocks[source].on_exit;
            needs_phi |= arriving.is_some_and(|other| other != version);
            arriving = Some(version);
        }
        if needs_phi {
            let dominator = self.dominators.parent(block);
            let dominator = dominator.expect("the entry has no predecessor");
            let first_source = self.phi_sources.len();
            self.phi_sources.extend(sources);
            self.current = self.accesses.push(MemoryAccess::Phi {
                sources: first_source..self.phi_sources.len(),
                dominating: self.blocks[dominator].on_exit,
            });
        } else {
            self.current = arriving.unwrap_or(INITIAL);
        }
        self.blocks[block].on_entry = self.current;
        self.blocks[block].first = self.accesses.next_idx();
    }

    /// Adds the next instruction of the block that was started.
    #[inline]
    pub fn record(&mut self, func: &Function, id: InstId) {
        match func[id] {
            Inst::Load { .. } => {
                self.accesses.push(MemoryAccess::Read(id));
            }
            Inst::Store { .. }
            | Inst::CopyMemory { .. }
            | Inst::FillMemory { .. }
            | Inst::Call(_)
            | Inst::Intrinsic(_)
            | Inst::Asm(_) => self.record_possible_write(&func[id], id),
            _ => {}
        }
    }

    fn record_possible_write(&mut self, inst: &Inst, id: InstId) {
        let footprint = self.aliases.written_by(inst);
        if !matches!(footprint, Footprint::Nothing) {
            self.current = self.accesses.push(MemoryAccess::Write {
                inst: id,
                footprint,
                previous: self.current,
            });
        } else if may_read(inst, self.module) {
            self.accesses.push(MemoryAccess::Read(id));
        }
    }

    #[inline]
    pub fn finish_block(&mut self, block: Block) {
        self.blocks[block].on_exit = self.current;
        self.blocks[block].end = self.accesses.next_idx();
    }

    /// The version after the last instruction that was recorded.
    #[inline]
    pub fn current(&self) -> Version {
        self.current
    }

    /// The version at the start of a block.
    #[inline]
    pub fn on_entry(&self, block: Block) -> Version {
        self.blocks[block].on_entry
    }

    /// The version at the end of a block.
    #[inline]
    pub fn on_exit(&self, block: Block) -> Version {
        self.blocks[block].on_exit
    }

    /// The reads and writes of a block, in order.
    #[inline]
    pub fn accesses(&self, block: Block) -> impl DoubleEndedIterator<Item = AccessId> + use<> {
        between(self.blocks[block].first, self.blocks[block].end)
    }

    /// Those that come before one of them.
    #[inline]
    pub fn accesses_before(
        &self,
        block: Block,
        access: AccessId,
    ) -> impl DoubleEndedIterator<Item = AccessId> + use<> {
        between(self.blocks[block].first, access)
    }

    /// The instruction of a read or a write.
    #[inline]
    pub fn inst(&self, access: AccessId) -> InstId {
        match self.accesses[access] {
            MemoryAccess::Read(inst) | MemoryAccess::Write { inst, .. } => inst,
            MemoryAccess::Initial | MemoryAccess::Phi { .. } => {
                unreachable!("only reads and writes are instructions")
            }
        }
    }

    /// What an access writes, if it is a store, a copy or a fill that is not volatile.
    #[inline]
    pub fn plain_write(&self, func: &Function, access: AccessId) -> Option<&MemoryLocation> {
        let MemoryAccess::Write {
            inst,
            footprint: Footprint::At(ref location),
            ..
        } = self.accesses[access]
        else {
            return None;
        };
        let effects = func[inst].effects(FloatMode::DEFAULT);
        (!effects.contains(Effects::OBSERVABLE)).then_some(location)
    }
}

#[inline]
fn between(first: AccessId, end: AccessId) -> impl DoubleEndedIterator<Item = AccessId> {
    (first.raw()..end.raw()).map(AccessId::from_raw)
}
