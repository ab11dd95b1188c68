//! Checked memory. The upper half of an address numbers an object, and the lower half is an offset around its start,
//! so a pointer that strays is still known by the object it came from.

use crate::{Bits, Step, fault};
use limpide_ir::{GlobalId, Slot};
use std::collections::VecDeque;

const START: u64 = 1 << 31;
/// A dead object's number is reused only after this many others have died, so that stale pointers are caught.
const QUARANTINE: usize = 1 << 16;
/// What keeping an object costs besides its bytes.
const OVERHEAD: u64 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Null,
    Global {
        module: usize,
        id: GlobalId,
    },
    /// A slot of the frame at this depth, or with `None` other room that the frame has.
    Stack {
        depth: usize,
        slot: Option<Slot>,
    },
    Heap,
    Library,
}

pub(crate) struct Object {
    pub bytes: Vec<u8>,
    pub origin: Origin,
    pub live: bool,
    pub writable: bool,
}

/// An access that is not allowed. The machine, which knows the objects' names, puts it in words.
pub(crate) struct BadAccess {
    pub address: u64,
    pub size: u64,
    pub writes: bool,
}

pub(crate) struct Memory {
    objects: Vec<Object>,
    dead: VecDeque<usize>,
    used: u64,
    limit: u64,
}

/// The object that an address belongs to, and its signed offset there.
pub(crate) fn split(address: u64) -> (usize, i64) {
    ((address >> 32) as usize, (address & 0xffff_ffff) as i64 - START as i64)
}

impl Memory {
    pub fn new(limit: u64) -> Memory {
        let null = Object { bytes: Vec::new(), origin: Origin::Null, live: false, writable: false };
        Memory { objects: vec![null], dead: VecDeque::new(), used: 0, limit }
    }

    /// Counts bytes against the limit.
    pub fn charge(&mut self, bytes: u64) -> Step {
        if bytes >= START || self.used + bytes > self.limit {
            return fault(format!("the program needs more than the interpreter's limit of {} MiB", self.limit >> 20));
        }
        self.used += bytes;
        Ok(())
    }

    pub fn refund(&mut self, bytes: u64) {
        self.used -= bytes;
    }

    /// A new object of zeros.
    pub fn allocate(&mut self, size: u64, origin: Origin) -> Step<u64> {
        self.charge(size.saturating_add(OVERHEAD))?;
        let object = Object { bytes: vec![0; size as usize], origin, live: true, writable: true };
        let reused = if self.dead.len() > QUARANTINE { self.dead.pop_front() } else { None };
        let index = reused.unwrap_or(self.objects.len());
        match self.objects.get_mut(index) {
            Some(place) => *place = object,
            None => self.objects.push(object),
        }
        Ok((index as u64) << 32 | START)
    }

    pub fn allocate_copy(&mut self, bytes: &[u8], origin: Origin) -> Step<u64> {
        let address = self.allocate(bytes.len() as u64, origin)?;
        self.objects[split(address).0].bytes.copy_from_slice(bytes);
        Ok(address)
    }

    pub fn release(&mut self, address: u64) {
        let object = &mut self.objects[split(address).0];
        self.used -= std::mem::take(&mut object.bytes).len() as u64 + OVERHEAD;
        object.live = false;
        self.dead.push_back(split(address).0);
    }

    pub fn protect(&mut self, address: u64) {
        self.objects[split(address).0].writable = false;
    }

    pub fn object(&self, address: u64) -> Option<&Object> {
        self.objects.get(split(address).0)
    }

    /// The bytes from an address to the end of its object.
    pub fn rest(&self, address: u64) -> &[u8] {
        self.object(address).and_then(|object| object.bytes.get(split(address).1 as usize..)).unwrap_or_default()
    }

    pub fn bytes(&self, address: u64, size: u64) -> Result<&[u8], BadAccess> {
        self.rest(address).get(..size as usize).ok_or(BadAccess { address, size, writes: false })
    }

    pub fn bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], BadAccess> {
        let (index, offset) = split(address);
        let object = self.objects.get_mut(index).filter(|object| object.writable);
        let rest = object.and_then(|object| object.bytes.get_mut(offset as usize..)).unwrap_or_default();
        rest.get_mut(..size as usize).ok_or(BadAccess { address, size, writes: true })
    }

    /// Up to sixteen bytes, extended with zeros.
    pub fn load(&self, address: u64, size: u32) -> Result<Bits, BadAccess> {
        let mut bytes = [0; 16];
        bytes[..size as usize].copy_from_slice(self.bytes(address, size.into())?);
        Ok(Bits::from_le_bytes(bytes))
    }

    pub fn store(&mut self, address: u64, size: u32, value: Bits) -> Result<(), BadAccess> {
        self.write(address, &value.to_le_bytes()[..size as usize])
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), BadAccess> {
        self.bytes_mut(address, bytes.len() as u64).map(|room| room.copy_from_slice(bytes))
    }

    /// The two ranges may overlap.
    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), BadAccess> {
        let bytes = self.bytes(from, size)?.to_vec();
        self.write(to, &bytes)
    }

    /// The text at an address, without its zero, or its first `most` bytes.
    pub fn string_within(&self, address: u64, most: u64) -> Result<&[u8], BadAccess> {
        let rest = self.rest(address);
        match rest.iter().take(most as usize).position(|&byte| byte == 0) {
            Some(length) => Ok(&rest[..length]),
            None => self.bytes(address, most.min(rest.len() as u64 + 1)),
        }
    }

    pub fn string(&self, address: u64) -> Result<&[u8], BadAccess> {
        self.string_within(address, u64::MAX)
    }
}
