//! The abstract domain: what the analysis can know at one point of a function.

mod object;
mod path;
mod range;
mod state;
mod value;

pub use object::{AbstractObject, KnownSize, ObjectId, ObjectSource};
pub use path::{Freedom, Outcome, PathId, PathTree, PathWitness, Tolerance};
pub use range::{Interval, Precision, StringLength};
pub use state::{AbstractState, Death, DeathCause, MemoryCell, Unwritten};
pub use value::{AbstractValue, Hazard, MemberArray, Nullness, Pointer};
