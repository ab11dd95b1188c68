//! What each value of a loop does from one iteration to the next.
//!
//! An *affine* value grows by a constant step, which is 0 for an invariant. All others *vary*, and become vectors.
//!
//! ```text
//! L1: i = phi(L0: 0, L1: j)       affine, step 1
//!     s = phi(L0: 0, L1: u)       varies: a reduction
//!     t = a + i !address          affine, step 1
//!     x = load.u8 t               varies: it comes from a stream
//!     u = s + x                   varies
//!     j = i + 1                   affine, step 1
//!     if j != n goto L1
//! ```
//!
//! [`AffineForms`] says what is sure. The vectorizer assumes two things more, and has guards check them: that an index
//! does not wrap before it is extended, and that no store changes what a load from a fixed address gives.

use super::reduction::{self, Reduction};
use super::shape::{HAS_VECTORS, UNCOUNTED};
use super::{Refusal, Surroundings};
use crate::edit;
use limpide_analysis::Loop;
use limpide_analysis::induction::{Affine, AffineForms, AffineTest, ExitTest, Induction};
use limpide_ir::{Access, Address, Block, Conversion, Function, Inst, InstId, Operand, Type, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// A phi of the loop, with what it takes from the way in and from the back edge.
#[derive(Clone, Copy)]
pub struct HeaderPhi {
    pub id: InstId,
    pub var: Var,
    pub initial: Operand,
    pub next: Operand,
}

/// A load or store that walks an array one element at a time, or a load that stays in one place.
pub struct Stream {
    pub id: InstId,
    pub address: Address,
    pub access: Access,
    pub is_store: bool,
    /// The form of the whole address, with its offset.
    pub form: Affine,
}

/// A loop of one block that can be vectorized, if its accesses allow it.
pub struct ScalarLoop {
    pub block: Block,
    pub phis: Vec<HeaderPhi>,
    /// The instructions between the phis and the branch.
    pub body: Vec<InstId>,
    pub test: AffineTest,
    pub streams: Vec<Stream>,
    pub reductions: Vec<Reduction>,
    /// Extensions that are affine only if their operand does not wrap, which a guard must check.
    pub may_wrap: Vec<InstId>,
    /// The loop's variables that later code reads.
    pub live_out: Vec<Var>,
    values: FxHashMap<Var, LoopValue>,
}

/// A variable that the loop assigns.
struct LoopValue {
    definition: InstId,
    /// There is none if it varies.
    step: Option<i64>,
}

impl ScalarLoop {
    pub fn new(func: &Function, id: Loop, around: &Surroundings) -> Result<ScalarLoop, Refusal> {
        let Surroundings { cfg, loops, .. } = *around;
        let block = loops.header(id);
        let exit = ExitTest::new(func, cfg, loops, id).ok_or(UNCOUNTED)?;
        let induction = Induction::new(func, &around.definitions, cfg, loops, id)
            .ok_or("it is entered from several places")?;
        let mut classifier = Classifier {
            forms: AffineForms::new(func, &around.definitions, &induction),
            streams: Vec::new(),
            may_wrap: Vec::new(),
            provisional: FxHashSet::default(),
        };
        let mut phis = Vec::new();
        let mut body = Vec::new();
        let mut values = FxHashMap::default();
        for id in func.insts(block).filter(|&id| !func[id].is_terminator()) {
            if let Inst::Phi { dst, ref inputs } = func[id] {
                phis.push(HeaderPhi {
                    id,
                    var: dst,
                    initial: edit::input_from(inputs, induction.entry),
                    next: edit::input_from(inputs, block),
                });
            } else {
                body.push(id);
                classifier.visit(id, &func[id])?;
            }
            if let Some(var) = func[id].result() {
                if !func.type_of(var).is_scalar() {
                    return Err(HAS_VECTORS);
                }
                let step = classifier.forms.step(var.into());
                values.insert(
                    var,
                    LoopValue {
                        definition: id,
                        step,
                    },
                );
            }
        }
        // The trip count is found by a shift, not a division.
        let test = AffineTest::new(&classifier.forms, &exit)
            .filter(|test| test.step.unsigned_abs().is_power_of_two())
            .ok_or(UNCOUNTED)?;

        let mut scalar = ScalarLoop {
            block,
            phis,
            body,
            test,
            streams: classifier.streams,
            reductions: Vec::new(),
            may_wrap: classifier.may_wrap,
            live_out: live_out(func, block, around),
            values,
        };
        scalar.reductions = reduction::find(func, &scalar)?;
        let has_store = scalar.streams.iter().any(|stream| stream.is_store);
        if !has_store && scalar.reductions.is_empty() {
            return Err("it neither stores nor accumulates");
        }
        Ok(scalar)
    }

    /// What a value gains in each iteration. There is no step for one that varies.
    pub fn step(&self, value: Operand) -> Option<i64> {
        match self.value(value) {
            Some(inside) => inside.step,
            None => Some(0),
        }
    }

    pub fn varies(&self, var: Var) -> bool {
        self.step(var.into()).is_none()
    }

    pub fn is_invariant(&self, value: Operand) -> bool {
        self.step(value) == Some(0)
    }

    /// The instruction of the loop that computes a value.
    pub fn definition<'a>(&self, func: &'a Function, value: Operand) -> Option<&'a Inst> {
        Some(&func[self.value(value)?.definition])
    }

    fn value(&self, value: Operand) -> Option<&LoopValue> {
        self.values.get(&value.as_var()?)
    }
}

/// The variables of a block that have more uses in the function than in the block.
fn live_out(func: &Function, block: Block, around: &Surroundings) -> Vec<Var> {
    let mut uses_inside: FxHashMap<Var, u32> = FxHashMap::default();
    for id in func.insts(block) {
        func[id].for_each_use(|var| *uses_inside.entry(var).or_default() += 1);
    }
    func.insts(block)
        .filter_map(|id| func[id].result())
        .filter(|&var| around.uses[var] > uses_inside.get(&var).copied().unwrap_or(0))
        .collect()
}

/// Goes through the body once, in order.
struct Classifier<'a> {
    forms: AffineForms<'a>,
    streams: Vec<Stream>,
    may_wrap: Vec<InstId>,
    /// What comes from a load that follows a store. Its first value can be computed before the loop, but is right only
    /// once the guards have passed.
    provisional: FxHashSet<Operand>,
}

impl Classifier<'_> {
    fn visit(&mut self, id: InstId, inst: &Inst) -> Result<(), Refusal> {
        let mut is_invariant = true;
        let mut is_provisional = false;
        inst.for_each_operand(|&operand| {
            is_invariant &= self.forms.step(operand) == Some(0);
            is_provisional |= self.provisional.contains(&operand);
        });
        if matches!(inst, Inst::Load { .. } | Inst::Store { .. }) {
            self.add_stream(id, inst)?;
            // This load would run before the guards, from an address that may be wrong.
            if is_invariant && is_provisional {
                return Err("it follows a pointer that one of its stores may have changed");
            }
            is_provisional = self.streams.iter().any(|stream| stream.is_store);
        }
        let Some(dst) = inst.result() else {
            return Ok(());
        };

        self.forms.derive(inst);
        if self.forms.step(dst.into()).is_none() {
            if is_invariant {
                self.forms.assume_step(dst, 0);
            } else if let Some(step) = self.step_unless_wrapping(inst) {
                self.forms.assume_step(dst, step);
                self.may_wrap.push(id);
            } else {
                return Ok(());
            }
        }
        if is_provisional {
            self.provisional.insert(dst.into());
        }
        Ok(())
    }

    /// The step of an extended index, for as long as the index does not wrap.
    fn step_unless_wrapping(&self, inst: &Inst) -> Option<i64> {
        match *inst {
            Inst::Convert {
                op: Conversion::SignExtend | Conversion::ZeroExtend,
                from: Type::I32,
                value,
                ..
            } => self.forms.step(value),
            _ => None,
        }
    }

    fn add_stream(&mut self, id: InstId, inst: &Inst) -> Result<(), Refusal> {
        let (Inst::Load {
            address, access, ..
        }
        | Inst::Store {
            address, access, ..
        }) = *inst
        else {
            unreachable!("only loads and stores are streams");
        };
        let is_store = matches!(inst, Inst::Store { .. });
        let base = self
            .forms
            .of(address.base)
            .ok_or("an address does not advance by a constant step")?;
        if base.step == 0 && is_store {
            return Err("it stores to the same place in every iteration");
        }
        if base.step < 0 {
            return Err("it walks an array backwards");
        }
        if base.step != 0 && base.step != i64::from(access.ty.bytes()) {
            return Err("it skips elements of an array");
        }
        self.streams.push(Stream {
            id,
            address,
            access,
            is_store,
            form: base.displaced(address.offset.into()),
        });
        Ok(())
    }
}
