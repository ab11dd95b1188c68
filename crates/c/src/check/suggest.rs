//! Unknown names, and what the programmer probably meant by them.

use super::Checker;
use super::builtins::library;
use super::report::error;
use crate::tree::Entity;
use limpide_source::{Diagnostic, Loc, Symbol};

/// The standard types, objects and macros that are most often used without their header.
const STANDARD_NAMES: &[(&str, &str)] = &[
    ("assert.h", "assert static_assert"),
    (
        "errno.h",
        "errno EAGAIN EDOM EEXIST EINTR EINVAL ENOENT ENOMEM ERANGE",
    ),
    (
        "float.h",
        "DBL_EPSILON DBL_MAX DBL_MIN FLT_EPSILON FLT_MAX FLT_MIN",
    ),
    ("inttypes.h", "PRId32 PRId64 PRIu32 PRIu64 PRIx32 PRIx64"),
    (
        "limits.h",
        "CHAR_BIT CHAR_MAX CHAR_MIN INT_MAX INT_MIN LLONG_MAX LLONG_MIN LONG_MAX LONG_MIN PATH_MAX SHRT_MAX SHRT_MIN \
         UCHAR_MAX UINT_MAX ULLONG_MAX ULONG_MAX USHRT_MAX",
    ),
    (
        "math.h",
        "HUGE_VAL INFINITY M_E M_PI NAN isfinite isinf isnan",
    ),
    ("setjmp.h", "jmp_buf longjmp setjmp"),
    ("signal.h", "SIGINT SIGTERM raise sig_atomic_t signal"),
    ("stdalign.h", "alignas alignof"),
    ("stdarg.h", "va_arg va_copy va_end va_list va_start"),
    ("stdbool.h", "bool false true"),
    (
        "stddef.h",
        "NULL max_align_t offsetof ptrdiff_t size_t wchar_t",
    ),
    (
        "stdint.h",
        "INT16_MAX INT32_MAX INT32_MIN INT64_MAX INT64_MIN SIZE_MAX UINT16_MAX UINT32_MAX UINT64_MAX UINT8_MAX int16_t \
         int32_t int64_t int8_t intmax_t intptr_t uint16_t uint32_t uint64_t uint8_t uintmax_t uintptr_t",
    ),
    (
        "stdio.h",
        "BUFSIZ EOF FILE SEEK_CUR SEEK_END SEEK_SET fclose feof ferror fflush fgetc fgets fopen fread fseek ftell getc \
         getchar perror remove rename rewind stderr stdin stdout ungetc",
    ),
    (
        "stdlib.h",
        "EXIT_FAILURE EXIT_SUCCESS RAND_MAX atexit atof atoi atol bsearch getenv qsort rand srand strtod strtol \
         strtoul system",
    ),
    ("string.h", "strerror strtok"),
    ("sys/types.h", "off_t pid_t ssize_t"),
    ("time.h", "CLOCKS_PER_SEC clock clock_t time time_t"),
    ("unistd.h", "close read sleep usleep write"),
];

/// Searching for a similar name reads every declaration, so it stops after this many messages.
const MOST_SEARCHES: usize = 50;

const TYPE_KEYWORDS: [&str; 15] = [
    "char", "const", "double", "enum", "extern", "float", "int", "long", "short", "signed",
    "static", "struct", "typedef", "unsigned", "void",
];
const STATEMENT_KEYWORDS: [&str; 7] = [
    "break", "continue", "else", "return", "sizeof", "switch", "while",
];

/// The candidate that is spelled most like `name`, if one is close enough to be a slip of the fingers.
pub(super) fn closest<'a>(
    name: &[u8],
    candidates: impl Iterator<Item = &'a [u8]>,
) -> Option<&'a [u8]> {
    const LONGEST_COMPARED: usize = 64;
    let allowed = if name.len() > LONGEST_COMPARED {
        0
    } else {
        name.len().div_ceil(2).saturating_sub(1).min(2)
    };
    let plausible = |candidate: &&[u8]| {
        candidate.len().abs_diff(name.len()) <= allowed
            && candidate.starts_with(b"_") == name.starts_with(b"_")
    };
    let distance = |candidate: &[u8]| {
        let lower = |text: &[u8]| String::from_utf8_lossy(text).to_lowercase();
        strsim::osa_distance(&lower(name), &lower(candidate))
    };
    let ranked = candidates
        .filter(plausible)
        .map(|candidate| (distance(candidate), candidate));
    ranked
        .min_by_key(|&(distance, _)| distance)
        .filter(|&(distance, _)| distance <= allowed)
        .map(|(_, best)| best)
}

impl Checker<'_> {
    pub(super) fn may_search_for_names(&self) -> bool {
        let diagnostics = &self.pp.diagnostics;
        diagnostics.list().len() <= MOST_SEARCHES && !diagnostics.is_stopped()
    }

    /// Adds the advice to write `meant` for the name at the diagnostic's position.
    pub(super) fn did_you_mean(
        &self,
        diagnostic: Diagnostic,
        name: Symbol,
        meant: Option<&[u8]>,
    ) -> Diagnostic {
        let Some(meant) = meant.map(String::from_utf8_lossy) else {
            return diagnostic;
        };
        let start = diagnostic.at;
        let end = diagnostic.at.plus(self.pp.names.bytes(name).len());
        diagnostic.fix(format!("did you mean '{meant}'?"), start, end, meant)
    }

    /// Adds the header that declares `name`, or else the most similar of the `keywords` and the `wanted` names.
    pub(super) fn advise(
        &self,
        diagnostic: Diagnostic,
        name: Symbol,
        keywords: &[&str],
        wanted: impl Fn(Entity) -> bool,
    ) -> Diagnostic {
        let text = self.pp.names.text(name);
        let listed = STANDARD_NAMES
            .iter()
            .find(|(_, names)| names.split(' ').any(|known| known == text));
        let header = listed
            .map(|row| row.0)
            .or_else(|| library::find(&text).and_then(|function| function.header));
        if let Some(header) = header {
            return diagnostic.help(format!(
                "'{text}' is declared in <{header}>: add '#include <{header}>'"
            ));
        }
        if !self.may_search_for_names() {
            return diagnostic;
        }
        let declared = self
            .visible_bindings()
            .filter(|binding| wanted(binding.entity));
        let candidates = declared.map(|binding| self.pp.names.bytes(binding.name));
        let meant = closest(
            text.as_bytes(),
            candidates.chain(keywords.iter().map(|keyword| keyword.as_bytes())),
        );
        self.did_you_mean(diagnostic, name, meant)
    }

    /// Keeps quiet about a name for the rest of the function, or outside one, of the unit. Returns whether it is new.
    pub fn note_unknown(&mut self, name: Symbol) -> bool {
        let is_new = self.unknown_names.insert(name);
        if is_new && self.body.global.is_some() {
            self.body.unknown_names.push(name);
        }
        is_new
    }

    #[cold]
    pub(super) fn undeclared(&mut self, name: Symbol, at: Loc) {
        self.met_unknown_name = true;
        if self.note_unknown(name) {
            let diagnostic = error(at, format!("{} is not declared", self.quote(name)));
            let is_value = |entity| {
                matches!(
                    entity,
                    Entity::Local(_) | Entity::Global(_) | Entity::Enumerator(_)
                )
            };
            self.report(self.advise(diagnostic, name, &STATEMENT_KEYWORDS, is_value));
        }
    }

    /// Whether `name` is a misspelled keyword that starts a statement, rather than a type.
    pub fn resembles_statement_keyword(&self, name: Symbol) -> bool {
        closest(
            self.pp.names.bytes(name),
            STATEMENT_KEYWORDS.iter().map(|keyword| keyword.as_bytes()),
        )
        .is_some()
    }

    #[cold]
    pub fn unknown_type(&mut self, name: Symbol, at: Loc) {
        self.met_unknown_name = true;
        if !self.note_unknown(name) {
            return;
        }
        let diagnostic = error(at, format!("unknown type name {}", self.quote(name)));
        let diagnostic = match self.lookup_tag(name).map(|binding| binding.entity) {
            Some(Entity::Tag(ty)) => {
                let meant = self.types().display(ty, &self.pp.names);
                self.did_you_mean(diagnostic, name, Some(meant.as_bytes()))
            }
            _ => self.advise(diagnostic, name, &TYPE_KEYWORDS, |entity| {
                matches!(entity, Entity::Typedef(_))
            }),
        };
        self.report(diagnostic);
    }
}
