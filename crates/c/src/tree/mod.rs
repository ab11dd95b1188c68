//! The typed tree of a translation unit: flat arenas of small nodes that name each other by id.
//!
//! A [`Unit`] is indexed by every id and [`List`] in it: `unit[expr]`, `unit[arguments]`, `unit[string]`.

mod builtin;
mod decl;
mod expr;
mod nesting;
mod stmt;
mod storage_order;

pub use builtin::*;
pub use decl::*;
pub use expr::*;
pub use nesting::*;
pub use stmt::*;

use crate::constant::{ConstantValue, HugeValues};
use crate::types::{Field, FieldId, Types};
use index_vec::IndexVec;
use limpide_ir::Settings;
use rustc_hash::FxHashMap;
use std::marker::PhantomData;
use std::ops::{Index, Range};

/// A run of consecutive items in one of the unit's pools.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct List<T> {
    start: u32,
    end: u32,
    item: PhantomData<T>,
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> List<T> {
    pub const EMPTY: List<T> = List::between(0, 0);

    pub(crate) const fn between(start: usize, end: usize) -> List<T> {
        List {
            start: start as u32,
            end: end as u32,
            item: PhantomData,
        }
    }

    pub(crate) fn append(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> List<T> {
        let start = pool.len();
        pool.extend(items);
        List::between(start, pool.len())
    }

    /// Appends the items of `stack` from index `first` on, and takes them off it.
    #[inline]
    pub(crate) fn moved(pool: &mut Vec<T>, stack: &mut Vec<T>, first: usize) -> List<T>
    where
        T: Copy,
    {
        let start = pool.len();
        // The lists are too short for a call of `memcpy` to pay.
        for &item in &stack[first..] {
            pool.push(item);
        }
        stack.truncate(first);
        List::between(start, pool.len())
    }

    pub(crate) fn prefix(self, length: usize) -> List<T> {
        List {
            end: self.start + length as u32,
            ..self
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// Bytes in the unit's string pool. A string literal's are in the target's encoding and include the terminator.
pub type Bytes = List<u8>;

macro_rules! unit {
    (arenas { $($arena:ident: $id:ident => $node:ty,)* } pools { $($pool:ident: $item:ty,)* }) => {
        $(index_vec::define_index_type! { pub struct $id = u32; DISABLE_MAX_INDEX_CHECK = true; })*

        /// A checked translation unit.
        pub struct Unit {
            pub types: Types,
            /// The text of each `asm` at file scope.
            pub file_asm: Vec<Bytes>,
            /// The global register variables, but for those in the stack pointer.
            pub(crate) register_variables: Vec<GlobalId>,
            /// The `used` static variables of each `inline` function. They exist only if the function is needed.
            pub(crate) kept_statics: FxHashMap<GlobalId, Vec<GlobalId>>,
            /// What the command line says.
            pub settings: Settings,
            /// `-fno-builtin-NAME`: these names do not mean the C library's functions.
            pub ordinary_names: Vec<limpide_source::Symbol>,
            /// The `const` locals whose initializers are constant.
            pub(crate) local_constants: FxHashMap<LocalId, ConstantValue>,
            pub(crate) huge_values: HugeValues,
            /// The target's intrinsics that the program names.
            pub(crate) intrinsics: FxHashMap<GlobalId, limpide_ir::vendor::Definition>,
            pub(crate) allocators: AllocatorPointers,
            /// Of the functions that are nested, or that hold one.
            pub nestings: FxHashMap<GlobalId, Nesting>,
            /// Where the variables and members with the attribute `nonstring` are declared.
            pub nonstrings: rustc_hash::FxHashSet<limpide_source::Loc>,
            $(pub $arena: IndexVec<$id, $node>,)*
            $(pub(crate) $pool: Vec<$item>,)*
        }

        impl Unit {
            pub fn new(types: Types) -> Unit {
                Unit {
                    types,
                    file_asm: Vec::new(),
                    kept_statics: FxHashMap::default(),
                    register_variables: Vec::new(),
                    settings: Settings::default(),
                    ordinary_names: Vec::new(),
                    local_constants: FxHashMap::default(),
                    huge_values: HugeValues::default(),
                    intrinsics: FxHashMap::default(),
                    allocators: AllocatorPointers::default(),
                    nestings: FxHashMap::default(),
                    nonstrings: Default::default(),
                    $($arena: IndexVec::new(),)* $($pool: Vec::new(),)*
                }
            }
        }

        $(impl Index<$id> for Unit {
            type Output = $node;

            #[inline]
            fn index(&self, id: $id) -> &$node {
                &self.$arena[id]
            }
        })*

        $(impl Index<List<$item>> for Unit {
            type Output = [$item];

            #[inline]
            fn index(&self, list: List<$item>) -> &[$item] {
                &self.$pool[list.range()]
            }
        })*
    };
}

unit! {
    arenas {
        exprs: ExprId => Expr,
        wide_bits: WideId => u128,
        stmts: StmtId => Stmt,
        switches: SwitchId => Switch,
        asms: AsmId => Asm,
        labels: LabelId => Label,
        locals: LocalId => Local,
        globals: GlobalId => Global,
        functions: FunctionId => Function,
        data: DataId => StaticData,
        enumerators: EnumeratorId => Enumerator,
        scopes: ScopeId => Scope,
        bindings: BindingId => Binding,
    }
    pools {
        expr_lists: ExprId,
        stmt_lists: StmtId,
        initializers: Initializer,
        bytes: u8,
    }
}

impl Unit {
    /// Makes room for the nodes of a typical main file of this length, and for the declarations of its headers. An
    /// arena that grows is copied, and so touches twice the memory; room that stays unused is never touched.
    pub(crate) fn reserve_for(&mut self, source_bytes: usize) {
        const LARGEST_SOURCE: usize = 12 << 20;
        const IN_HEADERS: usize = 1000;
        let one_per = |bytes: usize| source_bytes.min(LARGEST_SOURCE) / bytes;
        self.types.reserve(2 * IN_HEADERS + one_per(768));
        self.exprs.reserve(2 * IN_HEADERS + one_per(12));
        self.stmts.reserve(one_per(64));
        self.expr_lists.reserve(one_per(128));
        self.stmt_lists.reserve(one_per(96));
        self.locals.reserve(one_per(256));
        self.scopes.reserve(one_per(256));
        self.bindings.reserve(IN_HEADERS + one_per(256));
        self.globals.reserve(IN_HEADERS + one_per(2048));
        self.functions.reserve(one_per(2048));
    }

    /// Whether a global is a function that is declared inside another.
    #[inline]
    pub fn is_nested(&self, global: GlobalId) -> bool {
        self[global].linkage == Linkage::None && self.nestings.contains_key(&global)
    }

    /// Whether an lvalue is a member for which [`Field::keeps_length`] holds.
    pub fn keeps_length(&self, array: ExprId) -> bool {
        matches!(self[array].kind, ExprKind::Member(_, field) if self[field].keeps_length)
    }

    /// The definition of a function, if the unit has it.
    pub fn body_of(&self, function: GlobalId) -> Option<&Function> {
        match self[function].definition {
            Definition::Function(body) => Some(&self[body]),
            _ => None,
        }
    }

    /// The settings of a function, as far as its declarations tell.
    #[inline]
    pub fn settings_of(&self, function: GlobalId) -> &Settings {
        self[function]
            .rare()
            .settings
            .as_ref()
            .unwrap_or(&self.settings)
    }
}

impl Index<FieldId> for Unit {
    type Output = Field;

    #[inline]
    fn index(&self, id: FieldId) -> &Field {
        &self.types.fields[id]
    }
}
