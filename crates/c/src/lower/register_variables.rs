//! Global register variables. Each access is an `asm` statement without instructions, whose operand is the register:
//!
//! ```text
//! top++        →      asm "" ("={r14}" i64: -> t1) () !volatile
//!                     t2 = t1 + 8
//!                     asm "" ("{r14}" i64: t2) ("memory") !volatile
//! ```
//!
//! So the passes need to know nothing of them. A write clobbers memory, since a `pure` function may read the variable.

use super::Lowering;
use super::value::Rvalue;
use crate::tree::{ExprId, ExprKind, GlobalFlags, GlobalId};
use crate::types::Type;
use limpide_ir::{Asm, AsmOperand, AsmPlace, Inst};
use limpide_source::Symbol;

impl Lowering<'_> {
    #[cold]
    pub(super) fn read_register(&mut self, variable: GlobalId, ty: Type) -> Rvalue {
        let repr = self.repr(ty);
        let value = self.code.func.new_temp(repr.register);
        let statement = self.access(variable, "=", ty, AsmPlace::Output(value));
        self.code.push(Inst::Asm(Box::new(statement)));
        Rvalue::Scalar(self.received(value.into(), repr))
    }

    #[cold]
    pub(super) fn write_register(&mut self, variable: GlobalId, ty: Type, value: Rvalue) {
        let mut statement = self.access(variable, "", ty, AsmPlace::Input(value.scalar()));
        statement.clobbers.push("memory".into());
        self.code.push(Inst::Asm(Box::new(statement)));
    }

    fn access(&self, variable: GlobalId, modifier: &str, ty: Type, place: AsmPlace) -> Asm {
        let register = self.unit[variable].asm_label;
        let constraint = self.naming(modifier, register.expect("its label names the register"));
        let operand = AsmOperand {
            constraint: constraint.into(),
            ty: self.repr(ty).memory,
            place,
        };
        Asm {
            operands: vec![operand],
            volatile: true,
            ..Asm::default()
        }
    }

    /// The constraint that asks for one register by its name.
    pub(super) fn naming(&self, modifiers: &str, register: Symbol) -> String {
        let name = self.symbols.module.names.text(register);
        format!("{modifiers}{{{}}}", name.trim_start_matches('%'))
    }

    /// The register of the local or global register variable that `expr` is, if it is one.
    pub(super) fn register_of(&self, expr: ExprId) -> Option<Symbol> {
        match self.unit[expr].kind {
            ExprKind::Local(local) => self.unit[local].register,
            ExprKind::Global(global) => {
                let global = &self.unit[global];
                let is_in_register = global.flags.contains(GlobalFlags::IN_REGISTER);
                global.asm_label.filter(|_| is_in_register)
            }
            _ => None,
        }
    }

    pub(super) fn is_stack_pointer(&self, expr: ExprId) -> bool {
        let name = self.register_of(expr);
        let name = name.map(|name| self.symbols.module.names.text(name));
        let number = name.and_then(|name| self.target.register_named(&name));
        number.is_some_and(|number| self.target.is_stack_pointer(number))
    }
}
