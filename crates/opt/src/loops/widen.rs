//! Widening counters: an `int` that indexes an array is counted in 64 bits, so that no turn has to extend it.
//!
//! That is sound if the narrow counter cannot wrap: a signed one by the language's rule, an unsigned one by its
//! closing test. The extension is pushed through whatever arithmetic cannot overflow either. Needs SSA; linear.

use super::add_preheaders;
use super::induction::{Counter, Induction};
use crate::{Context, edit};
use limpide_analysis::Definitions;
use limpide_ir::BinaryOp::{Add, Mul, Shl, Sub};
use limpide_ir::Conversion::{self, SignExtend, Truncate, ZeroExtend};
use limpide_ir::Type::{I32, I64};
use limpide_ir::{Cond, Function, Inst, InstId, Operand, Test, Var, fold};
use rustc_hash::FxHashMap;

/// How many instructions may stand between a counter and its extension.
const MAX_DEPTH: u32 = 4;

struct Widener<'a> {
    func: &'a mut Function,
    definitions: &'a mut Definitions,
    induction: &'a Induction<'a>,
    /// The counter that its closing test keeps from wrapping as an unsigned number.
    bounded: Option<Var>,
    /// The wide twin of each counter and its next value, and the extension that relates them.
    twins: FxHashMap<Var, (Conversion, Operand)>,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if cx.pointer() != I64 || !add_preheaders(func, cx) {
        return false;
    }
    let (cfg, loops) = (cx.cfg(func), cx.loops(func));
    let mut definitions = Definitions::new(func);
    let mut changed = false;
    for id in loops.all() {
        let Some(induction) = Induction::new(func, &definitions, &cfg, &loops, id) else {
            continue;
        };
        if induction.counters.iter().all(|counter| counter.ty != I32) {
            continue;
        }
        let closing = induction
            .closing_test(func, &definitions, &cfg)
            .filter(|test| test.counter.ty == I32);
        let bounded = closing.filter(|test| {
            test.cond == Cond::ULt
                && test.counter.step == 1
                && test.counter.start.as_int().is_some_and(|start| start >= 0)
        });
        // Inner loops have hoisted their extensions of this loop's counters into its own blocks.
        let own_blocks = loops
            .blocks(id)
            .iter()
            .filter(|&&block| loops.of(block) == Some(id));
        let is_extension = |&id: &InstId| {
            matches!(
                func[id],
                Inst::Convert {
                    op: SignExtend | ZeroExtend,
                    from: I32,
                    ..
                }
            )
        };
        let extensions: Vec<InstId> = own_blocks
            .flat_map(|&block| func.insts(block))
            .filter(is_extension)
            .collect();
        let (bounded, twins) = (bounded.map(|test| test.counter.var), FxHashMap::default());
        let mut widener = Widener {
            func,
            definitions: &mut definitions,
            induction: &induction,
            bounded,
            twins,
        };
        extensions
            .into_iter()
            .for_each(|id| widener.remove_extension(id));
        if let Some(test) = closing {
            widener.widen_test(widener.func.terminator(test.latch));
        }
        for counter in &induction.counters {
            if widener.retire(counter) {
                changed = true;
                cx.done(widener.func.loc(counter.increment), || {
                    "widened the loop's counter to the size of an address".into()
                });
            }
        }
    }
    changed
}

impl Widener<'_> {
    fn remove_extension(&mut self, id: InstId) {
        let Inst::Convert { dst, op, value, .. } = self.func[id] else {
            return;
        };
        if value
            .as_var()
            .is_some_and(|var| self.func.type_of(var) == I32)
            && self
                .counters_in(value, op, MAX_DEPTH)
                .is_some_and(|count| count > 0)
        {
            let value = self.widened(value, op, id);
            self.func[id] = Inst::Copy { dst, value };
        }
    }

    /// The counter of which a value is the present or the next one, if it can be widened by `op`.
    fn counter_of(&self, value: Operand, op: Conversion) -> Option<Counter> {
        let counter = *self
            .induction
            .counters
            .iter()
            .find(|it| value == it.var.into() || value == it.next.into())?;
        let is_sound = if op == SignExtend {
            counter.no_overflow
        } else {
            self.bounded == Some(counter.var)
        };
        (is_sound && self.twins.get(&counter.var).is_none_or(|twin| twin.0 == op))
            .then_some(counter)
    }

    /// How many counters a value is made of, if the extension can be pushed down to them and to invariant values.
    fn counters_in(&self, value: Operand, op: Conversion, depth: u32) -> Option<u32> {
        match self.definitions.inst(self.func, value) {
            _ if self.counter_of(value, op).is_some() => Some(1),
            _ if self
                .induction
                .is_invariant(self.func, self.definitions, value) =>
            {
                Some(0)
            }
            Some(&Inst::Binary {
                op: Add | Sub | Mul | Shl,
                left,
                right,
                no_overflow: true,
                ..
            }) if op == SignExtend => {
                let depth = depth.checked_sub(1)?;
                Some(self.counters_in(left, op, depth)? + self.counters_in(right, op, depth)?)
            }
            _ => None,
        }
    }

    /// The extension of a value that `counters_in` accepts, available before `site`.
    fn widened(&mut self, value: Operand, op: Conversion, site: InstId) -> Operand {
        if let Some(counter) = self.counter_of(value, op) {
            if !self.twins.contains_key(&counter.var) {
                self.add_twin(counter, op);
            }
            return value.as_var().map_or(value, |var| self.twins[&var].1);
        }
        match self.definitions.inst(self.func, value) {
            Some(&Inst::Binary {
                op: arithmetic,
                left,
                right,
                ..
            }) if !self
                .induction
                .is_invariant(self.func, self.definitions, value) =>
            {
                let (left, right) = (self.widened(left, op, site), self.widened(right, op, site));
                self.emit(site, |dst| Inst::Binary {
                    dst,
                    op: arithmetic,
                    ty: I64,
                    left,
                    right,
                    no_overflow: true,
                    is_address: false,
                })
            }
            _ => self.extended_early(value, op),
        }
    }

    fn extended_early(&mut self, value: Operand, op: Conversion) -> Operand {
        let end = self.func.terminator(self.induction.preheader);
        fold::convert(op, I32, I64, value).unwrap_or_else(|| {
            self.emit(end, |dst| Inst::Convert {
                dst,
                op,
                from: I32,
                to: I64,
                value,
            })
        })
    }

    fn emit(&mut self, site: InstId, make: impl FnOnce(Var) -> Inst) -> Operand {
        edit::define_before(self.func, self.definitions, site, I64, make)
    }

    fn add_twin(&mut self, counter: Counter, op: Conversion) {
        let start = self.extended_early(counter.start, op);
        let (var, next) = self.induction.add_counter(
            self.func,
            self.definitions,
            &counter,
            I64,
            start,
            Operand::Int(counter.step),
        );
        self.func.vars[var].name = self.func.vars[counter.var].name;
        if let Some(id) = self.definitions.of(next.into())
            && let Inst::Binary { no_overflow, .. } = &mut self.func[id]
        {
            *no_overflow = true;
        }
        self.twins.extend([
            (counter.var, (op, var.into())),
            (counter.next, (op, next.into())),
        ]);
    }

    fn widen_test(&mut self, id: InstId) {
        let Inst::Branch {
            test,
            then,
            otherwise,
            hint,
        } = self.func[id]
        else {
            return;
        };
        let twin = |value: Operand| self.twins.get(&value.as_var()?).copied();
        let Some((test, (op, left))) = [test, test.swapped()]
            .into_iter()
            .find_map(|test| Some((test, twin(test.left)?)))
        else {
            return;
        };
        // Sign extension keeps both orders, and zero extension only the unsigned one.
        if op == SignExtend || !matches!(test.cond, Cond::SLt | Cond::SLe | Cond::SGt | Cond::SGe) {
            let test = Test {
                cond: test.cond,
                ty: I64,
                left,
                right: self.extended_early(test.right, op),
            };
            self.func[id] = Inst::Branch {
                test,
                then,
                otherwise,
                hint,
            };
        }
    }

    /// Makes what still reads a narrow counter read its twin's low half.
    fn retire(&mut self, counter: &Counter) -> bool {
        let (Some(&(_, var)), Some(&(_, next))) =
            (self.twins.get(&counter.var), self.twins.get(&counter.next))
        else {
            return false;
        };
        let header = self
            .func
            .block_of(counter.phi)
            .expect("the phi is in the header");
        self.func
            .move_before(counter.phi, edit::after_phis(self.func, header));
        self.func[counter.phi] = Inst::Convert {
            dst: counter.var,
            op: Truncate,
            from: I64,
            to: I32,
            value: var,
        };
        self.func[counter.increment] = Inst::Convert {
            dst: counter.next,
            op: Truncate,
            from: I64,
            to: I32,
            value: next,
        };
        true
    }
}
