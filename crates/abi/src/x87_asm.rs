//! Inline assembly with operands on the x87 stack, or in the MMX registers that share it. No back end allocates these,
//! so such operands are given to it in memory, and the template gains the instructions that load and store them:
//!
//! ```text
//!     asm("fsqrt" : "=t"(y) : "0"(x))    →    fldt %1; fsqrt; fstpt %0    with y and x in memory
//! ```

use crate::{FloatFormat, Platform};
use limpide_ir::Target;

/// One operand of the statement; outputs come first.
#[derive(Clone, Copy, Debug)]
pub struct ConstrainedOperand<'a> {
    pub constraint: &'a str,
    pub format: Option<FloatFormat>,
    /// In bytes.
    pub size: u64,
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
    pub fn plan(
        target: Target,
        operands: &[ConstrainedOperand],
        clobbers: &[Box<str>],
    ) -> Option<StackAsm> {
        if !Platform::of(target).has_x87_stack {
            return None;
        }
        StackAsm::plan_x87(operands, clobbers).or_else(|| StackAsm::plan_mmx(operands, clobbers))
    }

    fn plan_mmx(operands: &[ConstrainedOperand], clobbers: &[Box<str>]) -> Option<StackAsm> {
        // An operand that may also be in a general or an SSE register is left to the back end.
        let is_mmx = |constraint: &str| {
            constraint.contains('y') && !constraint.contains(['r', 'x', 'g', ',', '{'])
        };
        if !operands.iter().any(|operand| is_mmx(operand.constraint)) {
            return None;
        }
        let tied = |operand: &ConstrainedOperand| {
            operand
                .constraint
                .trim_start_matches('%')
                .parse::<usize>()
                .ok()
        };
        let is_free = |number: &usize| {
            clobbers
                .iter()
                .all(|name| name.trim_start_matches('%') != format!("mm{number}"))
        };
        let mut unused = (0..STACK_SIZE).filter(is_free);
        // The registers of outputs that are only written once all inputs are read.
        let mut shareable = Vec::new();
        let mut numbers: Vec<Option<usize>> = Vec::new();
        let mut plan = StackAsm::default();
        for (index, operand) in operands.iter().enumerate() {
            let constraint = operand.constraint;
            let is_output = constraint.starts_with(['=', '+']);
            let number = match tied(operand) {
                Some(output) => numbers.get(output).copied().flatten(),
                None if !is_mmx(constraint) => None,
                None if is_output => Some(unused.next()?),
                None => Some(unused.next().or_else(|| shareable.pop())?),
            };
            numbers.push(number);
            plan.registers
                .push(number.map(|number| format!("%mm{number}")));
            let Some(number) = number else { continue };
            let mnemonic = match operand.size {
                4 => "movd",
                8 => "movq",
                _ => return None,
            };
            if !constraint.starts_with('=') {
                plan.before +=
                    &format!("{mnemonic} {{%{index}, %%mm{number}|mm{number}, %x{index}}}\n\t");
            } else if !constraint.contains('&')
                && operands.iter().all(|other| tied(other) != Some(index))
            {
                shareable.push(number);
            }
            if is_output {
                plan.after +=
                    &format!("\n\t{mnemonic} {{%%mm{number}, %{index}|%x{index}, mm{number}}}");
            }
        }
        Some(plan)
    }

    fn plan_x87(operands: &[ConstrainedOperand], clobbers: &[Box<str>]) -> Option<StackAsm> {
        let letters = |operand: &ConstrainedOperand<'_>| {
            operand
                .constraint
                .trim_start_matches(['=', '+', '&'])
                .to_owned()
        };
        let fixed = |operand: &ConstrainedOperand| {
            ["t", "u"]
                .iter()
                .position(|&letter| letter == letters(operand))
        };
        let tied = |operand: &ConstrainedOperand| {
            fixed(operands.get(operand.constraint.parse::<usize>().ok()?)?)
        };
        let mut depths: Vec<_> = operands
            .iter()
            .map(|operand| fixed(operand).or_else(|| tied(operand)))
            .collect();
        let is_read = |index: usize| !operands[index].constraint.starts_with('=');
        let mut free = (0..operands.len())
            .filter(|&index| is_read(index) && depths[index].is_some())
            .count()..STACK_SIZE;
        for index in (0..operands.len()).filter(|&index| operands[index].constraint == "f") {
            depths[index] = Some(free.next()?);
        }
        if depths.iter().all(Option::is_none) {
            return None;
        }

        // The operands of one direction by depth, which must fill the top of the stack.
        let stack = |is_included: &dyn Fn(usize) -> bool| {
            let included = (0..operands.len()).filter(|&index| is_included(index));
            let mut stack: Vec<_> = included
                .filter_map(|index| Some((depths[index]?, index)))
                .collect();
            stack.sort_unstable();
            stack
                .iter()
                .enumerate()
                .all(|(position, &(depth, _))| depth == position)
                .then_some(stack)
        };
        let inputs = stack(&is_read)?;
        let outputs = stack(&|index| operands[index].constraint.starts_with(['=', '+']))?;
        let transfer = |mnemonic: &str, index: usize| {
            let (suffix, size) = match operands[index].format? {
                FloatFormat::Single => ('s', "DWORD"),
                FloatFormat::Double => ('l', "QWORD"),
                FloatFormat::X87 => ('t', "TBYTE"),
                FloatFormat::Half | FloatFormat::Quad => return None,
            };
            // In AT&T's syntax, or in Intel's.
            Some(format!(
                "\n\t{mnemonic}{{{suffix} %{index}| {size} PTR %x{index}}}\n\t"
            ))
        };
        // The statement itself pops an input that is also an output, or whose register it says that it clobbers.
        let is_popped = |&&(depth, index): &&(usize, usize)| {
            let is_its = |name: &str| name == register(depth) || (name == "st" && depth == 0);
            let is_clobbered = clobbers
                .iter()
                .any(|name| is_its(name.trim_start_matches('%')));
            is_clobbered
                || tied(&operands[index]).is_some()
                || operands[index].constraint.starts_with('+')
        };
        let stored: String = outputs
            .iter()
            .map(|&(_, index)| transfer("fstp", index))
            .collect::<Option<_>>()?;
        Some(StackAsm {
            registers: depths
                .iter()
                .map(|depth| depth.map(|depth| format!("%{}", register(depth))))
                .collect(),
            before: inputs
                .iter()
                .rev()
                .map(|&(_, index)| transfer("fld", index))
                .collect::<Option<_>>()?,
            after: stored
                + &"\n\tfstp %%st(0)"
                    .repeat(inputs.iter().filter(|input| !is_popped(input)).count()),
        })
    }
}
