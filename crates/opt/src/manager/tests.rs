//! The manager's promises: the same result on any number of threads, a budget to bisect with, and named failures.

use crate::{Context, Form, Level, Options, PASSES, Pass, Report, optimize};
use limpide_ir::{Function, Inst, Linking, Module, Target, text};
use limpide_source::Names;

/// Functions with loops that call the two before them, and now and then a later one.
fn module(count: usize) -> Module {
    let function = |index: usize| {
        let (near, far) = (
            index / 2,
            if index.is_multiple_of(7) {
                (index + 5) % count
            } else {
                index / 3
            },
        );
        format!(
            "function f{index}(n) -> i32 {{\n s = 0\nL1: if n <= {index} goto L2\n a = f{near}(s)\n b = f{far}(a)\n s = s + b\n n = n / 3\n goto L1\nL2: return s\n}}\n"
        )
    };
    let mut module = Module::new(Target::X86_64, Linking::default(), Names::default());
    text::parse_into(&mut module, &(0..count).map(function).collect::<String>())
        .expect("the text is valid");
    module
}

fn optimized(count: usize, options: &Options) -> (String, Report) {
    let mut module = module(count);
    let report = optimize(&mut module, options, None).unwrap();
    (text::print_module(&module), report)
}

#[test]
#[cfg(feature = "threads")]
fn threads_do_not_change_the_result() {
    let options = Options {
        verify: false,
        are_chosen: true,
        ..Options::new(Level::O2)
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(3)
        .build()
        .unwrap();
    let shared = pool.install(|| {
        optimized(
            300,
            &Options {
                parallel: true,
                ..options.clone()
            },
        )
    });
    assert_eq!(shared.0, optimized(300, &options).0);
}

#[test]
fn a_budget_stops_after_the_run_that_it_names() {
    let with = |budget| {
        optimized(
            3,
            &Options {
                budget,
                are_chosen: true,
                ..Options::new(Level::O2)
            },
        )
    };
    let (whole, report) = with(None);
    assert_eq!(with(Some(0)).0, text::print_module(&module(3)));
    assert_eq!(with(Some(report.runs)).0, whole);
    let has_phi = |&budget: &usize| with(Some(budget)).0.contains("phi");
    let first = (0..report.runs).find(has_phi).unwrap();
    assert_eq!(with(Some(first)).1.last_run.unwrap().pass, "ssa");
}

#[test]
fn any_order_of_passes_leaves_valid_code() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        let passes: Vec<Pass> = (0..12)
            .map(|_| PASSES[random.usize(..PASSES.len())])
            .collect();
        let options = Options {
            passes,
            verify: true,
            are_chosen: true,
            ..Options::new(Level::O2)
        };
        assert_eq!(
            optimize(&mut module(4), &options, None)
                .err()
                .map(|failure| failure.to_string()),
            None
        );
    }
}

#[test]
fn a_pass_that_breaks_the_code_is_named_with_its_function() {
    fn drop_results(func: &mut Function, _: &mut Context) -> bool {
        let end = func.terminator(func.layout[func.layout.len() - 1]);
        func[end] = Inst::Return(Default::default());
        true
    }
    let passes = vec![Pass::new("wrong", Form::Either, drop_results, "")];
    let failure = optimize(
        &mut module(1),
        &Options {
            passes,
            verify: true,
            are_chosen: true,
            ..Options::new(Level::O2)
        },
        None,
    )
    .unwrap_err();
    assert!(
        failure
            .to_string()
            .starts_with("pass 'wrong' on function 'f0'"),
        "{failure}"
    );
}
