//! The loop passes. What they know of a loop comes from [`limpide_analysis::Loops`] and [`limpide_analysis::induction`].
//!
//! | Module | Does |
//! |---|---|
//! | [`preheaders`] | Gives each loop one way in, where the other passes put what they take out of it |
//! | [`rotate`] | Moves the test to the end |
//! | [`unroll`] | Writes out a short loop, by [`peel`]ing its iterations |
//! | [`hoist`] | Loop-invariant code motion (LICM) |
//! | [`widen`] | Counts in the width of an address |
//! | [`addresses`] | Strength reduction |

pub mod addresses;
mod counters;
pub mod hoist;
mod peel;
mod preheaders;
pub mod rotate;
pub mod unroll;
pub mod widen;

pub use preheaders::add_preheaders;
