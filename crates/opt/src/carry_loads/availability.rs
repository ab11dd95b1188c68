//! Where the value of one load is available.
//!
//! This is the dataflow problem of available expressions, for one expression, and solved only for the few blocks above
//! the load. A block *generates* the value if it loads or stores it, and *kills* it if it may change it; whichever
//! comes last counts. A block that does neither is *transparent*: it has the value if all its predecessors have.
//!
//! ```text
//! A: store p, 1     B: x = load p     C: f()       A and B generate it, and C kills it.
//!          \         /                 |
//!          D: y = y + 1                |           D is transparent, and has it.
//!                    \                /
//!                      E: z = load p               It is available from D, but not from C.
//! ```

use limpide_analysis::{AccessId, Cfg, LastAccess, MemoryLocation, MemorySsa, WalkBudget};
use limpide_ir::{Block, Function, Inst, InstId, Operand, Type};
use smallvec::SmallVec;

/// How many blocks a value is carried through. Any others are taken not to have it.
const MAX_BLOCKS: usize = 16;

/// What a load reads.
pub struct WantedValue {
    pub location: MemoryLocation,
    pub ty: Type,
    /// The block that computes the base of its address, above which the location means nothing.
    pub base_block: Option<Block>,
}

/// What holds for the value at the end of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AtEnd {
    /// This load or store of the block provides it.
    Generated(InstId),
    /// The block is transparent, and no predecessor is known to lack the value.
    Inherited,
    Unavailable,
}

#[derive(Clone, Copy)]
struct SearchedBlock {
    block: Block,
    at_end: AtEnd,
}

pub struct Availability {
    searched: SmallVec<[SearchedBlock; MAX_BLOCKS]>,
}

impl Availability {
    /// Searches the blocks above a load. `None` if none of them provides its value, or if its own block decides that.
    pub fn above(
        func: &Function,
        cfg: &Cfg,
        memory: &MemorySsa,
        wanted: &WantedValue,
        block: Block,
        load: AccessId,
    ) -> Option<Availability> {
        let mut search = ValueSearch {
            func,
            memory,
            wanted,
            budget: WalkBudget::default(),
        };
        if search.after(block, memory.accesses_before(block, load)) != AtEnd::Inherited {
            return None;
        }
        let mut availability = Availability {
            searched: SmallVec::new(),
        };
        // Breadth first, and on through the transparent blocks.
        availability.add(cfg.predecessors(block), &mut search);
        let mut next = 0;
        while let Some(&searched) = availability.searched.get(next) {
            next += 1;
            if searched.at_end == AtEnd::Inherited {
                availability.add(cfg.predecessors(searched.block), &mut search);
            }
        }
        if availability.providers().is_empty() {
            return None;
        }
        availability.solve(cfg);
        Some(availability)
    }

    /// Looks at those of the blocks that are new, as far as there is room.
    fn add(&mut self, blocks: &[Block], search: &mut ValueSearch) {
        for &block in blocks {
            if self.searched.len() == MAX_BLOCKS {
                return;
            }
            if self.find(block).is_none() {
                let at_end = search.after(block, search.memory.accesses(block));
                self.searched.push(SearchedBlock { block, at_end });
            }
        }
    }

    /// Takes the value from each transparent block with a predecessor that lacks it, until no such block is left.
    /// To start from the assumption that all have it is what lets it go round a loop that does not touch it.
    fn solve(&mut self, cfg: &Cfg) {
        let mut changed = true;
        while changed {
            changed = false;
            for index in (0..self.searched.len()).rev() {
                let SearchedBlock { block, at_end } = self.searched[index];
                let mut predecessors = cfg.predecessors(block).iter();
                if at_end == AtEnd::Inherited && !predecessors.all(|&it| self.at_end_of(it)) {
                    self.searched[index].at_end = AtEnd::Unavailable;
                    changed = true;
                }
            }
        }
    }

    fn find(&self, block: Block) -> Option<AtEnd> {
        let searched = self.searched.iter().find(|it| it.block == block)?;
        Some(searched.at_end)
    }

    /// Whether the value is available at the end of a block.
    pub fn at_end_of(&self, block: Block) -> bool {
        match self.find(block) {
            Some(AtEnd::Generated(_) | AtEnd::Inherited) => true,
            Some(AtEnd::Unavailable) | None => false,
        }
    }

    /// The loads and stores that generate the value.
    pub fn providers(&self) -> SmallVec<[InstId; 4]> {
        let mut providers = SmallVec::new();
        for searched in &self.searched {
            if let AtEnd::Generated(provider) = searched.at_end {
                providers.push(provider);
            }
        }
        providers
    }
}

/// Asks memory SSA what single blocks do to the value, all on one budget.
struct ValueSearch<'a> {
    func: &'a Function,
    memory: &'a MemorySsa<'a>,
    wanted: &'a WantedValue,
    budget: WalkBudget,
}

impl ValueSearch<'_> {
    /// What holds after some accesses, which are the first ones of `block`.
    fn after(
        &mut self,
        block: Block,
        accesses: impl DoubleEndedIterator<Item = AccessId>,
    ) -> AtEnd {
        let WantedValue { location, ty, .. } = self.wanted;
        let last = self
            .memory
            .last_access(self.func, accesses, location, *ty, &mut self.budget);
        let is_topmost = block == self.func.entry() || Some(block) == self.wanted.base_block;
        match last {
            LastAccess::Exact(inst) if stores_part_of_address(&self.func[inst]) => {
                AtEnd::Unavailable
            }
            LastAccess::Exact(inst) => AtEnd::Generated(inst),
            LastAccess::Clobber => AtEnd::Unavailable,
            LastAccess::None if is_topmost => AtEnd::Unavailable,
            LastAccess::None => AtEnd::Inherited,
        }
    }
}

/// Such a value is no operand: it would have to be cut out of the address first.
fn stores_part_of_address(inst: &Inst) -> bool {
    match *inst {
        Inst::Store {
            value: Operand::Global(..) | Operand::Slot(..),
            access,
            ..
        } => access.ty != Type::I64,
        _ => false,
    }
}
