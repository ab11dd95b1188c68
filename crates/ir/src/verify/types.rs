//! The type rules of each instruction.

use super::BrokenRule;
use crate::Asm;
use crate::{
    AsmPlace, BinaryOp, Conversion, Function, GlobalKind, Inst, Intrinsic, IntrinsicCall, Module,
    Operand, PassMode, Target, Test, Type, Var, X87Op,
};

/// The type of an operand that can have only one.
pub(crate) fn own_type(func: &Function, target: Target, operand: Operand) -> Option<Type> {
    match operand {
        Operand::Var(var) => Some(func.type_of(var)),
        Operand::F32(_) => Some(Type::F32),
        Operand::F64(_) => Some(Type::F64),
        Operand::Global(..) | Operand::Slot(..) => Some(target.pointer()),
        Operand::Int(_) | Operand::Undefined => None,
    }
}

pub(super) fn check(module: &Module, func: &Function) -> Result<(), BrokenRule> {
    if func.vars.iter().any(|var| var.ty < Type::I32) {
        return Err(BrokenRule::in_function(
            "no variable may be narrower than i32",
        ));
    }
    let checker = TypeChecker {
        module,
        func,
        pointer: module.target.pointer(),
    };
    let params = func
        .params
        .iter()
        .map(|param| (func.type_of(param.var), param.pass));
    checker.signature(params).map_err(BrokenRule::in_function)?;
    for id in func.all_insts() {
        checker
            .inst(&func[id])
            .map_err(|message| BrokenRule::at(id, message))?;
    }
    Ok(())
}

type RuleResult = Result<(), String>;

fn require(holds: bool, rule: &str) -> RuleResult {
    if holds { Ok(()) } else { Err(rule.into()) }
}

fn operator_suits(is_float: bool, ty: Type) -> RuleResult {
    let suits = if is_float {
        ty.is_float()
    } else {
        matches!(ty, Type::I32 | Type::I64)
    };
    if suits {
        Ok(())
    } else {
        Err(format!("the operator does not apply to {}", ty.name()))
    }
}

struct TypeChecker<'a> {
    module: &'a Module,
    func: &'a Function,
    pointer: Type,
}

impl TypeChecker<'_> {
    fn operand(&self, operand: Operand, ty: Type) -> RuleResult {
        match (operand, own_type(self.func, self.module.target, operand)) {
            (Operand::Global(global, _), _)
                if self.module.globals[global].kind == GlobalKind::ThreadLocal =>
            {
                Err("a thread-local global appears outside `builtin thread_local`".into())
            }
            (_, Some(found)) if found != ty => {
                Err(format!("expected {}, found {}", ty.name(), found.name()))
            }
            (Operand::Int(value), _) if !ty.is_int() || ty.signed(value) != value => {
                Err(format!("the constant {value} is no {}", ty.name()))
            }
            _ => Ok(()),
        }
    }

    /// The arguments of a call, or the parameters of a function.
    fn signature(&self, arguments: impl Iterator<Item = (Type, PassMode)>) -> RuleResult {
        for (ty, pass) in arguments {
            require(
                pass == PassMode::Scalar || ty == self.pointer,
                "the argument must be an address",
            )?;
        }
        Ok(())
    }

    /// An operand of which only the bits of `ty` are read.
    fn low_bits(&self, operand: Operand, ty: Type) -> RuleResult {
        let own = own_type(self.func, self.module.target, operand).unwrap_or(Type::I64);
        self.operand(
            operand,
            if ty.is_int() && own.is_int() && own > ty {
                own
            } else {
                ty
            },
        )
    }

    fn result(&self, dst: Var, ty: Type) -> RuleResult {
        match self.func.type_of(dst) {
            found if found == ty => Ok(()),
            found => Err(format!(
                "the result is {}, but its variable is {}",
                ty.name(),
                found.name()
            )),
        }
    }

    fn address(&self, address: Operand) -> RuleResult {
        self.operand(
            address,
            if self.module.textbook_memory {
                Type::I32
            } else {
                self.pointer
            },
        )
    }

    fn test(&self, test: Test) -> RuleResult {
        operator_suits(test.cond.is_float(), test.ty)?;
        self.operand(test.left, test.ty)
            .and(self.operand(test.right, test.ty))
    }

    fn inst(&self, inst: &Inst) -> RuleResult {
        let assigned = |dst: Var, value: Operand| self.operand(value, self.func.type_of(dst));
        match *inst {
            Inst::Copy { dst, value } => assigned(dst, value),
            Inst::Unary { dst, op, ty, value } => operator_suits(op.is_float(), ty)
                .and(self.result(dst, ty))
                .and(self.operand(value, ty)),
            Inst::Binary {
                dst,
                op,
                ty,
                left,
                right,
                is_address,
                ..
            } => {
                let is_sum = matches!(op, BinaryOp::Add | BinaryOp::Sub) && ty == self.pointer;
                require(
                    !is_address || is_sum,
                    "an address is a sum or a difference of the target's address type",
                )?;
                operator_suits(op.is_float(), ty).and(self.result(dst, ty))?;
                self.operand(left, ty).and(self.operand(right, ty))
            }
            Inst::Convert {
                dst,
                op,
                from,
                to,
                value,
            } => self.result(dst, to).and(self.convert(op, from, to, value)),
            Inst::Compare { dst, test } => self.test(test).and(self.result(dst, Type::I32)),
            Inst::Select(ref it) => self
                .test(it.test)
                .and(assigned(it.dst, it.then))
                .and(assigned(it.dst, it.otherwise)),
            Inst::Load {
                dst,
                address,
                access,
            } => {
                self.address(address.base)?;
                let ty = self.func.type_of(dst);
                if ty.is_int() && access.ty < ty {
                    Ok(())
                } else {
                    self.result(dst, access.ty)
                }
            }
            Inst::Store {
                address,
                value,
                access,
            } => self
                .address(address.base)
                .and(self.low_bits(value, access.ty)),
            Inst::CopyMemory { to, from, .. } => self
                .operand(to, self.pointer)
                .and(self.operand(from, self.pointer)),
            Inst::FillMemory { to, .. } => self.operand(to, self.pointer),
            Inst::Call(ref call) => {
                self.operand(call.callee, self.pointer)?;
                call.exception
                    .map_or(Ok(()), |var| self.result(var, self.pointer))?;
                self.signature(call.args.iter().map(|arg| (arg.ty, arg.pass)))?;
                for arg in &call.args {
                    require(arg.ty >= Type::I32, "no argument may be narrower than i32")?;
                    self.operand(arg.value, arg.ty)?;
                }
                Ok(())
            }
            Inst::Intrinsic(ref call) => self.intrinsic(call),
            Inst::Asm(ref asm) => self.asm(asm),
            Inst::Phi { dst, ref inputs } => {
                for &(_, value) in inputs {
                    assigned(dst, value)?;
                }
                Ok(())
            }
            Inst::Branch { test, .. } => self.test(test),
            Inst::Switch(ref switch) => {
                operator_suits(false, switch.ty).and(self.operand(switch.value, switch.ty))?;
                for case in &switch.cases {
                    self.operand(Operand::Int(case.low), switch.ty)?;
                    self.operand(Operand::Int(case.high), switch.ty)?;
                }
                require(
                    switch.chances.is_empty() || switch.chances.len() == switch.cases.len() + 1,
                    "each case and the default must have a chance, or none",
                )?;
                let sorted = switch.cases.iter().all(|case| case.low <= case.high)
                    && switch.cases.is_sorted_by(|a, b| a.high < b.low);
                require(sorted, "the cases must be disjoint and sorted")
            }
            Inst::IndirectJump(ref jump) => {
                require(
                    jump.chances.is_empty() || jump.chances.len() == jump.targets.len(),
                    "each target must have a chance, or none",
                )?;
                let own = GlobalKind::Label {
                    function: self.func.global,
                };
                let all_own = jump
                    .targets
                    .iter()
                    .all(|target| self.module.globals[target.0].kind == own);
                require(all_own, "a target is no label of this function")
                    .and(self.operand(jump.address, self.pointer))
            }
            Inst::Return(ref values) => {
                if values.len() != self.func.results.len() {
                    return Err(format!(
                        "{} values are returned, not {}",
                        values.len(),
                        self.func.results.len()
                    ));
                }
                for (&value, &ty) in values.iter().zip(&self.func.results) {
                    self.operand(value, ty)?;
                }
                Ok(())
            }
            Inst::Jump(_) | Inst::Unreachable => Ok(()),
        }
    }

    fn convert(&self, op: Conversion, from: Type, to: Type, value: Operand) -> RuleResult {
        use Conversion::*;
        let valid = match op {
            SignExtend | ZeroExtend => to.is_int() && from < to,
            Truncate => (from, to) == (Type::I64, Type::I32),
            SignedToFloat | UnsignedToFloat => from.is_int() && from >= Type::I32 && to.is_float(),
            FloatToSigned | FloatToUnsigned => from.is_float() && to.is_int(),
            FloatToFloat => from.is_float() && to.is_float() && from != to,
            Bitcast => from.is_scalar() && from.bytes() == to.bytes() && from != to,
            AddressToInteger | IntegerToAddress => from == self.pointer && to == self.pointer,
        };
        if !valid {
            return Err(format!(
                "this conversion does not lead from {} to {}",
                from.name(),
                to.name()
            ));
        }
        if matches!(op, SignExtend | ZeroExtend) {
            self.low_bits(value, from)
        } else {
            self.operand(value, from)
        }
    }

    fn asm(&self, asm: &Asm) -> RuleResult {
        if let Some(exits) = &asm.exits {
            require(
                !asm.template.trim_ascii().is_empty(),
                "an asm goto must have instructions",
            )?;
            require(!exits.labels.is_empty(), "an asm goto must have a label")?;
            require(
                !exits.labels.contains(&exits.next),
                "an asm goto must not go on at one of its labels",
            )?;
        }
        for operand in &asm.operands {
            match operand.place {
                AsmPlace::Output(_) | AsmPlace::InOut(..) => {
                    require(asm.exits.is_none(), "an asm goto must store its outputs")?
                }
                AsmPlace::Stored { to, .. } => {
                    require(asm.exits.is_some(), "only an asm goto may store an output")?;
                    require(
                        matches!(to, Operand::Slot(_, 0)),
                        "an output must be stored in a slot",
                    )?;
                }
                AsmPlace::Input(_) | AsmPlace::Memory(_) => {}
            }
            match (operand.place, operand.place.input()) {
                (AsmPlace::Memory(address), _) => self.operand(address, self.pointer)?,
                (AsmPlace::Input(Operand::Global(..)), _) | (_, None) => {}
                (_, Some(value)) => self.low_bits(value, operand.ty)?,
            }
        }
        Ok(())
    }

    fn intrinsic(&self, call: &IntrinsicCall) -> RuleResult {
        use Intrinsic::*;
        let (arity, result) = match call.op {
            EnterScope(scope) if scope.index() >= self.func.scopes.count() => {
                return Err("the scope does not exist".into());
            }
            Check(_) if self.module.target.shadow_offset().is_none() => {
                return Err("the target has no address sanitizer".into());
            }
            Check(check) if !check.accepts(&call.args) => {
                return Err("a check needs a size and a constant offset of at most 2^24".into());
            }
            Check(_) => (2, None),
            Trap | Nop | Fence(_) | EnterScope(_) => (0, None),
            Member | Object => (2, Some(self.pointer)),
            StackSave | FrameAddress | ReturnAddress => (0, Some(self.pointer)),
            StackRestore | VaStart | Prefetch { .. } => (1, None),
            Alloca { .. } | ThreadLocal | ObjectSize { .. } => (1, Some(self.pointer)),
            IsConstant(_) => (1, Some(Type::I32)),
            AtomicLoad(ty, _) | X87(X87Op::To(ty)) => (1, Some(ty.widened())),
            AtomicStore(..) | X87(X87Op::Unary(_) | X87Op::From(_)) => (2, None),
            AtomicUpdate(_, ty, _) => (2, Some(ty.widened())),
            X87(X87Op::Compare(_)) => (2, Some(Type::I32)),
            X87(X87Op::Binary(_)) => (3, None),
            Vector(op, width) if op.is_valid(width) => (op.arity(), Some(op.result_type(width))),
            VectorMemory(access, width) if access.is_valid() => {
                (access.arity(), access.result_type(width))
            }
            MultiplyAdd(ty) => {
                operator_suits(true, ty)?;
                (3, Some(ty))
            }
            Machine(op) if op.is_valid() => {
                let signature = op.signature();
                (signature.args.len(), signature.result)
            }
            Machine(_) => return Err("the instruction cannot take this immediate".into()),
            Vector(..) | VectorMemory(..) => {
                return Err("the vector operation does not apply to these lanes".into());
            }
            AtomicCompareExchange(ty, _) => (3, Some(ty.widened())),
        };
        require(
            call.args.len() == arity,
            "the builtin has the wrong number of arguments",
        )?;
        require(
            call.op != VaStart || self.func.variadic,
            "va_start needs a function whose parameters end with '...'",
        )?;
        if let Some(dst) = call.dst {
            self.result(dst, result.ok_or("the builtin has no result")?)?;
        }
        if call.op == ThreadLocal {
            return require(
                matches!(call.args[0], Operand::Global(..)),
                "the argument must be a global",
            );
        }
        for (index, &arg) in call.args.iter().enumerate() {
            self.operand(arg, call.op.arg_type(index, self.pointer))?;
        }
        Ok(())
    }
}
