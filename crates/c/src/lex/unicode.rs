//! Characters beyond ASCII in names, written in UTF-8 or as universal character names.

/// The character at the start of `text` and the length of its spelling, if it is UTF-8, `\uXXXX` or `\UXXXXXXXX`.
pub fn decode(text: &[u8]) -> Option<(char, usize)> {
    let length = match text {
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        _ => {
            let character = text[..text.len().min(4)]
                .utf8_chunks()
                .next()?
                .valid()
                .chars()
                .next()?;
            return Some((character, character.len_utf8()));
        }
    };
    let code = text.get(2..length)?.iter().try_fold(0, |code, &digit| {
        Some(code << 4 | char::from(digit).to_digit(16)?)
    });
    Some((char::from_u32(code?)?, length))
}

/// Whether a character beyond ASCII may be part of a name (C11, annex D.1).
#[rustfmt::skip]
pub fn continues_name(character: char) -> bool {
    let code = u32::from(character);
    matches!(code,
        0xA8 | 0xAA | 0xAD | 0xAF | 0xB2..=0xB5 | 0xB7..=0xBA | 0xBC..=0xBE | 0xC0..=0xD6 | 0xD8..=0xF6
        | 0xF8..=0x167F | 0x1681..=0x180D | 0x180F..=0x1FFF | 0x200B..=0x200D | 0x202A..=0x202E | 0x203F..=0x2040
        | 0x2054 | 0x2060..=0x218F | 0x2460..=0x24FF | 0x2776..=0x2793 | 0x2C00..=0x2DFF | 0x2E80..=0x2FFF
        | 0x3004..=0x3007 | 0x3021..=0x302F | 0x3031..=0xD7FF | 0xF900..=0xFD3D | 0xFD40..=0xFDCF
        | 0xFDF0..=0xFE44 | 0xFE47..=0xFEFE | 0xFF00..=0xFFFD
    ) || (0x10000..0xF0000).contains(&code) && code & 0xFFFF <= 0xFFFD
}

/// Whether it may also come first (annex D.2).
pub fn starts_name(character: char) -> bool {
    let combines = matches!(u32::from(character), 0x300..=0x36F | 0x1DC0..=0x1DFF | 0x20D0..=0x20FF | 0xFE20..=0xFE2F);
    continues_name(character) && !combines
}

/// A name with its universal character names in UTF-8, so that both spellings are one symbol.
pub fn normalize(mut name: &[u8]) -> String {
    let mut normal = String::new();
    while let Some((character, length)) = decode(name) {
        normal.push(character);
        name = &name[length..];
    }
    normal
}
