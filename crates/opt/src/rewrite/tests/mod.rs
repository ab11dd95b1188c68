//! Every rule against the reference arithmetic of [`limpide_ir::fold`].
//!
//! Seeded random expressions are simplified, and then evaluated before and after: on boundary and random values, and
//! at eight bits on all values. The names of the rules are read from their source, and each must have fired. So a new
//! rule is tested as soon as it is written, or else this test says that the generator never reaches it.

mod generate;

use crate::{Level, Observer, OptimizerOptions, optimize, parse_passes};
use generate::ExpressionGenerator;
use limpide_ir::{
    BinaryOp, Definition, Function, Global, GlobalId, GlobalKind, Inst, Linkage, Linking, Module,
    Operand, Target, Test, Type, fold, text,
};
use limpide_source::{Loc, Names};
use std::collections::BTreeMap;

/// The rules of addresses, of memory and of the library have file tests instead.
const SOURCES: [&str; 7] = [
    include_str!("../mod.rs"),
    include_str!("../arithmetic.rs"),
    include_str!("../bitwise.rs"),
    include_str!("../compare.rs"),
    include_str!("../convert.rs"),
    include_str!("../float.rs"),
    include_str!("../lowering.rs"),
];
/// These are about addresses, switches, calls and exceptions, which have no value here.
const NOT_ARITHMETIC: [&str; 10] = [
    "compare-unconverted",
    "never-unwinds",
    "nobody-listens",
    "displace",
    "displacement-outwards",
    "distance",
    "compare-offsets",
    "address-is-not-null",
    "constant-switch",
    "query",
];

#[derive(Default)]
struct FiredRules {
    names: Vec<&'static str>,
}

impl Observer for FiredRules {
    fn rule(&mut self, _: GlobalId, rule: &'static str, _: Loc) {
        self.names.push(rule);
    }
}

/// The result, or `None` if the source leaves it undefined. `values` is room for the variables.
fn evaluate(func: &Function, args: &[Operand], values: &mut Vec<Operand>) -> Option<Operand> {
    values.resize(func.vars.len(), Operand::Undefined);
    for (param, &arg) in func.params.iter().zip(args) {
        values[param.var.index()] = arg;
    }
    let mut id = func.first(func.entry())?;
    loop {
        match func[id] {
            Inst::Return(ref results) => {
                let result = read(values, results[0]);
                return (result != Operand::Undefined).then_some(result);
            }
            Inst::Jump(target) => id = func.first(target)?,
            Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } => {
                let target = if holds(values, test)? {
                    then
                } else {
                    otherwise
                };
                id = func.first(target)?;
            }
            ref inst => {
                let value = compute(values, inst)?;
                // A NaN's bits are not promised.
                if fold::float_value(value).is_some_and(f64::is_nan) {
                    return None;
                }
                values[inst.result()?.index()] = value;
                id = func.next(id)?;
            }
        }
    }
}

fn read(values: &[Operand], operand: Operand) -> Operand {
    operand.as_var().map_or(operand, |var| values[var.index()])
}

fn holds(values: &[Operand], test: Test) -> Option<bool> {
    fold::test(Test {
        left: read(values, test.left),
        right: read(values, test.right),
        ..test
    })
}

fn compute(values: &[Operand], inst: &Inst) -> Option<Operand> {
    match *inst {
        Inst::Copy { value, .. } => Some(read(values, value)),
        Inst::Unary { op, ty, value, .. } => fold::unary(op, ty, read(values, value)),
        Inst::Binary {
            op,
            ty,
            left,
            right,
            no_overflow,
            ..
        } => {
            let left = read(values, left);
            let right = read(values, right);
            let value = fold::binary(op, ty, left, right)?;
            if no_overflow && exact_result(op, left, right) != value.as_int().map(i128::from) {
                return None;
            }
            Some(value)
        }
        Inst::Convert {
            op,
            from,
            to,
            value,
            ..
        } => fold::convert(op, from, to, read(values, value)),
        Inst::Compare { test, .. } => Some(Operand::Int(holds(values, test)?.into())),
        Inst::Select(ref select) => {
            let chosen = if holds(values, select.test)? {
                select.then
            } else {
                select.otherwise
            };
            Some(read(values, chosen))
        }
        _ => None,
    }
}

fn exact_result(op: BinaryOp, left: Operand, right: Operand) -> Option<i128> {
    let left = i128::from(left.as_int()?);
    let right = i128::from(right.as_int()?);
    match op {
        BinaryOp::Add => Some(left + right),
        BinaryOp::Sub => Some(left - right),
        BinaryOp::Mul => Some(left * right),
        BinaryOp::Shl => left.checked_shl(right.try_into().ok()?),
        _ => None,
    }
}

/// Simplifies a function, checks it on each list of arguments that `inputs` gives for the rules that fired, and
/// returns those.
fn check(
    func: &Function,
    options: &OptimizerOptions,
    inputs: impl FnOnce(&[&'static str]) -> Vec<Vec<Operand>>,
) -> Vec<&'static str> {
    let mut module = Module::new(Target::X86_64, Linking::default(), Names::default());
    module.globals.push(Global::new(
        None,
        GlobalKind::Function,
        Linkage::External,
        Definition::Code,
    ));
    module.functions.push(func.clone());
    let mut fired = FiredRules::default();
    let mut values = Vec::new();
    if let Err(failure) = optimize(&mut module, options, Some(&mut fired)) {
        panic!("{failure}\n{}", text::print_function(&module, func));
    }
    let fired = fired.names;
    assert!(
        fired.len() < 100,
        "the rules go round in circles: {fired:?}"
    );
    let simplified = &module.functions[0];
    for args in inputs(&fired) {
        let Some(expected) = evaluate(func, &args, &mut values) else {
            continue;
        };
        assert_eq!(
            evaluate(simplified, &args, &mut values),
            Some(expected),
            "for {args:?}, after {fired:?}\n{}{}",
            text::print_function(&module, func),
            text::print_function(&module, simplified)
        );
    }
    fired
}

fn options(verify: bool) -> OptimizerOptions {
    OptimizerOptions {
        passes: parse_passes("lower").unwrap(),
        verify,
        are_chosen: true,
        ..OptimizerOptions::new(Level::O2)
    }
}

/// Every string in the sources, outside comments and `expect`, is the name of a rule.
fn rule_names() -> Vec<&'static str> {
    let mut names = Vec::new();
    for line in SOURCES.iter().flat_map(|source| source.lines()) {
        if !line.contains("//") && !line.contains("expect(") {
            let between_quotes = line.split('"').skip(1).step_by(2);
            names.extend(between_quotes);
        }
    }
    names.retain(|name| !NOT_ARITHMETIC.contains(name));
    names
}

/// Expressions that fire a rule seldom seen so far are kept and mutated, which explores the edges of its conditions.
#[test]
fn every_rule_keeps_the_value_on_boundary_and_random_inputs() {
    let rounds = std::env::var("RULE_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap());
    let mut generator = ExpressionGenerator::new(1);
    let options = options(true);
    let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
    let mut kept = Vec::new();
    let mut unreached = rule_names();
    for round in 0..20 * rounds {
        if round >= rounds && unreached.is_empty() {
            break;
        }
        let func = if round % 2 == 0 || kept.is_empty() {
            generator.function(None)
        } else {
            generator.mutant(&kept)
        };
        let fired = check(&func, &options, |fired| {
            if fired.is_empty() {
                Vec::new()
            } else {
                generator.arguments(&func)
            }
        });
        for rule in fired.iter() {
            *counts.entry(rule).or_default() += 1;
        }
        if fired.iter().any(|rule| counts[rule] <= 6) {
            unreached.retain(|name| !fired.contains(name));
            kept.push(func);
        }
    }
    assert_eq!(unreached, [""; 0], "no expression reached these rules");
}

#[test]
fn rules_keep_the_value_on_all_inputs_of_eight_bits() {
    let mut generator = ExpressionGenerator::new(2);
    let options = options(false);
    let mut seen = Vec::new();
    let bytes = || (-128..128).map(Operand::Int);
    for _ in 0..5000 {
        let func = generator.function(Some(Type::I8));
        let reads_second = limpide_analysis::use_counts(&func)[func.params[1].var] > 0;
        check(&func, &options, |fired| {
            // Two variables take 256 times as long, so only a rule's first case gets that far.
            let is_first = fired.iter().any(|rule| !seen.contains(rule));
            if is_first {
                seen.extend(fired);
            }
            let seconds: Vec<Operand> = if is_first && reads_second {
                bytes().collect()
            } else {
                vec![generator.constant(Type::I8)]
            };
            let mut inputs = Vec::new();
            if !fired.is_empty() {
                for first in bytes() {
                    inputs.extend(seconds.iter().map(|&second| vec![first, second]));
                }
            }
            inputs
        });
    }
    assert!(seen.contains(&"sdiv-to-multiply"));
}
