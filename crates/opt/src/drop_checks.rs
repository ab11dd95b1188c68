//! Dropping the checks of `_FORTIFY_SOURCE` that cannot fail, because the room is unknown.
//!
//! ```text
//! __memcpy_chk(d, s, n, -1)     →     memcpy(d, s, n)
//! ```
//!
//! It is a module pass because it may have to declare the plain function. Takes either form; linear.

use crate::Notes;
use crate::rewrite::unchecked_name;
use limpide_ir::{
    Attributes, Call, Definition, Global, GlobalId, GlobalKind, Inst, InstId, Linkage, Module,
    Operand, RemarkKind, Signature,
};
use rustc_hash::FxHashMap;

pub fn run(module: &mut Module, notes: &mut Notes) {
    if module
        .globals
        .iter()
        .all(|global| plain_name(global, module).is_none())
    {
        return;
    }
    // For each checking variant met so far, the function to call instead.
    let mut replacements: FxHashMap<GlobalId, Option<GlobalId>> = FxHashMap::default();
    let mut functions = std::mem::take(&mut module.functions);
    for func in functions.iter_mut().filter(|func| func.settings.builtins) {
        let code: Vec<InstId> = func.all_insts().collect();
        for id in code {
            let Inst::Call(call) = &mut func[id] else {
                continue;
            };
            let Some(checking) = needless_check(call, module) else {
                continue;
            };
            let replacement = replacements
                .entry(checking)
                .or_insert_with(|| declare_plain(module, checking, call));
            if let Some(plain) = *replacement {
                call.callee = Operand::Global(plain, 0);
                call.args.pop();
                notes.remark(func.global, RemarkKind::Done, func.loc(id), || {
                    "dropped a check: the size of the destination is unknown".into()
                });
            }
        }
    }
    module.functions = functions;
}

/// `memcpy` for the C library's `__memcpy_chk`, and so on.
fn plain_name<'a>(global: &Global, module: &'a Module) -> Option<&'a [u8]> {
    if !global.has(Attributes::LIBRARY) {
        return None;
    }
    unchecked_name(module.names.bytes(global.name?))
}

/// The callee, if it is a checking variant whose last argument says that the room is unknown.
fn needless_check(call: &Call, module: &Module) -> Option<GlobalId> {
    let callee = call.direct_callee()?;
    let plain_count = match plain_name(&module.globals[callee], module)? {
        b"strcpy" | b"stpcpy" | b"strcat" => 2,
        b"memcpy" | b"mempcpy" | b"memmove" | b"memset" | b"strncpy" | b"stpncpy" | b"strncat" => 3,
        _ => return None,
    };
    match call.args.get(plain_count..)? {
        [room] if room.value == Operand::Int(-1) => Some(callee),
        _ => None,
    }
}

/// Finds or adds the library's plain function, unless the unit gives its name to something else.
fn declare_plain(module: &mut Module, checking: GlobalId, call: &Call) -> Option<GlobalId> {
    let text = plain_name(&module.globals[checking], module)?.to_vec();
    let name = Some(module.names.intern(text));
    if let Some(id) = module.globals.position(|global| global.name == name) {
        let global = &module.globals[id];
        let is_library = global.has(Attributes::LIBRARY)
            && matches!(global.definition, Definition::Elsewhere(_));
        return is_library.then_some(id);
    }
    let plain_args = &call.args[..call.args.len() - 1];
    let signature = Signature {
        params: plain_args.iter().map(|arg| arg.ty).collect(),
        results: std::iter::once(module.target.pointer()).collect(),
    };
    let definition = Definition::Elsewhere(Some(Box::new(signature)));
    let mut global = Global::new(name, GlobalKind::Function, Linkage::External, definition);
    global.attributes = module.globals[checking].attributes;
    Some(module.globals.push(global))
}
