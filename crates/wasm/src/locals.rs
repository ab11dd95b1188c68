//! Locals for the variables that do not stay on the operand stack.
//!
//! An engine's work at each merge grows with the number of locals, and each phi left uncoalesced is a copy. So a phi
//! shares its local with the inputs that it does not overlap, back edges first, and then one linear scan reuses the
//! locals of variables whose time is over. In a huge function, the variables that an engine would not take, or only
//! slowly, get cells in the frame instead.

use crate::limits::MAX_LOCALS;
use crate::ranges::{self, EVERYWHERE, LiveRange};
use crate::trees::Trees;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Groups};
use limpide_ir::{Block, Function, Inst, Operand, Type, Var};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// The emitter adds a few locals of its own.
const MAX_VARIABLE_LOCALS: usize = MAX_LOCALS - 100;
/// How many of the variables that count as live everywhere get a local.
const MAX_PERMANENT_LOCALS: usize = 64;

pub const CELL_BYTES: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    Local(u32),
    /// Numbers a place in the frame that has room for any scalar.
    Cell(u32),
}

pub struct Locals {
    /// The type of each local, parameters first.
    pub types: Vec<Type>,
    pub cell_count: u32,
    of: IndexVec<Var, Option<Home>>,
}

impl Locals {
    pub fn new(func: &Function, cfg: &Cfg, blocks: &[Block], trees: &Trees) -> Locals {
        let ranges = ranges::compute(func, cfg, blocks, trees);
        let mut classes = Classes {
            leaders: func.vars.indices().collect(),
            merged: FxHashMap::default(),
            ranges,
        };
        for backward in [true, false] {
            for &block in blocks {
                for id in func.phis(block) {
                    let Inst::Phi { dst, inputs } = &func[id] else {
                        continue;
                    };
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

        let mut locals = Locals {
            types: Vec::new(),
            cell_count: 0,
            of: index_vec![None; func.vars.len()],
        };
        for param in &func.params {
            locals.of[classes.leader(param.var)] =
                Some(Home::Local(locals.add(func.type_of(param.var))));
        }
        let mut extents: Vec<_> = func
            .vars
            .indices()
            .filter_map(|var| Some((classes.extent(var)?, var)))
            .collect();
        extents.sort_unstable();
        locals.move_permanent_to_cells(func, &extents, trees);
        locals.scan(func, &extents);
        for var in func.vars.indices() {
            locals.of[var] = locals.of[classes.leader(var)];
        }
        locals
    }

    /// Those that are mentioned most keep the right to a local.
    fn move_permanent_to_cells(
        &mut self,
        func: &Function,
        extents: &[(LiveRange, Var)],
        trees: &Trees,
    ) {
        let mut permanent = Vec::new();
        for &(extent, var) in extents {
            if extent == EVERYWHERE && self.of[var].is_none() {
                permanent.push(var);
            }
        }
        permanent.sort_by_key(|&var| Reverse(trees.mentions(var)));
        for &var in permanent.iter().skip(MAX_PERMANENT_LOCALS) {
            self.of[var] = Some(self.add_cell(func.type_of(var)));
        }
    }

    /// Gives a home to each class that has none yet. The extents are sorted.
    fn scan(&mut self, func: &Function, extents: &[(LiveRange, Var)]) {
        let mut busy_until: [BinaryHeap<Reverse<(u32, Home)>>; Type::ALL.len()] =
            Default::default();
        for &((start, end), var) in extents {
            let ty = func.type_of(var);
            let busy = &mut busy_until[ty as usize];
            let home = match (self.of[var], busy.peek()) {
                (Some(home), _) => home,
                (None, Some(&Reverse((until, home)))) if until < start => {
                    busy.pop();
                    home
                }
                _ if self.types.len() < MAX_VARIABLE_LOCALS => Home::Local(self.add(ty)),
                _ => self.add_cell(ty),
            };
            self.of[var] = Some(home);
            busy.push(Reverse((end, home)));
        }
    }

    /// A vector takes two.
    fn add_cell(&mut self, ty: Type) -> Home {
        let first = self.cell_count;
        self.cell_count += ty.bytes().div_ceil(CELL_BYTES);
        Home::Cell(first)
    }

    pub fn add(&mut self, ty: Type) -> u32 {
        self.types.push(ty);
        self.types.len() as u32 - 1
    }

    /// There is none for a variable that is never read.
    pub fn of(&self, var: Var) -> Option<Home> {
        self.of[var]
    }
}

/// Sets of variables that share a local.
struct Classes {
    leaders: IndexVec<Var, Var>,
    ranges: Groups<Var, LiveRange>,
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
        let one = self.leader(one);
        let other = self.leader(other);
        if one == other {
            return;
        }
        let mut take = |var| {
            (
                var,
                self.merged
                    .remove(&var)
                    .unwrap_or_else(|| self.ranges[var].iter().copied().collect()),
            )
        };
        let mut large = take(one);
        let mut small = take(other);
        if large.1.len() < small.1.len() {
            (large, small) = (small, large);
        }
        let overlaps = |(&start, &end)| {
            large
                .1
                .range(..=end)
                .next_back()
                .is_some_and(|(_, &last)| last >= start)
        };
        if small.1.is_empty() || small.1.iter().any(overlaps) {
            self.merged.insert(small.0, small.1);
        } else {
            self.leaders[small.0] = large.0;
            large.1.extend(small.1);
        }
        self.merged.insert(large.0, large.1);
    }

    /// From the first time to the last that a class is live, if `var` leads one.
    fn extent(&self, var: Var) -> Option<LiveRange> {
        match self.merged.get(&var) {
            _ if self.leaders[var] != var => None,
            Some(ranges) => Some((*ranges.first_key_value()?.0, *ranges.last_key_value()?.1)),
            None => Some((self.ranges[var].first()?.0, self.ranges[var].last()?.1)),
        }
    }
}
