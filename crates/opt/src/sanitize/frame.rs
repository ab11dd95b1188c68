//! Gathers the locals whose address is used in one *guarded area*, with red zones between them.
//!
//! ```text
//! int count; char name[13];
//!
//! offset   0                          32             64                      96
//!          | magic, text, function    | count  ....  | name          ......  |
//! shadow     f1 f1 f1 f1                04 f2 f2 f2    00 05 f3 f3
//! text     "2 32 4 7 count:3 64 13 6 name:3"
//! ```
//!
//! The library reads the header and the text to name a variable in its report. The function poisons the red zones on
//! entry, and leaves a clean shadow when it returns.
//!
//! To find a use after the return, the library may be told at run time to keep such areas on a *fake stack*, where they
//! stay poisoned for long. So the area's address is a variable. Linear.

use super::inserter::{Inserter, WORD};
use super::runtime::Linkables;
use super::shadow::{self, ShadowByte, ShadowRun};
use super::touches;
use crate::edit;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Access, AddressParts, AsmPlace, Block, Cond, Function, GRANULE, GlobalKind, Hint, Inst, InstId,
    Operand, Scope, Select, Slot, SlotContents, Test, Type, Var,
};
use limpide_source::Loc;
use std::ops::Range;

/// The first word of an area whose function is running, and of one on the fake stack whose function has returned.
const LIVE_MAGIC: i64 = 0x41b5_8ab3;
const RETIRED_MAGIC: i64 = 0x45e0_360e;
/// The size of the red zone that holds the header. An area's size is a multiple of it.
const HEADER_BYTES: u64 = 32;
const LEAST_ALIGN: u32 = 16;
/// The fake stack has areas of 64 bytes and of each power of two up to 64 KiB, all as aligned as this.
const SMALLEST_FAKE_AREA: u32 = 64;
const LARGEST_FAKE_AREA: u32 = 1 << 16;
const FAKE_AREA_ALIGN: u32 = 32;
/// No stack is this large, and offsets below it fit every instruction.
const MAX_AREA_BYTES: u64 = 1 << 30;

pub struct GuardedLocal {
    pub slot: Slot,
    pub scope: Scope,
    /// Where it lies in the area.
    pub bytes: Range<u32>,
}

pub struct GuardedArea {
    pub locals: Vec<GuardedLocal>,
    size: u32,
    /// Its room on the real stack.
    room: Operand,
    /// Its address: the room, or a variable if it may be on the fake stack.
    pub base: Operand,
}

/// A larger variable is likely to be missed by more.
fn red_zone_after(size: u64) -> u64 {
    match size {
        0..=16 => 16,
        17..=128 => 32,
        129..=512 => 64,
        513..=4096 => 128,
        _ => 256,
    }
}

/// The slots of the source's objects that may be reached by an access that has a check.
fn exposed_slots(func: &Function) -> Vec<Slot> {
    let mut is_exposed: IndexVec<Slot, bool> = index_vec![false; func.slots.len()];
    let mut are_asm_outputs = Vec::new();
    for id in func.all_insts() {
        let inst = &func[id];
        touches::for_each_other_operand(inst, |operand| {
            if let Operand::Slot(slot, _) = operand {
                is_exposed[slot] = true;
            }
        });
        // An output of `asm goto` can only be a slot of its own.
        if let Inst::Asm(asm) = inst {
            for operand in &asm.operands {
                if let AsmPlace::Stored {
                    to: Operand::Slot(slot, _),
                    ..
                } = operand.place
                {
                    are_asm_outputs.push(slot);
                }
            }
        }
    }
    for slot in are_asm_outputs {
        is_exposed[slot] = false;
    }
    let is_object = |slot: Slot| {
        let data = &func.slots[slot];
        data.size > 0 && (data.name.is_some() || data.contents != SlotContents::Plain)
    };
    let slots = func.slots.indices();
    slots
        .filter(|&slot| is_exposed[slot] && is_object(slot))
        .collect()
}

impl GuardedArea {
    /// Gives `None` if no local needs a red zone.
    pub fn lay_out(func: &mut Function) -> Option<GuardedArea> {
        if func.slots.is_empty() {
            return None;
        }
        let mut slots = exposed_slots(func);
        // The small ones come first, so that their offsets are short.
        slots.sort_by_key(|&slot| func.slots[slot].size);
        let mut locals = Vec::new();
        let mut end = HEADER_BYTES;
        let mut align = LEAST_ALIGN;
        let mut contents = SlotContents::Addressed;
        for slot in slots {
            let data = &func.slots[slot];
            let start = end.next_multiple_of(data.align.max(LEAST_ALIGN).into());
            if start.saturating_add(data.size) > MAX_AREA_BYTES {
                break;
            }
            locals.push(GuardedLocal {
                slot,
                scope: data.scope,
                bytes: start as u32..(start + data.size) as u32,
            });
            end = start + data.size + red_zone_after(data.size);
            align = align.max(data.align);
            contents = contents.max(data.contents);
        }
        if locals.is_empty() {
            return None;
        }

        let size = end.next_multiple_of(HEADER_BYTES) as u32;
        let room = func.new_slot(size.into(), align, None);
        func.slots[room].contents = contents;
        // After a second return from `setjmp`, a variable might no longer hold the address.
        let may_be_fake = func
            .settings
            .sanitizing
            .has_part(AddressParts::USE_AFTER_RETURN)
            && size <= LARGEST_FAKE_AREA
            && align <= FAKE_AREA_ALIGN
            && !func.calls_setjmp;
        let room = Operand::Slot(room, 0);
        let base = if may_be_fake {
            func.new_temp(WORD).into()
        } else {
            room
        };
        Some(GuardedArea {
            locals,
            size,
            room,
            base,
        })
    }

    /// Adds the code that sets the area up, as new blocks before the entry. Gives the last instruction of that code.
    pub fn enter(&self, func: &mut Function, linkables: &mut Linkables) -> InstId {
        let body = func.entry();
        let setup = func.new_block();
        let end = func.append(setup, Inst::Jump(body), func.at);
        func.layout.insert(0, setup);
        if let Operand::Var(base) = self.base {
            self.choose_stack(func, linkables, base, setup);
        }

        let text = self.description(func, linkables);
        let header = [
            Operand::Int(LIVE_MAGIC),
            Operand::Global(linkables.text(&text), 0),
            Operand::Global(func.global, 0),
        ];
        let mut code = Inserter::before(func, end);
        for (offset, word) in (0..).step_by(8).zip(header) {
            code.store(self.base, offset, WORD, word);
        }
        shadow::write(&mut code, linkables, self.base, &self.runs(|_| false));
        end
    }

    /// Sets `base` to an area of the fake stack, if that is in use and has one to spare, and goes on to `setup`.
    fn choose_stack(
        &self,
        func: &mut Function,
        linkables: &mut Linkables,
        base: Var,
        setup: Block,
    ) {
        let ask = func.new_block();
        func.layout.insert(0, ask);
        let allocate = edit::add_block(func);

        let end = func.append(ask, Inst::Unreachable, func.at);
        let option = linkables.of_library("option_detect_stack_use_after_return", GlobalKind::Data);
        let option = Operand::Global(option, 0);
        let is_in_use = Inserter::before(func, end).load(option.into(), Access::plain(Type::I32));
        func[end] = Inst::Branch {
            test: Test::nonzero(Type::I32, is_in_use),
            then: allocate,
            otherwise: setup,
            hint: Hint::Unlikely,
        };

        let end = func.append(allocate, Inst::Jump(setup), func.at);
        let mut code = Inserter::before(func, end);
        let malloc = linkables.function(&format!("stack_malloc_{}", self.size_class()));
        let fake = code.call_for_address(malloc, &[Operand::Int(self.size.into())]);
        let chosen = code.compute(WORD, |dst| {
            Inst::Select(Box::new(Select {
                dst,
                test: Test::nonzero(WORD, fake),
                then: fake,
                otherwise: self.room,
            }))
        });
        merge(
            func,
            setup,
            base,
            vec![(ask, self.room), (allocate, chosen)],
        );
    }

    /// Adds the code that takes the area down before `end`, the only return.
    pub fn leave(&self, func: &mut Function, linkables: &mut Linkables, end: InstId) {
        // A local that has gone out of scope is poisoned throughout.
        let mut runs = self.runs(|local| local.scope != Scope::OUTERMOST);
        for run in &mut runs {
            run.byte = ShadowByte::USABLE;
        }
        shadow::write(
            &mut Inserter::before(func, end),
            linkables,
            self.base,
            &runs,
        );
        if self.base == self.room {
            return;
        }

        let cleanup = func.block_of(end).expect("the return is in a block");
        let exit = func.new_block();
        let position = func.layout.iter().position(|&block| block == cleanup);
        func.layout
            .insert(position.expect("it is laid out") + 1, exit);
        func.move_tail(end, exit);
        let release = edit::add_block(func);
        let is_fake = Test {
            cond: Cond::Ne,
            ty: WORD,
            left: self.base,
            right: self.room,
        };
        let branch = Inst::Branch {
            test: is_fake,
            then: release,
            otherwise: exit,
            hint: Hint::Unlikely,
        };
        func.append(cleanup, branch, Loc::NONE);
        let end = func.append(release, Inst::Jump(exit), Loc::NONE);
        let mut code = Inserter::before(func, end);
        code.store(self.base, 0, WORD, Operand::Int(RETIRED_MAGIC));
        let free = linkables.function(&format!("stack_free_{}", self.size_class()));
        code.call(free, &[self.base, Operand::Int(self.size.into())]);
    }

    fn size_class(&self) -> u32 {
        let rounded = self.size.max(SMALLEST_FAKE_AREA).next_power_of_two();
        (rounded / SMALLEST_FAKE_AREA).ilog2()
    }

    /// The shadow while all locals are alive. That of an unused stack is clean already, so the inside of a long local is
    /// left out, unless it is wanted. A short one costs no more stores than the gap would.
    fn runs(&self, wants_inside: impl Fn(&GuardedLocal) -> bool) -> Vec<ShadowRun> {
        let mut runs = Vec::new();
        let mut red_zone = ShadowByte::LEFT_RED_ZONE;
        let mut end = 0;
        for local in &self.locals {
            runs.push(ShadowRun::over(end..local.bytes.start, red_zone));
            let [inside, last] = ShadowRun::usable(local.bytes.clone());
            if inside.granules.len() < 8 || wants_inside(local) {
                runs.push(inside);
            }
            runs.push(last);
            red_zone = ShadowByte::MIDDLE_RED_ZONE;
            end = local.bytes.end.next_multiple_of(GRANULE);
        }
        runs.push(ShadowRun::over(end..self.size, ShadowByte::RIGHT_RED_ZONE));
        runs
    }

    /// The number of locals, and for each its offset, its size, and its name and line with their length before them.
    fn description(&self, func: &Function, linkables: &Linkables) -> Vec<u8> {
        let module = &linkables.module;
        let mut text = self.locals.len().to_string();
        for local in &self.locals {
            let slot = &func.slots[local.slot];
            let mut name = match slot.name {
                Some(name) => module.names.text(name).into_owned(),
                None => "<unknown>".into(),
            };
            if let Some(site) = module.declarations.by_position.get(&slot.at) {
                name += &format!(":{}", site.line);
            }
            text += &format!(" {} {} {} {name}", local.bytes.start, slot.size, name.len());
        }
        text.into_bytes()
    }
}

/// Gives `dst` a value by the way in which `block` is reached. Each of those blocks leads only there, or is the entry.
pub fn merge(func: &mut Function, block: Block, dst: Var, inputs: Vec<(Block, Operand)>) {
    if func.is_ssa {
        func.prepend(block, Inst::Phi { dst, inputs }, Loc::NONE);
        return;
    }
    for (from, value) in inputs {
        func.insert_before(func.terminator(from), Inst::Copy { dst, value });
    }
}
