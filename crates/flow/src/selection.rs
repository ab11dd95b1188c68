//! Which functions are analysed.
//!
//! A few of the warnings are on by default, and a build that asked for none must hardly pay for them. So then only
//! short functions are analysed, and only those that have the makings of such a fault.

use crate::Program;
use crate::library::LibraryModel;
use limpide_c::constant;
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
        StmtKind::Return(Some(value)) => address_in(program, value).is_some(),
        _ => false,
    };
    let has_local_array = || locals.iter().any(|local| unit.types.is_array(local.ty));
    let is_short = function.exprs.len() <= if has_local_array() { SHORT } else { SHORT / 4 };
    is_short || program.stmts_of(function).iter().any(returns_address)
}

/// The lvalue whose address an expression is written as, perhaps with an offset.
fn address_in(program: Program, mut expr: ExprId) -> Option<ExprId> {
    loop {
        match program.unit[expr].kind {
            ExprKind::Convert(inner) | ExprKind::Cast(inner) | ExprKind::PointerAdd(inner, _) => {
                expr = inner
            }
            ExprKind::AddressOf(lvalue) | ExprKind::Decay(lvalue) => return Some(lvalue),
            _ => return None,
        }
    }
}

/// Whether a function has an object whose size may be known, and something that could overrun or free it.
fn may_overrun(program: Program, function: &Function) -> bool {
    let unit = program.unit;
    let is_named = |lvalue| {
        matches!(
            unit[constant::outermost(unit, lvalue)].kind,
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::String(_)
        )
    };
    let is_buffer = |&pointer: &ExprId| match address_in(program, pointer) {
        Some(lvalue) => unit.types.is_array(unit[lvalue].ty) || is_named(lvalue),
        None => false,
    };
    let mut has_subscript = false;
    // Some variable points to a buffer, so any argument may.
    let mut has_alias = false;
    let mut has_checked_call = false;
    for expr in program.exprs_of(function) {
        match expr.kind {
            ExprKind::Index(base, index) => {
                has_subscript |= matches!(unit[base].kind, ExprKind::Decay(_))
                    && !matches!(unit[index].kind, ExprKind::Int(_));
            }
            ExprKind::Assign(target, value) if matches!(unit[target].kind, ExprKind::Local(_)) => {
                has_alias |= is_buffer(&value)
            }
            ExprKind::Builtin(Builtin::Alloca, _) => has_alias = true,
            ExprKind::Call(_, arguments) => {
                let Some(id) = program.called(expr.kind) else {
                    continue;
                };
                let rare = unit[id].rare();
                let is_checked = match program.library_function(id) {
                    Some(
                        LibraryModel::Allocate(..)
                        | LibraryModel::Reallocate(_)
                        | LibraryModel::Strdup,
                    ) => return true,
                    Some(
                        LibraryModel::Strlen | LibraryModel::Strcmp | LibraryModel::ReadStrings(_),
                    ) => unit[arguments].iter().any(|&argument| {
                        program.declaration_of(argument).is_some() && is_buffer(&argument)
                    }),
                    Some(library) => {
                        library.needs_room()
                            && !covers_its_variable(program, library, &unit[arguments])
                    }
                    None => !rare.accesses.is_empty() || !rare.array_parameters.is_empty(),
                };
                if is_checked && unit[arguments].iter().any(is_buffer) {
                    return true;
                }
                has_checked_call |= is_checked;
            }
            _ => {}
        }
    }
    let is_suspect = |stmt: &Stmt| match stmt.kind {
        StmtKind::DeclareValue(_, value) => has_checked_call && is_buffer(&value),
        StmtKind::For {
            condition: Some(condition),
            ..
        }
        | StmtKind::While(condition, _) => {
            has_subscript
                && matches!(unit[condition].kind, ExprKind::Binary(_, _, bound) if constant::integer(unit, bound).is_some())
        }
        _ => false,
    };
    has_alias && has_checked_call
        || (has_checked_call || has_subscript) && program.stmts_of(function).iter().any(is_suspect)
}

/// Whether a call is the ever-present `memset(&x, 0, sizeof x)`.
fn covers_its_variable(program: Program, library: LibraryModel, arguments: &[ExprId]) -> bool {
    let unit = program.unit;
    if let (LibraryModel::Memset(_), &[target, _, size]) = (library, arguments)
        && let ExprKind::AddressOf(whole) | ExprKind::Decay(whole) =
            unit[program.without_conversions(target)].kind
    {
        return constant::integer(unit, size) == Some(unit.types.size_of(unit[whole].ty).into());
    }
    false
}
