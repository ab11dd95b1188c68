//! The file and folder that preprocessed text came from.
//!
//! distcc compiles that text on another machine under a made-up name, and the object must not show it. As in gcc's
//! output, the first line marker names the file, and a second one that ends in `//` names the working directory.

#[derive(Default)]
pub struct OriginalNames {
    pub file: Option<String>,
    pub directory: Option<String>,
}

impl OriginalNames {
    pub fn read(text: &[u8]) -> OriginalNames {
        let mut names = text.split(|&byte| byte == b'\n').map_while(marked_name);
        let file = names.next();
        let second = names.next().unwrap_or_default();
        let directory = second.strip_suffix("//").map(str::to_owned);
        OriginalNames { file, directory }
    }
}

/// Adds the directory's marker, and repeats the file's so that the lines after it keep their place.
pub fn record_directory(text: &mut Vec<u8>, directory: &str) {
    let first = text
        .split_inclusive(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    if marked_name(first).is_some() && !directory.contains('\n') {
        let marker = format!(
            "# 1 \"{}//\"\n",
            directory.replace('\\', "\\\\").replace('"', "\\\"")
        );
        text.splice(..0, [first, marker.as_bytes()].concat());
    }
}

/// The name in a line such as `# 1 "main.c"`.
fn marked_name(line: &[u8]) -> Option<String> {
    let marker = line.strip_prefix(b"# ")?.trim_ascii_end();
    let words = shlex::bytes::split(marker)?;
    match &words[..] {
        [number, name, ..] if number.iter().all(u8::is_ascii_digit) => {
            Some(String::from_utf8_lossy(name).into_owned())
        }
        _ => None,
    }
}
