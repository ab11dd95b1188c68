//! What a pattern talks to. The builder takes its operations, gives it registers for variables and constants, and tells
//! it what its operands were made from.

use super::cpu::Cpu;
use super::draft::{DraftBlock, DraftItem, HoistKey, MachineDraft, PrivateReturn};
use super::frame::FrameNeeds;
use super::survey::{FunctionSurvey, is_bare_return};
use super::switch::SwitchWorkspace;
use super::{
    Constant, EdgeMove, FrameSlot, MachineBody, MachineFunction, Operation, Pin, RegData,
    VectorConstant,
};
use crate::buffer::Buffer;
use crate::canary;
use crate::convention::{Convention, Conventions};
use crate::options::NativeOptions;
use crate::reg::{Reg, RegBank, RegClass, RegSet};
use crate::settings::{allows_tail_calls, fixed_registers};
use limpide_ir::{self as ir, Access, Address, Block, Inst, InstId, Module, Operand, Type, Var};
use limpide_source::{Diagnostic, Span, Stage};
use smallvec::SmallVec;
use std::ops::Range;

/// A constant is hoisted out of a loop once it is seen to be used this many times more often than the loop is entered.
const HOISTING_GAIN: f32 = 2.5;

pub struct MachineBuilder<'a, T> {
    pub func: &'a ir::Function,
    pub module: &'a Module,
    pub options: &'a NativeOptions,
    pub survey: &'a FunctionSurvey,
    /// The function's own.
    pub convention: &'static Convention,
    pub conventions: Conventions,
    /// Makes labels, constants and jump tables.
    pub buffer: &'a mut Buffer,
    /// The instruction being selected, and its block.
    pub current: InstId,
    pub block: Block,
    pub needs: FrameNeeds,
    pub allows_tail_calls: bool,
    error: Option<Diagnostic>,
    draft: &'a mut MachineDraft<T>,
    out: &'a mut MachineFunction<T>,
}

/// A load whose only use is the current instruction, with no write to memory in between.
#[derive(Clone, Copy)]
pub struct FoldableLoad {
    pub address: Address,
    pub access: Access,
}

impl<'a, T: Operation> MachineBuilder<'a, T> {
    pub(super) fn new<C: Cpu>(
        func: &'a ir::Function,
        module: &'a Module,
        options: &'a NativeOptions,
        survey: &'a FunctionSurvey,
        cpu: &'a mut C,
        draft: &'a mut MachineDraft<T>,
        out: &'a mut MachineFunction<T>,
    ) -> Self {
        draft.reset(func);
        out.body.moves.clear();
        reset_registers(&mut out.body, C::MASKS);
        let canary = reset_slots(&mut out.body, func, survey);
        MachineBuilder {
            func,
            module,
            options,
            survey,
            convention: C::CONVENTIONS(func.abi),
            conventions: C::CONVENTIONS,
            buffer: cpu.buffer(),
            current: func.terminator(func.entry()),
            block: func.entry(),
            needs: FrameNeeds {
                canary,
                asm_registers: fixed_registers(&func.settings),
                ..FrameNeeds::default()
            },
            // The canary must be checked after the last call.
            allows_tail_calls: allows_tail_calls(&func.settings) && canary.is_none(),
            error: None,
            draft,
            out,
        }
    }

    // What the walk of `select` needs.

    /// Whether an instruction has an effect, or something has asked for its result.
    #[inline]
    pub(super) fn is_needed(&self, inst: &Inst) -> bool {
        let mut is_needed =
            inst.is_terminator() || inst.effects(self.func.settings.float).are_lasting();
        inst.for_each_result(|&var| is_needed |= self.draft.regs[var].is_some());
        if self.has_masks() {
            inst.for_each_result(|var| is_needed |= self.draft.masks.contains_key(var));
        }
        is_needed && !inst.is_phi()
    }

    /// Gives what [`Self::end_pattern`] needs.
    pub(super) fn begin_pattern(&mut self, id: InstId) -> usize {
        self.current = id;
        self.draft.items.len()
    }

    /// The draft runs backwards, and the pattern has written forwards.
    pub(super) fn end_pattern(&mut self, start: usize) {
        self.draft.items[start..].reverse();
    }

    /// The pattern that began at `start` has started the entry block, and received the parameters.
    pub(super) fn end_entry(&mut self, start: usize) {
        self.draft.entry_insts = (self.draft.items.len() - start - 1) as u32;
    }

    pub(super) fn switch_workspace(&mut self) -> &mut SwitchWorkspace {
        &mut self.draft.switches
    }

    pub(super) fn finish(&mut self) -> Result<FrameNeeds, Diagnostic> {
        self.draft.finish(self.func, self.survey, self.out);
        widen_physical_registers(&mut self.out.body);
        match self.error.take() {
            Some(error) => Err(error),
            None => Ok(self.needs),
        }
    }

    // Making code.

    /// Reports an error at the current instruction. Selection goes on backwards, so the function's first error wins.
    pub fn fail(&mut self, message: impl Into<String>) {
        let at = self.func.loc(self.current);
        self.error = Some(Diagnostic::error(Stage::Semantic, at, message));
    }

    #[inline]
    fn push(&mut self, item: DraftItem<T>) {
        self.draft.items.push((item, self.current));
    }

    #[inline]
    pub fn emit(&mut self, operation: T) {
        self.push(DraftItem::Operation(operation));
    }

    #[inline]
    pub fn copy(&mut self, dst: Reg, src: Reg) {
        self.push(DraftItem::Copy { dst, src });
    }

    /// A new virtual register.
    #[inline]
    pub fn temp(&mut self, ty: Type) -> Reg {
        self.out.body.regs.push(RegData::new(ty))
    }

    /// A new virtual mask register. No copy may join it to a general one.
    pub fn mask_temp(&mut self, ty: Type) -> Reg {
        self.out.body.regs.push(RegData {
            bank: RegBank::Mask,
            ..RegData::new(ty)
        })
    }

    pub fn type_of(&self, reg: Reg) -> Type {
        self.out.body.regs[reg].ty
    }

    /// Keeps a virtual register among `allowed`, for the sake of an instruction that can name no others.
    pub fn restrict(&mut self, reg: Reg, allowed: RegSet) {
        let data = &mut self.out.body.regs[reg];
        data.excluded = data.excluded.union(RegSet::ALL.without(allowed));
    }

    pub fn new_slot(&mut self, size: u64, align: u32) -> u32 {
        self.out.body.slots.push(FrameSlot { size, align });
        self.out.body.slots.len() as u32 - 1
    }

    /// Takes a slot of the IR out of the frame, because it has been given another place.
    pub fn drop_slot(&mut self, slot: ir::Slot) {
        self.out.body.slots[slot.index()] = FrameSlot::ABSENT;
    }

    /// The register of a variable. Asking for it is what gets its definition selected.
    #[inline]
    pub fn var(&mut self, var: Var) -> Reg {
        let var = self.survey.widths.owner(var);
        *self.draft.regs[var].get_or_insert_with(|| {
            self.out.body.regs.push(RegData {
                var: Some(var),
                ..RegData::new(self.func.type_of(var))
            })
        })
    }

    /// The mask register of a variable, which it has besides or instead of a general one. Either its pattern looks at
    /// [`Self::wanted_mask`], or [`IntrinsicPatterns::fill_mask`](super::patterns::IntrinsicPatterns::fill_mask) sets it.
    pub fn mask_var(&mut self, var: Var) -> Reg {
        if let Some(reg) = self.wanted_mask(var) {
            return reg;
        }
        let reg = self.mask_temp(self.func.type_of(var));
        self.out.body.regs[reg].var = Some(var);
        self.draft.masks.insert(var, reg);
        reg
    }

    #[inline]
    pub(super) fn has_masks(&self) -> bool {
        !self.draft.masks.is_empty()
    }

    /// The mask register of a result, unless nothing reads it as a mask.
    pub fn wanted_mask(&self, var: Var) -> Option<Reg> {
        self.draft.masks.get(&var).copied()
    }

    /// The register of a result, unless nothing reads it.
    #[inline]
    pub fn wanted(&self, var: Var) -> Option<Reg> {
        self.draft.regs[var]
    }

    fn new_constant(&mut self, constant: Constant, ty: Type) -> Reg {
        self.out.body.regs.push(constant_register(constant, ty))
    }

    /// Defines `dst`, which nothing else may assign, as a constant.
    pub fn define_constant(&mut self, dst: Reg, constant: Constant) {
        let data = &mut self.out.body.regs[dst];
        data.constant = Some(normalized(constant, data.ty));
        self.push(DraftItem::Constant(dst));
    }

    /// A register that holds a constant and must not be changed. In a loop it is set beforehand.
    pub fn constant(&mut self, constant: Constant, ty: Type) -> Reg {
        if let Some(reg) = self.hoisted_constant(constant, ty) {
            return reg;
        }
        let reg = self.new_constant(constant, ty);
        self.push(DraftItem::Constant(reg));
        reg
    }

    pub fn vector_constant(&mut self, bytes: &[u8]) -> VectorConstant {
        if bytes.iter().all(|&byte| byte == 0) {
            VectorConstant::Zeros
        } else if bytes.iter().all(|&byte| byte == u8::MAX) {
            VectorConstant::Ones
        } else {
            VectorConstant::Pooled(self.buffer.constant(bytes))
        }
    }

    /// Counts a use of a constant in the current loop. Once there are enough, gives a register that is set before it.
    pub fn hoisted_constant(&mut self, constant: Constant, ty: Type) -> Option<Reg> {
        let survey = self.survey;
        let header = survey.loops.header(survey.loops.of(self.block)?);
        let before = survey.dominators.parent(header)?;
        let hoisted = self
            .draft
            .hoisted
            .entry(HoistKey {
                before,
                constant,
                ty,
            })
            .or_default();
        hoisted.uses += survey.frequencies.of(self.block);
        if hoisted.reg.is_none() && hoisted.uses > HOISTING_GAIN * survey.frequencies.of(before) {
            let reg = self.out.body.regs.push(constant_register(constant, ty));
            self.draft.hoisted_into.entry(before).or_default().push(reg);
            hoisted.reg = Some(reg);
        }
        hoisted.reg
    }

    /// Sets the constants that loops after the current block have asked for.
    pub(super) fn define_hoisted_constants(&mut self) {
        let hoisted = self.draft.hoisted_into.remove(&self.block);
        for reg in hoisted.unwrap_or_default() {
            self.push(DraftItem::Constant(reg));
        }
    }

    /// A register that holds the operand, and must not be changed.
    #[inline]
    pub fn operand(&mut self, operand: Operand, ty: Type) -> Reg {
        match operand {
            Operand::Var(var) => self.var(var),
            _ => self.constant(Constant::Operand(operand), ty),
        }
    }

    /// Copies an operand to a register that may be physical, or be changed afterwards.
    #[inline]
    pub fn put(&mut self, dst: Reg, operand: Operand, ty: Type) {
        let src = match operand {
            Operand::Var(var) => self.var(var),
            _ => {
                let reg = self.new_constant(Constant::Operand(operand), ty);
                self.push(DraftItem::Constant(reg));
                reg
            }
        };
        self.copy(dst, src);
    }

    // Looking at what operands were made from.

    /// The instruction that defines an operand.
    #[inline]
    pub fn definition(&self, operand: Operand) -> Option<&'a Inst> {
        let id = self.survey.facts.vars[operand.as_var()?].definition?;
        Some(&self.func[id])
    }

    /// The definition of an operand, if it is in the same loop. One from outside is better not computed again here.
    #[inline]
    pub fn definition_in_loop(&self, operand: Operand) -> Option<&'a Inst> {
        let id = self.survey.facts.vars[operand.as_var()?].definition?;
        self.is_in_current_loop(id).then(|| &self.func[id])
    }

    /// The definition of an operand that has no other use and is in the same loop, so that computing it here instead
    /// costs nothing more.
    #[inline]
    pub fn sole_definition(&self, operand: Operand) -> Option<&'a Inst> {
        if self.survey.facts.vars[operand.as_var()?].uses != 1 {
            return None;
        }
        self.definition_in_loop(operand)
    }

    /// The two operands of the [sole definition](Self::sole_definition), if that is the operation `wanted`.
    #[inline]
    pub fn sole_binary(&self, operand: Operand, wanted: ir::BinaryOp) -> Option<[Operand; 2]> {
        match *self.sole_definition(operand)? {
            Inst::Binary {
                op, left, right, ..
            } if op == wanted => Some([left, right]),
            _ => None,
        }
    }

    /// The operand of the [sole definition](Self::sole_definition), if that is the operation `wanted`.
    #[inline]
    pub fn sole_unary(&self, operand: Operand, wanted: ir::UnaryOp) -> Option<Operand> {
        match *self.sole_definition(operand)? {
            Inst::Unary { op, value, .. } if op == wanted => Some(value),
            _ => None,
        }
    }

    /// An operand whose lowest `bits` bits are the same, and that may be cheaper. It may be of the other integer type.
    #[inline]
    pub fn low_bits(&self, operand: Operand, bits: u32) -> Operand {
        use ir::Conversion::{SignExtend, Truncate, ZeroExtend};
        match self.sole_definition(operand) {
            Some(&Inst::Convert {
                op: SignExtend | ZeroExtend | Truncate,
                from,
                value: inner @ Operand::Var(_),
                ..
            }) if from.bits() >= bits => inner,
            Some(&Inst::Binary {
                op: ir::BinaryOp::And,
                left: inner @ Operand::Var(_),
                right: Operand::Int(mask),
                ..
            }) if mask.trailing_ones() >= bits => inner,
            _ => operand,
        }
    }

    fn is_in_current_loop(&self, id: InstId) -> bool {
        let loops = &self.survey.loops;
        self.func
            .block_of(id)
            .is_some_and(|block| block == self.block || loops.of(block) == loops.of(self.block))
    }

    /// The load that defines an operand, if the current instruction may read that memory in its stead.
    #[inline]
    pub fn foldable_load(&self, operand: Operand) -> Option<FoldableLoad> {
        let facts = &self.survey.facts;
        let var = &facts.vars[operand.as_var()?];
        if var.uses != 1 {
            return None;
        }
        let id = var.definition?;
        let Inst::Load {
            address, access, ..
        } = self.func[id]
        else {
            return None;
        };
        let [load, user] = [id, self.current].map(|id| facts.insts[id]);
        let sees_same_memory = load.epoch == user.epoch;
        let can_wait =
            sees_same_memory && !self.advances_in(address.base, load.position..user.position);
        can_wait.then_some(FoldableLoad { address, access })
    }

    /// Whether a pointer from a phi is last read among these positions, after the first. That is likely to be its
    /// increment, which could not reuse its register if the pointer were still needed.
    fn advances_in(&self, pointer: Operand, positions: Range<u32>) -> bool {
        let Operand::Var(var) = pointer else {
            return false;
        };
        let last_use = self.survey.facts.vars[var].last_use;
        last_use != positions.start
            && positions.contains(&last_use)
            && self.definition(pointer).is_some_and(Inst::is_phi)
    }

    /// Whether nothing after the current instruction seems to need the operand, so that it can be overwritten.
    #[inline]
    pub fn dies_here(&self, operand: Operand) -> bool {
        let Operand::Var(var) = operand else {
            return false;
        };
        let facts = &self.survey.facts;
        let position = facts.insts[self.current].position;
        let owner = &facts.vars[self.survey.widths.owner(var)];
        // What comes from outside the loop is needed again in the next iteration.
        let is_invariant = match owner.definition {
            Some(id) => !self.is_in_current_loop(id),
            None => self.survey.loops.of(self.block).is_some(),
        };
        facts.vars[var].last_use <= position && owner.last_use <= position && !is_invariant
    }

    /// Whether phis join the operand and the current instruction's result, so that they would like one register.
    pub fn is_joined_to_result(&self, operand: Operand) -> bool {
        /// The result may pass some joins on its way round a loop.
        const MAX_PHIS: usize = 4;
        let vars = &self.survey.facts.vars;
        let (Operand::Var(var), Some(result)) = (operand, self.func[self.current].result()) else {
            return false;
        };
        let phis = std::iter::successors(vars[result].feeds, |&phi| vars[phi].feeds);
        phis.take(MAX_PHIS)
            .any(|phi| phi == var || vars[var].feeds == Some(phi))
    }

    // Ending blocks.

    /// How often the current block goes to each of its successors.
    pub fn edge_frequencies(&self) -> impl Iterator<Item = (Block, f32)> + use<'a, T> {
        self.survey.frequencies.edges(&self.survey.cfg, self.block)
    }

    /// How often the current block runs.
    pub fn frequency(&self) -> f32 {
        self.survey.frequencies.of(self.block)
    }

    /// A further block for the current terminator. It must be started after every block with an edge to it.
    pub fn new_block(&mut self) -> DraftBlock {
        self.draft.blocks.push(MachineBody::ENTRY)
    }

    /// Ends the block that was being written, and starts another.
    pub fn start(&mut self, block: DraftBlock) {
        self.push(DraftItem::Start(block));
    }

    /// Adds an edge to a block that selection has added.
    pub fn edge_to_new(&mut self, to: DraftBlock, frequency: f32) {
        self.push(DraftItem::Edge {
            to,
            frequency,
            moves: Span::default(),
        });
    }

    /// Whether an edge to this successor of the current block carries moves.
    pub fn has_moves(&self, to: Block) -> bool {
        !self.survey.phi_inputs_on(self.block, to).is_empty()
    }

    /// Adds an edge to a successor of the current IR block.
    pub fn edge(&mut self, to: Block, frequency: f32) {
        let survey = self.survey;
        // A return that is shared with paths that have the frame would need the prologue, so this path gets its own.
        let enters_frame = survey.is_frameless[self.block] && !survey.is_frameless[to];
        if enters_frame && is_bare_return(self.func, to) {
            let copy = self.new_block();
            self.draft
                .private_returns
                .push(PrivateReturn { copy, original: to });
            self.edge_to_new(copy, frequency);
            return;
        }
        let start = self.out.body.moves.len();
        for input in survey.phi_inputs_on(self.block, to) {
            if survey.facts.vars[input.dst].uses == 0 {
                continue;
            }
            let src = match input.value {
                Operand::Var(var) => self.var(var),
                value => self.new_constant(Constant::Operand(value), self.func.type_of(input.dst)),
            };
            let dst = self.var(input.dst);
            self.out.body.moves.push(EdgeMove { dst, src });
        }
        let moves = Span::new(start, self.out.body.moves.len());
        self.push(DraftItem::Edge {
            to: to.into(),
            frequency,
            moves,
        });
    }

    /// Gives the latest edge a name that an indirect jump can use.
    pub fn pin(&mut self, pin: Pin) {
        self.push(DraftItem::Pin(pin));
    }

    /// Starts the next copy of a return, and gives its results.
    pub(super) fn start_private_return(&mut self) -> Option<SmallVec<[Operand; 2]>> {
        let private = self.draft.private_returns.pop()?;
        self.draft.copied_returns.push(private);
        let PrivateReturn { copy, original } = private;
        self.start(copy);
        let inputs = self.survey.phi_inputs_on(self.block, original);
        let mut results = SmallVec::new();
        self.func[self.func.terminator(original)].for_each_operand(|&result| {
            // The copy has one predecessor, so a phi stands for its input from there.
            let input = inputs.iter().find(|input| result == input.dst.into());
            results.push(input.map_or(result, |input| input.value));
        });
        Some(results)
    }
}

/// Leaves only the entries of the physical registers.
fn reset_registers(body: &mut MachineBody, masks: RegSet) {
    body.regs.raw.truncate(Reg::PHYSICAL);
    while body.regs.len() < Reg::PHYSICAL {
        let reg = body.regs.next_idx();
        let mut data = match reg.class() {
            RegClass::Int => RegData::new(Type::I64),
            RegClass::Float => RegData::new(Type::V128),
        };
        if masks.contains(reg) {
            data.bank = RegBank::Mask;
        }
        body.regs.push(data);
    }
}

/// Gives the physical vector registers the widest type that the function uses, since that much of one must be saved
/// to free it for a moment.
fn widen_physical_registers(body: &mut MachineBody) {
    let mut widest = Type::V128;
    for data in &body.regs.raw[Reg::PHYSICAL..] {
        if data.bank == RegBank::Vector && data.ty.bytes() > widest.bytes() {
            widest = data.ty;
        }
    }
    if widest != body.widest_type() {
        for reg in RegSet::of_class(RegClass::Float).iter() {
            body.regs[reg].ty = widest;
        }
    }
}

/// Takes over the IR's slots. Adds one for a canary if the function needs it, and gives its number.
fn reset_slots(
    body: &mut MachineBody,
    func: &ir::Function,
    survey: &FunctionSurvey,
) -> Option<u32> {
    // In unoptimized code, a debugger can show even the variables that are never used.
    let is_kept = |slot| {
        survey.facts.is_used(slot) || matches!(func.settings.level, ir::Level::O0 | ir::Level::Og)
    };
    body.slots.clear();
    for (slot, data) in func.slots.iter_enumerated() {
        let room = FrameSlot {
            size: data.size,
            align: data.align.max(1),
        };
        body.slots.push(if is_kept(slot) {
            room
        } else {
            FrameSlot::ABSENT
        });
    }
    let kept = func.slots.indices().filter(|&slot| is_kept(slot));
    if !canary::is_needed(func, kept) {
        return None;
    }
    body.slots.push(FrameSlot { size: 8, align: 8 });
    Some(func.slots.len() as u32)
}

fn constant_register(constant: Constant, ty: Type) -> RegData {
    RegData {
        constant: Some(normalized(constant, ty)),
        ..RegData::new(ty)
    }
}

/// A 32-bit integer is kept zero-extended, as its register will hold it.
fn normalized(constant: Constant, ty: Type) -> Constant {
    match constant {
        Constant::Operand(Operand::Int(value)) if ty == Type::I32 => {
            Constant::Operand(Operand::Int(ty.unsigned(value) as i64))
        }
        _ => constant,
    }
}
