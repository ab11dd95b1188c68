//! Loop interchange: two nested loops change places, so that the inner one walks along rows instead of down columns.
//!
//! ```text
//! for (j = 0; j < n; j++)                  for (i = 0; i < m; i++)
//!     for (i = 0; i < m; i++)        →         for (j = 0; j < n; j++)
//!         a[i][j] += 1;                            a[i][j] += 1;
//! ```
//!
//! Neighbouring iterations then share a cache line, and can be vectorized. Few nests are *perfect* like this one. More
//! often, code before the inner loop starts a sum and code after it stores the total. Then the outer loop is
//! *distributed* over those three parts, and the sum is *expanded* into an array, with an element for each column:
//!
//! ```text
//! for (j = 0; j < n; j++) {                for (j = 0; j < n; j++)  sum[j] = 0;
//!     sum = 0;                             for (k = 0; k < m; k++)
//!     for (k = 0; k < m; k++)        →         for (j = 0; j < n; j++)
//!         sum += a[k] * b[k][j];                   sum[j] += a[k] * b[k][j];
//!     c[j] = sum;                          for (j = 0; j < n; j++)  c[j] = sum[j];
//! }
//! ```
//!
//! Each sum still gets its terms in the same order, so floats round as before. To keep the array small, the columns are
//! taken a *strip* at a time.
//!
//! | Step | Does |
//! |---|---|
//! | [`path`], [`nest`] | Take the nest apart, and weigh the two orders |
//! | [`values`] | Finds a way for each value from one part to the next |
//! | [`guards`] | Checks at run time that no column touches what another writes |
//! | [`rebuild`] | Writes the new nest, on a [`LoopDetour`] before the old one |
//!
//! See Allen and Kennedy, "Automatic loop interchange" (1984). C passes the length of a row as a number, so what they
//! prove from subscripts is left to guards here. Needs SSA and rotated loops. Linear, as large nests are left alone.

mod guards;
mod nest;
mod path;
mod positions;
mod rebuild;
mod values;

use super::add_preheaders;
use super::detour::LoopDetour;
use super::emit::LoopEmitter;
use crate::{Context, Level, duplicate};
use limpide_analysis::{Aliases, Definitions};
use limpide_ir::Function;
use nest::Nest;
use path::NestPath;
use positions::Positions;

/// The most instructions that a nest may have, at `-O2` and at `-O3`. It is copied.
const MAX_MODEST_SIZE: usize = 64;
const MAX_SIZE: usize = 160;

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if cx.prefers_size() || !add_preheaders(func, cx) {
        return false;
    }
    let cfg = cx.cfg(func);
    let loops = cx.loops(func);
    let limit = match cx.settings.level {
        Level::O3 => MAX_SIZE,
        _ => MAX_MODEST_SIZE,
    };
    // The analyses wait for a nest that needs them. They hold for all, since no code changes before the end.
    let mut definitions = None;
    let mut aliases = None;
    let mut chosen = Vec::new();
    for inner in loops.all() {
        let Some(path) = NestPath::around(func, &cfg, &loops, inner, limit) else {
            continue;
        };
        let (definitions, uses) =
            &*definitions.get_or_insert_with(|| Definitions::with_use_counts(func));
        let Some(mut nest) = Nest::new(func, &cfg, &loops, definitions, &path) else {
            continue;
        };
        let Some(gain) = nest.gain(func) else {
            continue;
        };
        let at = func.loc(func.terminator(nest.border.exit.latch));
        let planned = nest.sort_values(func, uses).and_then(|()| {
            let aliases = aliases.get_or_insert_with(|| Aliases::new(func, cx.module, &cfg));
            guards::conflicts(&nest, aliases)
        });
        match planned {
            Ok(conflicts) => {
                cx.done(at, || {
                    format!("interchanged this loop with the one inside it, {gain}")
                });
                chosen.push((nest, conflicts));
            }
            Err(reason) => cx.missed(at, || {
                format!("did not interchange this loop with the one inside it: {reason}")
            }),
        }
    }
    if chosen.is_empty() {
        return false;
    }
    for (nest, conflicts) in chosen {
        let at = func.position(func.terminator(nest.border.exit.latch));
        let mut out = LoopDetour::open(LoopEmitter::new(func, cx.pointer(), at), nest.border);
        out.stand_in_for(
            loops.blocks(loops.headed_by(nest.border.header).expect("it is a header")),
        );
        let mut positions = Positions::new(&mut out, &nest);
        let counts = guards::write(&mut out, &mut positions, &conflicts);
        rebuild::write(&mut out, &mut positions, counts);
    }
    duplicate::repair(func, cx);
    true
}

/// Why a nest stays as it is.
type Obstacle = &'static str;
