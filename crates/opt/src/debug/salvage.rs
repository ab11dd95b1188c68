//! Salvaging: a binding to a value that is no longer computed gets an expression over values that are.
//!
//! ```text
//! t1 = sext i      (removed)
//! t2 = t1 << 2     (removed)
//! t3 = a + t2      (removed)
//! // p = t3                        →       // p = a + (sext i << 2)
//! ```
//!
//! In SSA form a value never changes, so an operation may as well be done when the debugger asks. A removed load, call
//! or phi cannot, and leaves its bindings unknown. The removed instructions are still in the function's table, so no
//! pass has to report them. Linear, with a budget for each binding.

use super::expression::Expression;
use super::homes;
use index_vec::{IndexVec, index_vec};
use limpide_analysis::{Cfg, Dominators};
use limpide_ir::debug::{Backlog, Binding, Home, HomePlace, LostStore, Record, Step, Value};
use limpide_ir::{
    BinaryOp, Block, Conversion, Function, Inst, InstId, Intrinsic, Operand, Slot, UnaryOp, Var,
};
use std::ops::Range;

/// How many definitions are looked at for one record.
const BUDGET: u32 = 48;

/// The bytes of a store whose offset is not known.
const ANYWHERE: Range<i64> = i32::MIN as i64..i32::MAX as i64;

/// Catches up with what passes have removed. A variable may be assigned more than once, as before an SSA repair.
pub(crate) fn salvage(func: &mut Function) {
    if func.debug.as_ref().is_some_and(|it| !it.backlog.is_empty()) {
        catch_up(func, None);
    }
}

/// Like [`salvage`], and also for definitions that have moved below their bindings. Needs SSA.
pub(crate) fn settle(func: &mut Function) {
    if func.debug.is_some() {
        let cfg = Cfg::new(func);
        settle_with(func, &cfg, &Dominators::new(&cfg));
    }
}

pub(super) fn settle_with(func: &mut Function, cfg: &Cfg, dominators: &Dominators) {
    catch_up(func, Some(Dominance { cfg, dominators }));
}

#[derive(Clone, Copy)]
struct Dominance<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
}

/// A place in the code: before the instruction that has this number in layout order.
#[derive(Clone, Copy)]
struct Point {
    block: Block,
    order: u32,
}

/// Where a variable's value comes from.
#[derive(Clone, Copy)]
enum Origin {
    Lost,
    Parameter,
    /// With its number in layout order.
    Assigned(InstId, u32),
    Removed(InstId),
    /// An index into the backlog's explanations.
    Explained(u32),
}

struct Salvager<'a> {
    func: &'a Function,
    backlog: &'a Backlog,
    dominance: Option<Dominance<'a>>,
    origins: IndexVec<Var, Origin>,
    is_slot_used: IndexVec<Slot, bool>,
    /// Of the record at hand.
    point: Point,
    budget: u32,
}

fn catch_up(func: &mut Function, dominance: Option<Dominance>) {
    let mut records = func.debug.take().expect("the function has records");
    let backlog = std::mem::take(&mut records.backlog);
    let mut salvager = Salvager::new(func, &backlog, dominance);
    let mut found_homes = Vec::new();
    // The instructions before which a record names a slot that the code no longer uses.
    let mut with_unused_slots = Vec::new();
    for &block in &func.layout {
        salvager.point.block = block;
        for id in func.insts(block) {
            if records.first_before(id).is_some() {
                records.edit(id, |record| {
                    let is_kept = salvager.update(record, &mut found_homes);
                    if salvager.names_unused_slot(record) {
                        with_unused_slots.push(id);
                    }
                    is_kept
                });
            }
            salvager.point.order += 1;
        }
    }
    with_unused_slots.dedup();
    let is_slot_used = salvager.is_slot_used;
    records.homes.append(&mut found_homes);
    func.debug = Some(records);
    homes::leave_unused_slots(func, &backlog.promotions, &is_slot_used, &with_unused_slots);
}

impl<'a> Salvager<'a> {
    fn new(func: &'a Function, backlog: &'a Backlog, dominance: Option<Dominance<'a>>) -> Self {
        let mut origins = index_vec![Origin::Lost; func.vars.len()];
        let mut is_slot_used = index_vec![false; func.slots.len()];
        // Outside SSA form, the operands of a removed instruction may have changed since.
        if func.is_ssa {
            for &id in &backlog.removed {
                func[id].for_each_result(|&var| origins[var] = Origin::Removed(id));
            }
        }
        for param in &func.params {
            origins[param.var] = Origin::Parameter;
        }
        let mut order = 0;
        for &block in &func.layout {
            for id in func.insts(block) {
                func[id].for_each_result(|&var| origins[var] = Origin::Assigned(id, order));
                order += 1;
                if !func.slots.is_empty() {
                    func[id].for_each_operand(|&operand| {
                        if let Operand::Slot(slot, _) = operand {
                            is_slot_used[slot] = true;
                        }
                    });
                }
            }
        }
        // The earliest counts: after it, the variable may have meant something else.
        for (index, inst) in backlog.explanations.iter().enumerate().rev() {
            inst.for_each_result(|&var| origins[var] = Origin::Explained(index as u32));
        }
        Salvager {
            func,
            backlog,
            dominance,
            origins,
            is_slot_used,
            point: Point {
                block: func.entry(),
                order: 0,
            },
            budget: 0,
        }
    }

    /// Tells whether the record stays. One that puts a piece in a slot becomes a home instead.
    #[inline]
    fn update(&mut self, record: &mut Record, homes: &mut Vec<Home>) -> bool {
        self.budget = BUDGET;
        match record {
            Record::Statement(_) | Record::Label(..) => true,
            Record::LostStore(store) => self.trace_to_object(store).is_some(),
            Record::Bind(binding) => {
                if binding.value.has_operand(|it| !self.is_available(it)) {
                    binding.value = self.salvaged(binding).unwrap_or(Value::Unknown);
                }
                let Value::Memory(Operand::Slot(slot, inner), offset) = binding.value else {
                    return true;
                };
                homes.push(Home {
                    piece: binding.piece,
                    place: HomePlace::Slot(slot, inner.wrapping_add(offset)),
                });
                false
            }
        }
    }

    #[inline]
    fn names_unused_slot(&self, record: &Record) -> bool {
        let mut found = false;
        if !self.is_slot_used.is_empty() {
            record.for_each_operand(|&operand| {
                found |= matches!(operand, Operand::Slot(slot, _) if !self.is_slot_used[slot]);
            });
        }
        found
    }

    /// Whether the code has computed an operand by the time it reaches the record.
    #[inline]
    fn is_available(&self, operand: Operand) -> bool {
        let Operand::Var(var) = operand else {
            return operand != Operand::Undefined;
        };
        match self.origins[var] {
            Origin::Parameter => true,
            Origin::Assigned(id, order) => self.comes_earlier(id, order),
            Origin::Lost | Origin::Removed(_) | Origin::Explained(_) => false,
        }
    }

    #[inline]
    fn comes_earlier(&self, id: InstId, order: u32) -> bool {
        let Some(Dominance { cfg, dominators }) = self.dominance else {
            return true;
        };
        let home = self.func.block_of(id).expect("it is in the code");
        let block = self.point.block;
        if home == block {
            return order < self.point.order;
        }
        cfg.is_reachable(home) && cfg.is_reachable(block) && dominators.dominates(home, block)
    }

    fn definition(&mut self, operand: Operand) -> Option<&'a Inst> {
        self.budget = self.budget.checked_sub(1)?;
        match self.origins[operand.as_var()?] {
            Origin::Lost | Origin::Parameter => None,
            Origin::Assigned(id, _) | Origin::Removed(id) => Some(&self.func[id]),
            Origin::Explained(index) => Some(&self.backlog.explanations[index as usize]),
        }
    }

    fn salvaged(&mut self, binding: &Binding) -> Option<Value> {
        let size = binding.piece.size;
        let mut expression = Expression::default();
        match binding.value {
            Value::Unknown | Value::AddressOf(..) => unreachable!("it has no operand"),
            Value::Operand(operand) => {
                let operand = self.with_same_low_bytes(operand, size)?;
                self.expand(operand, &mut expression)?;
            }
            Value::Computed(ref steps) => {
                for &step in steps {
                    match step {
                        Step::Push(operand) => self.expand(operand, &mut expression)?,
                        _ => expression.push(step),
                    }
                }
            }
            Value::Memory(address, offset) => {
                self.expand(address, &mut expression)?;
                return Some(expression.into_address(offset));
            }
        }
        Some(expression.into_value(size))
    }

    /// Follows the removed definitions that keep the low `size` bytes, even between an integer and a float.
    fn with_same_low_bytes(&mut self, mut operand: Operand, size: u32) -> Option<Operand> {
        while !self.is_available(operand) {
            let definition = self.definition(operand)?;
            operand = match *definition {
                _ if let Some(original) = copied_by(definition) => original,
                Inst::Convert {
                    op: Conversion::Bitcast | Conversion::Truncate | Conversion::ZeroExtend,
                    from,
                    value,
                    ..
                } if size <= from.bytes() => value,
                _ => break,
            };
        }
        Some(operand)
    }

    /// Adds steps that compute an operand from those that are available.
    fn expand(&mut self, operand: Operand, expression: &mut Expression) -> Option<()> {
        if self.is_available(operand) {
            expression.push(Step::Push(operand));
            return Some(());
        }
        let definition = self.definition(operand)?;
        if let Some(original) = copied_by(definition) {
            return self.expand(original, expression);
        }
        let step = step_of(definition)?;
        let mut has_operands = true;
        definition.for_each_operand(|&operand| {
            has_operands = has_operands && self.expand(operand, expression).is_some();
        });
        has_operands.then(|| expression.push(step))
    }

    /// Makes a store count from the start of its object. Gives `None` if no local can lie there.
    fn trace_to_object(&mut self, store: &mut LostStore) -> Option<()> {
        let displace = |bytes: &Range<i64>, by: Option<i64>| match by {
            Some(by) if *bytes != ANYWHERE && ANYWHERE.contains(&by) => {
                bytes.start + by..bytes.end + by
            }
            _ => ANYWHERE,
        };
        loop {
            match store.base {
                Operand::Slot(slot, offset) => {
                    store.base = Operand::Slot(slot, 0);
                    store.bytes = displace(&store.bytes, Some(offset.into()));
                    return Some(());
                }
                // It may be an argument in memory, or point to a caller's local once this function is inlined.
                Operand::Var(var) if matches!(self.origins[var], Origin::Parameter) => {
                    return Some(());
                }
                _ => {}
            }
            let definition = self.definition(store.base)?;
            match *definition {
                _ if let Some(original) = copied_by(definition) => store.base = original,
                Inst::Binary {
                    op, left, right, ..
                } => {
                    let is_swapped = matches!(right, Operand::Slot(..));
                    let addend = right.as_int().filter(|_| op == BinaryOp::Add);
                    store.base = if is_swapped { right } else { left };
                    store.bytes = displace(&store.bytes, addend);
                }
                Inst::Phi { ref inputs, .. } => {
                    // A pointer that walks through an array starts at it.
                    let is_slot = |input: &&(Block, Operand)| matches!(input.1, Operand::Slot(..));
                    store.base = inputs.iter().find(is_slot).or(inputs.first())?.1;
                    store.bytes = ANYWHERE;
                }
                Inst::Intrinsic(ref call) if matches!(call.op, Intrinsic::Alloca { .. }) => {
                    return self.is_available(store.base).then_some(());
                }
                _ => return None,
            }
        }
    }
}

/// The operand that an instruction gives back unchanged.
fn copied_by(inst: &Inst) -> Option<Operand> {
    match *inst {
        Inst::Copy { value, .. } => Some(value),
        Inst::Convert { op, value, .. } if op.changes_provenance() => Some(value),
        Inst::Intrinsic(ref call) if matches!(call.op, Intrinsic::Member | Intrinsic::Object) => {
            Some(call.args[0])
        }
        _ => None,
    }
}

/// The operation of an instruction, if a debugger can do it too.
fn step_of(inst: &Inst) -> Option<Step> {
    use BinaryOp::*;
    match *inst {
        Inst::Unary {
            op: op @ (UnaryOp::Neg | UnaryOp::Not),
            ty,
            ..
        } => Some(Step::Unary(op, ty)),
        Inst::Binary { op, ty, right, .. } => {
            let is_possible = match (op, right) {
                (Add | Sub | Mul | And | Or | Xor, _) => true,
                (Shl | UShr | SShr, Operand::Int(count)) => (0..ty.bits().into()).contains(&count),
                (SDiv, Operand::Int(divisor)) => divisor > 0,
                _ => false,
            };
            is_possible.then_some(Step::Binary(op, ty))
        }
        Inst::Convert {
            op: op @ (Conversion::SignExtend | Conversion::ZeroExtend | Conversion::Truncate),
            from,
            to,
            ..
        } => Some(Step::Convert(op, from, to)),
        Inst::Compare { test, .. } if test.ty.is_int() => Some(Step::Compare(test.cond, test.ty)),
        _ => None,
    }
}
