//! How long slots live: the function's tree of scopes, and the `enter_scope` instructions that move through it.
//!
//! Each block and each full expression is a *region*. Instructions are numbered as they are written, so a region's code
//! is an interval of numbers. Once the function is complete, the regions that got slots become its scopes, and a marker
//! goes wherever control passes from the code of one scope to that of another, by whatever kind of jump:
//!
//!     if (c) {                          ifFalse c goto L1
//!         char line[80];                builtin enter_scope.1()
//!         fill(line);           →       fill(&line)
//!     }                                 builtin enter_scope.0()
//!     next();                       L1: next()
//!
//! Linear in the blocks, and in the instructions of the blocks in which a scope begins or ends.

use crate::tree::ScopeId;
use limpide_ir::{Block, Function, Inst, InstId, Intrinsic, IntrinsicCall, Scope, Slot};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RegionKind {
    /// A block, which is this scope of the source.
    Block(ScopeId),
    /// A statement that holds no other.
    Statement,
    /// An expression in the parentheses of an `if`, a `switch` or a loop.
    Header,
}

#[derive(Clone, Copy)]
struct OpenRegion {
    kind: RegionKind,
    has_slots: bool,
    /// Regions are numbered as they are opened.
    number: u32,
    start: u32,
}

#[derive(Clone, Copy)]
struct ClosedRegion {
    number: u32,
    /// The number of the first region after those inside it.
    next_number: u32,
    start: u32,
    end: u32,
}

#[derive(Default)]
pub(super) struct Lifetimes {
    /// The first is the function's own block.
    open: Vec<OpenRegion>,
    opened: u32,
    /// Those that have slots.
    closed: Vec<ClosedRegion>,
    /// Each slot that has a lifetime, with the number of its region.
    members: Vec<(Slot, u32)>,
    /// A call that returns twice may come back into the open regions numbered below this, so they get no scope.
    first_unpinned: u32,
}

impl Lifetimes {
    pub fn restart(&mut self, function: ScopeId) {
        self.open.clear();
        self.open.push(OpenRegion {
            kind: RegionKind::Block(function),
            has_slots: false,
            number: 0,
            start: 0,
        });
        self.opened = 1;
        self.closed.clear();
        self.members.clear();
        self.first_unpinned = 1;
    }

    #[inline(always)]
    pub fn open(&mut self, kind: RegionKind, func: &Function) {
        self.open.push(OpenRegion {
            kind,
            has_slots: false,
            number: self.opened,
            start: func.inst_bound() as u32,
        });
        self.opened += 1;
    }

    #[inline(always)]
    pub fn close(&mut self, func: &Function) {
        let OpenRegion {
            has_slots,
            number,
            start,
            ..
        } = self.open.pop().expect("a region is open");
        if has_slots && number >= self.first_unpinned {
            self.closed.push(ClosedRegion {
                number,
                next_number: self.opened,
                start,
                end: func.inst_bound() as u32,
            });
        }
    }

    #[inline]
    pub fn innermost(&self) -> RegionKind {
        self.open[self.open.len() - 1].kind
    }

    pub fn innermost_has_slots(&self) -> bool {
        self.open[self.open.len() - 1].has_slots
    }

    pub fn note_returning_twice(&mut self) {
        self.first_unpinned = self.first_unpinned.max(self.opened);
    }

    /// Gives no region a scope: a nested function may jump back into any, or `-fstack-reuse=none` forbids it.
    pub fn pin_all(&mut self) {
        self.first_unpinned = u32::MAX;
    }

    /// A declared local lives as long as its block.
    pub fn add_local(&mut self, slot: Slot, scope: ScopeId) {
        self.add(slot, |kind| kind == RegionKind::Block(scope));
    }

    /// So does a compound literal, but the body of an `if` or a loop is a block even without braces.
    pub fn add_literal(&mut self, slot: Slot, scope: ScopeId) {
        let is_block = |kind| matches!(kind, RegionKind::Block(_));
        let block = self
            .open
            .iter()
            .map(|region| region.kind)
            .rfind(|&kind| is_block(kind));
        if self.innermost() == RegionKind::Statement && block != Some(RegionKind::Block(scope)) {
            self.add_temporary(slot);
        } else {
            self.add(slot, is_block);
        }
    }

    /// A temporary lives as long as its full expression.
    pub fn add_temporary(&mut self, slot: Slot) {
        self.add(slot, |kind| !matches!(kind, RegionKind::Block(_)));
    }

    fn add(&mut self, slot: Slot, is_owner: impl Fn(RegionKind) -> bool) {
        if let Some(region) = self.open.iter_mut().rfind(|region| is_owner(region.kind)) {
            region.has_slots = true;
            self.members.push((slot, region.number));
        }
    }

    /// Makes these slots, which are sorted, live as long as the function after all.
    pub fn prolong(&mut self, slots: &[Slot]) {
        self.members
            .retain(|(slot, _)| slots.binary_search(slot).is_err());
    }

    /// Gives a complete function its scopes and markers. The code from `body_end` on belongs to no region: it passes
    /// control on in whatever scope it was reached.
    #[inline]
    pub fn finish(&mut self, func: &mut Function, body_end: usize) {
        if !self.closed.is_empty() {
            let boundaries = self.build_tree(func);
            insert_markers(func, &boundaries, body_end);
        }
    }

    /// Scope `n + 1` is the `n`th region in the order of opening.
    fn build_tree(&mut self, func: &mut Function) -> Vec<Boundary> {
        self.closed.sort_unstable_by_key(|region| region.number);
        let mut boundaries = vec![Boundary {
            start: 0,
            scope: Scope::OUTERMOST,
        }];
        let mut around: Vec<(ClosedRegion, Scope)> = Vec::new();
        let innermost = |around: &[(ClosedRegion, Scope)]| {
            around.last().map_or(Scope::OUTERMOST, |&(_, scope)| scope)
        };
        for &region in &self.closed {
            while let Some((ended, _)) =
                around.pop_if(|(outer, _)| outer.next_number <= region.number)
            {
                boundaries.push(Boundary {
                    start: ended.end as usize,
                    scope: innermost(&around),
                });
            }
            let scope = func.scopes.add(innermost(&around));
            boundaries.push(Boundary {
                start: region.start as usize,
                scope,
            });
            around.push((region, scope));
        }
        while let Some((ended, _)) = around.pop() {
            boundaries.push(Boundary {
                start: ended.end as usize,
                scope: innermost(&around),
            });
        }

        for &(slot, number) in &self.members {
            if let Ok(index) = self
                .closed
                .binary_search_by_key(&number, |region| region.number)
            {
                func.slots[slot].scope = Scope::new(index + 1);
            }
        }
        boundaries
    }
}

/// The instructions from number `start` up to the next boundary lie in `scope`.
#[derive(Clone, Copy)]
struct Boundary {
    start: usize,
    scope: Scope,
}

/// Finds the scopes of instructions that are asked for in ascending order.
struct Sweep<'a> {
    boundaries: &'a [Boundary],
}

impl Sweep<'_> {
    #[inline]
    fn passes_boundary(&self, id: InstId) -> bool {
        self.boundaries
            .get(1)
            .is_some_and(|next| next.start <= id.index())
    }

    #[inline]
    fn scope_of(&mut self, id: InstId) -> Scope {
        while self.passes_boundary(id) {
            self.boundaries = &self.boundaries[1..];
        }
        self.boundaries[0].scope
    }
}

/// The scope that the edges into a block come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ArrivingScope {
    None,
    From(Scope),
    Mixed,
}

fn insert_markers(func: &mut Function, boundaries: &[Boundary], body_end: usize) {
    let mut arrivals = vec![ArrivingScope::None; func.blocks.len()];
    arrivals[func.entry().index()] = ArrivingScope::From(Scope::OUTERMOST);
    let mut sweep = Sweep { boundaries };
    for &block in &func.layout {
        let last = func.terminator(block);
        let leaving = if last.index() < body_end {
            ArrivingScope::From(sweep.scope_of(last))
        } else {
            ArrivingScope::Mixed
        };
        func[last].for_each_successor(|successor| {
            let arrival = &mut arrivals[successor.index()];
            *arrival = if *arrival == ArrivingScope::None || *arrival == leaving {
                leaving
            } else {
                ArrivingScope::Mixed
            };
        });
    }

    let mut markers = Vec::new();
    let mut sweep = Sweep { boundaries };
    for &block in &func.layout {
        let first = func.first(block).expect("a block has a terminator");
        if first.index() >= body_end {
            break;
        }
        let mut current = sweep.scope_of(first);
        if arrivals[block.index()] != ArrivingScope::From(current) {
            markers.push((first, current));
        }
        if sweep.passes_boundary(func.terminator(block)) {
            for id in func.insts(block) {
                let scope = sweep.scope_of(id);
                if scope != current {
                    markers.push((id, scope));
                    current = scope;
                }
            }
        }
    }

    for (next, scope) in markers {
        if !only_returns(func, next) {
            let marker = IntrinsicCall {
                op: Intrinsic::EnterScope(scope),
                args: Default::default(),
                dst: None,
            };
            func.insert_before(next, Inst::Intrinsic(Box::new(marker)));
        }
    }
}

/// Whether the function ends here, in whatever scope. A marker would only keep a last call from being a tail call.
fn only_returns(func: &Function, id: InstId) -> bool {
    let is_end = |id: InstId| matches!(func[id], Inst::Return(_) | Inst::Unreachable);
    let starts_with_end = |block: Block| func.first(block).is_some_and(is_end);
    is_end(id) || matches!(func[id], Inst::Jump(target) if starts_with_end(target))
}
