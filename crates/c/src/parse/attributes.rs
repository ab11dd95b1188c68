//! `__attribute__((...))` and `[[...]]`.

use super::{Keyword, Parse, Parser};
use crate::check::{Attribute, Attributes};
use crate::preprocess::Standard;
use crate::token::TokenKind::*;
use limpide_source::Warning;

impl Parser<'_> {
    #[inline]
    pub(super) fn starts_attributes(&mut self) -> bool {
        self.keyword == Keyword::Attribute || self.starts_standard_attributes()
    }

    #[inline]
    pub(super) fn starts_standard_attributes(&mut self) -> bool {
        self.is(LeftBracket) && self.peek().kind == LeftBracket
    }

    /// Any number of attribute lists of either syntax.
    #[inline]
    pub(super) fn attributes(&mut self, to: &mut Attributes) -> Parse<()> {
        while self.starts_attributes() {
            self.attribute_list(to)?;
        }
        Ok(())
    }

    pub(super) fn attribute_list(&mut self, to: &mut Attributes) -> Parse<()> {
        let is_gnu = self.eat_keyword(Keyword::Attribute);
        let (opener, closer) = if is_gnu { (LeftParen, RightParen) } else { (LeftBracket, RightBracket) };
        let (outer, inner) = (self.expect(opener)?, self.expect(opener)?);
        if !is_gnu {
            self.sema.feature(Standard::C23, outer, "'[[...]]' attributes");
        }
        loop {
            if self.is(Identifier) {
                self.attribute(to, is_gnu)?;
            }
            if !self.eat(Comma) {
                break;
            }
        }
        self.close(closer, inner)?;
        self.close(closer, outer).map(drop)
    }

    /// attribute: (prefix '::')? name ('(' arguments ')')?
    #[inline]
    fn attribute(&mut self, to: &mut Attributes, is_gnu: bool) -> Parse<()> {
        let (mut name, mut at, mut is_ours) = (self.token.text, self.advance(), true);
        if !is_gnu && self.eat_colon() && self.eat_colon() {
            is_ours = matches!(self.sema.pp.names.bytes(name), b"gnu" | b"__gnu__");
            (name, at) = (self.token.text, self.expect(Identifier)?);
        }
        match Attribute::named(self.sema.pp.names.bytes(name)).filter(|_| is_ours) {
            Some(Attribute::Hint) => {}
            Some(Attribute::Flag(flags)) => to.flags |= flags,
            Some(Attribute::Mark(marks)) => to.marks |= marks,
            Some(Attribute::Unsupported) => {
                self.sema.error(at, format!("the attribute {} is not supported", self.sema.quote(name)));
            }
            Some(attribute) => {
                let has_word =
                    matches!(attribute, Attribute::Access | Attribute::Cleanup | Attribute::Format | Attribute::Mode);
                let (mut word, mut arguments) = (None, Default::default());
                if self.is(LeftParen) {
                    arguments = self.parenthesized(|parser| {
                        if has_word && parser.is(Identifier) {
                            word = Some(parser.token.text);
                            parser.advance();
                            parser.eat(Comma);
                        }
                        parser.argument_list()
                    })?;
                }
                self.sema.add_attribute(to, attribute, word, &arguments, at);
                return Ok(());
            }
            None => self.sema.warn(
                Warning::Attributes,
                at,
                format!("the unknown attribute {} is ignored", self.sema.quote(name)),
            ),
        }
        if self.is(LeftParen) { self.skip_group(RightParen) } else { Ok(()) }
    }

    /// Takes a `:`, which may be the first half of a `::`.
    pub(super) fn eat_colon(&mut self) -> bool {
        if self.is(ColonColon) {
            self.token.kind = Colon;
            return true;
        }
        self.eat(Colon)
    }
}
