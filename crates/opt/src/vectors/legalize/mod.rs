//! Legalization: rewrites the vector code that a function's features cannot run, until its back end can.
//!
//! ```text
//! v256 c = add.i32(a, b)       →      v128 c.low = add.i32(a.low, b.low)           without AVX
//!                                     v128 c.high = add.i32(a.high, b.high)
//! ```
//!
//! | Step | Rewrites |
//! |---|---|
//! | [`halves`] | An operation on wide vectors, as two on their halves |
//! | [`recipes`] | An operation that is lacking, by other vector operations |
//! | [`scalars`] | What is left, lane by lane |
//! | [`parts`] | A variable that no register holds, as several that one does |
//! | [`in_memory`] | Where there are no vector registers at all, each such variable as a slot |
//!
//! The first three call each other through [`Legalizer::emit`]. Of operations on vectors that are too wide, they leave
//! only those that make them and take them apart, which the last two remove.
//!
//! What has no other form stays, for the back end to refuse: fused multiply-add, the roundings, and a wide argument,
//! result, or operand of assembly. Takes either form; keeps the CFG; linear.

mod accesses;
mod halves;
mod in_memory;
mod parts;
mod recipes;
mod scalars;

use super::{VectorWriter, has_vectors};
use crate::Context;
use crate::edit::Cursor;
use limpide_ir::{
    Features, Function, Inst, InstId, Intrinsic, Operand, Target, Type, VectorOp, VectorWidth,
};

/// Tells whether there is vector code that was changed.
pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    // An undefined vector needs no variable.
    let names_a_vector = |id| match &func[id] {
        Inst::Intrinsic(call) => {
            matches!(call.op, Intrinsic::Vector(..) | Intrinsic::VectorMemory(..))
        }
        Inst::Store { access, .. } => access.ty.is_vector(),
        _ => false,
    };
    if !has_vectors(func) && !func.all_insts().any(names_a_vector) {
        return false;
    }
    let target = cx.module.target;
    rewrite(func, target, |func, id| {
        cx.rule("legalize-vector", func.loc(id))
    })
}

/// The pass, for a function that comes straight from a front end and goes through no other.
#[inline]
pub fn legalize_vectors(func: &mut Function, target: Target) {
    if has_vectors(func) {
        rewrite(func, target, |_, _| {});
    }
}

fn rewrite(func: &mut Function, target: Target, mut note: impl FnMut(&Function, InstId)) -> bool {
    let settings = &func.settings;
    let features = settings.features;
    let may_use_vectors = !settings.general_registers_only && !settings.saves_all_registers;
    let widest = target.widest_vector(features).filter(|_| may_use_vectors);
    let mut changed = false;
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(site) = cursor.next(func) {
            let mut legalizer = Legalizer {
                code: VectorWriter { func, site },
                target,
                features,
                widest,
            };
            if legalizer.replace_site() {
                note(func, site);
                func.remove_redundant(site);
                changed = true;
            }
        }
    }
    match widest {
        Some(widest) => changed |= parts::split_variables(func, widest, target.pointer()),
        None => {
            changed |= parts::split_variables(func, VectorWidth::V128, target.pointer());
            changed |= in_memory::move_variables(func, target.pointer());
        }
    }
    changed
}

/// Whether an instruction cannot be cut in pieces, and has an argument or a result of an unfit type.
fn has_fixed_operand(func: &Function, inst: &Inst, is_unfit: impl Fn(Type) -> bool) -> bool {
    let mut found = false;
    match inst {
        Inst::Intrinsic(call) if matches!(call.op, Intrinsic::Vector(..)) => return false,
        Inst::Call(call) => found = call.args.iter().any(|arg| is_unfit(arg.ty)),
        Inst::Intrinsic(_) | Inst::Asm(_) => {}
        _ => return false,
    }
    inst.for_each_use(|var| found |= is_unfit(func.type_of(var)));
    inst.for_each_result(|&var| found |= is_unfit(func.type_of(var)));
    found
}

/// Whether a vector that is unfit for registers is passed, returned, or otherwise needed whole.
fn is_needed_whole(func: &Function, is_unfit: impl Fn(Type) -> bool + Copy) -> bool {
    let parameters = func.params.iter().map(|param| func.type_of(param.var));
    parameters.chain(func.results.iter().copied()).any(is_unfit)
        || func
            .all_insts()
            .any(|id| has_fixed_operand(func, &func[id], is_unfit))
}

struct Legalizer<'a> {
    code: VectorWriter<'a>,
    target: Target,
    features: Features,
    /// There is none if the function may use no vector register.
    widest: Option<VectorWidth>,
}

impl Legalizer<'_> {
    /// Writes what is to replace the instruction at the site, and tells whether it needs replacing.
    fn replace_site(&mut self) -> bool {
        let Inst::Intrinsic(call) = &self.code.func[self.code.site] else {
            return false;
        };
        let dst = call.dst;
        let value = match call.op {
            Intrinsic::Vector(op, width) if !self.may_stay(op, width) => {
                let args = call.args.clone();
                self.emit(op, width, &args)
            }
            Intrinsic::VectorMemory(access, width) if !self.has_access(access, width) => {
                let args = call.args.clone();
                self.access(access, width, &args)
            }
            _ => return false,
        };
        if let Some(dst) = dst {
            self.code.assign(dst, value);
        }
        true
    }

    fn has(&self, op: VectorOp, width: VectorWidth) -> bool {
        self.widest.is_some() && op.cost(width, self.target, self.features).is_some()
    }

    /// Whether the back end has the operation, or a later step removes it.
    fn may_stay(&self, op: VectorOp, width: VectorWidth) -> bool {
        use VectorOp::*;
        match op {
            Constant(_) | Part(..) | Join | ZeroPad(_) => true,
            Extract(..) | Insert(..) if width == VectorWidth::V128 => true,
            _ if width == VectorWidth::V128 && !op.has_other_form() => true,
            _ => self.has(op, width),
        }
    }

    /// Writes an operation in a form that may stay.
    fn emit(&mut self, op: VectorOp, width: VectorWidth, args: &[Operand]) -> Operand {
        if self.may_stay(op, width) {
            return self.code.vector(op, width, args);
        }
        let widest = self.widest;
        let prefers_halves = width
            .half()
            .is_some_and(|half| Some(width) > widest || self.has(op, half));
        // A recipe only multiplies the work if its own operations end up as scalars.
        let wants_recipe = widest.is_some() || !scalars::can_scalarize(op);
        if !prefers_halves
            && wants_recipe
            && let Some(result) = self.by_recipe(op, width, args)
        {
            result
        } else if width == VectorWidth::V128 {
            self.by_scalars(op, args)
        } else {
            self.by_halves(op, width, args)
        }
    }
}
