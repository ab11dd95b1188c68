//! Describes code that is not optimized. It follows the source's order, so a debugger may stop wherever the line changes,
//! and each variable stays in its slot.

use super::lists::ListWriter;
use crate::code::{FunctionCode, Mark};
use limpide_ir::debug::code::{DebugCode, FramePlace, LabelCode, Line};
use limpide_ir::debug::scopes::{ScopeEntry, ScopeRanges, ScopeTree};
use limpide_ir::debug::{Record, Records};
use limpide_ir::{Function, InstId};
use rustc_hash::FxHashMap;

/// `slots` says where each of the function's slots is.
pub fn describe_unoptimized(func: &Function, slots: Vec<FramePlace>, code: &mut FunctionCode) {
    let mut out = DebugCode {
        lines: lines(code),
        ..DebugCode::default()
    };
    if let Some(records) = &func.debug {
        add_scopes(func, records, code, &mut out);
        add_labels(func, code, &mut out);
        if !records.homes.is_empty() && !slots.is_empty() {
            let slots: Vec<_> = slots.iter().copied().map(Some).collect();
            let mut lists = ListWriter::new(code, &mut out);
            lists.add_homes(records, &slots);
            lists.finish();
        }
    }
    out.slots = slots;
    code.marks.retain(|(_, mark)| !mark.is_for_debugger());
    super::attach(out, code);
}

/// The first position is that of the function itself, and the prologue lasts as long as that does.
fn lines(code: &FunctionCode) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut is_in_prologue = true;
    for &(offset, mark) in &code.marks {
        let Mark::Position(at) = mark else {
            continue;
        };
        if offset == code.end() {
            break;
        }
        let mut line = Line {
            // A landing pad may come before the first position.
            offset: if lines.is_empty() { 0 } else { offset },
            at,
            is_statement: true,
            ends_prologue: is_in_prologue && lines.first().is_some_and(|first| first.at != at),
        };
        is_in_prologue &= !line.ends_prologue;
        if let Some(empty) = lines.pop_if(|last| last.offset == line.offset) {
            line.ends_prologue |= empty.ends_prologue;
        }
        lines.push(line);
    }
    lines
}

#[derive(Clone, Copy)]
struct InstStart {
    inst: InstId,
    offset: u32,
}

fn inst_starts(code: &FunctionCode) -> impl Iterator<Item = InstStart> {
    code.marks.iter().filter_map(|&(offset, mark)| match mark {
        Mark::Inst(inst) => Some(InstStart { inst, offset }),
        _ => None,
    })
}

fn add_scopes(func: &Function, records: &Records, code: &FunctionCode, out: &mut DebugCode) {
    let tree = ScopeTree::new(records);
    let mut ranges = ScopeRanges::new(&tree);
    let mut starts = inst_starts(code).peekable();
    while let Some(InstStart { inst, offset }) = starts.next() {
        let end = starts.peek().map_or(code.end(), |next| next.offset);
        if let Some(scope) = func.position(inst).scope
            && code.has_instructions(offset..end)
        {
            let rank = offset.into();
            ranges.enter(tree.number(scope), ScopeEntry { rank, offset });
        }
    }
    ranges.finish(code.end(), out);
}

/// A label before an instruction without code is where the next one in the layout starts.
fn add_labels(func: &Function, code: &FunctionCode, out: &mut DebugCode) {
    let mut waiting = Vec::new();
    let mut offsets: Option<FxHashMap<InstId, u32>> = None;
    for inst in func.all_insts() {
        for record in func.records_before(inst) {
            if let Record::Label(instance, id) = *record {
                waiting.push((instance, id));
            }
        }
        if waiting.is_empty() {
            continue;
        }
        let offsets = offsets
            .get_or_insert_with(|| inst_starts(code).map(|it| (it.inst, it.offset)).collect());
        if let Some(&offset) = offsets.get(&inst) {
            for (instance, id) in waiting.drain(..) {
                out.labels.push(LabelCode {
                    instance,
                    id,
                    offset,
                });
            }
        }
    }
}
