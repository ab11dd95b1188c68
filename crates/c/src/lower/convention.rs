//! Which vector registers a function's calling convention uses. Flags decide, and `target` attributes and pragmas.

use super::Lowering;
use crate::tree::{Definition, GlobalFlags, GlobalId, Linkage, Unit};
use crate::types::Type;
use limpide_abi::{Assigner, VectorRegisters};
use limpide_ir::Target;

#[derive(Clone, Copy, Default)]
pub(super) struct VectorConvention {
    vectors: VectorRegisters,
    /// Both sides of the call are in this unit, so they need only agree with each other.
    is_private: bool,
}

impl VectorConvention {
    /// As in GCC, a function takes others to be compiled like itself.
    pub fn of_unknown_callee(self) -> VectorConvention {
        VectorConvention {
            is_private: false,
            ..self
        }
    }
}

/// The registers of all functions, on a target where each has those of any. As in Clang, a function that is left out
/// does not count.
pub(super) fn shared_vectors(unit: &Unit, target: Target) -> Option<VectorRegisters> {
    if !target.shares_features_in_a_unit() {
        return None;
    }
    let mut vectors = VectorRegisters::of(unit.settings.features);
    for function in &unit.functions {
        let global = &unit[function.global];
        if global.is_root() || global.flags.contains(GlobalFlags::USED) {
            vectors = vectors.max(VectorRegisters::of(function.settings.features));
        }
    }
    Some(vectors)
}

impl Lowering<'_> {
    /// For a function that is only declared, on a target that states its type.
    pub(super) fn assigner_of_declaration(&self) -> Assigner {
        Assigner::new(self.target).with(self.shared_vectors.unwrap_or_default())
    }

    #[inline]
    pub(super) fn convention_of(&self, function: GlobalId) -> VectorConvention {
        let global = &self.unit[function];
        let own = self.unit.settings_of(function).features;
        let vectors = self.shared_vectors.unwrap_or(VectorRegisters::of(own));
        VectorConvention {
            vectors,
            is_private: global.linkage != Linkage::External,
        }
    }

    #[inline]
    pub(super) fn convention_of_callee(&self, callee: GlobalId) -> VectorConvention {
        let global = &self.unit[callee];
        match global.definition {
            Definition::Function(_) => self.convention_of(callee),
            _ if global.rare().has_target => self.convention_of(callee),
            _ => self.frame.convention.of_unknown_callee(),
        }
    }

    /// An assigner for a call or a definition whose result and named arguments have these `types`.
    #[inline]
    pub(super) fn assigner(
        &mut self,
        convention: VectorConvention,
        mut types: impl Iterator<Item = Type>,
    ) -> Assigner {
        let assigner = Assigner::new(self.target).with(convention.vectors);
        if convention.vectors == VectorRegisters::Avx512
            && !convention.is_private
            && types.any(|ty| {
                ty.unqualified() != Type::VOID && assigner.lacks_register_for(&self.layout(ty))
            })
        {
            self.error(
                self.code.at,
                "passing a 64-byte vector in an AVX-512 register is not supported; pass a pointer",
            );
        }
        assigner
    }
}
