//! Where arguments and results travel. Callers and callees run the same assignment, so they cannot
//! disagree.

use crate::reg::{Reg, RegClass, RegSet};
use limpide_ir::{Abi, Arg, Call, Function, Param, PassMode, Type, Var};

/// The conventions of one target.
pub type Conventions = fn(Abi) -> &'static Convention;

/// A calling convention.
pub struct Convention {
    /// Each indexed by [`RegClass`].
    pub arguments: [&'static [Reg]; 2],
    pub results: [&'static [Reg]; 2],
    /// The register of the hidden result pointer, unless it is simply the first argument.
    pub result_pointer: Option<Reg>,
    /// The register of [`PassMode::StaticLink`].
    pub static_link: Reg,
    /// Where [`Call::exception`] is after the call. It carries no result.
    pub exception: Reg,
    /// What a call may change.
    pub caller_saved: RegSet,
    /// Whether an argument's position alone chooses its register, so that it uses up one of each class.
    pub is_positional: bool,
    /// The *shadow space*: bytes below the stack arguments that the caller sets aside for the callee.
    pub shadow_bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgPlace {
    Reg(Reg),
    /// The value, or the bytes of a `ByValue` argument, at this offset from the stack pointer
    /// before the call.
    Stack(u32),
    /// Nothing is passed: an `X87Result`.
    Absent,
}

/// Gives places to the arguments of one call, or to the parameters of one function, in order.
#[derive(Clone, Copy)]
pub struct ArgAssigner {
    convention: &'static Convention,
    /// The registers taken so far, by class.
    pub used: [u8; 2],
    /// The bytes of stack taken so far, a multiple of 8.
    pub stack_bytes: u32,
    /// What the stack pointer must be a multiple of at the call: 16, or more for over-aligned
    /// arguments.
    pub stack_align: u32,
}

impl Convention {
    pub fn assigner(&'static self) -> ArgAssigner {
        ArgAssigner {
            convention: self,
            used: [0; 2],
            stack_bytes: self.shadow_bytes,
            stack_align: 16,
        }
    }

    /// What the arguments of a call take up.
    pub fn assign_all(&'static self, args: &[Arg]) -> ArgAssigner {
        let mut assigner = self.assigner();
        for arg in args {
            assigner.assign(arg.ty, arg.pass);
        }
        assigner
    }

    pub fn parameters(&'static self, func: &Function) -> impl Iterator<Item = (Param, ArgPlace)> {
        let mut assigner = self.assigner();
        func.params
            .iter()
            .map(move |&param| (param, assigner.assign(func.type_of(param.var), param.pass)))
    }

    pub fn parameter_registers(&'static self, func: &Function) -> RegSet {
        let mut registers = RegSet::EMPTY;
        for (_, place) in self.parameters(func) {
            if let ArgPlace::Reg(reg) = place {
                registers.insert(reg);
            }
        }
        registers
    }

    /// Every register that can carry an argument.
    pub fn argument_registers(&self) -> RegSet {
        let [ints, floats] = self.arguments.map(RegSet::of);
        ints.union(floats)
            .union(RegSet::of(self.result_pointer.as_slice()))
    }

    /// The registers that a function may change, and that hold no result when it returns.
    pub fn free_on_return(&'static self, func: &Function) -> RegSet {
        let mut free = self.caller_saved;
        let mut next = self.result_assigner();
        for &ty in &func.results {
            free.remove(next(ty));
        }
        // A result pointer that comes as the first argument goes back as the first result.
        let has_result_pointer = func
            .params
            .iter()
            .any(|param| param.pass == PassMode::ResultPointer);
        if has_result_pointer && self.result_pointer.is_none() {
            free.remove(self.results[RegClass::Int as usize][0]);
        }
        free
    }

    /// The results of a call in `func`, each with its register. The exception comes last.
    pub fn results_of(
        &'static self,
        func: &Function,
        call: &Call,
    ) -> impl Iterator<Item = (Var, Reg)> {
        let mut next = self.result_assigner();
        let results = call
            .results
            .iter()
            .map(move |&var| (var, next(func.type_of(var))));
        results.chain(call.exception.map(|var| (var, self.exception)))
    }

    /// A function that gives the register of each result, in order.
    pub fn result_assigner(&'static self) -> impl FnMut(Type) -> Reg {
        let mut used = [0; 2];
        move |ty| {
            let class = RegClass::of(ty) as usize;
            let reg = self.results[class][used[class]];
            used[class] += 1;
            reg
        }
    }
}

impl ArgAssigner {
    /// Takes up every float register, so that a variadic function neither saves nor reads any.
    pub fn exhaust_float_registers(&mut self) {
        let class = RegClass::Float as usize;
        self.used[class] = self.convention.arguments[class].len() as u8;
    }

    #[inline]
    pub fn assign(&mut self, ty: Type, pass: PassMode) -> ArgPlace {
        match (pass, self.convention.result_pointer) {
            (PassMode::X87Result { .. }, _) => ArgPlace::Absent,
            (PassMode::ByValue { size, align }, _) => self.on_stack(size, align),
            (PassMode::ResultPointer, Some(reg)) => ArgPlace::Reg(reg),
            (PassMode::StaticLink, _) => ArgPlace::Reg(self.convention.static_link),
            (PassMode::Scalar | PassMode::ResultPointer, _) => {
                let class = RegClass::of(ty) as usize;
                match self.convention.arguments[class].get(usize::from(self.used[class])) {
                    Some(&reg) => {
                        self.used[class] += 1;
                        if self.convention.is_positional {
                            self.used = [self.used[class]; 2];
                        }
                        ArgPlace::Reg(reg)
                    }
                    None => self.on_stack(ty.bytes(), ty.bytes()),
                }
            }
        }
    }

    fn on_stack(&mut self, size: u32, align: u32) -> ArgPlace {
        // Saturating, so that an absurd total is refused with the frame instead of wrapping.
        let round_up = |bytes: u32, align: u32| bytes.saturating_add(align - 1) & !(align - 1);
        let offset = round_up(self.stack_bytes, align.max(8));
        self.stack_bytes = round_up(offset.saturating_add(size), 8);
        self.stack_align = self.stack_align.max(align);
        ArgPlace::Stack(offset)
    }
}
