//! A textbook's arrays: `a[i]`, and where each lies in the imaginary memory.

use super::operand::WrittenOperand;
use super::reals::Holder;
use super::{Parsed, TacParser, semantic};
use crate::text::lex::{TacToken, TokenKind};
use crate::{Address, ArrayOutput, BinaryOp, Operand, TextbookArray, Type};

/// An element of an array, in memory.
pub(super) struct Element {
    pub address: Address,
    pub is_real: bool,
}

/// What stands between the brackets: a sum of at most two variables and a constant.
#[derive(Default)]
struct WrittenIndex {
    added: Option<Operand>,
    /// A second variable, which is added or subtracted.
    second: Option<(BinaryOp, Operand)>,
    offset: i32,
}

impl<'a> TacParser<'a, '_> {
    /// The array of this name, which gets its cells when it is first asked for.
    pub(super) fn array(&mut self, name: TacToken<'a>) -> Parsed<&mut TextbookArray> {
        let symbol = self.module.names.intern(name.text);
        let arrays = &mut self.module.textbook_arrays;
        if let Some(index) = arrays.iter().position(|array| array.name == symbol) {
            return Ok(&mut arrays[index]);
        }
        if arrays.len() == TextbookArray::MAX_COUNT {
            let message = format!("at most {} names can have an address", arrays.len());
            return Err(semantic(name.at, message));
        }
        Ok(arrays.push_mut(TextbookArray {
            name: symbol,
            cell: (arrays.len() as i32 + 1) * TextbookArray::CELLS,
            holds_reals: [Holder::Array, Holder::TypedArray]
                .iter()
                .any(|holder| self.body.reals.contains(&holder(name.text))),
            is_indexed: self.body.arrays.contains(name.text),
            is_constant: false,
            output: ArrayOutput::Never,
        }))
    }

    /// Whether a name is only ever indexed, so that it is an array, and no pointer.
    pub(super) fn is_plain_array(&self, name: &str) -> bool {
        self.module.textbook_memory
            && self.body.arrays.contains(name)
            && !self.body.scalars.contains(name)
    }

    pub(super) fn is_at_element(&self) -> bool {
        self.peek().kind == TokenKind::Word && self.ahead(1).is("[")
    }

    /// `a[i]` on the left of an assignment.
    pub(super) fn assigned_element(&mut self) -> Parsed<Element> {
        let name = self.peek();
        let element = self.element()?;
        if self.module.textbook_memory {
            self.body.assigned_arrays.insert(name.text);
        }
        Ok(element)
    }

    /// `a[i]`, `a[4]`, `a[i + 4]` or `a[i - j]`. What an address cannot hold is added in temporaries.
    pub(super) fn element(&mut self) -> Parsed<Element> {
        let name = self.peek();
        let is_real = self.body.reals.contains(&Holder::Array(name.text));
        let ty = self.address_type();
        let is_constant = self.options.as_written && self.is_plain_array(name.text);
        let base = if is_constant {
            self.advance();
            None
        } else {
            Some(self.operand(ty)?)
        };
        let index = self.index(ty)?;
        let builder = &mut self.body.builder;
        let mut sum = match (base, index.added) {
            (Some(base), Some(added)) => builder.binary(BinaryOp::Add, ty, base, added),
            (base, added) => base.or(added).unwrap_or(Operand::Int(0)),
        };
        if let Some((op, second)) = index.second {
            sum = builder.binary(op, ty, sum, second);
        }
        let mut offset = index.offset;
        if is_constant {
            let array = self.array(name)?;
            array.is_constant = true;
            offset = offset.wrapping_add(array.cell);
        }
        let address = Address { base: sum, offset };
        Ok(Element { address, is_real })
    }

    fn index(&mut self, ty: Type) -> Parsed<WrittenIndex> {
        self.expect("[")?;
        let mut index = WrittenIndex::default();
        index.add(BinaryOp::Add, self.value()?, ty)?;
        if self.eat("+") {
            index.add(BinaryOp::Add, self.value()?, ty)?;
        } else if self.eat("-") {
            index.add(BinaryOp::Sub, self.value()?, ty)?;
        }
        if !self.eat("]") {
            return Err(self.expected_no_expression("']'"));
        }
        Ok(index)
    }
}

impl WrittenIndex {
    fn add(&mut self, op: BinaryOp, term: WrittenOperand, ty: Type) -> Parsed<()> {
        let term = term.at_type(ty)?;
        let constant = term.as_int().and_then(|value| i32::try_from(value).ok());
        let offset = constant.and_then(|value| match op {
            BinaryOp::Sub => self.offset.checked_sub(value),
            _ => self.offset.checked_add(value),
        });
        if let Some(offset) = offset {
            self.offset = offset;
        } else if op == BinaryOp::Add && self.added.is_none() {
            self.added = Some(term);
        } else {
            self.second = Some((op, term));
        }
        Ok(())
    }
}
