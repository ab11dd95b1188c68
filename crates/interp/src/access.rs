//! The program's own accesses to memory, which must keep to their pointers' provenance.
//!
//! The library is code that the IR does not describe: it goes by addresses alone.

use crate::machine::Machine;
use crate::memory::{Access, Direction, split};
use crate::value::{Provenance, Value};
use crate::{Step, fault};

impl Machine<'_> {
    /// Memory itself checks bounds and lifetimes, in the object that lies at the address.
    #[inline]
    pub(crate) fn check_provenance(
        &self,
        pointer: Value,
        size: u64,
        direction: Direction,
    ) -> Step<Access> {
        let address = pointer.address();
        let access = Access {
            object: split(address).0,
            address,
            size,
            direction,
        };
        match pointer.provenance {
            Provenance::Object { index, .. } if index as usize == access.object => Ok(access),
            Provenance::Object { index, .. } => Err(Access {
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
    fn reach(&mut self, pointer: Value, size: u64, direction: Direction) -> Step<u64> {
        let access = self.check_provenance(pointer, size, direction)?;
        if self.restrictions.are_in_force() && self.memory.bytes(access.address, size).is_ok() {
            self.check_restrictions(pointer, access)?;
        }
        Ok(access.address)
    }

    /// From now on, a number may be turned into an address in the value's object.
    #[inline]
    pub(crate) fn expose(&mut self, value: Value) {
        if let Provenance::Object { index, .. } = value.provenance {
            self.memory.expose(index as usize);
            self.lose_track_of(value);
        }
    }

    /// The provenance of arithmetic that is no `!address` sum.
    #[inline]
    pub(crate) fn mix(&mut self, operands: &[Value]) -> Provenance {
        let mut provenance = Provenance::Number;
        for &operand in operands {
            self.expose(operand);
            provenance = provenance.together(operand.provenance);
        }
        provenance
    }

    #[inline]
    pub(crate) fn load(&mut self, pointer: Value, size: u32) -> Step<Value> {
        let address = self.reach(pointer, size.into(), Direction::Read)?;
        Ok(self.memory.load_value(address, size)?)
    }

    #[inline]
    pub(crate) fn store(&mut self, pointer: Value, size: u32, value: Value) -> Step {
        let address = self.reach(pointer, size.into(), Direction::Write)?;
        self.expose(value);
        Ok(self.memory.store_value(address, size, value)?)
    }

    pub(crate) fn copy(&mut self, to: Value, from: Value, size: u64) -> Step {
        let from = self.reach(from, size, Direction::Read)?;
        let to = self.reach(to, size, Direction::Write)?;
        self.memory.copy(to, from, size)?;
        if to != from && to.abs_diff(from) < size {
            return fault(format!("a copy of {size} bytes overlaps its original"));
        }
        Ok(())
    }

    pub(crate) fn fill(&mut self, to: Value, byte: u8, size: u64) -> Step {
        let to = self.reach(to, size, Direction::Write)?;
        self.memory.bytes_mut(to, size)?.fill(byte);
        Ok(())
    }
}
