//! The machine's state, and what each instruction does to it.

use crate::libc::Library;
use crate::link::Callee;
use crate::memory::Memory;
use crate::{Bits, Environment, Step, fault};
use index_vec::IndexVec;
use limpide_ir::{Address, BinaryOp, Block, Function, GlobalId, Inst, InstId, Module, Operand, Test, Type, Var, fold};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// One call in progress.
pub(crate) struct Frame<'a> {
    pub module: usize,
    pub func: &'a Function,
    /// The instruction being run.
    pub at: InstId,
    /// Where its variables start in `Machine::values`.
    pub first_value: usize,
    /// Where its objects start in `Machine::stack_objects`. Its slots come first, in order.
    pub first_object: usize,
    /// The address of its variadic arguments.
    pub variadic: u64,
    /// Distinguishes it from every other call of the run.
    pub serial: u64,
}

pub(crate) struct Machine<'a> {
    pub modules: &'a [&'a Module],
    pub environment: Environment<'a>,
    pub memory: Memory,
    /// By module, the address of each global.
    pub addresses: Vec<IndexVec<GlobalId, u64>>,
    pub callees: FxHashMap<u64, Callee<'a>>,
    pub main: Option<u64>,
    pub frames: Vec<Frame<'a>>,
    pub values: Vec<Bits>,
    pub stack_objects: Vec<u64>,
    /// The depth of the stack under each call that the library has made and is waiting for.
    pub callbacks: Vec<usize>,
    pub library: Library,
    pub steps: u64,
}

/// The form in which a variable of type `ty` holds these low bits.
pub(crate) fn held(ty: Type, bits: Bits) -> Bits {
    match ty {
        Type::V128 => bits,
        _ if ty.is_int() => (ty.signed(bits as i64) as u64).into(),
        _ => ty.unsigned(bits as i64).into(),
    }
}

impl<'a> Machine<'a> {
    pub fn new(modules: &'a [&'a Module], environment: Environment<'a>) -> Machine<'a> {
        Machine {
            modules,
            memory: Memory::new(environment.limits.memory_bytes),
            environment,
            addresses: Vec::new(),
            callees: FxHashMap::default(),
            main: None,
            frames: Vec::new(),
            values: Vec::new(),
            stack_objects: Vec::new(),
            callbacks: Vec::new(),
            library: Library::default(),
            steps: 0,
        }
    }

    #[inline]
    pub fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("a function is running")
    }

    #[inline]
    pub fn continue_at(&mut self, id: Option<InstId>) {
        self.frames.last_mut().expect("a function is running").at = id.expect("a terminator ends each block");
    }

    /// What was never assigned is zero.
    #[inline]
    pub fn value(&self, operand: Operand) -> Bits {
        let frame = self.frame();
        let displaced = |address: u64, offset: i32| address.wrapping_add_signed(offset.into()).into();
        match operand {
            Operand::Var(var) => self.values[frame.first_value + var.index()],
            Operand::Global(id, offset) => displaced(self.addresses[frame.module][id], offset),
            Operand::Slot(slot, offset) => displaced(self.stack_objects[frame.first_object + slot.index()], offset),
            constant => constant.bits().unwrap_or(0).into(),
        }
    }

    #[inline]
    fn constant(&self, ty: Type, operand: Operand) -> Operand {
        Operand::from_bits(ty, self.value(operand) as u64)
    }

    #[inline]
    pub fn assign(&mut self, var: Var, bits: Bits) {
        let frame = self.frame();
        let (place, ty) = (frame.first_value + var.index(), frame.func.type_of(var));
        self.values[place] = held(ty, bits);
    }

    /// A result that the IR leaves unspecified is zero.
    #[inline]
    fn assign_folded(&mut self, var: Var, result: Option<Operand>) {
        self.assign(var, result.and_then(Operand::bits).unwrap_or(0).into());
    }

    fn address(&self, address: Address) -> u64 {
        (self.value(address.base) as u64).wrapping_add_signed(address.offset.into())
    }

    #[inline]
    fn holds(&self, test: Test) -> bool {
        let (left, right) = (self.constant(test.ty, test.left), self.constant(test.ty, test.right));
        fold::test(Test { left, right, ..test }) == Some(true)
    }

    /// Runs until the innermost call returns, and gives its results.
    pub fn finish_call(&mut self) -> Step<SmallVec<[Bits; 2]>> {
        let depth = self.frames.len();
        loop {
            self.steps += 1;
            if self.steps > self.environment.limits.steps {
                return fault(format!("the program ran past the interpreter's limit of {} steps", self.steps - 1));
            }
            let &Frame { func, at, .. } = self.frame();
            match &func[at] {
                Inst::Return(values) => {
                    let results: SmallVec<_> = values.iter().map(|&value| self.value(value)).collect();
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

    fn target(&self, terminator: &Inst) -> Step<Block> {
        match *terminator {
            Inst::Jump(target) => Ok(target),
            Inst::Branch { test, then, otherwise, .. } => Ok(if self.holds(test) { then } else { otherwise }),
            Inst::Switch(ref switch) => Ok(switch.target_of(self.value(switch.value) as i64)),
            Inst::IndirectJump(ref jump) => {
                let address = self.value(jump.address);
                let found = jump.targets.iter().find(|target| self.value(Operand::Global(target.0, 0)) == address);
                found.map_or_else(|| fault("jump to an address that is no label of this function"), |it| Ok(it.1))
            }
            _ => fault("the program reached code that was marked unreachable"),
        }
    }

    /// The phis of a block all read before any is assigned.
    fn enter_block(&mut self, target: Block) {
        let &Frame { func, at, .. } = self.frame();
        let (mut next, mut moves) = (func.first(target), SmallVec::<[(Var, Bits); 8]>::new());
        while let Some(id) = next
            && let Inst::Phi { dst, inputs } = &func[id]
        {
            let input = inputs.iter().find(|input| Some(input.0) == func.block_of(at));
            moves.push((*dst, self.value(input.expect("a phi has an input for each predecessor").1)));
            next = func.next(id);
        }
        moves.into_iter().for_each(|(dst, bits)| self.assign(dst, bits));
        self.continue_at(next);
    }

    #[inline]
    fn execute(&mut self, inst: &Inst) -> Step {
        match *inst {
            Inst::Copy { dst, value } => self.assign(dst, self.value(value)),
            Inst::Unary { dst, op, ty, value } => {
                self.assign_folded(dst, fold::unary(op, ty, self.constant(ty, value)))
            }
            Inst::Binary { dst, op, ty, left, right, .. } => {
                let right = self.constant(ty, right);
                match fold::binary(op, ty, self.constant(ty, left), right) {
                    None if right == Operand::Int(0) => return fault("division by zero"),
                    None if BinaryOp::is_division(op) => return fault("the least integer is divided by -1"),
                    result => self.assign_folded(dst, result),
                }
            }
            Inst::Convert { dst, op, from, to, value } => {
                self.assign_folded(dst, fold::convert(op, from, to, self.constant(from, value)))
            }
            Inst::Compare { dst, test } => self.assign(dst, self.holds(test).into()),
            Inst::Select(ref it) => {
                self.assign(it.dst, self.value(if self.holds(it.test) { it.then } else { it.otherwise }))
            }
            Inst::Load { dst, address, access } => {
                let bits = self.memory.load(self.address(address), access.ty.bytes())?;
                self.assign(dst, if access.signed { held(access.ty, bits) } else { bits });
            }
            Inst::Store { address, value, access } => {
                self.memory.store(self.address(address), access.ty.bytes(), self.value(value))?
            }
            Inst::CopyMemory { to, from, size, .. } => {
                self.memory.copy(self.value(to) as u64, self.value(from) as u64, size)?
            }
            Inst::FillMemory { to, byte, size, .. } => self.memory.bytes_mut(self.value(to) as u64, size)?.fill(byte),
            Inst::Intrinsic(ref call) => {
                let args: SmallVec<[Bits; 3]> = call.args.iter().map(|&arg| self.value(arg)).collect();
                let result = self.intrinsic(call.op, &args)?;
                call.dst.into_iter().for_each(|dst| self.assign(dst, result));
            }
            Inst::Asm(ref asm) if asm.template.trim_ascii().is_empty() && asm.operands.is_empty() => {}
            Inst::Asm(_) => return fault("the interpreter cannot run inline assembly"),
            _ => return fault("the interpreter cannot run this instruction here"),
        }
        Ok(())
    }
}
