//! Takes a shuffle apart into simpler ones.
//!
//! | A shuffle that | Becomes |
//! |---|---|
//! | crosses blocks | Moves of large elements, before or after a shuffle within blocks |
//! | has two inputs | Shuffles of one input, before or after an instruction that joins two |
//! | moves bytes, without `pshufb` | Shuffles of words, and shifts |
//! | moves words, without `pshufb` | Moves of larger elements, before or after `pshuflw` and `pshufhw` |

use super::super::Ingredient;
use super::super::builder::{RecipeBuilder, Way};
use super::picks::{BLOCK, ByteShuffle, Pick};
use super::single::{BlockHalf, LANES, sliding, unpacking};
use crate::Type::*;
use crate::target::x86_64::instructions::Opcode::*;
use crate::{LaneOp, VectorWidth};

/// The bytes within which `pshuflw` and `pshufhw` work.
const HALF_BLOCK: usize = BLOCK / 2;
/// The most shifts whose results are joined.
const MAX_DISTANCES: usize = 3;

/// In which order a block's sources are brought to it.
#[derive(Clone, Copy)]
enum GatherOrder {
    Rising,
    OwnFirst,
}

/// The picks of the bytes of `length`, from those of elements of `size` bytes.
fn bytes_of(length: usize, size: usize, pick: impl Fn(usize) -> Pick) -> Vec<Pick> {
    (0..length)
        .map(|at| pick(at / size).byte(size, at))
        .collect()
}

impl<'a> RecipeBuilder<'a> {
    pub(super) fn in_several_steps(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        if !self.has_room_for(2) {
            return None;
        }
        let clear_last = |it: &mut Self| it.clear_last(shuffle, Self::shuffle);
        if !shuffle.stays_within(BLOCK) {
            return self.best_in_several(&[
                &|it| {
                    it.cheapest_for([BLOCK, 8, 4], |it, size| {
                        it.arrange_last(shuffle, size, BLOCK)
                    })
                },
                &|it| it.arrange_first(shuffle, 8, BLOCK),
                &|it| {
                    it.cheapest_for([GatherOrder::OwnFirst, GatherOrder::Rising], |it, order| {
                        it.gather_blocks(shuffle, order)
                    })
                },
                &|it| it.separately(shuffle, Pick::Any),
                &|it| it.join_first(shuffle),
                &clear_last,
            ]);
        }
        if shuffle.has_two_inputs() {
            return self.best_in_several(&[
                &|it| it.join_first(shuffle),
                &|it| it.separately(shuffle, Pick::Any),
                &|it| {
                    it.cheapest_for(LANES, |it, lane| {
                        it.unpack_last(shuffle, lane.bytes() as usize)
                    })
                },
                &|it| it.by_pairs_of_quarters(shuffle),
                &|it| it.by_packing(shuffle),
                &|it| it.separately(shuffle, Pick::Zero),
                &clear_last,
            ]);
        }
        // Only SSE2 needs the rest. A wider vector without `pshufb` is better split.
        if self.width != VectorWidth::V128 {
            return self.attempt(clear_last);
        }
        self.best_in_several(&[
            &|it| it.of_words(shuffle),
            &|it| it.by_distances(shuffle),
            &|it| it.by_packing(shuffle),
            &|it| it.double_bytes_first(shuffle),
            &clear_last,
            &|it| it.by_parity(shuffle),
        ])
    }

    /// One step has been tried, so two are as good as it gets.
    fn best_in_several(&mut self, ways: &[Way<'_, 'a>]) -> Option<Ingredient> {
        self.search(2, ways, |it, way| way(it))
    }

    /// Does all but the zeros in the given way, and then clears those.
    fn clear_last(
        &mut self,
        shuffle: &ByteShuffle,
        way: fn(&mut Self, &ByteShuffle) -> Option<Ingredient>,
    ) -> Option<Ingredient> {
        if !shuffle.has_zeros() {
            return None;
        }
        let open =
            shuffle.with_picks(|at| shuffle.picks[at].source().map_or(Pick::Any, Pick::From));
        let value = way(self, &open)?;
        self.clear_bytes(shuffle, value)
    }

    /// Does one or two shuffles of one step each, and then whatever is left. That must stay within groups of `reach`.
    fn starting_with(
        &mut self,
        shuffle: &ByteShuffle,
        firsts: &[&[Pick]],
        reach: usize,
    ) -> Option<Ingredient> {
        let rest = shuffle.after(firsts, reach)?;
        let mut results = Vec::new();
        for first in firsts {
            results.push(self.in_one_step(&shuffle.with_picks(|at| first[at]))?);
        }
        let inputs = [results[0], results[results.len() - 1]];
        self.shuffle(&ByteShuffle::new(shuffle.len(), inputs, |at| rest[at]))
    }

    /// Moves elements of `size` bytes into the groups of `reach` that need them, for each input apart.
    fn arrange_first(
        &mut self,
        shuffle: &ByteShuffle,
        size: usize,
        reach: usize,
    ) -> Option<Ingredient> {
        let length = shuffle.len();
        let mut firsts = Vec::new();
        for input in 0..=usize::from(shuffle.has_two_inputs()) {
            let mut elements = Vec::new();
            for start in (0..length).step_by(reach) {
                let mut needed = shuffle.needed(size, start..start + reach);
                needed.retain(|element| *element * size / length == input);
                if needed.len() > reach / size {
                    return None;
                }
                elements.extend(needed.iter().map(|&element| Pick::From(element)));
                elements.resize((start + reach) / size, Pick::Any);
            }
            firsts.push(bytes_of(length, size, |at| elements[at]));
        }
        let firsts: Vec<&[Pick]> = firsts.iter().map(Vec::as_slice).collect();
        self.starting_with(shuffle, &firsts, reach)
    }

    /// Makes each element of `size` bytes within the group of `reach` that it comes from, and then moves it.
    fn arrange_last(
        &mut self,
        shuffle: &ByteShuffle,
        size: usize,
        reach: usize,
    ) -> Option<Ingredient> {
        let length = shuffle.len();
        let mut first = vec![Pick::Any; length];
        let mut last = Vec::new();
        // How many bytes of each group of the first result are taken.
        let mut filled = vec![0; length / reach];
        for element in shuffle.picks.chunks(size) {
            let mut groups = element
                .iter()
                .filter_map(|pick| Some(pick.source()? % length / reach));
            let group = match groups.next() {
                Some(group) if groups.all(|other| other == group) => group,
                Some(_) => return None,
                None if element.contains(&Pick::Zero) => {
                    filled.iter().position(|&bytes| bytes < reach)?
                }
                None => {
                    last.push(Pick::Any);
                    continue;
                }
            };
            let mut places = (group * reach..).step_by(size).take(reach / size);
            let place = places.find(|&place| {
                place == group * reach + filled[group] || first[place..place + size] == *element
            })?;
            filled[group] = filled[group].max(place % reach + size);
            first[place..place + size].copy_from_slice(element);
            last.push(Pick::From(place / size));
        }
        let made = self.shuffle(&shuffle.with_picks(|at| first[at]))?;
        self.in_one_step(&ByteShuffle::new(length, [made; 2], |at| {
            last[at / size].byte(size, at)
        }))
    }

    /// Brings to each block all those that it needs, two at a time. This always works if `pshufb` is there.
    fn gather_blocks(&mut self, shuffle: &ByteShuffle, order: GatherOrder) -> Option<Ingredient> {
        let length = shuffle.len();
        let blocks = length / BLOCK;
        let mut needs = Vec::new();
        for block in 0..blocks {
            let mut needed = shuffle.needed(BLOCK, block * BLOCK..(block + 1) * BLOCK);
            if let GatherOrder::OwnFirst = order {
                needed.sort_by_key(|&source| (source + blocks - block) % blocks);
            }
            needs.push(needed);
        }
        let rounds = needs.iter().map(|needed| needed.len()).max()?;
        let round = |index: usize| {
            bytes_of(length, BLOCK, |block| {
                needs[block]
                    .get(index)
                    .map_or(Pick::Any, |&it| Pick::From(it))
            })
        };
        let rounds: Vec<Vec<Pick>> = (0..rounds).map(round).collect();

        let mut result = None;
        for pair in rounds.chunks(2) {
            let firsts: Vec<&[Pick]> = pair.iter().map(Vec::as_slice).collect();
            let is_brought = |at: usize, source: usize| {
                let place = at - at % BLOCK + source % BLOCK;
                firsts
                    .iter()
                    .any(|first| first[place] == Pick::From(source))
            };
            // The picks must keep their numbering, so the inputs are not put in order again.
            let mut part = shuffle.clone();
            for (at, source) in shuffle.moves() {
                if !is_brought(at, source) {
                    part.picks[at] = Pick::Zero;
                }
            }
            let part = self.starting_with(&part, &firsts, BLOCK)?;
            result = Some(self.or_with(result, part)?);
        }
        result
    }

    fn or_with(&mut self, earlier: Option<Ingredient>, part: Ingredient) -> Option<Ingredient> {
        match earlier {
            Some(earlier) => self.emit(Por, &[earlier, part]),
            None => Some(part),
        }
    }

    /// Puts each input's bytes in their places, with `filler` between them, and then joins the two.
    fn separately(&mut self, shuffle: &ByteShuffle, filler: Pick) -> Option<Ingredient> {
        let length = shuffle.len();
        if !shuffle.has_two_inputs() {
            return None;
        }
        let a = self.shuffle(&shuffle.keeping(filler, |_, source| source < length))?;
        let b = self.shuffle(&shuffle.keeping(filler, |_, source| source >= length))?;
        if filler == Pick::Zero {
            return self.emit(Por, &[a, b]);
        }
        self.in_one_step(&ByteShuffle::new(length, [a, b], |at| {
            match shuffle.picks[at] {
                Pick::Any => Pick::Any,
                Pick::Zero => Pick::From(at),
                Pick::From(source) => Pick::From(source / length * length + at),
            }
        }))
    }

    /// Gets all the bytes into one vector, by a blend, an unpacking, a `palignr` or a `shufps`.
    fn join_first(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let length = shuffle.len();
        if !shuffle.has_two_inputs() {
            return None;
        }
        let mut blend = vec![Pick::Any; length];
        for (_, source) in shuffle.moves() {
            blend[source % length] = Pick::From(source);
        }
        let mut firsts = vec![blend];
        for lane in LANES {
            let size = lane.bytes() as usize;
            for half in [BlockHalf::Low, BlockHalf::High] {
                firsts.push(bytes_of(length, size, unpacking(half, size, length / size)));
            }
        }
        for low_input in 0..2 {
            let offsets = shuffle
                .moves()
                .filter(|(_, source)| source / length == low_input);
            let distance = offsets.map(|(_, source)| source % BLOCK).min()?;
            let slid = sliding(distance, BLOCK, length);
            let in_order = |at| {
                slid(at)
                    .source()
                    .map(|source| (source + (1 - low_input) * length) % (2 * length))
            };
            firsts.push(bytes_of(length, 1, |at| {
                in_order(at).map_or(Pick::Any, Pick::From)
            }));
        }
        firsts.extend(two_quarters_of_each(shuffle, 0..BLOCK));
        let reach = if shuffle.stays_within(BLOCK) {
            BLOCK
        } else {
            length
        };
        self.search(2, &firsts, |it, first| {
            it.starting_with(shuffle, &[first], reach)
        })
    }

    /// If even elements come from one input and odd ones from the other, lines each up for an unpacking.
    fn unpack_last(&mut self, shuffle: &ByteShuffle, size: usize) -> Option<Ingredient> {
        let length = shuffle.len();
        let pattern = bytes_of(length, size, unpacking(BlockHalf::Low, size, length / size));
        let mut operands = shuffle.inputs;
        for (side, operand) in operands.iter_mut().enumerate() {
            let mut picks = vec![Pick::Any; length];
            for (at, taken) in pattern.iter().enumerate() {
                if let Some(taken) = taken.source().filter(|taken| taken / length == side) {
                    picks[taken % length] = shuffle.picks[at];
                }
            }
            let lined_up = shuffle.with_picks(|at| picks[at]);
            if lined_up.has_two_inputs() {
                return None;
            }
            *operand = self.shuffle(&lined_up)?;
        }
        self.in_one_step(&ByteShuffle::new(length, operands, |at| pattern[at]))
    }

    /// `shufps` takes two quarters from one vector and two from another. Each pair is first brought into one.
    fn by_pairs_of_quarters(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let length = shuffle.len();
        let mut operands = shuffle.inputs;
        let mut last = shuffle.picks.clone();
        for (side, operand) in operands.iter_mut().enumerate() {
            let positions = side * HALF_BLOCK..(side + 1) * HALF_BLOCK;
            let half = shuffle.keeping(Pick::Any, |at, _| positions.contains(&(at % BLOCK)));
            let mut rest = half.picks.clone();
            *operand = half.inputs[0];
            if half.has_two_inputs() {
                let first = two_quarters_of_each(&half, positions.clone())?;
                rest = half.after(&[&first], BLOCK)?;
                *operand = self.in_one_step(&half.with_picks(|at| first[at]))?;
            }
            for (at, pick) in rest.into_iter().enumerate() {
                if let Pick::From(source) = pick {
                    last[at] = Pick::From(side * length + source);
                }
            }
        }
        self.in_one_step(&ByteShuffle::new(length, operands, |at| last[at]))
    }

    /// The even or the odd bytes or words of two vectors. Packing saturates, so they are first made to fit.
    fn by_packing(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let choices = [(I16, 0), (I16, 1), (I32, 0), (I32, 1)];
        let (wide, parity, operands) = choices.into_iter().find_map(|(wide, parity)| {
            let size = wide.bytes() as usize / 2;
            let per_block = BLOCK / size;
            let pattern = |at: usize| {
                let doubled = 2 * (at % per_block);
                let operand = doubled / per_block * shuffle.len() / size;
                Pick::From(operand + at - at % per_block + doubled % per_block + parity)
            };
            Some((wide, parity, shuffle.fit(size, pattern)?))
        })?;
        let bits = wide.bits() / 2;
        let is_unsigned = wide == I16 || self.has(Packusdw);
        let mut halves = shuffle.inputs;
        for (half, operand) in halves.iter_mut().zip(operands) {
            let whole = self.shuffle_operand(operand);
            *half = match (is_unsigned, parity) {
                (true, 0) => self.with_number(LaneOp::And, wide, whole, (1 << bits) - 1)?,
                (true, _) => self.shift_by(LaneOp::UShr, wide, whole, bits)?,
                (false, 0) => {
                    let raised = self.shift_by(LaneOp::Shl, wide, whole, bits)?;
                    self.shift_by(LaneOp::SShr, wide, raised, bits)?
                }
                (false, _) => self.shift_by(LaneOp::SShr, wide, whole, bits)?,
            };
        }
        let opcode = match wide {
            I16 => Packuswb,
            _ if is_unsigned => Packusdw,
            _ => Packssdw,
        };
        self.emit(opcode, &halves)
    }

    /// One step, or one and a mask.
    fn in_one_step_and_clear(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        self.in_one_step(shuffle)
            .or_else(|| self.clear_last(shuffle, Self::in_one_step))
    }

    /// Bytes that move by the same distance go together, in one shift.
    fn by_distances(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let mut distances: Vec<usize> = shuffle
            .moves()
            .map(|(at, source)| BLOCK + source - at)
            .collect();
        distances.sort_unstable();
        distances.dedup();
        if distances.len() > MAX_DISTANCES {
            return None;
        }
        let mut result = None;
        for distance in distances {
            let group = shuffle.keeping(Pick::Zero, |at, source| BLOCK + source - at == distance);
            let part = self.in_one_step_and_clear(&group)?;
            result = Some(self.or_with(result, part)?);
        }
        result
    }

    /// Where each byte is wanted twice in a row, an unpacking makes words of them.
    fn double_bytes_first(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        if shuffle.moves_elements(2) || shuffle.has_zeros() {
            return None;
        }
        let half = shuffle.moves().next()?.1 / HALF_BLOCK;
        let doubled =
            self.in_one_step(&shuffle.with_picks(|at| Pick::From(half * HALF_BLOCK + at / 2)))?;
        let mut rest = shuffle.picks.clone();
        for (at, source) in shuffle.moves() {
            if source / HALF_BLOCK != half {
                return None;
            }
            rest[at] = Pick::From(source % HALF_BLOCK * 2 + at % 2);
        }
        let rest = ByteShuffle::new(BLOCK, [doubled; 2], |at| rest[at]);
        rest.moves_elements(2).then(|| self.shuffle(&rest))?
    }

    /// Any bytes. For each side of a word that a byte can come from and go to, the words that hold such bytes are put
    /// in place, and the bytes then shifted or masked out of them.
    fn by_parity(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        if shuffle.moves_elements(2) {
            return None;
        }
        let mut result = None;
        for (to, from) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let source_for = |at: usize| {
                shuffle.picks[at - at % 2 + to]
                    .source()
                    .filter(|source| source % 2 == from)
            };
            if (0..BLOCK).all(|at| source_for(at).is_none()) {
                continue;
            }
            let words = shuffle.with_picks(|at| {
                source_for(at).map_or(Pick::Any, |source| Pick::From(source - from + at % 2))
            });
            let words = self.shuffle(&words)?;
            let bytes = ByteShuffle::new(BLOCK, [words; 2], |at| match shuffle.picks[at] {
                Pick::Any => Pick::Any,
                _ if at % 2 == to && source_for(at).is_some() => Pick::From(at - to + from),
                _ => Pick::Zero,
            });
            let part = self.in_one_step_and_clear(&bytes)?;
            result = Some(self.or_with(result, part)?);
        }
        result
    }

    fn of_words(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        if !shuffle.moves_elements(2) || shuffle.has_zeros() {
            return None;
        }
        if shuffle.stays_within(HALF_BLOCK) {
            let in_half = |half, at: usize| {
                if at / HALF_BLOCK == half {
                    shuffle.picks[at]
                } else {
                    Pick::From(at)
                }
            };
            let low = self.in_one_step(&shuffle.with_picks(|at| in_half(0, at)))?;
            return self.in_one_step(&ByteShuffle::new(BLOCK, [low; 2], |at| in_half(1, at)));
        }
        self.cheapest(&[
            &|it| it.arrange_first(shuffle, 4, HALF_BLOCK),
            &|it| it.arrange_last(shuffle, 4, HALF_BLOCK),
            &|it| it.word_by_word(shuffle),
        ])
    }

    /// Each word that is not in its place goes through a general register.
    fn word_by_word(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let a = shuffle.inputs[0];
        let mut result = a;
        for at in 0..BLOCK / 2 {
            if let Pick::From(source) = shuffle.element(2, at)
                && source != at
            {
                let word = self.emit_imm(Pextrw, &[a], source as u8)?;
                result = self.emit_imm(Pinsrw, &[result, word], at as u8)?;
            }
        }
        Some(result)
    }
}

/// The picks of a `shufps` that collects what these positions of each block need: at most two quarters of each input.
fn two_quarters_of_each(
    shuffle: &ByteShuffle,
    positions: std::ops::Range<usize>,
) -> Option<Vec<Pick>> {
    let length = shuffle.len();
    let mut quarters = Vec::new();
    for start in (0..length).step_by(BLOCK) {
        let needed = shuffle.needed(4, start + positions.start..start + positions.end);
        for input in 0..2 {
            let mut own = needed
                .iter()
                .filter(|&&quarter| quarter * 4 / length == input);
            for _ in 0..2 {
                quarters.push(own.next().map_or(Pick::Any, |&quarter| Pick::From(quarter)));
            }
            if own.next().is_some() {
                return None;
            }
        }
    }
    Some(bytes_of(length, 4, |at| quarters[at]))
}
