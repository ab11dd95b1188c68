//! The functions that have finished a stage, and what a caller needs to know to inline one.

use crate::prune;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Attributes, Conversion, Function, GlobalId, Inst, Intrinsic, Linkage, Module, Operand,
};
use rustc_hash::FxHashMap;

/// A function that is longer than this before optimization seldom ends up small.
const LIKELY_SMALL: usize = 200;

/// More references than any rule would call few.
const MANY: u32 = 8;

pub struct Callee {
    pub func: Function,
    /// Roughly its number of machine instructions.
    pub size: u32,
    pub frame_bytes: u64,
    /// The longest chain of calls that has been inlined into it.
    pub depth: u32,
    /// Why it can never be inlined.
    pub obstacle: Option<&'static str>,
    /// Whether it uses its frame in a way that only `always_inline` may hand to a caller.
    pub needs_own_frame: bool,
    pub recursive_calls: u32,
}

#[derive(Default)]
pub struct Callees {
    finished: IndexVec<GlobalId, Option<Box<Callee>>>,
    /// How often the module named each global when the stage began. Whatever must be emitted anyway has [`MANY`].
    references: IndexVec<GlobalId, u32>,
    is_measuring: bool,
}

/// Roughly the machine instructions that an instruction becomes.
pub fn size_of(inst: &Inst) -> u32 {
    match inst {
        Inst::Copy { .. }
        | Inst::Phi { .. }
        | Inst::Jump(_)
        | Inst::Return(_)
        | Inst::Unreachable => 0,
        Inst::Convert {
            op: Conversion::Truncate,
            ..
        } => 0,
        Inst::Convert { op, .. } if op.changes_provenance() => 0,
        Inst::Intrinsic(call)
            if matches!(
                call.op,
                Intrinsic::EnterScope(_) | Intrinsic::Member | Intrinsic::Object
            ) =>
        {
            0
        }
        Inst::Branch { .. } | Inst::Compare { .. } | Inst::Select(_) => 2,
        Inst::Call(call) => 2 + call.args.len() as u32,
        Inst::Switch(switch) => 3 + switch.cases.len() as u32,
        Inst::CopyMemory { size, .. } | Inst::FillMemory { size, .. } => {
            (1 + size / 8).min(8) as u32
        }
        _ => 1,
    }
}

fn count_references(module: &Module) -> IndexVec<GlobalId, u32> {
    let mut references = index_vec![0; module.globals.len()];
    prune::for_each_exposed(module, |id| references[id] += MANY);
    let mut forced: FxHashMap<GlobalId, Vec<GlobalId>> = FxHashMap::default();
    for func in &module.functions {
        if module.globals[func.global].linkage == Linkage::InlineOnly {
            references[func.global] += MANY;
        }
        let mut callees = module.globals[func.global]
            .has(Attributes::ALWAYS_INLINE)
            .then(|| forced.entry(func.global).or_default());
        for inst in func.all_insts().map(|id| &func[id]) {
            let callee = if let Inst::Call(call) = inst {
                call.direct_callee()
            } else {
                None
            };
            callees
                .iter_mut()
                .for_each(|callees| callees.extend(callee));
            inst.for_each_operand(|&operand| {
                if let Operand::Global(id, _) = operand {
                    references[id] += if callee == Some(id) { 1 } else { MANY };
                }
            });
        }
    }
    // A call in a function that must be inlined in several places is several calls.
    let mut repeated: Vec<GlobalId> = forced
        .keys()
        .copied()
        .filter(|&id| references[id] > 1)
        .collect();
    while let Some(id) = repeated.pop() {
        for callee in forced.remove(&id).unwrap_or_default() {
            references[callee] += 1;
            repeated.push(callee);
        }
    }
    references
}

impl Callees {
    /// A stage that inlines nothing only keeps its functions here, and measures nothing.
    pub fn new(module: &Module, is_measuring: bool) -> Callees {
        let references = if is_measuring {
            count_references(module)
        } else {
            IndexVec::new()
        };
        Callees {
            finished: module.globals.iter().map(|_| None).collect(),
            references,
            is_measuring,
        }
    }

    pub fn publish(&mut self, func: Function, depth: u32) {
        let callee = if self.is_measuring {
            Callee::new(func, depth)
        } else {
            Callee::unmeasured(func, depth)
        };
        let id = callee.func.global;
        self.finished[id] = Some(Box::new(callee));
    }

    pub fn take(&mut self, id: GlobalId) -> Option<Function> {
        self.finished[id].take().map(|callee| callee.func)
    }

    pub fn get(&self, id: GlobalId) -> Option<&Callee> {
        self.finished[id].as_deref()
    }

    /// The number of calls that keep a function alive. It is more than the true one if something else does.
    pub fn reference_count(&self, id: GlobalId) -> u32 {
        self.references[id]
    }

    /// A guess, made before the function is optimized.
    pub fn is_likely_inlined(&self, func: &Function, module: &Module) -> bool {
        module.globals[func.global].has(Attributes::ALWAYS_INLINE | Attributes::INLINE_HINT)
            || self.references[func.global] == 1
            || func.inst_bound() <= LIKELY_SMALL
    }
}

impl Callee {
    fn unmeasured(func: Function, depth: u32) -> Callee {
        Callee {
            func,
            size: 0,
            frame_bytes: 0,
            depth,
            obstacle: None,
            needs_own_frame: false,
            recursive_calls: 0,
        }
    }

    pub fn new(func: Function, depth: u32) -> Callee {
        let mut callee = Callee::unmeasured(func, depth);
        let func = &callee.func;
        callee.frame_bytes = func
            .slots
            .iter()
            .fold(0, |total, slot| total.saturating_add(slot.size));
        callee.obstacle = func.calls_setjmp.then_some("it calls setjmp");
        for inst in func.all_insts().map(|id| &func[id]) {
            callee.size += size_of(inst);
            match inst {
                Inst::IndirectJump(_) => callee.obstacle = Some("it has a computed goto"),
                Inst::Call(call) => {
                    callee.recursive_calls += u32::from(call.direct_callee() == Some(func.global))
                }
                Inst::Intrinsic(call) => match call.op {
                    Intrinsic::VaStart => callee.obstacle = Some("it reads variadic arguments"),
                    Intrinsic::Alloca { .. }
                    | Intrinsic::FrameAddress
                    | Intrinsic::ReturnAddress => {
                        callee.needs_own_frame = true;
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        callee
    }
}
