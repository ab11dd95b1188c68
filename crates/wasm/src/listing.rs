//! The stack code as text, read back from the object file, with the instruction that each line comes from.

use crate::{object, translate};
use limpide_ir::{InstId, Module};
use limpide_source::Diagnostic;
use wasm_encoder::{NameMap, NameSection, Section};

pub struct FunctionListing {
    /// The function's position in [`Module::functions`].
    pub function: usize,
    pub lines: Vec<ListedInstruction>,
}

pub struct ListedInstruction {
    /// WebAssembly text, indented by its nesting.
    pub text: String,
    /// There is none for the header, the frame's set-up, and the blocks and loops.
    pub origin: Option<InstId>,
}

/// The text of each function that [`crate::compile`] would emit, with the same additions to the module.
pub fn listing(module: &mut Module) -> Result<Vec<FunctionListing>, Diagnostic> {
    let (symbols, bodies) = translate(module, false, true)?;
    let object::Object {
        mut bytes,
        code_offsets,
        functions,
    } = object::write(module, &symbols, &bodies, object::Purpose::Listing)?;
    let mut names = NameSection::new();
    let mut function_names = NameMap::new();
    let mut global_names = NameMap::new();
    for (index, id) in (0..).zip(functions) {
        function_names.append(index, &module.name_of(id));
    }
    global_names.append(0, "__stack_pointer");
    names.functions(&function_names);
    names.globals(&global_names);
    names.append_to(&mut bytes);

    let mut storage = String::new();
    let lines = wasmprinter::Config::new()
        .offsets_and_lines(&bytes, &mut storage)
        .expect("the object is well formed");
    let mut listings: Vec<FunctionListing> = Vec::new();
    let mut in_function = false;
    for (offset, text) in lines {
        // The items of the module are indented once, and all that belongs to them further.
        let text = text.trim_end().strip_prefix("  ").unwrap_or_default();
        if text.starts_with("(func") {
            listings.push(FunctionListing {
                function: symbols.bodies[listings.len()],
                lines: Vec::new(),
            });
            in_function = true;
        }
        if !in_function {
            continue;
        }
        let index = listings.len() - 1;
        let origins = &bodies[index].origins;
        let origin = offset
            .and_then(|offset| (offset as usize).checked_sub(code_offsets[index]))
            .and_then(|offset| {
                origins[..origins.partition_point(|origin| origin.0 as usize <= offset)]
                    .last()?
                    .1
            });
        listings[index].lines.push(ListedInstruction {
            text: text.to_owned(),
            origin,
        });
        in_function = text != ")";
    }
    Ok(listings)
}
