//! Adding a basic induction variable to a loop, and removing a phi that only trails one.

use crate::edit;
use limpide_analysis::Definitions;
use limpide_analysis::induction::{Increment, Induction, InductionVariable};
use limpide_ir::{BinaryOp, Block, Function, Inst, InstId, Operand, Type};

/// A counter to add. The fields are those of [`InductionVariable`].
pub struct NewCounter {
    pub ty: Type,
    pub start: Operand,
    pub step: i64,
    pub no_overflow: bool,
}

impl NewCounter {
    /// Puts its phi and its increment before those of `model`, so that it is available wherever that is.
    pub fn add_beside(
        self,
        model: &InductionVariable,
        induction: &Induction,
        func: &mut Function,
        definitions: &mut Definitions,
    ) -> InductionVariable {
        let var = func.new_temp(self.ty);
        let next = func.new_temp(self.ty);
        let Inst::Phi { inputs, .. } = &func[model.phi] else {
            unreachable!("a counter is a phi");
        };
        let mut inputs = inputs.clone();
        for (source, value) in &mut inputs {
            *value = if *source == induction.entry {
                self.start
            } else {
                next.into()
            };
        }
        let phi = func.insert_before(model.phi, Inst::Phi { dst: var, inputs });
        let addition = Inst::Binary {
            dst: next,
            op: BinaryOp::Add,
            ty: self.ty,
            left: var.into(),
            right: Operand::Int(self.step),
            no_overflow: self.no_overflow,
            is_address: false,
        };
        let increment = func.insert_before(model.increment, addition);
        definitions.record(func, phi);
        definitions.record(func, increment);
        InductionVariable {
            var,
            ty: self.ty,
            start: self.start,
            step: self.step,
            next,
            no_overflow: self.no_overflow,
            phi,
            increment,
        }
    }
}

/// Rotating `for (i = 0; i + 4 <= n; i += 4)` leaves `i` as a phi that is always one step behind a counter. Such a
/// *wrap-around variable* becomes a subtraction, which shows that it is linear. Tells whether there was one.
///
/// ```text
/// L1: i = phi(L0: 0, L1: j)             L1: j = phi(L0: 4, L1: k)
///     j = phi(L0: 4, L1: k)       →         i = j - 4
///     k = j + 4                             k = j + 4
/// ```
pub fn derive_trailing_phis(
    func: &mut Function,
    definitions: &Definitions,
    induction: &Induction,
    header: Block,
) -> bool {
    let mut changed = false;
    let mut cursor = edit::Cursor::new(func, header);
    while let Some(id) = cursor.next(func)
        && func[id].is_phi()
    {
        if let Some(subtraction) = as_subtraction(func, definitions, induction, id) {
            let position = edit::after_phis(func, header);
            func.move_before(id, position);
            func[id] = subtraction;
            changed = true;
        }
    }
    changed
}

fn as_subtraction(
    func: &Function,
    definitions: &Definitions,
    induction: &Induction,
    phi: InstId,
) -> Option<Inst> {
    let &[one, other] = edit::phi_inputs(func, phi) else {
        return None;
    };
    let [(_, initial), (_, next)] = if one.0 == induction.entry {
        [one, other]
    } else {
        [other, one]
    };
    let counter = induction.counter(next)?;
    let ty = counter.ty;
    let starts_exactly = match (initial, counter.start) {
        (Operand::Int(initial), Operand::Int(start))
            if ty.signed(start.wrapping_sub(initial)) == counter.step =>
        {
            start.checked_sub(initial) == Some(counter.step)
        }
        _ => {
            let increment = Increment::of(definitions.inst(func, counter.start)?)?;
            let is_a_step_ahead = initial == increment.old.into() && increment.step == counter.step;
            is_a_step_ahead.then_some(increment.no_overflow)?
        }
    };
    let back = ty.signed(counter.step.wrapping_neg());
    Some(Inst::Binary {
        dst: edit::phi_result(func, phi),
        op: BinaryOp::Add,
        ty,
        left: next,
        right: Operand::Int(back),
        no_overflow: starts_exactly && counter.no_overflow && back != counter.step,
        is_address: false,
    })
}
