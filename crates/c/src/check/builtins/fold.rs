//! Replaces a call of the C library by its result, if its arguments are constants.
//!
//! As in GCC, this happens at every level. So the call may stand in a static initializer, and a program whose only use
//! of `<math.h>` is `sqrt(2.0)` links without `-lm`.

use super::library;
use crate::check::Checker;
use crate::constant::{self, CallResult, ConstantValue};
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::{Qualifiers, Type};
use limpide_source::{Loc, Symbol};

impl Checker<'_> {
    /// `function` has no definition so far, and the arguments have been converted.
    pub(super) fn fold_library_call(
        &mut self,
        function: GlobalId,
        arguments: &[ExprId],
        at: Loc,
    ) -> Option<ExprId> {
        let global = &self.unit[function];
        let signature = self.types().signature(global.ty)?;
        let name = self.pp.names.bytes(global.name);
        let result = constant::library_call(&self.unit, name, arguments, signature.result)?;
        if !signature.prototyped || !self.is_library_function(function) {
            return None;
        }
        let ty = signature.result.unqualified();
        let value = match result {
            CallResult::Value(value) => self.literal(value, ty, at),
            CallResult::Offset(bytes) => self.displaced_pointer(arguments[0], bytes, ty),
        };
        if self.types().is_pointer(self.ty(arguments[0])) || !self.minds_rounding() {
            return Some(self.builtin_node(Builtin::Folded, &[value], ty, at));
        }
        let callee = self.global(function, at);
        let arguments = List::append(&mut self.unit.expr_lists, arguments.iter().copied());
        let call = self.node(ExprKind::Call(callee, arguments), ty, at);
        Some(self.builtin_node(Builtin::UnlessStatic, &[call, value], ty, at))
    }

    /// Whether a function is the library's, and not the program's own of the same name.
    fn is_library_function(&mut self, function: GlobalId) -> bool {
        let global = &self.unit[function];
        if global.flags.contains(GlobalFlags::BUILTIN) {
            return true;
        }
        let is_builtin = self.has_library()
            && self.current_settings().builtins
            && !self.unit.ordinary_names.contains(&global.name)
            && self.is_reserved_for_library(global.name);
        // Outside a function, the alternative is an error.
        let is_assumed = is_builtin || self.body.global.is_none();
        if !is_assumed || global.linkage != Linkage::External {
            return false;
        }
        let declared = global.ty;
        let standard = self.library_type(global.name);
        standard.is_some_and(|standard| self.types().compatible(declared, standard))
    }

    /// A strict dialect leaves the names that it does not have to the program.
    fn is_reserved_for_library(&self, name: Symbol) -> bool {
        if !self.dialect.strict {
            return true;
        }
        let name = self.pp.names.text(name);
        if self.since(Standard::C99) {
            library::is_in_c99(&name)
        } else {
            library::is_in_c89(&name)
        }
    }

    /// Whether the code here may run under another rounding mode, or have its exceptions examined.
    fn minds_rounding(&self) -> bool {
        self.body.global.is_some()
            && (self.body.has_fenv_access || self.current_settings().float.minds_rounding())
    }

    fn literal(&mut self, value: ConstantValue, ty: Type, at: Loc) -> ExprId {
        match value {
            ConstantValue::Int(value) => self.int(value, ty, at),
            ConstantValue::Float(bits) => self.float(bits, ty, at),
            ConstantValue::Complex(real, imaginary) => {
                let part = self.types().element(ty).expect("the type is complex");
                let parts = [real, imaginary].map(|bits| self.float(bits, part, at));
                self.builtin_node(Builtin::Complex, &parts, ty, at)
            }
            _ => unreachable!("no function of the library returns {value:?}"),
        }
    }

    fn displaced_pointer(&mut self, pointer: ExprId, bytes: usize, ty: Type) -> ExprId {
        let at = self.at(pointer);
        let byte = Type::CHAR.with(Qualifiers::CONST);
        let text = self.unit.types.pointer_to(byte);
        let start = self.convert(pointer, text);
        let count = self.int(bytes as i128, Type::PTRDIFF, at);
        let sum = self.node(ExprKind::PointerAdd(start, count), text, at);
        self.convert(sum, ty)
    }
}
