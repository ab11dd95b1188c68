//! Which vectors and vector operations a function may use, and about how many instructions each takes.

use super::{LaneOp, VectorAccess, VectorOp, VectorWidth};
use crate::{Features, Settings, Target};

impl Target {
    /// The widest vector that the back end keeps in a register.
    pub fn widest_vector(self, features: Features) -> Option<VectorWidth> {
        (self.description().widest_vector)(features)
    }

    /// The widest vector that a vectorizer should use.
    pub fn preferred_vector(self, settings: &Settings) -> Option<VectorWidth> {
        if settings.general_registers_only {
            return None;
        }
        (self.description().preferred_vector)(settings)
    }

    fn lacks(self, operation: &str) -> String {
        format!("{} has no vector operation `{operation}`", self.triple())
    }
}

impl VectorOp {
    /// Whether it can be written by other operations where the target lacks it. The IR has no scalars for the rest.
    pub fn has_other_form(self) -> bool {
        let VectorOp::Lanes(op, _) = self else {
            return true;
        };
        !op.is_rounding() && !matches!(op, LaneOp::MultiplyAdd | LaneOp::RoundToInt)
    }

    /// There is none for an operation that the target's back end does not implement with these features.
    pub fn cost(self, width: VectorWidth, target: Target, features: Features) -> Option<u32> {
        if !self.is_valid(width) || width > target.widest_vector(features)? {
            return None;
        }
        (target.description().vector_cost)(self, width, features)
    }

    /// The error is a message for the user.
    pub fn require(
        self,
        width: VectorWidth,
        target: Target,
        features: Features,
    ) -> Result<(), String> {
        match self.cost(width, target, features) {
            Some(_) => Ok(()),
            None => Err(target.lacks(&self.name(width))),
        }
    }
}

impl VectorAccess {
    /// As [`VectorOp::cost`].
    pub fn cost(self, width: VectorWidth, target: Target, features: Features) -> Option<u32> {
        if !self.is_valid() || width > target.widest_vector(features)? {
            return None;
        }
        (target.description().vector_access_cost)(self, width, features)
    }

    /// The error is a message for the user.
    pub fn require(
        self,
        width: VectorWidth,
        target: Target,
        features: Features,
    ) -> Result<(), String> {
        match self.cost(width, target, features) {
            Some(_) => Ok(()),
            None => Err(target.lacks(&self.name(width))),
        }
    }
}
