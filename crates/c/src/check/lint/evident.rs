//! What is evident from the text of an expression, for the warnings that follow control through statements.

use crate::check::Checker;
use crate::constant;
use crate::tree::*;

/// How far into an expression its constants and effects are looked for.
const FOLDING_DEPTH: u32 = 8;

impl Checker<'_> {
    /// Whether the cases leave out no value of a type that is narrower than `int`.
    pub fn covers_every_value(&self, switch: &Switch) -> bool {
        let value = self.unwidened(switch.value);
        let bits = match (self.bit_field(value), self.types().integer(self.ty(value))) {
            _ if self.is_logical(value) => 1,
            (Some(field), _) => field.width,
            (None, Some(range)) => range.bits.into(),
            (None, None) => return false,
        };
        bits < 32
            && switch
                .cases
                .iter()
                .map(|case| case.high.saturating_sub(case.low).saturating_add(1))
                .fold(0, i128::saturating_add)
                >= 1 << bits
    }

    /// Whether an expression plainly has a side effect.
    pub fn does_something(&self, expr: ExprId) -> bool {
        has_effect(&self.unit, expr, FOLDING_DEPTH)
    }
}

fn has_effect(unit: &Unit, expr: ExprId, depth: u32) -> bool {
    use ExprKind::*;
    let within = |inner| depth > 0 && has_effect(unit, inner, depth - 1);
    match unit[expr].kind {
        Assign(..) | CompoundAssign(..) | Step(..) | Call(..) | Statements(..) => true,
        Builtin(..) => constant::truth(unit, expr).is_none(),
        Convert(inner) | Cast(inner) | Unary(_, inner) => within(inner),
        Binary(_, left, right) | Comma(left, right) => within(left) || within(right),
        And(..) | Or(..) | Conditional(..) if constant::truth(unit, expr).is_some() => false,
        And(left, right) | Or(left, right) => within(left) || within(right),
        Conditional(condition, then, otherwise) => match constant::truth(unit, condition) {
            Some(truth) => within(if truth { then } else { otherwise }),
            None => within(condition) || within(then) || within(otherwise),
        },
        _ => false,
    }
}

/// The truth of a condition, if its constants decide it: that of `x || 1` too.
pub(in crate::check) fn folded_truth(unit: &Unit, condition: ExprId) -> Option<bool> {
    truth_within(unit, condition, FOLDING_DEPTH)
}

fn truth_within(unit: &Unit, condition: ExprId, depth: u32) -> Option<bool> {
    use ExprKind::*;
    if let known @ Some(_) = constant::truth(unit, condition) {
        return known;
    }
    let truth = |inner| truth_within(unit, inner, depth.checked_sub(1)?);
    let decides = |left, right, value| {
        (truth(left) == Some(value) || truth(right) == Some(value)).then_some(value)
    };
    match unit[condition].kind {
        And(left, right) => decides(left, right, false),
        Or(left, right) => decides(left, right, true),
        Unary(UnaryOp::Not, inner) => truth(inner).map(|truth| !truth),
        Comma(_, last) => truth(last),
        Builtin(crate::tree::Builtin::Expect, arguments) => truth(*unit[arguments].first()?),
        Convert(inner)
            if unit.types.size_of(unit[inner].ty) <= unit.types.size_of(unit[condition].ty) =>
        {
            truth(inner)
        }
        _ => None,
    }
}
