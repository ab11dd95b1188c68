//! Tests of one value against several constants, taken together.
//!
//! Blocks that do nothing but such a test form a decision graph. The constants cut the integers into intervals, and
//! following one member of each through the graph tells where it ends up. If one interval stands out, the graph becomes
//! a test of a range; otherwise a switch, for which the back end has bit tests and tables. Needs SSA; linear.

use crate::{Context, edit};
use fixedbitset::FixedBitSet;
use limpide_analysis::{Cfg, Range};
use limpide_ir::{
    BinaryOp, Block, Cond, Function, Hint, Inst, Operand, Switch, SwitchCase, Test, Type, fold,
};
use smallvec::SmallVec;

const MAX_TESTS: usize = 48;
/// A switch between two places needs this many tests to pay, and one between more places that many.
const MIN_TESTS_FOR_SET: usize = 3;
const MIN_TESTS_FOR_TABLE: usize = 6;
/// Searching the phis of a more crowded target for each predecessor would be quadratic.
const MAX_PREDECESSORS: usize = 128;

/// An edge that leaves the graph, from a block to a target.
type Exit = (Block, Block);

/// The values from `low` to `high`, and their way out.
#[derive(Clone, Copy)]
struct Interval {
    low: i64,
    high: i64,
    exit: Exit,
}

fn test_of(func: &Function, block: Block) -> Option<(Test, i64)> {
    let Inst::Branch {
        test,
        hint: Hint::None,
        ..
    } = func[func.terminator(block)]
    else {
        return None;
    };
    test.left.as_var().and(Some((test, test.right.as_int()?)))
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let mut merged = FixedBitSet::with_capacity(func.blocks.len());
    for &root in cfg.reverse_postorder() {
        let Some((test, _)) = test_of(func, root).filter(|_| !merged[root.index()]) else {
            continue;
        };
        let mut graph = gather(func, &cfg, root, test.left);
        // A graph that does not pay as a whole may still start with a pair of tests that does.
        for length in [graph.len(), 2] {
            graph.truncate(length);
            if graph.len() > 1 && replace(func, &cfg, &graph, test).is_some() {
                cx.done(func.loc(func.terminator(root)), || {
                    format!("merged {length} tests of one value")
                });
                merged.extend(graph.iter().map(|block| block.index()));
                break;
            }
        }
    }
    if !merged.is_clear() {
        cx.flow_changed();
        edit::remove_unreachable(func, cx);
    }
    !merged.is_clear()
}

/// The root, and the tests of `value` that are reached only through it, each after its predecessors.
fn gather(func: &Function, cfg: &Cfg, root: Block, value: Operand) -> SmallVec<[Block; 8]> {
    let (mut graph, mut next): (SmallVec<[Block; 8]>, _) = ([root][..].into(), 0);
    while let Some(&block) = graph.get(next) {
        next += 1;
        for &candidate in cfg.successors(block) {
            if graph.len() < MAX_TESTS
                && func.first(candidate) == func.last(candidate)
                && test_of(func, candidate).is_some_and(|(test, _)| test.left == value)
                && !graph.contains(&candidate)
                && cfg
                    .predecessors(candidate)
                    .iter()
                    .all(|source| graph.contains(source))
            {
                graph.push(candidate);
            }
        }
    }
    graph
}

/// Every value of the type, in signed order. Exits that phis cannot tell apart count as one.
fn intervals(func: &Function, cfg: &Cfg, graph: &[Block], ty: Type) -> Option<Vec<Interval>> {
    let Range { min, max, .. } = Range::full(ty);
    let constants = graph
        .iter()
        .filter_map(|&block| test_of(func, block))
        .map(|(_, constant)| constant);
    let mut starts: Vec<i64> = constants
        .flat_map(|c| [c, ty.signed(c.wrapping_add(1))])
        .chain([min, 0])
        .collect();
    starts.sort_unstable();
    starts.dedup();
    let mut intervals: Vec<Interval> = Vec::new();
    for (index, &low) in starts.iter().enumerate() {
        let (source, target) = follow(func, graph, low)
            .filter(|exit| cfg.predecessors(exit.1).len() <= MAX_PREDECESSORS)?;
        let is_same =
            |exit: &Exit| exit.1 == target && edit::have_same_inputs(func, target, exit.0, source);
        let exit = intervals
            .iter()
            .map(|interval| interval.exit)
            .find(is_same)
            .unwrap_or((source, target));
        let high = starts.get(index + 1).map_or(max, |next| next - 1);
        match intervals.last_mut() {
            Some(last) if last.exit == exit => last.high = high,
            _ => intervals.push(Interval { low, high, exit }),
        }
    }
    Some(intervals)
}

fn follow(func: &Function, graph: &[Block], value: i64) -> Option<Exit> {
    let mut block = graph[0];
    loop {
        let Inst::Branch {
            test,
            then,
            otherwise,
            ..
        } = func[func.terminator(block)]
        else {
            return None;
        };
        let next = if fold::test(Test {
            left: Operand::Int(value),
            ..test
        })? {
            then
        } else {
            otherwise
        };
        if !graph[1..].contains(&next) {
            return Some((block, next));
        }
        block = next;
    }
}

fn replace(
    func: &mut Function,
    cfg: &Cfg,
    graph: &[Block],
    Test {
        ty, left: value, ..
    }: Test,
) -> Option<()> {
    let mut intervals = intervals(func, cfg, graph, ty)?;
    let default = intervals
        .iter()
        .max_by_key(|interval| interval.high.abs_diff(interval.low))?
        .exit;
    intervals.retain(|interval| interval.exit != default);
    let first = *intervals.first()?;
    let is_set = intervals.iter().all(|interval| interval.exit == first.exit);
    let needed = if is_set {
        MIN_TESTS_FOR_SET.max(intervals.len())
    } else {
        MIN_TESTS_FOR_TABLE
    };
    // A back end tests wide cases one by one, so a switch of those gains nothing.
    let is_narrow = intervals
        .iter()
        .filter(|interval| interval.high.abs_diff(interval.low) < 64)
        .count()
        * 2
        > intervals.len();
    (intervals.len() == 1 || graph.len() >= needed && is_narrow).then_some(())?;

    let end = func.terminator(graph[0]);
    let mut landings: SmallVec<[(Exit, Block); 4]> = SmallVec::new();
    let mut landing = |func: &mut Function, exit: Exit| {
        landings
            .iter()
            .find(|known| known.0 == exit)
            .map(|known| known.1)
            .unwrap_or_else(|| {
                let block = edit::add_block(func);
                func.append(block, Inst::Jump(exit.1), func.loc(end));
                edit::share_inputs(func, exit.1, exit.0, block);
                landings.push((exit, block));
                block
            })
    };
    let default = landing(func, default);
    let cases: Vec<SwitchCase> = intervals
        .iter()
        .map(|it| SwitchCase {
            low: it.low,
            high: it.high,
            target: landing(func, it.exit),
        })
        .collect();
    func[end] = match cases[..] {
        [SwitchCase { low, high, target }] => {
            let left = edit::compute_before(func, end, ty, |dst| {
                Inst::binary(dst, BinaryOp::Sub, ty, value, Operand::Int(low))
            });
            let test = Test {
                cond: Cond::ULe,
                ty,
                left,
                right: Operand::int(ty, high.wrapping_sub(low)),
            };
            Inst::Branch {
                test,
                then: target,
                otherwise: default,
                hint: Hint::None,
            }
        }
        _ => Inst::Switch(Box::new(Switch {
            ty,
            value,
            cases,
            default,
        })),
    };
    Some(())
}
