//! The code of one function, with the places that the linker fills in.

use crate::features::Proposals;
use limpide_ir::{GlobalId, InstId, Signature, Type};
use wasm_encoder::{InstructionSink, ValType};

/// The width of every index and address that the linker rewrites in code: a 32-bit LEB128, padded.
pub const PADDED: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkedItem {
    Callee(GlobalId),
    /// A function's place in the table, which is its address.
    TableSlot(GlobalId),
    Memory(GlobalId, i32),
    Signature(Box<Signature>),
    StackPointer,
}

/// The opcodes whose operand is a [`LinkedItem`], which `wasm-encoder` would not pad.
#[derive(Clone, Copy)]
pub enum Linked {
    Call = 0x10,
    CallIndirect = 0x11,
    GlobalGet = 0x23,
    GlobalSet = 0x24,
    Const = 0x41,
}

const LOCAL_TEE: u8 = 0x22;

#[derive(Default)]
pub struct Body {
    /// Those that are not parameters.
    pub locals: Vec<Type>,
    pub code: Vec<u8>,
    pub references: Vec<(u32, LinkedItem)>,
    /// From each offset on, the instruction that the code comes from. Only kept for a listing or a debugger.
    pub origins: Vec<(u32, Option<InstId>)>,
    pub features: Proposals,
    /// The extent and the local of the latest `local.set`.
    last_set: Option<(usize, usize, u32)>,
}

impl Body {
    #[inline]
    pub fn op(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.code)
    }

    /// The size that engines limit: that of the code and of the declarations of the locals.
    pub fn encoded_size(&self) -> usize {
        self.declarations().byte_len() + self.code.len()
    }

    /// The start of the encoded function.
    pub fn declarations(&self) -> wasm_encoder::Function {
        wasm_encoder::Function::new_with_locals_types(self.locals.iter().copied().map(value_type))
    }

    pub fn linked(&mut self, opcode: Linked, reference: LinkedItem) {
        self.code.push(opcode as u8);
        self.references.push((self.code.len() as u32, reference));
        self.code.extend([0; PADDED]);
        if matches!(opcode, Linked::CallIndirect) {
            self.code.push(0); // The only table.
        }
    }

    pub fn set(&mut self, local: u32) {
        let start = self.code.len();
        self.op().local_set(local);
        self.last_set = Some((start, self.code.len(), local));
    }

    /// Straight after setting the same local, the two become a `local.tee`.
    pub fn get(&mut self, local: u32) {
        match self.last_set.take() {
            Some((start, end, set)) if end == self.code.len() && set == local => {
                self.code[start] = LOCAL_TEE
            }
            _ => _ = self.op().local_get(local),
        }
    }
}

pub fn value_type(ty: Type) -> ValType {
    match ty {
        Type::I8 | Type::I16 | Type::I32 => ValType::I32,
        Type::I64 => ValType::I64,
        Type::F32 => ValType::F32,
        Type::F64 => ValType::F64,
        Type::F128 | Type::V128 | Type::V256 | Type::V512 => ValType::V128,
    }
}

/// Writes a signed LEB128 over the [`PADDED`] bytes at the start of `place`.
pub fn write_padded(place: &mut [u8], value: i32) {
    for (index, byte) in place[..PADDED].iter_mut().enumerate() {
        *byte = (value >> (7 * index)) as u8 & 0x7f | if index + 1 < PADDED { 0x80 } else { 0 };
    }
}
