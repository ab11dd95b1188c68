//! Argument promotion, or interprocedural scalar replacement: a static function gets the members that it reads, instead
//! of a struct or a pointer to one.
//!
//! ```text
//! function area(r)                   function area(w, h)
//!     w = load r + 8                     return w * h
//!     h = load r + 12        →
//!     return w * h                   t1 = load &box + 8
//!                                    t2 = load &box + 12
//! x = area(&box)                     x = area(t1, t2)
//! ```
//!
//! A struct that was passed by value is then no longer copied. A caller's local whose address was passed no longer
//! escapes, and can live in registers. The function must do nothing with the address but load from it. Unless the struct
//! is its own copy, every caller must pass a local, and each load must come before any write and be safe to run early.
//!
//! Changes only functions in SSA form whose calls are all known; linear.

use crate::parameters::{arguments_of_known_callers, may_change_signature, note_lost_parameters};
use crate::{Level, Notes, debug};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, effects_of, may_cross, may_speculate};
use limpide_ir::debug::{Binding, Record, Value};
use limpide_ir::{
    Access, Address, AliasTag, Arg, Block, Effects, Function, GlobalId, Inst, InstId, Module,
    Operand, Param, PassMode, RemarkKind, Type, Var,
};
use rustc_hash::FxHashMap;

/// The most members that replace a pointer, and a copy.
const MAX_POINTED_MEMBERS: usize = 3;
const MAX_COPIED_MEMBERS: usize = 6;
/// A pointer gives way to several members only while all arguments are likely to travel in registers.
const MAX_PARAMETERS: usize = 6;

/// Some bytes of a struct, as loads read them.
struct ReadMember {
    offset: i32,
    access: Access,
    ty: Type,
    loads: Vec<InstId>,
    /// Whether the function is sure to load it, so that it must be there.
    is_certain: bool,
}

impl ReadMember {
    fn load(&self, dst: Var, base: Operand) -> Inst {
        let offset = self.offset;
        Inst::Load {
            dst,
            address: Address { base, offset }.normalized(),
            access: self.access,
        }
    }
}

/// For each parameter of a function, the members that replace it. One that stays has none.
type Replacements = Vec<Vec<ReadMember>>;

pub fn run(module: &mut Module, notes: &mut Notes) {
    let mut plans: FxHashMap<GlobalId, Replacements> = FxHashMap::default();
    for func in &module.functions {
        if func.is_ssa && func.settings.level != Level::Og && may_change_signature(func, module) {
            plans.insert(func.global, members_read(func, module));
        }
    }
    plans.retain(|_, plan| replaces_any(plan));
    if plans.is_empty() {
        return;
    }
    let arguments = arguments_of_known_callers(module);
    plans.retain(|&function, _| arguments[function].is_some());
    let calls: Vec<Vec<InstId>> = (module.functions.iter())
        .map(|func| check_calls(func, module, &mut plans))
        .collect();
    plans.retain(|_, plan| replaces_any(plan));

    for (func, calls) in module.functions.iter_mut().zip(calls) {
        for id in calls {
            pass_members(func, id, &plans);
        }
        if let Some(plan) = plans.get(&func.global) {
            receive_members(func, plan);
            notes.remark(func.global, RemarkKind::Done, func.at, || {
                "passed the members that the function reads, instead of their struct".into()
            });
        }
    }
    note_lost_parameters(module, |function| plans.contains_key(&function));
}

fn replaces_any(plan: &Replacements) -> bool {
    plan.iter().any(|members| !members.is_empty())
}

/// What the function's own code allows.
fn members_read(func: &Function, module: &Module) -> Replacements {
    let mut plan: Replacements = func.params.iter().map(|_| Vec::new()).collect();
    let mut candidates = only_loaded_from(func);
    if candidates.iter().all(Option::is_none) {
        return plan;
    }
    let cfg = Cfg::new(func);
    // What may have been done by the end of each block. A back edge may bring anything.
    let mut done: IndexVec<Block, Effects> = index_vec![Effects::UNKNOWN; func.blocks.len()];
    let unreachable = func.layout.iter().filter(|&&it| !cfg.is_reachable(it));
    for &block in cfg.reverse_postorder().iter().chain(unreachable) {
        let mut before = Effects::empty();
        for &source in cfg.predecessors(block) {
            before |= done[source];
        }
        for id in func.insts(block) {
            if let Inst::Load {
                address, access, ..
            } = func[id]
                && let Operand::Var(base) = address.base
                && let Some(index) = candidates[base]
            {
                let is_copy = lies_in_copy(func.params[index].pass, address.offset, access);
                let is_certain = block == func.entry() && may_cross(Effects::MAY_TRAP, before);
                if is_copy || may_cross(Effects::READS, before) {
                    add_load(&mut plan[index], func, id).is_certain |= is_copy || is_certain;
                } else {
                    candidates[base] = None;
                }
                if plan[index].len() > MAX_COPIED_MEMBERS {
                    candidates[base] = None;
                }
            }
            before |= effects_of(&func[id], module, func.settings.float);
        }
        done[block] = before;
    }

    let mut count = func.params.len();
    for (param, members) in func.params.iter().zip(&mut plan) {
        let added = members.len().saturating_sub(1);
        let has_room = members.len() <= MAX_POINTED_MEMBERS && count + added <= MAX_PARAMETERS;
        if candidates[param.var].is_none() || (param.pass == PassMode::Scalar && !has_room) {
            members.clear();
        } else {
            count += added;
        }
    }
    plan
}

/// Whether a load stays inside a struct that is passed by value. One that never runs need not.
fn lies_in_copy(pass: PassMode, offset: i32, access: Access) -> bool {
    let PassMode::ByValue { size, .. } = pass else {
        return false;
    };
    u32::try_from(offset).is_ok_and(|offset| offset + access.ty.bytes() <= size)
}

/// For each parameter that is used for nothing but plain loads of scalars, its position.
fn only_loaded_from(func: &Function) -> IndexVec<Var, Option<usize>> {
    let mut positions = index_vec![None; func.vars.len()];
    for (index, param) in func.params.iter().enumerate() {
        if matches!(param.pass, PassMode::Scalar | PassMode::ByValue { .. }) {
            positions[param.var] = Some(index);
        }
    }
    let mut left = positions.iter().flatten().count();
    for id in func.all_insts() {
        if left == 0 {
            break;
        }
        match func[id] {
            Inst::Load { dst, access, .. } if !access.volatile && func.type_of(dst).is_scalar() => {
            }
            ref other => other.for_each_use(|var| {
                if positions[var].take().is_some() {
                    left -= 1;
                }
            }),
        }
    }
    positions
}

/// Adds a load to the member that it reads.
fn add_load<'a>(
    members: &'a mut Vec<ReadMember>,
    func: &Function,
    id: InstId,
) -> &'a mut ReadMember {
    let Inst::Load {
        dst,
        address,
        mut access,
    } = func[id]
    else {
        unreachable!("only loads read members");
    };
    // The caller may have other rules of aliasing, and a copy is made of bytes.
    access.alias = AliasTag::ANY;
    let ty = func.type_of(dst);
    let is_same =
        |it: &ReadMember| it.offset == address.offset && it.access == access && it.ty == ty;
    let index = members.iter().position(is_same).unwrap_or(members.len());
    if index == members.len() {
        members.push(ReadMember {
            offset: address.offset,
            access,
            ty,
            loads: Vec::new(),
            is_certain: false,
        });
    }
    members[index].loads.push(id);
    &mut members[index]
}

/// Gives up the replacements that the calls in a function forbid, or would not gain by. Returns the calls that had any.
fn check_calls(
    func: &Function,
    module: &Module,
    plans: &mut FxHashMap<GlobalId, Replacements>,
) -> Vec<InstId> {
    let mut calls = Vec::new();
    for id in func.all_insts() {
        if let Inst::Call(call) = &func[id]
            && let Some(plan) = call.direct_callee().and_then(|it| plans.get_mut(&it))
        {
            calls.push(id);
            for (arg, members) in call.args.iter().zip(plan) {
                let is_safe = |member: &ReadMember| {
                    let load = member.load(Var::new(0), arg.value);
                    let has_register = member.ty.is_int() || !func.settings.general_registers_only;
                    has_register && (member.is_certain || may_speculate(&load, func, module))
                };
                // Through any other pointer, the same loads would run, and take more room.
                let pays = arg.pass != PassMode::Scalar || matches!(arg.value, Operand::Slot(..));
                if !pays || !members.iter().all(is_safe) {
                    members.clear();
                }
            }
        }
    }
    calls
}

fn pass_members(func: &mut Function, id: InstId, plans: &FxHashMap<GlobalId, Replacements>) {
    let Inst::Call(mut call) = func[id].clone() else {
        unreachable!("only calls are listed");
    };
    let Some(plan) = call.direct_callee().and_then(|it| plans.get(&it)) else {
        return;
    };
    for (arg, members) in std::mem::take(&mut call.args).into_iter().zip(plan) {
        if members.is_empty() {
            call.args.push(arg);
        }
        for member in members {
            let dst = func.new_temp(member.ty);
            func.insert_before(id, member.load(dst, arg.value));
            call.args.push(Arg::scalar(member.ty, dst.into()));
        }
    }
    func[id] = Inst::Call(call);
}

fn receive_members(func: &mut Function, plan: &Replacements) {
    debug::salvage(func);
    for (param, members) in std::mem::take(&mut func.params).into_iter().zip(plan) {
        if members.is_empty() {
            func.params.push(param);
            continue;
        }
        let first = func.params.len();
        for member in members {
            let var = func.new_temp(member.ty);
            func.params.push(Param {
                var,
                pass: PassMode::Scalar,
                restrict: false,
            });
            for &id in &member.loads {
                let dst = func[id].result().expect("a load has a result");
                let value = var.into();
                func[id] = Inst::Copy { dst, value };
            }
        }
        if func.debug.is_some() && param.pass != PassMode::Scalar {
            bind_members(func, param.var, members, first);
        }
        func.forget_value(param.var);
    }
    debug::salvage(func);
}

/// Tells a debugger that the struct which lay at `address` is now in pieces: the parameters from `first` on.
fn bind_members(func: &mut Function, address: Var, members: &[ReadMember], first: usize) {
    let vars: Vec<Var> = func.params[first..].iter().map(|it| it.var).collect();
    for id in func.all_insts().collect::<Vec<_>>() {
        debug::rewrite_records(func, id, |record, rewritten| {
            rewritten.push(record.clone());
            let Record::Bind(Binding {
                piece,
                value: Value::Memory(base, offset),
            }) = *record
            else {
                return;
            };
            for (member, &var) in members.iter().zip(&vars) {
                let start = i64::from(member.offset) - i64::from(offset);
                let size = member.access.ty.bytes();
                if base == address.into()
                    && let Some(part) = piece.part(start..start + i64::from(size))
                    && part.size == size
                {
                    rewritten.push(Record::bind(part, Value::Operand(var.into())));
                }
            }
        });
    }
}
