//! `isel`: machine instructions over virtual registers, beside the IR that each covers.

use super::{Compiled, Selected, each_selected};
use crate::document::Functions;
use crate::{At, Lens, Printout, View};
use limpide_draw::text::{FAINT, LABEL};
use limpide_draw::{Cell, Table};
use limpide_ir::{InstId, Module, Operand};
use limpide_native::machine::{BlockId, Constant, EdgeId};
use limpide_native::reg::Reg;
use rustc_hash::FxHashSet;
use serde::Serialize;

#[derive(Serialize)]
pub struct SelectedCode {
    blocks: Vec<ShownBlock>,
}

#[derive(Serialize)]
struct ShownBlock {
    label: String,
    /// How often it is expected to run in one call.
    frequency: f32,
    tiles: Vec<Tile>,
    /// After a test, the first is taken if it holds.
    edges: Vec<SelectedEdge>,
}

/// An IR instruction and its machine code. It has none if it became part of another's.
#[derive(Serialize)]
struct Tile {
    ir: String,
    at: Option<At>,
    instructions: Vec<String>,
}

#[derive(Serialize)]
struct SelectedEdge {
    to: String,
    /// What is left of the target's phis. They are made all at once.
    moves: Vec<String>,
}

pub fn selection(lens: Lens, module: &Module, compiled: &[Compiled]) -> Functions<SelectedCode> {
    each_selected(lens, module, compiled, |it| SelectedCode {
        blocks: it
            .selection
            .body
            .blocks
            .indices()
            .map(|id| block(lens, it, id))
            .collect(),
    })
}

fn block(lens: Lens, it: &Selected, id: BlockId) -> ShownBlock {
    let body = &it.selection.body;
    let func = it.func;
    let tile = |id: InstId| Tile {
        ir: it.printer.detached(&func[id]),
        at: lens.at(func.loc(id)),
        instructions: Vec::new(),
    };
    let mut written = body.blocks[id]
        .source
        .into_iter()
        .flat_map(|source| func.insts(source));
    let mut unseen: FxHashSet<_> = body.blocks[id]
        .source
        .into_iter()
        .flat_map(|source| func.insts(source))
        .collect();
    let mut tiles = Vec::new();
    let mut current = None;
    for index in body.blocks[id].insts.range() {
        let source = body.insts[index].source;
        if current.replace(source) != Some(source) {
            while unseen.contains(&source)
                && let Some(next) = written
                    .next()
                    .filter(|next| unseen.remove(next) && *next != source)
            {
                tiles.push(tile(next));
            }
            tiles.push(tile(source));
        }
        let last = tiles.len() - 1;
        tiles[last]
            .instructions
            .extend(Some(instruction(it, index)).filter(|text| !text.is_empty()));
    }
    tiles.extend(written.map(tile));
    let edge = |edge: EdgeId| {
        let moves = body
            .moves_on(edge)
            .iter()
            .map(|copy| format!("{} = {}", it.operand(copy.dst), value(it, copy.src)));
        SelectedEdge {
            to: it.label(body.edges[edge].to),
            moves: moves.collect(),
        }
    };
    ShownBlock {
        label: it.label(id),
        frequency: body.blocks[id].frequency,
        tiles,
        edges: body.outgoing(id).map(edge).collect(),
    }
}

fn instruction(it: &Selected, index: usize) -> String {
    let body = &it.selection.body;
    let registers: Vec<_> = body.operands[body.insts[index].operands.range()]
        .iter()
        .map(|operand| operand.reg)
        .collect();
    match (&it.selection.operations[index], &registers[..]) {
        (Some(text), _) => it.renamed(text, &registers),
        (None, &[to, from]) => format!("{} = {}", it.operand(to), it.operand(from)),
        (None, constant) => format!("{} = {}", it.operand(constant[0]), value(it, constant[0])),
    }
}

fn value(it: &Selected, reg: Reg) -> String {
    match it.selection.body.regs[reg].constant {
        Some(Constant::Operand(Operand::Slot(slot, offset)))
            if slot.index() >= it.func.slots.len() =>
        {
            format!("the address of the stack argument at {offset}")
        }
        Some(Constant::Operand(operand)) => it.printer.operand(operand),
        Some(Constant::Argument(offset)) => format!("the stack argument at {offset}"),
        Some(Constant::Vector(_)) => "a constant vector".into(),
        Some(Constant::Table(_)) => "the address of a jump table".into(),
        None => it.operand(reg).into(),
    }
}

impl View for SelectedCode {
    fn printout(&self) -> Printout {
        let mut table = Table::default();
        for ShownBlock {
            label,
            tiles,
            edges,
            ..
        } in &self.blocks
        {
            let mut label = Cell::styled(LABEL, format!("{label}:"));
            let mut row = |code: &str, ir: &str| {
                table.row([
                    std::mem::take(&mut label),
                    code.into(),
                    Cell::styled(FAINT, ir),
                ])
            };
            for Tile {
                ir, instructions, ..
            } in tiles
            {
                row(
                    instructions.first().map_or("", String::as_str),
                    &format!("| {ir}"),
                );
                for text in instructions.iter().skip(1) {
                    row(text, "|");
                }
            }
            for (index, SelectedEdge { to, moves }) in edges.iter().enumerate() {
                row(
                    &format!(
                        "{}-> {to}",
                        if index == 1 && edges.len() == 2 {
                            "else "
                        } else {
                            ""
                        }
                    ),
                    "|",
                );
                for copy in moves.iter() {
                    row(&format!("   with {copy}"), "|");
                }
            }
        }
        Printout::default().listing(table.to_string())
    }
}
