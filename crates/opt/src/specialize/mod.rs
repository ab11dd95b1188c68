//! Function specialization, or procedure cloning: a copy of a static function for the calls that pass it a constant.
//!
//! ```text
//! function sort(a, n, less)            function sort.constprop.0(a, n)
//!     ... (*less)(x, y) ...                less = @by_name
//!     sort(a, m, less)           →         ... (*less)(x, y) ...
//!                                          sort.constprop.0(a, m)
//! sort(p, 9, @by_name)                 sort.constprop.0(p, 9)
//! ```
//!
//! The later passes fold the constant into the copy. Above all, a call through a pointer becomes a direct one, which
//! can be inlined. That is why this pass runs first. [`worth`] estimates what each parameter would gain by being known,
//! and a copy is made if that is enough for the function's size. The calls in a copy are looked at in turn, so a
//! constant follows a chain of calls, and a recursive function calls its own copy.
//!
//! See Cooper, Hall and Kennedy, "A Methodology for Procedure Cloning" (1993). Takes either form; linear, with a budget
//! for the copies of one function and for all together.

mod assembly;
mod worth;

use crate::parameters::{arguments_fit, drop_arguments};
use crate::{Level, Notes, debug, prune};
use index_vec::{IndexVec, index_vec};
use limpide_ir::debug::Instance;
use limpide_ir::{
    Attributes, Call, Definition, Function, GlobalId, GlobalKind, Inst, InstId, Linkage, Module,
    Operand, RemarkKind,
};
use limpide_source::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};
use worth::Worth;

/// A longer function is not copied.
const MAX_LENGTH: usize = 800;
const MAX_COPIES: u32 = 4;
/// The copies together may always be this long, and otherwise one part in `GROWTH_SHARE` of the unit.
const SMALL_GROWTH: usize = 2000;
const GROWTH_SHARE: usize = 20;
/// How many instructions may be copied for each unit of [`Worth`], at `-O2` and at `-O3`.
const LENGTH_PER_WORTH: usize = 10;
const LENGTH_PER_WORTH_AT_O3: usize = 25;

/// A function, and for each of its parameters the constant that a copy has for it, if any.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Specialization {
    function: GlobalId,
    constants: Vec<Option<Operand>>,
}

/// A function that may be copied.
struct Original {
    /// Its place in [`Module::functions`].
    index: usize,
    parameters: Vec<Worth>,
    copy_count: u32,
}

struct Specializer<'a> {
    module: &'a mut Module,
    originals: FxHashMap<GlobalId, Original>,
    copies: FxHashMap<Specialization, GlobalId>,
    /// How many more instructions may be copied.
    budget: usize,
    /// The names of the module's globals, from the first copy on.
    taken_names: FxHashSet<Symbol>,
}

/// The direct calls of the functions that [`may_copy`] allows.
struct CallSites {
    /// For each of [`Module::functions`], those in it that pass a constant.
    with_constants: Vec<Vec<InstId>>,
    counts: IndexVec<GlobalId, u32>,
}

pub fn run(module: &mut Module, notes: &mut Notes) {
    let mut indices = index_vec![None; module.globals.len()];
    for (index, func) in module.functions.iter().enumerate() {
        indices[func.global] = may_copy(func, module).then_some(index);
    }
    // A label's address belongs to one body.
    for global in &module.globals {
        if let GlobalKind::Label { function } = global.kind {
            indices[function] = None;
        }
    }
    for diagnostic in &module.call_diagnostics {
        indices[diagnostic.function] = None;
    }
    let mut sites = find_calls(module, &indices);
    let mut originals = find_originals(module, &indices, &sites);
    if originals.is_empty() {
        return;
    }
    for function in assembly::definers_of_symbols(module) {
        originals.remove(&function);
    }
    let length: usize = module.functions.iter().map(Function::inst_bound).sum();
    let mut specializer = Specializer {
        module,
        originals,
        copies: FxHashMap::default(),
        budget: SMALL_GROWTH.max(length / GROWTH_SHARE),
        taken_names: FxHashSet::default(),
    };
    // The copies join the end of the list.
    let mut caller = 0;
    while let Some(func) = specializer.module.functions.get(caller) {
        let calls = match sites.with_constants.get_mut(caller) {
            Some(calls) => std::mem::take(calls),
            None => func.all_insts().collect(),
        };
        for id in calls {
            specializer.redirect(caller, id, notes);
        }
        caller += 1;
    }
    // An original that has lost all its calls need not go through the other passes.
    if !specializer.copies.is_empty() {
        prune::run(module, notes);
    }
}

fn is_for_speed(func: &Function, module: &Module) -> bool {
    let is_rare = Attributes::COLD | Attributes::NEVER_RUN;
    !matches!(func.settings.level, Level::Og | Level::O1 | Level::Os)
        && func.settings.interprocedural
        && !module.globals[func.global].has(is_rare | Attributes::OPAQUE)
}

fn may_copy(func: &Function, module: &Module) -> bool {
    let global = &module.globals[func.global];
    // `noclone` is lowered to `USED`.
    let stays_one = Attributes::USED | Attributes::ALWAYS_INLINE | Attributes::RETURNS_TWICE;
    global.linkage == Linkage::Internal
        && !global.has(stays_one)
        && global.allocation_size.is_none()
        && !func.variadic
        && func.inst_bound() <= MAX_LENGTH
        && is_for_speed(func, module)
}

/// Whether a value is a number, or the address of a function whose code is here.
fn is_useful_constant(value: Operand, module: &Module) -> bool {
    match value {
        Operand::Int(_) => true,
        Operand::Global(id, 0) => {
            let global = &module.globals[id];
            global.kind == GlobalKind::Function && matches!(global.definition, Definition::Code)
        }
        _ => false,
    }
}

fn find_calls(module: &Module, indices: &IndexVec<GlobalId, Option<usize>>) -> CallSites {
    let mut sites = CallSites {
        with_constants: vec![Vec::new(); module.functions.len()],
        counts: index_vec![0; module.globals.len()],
    };
    for (func, with_constants) in module.functions.iter().zip(&mut sites.with_constants) {
        for &block in &func.layout {
            for id in func.insts(block) {
                if let Inst::Call(call) = &func[id]
                    && let Some(callee) = call.direct_callee()
                    && indices[callee].is_some()
                {
                    sites.counts[callee] += 1;
                    let mut values = call.args.iter().map(|arg| arg.value);
                    if values.any(|value| is_useful_constant(value, module)) {
                        with_constants.push(id);
                    }
                }
            }
        }
    }
    sites
}

/// The functions that get a constant, and that would gain by one.
fn find_originals(
    module: &Module,
    indices: &IndexVec<GlobalId, Option<usize>>,
    sites: &CallSites,
) -> FxHashMap<GlobalId, Original> {
    let mut estimator = worth::Estimator::new(module, indices);
    for (func, calls) in module.functions.iter().zip(&sites.with_constants) {
        for &id in calls {
            let callee = call_at(func, id).and_then(Call::direct_callee);
            let callee = callee.expect("only direct calls are listed");
            // The inliner takes a function to its only call, which serves as well.
            if sites.counts[callee] > 1 || module.globals[callee].has(Attributes::NEVER_INLINE) {
                estimator.estimate(callee, 0);
            }
        }
    }
    let mut originals = FxHashMap::default();
    for (function, parameters) in estimator.finish() {
        if parameters.iter().any(|&worth| worth != Worth::default()) {
            let original = Original {
                index: indices[function].expect("only such functions are estimated"),
                parameters,
                copy_count: 0,
            };
            originals.insert(function, original);
        }
    }
    originals
}

fn call_at(func: &Function, id: InstId) -> Option<&Call> {
    match &func[id] {
        Inst::Call(call) => Some(call),
        _ => None,
    }
}

impl Specializer<'_> {
    /// If the instruction is a call that deserves a copy of its callee, lets it call that.
    fn redirect(&mut self, caller: usize, id: InstId, notes: &mut Notes) {
        let func = &self.module.functions[caller];
        let Some(wanted) = self.wanted_by(func, id) else {
            return;
        };
        let caller_id = func.global;
        let at = func.loc(id);
        let copy = match self.copies.get(&wanted).copied() {
            Some(copy) => copy,
            None if self.spend(wanted.function) => self.make_copy(&wanted),
            None => {
                notes.remark(caller_id, RemarkKind::Missed, at, || {
                    let name = self.module.name_of(wanted.function);
                    format!("did not specialize '{name}': there are enough copies already")
                });
                return;
            }
        };
        notes.remark(caller_id, RemarkKind::Done, at, || {
            let name = self.module.name_of(copy);
            format!("called '{name}', a copy for the constants that this call passes")
        });
        let Inst::Call(call) = &mut self.module.functions[caller][id] else {
            unreachable!("only a call wants a copy");
        };
        call.callee = Operand::Global(copy, 0);
        let is_kept: Vec<bool> = wanted.constants.iter().map(Option::is_none).collect();
        drop_arguments(call, &is_kept);
    }

    fn wanted_by(&self, func: &Function, id: InstId) -> Option<Specialization> {
        let call = call_at(func, id)?;
        let function = call.direct_callee()?;
        let original = self.originals.get(&function)?;
        let callee = &self.module.functions[original.index];
        if !arguments_fit(call, callee) || !is_for_speed(func, self.module) {
            return None;
        }
        let mut total = 0;
        let mut constants = Vec::new();
        for (arg, worth) in call.args.iter().zip(&original.parameters) {
            let gain = match arg.value {
                _ if !is_useful_constant(arg.value, self.module) => 0,
                Operand::Int(_) => worth.as_number,
                _ => worth.as_function,
            };
            total += gain as usize;
            constants.push((gain > 0).then_some(arg.value));
        }
        let length_per_worth = match callee.settings.level {
            Level::O3 => LENGTH_PER_WORTH_AT_O3,
            _ => LENGTH_PER_WORTH,
        };
        (callee.inst_bound() <= total * length_per_worth).then_some(Specialization {
            function,
            constants,
        })
    }

    /// Pays for another copy of a function, if the budgets allow one.
    fn spend(&mut self, function: GlobalId) -> bool {
        let original = self.originals.get_mut(&function);
        let original = original.expect("only originals are copied");
        let length = self.module.functions[original.index].inst_bound();
        if original.copy_count == MAX_COPIES || length > self.budget {
            return false;
        }
        original.copy_count += 1;
        self.budget -= length;
        true
    }

    fn make_copy(&mut self, wanted: &Specialization) -> GlobalId {
        let mut global = self.module.globals[wanted.function].clone();
        global.name = Some(self.name_for_copy(wanted.function));
        let id = self.module.globals.push(global);

        let original = &mut self.module.functions[self.originals[&wanted.function].index];
        debug::salvage(original);
        let mut copy = original.clone();
        copy.global = id;
        // No pointer leads to the copy.
        if let Some(profile) = &mut copy.profile {
            profile.identity = 0;
        }
        fix_parameters(&mut copy, &wanted.constants);
        describe_copy(&mut copy, wanted.function, self.module);
        self.module.functions.push(copy);
        self.copies.insert(wanted.clone(), id);
        id
    }

    /// Such as `f.constprop.0`, which is how gcc names its copies, and what tools know to cut off.
    fn name_for_copy(&mut self, function: GlobalId) -> Symbol {
        if self.taken_names.is_empty() {
            let globals = self.module.globals.iter();
            self.taken_names = globals.filter_map(|global| global.name).collect();
        }
        let stem = self.module.name_of(function).into_owned();
        let mut number = 0;
        loop {
            let name = self
                .module
                .names
                .intern(format!("{stem}.constprop.{number}"));
            if self.taken_names.insert(name) {
                return name;
            }
            number += 1;
        }
    }
}

/// Turns parameters into variables that start as the constants. The calls that pass one on get the constant itself.
fn fix_parameters(func: &mut Function, constants: &[Option<Operand>]) {
    let mut known = index_vec![None; func.vars.len()];
    let mut assignments = Vec::new();
    for (param, &constant) in std::mem::take(&mut func.params).into_iter().zip(constants) {
        known[param.var] = constant;
        match constant {
            Some(value) => assignments.push(Inst::Copy {
                dst: param.var,
                value,
            }),
            None => func.params.push(param),
        }
    }
    for id in func.all_insts() {
        func[id].for_each_result(|&var| known[var] = None);
    }
    for block in func.layout.clone() {
        func.for_each_inst_mut(block, |inst| {
            if let Inst::Call(_) = inst {
                inst.for_each_operand_mut(|operand| {
                    *operand = operand
                        .as_var()
                        .and_then(|var| known[var])
                        .unwrap_or(*operand);
                });
            }
        });
    }
    for assignment in assignments {
        func.prepend(func.entry(), assignment, func.at);
    }
}

/// To a debugger, the copy is another body of the same source function, which must not be called.
fn describe_copy(copy: &mut Function, original: GlobalId, module: &mut Module) {
    let Some(info) = &mut module.debug else {
        return;
    };
    let index = match &copy.debug {
        Some(records) => Some(records.instances[Instance::OWN].function as usize),
        None => info.functions.iter().position(|it| it.global == original),
    };
    let Some(index) = index else {
        return;
    };
    let mut described = info.functions[index].clone();
    described.global = copy.global;
    described.has_lost_parameters = true;
    if let Some(records) = &mut copy.debug {
        records.instances[Instance::OWN].function = info.functions.len() as u32;
    }
    info.functions.push(described);
}
