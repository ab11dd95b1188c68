//! Subscripts and accesses outside their objects: `-Warray-bounds`, `-Wzero-length-bounds` and
//! `-Waggressive-loop-optimizations`.
//!
//! An interval is at fault only if all of it lies outside, or if a loop is sure to reach an end that does.

use super::report::{bytes, fault};
use crate::domain::*;
use crate::walk::{Analyser, Intent};
use limpide_c::constant;
use limpide_c::tree::*;
use limpide_c::types::{ArrayLength, Type, TypeKind};
use limpide_ir::SignedOverflow;
use limpide_source::{Diagnostic, Loc, Warning};

/// How an interval leaves the one that is allowed, with a value that shows it.
enum Excess {
    Always(i128),
    InLoop(i128),
}

impl Analyser<'_> {
    fn excess(&self, range: Interval, allowed: Interval) -> Option<Excess> {
        if range.low > allowed.high {
            return Some(Excess::Always(range.low));
        }
        if range.high < allowed.low {
            return Some(Excess::Always(range.high));
        }
        if range.precision != Precision::Swept(self.state.path) || range.lies_in(allowed) {
            return None;
        }
        Some(Excess::InLoop(if range.high > allowed.high {
            range.high
        } else {
            range.low
        }))
    }

    /// Checks a subscript against the type of its array. Returns whether it is wrong.
    pub fn check_subscript(
        &mut self,
        array: ExprId,
        index: Interval,
        intent: Intent,
        at: Loc,
    ) -> bool {
        let unit = self.unit;
        let TypeKind::Array(_, ArrayLength::Fixed(length)) = unit.types.kind(unit[array].ty) else {
            return false;
        };
        let last = i128::from(length) - i128::from(intent == Intent::Access);
        let Some(excess) = self.excess(index, Interval::new(0, last)) else {
            return false;
        };
        if self.program.is_flexible(array) {
            return false;
        }
        let diagnostic = match excess {
            _ if length == 0 && !unit.keeps_length(array) => {
                // Behind a pointer, such a member is a usual way to mark a place in a structure.
                let is_named = matches!(
                    unit[constant::outermost(unit, array)].kind,
                    ExprKind::Local(_) | ExprKind::Global(_)
                );
                if !is_named || intent == Intent::Address {
                    return false;
                }
                fault(
                    Warning::ZeroLengthBounds,
                    at,
                    "this is an element of an array of no elements",
                )
            }
            Excess::Always(value) => {
                let more = match index.constant() {
                    Some(_) => "",
                    None if value < 0 => " or less",
                    None => " or more",
                };
                fault(
                    Warning::ArrayBounds,
                    at,
                    format!(
                        "the subscript {value}{more} is outside the array of {length} elements"
                    ),
                )
            }
            Excess::InLoop(value) => {
                let warning = if value < 0 {
                    Warning::ArrayBounds
                } else {
                    self.loop_warning()
                };
                fault(
                    warning,
                    at,
                    format!(
                        "the loop takes the subscript to {value}, outside the array of {length} elements"
                    ),
                )
            }
        };
        let diagnostic = self.note_array(diagnostic, array).help(format!(
            "subscripts count from 0, up to but not including {length}"
        ));
        self.report(diagnostic);
        true
    }

    fn loop_warning(&self) -> Warning {
        if self
            .diagnostics
            .is_enabled(Warning::AggressiveLoopOptimizations)
        {
            Warning::AggressiveLoopOptimizations
        } else {
            Warning::ArrayBounds
        }
    }

    fn note_array(&self, diagnostic: Diagnostic, mut array: ExprId) -> Diagnostic {
        while let Some(outer) = constant::indexed_array(self.unit, array) {
            array = outer;
        }
        match self.program.declaration_of(array) {
            Some(at) => diagnostic.note(at, "the array is declared here"),
            None => diagnostic,
        }
    }

    /// Checks an access against the object that it is in.
    #[inline]
    pub fn check_access(&mut self, expr: ExprId, address: Pointer) {
        let Some(room) = self.objects[address.object].most_bytes() else {
            return;
        };
        let Expr { kind, at, .. } = self.unit[expr];
        let size = self.accessed_bytes(expr);
        let precision = address.swept.map_or(Precision::Loose, Precision::Swept);
        let offsets = Interval::new(address.low.into(), address.high.into()).with(precision);
        let Some(excess) = self.excess(
            offsets,
            Interval::new(0, i128::from(room) - i128::from(size)),
        ) else {
            return;
        };
        // A structure may be cast to a larger one where a test of its kind says so.
        if size == 0
            || matches!(kind, ExprKind::Member(..)) && !self.is_plainly_reached_from(address.object)
        {
            return;
        }
        let access = format!("access of {}", bytes(Interval::exactly(size.into())));
        let object = self.object_name(address.object);
        let message = match excess {
            Excess::Always(offset) => {
                format!("this {access} at offset {offset} reaches outside {object}")
            }
            Excess::InLoop(offset) => {
                format!("the loop takes this {access} to offset {offset}, outside {object}")
            }
        };
        self.report(self.note_origin(fault(Warning::ArrayBounds, at, message), address.object));
    }

    /// Checks signed arithmetic on a loop's counter.
    #[inline]
    pub fn check_loop_overflow(
        &mut self,
        op: BinaryOp,
        operands: [&AbstractValue; 2],
        ty: Type,
        at: Loc,
    ) {
        let [AbstractValue::Int(left), AbstractValue::Int(right)] = operands else {
            return;
        };
        let swept = Precision::Swept(self.state.path);
        if (left.precision == swept || right.precision == swept)
            && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)
            && self.function.settings.signed_overflow == SignedOverflow::Undefined
            && let Some(integer) = self.program.integer(ty).filter(|integer| integer.signed)
            && let Some(result) = left.apply(op, *right)
            && let Some(Excess::InLoop(value)) = self.excess(result, Interval::of(integer))
        {
            let ty = self.unit.types.display(ty, self.program.names);
            let message = format!("the loop takes this result to {value}, which overflows '{ty}'");
            self.report(
                fault(Warning::AggressiveLoopOptimizations, at, message)
                    .help("compute it in a wider or an unsigned type"),
            );
        }
    }
}
