//! Names for virtual registers: that of the variable which each stands for, where there is one.

use super::Compiled;
use limpide_ir::text::Printer;
use limpide_ir::{Function, Module};
use limpide_native::machine::BlockId;
use limpide_native::reg::{Reg, RegSet};
use limpide_native::report::SelectionReport;
use limpide_source::Loc;
use rustc_hash::FxHashSet;

/// A function after instruction selection.
pub struct Selected<'a> {
    pub func: &'a Function,
    pub printer: Printer<'a>,
    pub selection: &'a SelectionReport,
    /// Both by the index of a register.
    names: Vec<String>,
    first_mentions: Vec<Loc>,
}

impl<'a> Selected<'a> {
    pub fn new(module: &'a Module, Compiled { func, code }: &'a Compiled) -> Option<Selected<'a>> {
        let report = code.report()?;
        let selection = report.selection.as_ref()?;
        let printer = Printer::new(module, func);
        let body = &selection.body;
        let mut names = report.frame.register_names.clone();
        let mut taken: FxHashSet<_> = names.iter().cloned().collect();
        let sigil = if names[0].starts_with('%') { "%" } else { "" };
        for (reg, data) in body.regs.iter_enumerated().skip(Reg::PHYSICAL) {
            let own = data.var.map(|var| format!("{sigil}{}", printer.var(var)));
            let mut name = own
                .filter(|name| !taken.contains(name))
                .unwrap_or_else(|| format!("{sigil}{reg:?}"));
            while !taken.insert(name.clone()) {
                name.push('\'');
            }
            names.push(name);
        }
        let mut first_mentions = vec![Loc::NONE; names.len()];
        for inst in body
            .insts
            .iter()
            .rev()
            .filter(|inst| func.loc(inst.source) != Loc::NONE)
        {
            for it in body.operands[inst.operands.range()].iter() {
                first_mentions[it.reg.index()] = func.loc(inst.source);
            }
        }
        Some(Selected {
            func,
            printer,
            selection,
            names,
            first_mentions,
        })
    }

    /// As it stands in an instruction.
    pub fn operand(&self, reg: Reg) -> &str {
        &self.names[reg.index()]
    }

    pub fn name(&self, reg: Reg) -> String {
        self.operand(reg).trim_start_matches('%').into()
    }

    pub fn names(&self, set: RegSet) -> Vec<String> {
        set.iter().map(|reg| self.name(reg)).collect()
    }

    pub fn is_in_source(&self, reg: Reg) -> bool {
        self.selection.body.regs[reg]
            .var
            .is_some_and(|var| self.func.vars[var].name.is_some())
    }

    pub fn first_mention(&self, reg: Reg) -> Loc {
        self.first_mentions[reg.index()]
    }

    pub fn label(&self, block: BlockId) -> String {
        let source = self.selection.body.blocks[block].source;
        source.map_or_else(
            || format!("B{}", block.index()),
            |source| self.printer.label(source).into(),
        )
    }

    /// The text of an instruction, with names in place of the numbers of its registers.
    pub fn renamed(&self, text: &str, registers: &[Reg]) -> String {
        let is_part = |it: char| it.is_alphanumeric() || it == '_';
        let piece = |piece: &str| {
            let word = piece.trim_end_matches(|it| !is_part(it));
            let reg = registers
                .iter()
                .find(|reg| reg.is_virtual() && format!("{reg:?}") == word);
            reg.map_or(piece.into(), |&reg| self.name(reg) + &piece[word.len()..])
        };
        text.split_inclusive(|it| !is_part(it)).map(piece).collect()
    }
}
