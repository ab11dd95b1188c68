//! `quads` and `triples`: the two classic ways to store three-address code.
//!
//! A quadruple names its result. A triple is known by its number, so temporaries disappear and jumps go to numbers.

use super::operation::{operands, operator, results};
use crate::document::Functions;
use crate::{At, Lens, Printout, View};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Cfg;
use limpide_draw::text::LABEL;
use limpide_draw::{Cell, Table};
use limpide_ir::text::Printer;
use limpide_ir::{Block, Fragment, Function, Inst, InstId, Module, Operand, Var};
use serde::Serialize;

#[derive(Serialize)]
pub struct Tuples {
    tuples: Vec<Tuple>,
}

#[derive(Serialize)]
struct Tuple {
    /// A quadruple's label if it has one, or a triple's number.
    label: String,
    /// The operator first.
    fields: Vec<String>,
    at: Option<At>,
}

#[derive(Clone)]
enum TupleField {
    Value(Operand),
    Target(Block),
    Text(String),
    /// The value of the triple with this number.
    Triple(usize),
}

/// What both forms are made from.
struct TupleParts {
    operator: String,
    operands: Vec<TupleField>,
    result: Option<TupleField>,
}

fn step(
    operator: impl Into<String>,
    operands: Vec<TupleField>,
    result: Option<TupleField>,
) -> TupleParts {
    TupleParts {
        operator: operator.into(),
        operands,
        result,
    }
}

/// A call passes its arguments one by one, and a switch tries its cases in turn.
fn steps(printer: &Printer, inst: &Inst, following: Option<Block>) -> Vec<TupleParts> {
    let mut values: Vec<_> = operands(inst).into_iter().map(TupleField::Value).collect();
    let result = match results(inst)[..] {
        [] => None,
        [only] => Some(TupleField::Value(only.into())),
        ref several => Some(TupleField::Text(
            several
                .iter()
                .map(|&var| printer.var(var))
                .collect::<Vec<_>>()
                .join(" "),
        )),
    };
    let go = |target| {
        (Some(target) != following)
            .then(|| step("goto", Vec::new(), Some(TupleField::Target(target))))
    };
    match inst {
        Inst::Call(call) => {
            let params = values
                .split_off(1)
                .into_iter()
                .map(|value| step("param", vec![value], None));
            if call.direct_callee().is_some() {
                values = vec![TupleField::Text(
                    printer.operand(call.callee).trim_start_matches('@').into(),
                )];
            }
            values.push(TupleField::Text(call.args.len().to_string()));
            params.chain([step("call", values, result)]).collect()
        }
        &Inst::Jump(target) => vec![step("goto", Vec::new(), Some(TupleField::Target(target)))],
        &Inst::Branch {
            then, otherwise, ..
        } => {
            let (word, target, rest) = if following == Some(then) {
                ("ifFalse", otherwise, then)
            } else {
                ("if", then, otherwise)
            };
            let test = step(
                format!("{word} {}", operator(printer, inst)),
                values,
                Some(TupleField::Target(target)),
            );
            [test].into_iter().chain(go(rest)).collect()
        }
        Inst::Switch(switch) => {
            let case = |case: &limpide_ir::SwitchCase| {
                let (test, value) = match case.low == case.high {
                    true => ("if ==", case.low.to_string()),
                    false => ("if in", format!("{} to {}", case.low, case.high)),
                };
                step(
                    test,
                    vec![values[0].clone(), TupleField::Text(value)],
                    Some(TupleField::Target(case.target)),
                )
            };
            switch
                .cases
                .iter()
                .map(case)
                .chain(go(switch.default))
                .collect()
        }
        _ => vec![step(operator(printer, inst), values, result)],
    }
}

/// The steps of the instructions that the text form shows.
fn block_steps(func: &Function, printer: &Printer, index: usize) -> Vec<(InstId, TupleParts)> {
    let mut lines = printer.lines(func.layout[index], false);
    lines.dedup_by_key(|line| line.0);
    let following = func.layout.get(index + 1).copied();
    lines
        .into_iter()
        .flat_map(|(id, _)| {
            steps(printer, &func[id], following)
                .into_iter()
                .map(move |it| (id, it))
        })
        .collect()
}

pub fn quads(lens: Lens, module: &Module) -> Functions<Tuples> {
    lens.each(module, |func| {
        let printer = Printer::new(module, func);
        let cfg = Cfg::new(func);
        let mut tuples = Vec::new();
        let spell = |field: Option<&TupleField>| match field {
            Some(&TupleField::Value(value)) => printer.operand(value),
            Some(&TupleField::Target(block)) => printer.label(block).into(),
            Some(TupleField::Text(text)) => text.clone(),
            Some(TupleField::Triple(_)) | None => "_".into(),
        };
        for (index, &block) in func.layout.iter().enumerate() {
            let is_labelled =
                func.blocks[block].name.is_some() || !cfg.predecessors(block).is_empty();
            let mut label = if is_labelled {
                format!("{}:", printer.label(block))
            } else {
                String::new()
            };
            for (
                id,
                TupleParts {
                    operator,
                    operands,
                    result,
                },
            ) in block_steps(func, &printer, index)
            {
                let operands = (0..operands.len().max(2)).map(|index| spell(operands.get(index)));
                let fields = [operator]
                    .into_iter()
                    .chain(operands)
                    .chain([spell(result.as_ref())])
                    .collect();
                tuples.push(Tuple {
                    label: std::mem::take(&mut label),
                    fields,
                    at: lens.at(func.loc(id)),
                });
            }
            if !label.is_empty() {
                tuples.push(Tuple {
                    label,
                    fields: Vec::new(),
                    at: None,
                });
            }
        }
        Tuples { tuples }
    })
}

pub fn triples(lens: Lens, module: &Module) -> Functions<Tuples> {
    lens.each(module, |func| {
        let printer = Printer::new(module, func);
        let mut assignments: IndexVec<Var, u32> = index_vec![0; func.vars.len()];
        for param in &func.params {
            assignments[param.var] += 1;
        }
        for id in func.all_insts() {
            func[id].for_each_result(|&var| assignments[var] += 1);
        }
        let vanishes = |var: Var| assignments[var] == 1 && Fragment::is_temporary(printer.var(var));

        let mut numbers: IndexVec<Var, Option<usize>> = index_vec![None; func.vars.len()];
        let mut starts: IndexVec<Block, usize> = index_vec![0; func.blocks.len()];
        let mut triples = Vec::new();
        for (index, &block) in func.layout.iter().enumerate() {
            starts[block] = triples.len();
            for (
                id,
                TupleParts {
                    operator,
                    mut operands,
                    result,
                },
            ) in block_steps(func, &printer, index)
            {
                let this = triples.len();
                let mut add =
                    |operator: &str, operands| triples.push((id, operator.to_owned(), operands));
                match (result, operator.split_once(' ')) {
                    (None, _) => add(&operator, operands),
                    (Some(target @ TupleField::Target(_)), None) => add(&operator, vec![target]),
                    (Some(target @ TupleField::Target(_)), Some((jump, test))) => {
                        add(test, operands);
                        add(jump, vec![TupleField::Triple(this), target]);
                    }
                    (Some(TupleField::Value(Operand::Var(var))), _)
                        if vanishes(var) && operator != "=" =>
                    {
                        numbers[var] = Some(this);
                        add(&operator, operands);
                    }
                    (Some(variable), _) if operator == "=" => {
                        add("=", vec![variable, operands.remove(0)])
                    }
                    (Some(variable), _) => {
                        add(&operator, operands);
                        add("=", vec![variable, TupleField::Triple(this)]);
                    }
                }
            }
        }
        let spell = |field| match field {
            TupleField::Value(Operand::Var(var)) if let Some(number) = numbers[var] => {
                format!("({number})")
            }
            TupleField::Value(value) => printer.operand(value),
            TupleField::Target(block) => format!("({})", starts[block]),
            TupleField::Text(text) => text,
            TupleField::Triple(number) => format!("({number})"),
        };
        let tuple =
            |(number, (id, operator, operands)): (usize, (InstId, String, Vec<TupleField>))| {
                let mut fields: Vec<_> = [operator]
                    .into_iter()
                    .chain(operands.into_iter().map(spell))
                    .collect();
                fields.resize(fields.len().max(3), "_".into());
                Tuple {
                    label: format!("({number})"),
                    fields,
                    at: lens.at(func.loc(id)),
                }
            };
        Tuples {
            tuples: triples.into_iter().enumerate().map(tuple).collect(),
        }
    })
}

impl View for Tuples {
    fn printout(&self) -> Printout {
        let mut header = vec!["", "operator", "left", "right", "result"];
        header.truncate(
            1 + self
                .tuples
                .iter()
                .map(|it| it.fields.len())
                .max()
                .unwrap_or(0),
        );
        let mut columns = Table::new(header);
        let mut table = Table::default();
        for Tuple { label, fields, .. } in &self.tuples {
            let tuple = if fields.is_empty() {
                String::new()
            } else {
                format!("({})", fields.join(", "))
            };
            table.row([Cell::styled(LABEL, label), tuple.into()]);
            columns.row([label].into_iter().chain(fields));
        }
        Printout::default().recast_table(columns, table.to_string())
    }
}
