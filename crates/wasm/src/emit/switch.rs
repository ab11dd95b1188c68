//! Multi-way branches: `br_table` where the cases are dense, and a binary search down to such places.

use super::Emitter;
use crate::limits::MAX_TABLE;
use crate::symbols::label_address;
use limpide_ir::{BinaryOp, Block, Cond, IndirectJump, Switch, SwitchCase, Type};
use rustc_hash::FxHashMap;

/// This many cases are tested one after another.
const MAX_CHAIN: usize = 3;
const MAX_ENTRIES_PER_CASE: usize = 10;

struct CaseSearch {
    ty: Type,
    /// The local that holds the value.
    value: u32,
    default: Block,
    /// For each target, the depth inside the construct that leads to it.
    depths: FxHashMap<Block, u32>,
}

impl Emitter<'_> {
    /// The address of a label is a number, so computed goto is a switch.
    pub(super) fn indirect_jump(&mut self, from: Block, jump: &IndirectJump) {
        let case = |&(label, target)| SwitchCase {
            low: label_address(label),
            high: label_address(label),
            target,
        };
        let mut cases: Vec<_> = jump.targets.iter().map(case).collect();
        cases.sort_by_key(|case| case.low);
        match cases.pop() {
            Some(last) => self.switch(
                from,
                &Switch {
                    ty: Type::I32,
                    value: jump.address,
                    cases,
                    default: last.target,
                    chances: Vec::new(),
                },
            ),
            None => {
                self.push(jump.address, Type::I32);
                self.body.op().unreachable();
            }
        }
    }

    pub(super) fn switch(&mut self, from: Block, switch: &Switch) {
        self.push(switch.value, switch.ty);
        let value = self.set_aside(switch.ty, 0);
        // An edge with work to do gets a block of its own, after whose end the work is done.
        let mut depths = FxHashMap::default();
        let mut detours = Vec::new();
        for to in switch
            .cases
            .iter()
            .map(|case| case.target)
            .chain([switch.default])
        {
            depths.entry(to).or_insert_with(|| {
                if self.is_bare(from, to) {
                    return self.scopes.depth
                        - self.scopes.distance(self.structure.route(from, to).label);
                }
                detours.push(to);
                self.open_block()
            });
        }
        self.search(
            &CaseSearch {
                ty: switch.ty,
                value,
                default: switch.default,
                depths,
            },
            &switch.cases,
        );
        for &to in detours.iter().rev() {
            self.close();
            self.branch(from, to);
        }
    }

    fn search(&mut self, search: &CaseSearch, cases: &[SwitchCase]) {
        let depth = self.scopes.depth;
        let distance = |to: Block| depth - search.depths[&to];
        if cases.len() <= MAX_CHAIN {
            for case in cases {
                self.test_range(search, case.low, case.high);
                self.body.op().br_if(distance(case.target));
            }
            self.body.op().br(distance(search.default));
            return;
        }
        let low = cases[0].low;
        let high = cases[cases.len() - 1].high;
        let most_entries = (MAX_ENTRIES_PER_CASE * cases.len()).min(MAX_TABLE);
        if high.abs_diff(low) >= most_entries as u64 || !self.func.settings.jump_tables {
            let (below, above) = cases.split_at(cases.len() / 2);
            self.body.get(search.value);
            self.constant(search.ty, above[0].low);
            self.relate(Cond::SLt, search.ty);
            self.open_if();
            self.search(search, below);
            self.close();
            return self.search(search, above);
        }
        let mut table = vec![distance(search.default); high.abs_diff(low) as usize + 1];
        for case in cases {
            table[case.low.abs_diff(low) as usize..=case.high.abs_diff(low) as usize]
                .fill(distance(case.target));
        }
        if search.ty == Type::I64 {
            self.test_range(search, low, high);
            self.body.op().i32_eqz().br_if(distance(search.default));
        }
        self.push_distance_from(search, low);
        if search.ty == Type::I64 {
            self.body.op().i32_wrap_i64();
        }
        self.body.op().br_table(table, distance(search.default));
    }

    fn test_range(&mut self, search: &CaseSearch, low: i64, high: i64) {
        let (origin, cond) = if low == high {
            (0, Cond::Eq)
        } else {
            (low, Cond::ULe)
        };
        self.push_distance_from(search, origin);
        self.constant(search.ty, high.wrapping_sub(origin));
        self.relate(cond, search.ty);
    }

    fn push_distance_from(&mut self, search: &CaseSearch, origin: i64) {
        self.body.get(search.value);
        if origin != 0 {
            self.constant(search.ty, origin);
            self.apply(BinaryOp::Sub, search.ty);
        }
    }
}
