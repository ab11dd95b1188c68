//! Accesses that need no predicate after all.
//!
//! ```text
//! store p, x    if c                                A load may run anyway if the iteration is sure to touch its place.
//! store p, y    if !c    →    store p, c ? x : y    Stores to one place become one. It needs no predicate if the
//!                                                   iteration is sure to write there.
//! ```
//!
//! No place is touched that the scalar loop would leave alone, so there is no new fault, and no new data race.

use super::body::{BlockSet, LoopBody};
use super::dependence::may_alias;
use super::motion::{Motion, Stream};
use crate::loops::emit::LoopEmitter;
use limpide_analysis::Aliases;
use limpide_ir::{Access, Conversion, Function, Inst, Test, Type};

/// Makes one improvement, or a few, and tells whether it did. The streams must then be found again.
pub fn relax(func: &mut Function, body: &mut LoopBody, motion: &Motion, aliases: &Aliases) -> bool {
    let mut changed = false;
    for load in motion
        .streams
        .iter()
        .filter(|it| !it.is_store() && it.predicate.is_some())
    {
        if body.always_runs_one_of(blocks_of(body, at_same_place(motion, load))) {
            body.statements[load.statement].predicate = None;
            changed = true;
        }
    }
    if changed {
        return true;
    }
    for store in motion
        .streams
        .iter()
        .filter(|it| it.is_store() && it.predicate.is_some())
    {
        let stores: Vec<&Stream> = at_same_place(motion, store)
            .filter(|it| it.is_store())
            .collect();
        if body.always_runs_one_of(blocks_of(body, stores.iter().copied()))
            && may_wait_for_last(body, motion, aliases, &stores)
        {
            merge(func, body, &stores);
            return true;
        }
    }
    false
}

fn at_same_place<'a>(motion: &'a Motion, stream: &'a Stream) -> impl Iterator<Item = &'a Stream> {
    let streams = motion.streams.iter();
    streams.filter(|other| {
        other.distance_from(stream) == Some(0) && other.access.ty == stream.access.ty
    })
}

fn blocks_of<'a>(body: &LoopBody, streams: impl Iterator<Item = &'a Stream>) -> BlockSet {
    streams.fold(0, |set, stream| {
        set | 1 << body.statements[stream.statement].block
    })
}

/// Whether no access could tell that the stores are put off until the last of them.
fn may_wait_for_last(
    body: &LoopBody,
    motion: &Motion,
    aliases: &Aliases,
    stores: &[&Stream],
) -> bool {
    let last = stores[stores.len() - 1].statement;
    let block_of = |stream: &Stream| body.statements[stream.statement].block;
    let is_among_them = |other: &Stream| stores.iter().any(|it| it.statement == other.statement);
    stores.iter().all(|store| {
        let may_follow = body.reachable(block_of(store), 0);
        motion.streams.iter().all(|other| {
            let is_between =
                (store.statement..last).contains(&other.statement) && !is_among_them(other);
            let may_meet = || match other.distance_from(store) {
                Some(distance) => -other.size() < distance && distance < store.size(),
                None => may_alias(store, other, aliases),
            };
            !is_between || may_follow & 1 << block_of(other) == 0 || !may_meet()
        })
    })
}

fn merge(func: &mut Function, body: &mut LoopBody, stores: &[&Stream]) {
    let last = stores[stores.len() - 1];
    let stored = |stream: &Stream| stream.stored.expect("it is a store");
    // A narrow store may take a value of either width.
    let mut out = LoopEmitter::new(func, Type::I64, body.statements[last.statement].at);
    let ty = last.access.ty.widened();
    let mut merged = None;
    for store in stores {
        let mut value = stored(store);
        if let Some(var) = value.as_var() {
            value = out.convert(Conversion::Truncate, out.func.type_of(var), ty, value);
        }
        if let Some((earlier, predicate)) = merged.zip(store.predicate) {
            value = out.select(
                ty,
                Test::nonzero(Type::I32, predicate.into()),
                value,
                earlier,
            );
        }
        merged = Some(value);
    }
    let has_one_tag = stores.iter().all(|it| it.access == last.access);
    out.push(Inst::Store {
        address: last.address,
        value: merged.expect("there is a store"),
        access: if has_one_tag {
            last.access
        } else {
            Access::plain(last.access.ty)
        },
    });

    for (number, statement) in body.take_statements().into_iter().enumerate() {
        if number == last.statement {
            for pending in out.code.drain(..) {
                let mut merged = statement.beside(pending.inst);
                // It now runs on every path, as the latch does.
                merged.block = body.successors.len() - 1;
                body.push(merged);
            }
        } else if stores.iter().all(|store| store.statement != number) {
            body.push(statement);
        }
    }
    body.remove_dead_code();
}
