//! Calls of the target's intrinsics, which [`vendor`] turns into straight-line code.
//!
//! Where an immediate is not yet a constant, the call stays a call, for the optimizer to expand.

use super::Lowering;
use super::value::Rvalue;
use crate::constant;
use crate::tree::{ExprId, GlobalId};
use crate::types::Type;
use limpide_ir::vendor::{self, Parameter, Representation};
use limpide_ir::{self as ir, Access, Arg, Attributes, Call, CallFlags, Inst, Operand};
use limpide_source::{Diagnostic, Stage};
use smallvec::SmallVec;

type Operands = SmallVec<[Operand; 4]>;

impl Lowering<'_> {
    pub(super) fn intrinsic_call(
        &mut self,
        call: ExprId,
        callee: GlobalId,
        arguments: &[ExprId],
    ) -> Rvalue {
        let unit = self.unit;
        let definition = &unit.intrinsics[&callee];
        let mut operands = Operands::new();
        for (parameter, &argument) in definition.parameters.iter().zip(arguments) {
            self.pass_to_intrinsic(parameter, argument, &mut operands);
        }
        self.code.at = unit[call].at;

        // As in GCC, a call that cannot run is no error, whatever it lacks.
        let results = if !self.code.is_reachable() || !self.has_features_of(definition) {
            None
        } else if let Some(unsettled) = definition.unsettled_immediate(&operands) {
            if self.is_optimized() {
                Some(self.postpone(definition, &operands))
            } else {
                self.error(unit[arguments[unsettled.index]].at, unsettled.to_string());
                None
            }
        } else {
            let expansion = definition.expand(&mut self.code.func, &operands, self.options.runner);
            for inst in expansion.code {
                self.code.push(inst);
            }
            Some(expansion.results)
        };
        let undefined = || definition.result_types().map(|_| Operand::Undefined);
        let results = results.unwrap_or_else(|| undefined().collect());
        self.intrinsic_result(definition.result.representation, &results, unit[call].ty)
    }

    fn pass_to_intrinsic(&mut self, parameter: &Parameter, argument: ExprId, to: &mut Operands) {
        let representation = parameter.ty.representation;
        let ty = representation.operand_type(self.pointer);
        if parameter.immediate.is_some()
            && let Some(value) = constant::integer(self.unit, argument)
        {
            to.push(Operand::int(ty, value as i64));
            return;
        }
        let address = match self.value(argument) {
            Rvalue::Scalar(operand) => return to.push(operand),
            wide_or_vector => self.spilled(wide_or_vector, self.type_of(argument)),
        };
        for index in 0..representation.operand_count() {
            let member = self.displaced(address, index as i64 * i64::from(ty.bytes()));
            to.push(self.code.load(member, Access::plain(ty)));
        }
    }

    fn intrinsic_result(&mut self, held: Representation, results: &[Operand], ty: Type) -> Rvalue {
        match held {
            Representation::Void => return Rvalue::Void,
            Representation::Vector { .. } | Representation::Tuple { .. } => {}
            _ => return Rvalue::Scalar(results[0]),
        }
        let access = Access::plain(held.operand_type(self.pointer));
        let whole = self.temporary(ty);
        for (index, &result) in results.iter().enumerate() {
            let member = self.displaced(whole, index as i64 * i64::from(access.ty.bytes()));
            self.code.store(member, result, access);
        }
        self.load_at(whole, ty)
    }

    /// Reports an error if the function lacks a feature.
    fn has_features_of(&mut self, definition: &vendor::Definition) -> bool {
        let Err(lack) = definition.require(&self.code.func.settings) else {
            return true;
        };
        // One message serves for all of a function's calls.
        if self.errors.is_empty() {
            let error = Diagnostic::error(Stage::Semantic, self.code.at, lack.message);
            self.errors.push(error.help(lack.help));
        }
        false
    }

    fn postpone(&mut self, definition: &vendor::Definition, operands: &[Operand]) -> Operands {
        let callee = self.symbols.runtime(&definition.name);
        let module = &mut self.symbols.module;
        module.globals[callee].attributes |= Attributes::INTRINSIC | Attributes::NEVER_UNWINDS;
        module.has_postponed_intrinsics = true;

        let typed = definition.argument_types().zip(operands);
        let args = typed.map(|(ty, &value)| Arg::scalar(ty, value)).collect();
        let types = definition.result_types();
        let results: SmallVec<[ir::Var; 4]> = types.map(|ty| self.code.func.new_temp(ty)).collect();
        self.code.push(Inst::Call(Box::new(Call {
            callee: Operand::Global(callee, 0),
            args,
            results: results.clone(),
            flags: CallFlags::empty(),
            exception: None,
            likely_callee: None,
        })));
        results.into_iter().map(Operand::Var).collect()
    }
}
