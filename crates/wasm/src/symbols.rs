//! Which functions the object defines, and the type of every function that it names.

use index_vec::{IndexVec, index_vec};
use limpide_ir::{Call, Definition, Function, GlobalId, GlobalKind, Inst, Module, Signature};

pub struct FunctionSymbols {
    /// The positions in the module of the functions to emit.
    pub bodies: Vec<usize>,
    /// Some function may use SIMD128, so that all may hold and pass vectors.
    pub has_vectors: bool,
    signatures: IndexVec<GlobalId, Option<Signature>>,
}

impl FunctionSymbols {
    pub fn new(module: &Module) -> FunctionSymbols {
        let mut signatures = index_vec![None; module.globals.len()];
        let mut bodies = Vec::new();
        for (index, func) in module.functions.iter().enumerate() {
            let params = func
                .params
                .iter()
                .map(|param| func.type_of(param.var))
                .collect();
            signatures[func.global] = Some(Signature {
                params,
                results: func.results.clone(),
            });
            if module.globals[func.global].is_defined() {
                bodies.push(index);
            }
        }
        for (id, global) in module.globals.iter_enumerated() {
            match &global.definition {
                Definition::Elsewhere(Some(signature)) => {
                    signatures[id] = Some((**signature).clone())
                }
                Definition::Alias(_) => signatures[id] = signatures[original(module, id)].clone(),
                _ => {}
            }
        }
        // A function that was declared without a prototype is taken at the word of its first call.
        for func in bodies.iter().map(|&index| &module.functions[index]) {
            for id in func.all_insts() {
                if let Inst::Call(call) = &func[id]
                    && let Some(callee) = call.direct_callee()
                    && module.globals[callee].kind == GlobalKind::Function
                {
                    signatures[callee].get_or_insert_with(|| signature_of_call(func, call));
                }
            }
        }
        let all_settings = module.functions.iter().map(|func| &func.settings);
        let has_vectors = all_settings
            .chain([&module.settings])
            .any(|settings| settings.features.has_simd128());
        FunctionSymbols {
            bodies,
            has_vectors,
            signatures,
        }
    }

    pub fn signature(&self, function: GlobalId) -> Option<&Signature> {
        self.signatures[function].as_ref()
    }
}

/// The global that an alias, or a chain of them, stands for.
pub fn original(module: &Module, mut id: GlobalId) -> GlobalId {
    for _ in &module.globals {
        let Definition::Alias(target) = module.globals[id].definition else {
            break;
        };
        id = target;
    }
    id
}

pub fn signature_of_call(func: &Function, call: &Call) -> Signature {
    Signature {
        params: call.args.iter().map(|arg| arg.ty.widened()).collect(),
        results: call.results.iter().map(|&var| func.type_of(var)).collect(),
    }
}

/// Code has no addresses, so a label's is a number of its own, and never null.
pub fn label_address(label: GlobalId) -> i64 {
    i64::from(label.raw()) + 1
}
