//! Neighbouring stores of constants, or of one value's bytes, become one store.
//!
//! ```text
//! store.i8 p, x
//! t = x >> 8             →     store.i16 p, x
//! store.i8 p + 1, t
//! ```

use super::trace::{ByteOrder, ByteRun, ByteSource, ByteTracer};
use super::{ByteMerger, TRACE_BUDGET};
use crate::debug;
use limpide_ir::{Access, Address, Inst, InstId, Operand, Type};
use smallvec::SmallVec;

/// How many stores in a row are considered together.
const MAX_STORES: usize = 32;

#[derive(Clone, Copy)]
pub struct PendingStore {
    pub inst: InstId,
    pub address: Address,
    pub value: Operand,
    pub ty: Type,
}

impl PendingStore {
    /// Whether the two have one base, and no byte in common.
    fn is_beside(&self, other: &PendingStore) -> bool {
        let start = |store: &PendingStore| i64::from(store.address.offset);
        let end = |store: &PendingStore| start(store) + i64::from(store.ty.bytes());
        self.address.base == other.address.base
            && (end(self) <= start(other) || end(other) <= start(self))
    }
}

impl ByteMerger<'_, '_> {
    /// Adds a store to the pending ones, which are merged first if it could not change places with them.
    pub(super) fn add_store(&mut self, store: PendingStore) {
        let may_join = self.stores.iter().all(|other| other.is_beside(&store));
        if !may_join || self.stores.len() == MAX_STORES {
            self.merge_stores();
        }
        self.stores.push(store);
    }

    /// Merges what it can of the pending stores, and forgets them. A wide store goes to the last of them.
    pub(super) fn merge_stores(&mut self) {
        if let [_, .., last] = self.stores[..] {
            let place = last.inst;
            let mut replaced = Vec::new();
            let mut stores = std::mem::take(&mut self.stores);
            stores.sort_by_key(|store| store.address.offset);
            let mut rest = &stores[..];
            while rest.len() > 1 {
                let done = self.merge_longest_prefix(rest, place);
                if done > 1 {
                    replaced.extend(rest[..done].iter().map(|store| store.inst));
                }
                rest = &rest[done..];
            }
            debug::delay_stores(self.func, &replaced, place);
            for store in replaced {
                self.func.remove_redundant(store);
            }
            self.stores = stores;
        }
        self.stores.clear();
    }

    /// Gives the number of stores that are dealt with: those merged, or else the first alone.
    fn merge_longest_prefix(&mut self, stores: &[PendingStore], place: InstId) -> usize {
        for count in (2..=stores.len().min(8)).rev() {
            let merged = &stores[..count];
            let Some(wide_store) = self.make_wide_store(merged, place) else {
                continue;
            };
            self.cx.rule("wide-store", self.func.loc(merged[0].inst));
            self.func.insert_before(place, wide_store);
            self.changed = true;
            return count;
        }
        1
    }

    /// One store that does what several do, which are sorted by offset. Its value is computed before `place`.
    fn make_wide_store(&mut self, stores: &[PendingStore], place: InstId) -> Option<Inst> {
        let size = stores.iter().map(|store| u64::from(store.ty.bytes())).sum();
        let ty = Type::int_of_size(size)?;
        let bytes = self.stored_bytes(stores)?;
        let value = if let Some(bits) = constant_of(&bytes) {
            Operand::from_bits(ty, bits)
        } else {
            let run = ByteRun::of(&bytes)?;
            let ByteSource::Of(var, 0) = run.lowest else {
                return None;
            };
            match run.order {
                ByteOrder::Same => var.into(),
                ByteOrder::Reversed => {
                    let value = self.truncated(place, var, ty.widened());
                    self.swapped(place, value, ty)
                }
            }
        };
        Some(Inst::Store {
            address: stores[0].address,
            value,
            access: Access::plain(ty),
        })
    }

    /// The bytes that some stores write, if they leave no gap.
    fn stored_bytes(&self, stores: &[PendingStore]) -> Option<SmallVec<[ByteSource; 8]>> {
        let mut bytes = SmallVec::new();
        for store in stores {
            if stores[0].address.displaced(bytes.len() as i64) != Some(store.address) {
                return None;
            }
            let mut tracer = ByteTracer {
                func: self.func,
                definitions: &self.definitions,
                epochs: None,
                budget: TRACE_BUDGET / 4,
            };
            let traced = tracer.trace(store.value)?;
            bytes.extend_from_slice(&traced[..store.ty.bytes() as usize]);
        }
        Some(bytes)
    }
}

/// The number that the bytes make, if all are constants.
fn constant_of(bytes: &[ByteSource]) -> Option<u64> {
    let mut bits = 0;
    for &byte in bytes.iter().rev() {
        let ByteSource::Constant(byte) = byte else {
            return None;
        };
        bits = bits << 8 | u64::from(byte);
    }
    Some(bits)
}
