//! Induction variable widening: an `int` that indexes an array is counted in 64 bits, so that no iteration has to
//! extend it.
//!
//! ```text
//! L1: i = phi(L0: 0, L1: j)              L0: m = sext.i32 n
//!     t1 = sext.i32 i                    L1: w = phi(L0: 0, L1: x)
//!     j = i + 1 !no_overflow       →         t1 = w
//!     if j < n goto L1                       x = w + 1 !no_overflow
//!                                            if x < m goto L1
//! ```
//!
//! That is sound if the narrow counter cannot wrap: a signed one by the language's rule, an unsigned one by its exit
//! test. The extension is pushed through whatever arithmetic cannot overflow either. A phi that only trails a counter is first
//! derived from it. Needs SSA; linear.

use super::add_preheaders;
use super::counters::{NewCounter, derive_trailing_phis};
use crate::{Context, edit};
use limpide_analysis::Definitions;
use limpide_analysis::induction::{CounterTest, ExitTest, Induction, InductionVariable};
use limpide_ir::BinaryOp::{Add, Mul, Shl, Sub};
use limpide_ir::Conversion::{self, SignExtend, Truncate, ZeroExtend};
use limpide_ir::Type::{I32, I64};
use limpide_ir::{Block, Cond, Function, Inst, InstId, Operand, Test, Var, fold};

/// How many instructions may stand between a counter and its extension.
const MAX_DEPTH: u32 = 4;

/// A counter of 32 bits, and the new one that always equals its extension.
#[derive(Clone, Copy)]
struct WidenedCounter {
    narrow: InductionVariable,
    wide: InductionVariable,
    extension: Conversion,
}

impl WidenedCounter {
    /// The wide form of the narrow counter's present or next value.
    fn wide_value(&self, value: Operand) -> Operand {
        if value == self.narrow.var.into() {
            self.wide.var.into()
        } else {
            self.wide.next.into()
        }
    }
}

struct Widener<'a> {
    func: &'a mut Function,
    definitions: &'a mut Definitions,
    induction: &'a Induction<'a>,
    /// The counter that the exit test keeps from wrapping as an unsigned number.
    bounded: Option<Var>,
    widened: Vec<WidenedCounter>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !add_preheaders(func, cx) {
        return false;
    }
    let cfg = cx.cfg(func);
    let loops = cx.loops(func);
    let mut definitions = Definitions::new(func);
    let mut changed = false;
    for id in loops.all() {
        let Some(induction) = Induction::new(func, &definitions, &cfg, &loops, id) else {
            continue;
        };
        changed |= derive_trailing_phis(func, &definitions, &induction, loops.header(id));
        if cx.pointer() != I64 || induction.counters.iter().all(|counter| counter.ty != I32) {
            continue;
        }
        let exit = ExitTest::new(func, &cfg, &loops, id);
        let test = exit
            .and_then(|exit| CounterTest::new(func, &definitions, &induction, &exit))
            .filter(|test| test.counter.ty == I32);
        let bounded = test.filter(CounterTest::prevents_unsigned_wrap);
        // Inner loops have hoisted their extensions of this loop's counters into its own blocks.
        let extensions: Vec<InstId> = loops
            .own_blocks(id)
            .flat_map(|block| func.insts(block))
            .filter(|&inst| is_extension(&func[inst]))
            .collect();

        let mut widener = Widener {
            func,
            definitions: &mut definitions,
            induction: &induction,
            bounded: bounded.map(|test| test.counter.var),
            widened: Vec::new(),
        };
        for extension in extensions {
            widener.remove_extension(extension);
        }
        if let Some(exit) = exit
            && test.is_some()
        {
            widener.widen_exit_test(exit.latch);
        }
        for counter in &induction.counters {
            let Some(widened) = widener.widened_counter(counter.var.into()) else {
                continue;
            };
            retire(widener.func, loops.header(id), &widened);
            cx.done(widener.func.loc(counter.increment), || {
                "widened the loop's counter to the size of an address".into()
            });
            changed = true;
        }
    }
    changed
}

fn is_extension(inst: &Inst) -> bool {
    matches!(
        inst,
        Inst::Convert {
            op: SignExtend | ZeroExtend,
            from: I32,
            ..
        }
    )
}

impl Widener<'_> {
    fn remove_extension(&mut self, id: InstId) {
        let Inst::Convert { dst, op, value, .. } = self.func[id] else {
            unreachable!("an extension is a conversion");
        };
        let is_narrow = value
            .as_var()
            .is_some_and(|var| self.func.type_of(var) == I32);
        if is_narrow && !self.is_invariant(value) && self.can_widen(value, op, MAX_DEPTH) {
            let value = self.widen(value, op, id);
            self.func[id] = Inst::Copy { dst, value };
        }
    }

    fn is_invariant(&self, value: Operand) -> bool {
        self.induction
            .is_invariant(self.func, self.definitions, value)
    }

    /// The counter of which a value is the present or the next one, if it has been widened.
    fn widened_counter(&self, value: Operand) -> Option<WidenedCounter> {
        let mut all = self.widened.iter().copied();
        all.find(|counter| counter.narrow.is_present_or_next(value))
    }

    /// The counter of which a value is the present or the next one, if it can be widened by `extension`.
    fn widenable_counter(
        &self,
        value: Operand,
        extension: Conversion,
    ) -> Option<InductionVariable> {
        if let Some(widened) = self.widened_counter(value) {
            return (widened.extension == extension).then_some(widened.narrow);
        }
        let mut all = self.induction.counters.iter().copied();
        let counter = all.find(|counter| counter.is_present_or_next(value))?;
        let cannot_wrap = match extension {
            SignExtend => counter.no_overflow,
            _ => self.bounded == Some(counter.var),
        };
        cannot_wrap.then_some(counter)
    }

    /// Whether the extension of a value can be pushed down to counters, of which there must be one, and invariants.
    fn can_widen(&self, value: Operand, extension: Conversion, depth: u32) -> bool {
        self.count_counters(value, extension, depth)
            .is_some_and(|count| count > 0)
    }

    /// How many counters a value is made of, if it is made only of those and of invariants, without overflow.
    fn count_counters(&self, value: Operand, extension: Conversion, depth: u32) -> Option<u32> {
        if self.widenable_counter(value, extension).is_some() {
            return Some(1);
        }
        if self.is_invariant(value) {
            return Some(0);
        }
        match *self.definitions.inst(self.func, value)? {
            Inst::Binary {
                op: Add | Sub | Mul | Shl,
                left,
                right,
                no_overflow: true,
                ..
            } if extension == SignExtend && depth > 0 => {
                let in_left = self.count_counters(left, extension, depth - 1)?;
                let in_right = self.count_counters(right, extension, depth - 1)?;
                Some(in_left + in_right)
            }
            _ => None,
        }
    }

    /// The extension of a value that [`Self::can_widen`] accepts, available before `site`.
    fn widen(&mut self, value: Operand, extension: Conversion, site: InstId) -> Operand {
        if let Some(counter) = self.widenable_counter(value, extension) {
            let widened = match self.widened_counter(value) {
                Some(widened) => widened,
                None => self.add_wide_counter(counter, extension),
            };
            return widened.wide_value(value);
        }
        if self.is_invariant(value) {
            return self.extend_in_preheader(value, extension);
        }
        let Some(&Inst::Binary {
            op, left, right, ..
        }) = self.definitions.inst(self.func, value)
        else {
            unreachable!("only arithmetic stands between a counter and its extension");
        };
        let left = self.widen(left, extension, site);
        let right = self.widen(right, extension, site);
        self.emit(site, |dst| Inst::Binary {
            dst,
            op,
            ty: I64,
            left,
            right,
            no_overflow: true,
            is_address: false,
        })
    }

    fn extend_in_preheader(&mut self, value: Operand, extension: Conversion) -> Operand {
        if let Some(constant) = fold::convert(extension, I32, I64, value) {
            return constant;
        }
        let end = self.func.terminator(self.induction.entry);
        self.emit(end, |dst| Inst::Convert {
            dst,
            op: extension,
            from: I32,
            to: I64,
            value,
        })
    }

    fn emit(&mut self, site: InstId, make: impl FnOnce(Var) -> Inst) -> Operand {
        edit::define_before(self.func, self.definitions, site, I64, make)
    }

    fn add_wide_counter(
        &mut self,
        narrow: InductionVariable,
        extension: Conversion,
    ) -> WidenedCounter {
        let counter = NewCounter {
            ty: I64,
            start: self.extend_in_preheader(narrow.start, extension),
            step: narrow.step,
            no_overflow: true,
        };
        let wide = counter.add_beside(&narrow, self.induction, self.func, self.definitions);
        self.func.vars[wide.var].name = self.func.vars[narrow.var].name;
        let widened = WidenedCounter {
            narrow,
            wide,
            extension,
        };
        self.widened.push(widened);
        widened
    }

    /// Makes an exit test that compares a widened counter with an invariant compare in 64 bits.
    fn widen_exit_test(&mut self, latch: Block) {
        let end = self.func.terminator(latch);
        let Inst::Branch {
            mut test,
            then,
            otherwise,
            hint,
        } = self.func[end]
        else {
            unreachable!("an exit test is a branch");
        };
        if self.is_invariant(test.left) {
            test = test.swapped();
        }
        let Some(counter) = self.widened_counter(test.left) else {
            return;
        };
        // Sign extension keeps both orders, and zero extension only the unsigned one.
        let is_signed = matches!(test.cond, Cond::SLt | Cond::SLe | Cond::SGt | Cond::SGe);
        if is_signed && counter.extension == ZeroExtend {
            return;
        }
        let test = Test {
            cond: test.cond,
            ty: I64,
            left: counter.wide_value(test.left),
            right: self.extend_in_preheader(test.right, counter.extension),
        };
        self.func[end] = Inst::Branch {
            test,
            then,
            otherwise,
            hint,
        };
    }
}

/// Makes what still reads a narrow counter read the low half of the wide one.
fn retire(func: &mut Function, header: Block, counter: &WidenedCounter) {
    let WidenedCounter { narrow, wide, .. } = counter;
    let truncation = |dst: Var, value: Var| Inst::Convert {
        dst,
        op: Truncate,
        from: I64,
        to: I32,
        value: value.into(),
    };
    func.move_before(narrow.phi, edit::after_phis(func, header));
    func[narrow.phi] = truncation(narrow.var, wide.var);
    func[narrow.increment] = truncation(narrow.next, wide.next);
}
