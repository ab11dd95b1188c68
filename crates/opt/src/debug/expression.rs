//! Building the expression of a binding, with its constants folded on the way.

use limpide_ir::debug::{Step, Value};
use limpide_ir::{BinaryOp, Operand, Test, Type, fold};
use smallvec::SmallVec;

/// Steps in postfix order.
#[derive(Default)]
pub(super) struct Expression {
    steps: SmallVec<[Step; Step::MAX_COUNT]>,
}

impl Expression {
    pub fn push(&mut self, step: Step) {
        if let Some(constant) = self.folded(step) {
            self.steps.truncate(self.steps.len() - step.operand_count());
            self.steps.push(Step::Push(constant));
            return;
        }
        match (step, self.steps.last()) {
            (Step::Binary(BinaryOp::Add, ty), Some(&Step::Push(Operand::Int(addend)))) => {
                self.steps.pop();
                self.add(ty, addend);
            }
            (Step::Binary(BinaryOp::Sub, ty), Some(&Step::Push(Operand::Int(subtrahend)))) => {
                self.steps.pop();
                self.add(ty, subtrahend.wrapping_neg());
            }
            _ => self.steps.push(step),
        }
    }

    /// The result of a step whose operands are constants.
    fn folded(&self, step: Step) -> Option<Operand> {
        use Operand::Int;
        use Step::Push;
        match (step, &self.steps[..]) {
            (Step::Unary(op, ty), &[.., Push(value @ Int(_))]) => fold::unary(op, ty, value),
            (Step::Convert(op, from, to), &[.., Push(value @ Int(_))]) => {
                fold::convert(op, from, to, value)
            }
            (Step::Binary(op, ty), &[.., Push(left @ Int(_)), Push(right @ Int(_))]) => {
                fold::binary(op, ty, left, right)
            }
            (Step::Binary(BinaryOp::Add, _), &[.., Push(base), Push(Int(bytes))]) => {
                base.displaced(bytes)
            }
            (Step::Compare(cond, ty), &[.., Push(left @ Int(_)), Push(right @ Int(_))]) => {
                let test = Test {
                    cond,
                    ty,
                    left,
                    right,
                };
                fold::test(test).map(|holds| Int(holds.into()))
            }
            _ => None,
        }
    }

    /// Adds a constant, together with one that was added just before. So a counter stays short however often it steps.
    fn add(&mut self, ty: Type, mut addend: i64) {
        let sum = Step::Binary(BinaryOp::Add, ty);
        if let [.., Step::Push(Operand::Int(earlier)), last] = self.steps[..]
            && last == sum
        {
            self.steps.truncate(self.steps.len() - 2);
            addend = addend.wrapping_add(earlier);
        }
        if ty.signed(addend) != 0 {
            self.steps.push(Step::Push(Operand::int(ty, addend)));
            self.steps.push(sum);
        }
    }

    /// The expression as the value of a piece of `size` bytes.
    pub fn into_value(mut self, size: u32) -> Value {
        // A piece takes only the low bytes.
        while let Some(&Step::Convert(_, from, to)) = self.steps.last()
            && size <= from.bytes().min(to.bytes())
        {
            self.steps.pop();
        }
        match self.steps[..] {
            [Step::Push(operand)] => Value::Operand(operand),
            _ if self.steps.len() > Step::MAX_COUNT => Value::Unknown,
            _ => Value::Computed(self.steps[..].into()),
        }
    }

    /// The expression as the address of a piece, which lies `offset` bytes further on.
    pub fn into_address(self, offset: i32) -> Value {
        match self.steps[..] {
            [Step::Push(base)] => Value::Memory(base, offset),
            _ => Value::Unknown,
        }
    }
}

/// The value of a piece of `size` bytes, with one operand in the place of another.
pub(super) fn substituted(value: &Value, size: u32, old: Operand, new: Operand) -> Value {
    let mut value = value.clone();
    value.for_each_operand_mut(|operand| {
        if *operand == old {
            *operand = new;
        }
    });
    let Value::Computed(steps) = &value else {
        return value;
    };
    let mut expression = Expression::default();
    for &step in steps {
        expression.push(step);
    }
    expression.into_value(size)
}
