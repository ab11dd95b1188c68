//! Recording where indirect calls lead. An address means nothing to the next compilation, so the callee gives its name.
//!
//! ```text
//!     caller:  pending.counters = those of this call        callee:  if pending.callee != 0
//!              pending.callee = p                                        libgcov(its identity, its address)
//!              (*p)()
//! ```
//!
//! `pending` is a thread-local variable of libgcov, which counts the identity if the two addresses agree, and clears it.

use crate::coverage::CounterUpdate;
use crate::symbols;
use limpide_ir::{
    Access, Address, Data, Definition, Function, GlobalId, Hint, Inst, InstId, Intrinsic,
    IntrinsicCall, Linkage, Module, Operand, Test, Type, Var,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Every target that has libgcov has addresses of this type.
const POINTER: Type = Type::I64;
const CALLEE_OFFSET: i32 = 0;
const COUNTERS_OFFSET: i32 = 8;

pub struct CalleeProfiler {
    pub counters: GlobalId,
    pending: GlobalId,
    record: GlobalId,
    /// The functions that a pointer may lead to.
    addressed: FxHashSet<GlobalId>,
    /// Those that the loader may run before there are thread-local variables.
    early: FxHashSet<GlobalId>,
}

impl CalleeProfiler {
    pub fn new(module: &mut Module, update: CounterUpdate) -> CalleeProfiler {
        let record = match update {
            CounterUpdate::Plain => "__gcov_indirect_call_profiler_v4",
            CounterUpdate::Atomic => "__gcov_indirect_call_profiler_v4_atomic",
        };
        CalleeProfiler {
            addressed: addressed_globals(module),
            early: run_by_loader(module),
            counters: symbols::variable(module, Data::default()),
            pending: symbols::thread_local(module, "__gcov_indirect_call"),
            record: symbols::function(module, record),
        }
    }

    /// Adds the caller's part. The call's counters start at `offset`.
    pub fn announce(&self, func: &mut Function, id: InstId, offset: usize) {
        if self.early.contains(&func.global) {
            return;
        }
        let Inst::Call(call) = &func[id] else {
            unreachable!("only calls are announced");
        };
        let callee = call.callee;
        let counters = Operand::Global(self.counters, offset as i32);
        let pending = func.new_temp(POINTER);
        func.insert_before(id, self.find_pending(pending));
        for (offset, value) in [(COUNTERS_OFFSET, counters), (CALLEE_OFFSET, callee)] {
            let store = Inst::Store {
                address: member(pending, offset),
                value,
                access: Access::plain(POINTER),
            };
            func.insert_before(id, store);
        }
    }

    /// Adds the callee's part, in a new entry block.
    pub fn answer(&self, func: &mut Function, identity: u32) {
        if !self.addressed.contains(&func.global) || self.early.contains(&func.global) {
            return;
        }
        let body = func.entry();
        let asking = func.new_block();
        let recording = func.new_block();
        func.layout.splice(0..0, [asking, recording]);

        let pending = func.new_temp(POINTER);
        let callee = func.new_temp(POINTER);
        let load = Inst::Load {
            dst: callee,
            address: member(pending, CALLEE_OFFSET),
            access: Access::plain(POINTER),
        };
        let branch = Inst::Branch {
            test: Test::nonzero(POINTER, callee.into()),
            then: recording,
            otherwise: body,
            hint: Hint::Unlikely,
        };
        for inst in [self.find_pending(pending), load, branch] {
            func.append(asking, inst, func.at);
        }
        let arguments = [
            Operand::Int(identity.into()),
            Operand::Global(func.global, 0),
        ];
        for inst in [
            symbols::call(self.record, &arguments, POINTER),
            Inst::Jump(body),
        ] {
            func.append(recording, inst, func.at);
        }
    }

    fn find_pending(&self, dst: Var) -> Inst {
        Inst::Intrinsic(Box::new(IntrinsicCall {
            op: Intrinsic::ThreadLocal,
            args: [Operand::Global(self.pending, 0)].into_iter().collect(),
            dst: Some(dst),
        }))
    }
}

fn member(base: Var, offset: i32) -> Address {
    Address {
        base: base.into(),
        offset,
    }
}

fn addressed_globals(module: &Module) -> FxHashSet<GlobalId> {
    let mut addressed = FxHashSet::default();
    for (id, global) in module.globals.iter_enumerated() {
        if global.linkage != Linkage::Internal {
            addressed.insert(id);
        }
        match &global.definition {
            Definition::Data(data) => addressed.extend(data.refs.iter().map(|it| it.target)),
            Definition::Alias(target) => addressed.extend([*target]),
            _ => {}
        }
    }
    for func in &module.functions {
        for inst in func.all_insts().map(|id| &func[id]) {
            // A call's first operand is its callee.
            let mut is_called = matches!(inst, Inst::Call(_));
            inst.for_each_operand(|&operand| {
                if let Operand::Global(id, _) = operand
                    && !is_called
                {
                    addressed.insert(id);
                }
                is_called = false;
            });
        }
    }
    // The address of such a function is that of another unit's, which need not exist.
    addressed.retain(|&id| module.globals[id].linkage != Linkage::InlineOnly);
    addressed
}

/// The resolvers of indirect functions, and what they call.
fn run_by_loader(module: &Module) -> FxHashSet<GlobalId> {
    let bodies: FxHashMap<_, _> = module.functions.iter().map(|it| (it.global, it)).collect();
    let mut pending = Vec::new();
    for global in &module.globals {
        if let Definition::Indirect(resolver) = global.definition {
            pending.push(resolver);
        }
    }
    let mut early = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if early.insert(id)
            && let Some(func) = bodies.get(&id)
        {
            for id in func.all_insts() {
                if let Inst::Call(call) = &func[id] {
                    pending.extend(call.direct_callee());
                }
            }
        }
    }
    early
}
