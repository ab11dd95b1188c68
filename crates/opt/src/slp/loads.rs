//! Packs of loads: one vector load if they are neighbours in order, and otherwise a shuffle of one or two.
//!
//! Only bytes that the scalar code reads are loaded, since any others might not be there.

use super::graph::{NodeId, NodeKind, Pack, Scalars};
use super::packs::Packer;
use super::region::Position;
use limpide_analysis::effects_of;
use limpide_ir::{
    Access, Address, AliasTag, Conversion, Inst, InstId, Operand, PassMode, VectorOp, VectorWidth,
};
use smallvec::SmallVec;

/// Outside the region, loads are looked for this many instructions before and after the first.
const NEIGHBOURHOOD: usize = 32;

/// One access in place of these. It keeps their source type if they agree on it.
pub fn merged_access(pack: &Pack, accesses: impl IntoIterator<Item = Access>) -> Option<Access> {
    let mut classes = accesses.into_iter().map(|access| access.alias.class);
    let class = classes.next()?;
    let alias = match classes.all(|other| other == class) {
        true => AliasTag {
            class,
            ..AliasTag::ANY
        },
        false => AliasTag::ANY,
    };
    Some(Access {
        alias,
        ..Access::plain(pack.memory_type()?)
    })
}

fn parts_of(load: &Inst) -> Option<(Address, Access)> {
    match *load {
        Inst::Load {
            address, access, ..
        } => Some((address.normalized(), access)),
        _ => None,
    }
}

impl Packer<'_, '_> {
    pub(super) fn loads(&mut self, pack: &Pack, members: &[&Inst]) -> Option<NodeId> {
        let (first, access) = parts_of(members[0])?;
        if self.is_stack_argument(first.base) {
            return None;
        }
        let mut offsets = SmallVec::<[i64; 8]>::new();
        for &inst in members {
            let (address, own) = parts_of(inst)?;
            let extends_alike = own.signed == access.signed || own.ty >= pack.lane;
            if address.base != first.base || own.ty != access.ty || !extends_alike {
                return None;
            }
            offsets.push(address.offset.into());
        }
        if access.ty > pack.lane {
            return self.truncated(pack, access.ty);
        }
        if access.ty < pack.lane {
            let narrow = Pack {
                scalars: pack.scalars.clone(),
                lane: access.ty,
            };
            let extension = if access.signed {
                Conversion::SignExtend
            } else {
                Conversion::ZeroExtend
            };
            return self.converted(pack, extension, &narrow);
        }

        let size = i64::from(pack.lane.bytes());
        if offsets.windows(2).all(|pair| pair[1] == pair[0] + size) {
            return self.one_load(pack, members);
        }
        self.shuffled_loads(pack, first.base, &offsets)
    }

    /// The caller has just stored such a struct, often member by member. A processor forwards one store to a load,
    /// but a load that spans several waits until they have all reached the cache.
    fn is_stack_argument(&self, base: Operand) -> bool {
        let mut params = self.func.params.iter();
        params.any(|param| {
            base == Operand::Var(param.var) && matches!(param.pass, PassMode::ByValue { .. })
        })
    }

    fn one_load(&mut self, pack: &Pack, members: &[&Inst]) -> Option<NodeId> {
        let (address, _) = parts_of(members[0])?;
        let access = merged_access(
            pack,
            members.iter().filter_map(|inst| Some(parts_of(inst)?.1)),
        )?;
        let positions = || {
            pack.scalars
                .iter()
                .filter_map(|&scalar| self.position_of(scalar))
        };
        let places = [positions().min()?, positions().max()?];
        let place = places
            .into_iter()
            .find(|&place| positions().all(|own| self.may_move_load(own, place)))?;
        let load = self.add(NodeKind::Load(address, access), &[], 1);
        let node = self.as_vector(load, access)?;
        self.graph[load].anchor = Some(place);
        self.graph[node].anchor = Some(place);
        self.define(pack.clone(), node);
        Some(node)
    }

    /// A short vector is loaded as a scalar, which selection makes one instruction with its move to a vector.
    fn as_vector(&mut self, load: NodeId, access: Access) -> Option<NodeId> {
        if access.ty.is_vector() {
            return Some(load);
        }
        let node = self.operation(VectorOp::FromScalar(access.ty), VectorWidth::V128, &[load])?;
        self.graph[node].cost = 0;
        Some(node)
    }

    /// Neighbours may have been loaded before the region, as when they were hoisted out of a loop. If nothing is
    /// written among those loads, the vector can be loaded beside them.
    pub(super) fn earlier_loads(&mut self, pack: &Pack) -> Option<NodeId> {
        let func = self.func;
        let loads: SmallVec<[InstId; 8]> = pack
            .scalars
            .iter()
            .map(|&scalar| self.facts.definitions.of(scalar))
            .collect::<Option<_>>()?;
        let (first, _) = parts_of(&func[loads[0]])?;
        if self.is_stack_argument(first.base) {
            return None;
        }
        let mut accesses = SmallVec::<[Access; 8]>::new();
        for (index, &id) in loads.iter().enumerate() {
            let (address, access) = parts_of(&func[id])?;
            let expected = first.displaced(index as i64 * i64::from(pack.lane.bytes()));
            if Some(address) != expected || access.ty != pack.lane || access.volatile {
                return None;
            }
            accesses.push(access);
        }
        let is_harmless = |id: &InstId| {
            let effects = effects_of(&func[*id], self.facts.module, func.settings.float);
            !effects.are_lasting() && self.facts.spend(1)
        };
        let upwards = std::iter::successors(Some(loads[0]), |&id| func.previous(id));
        let downwards = std::iter::successors(func.next(loads[0]), |&id| func.next(id));
        let before = upwards.take(NEIGHBOURHOOD).take_while(is_harmless);
        let after = downwards.take(NEIGHBOURHOOD).take_while(is_harmless);
        if before.chain(after).filter(|id| loads.contains(id)).count() < loads.len() {
            return None;
        }
        let access = merged_access(pack, accesses)?;
        let load = self.add(NodeKind::EarlierLoad(first, access, loads[0]), &[], 1);
        self.as_vector(load, access)
    }

    /// A load may not change places with a write to its memory. The seed's own stores are moving too.
    fn may_move_load(&self, from: Position, to: Position) -> bool {
        let (address, access) = parts_of(&self.func[self.region.at(from)]).expect("it is a load");
        let is_own = |id: &InstId| {
            self.stores
                .iter()
                .any(|store| self.region.at(store.from) == *id)
        };
        let passed = self
            .region
            .accesses_between(from, to)
            .filter(|id| !is_own(id));
        let swapped = self
            .stores
            .iter()
            .filter(|store| (store.from < from) != (store.until < to));
        passed
            .chain(swapped.map(|store| self.region.at(store.from)))
            .all(|id| {
                let inst = &self.func[id];
                if matches!(inst, Inst::Load { .. }) {
                    return self.facts.spend(1);
                }
                let aliases = self.facts.aliases(self.func);
                let location = aliases.of_access(address, access);
                let written = aliases.written_by(inst);
                // A slot that comes alive in between is not there to be read earlier.
                let changes_scope = matches!(inst, Inst::Intrinsic(_)) && to < from;
                self.facts.spend(1)
                    && !changes_scope
                    && !written.may_change(&location)
                    && !written.may_free(&location, self.func)
            })
    }

    /// Loads a window of memory that holds all the lanes, and picks them from it.
    fn shuffled_loads(&mut self, pack: &Pack, base: Operand, offsets: &[i64]) -> Option<NodeId> {
        let size = i64::from(pack.lane.bytes());
        let lowest = *offsets.iter().min()?;
        let span = (offsets.iter().max()? - lowest) / size + 1;
        let in_vector = pack.width().lanes(pack.lane);
        let count = (span as usize).next_power_of_two();
        if count > 2 * in_vector || offsets.iter().any(|offset| (offset - lowest) % size != 0) {
            return None;
        }
        let slack = count as i64 - span;
        let (start, window) = (0..=slack).find_map(|before| {
            let start = lowest - before * size;
            Some((start, self.window(pack, base, start, count)?))
        })?;

        let mut sources = SmallVec::<[NodeId; 2]>::new();
        for scalars in window.chunks(in_vector) {
            let part = Pack {
                scalars: scalars.into(),
                lane: pack.lane,
            };
            let mut node = self.vector(&part)?;
            let is_in_time = match self.graph[node].kind {
                NodeKind::Value(vector) => self.position_of(vector) <= self.ready_at(pack),
                _ => {
                    self.graph[node].anchor.is_some()
                        && self.graph[node].anchor <= self.ready_at(pack)
                }
            };
            if !is_in_time {
                return None;
            }
            if part.width() < pack.width() {
                node = self.operation(VectorOp::ZeroPad(part.width()), pack.width(), &[node])?;
            }
            sources.push(node);
        }
        let lanes: Vec<usize> = offsets
            .iter()
            .map(|offset| ((offset - start) / size) as usize)
            .collect();
        self.pick(pack, [sources[0], sources[sources.len() - 1]], &lanes)
    }

    /// Loads of the region that read `count` lanes from `start` on. The pack's own come first, since another load of
    /// the same place may see another value.
    fn window(&self, pack: &Pack, base: Operand, start: i64, count: usize) -> Option<Scalars> {
        let near = self.ready_at(pack)?;
        let mut window = Scalars::new();
        for index in 0..count as i64 {
            let address =
                Address::from(base).displaced(start + index * i64::from(pack.lane.bytes()))?;
            let is_there = |scalar: &&Operand| {
                self.source(**scalar)
                    .and_then(parts_of)
                    .is_some_and(|(own, _)| own == address)
            };
            let mut own = pack.scalars.iter().filter(is_there);
            window.push(match own.next() {
                Some(first) if own.all(|other| other == first) => *first,
                Some(_) => return None,
                None if self.facts.spend(self.region.accesses.len() / 8) => {
                    self.region.load_from(self.func, address, pack.lane, near)?
                }
                None => return None,
            });
        }
        Some(window)
    }
}
