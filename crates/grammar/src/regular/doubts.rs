//! Warnings for a pattern that is well formed, but has what other notations give another meaning.

use super::notation::{
    Dialect, PatternNotation, has_spaced_bars, is_name_part, literal_choices, looks_like_pattern,
    quoted_parts, skeleton,
};
use crate::cursor::TextCursor;
use crate::typography::{DOUBLE_QUOTES, SINGLE_QUOTES};
use crate::warning;
use limpide_source::Diagnostic;

struct Suspect {
    /// Any of these, outside classes, escapes and quoted text.
    marks: &'static [&'static str],
    message: &'static str,
    advice: &'static str,
}

const SUSPECTS: [Suspect; 8] = [
    Suspect {
        marks: &["*?", "+?"],
        message: "there is no lazy repetition: this matches as much as it can",
        advice: "leave out what ends it, as \"[^\"]*\" does",
    },
    Suspect {
        marks: &["^*", "^+"],
        message: "this repeats the character ^",
        advice: "write a* and a+ without it, or \\^ for the character",
    },
    Suspect {
        marks: &["λ", "Λ", "∈"],
        message: "this is read as a character",
        advice: "write ε for the empty word, or put the character in [ ]",
    },
    Suspect {
        marks: &["Σ*", "Σ∗", "Σ+"],
        message: "Σ is read as a character",
        advice: "list the alphabet, as in (a|b), or put the character in [ ]",
    },
    Suspect {
        marks: &["·", "∘", "⋅"],
        message: "this is read as a character",
        advice: "a sequence needs no sign: write ab, or put the character in [ ]",
    },
    Suspect {
        marks: &["|...|", "|…|", "| … |", "| ... |"],
        message: "an ellipsis may not be read as a range",
        advice: "write a class, as in [0-9]",
    },
    Suspect {
        marks: &[" # ", "\t#", " // ", "\t//", " /* ", "\t/*"],
        message: "this is part of the pattern, and no comment",
        advice: "give a comment a line of its own; write [ ] for a space",
    },
    Suspect {
        marks: &["{return", "{ return", " return "],
        message: "this is part of the pattern, and no action",
        advice: "in a flex file, a line with %% stands before the rules",
    },
];

/// The first doubt about a pattern.
pub(super) fn doubt(pattern: TextCursor, notation: PatternNotation) -> Option<Diagnostic> {
    let text = pattern.rest;
    let warn = |offset: usize, message: &str, advice: &str| {
        Some(warning(pattern.at.plus(offset), message).help(advice))
    };
    if notation.dialect == Dialect::TokenRule
        && let Some(choices) = literal_choices(text)
    {
        let has_class = |it: &&str| it.contains('[') && looks_like_pattern(it);
        choices.into_iter().find(has_class)?;
        return warn(
            0,
            "all of this is in quotes, so it is literal text",
            "leave out the quotes, or write \\\" for the character",
        );
    }
    let skeleton = skeleton(text, notation);
    // A rule for one sign, as `LAMBDA λ`, means that sign.
    if text.chars().count() <= 2 && notation.dialect == Dialect::TokenRule {
        return None;
    }
    for suspect in &SUSPECTS {
        if let Some(offset) = suspect.marks.iter().find_map(|mark| skeleton.find(mark))
            && !is_understood(&skeleton[offset..], notation)
        {
            return warn(offset, suspect.message, suspect.advice);
        }
    }
    if let Some(offset) = misread_quote(text, notation) {
        return warn(
            offset,
            "these quotes are read as characters, and not as marks around text",
            "escape each sign instead, as in \\+; put a backslash before a quote that is meant",
        );
    }
    if has_spaced_bars(text) && !notation.has_layout {
        return warn(
            skeleton.find(' ')?,
            "the spaces around '|' are read as characters",
            "leave them out, or write [ ] for one that is meant",
        );
    }
    if skeleton.ends_with(" ;") {
        return warn(
            text.len() - 1,
            "this ';' is part of the pattern",
            "a rule ends with its line",
        );
    }
    if notation.has_bare_names
        && let Some(offset) = skeleton.find(". ")
    {
        return warn(
            offset,
            "this '.' matches any character",
            "write \\. for a point",
        );
    }
    if skeleton.starts_with("/\0") && skeleton.ends_with('/') && !text.starts_with("/\\*") {
        return warn(
            0,
            "the slashes are part of the pattern",
            "leave them out, or write \\/ for the character",
        );
    }
    let starts_operand = |it: char| is_name_part(it) || "(#\0".contains(it);
    let ends_operand = |it: char| is_name_part(it) || ")*+\0".contains(it);
    let anchors = "there are no anchors, so this is read as a character";
    if skeleton
        .strip_prefix('^')
        .is_some_and(|it| it.starts_with(starts_operand))
    {
        return warn(0, anchors, "leave it out, or write \\^ for the character");
    }
    if skeleton
        .strip_suffix('$')
        .is_some_and(|it| it.ends_with(ends_operand))
    {
        return warn(
            text.len() - 1,
            anchors,
            "leave it out, or write \\$ for the character",
        );
    }
    None
}

/// Whether the text starts with an ellipsis that the parser takes for a range.
fn is_understood(rest: &str, notation: PatternNotation) -> bool {
    if rest.starts_with("· · ·") || rest.starts_with("···") {
        return notation.has_layout;
    }
    let is_range = rest.starts_with("|…|") || rest.starts_with("| ") && notation.has_layout;
    let next = rest.split('|').nth(2).unwrap_or_default().trim_start();
    is_range && next.starts_with(|it: char| it.is_ascii_alphanumeric())
}

/// The offset of quotes that are characters, although what stands between them is plain text.
fn misread_quote(text: &str, notation: PatternNotation) -> Option<usize> {
    if notation.has_quoted_text {
        return None;
    }
    let kinds: [&[char]; 2] = [&DOUBLE_QUOTES, &SINGLE_QUOTES];
    kinds.into_iter().find_map(|quotes| {
        let parts = quoted_parts(text, quotes)?;
        let first = parts.first()?;
        // In `'.'|'\\.'`, they are those of a character constant.
        let is_constant =
            first.offset == 0 && text.ends_with(quotes) && text.contains('\\') && quotes[0] == '\'';
        (!looks_like_pattern(first.text) && !is_constant).then_some(first.offset)
    })
}
