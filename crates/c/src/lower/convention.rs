//! Which vector registers a function's calling convention uses. Flags decide, and `target` attributes and pragmas.
//!
//! A function may call one that takes wider vectors than its own registers hold. It does so through a *bridge*, which
//! has the features of the callee, and gets those vectors by address:
//!
//! ```text
//! store &a, x                        function bridge(p, q) settings "-mavx"
//! bridge(&a, &b)                         v256 x = load p
//! v256 y = load &b                       v256 y = callee(x)
//!                                        store q, y
//! ```

use super::Lowering;
use crate::tree::{Definition, GlobalFlags, GlobalId, Unit};
use limpide_abi::{Assigner, VectorRegisters};
use limpide_ir::{
    self as ir, Access, Arg, Builder, Call, CallFlags, Inst, Operand, PassMode, Target,
};

#[derive(Clone, Copy, Default)]
pub(super) struct VectorConvention {
    vectors: VectorRegisters,
    /// The function whose features decide. A library's functions have none.
    owner: Option<GlobalId>,
}

/// A wide result of a call through a bridge, and where the bridge has left it.
pub(super) struct BridgedResult {
    var: ir::Var,
    place: ir::Address,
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
        let own = self.unit.settings_of(function).features;
        VectorConvention {
            vectors: self.shared_vectors.unwrap_or(VectorRegisters::of(own)),
            owner: Some(function),
        }
    }

    #[inline]
    pub(super) fn convention_of_callee(&self, callee: GlobalId) -> VectorConvention {
        let global = &self.unit[callee];
        match global.definition {
            Definition::Function(_) => self.convention_of(callee),
            _ if global.rare().has_target => self.convention_of(callee),
            // As in GCC, a function takes others to be compiled like itself.
            _ => self.frame.convention,
        }
    }

    #[inline]
    pub(super) fn assigner(&self, convention: VectorConvention) -> Assigner {
        Assigner::new(self.target).with(convention.vectors)
    }

    /// Makes a call go through a bridge, if it needs one.
    #[inline]
    pub(super) fn bridge(
        &mut self,
        call: &mut Call,
        convention: VectorConvention,
    ) -> Option<BridgedResult> {
        if convention.vectors <= self.frame.convention.vectors {
            return None;
        }
        self.build_bridge(call, convention.owner?)
    }

    #[cold]
    fn build_bridge(&mut self, call: &mut Call, callee: GlobalId) -> Option<BridgedResult> {
        let own = &self.code.func;
        let widest = self.target.widest_vector(own.settings.features);
        let is_too_wide = |ty: ir::Type| ty.vector_width() > widest;
        let result_types: Vec<ir::Type> =
            call.results.iter().map(|&var| own.type_of(var)).collect();
        let wide_result = result_types.iter().copied().find(|&ty| is_too_wide(ty));
        if wide_result.is_none() && !call.args.iter().any(|arg| is_too_wide(arg.ty)) {
            return None;
        }

        let global = ir::Global::new(
            None,
            ir::GlobalKind::Function,
            ir::Linkage::Internal,
            ir::Definition::Code,
        );
        let global = self.symbols.module.globals.push(global);
        let mut bridge = Builder::new(ir::Function::new(global, self.code.at));
        bridge.func.settings = own.settings;
        bridge.func.settings.features = self.unit.settings_of(callee).features;
        let mut inner = Box::new(Call {
            exception: None,
            ..call.clone()
        });
        call.callee = Operand::Global(global, 0);
        call.flags = CallFlags::empty();
        for (arg, passed_on) in call.args.iter_mut().zip(&mut inner.args) {
            if is_too_wide(arg.ty) {
                let access = Access::plain(arg.ty);
                let place = self.scratch(arg.ty.bytes().into(), 16);
                self.code.store(place, arg.value, access);
                *arg = Arg::scalar(self.pointer, self.pointer_to(place));
                let address = bridge.param(self.pointer, None, PassMode::Scalar);
                passed_on.value = bridge.load(Operand::Var(address).into(), access);
            } else {
                passed_on.value = bridge.param(arg.ty, None, arg.pass).into();
            }
        }
        inner.results = result_types
            .iter()
            .map(|&ty| bridge.func.new_temp(ty))
            .collect();
        let mut results: Vec<Operand> = inner.results.iter().map(|&var| var.into()).collect();
        bridge.push(Inst::Call(inner));

        // A wide result is the only one.
        let mut bridged = None;
        if let Some(ty) = wide_result {
            let place = self.scratch(ty.bytes().into(), 16);
            call.args
                .push(Arg::scalar(self.pointer, self.pointer_to(place)));
            let address = bridge.param(self.pointer, None, PassMode::Scalar);
            bridge.store(
                Operand::Var(address).into(),
                results.remove(0),
                Access::plain(ty),
            );
            bridged = Some(BridgedResult {
                var: call.results.remove(0),
                place,
            });
        } else {
            bridge.func.results = result_types.into();
        }
        bridge.ret(&results);
        self.bridges.push(bridge.finish());
        bridged
    }

    /// Follows the call.
    pub(super) fn fetch_bridged(&mut self, result: BridgedResult) {
        let access = Access::plain(self.code.func.type_of(result.var));
        self.code.push(Inst::Load {
            dst: result.var,
            address: result.place,
            access,
        });
    }
}
