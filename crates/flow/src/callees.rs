//! Summaries of the functions that are called. Each is made when it is first needed.

use crate::Program;
use crate::library::LibraryModel;
use index_vec::{IndexVec, index_vec};
use limpide_c::tree::*;
use limpide_source::Symbol;
use rustc_hash::FxHashMap;

/// A body of at most this many expressions may be walked at a call, with the caller's values.
const SMALL: usize = 64;
/// One of at most this many always is: it may be a constant in disguise.
const TINY: usize = 6;
/// How long a chain of calls is followed in search of one that does not return.
const MAX_CHAIN: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    Always,
    /// It may end the program, perhaps depending on its arguments.
    Sometimes,
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inlining {
    Never,
    /// If something is known of an argument.
    WithKnownArguments,
    Always,
}

#[derive(Clone, Copy)]
pub struct CalleeSummary {
    pub library: Option<LibraryModel>,
    /// The position of the argument that it frees, by some `malloc` attribute.
    pub frees: Option<u16>,
    /// Its body, if that is the program's own.
    pub body: Option<FunctionId>,
    pub returns: Returns,
    pub inlining: Inlining,
}

pub struct CalleeSummaries<'a> {
    program: Program<'a>,
    summaries: IndexVec<GlobalId, Option<CalleeSummary>>,
    deallocators: FxHashMap<Symbol, u16>,
}

impl<'a> CalleeSummaries<'a> {
    pub fn new(program: Program<'a>) -> Self {
        let globals = &program.unit.globals;
        let named = globals
            .iter()
            .flat_map(|global| &global.rare().deallocators);
        CalleeSummaries {
            program,
            summaries: index_vec![None; globals.len()],
            deallocators: named.map(|named| (named.name, named.pointer)).collect(),
        }
    }

    pub fn summary(&mut self, id: GlobalId) -> CalleeSummary {
        self.summarize(id, 0)
    }

    #[inline]
    fn summarize(&mut self, id: GlobalId, chain: u32) -> CalleeSummary {
        self.summaries[id].unwrap_or_else(|| self.make_summary(id, chain))
    }

    #[inline(never)]
    fn make_summary(&mut self, id: GlobalId, chain: u32) -> CalleeSummary {
        let global = &self.program.unit[id];
        let never_returns = global.flags.contains(GlobalFlags::NO_RETURN);
        let mut callee = CalleeSummary {
            library: self.program.library_function(id),
            frees: self.deallocators.get(&global.name).copied(),
            body: self.program.own_body(id),
            returns: if never_returns {
                Returns::Never
            } else {
                Returns::Always
            },
            inlining: Inlining::Never,
        };
        if chain == MAX_CHAIN {
            return callee;
        }
        // A recursive call finds this much.
        self.summaries[id] = Some(callee);
        if let Some(body) = callee.body.filter(|_| !never_returns) {
            self.read_body(&mut callee, &self.program.unit[body], chain);
            self.summaries[id] = Some(callee);
        }
        callee
    }

    fn read_body(&mut self, callee: &mut CalleeSummary, function: &Function, chain: u32) {
        let unit = self.program.unit;
        let mut manages_memory = false;
        for expr in self.program.exprs_of(function) {
            if ends_the_path(expr.kind) {
                callee.returns = Returns::Sometimes;
            }
            let Some(id) = self.program.called(expr.kind) else {
                continue;
            };
            let inner = self.summarize(id, chain + 1);
            if inner.returns != Returns::Always || inner.library == Some(LibraryModel::Error) {
                callee.returns = Returns::Sometimes;
            }
            manages_memory |= inner.frees.is_some()
                || matches!(
                    inner.library,
                    Some(
                        LibraryModel::Allocate(..)
                            | LibraryModel::Reallocate(_)
                            | LibraryModel::Free
                    )
                );
        }
        if !self.can_complete(function.body, chain) {
            let statements = self.program.stmts_of(function);
            if !statements
                .iter()
                .any(|stmt| matches!(stmt.kind, StmtKind::Return(_) | StmtKind::Break))
            {
                callee.returns = Returns::Never;
                return;
            }
        }

        let global = &unit[function.global];
        let signature = unit
            .types
            .signature(function.ty)
            .expect("a function has a signature");
        let is_plain = function.labels.is_empty()
            && function.flags.is_empty()
            && signature.prototyped
            && !signature.variadic
            && !global
                .flags
                .intersects(GlobalFlags::WEAK | GlobalFlags::OPAQUE);
        // The attributes say more than the body would.
        let is_described = callee.frees.is_some() || !global.rare().deallocators.is_empty();
        let size = function.exprs.len();
        if is_plain && !is_described && size <= SMALL {
            let is_telling = manages_memory || size <= TINY;
            let returns_pointer = unit.types.is_pointer(signature.result);
            let may_give_null = returns_pointer && self.program.follows_null;
            callee.inlining = if is_telling || may_give_null {
                Inlining::Always
            } else {
                Inlining::WithKnownArguments
            };
        }
    }

    /// False if a statement evidently ends in a call that does not return, or in a loop that only a jump can leave.
    fn can_complete(&mut self, stmt: StmtId, chain: u32) -> bool {
        let unit = self.program.unit;
        match unit[stmt].kind {
            StmtKind::Block(list, _) => unit[list]
                .last()
                .is_none_or(|&last| self.can_complete(last, chain)),
            StmtKind::Expr(expr) => match self.program.called(unit[expr].kind) {
                Some(id) => self.summarize(id, chain + 1).returns != Returns::Never,
                None => !ends_the_path(unit[expr].kind),
            },
            StmtKind::For {
                condition: None, ..
            } => false,
            StmtKind::While(condition, _) => {
                limpide_c::constant::truth(unit, condition) != Some(true)
            }
            _ => true,
        }
    }
}

pub fn ends_the_path(kind: ExprKind) -> bool {
    matches!(
        kind,
        ExprKind::Builtin(Builtin::Unreachable | Builtin::Trap | Builtin::LongJump, _)
    )
}
