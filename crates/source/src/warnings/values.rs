//! What follows the `=` of a flag such as `-Wformat=2` or `-Wstack-usage=4KiB`.

use super::Warning::{self, *};

const SIZE_SUFFIXES: [(&str, u64); 13] = [
    ("", 1),
    ("kB", 1000),
    ("KiB", 1 << 10),
    ("MB", 1000u64.pow(2)),
    ("MiB", 1 << 20),
    ("GB", 1000u64.pow(3)),
    ("GiB", 1 << 30),
    ("TB", 1000u64.pow(4)),
    ("TiB", 1 << 40),
    ("PB", 1000u64.pow(5)),
    ("PiB", 1 << 50),
    ("EB", 1000u64.pow(6)),
    ("EiB", 1 << 60),
];

impl Warning {
    /// The bits of the value of `-Wbidi-chars`, beside 1 for `unpaired`.
    pub const BIDI_ANY: u64 = 2;
    pub const BIDI_UCN: u64 = 4;

    /// The values of `-Wshadow=compatible-local`, `-Wshadow=local` and `-Wshadow`.
    pub const SHADOW_COMPATIBLE: u64 = 1;
    pub const SHADOW_LOCAL: u64 = 2;
    pub const SHADOW_GLOBAL: u64 = 3;

    /// Whether the value is a number of bytes. Any other is a level, where 0 is off.
    pub(super) fn takes_size(self) -> bool {
        matches!(
            self,
            AllocSizeLargerThan | FrameLargerThan | LargerThan | StackUsage
        )
    }

    /// The value that `-Wname` gives without an `=`.
    pub(super) fn plain_value(self) -> u64 {
        match self {
            ArrayParameter | DanglingPointer | Normalized | StringopOverflow
            | UnusedConstVariable | UseAfterFree => 2,
            ImplicitFallthrough | StrictAliasing => 3,
            BidiChars => Self::BIDI_ANY,
            Shadow => Self::SHADOW_GLOBAL,
            _ if self.takes_size() => i64::MAX as u64,
            _ => 1,
        }
    }

    /// The value of a warning that is on by default or through a group.
    pub(super) fn value_in_group(self) -> u64 {
        match self {
            BidiChars | UnusedConstVariable => 1,
            _ => self.plain_value(),
        }
    }

    pub(super) fn parse_value(self, text: &str) -> Option<u64> {
        if self.takes_size() {
            return parse_size(text);
        }
        if self == BidiChars {
            let mut bits = 0;
            for word in text.split(',') {
                bits |= self.keyword_value(word)?;
            }
            return Some(bits);
        }
        self.keyword_value(text).or_else(|| text.parse().ok())
    }

    fn keyword_value(self, word: &str) -> Option<u64> {
        Some(match (self, word) {
            (BidiChars | Normalized, "none") => 0,
            (BidiChars, "unpaired") => 1,
            (BidiChars, "any") => Self::BIDI_ANY,
            (BidiChars, "ucn") => Self::BIDI_UCN,
            (CastAlign, "strict") => 2,
            (Normalized, "id") => 1,
            (Normalized, "nfc") => 2,
            (Normalized, "nfkc") => 3,
            (Shadow, "compatible-local") => Self::SHADOW_COMPATIBLE,
            (Shadow, "local") => Self::SHADOW_LOCAL,
            (Shadow, "global") => Self::SHADOW_GLOBAL,
            _ => return None,
        })
    }
}

fn parse_size(text: &str) -> Option<u64> {
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok();
    }
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let suffix = &text[digits.len()..];
    let (_, unit) = SIZE_SUFFIXES
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(suffix))?;
    Some(digits.parse::<u64>().ok()?.saturating_mul(*unit))
}
