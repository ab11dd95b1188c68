//! GNU C's nested functions: their declarations, and what each needs of the functions around it.
//!
//! Scopes already make the outer names visible. So a body is checked like any other, while that of the enclosing function
//! waits on a stack. When it ends, its expressions are searched for the locals that it does not declare itself:
//!
//! ```text
//!     void outer(int n) {                                   shares n
//!         int get(void) { return n; }                       uses n, so it has a static link
//!         int twice(void) { return 2 * get(); }             has one too, to hand it on to get
//!         int square(int x) { return x * x; }               has none, and is an ordinary function
//!         run(twice, square);                               twice needs a trampoline
//!     }
//! ```
//!
//! A function may be called before it is defined, so the links that are only handed on are found when the outermost
//! function ends, with a worklist. Each expression is visited once, and each use costs the depth of the nesting.

use super::function::FunctionBody;
use super::lint::SuspendedLints;
use super::{Checker, Declarator, StorageClass};
use crate::tree::*;
use crate::types::{ArrayLength, Type, TypeKind, Types};
use limpide_source::{Loc, Symbol, Warning};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// What is noted while an outermost function and those in it are read.
#[derive(Default)]
pub(super) struct NestedFunctions {
    /// The functions around the current one, outermost first.
    pub enclosing: Vec<EnclosingFunction>,
    /// In the order of their first declarations.
    declared: Vec<GlobalId>,
    /// The functions that name each of them.
    users: FxHashMap<GlobalId, Vec<GlobalId>>,
    addressed: FxHashSet<GlobalId>,
    /// Those that have a static link which their users do not know of yet.
    newly_linked: Vec<GlobalId>,
}

/// A function whose body is interrupted by the definition of another.
pub(super) struct EnclosingFunction {
    pub global: GlobalId,
    pub body: FunctionBody,
    /// The latest guard in scope at that definition.
    pub guard: Option<u32>,
    /// The first expression of that definition's declarator. Array lengths in it may use outer locals.
    first_declarator_expr: usize,
    pending_bounds: Vec<ExprId>,
    lints: SuspendedLints,
}

/// The indices of `whole` that lie in none of `parts`, which are in order.
fn outside(whole: Range<usize>, parts: impl Iterator<Item = Range<usize>>) -> Vec<usize> {
    let mut indices = Vec::new();
    let mut next = whole.start;
    for part in parts {
        indices.extend(next..part.start);
        next = next.max(part.end);
    }
    indices.extend(next..whole.end);
    indices
}

/// Adds the hidden locals that measure `ty`, or what it points to.
fn add_sizes(types: &Types, mut ty: Type, locals: &mut Vec<LocalId>) {
    loop {
        ty = match types.kind(ty) {
            TypeKind::Array(element, ArrayLength::Variable(length)) => {
                locals.push(length);
                element
            }
            TypeKind::Array(inner, _) | TypeKind::Pointer(inner) => inner,
            TypeKind::Record(record) => {
                return locals.extend(types.records[record].variable_size);
            }
            _ => return,
        };
    }
}

impl Checker<'_> {
    /// Sets the current function aside, for the definition of one inside it.
    pub fn suspend_function(&mut self, first_declarator_expr: usize) {
        let mut body = std::mem::take(&mut self.body);
        body.flags |= FunctionFlags::HAS_NESTING;
        let inherited = FunctionFlags::HAS_NESTING | FunctionFlags::HAS_VARIABLE_RECORDS;
        self.body.flags = body.flags & inherited;
        let enclosing = EnclosingFunction {
            global: body.global.expect("a function is being defined"),
            body,
            guard: self.guard(),
            first_declarator_expr,
            pending_bounds: std::mem::take(&mut self.pending_bounds),
            lints: self.suspend_lints(),
        };
        self.nested.enclosing.push(enclosing);
    }

    pub fn resume_function(&mut self) {
        let enclosing = self.nested.enclosing.pop();
        let enclosing = enclosing.expect("a function is suspended");
        self.body = enclosing.body;
        self.pending_bounds = enclosing.pending_bounds;
        self.resume_lints(enclosing.lints);
    }

    /// The nested function that the current scope declares as `name`.
    pub(super) fn nested_function_here(&self, name: Symbol) -> Option<GlobalId> {
        match self.lookup_here(name)?.entity {
            Entity::Global(id) if self.unit.is_nested(id) => Some(id),
            _ => None,
        }
    }

    /// Declares a function inside `parent`, by `auto` or by its definition.
    #[cold]
    pub(super) fn declare_nested(
        &mut self,
        parent: GlobalId,
        declarator: &Declarator,
        name: Symbol,
    ) -> GlobalId {
        let Declarator { ty, at, .. } = *declarator;
        self.extension(at, "nested functions");
        let earlier = self.nested_function_here(name);
        let id = match earlier {
            Some(earlier) if self.types().compatible(self.unit[earlier].ty, ty) => {
                let composite = self.unit.types.composite(self.unit[earlier].ty, ty);
                self.unit.globals[earlier].ty = composite;
                earlier
            }
            _ => {
                let id = self.new_global(name, ty, at, Linkage::None);
                let nesting = Nesting {
                    parent: Some(parent),
                    ..Nesting::default()
                };
                self.unit.nestings.insert(id, nesting);
                self.nested.declared.push(id);
                if let Some(earlier) = earlier {
                    let note = self.earlier_type(self.unit[earlier].ty);
                    self.conflicting_types(name, ty, at, self.unit[earlier].at, &note);
                    self.bind(name, Entity::Global(id), at);
                } else {
                    self.bind_new(name, Entity::Global(id), at);
                }
                id
            }
        };
        self.apply_attributes(id, declarator);
        id
    }

    /// Declares the function whose definition has just suspended that of another.
    #[cold]
    pub(super) fn define_nested(
        &mut self,
        storage: StorageClass,
        declarator: &Declarator,
        name: Symbol,
    ) -> GlobalId {
        let at = declarator.at;
        if matches!(storage, StorageClass::Extern | StorageClass::Register) {
            self.error(at, "a nested function can have no storage class but 'auto'");
        }
        let parent = self.nested.enclosing.last();
        let parent = parent.expect("a function is suspended").global;
        let id = self.declare_nested(parent, declarator, name);
        if self.unit[id].definition != Definition::None {
            let message = format!("redefinition of {}", self.quote(name));
            self.conflict(
                at,
                message,
                self.unit[id].at,
                "the first definition is here",
            );
        }
        self.unit.globals[id].at = at;
        id
    }

    /// Makes a callee such as `(*f)` or `(&f)` a plain `f` if that is a nested function, which then needs no trampoline.
    #[cold]
    pub(super) fn call_nested_directly(&mut self, callee: ExprId) {
        let mut steps = Vec::new();
        let mut inner = callee;
        while let ExprKind::Deref(next) | ExprKind::Decay(next) | ExprKind::AddressOf(next) =
            self.unit[inner].kind
        {
            steps.push(inner);
            inner = next;
        }
        if let ExprKind::Global(function) = self.unit[inner].kind
            && self.unit.is_nested(function)
        {
            for step in steps {
                self.unit.exprs[step] = self.unit[inner];
            }
        }
    }

    fn nesting(&mut self, function: GlobalId) -> &mut Nesting {
        self.unit.nestings.entry(function).or_default()
    }

    /// Gives a static link to each function on the way from `user` out to `owner`, whose frame it needs.
    pub(super) fn reach_frame(&mut self, mut user: GlobalId, owner: GlobalId) {
        while user != owner {
            let nesting = self.nesting(user);
            let parent = nesting.parent.expect("the owner encloses the user");
            if !std::mem::replace(&mut nesting.has_static_link, true) {
                self.nested.newly_linked.push(user);
            }
            user = parent;
        }
    }

    /// Follows the definition of a function that is nested, or that holds one.
    #[cold]
    pub(super) fn finish_nesting(&mut self, id: FunctionId) {
        let function = self.unit[id].global;
        if !self.has_hard_errors {
            self.find_outer_uses(id);
        }
        match self.nesting(function).parent {
            Some(parent) => self.nesting(parent).children.push(function),
            None => self.finish_outermost(),
        }
    }

    fn find_outer_uses(&mut self, id: FunctionId) {
        let Function {
            global: function,
            exprs,
            locals,
            ..
        } = self.unit[id];
        let mut exprs = exprs.range();
        if let Some(parent) = self.nested.enclosing.last() {
            exprs.start = parent.first_declarator_expr;
        }
        self.nesting(function);
        let unit = &self.unit;
        let children = unit.nestings[&function].children.iter();
        let children = children.filter_map(|&child| unit.body_of(child));
        let mut used = Vec::new();
        for index in outside(exprs, children.clone().map(|it| it.exprs.range())) {
            let Expr { kind, ty, .. } = unit.exprs.raw[index];
            add_sizes(&unit.types, ty, &mut used);
            match kind {
                ExprKind::Local(local) => used.push(local),
                ExprKind::SizeOfVla(measured) => add_sizes(&unit.types, measured, &mut used),
                ExprKind::Member(_, field) => used.extend(unit[field].variable_base),
                ExprKind::Global(other) if unit.is_nested(other) => {
                    self.nested.users.entry(other).or_default().push(function);
                }
                ExprKind::AddressOf(operand) | ExprKind::Decay(operand) => {
                    if let ExprKind::Global(other) = unit[operand].kind {
                        self.nested.addressed.insert(other);
                    }
                }
                _ => {}
            }
        }
        for index in outside(locals.range(), children.map(|it| it.locals.range())) {
            add_sizes(&unit.types, unit.locals.raw[index].ty, &mut used);
        }

        used.sort_unstable();
        used.dedup();
        for local in used {
            if let Some(owner) = self.enclosing_owner_of(local) {
                self.share(OuterLocal { owner, local }, function);
            }
        }
    }

    /// The function around the current one that declares a local. The array lengths in a callee's type have none.
    fn enclosing_owner_of(&self, local: LocalId) -> Option<GlobalId> {
        let mut scope = self.unit[local].scope;
        while self.unit[scope].kind == ScopeKind::Block {
            scope = self.unit[scope].parent;
        }
        let mut enclosing = self.nested.enclosing.iter();
        let owner = enclosing.rfind(|function| function.body.scope == Some(scope))?;
        Some(owner.global)
    }

    fn share(&mut self, outer: OuterLocal, user: GlobalId) {
        let flags = &mut self.unit.locals[outer.local].flags;
        let is_new = !flags.contains(LocalFlags::SHARED);
        *flags |= LocalFlags::SHARED | LocalFlags::ADDRESS_TAKEN;
        *flags -= LocalFlags::PRIVATE_WHILE_INITIALIZED;
        if is_new {
            self.nesting(outer.owner).shared_locals.push(outer.local);
        }
        self.nesting(user).outer_locals.push(outer);
        self.reach_frame(user, outer.owner);
    }

    /// Settles which functions have static links and trampolines, now that all their uses are known.
    fn finish_outermost(&mut self) {
        while let Some(linked) = self.nested.newly_linked.pop() {
            let parent = self.nesting(linked).parent;
            let parent = parent.expect("only a nested function has a link");
            for user in self.nested.users.remove(&linked).unwrap_or_default() {
                self.reach_frame(user, parent);
            }
        }
        let finished = std::mem::take(&mut self.nested);
        for function in finished.declared {
            let Global { name, at, .. } = self.unit[function];
            if self.unit[function].definition == Definition::None {
                self.report_undefined(name, at);
            } else if self.nesting(function).has_static_link
                && finished.addressed.contains(&function)
            {
                self.nesting(function).has_trampoline = true;
                let message = format!(
                    "the address of {} needs a trampoline, and so an executable stack",
                    self.quote(name)
                );
                self.warn(Warning::Trampolines, at, message);
            }
            self.warn_if_unused_global(function);
        }
    }

    fn report_undefined(&mut self, name: Symbol, at: Loc) {
        // A function with a syntax error may have been skipped.
        if !self.unknown_names.contains(&name) {
            let name = self.quote(name);
            let message = format!("the nested function {name} is declared but never defined");
            self.error(at, message);
        }
    }
}
