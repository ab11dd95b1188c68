//! `frames`: each function's activation record as the source describes it, and the frame that it really gets.

use super::colouring::webs;
use super::{Compiled, Selected};
use crate::document::{Functions, counted};
use crate::front::{Record, Records};
use crate::{Lens, Printout, View};
use limpide_draw::Table;
use limpide_ir::text::Printer;
use limpide_ir::{Function, Module, Var};
use limpide_native::reg::Reg;
use limpide_native::report::CellContents;
use serde::Serialize;
use std::cmp::Reverse;

#[derive(Serialize)]
pub struct Frames {
    record: Option<Record>,
    /// WebAssembly leaves the machine to its runtime.
    machine: Option<MachineFrame>,
}

#[derive(Serialize)]
struct MachineFrame {
    size: u64,
    /// Where parameters arrive.
    arguments: Vec<InRegister>,
    variables: Vec<InRegister>,
    /// From high addresses to low.
    cells: Vec<ShownCell>,
}

#[derive(Serialize)]
struct InRegister {
    name: String,
    register: String,
}

#[derive(Serialize)]
struct ShownCell {
    base: String,
    offset: i32,
    size: u64,
    holds: String,
}

/// `compiled` are the functions that are shown, in order, or none.
pub fn frames(
    lens: Lens,
    module: &Module,
    records: &Records,
    compiled: &[Compiled],
) -> Functions<Frames> {
    let mut compiled = compiled.iter();
    lens.each(module, |func: &Function| Frames {
        record: records.find(&Records::key(lens, module, func)).cloned(),
        machine: compiled
            .next()
            .and_then(|it| machine_frame(lens, module, it)),
    })
}

fn machine_frame(lens: Lens, module: &Module, compiled: &Compiled) -> Option<MachineFrame> {
    let frame = &compiled.code.report()?.frame;
    let func = &compiled.func;
    let printer = Printer::new(module, func);
    let register = |reg: Reg| {
        frame.register_names[reg.index()]
            .trim_start_matches('%')
            .to_owned()
    };
    let in_register = |&(var, reg): &(Var, Reg)| InRegister {
        name: printer.var(var).into(),
        register: register(reg),
    };
    let mut variables: Vec<_> = frame
        .variables
        .iter()
        .filter(|it| func.vars[it.0].name.is_some())
        .map(in_register)
        .collect();
    let coloured = Selected::new(module, compiled).map_or(Vec::new(), |it| webs(lens, &it));
    let coloured = coloured.into_iter().filter(|web| web.is_in_source);
    variables.extend(coloured.filter_map(|web| {
        Some(InRegister {
            register: web.register?,
            name: web.name,
        })
    }));

    let mut cells = frame.cells.clone();
    let top = cells.first().map(|cell| cell.base);
    cells.sort_by_key(|cell| (Some(cell.base) != top, cell.base, Reverse(cell.offset)));
    let cell = |cell: limpide_native::report::FrameCell| {
        let holds = match cell.holds {
            CellContents::Argument(var) => format!("argument {}", printer.var(var)),
            CellContents::ReturnAddress => "return address".into(),
            CellContents::DynamicLink => "dynamic link: the caller's frame pointer".into(),
            CellContents::Saved(reg) => format!("saved {}", register(reg)),
            CellContents::Canary => "canary".into(),
            CellContents::Variable(var) => printer.var(var).into(),
            CellContents::Slot(slot) => printer.slot(slot).into(),
            CellContents::Scratch => "scratch".into(),
            CellContents::Spill => "spill slot".into(),
            CellContents::Outgoing => "arguments of calls".into(),
        };
        ShownCell {
            base: register(cell.base),
            offset: cell.offset,
            size: cell.size,
            holds,
        }
    };
    let arguments = frame.arguments.iter().map(in_register).collect();
    Some(MachineFrame {
        size: frame.size,
        arguments,
        variables,
        cells: cells.into_iter().map(cell).collect(),
    })
}

impl MachineFrame {
    fn printout(&self) -> Printout {
        let title = format!("  machine frame: {}", counted(self.size, "byte"));
        let mut printout = Printout::default().line(title);
        for (title, list) in [
            ("arguments", &self.arguments),
            ("variables", &self.variables),
        ] {
            let places: Vec<_> = list
                .iter()
                .map(|it| format!("{} in {}", it.name, it.register))
                .collect();
            if !list.is_empty() {
                printout = printout.line(format!("    {title}: {}", places.join(", ")));
            }
        }
        let mut table = Table::new(["address", "size", "holds"])
            .indent(4)
            .numeric([1]);
        for ShownCell {
            base,
            offset,
            size,
            holds,
        } in &self.cells
        {
            table.row([format!("{base}{offset:+}"), size.to_string(), holds.clone()]);
        }
        printout.table(table)
    }
}

impl View for Frames {
    fn printout(&self) -> Printout {
        let record = self.record.as_ref().map(Record::printout);
        let machine = self.machine.as_ref().map(MachineFrame::printout);
        record.unwrap_or_default().then(machine.unwrap_or_default())
    }
}
