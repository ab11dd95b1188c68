//! The checks that make Mini safe. They are ordinary branches and calls, so no sound pass can remove a failing one.

use super::Lowering;
use limpide_ir::{Arg, BinaryOp, Block, Cond, Conversion, Hint, Inst, Operand, Test, Type, fold};
use limpide_source::Loc;

/// A rare path, which is placed after the function's body.
pub(super) struct Detour {
    block: Block,
    at: Loc,
    action: FailureAction,
}

enum FailureAction {
    /// Calls the run-time function with the position, then these numbers.
    Fail(&'static str, Vec<Operand>),
    /// Runs the instruction and goes back.
    Replace(Inst, Block),
}

impl Lowering<'_> {
    fn detour_if(&mut self, cond: Cond, left: Operand, right: i64, action: FailureAction) {
        let block = self.builder.new_block();
        let usual = self.builder.new_block();
        self.builder.branch(
            Test {
                cond,
                ty: Type::I32,
                left,
                right: Operand::Int(right),
            },
            block,
            usual,
            Hint::None,
        );
        self.builder.start(usual);
        self.detours.push(Detour {
            block,
            at: self.builder.at,
            action,
        });
    }

    pub(super) fn emit_detours(&mut self) {
        for Detour { block, at, action } in std::mem::take(&mut self.detours) {
            self.builder.at = at;
            self.builder.start(block);
            match action {
                FailureAction::Fail(name, numbers) => {
                    let mut args = vec![self.position()];
                    args.extend(
                        numbers
                            .into_iter()
                            .map(|number| Arg::scalar(Type::I32, number)),
                    );
                    self.call_runtime(name, &args, None);
                    self.builder.push(Inst::Unreachable);
                }
                FailureAction::Replace(inst, back) => {
                    self.builder.push(inst);
                    self.builder.jump(back);
                }
            }
        }
    }

    /// The current source position, as the argument of a function that may have to report it.
    pub(super) fn position(&mut self) -> Arg {
        let position = self.sources.position(self.builder.at);
        let text = position
            .map(|it| format!("{}:{}:{}: ", self.sources.name(it.file), it.line, it.column));
        Arg::scalar(
            self.pointer(),
            self.string(text.unwrap_or_default().as_bytes()),
        )
    }

    /// One unsigned comparison catches negative indices too.
    pub(super) fn check_index(&mut self, index: Operand, length: u32) {
        let action = FailureAction::Fail("fail_index", vec![index, Operand::Int(length.into())]);
        self.detour_if(Cond::UGe, index, Type::I32.signed(length.into()), action);
    }

    /// `int` wraps, but a processor traps on the least integer divided by -1, so -1 takes a path of its own.
    pub(super) fn divide(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        if right
            .as_int()
            .is_some_and(|divisor| divisor != 0 && divisor != -1)
        {
            return self.builder.binary(op, Type::I32, left, right);
        }
        self.detour_if(
            Cond::Eq,
            right,
            0,
            FailureAction::Fail("fail_division", Vec::new()),
        );
        if left
            .as_int()
            .is_some_and(|dividend| dividend != i64::from(i32::MIN))
        {
            return self.builder.binary(op, Type::I32, left, right);
        }
        let dst = self.builder.func.new_temp(Type::I32);
        let back = self.builder.new_block();
        let by_minus_one = match op {
            BinaryOp::SDiv => Inst::binary(dst, BinaryOp::Sub, Type::I32, Operand::Int(0), left),
            _ => Inst::Copy {
                dst,
                value: Operand::Int(0),
            },
        };
        self.detour_if(
            Cond::Eq,
            right,
            -1,
            FailureAction::Replace(by_minus_one, back),
        );
        self.builder
            .push(Inst::binary(dst, op, Type::I32, left, right));
        self.builder.start(back);
        dst.into()
    }

    /// Processors disagree on a real that no `int` holds, so it is first brought into range; NaN gives zero.
    pub(super) fn truncate(&mut self, mut value: Operand) -> Operand {
        for (cond, bound, replacement) in [
            (Cond::FUnordered, 0, 0),
            (Cond::FLt, i32::MIN, i32::MIN),
            (Cond::FGt, i32::MAX, i32::MAX),
        ] {
            let [right, replacement] =
                [bound, replacement].map(|number| fold::float(Type::F64, number.into()));
            value = self.builder.select(
                Type::F64,
                Test {
                    cond,
                    ty: Type::F64,
                    left: value,
                    right,
                },
                replacement,
                value,
            );
        }
        self.builder
            .convert(Conversion::FloatToSigned, Type::F64, Type::I32, value)
    }
}
