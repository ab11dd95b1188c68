//! Dependence testing: which accesses could tell that iterations run together.
//!
//! The vector loop does one access for all its lanes before the next. So two accesses change order only if the later
//! one, in an earlier iteration, touches what the earlier one touches in a later iteration. For two streams of one step,
//! that means that the later starts ahead of the earlier by less than a vector.
//!
//! ```text
//! a[i + 2] = a[i]       The store is 2 elements ahead of the load: at most 2 iterations at a time.
//! a[i] = a[i + 2]       The store is behind the load: any number.
//! a[i] = b[i]           Not known, unless alias analysis tells a from b: a guard compares them.
//! ```
//!
//! Streams at known distances from each other form a *cluster*, and one guard serves for a pair of clusters.

use super::Refusal;
use super::groups::AccessGroups;
use super::motion::{Motion, Stream, Walk};
use limpide_analysis::Aliases;
use limpide_ir::Access;
use std::ops::Range;

const MAX_GUARDS: usize = 12;
/// No access is longer, in bytes.
const MAX_SIZE: i64 = 8;

pub const RECENT: Refusal = "an iteration uses memory that a recent one has used";

/// Two streams, of which at least one stores, by their numbers and in the order of the vector loop.
#[derive(Clone, Copy)]
pub struct StreamPair {
    pub earlier: usize,
    pub later: usize,
}

impl StreamPair {
    /// The fewest iterations between two of their accesses that change order. A group may have put the streams in
    /// another order than the scalar loop's, and then even those of one iteration do.
    pub fn least_lag(self) -> i64 {
        i64::from(self.earlier < self.later)
    }
}

/// Two clusters, each named by its first stream, of which only the running program can tell whether they meet. They
/// are the same cluster if that depends on its stride.
pub struct Overlap {
    pub clusters: [usize; 2],
    pub pairs: Vec<StreamPair>,
}

pub struct Dependences {
    /// For each stream, the first of its cluster.
    pub clusters: Vec<usize>,
    pub unknown: Vec<Overlap>,
    /// The most iterations that the known distances let run together.
    pub max_lanes: usize,
    /// For each load that reads what a store has written, how many iterations later it does.
    pub forwarded: Vec<usize>,
}

impl Dependences {
    pub fn new(
        motion: &Motion,
        groups: &AccessGroups,
        aliases: &Aliases,
    ) -> Result<Dependences, Refusal> {
        let streams = &motion.streams;
        let first_of_cluster = |stream: &Stream| {
            let found = streams
                .iter()
                .position(|it| stream.distance_from(it).is_some());
            found.expect("a stream is at a known distance from itself")
        };
        let mut dependences = Dependences {
            clusters: streams.iter().map(first_of_cluster).collect(),
            unknown: Vec::new(),
            max_lanes: usize::MAX,
            forwarded: Vec::new(),
        };
        for second in 0..streams.len() {
            for first in 0..second {
                let first_position = groups.position(motion, first);
                let second_position = groups.position(motion, second);
                let has_store = streams[first].is_store() || streams[second].is_store();
                if !has_store || first_position == second_position {
                    continue;
                }
                let pair = if first_position < second_position {
                    StreamPair {
                        earlier: first,
                        later: second,
                    }
                } else {
                    StreamPair {
                        earlier: second,
                        later: first,
                    }
                };
                dependences.add(streams, pair, aliases)?;
            }
        }
        if dependences.unknown.len() > MAX_GUARDS {
            return Err(
                "too many of its arrays may overlap; `restrict` would tell that they do not",
            );
        }
        Ok(dependences)
    }

    fn add(
        &mut self,
        streams: &[Stream],
        pair: StreamPair,
        aliases: &Aliases,
    ) -> Result<(), Refusal> {
        let earlier = &streams[pair.earlier];
        let later = &streams[pair.later];
        let clusters = [self.clusters[pair.earlier], self.clusters[pair.later]];
        let distance = later.distance_from(earlier);
        if let Some((distance, step)) = distance.zip(earlier.step()) {
            return self.add_known(earlier, later, distance, step, pair.least_lag());
        }
        if distance.is_none() && !may_alias(earlier, later, aliases) {
            return Ok(());
        }
        let has_no_bounds = |stream: &Stream| match stream.walk {
            Walk::Affine(_) => false,
            Walk::Strided => stream.predicate.is_some(),
            Walk::Indexed => true,
        };
        if has_no_bounds(earlier) || has_no_bounds(later) {
            return Err(
                "it computes an address, and cannot tell whether another iteration stores there",
            );
        }
        let clusters = [clusters[0].min(clusters[1]), clusters[0].max(clusters[1])];
        match self.unknown.iter_mut().find(|it| it.clusters == clusters) {
            Some(overlap) => overlap.pairs.push(pair),
            None => self.unknown.push(Overlap {
                clusters,
                pairs: vec![pair],
            }),
        }
        Ok(())
    }

    fn add_known(
        &mut self,
        earlier: &Stream,
        later: &Stream,
        distance: i64,
        step: i64,
        least_lag: i64,
    ) -> Result<(), Refusal> {
        let meets = |lag: &i64| meeting_distances(earlier, later, lag * step).contains(&distance);
        if step == 0 {
            let are_sunk = [earlier, later]
                .iter()
                .all(|it| it.is_store() && it.is_fixed());
            return if meets(&0) && !are_sunk {
                Err(RECENT)
            } else {
                Ok(())
            };
        }
        let nearest = distance / step;
        let mut lags = nearest - MAX_SIZE..=nearest + MAX_SIZE;
        if let Some(lag) = lags.find(|lag| *lag >= least_lag && meets(lag)) {
            self.max_lanes = self.max_lanes.min(lag as usize);
        }
        let store_lead = if later.is_store() { nearest } else { -nearest };
        if earlier.is_store() != later.is_store() && store_lead > 0 && meets(&nearest) {
            self.forwarded.push(store_lead as usize);
        }
        Ok(())
    }
}

/// The distances of `later` from `earlier` at which they share a byte, once `earlier` has advanced by `moved`.
pub fn meeting_distances(earlier: &Stream, later: &Stream, moved: i64) -> Range<i64> {
    moved - later.size() + 1..moved + earlier.size()
}

/// Whether two streams may touch the same memory, in any two iterations.
pub fn may_alias(earlier: &Stream, later: &Stream, aliases: &Aliases) -> bool {
    // A store may give allocated memory a new type, so TBAA cannot tell it from an access that comes later.
    let earlier_access = if earlier.is_store() {
        Access::plain(earlier.access.ty)
    } else {
        earlier.access
    };
    let reach = |address, access| aliases.of_access(address, access).anywhere_from_base();
    let one = reach(earlier.address, earlier_access);
    let other = reach(later.address, later.access);
    !one.is_read_only && !other.is_read_only && one.may_overlap(&other)
}
