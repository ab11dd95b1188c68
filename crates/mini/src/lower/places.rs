//! Reaching variables: directly, through a reference, or along the chain of static links.

use super::{Lowering, SlotPlace};
use crate::ast::{self, ExprId, ExprKind, FunctionId, MAIN, VariableId};
use crate::frames::{Storage, contents};
use crate::symbols::{Ending, Meaning, Role};
use crate::visit::Visitor;
use limpide_ir::{
    Access, Address, BinaryOp, Conversion, Data, Definition, GlobalKind, Inst, Operand, PassMode,
    Type, Var,
};

#[derive(Clone, Copy)]
pub(super) enum Place {
    Variable(Var),
    Memory(Address),
}

impl Lowering<'_> {
    /// Receives the parameters, and gives every variable of the function its place.
    pub(super) fn prologue(&mut self) {
        let facts = &self.symbols.functions[self.function];
        let pointer = self.pointer();
        if facts.has_static_link() {
            let name = self.module.names.intern("static_link");
            self.static_link = self
                .builder
                .param(pointer, Some(name), PassMode::Scalar)
                .into();
        }
        if let Some(size) = self.frames.records[self.function].shared_size {
            let name = self.module.names.intern("frame");
            self.shared_frame =
                Operand::Slot(self.builder.func.new_slot(size.into(), 8, Some(name)), 0);
            // A nested function may be called before the declaration of a variable that it uses has run.
            self.builder.push(Inst::FillMemory {
                to: self.shared_frame,
                byte: 0,
                size: size.into(),
                volatile: false,
            });
            if facts.has_static_link() {
                self.builder.store(
                    self.shared_frame.into(),
                    self.static_link,
                    Access::plain(pointer),
                );
            }
        }
        for &variable in &facts.variables {
            self.place_variable(variable);
        }
    }

    fn place_variable(&mut self, id: VariableId) {
        let facts = self.symbols.variables[id];
        let name = facts.declaration.name;
        let (ty, length) = contents(facts.declaration, self.module.target);
        let size = u64::from(ty.bytes() * length.unwrap_or(1));
        let incoming = match facts.role {
            Role::Parameter => Some(self.builder.param(ty, Some(name), PassMode::Scalar)),
            Role::Input => Some(self.builder.func.new_var(ty, Some(name))),
            Role::Local | Role::Implicit => None,
        };
        let start = match self.frames.storage[id] {
            Storage::Register => {
                self.places[id] =
                    Some(Place::Variable(incoming.unwrap_or_else(|| {
                        self.builder.func.new_var(ty, Some(name))
                    })));
                return;
            }
            Storage::Slot => {
                Operand::Slot(self.builder.func.new_slot(size, ty.bytes(), Some(name)), 0)
            }
            Storage::SharedFrame(offset) => self
                .shared_frame
                .displaced(offset.into())
                .expect("the frame is a slot"),
            Storage::Static => {
                let name = self.tree.names.text(name).into();
                let data = Data {
                    size,
                    ..Data::default()
                };
                let global = self.add_global(
                    name,
                    facts.declaration.at,
                    GlobalKind::Data,
                    Definition::Data(data),
                );
                self.module.globals[global].align = ty.bytes();
                Operand::Global(global, 0)
            }
        };
        if let Operand::Slot(slot, offset) = start {
            let function = self.builder.func.global;
            let name = self.tree.names.text(name).into();
            self.slot_places.push(SlotPlace {
                function,
                name,
                slot,
                offset: offset as u32,
                ty,
                length,
            });
        }
        self.places[id] = Some(Place::Memory(start.into()));
        // A fragment may end before the declaration of one of its outputs has run.
        let starts_at_zero =
            self.function == MAIN && self.frames.storage[id] == Storage::Slot && self.is_fragment();
        if let Some(value) = incoming
            .map(Operand::Var)
            .or(starts_at_zero.then(|| Operand::from_bits(ty, 0)))
        {
            self.builder.store(start.into(), value, Access::plain(ty));
        }
    }

    fn is_fragment(&self) -> bool {
        !matches!(self.symbols.ending, Ending::Status)
    }

    /// The shared frame of the current function, or of one that it is nested in: one load for each level between.
    pub(super) fn frame_of(&mut self, function: FunctionId) -> Operand {
        let hops =
            self.symbols.functions[self.function].level - self.symbols.functions[function].level;
        if hops == 0 {
            return self.shared_frame;
        }
        let link = Access::plain(self.pointer());
        (1..hops).fold(self.static_link, |frame, _| {
            self.builder.load(frame.into(), link)
        })
    }

    pub(super) fn variable_place(&mut self, id: VariableId) -> Place {
        let facts = self.symbols.variables[id];
        let place = match self.frames.storage[id] {
            Storage::SharedFrame(offset) => Place::Memory(Address {
                base: self.frame_of(facts.owner),
                offset: offset as i32,
            }),
            _ => self.places[id].expect("the prologue has placed it"),
        };
        if facts.declaration.by_ref {
            Place::Memory(self.read(place, self.pointer()).into())
        } else {
            place
        }
    }

    /// The place of a name or an element.
    pub(super) fn place(&mut self, id: ExprId) -> Place {
        match (&self.tree.exprs[id].kind, self.symbols.meanings[id]) {
            (&ExprKind::Index(array, index), _) => Place::Memory(self.element(array, index)),
            (_, Some(Meaning::Variable(variable))) => self.variable_place(variable),
            _ => unreachable!("the checker lets only a variable or an element stand here"),
        }
    }

    fn element(&mut self, array: ExprId, index: ExprId) -> Address {
        let ast::Type::Array(element, length) = self.symbols.types[array] else {
            unreachable!("it was checked")
        };
        let pointer = self.pointer();
        let size = self.machine_type(ast::Type::Scalar(element)).bytes();
        let start = self.address_of(array);
        let mut position = self.visit_expr(index);
        self.builder.at = self.tree.exprs[array].at;
        if let Some(known) = position
            .as_int()
            .filter(|known| (0..length.into()).contains(known))
            && let Some(address) = Address::from(start).displaced(known * i64::from(size))
        {
            return address;
        }
        self.check_index(position, length);
        if pointer != Type::I32 {
            position = self
                .builder
                .convert(Conversion::ZeroExtend, Type::I32, pointer, position);
        }
        let offset =
            self.builder
                .binary(BinaryOp::Mul, pointer, position, Operand::Int(size.into()));
        self.builder
            .binary(BinaryOp::Add, pointer, start, offset)
            .into()
    }

    pub(super) fn address_of(&mut self, id: ExprId) -> Operand {
        let place = self.place(id);
        self.start_of(place)
    }

    pub(super) fn start_of(&mut self, place: Place) -> Operand {
        let Place::Memory(Address { base, offset }) = place else {
            unreachable!("what has an address is in memory")
        };
        match base.displaced(offset.into()) {
            Some(address) => address,
            None if offset == 0 => base,
            None => self.builder.binary(
                BinaryOp::Add,
                self.pointer(),
                base,
                Operand::Int(offset.into()),
            ),
        }
    }

    /// No call can change a variable of the IR, so using it later is still evaluating it now.
    pub(super) fn read(&mut self, place: Place, ty: Type) -> Operand {
        match place {
            Place::Variable(var) => var.into(),
            Place::Memory(address) => self.builder.load(address, Access::plain(ty)),
        }
    }

    pub(super) fn read_variable(&mut self, id: VariableId) -> Operand {
        let place = self.variable_place(id);
        self.read(
            place,
            self.machine_type(self.symbols.variables[id].declaration.ty),
        )
    }

    pub(super) fn write(&mut self, place: Place, ty: Type, value: Operand) {
        match place {
            Place::Variable(var) => self.builder.copy(var, value),
            Place::Memory(address) => self.builder.store(address, value, Access::plain(ty)),
        }
    }
}
