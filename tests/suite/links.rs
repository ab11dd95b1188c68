//! Each link between the manual's pages, or from one into the source, leads to a file and a heading that exist.

use libtest_mimic::Trial;
use std::fs;
use std::path::{Path, PathBuf};

pub fn trials() -> Vec<Trial> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut trials = Vec::new();
    for page in pages_in(root).chain(pages_in(&root.join("docs"))) {
        let name = format!("links/{}", page.strip_prefix(root).unwrap().display());
        trials.push(Trial::test(name, move || Ok(check(&page)?)));
    }
    trials
}

fn pages_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).unwrap();
    entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
}

fn check(page: &Path) -> Result<(), String> {
    let text = fs::read_to_string(page).unwrap();
    let broken: Vec<_> = links(&text).filter(|link| !resolves(page, link)).collect();
    if broken.is_empty() {
        Ok(())
    } else {
        Err(format!("these links lead nowhere: {}", broken.join(", ")))
    }
}

/// The destinations within the project. Every other piece between fences is code.
fn links(text: &str) -> impl Iterator<Item = &str> {
    text.split("```")
        .step_by(2)
        .flat_map(|prose| prose.split("](").skip(1))
        .filter_map(|rest| Some(rest.split_once(')')?.0))
        .filter(|link| !link.contains("://"))
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let destination = match file {
        "" => page.to_owned(),
        _ => page.with_file_name(file),
    };
    if anchor.is_empty() {
        return destination.exists();
    }
    let text = fs::read_to_string(destination).unwrap_or_default();
    let mut headings = text.lines().filter(|line| line.starts_with('#'));
    headings.any(|heading| anchor_of(heading) == anchor)
}

/// As GitHub spells it.
fn anchor_of(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase();
    let is_kept = |letter: &char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    title.replace(' ', "-").chars().filter(is_kept).collect()
}
