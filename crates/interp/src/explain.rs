//! Words for an access that is not allowed.

use crate::machine::Interpreter;
use crate::memory::{AccessKind, AttemptedAccess, ObjectLife, ObjectOrigin, start_of};
use std::fmt;

impl fmt::Display for AttemptedAccess {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let verb = if self.direction == AccessKind::Write {
            "write"
        } else {
            "read"
        };
        write!(
            out,
            "{verb} of {} byte{}",
            self.size,
            if self.size == 1 { "" } else { "s" }
        )
    }
}

impl Interpreter<'_> {
    pub(crate) fn explain(&self, access: AttemptedAccess) -> String {
        let address = access.address;
        let start = start_of(access.object);
        let Some(object) = self.memory.object(start) else {
            return format!("{access} at {address:#x}, which is in no object");
        };
        let name = || match (self.object_name(object.origin), object.origin) {
            (Some(name), _) => format!("'{name}'"),
            (_, ObjectOrigin::Heap) => "a block from malloc".into(),
            _ => "an unnamed object".into(),
        };
        let offset = address.wrapping_sub(start) as i64;
        let size = object.bytes.len();
        let is_inside = offset >= 0 && (offset as u64).saturating_add(access.size) <= size as u64;
        match object.origin {
            ObjectOrigin::Null if address < 1 << 16 => format!("{access} through a null pointer"),
            ObjectOrigin::Null => format!("{access} at {address:#x}, which is in no object"),
            ObjectOrigin::Heap if object.life == ObjectLife::Ended => {
                format!("{access} in a block that has been freed")
            }
            _ if object.life == ObjectLife::Ended => {
                format!("{access} in a local variable whose lifetime has ended")
            }
            _ if object.life == ObjectLife::OutOfScope => {
                format!("{access} in {}, outside its lifetime", name())
            }
            ObjectOrigin::Global { module, id }
                if !self.modules[module].globals[id].is_defined() && size == 0 =>
            {
                format!(
                    "{} is neither defined by the program nor part of the interpreter's C library",
                    name()
                )
            }
            _ if access.direction == AccessKind::Write && !object.writable => {
                format!("{access} to {}, which is read-only", name())
            }
            _ if is_inside => format!(
                "{access} in {} through a number, but its address was never exposed",
                name()
            ),
            _ => format!(
                "out-of-bounds {access} at offset {offset} of {}, which has {size}",
                name()
            ),
        }
    }
}
