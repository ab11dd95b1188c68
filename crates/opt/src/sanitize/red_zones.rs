//! Poisons the memory around a unit's variables, and adds all else that calls the run-time library.
//!
//! | What | In |
//! |---|---|
//! | Locals whose address is used | [`super::frame`], [`super::lifetimes`] |
//! | `alloca` and variable-length arrays | [`super::allocas`] |
//! | Globals and string literals | [`super::globals`] |
//!
//! It is a module pass because it declares functions and adds data. Takes either form; linear.

use super::frame::{self, GuardedArea};
use super::inserter::Inserter;
use super::moved_slots::MovedSlots;
use super::runtime::Linkables;
use super::{allocas, checks, globals, lifetimes};
use crate::Notes;
use limpide_analysis::callee_attributes;
use limpide_ir::{
    AccessCheck, AccessKind, AddressParts, Attributes, CallFlags, FaultAction, Function, GRANULE,
    GlobalId, Inst, InstId, Intrinsic, Module, Operand, RemarkKind, Sanitizers, debug,
};
use limpide_source::Loc;
use rustc_hash::FxHashMap;

pub fn run(module: &mut Module, notes: &mut Notes) {
    let is_done = module.settings.sanitizing.address_parts.is_empty();
    if is_done || !super::is_wanted(module) {
        return;
    }
    let mut functions = std::mem::take(&mut module.functions);
    let mut debug = module.debug.take();
    let described = debug.iter_mut().flat_map(|debug| &mut debug.functions);
    let mut described: FxHashMap<GlobalId, _> = described.map(|it| (it.global, it)).collect();
    let mut linkables = Linkables::new(module);
    for func in &mut functions {
        let action = func.settings.sanitizing.action(Sanitizers::ADDRESS);
        if action.is_none() {
            continue;
        }
        // If that were done later, the accesses to the shadow would be checked too.
        checks::insert_checks(func);
        if action == Some(FaultAction::Recover) {
            leave_checks_to_library(func, &mut linkables);
        }
        let described = described.remove(&func.global);
        protect_stack(func, &mut linkables, described, notes);
        func.settings.sanitizing.address_parts = AddressParts::empty();
    }
    linkables.module.functions = functions;
    globals::protect(&mut linkables);
    module.debug = debug;
    module.settings.sanitizing.address_parts = AddressParts::empty();
}

/// A back end's report never returns, and so saves no register. To go on after one takes an ordinary call.
fn leave_checks_to_library(func: &mut Function, linkables: &mut Linkables) {
    let code: Vec<InstId> = func.all_insts().collect();
    for id in code {
        let Inst::Intrinsic(call) = &func[id] else {
            continue;
        };
        let Intrinsic::Check(check) = call.op else {
            continue;
        };
        let address = AccessCheck::address(&call.args);
        let verb = match check.kind {
            AccessKind::Read => "load",
            AccessKind::Write => "store",
        };
        let mut code = Inserter::before(func, id);
        let address = code.displaced(address.base, address.offset.into());
        let size = check.size;
        if check.is_aligned && size.is_power_of_two() && size <= GRANULE {
            code.call(
                linkables.function(&format!("{verb}{size}_noabort")),
                &[address],
            );
        } else {
            let args = [address, Operand::Int(size.into())];
            code.call(linkables.function(&format!("{verb}N_noabort")), &args);
        }
        func.remove(id);
    }
}

fn protect_stack(
    func: &mut Function,
    linkables: &mut Linkables,
    described: Option<&mut debug::Function>,
    notes: &mut Notes,
) {
    let sanitizing = func.settings.sanitizing;
    if !sanitizing.has_part(AddressParts::STACK) {
        return;
    }
    announce_calls_without_return(func, linkables);
    let has_allocas = sanitizing.has_part(AddressParts::ALLOCAS) && allocas::are_present(func);
    let area = GuardedArea::lay_out(func);
    if area.is_none() && !has_allocas {
        return;
    }
    let end = join_returns(func);
    if has_allocas {
        allocas::protect(func, linkables, end);
    }
    let Some(area) = area else { return };

    if sanitizing.has_part(AddressParts::USE_AFTER_SCOPE)
        && !lifetimes::poison_dead_locals(func, linkables, &area)
    {
        notes.remark(func.global, RemarkKind::Missed, func.at, || {
            "uses after scope are not found here: too many jumps leave too many scopes".into()
        });
    }
    if func.is_ssa {
        // When a local in memory is up to date can only be told while it has a slot.
        crate::debug::finish(func);
    }
    let setup_end = area.enter(func, linkables);
    let moved = MovedSlots::of(&area, func);
    moved.rewrite_code(func);
    moved.redirect_records(func, setup_end);
    if let Some(described) = described {
        moved.redirect_locations(func, described, setup_end);
    }
    if let Some(end) = end {
        area.leave(func, linkables, end);
    }
}

/// After `longjmp` and its like, no epilogue cleans the shadow of the frames that were left. The library cleans it all.
fn announce_calls_without_return(func: &mut Function, linkables: &mut Linkables) {
    let module = &*linkables.module;
    let leaves_frames = |&id: &InstId| {
        let Inst::Call(call) = &func[id] else {
            return false;
        };
        let is_last = func
            .next(id)
            .is_some_and(|next| func[next] == Inst::Unreachable);
        let never_returns =
            is_last || callee_attributes(call, module).contains(Attributes::NO_RETURN);
        // A report ends the program.
        let is_report = |callee| module.name_of(callee).starts_with("__ubsan_");
        never_returns && !call.direct_callee().is_some_and(is_report)
    };
    let calls: Vec<InstId> = func.all_insts().filter(leaves_frames).collect();
    for call in calls {
        Inserter::before(func, call).call(linkables.function("handle_no_return"), &[]);
    }
}

/// Makes all returns jump to a new one, before which the shadow can be cleaned. So no call is a tail call any more.
fn join_returns(func: &mut Function) -> Option<InstId> {
    let exit = func.new_block();
    let mut inputs = vec![Vec::new(); func.results.len()];
    let mut last_returning = None;
    for index in 0..func.layout.len() {
        let block = func.layout[index];
        let end = func.terminator(block);
        let Inst::Return(values) = &func[end] else {
            continue;
        };
        for (inputs, &value) in inputs.iter_mut().zip(values) {
            inputs.push((block, value));
        }
        func[end] = Inst::Jump(exit);
        if let Some(previous) = func.previous(end)
            && let Inst::Call(call) = &mut func[previous]
        {
            call.flags -= CallFlags::TAIL;
        }
        last_returning = Some(index);
    }
    func.layout.insert(last_returning? + 1, exit);
    let types = func.results.clone();
    let results: Vec<_> = types.iter().map(|&ty| func.new_temp(ty)).collect();
    let values = results.iter().map(|&var| var.into()).collect();
    let end = func.append(exit, Inst::Return(values), Loc::NONE);
    for (result, inputs) in results.into_iter().zip(inputs) {
        frame::merge(func, exit, result, inputs);
    }
    Some(end)
}
