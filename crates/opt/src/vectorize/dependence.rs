//! Dependence testing: which accesses could tell that iterations run together.
//!
//! The vector loop does one instruction for all its lanes before the next. So two accesses change order only if the
//! later instruction, in an earlier iteration, touches what the earlier instruction touches in a later one. For two
//! streams of one step, that means that the later starts ahead of the earlier by less than a vector iteration.
//!
//! ```text
//! a[i + 2] = a[i]       The store is 2 elements ahead of the load: at most 2 iterations at a time.
//! a[i] = a[i + 2]       The store is behind the load: any number.
//! a[i] = b[i]           Not known, unless alias analysis tells a from b: a guard compares them.
//! ```

use super::Refusal;
use super::scalar_loop::{ScalarLoop, Stream};
use limpide_analysis::Aliases;
use limpide_ir::Access;

const MAX_GUARDS: usize = 10;

/// Two streams in program order, of which at least one stores.
#[derive(Clone, Copy)]
pub struct StreamPair<'a> {
    pub earlier: &'a Stream,
    pub later: &'a Stream,
}

pub struct Dependences<'a> {
    /// The pairs of which only the running program can tell.
    pub unknown: Vec<StreamPair<'a>>,
    /// The most iterations that the known distances let run together.
    pub max_lanes: usize,
}

pub fn analyse<'a>(scalar: &'a ScalarLoop, aliases: &Aliases) -> Result<Dependences<'a>, Refusal> {
    let mut unknown: Vec<StreamPair> = Vec::new();
    let mut max_lanes = usize::MAX;
    for (index, later) in scalar.streams.iter().enumerate() {
        for earlier in &scalar.streams[..index] {
            if !earlier.is_store && !later.is_store {
                continue;
            }
            let pair = StreamPair { earlier, later };
            if let Some(bytes_ahead) = later.form.distance_from(&earlier.form) {
                if bytes_ahead > 0 {
                    let iterations_ahead = bytes_ahead / earlier.form.step;
                    max_lanes = max_lanes.min(iterations_ahead as usize);
                }
            } else if pair.may_alias(aliases)
                && !unknown.iter().any(|known| known.has_same_guard(pair))
            {
                unknown.push(pair);
            }
        }
    }
    if unknown.len() > MAX_GUARDS {
        return Err("too many of its arrays may overlap; `restrict` would tell that they do not");
    }
    Ok(Dependences { unknown, max_lanes })
}

impl StreamPair<'_> {
    /// Whether the two may touch the same memory, in any two iterations.
    fn may_alias(self, aliases: &Aliases) -> bool {
        let StreamPair { earlier, later } = self;
        // A store may give allocated memory a new type, so TBAA cannot tell it from an access that comes later.
        let earlier_access = if earlier.is_store {
            Access::plain(earlier.access.ty)
        } else {
            earlier.access
        };
        let reach = |address, access| aliases.of_access(address, access).anywhere_from_base();
        reach(earlier.address, earlier_access).may_overlap(&reach(later.address, later.access))
    }

    fn has_same_guard(self, other: StreamPair) -> bool {
        touch_same_bytes(self.earlier, other.earlier) && touch_same_bytes(self.later, other.later)
    }
}

fn touch_same_bytes(one: &Stream, other: &Stream) -> bool {
    one.form.distance_from(&other.form) == Some(0)
        && one.access.ty.bytes() == other.access.ty.bytes()
}
