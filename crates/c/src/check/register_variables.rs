//! Variables that stand for a register wherever the program runs: `register long *top asm("r14")` at file scope.
//!
//! Such a variable is a global without storage. Its register is fixed in every function of the unit. A local variable
//! in the stack pointer is treated alike, since it cannot be given another place either.

use super::declare::Declared;
use super::{Checker, Declarator, StorageClass};
use crate::tree::{Definition, Entity, GlobalFlags, GlobalId, Linkage};
use limpide_source::Symbol;

impl Checker<'_> {
    /// Declares a `register` variable with an `asm` label, unless it is an ordinary local one.
    #[cold]
    pub(super) fn declare_in_register(
        &mut self,
        declarator: &Declarator,
        name: Symbol,
        has_initializer: bool,
    ) -> Option<Declared> {
        let at = declarator.at;
        let target = self.options.target;
        let register = self.pp.names.text(declarator.asm_label?).into_owned();
        let number = target.register_named(&register);
        let global = if self.at_file_scope() {
            self.declare_linked(StorageClass::Extern, declarator, name, false)
        } else if number.is_some_and(|it| target.is_stack_pointer(it)) && !has_initializer {
            let global = self.new_global(name, declarator.ty, at, Linkage::None);
            self.unit.globals[global].asm_label = declarator.asm_label;
            self.bind_new(name, Entity::Global(global), at);
            global
        } else {
            return None;
        };
        let flags = self.unit[global].flags;
        let was_used_in_memory =
            flags.contains(GlobalFlags::USED) && !flags.contains(GlobalFlags::IN_REGISTER);
        self.unit.globals[global].flags |= GlobalFlags::IN_REGISTER;

        let outcome = match number {
            _ if has_initializer => Err("a global register variable cannot be initialized".into()),
            _ if was_used_in_memory => {
                Err("a global register variable must be declared before its first use".into())
            }
            _ if flags.contains(GlobalFlags::THREAD_LOCAL) => {
                Err("a global register variable cannot be thread-local".into())
            }
            Some(number) => self.reserve_register(global, number),
            None => Err(format!("{} has no register '{register}'", target.triple())),
        };
        if let Err(message) = outcome {
            self.error(at, message);
        }
        Some(Declared::Nothing)
    }

    fn reserve_register(&mut self, variable: GlobalId, number: u8) -> Result<(), String> {
        let types = self.types();
        let ty = self.unit[variable].ty;
        let is_machine_float = types.is_float(ty) && types.size_of(ty) >= 4;
        let is_number = types.is_integer(ty) || types.is_pointer(ty) || is_machine_float;
        if !is_number || types.size_of(ty) > 8 || ty.is_atomic() {
            let shown = self.show(ty);
            return Err(format!(
                "a global register variable of type {shown} is not supported"
            ));
        }
        let target = self.options.target;
        if target.is_stack_pointer(number) {
            return Ok(());
        }
        let mut settings = self.unit.settings;
        settings.machine.fixed_registers |= self.variable_registers() | 1 << number;
        settings.check(target)?;
        if !self.unit.register_variables.contains(&variable) {
            self.unit.register_variables.push(variable);
        }
        Ok(())
    }

    /// The registers of the variables so far, with a bit for each.
    fn variable_registers(&self) -> u64 {
        let mut registers = 0;
        for &variable in &self.unit.register_variables {
            let label = self.unit[variable]
                .asm_label
                .expect("it names its register");
            let number = self
                .options
                .target
                .register_named(&self.pp.names.text(label));
            registers |= number.map_or(0, |number| 1 << number);
        }
        registers
    }

    /// The functions that came before a declaration must leave its register alone too.
    pub(super) fn fix_variable_registers(&mut self) {
        let registers = self.variable_registers();
        if registers == 0 {
            return;
        }
        for variable in self.unit.register_variables.clone() {
            if self.unit[variable].definition != Definition::None {
                self.error(
                    self.unit[variable].at,
                    "a global register variable cannot also be defined in memory",
                );
            }
        }
        self.unit.settings.machine.fixed_registers |= registers;
        for function in &mut self.unit.functions {
            function.settings.machine.fixed_registers |= registers;
        }
    }
}
