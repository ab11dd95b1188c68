//! The specifiers of structures, unions and enumerations.

use super::declarator::NameRule;
use super::{Keyword, Parse, Parser};
use crate::check::{Attributes, Declarator, Specifiers, TagKind, TagUse};
use crate::preprocess::Standard;
use crate::token::TokenKind::*;
use crate::types::{Member, Type};
use limpide_source::Loc;

impl Parser<'_> {
    /// What follows `struct`, `union` or `enum`. If that `is_first` in its declaration, a `;` makes it declare the tag.
    #[inline(never)]
    pub(super) fn tag_specifier(
        &mut self,
        kind: TagKind,
        keyword_at: Loc,
        is_first: bool,
    ) -> Parse<Type> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let (name, at) = if self.is_name() {
            (Some(self.token.text), self.advance())
        } else {
            (None, keyword_at)
        };
        let mut underlying = None;
        if kind == TagKind::Enum && self.is(Colon) && self.type_follows() {
            self.advance();
            underlying = Some(
                self.nested(|parser| parser.specifiers(Attributes::default()))?
                    .ty,
            );
        }
        let usage = match self.token.kind {
            LeftBrace => TagUse::Definition,
            _ if name.is_none() => return Err(self.expected("a tag or '{'")),
            Semicolon if is_first && (kind != TagKind::Enum || underlying.is_some()) => {
                TagUse::Declaration
            }
            _ => TagUse::Reference,
        };
        let ty = self.sema.tag(kind, name, usage, at);
        if let Some(underlying) = underlying {
            self.sema.fix_enum(ty, underlying, at);
        }
        if usage == TagUse::Definition {
            let body = if kind == TagKind::Enum {
                Self::enum_body
            } else {
                Self::record_body
            };
            self.nested(|parser| body(parser, ty, attributes, at))?;
            if let Some(tag) = name
                && self.sema.since(Standard::C23)
            {
                self.sema.match_earlier_definition(tag, ty, at);
            }
            if self.keyword.is_type() && self.starts_line() {
                self.insert_semicolon();
            }
        }
        Ok(ty)
    }

    fn trailing_attributes(&mut self, attributes: &mut Attributes) -> Parse<()> {
        while self.keyword == Keyword::Attribute {
            self.attribute_list(attributes)?;
        }
        Ok(())
    }

    /// '{' member-declaration* '}'
    fn record_body(&mut self, ty: Type, mut attributes: Attributes, at: Loc) -> Parse<()> {
        self.sema.begin_record(ty, at);
        let open = self.advance();
        let errors = self.syntax_errors;
        let mut members = Vec::with_capacity(16);
        while !self.is(RightBrace) && !self.is(End) {
            self.recovering(|parser| parser.member_declaration(&mut members))?;
        }
        let max_align = self.sema.max_member_align;
        self.close(RightBrace, open)?;
        self.trailing_attributes(&mut attributes)?;
        self.sema.finish_record(
            ty,
            &members,
            &attributes,
            max_align,
            self.syntax_errors > errors,
        );
        Ok(())
    }

    fn member_declaration(&mut self, members: &mut Vec<Member>) -> Parse<()> {
        match self.keyword {
            Keyword::Extension => {
                return self.extension(|parser| parser.member_declaration(members));
            }
            Keyword::StaticAssert => return self.static_assertion(),
            _ if self.is(Semicolon) => {
                let at = self.advance();
                self.sema
                    .extension(at, "an extra ';' in a structure or union");
                return Ok(());
            }
            _ => {}
        }
        let specifiers = self.type_specifiers("a member")?;
        if self.is(Semicolon) {
            members.extend(self.sema.anonymous_member(&specifiers));
            return self.semicolon();
        }
        loop {
            let naming = if self.is(Colon) {
                NameRule::Abstract
            } else {
                NameRule::Required
            };
            let mut declarator = Declarator::bare(&specifiers);
            self.plain_declarator(&mut declarator, &specifiers, naming)?;
            let width = if self.eat(Colon) {
                Some(self.conditional()?)
            } else {
                None
            };
            if self.starts_attributes() {
                self.attributes(&mut declarator.attributes)?;
                declarator.ty = self
                    .sema
                    .reshape_whole(declarator.ty, &declarator.attributes);
                declarator.ty = self
                    .sema
                    .apply_abi(declarator.ty, &mut declarator.attributes);
            }
            members.push(self.sema.record_member(&specifiers, &declarator, width));
            if !self.eat(Comma) {
                break;
            }
        }
        if self.is(RightBrace) {
            self.sema
                .tolerate(self.previous.at, "the last member lacks its ';'");
            return Ok(());
        }
        self.semicolon()
    }

    /// The specifiers of a member or of a type name, which have a type and no storage class.
    pub(super) fn type_specifiers(&mut self, what: &str) -> Parse<Specifiers> {
        let specifiers = self.typed_specifiers(what)?;
        if specifiers.has_storage_words() {
            self.refuse_storage(specifiers.at, what);
        }
        Ok(specifiers)
    }

    /// Specifiers that must name a type.
    #[inline]
    pub(super) fn typed_specifiers(&mut self, what: &str) -> Parse<Specifiers> {
        let mut specifiers = self.specifiers(Attributes::default())?;
        if specifiers.implicit_int && self.token.at == specifiers.at {
            if !self.is_name() {
                return Err(self.expected(what));
            }
            self.sema.unknown_type(self.token.text, self.token.at);
            self.advance();
            specifiers.ty = Type::ERROR;
        }
        Ok(specifiers)
    }

    #[cold]
    pub(super) fn refuse_storage(&mut self, at: Loc, what: &str) {
        let message = format!("{what} cannot have a storage class or a function specifier");
        self.sema.error(at, message);
    }

    /// '{' (name attributes ('=' constant)? ',')+ '}'
    fn enum_body(&mut self, ty: Type, mut attributes: Attributes, at: Loc) -> Parse<()> {
        let mut builder = self.sema.begin_enum(ty, at);
        let open = self.advance();
        let mut enumerators = || loop {
            let (name, at) = self.name("an enumerator")?;
            let mut own = Attributes::default();
            self.attributes(&mut own)?;
            let value = if self.eat(Equal) {
                Some(self.conditional()?)
            } else {
                None
            };
            self.sema.enumerator(&mut builder, name, value, &own, at);
            if self.is_name() {
                self.missing(Comma, Loc::NONE);
            } else if !self.eat(Comma) || self.is(RightBrace) {
                self.close(RightBrace, open)?;
                return self.trailing_attributes(&mut attributes);
            }
        };
        let outcome = enumerators();
        self.sema.finish_enum(builder, &attributes);
        outcome
    }
}
