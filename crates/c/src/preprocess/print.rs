//! `-E`: the tokens as text that reads back as the same tokens on the same lines.

use super::macros::{MacroDefinition, MacroId, PieceRole};
use super::search::{BUILT_IN_FOLDER, HeaderName};
use super::substitute::escape;
use super::{InputKind, Preprocessor};
use crate::token::{Token, TokenFlags, TokenKind};
use limpide_source::{FileId, Loc, Sources};

/// A longer gap is a line marker.
const MAX_BLANK_LINES: u32 = 8;

/// What `-E` prints.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// `-P`.
    pub no_line_markers: bool,
    /// `-dD`.
    pub definitions: bool,
    /// `-dN`: the definitions lack all but the name.
    pub only_names: bool,
    /// `-dI`.
    pub includes: bool,
    /// `-fdirectives-only`: macros are left as they are, for a later run to expand.
    pub only_directives: bool,
    /// `-dM`.
    pub only_macros: bool,
    /// `-C`.
    pub comments: bool,
}

#[derive(Default)]
pub struct Printer {
    pub options: PrintOptions,
    text: Vec<u8>,
    /// The file and the line that a reader of the text would take the last line for.
    file: Option<FileId>,
    line: u32,
    /// The last token, unless it is on an earlier line.
    previous: Option<TokenKind>,
}

impl Printer {
    fn end_line(&mut self) {
        if self.previous.take().is_some() {
            self.text.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    fn mark(&mut self, sources: &Sources, at: Loc, flag: &str) {
        let Some(position) = sources.position(at) else {
            return;
        };
        self.end_line();
        self.file = Some(position.file);
        self.line = position.line;
        if !self.options.no_line_markers {
            self.text.extend(format!("# {} \"", position.line).bytes());
            // Scripts that gather dependencies from markers know only GCC's name for what is no file.
            let name = sources.name(position.file);
            escape(
                if name.starts_with(BUILT_IN_FOLDER) {
                    "<built-in>"
                } else {
                    name
                }
                .as_bytes(),
                &mut self.text,
            );
            let system = if sources.is_system(sources.expansion_point(at)) {
                " 3"
            } else {
                ""
            };
            self.text.extend(
                ["\"", flag, system, "\n"]
                    .iter()
                    .flat_map(|part| part.bytes()),
            );
        }
    }

    /// Goes to the line of `at`, and returns its column.
    fn move_to(&mut self, sources: &Sources, at: Loc) -> u32 {
        let Some(position) = sources.position(at) else {
            return 1;
        };
        if (self.file, self.line) != (Some(position.file), position.line) {
            self.end_line();
            let gap = position.line.wrapping_sub(self.line);
            if self.file == Some(position.file)
                && gap <= MAX_BLANK_LINES
                && !self.options.no_line_markers
            {
                self.text.resize(self.text.len() + gap as usize, b'\n');
                self.line = position.line;
            } else {
                self.mark(sources, at, "");
            }
        }
        position.byte_column
    }

    fn directive(&mut self, sources: &Sources, at: Loc, parts: &[&[u8]]) {
        self.end_line();
        self.move_to(sources, at);
        self.text.extend(parts.iter().copied().flatten());
        self.previous = Some(TokenKind::Pragma);
        self.end_line();
    }

    /// Prints a token. If it `may_join`, it did not follow the last one in the source.
    #[inline]
    fn token(&mut self, token: Token, spelling: &[u8], may_join: bool) {
        let needs_space = match (self.previous.replace(token.kind), self.text.last()) {
            (Some(_), _) if token.flags.contains(TokenFlags::SPACE) => true,
            (Some(previous), Some(&last)) => {
                may_join && would_join(previous, last, token.kind, spelling[0])
            }
            // In the first column it would read back as a directive.
            _ => may_join && token.kind == TokenKind::Hash,
        };
        if needs_space {
            self.text.push(b' ');
        }
        self.text.extend_from_slice(spelling);
    }
}

/// Whether a token that ends with `last` and one that starts with `first` might read as something else side by side.
fn would_join(left: TokenKind, last: u8, right: TokenKind, first: u8) -> bool {
    use TokenKind::*;
    match (left, right) {
        (Identifier | Number, Identifier | Number | Char | String) => true,
        (Number, _) => {
            first == b'.'
                || matches!(first, b'+' | b'-') && matches!(last, b'e' | b'E' | b'p' | b'P')
        }
        (Dot, Number) => true,
        (Other, Identifier) => last == b'\\',
        _ => match last {
            b'+' | b'&' | b'|' => first == last || first == b'=',
            b'-' => b"->=".contains(&first),
            b'<' => b"<=:%".contains(&first),
            b'>' => b">=".contains(&first),
            b'/' => b"/*=".contains(&first),
            b'%' => b":>=".contains(&first),
            b':' => b":>%".contains(&first),
            b'*' | b'^' | b'!' | b'=' => first == b'=',
            b'.' | b'#' => first == last,
            _ => false,
        },
    }
}

impl Preprocessor {
    /// Preprocesses the whole unit to text, as `-E` does.
    pub fn print(&mut self, options: PrintOptions) -> Vec<u8> {
        let mut printer = Box::new(Printer {
            options,
            ..Printer::default()
        });
        printer.mark(&self.sources, self.main_start, "");
        self.printer = Some(printer);
        if options.comments {
            let suspended = self.includers.iter_mut().map(|includer| &mut includer.0);
            for lexer in suspended.chain([&mut self.lexer]) {
                lexer.comments = Some(Vec::new());
            }
        }
        if self.is_traditional {
            self.print_traditionally();
        } else {
            self.print_tokens(options);
        }
        let mut printer = self.printer.take().unwrap_or_default();
        printer.end_line();
        if options.only_macros {
            printer.text.clear();
            for (name, id) in self.macros.bound() {
                if let Some(definition) = self.definition(id) {
                    let rest = self.spell_definition(definition);
                    printer
                        .text
                        .extend([b"#define ", self.names.bytes(name), &rest, b"\n"].concat());
                }
            }
        }
        printer.text
    }

    fn print_tokens(&mut self, options: PrintOptions) {
        // Where a token would be that touches the last one in the source.
        let mut touching = Loc::NONE;
        let mut was_expanded = false;
        let is_assembly = self.input == InputKind::Assembly;
        let keeps_directives = is_assembly || self.input == InputKind::Preprocessed;
        loop {
            let mut token = self.unexpanded();
            if !options.only_directives {
                token = self.expand_from(token);
            }
            if token.kind == TokenKind::End {
                if self.leave_file() {
                    continue;
                }
                return;
            }
            let is_expanded = !self.expander.pending.is_empty();
            let at = if is_expanded {
                self.expander.origin
            } else {
                token.at
            };
            self.expander.produced += usize::from(is_expanded);
            if self.lexer.comments.is_some() {
                self.print_comments(self.sources.expansion_point(at));
            }
            if token.kind == TokenKind::Pragma {
                self.print_pragma(token, at);
                continue;
            }
            let Some(printer) = &mut self.printer else {
                return;
            };
            let spelling = token.spelling(&self.names);
            // A macro call may have spanned lines.
            let follows_call =
                was_expanded && !is_expanded && !printer.options.no_line_markers && !is_assembly;
            if token.flags.contains(TokenFlags::LINE_START)
                || printer.previous.is_none()
                || follows_call
            {
                let column = printer.move_to(&self.sources, at);
                if printer.previous.is_none() && token.flags.contains(TokenFlags::LINE_START) {
                    printer
                        .text
                        .resize(printer.text.len() + column as usize - 1, b' ');
                }
            }
            printer.token(
                token,
                spelling,
                token.at != touching && !(keeps_directives && token.kind == TokenKind::Hash),
            );
            touching = token.at.plus(spelling.len());
            was_expanded = is_expanded;
        }
    }

    pub(super) fn print_pragma(&mut self, pragma: Token, at: Loc) {
        let spelling = pragma.spelling(&self.names);
        let line = match spelling.strip_prefix(super::pragma::IDENT.as_bytes()) {
            Some(string @ [b' ', b'"', ..]) => [b"#ident", string].concat(),
            _ => [b"#pragma ", spelling].concat(),
        };
        self.print_line(at, &line);
        self.follow_printed_pragma(pragma);
    }

    /// Prints a line by itself.
    pub(super) fn print_line(&mut self, at: Loc, line: &[u8]) {
        if let Some(printer) = &mut self.printer {
            printer.directive(&self.sources, at, &[line]);
        }
    }

    /// Prints the comments of the current file that start before `limit`.
    pub(super) fn print_comments(&mut self, limit: Loc) {
        let (Some(printer), Some(comments)) = (&mut self.printer, &mut self.lexer.comments) else {
            return;
        };
        for (start, end) in comments.drain(..comments.partition_point(|comment| comment.0 < limit))
        {
            let Some((text, offset)) = self.sources.locate(start) else {
                continue;
            };
            let comment = &text[offset..offset + (end.0 - start.0) as usize];
            printer.move_to(&self.sources, start);
            printer.token(
                Token {
                    flags: TokenFlags::SPACE,
                    ..Token::bare(TokenKind::Other, start)
                },
                comment,
                false,
            );
            printer.line += memchr::memchr_iter(b'\n', comment).count() as u32;
            if !comment.starts_with(b"/*") {
                printer.end_line();
            }
        }
    }

    /// Marks the entry, from the directive at `from`, into the file that starts at `start`.
    pub(super) fn print_inclusion(&mut self, from: Loc, start: Loc) {
        self.print_comments(from);
        if let Some(printer) = &mut self.printer {
            printer.move_to(&self.sources, from);
            printer.mark(&self.sources, start, " 1");
        }
    }

    pub(super) fn print_file_change(&mut self, at: Loc, flag: &str) {
        if let Some(printer) = &mut self.printer {
            printer.mark(&self.sources, at, flag);
        }
    }

    /// Prints the `#define` that gave `name` this meaning, or the `#undef` that gave it none, if they are wanted.
    pub(super) fn print_definition(&mut self, name: Token, id: Option<MacroId>) {
        let options = match &self.printer {
            Some(printer) if printer.options.definitions => printer.options,
            _ => return,
        };
        self.print_comments(name.at);
        let (directive, rest) = match id.and_then(|id| self.definition(id)) {
            Some(_) if options.only_names => ("#define ", Vec::new()),
            Some(definition) => ("#define ", self.spell_definition(definition)),
            None => ("#undef ", Vec::new()),
        };
        if let Some(printer) = &mut self.printer {
            printer.directive(
                &self.sources,
                name.at,
                &[directive.as_bytes(), self.names.bytes(name.text), &rest],
            );
        }
    }

    /// Prints the pragma's effect, for a later run that will expand the macros.
    pub(super) fn print_restored_macro(&mut self, name: Token, id: Option<MacroId>) {
        let printer = self.printer.as_ref();
        if printer.is_some_and(|printer| printer.options.only_directives) {
            self.print_definition(name, None);
            if id.is_some() {
                self.print_definition(name, id);
            }
        }
    }

    /// Prints an `#include`, if that is wanted.
    pub(super) fn print_include_directive(&mut self, directive: Token, name: &HeaderName) {
        if let Some(printer) = &mut self.printer
            && printer.options.includes
        {
            let [open, close] = if name.is_angled {
                [b"<", b">"]
            } else {
                [b"\""; 2]
            };
            let parts = [
                b"#",
                directive.spelling(&self.names),
                b" ",
                open,
                &name.text,
                close,
            ];
            printer.directive(&self.sources, directive.at, &parts);
        }
    }

    /// What follows the name in a `#define`.
    pub(super) fn spell_definition(&self, definition: MacroDefinition) -> Vec<u8> {
        let mut text = Vec::new();
        if definition.is_function {
            let parameters = self.macros.parameters[definition.parameters.range()].iter();
            let name = |&name| {
                if name == self.words.va_args {
                    &[][..]
                } else {
                    self.names.bytes(name)
                }
            };
            let list = parameters.map(name).collect::<Vec<_>>().join(&b',');
            text = [
                &b"("[..],
                &list,
                if definition.is_variadic {
                    b"...)"
                } else {
                    b")"
                },
            ]
            .concat();
        }
        text.push(b' ');
        for piece in &self.macros.pieces[definition.pieces.range()] {
            if piece.token.flags.contains(TokenFlags::SPACE) {
                text.push(b' ');
            }
            if matches!(
                piece.role,
                PieceRole::Stringized(_) | PieceRole::OptionalStart { stringized: true }
            ) {
                text.push(b'#');
            }
            text.extend_from_slice(piece.token.spelling(&self.names));
            if matches!(piece.role, PieceRole::OptionalStart { .. }) {
                text.push(b'(');
            }
        }
        text
    }
}
