//! Warnings about the text of a file: comments, trigraphs, and characters that mislead the eye.
//!
//! The lexer knows nothing of these. A file is read once more when it ends, and only if a quick search finds something
//! that may matter: by default, a trigraph or an unusual character.

use super::block::{self, ByteSet};
use super::{Lexer, splice, unicode};
use limpide_source::{Diagnostic, Diagnostics, Loc, Stage, Warning};
use std::ops::Range;
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick, is_nfkc_quick};

/// The value of `-Wnormalized=nfc`, between `id` and `nfkc`.
const NFC: u64 = 2;
const ESCAPE_TRIGRAPH: &str = "for question marks in a literal, write '?\\?'";

#[derive(Clone, Copy, PartialEq)]
enum TextKind {
    Code,
    Literal,
    BlockComment,
    LineComment,
}

/// The characters that change the direction in which text is shown.
#[derive(Clone, Copy, PartialEq)]
enum BidiControl {
    Embedding,
    Isolate,
    EndOfEmbedding,
    EndOfIsolate,
    Mark,
}

impl BidiControl {
    fn of(character: char) -> Option<BidiControl> {
        Some(match character {
            '\u{202a}' | '\u{202b}' | '\u{202d}' | '\u{202e}' => BidiControl::Embedding,
            '\u{2066}'..='\u{2068}' => BidiControl::Isolate,
            '\u{202c}' => BidiControl::EndOfEmbedding,
            '\u{2069}' => BidiControl::EndOfIsolate,
            '\u{200e}' | '\u{200f}' => BidiControl::Mark,
            _ => return None,
        })
    }
}

struct TextAudit<'a> {
    text: &'a [u8],
    start: Loc,
    /// What is asked for and may be in this text: whether, or at which level.
    comments: bool,
    trigraphs: bool,
    bidi: u64,
    normalized: u64,
    /// The replaced trigraphs that are still ahead.
    replaced: &'a [usize],
    found: Vec<Diagnostic>,
}

impl Lexer {
    /// The warnings about the whole text, in which the characters at the offsets `replaced` were trigraphs.
    pub fn audit(&self, diagnostics: &Diagnostics, replaced: &[usize]) -> Vec<Diagnostic> {
        let text = &*self.text;
        let mut audit = TextAudit {
            text,
            start: self.start,
            comments: diagnostics.is_enabled(Warning::Comment) && may_have_doubtful_comment(text),
            trigraphs: diagnostics.is_enabled(Warning::Trigraphs) && has_trigraph(text),
            bidi: diagnostics.value(Warning::BidiChars),
            normalized: diagnostics.value(Warning::Normalized),
            // A dialect that has trigraphs only warns of them on request.
            replaced: if diagnostics.is_requested(Warning::Trigraphs) {
                replaced
            } else {
                &[]
            },
            found: Vec::new(),
        };
        if audit.bidi + audit.normalized > 0 && !has_doubtful_character(text, audit.normalized) {
            audit.bidi = 0;
            audit.normalized = 0;
        }
        audit.trigraphs |= !audit.replaced.is_empty();
        if audit.comments || audit.trigraphs || audit.bidi > 0 || audit.normalized > 0 {
            Lexer::new(self.text.clone(), self.start, self.rules).divide(&mut audit);
        }
        audit.found
    }

    /// Divides the text into comments, literals and the code between them.
    fn divide(mut self, audit: &mut TextAudit) {
        const OPENERS: ByteSet = &[(b'/', b'/'), (b'"', b'"'), (b'\'', b'\'')];
        let mut code = 0;
        while self.position < self.text.len() {
            let start = block::find(&self.text, self.position, OPENERS);
            self.position = start;
            let Some(&opener) = self.text.get(start) else {
                break;
            };
            let kind = match opener {
                b'"' | b'\'' => {
                    self.pass_token();
                    TextKind::Literal
                }
                b'/' if self.skip_comment() => match self.text[splice::skip(&self.text, start + 1)]
                {
                    b'*' => TextKind::BlockComment,
                    _ => TextKind::LineComment,
                },
                _ => {
                    self.position += 1;
                    continue;
                }
            };
            audit.check(code..start, TextKind::Code);
            audit.check(start..self.position, kind);
            code = self.position;
        }
        audit.check(code..self.text.len(), TextKind::Code);
    }
}

/// Whether a `/*` follows another before any `*/`, or a line with `//` ends with a splice. Literals may mislead it.
fn may_have_doubtful_comment(text: &[u8]) -> bool {
    let mut last_opener = None;
    let mut checked_to = 0;
    for slash in memchr::memchr_iter(b'/', text) {
        if last_opener.is_some_and(|opener| slash > opener + 2) && text[slash - 1] == b'*' {
            last_opener = None;
        }
        match text[slash + 1] {
            b'\\' => return true,
            b'*' if last_opener.is_some() => return true,
            b'*' => last_opener = Some(slash),
            b'/' if slash >= checked_to => {
                checked_to = block::find(text, slash, &[(b'\n', b'\n')]);
                if splice::ending_at(text, checked_to).is_some() {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}

fn has_trigraph(text: &[u8]) -> bool {
    memchr::memchr_iter(b'?', text).any(|at| splice::trigraph(&text[at..]).is_some())
}

/// Whether some character, written out or as `\u`, changes the direction or could make a name abnormal.
fn has_doubtful_character(text: &[u8], normalized: u64) -> bool {
    const CHUNK: usize = 256;
    let is_doubtful = |at: usize| {
        unicode::decode(&text[at..]).is_some_and(|(character, _)| {
            let alone = std::iter::once(character);
            let is_normal = if normalized > NFC {
                is_nfkc_quick(alone)
            } else {
                is_nfc_quick(alone)
            };
            BidiControl::of(character).is_some()
                || is_normal != IsNormalized::Yes
                || canonical_combining_class(character) != 0
        })
    };
    for (index, chunk) in text.chunks(CHUNK).enumerate() {
        let start = index * CHUNK;
        if !chunk.is_ascii()
            && (start..start + chunk.len()).any(|at| !text[at].is_ascii() && is_doubtful(at))
        {
            return true;
        }
    }
    memchr::memchr_iter(b'\\', text)
        .any(|at| matches!(text[at + 1], b'u' | b'U') && is_doubtful(at))
}

impl TextAudit<'_> {
    fn warn(&mut self, warning: Warning, offset: usize, message: &str, help: &str) {
        let diagnostic =
            Diagnostic::warning(warning, Stage::Lexical, self.start.plus(offset), message);
        self.found.push(diagnostic.help(help));
    }

    fn check(&mut self, range: Range<usize>, kind: TextKind) {
        if self.comments {
            self.check_comment(range.clone(), kind);
        }
        if self.trigraphs {
            self.check_trigraphs(range.clone(), kind);
        }
        if self.bidi > 0 {
            self.check_directions(range.clone(), kind);
        }
        if self.normalized > 0 && kind == TextKind::Code {
            self.check_names(range);
        }
    }

    fn check_comment(&mut self, range: Range<usize>, kind: TextKind) {
        let comment = &self.text[range.clone()];
        if kind == TextKind::LineComment && memchr::memchr(b'\n', comment).is_some() {
            let message = "this comment ends with '\\', so it takes the next line too";
            self.warn(Warning::Comment, range.start, message, "remove the '\\'");
        } else if kind == TextKind::BlockComment {
            // The last slash ends the comment.
            for slash in memchr::memchr_iter(b'/', &comment[..comment.len() - 1]).skip(1) {
                if comment[slash + 1] == b'*' && comment.get(slash + 2) != Some(&b'/') {
                    let help = "comments do not nest: the one before may lack its '*/'";
                    self.warn(
                        Warning::Comment,
                        range.start + slash,
                        "'/*' inside a comment",
                        help,
                    );
                }
            }
        }
    }

    fn check_trigraphs(&mut self, range: Range<usize>, kind: TextKind) {
        let is_comment = matches!(kind, TextKind::BlockComment | TextKind::LineComment);
        let (replaced, ahead) = self
            .replaced
            .split_at(self.replaced.partition_point(|&at| at < range.end));
        self.replaced = ahead;
        for &at in replaced {
            if !is_comment || self.text[at..].starts_with(b"\\\n") {
                let message = format!(
                    "this is written as a trigraph, and means '{}'",
                    char::from(self.text[at])
                );
                self.warn(Warning::Trigraphs, at, &message, ESCAPE_TRIGRAPH);
            }
        }
        for offset in memchr::memchr_iter(b'?', &self.text[range.clone()]) {
            let at = range.start + offset;
            let Some(meaning) = splice::trigraph(&self.text[at..]) else {
                continue;
            };
            // In a comment, only a splice could change anything.
            if !is_comment || self.text[at..].starts_with(b"??/\n") {
                let message = format!(
                    "with '-trigraphs' or a strict '-std', this trigraph would mean '{}'",
                    char::from(meaning)
                );
                self.warn(Warning::Trigraphs, at, &message, ESCAPE_TRIGRAPH);
            }
        }
    }

    /// A change of direction must end in the comment, literal or name that it starts in, and on the same line.
    fn check_directions(&mut self, range: Range<usize>, kind: TextKind) {
        let reads_escapes = self.bidi & Warning::BIDI_UCN != 0
            && matches!(kind, TextKind::Code | TextKind::Literal);
        let mut open: Vec<(BidiControl, usize)> = Vec::new();
        let mut isolates = 0;
        for at in range {
            let byte = self.text[at];
            if byte == b'\n' || kind == TextKind::Code && !may_be_in_name(byte) {
                self.report_unpaired(&mut open);
                isolates = 0;
            }
            let may_be_control = byte == 0xe2 || byte == b'\\' && reads_escapes;
            if !may_be_control {
                continue;
            }
            let Some(control) = unicode::decode(&self.text[at..])
                .and_then(|(character, _)| BidiControl::of(character))
            else {
                continue;
            };
            if self.bidi & Warning::BIDI_ANY != 0 {
                self.warn(
                    Warning::BidiChars,
                    at,
                    "this character changes the direction in which text is shown",
                    "remove it",
                );
                continue;
            }
            match control {
                BidiControl::Embedding | BidiControl::Isolate => {
                    isolates += usize::from(control == BidiControl::Isolate);
                    open.push((control, at));
                }
                BidiControl::EndOfEmbedding => {
                    _ = open.pop_if(|(last, _)| *last == BidiControl::Embedding)
                }
                // This also ends the embeddings inside the isolate.
                BidiControl::EndOfIsolate if isolates > 0 => {
                    isolates -= 1;
                    while open
                        .pop()
                        .is_some_and(|(last, _)| last != BidiControl::Isolate)
                    {}
                }
                BidiControl::EndOfIsolate | BidiControl::Mark => {}
            }
        }
        self.report_unpaired(&mut open);
    }

    fn report_unpaired(&mut self, open: &mut Vec<(BidiControl, usize)>) {
        if let Some(&(_, at)) = open.first() {
            let message = "this change of direction is never ended, so an editor may show other code than is compiled";
            self.warn(
                Warning::BidiChars,
                at,
                message,
                "remove the character, or end it with U+202C or U+2069",
            );
            open.clear();
        }
    }

    /// Two names that look the same are different if only one is in the normal form.
    fn check_names(&mut self, range: Range<usize>) {
        let mut at = range.start;
        for word in self.text[range].split(|&byte| !may_be_in_name(byte)) {
            if !word.is_ascii() || word.contains(&b'\\') {
                let name = unicode::normalize(word);
                let is_normal = match self.normalized {
                    // At this level, only characters that could have been combined count.
                    ..NFC => name.nfc().count() >= name.chars().count(),
                    NFC => unicode_normalization::is_nfc(&name),
                    _ => unicode_normalization::is_nfkc(&name),
                };
                if !is_normal {
                    let message = format!("the name '{name}' is not in Unicode's normal form");
                    self.warn(
                        Warning::Normalized,
                        at,
                        &message,
                        "write each letter with its accents as one character",
                    );
                }
            }
            at += word.len() + 1;
        }
    }
}

fn may_be_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\' | 0x80..)
}
