//! Declarations and function definitions.

use super::declarator::NameRule;
use super::stmt::BlockKind;
use super::{Keyword, Parse, Parser};
use crate::check::{Attributes, Declarator, Declared, ParameterList, Specifiers, StorageClass};
use crate::preprocess::Standard;
use crate::token::TokenKind::*;
use crate::tree::{ExprId, GlobalFlags};
use crate::types::Type;
use limpide_source::{Diagnostic, Loc, Stage, Symbol};

const MOVE_OUT: &str = "move it out, or add the '}' that the function before it lacks";

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) -> Parse<()> {
        match (self.keyword, self.token.kind) {
            (Keyword::Extension, _) => self.extension(Self::external_declaration),
            (Keyword::Asm, _) => self.file_asm(),
            (_, Semicolon) => {
                let at = self.advance();
                self.sema.extension(at, "an extra ';' outside functions");
                Ok(())
            }
            (_, RightBrace) => Err(self.fail(self.token.at, "this '}' closes nothing")),
            (Keyword::None, Identifier | Star | LeftParen | LeftBracket)
            | (Keyword::StaticAssert, _) => self.declaration(Attributes::default()),
            (keyword, _) if keyword.is_specifier() => self.declaration(Attributes::default()),
            (Keyword::None, _) => Err(self.expected("a declaration")),
            _ => Err(self.fail(
                self.token.at,
                format!(
                    "{} cannot be outside a function",
                    self.sema.quote(self.token.text)
                ),
            )),
        }
    }

    /// declaration: specifiers (declarator ('=' initializer)? ',')* ';' | specifiers declarator body
    pub(super) fn declaration(&mut self, attributes: Attributes) -> Parse<()> {
        if self.keyword == Keyword::StaticAssert {
            return self.static_assertion();
        }
        let first_bound = self.sema.pending_bounds.len();
        let errors = self.sema.pp.diagnostics.error_count();
        let specifiers = self.specifiers(attributes)?;
        if self.is(Semicolon) {
            let is_sound =
                specifiers.ty != Type::ERROR && self.sema.pp.diagnostics.error_count() == errors;
            let is_nameless = self
                .sema
                .types()
                .record(specifiers.ty)
                .is_some_and(|record| record.tag.is_none());
            let only_attributes = specifiers.implicit_int
                && specifiers.ty == Type::INT
                && specifiers.storage == StorageClass::None;
            if (!specifiers.has_tag || is_nameless) && !only_attributes && is_sound {
                self.sema
                    .tolerate(specifiers.at, "the declaration declares nothing");
            }
            if specifiers.has_tag && !is_nameless && is_sound {
                self.sema.warn_of_idle_specifiers(&specifiers);
            }
            self.sema.emit_bounds(first_bound);
            return self.semicolon();
        }
        let first_expr = self.sema.unit.exprs.len();
        for position in 0.. {
            let mark = self.sema.arena_mark();
            let mut declarator = Declarator::bare(&specifiers);
            self.declarator(&mut declarator, &specifiers, NameRule::Required)?;
            let Some(name) = declarator.name else {
                unreachable!("the name is required")
            };
            if let Some(list) = declarator.parameters
                && self.sema.compares_parameters()
            {
                // A nested function is `auto`, whether or not its definition says so.
                let is_nested = !self.sema.at_file_scope() && self.starts_definition(list);
                let storage = if is_nested {
                    StorageClass::Auto
                } else {
                    specifiers.storage
                };
                self.sema.compare_parameters(storage, name, list);
            }
            match declarator.parameters {
                Some(list) if position == 0 && self.starts_definition(list) => {
                    if self.sema.at_file_scope() {
                        return self.function_definition(&specifiers, declarator, list);
                    }
                    self.sema.emit_bounds(first_bound);
                    return self.nested_function(&specifiers, declarator, list, first_expr);
                }
                Some(list) if list.old_style && list.scope.is_some() => {
                    self.sema.tolerate(
                        declarator.at,
                        "only a definition can name its parameters without their types",
                    );
                }
                Some(list) => self.sema.warn_of_missing_parameter_types(list),
                None => {}
            }
            self.sema.forget_prototypes(mark);
            self.sema.emit_bounds(first_bound);
            self.init_declarator(&specifiers, &mut declarator, name)?;
            if !self.eat(Comma) {
                break;
            }
        }
        self.semicolon()
    }

    #[inline]
    fn starts_definition(&self, list: ParameterList) -> bool {
        self.is(LeftBrace) || list.old_style && list.scope.is_some() && self.starts_type(self.token)
    }

    #[inline]
    fn init_declarator(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        name: Symbol,
    ) -> Parse<()> {
        let has_initializer = self.eat(Equal);
        let mut value = None;
        if specifiers.deduced {
            value = self.deducing_initializer(declarator, has_initializer)?;
        }
        let declared = self
            .sema
            .declare(specifiers, declarator, name, has_initializer);
        let mut initial = None;
        if has_initializer {
            let ty = self.sema.initialized_type(declared);
            let is_static = matches!(declared, Declared::Global(_));
            let is_exact = declarator.attributes.flags.contains(GlobalFlags::CONSTEXPR);
            let outcome = self.initializer(ty, is_static, is_exact, value);
            if outcome.is_err() {
                self.sema.give_up(declared);
            }
            initial = Some(outcome?);
        }
        self.sema.define(declared, declarator, initial);
        Ok(())
    }

    /// Reads the initializer of an `auto` declaration before its name is declared, and gives it that type.
    #[inline(never)]
    fn deducing_initializer(
        &mut self,
        declarator: &mut Declarator,
        has_initializer: bool,
    ) -> Parse<Option<ExprId>> {
        if !has_initializer {
            declarator.ty = self.sema.wrong_type(
                declarator.ty,
                declarator.at,
                "a type can only be deduced from an initializer",
            );
            return Ok(None);
        }
        let value = self.assignment()?;
        let value = self.sema.value(value);
        let ty = self.sema.ty(value).unqualified();
        declarator.ty = if ty == Type::ERROR {
            ty
        } else {
            ty.with(declarator.ty.qualifiers())
        };
        Ok(Some(value))
    }

    /// '_Static_assert' '(' constant (',' string)? ')' ';'
    #[inline(never)]
    pub(super) fn static_assertion(&mut self) -> Parse<()> {
        let at = self.advance();
        self.sema.feature(Standard::C11, at, "'_Static_assert'");
        let (condition, message) = self.parenthesized(|parser| {
            Ok((
                parser.conditional()?,
                if parser.eat(Comma) {
                    Some(parser.string()?)
                } else {
                    None
                },
            ))
        })?;
        if message.is_none() {
            self.sema
                .feature(Standard::C23, at, "'_Static_assert' without a message");
        }
        self.sema.static_assertion(condition, message, at);
        self.semicolon()
    }

    #[inline(never)]
    fn function_definition(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator,
        list: ParameterList,
    ) -> Parse<()> {
        let name = declarator.name.expect("a definition has a name");
        if !self.is(LeftBrace) {
            self.parameter_declarations(list)?;
        }
        let first = self.sema.statements.len();
        let errors = self.syntax_errors;
        let function = self.sema.begin_function(specifiers, declarator, name, list);
        let open = self.advance();
        // Only the end of the input gives a body up, and then nothing is left to do for it.
        self.block_items(open, BlockKind::Plain)?;
        let body = self.sema.block(first, open);
        self.sema
            .finish_function(function, body, self.token.at, self.syntax_errors == errors);
        self.advance();
        Ok(())
    }

    /// The declarations between the names and the body of an old-style definition.
    fn parameter_declarations(&mut self, list: ParameterList) -> Parse<()> {
        self.sema.reopen_parameters(list);
        while !self.is(LeftBrace) {
            if !self.starts_type(self.token) {
                return Err(self.expected("'{' or the declaration of a parameter"));
            }
            let specifiers = self.specifiers(Attributes::default())?;
            let mut more = !self.is(Semicolon);
            while more {
                let mut declarator = Declarator::bare(&specifiers);
                self.plain_declarator(&mut declarator, &specifiers, NameRule::Parameter)?;
                let Some(name) = declarator.name else {
                    return Err(self.expected("a name"));
                };
                self.sema.type_parameter(&specifiers, &mut declarator, name);
                if self.eat(Equal) {
                    self.sema
                        .error(self.previous.at, "a parameter cannot be initialized");
                    self.assignment()?;
                }
                more = self.eat(Comma);
            }
            self.semicolon()?;
        }
        self.sema.close_scope(self.token.at);
        Ok(())
    }

    /// The expressions of its declarator start at `first_expr`.
    #[cold]
    fn nested_function(
        &mut self,
        specifiers: &Specifiers,
        declarator: Declarator,
        list: ParameterList,
        first_expr: usize,
    ) -> Parse<()> {
        let at = declarator.at;
        if specifiers.storage == StorageClass::Static {
            let fault = "a function that is defined inside another cannot be 'static'";
            return self.skip_function(
                &declarator,
                Diagnostic::error(Stage::Syntax, at, fault).help(MOVE_OUT),
            );
        }
        if self.sema.is_in_prototype() {
            let fault = "a function in a list of parameters is not supported";
            return self.skip_function(&declarator, Diagnostic::error(Stage::Syntax, at, fault));
        }
        self.sema.suspend_function(first_expr);
        let loops = std::mem::take(&mut self.depths.loops);
        let outcome =
            self.nested(|parser| parser.function_definition(specifiers, declarator, list));
        self.depths.loops = loops;
        self.sema.resume_function();
        if self.first_nested_function == Loc::NONE {
            self.first_nested_function = at;
        }
        outcome
    }

    fn skip_function(&mut self, declarator: &Declarator, fault: Diagnostic) -> Parse<()> {
        self.syntax_error(fault);
        if let Some(name) = declarator.name {
            self.sema.note_unknown(name);
        }
        while !self.is(LeftBrace) && !self.is(End) {
            self.advance();
        }
        self.skip_group(RightBrace)
    }
}
