//! Finds instructions for a shuffle.
//!
//! x86-64 has some forty instructions that move bytes, each in a pattern of its own. Most work within *blocks* of 16
//! bytes, and do the same in each block of a wider vector.
//!
//! 1. If one instruction's pattern fits, that is the answer (`single`).
//! 2. Otherwise the shuffle is taken apart in several ways, each into simpler shuffles, and the cheapest wins
//!    (`composite`). One that crosses blocks becomes moves of whole parts and a shuffle within blocks. One of two
//!    vectors becomes shuffles of one.
//!
//! ```text
//! the even words of a and b, in 32 bytes       t0 = vpand a, 0xffff
//!                                              t1 = vpand b, 0xffff
//!                                              t2 = vpackusdw t0, t1       within blocks: a.0 b.0 | a.1 b.1
//!                                              t3 = vpermq t2, 0xd8        a.0 a.1 | b.0 b.1
//! ```
//!
//! What makes this work is that the parts leave bytes open ([`Pick::Any`]), which lets more patterns fit. The depth of
//! the search is bounded, since each part is of a simpler kind than the whole.

mod composite;
mod picks;
mod single;

pub(super) use picks::Pick;

use super::Ingredient;
use super::builder::{Domain, RecipeBuilder};
use crate::{LaneOp, Operand, Type, VectorOp, ZERO_BYTE};
use picks::ByteShuffle;

/// How many shuffles a value's domain is followed through.
const MAX_DOMAIN_DEPTH: u32 = 3;

impl RecipeBuilder<'_> {
    /// A shuffle as the IR has it.
    pub(super) fn shuffle_bytes(
        &mut self,
        sources: &[u8],
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        if self.holds_floats(a, MAX_DOMAIN_DEPTH) || self.holds_floats(b, MAX_DOMAIN_DEPTH) {
            self.domain = Domain::Float;
        }
        self.shuffle_lanes(Type::I8, a, b, |at| match sources[at] {
            ZERO_BYTE => Pick::Zero,
            source => Pick::From(source.into()),
        })
    }

    fn holds_floats(&mut self, value: Ingredient, depth: u32) -> bool {
        let Some(producer) = self.producer(value) else {
            return false;
        };
        match producer.op {
            VectorOp::Shuffle(_) => depth > 0 && self.holds_floats(producer.args[0], depth - 1),
            VectorOp::Lanes(LaneOp::RoundToInt, _) => false,
            VectorOp::Splat(lane)
            | VectorOp::FromScalar(lane)
            | VectorOp::Insert(lane, _)
            | VectorOp::Convert(_, _, lane)
            | VectorOp::Lanes(_, lane) => lane.is_float(),
            _ => false,
        }
    }

    /// Lane `n` of the result is `pick(n)`, among the lanes of `a` and then those of `b`.
    pub(super) fn shuffle_lanes(
        &mut self,
        lane: Type,
        a: Ingredient,
        b: Ingredient,
        pick: impl Fn(usize) -> Pick,
    ) -> Option<Ingredient> {
        let length = self.width.bytes();
        let size = lane.bytes() as usize;
        let inputs = [a, b];
        let is_zero = inputs.map(|input| self.is_zero(input));
        let shuffle = ByteShuffle::new(length, inputs, |at| match pick(at / size).byte(size, at) {
            Pick::From(source) if is_zero[source / length] => Pick::Zero,
            Pick::From(source)
                if matches!(
                    inputs[source / length],
                    Ingredient::Input(Operand::Undefined, _)
                ) =>
            {
                Pick::Any
            }
            other => other,
        });
        self.shuffle(&shuffle)
    }

    fn shuffle(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        self.in_one_step(shuffle)
            .or_else(|| self.in_several_steps(shuffle))
    }
}
