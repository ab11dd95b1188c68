//! The functions that have finished a group of passes, and what a caller needs to know to inline one.

use crate::call_graph::{Reference, recursive_functions};
use crate::obligations::{self, ForbiddenCallees};
use crate::prune;
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Attributes, Conversion, Function, GlobalId, Inst, Intrinsic, Linkage, Module, Operand, Var,
    VectorOp,
};
use rustc_hash::FxHashMap;

/// A function that is longer than this before optimization seldom ends up small.
const LIKELY_SMALL: usize = 200;
/// The same for one that a profile shows to be called often, and so may be larger.
const LIKELY_SMALL_IF_HOT: usize = 2000;

/// More references than any rule would call few.
const MANY: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FrameUse {
    Ordinary,
    /// It takes the address of its frame only as a number.
    MeasuresDepth,
    /// Only `always_inline` may hand this use to a caller.
    Own,
}

pub struct FinishedFunction {
    pub func: Function,
    /// Roughly its number of machine instructions.
    pub size: u32,
    /// How much of `size` computes vectors.
    pub vector_size: u32,
    pub frame_bytes: u64,
    /// The longest chain of calls that has been inlined into it.
    pub depth: u32,
    /// Why it can never be inlined.
    pub obstacle: Option<&'static str>,
    pub frame_use: FrameUse,
    pub calls_itself: bool,
    /// As it stands, it cannot be compiled.
    pub has_obligation: bool,
    /// See [`obligations::asked_parameters`].
    pub asked_parameters: Vec<bool>,
}

#[derive(Default)]
pub struct Callees {
    finished: IndexVec<GlobalId, Option<Box<FinishedFunction>>>,
    /// How often the module named each global when the group of passes began. Whatever must be emitted anyway has [`MANY`].
    references: IndexVec<GlobalId, u32>,
    /// One of the functions that called each then.
    callers: IndexVec<GlobalId, Option<GlobalId>>,
    /// Whether a function may call itself, directly or through others.
    is_recursive: IndexVec<GlobalId, bool>,
    forbidden: ForbiddenCallees,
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
                Intrinsic::EnterScope(_) | Intrinsic::Nop | Intrinsic::Member | Intrinsic::Object
            ) =>
        {
            0
        }
        // These mostly name a register, or become an operand of another instruction.
        Inst::Intrinsic(call)
            if matches!(
                call.op,
                Intrinsic::Vector(VectorOp::Part(_, 0) | VectorOp::FromScalar(_), _)
            ) =>
        {
            0
        }
        Inst::Branch { .. } | Inst::Compare { .. } | Inst::Select(_) => 2,
        Inst::Call(call) => 2 + call.args.len() as u32,
        Inst::Asm(asm) => asm.size(),
        Inst::Switch(switch) => 3 + switch.cases.len() as u32,
        Inst::CopyMemory { size, .. } | Inst::FillMemory { size, .. } => {
            (1 + size / 8).min(8) as u32
        }
        _ => 1,
    }
}

/// What the module's code and data refer to.
struct ModuleReferences {
    /// How often each global is named. Any reference but a direct call counts as [`MANY`].
    counts: IndexVec<GlobalId, u32>,
    direct_calls: Vec<Reference>,
}

fn find_references(module: &Module) -> ModuleReferences {
    let mut counts = index_vec![0; module.globals.len()];
    let mut direct_calls = Vec::new();
    prune::for_each_exposed(module, |id| counts[id] += MANY);
    for func in &module.functions {
        let caller = func.global;
        if module.globals[caller].linkage == Linkage::InlineOnly {
            counts[caller] += MANY;
        }
        for inst in func.all_insts().map(|id| &func[id]) {
            let callee = match inst {
                Inst::Call(call) => call.direct_callee(),
                _ => None,
            };
            if let Some(callee) = callee {
                direct_calls.push(Reference { caller, callee });
            }
            inst.for_each_operand(|&operand| {
                if let Operand::Global(id, _) = operand {
                    counts[id] += if callee == Some(id) { 1 } else { MANY };
                }
            });
        }
    }
    count_repeated_calls(module, &direct_calls, &mut counts);
    ModuleReferences {
        counts,
        direct_calls,
    }
}

/// A call in a function that must be inlined in several places is several calls.
fn count_repeated_calls(
    module: &Module,
    calls: &[Reference],
    counts: &mut IndexVec<GlobalId, u32>,
) {
    // What each `always_inline` function calls.
    let mut forced: FxHashMap<GlobalId, Vec<GlobalId>> = FxHashMap::default();
    for call in calls {
        if module.globals[call.caller].has(Attributes::ALWAYS_INLINE) {
            forced.entry(call.caller).or_default().push(call.callee);
        }
    }
    let mut repeated: Vec<GlobalId> = forced.keys().copied().collect();
    repeated.retain(|&id| counts[id] > 1);
    while let Some(id) = repeated.pop() {
        for callee in forced.remove(&id).unwrap_or_default() {
            counts[callee] += 1;
            repeated.push(callee);
        }
    }
}

/// Whether a small function does nothing with an address but to convert it.
fn is_only_a_number(func: &Function, address: Option<Var>) -> bool {
    let has_other_use = |id| {
        let mut is_used = false;
        func[id].for_each_use(|var| is_used |= Some(var) == address);
        is_used
            && !matches!(
                func[id],
                Inst::Convert {
                    op: Conversion::AddressToInteger,
                    ..
                }
            )
    };
    func.inst_bound() <= LIKELY_SMALL && !func.all_insts().any(has_other_use)
}

/// The room that a function's slots take, if none of them share.
pub fn frame_bytes(func: &Function) -> u64 {
    let sizes = func.slots.iter().map(|slot| slot.size);
    sizes.fold(0, u64::saturating_add)
}

impl Callees {
    /// For passes that inline nothing, and so only need a place to keep the finished functions.
    pub fn unmeasured(module: &Module) -> Callees {
        Callees {
            finished: module.globals.iter().map(|_| None).collect(),
            forbidden: ForbiddenCallees::of(module),
            ..Callees::default()
        }
    }

    pub fn for_inlining(module: &Module) -> Callees {
        let found = find_references(module);
        let mut callers = index_vec![None; module.globals.len()];
        for call in &found.direct_calls {
            callers[call.callee] = Some(call.caller);
        }
        Callees {
            references: found.counts,
            callers,
            is_recursive: recursive_functions(module.globals.len(), &found.direct_calls),
            is_measuring: true,
            ..Callees::unmeasured(module)
        }
    }

    pub fn forbidden(&self) -> &ForbiddenCallees {
        &self.forbidden
    }

    pub fn is_recursive(&self, id: GlobalId) -> bool {
        self.is_recursive[id]
    }

    pub fn publish(&mut self, mut func: Function, depth: u32, module: &Module) {
        // A copy could not be salvaged: it lacks the instructions that were removed.
        crate::debug::salvage(&mut func);
        let mut callee = if self.is_measuring {
            FinishedFunction::new(func, depth)
        } else {
            FinishedFunction::unmeasured(func, depth)
        };
        let id = callee.func.global;
        // Whoever writes a function that needs constants declares it so.
        let global = &module.globals[id];
        if self.is_measuring
            && global.has(Attributes::INLINE_HINT)
            && !global.has(Attributes::ALWAYS_INLINE)
        {
            callee.has_obligation = obligations::has_any(&callee.func, &self.forbidden);
            callee.asked_parameters = obligations::asked_parameters(&callee.func);
        }
        self.finished[id] = Some(Box::new(callee));
    }

    pub fn take(&mut self, id: GlobalId) -> Function {
        let finished = self.finished[id].take();
        finished.expect("every function has been published").func
    }

    pub fn get(&self, id: GlobalId) -> Option<&FinishedFunction> {
        self.finished[id].as_deref()
    }

    /// The number of calls that keep a function alive. It is more than the true one if something else does.
    pub fn reference_count(&self, id: GlobalId) -> u32 {
        self.references[id]
    }

    /// The same, as `caller` sees it. A call that was the only one may have come to it in one of many inlined copies.
    pub fn call_count(&self, callee: GlobalId, caller: GlobalId) -> u32 {
        match (self.references[callee], self.callers[callee]) {
            (1, Some(first)) if first != caller => self.references[first],
            (count, _) => count,
        }
    }

    /// A guess, made before the function is optimized.
    pub fn is_likely_inlined(&self, func: &Function, module: &Module) -> bool {
        let is_hot = func.profile.is_some_and(|it| it.calls >= it.hot_count);
        module.globals[func.global].has(Attributes::ALWAYS_INLINE | Attributes::INLINE_HINT)
            || (is_hot && func.inst_bound() <= LIKELY_SMALL_IF_HOT)
            || self.references[func.global] == 1
            || func.inst_bound() <= LIKELY_SMALL
    }
}

impl FinishedFunction {
    fn unmeasured(func: Function, depth: u32) -> FinishedFunction {
        FinishedFunction {
            func,
            size: 0,
            vector_size: 0,
            frame_bytes: 0,
            depth,
            obstacle: None,
            frame_use: FrameUse::Ordinary,
            calls_itself: false,
            has_obligation: false,
            asked_parameters: Vec::new(),
        }
    }

    pub fn new(func: Function, depth: u32) -> FinishedFunction {
        let mut callee = FinishedFunction::unmeasured(func, depth);
        let func = &callee.func;
        callee.frame_bytes = frame_bytes(func);
        callee.obstacle = func.calls_setjmp.then_some("it calls setjmp");
        for inst in func.all_insts().map(|id| &func[id]) {
            callee.size += size_of(inst);
            if inst
                .result()
                .is_some_and(|var| func.type_of(var).is_vector())
            {
                callee.vector_size += size_of(inst);
            }
            match inst {
                Inst::IndirectJump(_) => callee.obstacle = Some("it has a computed goto"),
                Inst::Call(call) if call.direct_callee() == Some(func.global) => {
                    callee.calls_itself = true
                }
                Inst::Intrinsic(call) => match call.op {
                    Intrinsic::VaStart => callee.obstacle = Some("it reads variadic arguments"),
                    Intrinsic::FrameAddress
                        if callee.frame_use != FrameUse::Own
                            && is_only_a_number(func, call.dst) =>
                    {
                        callee.frame_use = FrameUse::MeasuresDepth;
                    }
                    Intrinsic::Alloca { .. }
                    | Intrinsic::FrameAddress
                    | Intrinsic::ReturnAddress => callee.frame_use = FrameUse::Own,
                    _ => {}
                },
                _ => {}
            }
        }
        callee
    }
}
