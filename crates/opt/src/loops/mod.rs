//! The loop passes. What they know of a loop comes from [`limpide_analysis::Loops`] and [`limpide_analysis::induction`].
//!
//! | Module | Does |
//! |---|---|
//! | [`preheaders`] | Gives each loop one way in, where the other passes put what they take out of it |
//! | [`rotate`] | Moves the test to the end |
//! | [`unroll`] | Writes out a short loop, by [`peel`]ing its iterations |
//! | [`hoist`] | Loop-invariant code motion (LICM) |
//! | [`unswitch`] | Takes a branch that never changes out of a loop |
//! | [`widen`] | Counts in the width of an address |
//! | [`interchange`] | Exchanges two nested loops, so that the inner one walks along rows |
//! | [`unroll_partly`] | Repeats a small body, so that the loop tests and jumps less often |
//! | [`addresses`] | Strength reduction |
//!
//! Interchange, partial unrolling and the vectorizer put new code on a [`detour`] before the old loop, and write it with
//! [`emit`]. A [`leftover`] loop is not worth that.

pub mod addresses;
mod counters;
pub mod detour;
pub mod emit;
pub mod hoist;
pub mod interchange;
pub mod leftover;
mod peel;
mod preheaders;
pub mod rotate;
pub mod unroll;
pub mod unroll_partly;
pub mod unswitch;
pub mod widen;

pub use preheaders::add_preheaders;
