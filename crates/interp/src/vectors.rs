//! Vector values and their accesses to memory.
//!
//! A value has 128 bits, which is too few for the wider vectors. Those are kept in a table, and their value is an
//! index into it. Entries never change, so copies, phis and calls need not know. When the table has doubled, it is
//! rebuilt from the entries that variables still hold.

use crate::machine::Interpreter;
use crate::value::RuntimeValue;
use crate::{Bits, RunResult, fault};
use limpide_ir::{Type, VectorAccess, VectorBytes, VectorOp, VectorWidth};
use smallvec::SmallVec;

/// The table is not rebuilt while it has fewer entries than this.
const LEAST_LIMIT: usize = 1024;
/// Memory is accessed in pieces that fit a value.
const PIECE: usize = size_of::<Bits>();

#[derive(Default)]
pub(crate) struct WideVectors {
    /// A value is one more than its index, so that a variable that was never assigned has no entry.
    entries: Vec<VectorBytes>,
    limit: usize,
}

pub(crate) fn is_wide(ty: Type) -> bool {
    ty.bytes() as usize > PIECE
}

impl Interpreter<'_> {
    pub(crate) fn bytes_of(&self, ty: Type, bits: Bits) -> VectorBytes {
        match ty.vector_width() {
            Some(width) if is_wide(ty) => {
                match self.wide.entries.get((bits as usize).wrapping_sub(1)) {
                    Some(entry) if entry.len() == width.bytes() => *entry,
                    _ => VectorBytes::zero(width),
                }
            }
            _ => bits.into(),
        }
    }

    /// Every other wide vector that is still needed must be in a variable.
    fn bits_of(&mut self, bytes: VectorBytes) -> Bits {
        if bytes.len() <= PIECE {
            return bytes.low_u128();
        }
        if self.wide.entries.len() >= self.wide.limit {
            self.drop_unheld_vectors();
        }
        self.wide.entries.push(bytes);
        self.wide.entries.len() as Bits
    }

    fn drop_unheld_vectors(&mut self) {
        let mut held = Vec::new();
        for frame in &self.frames {
            for (var, data) in frame.func.vars.iter_enumerated() {
                if is_wide(data.ty) {
                    let place = frame.first_value + var.index();
                    held.push(self.bytes_of(data.ty, self.values[place].bits));
                    self.values[place].bits = held.len() as Bits;
                }
            }
        }
        // The walk took a step for each variable, so as many entries may come before the next.
        self.wide.limit = held.len() + self.values.len().max(LEAST_LIMIT);
        self.wide.entries = held;
    }

    pub(crate) fn vector(
        &mut self,
        op: VectorOp,
        width: VectorWidth,
        args: &[RuntimeValue],
    ) -> RunResult<RuntimeValue> {
        let mut contents = SmallVec::<[VectorBytes; 3]>::new();
        for (index, arg) in args.iter().enumerate() {
            contents.push(self.bytes_of(op.arg_type(width, index), arg.bits));
        }
        let result = self.floats.vector(op, width, &contents)?;
        Ok(RuntimeValue {
            bits: self.bits_of(result),
            provenance: self.mix(args),
        })
    }

    pub(crate) fn load_wide(&mut self, pointer: RuntimeValue, ty: Type) -> RunResult<RuntimeValue> {
        let mut bytes = self.bytes_of(ty, 0);
        for (index, piece) in bytes.chunks_mut(PIECE).enumerate() {
            let loaded = self.load(pointer.displaced((index * PIECE) as i64), PIECE as u32)?;
            piece.copy_from_slice(&loaded.bits.to_le_bytes());
        }
        Ok(RuntimeValue::exposed(self.bits_of(bytes)))
    }

    pub(crate) fn store_vector(
        &mut self,
        pointer: RuntimeValue,
        ty: Type,
        value: RuntimeValue,
    ) -> RunResult {
        let bytes = self.bytes_of(ty, value.bits);
        for (index, piece) in bytes.chunks(PIECE).enumerate() {
            let bits = VectorBytes::new(piece).low_u128();
            let place = pointer.displaced((index * PIECE) as i64);
            self.store(place, PIECE as u32, RuntimeValue::exposed(bits))?;
        }
        Ok(())
    }

    pub(crate) fn access_vector(
        &mut self,
        access: VectorAccess,
        width: VectorWidth,
        args: &[RuntimeValue],
    ) -> RunResult<RuntimeValue> {
        let pointer = args[0];
        let (VectorAccess::MaskedLoad(lane) | VectorAccess::MaskedStore(lane)) = access else {
            if !pointer.address().is_multiple_of(width.bytes() as u64) {
                return fault("a streaming store is not aligned to its size");
            }
            self.store_vector(pointer, width.ty(), args[1])?;
            return Ok(RuntimeValue::default());
        };
        let mask = self.bytes_of(width.ty(), args[1].bits);
        let stored = args.get(2).map(|arg| self.bytes_of(width.ty(), arg.bits));
        let mut loaded = VectorBytes::zero(width);
        for index in 0..width.lanes(lane) {
            if lane.signed(mask.lane(lane, index) as i64) >= 0 {
                continue;
            }
            let place = pointer.displaced(index as i64 * i64::from(lane.bytes()));
            if let Some(stored) = stored {
                let value = RuntimeValue::exposed(stored.lane(lane, index).into());
                self.store(place, lane.bytes(), value)?;
            } else {
                loaded.set_lane(lane, index, self.load(place, lane.bytes())?.bits as u64);
            }
        }
        Ok(RuntimeValue::exposed(self.bits_of(loaded)))
    }
}
