//! The new nest.
//!
//! ```text
//! for each strip of columns:
//!     for each column of the strip:      the code before the inner loop
//!     for each row:
//!         for each column of the strip:  the inner loop's body
//!     for each column of the strip:      the code after the inner loop
//! ```
//!
//! Statements keep their variables. The last iteration is still the last, so those end with the values that they had.

use super::guards::NestCounts;
use super::nest::{Nest, NestPhase};
use super::positions::{Plane, Positions};
use crate::edit;
use crate::loops::detour::{HeaderPhi, LoopDetour};
use crate::loops::emit::{ONE, ZERO, test};
use limpide_ir::Type::I64;
use limpide_ir::{Access, Address, BinaryOp, Cond, Inst, Operand, Slot, Var};
use rustc_hash::FxHashMap;

/// The columns of a strip, if there are arrays to hold them.
const STRIP_LENGTH: i64 = 256;

struct Rebuilder<'a, 'f> {
    out: &'a mut LoopDetour<'f>,
    nest: &'a Nest,
    planes: FxHashMap<Var, Plane>,
    /// One for each expanded phi.
    arrays: Vec<Slot>,
    last_row: Operand,
    /// The first column of the present strip.
    strip: Operand,
}

/// One iteration. The column is counted from the start of the strip.
#[derive(Clone, Copy)]
struct NestCell {
    row: Operand,
    column: Operand,
}

pub fn write(out: &mut LoopDetour, positions: &mut Positions, counts: NestCounts) {
    let nest = positions.nest;
    let phis = nest.outer_phis.iter().chain(&nest.inner_phis);
    let results = nest.statements.iter().filter_map(|it| it.inst.result());
    let mut linear_vars: Vec<Var> = phis.map(|phi| phi.var).chain(results).collect();
    linear_vars.retain(|&var| nest.is_linear(var));
    let mut planes = FxHashMap::default();
    for &var in &linear_vars {
        let ty = out.func.type_of(var);
        planes.insert(var, positions.plane(out, ty, var.into()));
    }
    let mut arrays = Vec::new();
    for phi in &nest.expanded {
        let size = u64::from(out.func.type_of(phi.var).bytes()) * STRIP_LENGTH as u64;
        let name = out.func.vars[phi.var].name;
        arrays.push(out.func.new_slot(size, 16, name));
    }
    let mut rebuilder = Rebuilder {
        last_row: out.binary(BinaryOp::Sub, I64, counts.rows, ONE),
        out,
        nest,
        planes,
        arrays,
        strip: ZERO,
    };
    if nest.expanded.is_empty() {
        rebuilder.write_strip(counts);
    } else {
        rebuilder.count(counts.columns, STRIP_LENGTH, |this, strip| {
            this.strip = strip;
            let left = this.out.binary(BinaryOp::Sub, I64, counts.columns, strip);
            let whole = Operand::Int(STRIP_LENGTH);
            let columns = this
                .out
                .select(I64, test(Cond::SLt, I64, left, whole), left, whole);
            this.write_strip(NestCounts { columns, ..counts });
        });
    }

    // Later code may read any variable. Those that it does not are dead code.
    rebuilder.strip = ZERO;
    let last = NestCell {
        row: rebuilder.last_row,
        column: rebuilder
            .out
            .binary(BinaryOp::Sub, I64, counts.columns, ONE),
    };
    for var in linear_vars {
        let value = rebuilder.value(var.into(), last);
        rebuilder.out.assign(var, value);
    }
    out.leave();
}

impl Rebuilder<'_, '_> {
    /// Writes a loop from zero up to a positive `end`.
    fn count(&mut self, end: Operand, step: i64, write_body: impl FnOnce(&mut Self, Operand)) {
        let counter = self.out.func.new_temp(I64);
        self.out.assign(counter, ZERO);
        let header = self.out.new_block();
        self.out.enter(header);
        write_body(self, counter.into());
        self.out.push(Inst::Binary {
            dst: counter,
            op: BinaryOp::Add,
            ty: I64,
            left: counter.into(),
            right: Operand::Int(step),
            no_overflow: true,
            is_address: false,
        });
        self.out
            .branch(test(Cond::SLt, I64, counter.into(), end), header);
    }

    fn write_strip(&mut self, counts: NestCounts) {
        let nest = self.nest;
        let stores_in = |phase| {
            nest.accesses()
                .any(|it| it.is_store && it.statement.phase == phase)
        };
        let last_column = self.out.binary(BinaryOp::Sub, I64, counts.columns, ONE);

        // A phase that leaves nothing behind but its variables need run only for the last column.
        if stores_in(NestPhase::Before) || !nest.expanded.is_empty() {
            self.count(counts.columns, 1, Self::write_before);
        } else {
            self.write_before(last_column);
        }
        self.count(counts.rows, 1, |this, row| {
            this.count(counts.columns, 1, |this, column| {
                this.write_inside(NestCell { row, column })
            });
        });
        if stores_in(NestPhase::After)
            || nest.outer_phis.iter().any(|phi| nest.is_carried_after(phi))
        {
            self.count(counts.columns, 1, Self::write_after);
        } else {
            self.write_after(last_column);
        }
    }

    fn write_before(&mut self, column: Operand) {
        let cell = NestCell { row: ZERO, column };
        self.write_statements(NestPhase::Before, cell);
        self.store_expanded(cell, |phi| phi.initial);
    }

    fn write_inside(&mut self, cell: NestCell) {
        let nest = self.nest;
        self.load_expanded(cell, |phi| phi.var);
        for total in &nest.totals {
            let state = self.state_of(total.outer);
            self.out.assign(total.inner.var, state.into());
        }
        self.write_statements(NestPhase::Inside, cell);
        for total in &nest.totals {
            let state = self.state_of(total.outer);
            self.out.assign(state, total.inner.next);
        }
        self.store_expanded(cell, |phi| phi.next);
    }

    fn write_after(&mut self, column: Operand) {
        let nest = self.nest;
        let cell = NestCell {
            row: self.last_row,
            column,
        };
        self.load_expanded(cell, |phi| {
            phi.next.as_var().expect("the inner loop computes it")
        });
        let carried = || {
            nest.outer_phis
                .iter()
                .filter(|phi| nest.is_carried_after(phi))
        };
        for phi in carried() {
            let state = self.state_of(phi.var);
            self.out.assign(phi.var, state.into());
        }
        self.write_statements(NestPhase::After, cell);
        for phi in carried() {
            let state = self.state_of(phi.var);
            let next = self.value(phi.next, cell);
            self.out.assign(state, next);
        }
    }

    fn state_of(&self, outer_phi: Var) -> Var {
        let position = self
            .nest
            .outer_phis
            .iter()
            .position(|phi| phi.var == outer_phi);
        self.out.states[position.expect("it is a phi of the outer loop")]
    }

    fn write_statements(&mut self, phase: NestPhase, cell: NestCell) {
        let nest = self.nest;
        let branch_at = self.out.at;
        for statement in &nest.statements {
            let result = statement.inst.result();
            let belongs = statement.phase == phase || statement.is_repeated;
            if !belongs || result.is_some_and(|var| nest.is_linear(var)) {
                continue;
            }
            self.out.at = statement.at;
            let mut inst = statement.inst.clone();
            inst.for_each_operand_mut(|operand| *operand = self.value(*operand, cell));
            // With its terms in another order, a total may overflow on the way.
            if nest
                .totals
                .iter()
                .any(|total| total.inner.next.as_var() == result)
            {
                edit::forget_no_overflow(&mut inst);
            }
            self.out.push(inst);
        }
        self.out.at = branch_at;
    }

    /// A linear value is computed from the new counters, and any other keeps its name.
    fn value(&mut self, value: Operand, cell: NestCell) -> Operand {
        match value.as_var().and_then(|var| self.planes.get(&var)) {
            Some(plane) => plane.at(self.out, cell.row, &[self.strip, cell.column]),
            None => value,
        }
    }

    fn load_expanded(&mut self, cell: NestCell, destination: fn(&HeaderPhi) -> Var) {
        for (index, phi) in self.nest.expanded.iter().enumerate() {
            let access = Access::plain(self.out.func.type_of(phi.var));
            let address = self.element(index, access, cell);
            self.out.push(Inst::Load {
                dst: destination(phi),
                address,
                access,
            });
        }
    }

    fn store_expanded(&mut self, cell: NestCell, source: fn(&HeaderPhi) -> Operand) {
        for (index, phi) in self.nest.expanded.iter().enumerate() {
            let access = Access::plain(self.out.func.type_of(phi.var));
            let address = self.element(index, access, cell);
            let value = self.value(source(phi), cell);
            self.out.push(Inst::Store {
                address,
                value,
                access,
            });
        }
    }

    fn element(&mut self, array: usize, access: Access, cell: NestCell) -> Address {
        let ty = self.out.pointer;
        let offset = self
            .out
            .scale(cell.column, ty, Operand::Int(access.ty.bytes().into()));
        self.out
            .advance(ty, Operand::Slot(self.arrays[array], 0), offset)
            .into()
    }
}
