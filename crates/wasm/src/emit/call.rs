//! Calls. WebAssembly checks every call's type, while old C calls functions with too many or too few arguments.

use super::Emitter;
use crate::body::{Linked, LinkedItem};
use crate::symbols::signature_of_call;
use limpide_ir::{Call, Operand, Signature, Type};

impl Emitter<'_> {
    pub(super) fn call(&mut self, call: &Call) {
        let given = signature_of_call(self.func, call);
        let symbols = self.symbols;
        match call
            .direct_callee()
            .and_then(|callee| Some((callee, symbols.signature(callee)?)))
        {
            Some((callee, wanted)) => {
                self.push_arguments(call, wanted);
                self.body.linked(Linked::Call, LinkedItem::Callee(callee));
                if wanted.results != given.results {
                    self.adapt_results(&wanted.results, &given.results);
                }
            }
            None => {
                self.push_arguments(call, &given);
                self.push(call.callee, Type::I32);
                self.body
                    .linked(Linked::CallIndirect, LinkedItem::Signature(Box::new(given)));
            }
        }
        if let Some(exception) = call.exception {
            // Nothing unwinds the stack here.
            self.push(Operand::Int(0), self.func.type_of(exception));
        }
    }

    /// As registers would: the callee sees the low bits of each argument, no extra ones, and anything for the missing.
    fn push_arguments(&mut self, call: &Call, wanted: &Signature) {
        for (index, arg) in call.args.iter().enumerate() {
            self.push(arg.value, arg.ty);
            match wanted.params.get(index) {
                Some(&ty) => self.reinterpret(arg.ty, ty),
                None => _ = self.body.op().drop(),
            }
        }
        for &ty in wanted.params.iter().skip(call.args.len()) {
            self.push(Operand::Undefined, ty);
        }
    }

    fn adapt_results(&mut self, returned: &[Type], expected: &[Type]) {
        for _ in returned.iter().skip(expected.len().min(1)) {
            self.body.op().drop();
        }
        if let Some((&from, &to)) = returned.first().zip(expected.first()) {
            self.reinterpret(from, to);
        }
        for &ty in expected.iter().skip(returned.len().min(1)) {
            self.push(Operand::Undefined, ty);
        }
    }
}
