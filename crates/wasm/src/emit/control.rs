//! Blocks, loops and branches. The phis of an edge are copied on the way, through the operand stack.

use super::Emitter;
use crate::limits::MAX_TABLE;
use crate::structure::{BranchLabel, StructureItem};
use limpide_ir::{Block, Inst, Test, Type};
use wasm_encoder::BlockType;

/// The constructs that are open. A branch names its target by how many of them lie in between.
pub struct ControlStack {
    pub depth: u32,
    /// For each item, the depth inside the `block` that ends before it, and inside the `loop` that it starts.
    before: Vec<Option<u32>>,
    repeat: Vec<u32>,
}

impl ControlStack {
    pub fn new(items: usize) -> ControlStack {
        ControlStack {
            depth: 0,
            before: vec![None; items],
            repeat: vec![0; items],
        }
    }

    pub fn distance(&self, label: BranchLabel) -> u32 {
        match label {
            BranchLabel::Before(position) => {
                self.depth - self.before[position].expect("a block was opened for the branch")
            }
            BranchLabel::Repeat(position) => self.depth - self.repeat[position],
        }
    }
}

impl Emitter<'_> {
    pub(super) fn items(&mut self) {
        let structure = self.structure;
        for (position, item) in structure.items.iter().enumerate() {
            if self.scopes.before[position].is_some() {
                self.close();
            }
            for &end in structure.opened_before(position) {
                self.scopes.before[end] = Some(self.open_block());
            }
            match item {
                StructureItem::Code(block) => self.block(*block),
                StructureItem::LoopStart => {
                    self.body.op().loop_(BlockType::Empty);
                    self.scopes.depth += 1;
                    self.scopes.repeat[position] = self.scopes.depth;
                }
                StructureItem::LoopEnd { .. } => self.close(),
                StructureItem::Dispatch(entries) => self.dispatch(entries),
            }
        }
        if !matches!(structure.items.last(), Some(StructureItem::Code(_))) {
            // Validation does not know that the last loop never ends.
            self.body.op().unreachable();
        }
        self.body.op().end();
    }

    /// Branches to the entry that the selector numbers. Each table but the last leaves higher numbers to the next.
    fn dispatch(&mut self, entries: &[Block]) {
        let selector = self.selector();
        for (index, part) in entries.chunks(MAX_TABLE).enumerate() {
            let first = index * MAX_TABLE;
            let is_last = first + part.len() == entries.len();
            if !is_last {
                self.open_block();
            }
            let distance = |&entry| {
                self.scopes
                    .distance(BranchLabel::Before(self.structure.position(entry)))
            };
            let distances: Vec<_> = part.iter().map(distance).collect();
            self.body.op().local_get(selector);
            self.add_offset(-(first as i32));
            if is_last {
                self.body
                    .op()
                    .br_table(distances.iter().copied(), distances[0]);
            } else {
                self.body.op().br_table(distances, 0);
                self.close();
            }
        }
    }

    /// Returns the depth inside the new block.
    pub(super) fn open_block(&mut self) -> u32 {
        self.body.op().block(BlockType::Empty);
        self.scopes.depth += 1;
        self.scopes.depth
    }

    pub(super) fn open_if(&mut self) {
        self.body.op().if_(BlockType::Empty);
        self.scopes.depth += 1;
    }

    pub(super) fn close(&mut self) {
        self.body.op().end();
        self.scopes.depth -= 1;
    }

    fn selector(&mut self) -> u32 {
        *self
            .selector
            .get_or_insert_with(|| self.locals.add(Type::I32))
    }

    fn block(&mut self, block: Block) {
        let func = self.func;
        for id in func.insts(block) {
            let inst = &func[id];
            if inst.is_terminator() {
                self.on_behalf_of(id, |this| this.terminator(block, inst));
            } else if !inst.is_phi() && !self.trees.is_deferred(inst) {
                self.on_behalf_of(id, |this| this.statement(inst));
            }
        }
    }

    fn terminator(&mut self, from: Block, inst: &Inst) {
        match *inst {
            Inst::Jump(to) => self.go(from, to),
            Inst::Branch {
                test,
                then,
                otherwise,
                ..
            } => {
                let structure = self.structure;
                let inverted = !structure.falls_through(from, otherwise)
                    && structure.falls_through(from, then);
                let (taken, other) = if inverted {
                    (otherwise, then)
                } else {
                    (then, otherwise)
                };
                self.branch_condition(test, inverted);
                if self.is_bare(from, taken) {
                    self.body
                        .op()
                        .br_if(self.scopes.distance(structure.route(from, taken).label));
                } else {
                    self.open_if();
                    self.branch(from, taken);
                    self.close();
                }
                self.go(from, other);
            }
            Inst::Switch(ref switch) => self.switch(from, switch),
            Inst::IndirectJump(ref jump) => self.indirect_jump(from, jump),
            Inst::Return(ref values) => {
                for (&value, &ty) in values.iter().zip(&self.func.results) {
                    self.push(value, ty);
                }
                self.leave_frame();
                self.body.op().return_();
            }
            _ => _ = self.body.op().unreachable(),
        }
    }

    fn branch_condition(&mut self, test: Test, inverted: bool) {
        match if inverted { test.negated() } else { Some(test) } {
            Some(test) => self.condition(test),
            None => {
                self.condition(test);
                self.body.op().i32_eqz();
            }
        }
    }

    /// Takes an edge, without a branch if its target comes next.
    fn go(&mut self, from: Block, to: Block) {
        if self.structure.falls_through(from, to) {
            self.prepare_edge(from, to)
        } else {
            self.branch(from, to)
        }
    }

    pub(super) fn branch(&mut self, from: Block, to: Block) {
        self.prepare_edge(from, to);
        self.body
            .op()
            .br(self.scopes.distance(self.structure.route(from, to).label));
    }

    /// Whether a branch alone takes the edge.
    pub(super) fn is_bare(&self, from: Block, to: Block) -> bool {
        self.structure.route(from, to).selector.is_none() && self.copies.on(from, to).is_empty()
    }

    fn prepare_edge(&mut self, from: Block, to: Block) {
        let copies = self.copies.on(from, to).to_vec();
        for copy in &copies {
            self.on_behalf_of(copy.phi, |this| {
                this.push(copy.value, this.func.type_of(copy.dst))
            });
        }
        for copy in copies.iter().rev() {
            self.on_behalf_of(copy.phi, |this| this.assign(copy.dst));
        }
        if let Some(entry) = self.structure.route(from, to).selector {
            let selector = self.selector();
            self.body.op().i32_const(entry as i32).local_set(selector);
        }
    }
}
