//! Gives each input to limpide as a file, with one of the command lines that read its kind. Any located error is a
//! right answer; a panic, an internal error, a hang or runaway memory is not.
//!
//! `LIMPIDE_FUZZ_READER` names the kind, and `LIMPIDE_FUZZ_FOLDER` is a folder to write in. `tools/fuzz` sets both.

#![no_main]

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;

/// Each command is its words, and last the extension of the file that follows them.
fn commands(reader: &str) -> &'static [&'static str] {
    match reader {
        "preprocessor" => &["-E c", "-E -std=c23 -dD c", "-E -std=c89 -C c", "-M c"],
        "c" => &[
            "-S -fverify -O0 -g c",
            "-S -fverify -O2 -Wall -Wextra c",
            "-S -fverify -O2 -std=gnu23 --target=aarch64-linux-gnu c",
            "-c -fverify -O1 -std=gnu23 --target=wasm32-wasi c",
            "show ast -std=gnu89 c",
        ],
        "mini" => &[
            "-c -fverify -O0 mini",
            "-c -fverify -O2 mini",
            "-c -fverify -O2 --target=wasm32-wasi mini",
            "show cst mini",
            "show frames mini",
            "show dag mini",
            "show symbols --format json mini",
        ],
        "tac" => &[
            "-S -fverify -O0 tac",
            "-S -fverify -O2 tac",
            "-S -fverify -O2 --target=aarch64-linux-gnu tac",
            "-c -fverify -O0 --target=wasm32-wasi tac",
            "show available --steps tac",
            "show ssa --steps tac",
            "show ir -fverify -fpasses=local-const,local-copy,local-cse,global-const,global-cse,global-dce tac",
        ],
        "grammar" => &[
            "grammar bnf",
            "grammar ebnf",
            "grammar y",
            "grammar --rewrite left-recursion,left-factor bnf",
            "grammar --show table --method ll2 --format latex bnf",
            "grammar --parse 101.01 bnf",
            "grammar --parse a+b*c --evaluator fixed-point --cycles iterate --rounds 20 bnf",
        ],
        "tokens" => &[
            "scan -e if(x1<=10.5)é=\"y\";//z tokens",
            "scan --show min tokens",
        ],
        _ => panic!("unknown reader '{reader}'"),
    }
}

fn variable(name: &str) -> String {
    std::env::var(name).expect("tools/fuzz sets the environment")
}

static COMMANDS: LazyLock<&[&str]> = LazyLock::new(|| commands(&variable("LIMPIDE_FUZZ_READER")));
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| variable("LIMPIDE_FUZZ_FOLDER").into());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // The length chooses, so that an input is a plain file with which the command can be run again by hand.
    let (words, extension) = COMMANDS[input.len() % COMMANDS.len()]
        .rsplit_once(' ')
        .expect("it has an extension");
    let file = FOLDER.join("input").with_extension(extension);
    std::fs::write(&file, input).expect("the folder is writable");
    let mut arguments: Vec<OsString> = words
        .split(' ')
        .map(Into::into)
        .chain([file.into()])
        .collect();
    if words.starts_with('-') {
        arguments.extend(["-fthreads=1".into(), "-o".into(), "/dev/null".into()]);
    }
    if let Err(failure) = limpide::execute(arguments) {
        assert!(
            failure.status != limpide::Failure::INTERNAL,
            "limpide {words}: {failure}"
        );
    }
});
