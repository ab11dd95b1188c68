//! What the back end did to one function, as plain data for views. It is the same on every
//! processor, and is made only if [`crate::Options::report`] asks.
//!
//! A back end that finds a [`Report`] in its buffer fills it in as it goes.

use crate::convention::{ArgPlace, Convention};
use crate::machine::{self, Body, FrameSlot};
use crate::reg::{Reg, RegSet};
use crate::regalloc::Event;
use limpide_ir::{Function, PassMode, Slot, Var};

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The one-pass path has none.
    pub selection: Option<Selection>,
    pub frame: Frame,
}

/// The code over virtual registers, and how they were coloured.
#[derive(Clone, Debug)]
pub struct Selection {
    pub body: Body,
    /// The text of each of [`Body::insts`], in which a virtual register is its `Debug` form. Copies
    /// and constants have none.
    pub operations: Vec<Option<String>>,
    pub colours: RegSet,
    pub events: Vec<Event>,
}

impl Selection {
    /// Takes its copy before the operations are rewritten.
    pub fn new<T>(
        machine: &machine::Function<T>,
        colours: RegSet,
        events: Vec<Event>,
        print: impl Fn(&T) -> String,
    ) -> Self {
        let operations = machine
            .operations
            .iter()
            .map(|operation| operation.as_ref().map(&print))
            .collect();
        Selection {
            body: machine.body.clone(),
            operations,
            colours,
            events,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The name of each physical register, by its index.
    pub register_names: Vec<String>,
    /// How many bytes it takes below the stack pointer of the caller.
    pub size: u64,
    /// The parameters that arrive in registers.
    pub arguments: Vec<(Var, Reg)>,
    /// On the one-pass path, the variables that have a register of their own.
    pub variables: Vec<(Var, Reg)>,
    pub cells: Vec<Cell>,
}

/// Bytes of the stack, at an offset from a register.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub holds: Contents,
    pub base: Reg,
    pub offset: i32,
    pub size: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Contents {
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

impl Frame {
    /// Starts with the parameters. `top` is where the stack pointer was just before the call.
    pub fn new(
        func: &Function,
        convention: &'static Convention,
        top: (Reg, i32),
        name: impl Fn(Reg) -> String,
    ) -> Frame {
        let register_names = (0..Reg::PHYSICAL).map(Reg::from_index).map(name).collect();
        let mut frame = Frame {
            register_names,
            ..Frame::default()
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
                    frame.add(Contents::Argument(param.var), (base, offset), size.into());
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
                _ if canary == Some(index as u32) => Contents::Canary,
                _ if index < func.slots.len() => Contents::Slot(Slot::new(index)),
                _ if index < slots.len() => Contents::Scratch,
                _ => Contents::Spill,
            };
            self.add(holds, place(index as u32), slot.size);
        }
    }

    pub fn add(&mut self, holds: Contents, (base, offset): (Reg, i32), size: u64) {
        self.cells.push(Cell {
            holds,
            base,
            offset,
            size,
        });
    }
}
