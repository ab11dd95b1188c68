//! Poisons a guarded local when its scope ends, and makes it usable again when the scope is entered.
//!
//! ```text
//! builtin enter_scope.1()        shadow of line = 00 00 ..
//! fill(&line)                    fill(&line)
//! builtin enter_scope.0()   →    shadow of line = f8 f8 ..
//! ```
//!
//! Only the locals that are alive on one side of a marker change. Where paths from different scopes meet at a marker,
//! that is done on each edge. Linear, by a budget for the changes.

use super::frame::{GuardedArea, GuardedLocal};
use super::inserter::Inserter;
use super::runtime::Linkables;
use super::shadow::{self, ShadowByte, ShadowRun};
use crate::{edit, scopes};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Cfg;
use limpide_ir::{Block, Effects, Function, Inst, InstId, Scope};

/// For each instruction, so many steps may be spent on average. Jumps out of deep scopes could need their square.
const STEPS_PER_INSTRUCTION: usize = 16;

#[derive(Clone, Copy)]
enum ChangeSite {
    Before(InstId),
    Edge { from: Block, to: Block },
}

struct ScopeChange {
    site: ChangeSite,
    /// There is none if it depends on the path.
    from: Option<Scope>,
    to: Scope,
}

/// Tells whether the budget sufficed. If not, nothing has changed.
pub fn poison_dead_locals(
    func: &mut Function,
    linkables: &mut Linkables,
    area: &GuardedArea,
) -> bool {
    if area.locals.iter().all(|it| it.scope == Scope::OUTERMOST) {
        return true;
    }
    let mut locals = LocalsByScope {
        owned: index_vec![Vec::new(); func.scopes.count()],
        steps: 0,
    };
    for local in &area.locals {
        locals.owned[local.scope].push(local);
    }
    let mut planned = Vec::new();
    for change in scope_changes(func) {
        let runs = locals.runs_for(&change, func);
        if locals.steps > STEPS_PER_INSTRUCTION * func.inst_bound() {
            return false;
        }
        if !runs.is_empty() {
            planned.push((change.site, runs));
        }
    }
    for (site, runs) in planned {
        let next = match site {
            ChangeSite::Before(next) => next,
            ChangeSite::Edge { from, to } => {
                let middle = edit::split_edge(func, from, to);
                func.terminator(middle)
            }
        };
        shadow::write(
            &mut Inserter::before(func, next),
            linkables,
            area.base,
            &runs,
        );
    }
    true
}

fn scope_changes(func: &Function) -> Vec<ScopeChange> {
    let cfg = Cfg::new(func);
    let mut on_exit: IndexVec<Block, Option<Scope>> = index_vec![None; func.blocks.len()];
    let mut markers = Vec::new();
    scopes::for_each_inst(func, &cfg, |id, from| {
        if let Some(to) = scopes::entered_by(&func[id]) {
            markers.push((id, from, to));
        } else if func[id].is_terminator() {
            on_exit[func.block_of(id).expect("it is in a block")] = from;
        }
    });

    let mut changes = Vec::new();
    for (marker, from, to) in markers {
        let block = func.block_of(marker).expect("it is in a block");
        if from.is_some() || !can_move_to_edges(func, &cfg, block, marker) {
            let site = ChangeSite::Before(marker);
            changes.push(ScopeChange { site, from, to });
            continue;
        }
        let mut sources = cfg.predecessors(block).to_vec();
        sources.sort_unstable();
        sources.dedup();
        for source in sources.into_iter().filter(|&it| cfg.is_reachable(it)) {
            let end = func.terminator(source);
            let site = match func[end] {
                Inst::Jump(_) => ChangeSite::Before(end),
                _ => ChangeSite::Edge {
                    from: source,
                    to: block,
                },
            };
            let from = on_exit[source];
            changes.push(ScopeChange { site, from, to });
        }
    }
    changes
}

/// Whether nothing before the marker in its block touches memory, and all edges into the block can take code.
fn can_move_to_edges(func: &Function, cfg: &Cfg, block: Block, marker: InstId) -> bool {
    let is_neutral =
        |id| !Inst::effects(&func[id], func.settings.float).intersects(Effects::MEMORY);
    let mut before = func.insts(block).take_while(|&id| id != marker);
    before.all(is_neutral) && !edit::follows_asm(func, cfg, block)
}

struct LocalsByScope<'a> {
    owned: IndexVec<Scope, Vec<&'a GuardedLocal>>,
    steps: usize,
}

impl LocalsByScope<'_> {
    /// What a change does to the shadow, in ascending order.
    fn runs_for(&mut self, change: &ScopeChange, func: &Function) -> Vec<ShadowRun> {
        let parent = |scope| func.scopes.parent(scope).expect("it is an inner scope");
        let mut left = Vec::new();
        let mut entered = Vec::new();
        // Both sides climb to the scope that they share. A scope is numbered after its parent.
        let mut from = change.from.unwrap_or(Scope::OUTERMOST);
        let mut to = change.to;
        while from != to {
            if from > to {
                left.push(from);
                from = parent(from);
            } else {
                entered.push(to);
                to = parent(to);
            }
        }
        if change.from.is_none() {
            entered.sort_unstable();
            let all = func.scopes.inner().map(|(scope, _)| scope);
            left.extend(all.filter(|scope| entered.binary_search(scope).is_err()));
        }

        let mut runs = Vec::new();
        for local in left.iter().flat_map(|&scope| &self.owned[scope]) {
            runs.push(ShadowRun::over(
                local.bytes.clone(),
                ShadowByte::OUT_OF_SCOPE,
            ));
        }
        for local in entered.iter().flat_map(|&scope| &self.owned[scope]) {
            runs.extend(ShadowRun::usable(local.bytes.clone()));
        }
        runs.sort_by_key(|run| run.granules.start);
        self.steps += left.len() + entered.len() + runs.len();
        runs
    }
}
