//! Indirect functions, and function multiversioning by means of them.
//!
//! ```text
//!                                          indirect function f by @f.resolver
//! __attribute__((target_clones(            function f.avx2() { ... }
//!     "avx2", "default")))            →    function f.default() { ... }
//! void f(void) { ... }                     function f.resolver() {
//!                                              if the processor has AVX2, return @f.avx2
//!                                              return @f.default
//!                                          }
//! ```
//!
//! The one body is lowered once for each version, with that version's features. Its static variables belong to the
//! tree, so the versions share them.

use super::Lowering;
use super::symbols::ModuleSymbols;
use crate::tree::{Definition, FunctionId, GlobalId};
use limpide_ir::{
    self as ir, Access, Address, Attributes, BinaryOp, CallFlags, Cond, FunctionVersion,
    GlobalKind, Hint, Linkage, Operand, StackProtector, Test, Type,
};
use limpide_source::Loc;
use std::cmp::Reverse;

pub(super) enum DispatchRole {
    Default,
    Version(FunctionVersion),
    Resolver {
        /// The most preferred comes first.
        versions: Vec<(FunctionVersion, ir::GlobalId)>,
        default: ir::GlobalId,
    },
}

/// These speak of the symbol, and not of the code behind it.
const OF_THE_SYMBOL: Attributes = Attributes::USED.union(Attributes::RETAINED);

impl ModuleSymbols<'_> {
    #[inline]
    pub fn is_indirect(&self, source: GlobalId) -> bool {
        let global = &self.unit[source];
        match global.definition {
            Definition::Indirect(_) => true,
            Definition::Alias(other) => self.is_indirect(other),
            _ => global.has_versions(),
        }
    }

    /// Gives `id`, which has just been declared for `source`, its resolver.
    #[cold]
    pub fn define_indirect(&mut self, source: GlobalId, id: ir::GlobalId) {
        self.module.globals[id].attributes -= Attributes::ALWAYS_INLINE;
        self.module.globals[id].definition = match self.unit[source].definition {
            Definition::Indirect(resolver) => ir::Definition::Indirect(self.reference(resolver).id),
            Definition::Alias(other) => {
                let other = self.reference(other).id;
                self.module.globals[other].definition.clone()
            }
            Definition::Function(body) => ir::Definition::Indirect(self.declare_versions(id, body)),
            definition => unreachable!("{definition:?} is not indirect"),
        };
    }

    /// Returns the resolver.
    fn declare_versions(&mut self, whole: ir::GlobalId, body: FunctionId) -> ir::GlobalId {
        let unit = self.unit;
        let default = self.declare_part(whole, body, "default", DispatchRole::Default);
        let mut versions = Vec::new();
        for &version in &unit[unit[body].global].rare().versions {
            let id = self.declare_part(
                whole,
                body,
                &version.suffix(),
                DispatchRole::Version(version),
            );
            versions.push((version, id));
        }
        let resolver = self.declare_part(
            whole,
            body,
            "resolver",
            DispatchRole::Resolver { versions, default },
        );
        // What the program promises of the function does not hold for its resolver.
        let retained = self.module.globals[whole].attributes & Attributes::RETAINED;
        let global = &mut self.module.globals[resolver];
        global.attributes = retained;
        global.allocation_size = None;
        resolver
    }

    fn declare_part(
        &mut self,
        whole: ir::GlobalId,
        body: FunctionId,
        suffix: &str,
        role: DispatchRole,
    ) -> ir::GlobalId {
        let name = format!("{}.{suffix}", self.module.name_of(whole));
        let whole = self.module.globals[whole].clone();
        let id = self.module.globals.push(ir::Global {
            name: Some(self.module.names.intern(&name)),
            definition: ir::Definition::Code,
            linkage: Linkage::Internal,
            visibility: ir::Visibility::Default,
            attributes: whole.attributes - OF_THE_SYMBOL,
            ..whole
        });
        self.roles.insert(id, role);
        self.pending_functions.push(Reverse((body, id)));
        id
    }
}

impl Lowering<'_> {
    #[cold]
    pub(super) fn version_or_resolver(&mut self, id: ir::GlobalId, body: FunctionId) {
        let own = self.unit[body].settings;
        let role = self.symbols.roles.remove(&id);
        let settings = match role.expect("each part was declared with a role") {
            DispatchRole::Default => own,
            DispatchRole::Version(version) => version.settings(own),
            DispatchRole::Resolver { versions, default } => {
                return self.resolver(id, &versions, default);
            }
        };
        self.symbols.start_version(id, body);
        self.function(id, body, &settings);
    }

    fn resolver(
        &mut self,
        id: ir::GlobalId,
        versions: &[(FunctionVersion, ir::GlobalId)],
        default: ir::GlobalId,
    ) {
        // It has no line, or a breakpoint on the function's would stop in the loader.
        self.code.restart(id, Loc::NONE);
        self.code.func.results.push(self.pointer);
        self.code.func.settings = self.symbols.module.settings;
        // A static program may run it before the canary has a place.
        self.code.func.settings.protections.stack_protector = StackProtector::None;

        // It runs before the constructor that would examine the processor.
        let detector = self.target.processor_detector();
        let detector = self
            .symbols
            .runtime(detector.expect("the target has versions"));
        self.code.call(
            Operand::Global(detector, 0),
            &[],
            Some(Type::I32),
            CallFlags::empty(),
        );
        for &(version, function) in versions {
            let test = self.can_run(version);
            let chosen = self.code.new_block();
            let next = self.code.new_block();
            self.code.branch(test, chosen, next, Hint::None);
            self.code.start(chosen);
            self.code.ret(&[Operand::Global(function, 0)]);
            self.code.start(next);
        }
        self.code.ret(&[Operand::Global(default, 0)]);
    }

    fn can_run(&mut self, version: FunctionVersion) -> Test {
        let probe = version.probe();
        let words = self.symbols.support_symbol(probe.symbol, GlobalKind::Data);
        let address = Address::from(Operand::Global(words, probe.offset));
        let word = self.code.load(address, Access::plain(Type::I32));
        let mask = Operand::int(Type::I32, probe.mask.into());
        Test {
            cond: Cond::Eq,
            ty: Type::I32,
            left: self.code.binary(BinaryOp::And, Type::I32, word, mask),
            right: Operand::int(Type::I32, probe.value.into()),
        }
    }
}
