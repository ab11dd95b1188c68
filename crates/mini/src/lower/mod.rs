//! From the checked tree to three-address code, with no folding: one temporary for each operator, in evaluation order.
//!
//! A failed check jumps to a block at the end of the function, so the usual path reads straight down. Printing,
//! reading and failing are calls to `mini.*` functions, which [`crate::program`] supplies.

mod checks;
mod flow;
mod places;
mod walk;

use crate::Checked;
use crate::ast::{self, FunctionId, MAIN, Scalar, Tree, VariableId};
use crate::frames::{Frames, machine_type};
use crate::program::LIBRARY_NAMES;
use crate::symbols::{Ending, Role, Symbols};
use crate::visit::Visitor;
use checks::Detour;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Arg, Attributes, Block, Builder, CallFlags, Definition, Fragment, Function, Global, GlobalId,
    GlobalKind, Inst, Linkage, Linking, Module, Operand, Output, Slot, Target, Type, ValueKind,
};
use limpide_source::{Diagnostic, Loc, Sources};
use places::Place;
use rustc_hash::FxHashMap;

pub struct Lowered {
    pub module: Module,
    /// The variables that lie in slots, for a trace to name.
    pub slot_places: Vec<SlotPlace>,
    pub warning: Option<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct SlotPlace {
    pub function: GlobalId,
    pub name: String,
    pub slot: Slot,
    pub offset: u32,
    pub ty: Type,
    /// For an array.
    pub length: Option<u32>,
}

struct Lowering<'t> {
    tree: &'t Tree,
    symbols: &'t Symbols,
    sources: &'t Sources,
    frames: Frames,
    module: Module,
    slot_places: Vec<SlotPlace>,
    /// How many globals have asked for each name.
    global_names: FxHashMap<String, u32>,
    functions: IndexVec<FunctionId, GlobalId>,
    runtime: FxHashMap<&'static str, GlobalId>,
    strings: FxHashMap<Vec<u8>, GlobalId>,
    /// Where each variable is, as its own function sees it.
    places: IndexVec<VariableId, Option<Place>>,

    // The function being lowered.
    function: FunctionId,
    builder: Builder,
    static_link: Operand,
    shared_frame: Operand,
    /// The targets of `break` and `continue`.
    loops: Vec<(Block, Block)>,
    detours: Vec<Detour>,
}

pub fn lower(checked: &Checked, sources: &Sources, target: Target, linking: Linking) -> Lowered {
    let Checked { tree, symbols } = checked;
    let taken = LIBRARY_NAMES
        .iter()
        .chain(&["main", "mini", Fragment::NAME]);
    let mut lowering = Lowering {
        tree,
        symbols,
        sources,
        frames: Frames::new(symbols, target),
        module: Module::new(target, linking, tree.names.clone()),
        slot_places: Vec::new(),
        global_names: taken.map(|&name| (name.into(), 1)).collect(),
        functions: IndexVec::new(),
        runtime: FxHashMap::default(),
        strings: FxHashMap::default(),
        places: index_vec![None; symbols.variables.len()],
        function: MAIN,
        builder: Builder::new(Function::new(GlobalId::new(0), Loc::NONE)),
        static_link: Operand::Undefined,
        shared_frame: Operand::Undefined,
        loops: Vec::new(),
        detours: Vec::new(),
    };
    for id in tree.functions.indices() {
        lowering.declare_function(id);
    }
    for id in tree.functions.indices() {
        lowering.define_function(id);
    }
    // The main program gives the static variables their places, so it is lowered first; it reads best last.
    lowering.module.functions.rotate_left(1);
    Lowered {
        module: lowering.module,
        slot_places: lowering.slot_places,
        warning: crate::check::idle_main(tree),
    }
}

impl Lowering<'_> {
    fn pointer(&self) -> Type {
        self.module.target.pointer()
    }

    /// An array stands for its address.
    fn machine_type(&self, ty: ast::Type) -> Type {
        if let ast::Type::Scalar(scalar) = ty {
            machine_type(scalar, self.module.target)
        } else {
            self.pointer()
        }
    }

    /// A global of this unit alone. The second `f` is `f$1`.
    fn add_global(
        &mut self,
        wanted: String,
        at: Loc,
        kind: GlobalKind,
        definition: Definition,
    ) -> GlobalId {
        let count = self
            .global_names
            .entry(wanted.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let name = self.module.names.intern(if *count == 1 {
            wanted
        } else {
            format!("{wanted}${}", *count - 1)
        });
        self.module.globals.push(Global {
            at,
            ..Global::new(Some(name), kind, Linkage::Internal, definition)
        })
    }

    fn declare_function(&mut self, id: FunctionId) {
        let function = &self.tree.functions[id];
        let name = self.tree.names.text(function.name);
        let name = match self.symbols.functions[id].parent {
            Some(MAIN) | None => name.into(),
            Some(parent) => format!("{}.{name}", self.module.name_of(self.functions[parent])),
        };
        let global = if id == MAIN {
            let name = if matches!(self.symbols.ending, Ending::Status) {
                "main"
            } else {
                Fragment::NAME
            };
            let name = Some(self.module.names.intern(name));
            let global = Global::new(
                name,
                GlobalKind::Function,
                Linkage::External,
                Definition::Code,
            );
            self.module.globals.push(Global {
                at: function.at,
                ..global
            })
        } else {
            let global = self.add_global(name, function.at, GlobalKind::Function, Definition::Code);
            // Kept even if every call is inlined, so that each stage can still be looked at.
            self.module.globals[global].attributes = Attributes::USED | Attributes::STACK_CHECKED;
            global
        };
        self.functions.push(global);
    }

    fn define_function(&mut self, id: FunctionId) {
        let function = &self.tree.functions[id];
        self.function = id;
        self.builder = Builder::new(Function::new(self.functions[id], function.at));
        let (results, outputs) = self.results();
        self.builder.func.results = results
            .into_iter()
            .map(|ty| self.machine_type(ty))
            .collect();
        self.prologue();

        let final_value = if let (MAIN, &Ending::Value(_, last)) = (id, &self.symbols.ending) {
            last
        } else {
            None
        };
        let statements = &function.body[..function.body.len() - final_value.iter().len()];
        self.sequence(statements);
        self.builder.at = function.end;
        if let Some(last) = final_value {
            let value = self.visit_expr(last);
            self.builder.ret(&[value]);
        } else if self.builder.current().is_some() {
            self.return_nothing();
        }
        self.emit_detours();

        let mut func = std::mem::replace(
            &mut self.builder,
            Builder::new(Function::new(GlobalId::new(0), Loc::NONE)),
        )
        .finish();
        if let Some(outputs) = outputs {
            self.module.fragment = Some(self.fragment(&mut func, outputs));
        }
        self.module.functions.push(func);
    }

    /// What the current function returns, and if it is a fragment, how that is printed.
    fn results(&self) -> (Vec<ast::Type>, Option<Vec<Output>>) {
        let named: Vec<_> = match &self.symbols.ending {
            Ending::Value(ty, _) if self.function == MAIN => vec![(None, *ty)],
            Ending::Outputs(variables) if self.function == MAIN => variables
                .iter()
                .map(|&id| self.symbols.variables[id].declaration)
                .map(|it| (Some(it.name), it.ty))
                .collect(),
            _ => {
                return (
                    Vec::from_iter(
                        Some(self.tree.functions[self.function].result)
                            .filter(|&ty| ty != ast::Type::Void),
                    ),
                    None,
                );
            }
        };
        let kind = |ty| match ty {
            ast::Type::Scalar(Scalar::Bool) => ValueKind::Bool,
            ast::Type::Scalar(Scalar::String) => ValueKind::String,
            _ => ValueKind::Number,
        };
        (
            named.iter().map(|it| it.1).collect(),
            Some(
                named
                    .iter()
                    .map(|&(name, ty)| Output {
                        name,
                        kind: kind(ty),
                    })
                    .collect(),
            ),
        )
    }

    /// Only an `int` is an input. Another name that may be read before it is assigned starts at zero.
    fn fragment(&self, func: &mut Function, outputs: Vec<Output>) -> Fragment {
        let mut fragment = Fragment::new(func, outputs);
        for (facts, place) in self.symbols.variables.iter().zip(&self.places) {
            if let (MAIN, &Some(Place::Variable(dst))) = (facts.owner, place)
                && facts.declaration.ty != ast::Type::INT
                && let Some(index) = func.params.iter().position(|param| param.var == dst)
            {
                func.params.remove(index);
                fragment.inputs.remove(index);
                func.prepend(
                    func.entry(),
                    Inst::Copy {
                        dst,
                        value: Operand::from_bits(func.type_of(dst), 0),
                    },
                    func.at,
                );
            }
        }
        // An instruction has the position of its operator, and a diagnostic should point at the name.
        let undeclared = self
            .symbols
            .variables
            .iter()
            .filter(|facts| facts.role == Role::Input);
        let mentions: FxHashMap<_, _> = undeclared
            .map(|it| (it.declaration.name, it.declaration.at))
            .collect();
        for input in &mut fragment.inputs {
            input.at = *mentions.get(&input.name).unwrap_or(&input.at);
        }
        fragment
    }

    /// The end of a body, or a bare `return`.
    fn return_nothing(&mut self) {
        let values: Vec<_> = match &self.symbols.ending {
            Ending::Outputs(variables) if self.function == MAIN => {
                variables.iter().map(|&id| self.read_variable(id)).collect()
            }
            _ => self
                .builder
                .func
                .results
                .iter()
                .map(|&ty| Operand::from_bits(ty, 0))
                .collect(),
        };
        self.builder.ret(&values);
    }

    fn string(&mut self, text: &[u8]) -> Operand {
        let global = self
            .strings
            .entry(text.into())
            .or_insert_with(|| self.module.globals.push(Global::string(text)));
        Operand::Global(*global, 0)
    }

    fn call_runtime(&mut self, name: &'static str, args: &[Arg], result: Option<Type>) -> Operand {
        let global = *self
            .runtime
            .entry(name)
            .or_insert_with(|| crate::program::support(&mut self.module, name));
        self.builder
            .call(Operand::Global(global, 0), args, result, CallFlags::empty())
    }
}
