//! `asm` and `stack`: the finished code of each function, with what it came from.

use super::Compiled;
use crate::document::{Functions, aside};
use crate::{At, Lens, Printout, View};
use limpide_draw::text::{FAINT, LABEL, paint, printable};
use limpide_draw::{Cell, Table};
use limpide_ir::Module;
use limpide_ir::text::Printer;
use limpide_native::code::Mark;
use limpide_source::Loc;
use limpide_wasm::FunctionListing;
use rustc_hash::FxHashSet;
use serde::Serialize;

#[derive(Serialize)]
pub struct Assembly {
    lines: Vec<AssemblyLine>,
    #[serde(skip)]
    comment: &'static str,
}

#[derive(Serialize)]
struct AssemblyLine {
    text: String,
    at: Option<At>,
    /// The source line, on the first instruction of a run that comes from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

#[derive(Serialize)]
pub struct StackCode {
    lines: Vec<StackLine>,
}

#[derive(Serialize)]
struct StackLine {
    text: String,
    at: Option<At>,
    /// The three-address instruction, on the first line of a run that comes from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    ir: Option<String>,
}

impl Assembly {
    fn new(
        lens: Lens,
        comment: &'static str,
        lines: impl IntoIterator<Item = (String, Loc)>,
    ) -> Assembly {
        let mut quoted: Option<At> = None;
        let line = |(text, loc)| {
            let at = lens.at(loc);
            let is_new = at.as_ref().is_some_and(|at| {
                quoted
                    .replace(at.clone())
                    .is_none_or(|it| !it.is_on_line_of(at))
            });
            AssemblyLine {
                text,
                at,
                source: is_new.then(|| lens.quote(loc)),
            }
        };
        Assembly {
            lines: lines.into_iter().map(line).collect(),
            comment,
        }
    }
}

/// `codes` are text, with positions.
pub fn native_assembly(lens: Lens, module: &Module, codes: &[Compiled]) -> Functions<Assembly> {
    let assembly = |Compiled { code, .. }: &Compiled| {
        let mut lines = Vec::new();
        let mut copied = 0;
        let mut position = Loc::NONE;
        let split = |text: &[u8], at: Loc| {
            let tidy = |line: &str| {
                (
                    line.replacen('\t', "    ", usize::from(line.starts_with('\t'))),
                    at,
                )
            };
            String::from_utf8_lossy(text)
                .lines()
                .map(tidy)
                .collect::<Vec<_>>()
        };
        for &(offset, mark) in code.marks() {
            lines.extend(split(
                &code.instructions()[copied..offset as usize],
                position,
            ));
            copied = offset as usize;
            match mark {
                Mark::Position(at) => position = at,
                Mark::Global(label) => {
                    lines.push((format!("{}:", module.name_of(label)), Loc::NONE))
                }
                Mark::ColdPart => {
                    let name = module.name_of(code.global());
                    lines.push((format!("{name}.cold:"), Loc::NONE))
                }
                _ => {}
            }
        }
        lines.extend(split(&code.instructions()[copied..], position));
        lines.extend(split(&code.pool_text(), Loc::NONE));
        let is_separator = |it: char| !it.is_alphanumeric() && !"._".contains(it);
        let operands = lines
            .iter()
            .filter(|line| line.0.starts_with(' '))
            .flat_map(|line| line.0.split(is_separator));
        let mentioned: FxHashSet<_> = operands
            .filter(|word| word.starts_with(".L"))
            .map(|word| format!("{word}:"))
            .collect();
        lines.retain(|(text, _)| {
            !(text.starts_with(".L") && text.contains('_')) || mentioned.contains(text)
        });
        let comment = module.target.assembly_comment();
        lens.named(module, code.global(), Assembly::new(lens, comment, lines))
    };
    codes.iter().map(assembly).collect()
}

fn each_listing<T>(
    lens: Lens,
    module: &Module,
    listings: &[FunctionListing],
    view: impl Fn(&limpide_ir::Function, &[limpide_wasm::ListedInstruction]) -> T,
) -> Functions<T> {
    let functions = listings
        .iter()
        .map(|listing| (&module.functions[listing.function], &listing.lines));
    let shown = functions.filter(|(func, _)| lens.shows_function(module, func));
    shown
        .map(|(func, lines)| lens.named(module, func.global, view(func, lines)))
        .collect()
}

pub fn wasm_assembly(
    lens: Lens,
    module: &Module,
    listings: &[FunctionListing],
) -> Functions<Assembly> {
    each_listing(lens, module, listings, |func, lines| {
        Assembly::new(
            lens,
            ";;",
            lines.iter().map(|it| {
                (
                    it.text.clone(),
                    it.origin.map_or(Loc::NONE, |id| func.loc(id)),
                )
            }),
        )
    })
}

pub fn stack(lens: Lens, module: &Module, listings: &[FunctionListing]) -> Functions<StackCode> {
    each_listing(lens, module, listings, |func, lines| {
        let printer = Printer::new(module, func);
        let mut previous = None;
        let line = |line: &limpide_wasm::ListedInstruction| {
            let first = line.origin.filter(|&id| previous.replace(id) != Some(id));
            let at = line.origin.and_then(|id| lens.at(func.loc(id)));
            StackLine {
                text: line.text.clone(),
                at,
                ir: first.map(|id| printer.detached(&func[id])),
            }
        };
        StackCode {
            lines: lines.iter().map(line).collect(),
        }
    })
}

impl View for Assembly {
    fn printout(&self) -> Printout {
        let line = |AssemblyLine { text, at, source }: &AssemblyLine| {
            let quote = |(at, source): (&At, &String)| {
                aside(&format!("  {} {}: {source}", self.comment, at.line_name()))
            };
            let code = if text.ends_with(':') {
                paint(LABEL, text)
            } else {
                printable(text).into()
            };
            at.as_ref()
                .zip(source.as_ref())
                .map_or(String::new(), quote)
                + &code
                + "\n"
        };
        Printout::default().listing(self.lines.iter().map(line).collect())
    }
}

impl View for StackCode {
    fn printout(&self) -> Printout {
        let mut table = Table::new(["instruction", "three-address code"]);
        for StackLine { text, ir, .. } in &self.lines {
            table.row(
                [text.into()]
                    .into_iter()
                    .chain(ir.iter().map(|ir| Cell::styled(FAINT, format!(";; {ir}")))),
            );
        }
        Printout::default().bare_table(table)
    }
}
