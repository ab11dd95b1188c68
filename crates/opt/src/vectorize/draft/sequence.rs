//! The carried values that go through the copies of the body one after another: recurrences, and what stays scalar.
//!
//! ```text
//! old = new, in the iteration before        previous  [a b c d]     new  [e f g h]     old  [d e f g]
//! ```

use super::{DraftWriter, PartName, PartSubject};
use limpide_ir::{Operand, Type, Var, VectorOp};
use rustc_hash::FxHashMap;

/// A phi of the vector loop, and its value after the copies so far.
struct SequenceLink {
    /// The scalar loop's phi, and what that takes from the back edge.
    phi: Var,
    next: Operand,
    var: Var,
    present: Operand,
}

pub(super) struct Sequence {
    /// Each holds the last part of the new values.
    recurrences: Vec<SequenceLink>,
    in_order: Vec<SequenceLink>,
}

impl DraftWriter<'_, '_> {
    pub(super) fn start_sequence(&mut self) -> Sequence {
        let carried = &self.scalar.carried;
        let mut sequence = Sequence {
            recurrences: Vec::new(),
            in_order: Vec::new(),
        };
        for phi in &self.scalar.body.phis {
            let (links, ty) = if carried.in_order.holds(phi.var) {
                (&mut sequence.in_order, self.out.func.type_of(phi.var))
            } else if carried.recurrences.iter().any(|it| it.var == phi.var) {
                (
                    &mut sequence.recurrences,
                    self.width(self.own_lane(phi.var.into())).ty(),
                )
            } else {
                continue;
            };
            let var = self.out.func.new_temp(ty);
            links.push(SequenceLink {
                phi: phi.var,
                next: phi.next,
                var,
                present: var.into(),
            });
        }
        sequence
    }

    fn previous_part(&self, phi: Var) -> PartName {
        PartName {
            subject: PartSubject::Previous(phi),
            lane: self.own_lane(phi.into()),
            part: 0,
        }
    }

    pub(super) fn start_copy(&mut self, sequence: &Sequence) {
        for link in &sequence.recurrences {
            self.vectors
                .insert(self.previous_part(link.phi), link.present);
        }
    }

    pub(super) fn recurrence_part(&mut self, phi: Var, lane: Type, part: usize) -> Operand {
        let recurrence = self
            .scalar
            .carried
            .recurrences
            .iter()
            .find(|it| it.var == phi);
        let next = recurrence.expect("other phis are given their parts").next;
        let previous = match part {
            0 => self.vectors[&self.previous_part(phi)],
            _ => self.part(next, lane, part - 1),
        };
        let present = self.part(next, lane, part);
        let layout = self.stage.layout(lane);
        let shift = VectorOp::shuffle(layout.width, lane, |index| match index {
            0 => layout.count - 1,
            _ => layout.width.lanes(lane) + index - 1,
        });
        self.op(shift, layout.width, &[previous, present])
    }

    /// Takes each value through this copy's iterations.
    pub(super) fn continue_sequence(&mut self, sequence: &mut Sequence) {
        for link in &mut sequence.recurrences {
            let lane = self.own_lane(link.phi.into());
            link.present = self.part(link.next, lane, self.stage.layout(lane).parts - 1);
            // The scalar loop goes on from its last lane.
            if self.scalar.motion.varies(link.next) {
                self.all_parts(link.next, self.own_lane(link.next));
            }
        }
        if !sequence.in_order.is_empty() {
            for iteration in 0..self.stage.lanes {
                self.run_in_order(&mut sequence.in_order, iteration);
            }
        }
    }

    fn run_in_order(&mut self, links: &mut [SequenceLink], iteration: usize) {
        let scalar = self.scalar;
        let mut values: FxHashMap<Operand, Operand> = links
            .iter()
            .map(|link| (link.phi.into(), link.present))
            .collect();
        for &var in &scalar.carried.in_order.vars[links.len()..] {
            let mut inst = scalar
                .body
                .inst_of(var.into())
                .expect("the phis come first")
                .clone();
            inst.for_each_operand_mut(|operand| {
                *operand = match values.get(operand) {
                    Some(&known) => known,
                    None => self.scalar_at(*operand, iteration),
                };
            });
            values.insert(var.into(), self.out.recompute(inst));
        }
        for link in links {
            link.present = values[&link.next];
        }
        self.lasts.extend(values);
    }

    pub(super) fn close_sequence(&mut self, sequence: Sequence) {
        for link in sequence.recurrences {
            let initial = self.splat(self.initial(link.phi), self.own_lane(link.phi.into()));
            self.add_phi(link.var, initial, link.present);
        }
        for link in sequence.in_order {
            self.add_phi(link.var, self.initial(link.phi), link.present);
        }
    }
}
