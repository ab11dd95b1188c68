//! The character sets of `-finput-charset` and `-fexec-charset`. Inside the compiler, all text is UTF-8.

/// Apart from UTF-8, each has one byte for a character, and agrees with ASCII.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Charset {
    #[default]
    Utf8,
    Ascii,
    /// ISO 8859-1, whose bytes are the first 256 code points.
    Latin1,
    /// ISO 8859-15.
    Latin9,
    Windows1252,
}

/// What the bytes from 0x80 to 0x9f stand for. Five stand for nothing.
const WINDOWS_ROWS: &str = "€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ";
/// What those from 0xa0 to 0xbf stand for.
const LATIN9_ROWS: &str = "\u{a0}¡¢£€¥Š§š©ª«¬\u{ad}®¯°±²³Žµ¶·ž¹º»ŒœŸ¿";

impl Charset {
    pub const CHOICES: &str = "UTF-8, ASCII, ISO-8859-1, ISO-8859-15 and CP1252";

    pub fn named(name: &str) -> Option<Charset> {
        let name = name.to_ascii_uppercase().replace(['-', '_'], "");
        Some(match name.as_str() {
            "UTF8" => Charset::Utf8,
            "ASCII" | "USASCII" => Charset::Ascii,
            "ISO88591" | "LATIN1" | "L1" => Charset::Latin1,
            "ISO885915" | "LATIN9" => Charset::Latin9,
            "CP1252" | "WINDOWS1252" => Charset::Windows1252,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Charset::Utf8 => "UTF-8",
            Charset::Ascii => "ASCII",
            Charset::Latin1 => "ISO-8859-1",
            Charset::Latin9 => "ISO-8859-15",
            Charset::Windows1252 => "CP1252",
        }
    }

    /// The character that a byte is by itself.
    fn character(self, byte: u8) -> Option<char> {
        let in_rows = |rows: &str, first: u8| rows.chars().nth((byte - first).into());
        match (self, byte) {
            (Charset::Utf8 | Charset::Ascii, 0x80..) => None,
            (Charset::Windows1252, 0x80..0xa0) => {
                in_rows(WINDOWS_ROWS, 0x80).filter(|&character| character != '\0')
            }
            (Charset::Latin9, 0xa0..0xc0) => in_rows(LATIN9_ROWS, 0xa0),
            _ => Some(byte.into()),
        }
    }

    /// The one byte that is the character, if there is one.
    pub fn byte(self, character: char) -> Option<u8> {
        if character.is_ascii() {
            return Some(character as u8);
        }
        (0x80..=0xff).find(|&byte| self.character(byte) == Some(character))
    }

    /// The text in UTF-8, or what is wrong with it.
    pub fn decode(self, bytes: Vec<u8>) -> Result<Vec<u8>, String> {
        if self == Charset::Utf8 {
            return Ok(bytes);
        }
        let mut text = String::with_capacity(bytes.len());
        for byte in bytes {
            let lacking = || format!("the byte {byte:#x} is no character of {}", self.name());
            text.push(self.character(byte).ok_or_else(lacking)?);
        }
        Ok(text.into_bytes())
    }
}
