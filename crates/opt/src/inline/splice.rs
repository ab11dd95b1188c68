//! Putting a copy of a function in the place of a call.
//!
//! ```text
//!     before                        before
//!     y = f(a)          →           x = a                 (the parameters)
//!     after                         goto F1
//!                               F1: ...                   (each return jumps to L)
//!                               L:  y = phi(the returned values)
//!                                   after
//! ```
//!
//! The callee's variables, slots and blocks are appended to the caller's, so renaming one is adding
//! an offset. Linear in the callee, and in what follows the call in its block.

use super::records::InlinedRecords;
use crate::edit::Cursor;
use crate::scopes::{entered_by, marker};
use limpide_ir::{
    AliasTag, Block, Call, CallFlags, Function, Inst, InstId, Operand, PassMode, Scope,
    SlotContents, SlotData, Var,
};
use smallvec::SmallVec;

/// Whether the call passes and takes what the function declares. Old-style C allows calls that do not.
pub fn signatures_match(call: &Call, caller: &Function, callee: &Function) -> bool {
    let count_fits = if callee.variadic {
        call.args.len() >= callee.params.len()
    } else {
        call.args.len() == callee.params.len()
    };
    let mut pairs = call.args.iter().zip(&callee.params);
    let result_types = call.results.iter().map(|&var| caller.type_of(var));
    count_fits
        && pairs.all(|(arg, param)| arg.ty == callee.type_of(param.var) && arg.pass == param.pass)
        && result_types.eq(callee.results.iter().copied())
}

/// Where the callee's variables, slots, blocks and scopes start among the caller's.
#[derive(Clone, Copy)]
struct Offsets {
    var: usize,
    slot: usize,
    block: usize,
    /// Without one, the callee's slots live as long as the caller.
    scope: Option<Scope>,
    /// Whether accesses keep their types for alias analysis (TBAA). They do not in a caller with
    /// `-fno-strict-aliasing`, which may hand the callee a pointer of the wrong type.
    keeps_types: bool,
}

impl Offsets {
    fn scope(self, scope: Scope) -> Scope {
        self.scope
            .map_or(Scope::OUTERMOST, |start| start + scope.index())
    }

    #[inline]
    fn rename(self, operand: &mut Operand) {
        match operand {
            Operand::Var(var) => *var += self.var,
            Operand::Slot(slot, _) => *slot += self.slot,
            _ => {}
        }
    }

    /// The callee's instruction as the caller needs it, if it needs it at all.
    fn translate(self, inst: &Inst) -> Option<Inst> {
        if let Some(scope) = entered_by(inst) {
            return self.scope.map(|_| marker(self.scope(scope)));
        }
        let mut inst = inst.clone();
        inst.for_each_operand_mut(|operand| self.rename(operand));
        inst.for_each_result_mut(|var| *var += self.var);
        inst.for_each_successor_mut(|block| *block += self.block);
        match &mut inst {
            Inst::Phi { inputs, .. } => {
                for (source, _) in inputs {
                    *source += self.block;
                }
            }
            Inst::Call(call) => call.flags.remove(CallFlags::TAIL),
            Inst::Load { access, .. } | Inst::Store { access, .. } if !self.keeps_types => {
                access.alias = AliasTag::ANY
            }
            _ => {}
        }
        Some(inst)
    }
}

/// Inlines `callee`, which has no phis unless `func` may. The new blocks are added to `blocks`, last first, and belong
/// right after the call's. `around` is the scope that the call is made in, if that is known.
pub fn splice(
    func: &mut Function,
    site: InstId,
    callee: &Function,
    around: Option<Scope>,
    blocks: &mut Vec<Block>,
) {
    let Inst::Call(call) = std::mem::replace(&mut func[site], Inst::Unreachable) else {
        unreachable!("a site is a call");
    };
    let copies_argument = call
        .args
        .iter()
        .any(|arg| matches!(arg.pass, PassMode::ByValue { .. }));
    let has_slots = copies_argument || !callee.slots.is_empty();
    let needs_scope = has_slots && func.settings.ends_lifetimes();
    let scope = match around {
        Some(around) if needs_scope => Some(graft_scopes(func, site, callee, around)),
        _ => None,
    };
    let offsets = Offsets {
        var: func.vars.len(),
        slot: func.slots.len(),
        block: func.blocks.len(),
        scope,
        keeps_types: func.settings.strict_aliasing || !callee.settings.strict_aliasing,
    };
    func.vars.extend(callee.vars.iter().copied());
    func.slots.extend(callee.slots.iter().map(|&slot| SlotData {
        scope: offsets.scope(slot.scope),
        ..slot
    }));
    pass_arguments(func, site, &call, callee, offsets);
    let records = InlinedRecords::begin(func, site, callee, |it| offsets.rename(it));
    let first_end = &callee[callee.terminator(callee.entry())];
    if callee.layout.len() == 1 && matches!(first_end, Inst::Return(_)) {
        splice_straight_line(func, site, callee, offsets, records, &call.results);
    } else {
        splice_blocks(func, site, callee, offsets, records, &call.results, blocks);
    }
}

/// Assigns the callee's parameters. A structure that is passed by value is copied to a new slot.
fn pass_arguments(
    func: &mut Function,
    site: InstId,
    call: &Call,
    callee: &Function,
    offsets: Offsets,
) {
    for (arg, param) in call.args.iter().zip(&callee.params) {
        let mut value = arg.value;
        if let PassMode::ByValue { size, align } = arg.pass {
            let slot = func.slots.push(SlotData {
                size: size.into(),
                align,
                name: callee.vars[param.var].name,
                at: callee.at,
                scope: offsets.scope(Scope::OUTERMOST),
                // Nothing tells what it holds.
                contents: SlotContents::Buffer,
            });
            value = Operand::Slot(slot, 0);
            let copy = Inst::CopyMemory {
                to: value,
                from: arg.value,
                size: size.into(),
                volatile: false,
            };
            func.insert_before(site, copy);
        }
        let dst = param.var + offsets.var;
        func.insert_before(site, Inst::Copy { dst, value });
    }
}

/// Gives the callee's slots a life that lasts from the call to its return, and returns the callee's outermost scope.
fn graft_scopes(func: &mut Function, site: InstId, callee: &Function, around: Scope) -> Scope {
    let root = func.scopes.add(around);
    for (_, parent) in callee.scopes.inner() {
        func.scopes.add(root + parent.index());
    }
    func.insert_before(site, marker(root));
    func.insert_after(site, marker(around));
    root
}

/// A callee of one block needs no new block.
fn splice_straight_line(
    func: &mut Function,
    site: InstId,
    callee: &Function,
    offsets: Offsets,
    records: InlinedRecords,
    results: &[Var],
) {
    let block = func.block_of(site).expect("the call is in a block");
    for id in callee.insts(callee.entry()) {
        records.copy(
            callee,
            id,
            |it| offsets.rename(it),
            |it| func.add_record_before(site, it),
        );
        let Some(inst) = offsets.translate(&callee[id]) else {
            continue;
        };
        match inst {
            Inst::Return(values) => {
                for (&dst, value) in results.iter().zip(values) {
                    func.insert_before(site, Inst::Copy { dst, value });
                }
            }
            inst => {
                // Unlike `insert_before`, `append` takes a source position, here the callee's.
                let copy = func.append(block, inst, records.translate(callee.position(id)));
                func.move_before(copy, site);
            }
        }
    }
    func.remove(site);
}

fn splice_blocks(
    func: &mut Function,
    site: InstId,
    callee: &Function,
    offsets: Offsets,
    records: InlinedRecords,
    results: &[Var],
    blocks: &mut Vec<Block>,
) {
    for _ in 0..callee.blocks.len() {
        func.new_block();
    }
    let rest = split_after(func, site);
    func[site] = Inst::Jump(callee.entry() + offsets.block);
    blocks.push(rest);
    blocks.extend(
        callee
            .layout
            .iter()
            .rev()
            .map(|&block| block + offsets.block),
    );

    // For each result, what each returning block gives it.
    let mut returned: SmallVec<[Vec<(Block, Operand)>; 2]> =
        results.iter().map(|_| Vec::new()).collect();
    for &original in &callee.layout {
        let block = original + offsets.block;
        let mut cursor = Cursor::new(callee, original);
        while let Some(id) = cursor.next(callee) {
            records.copy(
                callee,
                id,
                |it| offsets.rename(it),
                |it| func.add_record_at_end(block, it),
            );
            let Some(mut inst) = offsets.translate(&callee[id]) else {
                continue;
            };
            if let Inst::Return(values) = &inst {
                for (inputs, &value) in returned.iter_mut().zip(values) {
                    inputs.push((block, value));
                }
                inst = Inst::Jump(rest);
            }
            func.append(block, inst, records.translate(callee.position(id)));
        }
    }
    for (&dst, inputs) in results.iter().zip(returned) {
        if func.is_ssa {
            func.prepend(rest, Inst::Phi { dst, inputs }, func.position(site));
        } else {
            for (block, value) in inputs {
                func.insert_before(func.terminator(block), Inst::Copy { dst, value });
            }
        }
    }
}

/// Moves what follows an instruction to a new block.
pub fn split_after(func: &mut Function, id: InstId) -> Block {
    let block = func.block_of(id).expect("the call is in a block");
    let rest = func.new_block();
    func.move_tail(func.next(id).expect("a block ends with a terminator"), rest);
    let mut successors: SmallVec<[Block; 2]> = SmallVec::new();
    func[func.terminator(rest)].for_each_successor(|&next| successors.push(next));
    for next in successors {
        func.rename_predecessor(next, block, rest);
    }
    rest
}
