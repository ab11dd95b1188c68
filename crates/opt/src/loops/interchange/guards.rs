//! When the new order is right.
//!
//! Each column keeps the order of its own accesses, and only different columns overtake one another. So it is enough
//! that no column touches what another writes. For a store and another access, or itself, there are two ways to be sure:
//!
//! ```text
//! disjoint:  a a a a . . b b b b        aligned:  0 1 2 3 . .      All their rows start a multiple of one pitch
//!            a a a a . . b b b b                  0 1 2 3 . .      apart, and no row is longer than the pitch.
//! ```

use super::Obstacle;
use super::nest::{MIN_COLUMNS, Nest, NestAccess, NestPhase};
use super::positions::{Plane, Positions};
use crate::loops::detour::LoopDetour;
use crate::loops::emit::{ByteSpan, LoopCode, ONE, ZERO, test};
use limpide_analysis::Aliases;
use limpide_analysis::induction::{AffineTest, Stride};
use limpide_ir::BinaryOp::{SRem, Sub};
use limpide_ir::{Access, Cond, Hint, Operand, Test, Type};

const MAX_CONFLICTS: usize = 12;
/// With fewer rows, the extra loops cost more than the new order saves.
const MIN_ROWS: i64 = 3;

/// A store and an access that may touch the same memory, by their numbers among the nest's accesses.
#[derive(PartialEq, Eq)]
pub struct NestConflict {
    accesses: [usize; 2],
    /// Within a column the two keep their order, so it is enough that they are aligned.
    keeps_order: bool,
}

/// The numbers of iterations, as `I64`s.
#[derive(Clone, Copy)]
pub struct NestCounts {
    pub columns: Operand,
    pub rows: Operand,
}

pub fn conflicts(nest: &Nest, aliases: &Aliases) -> Result<Vec<NestConflict>, Obstacle> {
    // Stores and loads pass each other both ways, and a store may change the type of memory, so types tell nothing.
    let reach = |it: &NestAccess| {
        let location = aliases.of_access(it.address, Access::plain(it.access.ty));
        location.anywhere_from_base()
    };
    let accesses: Vec<NestAccess> = nest.accesses().collect();
    let mut conflicts = Vec::new();
    for (store_number, store) in accesses.iter().enumerate() {
        if !store.is_store {
            continue;
        }
        for (other_number, other) in accesses.iter().enumerate() {
            let is_seen = other.is_store && other_number < store_number;
            let location = reach(other);
            if is_seen || location.is_read_only || !reach(store).may_overlap(&location) {
                continue;
            }
            let Some((strides, other_strides)) = store.strides.zip(other.strides) else {
                return Err(
                    "an address does not advance by a fixed step, and a store may change what it reaches",
                );
            };
            let size = store.access.ty.bytes();
            let is_side_by_side = strides.outer == other_strides.outer
                && other.access.ty.bytes() == size
                && strides
                    .outer
                    .constant()
                    .is_some_and(|step| step.abs() >= size.into());
            let is_itself = other_number == store_number;
            if is_itself && !is_side_by_side {
                return Err("different iterations of the outer loop may store to the same place");
            }
            let keeps_order = is_side_by_side && keep_order(store, other);
            let stays_in_column =
                keeps_order && store.address == other.address && strides.inner == Stride::ZERO;
            let places =
                [store_number, other_number].map(|number| first_at_place(&accesses, number));
            let conflict = NestConflict {
                accesses: [places[0].min(places[1]), places[0].max(places[1])],
                keeps_order,
            };
            if places[0] == places[1] && !keeps_order {
                return Err("a store would pass an access to the same place");
            }
            if !stays_in_column && !conflicts.contains(&conflict) {
                conflicts.push(conflict);
            }
        }
    }
    if conflicts.len() > MAX_CONFLICTS {
        return Err("too many of its arrays may overlap; `restrict` would tell that they do not");
    }
    Ok(conflicts)
}

/// Accesses to the same bytes share their guards.
fn first_at_place(accesses: &[NestAccess], number: usize) -> usize {
    let own = accesses[number];
    let is_at_place = |it: &NestAccess| it.address == own.address && it.access.ty == own.access.ty;
    accesses
        .iter()
        .position(is_at_place)
        .expect("it is at its own place")
}

/// Whether two accesses of one column still run in their old order.
fn keep_order(one: &NestAccess, other: &NestAccess) -> bool {
    let moves_past = |one: &NestAccess, other: &NestAccess| {
        let sinks_past = one.statement.is_sunk && other.statement.phase == NestPhase::Inside;
        one.statement.is_repeated || sinks_past
    };
    !moves_past(one, other) && !moves_past(other, one)
}

pub fn write(
    out: &mut LoopDetour,
    positions: &mut Positions,
    conflicts: &[NestConflict],
) -> NestCounts {
    let nest = positions.nest;
    for &condition in &nest.conditions {
        let condition = positions.first.test(out, nest, condition);
        out.guard(condition);
    }
    let counts = NestCounts {
        columns: exact_count(out, positions, nest.outer_test, MIN_COLUMNS),
        rows: exact_count(out, positions, nest.inner_test, MIN_ROWS),
    };
    require_no_wrap(out, positions, counts);
    let accesses: Vec<NestAccess> = nest.accesses().collect();
    for conflict in conflicts {
        let [one, other] = conflict
            .accesses
            .map(|number| Coverage::new(out, positions, &accesses[number], counts));
        let are_disjoint = out.are_disjoint(one.whole, other.whole);
        if conflict.keeps_order && conflict.accesses[0] == conflict.accesses[1] {
            require_aligned(out, &one, &one);
        } else if conflict.keeps_order {
            let safe = out.new_block();
            out.branch(are_disjoint, safe);
            require_aligned(out, &one, &other);
            out.enter(safe);
        } else {
            out.guard(are_disjoint);
        }
    }
    counts
}

/// A loop's trip count. The new nest leaves nothing to the old one, so the loop must be sure to end after that.
fn exact_count(
    out: &mut LoopDetour,
    positions: &mut Positions,
    exit: AffineTest,
    least: i64,
) -> Operand {
    let nest = positions.nest;
    let count = positions.first.trip_count(out, nest, exit);
    let is_enough = test(Cond::SGe, Type::I64, count, Operand::Int(least));
    out.require(is_enough, out.resume, Hint::None);

    let first = positions.first.test(out, nest, exit.repeats);
    let steps = out.binary(Sub, Type::I64, count, ONE);
    let distance = out.scale(steps, first.ty, Operand::Int(exit.step));
    let last = Test {
        left: out.advance(first.ty, first.left, distance),
        ..first
    };
    out.guard(last.negated().expect("a test of integers has an opposite"));
    count
}

/// A linear value is greatest and least in the corners, so an index that is in range there never wraps.
fn require_no_wrap(out: &mut LoopDetour, positions: &mut Positions, counts: NestCounts) {
    let nest = positions.nest;
    if nest.may_wrap.is_empty() {
        return;
    }
    let [last_row, last_column] = [counts.rows, counts.columns].map(|count| {
        // Then a count times a stride cannot overflow 64 bits.
        out.guard(test(
            Cond::ULe,
            Type::I64,
            count,
            Operand::Int(i32::MAX.into()),
        ));
        out.binary(Sub, Type::I64, count, ONE)
    });
    for &extension in &nest.may_wrap {
        let plane = positions.plane(out, Type::I64, extension.into());
        let inst = nest.definition(extension).expect("the nest computes it");
        for (row, column) in [
            (last_row, ZERO),
            (ZERO, last_column),
            (last_row, last_column),
        ] {
            let corner = plane.at(out, row, &[column]);
            let is_in_range = out.is_in_range_of(inst, corner);
            out.guard(is_in_range);
        }
    }
}

/// The memory of one access.
struct Coverage {
    plane: Plane,
    /// That of its first row.
    row: ByteSpan,
    whole: ByteSpan,
}

impl Coverage {
    fn new(
        out: &mut LoopDetour,
        positions: &mut Positions,
        access: &NestAccess,
        counts: NestCounts,
    ) -> Coverage {
        let ty = out.pointer;
        let plane = positions.plane(out, ty, access.address.base);
        let element = ByteSpan {
            start: out.advance(ty, plane.start, Operand::Int(access.address.offset.into())),
            length: Operand::Int(access.access.ty.bytes().into()),
        };
        let mut sweep = |span, count, stride: Operand| {
            let steps = out.binary(Sub, Type::I64, count, ONE);
            let reach = out.scale(steps, ty, stride);
            out.sweep(span, reach, stride.as_int())
        };
        let row = sweep(element, counts.columns, plane.across);
        let whole = sweep(row, counts.rows, plane.down);
        Coverage { plane, row, whole }
    }
}

/// Requires that the two touch the same memory only in the same column.
fn require_aligned(out: &mut LoopDetour, one: &Coverage, other: &Coverage) {
    let ty = out.pointer;
    let distance = out.binary(Sub, ty, other.row.start, one.row.start);
    let (pitch, other_pitch) = match one.plane.down {
        ZERO => (other.plane.down, ZERO),
        pitch => (pitch, other.plane.down),
    };
    if pitch == ZERO {
        out.guard(test(Cond::Eq, ty, distance, ZERO));
        return;
    }
    let pitch = magnitude(out, pitch);
    let length = one.row.length;
    out.guard(test(Cond::SGe, ty, pitch, length));
    if other_pitch != ZERO && other_pitch != one.plane.down {
        let remainder = out.binary(SRem, ty, other_pitch, pitch);
        out.guard(test(Cond::Eq, ty, remainder, ZERO));
    }
    if distance != ZERO {
        // The rows of the one may also lie in the gaps between those of the other.
        let shift = out.binary(SRem, ty, distance, pitch);
        let shift = magnitude(out, shift);
        let rest = out.binary(Sub, ty, pitch, shift);
        let gap = out.select(ty, test(Cond::SLt, ty, rest, shift), rest, shift);
        let gap = out.select(ty, test(Cond::Eq, ty, gap, ZERO), length, gap);
        out.guard(test(Cond::SGe, ty, gap, length));
    }
}

fn magnitude(out: &mut LoopDetour, value: Operand) -> Operand {
    let ty = out.pointer;
    let negated = out.binary(Sub, ty, ZERO, value);
    out.select(ty, test(Cond::SLt, ty, value, ZERO), negated, value)
}
