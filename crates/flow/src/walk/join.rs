//! Joining the states of two paths that meet.
//!
//! What both know is kept. A hazard that only one has is kept as a *maybe*, with a witness, if that path is feasible.

use super::Analyser;
use crate::domain::*;
use limpide_c::tree::LocalId;
use smallvec::SmallVec;

/// The variable that carries the value of `a ? b : c`, or of a call, through a join.
pub(super) const RESULT: LocalId = LocalId::from_raw_unchecked(u32::MAX);

/// Marks the entries that a join removes.
const DROPPED: LocalId = LocalId::from_raw_unchecked(u32::MAX - 1);

/// One of the two paths.
#[derive(Clone, Copy)]
struct Side {
    path: PathId,
    is_feasible: bool,
    /// It has called an unknown function since the fork. That may be a `fatal` that is not marked `noreturn`.
    may_have_ended: bool,
}

/// The start of a statement that may fork.
#[derive(Clone, Copy)]
pub(super) struct Entrance {
    path: PathId,
    departures: u32,
}

impl Analyser<'_> {
    pub(super) fn entrance(&self) -> Entrance {
        Entrance {
            path: self.state.path,
            departures: self.departures,
        }
    }

    /// If all the paths from an entrance have met again, their tests no longer tell anything.
    pub(super) fn rejoin(&mut self, entrance: Entrance) {
        if self.departures == entrance.departures {
            self.state.path = entrance.path;
            self.state.last_call = self.state.last_call.min(entrance.path);
        }
    }

    /// Joins `other` into the current state.
    pub(super) fn meet(&mut self, other: AbstractState) {
        if !other.is_reached {
            return;
        }
        if !self.state.is_reached {
            self.state = other;
            return;
        }
        let mut current = std::mem::take(&mut self.state);
        self.join_reached(&mut current, &other);
        self.state = current;
    }

    #[inline]
    pub(super) fn join(&mut self, mut a: AbstractState, b: AbstractState) -> AbstractState {
        if !b.is_reached {
            return a;
        }
        if !a.is_reached {
            return b;
        }
        self.join_reached(&mut a, &b);
        a
    }

    fn join_reached(&mut self, a: &mut AbstractState, b: &AbstractState) {
        let (fork, steps) = self.paths.fork(a.path, b.path);
        self.budget = self.budget.saturating_sub(steps / 8);
        let sides = [&*a, b].map(|state| Side {
            path: state.path,
            is_feasible: self.paths.is_feasible(state.path, fork),
            may_have_ended: state.last_call > fork,
        });
        a.path = self.paths.merge(a.path, b.path, fork);
        a.last_call = a.last_call.max(b.last_call);
        a.has_recursed &= b.has_recursed;
        a.lengths.retain(|entry| b.lengths.contains(entry));
        a.cells.retain(|cell| {
            b.cell(cell.object, cell.offset)
                .is_some_and(|other| other.value == cell.value)
        });
        if a.deaths != b.deaths {
            a.deaths = self.join_deaths([a, b], sides);
        }
        if a.unwritten != b.unwritten {
            a.unwritten = self.join_unwritten([a, b], sides);
        }
        self.join_variables(a, b, sides);
    }

    /// The witness for a hazard of one side after the join, if it is still to be believed. `old` is the one it had.
    fn witness(
        &self,
        side: Side,
        old: Option<PathWitness>,
        tolerance: Tolerance,
    ) -> Option<PathWitness> {
        let since = self.paths.now();
        match old {
            _ if !side.is_feasible => None,
            Some(old) => self
                .paths
                .preserves(side.path, old)
                .then_some(PathWitness { since, ..old }),
            None => Some(PathWitness {
                via: side.path,
                since,
                tolerance,
            }),
        }
    }

    fn join_variables(&mut self, a: &mut AbstractState, b: &AbstractState, sides: [Side; 2]) {
        // The objects that some pointer leads to which the analysis no longer follows.
        let mut lost = SmallVec::<[ObjectId; 8]>::new();
        let mut lose = |value: &AbstractValue| {
            if let AbstractValue::Pointer(pointer) = value {
                lost.push(pointer.object);
            }
        };
        // Both lists are in the order of the locals, and mostly equal.
        let mut others = &b.variables[..];
        let mut has_unknown = false;
        for (local, value) in &mut a.variables {
            while let [(earlier, skipped), rest @ ..] = others
                && earlier < local
            {
                lose(skipped);
                others = rest;
            }
            let mut other = &AbstractValue::Unknown;
            if let [(same, twin), rest @ ..] = others
                && same == local
            {
                other = twin;
                others = rest;
            }
            if value.equals(other) {
                continue;
            }
            let joined = self.join_values([value, other], sides, &a.deaths);
            if !matches!(joined, AbstractValue::Pointer(_)) {
                lose(value);
                lose(other);
            }
            if matches!(joined, AbstractValue::Unknown) {
                *local = DROPPED;
                has_unknown = true;
            }
            *value = joined;
        }
        if has_unknown {
            a.variables.retain(|&(local, _)| local != DROPPED);
        }
        for (_, skipped) in others {
            lose(skipped);
        }
        for object in lost {
            self.objects[object].is_private = false;
            a.unwritten.retain(|fact| fact.object != object);
        }
    }

    #[inline(never)]
    fn join_values(
        &self,
        values: [&AbstractValue; 2],
        sides: [Side; 2],
        deaths: &[Death],
    ) -> AbstractValue {
        match values.map(|value| *value) {
            [AbstractValue::Int(a), AbstractValue::Int(b)] => AbstractValue::Int(a.hull(b)),
            [AbstractValue::Pointer(a), AbstractValue::Pointer(b)] if a.object == b.object => {
                AbstractValue::Pointer(a.hull(b))
            }
            [a, b] if let Some(at) = a.null_since().and(b.null_since()) => AbstractValue::Null(at),
            [clobbered @ AbstractValue::Clobbered(_), _]
            | [_, clobbered @ AbstractValue::Clobbered(_)] => clobbered,
            [a, b] => {
                let hazards = [self.hazard(a, b, sides[0]), self.hazard(b, a, sides[1])];
                let rank = |&(hazard, _): &(Hazard, PathWitness)| match hazard {
                    Hazard::Unset(_) => 0,
                    Hazard::Stack(object) if deaths.iter().any(|death| death.object == object) => 1,
                    Hazard::Null(_) => 2,
                    Hazard::Stack(_) => 3,
                };
                let worst = hazards.into_iter().flatten().min_by_key(rank);
                worst.map_or(AbstractValue::Unknown, |(hazard, witness)| {
                    AbstractValue::Maybe(hazard, witness)
                })
            }
        }
    }

    /// What is dangerous about the `value` of one side, when the other side has `other`.
    fn hazard(
        &self,
        value: AbstractValue,
        other: AbstractValue,
        side: Side,
    ) -> Option<(Hazard, PathWitness)> {
        let mut old = None;
        let mut tolerance = Tolerance::NoTests;
        let hazard = match value {
            AbstractValue::Unset(local) => {
                // GCC takes the variable to have that constant on both paths, so programs have never been told.
                if !self.is_constant(other) {
                    tolerance = Tolerance::IndependentTests;
                } else if side.may_have_ended {
                    return None;
                }
                Hazard::Unset(local)
            }
            AbstractValue::Null(at) if self.program.follows_null && !side.may_have_ended => {
                Hazard::Null(at)
            }
            AbstractValue::Pointer(pointer) if self.objects[pointer.object].is_on_stack() => {
                Hazard::Stack(pointer.object)
            }
            AbstractValue::Maybe(hazard, witness) => {
                old = Some(witness);
                hazard
            }
            _ => return None,
        };
        Some((hazard, self.witness(side, old, tolerance)?))
    }

    pub(super) fn is_constant(&self, value: AbstractValue) -> bool {
        match value {
            AbstractValue::Int(range) => range.constant().is_some(),
            AbstractValue::Pointer(pointer) => {
                matches!(
                    self.objects[pointer.object].origin,
                    ObjectSource::Global(_) | ObjectSource::String(_) | ObjectSource::Local(_)
                )
            }
            AbstractValue::Null(_) => true,
            _ => false,
        }
    }

    #[inline(never)]
    fn join_deaths(&self, states: [&AbstractState; 2], sides: [Side; 2]) -> Vec<Death> {
        let mut joined = AbstractState::default();
        for (own, other) in [(0, 1), (1, 0)] {
            for &death in &states[own].deaths {
                let agrees =
                    |twin: Death| twin.cause == death.cause && twin.witness == death.witness;
                // As in `if (p) free(p)`, where the other side has no such object.
                let is_null = |entry: &(LocalId, AbstractValue)| {
                    entry.1.pointer().object == death.object && entry.1.null_since().is_some()
                };
                let is_absent = death.cause == DeathCause::BlockEnded
                    || states[other].variables.iter().any(is_null);
                if is_absent || states[other].death(death.object).is_some_and(agrees) {
                    joined.add_death(death);
                    continue;
                }
                // A callee that frees only sometimes is likely to count references.
                let is_evident = death.cause == DeathCause::Freed
                    && self.inlined.is_empty()
                    && !sides[own].may_have_ended;
                let witness = self.witness(sides[own], death.witness, Tolerance::NoTests);
                if is_evident && witness.is_some() {
                    joined.add_death(Death { witness, ..death });
                }
            }
        }
        joined.deaths
    }

    #[inline(never)]
    fn join_unwritten(&self, states: [&AbstractState; 2], sides: [Side; 2]) -> Vec<Unwritten> {
        let mut joined: Vec<Unwritten> = Vec::new();
        for (own, other) in [(0, 1), (1, 0)] {
            for &fact in &states[own].unwritten {
                if joined.iter().any(|done| done.object == fact.object) {
                    continue;
                }
                let twin = states[other]
                    .unwritten(fact.object)
                    .filter(|twin| twin.witness == fact.witness);
                let common = twin.map_or(0, |twin| twin.parts & fact.parts);
                let is_local = matches!(self.objects[fact.object].origin, ObjectSource::Local(_));
                let witness = self.witness(sides[own], fact.witness, Tolerance::NoTests);
                // Where the other side has lost sight of the object, unseen pointers to it may exist.
                let is_followed = self.objects[fact.object].is_private;
                if common == fact.parts && twin.is_some_and(|twin| twin.parts != common) {
                    // The other side lacks more, and has the next turn.
                    if own == 1
                        || self
                            .witness(sides[other], fact.witness, Tolerance::NoTests)
                            .is_none()
                    {
                        joined.push(fact);
                    }
                } else if common != fact.parts
                    && is_local
                    && is_followed
                    && !sides[own].may_have_ended
                    && witness.is_some()
                {
                    joined.push(Unwritten { witness, ..fact });
                } else if common != 0 {
                    joined.push(Unwritten {
                        parts: common,
                        ..fact
                    });
                }
            }
        }
        joined
    }
}
