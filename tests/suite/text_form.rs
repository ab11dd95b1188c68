//! The three-address code of a C program, before and after optimization, compiles to the same program again.

use crate::case::Case;
use crate::support::{self, LIMPIDE};
use libtest_mimic::Trial;
use limpide_ir::{Linking, Module, Target, text};
use limpide_opt::Level;

pub fn trials() -> Vec<Trial> {
    let trial = |case: Case| {
        Trial::test(format!("{}::text-form", case.name()), move || {
            Ok(round_trip(&case)?)
        })
    };
    Case::all_in("tests/acceptance/c")
        .into_iter()
        .map(trial)
        .collect()
}

fn round_trip(case: &Case) -> Result<(), String> {
    let preprocessed = support::run(case.folder(), LIMPIDE, &["-E", case.file_name()], "").stdout;
    let mut options = limpide_c::Options::new(Target::HOST);
    options.preprocessor.input = limpide_c::preprocess::InputKind::Preprocessed;
    let parsed = limpide_c::parse(
        &case.path,
        preprocessed.into(),
        &options,
        Default::default(),
    );
    let empty = Module::new(Target::HOST, Linking::default(), parsed.names);
    let files = limpide_c::lower::FileNames {
        sources: &parsed.sources,
        prefix_map: &[],
    };
    let mut module =
        limpide_c::lower::lower(&parsed.unit, empty, Default::default(), files).unwrap();
    let lowered = text::print_module(&module);
    limpide_opt::optimize(
        &mut module,
        &limpide_opt::OptimizerOptions::new(Level::O2),
        None,
    )
    .unwrap();

    let expected = std::fs::read_to_string(case.path.with_extension("expected")).unwrap();
    [lowered, text::print_module(&module)]
        .iter()
        .try_for_each(|code| {
            let outcome = support::run(
                case.folder(),
                LIMPIDE,
                &["run", "-x", "tac", "-", "-lm"],
                code,
            );
            outcome.expect(
                outcome.status == 0 && outcome.stdout == expected,
                format_args!("the output\n{expected}"),
            )
        })
}
