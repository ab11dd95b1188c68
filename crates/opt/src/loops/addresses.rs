//! Strength reduction of the addresses in a loop.
//!
//! An address that is affine in a counter has its invariant part computed once, in the preheader. What remains is
//! `base + counter * scale`, which an addressing mode computes for free if the scale is 1, 2, 4 or 8. For any other
//! scale the address becomes a counter of its own:
//!
//! ```text
//! L1: i = phi(L0: 0, L1: j)          L1: p = phi(L0: a, L1: q)
//!     t1 = i * 12                        i = phi(L0: 0, L1: j)
//!     t2 = a + t1 !address     →         x = load p + 4
//!     x = load t2 + 4                    q = p + 12
//!     j = i + 1                          j = i + 1
//! ```
//!
//! That is the classical transformation of Allen, Cocke and Kennedy, "Reduction of operator strength" (1981), for
//! addresses only. A new address has the provenance of the old one. Needs SSA; linear.

use super::add_preheaders;
use super::counters::NewCounter;
use crate::{Context, edit};
use limpide_analysis::induction::{Affine, AffineForms, Induction, InductionVariable, Term};
use limpide_analysis::{Definitions, Loop, Loops};
use limpide_ir::{Address, BinaryOp, Function, Inst, InstId, Intrinsic, Operand, Type};
use smallvec::SmallVec;

/// Each new base or counter takes a register for the whole loop.
const MAX_BASES: usize = 6;
/// An access must run in this share of the iterations to earn one.
const MIN_SHARE: f32 = 0.4;
/// The most invariants that a base is made of.
const MAX_INVARIANTS: usize = 4;

/// `counter * scale + invariants`. Addresses of one family differ only by a constant, so they share a base.
#[derive(Clone, PartialEq, Eq)]
struct Family {
    counter: Operand,
    scale: i64,
    invariants: SmallVec<[Term; 2]>,
    /// The counter or invariant in whose object the addresses lie, if the code says so.
    provenance: Option<Operand>,
}

impl Family {
    fn fits_addressing_mode(&self) -> bool {
        matches!(self.scale, 1 | 2 | 4 | 8)
    }

    fn invariant_provenance(&self) -> Option<Operand> {
        self.provenance.filter(|&value| value != self.counter)
    }
}

/// A family, with the sum of its invariants or, if it fits no addressing mode, its own counter.
struct FamilyBase {
    family: Family,
    value: Operand,
}

/// A load, store or prefetch whose address is based on an induction variable.
struct AffineAccess {
    id: InstId,
    base: Affine,
}

struct Reducer<'a> {
    func: &'a mut Function,
    definitions: &'a mut Definitions,
    induction: &'a Induction<'a>,
    pointer: Type,
    bases: Vec<FamilyBase>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !add_preheaders(func, cx) {
        return false;
    }
    let cfg = cx.cfg(func);
    let loops = cx.loops(func);
    let frequencies = cx.frequencies(func);
    let mut definitions = Definitions::new(func);
    let mut changed = false;
    for id in loops.all() {
        let Some(induction) = Induction::new(func, &definitions, &cfg, &loops, id) else {
            continue;
        };
        if induction.counters.is_empty() {
            continue;
        }
        let least_frequency = MIN_SHARE * frequencies.of(loops.header(id));
        let hot_code: Vec<InstId> = loops
            .own_blocks(id)
            .filter(|&block| frequencies.of(block) >= least_frequency)
            .flat_map(|block| func.insts(block))
            .collect();
        // Few registers survive a call, so new bases would be spilled.
        if hot_code
            .iter()
            .any(|&inst| matches!(func[inst], Inst::Call(_)))
        {
            continue;
        }
        let accesses = affine_accesses(func, &definitions, &induction, &loops, id, &hot_code);
        let mut reducer = Reducer {
            func,
            definitions: &mut definitions,
            induction: &induction,
            pointer: cx.pointer(),
            bases: Vec::new(),
        };
        for access in accesses {
            if let Some(address) = reducer.reduce(&access) {
                reducer.set_address(access.id, address);
                cx.done(reducer.func.loc(access.id), || {
                    "simplified an address that moves with the loop's counter".into()
                });
                changed = true;
            }
        }
    }
    changed
}

fn affine_accesses(
    func: &Function,
    definitions: &Definitions,
    induction: &Induction,
    loops: &Loops,
    id: Loop,
    code: &[InstId],
) -> Vec<AffineAccess> {
    let mut forms = AffineForms::new(func, definitions, induction);
    for block in loops.own_blocks(id) {
        for inst in func.insts(block) {
            forms.derive(&func[inst]);
        }
    }
    let mut accesses = Vec::new();
    for &id in code {
        if let Some(address) = address_of(&func[id])
            && let Some(base) = forms.of(address.base)
        {
            accesses.push(AffineAccess { id, base });
        }
    }
    accesses
}

fn address_of(inst: &Inst) -> Option<Address> {
    match inst {
        Inst::Load { address, .. } | Inst::Store { address, .. } => Some(*address),
        Inst::Intrinsic(call) if matches!(call.op, Intrinsic::Prefetch { .. }) => {
            Some(call.args[0].into())
        }
        _ => None,
    }
}

impl Reducer<'_> {
    fn set_address(&mut self, access: InstId, new: Address) {
        if let Inst::Load { address, .. } | Inst::Store { address, .. } = &mut self.func[access] {
            *address = new;
            return;
        }
        // A prefetch has no offset of its own.
        let sum = self.emit(
            access,
            BinaryOp::Add,
            new.base,
            Operand::Int(new.offset.into()),
        );
        self.func[access].for_each_operand_mut(|address| *address = sum);
    }
    /// A cheaper address for an access, if there is one.
    fn reduce(&mut self, access: &AffineAccess) -> Option<Address> {
        let site = access.id;
        let old = address_of(&self.func[site]).expect("an access has an address");
        let family = self.family_of(&access.base)?;
        let counter = *self.induction.counter(family.counter)?;
        let is_cheap_already = family.invariants.is_empty()
            || (family.fits_addressing_mode() && self.is_addressing_mode(old.base, &counter));
        if is_cheap_already {
            return None;
        }
        let offset = old.displaced(access.base.offset)?.offset;
        let base = self.base_for(&family, &counter)?;
        if !family.fits_addressing_mode() {
            return Some(Address { base, offset });
        }

        let index = self.emit(
            site,
            BinaryOp::Mul,
            family.counter,
            Operand::Int(family.scale),
        );
        // The new address must lie in the same object as the old one.
        let base = if family.invariant_provenance().is_some() {
            self.emit_address(site, base, index)
        } else if family.provenance.is_some() && family.scale == 1 {
            self.emit_address(site, index, base)
        } else {
            self.emit(site, BinaryOp::Add, base, index)
        };
        Some(Address { base, offset })
    }

    /// There is none unless the form is made of one counter and a few invariants, all as wide as an address.
    fn family_of(&self, form: &Affine) -> Option<Family> {
        let mut counter = None;
        let mut scale = 0i64;
        let mut invariants = SmallVec::new();
        for &term in &form.terms {
            if let Operand::Var(var) = term.value
                && self.func.type_of(var) != self.pointer
            {
                return None;
            }
            let is_the_counter = self.induction.counter(term.value).is_some()
                && counter.is_none_or(|first| first == term.value);
            if is_the_counter {
                counter = Some(term.value);
                scale = scale.wrapping_add(term.factor);
            } else if self.is_invariant(term.value) && invariants.len() < MAX_INVARIANTS {
                invariants.push(term);
            } else {
                return None;
            }
        }
        Some(Family {
            counter: counter?,
            scale,
            invariants,
            provenance: form.base,
        })
    }

    fn is_invariant(&self, value: Operand) -> bool {
        self.induction
            .is_invariant(self.func, self.definitions, value)
    }

    /// Whether an address is computed as an invariant plus the counter, perhaps shifted.
    fn is_addressing_mode(&self, address: Operand, counter: &InductionVariable) -> bool {
        let is_index = |value| match self.definitions.inst(self.func, value) {
            Some(&Inst::Binary {
                op: BinaryOp::Shl,
                left,
                ..
            }) => counter.is_present_or_next(left),
            _ => counter.is_present_or_next(value),
        };
        match self.definitions.inst(self.func, address) {
            Some(&Inst::Binary {
                op: BinaryOp::Add,
                left,
                right,
                ..
            }) => {
                (is_index(left) && self.is_invariant(right))
                    || (is_index(right) && self.is_invariant(left))
            }
            _ => false,
        }
    }

    /// The base of a family. It is made when first asked for, unless the loop has too many.
    fn base_for(&mut self, family: &Family, counter: &InductionVariable) -> Option<Operand> {
        if let Some(known) = self.bases.iter().find(|base| base.family == *family) {
            return Some(known.value);
        }
        if self.bases.len() == MAX_BASES {
            return None;
        }
        let mut terms = family.invariants.clone();
        let value = if family.fits_addressing_mode() {
            self.sum_in_preheader(terms, family.invariant_provenance())
        } else {
            terms.push(Term {
                value: counter.start,
                factor: family.scale,
            });
            let pointer = NewCounter {
                ty: self.pointer,
                start: self.sum_in_preheader(terms, family.invariant_provenance()),
                step: self.pointer.signed(counter.step.wrapping_mul(family.scale)),
                no_overflow: false,
            };
            let added = pointer.add_beside(counter, self.induction, self.func, self.definitions);
            added.var.into()
        };
        self.bases.push(FamilyBase {
            family: family.clone(),
            value,
        });
        Some(value)
    }

    /// Adds up terms. If one of them gives the provenance, it comes last, as the base of an address.
    fn sum_in_preheader(
        &mut self,
        mut terms: SmallVec<[Term; 2]>,
        provenance: Option<Operand>,
    ) -> Operand {
        let end = self.func.terminator(self.induction.entry);
        if let Some(value) = provenance {
            let position = terms
                .iter()
                .position(|&term| term == Term { value, factor: 1 });
            terms.remove(position.expect("the base of a form is one of its terms"));
        }
        let mut sum = Operand::Int(0);
        for term in terms {
            let factor = Operand::int(self.pointer, term.factor);
            let product = self.emit(end, BinaryOp::Mul, term.value, factor);
            sum = self.emit(end, BinaryOp::Add, sum, product);
        }
        match provenance {
            Some(base) => self.emit_address(end, base, sum),
            None => sum,
        }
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
