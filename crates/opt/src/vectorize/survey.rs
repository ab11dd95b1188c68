//! What each value of a loop does from one iteration to the next.
//!
//! A *linear* value grows by a constant step, which is 0 for an invariant. All others *vary*, and become vectors.

use super::Refusal;
use super::reduction::{self, Reduction};
use index_vec::IndexVec;
use limpide_analysis::Definitions;
use limpide_ir::{
    Access, Address, BinaryOp, Block, Cond, Conversion, Effects, Function, Inst, InstId, Operand,
    Test, Type, UnaryOp, Var,
};
use rustc_hash::FxHashMap;

const MAX_INSTRUCTIONS: usize = 160;

/// What is known of the code around the loop.
pub struct Surroundings<'a> {
    pub definitions: &'a Definitions,
    pub uses: &'a IndexVec<Var, u32>,
    pub fast_math: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Linear {
    pub step: i64,
    /// As a signed number, it never wraps while the loop runs.
    is_exact: bool,
    /// It comes from a load that follows a store, so its first value holds only once the guards have passed.
    is_provisional: bool,
    /// Two values of one root differ by the difference of their offsets.
    pub root: Root,
    pub offset: i64,
}

/// A number for the part of a value that is not constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Zero,
    Atom(Operand),
    Compound(u32),
}

#[derive(Clone, Copy)]
pub struct Phi {
    pub id: InstId,
    pub var: Var,
    pub initial: Operand,
    pub next: Operand,
}

/// A load or store, and how its address moves.
#[derive(Clone, Copy)]
pub struct Stream {
    pub id: InstId,
    pub address: Address,
    pub access: Access,
    pub is_store: bool,
    /// With the address's own offset added.
    pub place: Linear,
}

pub struct Survey {
    pub block: Block,
    pub phis: Vec<Phi>,
    /// The instructions between the phis and the branch.
    pub body: Vec<InstId>,
    pub definitions: FxHashMap<Var, InstId>,
    linear: FxHashMap<Var, Linear>,
    pub streams: Vec<Stream>,
    pub reductions: Vec<Reduction>,
    /// Extensions that are linear only if their operand does not wrap, which a guard must check.
    pub may_wrap: Vec<InstId>,
    /// The loop goes on while this holds. The left side steps, and the right is invariant.
    pub test: Test,
    pub live_out: Vec<Var>,
    compounds: FxHashMap<(BinaryOp, Type, Root, Root), u32>,
}

/// The refusals that need no analysis, which are most.
pub fn check_shape(func: &Function, blocks: &[Block]) -> Result<(), Refusal> {
    let &[block] = blocks else {
        return Err("it has branches inside, or several exits");
    };
    for (count, id) in func.insts(block).enumerate() {
        match &func[id] {
            _ if count > MAX_INSTRUCTIONS => return Err("its body is too large"),
            Inst::Call(_) => return Err("it calls a function"),
            Inst::Load { access, .. } | Inst::Store { access, .. } if access.volatile => {
                return Err("it has a volatile access");
            }
            Inst::Load { access, .. } | Inst::Store { access, .. } if access.ty == Type::V128 => {
                return Err("it uses vectors already");
            }
            Inst::Compare { test, .. } if test.cond.plain() != test.cond => return Err(QUIET),
            Inst::Select(select) if select.test.cond.plain() != select.test.cond => {
                return Err(QUIET);
            }
            inst if inst
                .effects(func.settings.float)
                .contains(Effects::MUST_RAISE) =>
            {
                return Err("the program watches its floating-point exceptions");
            }
            Inst::Binary { op, .. } if op.is_division() => return Err("it divides integers"),
            Inst::CopyMemory { .. } | Inst::FillMemory { .. } => {
                return Err("it copies or fills whole objects");
            }
            Inst::Intrinsic(_) | Inst::Asm(_) => return Err("it has a builtin or assembly"),
            Inst::Jump(_) | Inst::Switch(_) | Inst::IndirectJump(_) => return Err(UNCOUNTED),
            _ => {}
        }
    }
    Ok(())
}

const QUIET: Refusal = "it compares floats quietly, and vectors would raise an exception for a NaN";
pub const UNCOUNTED: Refusal = "the number of iterations is not known when it starts";

impl Survey {
    pub fn new(func: &Function, block: Block, around: &Surroundings) -> Result<Survey, Refusal> {
        let Inst::Branch {
            test,
            then,
            otherwise,
            ..
        } = func[func.terminator(block)]
        else {
            return Err(UNCOUNTED);
        };
        let test = if then == block {
            Some(test)
        } else {
            test.negated()
        }
        .filter(|_| then != otherwise)
        .ok_or(UNCOUNTED)?;
        let mut survey = Survey {
            block,
            phis: Vec::new(),
            body: func
                .insts(block)
                .filter(|&id| !func[id].is_phi() && !func[id].is_terminator())
                .collect(),
            definitions: func
                .insts(block)
                .filter_map(|id| Some((func[id].result()?, id)))
                .collect(),
            linear: FxHashMap::default(),
            streams: Vec::new(),
            reductions: Vec::new(),
            may_wrap: Vec::new(),
            test,
            live_out: Vec::new(),
            compounds: FxHashMap::default(),
        };
        func.phis(block)
            .try_for_each(|id| survey.add_phi(func, id))?;
        for index in 0..survey.body.len() {
            survey.add(func, survey.body[index])?;
        }
        survey.orient_test()?;

        let mut inside: FxHashMap<Var, u32> = FxHashMap::default();
        func.insts(block)
            .for_each(|id| func[id].for_each_use(|var| *inside.entry(var).or_default() += 1));
        let results = func.insts(block).filter_map(|id| func[id].result());
        survey.live_out = results
            .filter(|var| around.uses[*var] > inside.get(var).copied().unwrap_or(0))
            .collect();
        survey.reductions = reduction::find(func, &survey, around.fast_math)?;
        if survey.reductions.is_empty() && !survey.streams.iter().any(|stream| stream.is_store) {
            return Err("it neither stores nor accumulates");
        }
        Ok(survey)
    }

    /// There is none for a value that varies.
    pub fn linear(&self, value: Operand) -> Option<Linear> {
        let invariant = |root, offset| Linear {
            step: 0,
            is_exact: true,
            is_provisional: false,
            root,
            offset,
        };
        Some(match value {
            Operand::Var(var) if self.definitions.contains_key(&var) => {
                return self.linear.get(&var).copied();
            }
            Operand::Int(value) => invariant(Root::Zero, value),
            Operand::Global(global, offset) => {
                invariant(Root::Atom(Operand::Global(global, 0)), offset.into())
            }
            Operand::Slot(slot, offset) => {
                invariant(Root::Atom(Operand::Slot(slot, 0)), offset.into())
            }
            _ => invariant(Root::Atom(value), 0),
        })
    }

    pub fn is_invariant(&self, value: Operand) -> bool {
        self.linear(value).is_some_and(|linear| linear.step == 0)
    }

    /// The instruction of the loop that computes a value.
    pub fn definition<'a>(&self, func: &'a Function, value: Operand) -> Option<&'a Inst> {
        Some(&func[*self.definitions.get(&value.as_var()?)?])
    }

    fn add_phi(&mut self, func: &Function, id: InstId) -> Result<(), Refusal> {
        let Inst::Phi {
            dst: var,
            ref inputs,
        } = func[id]
        else {
            return Ok(());
        };
        let (initial, next) = match inputs[..] {
            [(from, next), (_, initial)] | [(_, initial), (from, next)] if from == self.block => {
                (initial, next)
            }
            _ => return Err("it is entered from several places"),
        };
        if func.type_of(var) == Type::V128 {
            return Err("it uses vectors already");
        }
        self.phis.push(Phi {
            id,
            var,
            initial,
            next,
        });
        let (mut value, mut step, mut is_exact) = (next, 0i64, true);
        while let Some(&Inst::Binary {
            op: op @ (BinaryOp::Add | BinaryOp::Sub),
            left,
            right: Operand::Int(constant),
            no_overflow,
            ..
        }) = self.definition(func, value)
        {
            step = if op == BinaryOp::Add {
                step.wrapping_add(constant)
            } else {
                step.wrapping_sub(constant)
            };
            (value, is_exact) = (left, is_exact && no_overflow);
        }
        if value == var.into() && func.type_of(var).is_int() && i32::try_from(step).is_ok() {
            self.linear.insert(
                var,
                Linear {
                    step,
                    is_exact,
                    is_provisional: false,
                    root: Root::Atom(value),
                    offset: 0,
                },
            );
        }
        Ok(())
    }

    fn add(&mut self, func: &Function, id: InstId) -> Result<(), Refusal> {
        let inst = &func[id];
        let (mut is_invariant, mut is_provisional) = (true, false);
        inst.for_each_operand(|&operand| {
            is_invariant &= self.is_invariant(operand);
            is_provisional |= self
                .linear(operand)
                .is_some_and(|linear| linear.is_provisional);
        });
        if let Inst::Load {
            address, access, ..
        }
        | Inst::Store {
            address, access, ..
        } = *inst
        {
            self.add_stream(id, address, access, inst.result().is_none())?;
            if is_invariant && is_provisional {
                return Err("it follows a pointer that one of its stores may have changed");
            }
            is_provisional = self.streams.iter().any(|stream| stream.is_store);
        }
        let Some(dst) = inst.result() else {
            return Ok(());
        };
        if func.type_of(dst) == Type::V128 {
            return Err("it uses vectors already");
        }
        let opaque = Linear {
            step: 0,
            is_exact: true,
            is_provisional,
            root: Root::Atom(dst.into()),
            offset: 0,
        };
        let linear = self
            .arithmetic(func, id, opaque)
            .or(is_invariant.then_some(opaque));
        self.linear.extend(linear.map(|linear| {
            (
                dst,
                Linear {
                    is_provisional,
                    ..linear
                },
            )
        }));
        Ok(())
    }

    fn add_stream(
        &mut self,
        id: InstId,
        address: Address,
        access: Access,
        is_store: bool,
    ) -> Result<(), Refusal> {
        let base = self
            .linear(address.base)
            .ok_or("an address does not advance by a constant step")?;
        match base.step {
            0 if is_store => return Err("it stores to the same place in every iteration"),
            step if step == 0 || step == i64::from(access.ty.bytes()) => {}
            step if step < 0 => return Err("it walks an array backwards"),
            _ => return Err("it skips elements of an array"),
        }
        let place = Linear {
            offset: base.offset.wrapping_add(address.offset.into()),
            ..base
        };
        self.streams.push(Stream {
            id,
            address,
            access,
            is_store,
            place,
        });
        Ok(())
    }

    /// The result of an operation that keeps linear operands linear. `opaque` describes it without relating it to
    /// other values, as must be done wherever 32 bits may have wrapped.
    fn arithmetic(&mut self, func: &Function, id: InstId, opaque: Linear) -> Option<Linear> {
        use BinaryOp::*;
        let (op, ty, left, right, no_overflow) = match func[id] {
            Inst::Copy { value, .. } => return self.linear(value),
            Inst::Binary {
                op,
                ty,
                left,
                right,
                no_overflow,
                ..
            } => (op, ty, left, right, no_overflow),
            Inst::Unary {
                op: UnaryOp::Neg,
                ty,
                value,
                ..
            } => (Sub, ty, Operand::Int(0), value, false),
            // The root is new, so that the result shares no base with an address of another provenance.
            Inst::Convert { op, value, .. } if op.changes_provenance() => {
                return Some(Linear {
                    step: self.linear(value)?.step,
                    is_exact: false,
                    ..opaque
                });
            }
            Inst::Convert {
                op: Conversion::Truncate,
                value,
                ..
            } => {
                let step = Type::I32.signed(self.linear(value)?.step);
                return Some(Linear {
                    step,
                    is_exact: step == 0,
                    ..opaque
                });
            }
            Inst::Convert {
                op: op @ (Conversion::SignExtend | Conversion::ZeroExtend),
                from: Type::I32,
                value,
                ..
            } => {
                let narrow = self
                    .linear(value)
                    .filter(|narrow| narrow.step != 0 || op == Conversion::SignExtend)?;
                if op == Conversion::SignExtend
                    && narrow.is_exact
                    && value
                        .as_var()
                        .is_some_and(|var| func.type_of(var) == Type::I32)
                {
                    // No sum has this operator in its root, so it can stand for the extension.
                    return Some(Linear {
                        root: self.compound(SShr, Type::I32, narrow.root, Root::Zero),
                        ..narrow
                    });
                }
                self.may_wrap.extend((narrow.step != 0).then_some(id));
                return Some(Linear {
                    step: narrow.step,
                    ..opaque
                });
            }
            _ => return None,
        };
        let (a, b) = (self.linear(left)?, self.linear(right)?);
        let (step, offset, root) = match (op, right.as_int()) {
            (Add, _) => (
                a.step.wrapping_add(b.step),
                a.offset.wrapping_add(b.offset),
                b.root,
            ),
            (Sub, _) => (
                a.step.wrapping_sub(b.step),
                a.offset.wrapping_sub(b.offset),
                b.root,
            ),
            (Mul, Some(factor)) => (
                a.step.wrapping_mul(factor),
                a.offset.wrapping_mul(factor),
                Root::Atom(right),
            ),
            (Shl, Some(count @ 0..32)) => (a.step << count, a.offset << count, Root::Atom(right)),
            _ => return None,
        };
        let step = ty.signed(step);
        i32::try_from(step).ok()?;
        let is_exact = no_overflow && a.is_exact && b.is_exact;
        Some(match root {
            _ if ty == Type::I32 && !is_exact => Linear {
                step,
                is_exact: a.step == 0 && b.step == 0,
                ..opaque
            },
            Root::Zero => Linear {
                step,
                is_exact,
                offset,
                ..a
            },
            _ => Linear {
                step,
                is_exact,
                offset,
                root: self.compound(op, ty, a.root, root),
                ..a
            },
        })
    }

    fn compound(&mut self, op: BinaryOp, ty: Type, left: Root, right: Root) -> Root {
        let count = self.compounds.len() as u32;
        Root::Compound(*self.compounds.entry((op, ty, left, right)).or_insert(count))
    }

    fn orient_test(&mut self) -> Result<(), Refusal> {
        use Cond::*;
        if self.is_invariant(self.test.left) {
            self.test = self.test.swapped();
        }
        let step = self
            .linear(self.test.left)
            .filter(|_| self.is_invariant(self.test.right))
            .ok_or(UNCOUNTED)?
            .step;
        let approaches = match self.test.cond {
            Ne => true,
            SLt | SLe | ULt | ULe => step > 0,
            SGt | SGe | UGt | UGe => step < 0,
            _ => false,
        };
        if approaches && step.unsigned_abs().is_power_of_two() {
            Ok(())
        } else {
            Err(UNCOUNTED)
        }
    }
}
