//! Warnings about names that are declared and never used, or assigned and never read.
//!
//! Every mention of a variable counts as a read, except the name that a statement starts with. That one waits until the
//! statement is known: in `s.a[i] = 1;` it is only assigned to, and in `s.p[i] = 1;` it is read.

use crate::check::{Attributes, Checker};
use crate::tree::*;
use crate::types::{Type, TypeKind};
use limpide_source::{Loc, Symbol, Warning};

impl Checker<'_> {
    #[inline]
    pub fn tracks_reads(&self) -> bool {
        self.warns(Warning::UnusedButSetVariable) || self.warns(Warning::UnusedButSetParameter)
    }

    /// Counts the name that a statement starts with as read, unless `statement` only assigns to it or to a part of it.
    pub fn settle_first_name(&mut self, name: Symbol, statement: Option<ExprId>) {
        if statement.is_some_and(|statement| self.only_assigns(statement)) {
            return;
        }
        match self.lookup(name).map(|binding| binding.entity) {
            Some(Entity::Local(id)) => self.unit.locals[id].flags |= LocalFlags::READ,
            Some(Entity::Global(id)) => self.unit.globals[id].flags |= GlobalFlags::READ,
            _ => {}
        }
    }

    fn only_assigns(&self, mut statement: ExprId) -> bool {
        while let ExprKind::Comma(first, _) = self.unit[statement].kind {
            statement = first;
        }
        let ExprKind::Assign(mut target, _) = self.unit[statement].kind else {
            return false;
        };
        loop {
            match self.unit[self.whole(target)].kind {
                ExprKind::Index(base, _) => match self.unit[base].kind {
                    ExprKind::Decay(array) => target = array,
                    _ => return false,
                },
                kind => return matches!(kind, ExprKind::Local(_) | ExprKind::Global(_)),
            }
        }
    }

    /// Notes the attribute `unused` of a structure or a typedef, which may also come from the type `base`.
    #[inline]
    pub fn note_maybe_unused_type(&mut self, ty: Type, base: Type, attributes: &Attributes) {
        if attributes.flags.contains(GlobalFlags::MAYBE_UNUSED) || self.is_maybe_unused(base) {
            self.seen.maybe_unused_types.insert(ty.unqualified());
        }
    }

    #[inline]
    fn is_maybe_unused(&self, mut ty: Type) -> bool {
        let types = &self.seen.maybe_unused_types;
        if types.is_empty() {
            return false;
        }
        while !types.contains(&ty.unqualified()) {
            let TypeKind::Array(element, _) = self.types().kind(ty) else {
                return false;
            };
            ty = element;
        }
        true
    }

    /// Starts to watch the typedef that has just been declared in a block.
    pub fn watch_typedef(&mut self, name: Symbol, attributes: &Attributes) {
        if self.warns(Warning::UnusedLocalTypedefs)
            && !attributes.flags.contains(GlobalFlags::MAYBE_UNUSED)
        {
            let binding = self.binding_of(name);
            // A repeated typedef is the same one, and so is not watched twice.
            match binding.and_then(|binding| self.unit[binding].shadows) {
                Some(earlier) if self.is_in_current_scope(&self.unit[earlier]) => {
                    self.seen.unused_typedefs.remove(&earlier);
                }
                _ => self.seen.unused_typedefs.extend(binding),
            }
        }
    }

    #[inline]
    pub fn note_typedef_use(&mut self, name: Symbol) {
        if !self.seen.unused_typedefs.is_empty()
            && let Some(binding) = self.binding_of(name)
        {
            self.seen.unused_typedefs.remove(&binding);
        }
    }

    /// Checks a binding whose scope ends.
    #[inline]
    pub fn warn_if_unused(&mut self, id: BindingId) {
        let Binding {
            name, entity, at, ..
        } = self.unit[id];
        match entity {
            Entity::Local(local)
                if !self.unit[local]
                    .flags
                    .intersects(LocalFlags::READ | LocalFlags::MAYBE_UNUSED) =>
            {
                self.report_unread_local(local, name, at);
            }
            Entity::Global(global) => self.warn_if_unused_in_block(global, at),
            Entity::Typedef(_) if self.seen.unused_typedefs.remove(&id) => {
                self.report_unused(
                    Warning::UnusedLocalTypedefs,
                    "the typedef {} is not used",
                    name,
                    at,
                );
            }
            _ => {}
        }
    }

    fn report_unread_local(&mut self, local: LocalId, name: Symbol, at: Loc) {
        let Local { flags, ty, .. } = self.unit[local];
        let is_assigned = flags.contains(LocalFlags::USED);
        let (kind, fault) = match (flags.contains(LocalFlags::PARAMETER), is_assigned) {
            (false, false) => (Warning::UnusedVariable, NOT_USED),
            (false, true) => (Warning::UnusedButSetVariable, NOT_READ),
            (true, false) => (Warning::UnusedParameter, "the parameter {} is not used"),
            (true, true) => (
                Warning::UnusedButSetParameter,
                "the parameter {} is set but never read",
            ),
        };
        if !self.is_maybe_unused(ty) {
            self.report_unused(kind, fault, name, at);
        }
    }

    /// Checks a `static` or `extern` declaration in a block.
    fn warn_if_unused_in_block(&mut self, id: GlobalId, at: Loc) {
        let Global {
            name,
            ty,
            flags,
            linkage,
            ..
        } = self.unit[id];
        if flags.contains(GlobalFlags::MAYBE_UNUSED)
            || self.types().is_function(ty)
            || self.is_maybe_unused(ty)
        {
            return;
        }
        if !flags.contains(GlobalFlags::USED) {
            self.report_unused(Warning::UnusedVariable, NOT_USED, name, at);
        } else if linkage == Linkage::None && !flags.contains(GlobalFlags::READ) {
            self.report_unused(Warning::UnusedButSetVariable, NOT_READ, name, at);
        }
    }

    /// Checks a name with internal linkage, or a nested function, when all its uses are known.
    pub fn warn_if_unused_global(&mut self, id: GlobalId) {
        let global = &self.unit[id];
        let Global {
            name,
            ty,
            at,
            flags,
            definition,
            ..
        } = *global;
        if flags.intersects(GlobalFlags::USED | GlobalFlags::MAYBE_UNUSED) || global.is_root() {
            return;
        }
        if self.unit.is_nested(id) {
            if !flags.contains(GlobalFlags::INLINE) {
                let fault = "the nested function {} is not used";
                self.report_unused(Warning::UnusedFunction, fault, name, at);
            }
        } else if self.types().is_function(ty) {
            if definition == Definition::None {
                self.report_unused(
                    Warning::UnusedFunction,
                    "the 'static' function {} is never defined",
                    name,
                    at,
                );
            } else if !flags.contains(GlobalFlags::INLINE) {
                self.report_unused(
                    Warning::UnusedFunction,
                    "the 'static' function {} is not used",
                    name,
                    at,
                );
            }
        } else if ty.is_volatile() || self.is_maybe_unused(ty) {
            // Something outside the program may use it.
        } else if !ty.is_const() {
            self.report_unused(Warning::UnusedVariable, NOT_USED, name, at);
        } else if self.wants_unused_constant(at) {
            self.report_unused(
                Warning::UnusedConstVariable,
                "the constant {} is not used",
                name,
                at,
            );
        }
    }

    /// A header offers constants that each file uses few of, so level 1 leaves them alone.
    fn wants_unused_constant(&self, at: Loc) -> bool {
        match self.warning_value(Warning::UnusedConstVariable) {
            0 => false,
            1 => self.pp.sources.is_in_main_file(at),
            _ => true,
        }
    }

    /// After an error, a use may have been skipped.
    fn report_unused(&mut self, kind: Warning, fault: &str, name: Symbol, at: Loc) {
        if self.warns(kind) && !self.has_hard_errors {
            self.warn(kind, at, fault.replace("{}", &self.quote(name)));
        }
    }

    /// `int x = x;` is a way to silence `-Wuninitialized`, unless `-Winit-self` is given too.
    #[inline]
    pub fn warn_of_self_initialization(&mut self, local: LocalId, value: ExprId) {
        if self.warns(Warning::InitSelf)
            && matches!(self.unit[value].kind, ExprKind::Local(source) if source == local)
            && let Some(name) = self.unit[local].name
        {
            let message = format!("{} is initialized with itself", self.quote(name));
            self.warn(Warning::Uninitialized, self.unit[local].at, message);
        }
    }
}

const NOT_USED: &str = "the variable {} is not used";
const NOT_READ: &str = "the variable {} is set but never read";
