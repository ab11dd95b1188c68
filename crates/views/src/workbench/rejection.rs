//! Who is to blame when a parser rejects: the input, or a table that took the wrong way. Earley's parser decides.

use super::{Method, Workbench};
use limpide_grammar::parse::{Chart, ParserInput, Rejection, by_lr};
use limpide_source::Diagnostic;

pub(super) struct ExplainedRejection {
    pub error: Diagnostic,
    /// None if a limit left it open.
    pub is_sentence: Option<bool>,
}

pub(super) fn explain_rejection(
    bench: &Workbench,
    method: Method,
    input: &ParserInput,
    rejection: &Rejection,
) -> ExplainedRejection {
    let grammar = bench.grammar;
    let error = rejection.diagnostic(grammar, input);
    let obeys_precedence = matches!(method, Method::Lr(_)) && grammar.has_precedence();
    if !rejection.has_guessed && !obeys_precedence {
        return ExplainedRejection {
            error,
            is_sentence: Some(false),
        };
    }
    let Ok(chart) = Chart::new(grammar, input) else {
        let doubt = "the parser went through a conflict, so the input may yet be a sentence";
        let error = if rejection.has_guessed {
            error.help(doubt)
        } else {
            error
        };
        return ExplainedRejection {
            error,
            is_sentence: None,
        };
    };
    let true_rejection = chart.rejection(grammar);
    let error = match &true_rejection {
        Some(other) if other.position == rejection.position => error,
        Some(other) => {
            let later = other.diagnostic(grammar, input);
            let message = format!(
                "a conflict stopped {method} early, but the input is no sentence: {}",
                later.message
            );
            error.note(later.at, message)
        }
        None => {
            let cause = if rejection.has_guessed {
                "it took the wrong action at a conflict"
            } else {
                "of how precedence settled a conflict"
            };
            let other = method_that_accepts(bench, input).key();
            error.help(format!(
                "the input is a sentence of the grammar, and {method} rejects it only because {cause}; --method {other} accepts it"
            ))
        }
    };
    ExplainedRejection {
        error,
        is_sentence: Some(true_rejection.is_none()),
    }
}

/// For an input that is a sentence.
fn method_that_accepts(bench: &Workbench, input: &ParserInput) -> Method {
    if let Some(Method::Lr(method)) = bench.clean_lr_parser()
        && let Ok(table) = bench.lr(method)
        && let Ok(Ok(_)) = by_lr(bench.grammar, &table, input, &mut ())
    {
        return Method::Lr(method);
    }
    Method::Earley
}
