//! What to call the variables and slots of a frame, for a reader who knows only the source.
//!
//! The IR also has temporaries, several versions of each variable, and the variables of whatever was inlined.

use crate::front::Record;
use limpide_ir::{Function, Inst, Module, Operand, PassMode, Slot, Var};
use limpide_source::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct SourceNames<'a> {
    module: &'a Module,
    func: &'a Function,
    /// What this function declares, and what any does.
    own: FxHashSet<&'a str>,
    all: &'a FxHashSet<&'a str>,
    homes: FxHashMap<Var, ArgumentHome>,
}

/// Where a function's first block puts what arrives in a variable.
struct ArgumentHome {
    name: Option<Symbol>,
    is_partial: bool,
}

fn home_in(func: &Function, inst: &Inst) -> Option<(Var, ArgumentHome)> {
    let whole = |name| ArgumentHome {
        name,
        is_partial: false,
    };
    match *inst {
        Inst::Copy {
            dst,
            value: Operand::Var(var),
        } => Some((var, whole(func.vars[dst].name))),
        Inst::CopyMemory {
            to: Operand::Slot(slot, 0),
            from: Operand::Var(var),
            ..
        } => Some((var, whole(func.slots[slot].name))),
        Inst::Store {
            address,
            value: Operand::Var(var),
            ..
        } => {
            let Operand::Slot(slot, _) = address.base else {
                return None;
            };
            let home = ArgumentHome {
                name: func.slots[slot].name,
                is_partial: func.slots[slot].size > func.type_of(var).bytes().into(),
            };
            Some((var, home))
        }
        _ => None,
    }
}

impl<'a> SourceNames<'a> {
    pub fn new(
        module: &'a Module,
        func: &'a Function,
        record: Option<&'a Record>,
        all: &'a FxHashSet<&'a str>,
    ) -> SourceNames<'a> {
        let mut homes = FxHashMap::default();
        for id in func.insts(func.entry()) {
            if let Some((var, home)) = home_in(func, &func[id]) {
                homes.entry(var).or_insert(home);
            }
        }
        SourceNames {
            module,
            func,
            own: record.into_iter().flat_map(Record::names).collect(),
            all,
            homes,
        }
    }

    /// None for a variable that this function's source does not declare.
    pub fn own_variable(&self, var: Var) -> Option<String> {
        self.own_name(self.func.vars[var].name)
    }

    pub fn variable(&self, var: Var) -> String {
        self.describe(self.func.vars[var].name)
    }

    pub fn slot(&self, slot: Slot) -> String {
        self.describe(self.func.slots[slot].name)
    }

    /// A parameter that lives in memory arrives in a temporary, and a structure perhaps in several.
    pub fn argument(&self, var: Var) -> String {
        if self.func.vars[var].name.is_some() {
            return self.variable(var);
        }
        let is_result =
            |it: &limpide_ir::Param| it.var == var && it.pass == PassMode::ResultPointer;
        if self.func.params.iter().any(is_result) {
            return "the result's address".into();
        }
        if let Some(home) = self.homes.get(&var)
            && let Some(name) = self.own_name(home.name)
        {
            return if home.is_partial {
                format!("part of {name}")
            } else {
                name
            };
        }
        "(unnamed)".into()
    }

    fn own_name(&self, name: Option<Symbol>) -> Option<String> {
        let name = self.module.names.text(name?);
        self.own.contains(&*name).then(|| name.into())
    }

    fn describe(&self, name: Option<Symbol>) -> String {
        let name = name.map(|name| self.module.names.text(name));
        match name.as_deref() {
            Some(name) if self.own.contains(name) => name.into(),
            // Front ends make these two for nested functions.
            Some("static_link") => "the static link".into(),
            Some("frame") if !self.all.contains("frame") => "the shared frame".into(),
            Some(name) if self.all.contains(name) => format!("{name}, of an inlined call"),
            _ => "a temporary".into(),
        }
    }
}
