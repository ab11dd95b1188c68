//! The commands in the manual's sessions print what it says. With `LIMPIDE_REFRESH=1`, the page is made to say it.

use crate::support::{self, LIMPIDE};
use libtest_mimic::Trial;
use std::path::Path;

pub fn trials() -> Vec<Trial> {
    let trial =
        |page, folder| Trial::test(format!("tour/{page}"), move || Ok(check(page, folder)?));
    let workbench = [
        "docs/automata.md",
        "docs/grammars.md",
        "docs/attribute-grammars.md",
    ];
    // The tour shows x86-64 code, without naming the target.
    let tour = trial("docs/tour.md", "examples").with_ignored_flag(!cfg!(target_arch = "x86_64"));
    workbench
        .map(|page| trial(page, "examples/grammars"))
        .into_iter()
        .chain([tour])
        .collect()
}

/// Runs the commands of a page in `folder`.
fn check(name: &str, folder: &str) -> Result<(), String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let path = root.join(name);
    let page = std::fs::read_to_string(&path).unwrap();
    let mut fresh = String::new();
    let mut in_session = false;
    for line in page.lines() {
        let command = line.strip_prefix("$ ").filter(|_| in_session);
        in_session &= line != "```";
        if !in_session || command.is_some() {
            fresh += &format!("{line}\n");
        }
        in_session |= line == "```console";
        if let Some(command) = command {
            let script = format!("PATH=${{0%/*}}:$PATH; {command}");
            let outcome = support::run(
                &root.join(folder),
                "bash",
                &["-o", "pipefail", "-c", &script, LIMPIDE],
                "",
            );
            outcome.expect(
                outcome.status == 0 && outcome.stderr.is_empty(),
                "success, and no message",
            )?;
            fresh += &outcome.stdout;
        }
    }
    if std::env::var_os("LIMPIDE_REFRESH").is_some() {
        return std::fs::write(&path, fresh).map_err(|error| error.to_string());
    }
    match (1..)
        .zip(page.lines().zip(fresh.lines()))
        .find(|(_, (said, found))| said != found)
    {
        Some((number, (said, found))) => Err(format!(
            "{name}:{number} says\n{said}\nbut limpide prints\n{found}\n\
             If that is right, run: LIMPIDE_REFRESH=1 cargo test --test suite -- tour"
        )),
        None => Ok(()),
    }
}
