//! Case peeling: a test before a switch, for the value that it mostly met in training.
//!
//! ```text
//! switch x (1: A, 2: B, 3: C) else D       →     if x == 2 goto B
//!           5%    90%   5%                       switch x (1: A, 2: B, 3: C) else D
//! ```
//!
//! One comparison is cheaper than a search or a jump through a table, and `layout` can let it fall through. The case
//! stays in the switch, which is then as dense as before. Needs SSA; linear.

use crate::{Context, edit};
use limpide_ir::{Block, Cond, Function, Hint, Inst, Operand, Probability, Switch, Test};

/// The share that a case must have of what is still left to the switch.
const MIN_SHARE: f64 = 0.55;
const MAX_PEELED: usize = 2;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if func.profile.is_none() || cx.prefers_size() {
        return false;
    }
    let mut changed = false;
    for mut block in func.layout.clone() {
        for _ in 0..MAX_PEELED {
            let end = func.terminator(block);
            let Inst::Switch(switch) = &func[end] else {
                break;
            };
            let Some(case) = dominant_case(switch) else {
                break;
            };
            let value = switch.cases[case.index].low;
            let percent = 100.0 * case.share.fraction();
            cx.done(func.loc(end), || {
                format!("tested for {value} before the switch: {percent:.0}% take that case")
            });
            block = peel(func, block, case);
            changed = true;
        }
    }
    if changed {
        cx.flow_changed();
    }
    changed
}

#[derive(Clone, Copy)]
struct DominantCase {
    index: usize,
    share: Probability,
}

fn dominant_case(switch: &Switch) -> Option<DominantCase> {
    let (_default, chances) = switch.chances.split_last()?;
    let index = (0..chances.len()).max_by_key(|&index| chances[index])?;
    let total = switch.chances.iter().map(|it| it.billionths()).sum();
    let share = Probability::of(chances[index].billionths(), total);
    let case = switch.cases[index];
    let pays = case.low == case.high && share.fraction() >= MIN_SHARE;
    pays.then_some(DominantCase { index, share })
}

/// Returns the new block of the switch.
fn peel(func: &mut Function, block: Block, peeled: DominantCase) -> Block {
    let end = func.terminator(block);
    let Inst::Switch(mut switch) = std::mem::replace(&mut func[end], Inst::Unreachable) else {
        unreachable!("the terminator is a switch");
    };
    let case = switch.cases[peeled.index];
    switch.chances[peeled.index] = Probability::NEVER;
    let rest = edit::add_block(func);
    func[end] = Inst::Branch {
        test: Test {
            cond: Cond::Eq,
            ty: switch.ty,
            left: switch.value,
            right: Operand::Int(case.low),
        },
        then: case.target,
        otherwise: rest,
        hint: Hint::Measured(peeled.share),
    };

    let mut targets: Vec<Block> = switch.cases.iter().map(|case| case.target).collect();
    targets.push(switch.default);
    targets.sort_unstable();
    targets.dedup();
    func.append(rest, Inst::Switch(switch), func.position(end));
    for target in targets {
        func.rename_predecessor(target, block, rest);
    }
    edit::share_inputs(func, case.target, rest, block);
    rest
}
