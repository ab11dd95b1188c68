//! What the back end did to one function, as plain data for views. It is the same on every
//! processor, and is made only if [`crate::NativeOptions::report`] asks.
//!
//! A back end that finds a [`BackEndReport`] in its buffer fills it in as it goes.

use crate::convention::{ArgPlace, Convention};
use crate::machine::{self, FrameSlot, MachineBody};
use crate::reg::{Reg, RegSet};
use crate::regalloc::AllocationEvent;
use limpide_ir::{Function, PassMode, Slot, Var};

#[derive(Clone, Debug, Default)]
pub struct BackEndReport {
    /// The one-pass path has none.
    pub selection: Option<SelectionReport>,
    pub frame: FrameReport,
}

/// The code over virtual registers, and how they were coloured.
#[derive(Clone, Debug)]
pub struct SelectionReport {
    pub body: MachineBody,
    /// The text of each of [`MachineBody::insts`], in which a virtual register is its `Debug` form.
    /// Copies and constants have none.
    pub operations: Vec<Option<String>>,
    pub colours: RegSet,
    pub events: Vec<AllocationEvent>,
}

impl SelectionReport {
    /// Takes its copy before the operations are rewritten.
    pub fn new<T>(
        machine: &machine::MachineFunction<T>,
        colours: RegSet,
        events: Vec<AllocationEvent>,
        print: impl Fn(&T) -> String,
    ) -> Self {
        let operations = machine
            .operations
            .iter()
            .map(|operation| operation.as_ref().map(&print))
            .collect();
        SelectionReport {
            body: machine.body.clone(),
            operations,
            colours,
            events,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct FrameReport {
    /// The name of each physical register, by its index.
    pub register_names: Vec<String>,
    /// How many bytes it takes below the stack pointer of the caller.
    pub size: u64,
    /// The parameters that arrive in registers.
    pub arguments: Vec<(Var, Reg)>,
    /// On the one-pass path, the variables that have a register of their own.
    pub variables: Vec<(Var, Reg)>,
    pub cells: Vec<FrameCell>,
}

/// Bytes of the stack, at an offset from a register.
#[derive(Clone, Copy, Debug)]
pub struct FrameCell {
    pub holds: CellContents,
    pub base: Reg,
    pub offset: i32,
    pub size: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum CellContents {
    Argument(Var),
    ReturnAddress,
    /// The caller's frame pointer.
    DynamicLink,
    Saved(Reg),
    Canary,
    Variable(Var),
    Slot(Slot),
    /// What selection needed room for.
    Scratch,
    Spill,
    /// The arguments of the calls that the function makes.
    Outgoing,
}

impl FrameReport {
    /// Starts with the parameters. `top` is where the stack pointer was just before the call.
    pub fn new(
        func: &Function,
        convention: &'static Convention,
        top: (Reg, i32),
        name: impl Fn(Reg) -> String,
    ) -> FrameReport {
        let register_names = (0..Reg::PHYSICAL).map(Reg::from_index).map(name).collect();
        let mut frame = FrameReport {
            register_names,
            ..FrameReport::default()
        };
        let (base, top_offset) = top;
        for (param, place) in convention.parameters(func) {
            let ty = func.type_of(param.var);
            let size = if let PassMode::ByValue { size, .. } = param.pass {
                size
            } else {
                ty.bytes()
            };
            match place {
                ArgPlace::Reg(reg) => frame.arguments.push((param.var, reg)),
                ArgPlace::Stack(offset) => {
                    let offset = top_offset.saturating_add_unsigned(offset);
                    frame.add(
                        CellContents::Argument(param.var),
                        (base, offset),
                        size.into(),
                    );
                }
                ArgPlace::Absent => {}
            }
        }
        frame
    }

    /// The slots of a machine function and then its spills, which `place` numbers in that order.
    pub fn add_slots(
        &mut self,
        func: &Function,
        slots: &[FrameSlot],
        spills: &[FrameSlot],
        canary: Option<u32>,
        place: impl Fn(u32) -> (Reg, i32),
    ) {
        for (index, slot) in slots.iter().chain(spills).enumerate() {
            if slot.size == 0 {
                continue;
            }
            let holds = match index {
                _ if canary == Some(index as u32) => CellContents::Canary,
                _ if index < func.slots.len() => CellContents::Slot(Slot::new(index)),
                _ if index < slots.len() => CellContents::Scratch,
                _ => CellContents::Spill,
            };
            self.add(holds, place(index as u32), slot.size);
        }
    }

    pub fn add(&mut self, holds: CellContents, (base, offset): (Reg, i32), size: u64) {
        self.cells.push(FrameCell {
            holds,
            base,
            offset,
            size,
        });
    }
}
