//! Loops that do the same to every field of a record, as one does that was unrolled by hand.
//!
//! ```text
//! for (i = 0; i < n; i += 2) {
//!     a[i] = b[i] * k;                 Sorting b into even and odd elements, and mixing the products again,
//!     a[i + 1] = b[i + 1] * k;         would cancel out. So the vectors are taken as they lie in memory.
//! }
//! ```

use super::body::LoopBody;
use super::groups::AccessGroups;
use super::motion::Motion;
use limpide_ir::{Inst, Operand};
use rustc_hash::FxHashSet;

/// Whether the shuffles of all groups can be left out. The loop must have no results but its stores.
pub fn treats_fields_alike(body: &LoopBody, motion: &Motion, groups: &AccessGroups) -> bool {
    let Some(factor @ 2..) = groups.all.first().map(|group| group.factor) else {
        return false;
    };
    let mut comparer = FieldComparer {
        body,
        motion,
        groups,
        alike: FxHashSet::default(),
    };
    for (number, stream) in motion.streams.iter().enumerate() {
        let Some(group) = groups.of(number) else {
            if stream.is_fixed() && !stream.is_store() {
                continue;
            }
            return false;
        };
        if group.factor != factor || group.step < 0 || !group.is_full() {
            return false;
        }
        let model = motion.streams[group.members[0].stream].stored;
        if let Some((model, own)) = model.zip(stream.stored)
            && !comparer.are_alike(model, own, group.field_of(number))
        {
            return false;
        }
    }
    true
}

struct FieldComparer<'a> {
    body: &'a LoopBody,
    motion: &'a Motion,
    groups: &'a AccessGroups,
    alike: FxHashSet<(Operand, Operand, usize)>,
}

impl FieldComparer<'_> {
    /// Whether `other` is computed from the fields of this number as `model` is from the first fields.
    fn are_alike(&mut self, model: Operand, other: Operand, field: usize) -> bool {
        if !self.motion.varies(model) || !self.motion.varies(other) {
            return model == other && self.motion.is_invariant(model);
        }
        // A difference ends the whole search, so a pair that comes up again had none.
        if !self.alike.insert((model, other, field)) {
            return true;
        }
        let Some((one, another)) = self
            .body
            .statement_of(model)
            .zip(self.body.statement_of(other))
        else {
            return false;
        };
        if one.predicate.is_some() || another.predicate.is_some() {
            return false;
        }
        if let (
            Inst::Load { access, .. },
            Inst::Load {
                access: other_access,
                ..
            },
        ) = (&one.inst, &another.inst)
        {
            let is_same_kind = access.ty == other_access.ty && access.signed == other_access.signed;
            let (group, first_field) = self.place_of(model);
            return is_same_kind && first_field == 0 && self.place_of(other) == (group, field);
        }

        // With the other's variables put in, the model's instruction must be the other's.
        let mut operands = Vec::new();
        another
            .inst
            .for_each_operand(|&operand| operands.push(operand));
        let mut operands = operands.into_iter();
        let mut renamed = one.inst.clone();
        let mut are_alike = true;
        renamed.for_each_result_mut(|dst| *dst = other.as_var().expect("it varies"));
        renamed.for_each_operand_mut(|operand| {
            let counterpart = operands.next().unwrap_or(Operand::Undefined);
            are_alike = are_alike && self.are_alike(*operand, counterpart, field);
            *operand = counterpart;
        });
        are_alike && renamed == another.inst
    }

    /// The group and the field that a value is loaded from.
    fn place_of(&self, loaded: Operand) -> (Option<usize>, usize) {
        let var = loaded.as_var().expect("it varies");
        let stream = self.motion.stream_of(self.body.definitions[&var]);
        let field = self
            .groups
            .of(stream)
            .map_or(usize::MAX, |group| group.field_of(stream));
        (self.groups.of_stream[stream], field)
    }
}
