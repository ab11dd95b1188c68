//! Which accesses could tell that iterations run together.
//!
//! The vector loop does one instruction for all its lanes before the next. So two accesses change order only if the
//! later instruction, in an earlier iteration, touches what the earlier instruction touches in a later one. For two
//! streams of one step, that means that the later starts ahead of the earlier by less than a vector iteration.

use super::Refusal;
use super::survey::{Stream, Survey};
use limpide_analysis::Aliases;
use limpide_ir::Access;

const MAX_GUARDS: usize = 10;

pub struct Overlaps {
    /// Pairs, in program order, of which only the running program can tell.
    pub unknown: Vec<(Stream, Stream)>,
    /// The most iterations that the known distances let run together.
    pub max_lanes: usize,
}

pub fn analyse(survey: &Survey, aliases: &Aliases) -> Result<Overlaps, Refusal> {
    let mut overlaps = Overlaps {
        unknown: Vec::new(),
        max_lanes: usize::MAX,
    };
    for (index, later) in survey.streams.iter().enumerate() {
        for earlier in survey.streams[..index]
            .iter()
            .filter(|earlier| earlier.is_store || later.is_store)
        {
            let (from, to) = (earlier.place, later.place);
            if from.root == to.root && from.step == to.step {
                let distance = to.offset.wrapping_sub(from.offset);
                if distance > 0 {
                    overlaps.max_lanes = overlaps.max_lanes.min((distance / from.step) as usize);
                }
            } else if may_meet(aliases, earlier, later) && !overlaps.is_guarded(earlier, later) {
                overlaps.unknown.push((*earlier, *later));
            }
        }
    }
    if overlaps.unknown.len() > MAX_GUARDS {
        return Err("too many of its arrays may overlap; `restrict` would tell that they do not");
    }
    Ok(overlaps)
}

impl Overlaps {
    fn is_guarded(&self, earlier: &Stream, later: &Stream) -> bool {
        let key = |stream: &Stream| {
            (
                stream.place.root,
                stream.place.offset,
                stream.access.ty.bytes(),
            )
        };
        self.unknown
            .iter()
            .any(|pair| (key(&pair.0), key(&pair.1)) == (key(earlier), key(later)))
    }
}

/// Whether two streams may touch the same memory, in any two iterations.
fn may_meet(aliases: &Aliases, earlier: &Stream, later: &Stream) -> bool {
    // A store may give allocated memory a new type, so types do not let it move ahead of an access that came before.
    let access = if earlier.is_store {
        Access::plain(earlier.access.ty)
    } else {
        earlier.access
    };
    let reach = |address, access| aliases.of_access(address, access).anywhere_from_base();
    reach(earlier.address, access).may_overlap(&reach(later.address, later.access))
}
