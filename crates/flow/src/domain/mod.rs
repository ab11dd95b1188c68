//! The abstract domain: what the analysis can know at one point of a function.

mod object;
mod path;
mod range;
mod state;
mod value;

pub use object::{Object, ObjectId, Origin, Size};
pub use path::{Freedom, Outcome, PathId, Paths, Tolerance, Witness};
pub use range::{Length, Precision, Range};
pub use state::{Cell, Death, DeathCause, State, Unwritten};
pub use value::{Hazard, MemberArray, Nullness, Pointer, Value};
