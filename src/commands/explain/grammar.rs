//! The page of a grammar, for each parsing method in turn.

use super::{ExplainArguments, Explanation};
use crate::commands::workbench::Session;
use crate::files;
use limpide_compiler::failure::{Failure, Result};
use limpide_grammar::attribute::{Evaluator, Strategy};
use limpide_grammar::lr;
use limpide_grammar::parse::ParserInput;
use limpide_views::page::Page;
use limpide_views::workbench::{Evaluating, Method, ParserRun, Workbench};
use limpide_views::{Lens, Request};
use std::path::Path;

/// With more rules, the tables of all methods would make the page slow to write.
const MOST_RULES_FOR_ALL_METHODS: usize = 200;
const EVALUATING: Evaluating = Evaluating::OnTheTree(Strategy {
    evaluator: Evaluator::Dependency,
    iterates_cycles: false,
    most_rounds: 1,
});

pub fn explain(arguments: &ExplainArguments, path: &Path) -> Result<Explanation> {
    if arguments.method == Some(Method::Backtrack) {
        return Err(Failure::misuse("backtracking has no table to explain")
            .help("see `limpide grammar --parse`"));
    }
    let mut page = Page::new("grammar".into());
    let mut session = Session::default();
    page.add_file(&path.to_string_lossy(), files::read(path)?);
    page.excuse("verdict", "The grammar has errors.");
    let outcome = add_stages(&mut page, &mut session, arguments, path);
    page.set_diagnostics(&session.reported.borrow(), &session.sources);
    Ok(Explanation {
        page,
        headers: Vec::from_iter(arguments.tokens.clone()),
        outcome,
    })
}

fn add_stages(
    page: &mut Page,
    session: &mut Session,
    arguments: &ExplainArguments,
    path: &Path,
) -> Result {
    let definition = session.load_grammar(path)?;
    let bench = Workbench::new(&definition);
    let file = path.to_string_lossy();
    let request = Request::default();
    page.add_grammar(
        Lens {
            sources: &session.sources,
            file: &file,
            request: &request,
        },
        &bench,
    );

    let is_small = bench.grammar.rules.len() <= MOST_RULES_FOR_ALL_METHODS;
    let first = arguments.method.unwrap_or_else(|| {
        if is_small {
            bench.default_parser()
        } else {
            Method::LALR
        }
    });
    let mut methods = vec![first];
    if is_small {
        let all = [Method::Ll(1)]
            .into_iter()
            .chain(lr::Method::ALL.map(Method::Lr));
        methods.extend(all.filter(|&method| method != first));
    }
    for &method in &methods {
        page.add_method(&bench, method);
        page.add_parse(
            method,
            Err("No input was parsed. Write the page with --parse TEXT to get one."),
        );
    }

    let Some(text) = &arguments.parse else {
        return Ok(());
    };
    let rules = session.token_rules(&definition, arguments.tokens.as_deref())?;
    let (text, start) = session.add("<input>", text.clone())?;
    let input = ParserInput::scan(bench.grammar, &rules, &text, start)
        .map_err(|errors| session.fail(errors))?;
    let mut outcome = Ok(());
    for method in methods {
        let run = ParserRun::new(&bench, method, &input, EVALUATING);
        page.add_parse(method, run.as_ref().map_err(|error| &*error.message));
        // That a weaker method fails is a lesson, and not an error.
        if method == first {
            outcome = match session.check(run) {
                Ok(run) => session.fail_on(run.error),
                Err(failure) => Err(failure),
            };
        }
    }
    outcome
}
