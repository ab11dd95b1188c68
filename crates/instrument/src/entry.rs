//! Calls that tell a tool when a function is entered or left.
//!
//! ```text
//!     function f(n) {          function f(n) {
//!                                  t1 = builtin return_address()
//!                          →       __cyg_profile_func_enter(@f, t1)
//!         ...                      ...
//!                                  __cyg_profile_func_exit(@f, t1)
//!         return n                 return n
//! ```

use crate::symbols;
use limpide_ir::{
    Attributes, Function, Inst, InstId, Intrinsic, IntrinsicCall, Module, Operand, Type,
};
use limpide_source::Sources;

/// Parts of the names of the functions, and of the files, that get no hooks.
#[derive(Clone, Debug, Default)]
pub struct HookExclusions {
    pub functions: Vec<String>,
    pub files: Vec<String>,
}

impl HookExclusions {
    fn excludes(&self, module: &Module, func: &Function, sources: &Sources) -> bool {
        let mentions = |name: &str, parts: &[String]| parts.iter().any(|part| name.contains(part));
        let position = sources.position(func.at);
        mentions(&module.name_of(func.global), &self.functions)
            || position.is_some_and(|position| mentions(sources.name(position.file), &self.files))
    }
}

/// `-finstrument-functions`
pub fn call_hooks(module: &mut Module, exclusions: &HookExclusions, sources: &Sources) {
    let on_entry = symbols::function(module, "__cyg_profile_func_enter");
    let on_exit = symbols::function(module, "__cyg_profile_func_exit");
    let pointer = module.target.pointer();
    let mut functions = std::mem::take(&mut module.functions);
    for func in &mut functions {
        if is_exempt(module, func) || exclusions.excludes(module, func, sources) {
            continue;
        }
        symbols::admit_effects(module, func.global);
        let start = first_instruction(func);
        let arguments = [
            Operand::Global(func.global, 0),
            return_address(func, start, pointer),
        ];
        func.insert_before(start, symbols::call(on_entry, &arguments, pointer));
        for block in func.layout.clone() {
            let last = func.terminator(block);
            if let Inst::Return(_) = func[last] {
                func.insert_before(last, symbols::call(on_exit, &arguments, pointer));
            }
        }
    }
    module.functions = functions;
}

/// `-pg`. The target must have a profiler.
pub fn call_profiler(module: &mut Module) {
    let profiler = module.target.profiler().expect("the flags were checked");
    let callee = symbols::function(module, profiler.name);
    let pointer = module.target.pointer();
    let mut functions = std::mem::take(&mut module.functions);
    for func in &mut functions {
        if is_exempt(module, func) {
            continue;
        }
        func.settings.machine.profiler.is_made = true;
        // Only the back end can make a call before the prologue.
        if func.settings.machine.profiler.is_first {
            continue;
        }
        let start = first_instruction(func);
        let mut arguments = Vec::new();
        if profiler.takes_return_address {
            arguments.push(return_address(func, start, pointer));
        } else {
            func.settings.keep_frame_pointer = true;
        }
        func.insert_before(start, symbols::call(callee, &arguments, pointer));
    }
    module.functions = functions;
}

fn is_exempt(module: &Module, func: &Function) -> bool {
    module.globals[func.global].has(Attributes::UNANNOUNCED)
}

fn first_instruction(func: &Function) -> InstId {
    func.first(func.entry()).expect("a block has a terminator")
}

fn return_address(func: &mut Function, next: InstId, pointer: Type) -> Operand {
    let dst = func.new_temp(pointer);
    let read = IntrinsicCall {
        op: Intrinsic::ReturnAddress,
        args: Default::default(),
        dst: Some(dst),
    };
    func.insert_before(next, Inst::Intrinsic(Box::new(read)));
    dst.into()
}
