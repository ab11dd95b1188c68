//! Loads and stores.
//!
//! An object is *private* while the analysis follows every pointer to it. Once one *escapes*, any call or store may
//! write the object, so it counts as written and what is known of its contents lasts only until the next of those.

use super::subjects::TestSubject;
use super::{Analyser, Intent};
use crate::domain::*;
use limpide_c::tree::*;
use limpide_c::types::Type;
use limpide_source::Loc;

impl<'a> Analyser<'a> {
    pub fn new_object(&mut self, origin: ObjectSource, at: Loc, size: KnownSize) -> ObjectId {
        self.objects.push(AbstractObject {
            calls_before: self.calls,
            made_on: self.state.path,
            ..AbstractObject::new(origin, at, size)
        })
    }

    pub fn unknown_pointer(&mut self) -> AbstractValue {
        let object = self.new_object(ObjectSource::Unknown, Loc::NONE, KnownSize::Unknown);
        AbstractValue::Pointer(Pointer::to(object, Nullness::Unknown))
    }

    pub(super) fn load(&mut self, expr: ExprId) -> AbstractValue {
        let address = self.accessed_place(expr);
        self.load_from(expr, address)
    }

    pub(super) fn load_from(&mut self, expr: ExprId, address: Pointer) -> AbstractValue {
        let ty = self.unit[expr].ty;
        if !self.state.unwritten.is_empty() {
            self.check_memory_read(expr, address, self.accessed_bytes(expr));
        }
        if self.is_bit_field(expr) || ty.is_volatile() {
            return self.hidden_value(ty);
        }
        let subject = TestSubject::of(self.unit, expr);
        if let Some(value) = self.known_contents(address, ty) {
            if value.integer().is_none() {
                self.subjects.read.push(subject);
            }
            return value;
        }
        let object = &self.objects[address.object];
        let is_input = match object.origin {
            ObjectSource::Unknown | ObjectSource::Argument => true,
            ObjectSource::Global(id) => {
                self.unit[id].linkage == Linkage::External && !self.unit[id].ty.is_const()
            }
            ObjectSource::Local(_) => {
                !object.is_private && matches!(subject, TestSubject::Local(_))
            }
            ObjectSource::String(_) | ObjectSource::Alloca | ObjectSource::Heap(_) => false,
        };
        if !is_input {
            return self.hidden_value(ty);
        }
        self.subjects.read.push(subject);
        let precision = if self.subjects.is_involved(subject) {
            Precision::Loose
        } else {
            Precision::Exact
        };
        self.any_value(ty, precision)
    }

    fn known_contents(&self, address: Pointer, ty: Type) -> Option<AbstractValue> {
        let offset = address.offset()?;
        let size = self.unit.types.size_of(ty);
        if let Some(cell) = self.state.cell(address.object, offset) {
            return match (cell.value, self.program.integer(ty)) {
                _ if u64::from(cell.size) != size => None,
                (AbstractValue::Int(range), Some(integer)) => {
                    Some(AbstractValue::Int(range.convert(integer)))
                }
                (AbstractValue::Pointer(_) | AbstractValue::Null(_), None)
                    if self.unit.types.is_pointer(ty) =>
                {
                    Some(cell.value)
                }
                _ => None,
            };
        }
        let bytes = self.constant_bytes(address)?.get(..size as usize)?;
        let integer = self.program.integer(ty)?;
        let bits = bytes
            .iter()
            .rev()
            .fold(0, |bits, &byte| bits << 8 | i128::from(byte));
        Some(AbstractValue::constant(integer.wrap(bits)))
    }

    /// The bytes from an address on, if they never change. Zeros at the end may be left out.
    pub fn constant_bytes(&self, address: Pointer) -> Option<&'a [u8]> {
        let bytes = match self.objects[address.object].origin {
            ObjectSource::String(text) => &self.unit[text],
            ObjectSource::Global(id) => {
                let global = &self.unit[id];
                let Definition::Data(data) = global.definition else {
                    return None;
                };
                let is_fixed = global.ty.is_const()
                    && !global.ty.is_volatile()
                    && self.unit[data].relocations.is_empty();
                is_fixed.then_some(&self.unit[data].bytes[..])?
            }
            _ => return None,
        };
        bytes.get(usize::try_from(address.offset()?).ok()?..)
    }

    /// Returns the value as it is stored.
    pub(super) fn store(
        &mut self,
        target: ExprId,
        address: Pointer,
        value: AbstractValue,
        at: Loc,
    ) -> AbstractValue {
        let ty = self.unit[target].ty;
        let size = self.accessed_bytes(target);
        self.last_effect = at;
        self.escape(&value);
        self.write(address, Some(size).filter(|&size| size > 0));
        if size == 1 {
            self.findings.note_character_store();
        }
        if self.is_bit_field(target) {
            return self.any_value(ty, Precision::Loose);
        }
        let is_telling = match value {
            AbstractValue::Int(range) => {
                range.constant().is_some() || matches!(self.unit[target].kind, ExprKind::Local(_))
            }
            AbstractValue::Pointer(pointer) => self.objects[pointer.object].is_identified(),
            _ => true,
        };
        if is_telling {
            self.remember(address, ty, value, at);
        }
        if size == 1 && value.integer() == Some(0) {
            self.set_length(address, 0);
        }
        value
    }

    /// Records the value of a scalar in memory.
    pub fn remember(&mut self, address: Pointer, ty: Type, value: AbstractValue, at: Loc) {
        let is_followed = matches!(
            value,
            AbstractValue::Int(_) | AbstractValue::Pointer(_) | AbstractValue::Null(_)
        );
        if let Some(offset) = address.offset()
            && is_followed
            && address.object != ObjectId::ANY
            && !ty.is_volatile()
            && !ty.is_atomic()
        {
            let size = self.unit.types.size_of(ty) as u8;
            self.state.add_cell(MemoryCell {
                object: address.object,
                offset,
                size,
                value,
                at,
            });
        }
    }

    /// Records that the string at an address has this length.
    pub fn set_length(&mut self, address: Pointer, length: u64) {
        self.note_measured(address);
        if address.offset() == Some(0) && address.object != ObjectId::ANY {
            self.state.add_length(address.object, length);
        }
    }

    pub fn note_measured(&mut self, address: Pointer) {
        self.objects[address.object].is_measured = address.object != ObjectId::ANY;
    }

    /// Notes a write of at most `size` bytes.
    pub fn write(&mut self, address: Pointer, size: Option<u64>) {
        let id = address.object;
        let start = address.low;
        let end = size.map_or(i64::MAX, |size| address.high.saturating_add_unsigned(size));
        self.objects[id].is_written_since_strlen = true;
        let objects = &self.objects;
        let written = &objects[id];
        let may_alias = |other: ObjectId| {
            let other = &objects[other];
            let are_distinct = written.is_identified() && other.is_identified();
            !(are_distinct || written.is_private || other.is_private)
        };
        self.state.cells.retain(|cell| {
            if cell.object == id {
                end <= cell.offset || cell.offset.saturating_add(cell.size.into()) <= start
            } else {
                !may_alias(cell.object)
            }
        });
        self.state
            .lengths
            .retain(|&(object, _)| object != id && !may_alias(object));
        self.state.unwritten.retain_mut(|fact| {
            if fact.object == id {
                fact.parts &= !written.parts(start, end);
            }
            fact.parts != 0
        });
    }

    /// Notes that anything may have been written but the private objects.
    pub fn forget_shared_memory(&mut self) {
        let objects = &self.objects;
        self.state
            .cells
            .retain(|cell| objects[cell.object].is_private);
        self.state
            .lengths
            .retain(|&(object, _)| objects[object].is_private);
    }

    /// Notes that the analysis loses sight of a value.
    pub fn escape(&mut self, value: &AbstractValue) {
        if let AbstractValue::Pointer(pointer) = value {
            self.escape_object(pointer.object);
        }
    }

    fn escape_object(&mut self, object: ObjectId) {
        self.objects[object].is_private = false;
        self.state.unwritten.retain(|fact| fact.object != object);
    }

    /// Lets a local escape, or what it points to.
    pub(super) fn expose(&mut self, local: LocalId) {
        match self.local_objects[local] {
            ObjectId::ANY => self.escape(&self.state.get(local)),
            object => self.escape_object(object),
        }
    }

    /// Walks an operand that may be read or written in a way that the analysis does not follow.
    pub(super) fn give_up_on(&mut self, expr: ExprId) {
        use ExprKind::*;
        match self.unit[expr].kind {
            Local(local) => {
                self.expose(local);
                self.forget_shared_memory();
            }
            Real(whole) | Imaginary(whole) => self.give_up_on(whole),
            Lane(vector, index) => {
                self.give_up_on(vector);
                self.consume(index);
            }
            Global(_) | Deref(_) | Index(..) | Member(..) => {
                let address = self.place(expr, Intent::Address);
                self.escape(&address);
                self.forget_shared_memory();
            }
            _ => self.consume(expr),
        }
    }
}
