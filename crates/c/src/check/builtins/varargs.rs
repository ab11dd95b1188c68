//! The builtins behind `<stdarg.h>`.

use super::BuiltinCall;
use crate::check::Checker;
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::Type;
use limpide_ir::Abi;
use limpide_source::{Loc, Warning};

#[derive(Clone, Copy)]
pub(super) enum VarargsForm {
    Start(Abi),
    End(Abi),
    Copy(Abi),
    Pack(Builtin),
}

impl VarargsForm {
    pub fn named(name: &[u8]) -> Option<VarargsForm> {
        Some(match name {
            b"va_start" => VarargsForm::Start(Abi::Standard),
            b"va_end" => VarargsForm::End(Abi::Standard),
            b"va_copy" => VarargsForm::Copy(Abi::Standard),
            b"va_arg_pack" => VarargsForm::Pack(Builtin::VaArgPack),
            b"va_arg_pack_len" => VarargsForm::Pack(Builtin::VaArgPackLength),
            _ => return None,
        })
    }

    /// One that names its convention, on a target that has two.
    pub fn of_named_abi(name: &[u8]) -> Option<VarargsForm> {
        Some(match name {
            b"ms_va_start" => VarargsForm::Start(Abi::Microsoft),
            b"ms_va_end" => VarargsForm::End(Abi::Microsoft),
            b"ms_va_copy" => VarargsForm::Copy(Abi::Microsoft),
            _ => return VarargsForm::named(name.strip_prefix(b"sysv_")?),
        })
    }
}

impl Checker<'_> {
    pub(in crate::check) fn predeclare_va_lists_of_abis(&mut self) {
        for (name, abi) in [
            ("__builtin_ms_va_list", Abi::Microsoft),
            ("__builtin_sysv_va_list", Abi::Standard),
        ] {
            let name = self.pp.names.intern(name);
            let ty = self.va_list_of(abi);
            self.bind(name, Entity::Typedef(ty), Loc::NONE);
        }
    }

    fn va_list_of(&mut self, abi: Abi) -> Type {
        match abi {
            Abi::Standard => self.va_list,
            Abi::Microsoft => self.unit.types.pointer_to(Type::CHAR),
        }
    }

    /// The address of the `va_list` that `value` denotes.
    fn va_list_address(&mut self, value: ExprId, abi: Abi) -> Option<ExprId> {
        let va_list = self.va_list_of(abi);
        let expected = self.adjust_parameter(va_list);
        let at = self.at(value);
        if !self
            .types()
            .compatible_unqualified(self.ty(value), expected)
        {
            let message = match abi {
                Abi::Standard => "the operand must be a 'va_list'",
                Abi::Microsoft => "the operand must be a '__builtin_ms_va_list'",
            };
            self.reject_operand(value, at, message);
            return None;
        }
        Some(if self.types().is_array(va_list) {
            value
        } else {
            self.address_of(value, at)
        })
    }

    pub(super) fn varargs_builtin(
        &mut self,
        form: VarargsForm,
        call: &BuiltinCall,
    ) -> Option<ExprId> {
        let at = call.at;
        if matches!(form, VarargsForm::Start(_) | VarargsForm::Pack(_))
            && !self
                .body
                .signature
                .is_some_and(|signature| signature.variadic)
        {
            return Some(self.reject(
                at,
                "there are no variable arguments here: the function has no '...'",
            ));
        }
        Some(match form {
            VarargsForm::Start(abi) if self.body.signature.is_some_and(|own| own.abi != abi) => {
                let message = "'__builtin_ms_va_start' is for an 'ms_abi' function, and 'va_start' for any other";
                self.reject(at, message)
            }
            VarargsForm::Start(abi) => {
                self.arity(call, if self.since(Standard::C23) { 1 } else { 2 }, 2)?;
                if let Some(ExprKind::Local(named)) =
                    call.arguments.get(1).map(|&named| self.unit[named].kind)
                    && self.body.parameters.last() != Some(&named)
                {
                    self.warn(
                        Warning::Varargs,
                        self.at(call.arguments[1]),
                        "the second argument of 'va_start' is not the last named parameter",
                    );
                }
                let list = self.va_list_address(call.arguments[0], abi)?;
                self.builtin_node(Builtin::VaStart, &[list], Type::VOID, at)
            }
            VarargsForm::End(abi) => {
                let list = self
                    .exactly(call)
                    .and_then(|[list]| self.va_list_address(list, abi))?;
                self.cast(Type::VOID, list, at)
            }
            VarargsForm::Copy(abi) => {
                let [to, from] = self.exactly(call)?;
                let lists = [
                    self.va_list_address(to, abi)?,
                    self.va_list_address(from, abi)?,
                ];
                self.builtin_node(Builtin::VaCopy, &lists, Type::VOID, at)
            }
            VarargsForm::Pack(builtin) => {
                self.arity(call, 0, 0)?;
                self.body.flags |= FunctionFlags::FORWARDS_VARARGS;
                self.builtin_node(builtin, &[], Type::INT, at)
            }
        })
    }

    pub fn va_arg(&mut self, list: ExprId, ty: Type, at: Loc) -> ExprId {
        let list = self.value(list);
        let ty = ty.unqualified();
        let abi = self
            .types()
            .abi_of_va_list(self.ty(list), self.options.target);
        let Some(list) = self.va_list_address(list, abi) else {
            return self.wrong(at);
        };
        if !self.types().is_complete(ty) || self.types().is_array(ty) {
            return self.reject(
                at,
                format!("no argument can have the type {}", self.show(ty)),
            );
        }
        let promoted = self.types().promote_argument(ty);
        let argument = self.builtin_node(Builtin::VaArg, &[list], promoted, at);
        if !self.types().compatible(promoted, ty)
            && !self.types().is_enum(ty)
            && self.unevaluated == 0
        {
            let message = format!(
                "an argument of type {} arrives as {}",
                self.show(ty),
                self.show(promoted)
            );
            // The builtin stands in the macro `va_arg`, of a system header.
            self.warn(
                Warning::Varargs,
                self.pp.sources.expansion_point(at),
                message,
            );
        }
        self.convert(argument, ty)
    }
}
