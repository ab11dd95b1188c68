//! The page of a regular expression, or of token rules.

use crate::{ExplainHost, Explanation, PageChoices, Session, own_lens};
use limpide_compiler::failure::Result;
use limpide_grammar::regular::Nfa;
use limpide_views::page::Page;
use limpide_views::workbench::{Matching, Phase, ScanDetail, ScannedTokens, ShownAutomaton};
use std::path::Path;

const PHASES: [Phase; 3] = [Phase::Nfa, Phase::Dfa, Phase::Min];
const PATTERN: &str = "<pattern>";

pub fn explain_pattern(
    pattern: &str,
    choices: &PageChoices,
    host: &dyn ExplainHost,
) -> Result<Explanation> {
    let mut page = Page::new("regular expression".into(), choices.scope.clone());
    page.add_file(PATTERN, pattern.into());
    if choices.text.is_none() {
        let advice = host.how_to_give("--match WORD");
        page.excuse("match", &format!("No word was matched. {advice}"));
    }
    let mut session = Session::new(host.files(), host.speaker());
    let outcome = add_pattern(&mut page, &mut session, pattern, choices.text.as_deref());
    Ok(finish(page, &session, PATTERN, outcome))
}

pub fn explain_rules(
    path: &Path,
    choices: &PageChoices,
    host: &dyn ExplainHost,
) -> Result<Explanation> {
    let mut page = Page::new("token rules".into(), choices.scope.clone());
    let mut session = Session::new(host.files(), host.speaker());
    let file = path.to_string_lossy();
    page.add_file(&file, session.bytes_of(path)?);
    if choices.text.is_none() {
        let advice = host.how_to_give("--parse TEXT");
        page.excuse("scan", &format!("No text was scanned. {advice}"));
    }
    let outcome = add_rules(&mut page, &mut session, path, choices.text.as_deref());
    Ok(finish(page, &session, &file, outcome))
}

fn finish(mut page: Page, session: &Session, file: &str, outcome: Result) -> Explanation {
    page.set_diagnostics(own_lens(session, file), &session.reported.borrow());
    for phase in PHASES {
        page.excuse_finite_automaton(
            phase,
            "This automaton was not built: see the errors in the source.",
        );
    }
    Explanation {
        is_broken: !page.has("min"),
        page,
        headers: Vec::new(),
        outcome,
    }
}

fn add_pattern(page: &mut Page, session: &mut Session, text: &str, word: Option<&str>) -> Result {
    let pattern = session.load_pattern(text)?;
    let nfa = session.check(Nfa::new(&[&pattern]))?;
    for phase in PHASES {
        let automaton = session.check(ShownAutomaton::new(&nfa, text, &[], phase, true))?;
        page.add_finite_automaton(&automaton);
    }
    let Some(word) = word else {
        return Ok(());
    };
    let mut matchings = Vec::new();
    for phase in PHASES {
        matchings.push(session.check(Matching::new(&nfa, phase, word))?);
    }
    page.add_matchings(&matchings);
    Ok(())
}

fn add_rules(page: &mut Page, session: &mut Session, path: &Path, text: Option<&str>) -> Result {
    let scanner = session.load_scanner(path)?;
    if scanner.automata.len() > 1 {
        page.add_to_subtitle("; the automata are those of INITIAL, at the start of a line");
    }
    let names: Vec<_> = scanner.rules.iter().map(|it| it.name.as_str()).collect();
    let nfa = &scanner.automata[0].nfa;
    for phase in PHASES {
        let automaton = session.check(ShownAutomaton::new(nfa, "", &names, phase, true))?;
        page.add_finite_automaton(&automaton);
    }
    let Some(text) = text else {
        return Ok(());
    };
    let (text, start) = session.add("<input>", text)?;
    let scanned = ScannedTokens::new(&session.sources, &scanner, &text, start, ScanDetail::Steps);
    page.add("scan", &scanned);
    session.fail_on(scanned.errors)
}
