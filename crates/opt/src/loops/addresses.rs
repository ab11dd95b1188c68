//! Strength reduction of the addresses in a loop.
//!
//! An address that is linear in a counter has its invariant part computed once, in the preheader. What remains is
//! `base + counter * scale`, which an addressing mode computes for free if the scale is 1, 2, 4 or 8. For any other
//! scale the address becomes a counter of its own. Needs SSA; keeps the CFG; linear.

use super::add_preheaders;
use super::induction::{Counter, Induction, Linear, MAX_DEPTH};
use crate::{Context, edit};
use limpide_analysis::{Definitions, base_of};
use limpide_ir::{Address, BinaryOp, Function, Inst, InstId, Operand, Type};
use smallvec::SmallVec;

/// Each new base or counter takes a register for the whole loop.
const MAX_BASES: usize = 6;
/// An access must run on this share of the turns to earn one.
const MIN_SHARE: f32 = 0.4;

/// What addresses must have in common to share a base.
#[derive(PartialEq, Eq)]
struct Key {
    /// Without its offset.
    form: Linear,
    /// The term whose object they lie in.
    root: Option<Operand>,
}

struct Reducer<'a> {
    func: &'a mut Function,
    definitions: &'a mut Definitions,
    induction: &'a Induction<'a>,
    pointer: Type,
    /// Each with its invariant part or its own counter.
    bases: SmallVec<[(Key, Operand); MAX_BASES]>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !add_preheaders(func, cx) {
        return false;
    }
    let (cfg, loops, frequencies) = (cx.cfg(func), cx.loops(func), cx.frequencies(func));
    let mut definitions = Definitions::new(func);
    let mut changed = false;
    for id in loops.all() {
        let Some(induction) = Induction::new(func, &definitions, &cfg, &loops, id)
            .filter(|it| !it.counters.is_empty())
        else {
            continue;
        };
        let least = MIN_SHARE * frequencies.of(loops.header(id));
        let blocks = loops
            .blocks(id)
            .iter()
            .filter(|&&block| loops.of(block) == Some(id) && frequencies.of(block) >= least);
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
                && let Inst::Load { address, .. } | Inst::Store { address, .. } =
                    &mut reducer.func[id]
            {
                (*address, changed) = (reduced, true);
                cx.done(reducer.func.loc(id), || {
                    "simplified an address that moves with the loop's counter".into()
                });
            }
        }
    }
    changed
}

impl Reducer<'_> {
    fn reduce(&mut self, address: Address, site: InstId) -> Option<Address> {
        let form = self
            .induction
            .linear(self.func, self.definitions, address.base)?;
        let counter = *self
            .induction
            .counter(form.counter?)
            .filter(|counter| counter.ty == self.pointer)?;
        let displaced = address.displaced(form.offset)?;
        let is_scalable = matches!(form.scale, 1 | 2 | 4 | 8);
        if form.terms.is_empty() || is_scalable && self.is_one_mode(address.base, &counter) {
            return None;
        }
        // The new address must lie in the same object as the old one.
        let root = self.root_of(address.base);
        let moves_with_counter = root == counter.var.into() && form.scale == 1;
        let root = Some(root).filter(|&root| form.terms.contains(&(root, 1)));
        let key = Key {
            form: Linear { offset: 0, ..form },
            root,
        };
        let scale = key.form.scale;
        let base = match self.bases.iter().find(|base| base.0 == key) {
            Some(known) => known.1,
            None if self.bases.len() < MAX_BASES => self.add_base(key, &counter, is_scalable),
            None => return None,
        };
        if !is_scalable {
            return Some(Address { base, ..displaced });
        }
        let index = self.emit(site, BinaryOp::Mul, counter.var.into(), Operand::Int(scale));
        let base = match root {
            Some(_) => self.emit_address(site, base, index),
            None if moves_with_counter => self.emit_address(site, index, base),
            None => self.emit(site, BinaryOp::Add, base, index),
        };
        Some(Address { base, ..displaced })
    }

    /// The counter or the term of a linear form that an address has its provenance from, if the code says so.
    fn root_of(&self, mut address: Operand) -> Operand {
        for _ in 0..MAX_DEPTH {
            let Some(inst @ Inst::Binary { op, right, .. }) =
                self.definitions.inst(self.func, address)
            else {
                break;
            };
            let adds_constant = *op == BinaryOp::Add && right.as_int().is_some();
            let is_term = !adds_constant
                && self
                    .induction
                    .is_invariant(self.func, self.definitions, address);
            match base_of(inst) {
                Some(base) if !is_term => address = base,
                _ => break,
            }
        }
        address
    }

    /// Whether a base is already an invariant plus the counter, perhaps shifted.
    fn is_one_mode(&self, base: Operand, counter: &Counter) -> bool {
        let is_counter =
            |value: Operand| value == counter.var.into() || value == counter.next.into();
        let is_index = |value| match self.definitions.inst(self.func, value) {
            Some(&Inst::Binary {
                op: BinaryOp::Shl,
                left,
                ..
            }) => is_counter(left),
            _ => is_counter(value),
        };
        let is_invariant = |value| {
            self.induction
                .is_invariant(self.func, self.definitions, value)
        };
        matches!(self.definitions.inst(self.func, base), Some(&Inst::Binary { op: BinaryOp::Add, left, right, .. })
            if is_index(left) && is_invariant(right) || is_index(right) && is_invariant(left))
    }

    fn add_base(&mut self, key: Key, counter: &Counter, is_scalable: bool) -> Operand {
        let end = self.func.terminator(self.induction.preheader);
        let ty = self.pointer;
        let mut terms = key.form.terms.clone();
        if let Some(root) = key.root {
            let position = terms.iter().position(|&term| term == (root, 1));
            terms.remove(position.expect("the root is a term"));
        }
        if !is_scalable {
            terms.push((counter.start, key.form.scale));
        }
        let mut base = Operand::Int(0);
        for (value, factor) in terms {
            let product = self.emit(end, BinaryOp::Mul, value, Operand::int(ty, factor));
            base = self.emit(end, BinaryOp::Add, base, product);
        }
        if let Some(root) = key.root {
            base = self.emit_address(end, root, base);
        }
        if !is_scalable {
            let step = Operand::int(ty, counter.step.wrapping_mul(key.form.scale));
            base = self
                .induction
                .add_counter(self.func, self.definitions, counter, ty, base, step)
                .0
                .into();
        }
        self.bases.push((key, base));
        base
    }

    fn emit_address(&mut self, site: InstId, base: Operand, offset: Operand) -> Operand {
        if offset == Operand::Int(0) {
            return base;
        }
        let ty = self.pointer;
        edit::define_before(self.func, self.definitions, site, ty, |dst| {
            Inst::address(dst, BinaryOp::Add, ty, base, offset)
        })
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
