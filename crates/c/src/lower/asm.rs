//! Inline assembly: each operand becomes a value, a variable or an address, and names in the template become numbers.

use super::Lowering;
use super::place::Lvalue;
use super::value::{Rvalue, ValueClass};
use crate::constant;
use crate::tree::{AddressBase, Asm, AsmOperand, Entity, ExprId, ExprKind};
use crate::types::Type;
use limpide_abi::{Platform, StackAsm};
use limpide_ir::{self as ir, Access, Address, AsmPlace, Inst, Operand, Var};
use limpide_source::{Loc, Symbol};

/// What is left to do for an output once the statement has run.
#[derive(Clone, Copy)]
enum WriteBack {
    Register(Lvalue, Type, Var, ir::Type),
    /// A variable that went through memory.
    Memory(Lvalue, Type, Address),
}

impl Lowering<'_> {
    pub(super) fn asm_statement(&mut self, asm: &Asm, at: Loc) {
        let unit = self.unit;
        let clobbers: Vec<Box<str>> = asm
            .clobbers
            .iter()
            .map(|&name| String::from_utf8_lossy(&unit[name]).into())
            .collect();
        let stack = self.plan_stack(asm, &clobbers);
        let mut write_backs = Vec::new();
        let mut operands = Vec::new();
        for (index, operand) in asm.outputs.iter().chain(&asm.inputs).enumerate() {
            let is_output = index < asm.outputs.len();
            operands.extend(match stack.registers.get(index) {
                Some(Some(_)) => Some(self.stack_operand(operand, is_output, &mut write_backs)),
                _ => self.asm_operand(asm, operand, is_output, &mut write_backs),
            });
        }
        self.share_register_inputs(asm, &mut operands);
        let template = self.numbered_template(asm, &stack, at);
        let template = [stack.before.as_bytes(), &template, stack.after.as_bytes()]
            .concat()
            .into();
        self.code.at = at;
        // No pass knows when the stack pointer changes. Unoptimized code keeps every statement.
        let mut all = asm.outputs.iter().chain(&asm.inputs);
        let volatile = asm.volatile
            || !asm.labels.is_empty()
            || !self.is_optimized()
            || all.any(|operand| self.is_stack_pointer(operand.value));
        let statement = ir::Asm {
            template,
            operands,
            clobbers,
            volatile,
            is_inline: asm.is_inline,
            exits: None,
        };
        // Without instructions, it cannot jump.
        if !asm.labels.is_empty() && !statement.template.trim_ascii().is_empty() {
            return self.asm_goto(asm, statement, &write_backs);
        }
        self.code.push(Inst::Asm(Box::new(statement)));
        for write_back in write_backs {
            self.write_back(write_back);
        }
    }

    /// A register variable that is given twice has one value, however often it was read. Both may then have the register.
    fn share_register_inputs(&self, asm: &Asm, operands: &mut [ir::AsmOperand]) {
        let variable_of = |operand: &AsmOperand| {
            self.register_of(operand.value)?;
            match self.unit[operand.value].kind {
                ExprKind::Local(local) => Some(Entity::Local(local)),
                ExprKind::Global(global) => Some(Entity::Global(global)),
                _ => None,
            }
        };
        let all = asm.outputs.iter().chain(&asm.inputs);
        let mut read: Vec<(Entity, Operand)> = Vec::new();
        for (written, operand) in all.zip(operands) {
            let (Some(variable), AsmPlace::Input(value) | AsmPlace::InOut(value, _)) =
                (variable_of(written), &mut operand.place)
            else {
                continue;
            };
            match read.iter().find(|(earlier, _)| *earlier == variable) {
                Some(&(_, first)) => *value = first,
                None => read.push((variable, *value)),
            }
        }
    }

    /// How to deal with operands in x87 or MMX registers. Most statements have none.
    fn plan_stack(&self, asm: &Asm, clobbers: &[Box<str>]) -> StackAsm {
        let all = || asm.outputs.iter().chain(&asm.inputs);
        let constraints: Vec<_> = all().map(|operand| self.constraint(asm, operand)).collect();

        let operands: Vec<_> = constraints
            .iter()
            .zip(all().map(|operand| self.type_of(operand.value)))
            .map(|(constraint, ty)| limpide_abi::ConstrainedOperand {
                constraint,
                format: self.types.float_format(ty),
                size: self.types.size_of(ty),
            })
            .collect();
        StackAsm::plan(self.target, &operands, clobbers)
            .filter(|_| asm.labels.is_empty())
            .unwrap_or_default()
    }

    /// Such an operand passes through a temporary.
    fn stack_operand(
        &mut self,
        operand: &AsmOperand,
        is_output: bool,
        write_backs: &mut Vec<WriteBack>,
    ) -> ir::AsmOperand {
        let ty = self.type_of(operand.value);
        let is_updated = self.unit[operand.constraint].contains(&b'+');
        let (copy, constraint) = if is_output {
            let place = self.place(operand.value);
            let place = self.in_storage_order(place, operand.value);
            let copy = self.temporary(ty);
            if is_updated {
                let old = self.load(place, ty);
                self.store_at(copy, ty, old);
            }
            write_backs.push(WriteBack::Memory(place, ty, copy));
            (copy, "+m")
        } else {
            let value = self.value(operand.value);
            (self.copied(value, ty), "m")
        };
        ir::AsmOperand {
            constraint: constraint.into(),
            ty: self.pointer,
            place: AsmPlace::Memory(self.pointer_to(copy)),
        }
    }

    /// The IR type in which a value of type `ty` fits one register.
    fn asm_type(&self, ty: Type) -> Option<ir::Type> {
        let repr = self.repr(ty);
        match (repr.class, self.types.size_of(ty)) {
            _ if repr.is_scalar() => Some(repr.memory),
            (ValueClass::Quad, _) => Some(ir::Type::F128),
            (ValueClass::Vector, size) if let Some(width) = ir::VectorWidth::of_bytes(size) => {
                let widest = self.target.widest_vector(self.code.func.settings.features);
                (Some(width) <= widest).then_some(width.ty())
            }
            (_, size) => ir::Type::int_of_size(size),
        }
    }

    fn asm_operand(
        &mut self,
        asm: &Asm,
        operand: &AsmOperand,
        is_output: bool,
        write_backs: &mut Vec<WriteBack>,
    ) -> Option<ir::AsmOperand> {
        let node = &self.unit[operand.value];
        let written = &self.unit[operand.constraint];
        let is_memory = |letter: &u8| {
            Platform::of(self.target)
                .memory_constraints
                .contains(letter)
        };
        let allows_memory = written
            .iter()
            .any(|letter| is_memory(letter) || matches!(letter, b'g' | b'X'));
        let needs_memory = allows_memory
            && written
                .iter()
                .all(|letter| is_memory(letter) || b"=+&%,".contains(letter));
        let is_read = !is_output || written.contains(&b'+');
        let ty = node.ty;
        let mut constraint = self.constraint(asm, operand);

        let Some(register) = self.asm_type(ty).filter(|_| !needs_memory) else {
            if !allows_memory {
                self.error(
                    node.at,
                    "an operand of this type in a register of inline assembly is not supported",
                );
                return None;
            }
            if !needs_memory {
                constraint = format!("{}m", modifiers(&constraint));
            }
            let address = match self.place(operand.value) {
                Lvalue::Memory(object) => object.address,
                place => {
                    let value = self.load(place, ty);
                    let copy = self.copied(value, ty);
                    if is_output {
                        write_backs.push(WriteBack::Memory(place, ty, copy));
                    }
                    copy
                }
            };
            let place = AsmPlace::Memory(self.pointer_to(address));
            // The type only chooses the suffix that `%z` prints.
            let ty = self.asm_type(ty).unwrap_or(ir::Type::V128);
            return Some(ir::AsmOperand {
                constraint: constraint.into(),
                ty,
                place,
            });
        };

        let place = if self.is_stack_pointer(operand.value) && constraint.contains('{') {
            // It is where it belongs already, and stays there.
            AsmPlace::Input(Operand::Undefined)
        } else if is_output {
            let place = self.place(operand.value);
            let place = self.in_storage_order(place, operand.value);
            let var = self.code.func.new_temp(register.widened());
            write_backs.push(WriteBack::Register(place, ty, var, register));
            match is_read.then(|| self.load(place, ty)) {
                Some(old) => AsmPlace::InOut(self.in_register(old, ty, register), var),
                None => AsmPlace::Output(var),
            }
        } else {
            let value = self
                .immediate(operand.value)
                .unwrap_or_else(|| self.value(operand.value));
            AsmPlace::Input(self.in_register(value, ty, register))
        };
        Some(ir::AsmOperand {
            constraint: constraint.into(),
            ty: register,
            place,
        })
    }

    /// An input that the assembler can compute, in a form that needs no instruction: a number, or a symbol plus one.
    fn immediate(&mut self, input: ExprId) -> Option<Rvalue> {
        let ty = self.type_of(input);
        if !self.repr(ty).is_int() {
            return None;
        }
        if let Some(number) = constant::integer(self.unit, input) {
            return Some(self.integer(number, ty));
        }
        let address = constant::address(self.unit, input)?;
        let symbol = match address.base {
            AddressBase::Global(global) => self.symbols.reference(global).id,
            AddressBase::String(text, align) => {
                self.symbols.constant(&self.unit[text], align.into())
            }
            AddressBase::Label(label) => self.symbols.label(label),
        };
        Operand::Global(symbol, 0)
            .displaced(address.addend)
            .map(Rvalue::Scalar)
    }

    fn in_register(&mut self, value: Rvalue, ty: Type, register: ir::Type) -> Operand {
        if let Rvalue::Scalar(operand) = value {
            return operand;
        }
        let address = self.spilled(value, ty);
        self.code.load(address, Access::plain(register))
    }

    fn write_back(&mut self, write_back: WriteBack) {
        let (place, ty, value) = match write_back {
            WriteBack::Memory(place, ty, copy) => (place, ty, self.load_at(copy, ty)),
            WriteBack::Register(place, ty, var, _) if self.repr(ty).is_scalar() => (
                place,
                ty,
                Rvalue::Scalar(self.received(var.into(), self.repr(ty))),
            ),
            WriteBack::Register(place, _, var, register) => {
                return self.code.store(
                    place.object().address,
                    var.into(),
                    Access::plain(register),
                );
            }
        };
        self.store(place, ty, value);
    }

    /// The constraint, with a register variable's register or a matching operand's number written in.
    fn constraint(&self, asm: &Asm, operand: &AsmOperand) -> String {
        let written = String::from_utf8_lossy(&self.unit[operand.constraint]);
        let prefix = modifiers(&written);
        if let Some(register) = self.register_of(operand.value)
            && written.contains(|letter: char| letter.is_ascii_alphabetic() && letter != 'm')
            && !self.names_other_registers(&written, register)
        {
            return self.naming(prefix, register);
        }
        let name = written[prefix.len()..]
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        match name.and_then(|name| self.operand_number(asm, name.as_bytes())) {
            Some(number) => format!("{prefix}{number}"),
            None => written.into(),
        }
    }

    /// Whether each letter of a constraint stands for one register, and none for this one. Then the letters win.
    fn names_other_registers(&self, constraint: &str, register: Symbol) -> bool {
        let own = self
            .target
            .register_named(&self.symbols.module.names.text(register));
        let table = Platform::of(self.target).one_register_constraints;
        let names_another = |letter: u8| {
            let row = table.iter().find(|row| row.0 == letter);
            row.is_some_and(|&(_, name)| self.target.register_named(name) != own)
        };
        constraint
            .bytes()
            .filter(u8::is_ascii_alphabetic)
            .all(names_another)
    }

    fn operand_number(&self, asm: &Asm, name: &[u8]) -> Option<usize> {
        let operands = asm
            .outputs
            .iter()
            .chain(&asm.inputs)
            .map(|operand| operand.name);
        let labels = asm.labels.iter().map(|&label| self.unit[label].name);
        let is_it = |own: Symbol| self.symbols.module.names.bytes(own) == name;
        operands
            .chain(labels)
            .position(|own| own.is_some_and(is_it))
    }

    fn numbered_template(&mut self, asm: &Asm, stack: &StackAsm, at: Loc) -> Vec<u8> {
        let mut rest = &self.unit[asm.template];
        let mut template = Vec::with_capacity(rest.len());
        // In the source's numbering, each operand that is both read and written counts a second time, before the labels.
        let is_doubled = |&index: &usize| self.unit[asm.outputs[index].constraint].contains(&b'+');
        let doubled: Vec<usize> = (0..asm.outputs.len()).filter(is_doubled).collect();
        let written = asm.outputs.len() + asm.inputs.len();
        let first_label = written + doubled.len();
        while let Some(percent) = memchr::memchr(b'%', rest) {
            template.extend_from_slice(&rest[..=percent]);
            rest = &rest[percent + 1..];
            if asm.basic {
                template.push(b'%');
                continue;
            }
            let (modifier, after) = rest.split_at(usize::from(
                rest.first()
                    .is_some_and(|&next| next == b'%' || next.is_ascii_alphabetic()),
            ));
            template.extend_from_slice(modifier);
            rest = after;
            let digits = rest
                .iter()
                .take_while(|digit| digit.is_ascii_digit())
                .count();
            let number = str::from_utf8(&rest[..digits])
                .ok()
                .and_then(|digits| digits.parse::<usize>().ok());
            let (number, length) = match (
                number,
                rest.strip_prefix(b"[")
                    .and_then(|name| memchr::memchr(b']', name)),
            ) {
                _ if modifier == b"%" => continue,
                (Some(number), _) if number >= first_label => (number - doubled.len(), digits),
                (Some(number), _) if number >= written => (doubled[number - written], digits),
                (Some(number), _) => (number, digits),
                (_, Some(length)) => match self.operand_number(asm, &rest[1..=length]) {
                    Some(number) => (number, length + 2),
                    None => {
                        let name = String::from_utf8_lossy(&rest[1..=length]);
                        self.error(
                            at,
                            format!("the assembly names '{name}', which is none of its operands"),
                        );
                        continue;
                    }
                },
                _ => continue,
            };
            // Such a register has one name at every width. `%z` asks for a suffix, which the memory gives.
            let register = stack
                .registers
                .get(number)
                .cloned()
                .flatten()
                .filter(|_| modifier != b"z");
            if register.is_some() {
                template.truncate(template.len() - modifier.len());
            }
            template.extend_from_slice(register.unwrap_or_else(|| number.to_string()).as_bytes());
            rest = &rest[length..];
        }
        template.extend_from_slice(rest);
        template
    }

    /// Ends the block with the statement. Its outputs come by way of slots, and are written back on each edge.
    fn asm_goto(&mut self, asm: &Asm, mut statement: ir::Asm, write_backs: &[WriteBack]) {
        let mut loads = Vec::new();
        for operand in &mut statement.operands {
            let (AsmPlace::Output(dst) | AsmPlace::InOut(_, dst)) = operand.place else {
                continue;
            };
            let bytes = operand.ty.bytes();
            let to = Operand::Slot(self.code.func.new_slot(bytes.into(), bytes, None), 0);
            operand.place = AsmPlace::Stored {
                input: operand.place.input(),
                to,
            };
            loads.push(Inst::Load {
                dst,
                address: Address {
                    base: to,
                    offset: 0,
                },
                access: Access::plain(operand.ty),
            });
        }
        let labels: Vec<_> = asm.labels.iter().map(|_| self.code.new_block()).collect();
        let next = self.code.new_block();
        statement.exits = Some(ir::AsmExits {
            next,
            labels: labels.clone(),
        });
        self.code.push(Inst::Asm(Box::new(statement)));

        let ways = labels.into_iter().zip(asm.labels.iter().map(Some));
        for (block, label) in ways.chain([(next, None)]) {
            self.code.start(block);
            for load in &loads {
                self.code.push(load.clone());
            }
            for &write_back in write_backs {
                self.write_back(write_back);
            }
            if let Some(&label) = label {
                self.goto(label);
            }
        }
    }
}

/// The characters that open a constraint and say how the operand is used.
fn modifiers(constraint: &str) -> &str {
    &constraint[..constraint.len() - constraint.trim_start_matches(['=', '+', '&', '%']).len()]
}
