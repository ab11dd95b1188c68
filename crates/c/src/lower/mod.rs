//! From the typed tree to three-address code.
//!
//! ```text
//!     while (i < n && a[i])            L1: ifFalse i < n goto L2
//!         i++;                             t1 = i << 2
//!                                          t2 = a + t1
//!                                  →       t3 = load t2
//!                                          ifFalse t3 != 0 goto L2
//!                                          i = i + 1
//!                                          goto L1
//!                                      L2:
//! ```
//!
//! An expression is lowered in one of four ways, by what is wanted of it: its `value` or only its `effect` (`expr.rs`),
//! the `place` that it names (`place.rs`), or a `branch` on its truth (`condition.rs`). `stmt.rs` joins these up.
//!
//! Lowering starts from what the unit must define and follows references, so nothing unused is ever visited. Each
//! function is one walk over its tree. Scalars whose address is never taken become IR variables, conditions become
//! branches, and code that evidently cannot run is left out. What the IR has no type for is taken apart: 128-bit
//! integers into pairs, and everything larger into operations on memory.
//!
//! Recursion follows the nesting of the source, which the parser limits; chains of operators and of `else if` are loops.

mod arithmetic;
mod asm;
mod assign;
mod atomic;
mod atomic_pair;
mod bit_count;
mod bit_field;
mod builtin;
mod call;
mod code;
mod complex;
mod condition;
mod constant_p;
mod contents;
mod convention;
mod convert;
mod debug;
mod dispatch;
mod expand;
mod expr;
mod fill;
mod float_builtin;
mod function;
mod guard;
mod half;
mod huge;
mod in_place;
mod initialize;
mod intrinsic;
mod jump;
mod layout;
mod library;
mod lifetime;
mod local;
mod long_float;
mod nested;
mod nonlocal_goto;
mod object_size;
mod options;
mod outline;
mod overflow;
mod packed;
mod padding;
mod place;
mod register_variables;
mod sanitize;
mod stmt;
mod storage_order;
mod symbols;
mod value;
mod variable_record;
mod vector;
mod wide;

pub use options::{FileNames, Options};

use crate::tree::{ExprId, LabelId, LocalId, Unit};
use crate::types::{RecordId, Type, Types};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{self as ir, Function, Module, Target};
use limpide_source::{Diagnostic, Loc, Stage};
use rustc_hash::FxHashMap;
use value::Repr;

/// Lowers a whole unit into `module`, which starts empty but for the unit's names.
pub fn lower(
    unit: &Unit,
    module: Module,
    options: Options,
    files: FileNames,
) -> Result<Module, Vec<Diagnostic>> {
    let mut lowering = Lowering::new(unit, module, options);
    let mut functions = Vec::new();
    while lowering.next_function().is_some() {
        functions.push(lowering.code.take_function());
    }
    Ok(Module {
        functions,
        ..lowering.finish(files)?
    })
}

/// Lowers a unit one function at a time, reusing the memory of each for the next.
pub struct Lowering<'u> {
    unit: &'u Unit,
    types: &'u Types,
    options: Options,
    target: Target,
    /// The IR's type for addresses and sizes.
    pointer: ir::Type,
    /// How the values of each type are held, by its index.
    reprs: Vec<Repr>,
    /// For alias tags. They count in the order of first use, so the code does not depend on what else headers declare.
    record_numbers: FxHashMap<RecordId, u16>,
    layouts: layout::Layouts,
    shared_vectors: Option<limpide_abi::VectorRegisters>,
    arrays: contents::Arrays,
    shared_frames: nested::SharedFrames,
    symbols: symbols::ModuleSymbols<'u>,
    describer: Option<debug::Describer>,
    questions: object_size::Questions,
    sites: sanitize::Sites,
    /// Functions that calls have needed, and that have yet to be handed out.
    bridges: Vec<Function>,
    errors: Vec<Diagnostic>,

    // The rest is about the function being lowered.
    code: code::FoldingBuilder,
    frame: function::FunctionState,
    storage: IndexVec<LocalId, local::LocalStorage>,
    temporaries: local::Temporaries,
    labels: IndexVec<LabelId, jump::LabelState>,
    jumps: jump::JumpTargets,
    guards: guard::Guards,
    fills: fill::Fills,
    lifetimes: lifetime::Lifetimes,
    expansions: expand::Expansions,
    statements: Vec<ir::StatementStart>,
    /// Operators that wait for their left operands.
    waiting: Vec<ExprId>,
}

impl<'u> Lowering<'u> {
    /// The unit must be free of errors. `module` starts empty but for the unit's names.
    pub fn new(unit: &'u Unit, module: Module, options: Options) -> Self {
        let target = module.target;
        let mut lowering = Lowering {
            unit,
            types: &unit.types,
            options,
            target,
            pointer: target.pointer(),
            reprs: Repr::table(&unit.types),
            record_numbers: FxHashMap::default(),
            layouts: layout::Layouts::default(),
            shared_vectors: convention::shared_vectors(unit, target),
            arrays: contents::Arrays::default(),
            shared_frames: nested::SharedFrames::default(),
            symbols: symbols::ModuleSymbols::new(unit, module, options),
            describer: options.debug_info.then(debug::Describer::default),
            questions: if options.optimize {
                object_size::Questions::of(unit)
            } else {
                Default::default()
            },
            sites: sanitize::Sites::default(),
            bridges: Vec::new(),
            errors: Vec::new(),
            code: code::FoldingBuilder::new(),
            frame: function::FunctionState::default(),
            storage: index_vec![local::LocalStorage::Unassigned; unit.locals.len()],
            temporaries: local::Temporaries::default(),
            labels: index_vec![jump::LabelState::default(); unit.labels.len()],
            jumps: jump::JumpTargets::default(),
            guards: guard::Guards::default(),
            fills: fill::Fills::default(),
            lifetimes: lifetime::Lifetimes::default(),
            expansions: expand::Expansions::default(),
            statements: Vec::new(),
            waiting: Vec::new(),
        };
        lowering.symbols.add_roots();
        lowering
    }

    /// The next function, and the module so far. That holds every global that the function names, with its final
    /// linkage and attributes; only the contents of data may come later. After an error there are no more.
    pub fn next_function(&mut self) -> Option<(&mut Function, &Module)> {
        if !self.errors.is_empty() {
            return None;
        }
        if let Some(bridge) = self.bridges.pop() {
            self.code.func = bridge;
            return Some((&mut self.code.func, &self.symbols.module));
        }
        let (global, function) = self.symbols.next_function()?;
        if self.unit[self.unit[function].global].has_versions() {
            self.version_or_resolver(global, function);
        } else {
            self.function(global, function, &self.unit[function].settings);
        }
        if !self.errors.is_empty() {
            return None;
        }
        Some((&mut self.code.func, &self.symbols.module))
    }

    /// The module, complete but for the functions that were handed out.
    pub fn finish(mut self, files: FileNames) -> Result<Module, Vec<Diagnostic>> {
        if !self.errors.is_empty() {
            return Err(self.errors);
        }
        self.locate_sites(files);
        self.declare_signatures();
        self.finish_description();
        Ok(self.symbols.module)
    }

    #[inline]
    fn repr(&self, ty: Type) -> Repr {
        self.reprs[ty.index()]
    }

    /// Whether passes will improve the function being lowered.
    #[inline]
    fn is_optimized(&self) -> bool {
        self.frame.is_optimized
    }

    #[inline]
    fn type_of(&self, expr: ExprId) -> Type {
        self.unit[expr].ty
    }

    #[cold]
    fn error(&mut self, at: Loc, message: impl Into<String>) {
        self.errors
            .push(Diagnostic::error(Stage::Semantic, at, message));
    }
}
