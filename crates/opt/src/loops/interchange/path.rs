//! The way through an outer loop that runs its inner one, found at a glance.

use super::nest::{NestPhase, NestStatement};
use crate::edit;
use limpide_analysis::induction::ExitTest;
use limpide_analysis::{Cfg, Loop, Loops};
use limpide_ir::{Block, Effects, Function, Inst, Test};

/// The outer loop's blocks are few, in a nest that is worth a look.
const MAX_BLOCKS: usize = 8;

/// The blocks that an iteration of the outer loop goes through, if it runs the inner one.
pub struct NestPath {
    pub outer: Loop,
    pub inner: Loop,
    blocks: Vec<Block>,
    /// What must hold for control to take this path.
    pub conditions: Vec<Test>,
}

impl NestPath {
    /// There is one only around a loop of one block, and through plain arithmetic, loads and stores.
    pub fn around(
        func: &Function,
        cfg: &Cfg,
        loops: &Loops,
        inner: Loop,
        limit: usize,
    ) -> Option<NestPath> {
        let outer = loops.parent(inner)?;
        let &[body] = loops.blocks(inner) else {
            return None;
        };
        if loops.blocks(outer).len() > MAX_BLOCKS {
            return None;
        }
        let is_own = |block| loops.of(block) == Some(outer);

        // Back from the inner loop to the outer header.
        let mut blocks = vec![body];
        let mut conditions = Vec::new();
        let mut source = loops.only_entry(inner, cfg).filter(|&it| is_own(it))?;
        loop {
            match func[func.terminator(source)] {
                Inst::Jump(_) => {}
                Inst::Branch { test, then, .. } if test.ty.is_int() => {
                    let is_taken = then == blocks[0];
                    conditions.push(if is_taken { test } else { test.negated()? });
                }
                _ => return None,
            }
            blocks.insert(0, source);
            match *cfg.predecessors(source) {
                _ if source == loops.header(outer) => break,
                [only] if is_own(only) => source = only,
                _ => return None,
            }
        }

        // And on from the inner loop to the outer latch.
        let latch = loops.only_latch(outer, cfg)?;
        let mut next = ExitTest::new(func, cfg, loops, inner)?.exit;
        while is_own(next) && !blocks.contains(&next) {
            blocks.push(next);
            match func[func.terminator(next)] {
                Inst::Jump(target) if next != latch => next = target,
                _ => break,
            }
        }
        let code = || blocks.iter().flat_map(|&block| func.insts(block));
        let is_plain = code().take(limit).all(|id| is_plain(func, &func[id]));
        (blocks.last() == Some(&latch) && is_plain && code().nth(limit).is_none()).then_some(
            NestPath {
                outer,
                inner,
                blocks,
                conditions,
            },
        )
    }
}

/// Whether an instruction may run in another order, as far as memory allows.
fn is_plain(func: &Function, inst: &Inst) -> bool {
    let effects = inst.effects(func.settings.float);
    let is_opaque = matches!(
        inst,
        Inst::Intrinsic(_) | Inst::CopyMemory { .. } | Inst::FillMemory { .. }
    );
    !is_opaque && !(effects - Effects::WRITES).are_lasting()
}

/// The code along a path. A phi that is no loop's becomes a copy of what it takes on this path.
pub fn statements(func: &Function, path: &NestPath, body: Block) -> Vec<NestStatement> {
    let mut statements = Vec::new();
    let mut phase = NestPhase::Before;
    for (index, &block) in path.blocks.iter().enumerate() {
        if block == body {
            phase = NestPhase::Inside;
        } else if phase == NestPhase::Inside {
            phase = NestPhase::After;
        }
        for id in func.insts(block).filter(|&id| !func[id].is_terminator()) {
            let inst = match func[id] {
                Inst::Phi { .. } if index == 0 || block == body => continue,
                Inst::Phi { dst, ref inputs } => Inst::Copy {
                    dst,
                    value: edit::input_from(inputs, path.blocks[index - 1]),
                },
                ref inst => inst.clone(),
            };
            statements.push(NestStatement {
                inst,
                at: func.position(id),
                phase,
                is_repeated: false,
                is_sunk: false,
            });
        }
    }
    statements
}
