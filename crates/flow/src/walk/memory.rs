//! Variables and memory: declarations, addresses, loads and stores.
//!
//! An object is *private* while the analysis follows every pointer to it. Once one *escapes*, any call or store may
//! write the object, so it counts as written and what is known of its contents lasts only until the next of those.

use super::Walker;
use super::subjects::Subject;
use crate::domain::*;
use limpide_c::constant;
use limpide_c::tree::*;
use limpide_c::types::{ArrayLength, Type, TypeKind};
use limpide_source::Loc;

/// Why an lvalue is evaluated. An address may be just past the end of an array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Access,
    Address,
}

impl<'a> Walker<'a> {
    pub fn new_object(&mut self, origin: Origin, at: Loc, size: Size) -> ObjectId {
        self.objects.push(Object {
            calls_before: self.calls,
            made_on: self.state.path,
            ..Object::new(origin, at, size)
        })
    }

    pub fn unknown_pointer(&mut self) -> Value {
        let object = self.new_object(Origin::Unknown, Loc::NONE, Size::Unknown);
        Value::Pointer(Pointer::to(object, Nullness::Unknown))
    }

    pub(super) fn assign_variable(&mut self, local: LocalId, value: Value) {
        if !self.state.set(local, value) {
            self.escape(&value);
        }
    }

    /// The known value of a scalar local, whether or not it is in memory.
    pub(super) fn value_of_mut(&mut self, local: LocalId) -> Option<&mut Value> {
        let object = self.local_objects[local];
        if object == ObjectId::ANY {
            return self.state.get_mut(local);
        }
        let cell = self
            .state
            .cells
            .iter_mut()
            .find(|cell| cell.object == object)?;
        Some(&mut cell.value)
    }

    /// Records what a test has shown of a scalar local.
    pub(super) fn narrow(&mut self, local: LocalId, value: Value) {
        let is_variable = self.program.is_variable(local);
        match self.value_of_mut(local) {
            Some(Value::Unset(_) | Value::Maybe(..)) => {}
            Some(known) => *known = value,
            None if is_variable => self.assign_variable(local, value),
            None => self.remember(
                Pointer::to(self.local_objects[local], Nullness::NotNull),
                self.unit[local].ty,
                value,
                Loc::NONE,
            ),
        }
    }

    /// Starts the lifetime of a local.
    pub(super) fn declare(&mut self, local: LocalId) {
        self.declared.push(local);
        self.subjects.renew(local);
        if !self.program.is_variable(local) {
            self.local_objects[local] = self.new_local_object(local);
        }
    }

    fn new_local_object(&mut self, local: LocalId) -> ObjectId {
        let types = &self.unit.types;
        let Local { ty, at, .. } = self.unit[local];
        let size = match types.kind(ty) {
            TypeKind::Array(element, ArrayLength::Variable(count)) if !types.is_vla(element) => {
                let element = Range::exactly(types.size_of(element).into());
                let bytes = self
                    .state
                    .get(count)
                    .range()
                    .and_then(|count| count.apply(BinaryOp::Mul, element));
                self.size_of_allocation(bytes)
            }
            _ if types.is_vla(ty) => Size::Unknown,
            _ => Size::Bytes(types.size_of(ty)),
        };
        self.new_object(Origin::Local(local), at, size)
    }

    pub(super) fn leave_unset(&mut self, local: LocalId) {
        let Local {
            ty, name, register, ..
        } = self.unit[local];
        if name.is_none() || register.is_some() || ty.is_volatile() || self.unit.types.is_vector(ty)
        {
            return;
        }
        if self.program.is_variable(local) {
            self.assign_variable(local, Value::Unset(local));
        } else {
            let object = self.local_objects[local];
            self.state
                .add_unwritten(object, self.objects[object].all_parts());
        }
    }

    /// Declares a local that has a value from the start.
    pub(super) fn bind(&mut self, local: LocalId, value: Value) {
        self.declare(local);
        self.initialize(local, value);
    }

    fn initialize(&mut self, local: LocalId, value: Value) {
        let Local { ty, at, .. } = self.unit[local];
        if self.program.is_variable(local) {
            let value = if matches!(value, Value::Null(_)) {
                Value::Null(at)
            } else {
                value
            };
            return self.assign_variable(local, value);
        }
        self.escape(&value);
        self.remember(
            Pointer::to(self.local_objects[local], Nullness::NotNull),
            ty,
            value,
            at,
        );
    }

    pub(super) fn declare_with_value(&mut self, local: LocalId, expr: ExprId) {
        self.declare(local);
        // `int x = x;` is how programmers silence the warning.
        let is_idiom = matches!(self.unit[expr].kind, ExprKind::Local(source) if source == local);
        if self.program.is_variable(local) {
            self.assign_variable(
                local,
                if is_idiom {
                    Value::Unknown
                } else {
                    Value::Unset(local)
                },
            );
        }
        let value = self.assigned_value(Subject::Local(local), expr, true);
        self.initialize(local, value);
    }

    pub(super) fn declare_with_list(&mut self, local: LocalId, list: List<Initializer>) {
        self.declare(local);
        self.subjects.involve(Subject::Local(local));
        self.state.remove(local);
        let start = Pointer::to(self.local_objects[local], Nullness::NotNull);
        let steps = &self.unit[list];
        let is_simple = |step: &Initializer| matches!(step.value, InitialValue::Expr(_));
        let are_cells_kept = steps.len() <= 4
            && steps.iter().all(is_simple)
            && steps.is_sorted_by(|a, b| a.offset < b.offset);
        for step in steps {
            match step.value {
                InitialValue::Expr(expr) | InitialValue::Bits(expr, _) => {
                    let first_read = self.subjects.read.len();
                    let value = self.evaluate_copy(expr);
                    self.entangle(first_read);
                    self.escape(&value);
                    if are_cells_kept {
                        let part = start.advance(Range::exactly(step.offset.into()), 1);
                        self.remember(part, self.unit[expr].ty, value, self.unit[expr].at);
                    }
                }
                InitialValue::Bytes(text) if steps.len() == 1 && step.offset == 0 => {
                    let text = &self.unit[text];
                    let length = text.iter().take_while(|&&byte| byte != 0).count() as u64;
                    if self.objects[start.object]
                        .most_bytes()
                        .is_some_and(|size| length < size)
                    {
                        self.set_length(start, length);
                    }
                }
                InitialValue::Bytes(_) | InitialValue::Zero(_) | InitialValue::Repeat { .. } => {}
            }
        }
    }

    /// Ends the lifetimes of the locals that were declared from position `first` on.
    pub(super) fn end_lifetimes(&mut self, first: usize, at: Loc) {
        while self.declared.len() > first {
            let local = self
                .declared
                .pop()
                .expect("the list is longer than `first`");
            let object = self.local_objects[local];
            if object == ObjectId::ANY {
                self.state.remove(local);
                continue;
            }
            self.state.unwritten.retain(|fact| fact.object != object);
            self.state.cells.retain(|cell| cell.object != object);
            let leads_there = |value: &Value| {
                value.pointer().object == object
                    || matches!(*value, Value::Maybe(Hazard::Stack(target), _) if target == object)
            };
            let variables = self.state.variables.iter().map(|entry| &entry.1);
            if variables
                .chain(self.state.cells.iter().map(|cell| &cell.value))
                .any(leads_there)
            {
                self.state.add_death(Death {
                    object,
                    cause: DeathCause::BlockEnded,
                    at,
                    call: None,
                    witness: None,
                });
            }
        }
    }

    fn object_of_local(&mut self, local: LocalId) -> ObjectId {
        if self.local_objects[local] == ObjectId::ANY {
            self.local_objects[local] = self.new_local_object(local);
        }
        self.local_objects[local]
    }

    fn object_of_global(&mut self, id: GlobalId) -> ObjectId {
        if self.global_objects[id] < self.first_object {
            let types = &self.unit.types;
            let global = &self.unit[id];
            let size = match global.definition {
                Definition::Data(data) => self.unit[data].size,
                Definition::Zero => types.size_of(global.ty),
                // What the linker defines is often declared as one character.
                Definition::None if types.is_array(global.ty) => types.size_of(global.ty),
                _ => 0,
            };
            let is_sure = size > 0
                && !global
                    .flags
                    .intersects(GlobalFlags::WEAK | GlobalFlags::COMMON);
            let size = if is_sure {
                Size::Bytes(size)
            } else {
                Size::Unknown
            };
            self.global_objects[id] = self.new_object(Origin::Global(id), global.at, size);
        }
        self.global_objects[id]
    }

    /// The value of `expr`, which is the address of `lvalue` or of its first element.
    pub(super) fn address(&mut self, expr: ExprId, lvalue: ExprId, intent: Intent) -> Value {
        let mut address = self.place(lvalue, intent);
        if let (ExprKind::Decay(_), ExprKind::Member(_, field), Value::Pointer(pointer)) =
            (self.unit[expr].kind, self.unit[lvalue].kind, &mut address)
            && self.unit.types.size_of(self.unit[field].ty) > 0
            && !self.program.is_flexible(lvalue)
        {
            pointer.member = Some(MemberArray { field, offset: 0 });
        }
        address
    }

    /// The address of an lvalue. That of a part of what a null pointer points to is still null.
    pub(super) fn place(&mut self, expr: ExprId, intent: Intent) -> Value {
        if !self.spend(1) {
            return Value::Unknown;
        }
        let Expr { kind, ty, at } = self.unit[expr];
        let start_of = |object| Value::Pointer(Pointer::to(object, Nullness::NotNull));
        match kind {
            ExprKind::Local(local) if !self.program.is_variable(local) => {
                start_of(self.object_of_local(local))
            }
            ExprKind::Global(id) if self.unit[id].flags.contains(GlobalFlags::WEAK) => {
                self.hidden_value(Type::VOID)
            }
            ExprKind::Global(id) => start_of(self.object_of_global(id)),
            ExprKind::String(text) => {
                start_of(self.new_object(Origin::String(text), at, Size::Bytes(text.len() as u64)))
            }
            ExprKind::CompoundLiteral(local, list) => {
                self.declare_with_list(local, list);
                start_of(self.local_objects[local])
            }
            ExprKind::Deref(pointer) => self.follow(pointer, intent),
            ExprKind::Member(whole, field) => {
                let base = self.place(whole, intent);
                let offset = Range::exactly(self.unit[field].offset.into());
                match base {
                    Value::Pointer(_) | Value::Unknown => Value::Pointer(Pointer {
                        member: None,
                        ..base.pointer().advance(offset, 1)
                    }),
                    hazard => hazard,
                }
            }
            ExprKind::Index(base, index) => self.element(expr, base, index, intent),
            ExprKind::Lane(..) | ExprKind::Real(_) | ExprKind::Imaginary(_) => {
                self.give_up_on(expr);
                Value::Unknown
            }
            // A structure that is no lvalue.
            _ => {
                self.consume(expr);
                self.hidden_value(ty.unqualified());
                Value::Unknown
            }
        }
    }

    /// Evaluates a pointer that is dereferenced. If the program goes on after an access, it was not null.
    fn follow(&mut self, pointer: ExprId, intent: Intent) -> Value {
        let value = self.evaluate(pointer);
        if intent == Intent::Access
            && let ExprKind::Local(local) = self.unit[pointer].kind
            && let Some(Value::Pointer(known)) = self.state.get_mut(local)
            && known.nullness == Nullness::Unknown
        {
            known.nullness = Nullness::NotNull;
        }
        value
    }

    fn element(&mut self, element: ExprId, base: ExprId, index: ExprId, intent: Intent) -> Value {
        let array = constant::indexed_array(self.unit, element);
        let address = match array {
            Some(array) => self.address(base, array, intent),
            None => self.follow(base, intent),
        };
        let count = self.evaluate(index).range();
        let is_reported = array.zip(count).is_some_and(|(array, count)| {
            self.check_subscript(array, count, intent, self.unit[element].at)
        });
        match (address, count, self.program.stride(self.unit[base].ty)) {
            (Value::Pointer(pointer), Some(count), Some(stride)) if !is_reported => {
                Value::Pointer(pointer.advance(count, stride))
            }
            (Value::Pointer(_), ..) => {
                self.escape(&address);
                Value::Unknown
            }
            _ => address,
        }
    }

    /// The address of an lvalue that is read or written.
    pub(super) fn accessed_place(&mut self, expr: ExprId) -> Pointer {
        // What picks an element does not decide a test of it.
        let first_read = self.subjects.read.len();
        let address = self.place(expr, Intent::Access);
        self.subjects.read.truncate(first_read);
        let Expr { ty, at, .. } = self.unit[expr];
        if !matches!(address, Value::Unknown) && self.state.is_reached {
            self.check_dereference(&address, ty, at);
            self.check_pointer_use(&address, at);
            self.check_access(expr, address.pointer());
        }
        address.pointer()
    }

    pub fn is_bit_field(&self, expr: ExprId) -> bool {
        matches!(self.unit[expr].kind, ExprKind::Member(_, field) if self.unit[field].bits.is_some())
    }

    pub fn accessed_bytes(&self, expr: ExprId) -> u64 {
        match self.unit[expr].kind {
            ExprKind::Member(_, field) if let Some(bits) = self.unit[field].bits => {
                (u64::from(bits.shift) + u64::from(bits.width)).div_ceil(8)
            }
            _ => self.unit.types.size_of(self.unit[expr].ty),
        }
    }

    pub(super) fn load(&mut self, expr: ExprId) -> Value {
        let address = self.accessed_place(expr);
        self.load_from(expr, address)
    }

    pub(super) fn load_from(&mut self, expr: ExprId, address: Pointer) -> Value {
        let ty = self.unit[expr].ty;
        if !self.state.unwritten.is_empty() {
            self.check_memory_read(expr, address, self.accessed_bytes(expr));
        }
        if self.is_bit_field(expr) || ty.is_volatile() {
            return self.hidden_value(ty);
        }
        let subject = Subject::of(self.unit, expr);
        if let Some(value) = self.known_contents(address, ty) {
            if value.integer().is_none() {
                self.subjects.read.push(subject);
            }
            return value;
        }
        let object = &self.objects[address.object];
        let is_input = match object.origin {
            Origin::Unknown | Origin::Argument => true,
            Origin::Global(id) => {
                self.unit[id].linkage == Linkage::External && !self.unit[id].ty.is_const()
            }
            Origin::Local(_) => !object.is_private && matches!(subject, Subject::Local(_)),
            Origin::String(_) | Origin::Alloca | Origin::Heap(_) => false,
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

    fn known_contents(&self, address: Pointer, ty: Type) -> Option<Value> {
        let offset = address.offset()?;
        let size = self.unit.types.size_of(ty);
        if let Some(cell) = self.state.cell(address.object, offset) {
            return match (cell.value, self.program.integer(ty)) {
                _ if u64::from(cell.size) != size => None,
                (Value::Int(range), Some(integer)) => Some(Value::Int(range.convert(integer))),
                (Value::Pointer(_) | Value::Null(_), None) if self.unit.types.is_pointer(ty) => {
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
        Some(Value::constant(integer.wrap(bits)))
    }

    /// The bytes from an address on, if they never change. Zeros at the end may be left out.
    pub fn constant_bytes(&self, address: Pointer) -> Option<&'a [u8]> {
        let bytes = match self.objects[address.object].origin {
            Origin::String(text) => &self.unit[text],
            Origin::Global(id) => {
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
        value: Value,
        at: Loc,
    ) -> Value {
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
            Value::Int(range) => {
                range.constant().is_some() || matches!(self.unit[target].kind, ExprKind::Local(_))
            }
            Value::Pointer(pointer) => self.objects[pointer.object].is_identified(),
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
    pub fn remember(&mut self, address: Pointer, ty: Type, value: Value, at: Loc) {
        let is_followed = matches!(value, Value::Int(_) | Value::Pointer(_) | Value::Null(_));
        if let Some(offset) = address.offset()
            && is_followed
            && address.object != ObjectId::ANY
            && !ty.is_volatile()
            && !ty.is_atomic()
        {
            let size = self.unit.types.size_of(ty) as u8;
            self.state.add_cell(Cell {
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
            !written.is_private
                && !other.is_private
                && !(written.is_identified() && other.is_identified())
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
    pub fn escape(&mut self, value: &Value) {
        if let Value::Pointer(pointer) = value {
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
