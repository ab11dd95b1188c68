//! What each value of a loop does from one iteration to the next.
//!
//! A *linear* value grows by a fixed stride, which is 0 for an invariant. All others *vary*, and become vectors.
//!
//! ```text
//! L1: i = phi(L0: 0, L1: j)       stride 1
//!     s = phi(L0: 0, L1: u)       varies
//!     k = i * n                   a stride that only the running program knows
//!     t = a + k !address          likewise
//!     x = load.u8 t               varies: it comes from a stream
//!     u = s + x                   varies
//!     j = i + 1                   stride 1
//!     if j != m goto L1
//! ```
//!
//! The analyses say what is sure. The vectorizer assumes more, and has guards check it: that an index does not wrap
//! before it is extended, that no store changes what a load from a fixed address gives, and perhaps that an unknown
//! stride is one element.

use super::Refusal;
use super::body::{FlatStatement, LoopBody};
use super::rounding;
use super::shape::UNCOUNTED;
use limpide_analysis::Definitions;
use limpide_analysis::induction::{Affine, AffineForms, AffineTest, Induction, Linear, Stride};
use limpide_ir::{Access, Address, Conversion, Function, Inst, Operand, Type, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// A load or store, through all iterations.
pub struct Stream {
    /// The number of its statement.
    pub statement: usize,
    pub address: Address,
    pub access: Access,
    /// There is none for a load.
    pub stored: Option<Operand>,
    pub predicate: Option<Var>,
    pub walk: Walk,
}

/// How an address moves.
pub enum Walk {
    /// By a constant step. The form is that of the whole address, with its offset.
    Affine(Affine),
    /// By a stride that only the running program knows.
    Strided,
    /// In no regular way.
    Indexed,
}

impl Stream {
    pub fn is_store(&self) -> bool {
        self.stored.is_some()
    }

    pub fn size(&self) -> i64 {
        self.access.ty.bytes().into()
    }

    pub fn step(&self) -> Option<i64> {
        match &self.walk {
            Walk::Affine(form) => Some(form.step),
            Walk::Strided | Walk::Indexed => None,
        }
    }

    /// The value in whose object it lies, if the code names one.
    pub fn object(&self) -> Option<Operand> {
        match &self.walk {
            Walk::Affine(form) => form.base,
            Walk::Strided | Walk::Indexed => None,
        }
    }

    /// Whether it goes to one place in every iteration. Such a load is done before the loop, and such a store after it.
    pub fn is_fixed(&self) -> bool {
        self.step() == Some(0) && self.predicate.is_none()
    }

    /// By how many bytes it is ahead of another stream, if that is always the same, and a small number.
    pub fn distance_from(&self, other: &Stream) -> Option<i64> {
        let distance = match (&self.walk, &other.walk) {
            (Walk::Affine(own), Walk::Affine(others)) if own.step == others.step => {
                own.distance_from(others)?
            }
            (Walk::Affine(_), _) | (_, Walk::Affine(_)) => return None,
            _ if self.address.base == other.address.base => {
                i64::from(self.address.offset) - i64::from(other.address.offset)
            }
            _ => return None,
        };
        (distance.unsigned_abs() < 1 << 28).then_some(distance)
    }
}

/// An index of 32 bits, extended to 64.
#[derive(Clone, Copy)]
pub struct IndexExtension {
    pub var: Var,
    /// An earlier one of a neighbouring index, and by how much this one is taken to exceed it.
    pub neighbour: Option<(Var, i64)>,
}

/// What to make of a stride that is no constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownStrides {
    Any,
    /// Take it to be one element. The scalar loop serves for the others, which is called *versioning*.
    OneElement,
}

pub struct Motion {
    /// If its stride is no constant, its step is only the direction that it must have.
    pub test: AffineTest,
    pub streams: Vec<Stream>,
    /// Extensions that are linear only if their operand does not wrap, which a guard must check.
    pub may_wrap: Vec<IndexExtension>,
    /// Addresses whose stride is only assumed, with that stride.
    pub assumed_strides: Vec<(Var, i64)>,
    /// For each variable of the loop. There is none for one that varies.
    values: FxHashMap<Var, Option<Linear>>,
}

impl Motion {
    pub fn new(
        func: &Function,
        body: &LoopBody,
        definitions: &Definitions,
        induction: &Induction,
        unknown_strides: UnknownStrides,
    ) -> Result<Motion, Refusal> {
        let mut classifier = Classifier {
            func,
            forms: AffineForms::new(func, definitions, induction),
            unknown_strides,
            provisional: FxHashSet::default(),
            indices: Vec::new(),
            motion: Motion {
                test: AffineTest {
                    repeats: body.repeats,
                    step: 0,
                },
                streams: Vec::new(),
                may_wrap: Vec::new(),
                assumed_strides: Vec::new(),
                values: FxHashMap::default(),
            },
        };
        for phi in &body.phis {
            let is_invariant = |value| induction.is_invariant(func, definitions, value);
            let advance = induction.advance(func, definitions, phi.var, phi.next, is_invariant);
            let linear = advance.map(|it| linear(it.stride, it.no_overflow));
            classifier.motion.values.insert(phi.var, linear);
        }
        for (number, statement) in body.statements.iter().enumerate() {
            classifier.visit(number, statement)?;
        }
        let mut motion = classifier.motion;
        let towards = |direction| {
            let step_of = |value| Some(motion.stride(value)?.constant().unwrap_or(direction));
            AffineTest::from_steps(body.repeats, step_of)
        };
        motion.test = towards(1).or_else(|| towards(-1)).ok_or(UNCOUNTED)?;
        Ok(motion)
    }

    fn linear(&self, value: Operand) -> Option<Linear> {
        match value.as_var().and_then(|var| self.values.get(&var)) {
            Some(&inside) => inside,
            None => Some(Linear::INVARIANT),
        }
    }

    /// What a value gains in each iteration. There is no stride for one that varies.
    pub fn stride(&self, value: Operand) -> Option<Stride> {
        Some(self.linear(value)?.inner)
    }

    /// The stride, if it is a constant.
    pub fn step(&self, value: Operand) -> Option<i64> {
        self.stride(value)?.constant()
    }

    pub fn varies(&self, value: impl Into<Operand>) -> bool {
        self.stride(value.into()).is_none()
    }

    pub fn is_invariant(&self, value: Operand) -> bool {
        self.step(value) == Some(0)
    }

    pub fn is_from_outside(&self, value: Operand) -> bool {
        value
            .as_var()
            .is_none_or(|var| !self.values.contains_key(&var))
    }

    /// The number of a statement's stream.
    pub fn stream_of(&self, statement: usize) -> usize {
        let found = self
            .streams
            .binary_search_by_key(&statement, |stream| stream.statement);
        found.expect("every access is a stream")
    }
}

fn linear(stride: Stride, no_overflow: bool) -> Linear {
    Linear {
        inner: stride,
        outer: Stride::ZERO,
        no_overflow,
    }
}

/// Goes through the body once, in order.
struct Classifier<'a> {
    func: &'a Function,
    forms: AffineForms<'a>,
    unknown_strides: UnknownStrides,
    motion: Motion,
    /// What comes from a load that follows a store. Its first value can be computed before the loop, but is right only
    /// once the guards have passed.
    provisional: FxHashSet<Operand>,
    indices: Vec<ExtendedIndex>,
}

/// An extension that may wrap, and the form of its operand.
struct ExtendedIndex {
    var: Var,
    op: Conversion,
    index: Affine,
}

impl Classifier<'_> {
    fn visit(&mut self, number: usize, statement: &FlatStatement) -> Result<(), Refusal> {
        let inst = &statement.inst;
        let mut has_steps = true;
        let mut is_invariant = statement.predicate.is_none() && rounding::of(inst).is_none();
        let mut is_provisional = false;
        inst.for_each_operand(|&operand| {
            has_steps &= self.motion.step(operand).is_some();
            is_invariant &= self.motion.is_invariant(operand);
            is_provisional |= self.provisional.contains(&operand);
        });
        if matches!(inst, Inst::Load { .. } | Inst::Store { .. }) {
            self.add_stream(number, statement);
            // This load would run before the guards, from an address that may be wrong.
            if is_invariant && is_provisional {
                return Err("it follows a pointer that one of its stores may have changed");
            }
            is_provisional = self.motion.streams.iter().any(Stream::is_store);
        } else if is_provisional {
            is_invariant &= inst.effects(self.func.settings.float).is_empty();
        }
        let Some(dst) = inst.result() else {
            return Ok(());
        };

        if has_steps {
            self.forms.derive(inst);
        }
        let derived = self
            .forms
            .derived(dst)
            .map(|form| linear(Stride::Constant(form.step), form.no_overflow));
        let result = if derived.is_some() {
            derived
        } else if is_invariant {
            Some(Linear::INVARIANT)
        } else {
            Linear::of_result(inst, self.func, |value| self.motion.linear(value))
                .or_else(|| self.unless_wrapping(inst))
        };
        if let Some(step) = result.and_then(|it| it.inner.constant())
            && self.forms.derived(dst).is_none()
        {
            self.forms.assume_step(dst, step);
        }
        self.motion.values.insert(dst, result);
        if is_provisional && result.is_some() {
            self.provisional.insert(dst.into());
        }
        Ok(())
    }

    /// An extended index is linear for as long as the index does not wrap.
    fn unless_wrapping(&mut self, inst: &Inst) -> Option<Linear> {
        let linear = Linear::unless_wrapping(inst, |value| self.motion.linear(value))?;
        let Inst::Convert { dst, op, value, .. } = *inst else {
            unreachable!("an extension is a conversion");
        };
        let mut neighbour = None;
        if let Some(index) = self
            .forms
            .of(value)
            .filter(|_| linear.inner.constant().is_some())
        {
            // `a[i]` and `a[i + 1]` are neighbours in memory too, unless the index wraps between them.
            neighbour = self.indices.iter().find_map(|earlier| {
                let distance = index
                    .distance_from(&earlier.index)
                    .filter(|_| earlier.op == op)?;
                Some((earlier.var, Type::I32.signed(distance)))
            });
            self.indices.push(ExtendedIndex {
                var: dst,
                op,
                index,
            });
        }
        if let Some((earlier, distance)) = neighbour {
            self.forms.assume_sum(dst, earlier, distance);
        }
        self.motion.may_wrap.push(IndexExtension {
            var: dst,
            neighbour,
        });
        Some(linear)
    }

    fn add_stream(&mut self, number: usize, statement: &FlatStatement) {
        let (address, access, stored) = match statement.inst {
            Inst::Load {
                address, access, ..
            } => (address, access, None),
            Inst::Store {
                address,
                access,
                value,
            } => (address, access, Some(value)),
            _ => unreachable!("only loads and stores are streams"),
        };
        let walk = self.walk_of(address, access);
        self.motion.streams.push(Stream {
            statement: number,
            address,
            access,
            stored,
            predicate: statement.predicate,
            walk,
        });
    }

    fn walk_of(&mut self, address: Address, access: Access) -> Walk {
        let form = match (self.motion.stride(address.base), address.base) {
            (None, _) => return Walk::Indexed,
            (Some(Stride::Constant(_)), base) => self.forms.of(base).expect("it has a step"),
            (_, Operand::Var(base)) if self.unknown_strides == UnknownStrides::OneElement => {
                let assumed = (base, i64::from(access.ty.bytes()));
                if !self.motion.assumed_strides.contains(&assumed) {
                    self.motion.assumed_strides.push(assumed);
                }
                Affine::stepping(base, assumed.1)
            }
            _ => return Walk::Strided,
        };
        Walk::Affine(form.displaced(address.offset.into()))
    }
}
