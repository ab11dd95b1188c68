//! The bytes of a file, freed of what differs between editors.

use std::ops::Deref;
use std::sync::Arc;

/// Shared source text without a byte-order mark, in which every line, the last one too, ends with one `\n`.
#[derive(Clone, Debug)]
pub struct Text(Arc<Vec<u8>>);

impl Text {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Text {
        let mut bytes = bytes.into();
        if bytes.starts_with("\u{feff}".as_bytes()) {
            bytes.drain(..3);
        }
        if memchr::memchr(b'\r', &bytes).is_some() {
            normalize_line_ends(&mut bytes);
        }
        if !bytes.ends_with(b"\n") {
            bytes.push(b'\n');
        }
        Text(Arc::new(bytes))
    }
}

/// Turns each `\r\n`, and each `\r` alone, into `\n`.
fn normalize_line_ends(bytes: &mut Vec<u8>) {
    let mut length = 0;
    let mut follows_return = false;
    for index in 0..bytes.len() {
        let byte = bytes[index];
        let is_second_of_pair = follows_return && byte == b'\n';
        follows_return = byte == b'\r';
        if !is_second_of_pair {
            bytes[length] = if byte == b'\r' { b'\n' } else { byte };
            length += 1;
        }
    }
    bytes.truncate(length);
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::Text;

    #[test]
    fn line_ends_and_byte_order_mark_are_normalized() {
        assert_eq!(
            &*Text::new("\u{feff}a\r\n\r\nb\rc".as_bytes()),
            b"a\n\nb\nc\n"
        );
    }
}
