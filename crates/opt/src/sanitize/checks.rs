//! Puts a check before each access to memory.
//!
//! ```text
//!                               builtin check.read.4(p, 8)
//! x = load p + 8         →      x = load p + 8
//!                               builtin check.read.12.unaligned(p, 0)
//!                               builtin check.write.12.unaligned(q, 0)
//! memory.copy q, p, 12          memory.copy q, p, 12
//! ```
//!
//! A check is one instruction and adds no block: the back end expands it. Takes either form; keeps the CFG; linear.

use super::inserter::{Inserter, WORD};
use super::touches::{self, Touch};
use crate::Context;
use crate::edit::Cursor;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Access, AccessCheck, AccessKind, Address, AddressParts, Cond, Function, Inst, InstId,
    Intrinsic, Operand, PassMode, Select, SlotContents, Test, Type, Var, VectorAccess,
};

pub fn run(func: &mut Function, _: &mut Context) -> bool {
    insert_checks(func)
}

pub(super) fn insert_checks(func: &mut Function) -> bool {
    let accesses = AddressParts::READS | AddressParts::WRITES;
    let sanitizing = func.settings.sanitizing;
    if !sanitizing.has_part(accesses) {
        return false;
    }
    if sanitizing.has_part(AddressParts::STACK) {
        copy_exposed_parameters(func);
    }
    let mut pending = Vec::new();
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(id) = cursor.next(func) {
            touches::for_each(&func[id], |touch| pending.push(touch));
            touch_enabled_lanes(func, id, &mut pending);
            for touch in pending.drain(..) {
                let part = match touch.kind {
                    AccessKind::Read => AddressParts::READS,
                    AccessKind::Write => AddressParts::WRITES,
                };
                if sanitizing.has_part(part) {
                    insert_check(&mut Inserter::before(func, id), touch);
                }
            }
        }
    }
    func.settings.sanitizing.address_parts -= accesses;
    true
}

fn insert_check(code: &mut Inserter, touch: Touch) {
    // A longer copy or fill is a call of a function that the run-time library checks.
    if touch.size == 0 || touch.size > AccessCheck::MAX_REACH.into() {
        return;
    }
    let mut address = touch.address.normalized();
    if address.offset.unsigned_abs() > AccessCheck::MAX_REACH {
        let base = code.displaced(address.base, address.offset.into());
        address = Address { base, offset: 0 };
    }
    let check = AccessCheck {
        kind: touch.kind,
        size: touch.size as u32,
        is_aligned: touch.is_aligned,
    };
    code.push(check.at(address));
}

/// Adds a touch for each lane of a masked access. That of a disabled lane is near address zero, which is never poisoned.
fn touch_enabled_lanes(func: &mut Function, id: InstId, touches: &mut Vec<Touch>) {
    let Inst::Intrinsic(call) = &func[id] else {
        return;
    };
    let Intrinsic::VectorMemory(access, width) = call.op else {
        return;
    };
    let (kind, lane) = match access {
        VectorAccess::MaskedLoad(lane) => (AccessKind::Read, lane),
        VectorAccess::MaskedStore(lane) => (AccessKind::Write, lane),
        VectorAccess::StreamStore => return,
    };
    let first_lane = call.args[0];
    let mask = call.args[1];
    let bytes = width.ty().bytes();
    let stored_mask = Operand::Slot(func.new_slot(bytes.into(), 1, None), 0);
    let mut code = Inserter::before(func, id);
    code.store(stored_mask, 0, width.ty(), mask);
    for offset in (0..bytes as i32).step_by(lane.bytes() as usize) {
        let top_byte = Address {
            base: stored_mask,
            offset: offset + lane.bytes() as i32 - 1,
        };
        let signed_byte = Access {
            signed: true,
            ..Access::plain(Type::I8)
        };
        let sign = code.load(top_byte, signed_byte);
        let is_enabled = Test {
            cond: Cond::SLt,
            ..Test::nonzero(Type::I32, sign)
        };
        let base = code.compute(WORD, |dst| {
            Inst::Select(Box::new(Select {
                dst,
                test: is_enabled,
                then: first_lane,
                otherwise: Operand::Int(0),
            }))
        });
        let address = Address { base, offset };
        touches.push(Touch::unaligned(kind, address, lane.bytes().into()));
    }
}

/// A struct that is passed on the stack has no red zones there. If its address is used, the function works on a copy.
fn copy_exposed_parameters(func: &mut Function) {
    let is_on_stack = |pass| matches!(pass, PassMode::ByValue { .. });
    if !func.params.iter().any(|param| is_on_stack(param.pass)) {
        return;
    }
    let mut is_exposed: IndexVec<Var, bool> = index_vec![false; func.vars.len()];
    for id in func.all_insts() {
        touches::for_each_other_operand(&func[id], |operand| {
            if let Operand::Var(var) = operand {
                is_exposed[var] = true;
            }
        });
    }
    for index in 0..func.params.len() {
        let param = func.params[index];
        let PassMode::ByValue { size, align } = param.pass else {
            continue;
        };
        if !is_exposed[param.var] {
            continue;
        }
        let name = func.vars[param.var].name;
        let slot = func.new_slot(size.into(), align, name);
        func.slots[slot].contents = SlotContents::Addressed;
        let incoming = func.new_var(WORD, name);
        func.params[index].var = incoming;
        let rebind = Inst::Copy {
            dst: param.var,
            value: Operand::Slot(slot, 0),
        };
        let copy = Inst::CopyMemory {
            to: Operand::Slot(slot, 0),
            from: incoming.into(),
            size: size.into(),
            volatile: false,
        };
        func.prepend(func.entry(), rebind, func.at);
        func.prepend(func.entry(), copy, func.at);
    }
}
