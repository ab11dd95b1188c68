//! Partial redundancy of loads.
//!
//! Value numbering reuses a value only if one dominating access gives it. Here a load at a join is served by a
//! different access on each way in, through a phi, and the less frequent ways that have none get a load of their own.
//! Round a loop, that keeps a member which is read and updated in a register. Needs SSA; each search has a budget.

use crate::{Context, duplicate, edit};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{
    Aliases, Cfg, Definitions, Footprint, Frequencies, Groups, Location, effects_of, may_cross,
};
use limpide_ir::{
    Access, Address, Block, Conversion, Effects, Function, Inst, InstId, Module, Operand, Type, Var,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many blocks the search from one load may enter, and how many accesses it may look at in each.
const MAX_BLOCKS: usize = 16;
const MAX_ACCESSES: usize = 24;
/// How many new loads may replace one, and the most of its runs that they may take over.
const MAX_NEW_LOADS: usize = 2;
const MAX_SHARE: f32 = 0.55;

/// What a block does to the location, seen from some point in it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Finding {
    /// This access gives the value.
    Source(InstId),
    Lost,
    Untouched,
}

struct Plan {
    load: InstId,
    sources: SmallVec<[InstId; 4]>,
    /// The predecessors that have to load.
    lacking: SmallVec<[Block; 2]>,
}

struct Search<'a> {
    func: &'a Function,
    module: &'a Module,
    cfg: &'a Cfg,
    frequencies: &'a Frequencies,
    aliases: Aliases<'a>,
    definitions: Definitions,
    /// Each block's loads, and whatever they cannot freely pass.
    accesses: Groups<Block, InstId>,
}

/// The load in question.
struct Wanted {
    location: Location,
    access: Access,
    /// Where its base is computed, above which it means nothing.
    base_block: Option<Block>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    if func.calls_setjmp || cfg.edge_count() < func.layout.len() {
        return false;
    }
    let mut pairs = Vec::new();
    for &block in &func.layout {
        let is_access = |&id: &InstId| {
            matches!(func[id], Inst::Load { .. }) || cx.effects(&func[id]).are_lasting()
        };
        pairs.extend(func.insts(block).filter(is_access).map(|id| (block, id)));
    }
    let (mut accesses, frequencies) = (Groups::default(), cx.frequencies(func));
    accesses.fill(func.blocks.len(), pairs.iter().copied());
    let (aliases, definitions) = (Aliases::new(func, cx.module, &cfg), Definitions::new(func));
    let search = Search {
        func,
        module: cx.module,
        cfg: &cfg,
        frequencies: &frequencies,
        aliases,
        definitions,
        accesses,
    };
    // Whether the block is a join, or lies shortly after one.
    let mut near_join: IndexVec<Block, u8> = index_vec![0; func.blocks.len()];
    let mut plans = Vec::new();
    for &block in cfg.reverse_postorder() {
        near_join[block] = match *cfg.predecessors(block) {
            [only] => near_join[only].saturating_sub(1),
            ref sources if (2..MAX_BLOCKS / 2).contains(&sources.len()) => 3,
            _ => 0,
        };
        if near_join[block] > 0 && !frequencies.is_cold(block) {
            plans.extend(
                (0..search.accesses[block].len().min(MAX_ACCESSES))
                    .filter_map(|index| search.plan(block, index)),
            );
        }
    }
    carry_out(func, cx, &plans);
    !plans.is_empty()
}

impl Search<'_> {
    fn plan(&self, block: Block, index: usize) -> Option<Plan> {
        let load = self.accesses[block][index];
        let Inst::Load {
            address,
            access: access @ Access {
                volatile: false, ..
            },
            ..
        } = self.func[load]
        else {
            return None;
        };
        let (location, base_block) = (
            self.aliases.of_access(address, access),
            self.definitions.block(self.func, address.base),
        );
        let wanted = Wanted {
            location,
            access,
            base_block,
        };
        let before = &self.accesses[block][..index];
        if self.look(&wanted, block, before) != Finding::Untouched {
            return None;
        }
        let region = self.explore(&wanted, block)?;
        let finding = |block: Block| {
            region
                .iter()
                .find(|entry| entry.0 == block)
                .map_or(Finding::Lost, |entry| entry.1)
        };
        let lacks = |source: &Block| finding(*source) == Finding::Lost;
        let lacking: SmallVec<[Block; 2]> = self
            .cfg
            .predecessors(block)
            .iter()
            .copied()
            .filter(lacks)
            .collect();
        // Finding the frequency of an edge takes as long as its source has successors.
        if lacking.len() > MAX_NEW_LOADS
            || lacking
                .iter()
                .any(|&source| self.cfg.successors(source).len() > MAX_BLOCKS)
        {
            return None;
        }
        let edges = lacking
            .iter()
            .flat_map(|&source| self.frequencies.edges(self.cfg, source));
        let new_runs: f32 = edges
            .filter(|edge| edge.0 == block)
            .map(|edge| edge.1)
            .sum();
        // A new load runs before the start of the block. Nothing there writes the location, as was seen above.
        let effects =
            |id: InstId| effects_of(&self.func[id], self.module, self.func.settings.float);
        let always_runs = || {
            before
                .iter()
                .all(|&id| may_cross(effects(load), effects(id) - Effects::WRITES))
        };
        let may_load = |&source: &Block| {
            !matches!(
                self.func[self.func.terminator(source)],
                Inst::IndirectJump(_)
            )
        };
        let pays = new_runs <= MAX_SHARE * self.frequencies.of(block);
        let sources = region.iter().filter_map(|entry| {
            if let Finding::Source(id) = entry.1 {
                Some(id)
            } else {
                None
            }
        });
        (pays && (lacking.is_empty() || always_runs() && lacking.iter().all(may_load))).then(|| {
            Plan {
                load,
                sources: sources.collect(),
                lacking,
            }
        })
    }

    /// What holds at the end of each block above `start`. `Untouched` then means that every way in has a source.
    fn explore(
        &self,
        wanted: &Wanted,
        start: Block,
    ) -> Option<SmallVec<[(Block, Finding); MAX_BLOCKS]>> {
        let mut region: SmallVec<[(Block, Finding); MAX_BLOCKS]> = SmallVec::new();
        let (mut current, mut next) = (Some(start), 0);
        while let Some(block) = current {
            for &source in self.cfg.predecessors(block).iter().take(MAX_BLOCKS) {
                if region.len() < MAX_BLOCKS && region.iter().all(|entry| entry.0 != source) {
                    region.push((source, self.look(wanted, source, &self.accesses[source])));
                }
            }
            let found = region[next..]
                .iter()
                .position(|entry| entry.1 == Finding::Untouched);
            next = found.map_or(region.len(), |offset| next + offset + 1);
            current = found.map(|_| region[next - 1].0);
        }
        region
            .iter()
            .find(|entry| matches!(entry.1, Finding::Source(_)))?;
        loop {
            let has_value = |source: &Block| {
                region
                    .iter()
                    .any(|entry| entry.0 == *source && entry.1 != Finding::Lost)
            };
            let is_starved = |entry: &(Block, Finding)| {
                entry.1 == Finding::Untouched
                    && !self.cfg.predecessors(entry.0).iter().all(has_value)
            };
            match region.iter().position(is_starved) {
                Some(index) => region[index].1 = Finding::Lost,
                None => return Some(region),
            }
        }
    }

    /// Goes backwards through some of a block's accesses, up to its start.
    fn look(&self, wanted: &Wanted, block: Block, accesses: &[InstId]) -> Finding {
        let is_same = |address: Address, access: Access| {
            let location = self.aliases.of_access(address, access);
            access.ty == wanted.access.ty
                && !access.volatile
                && location.position_of(&wanted.location) == Some(0)
        };
        for &id in accesses.iter().rev().take(MAX_ACCESSES) {
            match self.func[id] {
                // Part of an address would have to be cut out of it.
                Inst::Store {
                    value: Operand::Global(..) | Operand::Slot(..),
                    access,
                    ..
                } if access.ty != Type::I64 => {
                    return Finding::Lost;
                }
                Inst::Load {
                    address, access, ..
                }
                | Inst::Store {
                    address, access, ..
                } if is_same(address, access) => {
                    return Finding::Source(id);
                }
                Inst::Load { .. } => {}
                // Keeping the value in a register across a call costs as much as loading it.
                ref inst => match self.aliases.written_by(inst) {
                    Footprint::Nothing | Footprint::SlotsOutside(_) => {}
                    Footprint::At(written) if !written.may_overlap(&wanted.location) => {}
                    _ => return Finding::Lost,
                },
            }
        }
        let is_open = accesses.len() <= MAX_ACCESSES
            && wanted.base_block != Some(block)
            && block != self.func.entry();
        if is_open {
            Finding::Untouched
        } else {
            Finding::Lost
        }
    }
}

fn carry_out(func: &mut Function, cx: &mut Context, plans: &[Plan]) {
    let (cfg, mut edge_blocks) = (cx.cfg(func), FxHashMap::default());
    let mut carriers = Vec::new();
    for Plan {
        load,
        sources,
        lacking,
    } in plans
    {
        let (
            Inst::Load {
                dst,
                address,
                access,
            },
            Some(block),
        ) = (func[*load].clone(), func.block_of(*load))
        else {
            continue;
        };
        let carrier = func.new_temp(func.type_of(dst));
        for &source in sources {
            let value = match func[source] {
                Inst::Store { value, .. } => value,
                ref load => load.result().map_or(Operand::Undefined, Operand::Var),
            };
            func.insert_after(source, as_loaded(func, carrier, value, access));
        }
        for &source in lacking {
            let split = || {
                if cfg.successors(source).len() == 1 {
                    source
                } else {
                    edit::split_edge(func, source, block)
                }
            };
            let end = *edge_blocks.entry((source, block)).or_insert_with(split);
            func.insert_before(
                func.terminator(end),
                Inst::Load {
                    dst: carrier,
                    address,
                    access,
                },
            );
        }
        carriers.push((
            *load,
            Inst::Copy {
                dst,
                value: carrier.into(),
            },
        ));
    }
    for (load, copy) in carriers {
        cx.done(func.loc(load), || {
            "kept a value in a register instead of loading it again".into()
        });
        func[load] = copy;
    }
    if !plans.is_empty() {
        duplicate::repair(func, cx);
    }
}

/// Gives `dst` what a load would find where `value` was stored.
fn as_loaded(func: &Function, dst: Var, value: Operand, access: Access) -> Inst {
    let to = func.type_of(dst);
    let extension = if access.signed {
        Conversion::SignExtend
    } else {
        Conversion::ZeroExtend
    };
    match value {
        _ if access.ty < to => Inst::Convert {
            dst,
            op: extension,
            from: access.ty,
            to,
            value,
        },
        Operand::Int(value) => Inst::Copy {
            dst,
            value: Operand::int(to, value),
        },
        Operand::Var(var) if func.type_of(var) != to => Inst::Convert {
            dst,
            op: Conversion::Truncate,
            from: Type::I64,
            to,
            value,
        },
        _ => Inst::Copy { dst, value },
    }
}
