//! Strength reduction of the addresses in a loop.
//!
//! An address that is linear in a counter has its invariant part computed once, in the preheader. What remains is
//! `base + counter * scale`, which an addressing mode computes for free if the scale is 1, 2, 4 or 8. For any other
//! scale the address becomes a counter of its own. Needs SSA; keeps the CFG; linear.

use super::add_preheaders;
use super::induction::{Counter, Induction, Linear};
use crate::{Context, edit};
use limpide_analysis::Definitions;
use limpide_ir::{Address, BinaryOp, Function, Inst, InstId, Operand, Type};
use smallvec::SmallVec;

/// Each new base or counter takes a register for the whole loop.
const MAX_BASES: usize = 6;
/// An access must run on this share of the turns to earn one.
const MIN_SHARE: f32 = 0.4;

struct Reducer<'a> {
    func: &'a mut Function,
    definitions: &'a mut Definitions,
    induction: &'a Induction<'a>,
    pointer: Type,
    /// Forms without their offset, each with its invariant part or its own counter.
    bases: SmallVec<[(Linear, Operand); MAX_BASES]>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !add_preheaders(func, cx) {
        return false;
    }
    let (cfg, loops, frequencies) = (cx.cfg(func), cx.loops(func), cx.frequencies(func));
    let mut definitions = Definitions::new(func);
    let mut changed = false;
    for id in loops.all() {
        let Some(induction) = Induction::new(func, &definitions, &cfg, &loops, id).filter(|it| !it.counters.is_empty())
        else {
            continue;
        };
        let least = MIN_SHARE * frequencies.of(loops.header(id));
        let blocks =
            loops.blocks(id).iter().filter(|&&block| loops.of(block) == Some(id) && frequencies.of(block) >= least);
        let code: Vec<InstId> = blocks.flat_map(|&block| func.insts(block)).collect();
        if code.iter().any(|&id| matches!(func[id], Inst::Call(_))) {
            continue;
        }
        let mut reducer = Reducer {
            func,
            definitions: &mut definitions,
            induction: &induction,
            pointer: cx.pointer(),
            bases: SmallVec::new(),
        };
        for id in code {
            if let Inst::Load { address, .. } | Inst::Store { address, .. } = reducer.func[id]
                && let Some(reduced) = reducer.reduce(address, id)
                && let Inst::Load { address, .. } | Inst::Store { address, .. } = &mut reducer.func[id]
            {
                (*address, changed) = (reduced, true);
                cx.done(reducer.func.loc(id), || "simplified an address that moves with the loop's counter".into());
            }
        }
    }
    changed
}

impl Reducer<'_> {
    fn reduce(&mut self, address: Address, site: InstId) -> Option<Address> {
        let form = self.induction.linear(self.func, self.definitions, address.base)?;
        let counter = *self.induction.counter(form.counter?).filter(|counter| counter.ty == self.pointer)?;
        let displaced = address.displaced(form.offset)?;
        let is_scalable = matches!(form.scale, 1 | 2 | 4 | 8);
        // Alias analysis takes a sum for an address in the object of one of its terms, which a difference may not be.
        let may_subtract_address = form.scale == -1 && form.terms.len() > 1
            || form.terms.iter().any(|&(value, factor)| {
                factor == -1 && !matches!(self.definitions.inst(self.func, value), Some(Inst::Convert { .. }))
            });
        if may_subtract_address || form.terms.is_empty() || is_scalable && self.is_one_mode(address.base, &counter) {
            return None;
        }
        let form = Linear { offset: 0, ..form };
        let known = self.bases.iter().find(|base| base.0 == form).map(|base| base.1);
        let base = known
            .or_else(|| (self.bases.len() < MAX_BASES).then(|| self.add_base(form.clone(), &counter, is_scalable)))?;
        if !is_scalable {
            return Some(Address { base, ..displaced });
        }
        let index = self.emit(site, BinaryOp::Mul, counter.var.into(), Operand::Int(form.scale));
        Some(Address { base: self.emit(site, BinaryOp::Add, base, index), ..displaced })
    }

    /// Whether a base is already an invariant plus the counter, perhaps shifted.
    fn is_one_mode(&self, base: Operand, counter: &Counter) -> bool {
        let is_counter = |value: Operand| value == counter.var.into() || value == counter.next.into();
        let is_index = |value| match self.definitions.inst(self.func, value) {
            Some(&Inst::Binary { op: BinaryOp::Shl, left, .. }) => is_counter(left),
            _ => is_counter(value),
        };
        let is_invariant = |value| self.induction.is_invariant(self.func, self.definitions, value);
        matches!(self.definitions.inst(self.func, base), Some(&Inst::Binary { op: BinaryOp::Add, left, right, .. })
            if is_index(left) && is_invariant(right) || is_index(right) && is_invariant(left))
    }

    fn add_base(&mut self, form: Linear, counter: &Counter, is_scalable: bool) -> Operand {
        let (end, ty) = (self.func.terminator(self.induction.preheader), self.pointer);
        let first_turn = (!is_scalable).then_some((counter.start, form.scale));
        let mut base = form.terms.iter().copied().chain(first_turn).fold(Operand::Int(0), |sum, (value, factor)| {
            let product = self.emit(end, BinaryOp::Mul, value, Operand::int(ty, factor));
            self.emit(end, BinaryOp::Add, sum, product)
        });
        if !is_scalable {
            let step = Operand::int(ty, counter.step.wrapping_mul(form.scale));
            base = self.induction.add_counter(self.func, self.definitions, counter, ty, base, step).0.into();
        }
        self.bases.push((form, base));
        base
    }

    fn emit(&mut self, site: InstId, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        match (op, left, right) {
            (BinaryOp::Mul, only, Operand::Int(1)) | (BinaryOp::Add, Operand::Int(0), only) => only,
            _ => edit::define_before(self.func, self.definitions, site, self.pointer, |dst| {
                Inst::binary(dst, op, self.pointer, left, right)
            }),
        }
    }
}
