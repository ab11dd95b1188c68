//! The source's variables in optimized code, found by following its debug records as it runs.
//!
//! A back end must work out where each value is at each address. The interpreter simply evaluates every binding that
//! it passes, and keeps the bytes.

use crate::machine::{CallFrame, Interpreter};
use limpide_ir::debug::{Binding, HomePlace, Instance, Record, Step, Value, VariableId};
use limpide_ir::{Operand, Test, fold};
use rustc_hash::FxHashMap;

/// What the bindings so far have said of one variable.
#[derive(Clone)]
pub(crate) enum BoundValue {
    /// `None` is a byte that is optimized out. One that nothing has bound yet is zero, like new memory.
    Bytes(Vec<Option<u8>>),
    At(u64),
}

/// Those of one call.
pub(crate) type BoundValues = FxHashMap<VariableId, BoundValue>;

impl Interpreter<'_> {
    /// Takes in the records before the next instruction, as far as `goes_on` allows.
    pub(crate) fn follow_bindings(&mut self, goes_on: impl Fn(&Record) -> bool) {
        let &CallFrame { func, at, .. } = self.frame();
        for record in func.records_before(at).take_while(|record| goes_on(record)) {
            if let Record::Bind(binding) = record
                && binding.piece.variable.instance == Instance::OWN
            {
                self.bind(binding);
            }
        }
    }

    fn bind(&mut self, Binding { piece, value }: &Binding) {
        let bits = match *value {
            Value::Operand(operand) => Some(self.value(operand).bits),
            Value::Computed(ref steps) => self.evaluate(steps).map(|number| number as _),
            Value::Memory(base, offset) if piece.is_whole => {
                let address = self
                    .value(base)
                    .address()
                    .wrapping_add_signed(offset.into());
                self.bound_values()
                    .insert(piece.variable.id, BoundValue::At(address));
                return;
            }
            Value::Memory(..) | Value::AddressOf(..) | Value::Unknown => None,
        };
        let mut bytes = match self.bound_values().remove(&piece.variable.id) {
            Some(BoundValue::Bytes(bytes)) => bytes,
            Some(BoundValue::At(_)) | None => Vec::new(),
        };
        bytes.resize(bytes.len().max(piece.end() as usize), Some(0));
        for index in 0..piece.size as usize {
            let byte = bits.and_then(|bits| bits.to_le_bytes().get(index).copied());
            bytes[piece.offset as usize + index] = byte;
        }
        self.bound_values()
            .insert(piece.variable.id, BoundValue::Bytes(bytes));
    }

    fn bound_values(&mut self) -> &mut BoundValues {
        &mut self.frames.last_mut().expect("a call is in progress").bound
    }

    fn evaluate(&self, steps: &[Step]) -> Option<i64> {
        let mut stack: Vec<i64> = Vec::new();
        for &step in steps {
            let operands = stack.split_off(stack.len() - step.operand_count());
            let operand = |ty, index: usize| Operand::int(ty, operands[index]);
            let result = match step {
                Step::Push(pushed) => Operand::Int(self.value(pushed).bits as i64),
                Step::Unary(op, ty) => fold::unary(op, ty, operand(ty, 0))?,
                Step::Binary(op, ty) => fold::binary(op, ty, operand(ty, 0), operand(ty, 1))?,
                Step::Convert(op, from, to) => fold::convert(op, from, to, operand(from, 0))?,
                Step::Compare(cond, ty) => {
                    let test = Test {
                        cond,
                        ty,
                        left: operand(ty, 0),
                        right: operand(ty, 1),
                    };
                    Operand::Int(fold::test(test)?.into())
                }
            };
            stack.push(result.as_int()?);
        }
        stack.pop()
    }

    /// What is known of a variable: its slot if it still has one, and otherwise its bindings.
    pub(crate) fn bound_value(&self, frame: &CallFrame, id: VariableId) -> Option<BoundValue> {
        for home in &frame.func.debug.as_ref()?.homes {
            let variable = home.piece.variable;
            if let HomePlace::Slot(slot, offset) = home.place
                && variable.instance == Instance::OWN
                && variable.id == id
                && home.piece.is_whole
            {
                let start = self.stack_objects.get(frame.first_object + slot.index())?;
                return Some(BoundValue::At(start.wrapping_add_signed(offset.into())));
            }
        }
        frame.bound.get(&id).cloned()
    }
}
