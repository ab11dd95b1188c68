//! The program's own accesses to memory, which must keep to their pointers' provenance.
//!
//! The library is code that the IR does not describe: it goes by addresses alone.

use crate::machine::Interpreter;
use crate::memory::{AccessKind, AttemptedAccess, object_index};
use crate::value::{RuntimeValue, ValueProvenance};
use crate::{RunResult, fault};

impl Interpreter<'_> {
    /// Memory itself checks bounds and lifetimes, in the object that lies at the address.
    #[inline]
    pub(crate) fn check_provenance(
        &self,
        pointer: RuntimeValue,
        size: u64,
        direction: AccessKind,
    ) -> RunResult<AttemptedAccess> {
        let address = pointer.address();
        let access = AttemptedAccess {
            object: object_index(address),
            address,
            size,
            direction,
        };
        match pointer.provenance {
            ValueProvenance::Object { index, .. } if index as usize == access.object => Ok(access),
            ValueProvenance::Object { index, .. } => Err(AttemptedAccess {
                object: index as usize,
                ..access
            }
            .into()),
            _ if self
                .memory
                .object(address)
                .is_some_and(|object| object.is_exposed) =>
            {
                Ok(access)
            }
            _ => Err(access.into()),
        }
    }

    /// The address of an access, if its provenance and the `restrict` promises allow it.
    #[inline]
    fn reach(&mut self, pointer: RuntimeValue, size: u64, direction: AccessKind) -> RunResult<u64> {
        let access = self.check_provenance(pointer, size, direction)?;
        if self.restrictions.are_in_force() && self.memory.bytes(access.address, size).is_ok() {
            self.check_restrictions(pointer, access)?;
        }
        Ok(access.address)
    }

    /// From now on, a number may be turned into an address in the value's object.
    #[inline]
    pub(crate) fn expose(&mut self, value: RuntimeValue) {
        if let ValueProvenance::Object { index, .. } = value.provenance {
            self.memory.expose(index as usize);
            self.lose_track_of(value);
        }
    }

    /// The provenance of arithmetic that is no `!address` sum.
    #[inline]
    pub(crate) fn mix(&mut self, operands: &[RuntimeValue]) -> ValueProvenance {
        let mut provenance = ValueProvenance::Number;
        for &operand in operands {
            self.expose(operand);
            provenance = provenance.together(operand.provenance);
        }
        provenance
    }

    #[inline]
    pub(crate) fn load(&mut self, pointer: RuntimeValue, size: u32) -> RunResult<RuntimeValue> {
        let address = self.reach(pointer, size.into(), AccessKind::Read)?;
        Ok(self.memory.load_value(address, size)?)
    }

    #[inline]
    pub(crate) fn store(
        &mut self,
        pointer: RuntimeValue,
        size: u32,
        value: RuntimeValue,
    ) -> RunResult {
        let address = self.reach(pointer, size.into(), AccessKind::Write)?;
        self.expose(value);
        Ok(self.memory.store_value(address, size, value)?)
    }

    pub(crate) fn copy(&mut self, to: RuntimeValue, from: RuntimeValue, size: u64) -> RunResult {
        let from = self.reach(from, size, AccessKind::Read)?;
        let to = self.reach(to, size, AccessKind::Write)?;
        self.memory.copy(to, from, size)?;
        if to != from && to.abs_diff(from) < size {
            return fault(format!("a copy of {size} bytes overlaps its original"));
        }
        Ok(())
    }

    pub(crate) fn fill(&mut self, to: RuntimeValue, byte: u8, size: u64) -> RunResult {
        let to = self.reach(to, size, AccessKind::Write)?;
        self.memory.bytes_mut(to, size)?.fill(byte);
        Ok(())
    }
}
