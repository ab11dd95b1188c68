//! Lists of passes. A list nests: in `a(b,c),d`, the passes `b` and `c` run on a function only if
//! `a` has changed it.
//!
//! The levels write their lists in Rust, as [`PassListEntry`]s, and `-fpasses=` writes them as text. Both
//! become one flat list, in which each pass counts its [`Pass::followers`]:
//!
//! ```text
//! a(b(c),d),e     →     pass       a  b  c  d  e
//!                       followers  3  1  0  0  0
//! ```

use crate::{PASSES, Pass};

pub(crate) enum PassListEntry {
    Run(Pass),
    /// Runs the pass, and then the inner list if the pass has changed the function.
    IfChanged(Pass, &'static [PassListEntry]),
}

pub(crate) fn flatten(entries: &[PassListEntry]) -> Vec<Pass> {
    let mut passes = Vec::new();
    for entry in entries {
        match *entry {
            PassListEntry::Run(pass) => passes.push(pass),
            PassListEntry::IfChanged(pass, inner) => {
                let followers = flatten(inner);
                passes.push(Pass {
                    followers: followers.len(),
                    ..pass
                });
                passes.extend(followers);
            }
        }
    }
    passes
}

/// A piece of a list that is not a name in [`PASSES`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownPass(pub String);

/// Reads a list as `-fpasses=` takes it. It may be empty.
pub fn parse_passes(list: &str) -> Result<Vec<Pass>, UnknownPass> {
    const PUNCTUATION: [char; 3] = [',', '(', ')'];
    let unknown = |text: &str| UnknownPass(text.trim().into());
    let mut passes: Vec<Pass> = Vec::new();
    // The positions of the passes whose bracket is still open.
    let mut open = Vec::new();
    for piece in list.split_inclusive(PUNCTUATION) {
        let name = piece.trim_end_matches(PUNCTUATION).trim();
        if !name.is_empty() {
            let pass = PASSES.iter().find(|pass| pass.name == name);
            passes.push(*pass.ok_or_else(|| unknown(name))?);
        }
        if piece.ends_with('(') {
            let leader = passes.len().checked_sub(1).ok_or_else(|| unknown(piece))?;
            open.push(leader);
        } else if piece.ends_with(')') {
            let leader = open.pop().ok_or_else(|| unknown(piece))?;
            passes[leader].followers = passes.len() - leader - 1;
        }
    }
    match open.pop() {
        Some(leader) => Err(UnknownPass(format!("{}(", passes[leader].name))),
        None => Ok(passes),
    }
}
