//! Where each variable lives, and each function's activation record.
//!
//! The record lists every parameter and local, as a course draws it. Only part of it needs memory: what a nested
//! function reaches goes in the *shared frame*, at which that function's static link points.

use crate::ast::{FunctionId, MAIN, Scalar, Type, Variable, VariableId};
use crate::symbols::Symbols;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{self as ir, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A variable of the IR, which can stay in a register.
    Register,
    /// A slot of its own: it is an array, or is passed by reference.
    Slot,
    /// At this offset of its function's shared frame.
    SharedFrame(u32),
    /// In the data section: an array of the main program, or a variable of it that functions use.
    Static,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub variable: VariableId,
    pub offset: u32,
    pub size: u32,
}

#[derive(Clone, Debug, Default)]
pub struct ActivationRecord {
    /// Parameters, then locals.
    pub fields: Vec<Field>,
    pub size: u32,
    /// A function that has nested ones has a shared frame. It starts with its own static link, if it has one.
    pub shared_size: Option<u32>,
}

pub struct Frames {
    pub storage: IndexVec<VariableId, Storage>,
    pub records: IndexVec<FunctionId, ActivationRecord>,
}

pub(crate) fn machine_type(scalar: Scalar, target: Target) -> ir::Type {
    match scalar {
        Scalar::Int | Scalar::Bool => ir::Type::I32,
        Scalar::Real => ir::Type::F64,
        Scalar::String => target.pointer(),
    }
}

/// The type and, for an array, the count of what a variable itself holds. A reference holds an address.
pub(crate) fn contents(variable: Variable, target: Target) -> (ir::Type, Option<u32>) {
    match variable.ty {
        Type::Scalar(scalar) if !variable.by_ref => (machine_type(scalar, target), None),
        Type::Array(element, length) if !variable.by_ref => {
            (machine_type(element, target), Some(length))
        }
        _ => (target.pointer(), None),
    }
}

/// Adds aligned room to what ends at `end`, and gives its offset.
fn reserve(end: &mut u32, size: u32, align: u32) -> u32 {
    *end = end.next_multiple_of(align) + size;
    *end - size
}

impl Frames {
    pub fn new(symbols: &Symbols, target: Target) -> Frames {
        let mut storage = index_vec![Storage::Register; symbols.variables.len()];
        let mut records = IndexVec::new();
        for (function, facts) in symbols.functions.iter_enumerated() {
            let mut record = ActivationRecord::default();
            let mut shared = if facts.has_static_link() {
                target.pointer().bytes()
            } else {
                0
            };
            for &variable in &facts.variables {
                let facts = symbols.variables[variable];
                let (ty, length) = contents(facts.declaration, target);
                let size = ty.bytes() * length.unwrap_or(1);
                record.fields.push(Field {
                    variable,
                    offset: reserve(&mut record.size, size, ty.bytes()),
                    size,
                });
                storage[variable] = if function == MAIN && (facts.captured || length.is_some()) {
                    Storage::Static
                } else if facts.captured {
                    Storage::SharedFrame(reserve(&mut shared, size, ty.bytes()))
                } else if length.is_some() || facts.referenced && !facts.declaration.by_ref {
                    Storage::Slot
                } else {
                    Storage::Register
                };
            }
            record.shared_size =
                (facts.has_nested && function != MAIN).then_some(shared.max(1).next_multiple_of(8));
            records.push(record);
        }
        Frames { storage, records }
    }
}
