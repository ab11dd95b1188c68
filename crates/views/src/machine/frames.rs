//! `frames`: each function's activation record as the source describes it, and the frame that it really gets.

use super::Compiled;
use super::source_names::SourceNames;
use crate::document::{Functions, counted};
use crate::front::{Record, Records};
use crate::{Lens, Printout, View};
use limpide_draw::Table;
use limpide_ir::{Function, Module, Var};
use limpide_native::reg::Reg;
use limpide_native::regalloc::AllocationEvent;
use limpide_native::report::CellContents;
use rustc_hash::FxHashSet;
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
    let all_names: FxHashSet<_> = records.0.values().flat_map(Record::names).collect();
    let mut compiled = compiled.iter();
    lens.each(module, |func: &Function| {
        let record = records.find(&Records::key(lens, module, func));
        let machine = compiled.next().and_then(|it| {
            let names = SourceNames::new(module, &it.func, record, &all_names);
            machine_frame(it, &names)
        });
        Frames {
            record: record.cloned(),
            machine,
        }
    })
}

/// Each variable of the IR that has a register, whether by the one-pass translation or by colouring.
fn registers_of(compiled: &Compiled) -> Option<Vec<(Var, Reg)>> {
    let report = compiled.code.report()?;
    let mut registers = report.frame.variables.clone();
    let Some(selection) = &report.selection else {
        return Some(registers);
    };
    for event in &selection.events {
        if let AllocationEvent::Node {
            members,
            colour: Some(colour),
            ..
        } = event
        {
            let vars = members.iter().filter_map(|&it| selection.body.regs[it].var);
            registers.extend(vars.map(|var| (var, *colour)));
        }
    }
    Some(registers)
}

fn machine_frame(compiled: &Compiled, names: &SourceNames) -> Option<MachineFrame> {
    let frame = &compiled.code.report()?.frame;
    let register = |reg: Reg| {
        frame.register_names[reg.index()]
            .trim_start_matches('%')
            .to_owned()
    };
    let mut variables = Vec::new();
    let mut listed = FxHashSet::default();
    for (var, reg) in registers_of(compiled)? {
        if let Some(name) = names.own_variable(var)
            && listed.insert((name.clone(), reg))
        {
            variables.push(InRegister {
                name,
                register: register(reg),
            });
        }
    }

    let mut cells = frame.cells.clone();
    let top = cells.first().map(|cell| cell.base);
    cells.sort_by_key(|cell| (Some(cell.base) != top, cell.base, Reverse(cell.offset)));
    let cell = |cell: limpide_native::report::FrameCell| {
        let holds = match cell.holds {
            CellContents::Argument(var) => format!("argument {}", names.argument(var)),
            CellContents::ReturnAddress => "return address".into(),
            CellContents::DynamicLink => "dynamic link: the caller's frame pointer".into(),
            CellContents::Saved(reg) => format!("saved {}", register(reg)),
            CellContents::Canary => "canary".into(),
            CellContents::Variable(var) => names.variable(var),
            CellContents::Slot(slot) => names.slot(slot),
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
    let argument = |&(var, reg): &(Var, Reg)| InRegister {
        name: names.argument(var),
        register: register(reg),
    };
    let arguments = frame.arguments.iter().map(argument).collect();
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
