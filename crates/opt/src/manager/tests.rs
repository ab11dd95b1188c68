//! The manager's promises: the same result on any number of threads, a budget to bisect with, and named failures.

use crate::{Context, Form, Level, OptimizerOptions, PASSES, Pass, Report, optimize};
use limpide_ir::{Function, Inst, Linking, Module, Target, text};
use limpide_source::Names;

/// Functions with loops that call the two before them, and now and then a later one.
fn module(count: usize) -> Module {
    let function = |index: usize| {
        let near = index / 2;
        let far = if index.is_multiple_of(7) {
            (index + 5) % count
        } else {
            index / 3
        };
        format!(
            "function f{index}(n) -> i32 {{\n s = 0\nL1: if n <= {index} goto L2\n a = f{near}(s)\n b = f{far}(a)\n s = s + b\n n = n / 3\n goto L1\nL2: return s\n}}\n"
        )
    };
    let mut module = Module::new(Target::X86_64, Linking::default(), Names::default());
    text::parse_into(&mut module, &(0..count).map(function).collect::<String>())
        .expect("the text is valid");
    module
}

/// Runs the whole list of -O2, although the functions of the text have no level.
fn chosen_o2() -> OptimizerOptions {
    OptimizerOptions {
        are_chosen: true,
        ..OptimizerOptions::new(Level::O2)
    }
}

struct Optimized {
    text: String,
    report: Report,
}

fn optimized(count: usize, options: &OptimizerOptions) -> Optimized {
    let mut module = module(count);
    let report = optimize(&mut module, options, None).unwrap();
    let text = text::print_module(&module);
    Optimized { text, report }
}

#[test]
#[cfg(feature = "threads")]
fn threads_do_not_change_the_result() {
    let mut options = OptimizerOptions {
        verify: false,
        ..chosen_o2()
    };
    let alone = optimized(300, &options);
    options.parallel = true;
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(3)
        .build()
        .unwrap();
    let shared = pool.install(|| optimized(300, &options));
    assert_eq!(shared.text, alone.text);
}

#[test]
fn a_budget_stops_after_the_run_that_it_names() {
    let with = |budget| {
        optimized(
            3,
            &OptimizerOptions {
                budget,
                ..chosen_o2()
            },
        )
    };
    let whole = with(None);
    assert_eq!(with(Some(0)).text, text::print_module(&module(3)));
    assert_eq!(with(Some(whole.report.runs)).text, whole.text);
    let has_phi = |&budget: &usize| with(Some(budget)).text.contains("phi");
    let first = (0..whole.report.runs).find(has_phi).unwrap();
    assert_eq!(with(Some(first)).report.last_run.unwrap().pass, "ssa");
}

#[test]
fn any_order_of_passes_leaves_valid_code() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..100 {
        let passes: Vec<Pass> = (0..12)
            .map(|_| PASSES[random.usize(..PASSES.len())])
            .collect();
        let options = OptimizerOptions {
            passes,
            verify: true,
            ..chosen_o2()
        };
        if let Err(failure) = optimize(&mut module(4), &options, None) {
            panic!("{failure}");
        }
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
    let options = OptimizerOptions {
        passes,
        verify: true,
        ..chosen_o2()
    };
    let failure = optimize(&mut module(1), &options, None).unwrap_err();
    assert!(
        failure
            .to_string()
            .starts_with("pass 'wrong' on function 'f0'"),
        "{failure}"
    );
}
