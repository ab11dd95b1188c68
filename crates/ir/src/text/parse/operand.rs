//! Operands, addresses, tests and arguments.

use super::{Parsed, TacParser, semantic};
use crate::text::Spelled;
use crate::text::lex::{TacToken, TokenKind};
use crate::verify::own_type;
use crate::{
    Address, Arg, Cond, Conversion, Global, GlobalId, Operand, PassMode, Test, Type, fold,
};
use limpide_source::{Diagnostic, Loc, Stage};

/// An operand as it was written, before its use gives a constant its type.
#[derive(Clone, Copy)]
pub(super) struct WrittenOperand {
    pub operand: Operand,
    pub ty: Option<Type>,
    pub at: Loc,
}

impl WrittenOperand {
    pub fn natural_type(self) -> Type {
        self.ty.unwrap_or(Type::I32)
    }

    /// An integer constant fits a type if it does so signed or unsigned. The verifier checks all else.
    pub fn at_type(self, ty: Type) -> Parsed<Operand> {
        match self.operand {
            Operand::Int(value) if ty.is_float() => Ok(fold::float(ty, value as f64)),
            Operand::Int(value)
                if ty == Type::I32
                    && ty.signed(value) != value
                    && ty.unsigned(value) != value as u64 =>
            {
                let error = semantic(self.at, format!("{value} does not fit in 32 bits"));
                Err(Box::new(
                    error.help("give the variable a type, as in `i64 x = ...`"),
                ))
            }
            Operand::Int(value) if ty == Type::I32 => Ok(Operand::int(ty, value)),
            Operand::F64(bits) if ty == Type::F32 => Ok(fold::float(ty, f64::from_bits(bits))),
            _ if self.ty.is_some_and(|own| own != ty)
                && !matches!(self.operand, Operand::Int(_)) =>
            {
                let error = semantic(
                    self.at,
                    format!(
                        "expected {}, found {}",
                        ty.name(),
                        self.natural_type().name()
                    ),
                );
                Err(Box::new(error.help(
                    "an assignment may give a name its type, as in `f64 x = 2.5`, and `itof` or `ftoi` converts",
                )))
            }
            operand => Ok(operand),
        }
    }
}

/// What a single `=` means: in a condition, books use it to compare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EqualsSign {
    Assigns,
    Compares,
}

pub(super) fn pass_named(mark: &[&str]) -> Option<PassMode> {
    Some(match mark {
        ["by_value", size, align] => PassMode::ByValue {
            size: size.parse().ok()?,
            align: align
                .parse()
                .ok()
                .filter(|align: &u32| align.is_power_of_two())?,
        },
        ["result"] => PassMode::ResultPointer,
        ["static_link"] => PassMode::StaticLink,
        ["x87_result", count] => PassMode::X87Result {
            count: count.parse().ok()?,
        },
        _ => return None,
    })
}

impl<'a> TacParser<'a, '_> {
    /// Whether the word that comes next stands before an operand, and so is no variable itself.
    pub(super) fn is_prefix(&self) -> bool {
        let next = self.ahead(1);
        let is_infix = next.is_operator() || ["goto", "then"].contains(&next.text);
        let starts_operand = matches!(next.kind, TokenKind::Word | TokenKind::Number) && !is_infix;
        let is_last = next.kind == TokenKind::Word && self.ahead(2).ends_statement();
        starts_operand || is_last || next.kind == TokenKind::String || next.is("@")
    }

    pub(super) fn value(&mut self) -> Parsed<WrittenOperand> {
        let token = self.peek();
        let mut ty = None;
        let operand = match token.kind {
            TokenKind::String => Operand::Global(self.literal()?, self.displacement()?),
            TokenKind::Sign if token.is("@") => {
                Operand::Global(self.mention()?, self.displacement()?)
            }
            TokenKind::Sign if self.eat("&") => self.address_of()?,
            TokenKind::Word => {
                self.advance();
                self.named_operand(token, &mut ty)?
            }
            _ if self.ahead(token.is("-").into()).kind == TokenKind::Number => {
                self.number(&mut ty)?
            }
            _ => return Err(self.expected_no_expression("a name or a constant")),
        };
        let ty = ty.or(own_type(
            &self.body.builder.func,
            self.module.target,
            operand,
        ));
        Ok(WrittenOperand {
            operand,
            ty,
            at: token.at,
        })
    }

    pub(super) fn operand(&mut self, ty: Type) -> Parsed<Operand> {
        self.value()?.at_type(ty)
    }

    fn named_operand(&mut self, name: TacToken<'a>, ty: &mut Option<Type>) -> Parsed<Operand> {
        let malformed = || name.error(format!("malformed constant '{}'", name.text));
        Ok(match name.text.split_once('.').unwrap_or((name.text, "")) {
            _ if self.body.vars.contains_key(name.text) => self.variable(name).into(),
            ("true", "") => Operand::Int(1),
            ("false", "") => Operand::Int(0),
            ("undef", suffix) if suffix.is_empty() || Type::from_spelling(suffix).is_some() => {
                *ty = Type::from_spelling(suffix);
                Operand::Undefined
            }
            ("f32", bits) if bits.len() == 8 => {
                Operand::F32(u32::from_str_radix(bits, 16).map_err(|_| malformed())?)
            }
            ("f64", bits) if bits.len() == 16 => {
                Operand::F64(u64::from_str_radix(bits, 16).map_err(|_| malformed())?)
            }
            ("goto", "") => return Err(name.error("expected a name or a constant, found 'goto'")),
            _ => self.variable(name).into(),
        })
    }

    fn number(&mut self, ty: &mut Option<Type>) -> Parsed<Operand> {
        let negative = self.peek().is("-");
        let token = self.ahead(negative.into());
        if token.text.starts_with("0x") || !token.text.contains(['.', 'e', 'E']) {
            let value: i128 = self.integer()?;
            if value < i64::MIN.into() || value > u64::MAX.into() {
                return Err(token.error("the number does not fit in 64 bits"));
            }
            *ty = token.text.ends_with('L').then_some(Type::I64);
            return Ok(Operand::Int(value as i64));
        }
        self.position += 1 + usize::from(negative);
        let text = format!("{}{}", if negative { "-" } else { "" }, token.text);
        let operand = match text.strip_suffix('f') {
            Some(text) => text.parse().map(|value: f32| Operand::F32(value.to_bits())),
            None => text.parse().map(|value: f64| Operand::F64(value.to_bits())),
        };
        operand.map_err(|_| {
            Box::new(Diagnostic::error(
                Stage::Lexical,
                token.at,
                format!("malformed number '{text}'"),
            ))
        })
    }

    fn address_of(&mut self) -> Parsed<Operand> {
        let name = self.take(TokenKind::Word, "the name of a slot")?;
        match self.body.slots.get(name.text) {
            Some(&slot) => Ok(Operand::Slot(slot, self.displacement()?)),
            None if self.module.textbook_memory => self.textbook_address(name),
            None => {
                let error = semantic(
                    name.at,
                    format!("'{}' is no slot, so it has no address", name.text),
                );
                Err(Box::new(
                    error.help(format!("declare `slot {} size 4` first", name.text)),
                ))
            }
        }
    }

    /// The `[8]` after the address of a global or a slot.
    pub(super) fn displacement<T: TryFrom<i128> + Default>(&mut self) -> Parsed<T> {
        if !self.eat("[") {
            return Ok(T::default());
        }
        let offset = self.integer()?;
        self.expect("]").map(|()| offset)
    }

    pub(super) fn literal(&mut self) -> Parsed<GlobalId> {
        let text = self.string()?;
        Ok(*self
            .literals
            .entry(text)
            .or_insert_with_key(|text| self.module.globals.push(Global::string(text))))
    }

    pub(super) fn address_type(&self) -> Type {
        if self.module.textbook_memory {
            Type::I32
        } else {
            self.module.target.pointer()
        }
    }

    pub(super) fn address(&mut self) -> Parsed<Address> {
        let base = self.operand(self.address_type())?;
        let offset = if self.eat("+") || self.peek().is("-") {
            self.integer()?
        } else {
            0
        };
        Ok(Address { base, offset })
    }

    /// Converts an integer variable that stands where a real is wanted, as books leave to the reader.
    pub(super) fn promoted(&mut self, value: WrittenOperand, ty: Type) -> Parsed<Operand> {
        let is_integer = value.operand.as_var().is_some() && value.ty == Some(Type::I32);
        if self.exact || ty != Type::F64 || !is_integer {
            return value.at_type(ty);
        }
        let builder = &mut self.body.builder;
        Ok(builder.convert(Conversion::SignedToFloat, Type::I32, ty, value.operand))
    }

    /// The comparison that continues after `left`, if one does.
    pub(super) fn comparison(
        &mut self,
        left: WrittenOperand,
        equals: EqualsSign,
    ) -> Parsed<Option<Test>> {
        let sign = self.peek();
        let text = if equals == EqualsSign::Compares && sign.is("=") {
            "=="
        } else {
            sign.text
        };
        if sign.kind == TokenKind::String || Cond::from_spelling(text).is_none() {
            return Ok(None);
        }
        self.advance();
        let right = self.value()?;
        let ty = match right.ty {
            Some(Type::F64) if left.ty == Some(Type::I32) => Type::F64,
            _ => left.ty.or(right.ty).unwrap_or(Type::I32),
        };
        let cond = Cond::all_spelled(text).find(|cond| cond.is_float() == ty.is_float());
        let cond = cond.ok_or_else(|| {
            semantic(sign.at, format!("'{text}' does not apply to {}", ty.name()))
        })?;
        Ok(Some(Test {
            cond,
            ty,
            left: self.promoted(left, ty)?,
            right: self.promoted(right, ty)?,
        }))
    }

    /// `sign` is `==` or `!=`.
    pub(super) fn compared_with_zero(value: WrittenOperand, sign: &str) -> Parsed<Test> {
        let ty = value.natural_type();
        if !ty.is_scalar() {
            return Err(semantic(value.at, "a vector is neither true nor false"));
        }
        let cond = Cond::all_spelled(sign).find(|cond| cond.is_float() == ty.is_float());
        let cond = cond.expect("both classes have equality");
        Ok(Test {
            cond,
            ty,
            left: value.at_type(ty)?,
            right: Operand::from_bits(ty, 0),
        })
    }

    pub(super) fn argument(&mut self) -> Parsed<Arg> {
        let value = self.value()?;
        let mut arg = Arg::scalar(value.natural_type(), value.at_type(value.natural_type())?);
        if self.pairing_ahead().is_none() {
            self.marks(|mark| pass_named(mark).map(|pass| arg.pass = pass))?;
        }
        Ok(arg)
    }
}
