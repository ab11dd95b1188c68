//! What a vector instruction can absorb of its operands. Each rule gives a tile that covers more:
//!
//! ```text
//! add(s, mul(uxtl(a), uxtl(b)))
//! add(s, umull(a, b))                 widening
//! umlal(s, a, b)                      accumulating
//! umlal(s, a, v.h[3])                 by element, if b is lane 3 of v in every lane
//! umlal2(s, w, v.h[3])                upper halves, if a is the upper half of w
//! ```
//!
//! A rule looks at most two operations deep.

use super::Selector;
use super::places::BytePlace;
use super::relatives::{accumulating, by_element, widening, with_zero};
use super::tiles::Tile;
use limpide_ir::arm::{A64Instruction, A64Opcode, Arrangement, Extent, OperandView};
use limpide_ir::{Operand, Type, VectorBytes, VectorOp, VectorWidth};

impl Selector<'_> {
    pub(super) fn enlarged(&self, mut tile: Tile) -> Tile {
        let rules = [
            Self::widened,
            Self::accumulated,
            Self::narrowed,
            Self::taking_upper_parts,
            Self::with_inverses,
            Self::with_three_inputs,
            Self::compared_with_zero,
            Self::with_element,
            Self::on_upper_halves,
            Self::overwriting_what_dies,
        ];
        for rule in rules {
            if let Some(larger) = rule(self, &tile) {
                tile = larger;
            }
        }
        tile
    }

    /// The extension that an operand is. It may have other uses, since absorbing it costs nothing.
    fn extension(&self, operand: Operand, wide: Arrangement) -> Option<Tile> {
        let tile = self.tile_of(self.build.definition_in_loop(operand)?)?;
        let extends = matches!(tile.opcode(), A64Opcode::Sxtl | A64Opcode::Uxtl);
        (extends && tile.result()? == wide).then_some(tile)
    }

    /// `mul(uxtl(a), uxtl(b))` is `umull(a, b)`, and `shl(uxtl(a), 3)` is `ushll(a, 3)`.
    fn widened(&self, tile: &Tile) -> Option<Tile> {
        let mut left = self.extension(*tile.args.first()?, tile.arrangement())?;
        if tile.opcode() == A64Opcode::Shl {
            let count = tile.instruction.number;
            left.instruction.number = count;
            let opcode = if left.opcode() == A64Opcode::Sxtl {
                A64Opcode::Sshll
            } else {
                A64Opcode::Ushll
            };
            return left
                .changed(opcode, &left.args)
                .filter(|_| u32::from(count) < left.arrangement().lane_bits());
        }
        let opcode = widening(tile.opcode(), left.opcode())?;
        let right = match self.extension(tile.args[1], tile.arrangement()) {
            Some(right) if right.instruction == left.instruction => right.args[0],
            _ => self.narrow_constant(tile.args[1], left.instruction)?,
        };
        left.changed(opcode, &[left.args[0], right])
    }

    /// The constant that an extension would turn into this one, if that has one number in all its lanes.
    fn narrow_constant(&self, wide: Operand, extension: A64Instruction) -> Option<Operand> {
        let narrow = extension.arrangement.lane();
        let lane = OperandView::Long.applied_to(extension.arrangement).lane();
        let bytes = self.constant_bytes(wide)?;
        let number = bytes.lane(lane, 0) as i64;
        let extended = match extension.opcode {
            A64Opcode::Sxtl => narrow.signed(number),
            _ => narrow.unsigned(number) as i64,
        };
        let repeated = |lane| VectorBytes::from_lanes(VectorWidth::V128, lane, |_| extended as u64);
        (bytes == repeated(lane)).then(|| Operand::F64(repeated(narrow).lane(Type::I64, 0)))
    }

    /// `add(s, mul(a, b))` is `mla(s, a, b)`.
    fn accumulated(&self, tile: &Tile) -> Option<Tile> {
        if !matches!(tile.opcode(), A64Opcode::Add | A64Opcode::Sub) {
            return None;
        }
        tile.orders().find_map(|[sum, term]| {
            let inner = self.sole_tile(term, tile.arrangement())?;
            let mut inner = self.widened(&inner).unwrap_or(inner);
            inner.args.insert(0, sum);
            inner.changed(accumulating(tile.opcode(), inner.opcode())?, &inner.args)
        })
    }

    /// `xtn(ushr(a, 8))` is `shrn(a, 8)`, and a result that is joined to a lower half is narrowed straight into the upper one.
    fn narrowed(&self, tile: &Tile) -> Option<Tile> {
        use A64Opcode::*;
        if tile.instruction == Zip1.on(Arrangement::whole(Type::I64)) {
            let upper = self.tile_of(self.sole_source(tile.args[1], 8)?)?;
            let mut upper = self.shifted_and_narrowed(&upper).unwrap_or(upper);
            let narrows = upper
                .instruction
                .row()
                .operands
                .views
                .starts_with(&[OperandView::Same, OperandView::Long]);
            if !narrows || upper.arrangement().extent != Extent::Half {
                return None;
            }
            upper.instruction.arrangement.extent = Extent::Whole;
            upper.args.insert(0, tile.args[0]);
            return Some(upper);
        }
        self.shifted_and_narrowed(tile)
    }

    fn shifted_and_narrowed(&self, tile: &Tile) -> Option<Tile> {
        use A64Opcode::*;
        if !matches!(tile.opcode(), Xtn | Sqxtn | Uqxtn | Sqxtun) {
            return None;
        }
        let (&wide, kept) = tile.args.split_last()?;
        let shift = self.sole_tile(wide, OperandView::Long.applied_to(tile.arrangement()))?;
        let opcode = match (tile.opcode(), shift.opcode()) {
            (Xtn, Sshr | Ushr) => Shrn,
            (Sqxtn, Sshr) => Sqshrn,
            (Uqxtn, Ushr) => Uqshrn,
            (Sqxtun, Sshr) => Sqshrun,
            _ => return None,
        };
        let mut larger = tile.changed(opcode, &[kept, &shift.args].concat())?;
        larger.instruction.number = shift.instruction.number;
        larger
            .instruction
            .numbers()?
            .contains(&shift.instruction.number)
            .then_some(larger)
    }

    /// Shifting lanes down by half their width and taking the even halves is taking the odd ones.
    fn taking_upper_parts(&self, tile: &Tile) -> Option<Tile> {
        use A64Opcode::*;
        let narrow = tile.arrangement();
        if tile.opcode() != Uzp1 || narrow.lane() == Type::I64 {
            return None;
        }
        let unshifted = |operand| {
            let shift = self.sole_tile(operand, OperandView::Paired.applied_to(narrow))?;
            let is_by_half = u32::from(shift.instruction.number) == narrow.lane_bits();
            (is_by_half && matches!(shift.opcode(), Sshr | Ushr)).then(|| shift.args[0])
        };
        tile.changed(Uzp2, &[unshifted(tile.args[0])?, unshifted(tile.args[1])?])
    }

    /// `and(a, mvn(b))` is `bic(a, b)`, and `fmla(s, fneg(a), b)` is `fmls(s, a, b)`.
    fn with_inverses(&self, tile: &Tile) -> Option<Tile> {
        use A64Opcode::*;
        let inverse =
            |operand, opcode| Some(self.sole_operands(operand, opcode, tile.arrangement())?[0]);
        match (tile.opcode(), &tile.args[..]) {
            (And | Orr, _) => {
                let opcode = if tile.opcode() == And { Bic } else { Orn };
                tile.orders()
                    .find_map(|[a, b]| tile.changed(opcode, &[a, inverse(b, Mvn)?]))
            }
            (Bsl, &[mask, a, b]) => tile.changed(Bsl, &[inverse(mask, Mvn)?, b, a]),
            (Fmla, &[sum, a, b]) => match inverse(a, Fneg) {
                Some(positive) => tile.changed(Fmls, &[sum, positive, b]),
                None => tile.changed(Fmls, &[sum, a, inverse(b, Fneg)?]),
            },
            _ => None,
        }
    }

    /// `eor(a, eor(b, c))` is `eor3(a, b, c)`, and `eor(a, bic(b, c))` is `bcax(a, b, c)`.
    fn with_three_inputs(&self, tile: &Tile) -> Option<Tile> {
        use A64Opcode::*;
        if tile.opcode() != Eor
            || Eor3
                .missing_feature(self.build.func.settings.features)
                .is_some()
        {
            return None;
        }
        tile.orders().find_map(|[a, other]| {
            let inner = self.sole_tile(other, tile.arrangement())?;
            let opcode = match inner.opcode() {
                Eor => Eor3,
                Bic => Bcax,
                _ => return None,
            };
            tile.changed(opcode, &[a, inner.args[0], inner.args[1]])
        })
    }

    /// The bits of the lower half of a constant.
    fn constant_half(&self, operand: Operand) -> Option<u64> {
        match self.with_same_start(operand, 8) {
            Operand::F64(bits) => Some(bits),
            value => Some(self.constant_bytes(value)?.lane(Type::I64, 0)),
        }
    }

    pub(super) fn is_zero(&self, operand: Operand, size: u8) -> bool {
        if size <= 8 {
            return self.constant_half(operand) == Some(0);
        }
        self.constant_bytes(operand)
            .is_some_and(|bytes| bytes.low_u128() == 0)
    }

    fn compared_with_zero(&self, tile: &Tile) -> Option<Tile> {
        let [on_the_right, on_the_left] = with_zero(tile.opcode())?;
        let size = tile.arrangement().bytes();
        if self.is_zero(tile.args[1], size) {
            tile.changed(on_the_right, &tile.args[..1])
        } else if self.is_zero(tile.args[0], size) {
            tile.changed(on_the_left, &tile.args[1..])
        } else {
            None
        }
    }

    /// A factor that has the same in every lane is read from where that lies.
    fn with_element(&self, tile: &Tile) -> Option<Tile> {
        let opcode = by_element(tile.opcode())?;
        let arrangement = tile.arrangement();
        let mut larger = tile.changed(opcode, &tile.args)?;
        let last = tile.args.len() - 1;
        let element = match self.as_repeated_lane(tile.args[last], arrangement) {
            Some(element) => element,
            None if tile.opcode() == A64Opcode::Usdot => return None,
            None => {
                larger.args.swap(last - 1, last);
                self.as_repeated_lane(larger.args[last], arrangement)?
            }
        };
        larger.args[last] = element.value;
        larger.instruction.number = element.index(arrangement.lane());
        Some(larger)
    }

    /// An instruction that widens can read upper halves, if all its narrow operands are there.
    fn on_upper_halves(&self, tile: &Tile) -> Option<Tile> {
        let widens = tile.instruction.row().operands.views[0] == OperandView::Long;
        if !widens || tile.arrangement().extent != Extent::Half {
            return None;
        }
        let mut upper = Tile::new(tile.instruction, &tile.args);
        upper.instruction.arrangement.extent = Extent::Whole;
        let mut saves_a_move = false;
        for (arg, view) in upper.args.iter_mut().zip(tile.views()) {
            if view != OperandView::Same {
                continue;
            }
            if let Some(vector) = self.as_upper_half(*arg) {
                saves_a_move = true;
                *arg = vector;
            } else {
                *arg = self.with_equal_halves(*arg)?;
            }
        }
        saves_a_move.then_some(upper)
    }

    /// A vector that has the operand's lower half twice, if that takes no more instructions.
    fn with_equal_halves(&self, operand: Operand) -> Option<Operand> {
        if let Some(bits) = self.constant_half(operand) {
            return Some(Operand::F64(bits));
        }
        let BytePlace { value, .. } = self.lane_place(BytePlace::start_of(operand), Type::I64)?;
        matches!(self.vector_definition(value)?.0, VectorOp::Splat(_)).then_some(value)
    }

    /// A bitwise selection can overwrite any of its three operands.
    fn overwriting_what_dies(&self, tile: &Tile) -> Option<Tile> {
        let (A64Opcode::Bsl, &[mask, a, b]) = (tile.opcode(), &tile.args[..]) else {
            return None;
        };
        let suits = |operand| {
            let saves_a_copy =
                self.build.is_joined_to_result(operand) || !self.build.dies_here(mask);
            saves_a_copy && self.build.dies_here(operand)
        };
        if suits(b) {
            tile.changed(A64Opcode::Bit, &[b, a, mask])
        } else if suits(a) {
            tile.changed(A64Opcode::Bif, &[a, b, mask])
        } else {
            None
        }
    }
}
