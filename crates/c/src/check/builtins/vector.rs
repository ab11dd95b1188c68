//! Shuffles and conversions of vectors.

use super::BuiltinCall;
use crate::check::Checker;
use crate::tree::{Builtin, ExprId};
use crate::types::{Type, TypeKind};
use limpide_source::Loc;

impl Checker<'_> {
    /// The element type and the number of lanes of an argument.
    fn vector_argument(&mut self, call: &BuiltinCall, index: usize) -> Option<(Type, u32)> {
        match self.types().kind(self.ty(call.arguments[index])) {
            TypeKind::Vector(element, lanes) => Some((element, lanes)),
            _ => self.misuse(call, index, "a vector"),
        }
    }

    pub(super) fn shuffle(&mut self, call: &BuiltinCall) -> Option<ExprId> {
        self.arity(call, 2, 3)?;
        let ty = self.ty(call.arguments[0]).unqualified();
        let last = call.arguments.len() - 1;
        let (element, lanes) = self.vector_argument(call, 0)?;
        let (index, indices) = self.vector_argument(call, last)?;
        let types = self.types();
        if !types.compatible_unqualified(ty, self.ty(call.arguments[last - 1])) {
            return self.misuse(call, 1, "of the type of the first");
        }
        if !types.is_integer(index)
            || indices != lanes
            || types.size_of(index) != types.size_of(element)
        {
            return self.misuse(
                call,
                last,
                "a vector of integers with the shape of the first",
            );
        }
        Some(self.builtin_node(Builtin::Shuffle, call.arguments, ty, call.at))
    }

    pub(super) fn shuffle_vector(&mut self, call: &mut BuiltinCall) -> Option<ExprId> {
        self.arity(call, 3, usize::MAX)?;
        let (element, first) = self.vector_argument(call, 0)?;
        let (other, second) = self.vector_argument(call, 1)?;
        if !self.types().compatible(element, other) {
            return self.misuse(call, 1, "a vector with the elements of the first");
        }
        for index in &mut call.arguments[2..] {
            let at = self.at(*index);
            let lane = self.integer_constant_value(*index, "the index of a lane")?;
            if !(-1..i128::from(first + second)).contains(&lane) {
                return Some(self.reject(
                    at,
                    format!(
                        "the index of a lane must be from -1 to {}",
                        first + second - 1
                    ),
                ));
            }
            *index = self.int(lane, Type::INT, at);
        }
        let lanes = call.arguments.len() as u32 - 2;
        if !lanes.is_power_of_two() {
            return Some(self.reject(call.at, "the number of indices must be a power of two"));
        }
        let ty = self.unit.types.vector_of(element, lanes);
        Some(self.builtin_node(Builtin::ShuffleVector, call.arguments, ty, call.at))
    }

    pub fn convert_vector(&mut self, vector: ExprId, to: Type, at: Loc) -> ExprId {
        match (self.types().kind(self.ty(vector)), self.types().kind(to)) {
            (TypeKind::Vector(_, lanes), TypeKind::Vector(_, wanted)) if lanes == wanted => {
                self.builtin_node(Builtin::ConvertVector, &[vector], to.unqualified(), at)
            }
            (_, TypeKind::Error) => self.wrong(at),
            _ => self.reject_operand(
                vector,
                at,
                &format!(
                    "the operand must be a vector with the lanes of {}",
                    self.show(to)
                ),
            ),
        }
    }
}
