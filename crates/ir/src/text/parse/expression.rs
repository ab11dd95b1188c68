//! What stands right of an `=`: one operation, a load, a call or a phi.

use super::cursor::USE_A_TEMPORARY;
use super::operand::{EqualsSign, WrittenOperand};
use super::reals::CONVERSIONS;
use super::{Parsed, TacParser, semantic};
use crate::text::Spelled;
use crate::text::lex::TokenKind;
use crate::text::spelling::{is_reserved, named_intrinsic, x87_operator};
use crate::{
    Access, AliasTag, Arg, BinaryOp, Call, CallFlags, Conversion, Inst, Intrinsic, IntrinsicCall,
    Operand, Select, Test, Type, UnaryOp, Var,
};

impl TacParser<'_, '_> {
    /// Reads a call of any form, if one comes next.
    pub(super) fn any_call(&mut self, results: &[Var]) -> Parsed<Option<Inst>> {
        let first = self.peek();
        let second = self.ahead(1);
        let mut args = None;
        let callee = if first.is("builtin") && self.is_prefix() {
            return self.builtin(results).map(Some);
        } else if first.text.eq_ignore_ascii_case("call") && self.is_prefix() {
            self.advance();
            let callee = self.callee()?;
            if !self.peek().is("(") {
                args = Some(self.set_aside_arguments()?);
            }
            callee
        } else if first.kind == TokenKind::Word && second.is("(") {
            self.callee()?
        } else if first.is("@") && self.ahead(2).is("(") {
            self.advance();
            Operand::Global(self.global()?, 0)
        } else if first.is("(") && second.is("*") {
            self.position += 2;
            let callee = self.operand(self.module.target.pointer())?;
            self.expect(")").map(|()| callee)?
        } else {
            return Ok(None);
        };
        let args = match args {
            Some(args) => args.into_iter().map(|arg| (arg, None)).collect(),
            None => {
                self.expect("(")?;
                self.closed_list(|parser| Ok((parser.argument()?, parser.pairing()?)))?
            }
        };
        let mut flags = CallFlags::empty();
        let mut likely_callee = None;
        self.marks(|mark| {
            if let ["callee", identity, chance @ ..] = mark {
                likely_callee = Some(crate::LikelyCallee {
                    identity: identity.parse().ok()?,
                    chance: crate::Probability::from_parts(chance)?,
                });
            } else {
                flags |= CallFlags::from_name(&mark[0].to_uppercase())?;
            }
            Some(())
        })?;
        let exception = if self.eat("unwind") {
            Some(self.definition()?)
        } else {
            None
        };
        let call = Call {
            callee,
            args: Default::default(),
            results: results.into(),
            flags,
            exception,
            likely_callee,
        };
        self.pair_arguments(call, args).map(Some)
    }

    fn callee(&mut self) -> Parsed<Operand> {
        if self.is_predefined(self.peek(), &["read", "lire"]) {
            self.advance();
            return Ok(self.runtime("read_input"));
        }
        Ok(Operand::Global(self.global()?, 0))
    }

    /// The `, 2` of `call f, 2` takes the last two `param`s; without a count, a call takes all.
    fn set_aside_arguments(&mut self) -> Parsed<Vec<Arg>> {
        let available = self.body.arguments.len();
        let at = self.peek().at;
        let count = if self.eat(",") || self.peek().kind == TokenKind::Number {
            self.integer()?
        } else {
            available
        };
        let Some(first) = available.checked_sub(count) else {
            return Err(semantic(
                at,
                format!("the call takes {count} parameters, but `param` has given {available}"),
            ));
        };
        Ok(self.body.arguments.drain(first..).map(|it| it.0).collect())
    }

    fn builtin(&mut self, results: &[Var]) -> Parsed<Inst> {
        self.advance();
        let name = self.advance();
        let op = if name.is("x87") {
            x87_operator(self.advance().text).map(Intrinsic::X87)
        } else {
            named_intrinsic(name.text)
        };
        let op = op.ok_or_else(|| semantic(name.at, format!("unknown builtin '{}'", name.text)))?;
        if results.len() > 1 {
            return Err(semantic(name.at, "a builtin has at most one result"));
        }
        self.expect("(")?;
        let values = self.closed_list(Self::value)?.into_iter().enumerate();
        let args = values
            .map(|(index, value)| value.at_type(op.arg_type(index, self.module.target.pointer())));
        let call = IntrinsicCall {
            op,
            args: args.collect::<Parsed<_>>()?,
            dst: results.first().copied(),
        };
        Ok(Inst::Intrinsic(Box::new(call)))
    }

    pub(super) fn expression(&mut self, dst: Var) -> Parsed<Inst> {
        if let Some(conversion) = self.conversion_to_real(dst)? {
            return Ok(conversion);
        }
        let inst = match self.prefixed(dst)? {
            Some(inst) => inst,
            None => match self.any_call(&[dst])? {
                Some(call) => call,
                None => self.infix(dst)?,
            },
        };
        let next = self.peek();
        if next.kind == TokenKind::Sign && BinaryOp::from_spelling(next.text).is_some() {
            let error = next.error("an instruction has at most one operator");
            return Err(Box::new(error.help(USE_A_TEMPORARY)));
        }
        Ok(inst)
    }

    /// `inttofloat(i)` or `(float) i`, if one comes next.
    fn conversion_to_real(&mut self, dst: Var) -> Parsed<Option<Inst>> {
        let value;
        if self.is_predefined(self.peek(), &CONVERSIONS) && self.ahead(1).is("(") {
            self.position += 2;
            value = self.operand(Type::I32)?;
            self.expect(")")?;
        } else if self.peek().is("(") && self.ahead(1).is("float") && self.ahead(2).is(")") {
            self.position += 3;
            value = self.operand(Type::I32)?;
        } else {
            return Ok(None);
        }
        Ok(Some(Inst::Convert {
            dst,
            op: Conversion::SignedToFloat,
            from: Type::I32,
            to: self.body.builder.func.type_of(dst),
            value,
        }))
    }

    /// `x = a[i]`.
    fn load_element(&mut self, dst: Var) -> Parsed<Inst> {
        let address = self.element()?.address;
        let access = Access::plain(self.body.builder.func.type_of(dst));
        Ok(Inst::Load {
            dst,
            address,
            access,
        })
    }

    /// An operation that starts with its operator, if one comes next.
    fn prefixed(&mut self, dst: Var) -> Parsed<Option<Inst>> {
        let token = self.peek();
        let next = self.ahead(1);
        let ty = self.body.builder.func.type_of(dst);
        let (stem, suffix) = token.text.split_once('.').unwrap_or((token.text, ""));
        let is_variable = self.body.vars.contains_key(token.text) || suffix.parse::<u32>().is_ok();
        let signed_operand = (next.is("&") || next.is("-")) && !is_variable;
        // The printer gives no variable a reserved name, so in its text such a word is always an operator.
        let is_keyword = self.exact && is_reserved(stem) && !is_variable && !next.is("(");
        let applies = token.kind == TokenKind::Sign
            || token.kind == TokenKind::Word && (self.is_prefix() || signed_operand || is_keyword);
        let start = self.position;
        self.advance();
        Ok(Some(match stem {
            "phi" | "φ" | "ϕ" | "Φ" if suffix.is_empty() && self.eat("(") => {
                let inputs = self.closed_list(|parser| {
                    let from = parser.label()?;
                    let advice = "name the block of each input, as in `phi(L0: x, L2: x.1)`";
                    parser
                        .expect(":")
                        .map_err(|error| Box::new(error.help(advice)))?;
                    Ok((from, parser.operand(ty)?))
                })?;
                Inst::Phi { dst, inputs }
            }
            "load" | "*" if applies => {
                let access = match suffix.split_at_checked(1) {
                    None => Some(Access::plain(ty)),
                    Some((sign @ ("s" | "u"), bits)) => Type::from_spelling(&format!("i{bits}"))
                        .map(|narrow| Access {
                            signed: sign == "s" && narrow != ty,
                            ..Access::plain(narrow)
                        }),
                    Some(_) => None,
                };
                let access = access
                    .ok_or_else(|| token.error("a load's width is s8, u8, s16, u16, s32 or u32"))?;
                let address = if stem == "*" {
                    self.operand(self.address_type())?.into()
                } else {
                    self.address()?
                };
                Inst::Load {
                    dst,
                    address,
                    access: self.access_marks(access)?,
                }
            }
            "!" | "not" if applies => Inst::Compare {
                dst,
                test: Self::compared_with_zero(self.value()?, "==")?,
            },
            _ => {
                let negates = matches!(stem, "minus" | "uminus")
                    || stem == "-" && next.kind != TokenKind::Number;
                let mut unary = UnaryOp::all_spelled(if negates { "neg" } else { stem });
                if applies && let Some(op) = unary.find(|op| op.is_float() == ty.is_float()) {
                    Inst::Unary {
                        dst,
                        op,
                        ty,
                        value: self.operand(ty)?,
                    }
                } else if applies && let Some(op) = Conversion::from_spelling(stem) {
                    let value = self.value()?;
                    let from = Type::from_spelling(suffix).unwrap_or(value.natural_type());
                    let value = if from.is_float() {
                        value.at_type(from)?
                    } else {
                        value.operand
                    };
                    Inst::Convert {
                        dst,
                        op,
                        from,
                        to: ty,
                        value,
                    }
                } else {
                    self.position = start;
                    return Ok(None);
                }
            }
        }))
    }

    pub(super) fn access_marks(&mut self, mut access: Access) -> Parsed<Access> {
        self.marks(|mark| {
            match *mark {
                ["volatile"] => access.volatile = true,
                ["aligned"] => access.aligned = true,
                [class] => access.alias.class = Spelled::from_spelling(class)?,
                [class, record, member] => {
                    let class = Spelled::from_spelling(class)?;
                    access.alias = AliasTag {
                        class,
                        record: record.parse().ok()?,
                        member: member.parse().ok()?,
                    };
                }
                _ => return None,
            }
            Some(())
        })?;
        Ok(access)
    }

    fn infix(&mut self, dst: Var) -> Parsed<Inst> {
        let ty = self.body.builder.func.type_of(dst);
        if self.is_at_element() {
            return self.load_element(dst);
        }
        let left = self.value()?;
        let test = self.comparison(left, EqualsSign::Assigns)?;
        if self.eat("?") {
            return self.select(
                dst,
                test.map_or_else(|| Self::compared_with_zero(left, "!="), Ok)?,
            );
        }
        if let Some(test) = test {
            return Ok(Inst::Compare { dst, test });
        }
        let sign = self.peek();
        let text = match sign.text {
            _ if sign.kind == TokenKind::String => "",
            "&&" | "and" => return self.logical(dst, BinaryOp::And, left),
            "||" | "or" => return self.logical(dst, BinaryOp::Or, left),
            "mod" => "%",
            "div" => "/",
            text => text,
        };
        if BinaryOp::from_spelling(text).is_none() {
            return Ok(Inst::Copy {
                dst,
                value: self.promoted(left, ty)?,
            });
        }
        let op = BinaryOp::all_spelled(text).find(|op| op.is_float() == ty.is_float());
        let op = op.ok_or_else(|| {
            semantic(sign.at, format!("'{text}' does not apply to {}", ty.name()))
        })?;
        self.advance();
        let right = self.value()?;
        // Two integers are not converted, since a reader may expect the division of integers.
        let is_mixed = left.ty == Some(Type::F64) || right.ty == Some(Type::F64);
        let (left, right) = if is_mixed {
            (self.promoted(left, ty)?, self.promoted(right, ty)?)
        } else {
            (left.at_type(ty)?, right.at_type(ty)?)
        };
        let may_overflow = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul);
        let mut no_overflow = self.body.no_overflow && may_overflow;
        let mut is_address = false;
        self.marks(|mark| {
            if !may_overflow || !matches!(mark, ["no_overflow" | "wraps" | "address"]) {
                return None;
            }
            no_overflow = mark == ["no_overflow"];
            is_address = mark == ["address"];
            Some(())
        })?;
        Ok(Inst::Binary {
            dst,
            op,
            ty,
            left,
            right,
            no_overflow,
            is_address,
        })
    }

    fn select(&mut self, dst: Var, test: Test) -> Parsed<Inst> {
        let ty = self.body.builder.func.type_of(dst);
        let then = self.operand(ty)?;
        self.expect(":")?;
        Ok(Inst::Select(Box::new(Select {
            dst,
            test,
            then,
            otherwise: self.operand(ty)?,
        })))
    }

    /// `a && b` of two values that are already computed: any but zero is true.
    fn logical(&mut self, dst: Var, op: BinaryOp, left: WrittenOperand) -> Parsed<Inst> {
        self.advance();
        let tests = [
            Self::compared_with_zero(left, "!=")?,
            Self::compared_with_zero(self.value()?, "!=")?,
        ];
        let [left, right] = tests.map(|test| self.body.builder.compare(test));
        Ok(Inst::binary(dst, op, Type::I32, left, right))
    }
}
