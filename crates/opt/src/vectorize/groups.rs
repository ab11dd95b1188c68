//! Which streams are served by whole vectors of memory.
//!
//! A *group* walks through records of equal fields, and each of its streams takes one field. Its *factor* is the number
//! of fields. The plain walk of an array is a group of factor 1.
//!
//! ```text
//! memory     r0 g0 b0 r1 | g1 b1 r2 g2 | b2 r3 g3 b3        three loads, and some shuffles
//! vectors    r0 r1 r2 r3 | g0 g1 g2 g3 | b0 b1 b2 b3
//! ```
//!
//! A group of loads may have *gaps*, fields that no stream wants, as long as they lie between bytes that the scalar loop
//! reads. A group of stores has none. Any other stream goes lane by lane. See Nuzman, Rosen and Zaks,
//! "Auto-vectorization of interleaved data for SIMD" (2006).

use super::motion::{Motion, Stream};
use limpide_ir::{Access, Var};

pub const MAX_FACTOR: i64 = 16;
/// Up to this factor, shuffles beat single loads even for one field.
const MAX_SPARSE_FACTOR: usize = 4;

#[derive(Clone, Copy)]
pub struct GroupMember {
    pub stream: usize,
    pub field: usize,
}

pub struct AccessGroup {
    /// In the order of their fields.
    pub members: Vec<GroupMember>,
    pub factor: usize,
    /// That of a field. It promises only what holds for the whole record.
    pub access: Access,
    /// In bytes.
    pub step: i64,
    /// The statement at which it runs: its first load, or its last store.
    pub position: usize,
    /// Only a group of factor 1 may have one.
    pub predicate: Option<Var>,
}

impl AccessGroup {
    /// Whether the last record that a vector covers goes on beyond the last byte that its iteration reads.
    fn overshoots(&self) -> bool {
        let far_field = if self.step > 0 { self.factor - 1 } else { 0 };
        self.members.iter().all(|member| member.field != far_field)
    }

    pub fn is_full(&self) -> bool {
        (0..self.factor).all(|field| self.members.iter().any(|member| member.field == field))
    }

    pub fn field_of(&self, stream: usize) -> usize {
        let member = self.members.iter().find(|member| member.stream == stream);
        member.expect("the stream is in the group").field
    }
}

pub struct AccessGroups {
    pub all: Vec<AccessGroup>,
    /// The number of each stream's group.
    pub of_stream: Vec<Option<usize>>,
}

impl AccessGroups {
    pub fn new(motion: &Motion) -> AccessGroups {
        let mut groups = AccessGroups {
            all: Vec::new(),
            of_stream: vec![None; motion.streams.len()],
        };
        let mut is_placed = vec![false; motion.streams.len()];
        for seed in 0..motion.streams.len() {
            while !is_placed[seed] {
                let record = first_record(&motion.streams, seed, &is_placed);
                for neighbour in &record {
                    is_placed[neighbour.stream] = true;
                }
                if let Some(group) = group_of(&motion.streams, &record) {
                    for member in &group.members {
                        groups.of_stream[member.stream] = Some(groups.all.len());
                    }
                    groups.all.push(group);
                }
            }
        }
        groups
    }

    pub fn of(&self, stream: usize) -> Option<&AccessGroup> {
        Some(&self.all[self.of_stream[stream]?])
    }

    /// Whether a stream must go lane by lane, whatever the target.
    pub fn scatter(&self, motion: &Motion) -> bool {
        let mut streams = motion.streams.iter().zip(&self.of_stream);
        streams.any(|(stream, group)| group.is_none() && !stream.is_fixed())
    }

    /// The statement at which a stream's accesses run.
    pub fn position(&self, motion: &Motion, stream: usize) -> usize {
        self.of(stream)
            .map_or(motion.streams[stream].statement, |group| group.position)
    }

    /// If so, the scalar loop must be left an iteration. The gap then lies before bytes that are sure to be read.
    pub fn need_spare_iteration(&self) -> bool {
        self.all.iter().any(AccessGroup::overshoots)
    }
}

/// A stream, and how many bytes it is ahead of another.
#[derive(Clone, Copy)]
struct Neighbour {
    stream: usize,
    distance: i64,
}

/// The fields of a record that a stream walks through, if it is not too long.
fn factor_of(stream: &Stream) -> Option<usize> {
    let step = stream.step()?.abs();
    let factor = step / stream.size();
    let is_regular = step % stream.size() == 0 && (1..=MAX_FACTOR).contains(&factor);
    (is_regular && (factor == 1 || stream.predicate.is_none())).then_some(factor as usize)
}

/// Among the streams that could share a record with `seed`, those in the lowest record, in the order of their addresses.
fn first_record(streams: &[Stream], seed: usize, is_placed: &[bool]) -> Vec<Neighbour> {
    let model = &streams[seed];
    let Some(factor @ 2..) = factor_of(model) else {
        return vec![Neighbour {
            stream: seed,
            distance: 0,
        }];
    };
    let mut record = Vec::new();
    for (number, stream) in streams.iter().enumerate() {
        if !is_placed[number]
            && stream.is_store() == model.is_store()
            && stream.size() == model.size()
            && stream.predicate.is_none()
            && let Some(distance) = stream.distance_from(model)
            && distance % model.size() == 0
            && stream.object() == model.object()
        {
            record.push(Neighbour {
                stream: number,
                distance,
            });
        }
    }
    record.sort_by_key(|neighbour| neighbour.distance);
    let end = record[0].distance + factor as i64 * model.size();
    record.retain(|neighbour| neighbour.distance < end);
    record
}

fn group_of(streams: &[Stream], record: &[Neighbour]) -> Option<AccessGroup> {
    let lowest = &streams[record[0].stream];
    let factor = factor_of(lowest)?;
    let step = lowest.step()?;
    let field_of = |neighbour: &Neighbour| {
        ((neighbour.distance - record[0].distance) / lowest.size()) as usize
    };
    // A gap is put on the side of the next iteration.
    let gap_below = if step < 0 {
        factor - 1 - field_of(&record[record.len() - 1])
    } else {
        0
    };
    let member = |neighbour: &Neighbour| GroupMember {
        stream: neighbour.stream,
        field: gap_below + field_of(neighbour),
    };
    let statements = record.iter().map(|it| streams[it.stream].statement);
    let mut group = AccessGroup {
        members: record.iter().map(member).collect(),
        factor,
        access: lowest.access,
        step,
        position: if lowest.is_store() {
            statements.max()?
        } else {
            statements.min()?
        },
        predicate: lowest.predicate,
    };
    let has_one_tag = record
        .iter()
        .all(|it| streams[it.stream].access.alias == lowest.access.alias);
    if !has_one_tag || !group.is_full() {
        group.access = Access::plain(lowest.access.ty);
    }
    let is_worth_it = if lowest.is_store() {
        group.is_full() && record.len() == factor
    } else {
        factor <= MAX_SPARSE_FACTOR || 2 * record.len() >= factor
    };
    is_worth_it.then_some(group)
}
