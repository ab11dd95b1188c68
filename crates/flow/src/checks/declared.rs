//! The sizes that a declaration asks of a buffer, by the attribute `access` or by an array parameter.

use super::strings::{BufferExtent, BufferUse};
use crate::domain::Interval;
use crate::walk::{Analyser, EvaluatedCall};
use limpide_c::tree::{AccessMode, BinaryOp, DeclaredLength};

impl Analyser<'_> {
    pub fn check_declared_accesses(&mut self, site: &EvaluatedCall) {
        let types = &self.unit.types;
        let global = &self.unit[site.function];
        let signature = types.signature(global.ty).expect("it is a function");
        let pointee = |index: usize| types.pointee(*types.parameters(signature).get(index)?);
        let in_bytes = |count: Option<Interval>, element| {
            count?.apply(
                BinaryOp::Mul,
                Interval::exactly(types.size_of(element).into()),
            )
        };

        for access in &global.rare().accesses {
            let index = usize::from(access.pointer);
            let Some(element) = pointee(index).filter(|_| access.mode != AccessMode::None) else {
                continue;
            };
            let elements = match access.count {
                Some(count) => site.value(count.into()).range(),
                None => Some(Interval::exactly((!types.is_void(element)).into())),
            };
            let count = in_bytes(elements, element);
            if access.mode == AccessMode::ReadOnly {
                self.read_bytes(site, site.pointer(index), count);
            } else {
                self.check_transfer(
                    site,
                    BufferUse::MayWrite,
                    site.pointer(index),
                    count,
                    BufferExtent::Object,
                );
            }
        }

        for array in &global.rare().array_parameters {
            let index = usize::from(array.position);
            let Some(element) = pointee(index) else {
                continue;
            };
            let elements = match array.length {
                DeclaredLength::Fixed(length) => Some(Interval::exactly(length.into())),
                DeclaredLength::Parameter(count) => site.value(count.into()).range(),
            };
            let count = in_bytes(elements, element);
            let transfer = if element.is_const() {
                BufferUse::Reads
            } else {
                BufferUse::MayWrite
            };
            self.check_transfer(
                site,
                transfer,
                site.pointer(index),
                count,
                BufferExtent::Object,
            );
        }
    }
}
