//! Loads and stores of whole vectors.
//!
//! Stores are written in their order. A load is written when its value is first wanted, but no later than the next store.

use super::transpose::{TransposeDirection, TransposeMethod, Transposition};
use super::{DraftWriter, PartName, PartSubject};
use crate::vectorize::cost::masked_access;
use crate::vectorize::groups::AccessGroup;
use crate::vectorize::ranges::LaneExtension;
use limpide_ir::VectorWidth::{self, V128};
use limpide_ir::{
    Access, Address, Inst, Intrinsic, IntrinsicCall, Operand, Slot, Type, Var, VectorOp,
};
use rustc_hash::FxHashMap;

/// The bytes that the streams of one step have advanced by. They share this counter, which addressing modes add for free.
#[derive(Clone, Copy)]
pub(super) struct ByteCounter {
    pub step: i64,
    pub var: Var,
}

/// The address of a stream in the first of the present iterations. Its neighbours are reached by an offset.
struct StreamBase {
    stream: usize,
    value: Operand,
}

#[derive(Default)]
pub(super) struct MemoryState {
    pub counters: Vec<ByteCounter>,
    bases: Vec<StreamBase>,
    /// The position of the last store that this copy has done. The loads before it cannot be done again.
    pub last_store: Option<usize>,
    /// The position of the store that is being written.
    next_store: Option<usize>,
    /// A store has needed a load that comes after it.
    pub is_out_of_order: bool,
    /// Where the idle lanes of a scalar access go instead.
    pub dummy: Option<Slot>,
    /// The best way to transpose each group.
    pub methods: FxHashMap<usize, TransposeMethod>,
}

impl DraftWriter<'_, '_> {
    pub(super) fn byte_counter(&mut self, step: i64) -> Var {
        if let Some(known) = self.memory.counters.iter().find(|it| it.step == step) {
            return known.var;
        }
        let var = self.out.func.new_temp(self.out.pointer);
        self.memory.counters.push(ByteCounter { step, var });
        var
    }

    /// Where a stream of a constant step is in one of this copy's iterations, plus some bytes.
    pub(super) fn address(&mut self, number: usize, iteration: usize, bytes: i64) -> Address {
        let streams = &self.scalar.motion.streams;
        let stream = &streams[number];
        let step = stream.step().expect("it has a constant step");
        let ty = self.out.pointer;
        let neighbour = self.memory.bases.iter().find_map(|base| {
            let other = &streams[base.stream];
            let distance = stream
                .distance_from(other)
                .filter(|_| other.object() == stream.object())?;
            Some((base.value, distance))
        });
        let (base, distance) = neighbour.unwrap_or_else(|| {
            let mut value = self.before_loop(|this| this.linear.start(&mut this.out, stream));
            if step != 0 {
                let counter = self.byte_counter(step);
                value = self.out.advance(ty, value, counter.into());
            }
            self.memory.bases.push(StreamBase {
                stream: number,
                value,
            });
            (value, 0)
        });
        let offset = distance + (self.copy * self.stage.lanes + iteration) as i64 * step + bytes;
        let near = Address::from(base).displaced(offset);
        near.unwrap_or_else(|| self.out.advance(ty, base, Operand::int(ty, offset)).into())
    }

    /// The address as one value.
    pub(super) fn address_value(&mut self, address: Address) -> Operand {
        self.out.advance(
            self.out.pointer,
            address.base,
            Operand::Int(address.offset.into()),
        )
    }

    /// Where the memory starts that holds a group's records for `count` slots, plus some bytes.
    fn records(
        &mut self,
        group: &AccessGroup,
        first_slot: usize,
        count: usize,
        bytes: usize,
    ) -> Address {
        let slot = if self.is_reversed(group) {
            first_slot + count - 1
        } else {
            first_slot
        };
        let member = group.members[0];
        let field_offset = member.field * group.access.ty.bytes() as usize;
        self.address(
            member.stream,
            self.iteration_in(slot),
            bytes as i64 - field_offset as i64,
        )
    }

    /// Where one of a rerolled group's vectors lies. They follow each other, whatever field they stand for.
    fn rerolled(&mut self, group: &AccessGroup, field: usize, part: usize) -> Address {
        let lane = group.access.ty;
        let element = field * self.stage.lanes + part * self.stage.layout(lane).count;
        self.records(group, 0, 1, element * lane.bytes() as usize)
    }

    fn is_reversed(&self, group: &AccessGroup) -> bool {
        (group.step < 0) != self.runs_backwards
    }

    /// Turns the order of the slots into that of memory, or back.
    fn reverse_for(&mut self, group: &AccessGroup, vector: Operand) -> Operand {
        if !self.is_reversed(group) {
            return vector;
        }
        let lane = group.access.ty;
        let layout = self.stage.layout(lane);
        let reverse = VectorOp::shuffle(layout.width, lane, |index| index ^ (layout.count - 1));
        self.op(reverse, layout.width, &[vector, vector])
    }

    /// Loads a whole vector, or 4, 8 or 12 bytes into the start of one.
    fn load_bytes(&mut self, address: Address, bytes: usize, model: Access) -> Operand {
        let mut load = |ty: Type, offset| {
            let address = address.displaced(offset).expect("offsets are small");
            let access = access_as(ty, model);
            self.out.compute(ty, |dst| Inst::Load {
                dst,
                address,
                access,
            })
        };
        if let Some(width) = VectorWidth::of_bytes(bytes as u64) {
            return load(width.ty(), 0);
        }
        let ty = if bytes == 4 { Type::F32 } else { Type::F64 };
        let low = load(ty, 0);
        let rest = (bytes == 12).then(|| load(Type::F32, 8));
        let vector = self.vector_from(low, ty);
        match rest {
            Some(rest) => self.op(VectorOp::Insert(Type::F32, 2), V128, &[vector, rest]),
            None => vector,
        }
    }

    /// The opposite.
    fn store_bytes(&mut self, address: Address, bytes: usize, model: Access, vector: Operand) {
        let pieces: &[(Type, u8)] = match bytes {
            4 => &[(Type::F32, 0)],
            8 => &[(Type::F64, 0)],
            12 => &[(Type::F64, 0), (Type::F32, 2)],
            _ => {
                let access = access_as(VectorWidth::holding(bytes).ty(), model);
                self.out.push(Inst::Store {
                    address,
                    value: vector,
                    access,
                });
                return;
            }
        };
        for &(ty, index) in pieces {
            let value = self.op(VectorOp::Extract(ty, index), V128, &[vector]);
            let offset = i64::from(index) * i64::from(ty.bytes());
            let address = address.displaced(offset).expect("offsets are small");
            self.out.push(Inst::Store {
                address,
                value,
                access: access_as(ty, model),
            });
        }
    }

    fn note_load(&mut self, stream: usize) {
        let position = self.scalar.groups.position(&self.scalar.motion, stream);
        self.memory.is_out_of_order |= self.memory.next_store.is_some_and(|store| store < position);
    }

    /// Whether a stream goes by whole vectors.
    fn group_for(&self, stream: usize) -> Option<usize> {
        let scalar = self.scalar;
        let number = scalar.groups.of_stream[stream]?;
        let stream = &scalar.motion.streams[stream];
        let layout = self.stage.layout(stream.access.ty);
        let can_mask = || {
            layout.is_full(stream.access.ty)
                && self.machine.has_access(masked_access(stream), layout.width)
        };
        (stream.predicate.is_none() || can_mask()).then_some(number)
    }

    /// One part of what a stream loads.
    pub(super) fn load(&mut self, stream: usize, part: usize) -> Operand {
        self.note_load(stream);
        let Some(number) = self.group_for(stream) else {
            return self.load_by_lanes(stream, part);
        };
        let group = &self.scalar.groups.all[number];
        let lane = group.access.ty;
        let layout = self.stage.layout(lane);
        let bytes = layout.count * lane.bytes() as usize;
        let field = group.field_of(stream);
        let vector = if self.scalar.is_rerolled {
            let address = self.rerolled(group, field, part);
            self.load_bytes(address, bytes, group.access)
        } else if group.factor > 1 {
            self.load_field(number, field, part)
        } else if group.predicate.is_some() {
            self.masked(stream, group, part, None)
                .expect("a load has a result")
        } else {
            let address = self.records(group, part * layout.count, layout.count, 0);
            self.load_bytes(address, bytes, group.access)
        };
        self.reverse_for(group, vector)
    }

    /// Loads just the elements for one part of wider lanes, if the target extends them in one step.
    pub(super) fn load_extended(
        &mut self,
        mut value: Operand,
        extension: LaneExtension,
        lane: Type,
        part: usize,
    ) -> Option<Operand> {
        let scalar = self.scalar;
        // An extension to 64 bits changes nothing of the lanes.
        if let Some(&Inst::Convert {
            op,
            from: Type::I32,
            value: narrow,
            ..
        }) = scalar.body.inst_of(value)
            && op == extension.conversion()
            && scalar.motion.varies(narrow)
            && self.own_lane(narrow) == self.own_lane(value)
        {
            value = narrow;
        }
        let number = *scalar.body.definitions.get(&value.as_var()?)?;
        if !matches!(scalar.body.statements[number].inst, Inst::Load { .. }) {
            return None;
        }
        let stream = scalar.motion.stream_of(number);
        let group = scalar.groups.of(stream)?;
        let layout = self.stage.layout(lane);
        let bytes = layout.count * group.access.ty.bytes() as usize;
        let conversion = VectorOp::Convert(extension.conversion(), group.access.ty, lane);
        let is_plain = group.factor == 1 && group.predicate.is_none() && !self.is_reversed(group);
        let is_past = self
            .memory
            .last_store
            .is_some_and(|store| store > group.position);
        // At the least width, one load and the extensions of its halves are as good.
        let saves = layout.width > V128 || lane.bytes() > 2 * group.access.ty.bytes();
        if !is_plain
            || is_past
            || !saves
            || bytes < 4
            || self.machine.cost(conversion, layout.width) > 1
        {
            return None;
        }
        self.note_load(stream);
        let address = self.records(group, part * layout.count, layout.count, 0);
        let vector = self.load_bytes(address, bytes, group.access);
        Some(self.op(conversion, layout.width, &[vector]))
    }

    fn transposition(&self, number: usize, direction: TransposeDirection) -> Transposition {
        let group = &self.scalar.groups.all[number];
        let lane = group.access.ty;
        let layout = self.stage.layout(lane);
        Transposition {
            group: number,
            direction,
            lane,
            width: layout.width,
            factor: group.factor,
            records: layout.count.min(V128.lanes(lane)),
        }
    }

    /// Loads the records of one part, and sorts them into fields.
    fn load_field(&mut self, number: usize, field: usize, part: usize) -> Operand {
        let group = &self.scalar.groups.all[number];
        let lane = group.access.ty;
        let name = |field| PartName {
            subject: PartSubject::Field {
                group: number,
                field,
            },
            lane,
            part,
        };
        if !self.vectors.contains_key(&name(field)) {
            let layout = self.stage.layout(lane);
            let transposition = self.transposition(number, TransposeDirection::Sort);
            let mut inputs = Vec::new();
            for index in 0..group.factor {
                let mut blocks = Vec::new();
                for piece in transposition.pieces(index) {
                    let address =
                        self.records(group, part * layout.count, layout.count, piece.start);
                    blocks.push(self.load_bytes(address, piece.len(), group.access));
                }
                inputs.push(if blocks.is_empty() {
                    Operand::Undefined
                } else {
                    self.join(&blocks)
                });
            }
            let wanted: Vec<usize> = group.members.iter().map(|member| member.field).collect();
            let fields = self.transpose(transposition, &inputs, &wanted);
            for field in wanted {
                self.vectors.insert(name(field), fields[field]);
            }
        }
        self.vectors[&name(field)]
    }

    /// Loads one part under its predicate, or stores a vector there.
    fn masked(
        &mut self,
        stream: usize,
        group: &AccessGroup,
        part: usize,
        stored: Option<Operand>,
    ) -> Option<Operand> {
        let layout = self.stage.layout(group.access.ty);
        let predicate = group.predicate.expect("the access has a predicate");
        let mask = self.truth(predicate.into(), group.access.ty, part);
        let mask = self.reverse_for(group, mask);
        let address = self.records(group, part * layout.count, layout.count, 0);
        let address = self.address_value(address);
        let dst = stored
            .is_none()
            .then(|| self.out.func.new_temp(layout.width.ty()));
        self.out.push(Inst::Intrinsic(Box::new(IntrinsicCall {
            op: Intrinsic::VectorMemory(
                masked_access(&self.scalar.motion.streams[stream]),
                layout.width,
            ),
            args: [address, mask].into_iter().chain(stored).collect(),
            dst,
        })));
        dst.map(Operand::from)
    }

    pub(super) fn write_stores(&mut self) {
        let scalar = self.scalar;
        let branch_at = self.out.at;
        self.memory.last_store = None;
        for (number, stream) in scalar.motion.streams.iter().enumerate() {
            let position = scalar.groups.position(&scalar.motion, number);
            if !stream.is_store() || stream.is_fixed() || position != stream.statement {
                continue;
            }
            self.out.at = scalar.body.statements[position].at;
            self.memory.next_store = Some(position);
            let start = self.out.code.len();
            match self.group_for(number) {
                Some(group) => self.store_group(group),
                None => self.store_by_lanes(number),
            }
            self.finish_loads(position);
            self.put_stores_last(start);
            self.memory.last_store = Some(position);
        }
        self.memory.next_store = None;
        self.out.at = branch_at;
    }

    /// Does the loads that must come before a store. What turns out not to be wanted is dead code.
    fn finish_loads(&mut self, store: usize) {
        let scalar = self.scalar;
        for (number, stream) in scalar.motion.streams.iter().enumerate() {
            let position = scalar.groups.position(&scalar.motion, number);
            let is_due =
                position < store && self.memory.last_store.is_none_or(|last| last < position);
            if let Some(var) = scalar.body.statements[stream.statement].inst.result()
                && is_due
                && let Some(lane) = scalar.widths.lane(var)
            {
                self.all_parts(var.into(), lane);
            }
        }
    }

    /// The parts of one store were written between the loads that they need, and must follow them all.
    fn put_stores_last(&mut self, start: usize) {
        self.out.code[start..].sort_by_key(|pending| pending.inst.result().is_none());
    }

    fn store_group(&mut self, number: usize) {
        let scalar = self.scalar;
        let group = &scalar.groups.all[number];
        let lane = group.access.ty;
        let layout = self.stage.layout(lane);
        let bytes = layout.count * lane.bytes() as usize;
        for part in 0..layout.parts {
            let mut fields = Vec::new();
            for member in &group.members {
                let stream = &scalar.motion.streams[member.stream];
                let vector = self.part(
                    stream.stored.expect("it is a store"),
                    stream.access.ty,
                    part,
                );
                fields.push(self.reverse_for(group, vector));
            }
            if scalar.is_rerolled {
                for (field, &vector) in fields.iter().enumerate() {
                    let address = self.rerolled(group, field, part);
                    self.store_bytes(address, bytes, group.access, vector);
                }
            } else if group.factor > 1 {
                self.store_fields(number, &fields, part);
            } else if group.predicate.is_some() {
                self.masked(group.members[0].stream, group, part, Some(fields[0]));
            } else {
                let address = self.records(group, part * layout.count, layout.count, 0);
                self.store_bytes(address, bytes, group.access, fields[0]);
            }
        }
    }

    /// Mixes the fields of one part into records, and stores those.
    fn store_fields(&mut self, number: usize, fields: &[Operand], part: usize) {
        let group = &self.scalar.groups.all[number];
        let layout = self.stage.layout(group.access.ty);
        let transposition = self.transposition(number, TransposeDirection::Mix);
        let is_stored = |&index: &usize| transposition.pieces(index).next().is_some();
        let wanted: Vec<usize> = (0..group.factor).filter(is_stored).collect();
        let mixed = self.transpose(transposition, fields, &wanted);
        for index in wanted {
            for (block, piece) in transposition.pieces(index).enumerate() {
                let vector = self.block(mixed[index], layout.width, block);
                let address = self.records(group, part * layout.count, layout.count, piece.start);
                self.store_bytes(address, piece.len(), group.access, vector);
            }
        }
    }
}

fn access_as(ty: Type, model: Access) -> Access {
    Access {
        ty,
        signed: false,
        ..model
    }
}
