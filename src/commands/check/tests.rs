//! The search is tested with a pass that is wrong on purpose, and exists only here.

use super::input::SharedInput;
use super::runs::Runner;
use super::{CheckVerdict, compare};
use crate::command_line;
use limpide_ir::{BinaryOp, Function, Inst};
use limpide_opt::{Context, Form, Pass};
use std::time::Duration;

const MAIN: &str = "int printf(const char *, ...), getchar(void), twice(int), gap(int, int);
int main(int argc, char **argv) { printf(\"%d\\n%d\\n\", twice(getchar()), gap(9, argc)); }";
const LIBRARY: &str = "int unused(int a, int b) { return a - b; }
int twice(int a) { return a + a; }
int gap(int a, int b) { return a - b; }";

/// Believes that subtraction commutes.
fn swap_operands(func: &mut Function, _: &mut Context) -> bool {
    for id in func.all_insts().collect::<Vec<_>>() {
        if let Inst::Binary {
            op: BinaryOp::Sub,
            left,
            right,
            ..
        } = &mut func[id]
        {
            std::mem::swap(left, right);
        }
    }
    true
}

fn wrong_pass() -> Pass {
    Pass::new("wrong", Form::Either, swap_operands, "Swap operands")
}

fn check(sources: &[&str], added: Option<Pass>) -> CheckVerdict {
    let folder = tempfile::tempdir().unwrap();
    let mut words = vec!["-O2".into()];
    for (index, text) in sources.iter().enumerate() {
        let path = folder.path().join(format!("unit{index}.c"));
        std::fs::write(&path, text).unwrap();
        words.push(path.into());
    }
    let mut options = command_line::parse(words).unwrap();
    if let Some(pass) = added {
        // This one follows no other, so every function meets the pass before it.
        let passes = &mut options.opt.passes;
        let middle = passes.iter().position(|pass| pass.name == "if-convert");
        passes.insert(middle.unwrap(), pass);
    }
    let arguments = ["word".into()];
    let input = SharedInput::new(&b"A"[..]);
    let verdict = compare(
        &options,
        Runner::new(&options, &arguments, Duration::from_secs(60), input),
    )
    .unwrap();
    CheckVerdict {
        text: anstream::adapter::strip_str(&verdict.text).to_string(),
        ..verdict
    }
}

fn assert_says(verdict: &CheckVerdict, is_alike: bool, parts: &[&str]) {
    assert!(
        verdict.is_alike == is_alike && parts.iter().all(|part| verdict.text.contains(part)),
        "{}",
        verdict.text
    );
}

#[test]
fn says_what_it_compared() {
    assert_says(
        &check(&[MAIN, LIBRARY], None),
        true,
        &["-O2", "'word'", "6 bytes to standard output", "status 0"],
    );
}

#[test]
fn finds_the_wrong_pass_and_the_function_where_it_matters() {
    let verdict = check(&[MAIN, LIBRARY], Some(wrong_pass()));
    let parts = [
        "line 2",
        "pass 'wrong' on function 'gap'",
        "unit1.c",
        "= a - b",
        "= b - a",
        "the sanitizers found no undefined behaviour",
    ];
    assert_says(&verdict, false, &parts);
    assert!(
        !verdict.text.contains("unused") && !verdict.text.contains("one-pass"),
        "{}",
        verdict.text
    );
}

#[test]
fn blames_no_pass_for_a_program_that_varies() {
    let program =
        "int printf(const char *, ...), getpid(void); int main(void) { printf(\"%d\", getpid()); }";
    assert_says(
        &check(&[program], Some(wrong_pass())),
        false,
        &["varies by itself"],
    );
}

#[test]
fn blames_no_pass_for_a_source_that_asks_for_the_level() {
    let program = "int main(void) {\n#ifdef __OPTIMIZE__\nreturn 3;\n#endif\n}";
    assert_says(
        &check(&[program], None),
        false,
        &["status 3", "No pass causes this"],
    );
}
