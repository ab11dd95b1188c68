//! Removes the checks that cannot fail.
//!
//! ```text
//! t1 = i & 255
//! t2 = @table + t1                   @table has 256 bytes,
//! builtin check.read.1(t2, 0)        so this goes
//! builtin check.read.8(p, 0)
//! builtin check.write.4(p, 4)        goes: the check above has covered these bytes
//! release(q)
//! builtin check.read.4(p, 0)         stays: the call may have freed p
//! ```
//!
//! A check is needless if its bytes lie inside a variable that is alive, or if it repeats one that dominates it with
//! nothing between them that may free memory. To see the second, the code is cut into *epochs*. A new one starts after
//! each instruction that may free, and wherever paths from different epochs meet. Epochs are to frees what versions are
//! to assignments in SSA form, so no free lies between two checks of one epoch of which one dominates the other.
//!
//! Takes either form, but without SSA sees only constant addresses; keeps the CFG; linear.

use crate::edit::Cursor;
use crate::{Context, scopes};
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Definitions, Loop, Loops, Range};
use limpide_ir::{
    AccessCheck, Attributes, BinaryOp, Block, Definition, Effects, Function, Inst, InstId,
    Intrinsic, Linkage, Module, Operand, PassMode, Scope, Type,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many definitions are followed from an address, or from an index.
const MAX_DEPTH: u32 = 5;
/// A check is compared with at most so many earlier ones.
const MAX_COMPARISONS: usize = 32;

/// Functions of the C library that write memory, but free none.
const NEVER_FREE: [&[u8]; 14] = [
    b"memchr", b"memcmp", b"memcpy", b"memmove", b"memset", b"strcat", b"strchr", b"strcmp",
    b"strcpy", b"strlen", b"strncmp", b"strncpy", b"strrchr", b"strstr",
];

/// The bytes from `base + start` up to `base + end`.
#[derive(Clone, Copy)]
struct Extent {
    base: Operand,
    start: i64,
    end: i64,
}

impl Extent {
    fn checked_by(inst: &Inst) -> Option<Extent> {
        let Inst::Intrinsic(call) = inst else {
            return None;
        };
        let Intrinsic::Check(check) = call.op else {
            return None;
        };
        let address = AccessCheck::address(&call.args).normalized();
        Some(Extent {
            base: address.base,
            start: address.offset.into(),
            end: i64::from(address.offset) + i64::from(check.size),
        })
    }

    /// All that it may be, if its base is `new_base` plus a number in the range.
    fn rebased(self, new_base: Operand, addend: Range) -> Option<Extent> {
        let address = limpide_ir::Address::from(new_base);
        let offset = i64::from(address.offset);
        Some(Extent {
            base: address.base,
            start: self.start.checked_add(addend.min)?.checked_add(offset)?,
            end: self.end.checked_add(addend.max)?.checked_add(offset)?,
        })
    }
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    let definitions = if func.is_ssa {
        Definitions::new(func)
    } else {
        Definitions::empty(func)
    };
    let addresses = AddressTracer {
        func,
        module: cx.module,
        definitions: &definitions,
    };
    let mut safe = Vec::new();
    scopes::for_each_inst(func, &cx.cfg(func), |id, scope| {
        let extent = Extent::checked_by(&func[id]);
        if extent.is_some_and(|extent| addresses.is_in_live_variable(extent, scope, MAX_DEPTH)) {
            safe.push(id);
        }
    });
    for &id in &safe {
        remove(func, cx, id, "it lies inside a variable that is alive");
    }
    let removed_repeats = func.is_ssa && remove_repeats(func, cx, &definitions);
    !safe.is_empty() || removed_repeats
}

fn remove(func: &mut Function, cx: &mut Context, check: InstId, reason: &str) {
    cx.done(func.loc(check), || {
        format!("removed the check of an access: {reason}")
    });
    func.remove(check);
}

struct AddressTracer<'a> {
    func: &'a Function,
    module: &'a Module,
    definitions: &'a Definitions,
}

impl AddressTracer<'_> {
    /// `scope` is the one that the function is in, if that is known.
    fn is_in_live_variable(&self, extent: Extent, scope: Option<Scope>, depth: u32) -> bool {
        if let Some(size) = self.size_of_live_variable(extent.base, scope) {
            return extent.start >= 0 && extent.end as u64 <= size;
        }
        let is_inside_from = |base, addend| {
            let wider = extent.rebased(base, addend);
            wider.is_some_and(|wider| self.is_in_live_variable(wider, scope, depth - 1))
        };
        match self.definitions.inst(self.func, extent.base) {
            _ if depth == 0 => false,
            Some(&Inst::Copy { value, .. }) => is_inside_from(value, Range::exactly(Type::I64, 0)),
            Some(&Inst::Binary {
                op: BinaryOp::Add,
                ty,
                left,
                right,
                ..
            }) => is_inside_from(left, self.range_of(right, ty, MAX_DEPTH)),
            _ => false,
        }
    }

    fn size_of_live_variable(&self, address: Operand, scope: Option<Scope>) -> Option<u64> {
        match address {
            Operand::Slot(slot, 0) => {
                let slot = &self.func.slots[slot];
                let current = scope.unwrap_or(Scope::OUTERMOST);
                let is_alive = self.func.scopes.contains(slot.scope, current);
                is_alive.then_some(slot.size)
            }
            Operand::Global(global, 0) => {
                let global = &self.module.globals[global];
                match &global.definition {
                    Definition::Data(data) if global.linkage != Linkage::Weak => Some(data.size),
                    _ => None,
                }
            }
            Operand::Var(var) if self.func.is_ssa && self.definitions.of(address).is_none() => {
                match self.func.params.iter().find(|param| param.var == var)?.pass {
                    PassMode::ByValue { size, .. } => Some(size.into()),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn range_of(&self, value: Operand, ty: Type, depth: u32) -> Range {
        let (Operand::Var(var), 1..) = (value, depth) else {
            let exact = value.as_int().map(|number| Range::exactly(ty, number));
            return exact.unwrap_or(Range::full(ty));
        };
        let ty = self.func.type_of(var);
        match self.definitions.inst(self.func, value) {
            Some(inst) => Range::of_inst(inst, ty, |operand, ty| {
                self.range_of(operand, ty, depth - 1)
            }),
            None => Range::full(ty),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Epoch(u32);

/// A check that stays.
struct PassedCheck {
    extent: Extent,
    block: Block,
}

fn remove_repeats(func: &mut Function, cx: &mut Context, definitions: &Definitions) -> bool {
    let cfg = cx.cfg(func);
    let dominators = cx.dominators(func);
    let mut epochs = Epochs::new(func, cx);
    let mut passed: FxHashMap<(Epoch, Operand), SmallVec<[PassedCheck; 2]>> = FxHashMap::default();
    let mut changed = false;
    for &block in cfg.reverse_postorder() {
        let mut epoch = epochs.on_entry(block, &cfg);
        let mut cursor = Cursor::new(func, block);
        while let Some(id) = cursor.next(func) {
            let Some(extent) = Extent::checked_by(&func[id]) else {
                if may_free(&func[id], cx) {
                    epoch = epochs.start();
                }
                continue;
            };
            let extent = without_constant_steps(extent, func, definitions);
            let earlier = passed.entry((epoch, extent.base)).or_default();
            let covers = |check: &PassedCheck| {
                check.extent.start <= extent.start
                    && extent.end <= check.extent.end
                    && dominators.dominates(check.block, block)
            };
            if earlier.iter().rev().take(MAX_COMPARISONS).any(covers) {
                let reason = "its bytes were checked before, and nothing since may have freed them";
                remove(func, cx, id, reason);
                changed = true;
            } else {
                earlier.push(PassedCheck { extent, block });
            }
        }
        epochs.on_exit[block] = Some(epoch);
    }
    changed
}

/// Counts from `p` if the base is `p + 8`, so that equal addresses look equal.
fn without_constant_steps(
    mut extent: Extent,
    func: &Function,
    definitions: &Definitions,
) -> Extent {
    for _ in 0..MAX_DEPTH {
        let Some(&Inst::Binary {
            op: BinaryOp::Add,
            ty,
            left,
            right: Operand::Int(step),
            ..
        }) = definitions.inst(func, extent.base)
        else {
            break;
        };
        match extent.rebased(left, Range::exactly(ty, step)) {
            Some(same) => extent = same,
            None => break,
        }
    }
    extent
}

fn may_free(inst: &Inst, cx: &Context) -> bool {
    if let Inst::Call(call) = inst
        && let Some(callee) = call.direct_callee()
        && let callee = &cx.module.globals[callee]
        && let Some(name) = callee.name.filter(|_| callee.has(Attributes::LIBRARY))
        && NEVER_FREE.contains(&cx.module.names.bytes(name))
    {
        return false;
    }
    cx.effects(inst).contains(Effects::FREES)
}

struct Epochs {
    count: u32,
    on_exit: IndexVec<Block, Option<Epoch>>,
    loops: std::sync::Arc<Loops>,
    may_free_in: IndexVec<Loop, bool>,
}

impl Epochs {
    fn new(func: &Function, cx: &mut Context) -> Epochs {
        let loops = cx.loops(func);
        let mut may_free_in = index_vec![false; loops.count()];
        for &block in &func.layout {
            let mut around = loops.of(block);
            if around.is_some() && func.insts(block).any(|id| may_free(&func[id], cx)) {
                while let Some(inner) = around.filter(|&inner| !may_free_in[inner]) {
                    may_free_in[inner] = true;
                    around = loops.parent(inner);
                }
            }
        }
        Epochs {
            count: 0,
            on_exit: index_vec![None; func.blocks.len()],
            loops,
            may_free_in,
        }
    }

    fn start(&mut self) -> Epoch {
        self.count += 1;
        Epoch(self.count)
    }

    /// The blocks before this one in reverse postorder have been gone through.
    fn on_entry(&mut self, block: Block, cfg: &Cfg) -> Epoch {
        // A loop that frees nothing comes back in the epoch in which it was entered.
        let harmless = self
            .loops
            .headed_by(block)
            .filter(|&it| !self.may_free_in[it]);
        let mut arriving = cfg
            .predecessors(block)
            .iter()
            .filter(|&&from| !harmless.is_some_and(|it| self.loops.contains(it, from)))
            .map(|&from| self.on_exit[from]);
        match arriving.next().flatten() {
            Some(first) if arriving.all(|other| other == Some(first)) => first,
            _ => self.start(),
        }
    }
}
