//! What libgcov needs in order to add the counters to a file when the program ends.
//!
//! A constructor hands it the unit's description, which leads to each function's, and that to its counters.

use super::GcovVersion;
use super::counters::COUNTER_BYTES;
use crate::symbols;
use limpide_ir::{
    Attributes, Builder, Data, DataRef, DataRefKind, Definition, Function, Global, GlobalId,
    GlobalKind, Initializer, Linkage, Module, Operand,
};
use limpide_source::Loc;

const POINTER_BYTES: usize = 8;
/// Before every constructor of the program's own, and after every destructor.
const PRIORITY: u16 = 100;

/// For each of these, libgcov has a wrapper that keeps counts from being written twice, or not at all.
const WRAPPED: [&str; 7] = [
    "fork", "execl", "execlp", "execle", "execv", "execvp", "execve",
];

/// For each indirect call, libgcov keeps a total, and the length and the head of a list of callees.
pub const CALL_SITE_BYTES: usize = 3 * COUNTER_BYTES;
/// Their place among libgcov's kinds of counter. That of arcs is 0.
pub const CALLEE_KIND: usize = 4;

pub struct CountedFunction {
    pub global: GlobalId,
    /// A number and two checksums.
    pub identity: [u32; 3],
    pub arcs: usize,
    pub indirect_calls: usize,
}

pub struct CountedUnit {
    /// In the order of their counters.
    pub functions: Vec<CountedFunction>,
    pub arc_counters: GlobalId,
    pub callee_counters: Option<GlobalId>,
    /// By this, libgcov knows the counts of another build.
    pub stamp: u32,
}

pub fn register(module: &mut Module, counted: &CountedUnit, version: GcovVersion, path: &[u8]) {
    let unit = symbols::variable(module, Data::default());
    let mut list = Record::default();
    let mut arc_bytes = 0;
    let mut callee_bytes = 0;
    for function in &counted.functions {
        symbols::admit_effects(module, function.global);
        let mut description = Record::default();
        description.pointer(unit, 0);
        description.words(&function.identity);
        description.counters(
            counted.arc_counters,
            arc_bytes,
            function.arcs * COUNTER_BYTES,
        );
        arc_bytes += function.arcs * COUNTER_BYTES;
        if let Some(counters) = counted.callee_counters {
            description.counters(
                counters,
                callee_bytes,
                function.indirect_calls * CALL_SITE_BYTES,
            );
            callee_bytes += function.indirect_calls * CALL_SITE_BYTES;
        }
        list.pointer(symbols::variable(module, description.finish()), 0);
    }
    module.globals[counted.arc_counters].definition = zeros(arc_bytes);
    if let Some(counters) = counted.callee_counters {
        module.globals[counters].definition = zeros(callee_bytes);
    }
    if counted.functions.is_empty() {
        return;
    }

    let mut description = Record::default();
    description.words(&[version.word()]);
    // The link to the next unit.
    description.null();
    // The second is the checksum.
    description.words(&[counted.stamp, counted.stamp]);
    description.pointer(module.globals.push(Global::string(path)), 0);
    // How each kind of counter is merged with those of earlier runs, if the unit has that kind.
    description.pointer(symbols::function(module, "__gcov_merge_add"), 0);
    for kind in 1..version.kinds_of_counter() {
        if kind == CALLEE_KIND && counted.callee_counters.is_some() {
            description.pointer(symbols::function(module, "__gcov_merge_topn"), 0);
        } else {
            description.null();
        }
    }
    description.words(&[counted.functions.len() as u32]);
    description.pointer(symbols::variable(module, list.finish()), 0);
    module.globals[unit].definition = Definition::Data(description.finish());

    wrap_calls(module);
    let constructor = initializer(module, "__gcov_init", &[Operand::Global(unit, 0)]);
    module.constructors.push(constructor);
    let destructor = initializer(module, "__gcov_exit", &[]);
    module.destructors.push(destructor);
}

fn zeros(size: usize) -> Definition {
    Definition::Data(Data {
        size: size as u64,
        ..Data::default()
    })
}

/// A new function that only calls `callee`.
fn initializer(module: &mut Module, callee: &str, arguments: &[Operand]) -> Initializer {
    let name = Some(module.names.intern(format!("{callee}.unit")));
    let callee = symbols::function(module, callee);
    let kind = GlobalKind::Function;
    let function = module.globals.push(Global {
        attributes: Attributes::UNANNOUNCED,
        ..Global::new(name, kind, Linkage::Internal, Definition::Code)
    });
    let mut code = Builder::new(Function::new(function, Loc::NONE));
    code.func.settings = module.settings;
    code.push(symbols::call(callee, arguments, module.target.pointer()));
    code.ret(&[]);
    module.functions.push(code.finish());
    Initializer {
        function,
        priority: Some(PRIORITY),
    }
}

fn wrap_calls(module: &mut Module) {
    for name in WRAPPED {
        let symbol = Some(module.names.intern(name));
        let is_wrapped = |global: &Global| global.name == symbol && !global.is_defined();
        let Some(plain) = module.globals.position(is_wrapped) else {
            continue;
        };
        let wrapper = symbols::function(module, &format!("__gcov_{name}"));
        for func in &mut module.functions {
            for block in func.layout.clone() {
                func.for_each_inst_mut(block, |inst| {
                    if let limpide_ir::Inst::Call(call) = inst
                        && call.direct_callee() == Some(plain)
                    {
                        call.callee = Operand::Global(wrapper, 0);
                    }
                });
            }
        }
    }
}

/// A C structure, member by member.
#[derive(Default)]
struct Record {
    bytes: Vec<u8>,
    refs: Vec<DataRef>,
}

impl Record {
    fn words(&mut self, words: &[u32]) {
        for word in words {
            self.bytes.extend(word.to_le_bytes());
        }
    }

    fn align(&mut self) {
        let length = self.bytes.len().next_multiple_of(POINTER_BYTES);
        self.bytes.resize(length, 0);
    }

    fn null(&mut self) {
        self.align();
        self.bytes.extend([0; POINTER_BYTES]);
    }

    fn pointer(&mut self, target: GlobalId, offset: usize) {
        self.null();
        self.refs.push(DataRef {
            offset: (self.bytes.len() - POINTER_BYTES) as u64,
            target,
            addend: offset as i64,
            kind: DataRefKind::Pointer,
        });
    }

    /// The number of some counters, and their address.
    fn counters(&mut self, array: GlobalId, offset: usize, bytes: usize) {
        self.align();
        self.words(&[(bytes / COUNTER_BYTES) as u32]);
        self.pointer(array, offset);
    }

    fn finish(self) -> Data {
        Data {
            size: self.bytes.len() as u64,
            bytes: self.bytes,
            refs: self.refs,
        }
    }
}
