//! Adding a basic induction variable to a loop.

use limpide_analysis::Definitions;
use limpide_analysis::induction::{Induction, InductionVariable};
use limpide_ir::{BinaryOp, Function, Inst, Operand, Type};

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
