//! The browser as the compiler's host: one text, its input, and the headers of the interpreter's C library.

use limpide_compiler::Host;
use limpide_compiler::failure::Result;
use limpide_compiler::options::CompilerOptions;
use limpide_compiler::options::words::CommandWord;
use limpide_explain::ExplainHost;
use limpide_source::{FileSystem, MemoryFiles};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

const HEADER_FOLDER: &str = "/usr/include";

macro_rules! headers {
    ($($name:literal)*) => {
        const HEADERS: &[(&str, &str)] = &[$(($name, include_str!(concat!("../include/", $name)))),*];
        const ADVICE: &str = concat!(
            "the playground has one file, the compiler's own headers such as <stdint.h>, and only these of the C library:",
            $(" <", $name, ">"),*
        );
    };
}

headers!("assert.h" "ctype.h" "errno.h" "fenv.h" "inttypes.h" "math.h" "setjmp.h" "stdio.h" "stdlib.h" "string.h" "strings.h" "unistd.h");

pub struct BrowserHost<'a> {
    files: Arc<MemoryFiles>,
    input: &'a str,
    now: u64,
}

impl<'a> BrowserHost<'a> {
    pub fn new(path: &Path, text: &str, input: &'a str, now: u64) -> BrowserHost<'a> {
        let mut files = MemoryFiles::default();
        for &(name, header) in HEADERS {
            files.insert(Path::new(HEADER_FOLDER).join(name), header);
        }
        files.insert(path, text);
        BrowserHost {
            files: Arc::new(files),
            input,
            now,
        }
    }
}

impl Host for BrowserHost<'_> {
    fn files(&self) -> Arc<dyn FileSystem> {
        self.files.clone()
    }

    fn now(&self) -> u64 {
        self.now
    }
}

impl ExplainHost for BrowserHost<'_> {
    fn options_of(&self, words: Vec<CommandWord>) -> Result<CompilerOptions> {
        let mut options = CompilerOptions::from_words(words)?;
        let paths = &mut options.c.preprocessor.paths;
        paths.standard = vec![HEADER_FOLDER.into()];
        paths.advice = Some(ADVICE);
        Ok(options)
    }

    /// The page has the diagnostics, and there is no terminal.
    fn speaker(&self) -> fn(String) {
        drop
    }

    fn run_input(&self) -> Box<dyn Read + '_> {
        Box::new(self.input.as_bytes())
    }

    fn how_to_give(&self, _option: &str) -> String {
        "Type one in the box under the editor. A space stands for the empty text.".into()
    }
}
