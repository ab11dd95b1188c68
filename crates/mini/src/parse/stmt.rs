//! Statements, declarations and functions.

use super::{Outcome, Parser, error};
use crate::ast::{
    ExprKind, Function, Jump, Loop, LoopKind, Scalar, Stmt, StmtId, StmtKind, Type, Variable,
    VariableId,
};
use crate::token::TokenKind;
use limpide_source::Loc;

impl Parser<'_> {
    fn push_stmt(&mut self, kind: StmtKind, at: Loc) -> StmtId {
        self.tree.stmts.push(Stmt { kind, at })
    }

    /// All up to a `}` or the end.
    pub(super) fn items(&mut self) -> Vec<StmtId> {
        let mut items = Vec::new();
        while !matches!(self.kind(), TokenKind::RightBrace | TokenKind::End) {
            let start = self.position;
            let earlier_errors = self.errors.len();
            if let Err(error) = self.item(&mut items) {
                self.report(*error);
                self.recover(start);
            }
            self.advise_keyword(start, earlier_errors);
        }
        items
    }

    fn at_declaration(&self) -> bool {
        let starts_with_type = matches!(self.kind(), TokenKind::Type(_) | TokenKind::Void);
        starts_with_type && self.ahead(1).kind != TokenKind::LeftParen
    }

    /// item → function | declaration ";" | statement
    fn item(&mut self, items: &mut Vec<StmtId>) -> Outcome<()> {
        if !self.at_declaration() {
            items.push(self.statement()?);
        } else if self.ahead(2).kind == TokenKind::LeftParen {
            items.push(self.nested("function", Self::function)?);
        } else {
            items.extend(self.declaration()?);
            self.semicolon()?;
        }
        Ok(())
    }

    /// The last `;` of a file is optional.
    fn semicolon(&mut self) -> Outcome<()> {
        use TokenKind::*;
        let next = self.ahead(0);
        let end = self.previous_end();
        if next.kind == End || self.eat(Semicolon) {
            return Ok(());
        }
        self.reject_operator_word()?;
        if matches!(next.kind, RightParen | RightBracket) {
            let error = error(next.at, format!("this '{}' closes nothing", next.lexeme()));
            return Err(error.fix("remove it", next.at, next.end(), "").into());
        }
        if !matches!(
            next.kind,
            Name | Type(_)
                | Void
                | If
                | Else
                | While
                | For
                | Do
                | Break
                | Continue
                | Return
                | RightBrace
        ) {
            return Err(self.expected("';' or an operator").into());
        }
        self.report(
            error(end, format!("expected ';' before '{}'", next.lexeme())).fix(
                "insert ';'",
                end,
                end,
                ";",
            ),
        );
        Ok(())
    }

    fn scalar(&mut self) -> Outcome<Scalar> {
        let TokenKind::Type(scalar) = self.kind() else {
            return Err(self
                .expected("the type of a variable")
                .help("the types are int, real, bool and string")
                .into());
        };
        self.advance();
        Ok(scalar)
    }

    /// declarator → ID ["[" INT "]"]
    fn declarator(&mut self, scalar: Scalar, by_ref: bool) -> Outcome<VariableId> {
        self.rule("declarator", |parser| {
            let (name, at) = parser.name()?;
            let mut ty = Type::Scalar(scalar);
            if parser.eat(TokenKind::LeftBracket) {
                let length = parser
                    .ahead(0)
                    .lexeme()
                    .parse()
                    .ok()
                    .filter(|&length| length > 0);
                ty = Type::Array(
                    scalar,
                    length
                        .ok_or_else(|| parser.expected("the array's length, a positive number"))?,
                );
                parser.advance();
                parser.expect(TokenKind::RightBracket)?;
                if parser.kind() == TokenKind::LeftBracket {
                    let error = error(parser.ahead(0).at, "an array has one dimension");
                    return Err(error
                        .help("put the rows end to end, and index as in 'a[i * width + j]'")
                        .into());
                }
            }
            Ok(parser.tree.variables.push(Variable {
                name,
                at,
                ty,
                by_ref,
            }))
        })
    }

    /// declaration → TYPE declarator ["=" expression] {"," declarator ["=" expression]}
    fn declaration(&mut self) -> Outcome<Vec<StmtId>> {
        self.rule("declaration", |parser| {
            let scalar = parser.scalar()?;
            let mut declared = Vec::new();
            while declared.is_empty() || parser.eat(TokenKind::Comma) {
                let variable = parser.declarator(scalar, false)?;
                let value = parser
                    .eat(TokenKind::Assign)
                    .then(|| parser.expression())
                    .transpose()?;
                declared.push(parser.push_stmt(
                    StmtKind::Declare(variable, value),
                    parser.tree.variables[variable].at,
                ));
            }
            Ok(declared)
        })
    }

    /// function → (TYPE | "void") ID "(" [parameter {"," parameter}] ")" block
    /// parameter → ["ref"] TYPE declarator
    fn function(&mut self) -> Outcome<StmtId> {
        let result = if self.eat(TokenKind::Void) {
            Type::Void
        } else {
            Type::Scalar(self.scalar()?)
        };
        let (name, at) = self.name()?;
        self.expect(TokenKind::LeftParen)?;
        let params = self.closed_list(|parser| {
            parser.rule("parameter", |parser| {
                let by_ref = parser.eat(TokenKind::Ref);
                let scalar = parser.scalar()?;
                parser.declarator(scalar, by_ref)
            })
        })?;
        if self.kind() == TokenKind::Semicolon {
            let advice = "Mini needs no prototypes: the functions of one scope may call each other in any order";
            return Err(self.expected("the function's body").help(advice).into());
        }
        let id = self.tree.functions.push(Function {
            name,
            at,
            end: at,
            result,
            params,
            body: Vec::new(),
        });
        self.tree.functions[id].body = self.block()?;
        self.tree.functions[id].end = self.tokens[self.position - 1].at;
        Ok(self.push_stmt(StmtKind::Define(id), at))
    }

    /// block → "{" item* "}"
    fn block(&mut self) -> Outcome<Vec<StmtId>> {
        self.rule("block", |parser| {
            let open = parser.expect(TokenKind::LeftBrace)?;
            let items = parser.items();
            parser
                .expect(TokenKind::RightBrace)
                .map_err(|error| error.note(open.at, "the block starts here"))?;
            Ok(items)
        })
    }

    fn statement(&mut self) -> Outcome<StmtId> {
        let at = self.ahead(0).at;
        self.nested("statement", Self::statement_kind)
            .map(|kind| self.push_stmt(kind, at))
    }

    /// statement → block | ";" | simple ";" | "if" "(" expression ")" statement ["else" statement] | loop
    ///           | "break" ";" | "continue" ";" | "return" [expression] ";"
    fn statement_kind(&mut self) -> Outcome<StmtKind> {
        use TokenKind::*;
        let kind = match self.kind() {
            LeftBrace => return self.block().map(StmtKind::Block),
            While | Do | For => return self.repetition().map(StmtKind::Loop),
            If => {
                self.advance();
                let test = self.parenthesized()?;
                let then = self.statement()?;
                return Ok(StmtKind::If(
                    test,
                    then,
                    self.eat(Else).then(|| self.statement()).transpose()?,
                ));
            }
            Semicolon => StmtKind::Block(Vec::new()),
            Break | Continue => StmtKind::Jump(if self.advance().kind == Break {
                Jump::Break
            } else {
                Jump::Continue
            }),
            Return => {
                self.advance();
                StmtKind::Return(
                    (!matches!(self.kind(), Semicolon | End))
                        .then(|| self.expression())
                        .transpose()?,
                )
            }
            Else => return Err(error(self.ahead(0).at, "this 'else' follows no 'if'").into()),
            _ if self.at_declaration() => {
                return Err(
                    error(self.ahead(0).at, "a declaration cannot stand alone here")
                        .help("put it in a block")
                        .into(),
                );
            }
            Name if self.ahead(1).kind == Name
                && matches!(self.ahead(2).kind, Assign | Semicolon | LeftParen) =>
            {
                let error = error(
                    self.ahead(0).at,
                    format!("'{}' is not a type", self.ahead(0).lexeme()),
                );
                return Err(error
                    .help("the types are int, real, bool and string")
                    .into());
            }
            _ => self.rule("simple", Self::simple)?,
        };
        self.semicolon().map(|()| kind)
    }

    /// simple → expression ["=" expression]
    fn simple(&mut self) -> Outcome<StmtKind> {
        let left = self.expression()?;
        if !self.eat(TokenKind::Assign) {
            return Ok(StmtKind::Evaluate(left));
        }
        let target = &self.tree.exprs[left];
        if !matches!(target.kind, ExprKind::Name(_) | ExprKind::Index(..)) {
            return Err(error(
                target.start,
                "only a variable or an element can be assigned",
            )
            .until(target.end)
            .into());
        }
        Ok(StmtKind::Assign(left, self.expression()?))
    }

    fn simple_before(&mut self, end: TokenKind) -> Outcome<Option<StmtId>> {
        let at = self.ahead(0).at;
        (self.kind() != end)
            .then(|| {
                self.rule("simple", Self::simple)
                    .map(|kind| self.push_stmt(kind, at))
            })
            .transpose()
    }

    /// loop → "while" "(" expression ")" statement | "do" statement "while" "(" expression ")" ";"
    ///      | "for" "(" [declaration | simple] ";" [expression] ";" [simple] ")" statement
    fn repetition(&mut self) -> Outcome<Loop> {
        use TokenKind::*;
        let plain = |kind, test, body| Loop {
            kind,
            start: Vec::new(),
            test: Some(test),
            step: None,
            body,
        };
        match self.advance().kind {
            While => Ok(plain(
                LoopKind::While,
                self.parenthesized()?,
                self.statement()?,
            )),
            Do => {
                let body = self.statement()?;
                self.expect(While)?;
                let test = self.parenthesized()?;
                self.semicolon()
                    .map(|()| plain(LoopKind::DoWhile, test, body))
            }
            _ => {
                self.expect(LeftParen)?;
                let start = if self.at_declaration() {
                    self.declaration()?
                } else {
                    Vec::from_iter(self.simple_before(Semicolon)?)
                };
                self.expect(Semicolon)?;
                let test = (self.kind() != Semicolon)
                    .then(|| self.expression())
                    .transpose()?;
                self.expect(Semicolon)?;
                let step = self.simple_before(RightParen)?;
                self.expect(RightParen)?;
                Ok(Loop {
                    kind: LoopKind::For,
                    start,
                    test,
                    step,
                    body: self.statement()?,
                })
            }
        }
    }
}
