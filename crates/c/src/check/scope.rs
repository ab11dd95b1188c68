//! Scopes: the symbol table.
//!
//! Each name's index leads straight to its innermost *binding*, which links to the one that it shadows. So a lookup is
//! one array access, however deep the scopes nest, and closing a scope puts back what its bindings shadowed:
//!
//! ```text
//!     int x;                  x → global
//!     void f(long x) {        x → parameter → global
//!         { char x;           x → local → parameter → global
//!         }                   x → parameter → global
//!     }                       x → global
//! ```

use super::Checker;
use crate::preprocess::Standard;
use crate::tree::*;
use crate::types::Type;
use limpide_source::{Loc, Symbol};

/// `struct s` and a variable `s` do not hide each other.
#[derive(Clone, Copy)]
enum NameSpace {
    Ordinary,
    Tags,
}

impl NameSpace {
    #[inline]
    fn of(entity: Entity) -> NameSpace {
        match entity {
            Entity::Tag(_) => NameSpace::Tags,
            _ => NameSpace::Ordinary,
        }
    }
}

pub(super) struct SymbolTable {
    /// By symbol and [`NameSpace`]: one more than the index of the binding, or 0.
    innermost: Vec<[u32; 2]>,
    /// The bindings of the open scopes, except the file's.
    visible: Vec<BindingId>,
    /// The open scopes other than `current`.
    outer: Vec<OpenScope>,
    current: OpenScope,
}

/// Most scopes of statements and prototypes never hold a name, so one gets an id only when it needs one.
#[derive(Clone, Copy)]
struct OpenScope {
    /// Its own id, or else that of the nearest scope that has one.
    id: ScopeId,
    has_id: bool,
    kind: ScopeKind,
    start: Loc,
    first_visible: u32,
    guard: Option<u32>,
}

/// How far the arenas had come before a declarator.
#[derive(Clone, Copy)]
pub(crate) struct ArenaMark {
    pub locals: usize,
    bindings: usize,
    scopes: usize,
}

/// How [`SymbolTable::innermost`] holds a binding.
#[inline]
fn entry_for(binding: Option<BindingId>) -> u32 {
    binding.map_or(0, |id| id.raw() + 1)
}

impl SymbolTable {
    pub fn new(unit: &mut Unit) -> SymbolTable {
        let kind = ScopeKind::File;
        let start = Loc::NONE;
        let id = unit.scopes.push(Scope {
            kind,
            parent: ScopeId::FILE,
            start,
            end: start,
        });
        let current = OpenScope {
            id,
            has_id: true,
            kind,
            start,
            first_visible: 0,
            guard: None,
        };
        SymbolTable {
            innermost: Vec::new(),
            visible: Vec::new(),
            outer: Vec::new(),
            current,
        }
    }

    pub fn innermost(&self) -> ScopeId {
        self.current.id
    }

    #[inline]
    fn find(&self, name: Symbol, space: NameSpace) -> Option<BindingId> {
        let slot = self.innermost.get(name.index())?[space as usize];
        slot.checked_sub(1).map(BindingId::from_raw)
    }

    #[inline]
    fn set(&mut self, binding: &Binding, id: Option<BindingId>) {
        if binding.name.index() >= self.innermost.len() {
            self.innermost.resize(binding.name.index() + 256, [0; 2]);
        }
        let space = NameSpace::of(binding.entity);
        self.innermost[binding.name.index()][space as usize] = entry_for(id);
    }
}

impl Checker<'_> {
    #[inline]
    pub fn open_scope(&mut self, kind: ScopeKind, start: Loc) {
        let scopes = &mut self.scopes;
        scopes.outer.push(scopes.current);
        let first_visible = scopes.visible.len() as u32;
        scopes.current = OpenScope {
            has_id: false,
            kind,
            start,
            first_visible,
            ..scopes.current
        };
    }

    #[inline]
    pub fn close_scope(&mut self, end: Loc) {
        if self.scopes.current.has_id {
            self.unbind_current(end);
        }
        if let Some(outer) = self.scopes.outer.pop() {
            let inner = std::mem::replace(&mut self.scopes.current, outer);
            self.body.close_guards(inner.guard, outer.guard);
        }
    }

    fn unbind_current(&mut self, end: Loc) {
        let OpenScope {
            id,
            kind,
            first_visible,
            ..
        } = self.scopes.current;
        self.unit.scopes[id].end = end;
        let bindings = first_visible as usize..self.scopes.visible.len();
        if kind != ScopeKind::Prototype {
            for index in bindings.clone() {
                self.warn_if_unused(self.scopes.visible[index]);
            }
        }
        for &id in self.scopes.visible[bindings].iter().rev() {
            let binding = &self.unit[id];
            let space = NameSpace::of(binding.entity);
            self.scopes.innermost[binding.name.index()][space as usize] =
                entry_for(binding.shadows);
        }
        self.scopes.visible.truncate(first_visible as usize);
    }

    pub fn scope_depth(&self) -> usize {
        self.scopes.outer.len()
    }

    pub fn close_scopes_to(&mut self, depth: usize, end: Loc) {
        while self.scope_depth() > depth {
            self.close_scope(end);
        }
    }

    /// Opens a prototype's scope again, as one of `kind`.
    pub(super) fn reopen_scope(
        &mut self,
        kind: ScopeKind,
        prototype: Option<ScopeId>,
        mark: ArenaMark,
        start: Loc,
    ) {
        self.open_scope(kind, start);
        let Some(id) = prototype else {
            self.scope();
            return;
        };
        self.scopes.current.id = id;
        self.scopes.current.has_id = true;
        self.unit.scopes[id].kind = kind;
        for binding_id in (mark.bindings..self.unit.bindings.len()).map(BindingId::new) {
            let binding = &mut self.unit.bindings[binding_id];
            if binding.scope == id {
                // A parameter may shadow the function, which was not declared yet when the parameter was.
                binding.shadows = self
                    .scopes
                    .find(binding.name, NameSpace::of(binding.entity));
                self.scopes.set(binding, Some(binding_id));
                self.scopes.visible.push(binding_id);
                self.warn_if_shadowing(binding_id);
            }
        }
    }

    /// The id of the current scope, which gets one now if it has none.
    #[inline]
    pub fn scope(&mut self) -> ScopeId {
        let current = &mut self.scopes.current;
        if !current.has_id {
            current.id = self.unit.scopes.push(Scope {
                kind: current.kind,
                parent: current.id,
                start: current.start,
                end: current.start,
            });
            current.has_id = true;
        }
        current.id
    }

    /// The id of the current scope, if anything has been declared in it.
    pub fn used_scope(&self) -> Option<ScopeId> {
        self.scopes.current.has_id.then_some(self.scopes.current.id)
    }

    pub fn scope_kind(&self) -> ScopeKind {
        self.scopes.current.kind
    }

    /// Whether this point is in a list of parameters, if only by way of a statement expression.
    pub fn is_in_prototype(&self) -> bool {
        let mut open = self.scopes.outer.iter();
        open.any(|scope| scope.kind == ScopeKind::Prototype)
    }

    pub fn at_file_scope(&self) -> bool {
        self.scope_kind() == ScopeKind::File
    }

    /// The latest declaration in scope that a jump may not pass, as an index into the body's guards.
    pub(super) fn guard(&self) -> Option<u32> {
        self.scopes.current.guard
    }

    pub(super) fn set_guard(&mut self, guard: Option<u32>) {
        self.scopes.current.guard = guard;
    }

    #[inline]
    pub fn lookup(&self, name: Symbol) -> Option<&Binding> {
        self.scopes
            .find(name, NameSpace::Ordinary)
            .map(|id| &self.unit[id])
    }

    #[inline]
    pub(super) fn binding_of(&self, name: Symbol) -> Option<BindingId> {
        self.scopes.find(name, NameSpace::Ordinary)
    }

    /// Whether the block of a binding has not ended yet, whether or not another hides it.
    pub(super) fn is_in_open_scope(&self, binding: BindingId) -> bool {
        self.scopes.visible.binary_search(&binding).is_ok()
    }

    pub fn lookup_tag(&self, name: Symbol) -> Option<&Binding> {
        self.scopes
            .find(name, NameSpace::Tags)
            .map(|id| &self.unit[id])
    }

    #[inline]
    pub fn typedef(&self, name: Symbol) -> Option<Type> {
        match self.lookup(name)?.entity {
            Entity::Typedef(ty) => Some(ty),
            _ => None,
        }
    }

    /// As [`Self::typedef`], whatever an inner scope has made of the name.
    pub(super) fn file_scope_typedef(&self, name: Symbol) -> Option<Type> {
        let mut binding = self.lookup(name)?;
        while let Some(outer) = binding.shadows {
            binding = &self.unit[outer];
        }
        match binding.entity {
            Entity::Typedef(ty) if binding.scope == ScopeId::FILE => Some(ty),
            _ => None,
        }
    }

    /// As [`Self::typedef`], for a name that is about to be taken as a type.
    #[inline]
    pub fn use_typedef(&mut self, name: Symbol, at: Loc) -> Option<Type> {
        let &Binding {
            entity: Entity::Typedef(ty),
            at: declared,
            ..
        } = self.lookup(name)?
        else {
            return None;
        };
        self.warn_if_deprecated(name, declared, at);
        self.note_typedef_use(name);
        Some(ty)
    }

    pub(super) fn is_in_current_scope(&self, binding: &Binding) -> bool {
        self.used_scope() == Some(binding.scope)
    }

    /// The declaration of `name` in the current scope.
    #[inline]
    pub(super) fn lookup_here(&self, name: Symbol) -> Option<Binding> {
        self.lookup(name)
            .filter(|found| self.is_in_current_scope(found))
            .copied()
    }

    #[inline]
    pub(super) fn bind(&mut self, name: Symbol, entity: Entity, at: Loc) {
        let shadows = self.scopes.find(name, NameSpace::of(entity));
        let binding = Binding {
            name,
            entity,
            scope: self.scope(),
            at,
            shadows,
        };
        let id = self.unit.bindings.push(binding);
        self.scopes.set(&binding, Some(id));
        if !self.at_file_scope() {
            self.scopes.visible.push(id);
            if shadows.is_some() {
                self.warn_if_shadowing(id);
            }
        }
    }

    /// Binds a name that the current scope must not have yet.
    #[inline]
    pub(super) fn bind_new(&mut self, name: Symbol, entity: Entity, at: Loc) {
        if let Some(earlier) = self.lookup_here(name) {
            self.redeclared(earlier, entity, at);
        }
        self.bind(name, entity, at);
    }

    #[cold]
    pub(super) fn redeclared(&mut self, earlier: Binding, entity: Entity, at: Loc) {
        let name = self.quote(earlier.name);
        let message = if std::mem::discriminant(&earlier.entity) == std::mem::discriminant(&entity)
        {
            format!("redefinition of {name}")
        } else {
            format!("{name} is redeclared as a different kind of name")
        };
        self.conflict(at, message, earlier.at, "the earlier declaration is here");
    }

    /// The ordinary names that are visible, latest first.
    pub(super) fn visible_bindings(&self) -> impl Iterator<Item = &Binding> {
        let bindings = self.unit.bindings.iter_enumerated().rev();
        bindings
            .filter(|&(id, binding)| {
                self.scopes.find(binding.name, NameSpace::Ordinary) == Some(id)
            })
            .map(|(_, binding)| binding)
    }

    #[inline]
    pub fn arena_mark(&self) -> ArenaMark {
        let unit = &self.unit;
        ArenaMark {
            locals: unit.locals.len(),
            bindings: unit.bindings.len(),
            scopes: unit.scopes.len(),
        }
    }

    /// Checks what the first clause of a `for` has declared since `mark`.
    pub fn check_loop_declaration(&mut self, mark: ArenaMark) {
        for index in mark.bindings..self.unit.bindings.len() {
            let binding = self.unit[BindingId::new(index)];
            let what = match binding.entity {
                _ if !self.is_in_current_scope(&binding) => continue,
                Entity::Global(id) if self.unit[id].flags.contains(GlobalFlags::IMPLICIT) => {
                    continue;
                }
                Entity::Global(id) if self.types().is_function(self.unit[id].ty) => {
                    "a function declared in a 'for'"
                }
                Entity::Enumerator(_) | Entity::Tag(_) => "a type declared in a 'for'",
                _ => continue,
            };
            return self.feature(Standard::C23, binding.at, what);
        }
    }

    /// Drops the parameters declared since `mark`, unless something else was declared too. Headers have thousands.
    #[inline]
    pub fn forget_prototypes(&mut self, mark: ArenaMark) {
        let unit = &mut self.unit;
        if unit.scopes.len() <= mark.scopes {
            return;
        }
        let mut scopes = unit.scopes.raw[mark.scopes..].iter();
        let mut bindings = unit.bindings.raw[mark.bindings..].iter();
        let mut locals = unit.locals.raw[mark.locals..].iter();
        let are_only_parameters = scopes.all(|scope| scope.kind == ScopeKind::Prototype)
            && bindings.all(|binding| binding.scope.index() >= mark.scopes)
            && locals.all(|local| local.flags.contains(LocalFlags::PARAMETER));
        if are_only_parameters {
            unit.locals.truncate(mark.locals);
            unit.bindings.truncate(mark.bindings);
            unit.scopes.truncate(mark.scopes);
        }
    }
}
