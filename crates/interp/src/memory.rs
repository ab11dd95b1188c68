//! Checked memory. The upper half of an address numbers an object, and the lower half is an offset around its start,
//! so an address alone tells which object lies there, and one that has strayed a little is still known by it.

use crate::value::{RuntimeValue, ValueProvenance};
use crate::{Bits, RunResult, fault};
use limpide_ir::{GlobalId, Slot};
use std::collections::VecDeque;

const START: u64 = 1 << 31;
/// A dead object's number is reused only after this many others have died, so that stale pointers are caught.
const QUARANTINE: usize = 1 << 16;
/// What keeping an object costs besides its bytes.
const OVERHEAD: u64 = 64;
/// The size of an address.
const WORD: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ObjectOrigin {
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ObjectLife {
    Alive,
    /// A slot of a call in progress, which may come alive again.
    OutOfScope,
    Ended,
}

pub(crate) struct MemoryObject {
    /// Empty unless it is alive.
    pub bytes: Vec<u8>,
    /// For each aligned word, the object of the address that was stored there whole, or zero. Empty until there is one.
    pointees: Vec<u32>,
    pub origin: ObjectOrigin,
    pub life: ObjectLife,
    pub writable: bool,
    pub is_exposed: bool,
    /// The `restrict` promises up to this one can no longer be checked for this object.
    pub last_untracked_promise: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum AccessKind {
    Read,
    Write,
}

/// As an error, an access that is not allowed. The machine, which knows the objects' names, puts it in words.
#[derive(Clone, Copy)]
pub(crate) struct AttemptedAccess {
    /// The object that the pointer came from.
    pub object: usize,
    pub address: u64,
    pub size: u64,
    pub direction: AccessKind,
}

pub(crate) struct CheckedMemory {
    objects: Vec<MemoryObject>,
    dead: VecDeque<usize>,
    used: u64,
    limit: u64,
}

/// The index of the object that lies at an address.
#[inline]
pub(crate) fn object_index(address: u64) -> usize {
    (address >> 32) as usize
}

/// How far an address lies from the start of its object.
#[inline]
pub(crate) fn object_offset(address: u64) -> i64 {
    (address & 0xffff_ffff) as i64 - START as i64
}

pub(crate) fn start_of(object: usize) -> u64 {
    (object as u64) << 32 | START
}

/// Which word of its object an access is, if it is exactly one.
#[inline]
fn word_at(address: u64, size: u64) -> Option<usize> {
    (size == WORD && address.is_multiple_of(WORD))
        .then_some(object_offset(address) as usize / WORD as usize)
}

impl MemoryObject {
    fn new(size: u64, origin: ObjectOrigin) -> MemoryObject {
        MemoryObject {
            bytes: vec![0; size as usize],
            pointees: Vec::new(),
            origin,
            life: ObjectLife::Alive,
            writable: true,
            is_exposed: !matches!(origin, ObjectOrigin::Stack { .. } | ObjectOrigin::Heap),
            last_untracked_promise: 0,
        }
    }

    fn set_pointee(&mut self, word: usize, pointee: u32) {
        if self.pointees.is_empty() {
            self.pointees = vec![0; self.bytes.len().div_ceil(WORD as usize)];
        }
        self.pointees[word] = pointee;
    }
}

impl CheckedMemory {
    pub fn new(limit: u64) -> CheckedMemory {
        let null = MemoryObject {
            life: ObjectLife::Ended,
            writable: false,
            ..MemoryObject::new(0, ObjectOrigin::Null)
        };
        CheckedMemory {
            objects: vec![null],
            dead: VecDeque::new(),
            used: 0,
            limit,
        }
    }

    /// Counts bytes against the limit.
    pub fn charge(&mut self, bytes: u64) -> RunResult {
        if bytes >= START || self.used + bytes > self.limit {
            return fault(format!(
                "the program needs more than the interpreter's limit of {} MiB",
                self.limit >> 20
            ));
        }
        self.used += bytes;
        Ok(())
    }

    pub fn refund(&mut self, bytes: u64) {
        self.used -= bytes;
    }

    /// A new object of zeros.
    pub fn allocate(&mut self, size: u64, origin: ObjectOrigin) -> RunResult<u64> {
        self.charge(size.saturating_add(OVERHEAD))?;
        let object = MemoryObject::new(size, origin);
        let reused = if self.dead.len() > QUARANTINE {
            self.dead.pop_front()
        } else {
            None
        };
        let index = reused.unwrap_or(self.objects.len());
        match self.objects.get_mut(index) {
            Some(place) => *place = object,
            None => self.objects.push(object),
        }
        Ok(start_of(index))
    }

    pub fn allocate_copy(&mut self, bytes: &[u8], origin: ObjectOrigin) -> RunResult<u64> {
        let address = self.allocate(bytes.len() as u64, origin)?;
        self.objects[object_index(address)]
            .bytes
            .copy_from_slice(bytes);
        Ok(address)
    }

    /// Takes an object's bytes away until it is revived.
    pub fn suspend(&mut self, address: u64) {
        let object = &mut self.objects[object_index(address)];
        self.used -= std::mem::take(&mut object.bytes).len() as u64;
        object.pointees = Vec::new();
        object.life = ObjectLife::OutOfScope;
    }

    pub fn revive(&mut self, address: u64, size: u64) -> RunResult {
        self.charge(size)?;
        let object = &mut self.objects[object_index(address)];
        object.bytes = vec![0; size as usize];
        object.life = ObjectLife::Alive;
        Ok(())
    }

    pub fn release(&mut self, address: u64) {
        self.suspend(address);
        self.refund(OVERHEAD);
        self.objects[object_index(address)].life = ObjectLife::Ended;
        self.dead.push_back(object_index(address));
    }

    #[inline]
    pub fn expose(&mut self, object: usize) {
        self.objects[object].is_exposed = true;
    }

    #[inline]
    pub fn object(&self, address: u64) -> Option<&MemoryObject> {
        self.objects.get(object_index(address))
    }

    pub fn object_mut(&mut self, object: usize) -> &mut MemoryObject {
        &mut self.objects[object]
    }

    /// The bytes from an address to the end of its object.
    #[inline]
    pub fn rest(&self, address: u64) -> &[u8] {
        self.object(address)
            .and_then(|object| object.bytes.get(object_offset(address) as usize..))
            .unwrap_or_default()
    }

    #[inline]
    pub fn bytes(&self, address: u64, size: u64) -> Result<&[u8], AttemptedAccess> {
        let access = AttemptedAccess {
            object: object_index(address),
            address,
            size,
            direction: AccessKind::Read,
        };
        self.rest(address).get(..size as usize).ok_or(access)
    }

    /// The bytes no longer count as stored addresses.
    pub fn bytes_mut(&mut self, address: u64, size: u64) -> Result<&mut [u8], AttemptedAccess> {
        if size == 0 {
            return Ok(&mut []);
        }
        let index = object_index(address);
        let offset = object_offset(address);
        let access = AttemptedAccess {
            object: index,
            address,
            size,
            direction: AccessKind::Write,
        };
        let object = self
            .objects
            .get_mut(index)
            .filter(|object| object.writable)
            .ok_or(access)?;
        let start = offset as usize;
        let bytes = object
            .bytes
            .get_mut(start..)
            .and_then(|rest| rest.get_mut(..size as usize))
            .ok_or(access)?;
        if !object.pointees.is_empty() {
            object.pointees[start / WORD as usize..(start + bytes.len()).div_ceil(WORD as usize)]
                .fill(0);
        }
        Ok(bytes)
    }

    /// Up to sixteen bytes, extended with zeros.
    #[inline]
    pub fn load(&self, address: u64, size: u32) -> Result<Bits, AttemptedAccess> {
        let mut bytes = [0; 16];
        bytes[..size as usize].copy_from_slice(self.bytes(address, size.into())?);
        Ok(Bits::from_le_bytes(bytes))
    }

    /// Anything but a stored address may be pieces of several, all of which were exposed when they were stored.
    #[inline]
    pub fn load_value(&self, address: u64, size: u32) -> Result<RuntimeValue, AttemptedAccess> {
        let bits = self.load(address, size)?;
        Ok(match self.pointee(address, size.into()) {
            Some(index) => RuntimeValue {
                bits,
                provenance: ValueProvenance::Object { index, promise: 0 },
            },
            None => RuntimeValue::exposed(bits),
        })
    }

    #[inline]
    fn pointee(&self, address: u64, size: u64) -> Option<u32> {
        let word = word_at(address, size)?;
        self.object(address)?
            .pointees
            .get(word)
            .copied()
            .filter(|&index| index != 0)
    }

    pub fn store(&mut self, address: u64, size: u32, value: Bits) -> Result<(), AttemptedAccess> {
        self.write(address, &value.to_le_bytes()[..size as usize])
    }

    #[inline]
    pub fn store_value(
        &mut self,
        address: u64,
        size: u32,
        value: RuntimeValue,
    ) -> Result<(), AttemptedAccess> {
        self.store(address, size, value.bits)?;
        if let ValueProvenance::Object { index, .. } = value.provenance
            && let Some(word) = word_at(address, size.into())
        {
            self.objects[object_index(address)].set_pointee(word, index);
        }
        Ok(())
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), AttemptedAccess> {
        self.bytes_mut(address, bytes.len() as u64)
            .map(|room| room.copy_from_slice(bytes))
    }

    /// The two ranges may overlap. Addresses that are copied whole keep their provenance.
    pub fn copy(&mut self, to: u64, from: u64, size: u64) -> Result<(), AttemptedAccess> {
        let bytes = self.bytes(from, size)?.to_vec();
        let mut pointees = Vec::new();
        if self
            .object(from)
            .is_some_and(|object| !object.pointees.is_empty())
        {
            for offset in
                (from.wrapping_neg() % WORD..size.saturating_sub(WORD - 1)).step_by(WORD as usize)
            {
                pointees.extend(
                    self.pointee(from + offset, WORD)
                        .map(|pointee| (offset, pointee)),
                );
            }
        }
        self.write(to, &bytes)?;
        for (offset, pointee) in pointees {
            if let Some(word) = word_at(to + offset, WORD) {
                self.objects[object_index(to)].set_pointee(word, pointee);
            }
        }
        Ok(())
    }

    /// The text at an address, without its zero, or its first `most` bytes.
    pub fn string_within(&self, address: u64, most: u64) -> Result<&[u8], AttemptedAccess> {
        let rest = self.rest(address);
        match rest.iter().take(most as usize).position(|&byte| byte == 0) {
            Some(length) => Ok(&rest[..length]),
            None => self.bytes(address, most.min(rest.len() as u64 + 1)),
        }
    }

    pub fn string(&self, address: u64) -> Result<&[u8], AttemptedAccess> {
        self.string_within(address, u64::MAX)
    }
}
