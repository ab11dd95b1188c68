//! The type checker. The parser calls it for each construct as soon as that is read, and gets back a typed node.
//!
//! What is wrong is reported once and becomes [`ExprKind::Error`] or [`Type::ERROR`]. Every check accepts those in
//! silence, so one mistake gives one message.

mod access;
mod anonymous;
mod assign;
mod attributes;
mod binary;
mod builtins;
mod call;
mod convert;
mod declare;
mod derive;
mod dispatch;
mod excess_precision;
mod flow;
mod function;
mod generic;
mod globals;
mod huge_switch;
mod initializer;
mod jumps;
mod lint;
mod literal;
mod nested;
mod number;
mod placement;
mod register_variables;
mod repeated_tags;
mod report;
mod scope;
mod settings;
mod static_data;
mod string;
mod suggest;
mod tag_comparison;
mod tags;
mod unary;
mod variable_record;

pub(crate) use assign::Purpose;
pub(crate) use attributes::{
    Attribute, AttributeMarks, Attributes, Embedded, Syntax, has_attribute,
};
pub(crate) use builtins::has_builtin;
pub use builtins::library::is_nonnull as library_forbids_null;
pub(crate) use builtins::library::never_unwinds;
pub(crate) use declare::{Declarator, Declared, Initial, ParameterList, Specifiers, StorageClass};
pub(crate) use derive::DeclaratorStep;
pub(crate) use initializer::{Filler, InitializedPart};
pub(crate) use lint::ParameterDemands;
pub(crate) use literal::LiteralStorage;
pub(crate) use tags::{TagKind, TagUse};

use crate::Options;
use crate::preprocess::{Dialect, Pragma, Preprocessor, Standard};
use crate::tree::*;
use crate::types::{Type, Types};
use limpide_abi::Platform;
use limpide_source::{Loc, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct Checker<'a> {
    pub pp: Preprocessor,
    pub unit: Unit,
    pub dialect: Dialect,
    pub options: &'a Options,
    scopes: scope::SymbolTable,
    members: tags::MemberIndex,
    linker: globals::Linker,
    /// The function being defined.
    pub body: function::FunctionBody,
    nested: nested::NestedFunctions,
    /// The statements of all open blocks, outermost first.
    pub statements: Vec<StmtId>,
    /// Assignments to the hidden bounds of the variable-length arrays just read, which must run before they are used.
    pub pending_bounds: Vec<ExprId>,
    /// How many `__extension__` enclose this point.
    pub extensions: u32,
    /// How many operands that are never evaluated enclose this point.
    pub unevaluated: u32,
    /// The limit of `#pragma pack`.
    pub max_member_align: Option<u32>,
    va_list: Type,
    /// The library functions that `__builtin_` names have stood for.
    library: FxHashMap<Symbol, GlobalId>,
    intrinsics: builtins::intrinsic::IntrinsicNames,
    /// The deprecated declarations, by position.
    deprecations: FxHashMap<Loc, Deprecation>,
    /// The attributes inside declarators.
    pub embedded: Vec<Embedded>,
    bracketed: Vec<attributes::BracketedParameter>,
    /// What the typedefs of function types pass on to the functions that they declare.
    function_typedefs: FxHashMap<Type, Attributes>,
    /// With `-funsigned-bitfields`, the typedefs that say `signed`.
    signed_typedefs: FxHashSet<Type>,
    choices: settings::Choices,
    /// How many constructors and destructors have been given a priority.
    priority_count: u32,
    /// The names that have been reported as unknown, or were skipped after a syntax error. Those of a function
    /// are forgotten at its end.
    unknown_names: FxHashSet<Symbol>,
    /// The current statement uses one, which may well be the cause of any syntax error in it.
    pub met_unknown_name: bool,
    /// There has been an error that is not a promoted warning.
    has_hard_errors: bool,
    pub lints: lint::LintNotes,
    seen: lint::DeclarationsSeen,
}

impl<'a> Checker<'a> {
    pub fn new(mut pp: Preprocessor, options: &'a Options) -> Self {
        let mut unit = Unit::new(Types::new(options.preprocessor.model()));
        unit.settings = options.settings;
        for name in &options.ordinary_names {
            unit.ordinary_names.push(pp.names.intern(name.as_bytes()));
        }
        let scopes = scope::SymbolTable::new(&mut unit);
        let mut checker = Checker {
            pp,
            unit,
            dialect: options.preprocessor.dialect,
            options,
            scopes,
            members: Default::default(),
            linker: Default::default(),
            body: Default::default(),
            nested: Default::default(),
            statements: Vec::new(),
            pending_bounds: Vec::new(),
            extensions: 0,
            unevaluated: 0,
            max_member_align: options.preprocessor.max_member_align,
            va_list: Type::ERROR,
            library: Default::default(),
            intrinsics: Default::default(),
            deprecations: Default::default(),
            embedded: Vec::new(),
            bracketed: Vec::new(),
            function_typedefs: Default::default(),
            signed_typedefs: Default::default(),
            priority_count: 0,
            choices: Default::default(),
            unknown_names: Default::default(),
            met_unknown_name: false,
            has_hard_errors: false,
            lints: Default::default(),
            seen: Default::default(),
        };
        checker.predeclare_types();
        checker
    }

    pub fn since(&self, standard: Standard) -> bool {
        self.dialect.standard >= standard
    }

    pub fn obey_pragma(&mut self, at: Loc) {
        match self.pp.take_pragma() {
            Some(Pragma::Pack(limit)) => self.max_member_align = limit,
            Some(Pragma::Visibility(name)) => {
                self.linker.visibility = name.and_then(|name| self.visibility(name, at))
            }
            Some(Pragma::Options) if self.body.global.is_some() => {
                self.error(
                    at,
                    "'#pragma GCC optimize' and '#pragma GCC target' must stand outside functions",
                );
            }
            Some(Pragma::FenvAccess(is_on)) => self.set_fenv_access(is_on),
            Some(Pragma::Intrinsics) => _ = self.intrinsics.declared_at.get_or_insert(at),
            Some(Pragma::Ident(text)) => self.identify(text),
            Some(Pragma::Weak { name, target }) => self.linker.weak_names.push((name, target, at)),
            Some(Pragma::RedefineExtname { name, external }) => {
                self.linker.renamed.push((name, external))
            }
            Some(Pragma::Options) | None => {}
        }
    }

    /// `#ident`, whose string literal goes to the object's section of comments, if it has one.
    fn identify(&mut self, literal: Symbol) {
        if self.platform().system.has_comment_section {
            let directive = [b".ident ", self.pp.names.bytes(literal)].concat();
            let text = List::append(&mut self.unit.bytes, directive);
            self.unit.file_asm.push(text);
        }
    }

    pub fn platform(&self) -> &'static Platform {
        Platform::of(self.options.target)
    }

    #[inline]
    pub fn types(&self) -> &Types {
        &self.unit.types
    }

    #[inline]
    pub fn ty(&self, expr: ExprId) -> Type {
        self.unit[expr].ty
    }

    #[inline]
    pub fn at(&self, expr: ExprId) -> Loc {
        self.unit[expr].at
    }

    #[inline]
    pub fn is_wrong(&self, expr: ExprId) -> bool {
        self.types().is_error(self.ty(expr))
    }

    #[inline]
    pub fn node(&mut self, kind: ExprKind, ty: Type, at: Loc) -> ExprId {
        self.unit.exprs.push(Expr { kind, ty, at })
    }

    /// Stands for an expression whose fault has been reported.
    #[cold]
    pub fn wrong(&mut self, at: Loc) -> ExprId {
        self.node(ExprKind::Error, Type::ERROR, at)
    }

    /// An integer or pointer constant. `value` is already in the range of `ty`.
    #[inline]
    pub fn int(&mut self, value: i128, ty: Type, at: Loc) -> ExprId {
        let kind = self.int_kind(value, ty);
        self.node(kind, ty, at)
    }

    #[inline]
    fn int_kind(&mut self, value: i128, ty: Type) -> ExprKind {
        if self.types().size_of(ty) > 8 {
            return ExprKind::WideInt(self.unit.wide_bits.push(value as u128));
        }
        ExprKind::Int(value as i64)
    }

    /// As [`Self::int`], for an integer type of any width.
    fn any_int(&mut self, value: &num_bigint::BigInt, ty: Type, at: Loc) -> ExprId {
        if !self.types().is_huge(ty) {
            let bytes = crate::constant::to_bytes(value, 16).try_into();
            return self.int(
                i128::from_le_bytes(bytes.expect("there are sixteen")),
                ty,
                at,
            );
        }
        let bytes = crate::constant::to_bytes(value, self.types().size_of(ty));
        let bytes = List::append(&mut self.unit.bytes, bytes);
        self.node(ExprKind::HugeInt(bytes), ty, at)
    }

    /// Those of the function being defined, or else of the unit.
    fn current_settings(&self) -> &limpide_ir::Settings {
        match self.body.global {
            Some(function) => self.unit.settings_of(function),
            None => &self.unit.settings,
        }
    }

    fn float(&mut self, bits: u128, ty: Type, at: Loc) -> ExprId {
        let bits = self.unit.wide_bits.push(bits);
        self.node(ExprKind::Float(bits), ty, at)
    }

    /// A local of the compiler's own.
    fn temporary(&mut self, ty: Type, at: Loc) -> LocalId {
        let scope = self.scope();
        let flags = LocalFlags::USED | LocalFlags::READ;
        self.unit.locals.push(Local {
            name: None,
            ty,
            at,
            scope,
            align: 0,
            flags,
            register: None,
        })
    }

    /// Evaluates `value` into a new local. Returns that assignment, and the local to read afterwards.
    fn save(&mut self, value: ExprId) -> (ExprId, ExprId) {
        let ty = self.ty(value).unqualified();
        let at = self.at(value);
        let local = ExprKind::Local(self.temporary(ty, at));
        let target = self.node(local, ty, at);
        (
            self.node(ExprKind::Assign(target, value), ty, at),
            self.node(local, ty, at),
        )
    }

    #[inline]
    pub fn statement(&mut self, kind: StmtKind, at: Loc) -> StmtId {
        self.unit.stmts.push(Stmt { kind, at })
    }

    /// Adds a statement to the innermost open block.
    #[inline]
    pub fn emit(&mut self, kind: StmtKind, at: Loc) {
        let statement = self.statement(kind, at);
        self.statements.push(statement);
    }

    /// Makes a block, in the current scope, of the statements from index `first` on.
    pub fn block(&mut self, first: usize, at: Loc) -> StmtId {
        let list = List::moved(&mut self.unit.stmt_lists, &mut self.statements, first);
        self.statement(StmtKind::Block(list, self.scopes.innermost()), at)
    }
}
