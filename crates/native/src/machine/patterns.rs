//! The patterns that a processor supplies to [instruction selection](super::select()), by kind of IR instruction.
//!
//! A pattern emits the code for one IR instruction through the [`MachineBuilder`]. Two rules hold for all:
//!
//! - Fetching an operand must not change the flags, since it may come between a comparison and its use.
//! - A 32-bit operation must clear the upper half of its result, as [`super::widths`] assumes.

use super::{AsmOp, MachineBuilder, Operation};
use crate::asm::AsmDialect;
use crate::code::Runtime;
use crate::reg::{Reg, RegSet};
use limpide_ir::{
    Access, Address, AsmPlace, BinaryOp, Call, Cond, Conversion, GlobalId, Intrinsic, Operand,
    Select, Test, Type, UnaryOp, Var,
};

/// What holds the state of selection.
pub trait Selecting<'a> {
    type Op: Operation + 'a;

    fn builder(&mut self) -> &mut MachineBuilder<'a, Self::Op>;
}

/// All the patterns together.
pub trait Patterns<'a>:
    ArithmeticPatterns
    + ComparePatterns
    + MemoryPatterns
    + CallPatterns
    + IntrinsicPatterns
    + SwitchPatterns
    + AsmPatterns<'a>
{
}

pub trait ArithmeticPatterns {
    fn unary(&mut self, dst: Reg, op: UnaryOp, ty: Type, value: Operand);
    fn binary(&mut self, dst: Reg, op: BinaryOp, ty: Type, left: Operand, right: Operand);
    fn convert(&mut self, dst: Reg, op: Conversion, from: Type, to: Type, value: Operand);
}

pub trait ComparePatterns {
    /// Sets `dst` to 1 if the test holds, and to 0 if not.
    fn materialize_test(&mut self, dst: Reg, test: Test);
    /// Sets `dst`, of type `ty`, to one of two values.
    fn choose(&mut self, dst: Reg, ty: Type, select: &Select);
    /// Ends the block with a branch. Its edges are added afterwards.
    fn branch(&mut self, test: Test);
    /// Makes a comparison whose answer is not needed, for the floating-point exception that it may raise.
    fn compare_for_exceptions(&mut self, test: Test);
}

pub trait MemoryPatterns {
    /// Larger copies and fills go to [`CallPatterns::call_runtime`].
    const MAX_INLINE_BYTES: u64;

    /// Loads, and extends to the type `to`.
    fn load(&mut self, dst: Reg, to: Type, address: Address, access: Access);
    fn store(&mut self, address: Address, value: Operand, access: Access);
    fn copy_memory(&mut self, to: Operand, from: Operand, size: u64);
    fn fill_memory(&mut self, to: Operand, byte: u8, size: u64);
}

pub trait CallPatterns {
    /// The start of the function, around [`super::receive_parameters`]. It is selected last.
    fn enter(&mut self);
    /// Loads the parameter at this offset among the arguments on the stack.
    fn load_parameter(&mut self, dst: Reg, ty: Type, offset: u32);
    /// Sets a parameter for which the caller passes nothing.
    fn make_absent_parameter(&mut self, dst: Reg);
    fn call(&mut self, call: &Call);
    /// Copies or fills memory, given the arguments of `memmove` or `memset`.
    fn call_runtime(&mut self, function: Runtime, args: [Operand; 3]);
    fn return_results(&mut self, values: &[Operand]);
}

pub trait IntrinsicPatterns {
    /// Sets `dst` to an address within this thread's copy of a variable.
    fn thread_local(&mut self, dst: Reg, global: GlobalId, offset: i32);
    /// Any other intrinsic that has code of its own. If it has no result, nothing reads `dst`.
    fn intrinsic(&mut self, dst: Reg, op: Intrinsic, args: &[Operand]);
    /// Follows the definition of a variable whose [mask register](MachineBuilder::mask_var) has been asked for.
    fn fill_mask(&mut self, _mask: Reg, var: Var) {
        unreachable!("{var:?} is in a mask register, which the processor lacks")
    }
}

/// The instructions that a switch is made of. Each branch or jump ends a block, whose edges are added afterwards.
pub trait SwitchPatterns {
    fn branch_if(&mut self, reg: Reg, ty: Type, cond: Cond, bound: i64);
    /// Branches if a bit of the 64 in `mask` is set.
    fn branch_if_bit(&mut self, mask: Reg, bit: Reg);
    /// `value - low`, in a form that suits the other patterns here.
    fn offset_from(&mut self, value: Operand, ty: Type, low: i64) -> Reg;
    /// Jumps through an entry of a table.
    fn table_jump(&mut self, table: Reg, index: Reg);
    fn computed_goto(&mut self, address: Operand);
}

pub trait AsmPatterns<'a>: Selecting<'a> {
    /// Where an operand has ended up.
    type Value;

    const DIALECT: &'static AsmDialect;

    fn in_register(reg: Reg) -> Self::Value;
    /// The memory whose address is in the register.
    fn in_memory_at(reg: Reg) -> Self::Value;
    /// The memory at an address that is not known, named by at most so many registers.
    fn memory_at(&mut self, address: Operand, registers: usize) -> Self::Value;
    /// An operand for which the plan has no register.
    fn without_register(&mut self, place: AsmPlace) -> Self::Value;
    /// Moves the bits of a scalar to the other class of registers.
    fn change_class(&mut self, dst: Reg, src: Reg, from: Type);
    /// A marker which says that physical registers are about to be overwritten.
    fn defining(regs: RegSet) -> Self::Op;
    /// The same for a virtual register.
    fn undefined(reg: Reg) -> Self::Op;
    fn statement(asm: AsmOp<Self::Value>) -> Self::Op;
}
