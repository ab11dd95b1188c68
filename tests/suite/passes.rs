//! Runs each file of `tests/passes/PASS` through its pass, and proves that its checks fail without the pass.

use crate::case::Case;
use crate::support::{self, LIMPIDE, Outcome};
use libtest_mimic::Trial;
use limpide_opt::{Level, PASSES, Pass, parse_passes, passes_of};

const KEYS: [&str; 8] = [
    "has", "lacks", "times N", "keeps", "passes", "levels", "flags", "prints",
];
const LEVELS: [(&str, Level); 5] = [
    ("-Og", Level::Og),
    ("-O1", Level::O1),
    ("-O2", Level::O2),
    ("-O3", Level::O3),
    ("-Os", Level::Os),
];
/// A level's code is the same without these: other passes make SSA form and preheaders as they need them, and the
/// text has numbers of its own. So the levels are simply required to list them.
const BOOKKEEPING: [&str; 3] = ["ssa", "preheaders", "renumber"];

pub fn trials() -> Vec<Trial> {
    let trial = |case: Case| Trial::test(case.name(), move || Ok(check_file(&case)?));
    let mut trials: Vec<_> = Case::all_in("tests/passes")
        .into_iter()
        .map(trial)
        .collect();
    trials.push(Trial::test("passes/::coverage", || Ok(check_coverage()?)));
    trials.push(Trial::test("passes/::manual", || Ok(check_manual()?)));
    trials
}

/// The manual names every pass, and shows the list that `-O2` really runs.
fn check_manual() -> Result<(), String> {
    const MANUAL: &str = include_str!("../../docs/passes.md");
    for pass in PASSES {
        if !MANUAL.contains(&format!("`{}`", pass.name)) {
            return Err(format!("docs/passes.md does not describe '{}'", pass.name));
        }
    }
    let (_, section) = MANUAL
        .split_once("## Levels")
        .ok_or("docs/passes.md has no levels")?;
    let block = section
        .split("```")
        .nth(1)
        .ok_or("docs/passes.md shows no list")?;
    let shown =
        parse_passes(block).map_err(|unknown| format!("there is no pass '{}'", unknown.0))?;
    let real = list_without(&passes_of(Level::O2), "");
    if list_without(&shown, "") != real {
        return Err(format!(
            "docs/passes.md should show this list for -O2: {real}"
        ));
    }
    Ok(())
}

/// Every pass has files for what it does and must not do, and for each level that lists it.
fn check_coverage() -> Result<(), String> {
    let cases = Case::all_in("tests/passes");
    let mut gaps = Vec::new();
    for pass in PASSES.iter().map(|pass| pass.name) {
        let own: Vec<_> = cases.iter().filter(|case| pass_of(case) == pass).collect();
        let checks: Vec<_> = own.iter().flat_map(|case| checks_of(case)).collect();
        if checks.iter().all(|check| check.verb == Verb::Keeps) && pass != "renumber" {
            gaps.push(format!("no file tells what '{pass}' does"));
        }
        if !checks.iter().any(|check| check.verb == Verb::Keeps) {
            gaps.push(format!("no file tells what '{pass}' keeps"));
        }
        for (flag, level) in LEVELS {
            let list = passes_of(level);
            let is_listed = list.iter().any(|listed| listed.name == pass);
            let shares_list = matches!(level, Level::O3 | Level::Os)
                && passes_of(Level::O2)
                    .iter()
                    .any(|listed| listed.name == pass);
            let is_tested = own
                .iter()
                .any(|case| case.words("levels").iter().any(|tested| tested == flag));
            let leaves_loops_alone = level == Level::Og && pass == "preheaders";
            if BOOKKEEPING.contains(&pass) && !is_listed && !leaves_loops_alone {
                gaps.push(format!("{flag} lacks '{pass}'"));
            } else if !BOOKKEEPING.contains(&pass) && is_listed && !shares_list && !is_tested {
                gaps.push(format!("'{pass}' could be dropped from {flag} unnoticed"));
            }
        }
    }
    if gaps.is_empty() {
        Ok(())
    } else {
        Err(gaps.join("\n"))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Has,
    Keeps,
    /// `lacks` is zero times.
    Times(usize),
}

/// One expectation about the printed code.
#[derive(Clone, Copy)]
struct Check<'a> {
    verb: Verb,
    pattern: &'a str,
    /// The function between whose braces it stands.
    function: Option<&'a str>,
    line: usize,
}

fn check_file(case: &Case) -> Result<(), String> {
    case.check_spelling(&KEYS)?;
    let pass = pass_of(case);
    let list = case.values("passes").next().unwrap_or(pass);
    let passes =
        parse_passes(list).map_err(|unknown| format!("there is no pass '{}'", unknown.0))?;
    if !passes.iter().any(|listed| listed.name == pass) {
        return Err(format!("the list lacks '{pass}', which the folder is for"));
    }
    let checks = checks_of(case);
    if checks.is_empty() || checks.iter().any(|check| check.pattern.is_empty()) {
        return Err("the file checks nothing, or has a check without text".into());
    }
    let chosen = format!("-fpasses={list}");
    verify(&checks, &show(case, &[&chosen])?)?;
    compare_runs(case, &chosen)?;

    let (kept, changes): (Vec<_>, Vec<_>) = checks
        .into_iter()
        .partition(|check| check.verb == Verb::Keeps);
    let untouched = show(
        case,
        &[&format!("-fpasses={}", list_without(&passes, pass))],
    )?;
    verify(&kept, &untouched)?;
    if !changes.is_empty() {
        untouched.expect(
            verify(&changes, &untouched).is_err(),
            format_args!("a check to fail without '{pass}'"),
        )?;
    }
    for flag in case.words("levels") {
        let (_, level) = LEVELS
            .iter()
            .find(|(name, _)| *name == flag)
            .ok_or(format!("there is no level {flag}"))?;
        verify(&changes, &show(case, &[&flag])?)?;
        compare_runs(case, &flag)?;
        // The whole list, spelt out, shows that it is the missing pass which makes the difference.
        let show_without = |dropped| {
            show(
                case,
                &[
                    &flag,
                    &format!("-fpasses={}", list_without(&passes_of(*level), dropped)),
                ],
            )
        };
        verify(&changes, &show_without("")?)?;
        let dropped = show_without(pass)?;
        dropped.expect(
            verify(&changes, &dropped).is_err(),
            format_args!("a check to fail without '{pass}'"),
        )?;
    }
    Ok(())
}

fn pass_of(case: &Case) -> &str {
    case.folder().file_name().unwrap().to_str().unwrap()
}

fn checks_of(case: &Case) -> Vec<Check<'_>> {
    let mut checks = Vec::new();
    for directive in case.directives() {
        let count = directive
            .key
            .strip_prefix("times ")
            .and_then(|count| count.parse().ok());
        let verb = match (directive.key, count) {
            ("has", _) => Verb::Has,
            ("keeps", _) => Verb::Keeps,
            ("lacks", _) => Verb::Times(0),
            (_, Some(count)) => Verb::Times(count),
            _ => continue,
        };
        let function = function_around(&case.text, directive.line);
        checks.push(Check {
            verb,
            pattern: directive.value,
            function,
            line: directive.line,
        });
    }
    checks
}

/// The name of the function that this line starts.
fn function_name(line: &str) -> Option<&str> {
    Some(line.strip_prefix("function ")?.split_once('(')?.0)
}

fn function_around(text: &str, line_number: usize) -> Option<&str> {
    let mut function = None;
    for line in text.lines().take(line_number) {
        function = if line == "}" {
            None
        } else {
            function_name(line).or(function)
        };
    }
    function
}

/// The lines of one function, or all of them.
fn lines_of<'a>(code: &'a str, function: Option<&str>) -> Vec<&'a str> {
    if function.is_none() {
        return code.lines().collect();
    }
    code.lines()
        .skip_while(|line| function_name(line) != function)
        .take_while(|line| *line != "}")
        .collect()
}

fn verify(checks: &[Check], shown: &Outcome) -> Result<(), String> {
    let mut function = None;
    let mut next_line = 0;
    for check in checks {
        if check.function != function {
            function = check.function;
            next_line = 0;
        }
        let lines = lines_of(&shown.stdout, function);
        let Check { pattern, line, .. } = *check;
        shown.expect(
            function.is_none() || !lines.is_empty(),
            format_args!("the function around line {line}"),
        )?;
        if let Verb::Times(wanted) = check.verb {
            let count = lines.iter().filter(|line| holds(line, pattern)).count();
            shown.expect(
                count == wanted,
                format_args!("{pattern:?} {wanted} times, by line {line}"),
            )?;
        } else {
            let skipped = lines[next_line..]
                .iter()
                .position(|line| holds(line, pattern));
            shown.expect(
                skipped.is_some(),
                format_args!("{pattern:?} in its turn, by line {line}"),
            )?;
            next_line += skipped.unwrap_or(0) + 1;
        }
    }
    Ok(())
}

/// Whether the line holds the pieces between the pattern's `...`, in order.
fn holds(line: &str, pattern: &str) -> bool {
    let mut rest = line;
    for piece in pattern.split("...") {
        let Some((_, after)) = rest.split_once(piece) else {
            return false;
        };
        rest = after;
    }
    true
}

/// The list as `-fpasses=` takes it. What followed the dropped pass in brackets now runs in any case.
fn list_without(passes: &[Pass], dropped: &str) -> String {
    let mut items = Vec::new();
    let mut rest = passes;
    while let [pass, later @ ..] = rest {
        let followers = list_without(&later[..pass.followers], dropped);
        items.push(if pass.name == dropped {
            followers
        } else {
            format!("{}({followers})", pass.name)
        });
        rest = &later[pass.followers..];
    }
    items.retain(|item| !item.is_empty());
    items.join(",").replace("()", "")
}

/// A program must do the same after the passes as before them.
fn compare_runs(case: &Case, flag: &str) -> Result<(), String> {
    let functions: Vec<_> = case.text.lines().filter_map(function_name).collect();
    let prints = case.lines("prints");
    if !functions.is_empty() && !functions.contains(&"main") {
        return if prints.is_empty() {
            Ok(())
        } else {
            Err("nothing prints without a 'main'".into())
        };
    }
    let before = limpide(case, &["run", "--interpret"]);
    before.expect(before.stderr.is_empty(), "no fault")?;
    before.expect(
        prints.is_empty() || before.stdout == prints,
        format_args!("the output\n{prints}"),
    )?;
    let after = limpide(case, &["run", "--interpret", flag]);
    let is_same =
        after.status == before.status && after.stdout == before.stdout && after.stderr.is_empty();
    after.expect(is_same, format_args!("the same as\n{before}\nfrom"))
}

fn show(case: &Case, flags: &[&str]) -> Result<Outcome, String> {
    let outcome = limpide(case, &[&["show", "ir"], flags].concat());
    outcome.expect_status(0)?;
    Ok(outcome)
}

fn limpide(case: &Case, first: &[&str]) -> Outcome {
    let flags = case.words("flags");
    let mut arguments = [first, &["-fverify", case.file_name()]].concat();
    arguments.extend(flags.iter().map(String::as_str));
    support::run(case.folder(), LIMPIDE, &arguments, "")
}
