//! Which scope a function is in at each point, and dropping the scopes that no longer keep slots apart.
//!
//!     enter_scope.1                        fill(&line)
//!     fill(&line)          →               use(x)
//!     enter_scope.2     (2 has no slot left, so 1 has no neighbour to share room with)
//!     use(x)
//!
//! A marker stops code from moving, so one that is of no use should go. It is of use if it lets slots
//! share room, or shows that they are dead at a tail call or to the address sanitizer.
//! Takes either form; keeps the CFG; linear.

use crate::edit::Cursor;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Cfg;
use limpide_ir::{Block, Function, Inst, InstId, Intrinsic, IntrinsicCall, Operand, Scope, Scopes};

/// The instruction that enters a scope.
pub fn marker(scope: Scope) -> Inst {
    Inst::Intrinsic(Box::new(IntrinsicCall {
        op: Intrinsic::EnterScope(scope),
        args: Default::default(),
        dst: None,
    }))
}

/// The scope that an instruction enters.
#[inline]
pub fn entered_by(inst: &Inst) -> Option<Scope> {
    match inst {
        Inst::Intrinsic(call) if let Intrinsic::EnterScope(scope) = call.op => Some(scope),
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CurrentScope {
    Unreached,
    In(Scope),
    /// It depends on the way in.
    Various,
}

/// Visits every reachable instruction with the scope that it runs in, if that is the same on all paths.
pub fn for_each_inst(func: &Function, cfg: &Cfg, mut visit: impl FnMut(InstId, Option<Scope>)) {
    let on_entry = solve(func, cfg);
    for &block in cfg.reverse_postorder() {
        let mut current = match on_entry[block] {
            CurrentScope::In(scope) => Some(scope),
            CurrentScope::Unreached | CurrentScope::Various => None,
        };
        for id in func.insts(block) {
            visit(id, current);
            current = entered_by(&func[id]).or(current);
        }
    }
}

/// A forward problem, in which each block's state changes at most twice.
fn solve(func: &Function, cfg: &Cfg) -> IndexVec<Block, CurrentScope> {
    let mut on_entry = index_vec![CurrentScope::Unreached; func.blocks.len()];
    on_entry[func.entry()] = CurrentScope::In(Scope::OUTERMOST);
    let mut pending = vec![func.entry()];
    while let Some(block) = pending.pop() {
        let last = func
            .insts_backwards(block)
            .find_map(|id| entered_by(&func[id]));
        let on_exit = last.map_or(on_entry[block], CurrentScope::In);
        for &next in cfg.successors(block) {
            let met = match on_entry[next] {
                CurrentScope::Unreached => on_exit,
                known if known == on_exit => known,
                _ => CurrentScope::Various,
            };
            if met != on_entry[next] {
                on_entry[next] = met;
                pending.push(next);
            }
        }
    }
    on_entry
}

/// Drops the scopes without a slot in use, and the markers that then say nothing. Tells whether anything went.
pub fn tidy(func: &mut Function, cfg: &Cfg) -> bool {
    if func.scopes.count() == 1 {
        return false;
    }
    let is_used = with_slots_in_use(func);
    let (mut tree, mut renamed) = func.scopes.keeping(|scope| is_used[scope]);
    let may_allow_tail_call = || {
        let is_outside = |scope: Scope| renamed[scope] == Scope::OUTERMOST;
        !is_used[Scope::OUTERMOST] && has_last_call(func, cfg, is_outside)
    };
    let is_watched = func
        .settings
        .sanitizing
        .has_part(limpide_ir::AddressParts::USE_AFTER_SCOPE);
    if tree.count() > 1 && !is_watched && is_chain(&tree) && !may_allow_tail_call() {
        (tree, renamed) = func.scopes.keeping(|_| false);
    }
    if tree.count() == func.scopes.count() {
        return false;
    }
    func.scopes = tree;
    for slot in &mut func.slots {
        slot.scope = renamed[slot.scope];
    }
    rename_markers(func, &renamed);
    if func.scopes.count() > 1 {
        remove_repeated_markers(func, cfg);
    }
    true
}

/// For each scope, whether the code names one of its own slots.
pub fn with_slots_in_use(func: &Function) -> IndexVec<Scope, bool> {
    let mut is_used = index_vec![false; func.scopes.count()];
    for &block in &func.layout {
        for id in func.insts(block) {
            func[id].for_each_operand(|&operand| {
                if let Operand::Slot(slot, _) = operand {
                    is_used[func.slots[slot].scope] = true;
                }
            });
        }
    }
    is_used
}

/// Whether a call in one of the wanted scopes may yet become a tail call.
fn has_last_call(func: &Function, cfg: &Cfg, is_wanted: impl Fn(Scope) -> bool) -> bool {
    let mut found = false;
    for_each_inst(func, cfg, |id, scope| {
        let is_call = matches!(func[id], Inst::Call(_));
        found |= is_call && scope.is_some_and(&is_wanted) && returns_soon_after(func, id);
    });
    found
}

/// Whether only a few instructions lie between a call and a return, and none of them rules out a
/// tail call by accessing memory, calling or branching.
fn returns_soon_after(func: &Function, call: InstId) -> bool {
    const MAX_DISTANCE: usize = 16;
    let mut next = func.next(call);
    for _ in 0..MAX_DISTANCE {
        let id = next.expect("a block ends with a terminator");
        next = match &func[id] {
            Inst::Return(_) => return true,
            &Inst::Jump(target) => func.first(target),
            Inst::Phi { .. } | Inst::Copy { .. } | Inst::Binary { .. } => func.next(id),
            inst if entered_by(inst).is_some() => func.next(id),
            _ => return false,
        };
    }
    false
}

/// Scopes that all lie inside each other cannot share room.
fn is_chain(tree: &Scopes) -> bool {
    tree.inner().all(|(scope, parent)| parent + 1 == scope)
}

/// Makes the markers name the new scopes, and removes those whose scope ends before anything runs in it.
fn rename_markers(func: &mut Function, renamed: &IndexVec<Scope, Scope>) {
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(id) = cursor.next(func) {
            let Some(scope) = entered_by(&func[id]) else {
                continue;
            };
            let next = &func[func.next(id).expect("a terminator follows")];
            let is_overruled = entered_by(next).is_some() || matches!(next, Inst::Return(_));
            if is_overruled || func.scopes.count() == 1 {
                func.remove(id);
            } else {
                func[id] = marker(renamed[scope]);
            }
        }
    }
}

fn remove_repeated_markers(func: &mut Function, cfg: &Cfg) {
    let mut repeated = Vec::new();
    for_each_inst(func, cfg, |id, current| {
        if current.is_some() && entered_by(&func[id]) == current {
            repeated.push(id);
        }
    });
    for id in repeated {
        func.remove(id);
    }
}
