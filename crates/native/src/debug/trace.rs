//! What the finisher has emitted, in the order of addresses.
//!
//! Before each thing that it hands to the assembler, the finisher notes what that is, and leaves a [`Mark::Point`].
//! Once the assembler has settled all lengths, the two lists are joined.

use crate::code::{FunctionCode, Mark};
use crate::machine::layout::CodePiece;
use limpide_ir::InstId;

/// What follows a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emitted {
    /// The start of a piece or of a copy of one, with the prologue if it has that.
    Start(CodePiece),
    /// An operation, and the index of the allocated step that it comes from.
    Operation(u32, Behaviour),
    /// The jump or the trap at the end of a piece.
    Jump,
    Padding,
    LandingPads,
    /// Code after those, for the rare case of an instruction.
    OutOfLine(InstId),
}

/// What matters to a debugger that stands in the middle of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    Plain,
    /// It takes several instructions, and may write its results before the last.
    Sequence,
    /// It may call a function that reports a fault, although it changes no register otherwise.
    Check,
    InlineAsm,
    Call,
    Return,
    TailCall,
}

impl Behaviour {
    /// Whether a debugger may find it in a caller's frame.
    pub fn has_callee(self) -> bool {
        matches!(
            self,
            Behaviour::Check | Behaviour::Call | Behaviour::TailCall
        )
    }
}

#[derive(Clone, Copy)]
pub(super) struct TracePoint {
    pub emitted: Emitted,
    pub start: u32,
    pub end: u32,
    /// For a call, the offset that it returns to.
    pub returns_to: u32,
    pub has_code: bool,
}

impl TracePoint {
    fn new(emitted: Emitted, start: u32) -> TracePoint {
        TracePoint {
            emitted,
            start,
            end: start,
            returns_to: 0,
            has_code: false,
        }
    }
}

/// An instruction that the assembler has merged into an earlier one, so that it takes effect too soon.
#[derive(Clone, Copy)]
pub(super) struct EarlyEffect {
    /// The first point at which it has taken effect.
    pub first: usize,
    /// Its own point.
    pub own: usize,
    pub writes_memory: bool,
}

pub(super) struct Trace {
    pub points: Vec<TracePoint>,
    pub early_effects: Vec<EarlyEffect>,
    /// The offset just past the code.
    pub end: u32,
}

impl Trace {
    /// Takes the marks of the points out of `code`.
    pub fn new(emitted: &[Emitted], code: &mut FunctionCode) -> Trace {
        let mut points: Vec<TracePoint> = Vec::with_capacity(emitted.len());
        let mut early_effects = Vec::new();
        for &(offset, mark) in &code.marks {
            match mark {
                // What the assembler put before the first point belongs to it.
                Mark::Point if points.is_empty() => points.push(TracePoint::new(emitted[0], 0)),
                Mark::Point => points.push(TracePoint::new(emitted[points.len()], offset)),
                Mark::Inst(inst) if points.len() >= emitted.len() => {
                    points.push(TracePoint::new(Emitted::OutOfLine(inst), offset));
                }
                Mark::GuardedReturn => {
                    points.last_mut().expect("a call has a point").returns_to = offset;
                }
                Mark::MovedUp {
                    passed_points,
                    writes_memory,
                } => early_effects.push(EarlyEffect {
                    first: points.len() - passed_points as usize,
                    own: points.len() - 1,
                    writes_memory,
                }),
                _ => {}
            }
        }
        code.marks.retain(|(_, mark)| !mark.is_for_debugger());

        let mut end = code.end();
        for point in points.iter_mut().rev() {
            end = end.min(code.part_at(point.start).end);
            point.end = end;
            point.has_code = code.has_instructions(point.start..end);
            if point.returns_to == 0 {
                point.returns_to = end;
            }
            end = point.start;
        }
        Trace {
            points,
            early_effects,
            end: code.end(),
        }
    }
}
