//! Every rule against the reference arithmetic of [`limpide_ir::fold`].
//!
//! Seeded random expressions are simplified, and then evaluated before and after: on boundary and random values, and
//! at eight bits on all values. The names of the rules are read from their source, and each must have fired. So a new
//! rule is tested as soon as it is written, or else this test says that the generator never reaches it.

mod generate;

use crate::{Level, Observer, Options, optimize, parse_passes};
use generate::Generator;
use limpide_ir::{
    BinaryOp, Definition, Function, Global, GlobalId, GlobalKind, Inst, Linkage, Linking, Module,
    Operand, Target, Type, fold, text,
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
struct Fired(Vec<&'static str>);

impl Observer for Fired {
    fn rule(&mut self, _: GlobalId, rule: &'static str, _: Loc) {
        self.0.push(rule);
    }
}

/// The result, or `None` if the source leaves it undefined.
fn evaluate(func: &Function, args: &[Operand], values: &mut Vec<Operand>) -> Option<Operand> {
    values.resize(func.vars.len(), Operand::Undefined);
    func.params
        .iter()
        .zip(args)
        .for_each(|(param, &arg)| values[param.var.index()] = arg);
    let mut id = func.first(func.entry())?;
    loop {
        let read = |operand: Operand| operand.as_var().map_or(operand, |var| values[var.index()]);
        let holds = |test: limpide_ir::Test| {
            fold::test(limpide_ir::Test {
                left: read(test.left),
                right: read(test.right),
                ..test
            })
        };
        let value = match func[id] {
            Inst::Copy { value, .. } => read(value),
            Inst::Unary { op, ty, value, .. } => fold::unary(op, ty, read(value))?,
            Inst::Binary {
                op,
                ty,
                left,
                right,
                no_overflow,
                ..
            } => {
                let value = fold::binary(op, ty, read(left), read(right))?;
                (!no_overflow
                    || exact_result(op, read(left), read(right)) == value.as_int().map(i128::from))
                .then_some(value)?
            }
            Inst::Convert {
                op,
                from,
                to,
                value,
                ..
            } => fold::convert(op, from, to, read(value))?,
            Inst::Compare { test, .. } => Operand::Int(holds(test)?.into()),
            Inst::Select(ref select) => read(if holds(select.test)? {
                select.then
            } else {
                select.otherwise
            }),
            Inst::Return(ref results) => {
                return Some(read(results[0])).filter(|&value| value != Operand::Undefined);
            }
            ref end => {
                id = func.first(match *end {
                    Inst::Branch {
                        test,
                        then,
                        otherwise,
                        ..
                    } => {
                        if holds(test)? {
                            then
                        } else {
                            otherwise
                        }
                    }
                    Inst::Jump(target) => target,
                    _ => return None,
                })?;
                continue;
            }
        };
        // A NaN's bits are not promised.
        values[func[id].result()?.index()] =
            Some(value).filter(|&value| !fold::float_value(value).is_some_and(f64::is_nan))?;
        id = func.next(id)?;
    }
}

fn exact_result(op: BinaryOp, left: Operand, right: Operand) -> Option<i128> {
    let (left, right) = (i128::from(left.as_int()?), i128::from(right.as_int()?));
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
    options: &Options,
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
    let (mut fired, mut values) = (Fired::default(), Vec::new());
    if let Err(failure) = optimize(&mut module, options, Some(&mut fired)) {
        panic!("{failure}\n{}", text::print_function(&module, func));
    }
    assert!(
        fired.0.len() < 100,
        "the rules go round in circles: {:?}",
        fired.0
    );
    for args in inputs(&fired.0) {
        let Some(expected) = evaluate(func, &args, &mut values) else {
            continue;
        };
        let [before, after] =
            [func, &module.functions[0]].map(|func| || text::print_function(&module, func));
        let found = evaluate(&module.functions[0], &args, &mut values);
        assert_eq!(
            found,
            Some(expected),
            "for {args:?}, after {:?}\n{}{}",
            fired.0,
            before(),
            after()
        );
    }
    fired.0
}

fn options(verify: bool) -> Options {
    Options {
        passes: parse_passes("lower").unwrap(),
        verify,
        are_chosen: true,
        ..Options::new(Level::O2)
    }
}

/// Expressions that fire a rule seldom seen so far are kept and mutated, which explores the edges of its conditions.
#[test]
fn every_rule_keeps_the_value_on_boundary_and_random_inputs() {
    let rounds = std::env::var("RULE_ROUNDS").map_or(20_000, |rounds| rounds.parse().unwrap());
    let (mut generator, options) = (Generator::new(1), options(true));
    let (mut counts, mut kept) = (BTreeMap::<&str, u32>::new(), Vec::new());
    let code = SOURCES
        .iter()
        .flat_map(|source| source.lines())
        .filter(|line| !line.contains("//") && !line.contains("expect("));
    let names = code.flat_map(|line| line.split('"').skip(1).step_by(2));
    let mut unreached: Vec<&str> = names
        .filter(|name| !NOT_ARITHMETIC.contains(name))
        .collect();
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
        fired
            .iter()
            .for_each(|rule| *counts.entry(rule).or_default() += 1);
        if fired.iter().any(|rule| counts[rule] <= 6) {
            unreached.retain(|name| !fired.contains(name));
            kept.push(func);
        }
    }
    assert_eq!(unreached, [""; 0], "no expression reached these rules");
}

#[test]
fn rules_keep_the_value_on_all_inputs_of_eight_bits() {
    let (mut generator, options) = (Generator::new(2), options(false));
    let mut seen = Vec::new();
    let bytes = || (-128..128).map(Operand::Int);
    for _ in 0..5000 {
        let func = generator.function(Some(Type::I8));
        let reads_second = limpide_analysis::use_counts(&func)[func.params[1].var] > 0;
        check(&func, &options, |fired| {
            // Two variables take 256 times as long, so only a rule's first case gets that far.
            let is_first = fired.iter().any(|rule| !seen.contains(rule));
            seen.extend(fired.iter().filter(|_| is_first));
            let seconds: Vec<Operand> = if is_first && reads_second {
                bytes().collect()
            } else {
                vec![generator.constant(Type::I8)]
            };
            bytes()
                .filter(|_| !fired.is_empty())
                .flat_map(|first| seconds.iter().map(move |&second| vec![first, second]))
                .collect()
        });
    }
    assert!(seen.contains(&"sdiv-to-multiply"));
}
