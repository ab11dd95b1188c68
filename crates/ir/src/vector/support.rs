//! Whether a target has a vector operation, and about how many instructions it takes there.

use super::VectorOp;
use crate::Target;

impl VectorOp {
    /// There is none for an operation that the target's back end does not implement.
    pub fn cost(self, target: Target) -> Option<u32> {
        if !self.is_valid() {
            return None;
        }
        (target.description().vector_cost)(self)
    }

    /// The error is a message for the user.
    pub fn require(self, target: Target) -> Result<(), String> {
        match self.cost(target) {
            Some(_) => Ok(()),
            None => Err(format!(
                "{} has no vector operation `{self}`",
                target.triple()
            )),
        }
    }
}
