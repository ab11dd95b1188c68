//! Complete unrolling, and the removal of loops that do nothing.
//!
//! A loop whose trip count is a small constant is written out in full. Its counter then folds to constants, and the
//! arrays that it indexes may become variables.
//!
//! ```text
//!     i = 0                         i = 0
//! L1: s = s + a[i]                  s = s + a[i]
//!     i = i + 1              →      i = i + 1
//!     if i < 2 goto L1              s = s + a[i]
//!                                   i = i + 1
//! ```
//!
//! A loop that vectors would do faster is left to the vectorizer.
//! A loop that is sure to end, and leaves nothing behind, loses its back edge; what remains of it is dead code.
//! Needs SSA and rotated loops. The code may grow by a bounded amount for each loop.

use super::add_preheaders;
use super::peel::peel_iteration;
use crate::vectorize::Vectorizer;
use crate::{Context, Level, debug, duplicate};
use index_vec::IndexVec;
use limpide_analysis::induction::{CounterTest, ExitTest, Induction};
use limpide_analysis::{Cfg, Definitions, Heat, Loop, Loops};
use limpide_ir::{Block, Function, Inst, Operand, Var};
use rustc_hash::FxHashMap;

const MAX_TRIP_COUNT: u32 = 16;
/// The same for a loop that another pass needs unrolled.
const MAX_CHOSEN_TRIP_COUNT: u32 = 256;
/// The most that all the iterations of a loop may add up to.
const MAX_SIZE: u32 = 56;
/// The same where small code matters more than fast code.
const MAX_SIZE_WHEN_SMALL: u32 = 8;
/// The counter's increment, its scaling and an addition to a base fold away in each iteration.
const FOLDED_SIZE: u32 = 3;
/// Fewer iterations fill no vector worth having.
const MIN_VECTOR_COUNT: u32 = 4;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !add_preheaders(func, cx) {
        return false;
    }
    let cfg = cx.cfg(func);
    let loops = cx.loops(func);
    let (definitions, uses) = Definitions::with_use_counts(func);
    let heat_map = cx.heat_map(func);
    let vectorizer = Vectorizer::new(cx, &cfg, &loops);
    // The vectorizer looks at the whole function, so nothing changes until all is decided.
    let mut chosen = Vec::new();
    let mut removed = Vec::new();
    for id in loops.all().filter(|&id| loops.is_innermost(id)) {
        let Some(exit) = ExitTest::new(func, &cfg, &loops, id) else {
            continue;
        };
        let Some(induction) = Induction::new(func, &definitions, &cfg, &loops, id) else {
            continue;
        };
        let Some(test) = CounterTest::new(func, &definitions, &induction, &exit) else {
            continue;
        };
        let blocks = loops.blocks(id);
        let at = func.loc(func.terminator(exit.latch));
        if test.is_finite()
            && has_no_effect(func, cx, &cfg, &loops, id)
            && !has_live_out(func, blocks, &uses)
        {
            cx.done(at, || {
                "removed the loop: it has no effect, and nothing reads its values".into()
            });
            removed.push(blocks);
            chosen.push(Unrolling {
                id,
                entry: induction.entry,
                exit,
                count: 1,
            });
        } else if let Some(count) = test.trip_count(MAX_TRIP_COUNT) {
            let limit = size_limit(cx, heat_map.of(loops.header(id)));
            let frees_registers =
                !cx.prefers_size() && indexes_local_vectors(func, &definitions, blocks);
            let limit = if frees_registers { 4 * MAX_SIZE } else { limit };
            if !fits_unrolled(func, blocks, count, limit) {
                cx.missed(at, || {
                    format!("did not unroll the loop: its {count} iterations would be too long")
                });
                continue;
            }
            if count >= MIN_VECTOR_COUNT
                && vectorizer
                    .as_ref()
                    .is_some_and(|it| it.beats_unrolling(func, id))
            {
                cx.missed(at, || {
                    format!(
                        "did not unroll the loop: its {count} iterations are better done in vectors"
                    )
                });
                continue;
            }
            cx.done(at, || {
                format!("unrolled all {count} iterations of the loop")
            });
            chosen.push(Unrolling {
                id,
                entry: induction.entry,
                exit,
                count,
            });
        }
    }
    debug::cut_short(func, &removed);
    for it in &chosen {
        write_out(func, loops.blocks(it.id), it.entry, &it.exit, it.count);
    }
    if !chosen.is_empty() {
        duplicate::repair(func, cx);
    }
    !chosen.is_empty()
}

/// A loop that is to be replaced by `count` copies of its body.
struct Unrolling {
    id: Loop,
    entry: Block,
    exit: ExitTest,
    count: u32,
}

/// Unrolls the innermost loops that `is_chosen` accepts, whatever their size, if their trip counts are known.
pub fn unroll_chosen(
    func: &mut Function,
    cx: &mut Context,
    is_chosen: impl Fn(&Function, &[Block]) -> bool,
) -> bool {
    if !add_preheaders(func, cx) {
        return false;
    }
    let cfg = cx.cfg(func);
    let loops = cx.loops(func);
    let definitions = Definitions::new(func);
    let mut changed = false;
    for id in loops.all().filter(|&id| loops.is_innermost(id)) {
        let blocks = loops.blocks(id);
        if is_chosen(func, blocks)
            && let Some(exit) = ExitTest::new(func, &cfg, &loops, id)
            && let Some(induction) = Induction::new(func, &definitions, &cfg, &loops, id)
            && let Some(test) = CounterTest::new(func, &definitions, &induction, &exit)
            && let Some(count) = test.trip_count(MAX_CHOSEN_TRIP_COUNT)
        {
            write_out(func, blocks, induction.entry, &exit, count);
            changed = true;
        }
    }
    if changed {
        duplicate::repair(func, cx);
    }
    changed
}

fn write_out(func: &mut Function, blocks: &[Block], mut entry: Block, exit: &ExitTest, count: u32) {
    // The original blocks take the last iteration.
    for _ in 1..count {
        entry = peel_iteration(func, blocks, entry, exit.latch);
    }
    remove_back_edge(func, exit);
}

fn size_limit(cx: &Context, heat: Heat) -> u32 {
    if cx.prefers_size() || heat == Heat::NeverRun {
        MAX_SIZE_WHEN_SMALL
    } else if cx.settings.level == Level::O3 || heat == Heat::Hot {
        4 * MAX_SIZE
    } else {
        MAX_SIZE
    }
}

/// One such loop would keep a whole array of vectors in memory, for all the code that uses it.
fn indexes_local_vectors(func: &Function, definitions: &Definitions, blocks: &[Block]) -> bool {
    code_of(func, blocks).any(|inst| match inst {
        Inst::Load {
            address, access, ..
        }
        | Inst::Store {
            address, access, ..
        } => {
            let base = definitions.inst(func, address.base);
            access.ty.is_vector()
                && matches!(
                    base,
                    Some(Inst::Binary {
                        left: Operand::Slot(..),
                        ..
                    })
                )
        }
        _ => false,
    })
}

fn fits_unrolled(func: &Function, blocks: &[Block], trip_count: u32, limit: u32) -> bool {
    if trip_count == 1 {
        return true;
    }
    let mut size = 0;
    for &block in blocks {
        match duplicate::size_within(func, block, limit) {
            Some(own) => size += own + 1,
            None => return false,
        }
    }
    trip_count * size.saturating_sub(FOLDED_SIZE) <= limit
}

fn remove_back_edge(func: &mut Function, exit: &ExitTest) {
    let end = func.terminator(exit.latch);
    func[end] = Inst::Jump(exit.exit);
}

fn code_of<'a>(func: &'a Function, blocks: &'a [Block]) -> impl Iterator<Item = &'a Inst> {
    let ids = blocks.iter().flat_map(|&block| func.insts(block));
    ids.map(|id| &func[id])
}

/// Whether a loop does nothing but compute values until its exit test fails.
fn has_no_effect(func: &Function, cx: &Context, cfg: &Cfg, loops: &Loops, id: Loop) -> bool {
    let blocks = loops.blocks(id);
    // A cycle with several entries is no inner loop, but may be as endless as one.
    let has_inner_cycle = blocks[1..].iter().any(|&block| cfg.closes_cycle(block));
    !has_inner_cycle
        && loops.exits(id, cfg).count() == 1
        && !code_of(func, blocks).any(|inst| cx.effects(inst).are_lasting())
}

/// Whether a value of the loop is read after it, which shows as more uses in the function than in the loop.
fn has_live_out(func: &Function, blocks: &[Block], uses: &IndexVec<Var, u32>) -> bool {
    let mut uses_inside: FxHashMap<Var, u32> = FxHashMap::default();
    for inst in code_of(func, blocks) {
        inst.for_each_result(|&var| {
            uses_inside.insert(var, 0);
        });
    }
    for inst in code_of(func, blocks) {
        inst.for_each_use(|var| {
            if let Some(count) = uses_inside.get_mut(&var) {
                *count += 1;
            }
        });
    }
    uses_inside.iter().any(|(&var, &count)| uses[var] != count)
}
