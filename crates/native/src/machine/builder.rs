//! Drives instruction selection, and answers the questions that patterns ask.
//!
//! The IR is walked backwards, and an instruction without effects is selected only if a later one asked for its
//! result in a register. So a pattern absorbs an operand's definition just by not asking for it. Linear.

use super::draft::{Draft, Item, Node};
use super::survey::is_bare_return;
use super::{Constant, FrameSlot, Function, Move, Operation, Pin, RegData, Survey};
use crate::canary;
use crate::reg::{Reg, RegClass};
use limpide_ir::{self as ir, Access, Address, Block, Inst, InstId, Module, Operand, Type, Var};
use limpide_source::Span;
use smallvec::SmallVec;

/// A constant is hoisted out of a loop once it is seen to be used this many times more often than the loop is entered.
const HOISTING_GAIN: f32 = 2.5;

/// A target's patterns.
pub trait Selector<'a> {
    type Operation: Operation + 'a;

    fn builder(&mut self) -> &mut Builder<'a, Self::Operation>;

    /// Receives the parameters. This is selected last.
    fn enter(&mut self);

    /// Anything that [`select`] does not deal with itself. A switch ends by naming its edges.
    fn instruction(&mut self, inst: &'a Inst);

    fn leave(&mut self, results: &[Operand]);

    /// Makes a comparison whose answer is not needed.
    fn compare_for_exceptions(&mut self, test: ir::Test);
}

pub struct Builder<'a, T> {
    pub func: &'a ir::Function,
    pub module: &'a Module,
    pub survey: &'a Survey,
    /// The instruction being selected, and its block.
    pub current: InstId,
    pub block: Block,
    draft: &'a mut Draft<T>,
    out: &'a mut Function<T>,
}

/// Makes the machine function that the selector's builder was given room for.
pub fn select<'a>(selector: &mut impl Selector<'a>) {
    let Builder { func, survey, .. } = *selector.builder();
    for &block in survey.order.iter().rev() {
        selector.builder().block = block;
        for id in func.insts_backwards(block) {
            let inst = &func[id];
            let builder = selector.builder();
            if !builder.is_needed(inst) {
                continue;
            }
            let start = builder.begin(id);
            match inst {
                Inst::Return(results) => selector.leave(results),
                // The copy of a variable shares its register, and is never asked for.
                &Inst::Copy { dst, value } => {
                    let dst = builder.var(dst);
                    builder.define_constant(dst, Constant::Operand(value));
                }
                &Inst::Jump(target) => builder.edge(target, builder.frequency()),
                &Inst::Branch {
                    test,
                    then,
                    otherwise,
                    ..
                } if then == otherwise => {
                    if inst.effects(func.settings.float).are_lasting() {
                        selector.compare_for_exceptions(test);
                    }
                    let builder = selector.builder();
                    builder.edge(then, builder.frequency());
                }
                Inst::Unreachable => {}
                _ => {
                    selector.instruction(inst);
                    selector.builder().name_edges(inst);
                }
            }
            while let Some(results) = selector.builder().start_private_return() {
                selector.leave(&results);
            }
            let builder = selector.builder();
            builder.end(start);
            if inst.is_terminator() {
                builder.define_hoisted_constants();
            }
        }
        let builder = selector.builder();
        let start = builder.begin(func.first(block).expect("a block has a terminator"));
        builder.start(Node::new(block.index()));
        if block == func.entry() {
            selector.enter();
        }
        selector.builder().end(start);
    }
    let Builder { draft, out, .. } = selector.builder();
    draft.finish(func, survey, out);
}

impl<'a, T: Operation> Builder<'a, T> {
    #[inline]
    fn name_edges(&mut self, inst: &Inst) {
        match inst {
            Inst::Branch { .. } => self
                .edge_frequencies()
                .for_each(|(to, frequency)| self.edge(to, frequency)),
            Inst::IndirectJump(jump) => {
                for &(label, target) in &jump.targets {
                    self.edge(target, self.frequency() / jump.targets.len() as f32);
                    self.pin(Pin::Global(label));
                }
            }
            _ => {}
        }
    }

    pub fn new(
        func: &'a ir::Function,
        module: &'a Module,
        survey: &'a Survey,
        draft: &'a mut Draft<T>,
        out: &'a mut Function<T>,
    ) -> Self {
        draft.reset(func);
        let body = &mut out.body;
        body.moves.clear();
        body.slots.clear();
        for (slot, data) in func.slots.iter_enumerated() {
            // In unoptimized code, a debugger can show even the variables that are never used.
            let is_kept = survey.facts.is_used(slot) || func.settings.level == ir::Level::O0;
            body.slots.push(if is_kept {
                FrameSlot {
                    size: data.size,
                    align: data.align.max(1),
                }
            } else {
                FrameSlot::ABSENT
            });
        }
        body.regs.raw.truncate(Reg::PHYSICAL);
        while body.regs.len() < Reg::PHYSICAL {
            let ty = if body.regs.next_idx().class() == RegClass::Int {
                Type::I64
            } else {
                Type::V128
            };
            body.regs.push(RegData {
                ty,
                var: None,
                constant: None,
            });
        }
        let block = func.entry();
        Builder {
            func,
            module,
            survey,
            current: func.terminator(block),
            block,
            draft,
            out,
        }
    }

    fn is_needed(&self, inst: &Inst) -> bool {
        let mut is_needed =
            inst.is_terminator() || inst.effects(self.func.settings.float).are_lasting();
        inst.for_each_result(|&var| is_needed |= self.draft.regs[var].is_some());
        is_needed && !inst.is_phi()
    }

    fn begin(&mut self, id: InstId) -> usize {
        self.current = id;
        self.draft.items.len()
    }

    fn end(&mut self, start: usize) {
        self.draft.items[start..].reverse();
    }

    #[inline]
    fn push(&mut self, item: Item<T>) {
        self.draft.items.push((item, self.current));
    }

    #[inline]
    pub fn emit(&mut self, operation: T) {
        self.push(Item::Operation(operation));
    }

    #[inline]
    pub fn copy(&mut self, dst: Reg, src: Reg) {
        self.push(Item::Copy { dst, src });
    }

    #[inline]
    pub fn temp(&mut self, ty: Type) -> Reg {
        self.out.body.regs.push(RegData {
            ty,
            var: None,
            constant: None,
        })
    }

    pub fn new_slot(&mut self, size: u64, align: u32) -> u32 {
        self.out.body.slots.push(FrameSlot { size, align });
        self.out.body.slots.len() as u32 - 1
    }

    /// A slot for the canary, if the function needs one.
    pub fn new_canary(&mut self) -> Option<u32> {
        let kept = self
            .func
            .slots
            .indices()
            .filter(|slot| !self.out.body.slots[slot.index()].is_absent());
        canary::is_needed(self.func, kept).then(|| self.new_slot(8, 8))
    }

    /// Takes a slot of the IR out of the frame, because it has been given another place.
    pub fn drop_slot(&mut self, slot: ir::Slot) {
        self.out.body.slots[slot.index()] = FrameSlot::ABSENT;
    }

    /// The register of a variable. Asking for it is what gets its definition selected.
    #[inline]
    pub fn var(&mut self, var: Var) -> Reg {
        let var = self.survey.widths.owner(var);
        let data = RegData {
            ty: self.func.type_of(var),
            var: Some(var),
            constant: None,
        };
        *self.draft.regs[var].get_or_insert_with(|| self.out.body.regs.push(data))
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
        self.push(Item::Constant(dst));
    }

    /// A register that holds a constant and must not be changed. In a loop it is set beforehand.
    pub fn constant(&mut self, constant: Constant, ty: Type) -> Reg {
        let Survey {
            loops,
            dominators,
            frequencies,
            ..
        } = self.survey;
        if let Some(before) = loops
            .of(self.block)
            .and_then(|id| dominators.parent(loops.header(id)))
        {
            let (uses, shared) = self
                .draft
                .hoisted
                .entry((before, constant, ty))
                .or_default();
            *uses += frequencies.of(self.block);
            if shared.is_none() && *uses > HOISTING_GAIN * frequencies.of(before) {
                let reg = self.out.body.regs.push(constant_register(constant, ty));
                self.draft.hoisted_into.entry(before).or_default().push(reg);
                *shared = Some(reg);
            }
            if let Some(reg) = *shared {
                return reg;
            }
        }
        let reg = self.new_constant(constant, ty);
        self.push(Item::Constant(reg));
        reg
    }

    fn define_hoisted_constants(&mut self) {
        for reg in self
            .draft
            .hoisted_into
            .remove(&self.block)
            .into_iter()
            .flatten()
        {
            self.push(Item::Constant(reg));
        }
    }

    /// Copies a constant to a register that may be physical, or assigned again.
    pub fn copy_constant(&mut self, dst: Reg, constant: Constant, ty: Type) {
        let src = self.new_constant(constant, ty);
        self.push(Item::Constant(src));
        self.copy(dst, src);
    }

    // Looking at what operands were made from.

    /// The instruction that defines an operand.
    #[inline]
    pub fn definition(&self, operand: Operand) -> Option<&'a Inst> {
        Some(&self.func[self.survey.facts.vars[operand.as_var()?].definition?])
    }

    /// The definition of an operand that has no other use and is in the same loop, so that computing it here instead
    /// costs nothing more.
    #[inline]
    pub fn sole_definition(&self, operand: Operand) -> Option<&'a Inst> {
        let facts = &self.survey.facts.vars[operand.as_var()?];
        let id = facts
            .definition
            .filter(|&id| facts.uses == 1 && self.is_in_current_loop(id))?;
        Some(&self.func[id])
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

    pub fn is_in_current_loop(&self, id: InstId) -> bool {
        let loops = &self.survey.loops;
        self.func
            .block_of(id)
            .is_some_and(|block| block == self.block || loops.of(block) == loops.of(self.block))
    }

    /// The load that defines an operand, if the current instruction may read that memory in its stead.
    #[inline]
    pub fn sinkable_load(&self, operand: Operand) -> Option<(Address, Access)> {
        let facts = &self.survey.facts;
        let var = &facts.vars[operand.as_var()?];
        let id = var.definition.filter(|_| var.uses == 1)?;
        match self.func[id] {
            Inst::Load {
                address, access, ..
            } if facts.insts[id].epoch == facts.insts[self.current].epoch => {
                Some((address, access))
            }
            _ => None,
        }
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
        let is_invariant = match owner.definition {
            Some(id) => !self.is_in_current_loop(id),
            None => self.survey.loops.of(self.block).is_some(),
        };
        facts.vars[var].last_use <= position && owner.last_use <= position && !is_invariant
    }

    /// Whether a phi joins the operand and the current instruction's result, so that they would like one register.
    pub fn is_joined_to_result(&self, operand: Operand) -> bool {
        let vars = &self.survey.facts.vars;
        let phi = self.func[self.current]
            .result()
            .and_then(|result| vars[result].feeds);
        operand
            .as_var()
            .is_some_and(|var| phi.is_some_and(|phi| phi == var || vars[var].feeds == Some(phi)))
    }

    // Ending blocks.

    /// How often the current block goes to each of its successors.
    pub fn edge_frequencies(&self) -> impl Iterator<Item = (Block, f32)> + use<'a, T> {
        self.survey.frequencies.edges(&self.survey.cfg, self.block)
    }

    pub fn frequency(&self) -> f32 {
        self.survey.frequencies.of(self.block)
    }

    /// A further block for the current terminator. It must be started after every block with an edge to it.
    pub fn new_node(&mut self) -> Node {
        self.draft.nodes.push(super::Body::ENTRY)
    }

    pub fn start(&mut self, node: Node) {
        self.push(Item::Start(node));
    }

    pub fn edge_to_node(&mut self, to: Node, frequency: f32) {
        self.push(Item::Edge {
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
        if survey.is_frameless[self.block]
            && !survey.is_frameless[to]
            && is_bare_return(self.func, to)
        {
            let node = self.new_node();
            self.draft.private_returns.push((node, to));
            return self.edge_to_node(node, frequency);
        }
        let start = self.out.body.moves.len();
        for input in survey
            .phi_inputs_on(self.block, to)
            .iter()
            .filter(|input| survey.facts.vars[input.dst].uses > 0)
        {
            let src = match input.value {
                Operand::Var(var) => self.var(var),
                value => self.new_constant(Constant::Operand(value), self.func.type_of(input.dst)),
            };
            let dst = self.var(input.dst);
            self.out.body.moves.push(Move { dst, src });
        }
        let moves = Span::new(start, self.out.body.moves.len());
        self.push(Item::Edge {
            to: Node::new(to.index()),
            frequency,
            moves,
        });
    }

    /// Gives the latest edge a name that an indirect jump can use.
    pub fn pin(&mut self, pin: Pin) {
        self.push(Item::Pin(pin));
    }

    /// Starts the next copy of a return, and gives its results.
    fn start_private_return(&mut self) -> Option<SmallVec<[Operand; 2]>> {
        let (node, block) = self.draft.private_returns.pop()?;
        self.start(node);
        let inputs = self.survey.phi_inputs_on(self.block, block);
        let mut results = SmallVec::new();
        self.func[self.func.terminator(block)].for_each_operand(|&result| {
            results.push(
                inputs
                    .iter()
                    .find(|input| result == input.dst.into())
                    .map_or(result, |input| input.value),
            );
        });
        Some(results)
    }
}

fn constant_register(constant: Constant, ty: Type) -> RegData {
    RegData {
        ty,
        var: None,
        constant: Some(normalized(constant, ty)),
    }
}

fn normalized(constant: Constant, ty: Type) -> Constant {
    match constant {
        Constant::Operand(Operand::Int(value)) if ty == Type::I32 => {
            Constant::Operand(Operand::Int(ty.unsigned(value) as i64))
        }
        _ => constant,
    }
}
