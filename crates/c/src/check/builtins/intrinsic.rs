//! The target's intrinsics, such as `_mm_add_epi32`. Their headers declare only types, and say
//! `#pragma limpide intrinsics`. From then on, a name that has no declaration is looked up in [`vendor`]'s tables, and
//! becomes a function like any other. It enters no scope, so the program may still give the name its own meaning.

use crate::check::Checker;
use crate::tree::*;
use crate::types::{IntKind, Qualifiers, Type};
use limpide_ir::vendor::{self, CType, Representation};
use limpide_source::{Loc, Symbol};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(in crate::check) struct IntrinsicNames {
    /// The position of the pragma, which stands for that of their declarations.
    pub declared_at: Option<Loc>,
    used: FxHashMap<Symbol, GlobalId>,
    /// Those that were named without being called, and where.
    addressed: Vec<(GlobalId, Loc)>,
}

fn basic_type(name: &str) -> Option<Type> {
    Some(match name {
        "void" => Type::VOID,
        "char" => Type::int(IntKind::Char),
        "signed char" => Type::int(IntKind::SChar),
        "unsigned char" => Type::int(IntKind::UChar),
        "short" => Type::int(IntKind::Short),
        "unsigned short" => Type::int(IntKind::UShort),
        "int" => Type::INT,
        "unsigned int" => Type::UNSIGNED,
        "long" => Type::LONG,
        "unsigned long" => Type::int(IntKind::ULong),
        "long long" => Type::int(IntKind::LongLong),
        "unsigned long long" => Type::int(IntKind::ULongLong),
        "float" => Type::FLOAT,
        "double" => Type::DOUBLE,
        _ => return None,
    })
}

/// See [`limpide_abi::IntrinsicBehind::lanes`].
fn lane_type(letter: u8) -> Option<Type> {
    Some(match letter {
        b'b' => Type::CHAR,
        b'h' => Type::int(IntKind::Short),
        b'i' => Type::INT,
        b'l' => Type::int(IntKind::LongLong),
        b'f' => Type::FLOAT,
        b'd' => Type::DOUBLE,
        _ => return None,
    })
}

impl Checker<'_> {
    /// The function of this name, if it is an intrinsic whose header has been included, or a builtin for one.
    pub(in crate::check) fn intrinsic(&mut self, name: Symbol) -> Option<GlobalId> {
        if let Some(&known) = self.intrinsics.used.get(&name) {
            return Some(known);
        }
        let target = self.options.target;
        if let Some(builtin) = self.pp.names.bytes(name).strip_prefix(b"__builtin_") {
            // A builtin needs no header, and so has vectors without names.
            let behind = self.platform().builtins.intrinsic_named(builtin)?;
            let definition =
                vendor::find(target, behind.name).expect("the platform names an intrinsic");
            return self.declare_intrinsic(
                name,
                definition,
                behind.lanes.map(lane_type),
                Loc::NONE,
            );
        }
        let at = self.intrinsics.declared_at?;
        let definition = vendor::find(target, &self.pp.names.text(name))?;
        self.declare_intrinsic(name, definition, [None; 2], at)
    }

    /// `lanes` may give those of the result and of the parameters, in place of the header's typedefs.
    fn declare_intrinsic(
        &mut self,
        name: Symbol,
        definition: vendor::Definition,
        lanes: [Option<Type>; 2],
        at: Loc,
    ) -> Option<GlobalId> {
        let result = self.type_in_prototype(&definition.result, lanes[0])?;
        let mut parameters = Vec::new();
        for parameter in &definition.parameters {
            parameters.push(self.type_in_prototype(&parameter.ty, lanes[1])?);
        }
        let ty = self.unit.types.function(result, &parameters, false, true);
        let function = self.new_global(name, ty, at, Linkage::External);
        self.unit.globals[function].flags |= GlobalFlags::INTRINSIC;
        self.unit.intrinsics.insert(function, definition);
        self.intrinsics.used.insert(name, function);
        Some(function)
    }

    pub(in crate::check) fn note_intrinsic_call(&mut self, function: GlobalId) {
        let definition = &self.unit.intrinsics[&function];
        self.body.sets_rounding |= definition.sets_rounding();
        self.body.reads_rounding |= definition.reads_rounding();
    }

    /// An intrinsic that is named but not called.
    pub(in crate::check) fn intrinsic_as_value(&mut self, name: Symbol, at: Loc) -> Option<ExprId> {
        let function = self.intrinsic(name)?;
        self.intrinsics.addressed.push((function, at));
        Some(self.global(function, at))
    }

    /// `None` if it is a typedef of a header that has not been included.
    fn type_in_prototype(&mut self, wanted: &CType, lane: Option<Type>) -> Option<Type> {
        if let (Representation::Vector { bytes }, Some(lane)) = (wanted.representation, lane) {
            let count = bytes / self.types().size_of(lane) as u32;
            return Some(self.unit.types.vector_of(lane, count));
        }
        let mut ty = match basic_type(&wanted.name) {
            Some(ty) => ty,
            None => {
                let name = self.pp.names.intern(&wanted.name);
                self.file_scope_typedef(name)?
            }
        };
        if wanted.representation == Representation::Pointer {
            if wanted.is_const {
                ty = ty.with(Qualifiers::CONST);
            }
            return Some(self.unit.types.pointer_to(ty));
        }
        // A program without the header may have its own type of that name.
        let is_sized_right = self.types().is_complete(ty)
            && self.types().size_of(ty) == u64::from(wanted.representation.bytes());
        (ty == Type::VOID || is_sized_right).then_some(ty)
    }

    /// Gives a body to each intrinsic whose address may be needed.
    pub(in crate::check) fn define_addressed_intrinsics(&mut self) {
        for (function, at) in std::mem::take(&mut self.intrinsics.addressed) {
            if self.unit[function].definition == Definition::None {
                self.define_intrinsic(function, at);
            }
        }
    }

    /// The body passes the parameters to a direct call, which is expanded as any other.
    fn define_intrinsic(&mut self, global: GlobalId, at: Loc) {
        let ty = self.unit[global].ty;
        let signature = self.types().signature(ty).expect("it is a function");
        self.open_scope(ScopeKind::Function, at);
        let scope = self.scope();
        let first_local = self.unit.locals.len();
        let mut parameters = Vec::new();
        let mut arguments = Vec::new();
        for ty in self.types().parameters(signature).to_vec() {
            let parameter = self.temporary(ty, at);
            self.unit.locals[parameter].flags |= LocalFlags::PARAMETER;
            parameters.push(parameter);
            arguments.push(self.node(ExprKind::Local(parameter), ty, at));
        }
        let callee = self.global(global, at);
        let call = self.call(callee, &mut arguments, at);
        let first_statement = self.statements.len();
        self.emit(StmtKind::Return(Some(call)), at);
        let body = self.block(first_statement, at);
        self.close_scope(at);

        let mut settings = self.unit.settings;
        settings.features = self.unit.intrinsics[&global].with_features(settings.features);
        let function = self.unit.functions.push(Function {
            global,
            ty,
            parameters,
            locals: List::between(first_local, self.unit.locals.len()),
            labels: List::EMPTY,
            exprs: List::EMPTY,
            stmts: List::EMPTY,
            body,
            scope,
            end: at,
            flags: FunctionFlags::empty(),
            settings,
        });
        let global = &mut self.unit.globals[global];
        global.definition = Definition::Function(function);
        global.linkage = Linkage::None;
        global.flags |= GlobalFlags::INLINE;
        global.rare.get_or_insert_default().settings = Some(settings);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use limpide_ir::Target;

    #[test]
    fn each_builtin_for_an_intrinsic_has_all_its_types() {
        for target in Target::ALL {
            let builtins = &limpide_abi::Platform::of(target).builtins;
            for name in builtins.intrinsic_names() {
                let behind = builtins.intrinsic_named(name.as_bytes()).unwrap();
                let definition = vendor::find(target, behind.name).expect(name);
                let is_known = |ty: &CType, letter| match ty.representation {
                    Representation::Vector { .. } => lane_type(letter).is_some(),
                    _ => basic_type(&ty.name).is_some(),
                };
                assert!(is_known(&definition.result, behind.lanes[0]), "{name}");
                for parameter in &definition.parameters {
                    assert!(is_known(&parameter.ty, behind.lanes[1]), "{name}");
                }
            }
        }
    }
}
