//! The command line, tested from a shell in an empty folder. After each command, no temporary file may be left.

mod addressing;
mod classroom;
mod cold_parts;
mod compiling;
mod conventions;
mod coverage;
mod debug_records;
mod dispatch;
mod dwarf;
mod flow;
mod gcc_flags;
mod kernel;
mod linking;
mod nested;
mod objects;
mod outputs;
mod preprocessing;
mod probes;
mod profile;
mod sanitizers;
mod scale;
mod settings;
mod specs;
mod steps;
mod undefined;
mod views;
mod whole_program;
mod workbench;

use crate::support::{self, LIMPIDE, Outcome};
use libtest_mimic::Trial;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use tempfile::TempDir;

type Check = Result<(), String>;
type Test = (&'static str, fn(&Shell) -> Check);

/// Lists test functions under their own names.
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[super::Test] = &[$((stringify!($name), $name)),*];
    };
}
use tests;

pub fn trials() -> Vec<Trial> {
    let all = [
        addressing::TESTS,
        classroom::TESTS,
        cold_parts::TESTS,
        compiling::TESTS,
        conventions::TESTS,
        coverage::TESTS,
        debug_records::TESTS,
        dispatch::TESTS,
        dwarf::TESTS,
        flow::TESTS,
        gcc_flags::TESTS,
        kernel::TESTS,
        linking::TESTS,
        nested::TESTS,
        objects::TESTS,
        outputs::TESTS,
        preprocessing::TESTS,
        probes::TESTS,
        profile::TESTS,
        sanitizers::TESTS,
        scale::TESTS,
        settings::TESTS,
        specs::TESTS,
        steps::TESTS,
        undefined::TESTS,
        views::TESTS,
        whole_program::TESTS,
        workbench::TESTS,
    ]
    .concat();
    all.into_iter()
        .map(|(name, test)| Trial::test(format!("driver/{name}"), move || Ok(test(&Shell::new())?)))
        .collect()
}

/// A folder that starts with `hello.c`, whose program prints `42`.
pub struct Shell(TempDir);

impl Shell {
    fn new() -> Shell {
        let shell = Shell(tempfile::tempdir().unwrap());
        fs::create_dir(shell.0.path().join("tmp")).unwrap();
        shell.write(
            "hello.c",
            "int puts(const char *);\nint main(void) { puts(\"42\"); }\n",
        );
        shell
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(&path, text))
            .unwrap();
    }

    /// Writes a shell script that stands in for a tool.
    fn tool(&self, name: &str, script: &str) {
        self.write(name, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.0.path().join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Runs a script that stops at its first failure, with `limpide` on the path and its full name in `$L`.
    fn run(&self, script: &str) -> Result<Outcome, String> {
        let folder = self.0.path();
        let setting = r#"L=$0; PATH=${L%/*}:$PATH; export TMPDIR=$PWD/tmp"#;
        let outcome = support::run(
            folder,
            "bash",
            &[
                "-eo",
                "pipefail",
                "-c",
                &format!("{setting}\n{script}"),
                LIMPIDE,
            ],
            "",
        );
        let pattern =
            Path::new(&glob::Pattern::escape(folder.to_str().unwrap())).join("**/.limpide-*");
        let left = glob::glob(pattern.to_str().unwrap()).unwrap().next();
        outcome.expect(
            left.is_none(),
            format_args!("no temporary file, but found {left:?}"),
        )?;
        Ok(outcome)
    }

    /// The script must succeed, print this, and say nothing on standard error.
    fn prints(&self, script: &str, expected: &str) -> Check {
        let outcome = self.run(script)?;
        outcome.expect_status(0)?;
        outcome.expect(outcome.stderr.is_empty(), "nothing on standard error")?;
        outcome.expect(
            outcome.stdout.trim_end() == expected,
            format_args!("the output\n{expected}"),
        )
    }

    fn succeeds(&self, script: &str) -> Check {
        self.run(script)?.expect_status(0)
    }

    fn fails(&self, script: &str, status: i32, message: &str) -> Check {
        let outcome = self.run(script)?;
        outcome
            .expect_status(status)
            .and_then(|()| outcome.expect_message(message))
    }
}
