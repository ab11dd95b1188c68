//! Locals for the variables that do not stay on the operand stack.
//!
//! There is no limit to spill against, but an engine's work at each merge grows with the number of locals, and each
//! phi left uncoalesced is a copy. So a phi shares its local with the inputs that it does not overlap, back edges
//! first, and then one linear scan reuses the locals of variables whose time is over.

use crate::ranges::{self, Range};
use crate::trees::Trees;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Groups};
use limpide_ir::{Block, Function, Inst, Operand, Type, Var};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

pub struct Locals {
    /// The type of each local, parameters first.
    pub types: Vec<Type>,
    of: IndexVec<Var, Option<u32>>,
}

impl Locals {
    pub fn new(func: &Function, cfg: &Cfg, blocks: &[Block], trees: &Trees) -> Locals {
        let ranges = ranges::compute(func, cfg, blocks, trees);
        let mut classes = Classes { leaders: func.vars.indices().collect(), merged: FxHashMap::default(), ranges };
        for backward in [true, false] {
            for &block in blocks {
                for id in func.phis(block) {
                    let Inst::Phi { dst, inputs } = &func[id] else { continue };
                    for &(from, value) in inputs {
                        if let Operand::Var(input) = value
                            && (cfg.rank(from) >= cfg.rank(block)) == backward
                        {
                            classes.merge(*dst, input);
                        }
                    }
                }
            }
        }

        let mut locals = Locals { types: Vec::new(), of: index_vec![None; func.vars.len()] };
        for param in &func.params {
            locals.of[classes.leader(param.var)] = Some(locals.add(func.type_of(param.var)));
        }
        let mut extents: Vec<_> = func.vars.indices().filter_map(|var| Some((classes.extent(var)?, var))).collect();
        extents.sort_unstable();
        let mut busy_until: [BinaryHeap<Reverse<(u32, u32)>>; Type::ALL.len()] = Default::default();
        for ((start, end), var) in extents {
            let (ty, is_param) = (func.type_of(var), locals.of[var].is_some());
            let busy = &mut busy_until[ty as usize];
            if !is_param {
                let is_free = busy.peek().is_some_and(|&Reverse((until, _))| until < start);
                let reused = if is_free { busy.pop().map(|Reverse((_, local))| local) } else { None };
                locals.of[var] = Some(reused.unwrap_or_else(|| locals.add(ty)));
            }
            busy.extend(locals.of[var].map(|local| Reverse((end, local))));
        }
        for var in func.vars.indices() {
            locals.of[var] = locals.of[classes.leader(var)];
        }
        locals
    }

    pub fn add(&mut self, ty: Type) -> u32 {
        self.types.push(ty);
        self.types.len() as u32 - 1
    }

    /// There is none for a variable that is never read.
    pub fn of(&self, var: Var) -> Option<u32> {
        self.of[var]
    }
}

/// Sets of variables that share a local.
struct Classes {
    leaders: IndexVec<Var, Var>,
    ranges: Groups<Var, Range>,
    /// The ranges of the leaders that took part in a merge, as a map from start to end.
    merged: FxHashMap<Var, BTreeMap<u32, u32>>,
}

impl Classes {
    fn leader(&mut self, mut var: Var) -> Var {
        while self.leaders[var] != var {
            self.leaders[var] = self.leaders[self.leaders[var]];
            var = self.leaders[var];
        }
        var
    }

    fn merge(&mut self, one: Var, other: Var) {
        let (one, other) = (self.leader(one), self.leader(other));
        if one == other {
            return;
        }
        let mut take =
            |var| (var, self.merged.remove(&var).unwrap_or_else(|| self.ranges[var].iter().copied().collect()));
        let (mut large, mut small) = (take(one), take(other));
        if large.1.len() < small.1.len() {
            (large, small) = (small, large);
        }
        let overlaps = |(&start, &end)| large.1.range(..=end).next_back().is_some_and(|(_, &last)| last >= start);
        if small.1.is_empty() || small.1.iter().any(overlaps) {
            self.merged.insert(small.0, small.1);
        } else {
            self.leaders[small.0] = large.0;
            large.1.extend(small.1);
        }
        self.merged.insert(large.0, large.1);
    }

    /// From the first time to the last that a class is live, if `var` leads one.
    fn extent(&self, var: Var) -> Option<Range> {
        match self.merged.get(&var) {
            _ if self.leaders[var] != var => None,
            Some(ranges) => Some((*ranges.first_key_value()?.0, *ranges.last_key_value()?.1)),
            None => Some((self.ranges[var].first()?.0, self.ranges[var].last()?.1)),
        }
    }
}
