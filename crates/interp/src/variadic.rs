//! Variadic arguments, laid out as the target's convention has them.
//!
//! The front end has turned `va_arg` into code that looks for an argument among the saved registers and then on the
//! stack, and those two places align differently. So a call of a variadic function assigns its arguments to registers
//! as a machine would. Each area ends after its last argument, so that asking for one more is a fault.

use crate::calls::ArgumentValue;
use crate::machine::Interpreter;
use crate::value::RuntimeValue;
use crate::{Bits, RunResult, fault};
use limpide_abi::{SaveArea, SavedRegisters};
use limpide_ir::{Abi, Function, PassMode};

/// Where a call's variadic arguments are.
#[derive(Clone, Copy, Default)]
pub(crate) struct VariadicAreas {
    /// The object that holds the integer registers, and after them the float registers.
    registers: u64,
    /// The object that holds the stack arguments.
    stack: u64,
    /// What the named arguments take of each.
    named: AreaUse,
}

#[derive(Clone, Copy, Default)]
struct AreaUse {
    integers: usize,
    floats: usize,
    stack_bytes: usize,
}

/// The bytes of the areas, as the arguments are added in order.
#[derive(Default)]
struct AreaBytes {
    integers: Vec<u8>,
    floats: Vec<u8>,
    stack: Vec<u8>,
}

/// Variadic arguments as the library's functions read them.
#[derive(Default)]
pub(crate) struct Varargs {
    /// Those that are left in registers, with the next one last.
    integers: Vec<Bits>,
    floats: Vec<Bits>,
    stack: Vec<u8>,
    stack_offset: usize,
}

impl Varargs {
    /// Also a pointer.
    pub fn next_integer(&mut self) -> RunResult<Bits> {
        match self.integers.pop() {
            Some(bits) => Ok(bits),
            None => self.next_on_stack(8),
        }
    }

    pub fn next_float(&mut self, size: usize) -> RunResult<Bits> {
        match self.floats.pop() {
            Some(bits) => Ok(bits),
            None => self.next_on_stack(size),
        }
    }

    pub fn next_on_stack(&mut self, size: usize) -> RunResult<Bits> {
        let start = self.stack_offset.next_multiple_of(size);
        self.stack_offset = start + size;
        match self.stack.get(start..self.stack_offset) {
            Some(bytes) => Ok(bits_of(bytes)),
            None => fault("the format asks for more arguments than there are"),
        }
    }
}

fn bits_of(bytes: &[u8]) -> Bits {
    let mut padded = [0; size_of::<Bits>()];
    padded[..bytes.len()].copy_from_slice(bytes);
    Bits::from_le_bytes(padded)
}

impl Interpreter<'_> {
    fn save_area(&self) -> &'static SaveArea {
        self.platform()
            .save_area()
            .expect("the 64-bit targets pass variadic arguments in registers")
    }

    /// Lays out the arguments of a call of a variadic function.
    pub(crate) fn save_arguments(
        &mut self,
        args: &[ArgumentValue],
        callee: &Function,
    ) -> RunResult<VariadicAreas> {
        let area = self.save_area();
        let (named_args, variadic_args) = args.split_at(callee.params.len().min(args.len()));
        let mut bytes = AreaBytes::default();
        for arg in named_args {
            self.add_argument(&mut bytes, arg, callee.abi)?;
        }
        let named = AreaUse {
            integers: bytes.integers.len() / area.integers.stride,
            floats: bytes.floats.len() / area.floats.stride,
            stack_bytes: bytes.stack.len(),
        };
        for arg in variadic_args {
            self.expose(arg.value);
            self.add_argument(&mut bytes, arg, callee.abi)?;
        }

        let mut saved = bytes.integers;
        if !bytes.floats.is_empty() {
            saved.resize(area.integers.count * area.integers.stride, 0);
            saved.extend(bytes.floats);
        }
        let registers = self.stack_room(saved.len() as u64)?;
        self.memory.write(registers, &saved)?;
        let stack = self.stack_room(bytes.stack.len() as u64)?;
        self.memory.write(stack, &bytes.stack)?;
        Ok(VariadicAreas {
            registers,
            stack,
            named,
        })
    }

    fn add_argument(&self, bytes: &mut AreaBytes, arg: &ArgumentValue, abi: Abi) -> RunResult {
        // Such a callee stores its registers just below the arguments on the stack.
        if abi == Abi::Microsoft {
            return self.add_to_stack(&mut bytes.stack, arg);
        }
        let area = self.save_area();
        match arg.pass {
            PassMode::Scalar => {}
            PassMode::ResultPointer if area.result_pointer_is_argument => {}
            PassMode::ByValue { .. } => return self.add_to_stack(&mut bytes.stack, arg),
            // These take no argument register of their own.
            PassMode::ResultPointer | PassMode::X87Result { .. } | PassMode::StaticLink => {
                return Ok(());
            }
        }
        let (registers, saved) = if arg.ty.is_int() {
            (&area.integers, &mut bytes.integers)
        } else {
            (&area.floats, &mut bytes.floats)
        };
        if saved.len() == registers.count * registers.stride {
            return self.add_to_stack(&mut bytes.stack, arg);
        }
        saved.extend(&arg.value.bits.to_le_bytes()[..registers.stride]);
        Ok(())
    }

    /// Each argument fills whole words.
    fn add_to_stack(&self, stack: &mut Vec<u8>, arg: &ArgumentValue) -> RunResult {
        if let PassMode::ByValue { size, align } = arg.pass {
            stack.resize(stack.len().next_multiple_of(align as usize), 0);
            stack.extend(self.memory.bytes(arg.value.address(), size.into())?);
        } else {
            let size = arg.ty.bytes().max(8) as usize;
            stack.resize(stack.len().next_multiple_of(size), 0);
            stack.extend(&self.bytes_of(arg.ty, arg.value.bits)[..size]);
        }
        stack.resize(stack.len().next_multiple_of(8), 0);
        Ok(())
    }

    /// `va_start`
    pub(crate) fn start_va_list(&mut self, list: RuntimeValue) -> RunResult {
        let area = self.save_area();
        let VariadicAreas {
            registers,
            stack,
            named,
        } = self.frame().variadic;
        let next = RuntimeValue::pointer(stack).displaced(named.stack_bytes as i64);
        if self.frame().func.abi == Abi::Microsoft {
            return self.store(list, 8, next);
        }
        let integers = RuntimeValue::pointer(registers);
        let floats = integers.displaced((area.integers.count * area.integers.stride) as i64);
        self.start_registers(list, &area.integers, integers, named.integers)?;
        self.start_registers(list, &area.floats, floats, named.floats)?;
        self.store(list.displaced(area.stack_member.into()), 8, next)
    }

    /// Points `list` past the `taken` first of the registers that were saved from `start` on.
    fn start_registers(
        &mut self,
        list: RuntimeValue,
        registers: &SavedRegisters,
        start: RuntimeValue,
        taken: usize,
    ) -> RunResult {
        let base = start.displaced(-registers.offset_of(0));
        self.store(list.displaced(registers.base_member.into()), 8, base)?;
        let offset = RuntimeValue::number((registers.offset_of(taken) as u32).into());
        self.store(list.displaced(registers.offset_member.into()), 4, offset)
    }

    /// The arguments that a function like `printf` was called with.
    pub(crate) fn varargs(&self, args: &[ArgumentValue]) -> RunResult<Varargs> {
        let mut varargs = Varargs::default();
        for arg in args {
            self.add_to_stack(&mut varargs.stack, arg)?;
        }
        Ok(varargs)
    }

    /// The arguments that are left in the `va_list` at `list`, for a function like `vprintf`.
    pub(crate) fn va_list(&self, list: u64) -> RunResult<Varargs> {
        let area = self.save_area();
        let next = self.list_member(list, area.stack_member, 8)?;
        Ok(Varargs {
            integers: self.registers_left(list, &area.integers)?,
            floats: self.registers_left(list, &area.floats)?,
            stack: self.memory.rest(next - next % 16).to_vec(),
            stack_offset: next as usize % 16,
        })
    }

    fn registers_left(&self, list: u64, registers: &SavedRegisters) -> RunResult<Vec<Bits>> {
        let base = self.list_member(list, registers.base_member, 8)?;
        let next_offset = self.list_member(list, registers.offset_member, 4)? as i32;
        let mut left = Vec::new();
        for index in (0..registers.count).rev() {
            let offset = registers.offset_of(index);
            let saved = self
                .memory
                .bytes(base.wrapping_add_signed(offset), registers.stride as u64);
            if offset >= next_offset.into()
                && let Ok(bytes) = saved
            {
                left.push(bits_of(bytes));
            }
        }
        Ok(left)
    }

    fn list_member(&self, list: u64, member: i32, size: u32) -> RunResult<u64> {
        Ok(self
            .memory
            .load(list.wrapping_add_signed(member.into()), size)? as u64)
    }
}
