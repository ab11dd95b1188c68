//! What a shuffle asks for, byte by byte.

use super::super::Ingredient;
use smallvec::SmallVec;

/// The bytes within which most instructions work.
pub const BLOCK: usize = 16;

/// What one element of a result is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// Nothing will look at it.
    Any,
    Zero,
    /// By its number among the elements of the first input, and then of the second.
    From(usize),
}

impl Pick {
    /// For an element of `size` bytes, the pick of its byte that is at `position` in the result.
    pub fn byte(self, size: usize, position: usize) -> Pick {
        match self {
            Pick::From(element) => Pick::From(element * size + (position & (size - 1))),
            other => other,
        }
    }

    pub fn source(self) -> Option<usize> {
        match self {
            Pick::From(source) => Some(source),
            Pick::Any | Pick::Zero => None,
        }
    }
}

/// What an operand of an instruction must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShuffleOperand {
    Input(Ingredient),
    Zeros,
}

#[derive(Clone)]
pub struct ByteShuffle {
    pub picks: Vec<Pick>,
    /// If only one is needed, it is the first.
    pub inputs: [Ingredient; 2],
}

impl ByteShuffle {
    pub fn new(
        length: usize,
        mut inputs: [Ingredient; 2],
        pick: impl FnMut(usize) -> Pick,
    ) -> ByteShuffle {
        let mut picks: Vec<Pick> = (0..length).map(pick).collect();
        let needs_first = picks
            .iter()
            .any(|pick| pick.source().is_some_and(|source| source < length));
        if !needs_first {
            inputs[0] = inputs[1];
        }
        if inputs[0] == inputs[1] {
            for pick in &mut picks {
                if let Pick::From(source) = pick {
                    *source %= length;
                }
            }
        }
        ByteShuffle { picks, inputs }
    }

    pub fn len(&self) -> usize {
        self.picks.len()
    }

    /// Another shuffle of the same inputs.
    pub fn with_picks(&self, pick: impl FnMut(usize) -> Pick) -> ByteShuffle {
        ByteShuffle::new(self.len(), self.inputs, pick)
    }

    /// Only the bytes for which `keeps(position, source)` holds, and `filler` in the place of the other sources.
    pub fn keeping(&self, filler: Pick, keeps: impl Fn(usize, usize) -> bool) -> ByteShuffle {
        self.with_picks(|at| match self.picks[at] {
            Pick::From(source) if !keeps(at, source) => filler,
            other => other,
        })
    }

    /// Each byte that comes from an input: its position, and its source.
    pub fn moves(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let picks = self.picks.iter().enumerate();
        picks.filter_map(|(at, pick)| Some((at, pick.source()?)))
    }

    pub fn has_zeros(&self) -> bool {
        self.picks.contains(&Pick::Zero)
    }

    pub fn has_two_inputs(&self) -> bool {
        self.moves().any(|(_, source)| source >= self.len())
    }

    /// Whether no byte leaves its group of `size`.
    pub fn stays_within(&self, size: usize) -> bool {
        let input_bit = self.len();
        self.moves()
            .all(|(at, source)| (source & !input_bit) ^ at < size)
    }

    /// The pick of an element of `size` bytes, as far as its first byte that has one tells.
    pub fn element(&self, size: usize, index: usize) -> Pick {
        let bytes = &self.picks[index * size..][..size];
        match bytes.iter().find(|&&pick| pick != Pick::Any) {
            Some(Pick::From(source)) => Pick::From(source / size),
            Some(&other) => other,
            None => Pick::Any,
        }
    }

    /// Whether it keeps elements of `size` bytes whole.
    pub fn moves_elements(&self, size: usize) -> bool {
        let is_in_step = |at: usize| self.picks[at] == self.element(size, at / size).byte(size, at);
        (0..self.len()).all(|at| self.picks[at] == Pick::Any || is_in_step(at))
    }

    /// A guess at the source of the elements at `position` in each group of `period`, for an immediate that serves
    /// them all. [`Self::fit`] checks it.
    pub fn field(&self, size: usize, period: usize, position: usize) -> Option<usize> {
        let mut indices = (position..self.len() / size).step_by(period);
        indices.find_map(|index| self.element(size, index).source())
    }

    /// The elements of `size` bytes that the bytes at these positions come from, in rising order.
    pub fn needed(&self, size: usize, positions: std::ops::Range<usize>) -> SmallVec<[usize; 8]> {
        let sources = self.picks[positions]
            .iter()
            .filter_map(|pick| pick.source());
        let mut needed: SmallVec<_> = sources.map(|source| source / size).collect();
        needed.sort_unstable();
        needed.dedup();
        needed
    }

    /// The two operands with which an instruction does this shuffle, if there are any. `pattern` tells what each of its
    /// elements of `size` bytes is, among those of its operands.
    pub fn fit(&self, size: usize, pattern: impl Fn(usize) -> Pick) -> Option<[ShuffleOperand; 2]> {
        let length = self.len();
        let mut operands = [None; 2];
        for (at, &wanted) in self.picks.iter().enumerate() {
            if wanted == Pick::Any {
                continue;
            }
            let (taken, operand) = match (wanted, pattern(at >> size.ilog2()).byte(size, at)) {
                (Pick::Zero, Pick::Zero) => continue,
                (Pick::Zero, Pick::From(taken)) => (taken, ShuffleOperand::Zeros),
                // The length is a power of two, so these differ at most in which input they belong to.
                (Pick::From(source), Pick::From(taken)) if source | length == taken | length => (
                    taken,
                    ShuffleOperand::Input(self.inputs[usize::from(source >= length)]),
                ),
                _ => return None,
            };
            if *operands[usize::from(taken >= length)].get_or_insert(operand) != operand {
                return None;
            }
        }
        let [first, second] = operands;
        Some([first.or(second)?, second.or(first)?])
    }

    /// What is left to do once each of `earlier` has been done to the same inputs, if their results hold all the bytes.
    /// A byte must be found within the group of `reach` bytes in which it is wanted.
    pub fn after(&self, earlier: &[&[Pick]], reach: usize) -> Option<Vec<Pick>> {
        let mut rest = self.picks.clone();
        for (at, source) in self.moves() {
            let group = at - at % reach;
            let mut places = earlier.iter().enumerate().flat_map(|(index, picks)| {
                let holders =
                    (group..group + reach).filter(move |&place| picks[place] == Pick::From(source));
                holders.map(move |place| index * picks.len() + place)
            });
            rest[at] = Pick::From(places.next()?);
        }
        Some(rest)
    }
}
