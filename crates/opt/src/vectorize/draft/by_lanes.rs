//! Scalar code for each lane, for what has no vector form: scattered elements, and operations that the target lacks.
//!
//! ```text
//! x = table[a[i]]       →      v = a[i..i+4];  x = {table[v[0]], table[v[1]], table[v[2]], table[v[3]]};
//! ```
//!
//! There is no branch. An idle lane's access goes to a slot in the frame instead.

use super::operations::PartSite;
use super::{DraftWriter, PartName, PartSubject};
use crate::loops::emit::ONE;
use crate::vectorize::body::FlatStatement;
use crate::vectorize::motion::Walk;
use crate::vectorize::widths::{ADDRESS_DEPTH, is_address_step};
use limpide_ir::VectorWidth::V128;
use limpide_ir::{Access, Address, Conversion, Inst, Operand, Test, Type, Var, VectorOp};

/// A linear value as a scalar phi, and in each of the iterations that run together.
pub(super) struct LaneCursor {
    value: Operand,
    var: Var,
    stride: Operand,
    iterations: Vec<Operand>,
}

impl DraftWriter<'_, '_> {
    /// A value in one of this copy's iterations.
    pub(super) fn scalar_at(&mut self, value: Operand, iteration: usize) -> Operand {
        if self.scalar.motion.is_invariant(value) {
            return self.first(value);
        }
        if !self.scalar.motion.varies(value) {
            return self.linear_at(value, self.copy * self.stage.lanes + iteration);
        }
        let lane = self.own_lane(value);
        let element = self.extract(lane, iteration, |this, part| this.part(value, lane, part));
        self.extend_element(element, lane, value)
    }

    /// Turns what was extracted from a lane into the whole value.
    pub(super) fn extend_element(
        &mut self,
        element: Operand,
        lane: Type,
        value: Operand,
    ) -> Operand {
        let ty = self.out.type_of(value);
        let conversion = self.extension(value).conversion();
        let is_extended = conversion == Conversion::ZeroExtend && lane.widened() == ty;
        if lane == ty || is_extended {
            return element;
        }
        self.out.convert(conversion, lane, ty, element)
    }

    fn extract(
        &mut self,
        lane: Type,
        iteration: usize,
        source: impl FnOnce(&mut Self, usize) -> Operand,
    ) -> Operand {
        let layout = self.stage.layout(lane);
        let slot = self.iteration_in(iteration);
        let vector = source(self, slot / layout.count);
        let index = slot % layout.count;
        let block = self.cached_block(vector, lane, index / V128.lanes(lane));
        self.op(
            VectorOp::Extract(lane, (index % V128.lanes(lane)) as u8),
            V128,
            &[block],
        )
    }

    fn cached_block(&mut self, vector: Operand, lane: Type, number: usize) -> Operand {
        let name = PartName {
            subject: PartSubject::Block(vector),
            lane,
            part: number,
        };
        self.cached(name, |this| this.block(vector, this.width(lane), number))
    }

    fn linear_at(&mut self, value: Operand, iteration: usize) -> Operand {
        let ty = self.out.type_of(value);
        let known = self.cursors.iter().position(|cursor| cursor.value == value);
        let index = known.unwrap_or_else(|| {
            let var = self.out.func.new_temp(ty);
            let stride = self.series_of(value).stride;
            self.cursors.push(LaneCursor {
                value,
                var,
                stride,
                iterations: vec![var.into()],
            });
            self.cursors.len() - 1
        });
        let cursor = &mut self.cursors[index];
        while cursor.iterations.len() <= iteration {
            let last = cursor.iterations[cursor.iterations.len() - 1];
            cursor
                .iterations
                .push(self.out.advance(ty, last, cursor.stride));
        }
        cursor.iterations[iteration]
    }

    pub(super) fn close_cursors(&mut self) {
        for index in 0..self.cursors.len() {
            let LaneCursor { value, var, .. } = self.cursors[index];
            let initial = self.first(value);
            let next = self.linear_at(value, self.stage.iterations());
            self.add_phi(var, initial, next);
        }
    }

    /// A vector of the least width, with a scalar in its first lane.
    pub(super) fn vector_from(&mut self, scalar: Operand, lane: Type) -> Operand {
        let op = VectorOp::FromScalar(lane.widened());
        if self.machine.has(op, V128) {
            return self.op(op, V128, &[scalar]);
        }
        self.op(
            VectorOp::Insert(lane, 0),
            V128,
            &[Operand::Undefined, scalar],
        )
    }

    /// One part, from a scalar for each of its iterations.
    pub(super) fn assemble(
        &mut self,
        lane: Type,
        part: usize,
        mut element: impl FnMut(&mut Self, usize) -> Operand,
    ) -> Operand {
        let count = self.stage.layout(lane).count;
        let mut blocks = Vec::new();
        for index in 0..count {
            let scalar = element(self, self.iteration_in(part * count + index));
            let scalar = self.for_lane(scalar, lane);
            let vector = match index % V128.lanes(lane) {
                0 => self.vector_from(scalar, lane),
                position => {
                    let so_far = blocks.pop().expect("the block has been started");
                    self.op(
                        VectorOp::Insert(lane, position as u8),
                        V128,
                        &[so_far, scalar],
                    )
                }
            };
            blocks.push(vector);
        }
        self.join(&blocks)
    }

    /// The test that an iteration runs a statement.
    fn is_active(&mut self, predicate: Var, iteration: usize) -> Test {
        let lane = Type::I32;
        let bits = self.extract(lane, iteration, |this, part| {
            this.truth(predicate.into(), lane, part)
        });
        Test::nonzero(lane, bits)
    }

    pub(super) fn compute_by_lanes(
        &mut self,
        statement: &FlatStatement,
        site: PartSite,
    ) -> Operand {
        self.assemble(site.lane, site.part, |this, iteration| {
            let mut inst = statement.inst.clone();
            let is_active = site.predicate.map(|it| this.is_active(it, iteration));
            inst.for_each_operand_mut(|operand| {
                let ty = match statement.inst {
                    Inst::Binary { ty, .. }
                    | Inst::Unary { ty, .. }
                    | Inst::Convert { from: ty, .. } => ty,
                    _ => site.lane,
                };
                *operand = this.scalar_at(*operand, iteration);
                if let Some(is_active) = is_active {
                    // Any operation is exact for these, and no divisor is zero.
                    let harmless = if ty.is_int() {
                        ONE
                    } else {
                        Operand::from_bits(ty, 0)
                    };
                    *operand = this.out.select(ty, is_active, *operand, harmless);
                }
            });
            this.out.recompute(inst)
        })
    }

    /// An irregular address. Its last steps are scalar, so that only an index has to be extracted.
    fn address_at(&mut self, value: Operand, iteration: usize, depth: u32) -> Operand {
        let scalar = self.scalar;
        match scalar.body.inst_of(value) {
            Some(inst) if depth > 0 && is_address_step(inst) && scalar.motion.varies(value) => {
                let mut inst = inst.clone();
                inst.for_each_operand_mut(|operand| {
                    *operand = self.address_at(*operand, iteration, depth - 1)
                });
                self.out.recompute(inst)
            }
            _ => self.scalar_at(value, iteration),
        }
    }

    /// Where a stream goes in one iteration, and what is known of that access.
    fn element(&mut self, number: usize, iteration: usize) -> (Address, Access) {
        let stream = &self.scalar.motion.streams[number];
        let address = match stream.walk {
            Walk::Affine(_) => self.address(number, iteration, 0),
            Walk::Strided | Walk::Indexed => Address {
                base: self.address_at(stream.address.base, iteration, ADDRESS_DEPTH),
                ..stream.address
            },
        };
        let Some(predicate) = stream.predicate else {
            return (address, stream.access);
        };
        let func = &mut self.out.func;
        let dummy = *self
            .memory
            .dummy
            .get_or_insert_with(|| func.new_slot(8, 8, None));
        let is_active = self.is_active(predicate, iteration);
        let real = self.address_value(address);
        let chosen = self
            .out
            .select(self.out.pointer, is_active, real, Operand::Slot(dummy, 0));
        (chosen.into(), Access::plain(stream.access.ty))
    }

    pub(super) fn load_by_lanes(&mut self, stream: usize, part: usize) -> Operand {
        let lane = self.scalar.motion.streams[stream].access.ty;
        self.assemble(lane, part, |this, iteration| {
            let (address, access) = this.element(stream, iteration);
            let access = Access {
                signed: false,
                ..access
            };
            this.out.compute(lane.widened(), |dst| Inst::Load {
                dst,
                address,
                access,
            })
        })
    }

    /// The stores keep the order of their iterations, since two may go to one place.
    pub(super) fn store_by_lanes(&mut self, stream: usize) {
        let stored = self.scalar.motion.streams[stream]
            .stored
            .expect("it is a store");
        for iteration in 0..self.stage.lanes {
            let value = self.scalar_at(stored, iteration);
            let (address, access) = self.element(stream, iteration);
            self.out.push(Inst::Store {
                address,
                value,
                access,
            });
        }
    }
}
