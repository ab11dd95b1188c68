//! The instructions, and uniform access to what each reads, defines and jumps to.

use crate::{
    Access, Address, Asm, AsmPlace, BinaryOp, Block, Call, Cond, Conversion, GlobalId,
    IntrinsicCall, Operand, Probability, Type, UnaryOp, Var,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// An instruction reads all its operands before it assigns any result. Rare, large ones are boxed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
// The fields lie as they are written, so that every `dst` has the same place and needs no case of its own.
#[repr(u8)]
pub enum Inst {
    Copy {
        dst: Var,
        value: Operand,
    },
    Unary {
        dst: Var,
        op: UnaryOp,
        ty: Type,
        value: Operand,
    },
    Binary {
        dst: Var,
        op: BinaryOp,
        ty: Type,
        left: Operand,
        right: Operand,
        /// Signed overflow of this `Add`, `Sub` or `Mul` (or of the `Shl` that stands for one) is undefined
        /// behaviour. Whoever speculates, merges or rewrites one must clear it.
        no_overflow: bool,
        /// This `Add` or `Sub` computes an address in the object that `left` belongs to, whatever `right` is.
        /// With a constant on the right, that goes without saying.
        is_address: bool,
    },
    Convert {
        dst: Var,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    },
    /// Gives the `I32` 1 or 0.
    Compare {
        dst: Var,
        test: Test,
    },
    Select(Box<Select>),
    Load {
        dst: Var,
        address: Address,
        access: Access,
    },
    Store {
        access: Access,
        address: Address,
        value: Operand,
    },
    /// The two ranges are the same or disjoint.
    CopyMemory {
        to: Operand,
        from: Operand,
        size: u64,
        volatile: bool,
    },
    FillMemory {
        to: Operand,
        byte: u8,
        size: u64,
        volatile: bool,
    },
    Call(Box<Call>),
    Intrinsic(Box<IntrinsicCall>),
    Asm(Box<Asm>),
    /// Only in SSA form, at the start of a block, with one input for each distinct predecessor.
    Phi {
        dst: Var,
        inputs: Vec<(Block, Operand)>,
    },

    // Each block ends with exactly one of the following, or with an `Asm` that has exits.
    Jump(Block),
    Branch {
        hint: Hint,
        then: Block,
        otherwise: Block,
        test: Test,
    },
    Switch(Box<Switch>),
    IndirectJump(Box<IndirectJump>),
    Return(SmallVec<[Operand; 2]>),
    /// Control never gets here.
    Unreachable,
}

// Units hold hundreds of thousands of these, so growing one should be a decision.
const _: () = assert!(size_of::<Inst>() <= 56);

/// A comparison of two operands of type `ty`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Test {
    pub cond: Cond,
    pub ty: Type,
    pub left: Operand,
    pub right: Operand,
}

impl Test {
    /// Whether an integer is not zero.
    pub fn nonzero(ty: Type, value: Operand) -> Test {
        Test {
            cond: Cond::Ne,
            ty,
            left: value,
            right: Operand::Int(0),
        }
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Test {
        Test {
            cond: self.cond.swapped(),
            ty: self.ty,
            left: self.right,
            right: self.left,
        }
    }

    pub fn negated(self) -> Option<Test> {
        Some(Test {
            cond: self.cond.negated()?,
            ..self
        })
    }
}

/// What is expected of a branch's test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Hint {
    #[default]
    None,
    Likely,
    Unlikely,
    /// How often it held in training.
    Measured(Probability),
}

impl Hint {
    pub fn negated(self) -> Hint {
        match self {
            Hint::None => Hint::None,
            Hint::Likely => Hint::Unlikely,
            Hint::Unlikely => Hint::Likely,
            Hint::Measured(chance) => Hint::Measured(chance.complement()),
        }
    }

    pub fn measured(self) -> Option<Probability> {
        match self {
            Hint::Measured(chance) => Some(chance),
            Hint::None | Hint::Likely | Hint::Unlikely => None,
        }
    }

    /// Whether the test is expected to fail so regularly that a processor would hardly ever mispredict it.
    pub fn is_unlikely(self) -> bool {
        const RARE: f64 = 0.02;
        match self {
            Hint::None | Hint::Likely => false,
            Hint::Unlikely => true,
            Hint::Measured(chance) => chance.fraction() < RARE,
        }
    }

    pub fn is_likely(self) -> bool {
        self.negated().is_unlikely()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Select {
    pub dst: Var,
    pub test: Test,
    pub then: Operand,
    pub otherwise: Operand,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Switch {
    pub ty: Type,
    pub value: Operand,
    /// Disjoint, and sorted as signed numbers.
    pub cases: Vec<SwitchCase>,
    pub default: Block,
    /// With a profile, that of each case and then of the default. Otherwise empty.
    pub chances: Vec<Probability>,
}

/// The values from `low` to `high` inclusive, in the form and order of [`Type::signed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SwitchCase {
    pub low: i64,
    pub high: i64,
    pub target: Block,
}

impl Switch {
    pub fn target_of(&self, value: i64) -> Block {
        let next = self
            .cases
            .get(self.cases.partition_point(|case| case.high < value));
        next.filter(|case| case.low <= value)
            .map_or(self.default, |case| case.target)
    }
}

/// Computed goto. A function has at most one, which every `goto *p` jumps to, and is then never inlined.
///
/// The address of a label is a global, and it is this table that ties it to a block, so its edges can be split
/// and redirected like any others. A label that no table names is placed at the start of its function.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IndirectJump {
    pub address: Operand,
    pub targets: Vec<(GlobalId, Block)>,
    /// With a profile, that of each target. Otherwise empty.
    pub chances: Vec<Probability>,
}

/// The visitors come in pairs that differ only in mutability, so each pair is written once.
macro_rules! visitors {
    ($operands:ident, $results:ident, $successors:ident, $($mutable:tt)?) => {
        /// Visits everything that the instruction reads, in order.
        #[inline]
        pub fn $operands(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Operand)) {
            match self {
                Inst::Copy { value, .. } | Inst::Unary { value, .. } | Inst::Convert { value, .. } => visit(value),
                Inst::Binary { left, right, .. }
                | Inst::Compare { test: Test { left, right, .. }, .. }
                | Inst::Branch { test: Test { left, right, .. }, .. }
                | Inst::Store { address: Address { base: left, .. }, value: right, .. }
                | Inst::CopyMemory { to: left, from: right, .. } => {
                    visit(left);
                    visit(right);
                }
                Inst::Select(select) => {
                    let Select { test: Test { left, right, .. }, then, otherwise, .. } = &$($mutable)? **select;
                    for operand in [left, right, then, otherwise] {
                        visit(operand);
                    }
                }
                Inst::Load { address: Address { base, .. }, .. } | Inst::FillMemory { to: base, .. } => visit(base),
                Inst::Call(call) => {
                    visit(&$($mutable)? call.callee);
                    for arg in &$($mutable)? call.args {
                        visit(&$($mutable)? arg.value);
                    }
                }
                Inst::Intrinsic(call) => {
                    for arg in &$($mutable)? call.args {
                        visit(arg);
                    }
                }
                Inst::Asm(asm) => {
                    for operand in &$($mutable)? asm.operands {
                        match &$($mutable)? operand.place {
                            AsmPlace::Input(value) | AsmPlace::InOut(value, _) | AsmPlace::Memory(value) => visit(value),
                            AsmPlace::Stored { input, to } => {
                                if let Some(value) = input {
                                    visit(value);
                                }
                                visit(to);
                            }
                            AsmPlace::Output(_) => {}
                        }
                    }
                }
                Inst::Phi { inputs, .. } => {
                    for (_, value) in inputs {
                        visit(value);
                    }
                }
                Inst::Switch(switch) => visit(&$($mutable)? switch.value),
                Inst::IndirectJump(jump) => visit(&$($mutable)? jump.address),
                Inst::Return(values) => {
                    for value in values {
                        visit(value);
                    }
                }
                Inst::Jump(_) | Inst::Unreachable => {}
            }
        }

        /// Visits every variable that the instruction assigns.
        #[inline]
        pub fn $results(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Var)) {
            match self {
                Inst::Copy { dst, .. }
                | Inst::Unary { dst, .. }
                | Inst::Binary { dst, .. }
                | Inst::Convert { dst, .. }
                | Inst::Compare { dst, .. }
                | Inst::Load { dst, .. }
                | Inst::Phi { dst, .. } => visit(dst),
                Inst::Select(select) => visit(&$($mutable)? select.dst),
                Inst::Call(call) => {
                    for result in &$($mutable)? call.results {
                        visit(result);
                    }
                    if let Some(exception) = &$($mutable)? call.exception {
                        visit(exception);
                    }
                }
                Inst::Intrinsic(call) => {
                    if let Some(dst) = &$($mutable)? call.dst {
                        visit(dst);
                    }
                }
                Inst::Asm(asm) => {
                    for operand in &$($mutable)? asm.operands {
                        if let AsmPlace::Output(dst) | AsmPlace::InOut(_, dst) = &$($mutable)? operand.place {
                            visit(dst);
                        }
                    }
                }
                _ => {}
            }
        }

        /// Visits the target of every edge. A block that several edges lead to is visited once for each.
        #[inline]
        pub fn $successors(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Block)) {
            match self {
                Inst::Jump(target) => visit(target),
                Inst::Branch { then, otherwise, .. } => {
                    visit(then);
                    visit(otherwise);
                }
                Inst::Switch(switch) => {
                    for case in &$($mutable)? switch.cases {
                        visit(&$($mutable)? case.target);
                    }
                    visit(&$($mutable)? switch.default);
                }
                Inst::Asm(asm) => {
                    if let Some(exits) = &$($mutable)? asm.exits {
                        visit(&$($mutable)? exits.next);
                        for label in &$($mutable)? exits.labels {
                            visit(label);
                        }
                    }
                }
                Inst::IndirectJump(jump) => {
                    for (_, target) in &$($mutable)? jump.targets {
                        visit(target);
                    }
                }
                _ => {}
            }
        }
    };
}

impl Inst {
    visitors!(for_each_operand, for_each_result, for_each_successor,);
    visitors!(
        for_each_operand_mut,
        for_each_result_mut,
        for_each_successor_mut,
        mut
    );

    /// A binary operation that wraps.
    pub fn binary(dst: Var, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Inst {
        Inst::Binary {
            dst,
            op,
            ty,
            left,
            right,
            no_overflow: false,
            is_address: false,
        }
    }

    /// The address `offset` bytes after (`Add`) or before (`Sub`) `base`, in the same object.
    pub fn address(dst: Var, op: BinaryOp, ty: Type, base: Operand, offset: Operand) -> Inst {
        Inst::Binary {
            dst,
            op,
            ty,
            left: base,
            right: offset,
            no_overflow: false,
            is_address: true,
        }
    }

    /// Visits every variable that the instruction reads.
    #[inline]
    pub fn for_each_use(&self, mut visit: impl FnMut(Var)) {
        self.for_each_operand(|operand| {
            if let Operand::Var(var) = *operand {
                visit(var);
            }
        });
    }

    /// The variable that the instruction assigns, if there is exactly one.
    #[inline]
    pub fn result(&self) -> Option<Var> {
        let mut last = None;
        let mut count = 0;
        self.for_each_result(|&var| {
            last = Some(var);
            count += 1;
        });
        last.filter(|_| count == 1)
    }

    #[inline]
    pub fn is_terminator(&self) -> bool {
        use Inst::*;
        match self {
            Jump(_) | Branch { .. } | Switch(_) | IndirectJump(_) | Return(_) | Unreachable => true,
            Asm(asm) => asm.exits.is_some(),
            _ => false,
        }
    }

    /// What was measured of a switch or a computed goto, in the order of [`Inst::for_each_successor`].
    #[inline]
    pub fn chances(&self) -> &[Probability] {
        match self {
            Inst::Switch(switch) => &switch.chances,
            Inst::IndirectJump(jump) => &jump.chances,
            _ => &[],
        }
    }

    #[inline]
    pub fn is_phi(&self) -> bool {
        matches!(self, Inst::Phi { .. })
    }
}
