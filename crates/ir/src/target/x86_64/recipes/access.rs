//! Masked and streaming loads and stores.

use super::Ingredient;
use super::builder::{Domain, RecipeBuilder, by_precision, by_size};
use crate::target::x86_64::instructions::Masking;
use crate::target::x86_64::instructions::Opcode::*;
use crate::{Operand, VectorAccess};

impl RecipeBuilder<'_> {
    pub(super) fn access(&mut self, access: VectorAccess, args: &[Operand]) -> Option<Ingredient> {
        let width = self.width;
        let memory = Ingredient::Pointee(args[0]);
        let second = self.input(args[1], width.ty());
        let lane = match access {
            VectorAccess::StreamStore => {
                return self.typed_step(Movntdq.at(width), &[memory, second], None);
            }
            VectorAccess::MaskedLoad(lane) | VectorAccess::MaskedStore(lane) => lane,
        };
        self.domain = Domain::of(lane);
        let stored = args.get(2).map(|&value| self.input(value, width.ty()));

        // AVX's own masked stores are slow on some processors, so a mask register is better even if it takes a step.
        let by_mask_register = self.attempt(|it| {
            let bits = it.signs_as_mask(lane, second)?;
            let Some(value) = stored else {
                let load = by_size(lane, [Vmovdqu8, Vmovdqu16, Movdqu, Vmovdqu64]);
                return it.step(load.at(width).masked(Masking::Zero), &[memory, bits]);
            };
            let store = by_size(
                lane,
                [Vmovdqu8Store, Vmovdqu16Store, MovdquStore, Vmovdqu64Store],
            );
            it.typed_step(
                store.at(width).masked(Masking::Merge),
                &[memory, value, bits],
                None,
            )
        });
        if by_mask_register.is_some() || lane.bytes() < 4 {
            return by_mask_register;
        }
        match stored {
            None => self.emit(
                by_precision(lane, Vpmaskmovd, Vpmaskmovq),
                &[second, memory],
            ),
            Some(value) => {
                let store = by_precision(lane, VpmaskmovdStore, VpmaskmovqStore);
                self.typed_step(store.at(width), &[memory, second, value], None)
            }
        }
    }
}
