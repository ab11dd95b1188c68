//! Removing the functions and data that nothing refers to.
//!
//! ```text
//! static int unused(void) { return table[0]; }
//! static int table[] = { 1 };                       →
//! int main(void) { return 0; }                            int main(void) { return 0; }
//! ```
//!
//! This is mark and sweep over the globals, from those that other units can see. Linear.

use crate::{Notes, debug};
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Attributes, DataRefKind, Definition, Function, Global, GlobalId, GlobalKind, Inst, Level,
    Linkage, Module, Operand, RemarkKind, Signature,
};
use rustc_hash::FxHashSet;

/// The globals that stay whether or not code of this unit refers to them.
fn roots(module: &Module) -> impl Iterator<Item = GlobalId> + '_ {
    // Assembly at file scope may refer to whatever it names.
    let is_separator =
        |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_';
    let words: FxHashSet<&[u8]> = module.assembly.split(is_separator).collect();
    let is_in_assembly = move |global: &Global| {
        let name = global.name.map(|name| module.names.bytes(name));
        !module.assembly.is_empty()
            && !global.has(Attributes::ALWAYS_INLINE)
            && name.is_some_and(|name| name.split(is_separator).all(|word| words.contains(word)))
    };
    let kept = module.globals.iter_enumerated().filter(move |(_, global)| {
        let is_label = matches!(global.kind, GlobalKind::Label { .. });
        let is_seen = global.linkage != Linkage::Internal
            || global.has(Attributes::USED)
            || is_in_assembly(global);
        global.is_defined() && is_seen && !is_label
    });
    let initializers = module.constructors.iter().chain(&module.destructors);
    kept.map(|(id, _)| id)
        .chain(initializers.map(|initializer| initializer.function))
}

/// Visits what a variable's contents, an alias or an indirect function refer to.
fn for_each_reference(definition: &Definition, mut visit: impl FnMut(GlobalId)) {
    match definition {
        Definition::Alias(target) | Definition::Indirect(target) => visit(*target),
        Definition::Data(data) => {
            for reference in &data.refs {
                visit(reference.target);
                if let DataRefKind::LabelDistance { from, .. } = reference.kind {
                    visit(from);
                }
            }
        }
        _ => {}
    }
}

/// Visits every global that something other than this unit's code can reach.
pub fn for_each_exposed(module: &Module, mut visit: impl FnMut(GlobalId)) {
    for id in roots(module) {
        visit(id);
    }
    for global in &module.globals {
        for_each_reference(&global.definition, &mut visit);
    }
}

fn find_needed(module: &Module) -> FixedBitSet {
    let mut bodies: IndexVec<GlobalId, Option<&Function>> = index_vec![None; module.globals.len()];
    for func in &module.functions {
        bodies[func.global] = Some(func);
    }
    let mut needed = FixedBitSet::with_capacity(module.globals.len());
    let mut worklist: Vec<GlobalId> = roots(module).collect();
    if module.settings.level == Level::Og {
        // A debugger may ask for a variable even if the code has no more use for it.
        let is_variable =
            |global: &Global| global.kind == GlobalKind::Data && global.name.is_some();
        worklist.extend(
            module
                .globals
                .indices()
                .filter(|&id| is_variable(&module.globals[id])),
        );
    }
    while let Some(id) = worklist.pop() {
        if needed.contains(id.index()) {
            continue;
        }
        needed.insert(id.index());
        let global = &module.globals[id];
        for_each_reference(&global.definition, |target| worklist.push(target));
        if let GlobalKind::Label { function } = global.kind {
            worklist.push(function);
        }
        if let Some(func) = bodies[id] {
            for_each_global_in(func, |target| worklist.push(target));
        }
    }
    needed
}

fn for_each_global_in(func: &Function, mut visit: impl FnMut(GlobalId)) {
    for inst in func.all_insts().map(|id| &func[id]) {
        inst.for_each_operand(|&operand| {
            if let Operand::Global(global, _) = operand {
                visit(global);
            }
        });
        if let Inst::IndirectJump(jump) = inst {
            for &(label, _) in &jump.targets {
                visit(label);
            }
        }
    }
}

/// Turns each function that has a body only for inlining into a declaration, and then prunes.
pub fn drop_inline_bodies(module: &mut Module, notes: &mut Notes) {
    for func in std::mem::take(&mut module.functions) {
        let global = &mut module.globals[func.global];
        if global.linkage != Linkage::InlineOnly {
            module.functions.push(func);
            continue;
        }
        let params = func.params.iter().map(|param| func.type_of(param.var));
        let signature = Signature {
            params: params.collect(),
            results: func.results.clone(),
        };
        global.definition = Definition::Elsewhere(Some(Box::new(signature)));
        global.linkage = Linkage::External;
    }
    run(module, notes);
}

pub fn run(module: &mut Module, notes: &mut Notes) {
    let needed = find_needed(module);
    for func in &module.functions {
        if !needed.contains(func.global.index()) {
            notes.remark(func.global, RemarkKind::Done, func.at, || {
                let name = module.name_of(func.global);
                format!("removed '{name}': nothing refers to it any more")
            });
        }
    }
    module
        .functions
        .retain(|func| needed.contains(func.global.index()));
    // A debugger can only be told of addresses that the linker knows.
    let has_no_address = |id: GlobalId| {
        let kind = module.globals[id].kind;
        !needed.contains(id.index())
            || matches!(kind, GlobalKind::ThreadLocal | GlobalKind::Label { .. })
    };
    for func in &mut module.functions {
        debug::salvage(func);
        debug::forget_globals(func, has_no_address);
    }
    for (id, global) in module.globals.iter_mut_enumerated() {
        if !needed.contains(id.index()) && !matches!(global.definition, Definition::Elsewhere(_)) {
            global.definition = Definition::Removed;
        }
    }
}
