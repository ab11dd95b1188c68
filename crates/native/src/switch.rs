//! Turns a switch into comparisons, bit tests and jump tables.
//!
//! One sweep groups neighbouring cases that are dense enough, and a binary search picks among the groups. The plan is
//! a list of steps that run in order, so a back end only spells each one. Linear in the cases.

use crate::settings::allows_jump_tables;
use limpide_ir::{Block, Settings, Switch, SwitchCase};
use std::ops::Range;

/// Bounds are signed numbers of the switch's type. A step that does not jump goes on to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// Jumps ahead to the `Label` of this number if the value is less than `bound`.
    IfLess {
        bound: i64,
        label: u32,
    },
    Label(u32),
    IfInRange {
        low: i64,
        high: i64,
        target: Block,
    },
    /// Jumps if the value is in range, and bit `value - low` of the mask is set.
    IfInSet {
        low: i64,
        high: i64,
        mask: u64,
        target: Block,
    },
    /// If the value is in range, jumps through these entries of [`Plan::tables`]; if not, goes to the default.
    Table {
        low: i64,
        high: i64,
        entries: Range<usize>,
    },
    Default,
}

/// Reused from switch to switch.
#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub tables: Vec<Block>,
    pub label_count: u32,
    groups: Vec<Range<usize>>,
}

const MIN_TABLE_CASES: usize = 5;
const MIN_SET_CASES: usize = 3;
const MAX_ENTRIES_PER_CASE: u64 = 10;
/// So few groups are tried one after the other.
const MAX_CHAIN: usize = 3;

fn span(cases: &[SwitchCase]) -> u64 {
    cases[cases.len() - 1].high.abs_diff(cases[0].low)
}

/// Whether one or two bit tests can tell the cases apart.
fn is_small_set(cases: &[SwitchCase]) -> bool {
    let mut others = cases
        .iter()
        .map(|case| case.target)
        .filter(|&target| target != cases[0].target);
    cases.len() >= MIN_SET_CASES
        && span(cases) < 64
        && others.next().is_none_or(|other| others.all(|t| t == other))
}

/// How many of the first cases belong together.
fn group_length(cases: &[SwitchCase]) -> usize {
    let is_dense = |count: usize| {
        span(&cases[..count]) < count.max(MIN_TABLE_CASES) as u64 * MAX_ENTRIES_PER_CASE
    };
    let all = cases.len();
    let count = if is_dense(all) {
        all
    } else {
        (1..=all).take_while(|&count| is_dense(count)).count()
    };
    if count >= MIN_TABLE_CASES || count > 0 && is_small_set(&cases[..count]) {
        count
    } else {
        1
    }
}

/// The same, where no table may be made.
fn set_length(cases: &[SwitchCase]) -> usize {
    let count = (1..=cases.len())
        .take_while(|&count| span(&cases[..count]) < 64)
        .count();
    if is_small_set(&cases[..count.max(1)]) {
        count
    } else {
        1
    }
}

impl Plan {
    pub fn make(&mut self, switch: &Switch, settings: &Settings) {
        let length_of = if allows_jump_tables(settings) {
            group_length
        } else {
            set_length
        };
        self.steps.clear();
        self.tables.clear();
        self.groups.clear();
        self.label_count = 0;
        let mut start = 0;
        while start < switch.cases.len() {
            let end = start + length_of(&switch.cases[start..]);
            self.groups.push(start..end);
            start = end;
        }
        self.search(switch, 0..self.groups.len());
    }

    fn search(&mut self, switch: &Switch, groups: Range<usize>) {
        let needs_table =
            |group: &Range<usize>| group.len() > 1 && !is_small_set(&switch.cases[group.clone()]);
        // A table settles the matter either way, so it must be the last of a chain.
        let is_chain = groups.len() <= MAX_CHAIN
            && self.groups[groups.clone()]
                .iter()
                .filter(|g| needs_table(g))
                .count()
                < 2;
        if is_chain {
            let mut table = None;
            for group in groups {
                let group = self.groups[group].clone();
                if needs_table(&group) {
                    table = Some(group)
                } else {
                    self.test(&switch.cases[group])
                }
            }
            return match table {
                Some(group) => self.table(&switch.cases[group], switch.default),
                None => self.steps.push(Step::Default),
            };
        }
        let middle = groups.start.midpoint(groups.end);
        let label = self.label_count;
        self.label_count += 1;
        self.steps.push(Step::IfLess {
            bound: switch.cases[self.groups[middle].start].low,
            label,
        });
        self.search(switch, middle..groups.end);
        self.steps.push(Step::Label(label));
        self.search(switch, groups.start..middle);
    }

    fn test(&mut self, cases: &[SwitchCase]) {
        if let [SwitchCase { low, high, target }] = *cases {
            return self.steps.push(Step::IfInRange { low, high, target });
        }
        let high = cases[cases.len() - 1].high;
        // Counting from zero saves the subtraction.
        let low = if cases[0].low >= 0 && high < 64 {
            0
        } else {
            cases[0].low
        };
        let other = cases
            .iter()
            .map(|case| case.target)
            .find(|&target| target != cases[0].target);
        for target in std::iter::once(cases[0].target).chain(other) {
            let values = cases
                .iter()
                .filter(|case| case.target == target)
                .flat_map(|case| case.low..=case.high);
            let mask = values.fold(0, |mask, value| mask | 1 << (value - low));
            self.steps.push(Step::IfInSet {
                low,
                high,
                mask,
                target,
            });
        }
    }

    fn table(&mut self, cases: &[SwitchCase], default: Block) {
        let low = if (0..4).contains(&cases[0].low) {
            0
        } else {
            cases[0].low
        };
        let start = self.tables.len();
        for case in cases {
            self.tables
                .resize(start + (case.low - low) as usize, default);
            self.tables
                .resize(start + (case.high - low) as usize + 1, case.target);
        }
        self.steps.push(Step::Table {
            low,
            high: cases[cases.len() - 1].high,
            entries: start..self.tables.len(),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use limpide_ir::{Operand, Type};

    fn follow(plan: &Plan, value: i64, default: Block) -> Block {
        let mut steps = plan.steps.iter();
        loop {
            match *steps.next().expect("a plan ends in a jump") {
                Step::IfLess { bound, label } if value < bound => {
                    drop(steps.find(|s| **s == Step::Label(label)))
                }
                Step::IfInRange { low, high, target } if (low..=high).contains(&value) => {
                    return target;
                }
                Step::IfInSet {
                    low,
                    high,
                    mask,
                    target,
                } if (low..=high).contains(&value) && mask >> (value - low) & 1 == 1 => {
                    return target;
                }
                Step::Table {
                    low,
                    high,
                    ref entries,
                } if (low..=high).contains(&value) => {
                    return plan.tables[entries.clone()][(value - low) as usize];
                }
                Step::Table { .. } | Step::Default => return default,
                _ => {}
            }
        }
    }

    #[test]
    fn random_plans_reach_the_right_target() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut plan = Plan::default();
        for _ in 0..500 {
            let mut next = random.choice([i64::MIN, -40, 0, i64::MAX - 3000]).unwrap();
            let targets = random.usize(1..6);
            let mut cases = Vec::new();
            for _ in 0..random.usize(0..40) {
                let gap = random.choice([1, 1, 3, 20, 500]).unwrap();
                let Some(low) = next
                    .checked_add(random.i64(0..gap))
                    .filter(|&low| low < i64::MAX - 100)
                else {
                    break;
                };
                let high = low + random.choice([0, 0, 0, 0, 2, 70]).unwrap();
                cases.push(SwitchCase {
                    low,
                    high,
                    target: Block::new(random.usize(1..=targets)),
                });
                next = high + 1;
            }
            let switch = Switch {
                ty: Type::I64,
                value: Operand::Undefined,
                cases,
                default: Block::new(0),
            };
            let settings = Settings {
                jump_tables: random.bool(),
                ..Settings::default()
            };
            plan.make(&switch, &settings);
            assert!(settings.jump_tables || plan.tables.is_empty());
            let near = switch
                .cases
                .iter()
                .flat_map(|c| [c.low.wrapping_sub(1), c.low, c.high, c.high + 1]);
            for value in near.chain([0, i64::MAX]) {
                assert_eq!(
                    follow(&plan, value, switch.default),
                    switch.target_of(value),
                    "{value} in {switch:?}"
                );
            }
        }
    }
}
