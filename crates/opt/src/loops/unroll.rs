//! Loops that need not be loops.
//!
//! One that takes a few turns, known in advance, is written out in full; its counter then folds to constants, and the
//! arrays that it indexes may become variables. One that is sure to end, and leaves nothing behind, is removed.
//! Needs SSA; the code may grow by a bounded amount.

use super::add_preheaders;
use super::induction::{ClosingTest, Induction};
use crate::edit::{self, Cursor};
use crate::{Context, Level, duplicate};
use index_vec::IndexVec;
use limpide_analysis::{Cfg, Definitions, Loop, Loops};
use limpide_ir::{Block, Function, Inst, Var};
use rustc_hash::FxHashMap;

const MAX_TRIPS: u32 = 16;
/// The most that all the turns of a loop may add up to.
const MAX_SIZE: u32 = 56;
/// The counter's increment, its scaling and an addition to a base fold away in each turn.
const FOLDED_SIZE: u32 = 3;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !add_preheaders(func, cx) {
        return false;
    }
    let (cfg, loops, (definitions, uses)) = (
        cx.cfg(func),
        cx.loops(func),
        Definitions::with_use_counts(func),
    );
    let limit = match cx.settings.level {
        _ if cx.prefers_size() => 8,
        Level::O3 => 4 * MAX_SIZE,
        _ => MAX_SIZE,
    };
    let mut changed = false;
    for id in loops.all().filter(|&id| loops.is_innermost(id)) {
        let Some(induction) = Induction::new(func, &definitions, &cfg, &loops, id) else {
            continue;
        };
        let Some(test) = induction.closing_test(func, &definitions, &cfg) else {
            continue;
        };
        let (blocks, at) = (loops.blocks(id), func.loc(func.terminator(test.latch)));
        let trips = if test.is_finite() && leaves_nothing(func, cx, &cfg, &loops, id, &uses) {
            cx.done(at, || {
                "removed the loop: it has no effect, and nothing reads its values".into()
            });
            1
        } else if let Some(trips) = test.trips(MAX_TRIPS) {
            let size = blocks.iter().try_fold(0, |size, &block| {
                Some(size + 1 + duplicate::size_within(func, block, limit)?)
            });
            if trips > 1 && size.is_none_or(|size| trips * size.saturating_sub(FOLDED_SIZE) > limit)
            {
                cx.missed(at, || {
                    format!("did not unroll the loop: its {trips} turns would be too long")
                });
                continue;
            }
            cx.done(at, || format!("unrolled all {trips} turns of the loop"));
            trips
        } else {
            continue;
        };
        write_out(func, blocks, induction.preheader, &test, trips);
        changed = true;
    }
    if changed {
        duplicate::repair(func, cx);
    }
    changed
}

/// Whether a loop has one exit and no effect, and all reads of its values lie inside it.
fn leaves_nothing(
    func: &Function,
    cx: &Context,
    cfg: &Cfg,
    loops: &Loops,
    id: Loop,
    uses: &IndexVec<Var, u32>,
) -> bool {
    let code = || {
        loops
            .blocks(id)
            .iter()
            .flat_map(|&block| func.insts(block))
            .map(|id| &func[id])
    };
    // A cycle with several entries is no inner loop, but may be as endless as one.
    let has_inner_cycle = loops.blocks(id)[1..]
        .iter()
        .any(|&block| cfg.closes_cycle(block));
    if has_inner_cycle
        || loops.exits(id, cfg).count() > 1
        || code().any(|inst| cx.effects(inst).are_lasting())
    {
        return false;
    }
    let mut unseen: FxHashMap<Var, u32> = FxHashMap::default();
    code().for_each(|inst| inst.for_each_result(|&var| unseen.extend([(var, uses[var])])));
    code().for_each(|inst| {
        inst.for_each_use(|var| {
            unseen
                .get_mut(&var)
                .into_iter()
                .for_each(|count| *count -= 1)
        })
    });
    unseen.values().all(|&count| count == 0)
}

/// Puts a copy of the loop before it for each turn but the last, which the original takes.
fn write_out(
    func: &mut Function,
    blocks: &[Block],
    preheader: Block,
    test: &ClosingTest,
    trips: u32,
) {
    let (header, end) = (blocks[0], func.terminator(test.latch));
    let mut source = preheader;
    for _ in 1..trips {
        let copies: FxHashMap<Block, Block> = blocks
            .iter()
            .map(|&block| (block, edit::add_block(func)))
            .collect();
        let copy_of = |block: Block| copies.get(&block).copied().unwrap_or(block);
        for &block in blocks {
            let mut cursor = Cursor::new(func, block);
            while let Some(id) = cursor.next(func) {
                let mut inst = func[id].clone();
                inst.for_each_successor_mut(|next| *next = copy_of(*next));
                if let Inst::Phi { inputs, .. } = &mut inst {
                    inputs.retain(|input| block != header || input.0 == source);
                    inputs
                        .iter_mut()
                        .for_each(|input| input.0 = copy_of(input.0));
                }
                func.append(
                    copies[&block],
                    if id == end { Inst::Jump(header) } else { inst },
                    func.loc(id),
                );
            }
        }
        for &block in blocks {
            for next in duplicate::successors(func, copies[&block])
                .into_iter()
                .filter(|next| !copies.values().any(|copy| copy == next))
            {
                edit::share_inputs(func, next, block, copies[&block]);
            }
        }
        edit::redirect(func, source, header, copies[&header]);
        source = copies[&test.latch];
    }
    func[end] = Inst::Jump(test.exit);
}
