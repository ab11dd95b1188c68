//! `__attribute__((...))` and `[[...]]`.

use super::{Keyword, Parse, Parser};
use crate::check::{Attribute, AttributeMarks, Attributes, Embedded, Syntax};
use crate::preprocess::Standard;
use crate::token::TokenKind::*;
use crate::tree::GlobalFlags;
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
    #[inline(always)]
    pub(super) fn attributes(&mut self, to: &mut Attributes) -> Parse<()> {
        if self.keyword != Keyword::Attribute && !self.is(LeftBracket) {
            return Ok(());
        }
        self.attribute_lists(to)
    }

    fn attribute_lists(&mut self, to: &mut Attributes) -> Parse<()> {
        while self.starts_attributes() {
            match self.keyword {
                Keyword::Attribute => self.gnu_attributes(to)?,
                _ => self.attribute_list(to)?,
            }
        }
        Ok(())
    }

    /// Adjacent lists of GNU's syntax. GCC applies such a run before those that stand to its left.
    #[inline(never)]
    pub(super) fn gnu_attributes(&mut self, to: &mut Attributes) -> Parse<()> {
        let decided = to.type_align();
        while self.keyword == Keyword::Attribute {
            self.attribute_list(to)?;
        }
        if decided.is_some() {
            to.details().type_align = decided;
        }
        Ok(())
    }

    /// Attributes where they apply to the type that has been read so far.
    #[inline(never)]
    pub(super) fn attributes_of_type(&mut self) -> Parse<Embedded> {
        let syntax = if self.keyword == Keyword::Attribute {
            Syntax::Gnu
        } else {
            Syntax::Standard
        };
        let mut embedded = Embedded {
            attributes: Attributes::default(),
            syntax,
            at: self.token.at,
        };
        match syntax {
            Syntax::Gnu => self.gnu_attributes(&mut embedded.attributes)?,
            Syntax::Standard => self.attribute_list(&mut embedded.attributes)?,
        }
        Ok(embedded)
    }

    #[inline(never)]
    pub(super) fn attribute_list(&mut self, to: &mut Attributes) -> Parse<()> {
        let is_gnu = self.eat_keyword(Keyword::Attribute);
        let (opener, closer) = if is_gnu {
            (LeftParen, RightParen)
        } else {
            (LeftBracket, RightBracket)
        };
        let outer = self.expect(opener)?;
        let inner = self.expect(opener)?;
        if !is_gnu {
            self.sema
                .feature(Standard::C23, outer, "'[[...]]' attributes");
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
    pub(super) fn attribute(&mut self, to: &mut Attributes, is_gnu: bool) -> Parse<()> {
        let mut name = self.token.text;
        let mut at = self.advance();
        let mut syntax = Some(if is_gnu {
            Syntax::Gnu
        } else {
            Syntax::Standard
        });
        if !is_gnu && self.eat_colon() && self.eat_colon() {
            syntax = matches!(self.sema.pp.names.bytes(name), b"gnu" | b"__gnu__")
                .then_some(Syntax::Gnu);
            name = self.token.text;
            at = self.expect(Identifier)?;
        }
        let spelling = self.sema.pp.names.bytes(name);
        let known = match syntax {
            Some(Syntax::Gnu) => Attribute::named(spelling, self.sema.options.target),
            Some(Syntax::Standard) => Attribute::standard(spelling),
            None => None,
        };
        match known {
            Some(Attribute::Hint) => {}
            Some(Attribute::Nonnull | Attribute::Sentinel | Attribute::FormatArgument)
                if !self.sema.reads_call_contracts() => {}
            // With arguments it only names the deallocator, and promises nothing about aliasing.
            Some(Attribute::Malloc) if !self.is(LeftParen) || self.peek().kind == RightParen => {
                to.flags |= GlobalFlags::MALLOC
            }
            Some(Attribute::Flag(flags)) => to.flags.add(flags),
            Some(Attribute::Mark(marks)) => {
                to.marks |= marks;
                self.sema.lints.has_packed |= marks.contains(AttributeMarks::PACKED);
            }
            Some(Attribute::Unsupported) => {
                self.sema.error(
                    at,
                    format!("the attribute {} is not supported", self.sema.quote(name)),
                );
            }
            Some(attribute) => {
                let has_word = matches!(
                    attribute,
                    Attribute::Access
                        | Attribute::Cleanup
                        | Attribute::Format
                        | Attribute::Malloc
                        | Attribute::Mode
                );
                let mut word = None;
                let mut arguments = Default::default();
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
        if self.is(LeftParen) {
            self.skip_group(RightParen)
        } else {
            Ok(())
        }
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
