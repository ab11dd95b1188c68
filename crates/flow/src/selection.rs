//! Which functions are analysed.
//!
//! A few of the warnings are on by default, and a build that asked for none must hardly pay for them. So then only
//! short functions are analysed, and only those that have the makings of such a fault.

use crate::Program;
use crate::library::Library;
use limpide_c::tree::*;
use limpide_source::{Diagnostics, Warning};

const ON_BY_DEFAULT: [Warning; 6] = [
    Warning::AggressiveLoopOptimizations,
    Warning::AllocSizeLargerThan,
    Warning::FreeNonheapObject,
    Warning::ReturnLocalAddr,
    Warning::StringopOverflow,
    Warning::StringopOverread,
];

const ON_REQUEST: [Warning; 17] = [
    Warning::AllocZero,
    Warning::ArrayBounds,
    Warning::Clobbered,
    Warning::DanglingPointer,
    Warning::FormatOverflow,
    Warning::FormatTruncation,
    Warning::InfiniteRecursion,
    Warning::MaybeUninitialized,
    Warning::MismatchedDealloc,
    Warning::Nonnull,
    Warning::NullDereference,
    Warning::Restrict,
    Warning::StringCompare,
    Warning::StringopTruncation,
    Warning::Uninitialized,
    Warning::UseAfterFree,
    Warning::ZeroLengthBounds,
];

/// The most expressions of a short function.
const SHORT: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Default,
    Full,
}

impl Effort {
    pub fn asked_by(diagnostics: &Diagnostics) -> Option<Effort> {
        let is_enabled = |warning| diagnostics.is_enabled(warning);
        if ON_REQUEST.into_iter().any(is_enabled) {
            return Some(Effort::Full);
        }
        ON_BY_DEFAULT
            .into_iter()
            .any(is_enabled)
            .then_some(Effort::Default)
    }

    pub fn selects(self, program: Program, function: &Function) -> bool {
        let global = &program.unit[function.global];
        let is_unused_inline = global.flags.contains(GlobalFlags::INLINE)
            && !global.flags.contains(GlobalFlags::USED)
            && !global.is_root();
        if is_unused_inline {
            return false;
        }
        let is_wanted = self == Effort::Full
            || may_return_local(program, function)
            || function.exprs.len() <= SHORT && may_overrun(program, function);
        is_wanted && program.own_body(function.global).is_some()
    }
}

/// Whether a function returns a pointer that, by the look of it, may be to one of its locals.
fn may_return_local(program: Program, function: &Function) -> bool {
    let unit = program.unit;
    let returns_pointer = unit
        .types
        .signature(function.ty)
        .is_some_and(|signature| unit.types.is_pointer(signature.result));
    let locals = &unit.locals.raw[function.locals.range()];
    let has_stack_object = || {
        function.flags.contains(FunctionFlags::CALLS_ALLOCA)
            || locals
                .iter()
                .any(|local| local.flags.contains(LocalFlags::ADDRESS_TAKEN))
    };
    if !returns_pointer || !has_stack_object() {
        return false;
    }
    let returns_address = |stmt: &Stmt| match stmt.kind {
        StmtKind::Return(Some(value)) => is_address(program, value),
        _ => false,
    };
    function.exprs.len() <= SHORT || program.stmts_of(function).iter().any(returns_address)
}

/// Whether an expression is, or is an offset from, the address of a named object or of an array.
fn is_address(program: Program, mut expr: ExprId) -> bool {
    loop {
        match program.unit[expr].kind {
            ExprKind::Convert(inner) | ExprKind::Cast(inner) | ExprKind::PointerAdd(inner, _) => {
                expr = inner
            }
            ExprKind::AddressOf(_) | ExprKind::Decay(_) => return true,
            _ => return false,
        }
    }
}

/// Whether a function has an object whose size may be known, and something that could overrun or free it.
fn may_overrun(program: Program, function: &Function) -> bool {
    let unit = program.unit;
    let mut has_array = false;
    let mut has_address = false;
    let mut has_checked_call = false;
    for expr in program.exprs_of(function) {
        match expr.kind {
            ExprKind::Index(base, index) => {
                has_array |= matches!(unit[base].kind, ExprKind::Decay(_))
                    && !matches!(unit[index].kind, ExprKind::Int(_));
            }
            ExprKind::Decay(_) | ExprKind::AddressOf(_) | ExprKind::Builtin(Builtin::Alloca, _) => {
                has_address = true
            }
            ExprKind::Call(..) => {
                let Some(id) = program.called(expr.kind) else {
                    continue;
                };
                match program.library_function(id) {
                    Some(Library::Allocate(..) | Library::Reallocate(_) | Library::Strdup) => {
                        return true;
                    }
                    Some(library) => has_checked_call |= library.is_checked_by_default(),
                    None => {
                        has_checked_call |= !unit[id].rare().accesses.is_empty()
                            || !unit[id].rare().array_parameters.is_empty()
                    }
                }
            }
            _ => {}
        }
    }
    let is_counted_loop = |stmt: &Stmt| match stmt.kind {
        StmtKind::For {
            condition: Some(condition),
            ..
        }
        | StmtKind::While(condition, _) => {
            matches!(unit[condition].kind, ExprKind::Binary(_, _, bound) if limpide_c::constant::integer(unit, bound).is_some())
        }
        _ => false,
    };
    has_address && has_checked_call
        || has_array && program.stmts_of(function).iter().any(is_counted_loop)
}
