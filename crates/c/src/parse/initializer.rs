//! Initializers and their designators.

use super::{Parse, Parser};
use crate::check::{Filler, Initial, InitializedPart};
use crate::preprocess::Standard;
use crate::token::TokenKind::*;
use crate::tree::ExprId;
use crate::types::Type;
use limpide_source::Loc;

impl Parser<'_> {
    /// Reads the initializer of an object of type `ty`, unless its `value` has been read already. If it `is_exact`,
    /// as for `constexpr`, no conversion may change a value. Returns it with the type as it has completed it.
    #[inline]
    pub(super) fn initializer(
        &mut self,
        ty: Type,
        is_static: bool,
        is_exact: bool,
        value: Option<ExprId>,
    ) -> Parse<(Initial, Type)> {
        let at = self.token.at;
        let value = if value.is_none() && !self.is(LeftBrace) {
            Some(self.assignment()?)
        } else {
            value
        };
        if let Some(value) = value.filter(|_| !is_static && !self.sema.types().is_array(ty)) {
            return Ok((self.sema.initial_value(value, ty), ty));
        }
        let mut filler = Filler::new(ty, is_static, is_exact);
        match value {
            Some(value) => self.sema.fill_whole(&mut filler, value),
            None => {
                let whole = filler.whole();
                self.braces(&mut filler, whole, false)?;
            }
        }
        Ok(self.sema.finish_filling(filler, at))
    }

    /// '{' (designation? initializer ',')* '}'
    fn braces(
        &mut self,
        filler: &mut Filler,
        part: InitializedPart,
        is_designated: bool,
    ) -> Parse<()> {
        self.descend()?;
        let open = self.advance();
        let mut level = filler.begin_level(is_designated);
        let outside = level.outside;
        if self.is(RightBrace) {
            self.sema
                .feature(Standard::C23, open, "empty initializer braces");
        }
        self.sema.open_braces(filler, part);
        let mut is_first = true;
        while !self.is(RightBrace) {
            let ranges = filler.open_ranges();
            let first_expr = self.sema.unit.exprs.len();
            let functions = self.sema.unit.functions.len();
            let is_designated = self.designation(filler, outside + 1)?;
            level.is_designated |= is_designated;
            if !is_designated {
                self.sema.warn_of_positional_value(part, self.token.at);
            }
            if self.is(LeftBrace) {
                let inner = self.sema.next_part(filler, outside + 1, self.token.at);
                self.sema.audit_braces(filler, inner, self.token.at);
                level.is_zero = false;
                self.braces(filler, inner, level.is_designated)?;
            } else {
                let value = self.assignment()?;
                level.is_zero = is_first && self.sema.is_universal_zero(value);
                if is_first && !is_designated && self.sema.is_string_for(value, part.ty) {
                    self.sema.fill_braces(filler, value);
                } else {
                    let inner = self
                        .sema
                        .next_part(filler, outside + 1, self.sema.at(value));
                    self.sema.fill(filler, inner, value);
                }
            }
            self.sema.close_ranges(filler, ranges);
            // A function in a statement expression keeps its nodes.
            if filler.holds_no_expressions() && self.sema.unit.functions.len() == functions {
                self.sema.unit.exprs.truncate(first_expr);
            }
            is_first = false;
            if self.sema.pp.offers_bytes() && self.is(Comma) && self.ahead.is_none() {
                let resource = self.sema.pp.take_resource();
                self.sema.fill_with_bytes(
                    filler,
                    outside + 1,
                    &resource[1..resource.len() - 1],
                    self.token.at,
                );
            }
            if !self.eat(Comma) {
                break;
            }
        }
        if !matches!(self.token.kind, RightBrace | Semicolon | End) {
            return Err(self.missing(Comma, Loc::NONE));
        }
        self.sema.end_level(filler, level, self.token.at);
        self.close(RightBrace, open)?;
        filler.leave_to(outside);
        self.depths.nesting -= 1;
        Ok(())
    }

    /// designation: ('.' name | '[' constant ('...' constant)? ']')+ '=' | name ':'
    #[inline]
    fn designation(&mut self, filler: &mut Filler, depth: usize) -> Parse<bool> {
        let is_obsolete = self.is_name() && self.peek().kind == Colon;
        if !is_obsolete && !self.is(Dot) && !self.is(LeftBracket) {
            return Ok(false);
        }
        self.sema
            .feature(Standard::C99, self.token.at, "designators");
        filler.leave_to(depth);
        loop {
            if is_obsolete || self.eat(Dot) {
                let (name, at) = self.name("the name of a member")?;
                self.sema.designate_member(filler, name, at);
            } else {
                let open = self.advance();
                let (low, high) = self.constant_range("ranges in designators")?;
                self.close(RightBracket, open)?;
                self.sema.designate_elements(filler, low, high, open);
            }
            if !self.is(Dot) && !self.is(LeftBracket) {
                break;
            }
            self.sema.enter_designated(filler);
        }
        if is_obsolete || self.previous.kind == RightBracket && !self.is(Equal) {
            self.sema
                .extension(self.token.at, "a designator without '='");
            self.eat(Colon);
        } else {
            self.expect(Equal)?;
        }
        Ok(true)
    }

    /// constant ('...' constant)?
    pub(super) fn constant_range(&mut self, what: &str) -> Parse<(ExprId, Option<ExprId>)> {
        let low = self.conditional()?;
        if !self.eat(Ellipsis) {
            return Ok((low, None));
        }
        self.sema.extension(self.previous.at, what);
        Ok((low, Some(self.conditional()?)))
    }
}
