//! What a debugger is told of a variable: which part of it is meant, and how to find that part's value.

use super::{Instance, ScopeRef, VariableId};
use crate::{BinaryOp, Cond, Conversion, Operand, Slot, Type, UnaryOp, Var};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A variable of the source, in one body of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct VariableRef {
    pub instance: Instance,
    pub id: VariableId,
    /// The index of the scope that declares it. A parameter's is the body.
    pub scope: u32,
}

impl VariableRef {
    pub fn scope(self) -> ScopeRef {
        ScopeRef {
            instance: self.instance,
            index: self.scope,
        }
    }
}

/// Some bytes of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Piece {
    pub variable: VariableRef,
    pub offset: u32,
    /// Zero for a variable-length array, which is always whole.
    pub size: u32,
    pub is_whole: bool,
}

impl Piece {
    pub fn whole(variable: VariableRef, size: u32) -> Piece {
        Piece {
            variable,
            offset: 0,
            size,
            is_whole: true,
        }
    }

    pub fn end(self) -> u32 {
        self.offset + self.size
    }

    pub fn overlaps(self, other: Piece) -> bool {
        let shares_a_byte = self.offset < other.end() && other.offset < self.end();
        self.variable == other.variable && (shares_a_byte || self.size == 0)
    }

    /// The part that lies in `bytes`, which count from the start of this piece.
    pub fn part(self, bytes: Range<i64>) -> Option<Piece> {
        if self.size == 0 {
            return Some(self);
        }
        let start = bytes.start.max(0);
        let end = bytes.end.min(self.size.into());
        if start >= end {
            return None;
        }
        let size = (end - start) as u32;
        Some(Piece {
            variable: self.variable,
            offset: self.offset + start as u32,
            size,
            is_whole: self.is_whole && size == self.size,
        })
    }
}

/// A piece has this value from here on, until it is bound again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub piece: Piece,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    /// A debugger says "optimized out".
    Unknown,
    /// The piece is its low bytes.
    Operand(Operand),
    /// The piece is the low bytes of an integer expression, in postfix order.
    Computed(Box<[Step]>),
    /// The piece lies at this address plus offset.
    Memory(Operand, i32),
    /// A pointer to a byte of a variable that is no longer in memory.
    AddressOf(VariableRef, i32),
}

/// Each operator means what the instruction does. The bits above an operand's type may be anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Push(Operand),
    Unary(UnaryOp, Type),
    Binary(BinaryOp, Type),
    /// From the first type to the second.
    Convert(Conversion, Type, Type),
    Compare(Cond, Type),
}

impl Step {
    /// The longest expression that is worth its room in an object file.
    pub const MAX_COUNT: usize = 16;

    /// How many values it takes from the stack. Every step leaves one.
    pub fn operand_count(self) -> usize {
        match self {
            Step::Push(_) => 0,
            Step::Unary(..) | Step::Convert(..) => 1,
            Step::Binary(..) | Step::Compare(..) => 2,
        }
    }
}

impl Value {
    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(&Operand)) {
        match self {
            Value::Unknown | Value::AddressOf(..) => {}
            Value::Operand(operand) | Value::Memory(operand, _) => visit(operand),
            Value::Computed(steps) => {
                for step in steps {
                    if let Step::Push(operand) = step {
                        visit(operand);
                    }
                }
            }
        }
    }

    #[inline]
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        match self {
            Value::Unknown | Value::AddressOf(..) => {}
            Value::Operand(operand) | Value::Memory(operand, _) => visit(operand),
            Value::Computed(steps) => {
                for step in steps {
                    if let Step::Push(operand) = step {
                        visit(operand);
                    }
                }
            }
        }
    }

    #[inline]
    pub fn has_operand(&self, mut is_wanted: impl FnMut(Operand) -> bool) -> bool {
        let mut found = false;
        self.for_each_operand(|&operand| found |= is_wanted(operand));
        found
    }
}

/// Where a piece is kept throughout its scope, so that it needs no bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Home {
    pub piece: Piece,
    pub place: HomePlace,
}

/// SSA construction replaces a home that names a [`Var`] by a binding after each assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum HomePlace {
    /// At this offset in the slot.
    Slot(Slot, i32),
    /// The slot holds its address.
    Indirect(Slot),
    Var(Var),
    /// The variable holds its address.
    Via(Var),
}

impl HomePlace {
    /// The slot or the variable.
    pub fn operand(self) -> Operand {
        match self {
            HomePlace::Slot(slot, _) | HomePlace::Indirect(slot) => Operand::Slot(slot, 0),
            HomePlace::Var(var) | HomePlace::Via(var) => Operand::Var(var),
        }
    }

    /// The same place in another slot or variable, if `operand` is one.
    pub fn moved_to(self, operand: Operand) -> Option<HomePlace> {
        match (self, operand) {
            (HomePlace::Slot(_, offset), Operand::Slot(to, _)) => Some(HomePlace::Slot(to, offset)),
            (HomePlace::Indirect(_), Operand::Slot(to, _)) => Some(HomePlace::Indirect(to)),
            (HomePlace::Var(_), Operand::Var(to)) => Some(HomePlace::Var(to)),
            (HomePlace::Via(_), Operand::Var(to)) => Some(HomePlace::Via(to)),
            _ => None,
        }
    }
}
