//! The page of a grammar, for each parsing method in turn.

use crate::{ExplainHost, Explanation, PageChoices, Session, own_lens};
use limpide_compiler::failure::{Failure, Result};
use limpide_grammar::attribute::{Evaluator, Strategy};
use limpide_grammar::lr;
use limpide_grammar::parse::ParserInput;
use limpide_views::page::{Page, rendered};
use limpide_views::workbench::{Evaluating, Method, ParserRun, Workbench};
use std::path::Path;

/// With more rules, the tables of all methods would make the page slow to write.
const MOST_RULES_FOR_ALL_METHODS: usize = 200;
const DEFAULT_CONFLICTS: usize = 100;
const EVALUATING: Evaluating = Evaluating::OnTheTree(Strategy {
    evaluator: Evaluator::Dependency,
    iterates_cycles: false,
    most_rounds: 1,
});

pub fn explain(path: &Path, choices: &PageChoices, host: &dyn ExplainHost) -> Result<Explanation> {
    if choices.method == Some(Method::Backtrack) {
        return Err(Failure::misuse("backtracking has no table to explain")
            .help("see `limpide grammar --parse`"));
    }
    let mut page = Page::new("grammar".into(), choices.scope.clone());
    let mut session = Session::new(host.files(), host.speaker());
    page.add_file(&path.to_string_lossy(), session.bytes_of(path)?);
    page.excuse("verdict", "The grammar has errors.");
    let outcome = add_stages(&mut page, &mut session, choices, path, host);
    let file = path.to_string_lossy();
    page.set_diagnostics(own_lens(&session, &file), &session.reported.borrow());
    Ok(Explanation {
        is_broken: !page.has("verdict"),
        page,
        headers: Vec::from_iter(choices.token_rules.clone()),
        outcome,
    })
}

fn add_stages(
    page: &mut Page,
    session: &mut Session,
    choices: &PageChoices,
    path: &Path,
    host: &dyn ExplainHost,
) -> Result {
    let definition = session.load_grammar(path)?;
    let bench = Workbench::new(&definition);
    page.add_grammar(own_lens(session, &path.to_string_lossy()), &bench);

    let is_small = bench.grammar.rules.len() <= MOST_RULES_FOR_ALL_METHODS;
    let first = choices.method.unwrap_or_else(|| {
        if is_small {
            bench.default_parser()
        } else {
            bench.default_table()
        }
    });
    let mut methods = vec![first];
    if is_small {
        let all = [Method::Ll(1)]
            .into_iter()
            .chain(lr::Method::ALL.map(Method::Lr));
        methods.extend(all.filter(|&method| method != first));
    }
    if first != Method::Earley {
        methods.push(Method::Earley);
    }
    let most_conflicts = choices.most_conflicts.unwrap_or(DEFAULT_CONFLICTS);
    for &method in &methods {
        page.add_method(&bench, method, most_conflicts);
    }

    let Some(text) = &choices.text else {
        let reason = format!("No input was parsed. {}", host.how_to_give("--parse TEXT"));
        for method in methods {
            page.excuse_parse(method, &reason);
        }
        return Ok(());
    };
    let known = session.reported.borrow().list().len();
    let outcome = add_parses(page, session, &bench, &methods, choices, text);
    if page.has(&format!("parse.{}", first.key())) {
        return outcome;
    }
    // This shows only where a method has no run, since the input could not be cut into tokens.
    let errors = rendered(
        session.reported.borrow().list()[known..].to_vec(),
        &session.sources,
    );
    for method in methods {
        let reason = format!("The input did not reach the parser.\n\n{errors}");
        page.excuse_parse(method, &reason);
    }
    outcome
}

/// The outcome is that of the first method. That a weaker one fails is a lesson, and not an error.
fn add_parses(
    page: &mut Page,
    session: &mut Session,
    bench: &Workbench,
    methods: &[Method],
    choices: &PageChoices,
    text: &str,
) -> Result {
    let rules = session.token_rules(bench.definition, choices.token_rules.as_deref())?;
    let (text, start) = session.add("<input>", text)?;
    let input = ParserInput::scan(bench.grammar, &rules, &text, start)
        .map_err(|errors| session.fail(errors))?;
    let mut outcome = Ok(());
    for &method in methods {
        if !page.wants_parse(method) && method != methods[0] {
            continue;
        }
        let error = match ParserRun::new(bench, method, &input, EVALUATING) {
            Ok(run) => {
                page.add_parse(method, &run, &session.sources);
                run.error
            }
            Err(error) => {
                page.excuse_parse(method, &error.message);
                Some(*error)
            }
        };
        if method == methods[0] {
            outcome = session.fail_on(error);
        }
    }
    outcome
}
