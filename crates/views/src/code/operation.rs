//! An instruction taken apart into an operator and its operands.

use limpide_ir::text::{Printer, Spelled};
use limpide_ir::{Inst, Operand, Var};

pub fn operator(printer: &Printer, inst: &Inst) -> String {
    match inst {
        Inst::Copy { .. } => "=".into(),
        Inst::Unary { op, .. } => op.spelling().into(),
        Inst::Binary { op, .. } => op.spelling().into(),
        Inst::Compare { test, .. } | Inst::Branch { test, .. } => test.cond.spelling().into(),
        Inst::Select(select) => format!("{} ?:", select.test.cond.spelling()),
        Inst::Call(_) => "call".into(),
        // The text of any other starts with its operator.
        _ => {
            let text = printer.expression(inst);
            let word = text
                .trim_start_matches("builtin ")
                .split([' ', '('])
                .next()
                .unwrap_or_default();
            match inst {
                Inst::Load { address, .. } | Inst::Store { address, .. } if address.offset != 0 => {
                    format!("{word}{:+}", address.offset)
                }
                Inst::CopyMemory { size, .. } => format!("{word}.{size}"),
                Inst::FillMemory { byte, size, .. } => format!("{word}.{byte}.{size}"),
                _ => word.into(),
            }
        }
    }
}

pub fn operands(inst: &Inst) -> Vec<Operand> {
    let mut operands = Vec::new();
    inst.for_each_operand(|&operand| operands.push(operand));
    operands
}

pub fn results(inst: &Inst) -> Vec<Var> {
    let mut results = Vec::new();
    inst.for_each_result(|&var| results.push(var));
    results
}
