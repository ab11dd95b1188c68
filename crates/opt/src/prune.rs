//! Removing the functions and data that nothing refers to, by mark and sweep from what other units can see. Linear.

use crate::Notes;
use fixedbitset::FixedBitSet;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Attributes, DataRefKind, Definition, Function, GlobalId, GlobalKind, Inst, Linkage, Module,
    Operand, RemarkKind, Signature,
};

/// The globals that stay whether or not code of this unit refers to them.
fn roots(module: &Module) -> impl Iterator<Item = GlobalId> + '_ {
    // Assembly may name any symbol.
    let has_assembly = !module.assembly.is_empty();
    let kept = module.globals.iter_enumerated().filter(move |(_, global)| {
        let is_label = matches!(global.kind, GlobalKind::Label { .. });
        let is_seen =
            global.linkage != Linkage::Internal || global.has(Attributes::USED) || has_assembly;
        global.is_defined() && is_seen && !is_label
    });
    let initializers = module.constructors.iter().chain(&module.destructors);
    kept.map(|(id, _)| id)
        .chain(initializers.map(|initializer| initializer.function))
}

/// Visits what a variable's contents or an alias refer to.
fn for_each_reference(definition: &Definition, mut visit: impl FnMut(GlobalId)) {
    match definition {
        Definition::Alias(target) => visit(*target),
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
    roots(module).for_each(&mut visit);
    module
        .globals
        .iter()
        .for_each(|global| for_each_reference(&global.definition, &mut visit));
}

fn find_needed(module: &Module) -> FixedBitSet {
    let mut bodies: IndexVec<GlobalId, Option<&Function>> = index_vec![None; module.globals.len()];
    module
        .functions
        .iter()
        .for_each(|func| bodies[func.global] = Some(func));
    let mut needed = FixedBitSet::with_capacity(module.globals.len());
    let mut pending: Vec<GlobalId> = roots(module).filter(|id| !needed.put(id.index())).collect();
    while let Some(id) = pending.pop() {
        let mut need = |id: GlobalId| pending.extend((!needed.put(id.index())).then_some(id));
        for_each_reference(&module.globals[id].definition, &mut need);
        if let GlobalKind::Label { function } = module.globals[id].kind {
            need(function);
        }
        let Some(func) = bodies[id] else { continue };
        for inst in func.all_insts().map(|id| &func[id]) {
            inst.for_each_operand(|&operand| {
                if let Operand::Global(global, _) = operand {
                    need(global);
                }
            });
            if let Inst::IndirectJump(jump) = inst {
                jump.targets.iter().for_each(|target| need(target.0));
            }
        }
    }
    needed
}

/// Turns each function that has a body only for inlining into a declaration, and then prunes.
pub fn run_final(module: &mut Module, notes: &mut Notes) {
    module.functions.retain(|func| {
        let global = &mut module.globals[func.global];
        let is_emitted = global.linkage != Linkage::InlineOnly;
        if !is_emitted {
            let params = func
                .params
                .iter()
                .map(|param| func.type_of(param.var))
                .collect();
            global.definition = Definition::Elsewhere(Some(Box::new(Signature {
                params,
                results: func.results.clone(),
            })));
            global.linkage = Linkage::External;
        }
        is_emitted
    });
    run(module, notes);
}

pub fn run(module: &mut Module, notes: &mut Notes) {
    let needed = find_needed(module);
    for func in module
        .functions
        .iter()
        .filter(|func| !needed.contains(func.global.index()))
    {
        let message = || {
            format!(
                "removed '{}': nothing refers to it any more",
                module.name_of(func.global)
            )
        };
        notes.remark(func.global, RemarkKind::Done, func.at, message);
    }
    module
        .functions
        .retain(|func| needed.contains(func.global.index()));
    for (id, global) in module.globals.iter_mut_enumerated() {
        if !needed.contains(id.index()) && !matches!(global.definition, Definition::Elsewhere(_)) {
            global.definition = Definition::Removed;
        }
    }
}
