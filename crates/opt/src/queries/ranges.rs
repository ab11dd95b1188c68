//! Constant bounds on the bytes that are left after a pointer, by interval analysis with widening.

use super::SizeQuery;
use super::graph::{NodeId, PointerNode, PointerSource};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::Cfg;
use limpide_ir::{BinaryOp, Function, Operand};

/// From this round on, a bound that still moves is in a loop, and goes to its extreme.
const FIRST_WIDENING_ROUND: u32 = 2;
/// Loops that nest so deeply that these rounds do not settle them are given up on.
const MOST_ROUNDS: u32 = 24;
/// Beyond any size or offset, and yet safe to add to.
const FAR: i64 = 1 << 60;

/// What is known of a pointer, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    Unreached,
    Bounded(Bounds),
    /// Its objects are known, but some size or offset only while the program runs.
    Computable,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bounds {
    size: ByteInterval,
    /// The size less the offset.
    rest: ByteInterval,
    least_offset: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct ByteInterval {
    least: i64,
    most: i64,
}

impl ByteInterval {
    fn of(value: i64) -> ByteInterval {
        ByteInterval {
            least: value,
            most: value,
        }
    }

    fn union(self, other: ByteInterval) -> ByteInterval {
        ByteInterval {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        }
    }
}

/// A sum in which the extremes stay what they are.
fn shifted(value: i64, by: i64) -> i64 {
    if value.abs() == FAR {
        value
    } else {
        value.saturating_add(by).clamp(-FAR, FAR)
    }
}

impl Fact {
    pub fn is_computable(self) -> bool {
        matches!(self, Fact::Bounded(_) | Fact::Computable)
    }

    pub fn is_exact(self) -> bool {
        matches!(self, Fact::Bounded(bounds) if bounds.rest.least == bounds.rest.most)
    }

    fn at(size: u64, offset: i64) -> Fact {
        if size >= FAR as u64 {
            return Fact::Unknown;
        }
        let size = ByteInterval::of(size as i64);
        Fact::Bounded(Bounds {
            size,
            rest: size,
            least_offset: 0,
        })
        .moved(offset)
    }

    fn moved(self, bytes: i64) -> Fact {
        let Fact::Bounded(Bounds {
            size,
            rest,
            least_offset,
        }) = self
        else {
            return self;
        };
        let back = bytes.saturating_neg();
        let rest = ByteInterval {
            least: shifted(rest.least, back),
            most: shifted(rest.most, back),
        };
        Fact::Bounded(Bounds {
            size,
            rest,
            least_offset: shifted(least_offset, bytes),
        })
    }

    fn join(self, other: Fact) -> Fact {
        match (self, other) {
            (Fact::Unreached, fact) | (fact, Fact::Unreached) => fact,
            (Fact::Bounded(one), Fact::Bounded(other)) => Fact::Bounded(Bounds {
                size: one.size.union(other.size),
                rest: one.rest.union(other.rest),
                least_offset: one.least_offset.min(other.least_offset),
            }),
            (Fact::Unknown, _) | (_, Fact::Unknown) => Fact::Unknown,
            _ => Fact::Computable,
        }
    }

    fn widened_from(self, old: Fact) -> Fact {
        let (Fact::Bounded(mut new), Fact::Bounded(old)) = (self, old) else {
            return self;
        };
        if new.rest.least < old.rest.least {
            new.rest.least = -FAR;
        }
        if new.rest.most > old.rest.most {
            new.rest.most = FAR;
        }
        if new.least_offset < old.least_offset {
            new.least_offset = -FAR;
        }
        Fact::Bounded(new)
    }
}

pub fn solve(
    nodes: &IndexVec<NodeId, PointerNode>,
    func: &Function,
    cfg: &Cfg,
) -> IndexVec<NodeId, Fact> {
    // In the order of execution, one round settles all that is not in a loop.
    let mut positions = vec![0; func.inst_bound()];
    let in_order = cfg
        .reverse_postorder()
        .iter()
        .flat_map(|&block| func.insts(block));
    for (position, id) in in_order.enumerate() {
        positions[id.index()] = position + 1;
    }
    let mut order: Vec<NodeId> = nodes.indices().collect();
    order.sort_by_key(|&id| nodes[id].site.map_or(0, |site| positions[site.index()]));

    let mut facts = index_vec![Fact::Unreached; nodes.len()];
    for round in 0..MOST_ROUNDS {
        let mut changed = false;
        for &id in &order {
            let old = facts[id];
            let mut new = old.join(transfer(&nodes[id].origin, &facts));
            if round >= FIRST_WIDENING_ROUND {
                new = new.widened_from(old);
            }
            changed |= new != old;
            facts[id] = new;
        }
        if !changed {
            return facts;
        }
    }
    index_vec![Fact::Unknown; nodes.len()]
}

fn transfer(origin: &PointerSource, facts: &IndexVec<NodeId, Fact>) -> Fact {
    match *origin {
        PointerSource::Unknown => Fact::Unknown,
        PointerSource::Fixed { size, offset } => Fact::at(size, offset),
        PointerSource::Allocated(ref factors) => {
            let mut size = 1u64;
            for &(factor, ty) in factors {
                let Operand::Int(factor) = factor else {
                    return Fact::Computable;
                };
                size = size.saturating_mul(ty.unsigned(factor));
            }
            Fact::at(size, 0)
        }
        PointerSource::Moved {
            from,
            op,
            bytes: Operand::Int(bytes),
        } => {
            let forwards = if op == BinaryOp::Add {
                bytes
            } else {
                bytes.wrapping_neg()
            };
            facts[from].moved(forwards)
        }
        PointerSource::Moved { from, .. } if facts[from] == Fact::Unreached => Fact::Unreached,
        PointerSource::Moved { from, .. } => facts[from].join(Fact::Computable),
        PointerSource::Select(..) | PointerSource::Phi(_) => {
            let mut fact = Fact::Unreached;
            origin.for_each_input(|input| fact = fact.join(facts[input]));
            fact
        }
    }
}

/// The constant answer to a query, from what is known of its object and, for an odd kind, of its member.
pub fn bound(query: SizeQuery, object: Fact, member: Option<Fact>) -> Option<i64> {
    let rest_of = |bounds: Bounds| {
        if query.asks_for_upper_bound() {
            bounds.rest.most.clamp(0, bounds.size.most)
        } else if bounds.least_offset < 0 {
            0
        } else {
            bounds.rest.least.max(0)
        }
    };
    let in_object = match object {
        Fact::Bounded(bounds) => Some(rest_of(bounds)),
        _ => None,
    };
    match member {
        None => in_object,
        // A pointer that has stepped back out of its member has gone to the structure around it.
        Some(Fact::Bounded(bounds)) if bounds.least_offset >= 0 => {
            Some(rest_of(bounds).min(in_object.unwrap_or(FAR)))
        }
        Some(_) => in_object.filter(|_| query.asks_for_upper_bound()),
    }
}
