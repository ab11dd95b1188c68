//! Statements and blocks, by recursive descent: a function for each rule, chosen by the first token.
//!
//! Only a name needs more than that. `a: ...` is a label, and `a * b;` is a declaration if `a` is a typedef, so
//! `next_item` looks at the second token and asks the checker's scopes.

use super::layout::Guard;
use super::{Keyword, Parse, Parser};
use crate::check::{AttributeMarks, Attributes};
use crate::preprocess::Standard;
use crate::token::TokenKind::{self, *};
use crate::tree::{ExprId, GlobalFlags, ScopeKind, StmtId, StmtKind};
use limpide_source::{Loc, Warning};
use smallvec::SmallVec;

/// What the next item of a block is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BlockItem {
    Label,
    Declaration,
    Statement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockKind {
    Plain,
    /// GNU's `({ ... })`, whose last statement gives its value.
    StatementExpression,
}

/// One `if` of a chain of `else if`.
struct IfArm {
    at: Loc,
    condition: ExprId,
    then: StmtId,
}

/// The second and third clause of a `for`.
#[derive(Default)]
struct ForClauses {
    condition: Option<ExprId>,
    step: Option<ExprId>,
}

/// What is known of a block while its items are read.
struct OpenBlock {
    kind: BlockKind,
    value: Option<ExprId>,
    /// There has been a statement since the last declaration.
    has_statements: bool,
}

impl Parser<'_> {
    /// Reads the items of the block opened at `open`, and stops at its `}`. Returns its value, if it has one.
    pub(super) fn block_items(&mut self, open: Loc, kind: BlockKind) -> Parse<Option<ExprId>> {
        let local_labels = self.sema.local_label_count();
        let mut block = OpenBlock {
            kind,
            value: None,
            has_statements: false,
        };
        while !self.is(RightBrace) {
            if self.is(End) {
                return Err(self.missing(RightBrace, open));
            }
            self.recovering(|parser| parser.block_item(&mut block))?;
        }
        self.sema.close_local_labels(local_labels);
        Ok(block.value)
    }

    #[inline(always)]
    fn next_item(&mut self) -> BlockItem {
        match self.keyword {
            Keyword::None if self.is(Identifier) => match self.peek().kind {
                Colon => BlockItem::Label,
                _ if self.sema.typedef(self.token.text).is_some() => BlockItem::Declaration,
                Identifier | Star if self.is_unknown_type() => BlockItem::Declaration,
                _ => BlockItem::Statement,
            },
            Keyword::Case | Keyword::Default => BlockItem::Label,
            keyword if keyword.is_specifier() || keyword == Keyword::StaticAssert => {
                BlockItem::Declaration
            }
            _ => BlockItem::Statement,
        }
    }

    #[cold]
    fn is_unknown_type(&mut self) -> bool {
        let name = self.token.text;
        self.sema.lookup(name).is_none()
            && self.is_used_as_type()
            && !self.sema.resembles_statement_keyword(name)
    }

    fn block_item(&mut self, block: &mut OpenBlock) -> Parse<()> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        while self.keyword == Keyword::Extension && self.next_keyword() == Keyword::Extension {
            self.advance();
        }
        if self.keyword == Keyword::Extension && self.declaration_follows() {
            return self.extension(|parser| parser.block_item(block));
        }
        match self.next_item() {
            BlockItem::Label => {
                self.labels(attributes)?;
                if self.is(RightBrace) || self.keyword.is_type() {
                    self.sema.feature(
                        Standard::C23,
                        self.token.at,
                        "a label that no statement follows",
                    );
                }
                Ok(())
            }
            BlockItem::Declaration => {
                if block.has_statements {
                    self.late_declaration();
                }
                block.has_statements = false;
                self.declaration(attributes)
            }
            BlockItem::Statement if self.keyword == Keyword::LocalLabel => self.local_labels(),
            BlockItem::Statement => {
                block.has_statements = true;
                self.note_fallthrough(&attributes);
                let statement = match self.keyword_statement()? {
                    Some(statement) => statement,
                    None => {
                        let at = self.token.at;
                        let first = self.token;
                        let expr = self.effect()?;
                        self.semicolon()?;
                        if block.kind == BlockKind::StatementExpression && self.is(RightBrace) {
                            if first.kind == Identifier {
                                self.sema.settle_first_name(first.text, None);
                            }
                            block.value = Some(expr);
                            return Ok(());
                        }
                        self.sema.expression_statement(expr, at)
                    }
                };
                self.sema.statements.push(statement);
                if attributes.marks.contains(AttributeMarks::FALLTHROUGH) {
                    self.check_after_fallthrough(statement);
                }
                Ok(())
            }
        }
    }

    /// An expression whose value is dropped, so that the name it starts with may only be assigned to.
    #[inline(always)]
    fn effect(&mut self) -> Parse<ExprId> {
        let may_assign = self.sema.tracks_reads()
            && self.is_name()
            && matches!(self.peek().kind, Equal | Dot | LeftBracket);
        if !may_assign {
            return self.expression();
        }
        let name = self.token.text;
        self.assigned_name = self.token.at;
        let expr = self.expression()?;
        self.sema.settle_first_name(name, Some(expr));
        Ok(expr)
    }

    /// `attributes` stand before the statement that comes next.
    #[inline]
    fn note_fallthrough(&mut self, attributes: &Attributes) {
        if attributes.marks.contains(AttributeMarks::FALLTHROUGH) {
            self.sema.announce_fallthrough();
        }
    }

    #[cold]
    fn check_after_fallthrough(&mut self, statement: StmtId) {
        let may_lead_to_case = matches!(self.token.kind, LeftBrace | RightBrace | Semicolon)
            || self.keyword == Keyword::Do
            || self.next_item() == BlockItem::Label;
        if !may_lead_to_case || !self.sema.in_switch() {
            let message = "the attribute 'fallthrough' does not stand before a case";
            self.sema
                .warn(Warning::Attributes, self.sema.unit[statement].at, message);
        }
    }

    fn declaration_follows(&mut self) -> bool {
        self.type_follows() || self.next_keyword() == Keyword::StaticAssert
    }

    fn late_declaration(&mut self) {
        self.sema.feature(
            Standard::C99,
            self.token.at,
            "a declaration after a statement",
        );
        if self.sema.warns(Warning::DeclarationAfterStatement) {
            self.sema.warn(
                Warning::DeclarationAfterStatement,
                self.token.at,
                "a declaration follows a statement",
            );
        }
    }

    /// '__label__' name (',' name)* ';'
    #[inline(never)]
    fn local_labels(&mut self) -> Parse<()> {
        let at = self.advance();
        self.sema.extension(at, "'__label__'");
        loop {
            let (name, at) = self.name("a label")?;
            self.sema.declare_local_label(name, at);
            if !self.eat(Comma) {
                return self.semicolon();
            }
        }
    }

    /// (name ':' attributes | 'case' constant ('...' constant)? ':' | 'default' ':')+
    #[inline(never)]
    fn labels(&mut self, mut attributes: Attributes) -> Parse<()> {
        // Cases that follow each other share one label.
        let mut run = None;
        while self.next_item() == BlockItem::Label {
            let keyword = self.keyword;
            let name = self.token.text;
            let at = self.advance();
            let bounds = if keyword == Keyword::Case {
                Some(self.constant_range("ranges in 'case'")?)
            } else {
                None
            };
            self.expect(Colon)?;
            if keyword == Keyword::None {
                while self.keyword == Keyword::Attribute {
                    self.attribute_list(&mut attributes)?;
                }
                self.sema.define_label(
                    name,
                    attributes.flags.contains(GlobalFlags::MAYBE_UNUSED),
                    at,
                );
                self.note_fallthrough(&attributes);
                run = None;
            } else {
                run = self.sema.case(bounds, run, at);
            }
        }
        Ok(())
    }

    /// A statement that another one controls.
    fn substatement(&mut self, guard: Guard) -> Parse<StmtId> {
        self.descend()?;
        let start = self.token;
        let start_call = self.sema.pp.current_call();
        let first = self.sema.statements.len();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        if self.next_item() == BlockItem::Label {
            self.labels(std::mem::take(&mut attributes))?;
            self.attributes(&mut attributes)?;
        }
        self.note_fallthrough(&attributes);
        if self.next_item() == BlockItem::Declaration {
            return Err(self.fail(
                self.token.at,
                "a declaration is not a statement: put it in braces",
            ));
        }
        let statement = match self.keyword_statement()? {
            Some(statement) => statement,
            None => {
                let at = self.token.at;
                let expr = self.effect()?;
                self.semicolon()?;
                self.sema.expression_statement(expr, at)
            }
        };
        if start.kind != LeftBrace {
            self.check_layout(guard, start, start_call);
        }
        let statement = self.with_leading(first, statement, start.at);
        self.depths.nesting -= 1;
        Ok(statement)
    }

    /// Puts `statement` in a block with those from index `first` on, such as its labels, if there are any.
    #[inline]
    fn with_leading(&mut self, first: usize, statement: StmtId, at: Loc) -> StmtId {
        if self.sema.statements.len() <= first {
            return statement;
        }
        self.sema.statements.push(statement);
        self.sema.block(first, at)
    }

    /// Any statement but an expression, for which it returns `None`.
    #[inline(always)]
    fn keyword_statement(&mut self) -> Parse<Option<StmtId>> {
        Ok(Some(match (self.keyword, self.token.kind) {
            (_, LeftBrace) => self.nested(Self::compound_statement)?,
            (Keyword::If, _) => self.if_statement()?,
            (Keyword::While | Keyword::Do | Keyword::For | Keyword::Switch, _) => {
                self.loop_or_switch()?
            }
            (
                Keyword::Goto | Keyword::Break | Keyword::Continue | Keyword::Return | Keyword::Asm,
                _,
            )
            | (_, Semicolon) => {
                let at = self.token.at;
                let kind = self.simple_statement()?;
                self.semicolon()?;
                self.sema.statement(kind, at)
            }
            (Keyword::Else, _) => {
                return Err(self.fail(self.token.at, "this 'else' follows no 'if'"));
            }
            _ => return Ok(None),
        }))
    }

    /// '{' (label | declaration | statement)* '}'
    #[inline(never)]
    fn compound_statement(&mut self) -> Parse<StmtId> {
        let open = self.advance();
        let first = self.sema.statements.len();
        self.sema.open_scope(ScopeKind::Block, open);
        self.sema.scope();
        self.block_items(open, BlockKind::Plain)?;
        let block = self.sema.block(first, open);
        self.sema.close_scope(self.token.at);
        self.advance();
        Ok(block)
    }

    /// A statement that ends with a `;`, up to that.
    #[inline(never)]
    fn simple_statement(&mut self) -> Parse<StmtKind> {
        if self.is(Semicolon) {
            return Ok(StmtKind::Empty);
        }
        let keyword = self.keyword;
        let at = self.advance();
        Ok(match keyword {
            Keyword::Asm => self.asm_statement()?,
            Keyword::Return => {
                let value = self.optional_expression(Semicolon)?;
                self.sema.return_statement(value, at)
            }
            Keyword::Goto if self.is(Star) => {
                self.advance();
                let target = self.expression()?;
                self.sema.computed_goto(target, at)
            }
            Keyword::Goto => {
                let (name, name_at) = self.name("a label")?;
                StmtKind::Goto(self.sema.goto_target(name, name_at))
            }
            Keyword::Break if self.depths.loops > 0 || self.sema.in_switch() => StmtKind::Break,
            Keyword::Break => {
                self.sema
                    .error(at, "'break' is not inside a loop or 'switch'");
                StmtKind::Empty
            }
            Keyword::Continue if self.depths.loops > 0 => StmtKind::Continue,
            Keyword::Continue => {
                self.sema.error(at, "'continue' is not inside a loop");
                StmtKind::Empty
            }
            _ => unreachable!("no other keyword starts a simple statement"),
        })
    }

    /// An expression, unless the token `end` comes first.
    fn optional_expression(&mut self, end: TokenKind) -> Parse<Option<ExprId>> {
        if self.is(end) {
            return Ok(None);
        }
        Ok(Some(self.expression()?))
    }

    /// Since C99, an `if`, a `switch` and a loop are scopes of their own.
    fn open_statement_scope(&mut self, at: Loc) {
        if self.sema.since(Standard::C99) {
            self.sema.open_scope(ScopeKind::Block, at);
        }
    }

    /// '(' expression ')'
    #[inline]
    fn header_expression(&mut self) -> Parse<ExprId> {
        let at = self.token.at;
        let expr = self.header(Self::expression)?;
        let expr = expr.unwrap_or_else(|| self.sema.wrong(at));
        self.sema.lint_full_expression(expr);
        Ok(expr)
    }

    fn condition(&mut self) -> Parse<ExprId> {
        let expr = self.header_expression()?;
        Ok(self.sema.test(expr, "a condition must be a scalar"))
    }

    /// 'if' condition statement ('else' statement)?, where a chain of `else if` takes no recursion.
    #[inline(never)]
    fn if_statement(&mut self) -> Parse<StmtId> {
        let depth = self.sema.scope_depth();
        let mut arms = SmallVec::<[IfArm; 4]>::new();
        let mut lead = self.token.at;
        let mut otherwise = loop {
            let at = self.advance();
            let guard = Guard {
                keyword: Keyword::If,
                at,
                lead,
            };
            self.open_statement_scope(at);
            let condition = self.condition()?;
            let earlier = arms.iter().rev().map(|arm| arm.condition);
            self.sema.lint_repeated_condition(condition, earlier);
            let is_dead = self.sema.is_false(condition);
            let body = self.token;
            self.end_of_else = Loc::NONE;
            let then = self.unless_dead(is_dead, |parser| parser.substatement(guard))?;
            arms.push(IfArm {
                at,
                condition,
                then,
            });
            if self.keyword != Keyword::Else {
                self.check_empty_body(guard, body);
                self.check_dangling_else(guard);
                break None;
            }
            lead = self.advance();
            if self.keyword != Keyword::If {
                let guard = Guard::new(Keyword::Else, lead);
                self.check_empty_body(guard, self.token);
                break Some(self.substatement(guard)?);
            }
        };
        let has_else = otherwise.is_some() || arms.len() > 1;
        self.end_of_else = if has_else {
            self.previous.at
        } else {
            Loc::NONE
        };
        // Each `if` is the `else` part of the one before it.
        while let Some(arm) = arms.pop() {
            self.sema.lint_branches(arm.then, otherwise, arm.at);
            let kind = StmtKind::If(arm.condition, arm.then, otherwise);
            otherwise = Some(self.sema.statement(kind, arm.at));
        }
        self.sema.close_scopes_to(depth, self.previous.at);
        Ok(otherwise.expect("there is an arm"))
    }

    fn loop_body(&mut self, guard: Guard) -> Parse<StmtId> {
        self.depths.loops += 1;
        let body = self.substatement(guard);
        self.depths.loops -= 1;
        body
    }

    #[inline(never)]
    fn loop_or_switch(&mut self) -> Parse<StmtId> {
        let keyword = self.keyword;
        let at = self.advance();
        let depth = self.sema.scope_depth();
        let first = self.sema.statements.len();
        self.open_statement_scope(at);
        let guard = Guard::new(keyword, at);
        let kind = match keyword {
            Keyword::While => self.while_statement(guard)?,
            Keyword::Do => self.do_statement(guard)?,
            Keyword::For => self.for_statement(guard)?,
            Keyword::Switch => self.switch_statement(guard)?,
            _ => unreachable!("no other keyword starts a loop or a switch"),
        };
        let statement = self.sema.statement(kind, at);
        let statement = self.with_leading(first, statement, at);
        self.sema.close_scopes_to(depth, self.previous.at);
        Ok(statement)
    }

    /// 'while' condition statement
    fn while_statement(&mut self, guard: Guard) -> Parse<StmtKind> {
        let condition = self.condition()?;
        let body = self.loop_body(guard)?;
        Ok(StmtKind::While(condition, body))
    }

    /// 'do' statement 'while' condition ';'
    fn do_statement(&mut self, guard: Guard) -> Parse<StmtKind> {
        self.check_empty_body(guard, self.token);
        let body = self.loop_body(guard)?;
        if !self.eat_keyword(Keyword::While) {
            return Err(self.expected("the 'while' of a 'do'"));
        }
        let condition = self.condition()?;
        self.semicolon()?;
        Ok(StmtKind::DoWhile(body, condition))
    }

    /// 'for' '(' for-clauses ')' statement
    fn for_statement(&mut self, guard: Guard) -> Parse<StmtKind> {
        let ForClauses { condition, step } = self.header(Self::for_clauses)?.unwrap_or_default();
        let body = self.loop_body(guard)?;
        Ok(StmtKind::For {
            condition,
            step,
            body,
        })
    }

    /// 'switch' '(' expression ')' statement
    fn switch_statement(&mut self, guard: Guard) -> Parse<StmtKind> {
        let value = self.header_expression()?;
        self.sema.begin_switch(value, guard.at);
        match self.substatement(guard) {
            Ok(body) => Ok(self.sema.finish_switch(body)),
            Err(stop) => {
                // The checker must close the switch even after a syntax error.
                let placeholder = self.sema.statement(StmtKind::Empty, guard.at);
                self.sema.finish_switch(placeholder);
                Err(stop)
            }
        }
    }

    /// (declaration | expression? ';') expression? ';' expression?
    fn for_clauses(&mut self) -> Parse<ForClauses> {
        let at = self.token.at;
        if self.keyword == Keyword::Extension && self.declaration_follows() {
            self.extension(|parser| parser.declaration(Attributes::default()))?;
        } else if self.next_item() == BlockItem::Declaration || self.starts_attributes() {
            if !self.sema.since(Standard::C99) {
                self.sema
                    .error(at, "a 'for' cannot declare a variable before C99");
            }
            if matches!(
                self.keyword,
                Keyword::Static | Keyword::Extern | Keyword::Typedef
            ) && !self.sema.since(Standard::C23)
            {
                self.sema.error(
                    at,
                    "a 'for' can only declare automatic variables before C23",
                );
            }
            let mark = self.sema.arena_mark();
            self.declaration(Attributes::default())?;
            self.sema.check_loop_declaration(mark);
        } else {
            if !self.is(Semicolon) {
                let expr = self.effect()?;
                let statement = self.sema.expression_statement(expr, at);
                self.sema.statements.push(statement);
            }
            self.expect(Semicolon)?;
        }
        let mut clauses = ForClauses::default();
        if let Some(condition) = self.optional_expression(Semicolon)? {
            self.sema.lint_full_expression(condition);
            clauses.condition = Some(self.sema.test(condition, "a condition must be a scalar"));
        }
        self.expect(Semicolon)?;
        if let Some(step) = self.optional_expression(RightParen)? {
            clauses.step = Some(self.sema.discard(step));
        }
        Ok(clauses)
    }
}
