//! Reading a module back from its own text, after another program has edited that.

use super::{GlobalKey, TacOptions, TacParser, decode, semantic};
use crate::text::lex;
use crate::{Definition, Global, GlobalKind, Linkage, Module};
use limpide_source::{Diagnostic, Loc};

/// Each global keeps its id, so that what the text does not say of a module still holds: which functions come from
/// system headers, which calls are errors, and what a fragment's outputs are.
pub fn parse_again(
    original: &Module,
    source: &[u8],
    start: Loc,
) -> Result<Module, Vec<Diagnostic>> {
    let source = decode(source);
    let tokens = lex::tokens(&source, start).map_err(|error| vec![error])?;
    let options = TacOptions {
        live_out: original.output_names(),
        settings: original.settings,
        as_written: false,
    };
    let mut module = without_definitions(original);
    let mut parser = TacParser::new(tokens, &mut module, &options);
    parser.declared.clear();
    for (id, global) in original.globals.iter_enumerated() {
        if global.name.is_none() {
            parser.globals.insert(GlobalKey::Number(id.raw()), id);
        }
    }
    parser.run()?;
    restore(&mut module, original).map_err(|message| vec![*semantic(start, message)])?;
    Ok(module)
}

fn without_definitions(original: &Module) -> Module {
    let mut module = original.clone();
    module.functions.clear();
    module.constructors.clear();
    module.destructors.clear();
    module.assembly.clear();
    module.fragment = None;
    module.debug = None;
    for global in &mut module.globals {
        // What has no name is either declared again by its number, or a string that the text spells out.
        if global.name.is_some() {
            let elsewhere = Definition::Elsewhere(None);
            *global = Global::new(
                global.name,
                GlobalKind::Function,
                Linkage::External,
                elsewhere,
            );
        }
    }
    module
}

fn restore(module: &mut Module, original: &Module) -> Result<(), String> {
    for (global, old) in module.globals.iter_mut().zip(&original.globals) {
        global.at = old.at;
    }
    for old in &original.functions {
        let is_needed = original.globals[old.global].linkage == Linkage::External;
        if is_needed && !module.globals[old.global].is_defined() {
            let name = original.name_of(old.global);
            return Err(format!("the code of '{name}' is missing"));
        }
    }
    for func in &mut module.functions {
        func.at = module.globals[func.global].at;
    }
    module.textbook_arrays.clone_from(&original.textbook_arrays);
    let (Some(fragment), Some(old)) = (&mut module.fragment, &original.fragment) else {
        return Ok(());
    };
    if fragment.outputs.len() != old.outputs.len() {
        return Err("the fragment no longer returns as many values".into());
    }
    fragment.outputs.clone_from(&old.outputs);
    let func = module
        .functions
        .last_mut()
        .expect("a fragment is read last");
    for input in &old.inputs {
        // The user may still give a value to an input that is no longer read.
        func.new_var(crate::Type::I32, Some(input.name));
    }
    Ok(())
}
