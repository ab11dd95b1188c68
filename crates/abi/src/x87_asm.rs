//! Inline assembly with operands on the x87 stack, which no back end allocates. Such operands are given to it in
//! memory, and the template gains the instructions that push the inputs and pop the results.

use crate::FloatFormat;
use limpide_ir::Target;

/// One operand of the statement; outputs come first.
#[derive(Clone, Copy, Debug)]
pub struct AsmOperand<'a> {
    pub constraint: &'a str,
    pub format: Option<FloatFormat>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StackAsm {
    /// For each operand on the stack, what the template must say in its place.
    pub registers: Vec<Option<String>>,
    pub before: String,
    pub after: String,
}

const STACK_SIZE: usize = 8;

fn register(depth: usize) -> String {
    format!("st({depth})")
}

impl StackAsm {
    /// `None` if no operand is on the stack, or if the operands break its rules.
    pub fn plan(target: Target, operands: &[AsmOperand], clobbers: &[Box<str>]) -> Option<StackAsm> {
        let letters = |operand: &AsmOperand<'_>| operand.constraint.trim_start_matches(['=', '+', '&']).to_owned();
        let fixed = |operand: &AsmOperand| ["t", "u"].iter().position(|&letter| letter == letters(operand));
        let tied = |operand: &AsmOperand| fixed(operands.get(operand.constraint.parse::<usize>().ok()?)?);
        let mut depths: Vec<_> = operands.iter().map(|operand| fixed(operand).or_else(|| tied(operand))).collect();
        let is_read = |index: usize| !operands[index].constraint.starts_with('=');
        let mut free =
            (0..operands.len()).filter(|&index| is_read(index) && depths[index].is_some()).count()..STACK_SIZE;
        for index in (0..operands.len()).filter(|&index| operands[index].constraint == "f") {
            depths[index] = Some(free.next()?);
        }
        if target != Target::X86_64 || depths.iter().all(Option::is_none) {
            return None;
        }

        // The operands of one direction by depth, which must fill the top of the stack.
        let stack = |is_included: &dyn Fn(usize) -> bool| {
            let included = (0..operands.len()).filter(|&index| is_included(index));
            let mut stack: Vec<_> = included.filter_map(|index| Some((depths[index]?, index))).collect();
            stack.sort_unstable();
            stack.iter().enumerate().all(|(depth, entry)| entry.0 == depth).then_some(stack)
        };
        let (inputs, outputs) = (stack(&is_read)?, stack(&|index| operands[index].constraint.starts_with(['=', '+']))?);
        let transfer = |mnemonic: &str, index: usize| {
            let suffix = match operands[index].format? {
                FloatFormat::Single => 's',
                FloatFormat::Double => 'l',
                FloatFormat::X87 => 't',
                FloatFormat::Quad => return None,
            };
            Some(format!("\n\t{mnemonic}{suffix} %{index}\n\t"))
        };
        // The statement itself pops an input that is also an output, or whose register it says that it clobbers.
        let is_popped = |&&(depth, index): &&(usize, usize)| {
            let is_its = |name: &str| name == register(depth) || (name == "st" && depth == 0);
            let is_clobbered = clobbers.iter().any(|name| is_its(name.trim_start_matches('%')));
            is_clobbered || tied(&operands[index]).is_some() || operands[index].constraint.starts_with('+')
        };
        let stored: String = outputs.iter().map(|&(_, index)| transfer("fstp", index)).collect::<Option<_>>()?;
        Some(StackAsm {
            registers: depths.iter().map(|depth| depth.map(|depth| format!("%{}", register(depth)))).collect(),
            before: inputs.iter().rev().map(|&(_, index)| transfer("fld", index)).collect::<Option<_>>()?,
            after: stored + &"\n\tfstp %%st(0)".repeat(inputs.iter().filter(|input| !is_popped(input)).count()),
        })
    }
}
