//! A function of machine instructions over virtual registers.
//!
//! Blocks are numbered in a reverse postorder that keeps each loop together, so a loop is a range of blocks and of
//! instructions. Phis have become parallel moves on edges. A virtual register may be assigned more than once, but
//! always before it is read. Physical registers and the flags are never live from one block to the next.

use crate::code::Label;
use crate::reg::{Reg, RegBank, RegSet};
use index_vec::{Idx, IndexVec, define_index_type};
use limpide_analysis::Groups;
use limpide_ir::{Block, GlobalId, InstId, Operand, Type, Var};
use limpide_source::Span;

define_index_type! {
    /// A block of machine code.
    pub struct BlockId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
define_index_type! {
    /// A way from one block to another. Two blocks may be joined by several.
    pub struct EdgeId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

impl Idx for Reg {
    #[inline]
    fn from_usize(index: usize) -> Reg {
        Reg::from_index(index)
    }

    #[inline]
    fn index(self) -> usize {
        Reg::index(self)
    }
}

/// An instruction reads all its registers before it writes any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandRole {
    Use,
    Def,
    /// Read and written in place.
    Update,
}

#[derive(Clone, Copy, Debug)]
pub struct RegOperand {
    pub reg: Reg,
    pub role: OperandRole,
    /// How many bytes the instruction would access if this operand were memory; 0 if it cannot be.
    pub memory_bytes: u8,
}

/// What the shared code needs to know of a target's instruction.
pub trait Operation {
    /// Visits the register operands, implicit ones included, always in the same order, each with its role and its
    /// [`RegOperand::memory_bytes`].
    fn visit_registers(&mut self, visit: impl FnMut(&mut Reg, OperandRole, u8));

    /// Whether it changes every caller-saved register.
    fn is_call(&self) -> bool;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstKind {
    Plain,
    /// Changes every caller-saved register.
    Call,
    /// Has no operation, and the operands `[destination, source]`.
    Copy,
    /// Has no operation, and defines its one operand as [`RegData::constant`].
    Constant,
}

#[derive(Clone, Copy, Debug)]
pub struct InstData {
    /// A range of [`MachineBody::operands`].
    pub operands: Span,
    pub kind: InstKind,
    /// The IR instruction that it was selected for.
    pub source: InstId,
}

/// A value that the target can put in any register at any time, without another register and without changing the
/// flags. It is rematerialized instead of being spilled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// Never a variable. A 32-bit integer is zero-extended.
    Operand(Operand),
    /// The argument at this offset among those on the stack.
    Argument(u32),
    /// The address of a jump table.
    Table(Label),
    Vector(VectorConstant),
}

/// It is as wide as its register's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorConstant {
    Zeros,
    Ones,
    /// In the function's pool, where an instruction can also read it as a memory operand.
    Pooled(Label),
}

#[derive(Clone, Copy, Debug)]
pub struct RegData {
    /// Moves, spills and reloads have this width. Those of an `I32` clear the register's upper half.
    pub ty: Type,
    /// The IR variable that it stands for.
    pub var: Option<Var>,
    pub constant: Option<Constant>,
    pub bank: RegBank,
    /// Registers of that bank which some instruction that names it cannot encode.
    pub excluded: RegSet,
}

impl RegData {
    #[inline]
    pub fn new(ty: Type) -> RegData {
        RegData {
            ty,
            var: None,
            constant: None,
            bank: RegBank::of(ty),
            excluded: RegSet::EMPTY,
        }
    }

    /// Where it is in memory without ever having been stored.
    pub fn pooled(&self) -> Option<Label> {
        match self.constant {
            Some(Constant::Vector(VectorConstant::Pooled(label))) => Some(label),
            _ => None,
        }
    }
}

/// What is left of a phi on one edge. A constant source is made on the spot, so it need not be live.
#[derive(Clone, Copy, Debug)]
pub struct EdgeMove {
    pub dst: Reg,
    pub src: Reg,
}

#[derive(Clone, Copy, Debug)]
pub struct MachineEdge {
    pub from: BlockId,
    pub to: BlockId,
    pub frequency: f32,
    /// A range of [`MachineBody::moves`], which are made all at once.
    pub moves: Span,
}

/// A name through which an indirect jump takes an edge.
#[derive(Clone, Copy, Debug)]
pub enum Pin {
    /// Of a jump table or an `asm goto`.
    Label(Label),
    /// Of a label whose address the program has taken.
    Global(GlobalId),
}

#[derive(Clone, Copy, Debug)]
pub struct MachineBlock {
    /// A block with one edge simply goes on along it. In any other, the last instruction chooses the edge or leaves
    /// the function.
    pub insts: Span,
    /// A range of [`MachineBody::edges`].
    pub edges: Span,
    /// How often it runs in one call of the function.
    pub frequency: f32,
    /// For the header of a loop, the first block after the loop.
    pub loop_end: Option<BlockId>,
    /// No path to the block has needed the stack frame, so the prologue might be put off until after it.
    pub is_frameless: bool,
    /// The IR block that it stands for; a block that selection added has none.
    pub source: Option<Block>,
}

#[derive(Clone, Copy, Debug)]
pub struct FrameSlot {
    pub size: u64,
    pub align: u32,
}

impl FrameSlot {
    /// Stands for a slot that is not used, or has been given another place.
    pub const ABSENT: FrameSlot = FrameSlot { size: 0, align: 0 };

    #[inline]
    pub fn is_absent(self) -> bool {
        self.align == 0
    }
}

/// Everything about a machine function but the target's own operations.
#[derive(Clone, Debug, Default)]
pub struct MachineBody {
    pub blocks: IndexVec<BlockId, MachineBlock>,
    pub edges: IndexVec<EdgeId, MachineEdge>,
    pub incoming: Groups<BlockId, EdgeId>,
    pub moves: Vec<EdgeMove>,
    pub pins: Vec<(EdgeId, Pin)>,
    pub insts: Vec<InstData>,
    pub operands: Vec<RegOperand>,
    /// Starts with an entry for each physical register, whose type is the widest that it ever holds.
    pub regs: IndexVec<Reg, RegData>,
    /// Starts with the IR's slots.
    pub slots: Vec<FrameSlot>,
    /// The blocks that stand for IR blocks, in the order that the optimizer chose.
    pub layout: Vec<BlockId>,
    /// How often the prologue is expected to run in one call of the function.
    pub prologue_frequency: f32,
    /// A call may return twice, so nothing on the stack may be reused.
    pub calls_setjmp: bool,
}

impl MachineBody {
    pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);

    /// The widest type that any vector register holds; at least `V128`.
    pub fn widest_type(&self) -> Type {
        self.regs[Reg::float(0)].ty
    }

    /// How many blocks and edges there are together.
    pub fn piece_count(&self) -> usize {
        self.blocks.len() + self.edges.len()
    }

    #[inline]
    pub fn outgoing(
        &self,
        block: BlockId,
    ) -> impl ExactSizeIterator<Item = EdgeId> + Clone + use<> {
        self.blocks[block].edges.range().map(EdgeId::new)
    }

    #[inline]
    pub fn moves_on(&self, edge: EdgeId) -> &[EdgeMove] {
        &self.moves[self.edges[edge].moves.range()]
    }
}

pub struct MachineFunction<T> {
    pub body: MachineBody,
    /// One for each of [`MachineBody::insts`]; copies and constants have none.
    pub operations: Vec<Option<T>>,
}

impl<T> Default for MachineFunction<T> {
    fn default() -> Self {
        MachineFunction {
            body: MachineBody::default(),
            operations: Vec::new(),
        }
    }
}
