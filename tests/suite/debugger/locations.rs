//! The back end's account of where values are holds at every instruction, not only where statements begin.
//!
//! gdb single-steps `locations.c`, whose variables' names say what their values must be.

use super::run_in_debugger;
use crate::programs::machine;
use crate::support::{self, LIMPIDE};
use libtest_mimic::{Completion, Trial};

const FILES: [(&str, &str); 3] = [
    ("locations.c", include_str!("locations.c")),
    ("locations.py", include_str!("locations.py")),
    ("checkpoint.c", "void checkpoint(void) {}\n"),
];

fn check(target: &str, flags: &[&str]) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in FILES {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let common = [
        machine(target).flag,
        "-g",
        "-static",
        "locations.c",
        "checkpoint.c",
    ];
    support::run(folder.path(), LIMPIDE, &[&common, flags].concat(), "").expect_status(0)?;

    let session = run_in_debugger(folder.path(), target, "./a.out", "locations.py")?;
    session.expect(
        !session.stdout.contains("fault:"),
        "no wrong or missing value",
    )?;
    session.expect(
        session.stdout.contains("passed 14 checkpoints"),
        "a stop at each checkpoint",
    )
}

pub fn trials() -> Vec<Trial> {
    let trial = |target: &'static str, flags: &'static [&str]| {
        let name = format!("debugger/locations{}::{target}", flags[0]);
        Trial::ignorable_test(name, move || {
            if let Some(obstacle) = machine(target).obstacle() {
                return Ok(Completion::ignored_with(obstacle));
            }
            check(target, flags)?;
            Ok(Completion::Completed)
        })
    };
    vec![
        trial("x86_64", &["-O2"]),
        trial("x86_64", &["-Os", "-gdwarf-4", "-fno-omit-frame-pointer"]),
        trial("aarch64", &["-O2"]),
    ]
}
