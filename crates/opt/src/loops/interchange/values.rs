//! How each value gets from the phase that computes it to those that read it, once the phases are loops of their own.
//!
//! | Value | Way |
//! |---|---|
//! | Linear in the counters | Computed again from them |
//! | Computed before the inner loop | Its statement is repeated |
//! | Carried by the inner loop | Expanded into an array |
//! | An integer total over both loops | Stays one variable |
//! | Carried by the outer loop | Stays one variable, which only the last phase may read |

use super::Obstacle;
use super::nest::{Nest, NestPhase, NestStatement, NestTotal};
use crate::loops::detour::HeaderPhi;
use crate::loops::emit::LoopCode;
use index_vec::IndexVec;
use limpide_analysis::induction::Stride;
use limpide_ir::{BinaryOp, Function, Inst, Operand, Var};
use rustc_hash::FxHashSet;

/// Each takes an array in the frame.
const MAX_EXPANDED: usize = 4;

impl Nest {
    /// Decides how each value that is not linear gets from where it is computed to where it is read.
    pub fn sort_values(
        &mut self,
        func: &Function,
        uses: &IndexVec<Var, u32>,
    ) -> Result<(), Obstacle> {
        for phi in self.inner_phis.clone() {
            if self.is_linear(phi.var) {
                continue;
            }
            if let Some(total) = self.as_total(func, uses, phi) {
                self.totals.push(total);
            } else if self.phase_of(phi.next) == Some(NestPhase::Inside) {
                self.expanded.push(phi);
            } else {
                return Err("the inner loop hands a value on without computing it");
            }
        }
        if self.expanded.len() > MAX_EXPANDED {
            return Err("the inner loop carries too many values");
        }
        self.sink_stores();
        self.mark_repeated();
        self.check_reads()
    }

    /// Where a value that is not linear is computed. There is no phase for a phi.
    fn phase_of(&self, value: Operand) -> Option<NestPhase> {
        let var = value.as_var().filter(|&var| !self.is_linear(var))?;
        Some(self.statements[*self.definitions.get(&var)?].phase)
    }

    fn as_total(
        &self,
        func: &Function,
        uses: &IndexVec<Var, u32>,
        inner: HeaderPhi,
    ) -> Option<NestTotal> {
        use BinaryOp::*;
        let outer = self
            .outer_phis
            .iter()
            .find(|it| inner.initial == it.var.into())?;
        let Inst::Binary {
            op: Add | And | Or | Xor,
            left,
            right,
            ..
        } = *self.definition(inner.next.as_var()?)?
        else {
            return None;
        };
        let combines = uses[inner.var] == 1 && [left, right].contains(&inner.var.into());

        // Nothing else may see the running value, though a copy may take it to the outer phi.
        let mut readers = self.statements.iter().filter(|statement| {
            reads(&statement.inst, inner.next) || reads(&statement.inst, inner.initial)
        });
        let is_handed_on = match readers.next().map(|statement| &statement.inst) {
            Some(&Inst::Copy { dst, value }) => {
                let is_read = |it: &NestStatement| reads(&it.inst, outer.next);
                value == inner.next
                    && outer.next == dst.into()
                    && !self.statements.iter().any(is_read)
            }
            Some(_) => false,
            None => outer.next == inner.next,
        };
        let phis = || self.outer_phis.iter().chain(&self.inner_phis);
        let versions = [inner.initial, inner.next, outer.next];
        let is_elsewhere = phis().any(|phi| {
            ![outer.var, inner.var].contains(&phi.var)
                && (versions.contains(&phi.initial) || versions.contains(&phi.next))
        });
        let mut uses_in_nest = 0;
        for id in self.blocks.iter().flat_map(|&block| func.insts(block)) {
            func[id].for_each_use(|var| uses_in_nest += u32::from(var == outer.var));
        }
        let is_private =
            readers.next().is_none() && !is_elsewhere && uses[outer.var] == uses_in_nest;
        (combines && is_handed_on && is_private).then_some(NestTotal {
            outer: outer.var,
            inner,
        })
    }

    /// In `c[j] += x[k]`, the sum is carried in a variable and also stored each time. Storing it once is enough.
    fn sink_stores(&mut self) {
        for index in 0..self.statements.len() {
            if let Inst::Store { address, value, .. } = self.statements[index].inst
                && self.statements[index].phase == NestPhase::Inside
                && self.expanded.iter().any(|phi| phi.next == value)
                && self
                    .linear(address.base)
                    .is_some_and(|it| it.inner == Stride::ZERO)
            {
                self.statements[index].phase = NestPhase::After;
                self.statements[index].is_sunk = true;
            }
        }
    }

    fn mark_repeated(&mut self) {
        let mut wanted: FxHashSet<Operand> = self.handed_to_next_column().collect();
        for statement in self.statements.iter_mut().rev() {
            if statement.phase == NestPhase::Before {
                let result = statement.inst.result();
                statement.is_repeated = result.is_some_and(|var| wanted.contains(&var.into()));
            }
            if statement.phase != NestPhase::Before || statement.is_repeated {
                statement.inst.for_each_operand(|&operand| {
                    wanted.insert(operand);
                });
            }
        }
    }

    /// The outer phis that are neither linear nor totals. Only the last phase may read them.
    pub fn is_carried_after(&self, phi: &HeaderPhi) -> bool {
        !self.is_linear(phi.var) && self.totals.iter().all(|total| total.outer != phi.var)
    }

    fn handed_to_next_column(&self) -> impl Iterator<Item = Operand> {
        let carried = self
            .outer_phis
            .iter()
            .filter(|phi| self.is_carried_after(phi));
        carried.map(|phi| phi.next)
    }

    fn check_reads(&self) -> Result<(), Obstacle> {
        let mut read_early: Vec<Operand> = self.expanded.iter().map(|phi| phi.initial).collect();
        let mut read_late: Vec<Operand> = self.handed_to_next_column().collect();
        for statement in &self.statements {
            let reads = match statement.phase {
                NestPhase::After => &mut read_late,
                NestPhase::Before | NestPhase::Inside => &mut read_early,
            };
            statement
                .inst
                .for_each_operand(|&operand| reads.push(operand));
        }
        let is_read_early =
            |phi: &HeaderPhi| self.is_carried_after(phi) && read_early.contains(&phi.var.into());
        if self.outer_phis.iter().any(is_read_early) {
            return Err("the inner loop needs a value from its previous run");
        }
        for value in read_late {
            let totals = self.totals.iter().map(|total| &total.inner);
            let is_kept = self
                .expanded
                .iter()
                .chain(totals)
                .any(|phi| phi.next == value);
            let is_phi = self.expanded.iter().any(|phi| value == phi.var.into());
            if is_phi || (self.phase_of(value) == Some(NestPhase::Inside) && !is_kept) {
                return Err("later code needs a value from the inner loop's last iteration");
            }
        }
        Ok(())
    }
}

fn reads(inst: &Inst, value: Operand) -> bool {
    let mut found = false;
    inst.for_each_operand(|&operand| found |= operand == value);
    found
}
