//! Statements and blocks.

use super::{Keyword, Parse, Parser};
use crate::check::Attributes;
use crate::preprocess::Standard;
use crate::token::TokenKind::*;
use crate::tree::{ExprId, GlobalFlags, ScopeKind, StmtId, StmtKind};
use limpide_source::{Loc, Sources, Warning};
use smallvec::SmallVec;

/// What the next item of a block is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Item {
    Label,
    Declaration,
    Statement,
}

/// What is known of a block while its items are read.
struct Block {
    /// It is a statement expression.
    yields: bool,
    value: Option<ExprId>,
    /// There has been a statement since the last declaration.
    has_statements: bool,
}

impl Parser<'_> {
    /// Reads the items of the block opened at `open`, and stops at its `}`. If it `yields`, returns its value.
    pub(super) fn block_items(&mut self, open: Loc, yields: bool) -> Parse<Option<ExprId>> {
        let local_labels = self.sema.local_label_count();
        let mut block = Block {
            yields,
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

    #[inline]
    fn next_item(&mut self) -> Item {
        match self.keyword {
            Keyword::None if self.is(Identifier) => match self.peek().kind {
                Colon => Item::Label,
                _ if self.sema.typedef(self.token.text).is_some() => Item::Declaration,
                Equal => {
                    self.assigned_name = self.token.at;
                    Item::Statement
                }
                Identifier | Star if self.is_unknown_type() => Item::Declaration,
                _ => Item::Statement,
            },
            Keyword::Case | Keyword::Default => Item::Label,
            keyword if keyword.is_specifier() || keyword == Keyword::StaticAssert => {
                Item::Declaration
            }
            _ => Item::Statement,
        }
    }

    #[cold]
    fn is_unknown_type(&mut self) -> bool {
        let name = self.token.text;
        self.sema.lookup(name).is_none()
            && self.is_used_as_type()
            && !self.sema.resembles_statement_keyword(name)
    }

    fn block_item(&mut self, block: &mut Block) -> Parse<()> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        while self.keyword == Keyword::Extension && self.next_keyword() == Keyword::Extension {
            self.advance();
        }
        if self.keyword == Keyword::Extension && self.declaration_follows() {
            return self.extension(|parser| parser.block_item(block));
        }
        match self.next_item() {
            Item::Label => {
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
            Item::Declaration => {
                if std::mem::take(&mut block.has_statements) {
                    self.late_declaration();
                }
                self.declaration(attributes)
            }
            Item::Statement if self.keyword == Keyword::LocalLabel => self.local_labels(),
            Item::Statement => {
                block.has_statements = true;
                let statement = match self.keyword_statement()? {
                    Some(statement) => statement,
                    None => {
                        let (at, expr) = (self.token.at, self.expression()?);
                        self.semicolon()?;
                        if block.yields && self.is(RightBrace) {
                            block.value = Some(expr);
                            return Ok(());
                        }
                        self.sema.expression_statement(expr, at)
                    }
                };
                self.sema.statements.push(statement);
                Ok(())
            }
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
    fn labels(&mut self, mut attributes: Attributes) -> Parse<()> {
        let mut run = None;
        while self.next_item() == Item::Label {
            let (keyword, name, at) = (self.keyword, self.token.text, self.advance());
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
                run = None;
            } else {
                run = self.sema.case(bounds, run, at);
            }
        }
        Ok(())
    }

    /// A statement that another one controls.
    fn substatement(&mut self) -> Parse<StmtId> {
        self.descend()?;
        let (at, first) = (self.token.at, self.sema.statements.len());
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        if self.next_item() == Item::Label {
            self.labels(attributes)?;
            self.attributes(&mut Attributes::default())?;
        }
        if self.next_item() == Item::Declaration {
            return Err(self.fail(
                self.token.at,
                "a declaration is not a statement: put it in braces",
            ));
        }
        let mut statement = match self.keyword_statement()? {
            Some(statement) => statement,
            None => {
                let (at, expr) = (self.token.at, self.expression()?);
                self.semicolon()?;
                self.sema.expression_statement(expr, at)
            }
        };
        if self.sema.statements.len() > first {
            self.sema.statements.push(statement);
            statement = self.sema.block(first, at);
        }
        self.depths.nesting -= 1;
        Ok(statement)
    }

    /// Any statement but an expression, for which it returns `None`.
    #[inline]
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
                let (at, kind) = (self.token.at, self.simple_statement()?);
                self.semicolon()?;
                self.sema.statement(kind, at)
            }
            (Keyword::Else, _) => {
                return Err(self.fail(self.token.at, "this 'else' follows no 'if'"));
            }
            _ => return Ok(None),
        }))
    }

    fn compound_statement(&mut self) -> Parse<StmtId> {
        let (open, first) = (self.advance(), self.sema.statements.len());
        self.sema.open_scope(ScopeKind::Block, open);
        self.sema.scope();
        self.block_items(open, false)?;
        let block = self.sema.block(first, open);
        self.sema.close_scope(self.token.at);
        self.advance();
        Ok(block)
    }

    /// A statement that ends with a `;`, up to that.
    fn simple_statement(&mut self) -> Parse<StmtKind> {
        if self.is(Semicolon) {
            return Ok(StmtKind::Empty);
        }
        let (keyword, at) = (self.keyword, self.advance());
        Ok(match keyword {
            Keyword::Asm => self.asm_statement()?,
            Keyword::Return => {
                let value = if self.is(Semicolon) {
                    None
                } else {
                    Some(self.expression()?)
                };
                self.sema.return_statement(value, at)
            }
            Keyword::Goto if self.eat(Star) => self
                .expression()
                .map(|target| self.sema.computed_goto(target, at))?,
            Keyword::Goto => self
                .name("a label")
                .map(|(name, at)| StmtKind::Goto(self.sema.jump_target(name, at)))?,
            Keyword::Break if self.depths.loops > 0 || self.sema.in_switch() => StmtKind::Break,
            Keyword::Continue if self.depths.loops > 0 => StmtKind::Continue,
            _ => {
                let what = if keyword == Keyword::Break {
                    "'break' is not inside a loop or 'switch'"
                } else {
                    "'continue' is not inside a loop"
                };
                self.sema.error(at, what);
                StmtKind::Empty
            }
        })
    }

    fn open_statement_scope(&mut self, at: Loc) {
        if self.sema.since(Standard::C99) {
            self.sema.open_scope(ScopeKind::Block, at);
        }
    }

    /// '(' expression ')'
    #[inline]
    fn header_expression(&mut self) -> Parse<ExprId> {
        let at = self.token.at;
        self.header(Self::expression)
            .map(|expr| expr.unwrap_or_else(|| self.sema.wrong(at)))
    }

    fn condition(&mut self) -> Parse<ExprId> {
        self.header_expression()
            .map(|expr| self.sema.test(expr, "a condition must be a scalar"))
    }

    /// 'if' condition statement ('else' statement)?, where a chain of `else if` takes no recursion.
    fn if_statement(&mut self) -> Parse<StmtId> {
        let depth = self.sema.scope_depth();
        let mut arms = SmallVec::<[(Loc, ExprId, StmtId); 4]>::new();
        let mut otherwise = loop {
            let at = self.advance();
            self.open_statement_scope(at);
            let condition = self.condition()?;
            let (is_dead, is_empty) = (self.sema.is_false(condition), self.has_empty_body());
            arms.push((
                at,
                condition,
                self.unless_dead(is_dead, Self::substatement)?,
            ));
            if !self.eat_keyword(Keyword::Else) {
                if is_empty {
                    self.sema.warn(
                        Warning::EmptyBody,
                        self.previous.at,
                        "this ';' is the whole body of the 'if'",
                    );
                }
                break None;
            }
            if self.keyword != Keyword::If {
                break Some(self.substatement()?);
            }
        };
        while let Some((at, condition, then)) = arms.pop() {
            otherwise = Some(
                self.sema
                    .statement(StmtKind::If(condition, then, otherwise), at),
            );
        }
        self.sema.close_scopes_to(depth, self.previous.at);
        Ok(otherwise.expect("there is an arm"))
    }

    /// Whether a `;` directly follows the `)` of a header, rather than a macro that expands to nothing.
    fn has_empty_body(&self) -> bool {
        self.is(Semicolon)
            && !Sources::is_from_macro(self.token.at)
            && self.token.at.0.wrapping_sub(self.previous.at.0) <= 2
    }

    fn loop_body(&mut self) -> Parse<StmtId> {
        self.depths.loops += 1;
        let body = self.substatement();
        self.depths.loops -= 1;
        body
    }

    fn loop_or_switch(&mut self) -> Parse<StmtId> {
        let (keyword, at) = (self.keyword, self.advance());
        let (depth, first) = (self.sema.scope_depth(), self.sema.statements.len());
        self.open_statement_scope(at);
        let kind = match keyword {
            Keyword::While => StmtKind::While(self.condition()?, self.loop_body()?),
            Keyword::Do => {
                let body = self.loop_body()?;
                if !self.eat_keyword(Keyword::While) {
                    return Err(self.expected("the 'while' of a 'do'"));
                }
                let condition = self.condition()?;
                self.semicolon()?;
                StmtKind::DoWhile(body, condition)
            }
            Keyword::For => {
                let (condition, step) = self.header(Self::for_clauses)?.unwrap_or_default();
                StmtKind::For {
                    condition,
                    step,
                    body: self.loop_body()?,
                }
            }
            _ => {
                let value = self.header_expression()?;
                self.sema.begin_switch(value);
                let body = self.substatement();
                let placeholder = self.sema.statement(StmtKind::Empty, at);
                let switch = self
                    .sema
                    .finish_switch(*body.as_ref().unwrap_or(&placeholder));
                body.map(|_| switch)?
            }
        };
        let mut statement = self.sema.statement(kind, at);
        if self.sema.statements.len() > first {
            self.sema.statements.push(statement);
            statement = self.sema.block(first, at);
        }
        self.sema.close_scopes_to(depth, self.previous.at);
        Ok(statement)
    }

    /// (declaration | expression? ';') expression? ';' expression?
    fn for_clauses(&mut self) -> Parse<(Option<ExprId>, Option<ExprId>)> {
        let at = self.token.at;
        if self.keyword == Keyword::Extension && self.declaration_follows() {
            self.extension(|parser| parser.declaration(Attributes::default()))?;
        } else if self.next_item() == Item::Declaration || self.starts_attributes() {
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
            self.declaration(Attributes::default())?;
        } else {
            if !self.is(Semicolon) {
                let statement = self
                    .expression()
                    .map(|expr| self.sema.expression_statement(expr, at))?;
                self.sema.statements.push(statement);
            }
            self.expect(Semicolon)?;
        }
        let condition = if self.is(Semicolon) {
            None
        } else {
            Some(self.expression()?)
        };
        let condition =
            condition.map(|condition| self.sema.test(condition, "a condition must be a scalar"));
        self.expect(Semicolon)?;
        let step = if self.is(RightParen) {
            None
        } else {
            Some(self.expression()?)
        };
        Ok((condition, step.map(|step| self.sema.discard(step))))
    }
}
