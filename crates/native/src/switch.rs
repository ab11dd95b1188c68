//! Turns a switch into comparisons, bit tests and jump tables.
//!
//! One sweep gathers neighbouring cases into *clusters* that are dense enough, and a binary search
//! picks among the clusters. A few clusters are simply tried in order.
//!
//! ```text
//! case 1, 2, 3, 4, 5: A to E          if x is 200, 202 or 206 (one bit test) goto F
//! case 200, 202, 206: F         →     if x == 900 goto G
//! case 900: G                         if x is in 0..=5 goto table[x], else goto default
//! ```
//!
//! The plan is a list of steps that run in order, so a back end only spells each one. The time is
//! linear in the cases. With a profile, the search halves the chances, and the likelier clusters are tried first.

use crate::settings::allows_jump_tables;
use limpide_ir::{Block, Settings, Switch, SwitchCase};
use std::ops::Range;

/// Bounds are signed numbers of the switch's type. A step that does not jump goes on to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SwitchStep {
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
    /// If the value is in range, jumps through these entries of [`SwitchPlan::tables`]; if not,
    /// goes to the default.
    Table {
        low: i64,
        high: i64,
        entries: Range<usize>,
    },
    Default,
}

/// Reused from switch to switch.
#[derive(Default)]
pub struct SwitchPlan {
    pub steps: Vec<SwitchStep>,
    pub tables: Vec<Block>,
    pub label_count: u32,
    clusters: Vec<Range<usize>>,
}

const MIN_TABLE_CASES: usize = 5;
const MIN_SET_CASES: usize = 3;
const MAX_ENTRIES_PER_CASE: u64 = 10;
/// So few clusters are tried one after the other.
const MAX_CHAIN: usize = 3;
/// A bit test has one bit of a word for each value.
const MASK_BITS: u64 = 64;
/// A table whose first case is below this starts at zero instead, which saves a subtraction.
const MAX_TABLE_PADDING: i64 = 4;
/// A table may be padded to hold every value of a byte.
const MAX_COMPLETED_BITS: u32 = 8;

/// How far the highest of some sorted cases is from the lowest.
fn span(cases: &[SwitchCase]) -> u64 {
    cases[cases.len() - 1].high.abs_diff(cases[0].low)
}

/// Whether one or two bit tests can tell the cases apart.
fn is_small_set(cases: &[SwitchCase]) -> bool {
    if cases.len() < MIN_SET_CASES || span(cases) >= MASK_BITS {
        return false;
    }
    let second = second_target(cases);
    cases
        .iter()
        .all(|case| case.target == cases[0].target || Some(case.target) == second)
}

/// The first target that is not that of the first case.
fn second_target(cases: &[SwitchCase]) -> Option<Block> {
    let mut targets = cases.iter().map(|case| case.target);
    targets.find(|&target| target != cases[0].target)
}

fn needs_table(cluster: &[SwitchCase]) -> bool {
    cluster.len() > 1 && !is_small_set(cluster)
}

/// How many of the first cases belong together.
fn cluster_length(cases: &[SwitchCase]) -> usize {
    let is_dense = |count: usize| {
        span(&cases[..count]) < count.max(MIN_TABLE_CASES) as u64 * MAX_ENTRIES_PER_CASE
    };
    let all = cases.len();
    let count = if is_dense(all) {
        all
    } else {
        (1..=all).take_while(|&count| is_dense(count)).count()
    };
    if count >= MIN_TABLE_CASES || is_small_set(&cases[..count]) {
        count
    } else {
        1
    }
}

/// The same, where no table may be made.
fn set_length(cases: &[SwitchCase]) -> usize {
    let count = (1..=cases.len())
        .take_while(|&count| span(&cases[..count]) < MASK_BITS)
        .count();
    if is_small_set(&cases[..count]) {
        count
    } else {
        1
    }
}

impl SwitchPlan {
    pub fn make(&mut self, switch: &Switch, settings: &Settings) {
        let length_of = if allows_jump_tables(settings) {
            cluster_length
        } else {
            set_length
        };
        self.steps.clear();
        self.tables.clear();
        self.clusters.clear();
        self.label_count = 0;
        let mut start = 0;
        while start < switch.cases.len() {
            let end = start + length_of(&switch.cases[start..]);
            self.clusters.push(start..end);
            start = end;
        }
        self.search(switch, 0..self.clusters.len());
    }

    /// If one table holds most of the numbers of so many bits, gives it all. No test of the range is then needed.
    pub fn complete_table(&mut self, bits: u32, default: Block) {
        if bits <= MAX_COMPLETED_BITS
            && let [
                SwitchStep::Table {
                    low: 0,
                    high,
                    entries,
                },
            ] = &mut self.steps[..]
            && (1 << bits >> 1..1 << bits).contains(high)
        {
            *high = (1 << bits) - 1;
            *entries = 0..1 << bits;
            self.tables.resize(1 << bits, default);
        }
    }

    /// Adds the steps that choose among these clusters.
    fn search(&mut self, switch: &Switch, clusters: Range<usize>) {
        if self.fits_chain(switch, &self.clusters[clusters.clone()]) {
            self.chain(switch, clusters);
            return;
        }
        let middle = self.middle(switch, clusters.clone());
        let bound = switch.cases[self.clusters[middle].start].low;
        let label = self.label_count;
        self.label_count += 1;
        self.steps.push(SwitchStep::IfLess { bound, label });
        self.search(switch, middle..clusters.end);
        self.steps.push(SwitchStep::Label(label));
        self.search(switch, clusters.start..middle);
    }

    /// Where to cut two or more clusters.
    fn middle(&self, switch: &Switch, clusters: Range<usize>) -> usize {
        if switch.chances.is_empty() {
            return clusters.start.midpoint(clusters.end);
        }
        let total: u64 = clusters
            .clone()
            .map(|index| self.weight(switch, index))
            .sum();
        let mut below = self.weight(switch, clusters.start);
        let mut middle = clusters.start + 1;
        // A cluster goes to the side that its own middle is on.
        while middle + 1 < clusters.end && 2 * below + self.weight(switch, middle) < total {
            below += self.weight(switch, middle);
            middle += 1;
        }
        middle
    }

    /// A cluster that was never taken still weighs a little, so that the search among such is balanced.
    fn weight(&self, switch: &Switch, cluster: usize) -> u64 {
        let chances = &switch.chances[self.clusters[cluster].clone()];
        1 + chances.iter().map(|it| it.billionths()).sum::<u64>()
    }

    /// A table never goes on to the next step. So a chain can have only one, at its end.
    fn fits_chain(&self, switch: &Switch, clusters: &[Range<usize>]) -> bool {
        let tables = clusters
            .iter()
            .filter(|&cluster| needs_table(&switch.cases[cluster.clone()]));
        clusters.len() <= MAX_CHAIN && tables.count() <= 1
    }

    /// Tries the clusters one after the other.
    fn chain(&mut self, switch: &Switch, clusters: Range<usize>) {
        let mut order: [usize; MAX_CHAIN] = std::array::from_fn(|offset| clusters.start + offset);
        let order = &mut order[..clusters.len()];
        if !switch.chances.is_empty() {
            order.sort_by_key(|&index| std::cmp::Reverse(self.weight(switch, index)));
        }
        let mut table = None;
        for &index in &*order {
            let cases = &switch.cases[self.clusters[index].clone()];
            if needs_table(cases) {
                table = Some(cases);
            } else if let [SwitchCase { low, high, target }] = *cases {
                self.steps.push(SwitchStep::IfInRange { low, high, target });
            } else {
                self.bit_test(cases, cases[0].target);
                if let Some(target) = second_target(cases) {
                    self.bit_test(cases, target);
                }
            }
        }
        match table {
            Some(cases) => self.table(cases, switch.default),
            None => self.steps.push(SwitchStep::Default),
        }
    }

    /// Tests for those of the cases that go to `target`.
    fn bit_test(&mut self, cases: &[SwitchCase], target: Block) {
        let high = cases[cases.len() - 1].high;
        // Counting from zero saves the subtraction.
        let fits_from_zero = cases[0].low >= 0 && high < MASK_BITS as i64;
        let low = if fits_from_zero { 0 } else { cases[0].low };
        let mut mask = 0;
        for case in cases.iter().filter(|case| case.target == target) {
            for value in case.low..=case.high {
                mask |= 1 << (value - low);
            }
        }
        self.steps.push(SwitchStep::IfInSet {
            low,
            high,
            mask,
            target,
        });
    }

    fn table(&mut self, cases: &[SwitchCase], default: Block) {
        let low = if (0..MAX_TABLE_PADDING).contains(&cases[0].low) {
            0
        } else {
            cases[0].low
        };
        let start = self.tables.len();
        for case in cases {
            let first = start + (case.low - low) as usize;
            let last = start + (case.high - low) as usize;
            // The gap before the case, and then the case itself.
            self.tables.resize(first, default);
            self.tables.resize(last + 1, case.target);
        }
        self.steps.push(SwitchStep::Table {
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

    /// Runs a plan.
    fn follow(plan: &SwitchPlan, value: i64, default: Block) -> Block {
        let mut steps = plan.steps.iter();
        loop {
            match *steps.next().expect("a plan ends in a jump") {
                SwitchStep::IfLess { bound, label } if value < bound => {
                    steps
                        .find(|step| **step == SwitchStep::Label(label))
                        .expect("the label lies ahead");
                }
                SwitchStep::IfInRange { low, high, target } if (low..=high).contains(&value) => {
                    return target;
                }
                SwitchStep::IfInSet {
                    low,
                    high,
                    mask,
                    target,
                } if (low..=high).contains(&value) && mask >> (value - low) & 1 == 1 => {
                    return target;
                }
                SwitchStep::Table {
                    low,
                    high,
                    ref entries,
                } if (low..=high).contains(&value) => {
                    return plan.tables[entries.clone()][(value - low) as usize];
                }
                SwitchStep::Table { .. } | SwitchStep::Default => return default,
                _ => {}
            }
        }
    }

    #[test]
    fn random_plans_reach_the_right_target() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut plan = SwitchPlan::default();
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
            let measured = if random.bool() { cases.len() + 1 } else { 0 };
            let chances = (0..measured)
                .map(|_| limpide_ir::Probability::of(random.u64(..3), 1 << random.u32(..30)))
                .collect();
            let switch = Switch {
                ty: Type::I64,
                value: Operand::Undefined,
                chances,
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
