//! `-fsanitize=undefined`: a test before each operation that C may leave undefined.
//!
//! ```text
//!     a / b               if b == 0 goto L1 !unlikely
//!                  →  L2: t = a / b
//!                         ...
//!                     L1: __ubsan_handle_divrem_overflow(@site, a, b)
//!                         goto L2
//! ```
//!
//! Only the front end knows the types and the rules of the source, so the tests are made here. They are ordinary
//! branches, and the passes remove those that ranges or earlier tests decide. The system's libubsan prints the reports.
//!
//! | File | Checks |
//! |---|---|
//! | `arithmetic` | Overflow, division, shifts and conversions |
//! | `access` | Pointers, indices, and what is loaded |
//! | `promises` | What the source says cannot happen |
//! | `site` | Nothing: it describes each check to libubsan |

mod access;
mod arithmetic;
mod promises;
mod site;

pub(super) use access::Usage;
pub(super) use arithmetic::WrittenOperand;
pub(super) use site::Sites;

use super::Lowering;
use super::call::CallTarget;
use super::value::{Rvalue, ValueClass};
use crate::types::Type;
use limpide_ir::Type::{I32, I64};
use limpide_ir::{
    Attributes, Conversion, FaultAction, Hint, Inst, Intrinsic, Operand, Sanitizers, Test,
};
use site::SiteField;

/// What libubsan is told when a check fails.
struct Report<'a> {
    /// The end of the name of its function.
    handler: &'static str,
    /// What is known while compiling.
    site: &'a [SiteField],
    values: &'a [(Rvalue, Type)],
}

impl Lowering<'_> {
    #[inline]
    pub(super) fn sanitizes(&self, any_of: Sanitizers) -> bool {
        self.code.func.settings.sanitizing.has(any_of)
    }

    /// Whether the function has any check of the language's rules.
    #[inline]
    pub(super) fn is_sanitized(&self) -> bool {
        self.sanitizes(Sanitizers::LANGUAGE_CHECKS)
    }

    /// Makes the report if one of the `faults` holds, and the check is on.
    fn check(&mut self, check: Sanitizers, faults: &[Test], report: Report) {
        let Some(action) = self.code.func.settings.sanitizing.action(check) else {
            return;
        };
        let failed = self.code.new_block();
        for &fault in faults {
            if self.code.is_reachable() {
                let passed = self.code.new_block();
                self.code.branch(fault, failed, passed, Hint::Unlikely);
                self.code.resume(passed);
            }
        }
        if !self.code.is_entered(failed) {
            return;
        }
        let done = self.code.new_block();
        self.code.jump(done);
        self.code.resume(failed);
        self.report_fault(action, report);
        if action != FaultAction::Recover {
            self.code.push(Inst::Unreachable);
        }
        self.code.resume(done);
    }

    fn report_fault(&mut self, action: FaultAction, report: Report) {
        if action == FaultAction::Trap {
            self.code.intrinsic(Intrinsic::Trap, &[], None);
            return;
        }
        let site = self.describe_site(report.site);
        let mut arguments = vec![(Rvalue::Scalar(site), Type::SIZE)];
        for &(value, ty) in report.values {
            let word = self.value_as_word(value, ty);
            arguments.push((Rvalue::Scalar(word), Type::SIZE));
        }
        // A check that can never go on has only one handler.
        let has_choice = action == FaultAction::Abort && report.handler != promises::UNREACHABLE;
        let suffix = if has_choice { "_abort" } else { "" };
        let name = format!("__ubsan_handle_{}{suffix}", report.handler);
        let handler = self.symbols.runtime(&name);
        let attributes = &mut self.symbols.module.globals[handler].attributes;
        *attributes |= Attributes::COLD | Attributes::NEVER_UNWINDS;
        attributes.set(Attributes::NO_RETURN, action == FaultAction::Abort);
        self.emit_call(CallTarget::fixed(handler, Type::VOID), &arguments, None);
    }

    /// libubsan takes the bits of a value that fits a word, and the address of any other.
    fn value_as_word(&mut self, value: Rvalue, ty: Type) -> Operand {
        let repr = self.repr(ty);
        match repr.class {
            ValueClass::Bool | ValueClass::Int => {
                self.code.resize(value.scalar(), repr.register, I64, false)
            }
            ValueClass::Float => {
                let integer = if repr.register.bits() == 32 { I32 } else { I64 };
                let bits =
                    self.code
                        .convert(Conversion::Bitcast, repr.register, integer, value.scalar());
                self.code.resize(bits, integer, I64, false)
            }
            _ => {
                let copy = self.copied(value, ty.unqualified());
                self.pointer_to(copy)
            }
        }
    }
}
