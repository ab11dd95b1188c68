//! Load forwarding: what memory is known to hold at the current instruction.
//!
//! The walk keeps the *history* of writes on the way from the entry. On entering a join it adds, as writes that may
//! or may not have happened, those of every block between the join and its dominator. A load then looks back through
//! the history for a store that gives its value, or as far as the last load of the same place.

use super::Flow;
use crate::rewrite::{Fired, Rewrite, Rewriter};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Aliases, Cfg, Footprint, Groups, Location, may_write};
use limpide_ir::{
    Access, Address, BinaryOp, Block, Conversion, Function, Inst, InstId, Module, Operand, Type,
    Var,
};
use rustc_hash::FxHashMap;

/// How many writes a load looks past.
const MAX_HISTORY: usize = 48;
/// How many blocks may lie between a join and its dominator.
const MAX_REGION: usize = 64;

#[derive(Clone, Copy)]
enum Write {
    Certain(InstId, Footprint),
    Possible(Footprint),
    /// Too many to list.
    Anything,
}

/// An address and the size that is loaded from it.
type Place = (Operand, i64, i64);

/// A load, and the length of the history when it ran.
type Loaded = (InstId, usize);

pub struct Memory<'a> {
    aliases: Aliases<'a>,
    writers: Groups<Block, InstId>,
    history: Vec<Write>,
    loads: FxHashMap<Place, Option<Loaded>>,
    undo: Vec<(Place, Option<Loaded>)>,
    /// The lengths of `history` and `undo` on entering each of the current block's dominators.
    scopes: Vec<(usize, usize)>,
    /// The last join whose region held each block.
    region_of: IndexVec<Block, Option<Block>>,
    region: Vec<Block>,
}

impl<'a> Memory<'a> {
    pub fn new(func: &Function, module: &'a Module, cfg: &Cfg) -> Memory<'a> {
        let mut pairs = Vec::new();
        for &block in &func.layout {
            pairs.extend(
                func.insts(block)
                    .filter(|&id| may_write(&func[id], module))
                    .map(|id| (block, id)),
            );
        }
        let mut writers = Groups::default();
        writers.fill(func.blocks.len(), pairs.iter().copied());
        Memory {
            aliases: Aliases::new(func, module, cfg),
            writers,
            history: Vec::new(),
            loads: FxHashMap::default(),
            undo: Vec::new(),
            scopes: Vec::new(),
            region_of: index_vec![None; func.blocks.len()],
            region: Vec::new(),
        }
    }

    pub fn enter(&mut self, block: Block, flow: &Flow, func: &Function) {
        let depth = flow.dominators.depth(block) as usize;
        let (writes, loads) = self
            .scopes
            .drain(depth..)
            .next()
            .unwrap_or((self.history.len(), self.undo.len()));
        self.scopes.push((writes, loads));
        self.history.truncate(writes);
        self.loads.extend(self.undo.drain(loads..).rev());
        let parent = flow.dominators.parent(block);
        if flow.only_source(block) != parent && !self.add_region(block, parent, flow, func) {
            self.history.truncate(writes);
            self.history.push(Write::Anything);
        }
    }

    /// Tells whether the region was small enough.
    fn add_region(
        &mut self,
        join: Block,
        parent: Option<Block>,
        flow: &Flow,
        func: &Function,
    ) -> bool {
        let limit = self.history.len() + MAX_HISTORY;
        self.region.clear();
        self.region.push(join);
        let mut next = 0;
        while let Some(&block) = self.region.get(next) {
            next += 1;
            for source in flow.sources(block).filter(|&source| Some(source) != parent) {
                if self.region_of[source].replace(join) == Some(join) {
                    continue;
                }
                if self.region.len() > MAX_REGION
                    || self.history.len() + self.writers[source].len() > limit
                {
                    return false;
                }
                self.region.push(source);
                self.history.extend(self.writers[source].iter().map(|&id| {
                    // A call that has become several stores is no longer one of them.
                    match self.aliases.written_by(&func[id]) {
                        Footprint::Nothing => Write::Possible(Footprint::Shared),
                        footprint => Write::Possible(footprint),
                    }
                }));
            }
        }
        true
    }

    /// Takes note of an instruction that stays.
    #[inline]
    pub fn record(&mut self, func: &Function, id: InstId) {
        self.aliases.record(func, &func[id]);
        match func[id] {
            Inst::Load {
                address, access, ..
            } if !access.volatile => {
                let place = place(&self.aliases.of_access(address, access));
                self.undo.push((
                    place,
                    self.loads
                        .insert(place, Some((id, self.history.len())))
                        .flatten(),
                ));
            }
            ref inst => match self.aliases.written_by(inst) {
                Footprint::Nothing => {}
                footprint => self.history.push(Write::Certain(id, footprint)),
            },
        }
    }

    /// Replaces a load whose value is known, or removes a store of what is there already.
    #[inline]
    pub fn forward(&mut self, id: InstId, rules: &mut Rewriter) -> Fired {
        match rules.func[id] {
            Inst::Load {
                dst,
                address,
                access,
            } if !access.volatile => {
                let location = self.aliases.of_access(address, access);
                let (source, age) = self.source_of(&location)?;
                self.reuse(source, age, &location, (dst, access), rules)
            }
            Inst::Store {
                address,
                value,
                access,
            } if !access.volatile => {
                let &Inst::Load {
                    address: loaded_from,
                    ..
                } = rules.definitions.inst(rules.func, value)?
                else {
                    return None;
                };
                // A store may give allocated memory back its old type, so types do not rule out a write in between.
                let location = self.aliases.of_access(address, Access::plain(access.ty));
                let (source, age) =
                    (loaded_from == address).then(|| self.source_of(&location))??;
                // A slot that has died and come alive again has lost the value.
                let is_there = Some(source) == rules.definitions.of(value)
                    && self.stays_alive(&location, age, rules.func);
                is_there.then_some(("store-of-same-value", Rewrite::Delete))
            }
            _ => None,
        }
    }

    /// The last instruction that is sure to have read or written all of a location, and the history's length after it.
    fn source_of(&self, location: &Location) -> Option<(InstId, usize)> {
        let loaded = self.loads.get(&place(location)).copied().flatten();
        let since = loaded.map_or(0, |(_, length)| length);
        match self.last_change(location, since) {
            None => loaded,
            Some(index) => match &self.history[index] {
                Write::Certain(id, Footprint::At(written)) => {
                    written.position_of(location).map(|_| (*id, index + 1))
                }
                _ => None,
            },
        }
    }

    /// The last write from `since` on that may have changed a location, or that is too far back to tell.
    fn last_change(&self, location: &Location, since: usize) -> Option<usize> {
        let too_far = self.history.len().wrapping_sub(MAX_HISTORY);
        (since..self.history.len())
            .rev()
            .find(|&index| match &self.history[index] {
                _ if index == too_far => true,
                Write::Certain(_, footprint) | Write::Possible(footprint) => {
                    footprint.may_change(location)
                }
                Write::Anything => !location.is_read_only,
            })
    }

    /// Whether nothing from `since` on may have freed a location, given that nothing may have changed it.
    fn stays_alive(&self, location: &Location, since: usize, func: &Function) -> bool {
        self.history[since..].iter().all(|write| match write {
            Write::Certain(_, footprint) | Write::Possible(footprint) => {
                !footprint.may_free(location, func)
            }
            Write::Anything => location.is_read_only,
        })
    }

    fn reuse(
        &self,
        source: InstId,
        age: usize,
        location: &Location,
        load: (Var, Access),
        rules: &mut Rewriter,
    ) -> Fired {
        let (dst, access) = load;
        let ty = rules.func.type_of(dst);
        let start = match self.aliases.written_by(&rules.func[source]) {
            Footprint::At(written) => written.position_of(location)?,
            _ => 0,
        };
        Some(match rules.func[source] {
            Inst::Load {
                dst: value,
                access: earlier,
                ..
            } if earlier.signed == access.signed && rules.func.type_of(value) == ty => {
                ("same-load", Rewrite::Use(value.into()))
            }
            Inst::Load {
                dst: value,
                access: earlier,
                ..
            } => (
                "same-load",
                extract(rules, value.into(), earlier.ty, 0, access, ty)?,
            ),
            Inst::Store {
                value,
                access: stored,
                ..
            } if !stored.volatile => (
                "forward-store",
                extract(rules, value, stored.ty, start, access, ty)?,
            ),
            Inst::FillMemory {
                byte,
                volatile: false,
                ..
            } => {
                let value = Operand::Int(i64::from_le_bytes([byte; 8]));
                (
                    "forward-fill",
                    extract(rules, value, Type::I64, 0, access, ty)?,
                )
            }
            Inst::CopyMemory {
                from,
                volatile: false,
                ..
            } => {
                let (address, access) = (
                    Address::from(from).displaced(start)?,
                    Access {
                        signed: access.signed,
                        ..Access::plain(access.ty)
                    },
                );
                let original = self.aliases.of_access(address, access);
                let is_intact = self.last_change(&original, age).is_none()
                    && self.stays_alive(&original, age, rules.func);
                (
                    "load-the-original",
                    Rewrite::Become(is_intact.then_some(Inst::Load {
                        dst,
                        address,
                        access,
                    })?),
                )
            }
            _ => return None,
        })
    }
}

fn place(location: &Location) -> Place {
    (location.base, location.offset, location.size)
}

/// What a load into a variable of type `ty` gives, `start` bytes into a `value` that was stored with type `stored`.
fn extract(
    rules: &mut Rewriter,
    value: Operand,
    stored: Type,
    start: i64,
    access: Access,
    ty: Type,
) -> Option<Rewrite> {
    let own = value
        .as_var()
        .map_or(stored.widened(), |var| rules.func.type_of(var));
    let own = if value.as_int().is_some() {
        Type::I64
    } else {
        own
    };
    if access.ty == own && ty == own {
        return Some(Rewrite::Use(value));
    }
    if own == Type::V128 || ty == Type::V128 {
        return None;
    }
    let mut bits = (value, own);
    let convert = |rules: &mut Rewriter, (value, from): (Operand, Type), op, to| {
        (
            rules.emit_inst(to, |dst| Inst::Convert {
                dst,
                op,
                from,
                to,
                value,
            }),
            to,
        )
    };
    if own.is_float() {
        bits = convert(
            rules,
            bits,
            Conversion::Bitcast,
            Type::int_of_size(own.bytes().into())?,
        );
    }
    if start > 0 {
        let (value, ty) = bits;
        bits.0 = rules.emit_inst(ty, |dst| {
            Inst::binary(dst, BinaryOp::UShr, ty, value, Operand::Int(8 * start))
        });
    }
    if bits.1.bytes() > ty.bytes() {
        bits = convert(rules, bits, Conversion::Truncate, Type::I32);
    }
    Some(match access.signed {
        _ if ty.is_float() => Rewrite::Convert(Conversion::Bitcast, bits.1, bits.0),
        _ if access.ty == ty => Rewrite::Use(bits.0),
        true => Rewrite::Convert(Conversion::SignExtend, access.ty, bits.0),
        false => Rewrite::Convert(Conversion::ZeroExtend, access.ty, bits.0),
    })
}
