//! What an instruction does besides computing its results, as independent facts.

use crate::{
    BinaryOp, Conversion, FloatMode, Inst, Intrinsic, LaneOp, Test, Type, UnaryOp, VectorAccess,
    VectorOp, X87Op,
};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effects: u16 {
        const READS = 1;
        const WRITES = 1 << 1;
        /// May end the life of an object.
        const FREES = 1 << 2;
        /// Is undefined for some operands, as a load or a division is.
        const MAY_TRAP = 1 << 3;
        /// May wait for ever, end the program or jump away, so that the next instruction never runs.
        const MAY_NOT_RETURN = 1 << 4;
        /// The outside world may see that it ran, as with a volatile access or a call that prints.
        const OBSERVABLE = 1 << 5;
        /// May raise a floating-point exception, in a function that minds.
        const RAISES = 1 << 6;
        /// Its result depends on the direction of rounding, in a function that may change it.
        const ROUNDS = 1 << 7;
        /// May test or change the floating-point environment: the flags, the traps and the direction of rounding.
        const FLOAT_ENVIRONMENT = 1 << 8;
        /// Its exceptions count even if its result is not used, as under `FENV_ACCESS`.
        const MUST_RAISE = 1 << 9;
    }
}

impl Effects {
    /// What a call may do if nothing is known of the callee.
    pub const UNKNOWN: Effects = Effects::all().difference(Effects::ROUNDS);
    /// An instruction with any of these stays even if its results are not used.
    pub const LASTING: Effects = Effects::WRITES
        .union(Effects::FREES)
        .union(Effects::MAY_NOT_RETURN)
        .union(Effects::OBSERVABLE)
        .union(Effects::FLOAT_ENVIRONMENT)
        .union(Effects::MUST_RAISE);
    pub const MEMORY: Effects = Effects::READS.union(Effects::WRITES).union(Effects::FREES);
    pub(crate) const LOAD: Effects = Effects::READS.union(Effects::MAY_TRAP);
    pub(crate) const STORE: Effects = Effects::WRITES.union(Effects::MAY_TRAP);
    /// A device may answer a volatile access in any way, a signal among them.
    pub(crate) const VOLATILE: Effects = Effects::OBSERVABLE.union(Effects::MAY_NOT_RETURN);
    pub(crate) const ARITHMETIC: Effects = Effects::RAISES.union(Effects::ROUNDS);

    /// Whether the instruction is needed even if its results are not.
    #[inline]
    pub fn are_lasting(self) -> bool {
        self.intersects(Effects::LASTING)
    }

    /// Whether the results depend on the operands alone, and nothing else is done: a second run can reuse the first.
    #[inline]
    pub fn are_repeatable(self) -> bool {
        !self.intersects(Effects::LASTING | Effects::READS | Effects::ROUNDS)
    }

    /// The floating-point effects among `possible` that count in this mode.
    #[inline]
    pub fn of_floats(possible: Effects, mode: FloatMode) -> Effects {
        let mut minded = Effects::empty();
        minded.set(Effects::RAISES, mode.minds_exceptions());
        minded.set(Effects::ROUNDS, mode.minds_rounding());
        let mut effects = possible & minded;
        effects.set(
            Effects::MUST_RAISE,
            mode.environment && possible.contains(Effects::RAISES),
        );
        effects
    }

    #[inline]
    fn volatile_if(self, is_volatile: bool) -> Effects {
        if is_volatile {
            self | Effects::VOLATILE
        } else {
            self
        }
    }
}

impl Inst {
    /// The effects that the instruction alone shows, in a function with this mode. A callee's attributes may promise
    /// less. A terminator's jump is no effect.
    #[inline]
    pub fn effects(&self, mode: FloatMode) -> Effects {
        let of_test = |test: &Test| match mode.signals(test.cond) {
            true => Effects::of_floats(Effects::RAISES, mode),
            false => Effects::empty(),
        };
        match self {
            Inst::Binary { op, .. } if op.is_division() => Effects::MAY_TRAP,
            Inst::Binary { op, .. } if op.is_float() => {
                Effects::of_floats(Effects::ARITHMETIC, mode)
            }
            Inst::Unary {
                op: UnaryOp::FSqrt, ..
            } => Effects::of_floats(Effects::ARITHMETIC, mode),
            Inst::Copy { .. } | Inst::Phi { .. } | Inst::Binary { .. } | Inst::Unary { .. } => {
                Effects::empty()
            }
            &Inst::Convert { op, from, to, .. } => of_conversion(op, from, to, mode),
            Inst::Compare { test, .. } | Inst::Branch { test, .. } => of_test(test),
            Inst::Select(select) => of_test(&select.test),
            Inst::Load { access, .. } => Effects::LOAD.volatile_if(access.volatile),
            Inst::Store { access, .. } => Effects::STORE.volatile_if(access.volatile),
            Inst::CopyMemory { volatile, .. } => {
                (Effects::LOAD | Effects::STORE).volatile_if(*volatile)
            }
            Inst::FillMemory { volatile, .. } => Effects::STORE.volatile_if(*volatile),
            Inst::Call(_) => Effects::UNKNOWN,
            Inst::Intrinsic(call) => of_intrinsic(call.op, mode),
            Inst::Asm(asm) => asm.effects(),
            Inst::Jump(_)
            | Inst::Switch(_)
            | Inst::IndirectJump(_)
            | Inst::Return(_)
            | Inst::Unreachable => Effects::empty(),
        }
    }
}

#[inline]
fn of_conversion(op: Conversion, from: Type, to: Type, mode: FloatMode) -> Effects {
    use Conversion::*;
    let possible = match op {
        // These are exact.
        SignedToFloat | UnsignedToFloat if from.bytes() < to.bytes() => return Effects::empty(),
        FloatToFloat if to == Type::F64 && !mode.signaling => return Effects::empty(),
        SignedToFloat | UnsignedToFloat | FloatToFloat => Effects::ARITHMETIC,
        FloatToSigned | FloatToUnsigned => Effects::RAISES,
        SignExtend | ZeroExtend | Truncate | Bitcast | AddressToInteger | IntegerToAddress => {
            return Effects::empty();
        }
    };
    Effects::of_floats(possible, mode)
}

fn of_intrinsic(op: Intrinsic, mode: FloatMode) -> Effects {
    use Intrinsic::*;
    match op {
        ThreadLocal
        | IsConstant(_)
        | ObjectSize { .. }
        | Member
        | Object
        | FrameAddress
        | ReturnAddress => Effects::empty(),
        Vector(VectorOp::Convert(op, from, to), _) => of_conversion(op, from, to, mode),
        Vector(op, _) => Effects::of_floats(of_vector(op), mode),
        Machine(op) => op.effects(mode),
        VectorMemory(VectorAccess::MaskedLoad(_), _) => Effects::LOAD,
        VectorMemory(VectorAccess::MaskedStore(_) | VectorAccess::StreamStore, _) => Effects::STORE,
        MultiplyAdd(_) => Effects::of_floats(Effects::ARITHMETIC, mode),
        X87(op) => {
            let (memory, floats) = match op {
                X87Op::Compare(cond) if !mode.signals(cond) => (Effects::LOAD, Effects::empty()),
                X87Op::Compare(_) => (Effects::LOAD, Effects::RAISES),
                X87Op::To(_) => (Effects::LOAD, Effects::ARITHMETIC),
                X87Op::Binary(
                    BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv,
                )
                | X87Op::Unary(UnaryOp::FSqrt) => {
                    (Effects::LOAD | Effects::STORE, Effects::ARITHMETIC)
                }
                X87Op::Binary(_) | X87Op::Unary(_) | X87Op::From(_) => {
                    (Effects::LOAD | Effects::STORE, Effects::empty())
                }
            };
            memory | Effects::of_floats(floats, mode)
        }
        Check(_) => Effects::READS | Effects::VOLATILE,
        Prefetch { .. } | Nop => Effects::OBSERVABLE,
        EnterScope(_) => Effects::FREES,
        Alloca { .. } | StackSave | StackRestore | VaStart | Trap | Fence(_) => Effects::UNKNOWN,
        // Another thread may take an atomic access for the sign that it can write or free anything.
        AtomicLoad(..) | AtomicStore(..) | AtomicUpdate(..) | AtomicCompareExchange(..) => {
            Effects::UNKNOWN
        }
    }
}

/// What a vector operation may do with the floating-point environment.
fn of_vector(op: VectorOp) -> Effects {
    use LaneOp::*;
    match op {
        VectorOp::Compare(cond, _) if cond.signals() => Effects::RAISES,
        VectorOp::Lanes(SubAdd | MultiplyAdd | Rint, _) => Effects::ARITHMETIC,
        VectorOp::Lanes(Add | Sub | Mul | Div | Sqrt | Narrow | RoundToInt, lane)
            if lane.is_float() =>
        {
            Effects::ARITHMETIC
        }
        VectorOp::Lanes(Min | Max, lane) if lane.is_float() => Effects::RAISES,
        _ => Effects::empty(),
    }
}
