//! Sets of characters, and the classes of characters that no pattern tells apart. Automata move on classes.

use crate::limits::{DFA_WORK, Limit};
use rustc_hash::FxHashMap;
use std::fmt::{self, Write};

const END: u32 = char::MAX as u32 + 1;

/// Sorted half-open ranges that do not touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CharSet(Vec<(u32, u32)>);

impl CharSet {
    fn merged(mut ranges: Vec<(u32, u32)>) -> CharSet {
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        CharSet(ranges)
    }

    pub(super) fn of(ranges: &[(char, char)]) -> CharSet {
        CharSet::merged(
            ranges
                .iter()
                .map(|&(low, high)| (low as u32, high as u32 + 1))
                .collect(),
        )
    }

    pub(super) fn single(character: char) -> CharSet {
        CharSet::of(&[(character, character)])
    }

    /// With the other case of each ASCII letter.
    pub(super) fn in_either_case(&self) -> CharSet {
        let has = |letter: u8| {
            self.0
                .iter()
                .any(|range| (range.0..range.1).contains(&letter.into()))
        };
        let mut ranges = self.0.clone();
        for small in b'a'..=b'z' {
            let cases = [small, small.to_ascii_uppercase()];
            if cases.into_iter().any(has) {
                ranges.extend(cases.map(|letter| (u32::from(letter), u32::from(letter) + 1)));
            }
        }
        CharSet::merged(ranges)
    }

    pub(super) fn matching(test: fn(char) -> bool) -> CharSet {
        CharSet::merged(
            ('\0'..=char::MAX)
                .filter(|&it| test(it))
                .map(|it| (it as u32, it as u32 + 1))
                .collect(),
        )
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a CharSet>) -> CharSet {
        CharSet::merged(
            sets.into_iter()
                .flat_map(|set| set.0.iter().copied())
                .collect(),
        )
    }

    pub(super) fn complement(&self) -> CharSet {
        let starts = [0].into_iter().chain(self.0.iter().map(|range| range.1));
        CharSet(
            starts
                .zip(self.0.iter().map(|range| range.0).chain([END]))
                .filter(|it| it.0 < it.1)
                .collect(),
        )
    }

    pub(super) fn only(&self) -> Option<char> {
        if let [(low, high)] = self.0[..] {
            char::from_u32(low).filter(|_| high == low + 1)
        } else {
            None
        }
    }

    /// A member, and one that is easy to read if there is any.
    pub(super) fn example(&self) -> Option<char> {
        let preferred = [
            ('a', 'z'),
            ('0', '9'),
            ('!', '~'),
            ('\0', '\u{d7ff}'),
            ('\u{e000}', char::MAX),
        ];
        preferred.into_iter().find_map(|(low, high)| {
            let range = self
                .0
                .iter()
                .find(|range| range.1 > low as u32 && range.0 <= high as u32)?;
            char::from_u32(range.0.max(low as u32))
        })
    }
}

/// As in a pattern; of many ranges, only the first few.
impl fmt::Display for CharSet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const MOST_RANGES: usize = 12;
        let shown = |code: u32, special: &str| match char::from_u32(code) {
            Some(it) if special.contains(it) => format!("\\{it}"),
            Some(it @ ('\\' | '"' | '\'')) => it.to_string(),
            Some(it) => it.escape_debug().to_string(),
            None => format!("\\u{{{code:x}}}"),
        };
        if let Some(only) = self.only().filter(|&it| it != ' ') {
            return out.write_str(&shown(only as u32, "ε"));
        }
        let is_negated = self.0.last().is_some_and(|range| range.1 == END);
        let ranges = if is_negated {
            self.complement().0
        } else {
            self.0.clone()
        };
        out.write_str(if is_negated { "[^" } else { "[" })?;
        for &(low, high) in ranges.iter().take(MOST_RANGES) {
            out.write_str(&shown(low, "\\]^-"))?;
            if high - low > 1 {
                write!(
                    out,
                    "{}{}",
                    if high - low > 2 { "-" } else { "" },
                    shown(high - 1, "\\]^-")
                )?;
            }
        }
        if ranges.len() > MOST_RANGES {
            out.write_str("…]")
        } else {
            out.write_char(']')
        }
    }
}

#[derive(Clone)]
pub struct Alphabet {
    /// Disjoint. A character that no pattern mentions is in none.
    pub classes: Vec<CharSet>,
    /// The first character of each interval, and its class.
    intervals: Vec<(u32, Option<usize>)>,
}

impl Alphabet {
    /// Also returns the classes that make up each of the sets.
    pub(super) fn new(sets: &[CharSet]) -> Result<(Alphabet, Vec<Vec<usize>>), Limit> {
        let mut bounds: Vec<_> = sets
            .iter()
            .flat_map(|set| &set.0)
            .flat_map(|it| [it.0, it.1])
            .chain([0])
            .collect();
        bounds.sort_unstable();
        bounds.dedup();
        let mut owners = vec![Vec::new(); bounds.len()];
        let mut budget = DFA_WORK.budget();
        for (number, set) in sets.iter().enumerate() {
            for range in &set.0 {
                let [low, high] =
                    [range.0, range.1].map(|code| bounds.partition_point(|&bound| bound < code));
                budget.spend(high - low)?;
                for owners in owners[low..high].iter_mut() {
                    owners.push(number);
                }
            }
        }
        let mut alphabet = Alphabet {
            classes: Vec::new(),
            intervals: Vec::new(),
        };
        let mut numbers = FxHashMap::default();
        let mut parts = vec![Vec::new(); sets.len()];
        for (index, owners) in owners.iter().enumerate() {
            let class = (!owners.is_empty()).then(|| {
                let class = *numbers.entry(owners).or_insert_with(|| {
                    for &owner in owners.iter() {
                        parts[owner].push(alphabet.classes.len());
                    }
                    alphabet.classes.push(CharSet::default());
                    alphabet.classes.len() - 1
                });
                alphabet.classes[class]
                    .0
                    .push((bounds[index], bounds[index + 1]));
                class
            });
            alphabet.intervals.push((bounds[index], class));
        }
        Ok((alphabet, parts))
    }

    pub fn class_of(&self, character: char) -> Option<usize> {
        self.intervals[self
            .intervals
            .partition_point(|interval| interval.0 <= character as u32)
            - 1]
        .1
    }
}
