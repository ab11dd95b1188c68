//! The shuffles that take one instruction. Each is described by its pattern: which element of its operands each element
//! of its result is. They are tried from the cheapest on.

use super::super::Ingredient;
use super::super::builder::{RecipeBuilder, by_size, integer_of_size};
use super::super::convert::zero_extension;
use super::picks::{BLOCK, ByteShuffle, Pick, ShuffleOperand};
use crate::Type::{self, *};
use crate::VectorWidth::{V128, V256, V512};
use crate::target::x86_64::instructions::Opcode::{self, *};
use crate::target::x86_64::instructions::{Instruction, OperandClass};

pub(super) const LANES: [Type; 4] = [I64, I32, I16, I8];

/// What `pshufb` takes for a byte that is to be zero.
const CLEARED: u64 = 0x80;

/// The half of each block that an unpacking instruction interleaves.
#[derive(Clone, Copy)]
pub(super) enum BlockHalf {
    Low = 0,
    High = 1,
}

/// The pattern of the unpacking instructions, for `count` elements of `size` bytes.
pub(super) fn unpacking(half: BlockHalf, size: usize, count: usize) -> impl Fn(usize) -> Pick {
    let per_block = BLOCK / size;
    move |at| {
        let start = at - at % per_block + half as usize * per_block / 2;
        Pick::From(at % 2 * count + start + at % per_block / 2)
    }
}

/// The pattern of `palignr` and `valign`: each group goes on into that of the first operand, and slides down.
pub(super) fn sliding(distance: usize, group: usize, count: usize) -> impl Fn(usize) -> Pick {
    move |at| match at % group + distance < group {
        true => Pick::From(count + at + distance),
        false => Pick::From(at + distance - group),
    }
}

/// Packs numbers into an immediate, the first lowest.
fn immediate(bits: usize, fields: impl IntoIterator<Item = usize>) -> u8 {
    let fields = fields.into_iter().enumerate();
    fields
        .map(|(index, field)| field << (bits * index))
        .sum::<usize>() as u8
}

/// Which of four neighbours each of four elements is, starting at `first` in each group of `period`.
fn four_fields(shuffle: &ByteShuffle, size: usize, period: usize, first: usize) -> [usize; 4] {
    std::array::from_fn(|at| shuffle.field(size, period, first + at).unwrap_or(at) % 4)
}

impl RecipeBuilder<'_> {
    /// It may also take no instruction, or one more that sets a mask register.
    pub(super) fn in_one_step(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        if let Some([operand, _]) = shuffle.fit(1, Pick::From) {
            return Some(self.shuffle_operand(operand));
        }
        if shuffle.moves().next().is_none() {
            return Some(shuffle.inputs[0]);
        }
        if !shuffle.has_two_inputs()
            && let Some(known) = self.known(shuffle.inputs[0])
        {
            let byte = |at: usize| {
                shuffle.picks[at]
                    .source()
                    .map_or(0, |source| known[source].into())
            };
            return Some(self.constant_lanes(I8, byte));
        }
        if !self.has_room_for(1) {
            return None;
        }
        let within_blocks = shuffle
            .stays_within(BLOCK)
            .then(|| self.within_blocks(shuffle));
        within_blocks
            .flatten()
            .or_else(|| self.spreading(shuffle))
            .or_else(|| self.across_blocks(shuffle))
            .or_else(|| self.by_indices(shuffle))
            .or_else(|| self.by_variable_blend(shuffle))
    }

    pub(super) fn shuffle_operand(&mut self, operand: ShuffleOperand) -> Ingredient {
        match operand {
            ShuffleOperand::Input(input) => input,
            ShuffleOperand::Zeros => self.zeros(),
        }
    }

    /// Emits an instruction if its pattern fits.
    fn if_fits(
        &mut self,
        shuffle: &ByteShuffle,
        instruction: Instruction,
        size: usize,
        pattern: impl Fn(usize) -> Pick,
    ) -> Option<Ingredient> {
        self.in_best_domain(instruction)?;
        let operands = shuffle
            .fit(size, pattern)?
            .map(|operand| self.shuffle_operand(operand));
        let forms = instruction.row().operands().iter();
        let count = forms
            .filter(|form| form.class == OperandClass::Vector && form.is_read())
            .count();
        self.typed_step(instruction, &operands[..count], Some(self.width.ty()))
    }

    fn if_opcode_fits(
        &mut self,
        shuffle: &ByteShuffle,
        opcode: Opcode,
        imm: u8,
        size: usize,
        pattern: impl Fn(usize) -> Pick,
    ) -> Option<Ingredient> {
        self.if_fits(shuffle, opcode.at(self.width).imm(imm), size, pattern)
    }

    fn within_blocks(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        self.keeping_low_part(shuffle)
            .or_else(|| self.permuting_quarters(shuffle))
            .or_else(|| self.blending(shuffle))
            .or_else(|| self.shifting(shuffle))
            .or_else(|| self.extending(shuffle))
            .or_else(|| self.unpacking(shuffle))
            .or_else(|| self.permuting_words(shuffle))
            .or_else(|| self.taking_from_each(shuffle))
            .or_else(|| self.aligning(shuffle))
            .or_else(|| self.inserting(shuffle))
            .or_else(|| self.clearing(shuffle))
    }

    /// A narrower move clears the rest of its destination.
    fn keeping_low_part(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let moves = [
            (8, Movq.at(V128)),
            (16, Movdqu.at(V128)),
            (32, Movdqu.at(V256)),
        ];
        moves.into_iter().find_map(|(size, instruction)| {
            let pattern = |at| if at == 0 { Pick::From(0) } else { Pick::Zero };
            self.if_fits(shuffle, instruction, size, pattern)
        })
    }

    fn permuting_quarters(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let fields = four_fields(shuffle, 4, 4, 0);
        let pattern = |at| Pick::From(at - at % 4 + fields[at % 4]);
        self.if_opcode_fits(shuffle, Pshufd, immediate(2, fields), 4, pattern)
    }

    /// `pshuflw` or `pshufhw`
    fn permuting_words(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        [(Pshuflw, 0), (Pshufhw, 4)]
            .into_iter()
            .find_map(|(opcode, first)| {
                let fields = four_fields(shuffle, 2, 8, first);
                let pattern = |at: usize| match at & 4 == first {
                    true => Pick::From(at - at % 4 + fields[at % 4]),
                    false => Pick::From(at),
                };
                self.if_opcode_fits(shuffle, opcode, immediate(2, fields), 2, pattern)
            })
    }

    /// The blends by an immediate.
    fn blending(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        if !shuffle.has_two_inputs() {
            return None;
        }
        [(Vpblendd, 4), (Pblendw, 2)]
            .into_iter()
            .find_map(|(opcode, size)| {
                let count = shuffle.len() / size;
                let sides: [usize; 8] =
                    std::array::from_fn(|at| shuffle.field(size, 8, at).unwrap_or(0) / count);
                let pattern = |at: usize| Pick::From(sides[at % 8] * count + at);
                self.if_opcode_fits(shuffle, opcode, immediate(1, sides), size, pattern)
            })
    }

    /// Shifts and rotations of lanes or of blocks, by whole bytes.
    fn shifting(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let (at, source) = shuffle.moves().next()?;
        let source = source % shuffle.len();
        let distance = at.abs_diff(source);
        let shifts = [
            (2, [PsllwImm, PsrlwImm]),
            (4, [PslldImm, PsrldImm]),
            (8, [PsllqImm, PsrlqImm]),
            (BLOCK, [PslldqImm, PsrldqImm]),
        ];
        let goes_down = source > at;
        let shifted = shifts.into_iter().find_map(|(group, opcodes)| {
            let pattern = |at: usize| match goes_down {
                true if at % group + distance < group => Pick::From(at + distance),
                false if at % group >= distance => Pick::From(at - distance),
                _ => Pick::Zero,
            };
            let count = if group == BLOCK {
                distance
            } else {
                8 * distance
            };
            self.if_opcode_fits(
                shuffle,
                opcodes[usize::from(goes_down)],
                count as u8,
                1,
                pattern,
            )
        });
        shifted.or_else(|| {
            [(4, VproldImm), (8, VprolqImm)]
                .into_iter()
                .find_map(|(group, opcode)| {
                    let bytes = (at + BLOCK - source % group) % group;
                    let pattern =
                        |at: usize| Pick::From(at - at % group + (at + group - bytes) % group);
                    self.if_opcode_fits(shuffle, opcode, 8 * bytes as u8, 1, pattern)
                })
        })
    }

    /// `pmovzx`
    fn extending(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        if !shuffle.has_zeros() {
            return None;
        }
        let extensions = [
            (I8, I16),
            (I16, I32),
            (I32, I64),
            (I8, I32),
            (I16, I64),
            (I8, I64),
        ];
        extensions.into_iter().find_map(|(from, to)| {
            let ratio = (to.bytes() / from.bytes()) as usize;
            let pattern = |at: usize| {
                if at.is_multiple_of(ratio) {
                    Pick::From(at / ratio)
                } else {
                    Pick::Zero
                }
            };
            self.if_opcode_fits(
                shuffle,
                zero_extension(from, to),
                0,
                from.bytes() as usize,
                pattern,
            )
        })
    }

    fn unpacking(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        LANES.into_iter().find_map(|lane| {
            let size = lane.bytes() as usize;
            let count = shuffle.len() / size;
            let low = by_size(lane, [Punpcklbw, Punpcklwd, Punpckldq, Punpcklqdq]);
            let high = by_size(lane, [Punpckhbw, Punpckhwd, Punpckhdq, Punpckhqdq]);
            self.if_opcode_fits(
                shuffle,
                low,
                0,
                size,
                unpacking(BlockHalf::Low, size, count),
            )
            .or_else(|| {
                self.if_opcode_fits(
                    shuffle,
                    high,
                    0,
                    size,
                    unpacking(BlockHalf::High, size, count),
                )
            })
        })
    }

    /// `shufps` and `shufpd` fill the lower half of a block from one operand, and the upper half from the other.
    fn taking_from_each(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let count = shuffle.len() / 4;
        let fields = four_fields(shuffle, 4, 4, 0);
        let pattern = |at: usize| Pick::From(at % 4 / 2 * count + at - at % 4 + fields[at % 4]);
        let singles = self.if_opcode_fits(shuffle, Shufps, immediate(2, fields), 4, pattern);
        singles.or_else(|| {
            let count = shuffle.len() / 8;
            let fields: [usize; 8] =
                std::array::from_fn(|at| shuffle.field(8, 8, at).unwrap_or(0) % 2);
            let pattern = |at: usize| Pick::From(at % 2 * count + at - at % 2 + fields[at]);
            self.if_opcode_fits(shuffle, Shufpd, immediate(1, fields), 8, pattern)
        })
    }

    /// `palignr`
    fn aligning(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let (at, source) = shuffle.moves().next()?;
        let distance = (source + BLOCK - at % BLOCK) % BLOCK;
        let pattern = sliding(distance, BLOCK, shuffle.len());
        self.if_opcode_fits(shuffle, Palignr, distance as u8, 1, pattern)
    }

    /// `movss`, and `insertps`, which puts any one lane anywhere and clears others.
    fn inserting(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        if self.width != V128 {
            return None;
        }
        let elements: [Pick; 4] = std::array::from_fn(|at| shuffle.element(4, at));
        let cleared = immediate(
            1,
            elements.map(|element| usize::from(element == Pick::Zero)),
        );
        let inserted = (0..4).find_map(|place| {
            let source = elements[place].source()? % 4;
            let pattern = |at: usize| match elements[at] {
                Pick::Zero => Pick::Zero,
                _ if at == place => Pick::From(4 + source),
                _ => Pick::From(at),
            };
            let imm = (source << 6 | place << 4) as u8 | cleared;
            self.if_opcode_fits(shuffle, Insertps, imm, 4, pattern)
        });
        inserted.or_else(|| {
            let pattern = |at| Pick::From(if at == 0 { 4 } else { at });
            shuffle
                .has_two_inputs()
                .then(|| self.if_opcode_fits(shuffle, MovssMerge, 0, 4, pattern))?
        })
    }

    /// Bytes stay where they are, or become zero.
    fn clearing(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        if !shuffle.moves().all(|(at, source)| source == at) {
            return None;
        }
        self.clear_bytes(shuffle, shuffle.inputs[0])
    }

    /// Clears the bytes of a value that a shuffle wants to be zero.
    pub(super) fn clear_bytes(
        &mut self,
        shuffle: &ByteShuffle,
        value: Ingredient,
    ) -> Option<Ingredient> {
        let kept = self.constant_lanes(I8, |at| {
            if shuffle.picks[at] == Pick::Zero {
                0
            } else {
                0xff
            }
        });
        self.emit(Pand, &[value, kept])
    }

    /// Broadcasts and extensions, which spread the lowest elements over the vector.
    fn spreading(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let broadcast = LANES.into_iter().find_map(|lane| {
            let opcode = by_size(
                lane,
                [Vpbroadcastb, Vpbroadcastw, Vpbroadcastd, Vpbroadcastq],
            );
            self.if_opcode_fits(shuffle, opcode, 0, lane.bytes() as usize, |_| Pick::From(0))
        });
        broadcast.or_else(|| self.extending(shuffle))
    }

    /// The instructions that move large elements between blocks, by an immediate.
    fn across_blocks(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let moved = match self.width {
            V128 => return None,
            V256 => self.moving_halves(shuffle),
            V512 => self.moving_blocks(shuffle),
        };
        moved
            .or_else(|| {
                let fields = four_fields(shuffle, 8, 4, 0);
                let pattern = |at| Pick::From(at - at % 4 + fields[at % 4]);
                self.if_opcode_fits(shuffle, VpermqImm, immediate(2, fields), 8, pattern)
            })
            .or_else(|| {
                let count = shuffle.len() / 4;
                let (at, source) = shuffle.moves().next()?;
                let distance = (source / 4 + count - at / 4) % count;
                self.if_opcode_fits(
                    shuffle,
                    Valignd,
                    distance as u8,
                    4,
                    sliding(distance, count, count),
                )
            })
    }

    fn moving_halves(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        const CLEARED_HALF: usize = 8;
        let lowered = |at| if at == 0 { Pick::From(1) } else { Pick::Zero };
        let halves = [0, 1].map(|at| shuffle.element(BLOCK, at));
        let imm = immediate(4, halves.map(|half| half.source().unwrap_or(CLEARED_HALF)));
        let either = |at: usize| halves[at].source().map_or(Pick::Zero, Pick::From);
        self.if_opcode_fits(shuffle, Vextracti128, 1, BLOCK, lowered)
            .or_else(|| {
                self.if_opcode_fits(shuffle, Vinserti128, 1, BLOCK, |at| Pick::From(2 * at))
            })
            .or_else(|| self.if_opcode_fits(shuffle, Vperm2i128, imm, BLOCK, either))
    }

    fn moving_blocks(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let fields = four_fields(shuffle, BLOCK, 4, 0);
        let pattern = |at: usize| Pick::From(at / 2 * 4 + fields[at]);
        self.if_opcode_fits(shuffle, Vinserti64x4, 1, 32, |at| Pick::From(2 * at))
            .or_else(|| {
                self.if_opcode_fits(shuffle, Vshufi64x2, immediate(2, fields), BLOCK, pattern)
            })
    }

    /// The instructions that take the pattern from a vector.
    fn by_indices(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        let [a, mut b] = shuffle.inputs;
        let has_two_inputs = shuffle.has_two_inputs();
        if !has_two_inputs && shuffle.stays_within(BLOCK) && self.has(Pshufb) {
            let index = |at: usize| {
                shuffle.picks[at]
                    .source()
                    .map_or(CLEARED, |source| (source % BLOCK) as u64)
            };
            let indices = self.constant_lanes(I8, index);
            return self.emit(Pshufb, &[a, indices]);
        }
        if shuffle.has_zeros() {
            if has_two_inputs {
                return None;
            }
            b = self.zeros();
        }
        // Any pattern of larger elements is one of 32 bits too, and AVX2 has only that instruction.
        [I32, I16, I8].into_iter().find_map(|lane| {
            let size = lane.bytes() as usize;
            let count = shuffle.len() / size;
            if !shuffle.moves_elements(size) {
                return None;
            }
            let indices = self.constant_lanes(lane, |at| {
                shuffle.element(size, at).source().unwrap_or(count) as u64
            });
            if has_two_inputs || shuffle.has_zeros() {
                let opcode = by_size(lane, [Vpermt2b, Vpermt2w, Vpermt2d, Vpermt2q]);
                return self.emit(opcode, &[a, indices, b]);
            }
            if lane == I32 && shuffle.stays_within(BLOCK) {
                return self.emit(Vpermilps, &[a, indices]);
            }
            self.emit(
                by_size(lane, [Vpermb, Vpermw, Vpermd, Vpermq]),
                &[indices, a],
            )
        })
    }

    /// The blends that take their choice from a register.
    fn by_variable_blend(&mut self, shuffle: &ByteShuffle) -> Option<Ingredient> {
        if !shuffle.stays_within(1) || shuffle.has_zeros() {
            return None;
        }
        let [a, b] = shuffle.inputs;
        let takes_b = |size, at| {
            shuffle
                .element(size, at)
                .source()
                .is_some_and(|source| source != at)
        };
        let by_mask = self.attempt(|it| {
            let size = [2, 1]
                .into_iter()
                .find(|&size| shuffle.moves_elements(size))?;
            let lane = integer_of_size(size as u32);
            let bits = (0..shuffle.len() / size).map(|at| u64::from(takes_b(size, at)) << at);
            let mask = it.constant_mask(lane, bits.sum())?;
            it.blend_by_mask(lane, mask, b, a)
        });
        by_mask.or_else(|| {
            let mask = self.constant_lanes(I8, |at| if takes_b(1, at) { 0xff } else { 0 });
            self.emit(Pblendvb, &[a, b, mask])
        })
    }
}
