//! Stores to neighbouring places, which become one where the last of them was.
//!
//! Each group of neighbours is first tried alone. Groups that share their operands, as in the butterfly of a Fourier
//! transform, gain only if all go, since the scalars stay while any needs them. So those that are left are tried together.

use super::{Attempt, SeedSearch};
use crate::debug;
use crate::slp::Refusal;
use crate::slp::graph::Pack;
use crate::slp::loads::merged_access;
use crate::slp::packs::{DelayedStore, Packer};
use crate::slp::plan::Demand;
use crate::slp::region::Position;
use crate::vectors::VectorWriter;
use limpide_ir::{Access, Address, Inst, InstId, Operand, Type, VectorOp, VectorWidth};

#[derive(Clone, Copy)]
struct ScalarStore {
    id: InstId,
    address: Address,
    access: Access,
    value: Operand,
}

impl ScalarStore {
    fn is_before(&self, next: &ScalarStore) -> bool {
        self.access.ty == next.access.ty
            && self.address.displaced(self.access.ty.bytes().into()) == Some(next.address)
    }
}

/// Neighbours that have not been vectorized, and why the first was not.
struct Leftover {
    stores: Vec<ScalarStore>,
    refusal: Refusal,
}

fn pack_of(stores: &[ScalarStore]) -> Pack {
    Pack {
        scalars: stores.iter().map(|store| store.value).collect(),
        lane: stores[0].access.ty,
    }
}

impl SeedSearch<'_, '_, '_> {
    pub(super) fn vectorize_stores(&mut self) -> bool {
        let mut stores = Vec::new();
        for &at in &self.region.accesses {
            let id = self.region.at(at);
            if let Inst::Store {
                address,
                value,
                access,
            } = self.func[id]
                && access.ty.is_scalar()
            {
                let address = address.normalized();
                stores.push(ScalarStore {
                    id,
                    address,
                    access,
                    value,
                });
            }
        }
        let mut changed = false;
        let mut leftovers = Vec::new();
        for run in runs_of_neighbours(stores) {
            changed |= self.vectorize_run(&run, &mut leftovers);
        }
        changed |= self.vectorize_together(&mut leftovers);
        for Leftover { stores, refusal } in leftovers.into_iter().filter(|it| it.stores.len() >= 2)
        {
            let at = self.func.loc(stores[0].id);
            self.cx.missed(at, || {
                format!(
                    "{} neighbouring stores stay scalar: {refusal}",
                    stores.len()
                )
            });
        }
        changed
    }

    fn vectorize_run(&mut self, run: &[ScalarStore], leftovers: &mut Vec<Leftover>) -> bool {
        let mut rest = run;
        let mut changed = false;
        while let Some(&first) = rest.first() {
            match self.best_attempt(rest) {
                Ok(attempt) => {
                    let (group, later) = rest.split_at(attempt.lanes);
                    self.replace_stores(&[group], &attempt);
                    changed = true;
                    rest = later;
                }
                Err(refusal) => {
                    match leftovers.last_mut() {
                        Some(open)
                            if rest.len() < run.len()
                                && open
                                    .stores
                                    .last()
                                    .is_some_and(|last| last.is_before(&first)) =>
                        {
                            open.stores.push(first)
                        }
                        _ => leftovers.push(Leftover {
                            stores: vec![first],
                            refusal,
                        }),
                    }
                    rest = &rest[1..];
                }
            }
        }
        changed
    }

    /// The number of leading stores that gains the most for each.
    fn best_attempt(&self, stores: &[ScalarStore]) -> Result<Attempt, Refusal> {
        let mut best: Result<Attempt, Refusal> = Err("they fill too little of a vector");
        for count in self.lane_counts(stores.len(), stores[0].access.ty) {
            let group = &stores[..count];
            if pack_of(group).memory_type().is_none() {
                break;
            }
            best = match (best, self.attempt_stores(&[group])) {
                (Ok(wide), Ok(narrow))
                    if narrow.gain() * wide.lanes as i64 > wide.gain() * count as i64 =>
                {
                    Ok(narrow)
                }
                (Ok(wide), _) => return Ok(wide),
                (Err(_), narrow) => narrow,
            };
        }
        best
    }

    /// Takes what it vectorizes out of the leftovers.
    fn vectorize_together(&mut self, leftovers: &mut [Leftover]) -> bool {
        let mut changed = false;
        for lane in Type::SCALARS {
            let is_of_lane = |stores: &[ScalarStore]| {
                stores.first().is_some_and(|store| store.access.ty == lane)
            };
            let lengths = leftovers
                .iter()
                .filter(|it| is_of_lane(&it.stores))
                .map(|it| it.stores.len());
            for count in self.lane_counts(lengths.max().unwrap_or(0), lane) {
                let mut groups: Vec<&[ScalarStore]> = leftovers
                    .iter()
                    .flat_map(|it| it.stores.chunks_exact(count))
                    .collect();
                groups.retain(|group| is_of_lane(group) && self.is_promising(group));
                if groups.len() < 2 {
                    continue;
                }
                let Ok(attempt) = self.attempt_stores(&groups) else {
                    continue;
                };
                self.replace_stores(&groups, &attempt);
                for leftover in leftovers.iter_mut() {
                    leftover
                        .stores
                        .retain(|store| self.region.position(store.id).is_some());
                }
                changed = true;
                // What remains of a run may have gaps, so it is not tried again.
                break;
            }
        }
        changed
    }

    /// Whether the stores can become one, and their values come from arithmetic that other stores may share.
    fn is_promising(&self, group: &[ScalarStore]) -> bool {
        let is_computed = |store: &ScalarStore| {
            let id = self.facts.definitions.of(store.value);
            id.is_some_and(|id| {
                self.region.position(id).is_some() && !matches!(self.func[id], Inst::Load { .. })
            })
        };
        pack_of(group).memory_type().is_some()
            && group.iter().all(is_computed)
            && self.may_merge(group)
    }

    fn position_of(&self, store: &ScalarStore) -> Position {
        self.region
            .position(store.id)
            .expect("the store is in the region")
    }

    fn last_of(&self, group: &[ScalarStore]) -> Position {
        let positions = group.iter().map(|store| self.position_of(store));
        positions.max().expect("there are stores")
    }

    fn attempt_stores(&self, groups: &[&[ScalarStore]]) -> Result<Attempt, Refusal> {
        let mut delayed = Vec::new();
        for group in groups {
            let until = self.last_of(group);
            delayed.extend(group.iter().map(|store| DelayedStore {
                from: self.position_of(store),
                until,
            }));
        }
        let mut packer = Packer::new(self.func, self.facts, self.region, &delayed);
        let mut demand = Demand {
            roots: Vec::new(),
            replaced: Vec::new(),
            cost: groups.len() as u32,
            reads: Vec::new(),
        };
        for group in groups {
            let last = self.last_of(group);
            let root = packer
                .vector(&pack_of(group))
                .ok_or_else(|| self.refusal())?;
            demand.roots.push((root, last));
            demand.replaced.extend(group.iter().map(|store| store.id));
            demand.reads.push((group[0].address.base, last));
        }
        let attempt = Attempt::new(packer, demand, &pack_of(groups[0]));
        let attempt = attempt.if_profitable(&self.cx.settings)?;
        // This is asked last, since it may need the alias analysis.
        match groups.iter().all(|group| self.may_merge(group)) {
            true => Ok(attempt),
            false => Err("an access between them may touch the same memory"),
        }
    }

    /// Whether each store can wait for the last.
    fn may_merge(&self, group: &[ScalarStore]) -> bool {
        let last = self.last_of(group);
        group.iter().all(|store| {
            let passed = self.region.accesses_between(self.position_of(store), last);
            let mut strangers = passed.filter(|&id| group.iter().all(|member| member.id != id));
            strangers.all(|id| self.facts.spend(1) && !self.conflicts(store, &self.func[id]))
        })
    }

    fn conflicts(&self, store: &ScalarStore, other: &Inst) -> bool {
        let aliases = self.facts.aliases(self.func);
        let location = aliases.of_access(store.address, store.access);
        let written = aliases.written_by(other);
        written.may_touch(&location)
            || written.may_free(&location, self.func)
            || aliases.read_by(other).may_touch(&location)
    }

    fn replace_stores(&mut self, groups: &[&[ScalarStore]], attempt: &Attempt) {
        let first_new = self.func.inst_bound();
        let at = self.func.loc(groups[0][0].id);
        let values = attempt.plan.write(self.func, self.region);
        for (group, &(root, last)) in groups.iter().zip(&attempt.demand.roots) {
            let access = merged_access(&pack_of(group), group.iter().map(|store| store.access));
            let access = access.expect("the pack has a type in memory");
            let site = self.region.at(last);
            let mut code = VectorWriter {
                func: self.func,
                site,
            };
            let mut value = values[root];
            if access.ty.is_scalar() {
                value = code.vector(VectorOp::Extract(access.ty, 0), VectorWidth::V128, &[value]);
            }
            code.store(group[0].address, value, access);
            let stores: Vec<InstId> = group.iter().map(|store| store.id).collect();
            debug::delay_stores(self.func, &stores, site);
        }
        self.finish(attempt, first_new, at, "neighbouring stores");
    }
}

/// Each run is in the order of its addresses. Where a place is stored to again, the second stores make their own runs.
fn runs_of_neighbours(mut stores: Vec<ScalarStore>) -> Vec<Vec<ScalarStore>> {
    let place = |store: &ScalarStore| (store.address.base, store.access.ty, store.address.offset);
    stores.sort_by_key(place);
    let mut numbered = Vec::new();
    for same_place in stores.chunk_by(|one, other| place(one) == place(other)) {
        numbered.extend(same_place.iter().copied().enumerate());
    }
    numbered.sort_by_key(|&(repetition, _)| repetition);
    let runs = numbered.chunk_by(|one, next| one.0 == next.0 && one.1.is_before(&next.1));
    let runs = runs.filter(|run| run.len() >= 2);
    runs.map(|run| run.iter().map(|&(_, store)| store).collect())
        .collect()
}
