//! One instruction.

use super::arrays::Element;
use super::items::MAX_SIZE;
use super::operand::{EqualsSign, WrittenOperand};
use super::{Parsed, TacParser, semantic};
use crate::text::Spelled;
use crate::text::lex::TokenKind;
use crate::text::spelling::is_reserved;
use crate::{
    Access, Block, Hint, IndirectJump, Inst, Probability, Scope, SlotContents, Switch, SwitchCase,
    Test, Type, Var,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum JumpsIf {
    True,
    False,
}

impl TacParser<'_, '_> {
    pub(super) fn statement(&mut self) -> Parsed<()> {
        let first = self.peek();
        let next = self.ahead(1);
        if first.kind == TokenKind::Word && (next.is("=") || next.is(",") || self.is_arrow(1))
            || self.type_named(first).is_some() && next.kind == TokenKind::Word
        {
            return self.assignment();
        }
        if self.is_at_live_list() {
            return self.live_list();
        }
        if first.is("*") || self.is_at_element() {
            return self.indirect_assignment();
        }
        let (stem, suffix) = first.text.split_once('.').unwrap_or((first.text, ""));
        let is_call = next.is("(")
            && !is_reserved(stem)
            && (self.exact || self.function_names.contains(first.text));
        let keyword = if first.kind == TokenKind::Word && !is_call {
            stem.to_ascii_lowercase()
        } else {
            String::new()
        };
        let start = self.position;
        self.advance();
        let inst = match (keyword.as_str(), suffix) {
            ("if" | "iftrue" | "ifnz", "") => return self.branch(JumpsIf::True),
            ("iffalse" | "if_false" | "ifnot" | "ifz", "") => return self.branch(JumpsIf::False),
            ("goto", "") if self.eat("*") => self.indirect_jump()?,
            ("goto", "") => Inst::Jump(self.label()?),
            ("switch", "") => self.switch()?,
            ("return" | "halt", "") => self.ret()?,
            ("unreachable", "") => Inst::Unreachable,
            ("store", _) => self.store(suffix)?,
            ("memory", "copy") => self.copy_memory()?,
            ("memory", "fill") => self.fill_memory()?,
            ("asm", "") => self.asm()?,
            ("scope", "") if next.kind == TokenKind::Number => return self.scope(),
            ("slot", "") => return self.slot(),
            ("input", "") if next.kind == TokenKind::Word => {
                return self.list(Self::input_default).map(drop);
            }
            ("nop", "") => return Ok(()),
            ("param", "") => {
                return self
                    .argument()
                    .map(|arg| self.body.arguments.push((arg, first.at)));
            }
            ("read" | "lire", "") => self.read()?,
            ("print" | "écrire" | "ecrire", "") => return self.print(),
            ("write", "") if !next.is("(") => return self.print(),
            _ => {
                self.position = start;
                self.any_call(&[])?.ok_or_else(|| {
                    self.position += usize::from(first.kind == TokenKind::Word);
                    self.expected(if first.kind == TokenKind::Word {
                        "'=', ':' or '('"
                    } else {
                        "an instruction"
                    })
                })?
            }
        };
        self.body.builder.push(inst);
        Ok(())
    }

    /// A variable that is assigned, after its type if it has one.
    pub(super) fn definition(&mut self) -> Parsed<Var> {
        self.position += usize::from(
            self.type_named(self.peek()).is_some() && self.ahead(1).kind == TokenKind::Word,
        );
        self.take(TokenKind::Word, "a variable")
            .map(|name| self.variable(name))
    }

    /// `<-` is two tokens, because in `if x<-1` it compares.
    fn is_arrow(&self, distance: usize) -> bool {
        self.ahead(distance).is("<") && self.ahead(distance + 1).is("-")
    }

    fn assignment_sign(&mut self) -> Parsed<()> {
        if !self.is_arrow(0) {
            return self.expect("=");
        }
        self.position += 2;
        Ok(())
    }

    fn assignment(&mut self) -> Parsed<()> {
        let is_typed = self.ahead(1).kind == TokenKind::Word;
        let results = self.list(Self::definition)?;
        if is_typed && self.peek().ends_statement() {
            return Ok(());
        }
        self.assignment_sign()?;
        let inst = if let [dst] = results[..] {
            self.expression(dst)?
        } else if let Some(call) = self.any_call(&results)? {
            call
        } else {
            return self.parallel_copy(&results);
        };
        self.body.builder.push(inst);
        Ok(())
    }

    fn parallel_copy(&mut self, results: &[Var]) -> Parsed<()> {
        let values = self.list(Self::value)?;
        if values.len() != results.len() {
            return Err(semantic(
                values[0].at,
                format!("expected {} values, found {}", results.len(), values.len()),
            ));
        }
        let builder = &mut self.body.builder;
        let mut held = Vec::new();
        for (value, &dst) in values.into_iter().zip(results) {
            let ty = builder.func.type_of(dst);
            let value = value.at_type(ty)?;
            held.push(builder.compute(ty, |dst| Inst::Copy { dst, value }));
        }
        for (&dst, value) in results.iter().zip(held) {
            builder.copy(dst, value);
        }
        Ok(())
    }

    /// `*p = x` or `a[i] = x`.
    fn indirect_assignment(&mut self) -> Parsed<()> {
        let element = if self.eat("*") {
            Element {
                address: self.operand(self.address_type())?.into(),
                is_real: false,
            }
        } else {
            self.assigned_element()?
        };
        self.assignment_sign()?;
        let value = self.value()?;
        let ty = if element.is_real {
            Type::F64
        } else {
            value.natural_type()
        };
        let value = self.promoted(value, ty)?;
        let builder = &mut self.body.builder;
        builder.store(element.address, value, Access::plain(ty));
        Ok(())
    }

    fn store(&mut self, suffix: &str) -> Parsed<Inst> {
        let address = self.address()?;
        self.expect(",")?;
        let value = self.value()?;
        let ty = if suffix.is_empty() {
            Some(value.natural_type())
        } else {
            Type::from_spelling(suffix)
        };
        let ty =
            ty.ok_or_else(|| semantic(self.body.builder.at, format!("'{suffix}' is no type")))?;
        let value = if suffix.is_empty() || ty.is_float() {
            value.at_type(ty)?
        } else {
            value.operand
        };
        Ok(Inst::Store {
            address,
            value,
            access: self.access_marks(Access::plain(ty))?,
        })
    }

    fn copy_memory(&mut self) -> Parsed<Inst> {
        let pointer = self.module.target.pointer();
        let to = self.operand(pointer)?;
        self.expect(",")?;
        let from = self.operand(pointer)?;
        self.expect(",")?;
        let size = self.integer()?;
        let volatile = self.volatile()?;
        Ok(Inst::CopyMemory {
            to,
            from,
            size,
            volatile,
        })
    }

    fn fill_memory(&mut self) -> Parsed<Inst> {
        let to = self.operand(self.module.target.pointer())?;
        self.expect(",")?;
        let byte = self.integer()?;
        self.expect(",")?;
        let size = self.integer()?;
        let volatile = self.volatile()?;
        Ok(Inst::FillMemory {
            to,
            byte,
            size,
            volatile,
        })
    }

    pub(super) fn volatile(&mut self) -> Parsed<bool> {
        let mut volatile = false;
        self.marks(|mark| {
            match mark {
                ["volatile"] => volatile = true,
                _ => return None,
            }
            Some(())
        })?;
        Ok(volatile)
    }

    fn slot(&mut self) -> Parsed<()> {
        let name = self.take(TokenKind::Word, "a name")?;
        self.expect("size")?;
        let size: u64 = self.integer()?;
        if size > MAX_SIZE {
            return Err(semantic(
                name.at,
                format!("a slot holds at most {MAX_SIZE} bytes"),
            ));
        }
        let align = if self.eat("align") {
            self.alignment()?
        } else {
            8
        };
        let symbol = self.source_name(name.text);
        let slot = self.body.builder.func.new_slot(size, align, symbol);
        if self.eat("scope") {
            self.body.builder.func.slots[slot].scope = self.declared_scope()?;
        }
        if let Some(contents) = SlotContents::from_spelling(self.peek().text) {
            self.advance();
            self.body.builder.func.slots[slot].contents = contents;
        }
        match self.body.slots.insert(name.text, slot) {
            None => Ok(()),
            Some(_) => Err(semantic(
                name.at,
                format!("the slot '{}' is declared twice", name.text),
            )),
        }
    }

    /// `scope 2 in 1`.
    fn scope(&mut self) -> Parsed<()> {
        let at = self.peek().at;
        let expected = self.body.builder.func.scopes.count();
        if self.integer::<usize>()? != expected {
            return Err(semantic(
                at,
                format!("scopes are declared in order, and the next is {expected}"),
            ));
        }
        self.expect("in")?;
        let parent = self.declared_scope()?;
        self.body.builder.func.scopes.add(parent);
        Ok(())
    }

    fn declared_scope(&mut self) -> Parsed<Scope> {
        let at = self.peek().at;
        let number: usize = self.integer()?;
        if number >= self.body.builder.func.scopes.count() {
            return Err(semantic(
                at,
                format!("the scope {number} has not been declared"),
            ));
        }
        Ok(Scope::new(number))
    }

    /// The test, and whether a `not` stood before it.
    fn condition(&mut self) -> Parsed<(Test, bool)> {
        let is_not = self.peek().is("not") && (self.is_prefix() || self.ahead(1).is("("));
        let negated = is_not && self.eat("not") || self.eat("!");
        let enclosed = self.eat("(");
        let left = self.value()?;
        let test = self
            .comparison(left, EqualsSign::Compares)?
            .map_or_else(|| Self::compared_with_zero(left, "!="), Ok)?;
        if enclosed {
            self.expect(")")?;
        }
        Ok((test, negated))
    }

    pub(super) fn goto(&mut self) -> Parsed<Block> {
        if self.eat_keyword("goto") {
            self.label()
        } else {
            Err(self.expected_no_expression("'goto'"))
        }
    }

    fn branch(&mut self, jumps_if: JumpsIf) -> Parsed<()> {
        let (test, negated) = self.condition()?;
        self.eat_keyword("then");
        let taken = self.goto()?;
        let written = if self.eat_keyword("else") {
            self.eat_keyword("goto");
            Some(self.label()?)
        } else {
            None
        };
        let mut hint = Hint::None;
        self.marks(|mark| {
            hint = match mark {
                ["likely"] => Hint::Likely,
                ["unlikely"] => Hint::Unlikely,
                ["chance", number @ ..] => Hint::Measured(Probability::from_parts(number)?),
                _ => return None,
            };
            Some(())
        })?;
        let labelled = written.or_else(|| self.following_block());
        let builder = &mut self.body.builder;
        let other = labelled.unwrap_or_else(|| builder.new_block());
        let (then, otherwise) = if (jumps_if == JumpsIf::True) == negated {
            (other, taken)
        } else {
            (taken, other)
        };
        builder.branch(test, then, otherwise, hint);
        if labelled.is_none() {
            builder.start(other);
        }
        Ok(())
    }

    fn switch(&mut self) -> Parsed<Inst> {
        let value = self.value()?;
        self.expect("(")?;
        let mut cases = self.closed_list(|parser| {
            let low = parser.integer()?;
            let high = if parser.eat("to") {
                parser.integer()?
            } else {
                low
            };
            parser.expect(":")?;
            Ok(SwitchCase {
                low,
                high,
                target: parser.label()?,
            })
        })?;
        self.expect("else")?;
        let default = self.goto()?;
        let at = self.peek().at;
        let chances = self.chances()?;
        if !chances.is_empty() && !cases.is_sorted_by_key(|case| case.low) {
            return Err(semantic(at, "cases that have chances must be in order"));
        }
        cases.sort_by_key(|case| case.low);
        let ty = value.natural_type();
        Ok(Inst::Switch(Box::new(Switch {
            ty,
            value: value.at_type(ty)?,
            cases,
            default,
            chances,
        })))
    }

    fn chances(&mut self) -> Parsed<Vec<Probability>> {
        let mut chances = Vec::new();
        self.marks(|mark| {
            let ["chance", number @ ..] = mark else {
                return None;
            };
            chances.push(Probability::from_parts(number)?);
            Some(())
        })?;
        Ok(chances)
    }

    fn indirect_jump(&mut self) -> Parsed<Inst> {
        let address = self.operand(self.module.target.pointer())?;
        self.expect("(")?;
        let targets = self.closed_list(|parser| {
            let label = parser.mention()?;
            parser.expect(":")?;
            Ok((label, parser.label()?))
        })?;
        Ok(Inst::IndirectJump(Box::new(IndirectJump {
            address,
            targets,
            chances: self.chances()?,
        })))
    }

    /// If the header names no results, the first `return` with a value does.
    fn ret(&mut self) -> Parsed<Inst> {
        if self.peek().ends_statement() {
            return Ok(Inst::Return(Default::default()));
        }
        let values = if self.eat("(") {
            self.closed_list(Self::value)?
        } else {
            self.list(Self::value)?
        };
        let results = &mut self.body.builder.func.results;
        if results.is_empty() {
            results.extend(values.iter().map(|value| value.natural_type()));
        }
        let typed = |(index, value): (usize, WrittenOperand)| {
            value.at_type(results.get(index).copied().unwrap_or(value.natural_type()))
        };
        values
            .into_iter()
            .enumerate()
            .map(typed)
            .collect::<Parsed<_>>()
            .map(Inst::Return)
    }
}
