//! The analysis on loops of one block, which each test writes an instruction at a time.

use super::*;
use crate::Dominators;
use limpide_ir::BinaryOp::{Add, Mul, Shl, Sub};
use limpide_ir::Operand::Int;
use limpide_ir::Type::{I32, I64};
use limpide_ir::{Cond, Conversion, GlobalId, Hint, Test};
use limpide_source::Loc;

#[derive(Clone, Copy, PartialEq)]
enum Overflow {
    Wraps,
    Undefined,
}
use Overflow::{Undefined, Wraps};

/// An entry block, and a loop with the counter `i`, whose next value is `next`.
struct Example {
    func: Function,
    body: Block,
    i: Operand,
    next: Operand,
}

struct Facts<'a> {
    counters: &'a [InductionVariable],
    forms: &'a AffineForms<'a>,
    counter_test: Option<CounterTest>,
    affine_test: Option<AffineTest>,
}

impl Example {
    fn new(ty: Type, start: i64, step: i64, overflow: Overflow) -> Example {
        let mut func = Function::new(GlobalId::new(0), Loc::NONE);
        let entry = func.new_block();
        let body = func.new_block();
        func.layout = vec![entry, body];
        func.append(entry, Inst::Jump(body), Loc::NONE);
        let i = func.new_temp(ty);
        let inputs = vec![(entry, Int(start))];
        func.append(body, Inst::Phi { dst: i, inputs }, Loc::NONE);
        let mut example = Example {
            func,
            body,
            i: i.into(),
            next: Operand::Undefined,
        };
        example.next = example.binary(Add, example.i, Int(step), overflow);
        example
    }

    fn invariant(&mut self, ty: Type) -> Operand {
        self.func.new_temp(ty).into()
    }

    fn compute(&mut self, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        let dst = self.func.new_temp(ty);
        self.func.append(self.body, make(dst), Loc::NONE);
        dst.into()
    }

    fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand, on: Overflow) -> Operand {
        let ty = self.func.type_of(left.as_var().unwrap());
        self.compute(ty, |dst| Inst::Binary {
            dst,
            op,
            ty,
            left,
            right,
            no_overflow: on == Undefined,
            is_address: false,
        })
    }

    fn address(&mut self, base: Operand, offset: Operand) -> Operand {
        self.compute(I64, |dst| Inst::address(dst, Add, I64, base, offset))
    }

    fn sign_extend(&mut self, value: Operand) -> Operand {
        self.compute(I64, |dst| Inst::Convert {
            dst,
            op: Conversion::SignExtend,
            from: I32,
            to: I64,
            value,
        })
    }

    /// Closes the loop with `if left cond right goto body`, and analyses it.
    fn repeat_while(mut self, left: Operand, cond: Cond, right: Operand, check: impl Fn(Facts)) {
        let func = &mut self.func;
        let phi = func.first(self.body).unwrap();
        if let Inst::Phi { inputs, .. } = &mut func[phi] {
            inputs.push((self.body, self.next));
        }
        let done = func.new_block();
        func.layout.push(done);
        func.append(done, Inst::Return(Default::default()), Loc::NONE);
        let branch = Inst::Branch {
            test: Test {
                cond,
                ty: func.type_of(self.i.as_var().unwrap()),
                left,
                right,
            },
            then: self.body,
            otherwise: done,
            hint: Hint::None,
        };
        func.append(self.body, branch, Loc::NONE);

        let cfg = Cfg::new(func);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let id = loops.headed_by(self.body).unwrap();
        let definitions = Definitions::new(func);
        let induction = Induction::new(func, &definitions, &cfg, &loops, id).unwrap();
        let mut forms = AffineForms::new(func, &definitions, &induction);
        for inst in func.insts(self.body) {
            forms.derive(&func[inst]);
        }
        let exit = ExitTest::new(func, &cfg, &loops, id).unwrap();
        check(Facts {
            counters: &induction.counters,
            forms: &forms,
            counter_test: CounterTest::new(func, &definitions, &induction, &exit),
            affine_test: AffineTest::new(&forms, &exit),
        });
    }

    /// The same with a test that does not matter.
    fn analyse(self, check: impl Fn(Facts)) {
        let next = self.next;
        self.repeat_while(next, Cond::Ne, Int(100), check);
    }
}

#[test]
fn the_increments_of_a_counter_add_up() {
    let mut example = Example::new(I32, 5, 1, Undefined);
    example.next = example.binary(Add, example.next, Int(2), Wraps);
    example.analyse(|facts| {
        let counter = facts.counters[0];
        assert_eq!(counter.start, Int(5));
        assert_eq!(counter.step, 3);
        assert!(!counter.no_overflow);
    });
}

#[test]
fn a_phi_that_is_multiplied_is_no_counter() {
    let mut example = Example::new(I32, 1, 1, Wraps);
    example.next = example.binary(Mul, example.next, Int(2), Wraps);
    example.analyse(|facts| {
        assert!(facts.counters.is_empty());
        assert!(facts.affine_test.is_none());
    });
}

#[test]
fn the_trip_count_is_that_of_running_the_loop() {
    let cases = [
        (0, 1, Cond::SLt, 10, Some(10)),
        (0, 3, Cond::SLe, 9, Some(4)),
        (7, -1, Cond::SGt, 0, Some(7)),
        (20, 1, Cond::SLt, 10, Some(1)),
        (i32::MAX.into(), 1, Cond::Ne, -0x7fff_ffff, Some(2)),
        (0, 1, Cond::SLt, 17, None),
    ];
    for (start, step, cond, bound, expected) in cases {
        let example = Example::new(I32, start, step, Wraps);
        let next = example.next;
        example.repeat_while(next, cond, Int(bound), |facts| {
            assert_eq!(facts.counter_test.unwrap().trip_count(16), expected);
        });
    }
}

#[test]
fn a_test_of_the_present_value_allows_one_more_iteration() {
    let example = Example::new(I32, 0, 1, Wraps);
    let i = example.i;
    example.repeat_while(Int(4), Cond::Ne, i, |facts| {
        assert_eq!(facts.counter_test.unwrap().trip_count(16), Some(5));
    });
}

#[test]
fn a_counter_that_may_wrap_past_its_bound_is_not_known_to_stop() {
    let cases = [
        (1, Cond::ULt, Wraps, true),
        (1, Cond::ULe, Wraps, false),
        (2, Cond::Ne, Wraps, false),
        (2, Cond::SLt, Wraps, false),
        (2, Cond::SLt, Undefined, true),
    ];
    for (step, cond, overflow, expected) in cases {
        let mut example = Example::new(I32, 0, step, overflow);
        let next = example.next;
        let bound = example.invariant(I32);
        example.repeat_while(next, cond, bound, |facts| {
            let test = facts.counter_test.unwrap();
            assert_eq!(test.is_finite(), expected);
            assert_eq!(test.prevents_unsigned_wrap(), cond == Cond::ULt);
        });
    }
}

#[test]
fn a_derived_variable_may_end_the_loop_if_it_approaches_the_bound() {
    for (cond, expected) in [(Cond::SGt, Some(4)), (Cond::SLt, None)] {
        let mut example = Example::new(I64, 0, 1, Wraps);
        let bound = example.invariant(I64);
        let scaled = example.binary(Shl, example.i, Int(2), Wraps);
        example.repeat_while(bound, cond, scaled, |facts| {
            assert!(facts.counter_test.is_none());
            assert_eq!(facts.affine_test.map(|test| test.step), expected);
        });
    }
}

#[test]
fn neighbouring_elements_are_a_constant_apart_unless_the_index_may_wrap() {
    for (overflow, expected) in [(Undefined, Some(4)), (Wraps, None)] {
        let mut example = Example::new(I32, 0, 1, Undefined);
        let array = example.invariant(I64);
        let following = example.binary(Add, example.i, Int(1), overflow);
        let [first, second] = [example.i, following].map(|index| {
            let wide = example.sign_extend(index);
            let scaled = example.binary(Shl, wide, Int(2), Wraps);
            example.address(array, scaled)
        });
        example.analyse(|facts| {
            let first = facts.forms.of(first).unwrap();
            assert_eq!(first.step, 4);
            let second = facts.forms.of(second);
            assert_eq!(second.and_then(|form| form.distance_from(&first)), expected);
        });
    }
}

#[test]
fn an_invariant_that_may_have_wrapped_is_not_taken_apart_by_an_extension() {
    let mut example = Example::new(I32, 0, 1, Undefined);
    let n = example.invariant(I32);
    let wrapped = example.binary(Add, n, Int(1), Wraps);
    let [first, second] = [n, wrapped].map(|start| {
        let index = example.binary(Add, example.i, start, Undefined);
        example.sign_extend(index)
    });
    example.analyse(|facts| {
        let first = facts.forms.of(first).unwrap();
        let second = facts.forms.of(second).unwrap();
        assert_eq!(second.step, 1);
        assert_eq!(second.distance_from(&first), None);
    });
}

#[test]
fn an_address_keeps_the_base_that_the_code_names() {
    let mut example = Example::new(I64, 0, 1, Wraps);
    let p = example.invariant(I64);
    let q = example.invariant(I64);
    let difference = example.binary(Sub, q, p, Wraps);
    let in_p = example.address(p, difference);
    let moving = example.address(in_p, example.i);
    let plain_sum = example.binary(Add, p, example.i, Wraps);
    example.analyse(|facts| {
        assert_eq!(facts.forms.of(moving).unwrap().base, Some(p));
        assert_eq!(facts.forms.of(plain_sum).unwrap().base, None);
    });
}

#[test]
fn a_long_sum_keeps_its_step_and_a_square_has_none() {
    let mut example = Example::new(I64, 0, 1, Wraps);
    let square = example.binary(Mul, example.i, example.i, Wraps);
    let mut doubled = example.i;
    for _ in 0..20 {
        doubled = example.binary(Add, doubled, doubled, Wraps);
    }
    example.analyse(|facts| {
        assert_eq!(facts.forms.step(square), None);
        let form = facts.forms.of(doubled).unwrap();
        assert_eq!(form.step, 1 << 20);
        assert!(form.terms.len() <= 8);
    });
}
