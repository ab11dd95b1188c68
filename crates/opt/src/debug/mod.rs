//! Keeps the [debug records](limpide_ir::debug::Records) true while passes change the code.
//!
//! Most passes need to do nothing. [`Function`]'s own methods keep each record at its place, and note which
//! definitions were removed. Now and then, [`salvage`] catches up:
//!
//! ```text
//! t1 = a + 1
//! // x = t1           →       // x = a + 1
//! return a                    return a
//! ```
//!
//! | When | What happens | In |
//! |---|---|---|
//! | SSA construction | A local's *home* in a variable becomes a binding after each assignment and phi | [`homes`] |
//! | Before variables are renamed or renumbered | Bindings to removed values are expressed by other values | [`salvage`] |
//! | After new phis | A piece whose values a phi merges is bound to the phi | [`joins`] |
//! | Blocks are bypassed | What they bound is unknown where they led | [`bypass`] |
//! | Code moves, is shared, or runs less often | It loses the statements and scopes that would mislead | [`motion`] |
//! | [`finish`] | A local in memory is unknown while it lacks a store; overlapping pieces are cut apart | [`overwritten`], [`memory`], [`fragments`] |
//!
//! Nothing here may change the code, or anything that a pass bases a decision on.

mod bypass;
mod expression;
mod fragments;
mod homes;
mod joins;
mod memory;
mod motion;
mod overwritten;
mod salvage;

pub(crate) use bypass::{blur, bypass, bypass_unreachable};
pub(crate) use homes::{VarHomes, demote_homes};
pub(crate) use joins::bind_to_phis;
pub(crate) use motion::{
    cut_short, delay_stores, drop_after, forget_results, move_away, share_code,
    skip_until_overwritten,
};
pub(crate) use salvage::{salvage, settle};

use limpide_analysis::{Cfg, Dominators};
use limpide_ir::debug::{Record, Value};
use limpide_ir::{Function, GlobalId, InstId, Operand};

/// Brings the records into the form that back ends take. Needs SSA.
///
/// - Each variable that a binding names is assigned on every path to it, and each slot is one that the code uses.
/// - Two pieces of a variable are equal or disjoint.
/// - No store is noted as lost, and a piece that has a home has no bindings.
pub(crate) fn finish(func: &mut Function) {
    let Some(records) = &mut func.debug else {
        return;
    };
    let is_about_values =
        |record: &mut Record| matches!(record, Record::Bind(_) | Record::LostStore(_));
    if records.homes.is_empty() && !records.all_mut().any(is_about_values) {
        return;
    }
    let cfg = Cfg::new(func);
    salvage::settle_with(func, &cfg, &Dominators::new(&cfg));
    memory::bind_stale_memory(func);
    fragments::make_disjoint(func);
    let order = cfg.reverse_postorder().iter();
    let phis: Vec<InstId> = order.flat_map(|&block| func.phis(block)).collect();
    bind_to_phis(func, &cfg, &phis);
}

/// Makes the bindings unknown that name a global for which `is_gone` holds.
pub(crate) fn forget_globals(func: &mut Function, is_gone: impl Fn(GlobalId) -> bool) {
    let Some(records) = &mut func.debug else {
        return;
    };
    let names_one = |operand| matches!(operand, Operand::Global(global, _) if is_gone(global));
    for record in records.all_mut() {
        if let Record::Bind(binding) = record
            && binding.value.has_operand(names_one)
        {
            binding.value = Value::Unknown;
        }
    }
}

/// Replaces each record before an instruction by those that `rewrite` adds to the list.
pub(crate) fn rewrite_records(
    func: &mut Function,
    id: InstId,
    mut rewrite: impl FnMut(&Record, &mut Vec<Record>),
) {
    let mut rewritten = Vec::new();
    func.edit_records(id, |record| {
        rewrite(record, &mut rewritten);
        false
    });
    for record in rewritten {
        func.add_record_before(id, record);
    }
}
