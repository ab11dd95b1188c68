//! Merging tests of one value against several constants.
//!
//! ```text
//! if c < 48 goto L2                 t = c - 48
//! if c > 57 goto L2           →     if t <= 9 (unsigned) goto L1 else L2
//! goto L1
//! ```
//!
//! Blocks that do nothing but such a test form a decision graph. The constants cut the integers into
//! intervals, and following one member of each through the graph tells where the whole interval ends
//! up. If all intervals but one end in the same place, the graph becomes a test of a range. Otherwise
//! it becomes a switch, for which the back end has bit tests and tables. Needs SSA; linear.

use crate::{Context, edit};
use fixedbitset::FixedBitSet;
use limpide_analysis::{Cfg, Range};
use limpide_ir::{
    BinaryOp, Block, Cond, Function, Hint, Inst, Operand, Probability, Switch, SwitchCase, Test,
    Type, fold,
};
use smallvec::{SmallVec, smallvec};

const MAX_TESTS: usize = 48;
/// How many tests a switch must replace to pay, if it has two targets and if it has more.
const MIN_TESTS_FOR_SET: usize = 3;
const MIN_TESTS_FOR_TABLE: usize = 6;
/// A back end tests a case of more values than this on its own, so a switch of those gains nothing.
const MAX_NARROW_VALUES: u64 = 64;
/// Searching the phis of a more crowded target for each predecessor would be quadratic.
const MAX_PREDECESSORS: usize = 128;

/// An edge that leaves the decision graph.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ExitEdge {
    source: Block,
    target: Block,
}

/// The values from `low` to `high`, which all leave by one edge.
#[derive(Clone, Copy)]
struct ExitInterval {
    low: i64,
    high: i64,
    exit: ExitEdge,
}

impl ExitInterval {
    fn span(&self) -> u64 {
        self.high.abs_diff(self.low)
    }
}

/// What a decision graph comes to.
struct Decision {
    cases: Vec<ExitInterval>,
    default: ExitEdge,
    /// With a profile, that of each case and then of the default.
    chances: Vec<Probability>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let cfg = cx.cfg(func);
    let mut merged = FixedBitSet::with_capacity(func.blocks.len());
    for &root in cfg.reverse_postorder() {
        if merged[root.index()] {
            continue;
        }
        let Some(test) = constant_test(func, root) else {
            continue;
        };
        let mut graph = gather(func, &cfg, root, test.left);
        if graph.len() == 1 {
            continue;
        }
        let mut decision = decide(func, &cfg, &graph, test.ty);
        if decision.is_none() && graph.len() > 2 {
            // A graph that does not pay as a whole may still start with a pair of tests that does.
            graph.truncate(2);
            decision = decide(func, &cfg, &graph, test.ty);
        }
        if let Some(decision) = decision {
            replace_branch(func, root, test, &decision);
            cx.done(func.loc(func.terminator(root)), || {
                format!("merged {} tests of one value", graph.len())
            });
            merged.extend(graph.iter().map(|block| block.index()));
        }
    }
    if merged.is_clear() {
        return false;
    }
    cx.flow_changed();
    edit::remove_unreachable(func, cx);
    true
}

/// The test at the end of a block, if it compares a variable with a constant and the programmer gave it no hint.
fn constant_test(func: &Function, block: Block) -> Option<Test> {
    let Inst::Branch {
        test,
        hint: Hint::None | Hint::Measured(_),
        ..
    } = func[func.terminator(block)]
    else {
        return None;
    };
    match (test.left, test.right) {
        (Operand::Var(_), Operand::Int(_)) => Some(test),
        _ => None,
    }
}

/// The root, and the tests of `value` that are reached only through it, each after its predecessors.
fn gather(func: &Function, cfg: &Cfg, root: Block, value: Operand) -> SmallVec<[Block; 8]> {
    let only_tests_value = |block| {
        func.first(block) == func.last(block)
            && constant_test(func, block).is_some_and(|test| test.left == value)
    };
    let mut graph: SmallVec<[Block; 8]> = smallvec![root];
    let mut next = 0;
    while let Some(&block) = graph.get(next) {
        next += 1;
        for &candidate in cfg.successors(block) {
            let sources = cfg.predecessors(candidate);
            if graph.len() < MAX_TESTS
                && only_tests_value(candidate)
                && !graph.contains(&candidate)
                && sources.iter().all(|source| graph.contains(source))
            {
                graph.push(candidate);
            }
        }
    }
    graph
}

/// What the graph comes to, if one test of a range or a switch would do that better.
fn decide(func: &Function, cfg: &Cfg, graph: &[Block], ty: Type) -> Option<Decision> {
    let mut cases = intervals(func, cfg, graph, ty)?;
    let default = cases.iter().max_by_key(|case| case.span())?.exit;
    cases.retain(|case| case.exit != default);
    let first = cases.first()?;

    let has_two_targets = cases.iter().all(|case| case.exit == first.exit);
    let min_tests = if has_two_targets {
        MIN_TESTS_FOR_SET.max(cases.len())
    } else {
        MIN_TESTS_FOR_TABLE
    };
    let narrow_cases = cases.iter().filter(|case| case.span() < MAX_NARROW_VALUES);
    let is_mostly_narrow = 2 * narrow_cases.count() > cases.len();
    let is_range = cases.len() == 1;
    let switch_pays = graph.len() >= min_tests && is_mostly_narrow;
    (is_range || switch_pays).then(|| Decision {
        chances: chances_of(func, graph, &cases, default),
        cases,
        default,
    })
}

/// Sends one unit of flow through a measured graph, and shares what leaves by each exit among the exit's cases.
fn chances_of(
    func: &Function,
    graph: &[Block],
    cases: &[ExitInterval],
    default: ExitEdge,
) -> Vec<Probability> {
    let Inst::Branch {
        hint: Hint::Measured(_),
        ..
    } = func[func.terminator(graph[0])]
    else {
        return Vec::new();
    };
    let exits: Vec<ExitEdge> = cases
        .iter()
        .map(|case| case.exit)
        .chain([default])
        .collect();
    let mut leaving = vec![0.0; exits.len()];
    let mut arriving = vec![0.0; graph.len()];
    arriving[0] = 1.0;
    for (index, &source) in graph.iter().enumerate() {
        let Inst::Branch {
            then,
            otherwise,
            hint,
            ..
        } = func[func.terminator(source)]
        else {
            unreachable!("the graph holds only branches");
        };
        let holds = hint.measured().map_or(0.5, Probability::fraction);
        for (target, share) in [(then, holds), (otherwise, 1.0 - holds)] {
            let flow = arriving[index] * share;
            if let Some(inner) = graph[1..].iter().position(|&block| block == target) {
                arriving[1 + inner] += flow;
                continue;
            }
            let is_own =
                |&way: &usize| are_equivalent(func, exits[way], ExitEdge { source, target });
            let ways: Vec<usize> = (0..exits.len()).filter(is_own).collect();
            for &way in &ways {
                leaving[way] += flow / ways.len() as f64;
            }
        }
    }
    leaving
        .into_iter()
        .map(Probability::from_fraction)
        .collect()
}

/// Whether the phis of the target cannot tell two exits apart.
fn are_equivalent(func: &Function, one: ExitEdge, other: ExitEdge) -> bool {
    one.target == other.target && edit::have_same_inputs(func, one.target, one.source, other.source)
}

/// The values at which some test of the graph may change its answer, in signed order.
fn interval_starts(func: &Function, graph: &[Block], ty: Type) -> Vec<i64> {
    // An unsigned test also changes its answer between -1 and 0.
    let mut starts = vec![Range::full(ty).min, 0];
    for &block in graph {
        let constant = constant_test(func, block).and_then(|test| test.right.as_int());
        let constant = constant.expect("the graph holds tests of constants");
        starts.push(constant);
        starts.push(ty.signed(constant.wrapping_add(1)));
    }
    starts.sort_unstable();
    starts.dedup();
    starts
}

/// Every value of the type, in signed order. Exits that phis cannot tell apart count as one.
fn intervals(func: &Function, cfg: &Cfg, graph: &[Block], ty: Type) -> Option<Vec<ExitInterval>> {
    let starts = interval_starts(func, graph, ty);
    let mut intervals: Vec<ExitInterval> = Vec::new();
    for (index, &low) in starts.iter().enumerate() {
        let high = match starts.get(index + 1) {
            Some(next) => next - 1,
            None => Range::full(ty).max,
        };
        let own = follow(func, graph, low)?;
        if cfg.predecessors(own.target).len() > MAX_PREDECESSORS {
            return None;
        }
        let is_equivalent = |&other: &ExitEdge| are_equivalent(func, other, own);
        let mut earlier_exits = intervals.iter().map(|interval| interval.exit);
        let exit = earlier_exits.find(is_equivalent).unwrap_or(own);
        match intervals.last_mut() {
            Some(last) if last.exit == exit => last.high = high,
            _ => intervals.push(ExitInterval { low, high, exit }),
        }
    }
    Some(intervals)
}

/// The edge by which one value leaves the graph.
fn follow(func: &Function, graph: &[Block], value: i64) -> Option<ExitEdge> {
    let mut source = graph[0];
    loop {
        let Inst::Branch {
            test,
            then,
            otherwise,
            ..
        } = func[func.terminator(source)]
        else {
            unreachable!("the graph holds only branches");
        };
        let holds = fold::test(Test {
            left: Operand::Int(value),
            ..test
        })?;
        let target = if holds { then } else { otherwise };
        if !graph[1..].contains(&target) {
            return Some(ExitEdge { source, target });
        }
        source = target;
    }
}

/// Makes `root` take the whole decision about the value that its `test` looks at.
fn replace_branch(func: &mut Function, root: Block, test: Test, decision: &Decision) {
    let ty = test.ty;
    let value = test.left;
    let end = func.terminator(root);

    // Each exit gets a block of its own, so that the phis of its target can still tell it from others.
    let mut landings: SmallVec<[(ExitEdge, Block); 4]> = SmallVec::new();
    let mut landing_of = |exit: ExitEdge| {
        if let Some(&(_, block)) = landings.iter().find(|(known, _)| *known == exit) {
            return block;
        }
        let block = edit::add_block(func);
        func.append(block, Inst::Jump(exit.target), func.position(end));
        edit::share_inputs(func, exit.target, exit.source, block);
        landings.push((exit, block));
        block
    };
    let default = landing_of(decision.default);
    let mut cases = Vec::new();
    for &ExitInterval { low, high, exit } in &decision.cases {
        let target = landing_of(exit);
        cases.push(SwitchCase { low, high, target });
    }

    if let [SwitchCase { low, high, target }] = cases[..] {
        // Below `low`, the difference wraps to a large unsigned number.
        let distance = edit::compute_before(func, end, ty, |dst| {
            Inst::binary(dst, BinaryOp::Sub, ty, value, Operand::Int(low))
        });
        let test = Test {
            cond: Cond::ULe,
            ty,
            left: distance,
            right: Operand::int(ty, high.wrapping_sub(low)),
        };
        func[end] = Inst::Branch {
            test,
            then: target,
            otherwise: default,
            hint: decision
                .chances
                .first()
                .map_or(Hint::None, |&chance| Hint::Measured(chance)),
        };
    } else {
        func[end] = Inst::Switch(Box::new(Switch {
            ty,
            value,
            cases,
            default,
            chances: decision.chances.clone(),
        }));
    }
}
