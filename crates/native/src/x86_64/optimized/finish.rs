//! Hands the finished pieces to the assembler in their final order, with the jumps between them, the prologue and
//! epilogues, and padding before hot loops.
//!
//! The dispatch of a computed goto, or of a switch in a loop, is copied to wherever it would be jumped to. That saves
//! the jump, and gives each copy its own history in the branch predictor.

use super::frame::Frame;
use super::op::{AsmOp, Condition, Op};
use super::rewrite::{Code, Line};
use crate::code::{Label, Runtime, Symbol};
use crate::machine::layout::{Layout, Piece, should_invert};
use crate::machine::wrap::Wrapping;
use crate::machine::{Body, Pin};
use crate::options::Options;
use crate::settings::is_for_size;
use crate::x86_64::assembler::Assembler;
use crate::x86_64::inst::{AluOp, Inst, PlainOp};
use crate::x86_64::operand::{Callee, Cc};
use crate::x86_64::sequences;
use limpide_ir::{self as ir, Type};
use limpide_source::{Diagnostic, Loc, Stage};
use smallvec::SmallVec;

const MAX_TAIL_LINES: usize = 14;
const MAX_TAIL_PIECES: usize = 4;
/// A jump that is taken this often in one call is worth some bytes to avoid.
const HOT_JUMP: f32 = 0.1;
/// A loop is aligned if it goes round this often in one call, and this much more often than it is fallen into.
const HOT_LOOP: f32 = 4.0;
const MAX_SMALL_LOOP: usize = 14;
/// A little above the average length of an instruction.
const BYTES_PER_LINE: usize = 4;
/// The padding runs each time the loop is entered.
const MAX_PADDING: usize = 36;

type Tail = SmallVec<[Piece; MAX_TAIL_PIECES]>;

#[derive(Clone, Copy, Default)]
struct Arrival {
    /// How many lines come before it, once it has been met.
    position: Option<usize>,
    /// How often later code jumps back to it.
    backwards: f32,
    /// The lines from it up to the last jump back that keeps the loop small.
    small_loop: Option<usize>,
}

#[derive(Default)]
pub struct Scratch {
    arrivals: Vec<Arrival>,
}

pub struct Finisher<'a, 'b> {
    pub func: &'a ir::Function,
    pub options: &'a Options,
    pub body: &'a Body,
    pub code: &'a Code,
    pub frame: &'a Frame<'a>,
    pub wrapping: &'a Wrapping,
    pub layout: &'a Layout,
    pub out: &'a mut Assembler<'b>,
    /// One for each piece, by [`Layout::index`].
    pub first_label: Label,
}

impl Finisher<'_, '_> {
    pub fn run(&mut self, scratch: &mut Scratch) -> Result<(), Diagnostic> {
        let (body, layout) = (self.body, self.layout);
        self.survey(scratch);
        self.out.emit(Inst::Position(self.func.at));
        let mut has_frame = self.wrapping.has_frame(Body::ENTRY);
        if has_frame {
            self.frame.prologue(self.out);
        }
        let mut falls_in = 0.0;
        for (position, &piece) in layout.order.iter().enumerate() {
            let index = Layout::index(body, piece);
            let Arrival {
                backwards,
                small_loop,
                ..
            } = scratch.arrivals[index];
            if backwards >= HOT_LOOP
                && backwards >= HOT_LOOP * falls_in
                && !is_for_size(&self.func.settings)
            {
                // Processors fetch one cache line at a time, so a small loop is moved only if it would straddle two.
                self.out.emit(match small_loop {
                    Some(lines) => Inst::Align {
                        log2: 6,
                        max_skip: (BYTES_PER_LINE * lines).min(MAX_PADDING) as u8,
                    },
                    None => Inst::Align {
                        log2: 4,
                        max_skip: 10,
                    },
                });
            }
            self.out.emit(Inst::Label(self.label(piece)));
            for pin in layout.pins(body, piece) {
                self.out.emit(match pin {
                    Pin::Label(label) => Inst::Label(label),
                    Pin::Global(global) => Inst::GlobalLabel(global),
                });
            }
            let (starts_with_frame, has_prologue) = self.wrapping.at_start_of(body, piece);
            if starts_with_frame != has_frame {
                self.frame.describe(self.out, starts_with_frame);
            }
            if has_prologue {
                self.frame.prologue(self.out);
            }
            has_frame = starts_with_frame || has_prologue;
            let next = layout.order.get(position + 1).copied();
            self.piece(piece, next, has_frame)?;
            falls_in = layout
                .successors(body, piece)
                .filter(|&(to, _)| Some(to) == next)
                .map(|(_, taken)| taken)
                .sum();
        }
        if self.out.buffer.has_landing_pads && !has_frame {
            self.frame.describe(self.out, true);
        }
        self.out.write_landing_pads();
        Ok(())
    }

    fn survey(&self, scratch: &mut Scratch) {
        let (body, layout) = (self.body, self.layout);
        scratch.arrivals.clear();
        scratch
            .arrivals
            .resize(body.blocks.len() + body.edges.len(), Arrival::default());
        let mut position = 0;
        for &piece in &layout.order {
            scratch.arrivals[Layout::index(body, piece)].position = Some(position);
            let lines = self.code.lines(body, piece);
            // No loop with a call in it counts as small.
            let has_call = lines.iter().any(|line| matches!(line.op, Op::Call { .. }));
            position += if has_call {
                MAX_SMALL_LOOP + 1
            } else {
                lines.len()
            };
            for (to, frequency) in layout.successors(body, piece) {
                let arrival = &mut scratch.arrivals[Layout::index(body, to)];
                let Some(start) = arrival.position else {
                    continue;
                };
                arrival.backwards += frequency;
                if position - start <= MAX_SMALL_LOOP {
                    arrival.small_loop = Some(position - start);
                }
            }
        }
    }

    fn label(&self, piece: Piece) -> Label {
        self.first_label + Layout::index(self.body, piece)
    }

    fn piece(
        &mut self,
        piece: Piece,
        next: Option<Piece>,
        has_frame: bool,
    ) -> Result<(), Diagnostic> {
        let lines = self.code.lines(self.body, piece);
        let skipped = usize::from(self.repeats_comparison(piece));
        lines[skipped..]
            .iter()
            .try_for_each(|line| self.line(line, has_frame))?;
        let mut targets = self.layout.successors(self.body, piece);
        match (
            lines.last().map(|line| &line.op),
            targets.next(),
            targets.next(),
        ) {
            (Some(Op::Dispatch { .. } | Op::Return { .. } | Op::TailCall { .. }), ..) => {}
            (Some(&Op::Branch(condition)), Some(then), Some(otherwise)) => {
                let swaps = should_invert(then, otherwise, next);
                let (condition, then, otherwise) = if swaps {
                    (condition.negated(), otherwise, then)
                } else {
                    (condition, then, otherwise)
                };
                self.branch(condition, self.label(then.0), self.label(otherwise.0));
                self.jump(otherwise, next, has_frame)?;
            }
            (_, Some(target), _) => self.jump(target, next, has_frame)?,
            (Some(Op::Call { .. } | Op::Real(Inst::Plain(PlainOp::Trap))), None, _) => {}
            (_, None, _) => self.out.emit(Inst::Plain(PlainOp::Trap)),
        }
        Ok(())
    }

    /// Whether a block starts with the very comparison that the only branch to it has just made.
    fn repeats_comparison(&self, piece: Piece) -> bool {
        let Piece::Block(block) = piece else {
            return false;
        };
        let [edge] = self.body.incoming[block] else {
            return false;
        };
        let before = self
            .code
            .lines(self.body, Piece::Block(self.body.edges[edge].from));
        match (before, self.code.lines(self.body, piece)) {
            (
                [
                    ..,
                    Line {
                        op: Op::Real(made), ..
                    },
                    Line {
                        op: Op::Branch(_), ..
                    },
                ],
                [
                    Line {
                        op: Op::Real(inst), ..
                    },
                    ..,
                ],
            ) => {
                let compares = matches!(
                    inst,
                    Inst::Test { .. }
                        | Inst::Alu { op: AluOp::Cmp, .. }
                        | Inst::AluMem { op: AluOp::Cmp, .. }
                );
                compares && made == inst && self.layout.target(edge) == piece
            }
            _ => false,
        }
    }

    /// Control may still go on to the next instruction, where a jump to `otherwise` is expected.
    fn branch(&mut self, condition: Condition, then: Label, otherwise: Label) {
        let mut branch = |cc, target| self.out.emit(Inst::Branch { cc, target });
        match condition {
            Condition::Flags(cc) => branch(cc, then),
            Condition::FloatEqual => [(Cc::P, otherwise), (Cc::E, then)]
                .into_iter()
                .for_each(|(cc, to)| branch(cc, to)),
            Condition::FloatUnequal => [Cc::P, Cc::Ne].into_iter().for_each(|cc| branch(cc, then)),
        }
    }

    fn jump(
        &mut self,
        (target, frequency): (Piece, f32),
        next: Option<Piece>,
        has_frame: bool,
    ) -> Result<(), Diagnostic> {
        if Some(target) == next {
            return Ok(());
        }
        let Some(tail) = self.tail_worth_copying(target, frequency, next, has_frame) else {
            self.out.emit(Inst::Jump(self.label(target)));
            return Ok(());
        };
        let followers = tail[1..].iter().copied().map(Some).chain([next]);
        tail.iter()
            .zip(followers)
            .try_for_each(|(&piece, next)| self.piece(piece, next, has_frame))
    }

    /// The likeliest pieces from `target` on, if they are short and end without a direct jump, so that a copy of them
    /// can stand in for a jump of this frequency.
    fn tail_worth_copying(
        &self,
        target: Piece,
        frequency: f32,
        next: Option<Piece>,
        has_frame: bool,
    ) -> Option<Tail> {
        let is_hot = frequency >= HOT_JUMP && !is_for_size(&self.func.settings);
        let (mut tail, mut length) = (Tail::new(), 0);
        let mut piece = target;
        while tail.len() < MAX_TAIL_PIECES {
            let lines = self.code.lines(self.body, piece);
            length += lines.len();
            let has_prologue =
                matches!(piece, Piece::Edge(edge) if self.wrapping.has_prologue(self.body, edge));
            if length > MAX_TAIL_LINES
                || has_prologue
                || lines
                    .iter()
                    .any(|line| matches!(line.op, Op::Asm(_) | Op::Call { .. }))
            {
                break;
            }
            tail.push(piece);
            let is_worthwhile = match lines.last().map(|line| &line.op) {
                Some(Op::Dispatch {
                    is_computed_goto: true,
                    ..
                }) => tail.len() == 1 && !is_for_size(&self.func.settings) || is_hot,
                Some(Op::Dispatch { .. }) => {
                    is_hot
                        && matches!(piece, Piece::Block(block) if self.body.blocks[block].frequency >= HOT_LOOP)
                }
                // Without a frame to take down, a return is hardly longer than the jump.
                Some(Op::Return { .. }) => {
                    length <= 2 && (!has_frame || self.frame.saves().count() <= 1)
                }
                _ if self
                    .layout
                    .successors(self.body, piece)
                    .any(|(to, _)| Some(to) == next) =>
                {
                    is_hot && length <= 4
                }
                _ => {
                    piece = self
                        .layout
                        .successors(self.body, piece)
                        .max_by_key(|(_, taken)| taken.to_bits())?
                        .0;
                    continue;
                }
            };
            return is_worthwhile.then_some(tail);
        }
        None
    }

    #[inline]
    fn line(&mut self, line: &Line, has_frame: bool) -> Result<(), Diagnostic> {
        if line.at != Loc::NONE && self.options.wants_positions() {
            self.out.emit(Inst::Position(line.at));
        }
        match line.op {
            Op::Real(inst) => self.out.emit(inst),
            Op::SetCleared { cc, dst } => self.out.emit(Inst::Set { cc, dst }),
            Op::MoveIf { cc, dst, src } => {
                self.unless(cc.negated(), sequences::load(Type::V128, dst, src.into()))
            }
            Op::CheckCanary => self.unless(
                Cc::E,
                Inst::Call(Callee::Direct(Symbol::Runtime(Runtime::StackCheckFailed))),
            ),
            Op::Call { callee, catch, .. } => self.out.call_catching(callee, catch),
            Op::Dispatch {
                address,
                is_computed_goto: false,
                ..
            } => self.out.jump_through_table(address),
            Op::Dispatch { address, .. } => self.out.emit(Inst::JumpTo(Callee::Indirect(address))),
            Op::Return { .. } => self.leave(Inst::Plain(PlainOp::Ret), has_frame),
            Op::TailCall { callee, .. } => self.leave(Inst::JumpTo(callee), has_frame),
            Op::Asm(ref asm) => self
                .asm(asm)
                .map_err(|message| Diagnostic::error(Stage::Semantic, line.at, message))?,
            Op::Branch(_) | Op::Define(_) | Op::Undefined(_) => {}
        }
        Ok(())
    }

    fn unless(&mut self, cc: Cc, inst: Inst) {
        let target = self.out.new_label();
        [Inst::Branch { cc, target }, inst, Inst::Label(target)]
            .into_iter()
            .for_each(|inst| self.out.emit(inst));
    }

    fn leave(&mut self, last: Inst, has_frame: bool) {
        if has_frame {
            self.frame.epilogue(self.out, last)
        } else {
            self.out.emit(last)
        }
    }

    fn asm(&mut self, op: &AsmOp) -> Result<(), String> {
        let ir::Inst::Asm(asm) = &self.func[op.source] else {
            unreachable!("the operation was selected for an asm")
        };
        let values: Vec<_> = op.values.iter().map(|&(value, _)| value).collect();
        self.out.asm(asm, &values, &op.labels)
    }
}
