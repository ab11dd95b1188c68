//! Gives a branch back to the search for a greatest or least element and its place.
//!
//! ```text
//! most.1 = v > most ? v : most              if v > most goto found
//! best.1 = v > most ? i : best      →       most.1 = phi(v, most)
//!                                           best.1 = phi(i, best)
//! ```
//!
//! With selects, each iteration waits for the comparison of the one before. A branch does not, and it is easy to
//! predict: of n elements in random order, only about ln n are the greatest so far, and of sorted ones all or none.
//! `if-convert` makes the selects all the same, since the vectorizer wants them.
//! Needs SSA; linear.

use crate::Context;
use crate::edit;
use limpide_ir::{Block, Cond, Function, Hint, Inst, InstId, Operand, Select};

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let loops = cx.loops(func);
    let mut changed = false;
    for id in loops.all().filter(|&id| loops.blocks(id).len() == 1) {
        let block = loops.header(id);
        if let Some(search) = Search::find(func, block) {
            cx.done(func.loc(search.selects[0]), || {
                "made selects a branch again: a running minimum or maximum seldom changes".into()
            });
            search.branch(func, block);
            changed = true;
        }
    }
    if changed {
        cx.flow_changed();
    }
    changed
}

/// Neighbouring selects with one test, one of which keeps an extreme.
struct Search {
    selects: Vec<InstId>,
    /// What is expected of the test.
    hint: Hint,
}

fn as_select(func: &Function, id: InstId) -> Option<&Select> {
    match &func[id] {
        Inst::Select(select) => Some(select),
        _ => None,
    }
}

impl Search {
    fn find(func: &Function, block: Block) -> Option<Search> {
        let insts: Vec<InstId> = func.insts(block).collect();
        let test_of = |id| as_select(func, id).map(|select| select.test);
        let runs =
            insts.chunk_by(|&one, &next| test_of(one).is_some() && test_of(one) == test_of(next));
        for selects in runs.filter(|run| run.len() > 1) {
            if reads_own_results(func, selects) {
                continue;
            }
            if let Some(hint) = selects
                .iter()
                .find_map(|&id| expectation(func, block, as_select(func, id)?))
            {
                let selects = selects.to_vec();
                return Some(Search { selects, hint });
            }
        }
        None
    }

    fn branch(&self, func: &mut Function, block: Block) {
        let first = self.selects[0];
        let test = as_select(func, first).expect("it is a select").test;
        let at = func.position(first);
        let arm = edit::add_block(func);
        let join = edit::add_block(func);
        func.move_tail(first, join);
        let mut successors = Vec::new();
        func[func.terminator(join)].for_each_successor(|&next| successors.push(next));
        for next in successors {
            func.rename_predecessor(next, block, join);
        }
        // The seldom path goes through the arm.
        let (then, otherwise) = if self.hint == Hint::Unlikely {
            (arm, join)
        } else {
            (join, arm)
        };
        let hint = self.hint;
        func.append(
            block,
            Inst::Branch {
                test,
                then,
                otherwise,
                hint,
            },
            at,
        );
        func.append(arm, Inst::Jump(join), at);
        let source = |target| if target == arm { arm } else { block };
        let last = self.selects[self.selects.len() - 1];
        let rest = func.next(last).expect("a terminator follows");
        // This leaves their debug records to the rest, since a phi has none.
        for &id in &self.selects {
            func.remove(id);
        }
        for &id in &self.selects {
            func.move_before(id, rest);
            let select = as_select(func, id).expect("it is a select");
            let inputs = vec![
                (source(then), select.then),
                (source(otherwise), select.otherwise),
            ];
            func[id] = Inst::Phi {
                dst: select.dst,
                inputs,
            };
        }
    }
}

/// Phis are assigned all at once, so none can stand for a select that reads another.
fn reads_own_results(func: &Function, selects: &[InstId]) -> bool {
    let results: rustc_hash::FxHashSet<_> =
        selects.iter().filter_map(|&id| func[id].result()).collect();
    let mut reads = false;
    for &id in selects {
        func[id].for_each_use(|var| reads |= results.contains(&var));
    }
    reads
}

/// How a select's test mostly comes out, if the select keeps the extreme of a loop: it chooses between the two values
/// that it compares, and one of them is its own result of the iteration before.
fn expectation(func: &Function, block: Block, select: &Select) -> Option<Hint> {
    let compared = [select.test.left, select.test.right];
    let chosen = [select.then, select.otherwise];
    let is_ordering = !matches!(select.test.cond, Cond::Eq | Cond::Ne);
    if !is_ordering || !chosen.iter().all(|value| compared.contains(value)) {
        return None;
    }
    let is_carried = |value: Operand| {
        value != select.dst.into()
            && edit::value_on_edge(func, block, block, value) == select.dst.into()
    };
    match chosen.map(is_carried) {
        [true, false] => Some(Hint::Likely),
        [false, true] => Some(Hint::Unlikely),
        _ => None,
    }
}
