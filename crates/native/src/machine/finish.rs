//! Hands the code to the assembler in its final order, with the prologue, the jumps between pieces, and padding before
//! hot loops.
//!
//! A jump to a short stretch of code that itself ends in an indirect jump or a return is replaced by a copy of that
//! code: *tail duplication*.
//!
//! ```text
//! add:   ...                     add:   ...
//!        jump next                      op = *pc++
//! sub:   ...                            jump *table[op]
//! next:  op = *pc++       →      sub:   ...
//!        jump *table[op]         next:  op = *pc++
//!                                       jump *table[op]
//! ```
//!
//! That saves the jump, and gives each copy of an interpreter's dispatch its own history in the branch predictor (Ertl
//! and Gregg, "The Structure and Performance of Efficient Interpreters", 2003). Copies are of bounded length, so this
//! is linear.

use super::alignment::{HOT_LOOP, LoopAlignment};
use super::cpu::{Emission, FrameState, OpClass};
use super::layout::{CodeLayout, CodePiece, NextPiece};
use super::rewrite::{AllocatedCode, AllocatedOp};
use super::shrink_wrap::ShrinkWrapping;
use super::{MachineBody, Operation};
use crate::code::Label;
use crate::debug::trace::{Behaviour, Emitted};
use crate::options::NativeOptions;
use crate::parts::PartKind;
use crate::settings::{is_for_size, keeps_statements_apart};
use limpide_ir::Function;
use limpide_source::{Diagnostic, Stage};
use smallvec::SmallVec;

const MAX_TAIL_PIECES: usize = 4;
/// The most operations that are copied if they only lead back to the code that comes next anyway.
const MAX_REJOINING_OPS: usize = 4;
/// A jump that is taken this often in one call is worth some bytes to avoid.
const HOT_JUMP: f32 = 0.1;

/// Pieces to copy, each a successor of the one before.
type Tail = SmallVec<[CodePiece; MAX_TAIL_PIECES]>;

/// How control leaves a piece.
enum Ending<Condition> {
    /// By its last operation.
    Own,
    Branch {
        condition: Condition,
        then: NextPiece,
        otherwise: NextPiece,
    },
    Jump(NextPiece),
    Unreachable,
}

pub struct Finisher<'a, 'f, C: Emission> {
    pub cpu: &'a mut C,
    pub func: &'a Function,
    pub options: &'a NativeOptions,
    pub body: &'a MachineBody,
    pub code: &'a AllocatedCode<C::Op>,
    pub frame: &'a C::Frame<'f>,
    pub wrapping: &'a ShrinkWrapping,
    pub layout: &'a CodeLayout,
    /// There is one for each piece, by [`CodePiece::index`].
    pub first_label: Label,
    /// The one that is being emitted.
    pub part: PartKind,
    /// Present if a debugger is to be told of optimized code.
    pub trace: Option<Vec<Emitted>>,
}

impl<C: Emission> Finisher<'_, '_, C> {
    pub fn run(&mut self, alignment: &mut LoopAlignment) -> Result<(), Diagnostic> {
        let body = self.body;
        let layout = self.layout;
        let rules = &self.func.settings.machine;
        let aligns_loops = self.is_for_speed() && (rules.aligns_loops || rules.aligns_jumps);
        if aligns_loops {
            alignment.compute::<C>(body, self.code, layout);
        }

        self.note(Emitted::Start(CodePiece::Block(MachineBody::ENTRY)));
        self.cpu.begin(self.code.used);
        let mut state = self
            .wrapping
            .state_before(body, CodePiece::Block(MachineBody::ENTRY));
        if state == FrameState::Present {
            self.cpu.prologue(self.frame);
        }
        // How often the previous piece falls into this one.
        let mut fall_through = 0.0;
        let is_reached = self.reached_pieces();
        for (position, &piece) in layout.order.iter().enumerate() {
            if layout.part_of(body, piece) != self.part {
                self.start_cold_part();
            }
            if !is_reached[position] {
                fall_through = 0.0;
                continue;
            }
            if aligns_loops
                && self.part == PartKind::Hot
                && let Some(padding) = alignment.padding::<C>(body, piece, fall_through, rules)
            {
                self.note(Emitted::Padding);
                self.cpu.align(padding.log2, padding.max_skip);
            }
            state = self.start_piece(piece, state);
            let next = self.piece_after(position);
            self.emit_piece(piece, next, state)?;

            let to_next = layout
                .successors(body, piece)
                .filter(|to| Some(to.piece) == next);
            fall_through = to_next.map(|to| to.frequency).sum();
        }
        let buffer = self.cpu.buffer();
        if (buffer.has_landing_pads || buffer.has_slow_paths) && state == FrameState::Absent {
            self.cpu.tell_unwinder(self.frame, FrameState::Present);
        }
        self.note(Emitted::LandingPads);
        self.cpu.end(self.frame);
        Ok(())
    }

    /// The piece that the one at this position of the order can fall into.
    fn piece_after(&self, position: usize) -> Option<CodePiece> {
        let part_of = |piece| self.layout.part_of(self.body, piece);
        let &next = self.layout.order.get(position + 1)?;
        (part_of(next) == part_of(self.layout.order[position])).then_some(next)
    }

    /// For each position of the order, whether anything still leads there. A piece of which all its predecessors get
    /// copies is not emitted itself.
    fn reached_pieces(&mut self) -> Vec<bool> {
        let body = self.body;
        let order = &self.layout.order;
        if !self.may_copy_tails() {
            return vec![true; order.len()];
        }
        let mut position_of = vec![0; body.piece_count()];
        for (position, piece) in order.iter().enumerate() {
            position_of[piece.index(body)] = position;
        }
        let mut is_reached = vec![false; order.len()];
        let mut pending = vec![order[0]];
        while let Some(piece) = pending.pop() {
            let position = position_of[piece.index(body)];
            if is_reached[position] {
                continue;
            }
            is_reached[position] = true;
            self.part = self.layout.part_of(body, piece);
            let state = match self.wrapping.starts_with_prologue(body, piece) {
                true => FrameState::Present,
                false => self.wrapping.state_before(body, piece),
            };
            let next = self.piece_after(position);
            if self.list_jumps(piece, next, state, &mut pending) {
                pending.extend(next);
            }
        }
        self.part = PartKind::Hot;
        is_reached
    }

    /// Adds the pieces to which [`Self::emit_piece`] will emit jumps. Tells whether the code falls into `next`.
    fn list_jumps(
        &self,
        piece: CodePiece,
        next: Option<CodePiece>,
        state: FrameState,
        targets: &mut Vec<CodePiece>,
    ) -> bool {
        let successors = self.layout.successors(self.body, piece);
        let last = match self.ending_of(piece, next) {
            Ending::Branch {
                condition,
                then,
                otherwise,
            } => {
                targets.push(then.piece);
                if C::names_both_targets(condition) {
                    targets.push(otherwise.piece);
                }
                otherwise
            }
            // The other edges of `asm goto` come after the first.
            Ending::Jump(target) => {
                targets.extend(successors.skip(1).map(|to| to.piece));
                target
            }
            Ending::Own | Ending::Unreachable => {
                targets.extend(successors.map(|to| to.piece));
                return false;
            }
        };
        if Some(last.piece) == next {
            return true;
        }
        let Some(tail) = self.tail_to_duplicate(last, next, state) else {
            targets.push(last.piece);
            return false;
        };
        let mut falls_through = false;
        for (position, &piece) in tail.iter().enumerate() {
            let follower = tail.get(position + 1).copied().or(next);
            falls_through = self.list_jumps(piece, follower, state, targets);
        }
        falls_through
    }

    fn ending_of(&self, piece: CodePiece, next: Option<CodePiece>) -> Ending<C::Condition> {
        let ops = self.code.ops_of(self.body, piece);
        let mut successors = self.layout.successors(self.body, piece);
        match (Self::class_of_last(ops), successors.next()) {
            (
                OpClass::TableJump | OpClass::ComputedGoto | OpClass::Return | OpClass::TailCall,
                _,
            ) => Ending::Own,
            (OpClass::Branch(mut condition), Some(mut then)) => {
                let mut otherwise = successors.next().expect("a branch has two edges");
                if should_invert(then, otherwise, next) {
                    condition = C::negated(condition);
                    std::mem::swap(&mut then, &mut otherwise);
                }
                Ending::Branch {
                    condition,
                    then,
                    otherwise,
                }
            }
            (_, Some(successor)) => Ending::Jump(successor),
            // A call without a successor never returns.
            (OpClass::Call | OpClass::Trap, None) => Ending::Own,
            (_, None) => Ending::Unreachable,
        }
    }

    fn may_copy_tails(&self) -> bool {
        self.options.optimize && !keeps_statements_apart(&self.func.settings)
    }

    fn start_cold_part(&mut self) {
        self.part = PartKind::Cold;
        let labels = self.cpu.buffer().split();
        self.cpu.label(labels.hot_end);
        // The gap must not be empty. In text, the label fills it.
        if !self.cpu.buffer().is_text {
            self.cpu.trap();
        }
        self.cpu.label(labels.cold_start);
    }

    /// Adds what is about to be emitted to the trace.
    #[inline]
    fn note(&mut self, emitted: Emitted) {
        if let Some(trace) = &mut self.trace {
            trace.push(emitted);
            self.cpu.mark_point();
        }
    }

    fn behaviour(op: &C::Op) -> Behaviour {
        match C::classify(op) {
            OpClass::Return => Behaviour::Return,
            OpClass::TailCall => Behaviour::TailCall,
            OpClass::InlineAsm => Behaviour::InlineAsm,
            _ if op.is_call() => Behaviour::Call,
            _ => C::behaviour(op),
        }
    }

    fn is_for_speed(&self) -> bool {
        self.options.optimize && !is_for_size(&self.func.settings)
    }

    fn label_of(&self, piece: CodePiece) -> Label {
        self.first_label + piece.index(self.body)
    }

    /// Emits the labels of a piece, and its prologue if it has one. Takes the state of the code above it, and gives
    /// its own.
    fn start_piece(&mut self, piece: CodePiece, above: FrameState) -> FrameState {
        self.note(Emitted::Start(piece));
        self.cpu.label(self.label_of(piece));
        let mut has_pins = false;
        for pin in self.layout.pins(self.body, piece) {
            self.cpu.pin(pin);
            has_pins = true;
        }
        // The unwinder's table follows the order of addresses, not the flow of control.
        let state = self.wrapping.state_before(self.body, piece);
        if state != above {
            self.cpu.tell_unwinder(self.frame, state);
        }
        if has_pins {
            self.cpu.start_pinned_block();
        }
        if self.wrapping.starts_with_prologue(self.body, piece) {
            self.cpu.prologue(self.frame);
            return FrameState::Present;
        }
        state
    }

    /// Emits the operations of a piece and the jumps to its successors, of which `next` needs none.
    fn emit_piece(
        &mut self,
        piece: CodePiece,
        next: Option<CodePiece>,
        state: FrameState,
    ) -> Result<(), Diagnostic> {
        let ops = self.code.ops_of(self.body, piece);
        let first = if self.repeats_comparison(piece) { 1 } else { 0 };
        for op in &ops[first..] {
            self.emit_operation(op, state)?;
        }

        match self.ending_of(piece, next) {
            Ending::Own => {}
            Ending::Branch {
                condition,
                then,
                otherwise,
            } => {
                self.cpu.branch(
                    condition,
                    self.label_of(then.piece),
                    self.label_of(otherwise.piece),
                );
                self.go_to(otherwise, next, state)?;
            }
            Ending::Jump(successor) => self.go_to(successor, next, state)?,
            // Should the end of the piece be reached after all, the program stops.
            Ending::Unreachable => {
                self.note(Emitted::Jump);
                self.cpu.trap();
            }
        }
        Ok(())
    }

    #[inline]
    fn emit_operation(
        &mut self,
        allocated: &AllocatedOp<C::Op>,
        state: FrameState,
    ) -> Result<(), Diagnostic> {
        if self.options.wants_positions() {
            self.locate(allocated);
        }
        self.cpu
            .operation(&allocated.op, self.frame, state)
            .map_err(|message| {
                let at = allocated
                    .source
                    .map_or(self.func.at, |source| self.func.loc(source));
                Diagnostic::error(Stage::Semantic, at, message)
            })
    }

    fn locate(&mut self, allocated: &AllocatedOp<C::Op>) {
        // The trace leads to the positions too.
        let needs_position = self.trace.is_none() || self.options.source_comments;
        if needs_position && let Some(source) = allocated.source {
            self.cpu.locate(source);
        }
        self.note(Emitted::Operation(
            allocated.step,
            Self::behaviour(&allocated.op),
        ));
    }

    fn class_of_last(ops: &[AllocatedOp<C::Op>]) -> OpClass<C::Condition> {
        ops.last()
            .map_or(OpClass::Plain, |last| C::classify(&last.op))
    }

    /// Whether a block starts with the very comparison that the only branch to it has just made.
    fn repeats_comparison(&self, piece: CodePiece) -> bool {
        let CodePiece::Block(block) = piece else {
            return false;
        };
        let [edge] = self.body.incoming[block] else {
            return false;
        };
        let predecessor = CodePiece::Block(self.body.edges[edge].from);
        let [.., comparison, branch] = self.code.ops_of(self.body, predecessor) else {
            return false;
        };
        let Some(first) = self.code.ops_of(self.body, piece).first() else {
            return false;
        };
        let edge_has_no_code = self.layout.target(edge) == piece;
        matches!(C::classify(&branch.op), OpClass::Branch(_))
            && edge_has_no_code
            && C::repeats_comparison(&comparison.op, &first.op)
    }

    /// Falls through to the target, jumps to it, or copies it.
    fn go_to(
        &mut self,
        target: NextPiece,
        next: Option<CodePiece>,
        state: FrameState,
    ) -> Result<(), Diagnostic> {
        if Some(target.piece) == next {
            return Ok(());
        }
        let Some(tail) = self.tail_to_duplicate(target, next, state) else {
            self.note(Emitted::Jump);
            self.cpu.jump(self.label_of(target.piece));
            return Ok(());
        };
        for (position, &piece) in tail.iter().enumerate() {
            let follower = tail.get(position + 1).copied().or(next);
            self.note(Emitted::Start(piece));
            self.emit_piece(piece, follower, state)?;
        }
        Ok(())
    }

    /// The likeliest pieces from `target` on, if they are short and end without a direct jump, so that a copy of them
    /// can stand in for the jump to it.
    fn tail_to_duplicate(
        &self,
        target: NextPiece,
        next: Option<CodePiece>,
        state: FrameState,
    ) -> Option<Tail> {
        if !self.may_copy_tails() {
            return None;
        }
        let is_hot = self.is_for_speed() && target.frequency >= HOT_JUMP;
        let mut tail = Tail::new();
        let mut length = 0;
        let mut piece = target.piece;
        while tail.len() < MAX_TAIL_PIECES {
            let ops = self.code.ops_of(self.body, piece);
            length += ops.len();
            if length > C::MAX_DUPLICATED_OPS || !self.may_duplicate(piece) {
                return None;
            }
            tail.push(piece);

            let successors = || self.layout.successors(self.body, piece);
            let is_worthwhile = match Self::class_of_last(ops) {
                // Each handler of an interpreter gets a copy, however rare it seems.
                OpClass::ComputedGoto => is_hot || (tail.len() == 1 && self.is_for_speed()),
                OpClass::TableJump => is_hot && self.is_in_hot_loop(piece),
                OpClass::Return => self.cpu.is_short_return(length, self.frame, state),
                _ if successors().any(|to| Some(to.piece) == next) => {
                    is_hot && length <= MAX_REJOINING_OPS
                }
                _ => {
                    piece = successors().max_by_key(|to| to.frequency.to_bits())?.piece;
                    continue;
                }
            };
            return is_worthwhile.then_some(tail);
        }
        None
    }

    /// Inline assembly may define labels, and beside a call or a prologue, a jump costs too little to matter. The
    /// branches of another part may not reach from here.
    fn may_duplicate(&self, piece: CodePiece) -> bool {
        let is_obstacle = |it: &AllocatedOp<C::Op>| {
            matches!(C::classify(&it.op), OpClass::InlineAsm | OpClass::Call)
        };
        self.layout.part_of(self.body, piece) == self.part
            && !self.wrapping.starts_with_prologue(self.body, piece)
            && !self.code.ops_of(self.body, piece).iter().any(is_obstacle)
    }

    fn is_in_hot_loop(&self, piece: CodePiece) -> bool {
        match piece {
            CodePiece::Block(block) => self.body.blocks[block].frequency >= HOT_LOOP,
            CodePiece::Edge(_) => false,
        }
    }
}

/// Whether a branch should ask the opposite: to fall into `next`, or else to take the likelier way by one jump.
fn should_invert(then: NextPiece, otherwise: NextPiece, next: Option<CodePiece>) -> bool {
    if Some(then.piece) == next {
        return true;
    }
    Some(otherwise.piece) != next && otherwise.frequency > then.frequency
}
