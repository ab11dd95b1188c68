//! The machine's state, and what each instruction does to it.

use crate::arithmetic::check_overflow;
use crate::float::FloatEnvironment;
use crate::libc::Library;
use crate::link::LinkedFunction;
use crate::memory::CheckedMemory;
use crate::record::Pauses;
use crate::restrict::Restrictions;
use crate::scopes::ScopedSlots;
use crate::value::RuntimeValue;
use crate::variadic::VariadicAreas;
use crate::vectors::{WideVectors, is_wide};
use crate::{Environment, RunResult, fault};
use index_vec::IndexVec;
use limpide_abi::Platform;
use limpide_ir::{
    Address, BinaryOp, Block, Function, GlobalId, Inst, InstId, Module, Operand, Scope, Var,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// One call in progress.
pub(crate) struct CallFrame<'a> {
    pub module: usize,
    pub func: &'a Function,
    /// The instruction being run.
    pub at: InstId,
    pub scope: Scope,
    /// Where its variables start in `Interpreter::values`.
    pub first_value: usize,
    /// Where its objects start in `Interpreter::stack_objects`. Its slots come first, in order.
    pub first_object: usize,
    pub variadic: VariadicAreas,
    /// Distinguishes it from every other call of the run.
    pub serial: u64,
    /// Empty unless an observer watches optimized code.
    pub bound: crate::bindings::BoundValues,
}

pub(crate) struct Interpreter<'a> {
    pub modules: &'a [&'a Module],
    pub environment: Environment<'a>,
    pub memory: CheckedMemory,
    /// By module, the address of each global.
    pub addresses: Vec<IndexVec<GlobalId, u64>>,
    pub callees: FxHashMap<u64, LinkedFunction<'a>>,
    pub main: Option<u64>,
    pub frames: Vec<CallFrame<'a>>,
    pub values: Vec<RuntimeValue>,
    pub wide: WideVectors,
    pub stack_objects: Vec<u64>,
    /// By module and function, for those that have entered a scope.
    pub scoped_slots: FxHashMap<(usize, GlobalId), ScopedSlots>,
    /// By module and function, an index into the module's descriptions for a debugger.
    pub descriptions: FxHashMap<(usize, GlobalId), usize>,
    pub restrictions: Restrictions,
    pub floats: FloatEnvironment,
    /// The depth of the stack under each call that the library has made and is waiting for.
    pub callbacks: Vec<usize>,
    pub library: Library,
    pub steps: u64,
    pub pauses: Pauses,
}

impl<'a> Interpreter<'a> {
    pub fn new(modules: &'a [&'a Module], environment: Environment<'a>) -> Interpreter<'a> {
        let observer = environment.observer.as_ref();
        Interpreter {
            pauses: observer.map_or(Pauses::Nowhere, |it| it.pauses()),
            modules,
            memory: CheckedMemory::new(environment.limits.memory_bytes),
            environment,
            addresses: Vec::new(),
            callees: FxHashMap::default(),
            main: None,
            frames: Vec::new(),
            values: Vec::new(),
            wide: WideVectors::default(),
            stack_objects: Vec::new(),
            scoped_slots: FxHashMap::default(),
            descriptions: FxHashMap::default(),
            restrictions: Restrictions::default(),
            floats: FloatEnvironment::default(),
            callbacks: Vec::new(),
            library: Library::default(),
            steps: 0,
        }
    }

    /// All modules of a program have the same target.
    pub fn platform(&self) -> &'static Platform {
        Platform::of(self.modules[0].target)
    }

    #[inline]
    pub fn frame(&self) -> &CallFrame<'a> {
        self.frames.last().expect("a function is running")
    }

    #[inline]
    pub fn continue_at(&mut self, id: Option<InstId>) {
        self.frames.last_mut().expect("a function is running").at =
            id.expect("a terminator ends each block");
    }

    /// What was never assigned is zero.
    #[inline]
    pub fn value(&self, operand: Operand) -> RuntimeValue {
        let frame = self.frame();
        match operand {
            Operand::Var(var) => self.values[frame.first_value + var.index()],
            Operand::Global(id, offset) => {
                RuntimeValue::pointer(self.addresses[frame.module][id]).displaced(offset.into())
            }
            Operand::Slot(slot, offset) => {
                RuntimeValue::pointer(self.stack_objects[frame.first_object + slot.index()])
                    .displaced(offset.into())
            }
            constant => RuntimeValue::number(constant.bits().unwrap_or(0).into()),
        }
    }

    #[inline]
    pub fn assign(&mut self, var: Var, value: RuntimeValue) {
        let frame = self.frame();
        let place = frame.first_value + var.index();
        self.values[place] = value.held(frame.func.type_of(var));
    }

    #[inline]
    fn pointer(&self, address: Address) -> RuntimeValue {
        self.value(address.base).displaced(address.offset.into())
    }

    /// Runs until the innermost call returns, and gives its results.
    pub fn finish_call(&mut self) -> RunResult<SmallVec<[RuntimeValue; 2]>> {
        let depth = self.frames.len();
        loop {
            self.steps += 1;
            if self.steps > self.environment.limits.steps {
                return fault(format!(
                    "the program ran past the interpreter's limit of {} steps",
                    self.steps - 1
                ));
            }
            let &CallFrame { func, at, .. } = self.frame();
            if func.debug.is_some() && self.environment.observer.is_some() {
                self.follow_bindings(|_| true);
            }
            if self.pauses == Pauses::Lines {
                self.observe_line()?;
            }
            match &func[at] {
                Inst::Return(values) => {
                    let results: SmallVec<_> =
                        values.iter().map(|&value| self.value(value)).collect();
                    self.leave(&results)?;
                    if self.frames.len() < depth {
                        return Ok(results);
                    }
                    self.resume(&results);
                }
                Inst::Call(call) => self.call(call)?,
                inst if inst.is_terminator() => {
                    let target = self.target(inst)?;
                    self.enter_block(target);
                }
                inst => {
                    self.execute(inst)?;
                    self.continue_at(func.next(at));
                }
            }
        }
    }

    fn target(&mut self, terminator: &Inst) -> RunResult<Block> {
        match *terminator {
            Inst::Jump(target) => Ok(target),
            Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } => Ok(if self.holds(test)? { then } else { otherwise }),
            Inst::Switch(ref switch) => Ok(switch.target_of(self.value(switch.value).bits as i64)),
            Inst::IndirectJump(ref jump) => {
                let address = self.value(jump.address).bits;
                for &(label, block) in &jump.targets {
                    if self.value(Operand::Global(label, 0)).bits == address {
                        return Ok(block);
                    }
                }
                fault("jump to an address that is no label of this function")
            }
            _ => fault("the program reached code that was marked unreachable"),
        }
    }

    /// The phis of a block all read before any is assigned.
    fn enter_block(&mut self, target: Block) {
        let &CallFrame { func, at, .. } = self.frame();
        let mut next = func.first(target);
        let mut moves = SmallVec::<[(Var, RuntimeValue); 8]>::new();
        while let Some(id) = next
            && let Inst::Phi { dst, inputs } = &func[id]
        {
            let input = inputs
                .iter()
                .find(|&&(from, _)| Some(from) == func.block_of(at));
            let &(_, value) = input.expect("a phi has an input for each predecessor");
            moves.push((*dst, self.value(value)));
            next = func.next(id);
        }
        for (dst, value) in moves {
            self.assign(dst, value);
        }
        self.continue_at(next);
    }

    #[inline]
    pub fn execute(&mut self, inst: &Inst) -> RunResult {
        match *inst {
            Inst::Copy { dst, value } => self.assign(dst, self.value(value)),
            Inst::Unary { dst, op, ty, value } => {
                let result = self.unary(op, ty, self.value(value))?;
                self.assign(dst, result);
            }
            Inst::Binary {
                dst,
                op,
                ty,
                left,
                right,
                no_overflow,
                is_address,
            } => {
                let is_displacement = matches!(
                    (op, right),
                    (BinaryOp::Add | BinaryOp::Sub, Operand::Int(_))
                );
                let left = self.value(left);
                let right = self.value(right);
                if no_overflow {
                    check_overflow(op, ty, left, right)?;
                }
                let bits = self.binary(op, ty, left, right)?;
                let provenance = if is_address || is_displacement {
                    left.provenance
                } else {
                    self.mix(&[left, right])
                };
                self.assign(dst, RuntimeValue { bits, provenance });
            }
            Inst::Convert {
                dst,
                op,
                from,
                to,
                value,
            } => {
                let result = self.convert_value(op, from, to, self.value(value))?;
                self.assign(dst, result);
            }
            Inst::Compare { dst, test } => {
                let holds = self.holds(test)?;
                self.assign(dst, RuntimeValue::number(holds.into()));
            }
            Inst::Select(ref select) => {
                let chosen = if self.holds(select.test)? {
                    select.then
                } else {
                    select.otherwise
                };
                self.assign(select.dst, self.value(chosen));
            }
            Inst::Load {
                dst,
                address,
                access,
            } if is_wide(access.ty) => {
                let value = self.load_wide(self.pointer(address), access.ty)?;
                self.assign(dst, value);
            }
            Inst::Store {
                address,
                value,
                access,
            } if is_wide(access.ty) => {
                self.store_vector(self.pointer(address), access.ty, self.value(value))?
            }
            Inst::Load {
                dst,
                address,
                access,
            } => {
                let mut value = self.load(self.pointer(address), access.ty.bytes())?;
                if access.signed {
                    value = value.held(access.ty);
                }
                self.assign(dst, value);
            }
            Inst::Store {
                address,
                value,
                access,
            } => self.store(self.pointer(address), access.ty.bytes(), self.value(value))?,
            Inst::CopyMemory { to, from, size, .. } => {
                self.copy(self.value(to), self.value(from), size)?
            }
            Inst::FillMemory { to, byte, size, .. } => self.fill(self.value(to), byte, size)?,
            Inst::Intrinsic(ref call) => {
                let args: SmallVec<[RuntimeValue; 3]> =
                    call.args.iter().map(|&arg| self.value(arg)).collect();
                let result = self.intrinsic(call.op, &args)?;
                if let Some(dst) = call.dst {
                    self.assign(dst, result);
                }
            }
            Inst::Asm(ref asm) => self.asm(asm)?,
            _ => return fault("the interpreter cannot run this instruction here"),
        }
        Ok(())
    }
}
