//! Noting where statements begin, for coverage.

use super::Lowering;
use crate::tree::{Function, GlobalFlags, Stmt, StmtKind};
use limpide_ir::{SourceOutline, StatementStart};
use limpide_source::Loc;

impl Lowering<'_> {
    /// Notes a statement that does something itself. One that holds others is counted by its condition.
    #[cold]
    pub(super) fn outline_statement(&mut self, stmt: &Stmt) {
        use StmtKind::*;
        match stmt.kind {
            Expr(_) | DeclareValue(..) | DeclareList(..) | Asm(_) => self.outline(stmt.at),
            Goto(_) | ComputedGoto(_) | Break | Continue | Return(_) => self.outline(stmt.at),
            _ => {}
        }
    }

    #[inline]
    pub(super) fn outline(&mut self, at: Loc) {
        // A body that is expanded in place counts as the line of its call.
        if self.options.outlines
            && !self.expansions.is_active()
            && let Some(block) = self.code.current()
        {
            let after = self.code.func.last(block);
            self.statements.push(StatementStart { block, after, at });
        }
    }

    pub(super) fn finish_outline(&mut self, function: &Function) {
        let statements = std::mem::take(&mut self.statements);
        let flags = self.unit[function.global].flags;
        if self.options.outlines && !flags.contains(GlobalFlags::UNCOUNTED) {
            self.symbols.module.outlines.push(SourceOutline {
                function: self.code.func.global,
                end: function.end,
                statements,
            });
        }
    }
}
