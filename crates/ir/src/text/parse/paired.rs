//! `!upper_half` and `!joined_results`, with which version 0.1.0 passed a `v256` as two `v128`.
//!
//! ```text
//! take(a, b !upper_half)       →      v256 t = builtin vector.join.v256(a, b)
//!                                     take(t)
//! ```
//!
//! The function gains the feature that has such registers, since the marks promised that the processor has it.

use super::{Parsed, TacParser, semantic};
use crate::VectorWidth::{V128, V256};
use crate::{
    Arg, Call, Function, Inst, Intrinsic, IntrinsicCall, Operand, PassMode, Type, Var, VectorOp,
};
use limpide_source::Loc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pairing {
    /// The `v128` travels above the one before it.
    UpperHalf,
    /// The value means nothing, but the two results are halves of one.
    JoinedResults,
}

const LONE_HALF: &str = "an upper half must be a v128, after a v128";
const UNJOINED: &str = "joined results must be two v128";

fn operation(dst: Var, op: VectorOp, args: &[Operand]) -> Inst {
    Inst::Intrinsic(Box::new(IntrinsicCall {
        op: Intrinsic::Vector(op, V256),
        args: args.into(),
        dst: Some(dst),
    }))
}

fn halves_of(whole: Var, halves: [Var; 2]) -> [Inst; 2] {
    [0, 1].map(|index| {
        operation(
            halves[index],
            VectorOp::Part(V128, index as u8),
            &[whole.into()],
        )
    })
}

impl TacParser<'_, '_> {
    pub(super) fn pairing_ahead(&self) -> Option<Pairing> {
        match self.ahead(1).text {
            _ if !self.peek().is("!") => None,
            "upper_half" => Some(Pairing::UpperHalf),
            "joined_results" => Some(Pairing::JoinedResults),
            _ => None,
        }
    }

    /// Reads either mark, if one comes next.
    pub(super) fn pairing(&mut self) -> Parsed<Option<Pairing>> {
        let Some(pairing) = self.pairing_ahead() else {
            return Ok(None);
        };
        let Some(feature) = self.module.target.description().pairing_feature else {
            return Err(semantic(
                self.peek().at,
                "only x86-64 has registers for two vectors",
            ));
        };
        self.position += 2;
        self.body.paired.feature = Some(feature);
        Ok(Some(pairing))
    }

    /// Follows the mark of the parameter `var`, which has not been added to the others.
    pub(super) fn pair_parameter(&mut self, pairing: Pairing, var: Var, at: Loc) -> Parsed<()> {
        if pairing == Pairing::JoinedResults {
            self.body.paired.joins_results = true;
            return Ok(());
        }
        let func = &mut self.body.builder.func;
        let lower = func.params.last().map(|param| param.var);
        let Some(lower) =
            lower.filter(|&lower| [lower, var].map(|half| func.type_of(half)) == [Type::V128; 2])
        else {
            return Err(semantic(at, LONE_HALF));
        };
        let whole = func.new_temp(Type::V256);
        func.params.last_mut().expect("there is a lower half").var = whole;
        self.body
            .paired
            .prologue
            .extend(halves_of(whole, [lower, var]));
        Ok(())
    }

    /// Gives a call its arguments. Writes what comes before the last instruction that it needs, and returns that.
    pub(super) fn pair_arguments(
        &mut self,
        mut call: Call,
        args: Vec<(Arg, Option<Pairing>)>,
    ) -> Parsed<Inst> {
        let code = &mut self.body.builder;
        let mut joins_results = false;
        for (arg, pairing) in args {
            match (pairing, call.args.last_mut()) {
                (None, _) => call.args.push(arg),
                (Some(Pairing::JoinedResults), _) => joins_results = true,
                (Some(Pairing::UpperHalf), Some(lower))
                    if [lower.ty, arg.ty] == [Type::V128; 2] && lower.pass == PassMode::Scalar =>
                {
                    let whole = code.vector(VectorOp::Join, V256, &[lower.value, arg.value]);
                    *lower = Arg::scalar(Type::V256, whole);
                }
                (Some(Pairing::UpperHalf), _) => return Err(semantic(code.at, LONE_HALF)),
            }
        }
        if !joins_results {
            return Ok(Inst::Call(Box::new(call)));
        }
        let &[lower, upper] = &call.results[..] else {
            return Err(semantic(code.at, UNJOINED));
        };
        let whole = code.func.new_temp(Type::V256);
        call.results = [whole][..].into();
        code.push(Inst::Call(Box::new(call)));
        let [lower, upper] = halves_of(whole, [lower, upper]);
        code.push(lower);
        Ok(upper)
    }

    pub(super) fn finish_pairs(&mut self, func: &mut Function) -> Parsed<()> {
        let PairedVectors {
            feature,
            prologue,
            joins_results,
        } = std::mem::take(&mut self.body.paired);
        if let Some(feature) = feature {
            func.settings.features.apply(feature, self.module.target);
        }
        for inst in prologue.into_iter().rev() {
            func.prepend(func.entry(), inst, func.at);
        }
        if !joins_results {
            return Ok(());
        }
        if func.results[..] != [Type::V128; 2] {
            return Err(semantic(func.at, UNJOINED));
        }
        func.results = [Type::V256][..].into();
        for index in 0..func.layout.len() {
            let end = func.terminator(func.layout[index]);
            if let Inst::Return(halves) = func[end].clone() {
                let whole = func.new_temp(Type::V256);
                func.insert_before(end, operation(whole, VectorOp::Join, &halves));
                func[end] = Inst::Return([whole.into()][..].into());
            }
        }
        Ok(())
    }
}

/// What the marks of one function leave to be done at its end.
#[derive(Default)]
pub(super) struct PairedVectors {
    feature: Option<&'static str>,
    /// Takes the parameters apart.
    prologue: Vec<Inst>,
    joins_results: bool,
}
