//! `passes`: what each pass did to each function, as a diff with the pass's own reasons.

use super::diff::{self, Hunk, Listing};
use super::ledger::Ledger;
use super::remarks::Decision;
use crate::code::Line;
use crate::document::{Functions, aside, paragraphs};
use crate::{At, Chosen, Lens, Printout, View};
use limpide_draw::text::{BAD, FAINT, GOOD, NOTABLE, PLAIN, paint};
use limpide_ir::text::Printer;
use limpide_ir::{Fragment, Function, GlobalId, Module, Remark, RemarkKind};
use limpide_opt::{Observer, Pass};
use limpide_source::Loc;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::BTreeMap;

/// Watches the pass manager. It keeps one copy of each function, and prints it only after a change.
pub struct History {
    chosen: Chosen,
    /// Off if only the remarks are wanted.
    follows_code: bool,
    trails: FxHashMap<GlobalId, Trail>,
    pub(super) remarks: Vec<(GlobalId, Remark)>,
}

struct Trail {
    func: Function,
    ledger: Ledger,
    listing: Listing,
    /// Whether `listing` is not what the changes so far lead to.
    starts_over: bool,
    /// The pass that has the function now.
    running: Option<Change>,
    changes: Vec<Change>,
    timeline: Vec<PassRun>,
}

/// A pass had the function.
#[derive(Clone, Serialize)]
struct PassRun {
    pass: &'static str,
    changed: bool,
}

/// One run of a pass on one function.
#[derive(Clone, PartialEq)]
pub struct Change {
    pub pass: &'static str,
    summary: &'static str,
    rules: BTreeMap<&'static str, u32>,
    remarks: Vec<Remark>,
    base: Option<Listing>,
    /// Empty if the pass removed the function.
    hunks: Vec<Hunk>,
}

impl History {
    pub fn new(chosen: Chosen, follows_code: bool) -> History {
        History {
            chosen,
            follows_code,
            trails: FxHashMap::default(),
            remarks: Vec::new(),
        }
    }

    fn running(&mut self, function: GlobalId) -> Option<&mut Change> {
        self.trails.get_mut(&function)?.running.as_mut()
    }

    pub fn changes(&self, function: GlobalId) -> impl Iterator<Item = &Change> {
        self.trails
            .get(&function)
            .into_iter()
            .flat_map(|trail| trail.changes.iter().chain(&trail.running))
    }

    /// The functions that some pass has seen, in the order of the source.
    pub fn functions(&self) -> Vec<GlobalId> {
        let mut functions: Vec<_> = self
            .trails
            .iter()
            .map(|(&id, trail)| (trail.func.at, id))
            .collect();
        functions.sort_unstable();
        functions.into_iter().map(|function| function.1).collect()
    }

    /// The changes that `is_shown` keeps.
    pub fn view(
        &self,
        lens: Lens,
        module: &Module,
        is_shown: impl Fn(GlobalId, &Change) -> bool,
    ) -> Functions<Changes> {
        let changes = |id| {
            self.changes(id)
                .filter(|it| is_shown(id, it))
                .map(|it| it.view(lens))
                .collect()
        };
        let view = |id| Changes {
            passes: changes(id),
            timeline: self.trails[&id].timeline.clone(),
        };
        self.functions()
            .into_iter()
            .map(|id| lens.named(module, id, view(id)))
            .collect()
    }
}

fn print(ledger: &mut Ledger, module: &Module, func: &Function) -> Listing {
    let printer = ledger.printer(module, func);
    let mut listing = Vec::from_iter(
        (module.name_of(func.global) != Fragment::NAME).then(|| (signature(&printer), func.at)),
    );
    for &block in &func.layout {
        listing.push((format!("{}:", printer.label(block)), Loc::NONE));
        listing.extend(
            printer
                .lines(block, false)
                .into_iter()
                .map(|(id, text)| (format!("    {text}"), func.loc(id))),
        );
    }
    listing
}

/// The header without the attributes, which passes learn on the way.
fn signature(printer: &Printer) -> String {
    printer
        .header()
        .split_inclusive(')')
        .next()
        .unwrap_or_default()
        .into()
}

fn has_same_code(one: &Function, other: &Function) -> bool {
    one.layout == other.layout
        && one
            .params
            .iter()
            .map(|it| it.var)
            .eq(other.params.iter().map(|it| it.var))
        && one
            .all_insts()
            .map(|id| &one[id])
            .eq(other.all_insts().map(|id| &other[id]))
}

/// Whether the numbers of variables or blocks have another meaning than before.
fn is_renumbered(pass: &Pass, before: &Function, after: &Function) -> bool {
    matches!(pass.name, "renumber" | "command")
        || after.vars.len() < before.vars.len()
        || after.blocks.len() < before.blocks.len()
}

impl Observer for History {
    fn before_pass(&mut self, pass: &Pass, func: &Function, module: &Module) {
        if !self.follows_code || !self.chosen.contains(func.global) {
            return;
        }
        let trail = self.trails.entry(func.global).or_insert_with(|| {
            let mut ledger = Ledger::default();
            let listing = print(&mut ledger, module, func);
            let (changes, timeline) = Default::default();
            Trail {
                func: func.clone(),
                ledger,
                listing,
                starts_over: true,
                running: None,
                changes,
                timeline,
            }
        });
        // A pass that removes the function never hands it back.
        trail.timeline.push(PassRun {
            pass: pass.name,
            changed: true,
        });
        let (rules, remarks, hunks) = Default::default();
        trail.running = Some(Change {
            pass: pass.name,
            summary: pass.summary,
            rules,
            remarks,
            base: None,
            hunks,
        });
    }

    fn after_pass(&mut self, pass: &Pass, func: &Function, module: &Module) {
        let Some(trail) = self.trails.get_mut(&func.global) else {
            return;
        };
        let (Some(change), Some(run)) = (trail.running.take(), trail.timeline.last_mut()) else {
            return;
        };
        run.changed = false;
        if has_same_code(&trail.func, func) {
            return;
        }
        if is_renumbered(pass, &trail.func, func) {
            trail.listing = print(&mut Ledger::default(), module, &trail.func);
            trail.ledger = Ledger::default();
            trail.starts_over = true;
        }
        trail.func.clone_from(func);
        let before = std::mem::replace(&mut trail.listing, print(&mut trail.ledger, module, func));
        // Renumbering may give slots and namesakes other suffixes, and does nothing else.
        let hunks = if pass.name == "renumber" {
            Vec::new()
        } else {
            diff::hunks(&before, &trail.listing)
        };
        if !hunks.is_empty() {
            run.changed = true;
            trail.changes.push(Change {
                base: std::mem::take(&mut trail.starts_over).then_some(before),
                hunks,
                ..change
            });
        }
    }

    fn remark(&mut self, function: GlobalId, remark: Remark) {
        if let Some(change) = self
            .running(function)
            .filter(|_| remark.kind == RemarkKind::Done)
        {
            change.remarks.push(remark.clone());
        }
        if self.chosen.contains(function) {
            self.remarks.push((function, remark));
        }
    }

    fn rule(&mut self, function: GlobalId, rule: &'static str, _: Loc) {
        if let Some(change) = self.running(function) {
            *change.rules.entry(rule).or_default() += 1;
        }
    }
}

#[derive(Serialize)]
pub struct Changes {
    passes: Vec<ChangeView>,
    /// Also the passes that changed nothing.
    timeline: Vec<PassRun>,
}

#[derive(Serialize)]
struct ChangeView {
    pass: &'static str,
    summary: &'static str,
    /// How often each named rewrite was applied.
    rules: BTreeMap<&'static str, u32>,
    remarks: Vec<Decision>,
    /// The code that the hunks apply to, unless it is what the previous pass left.
    #[serde(skip_serializing_if = "Option::is_none")]
    base: Option<Vec<Line>>,
    hunks: Vec<HunkView>,
}

#[derive(Serialize)]
struct HunkView {
    start: usize,
    lines: Vec<SignedLine>,
}

#[derive(Serialize)]
struct SignedLine {
    sign: char,
    text: String,
    at: Option<At>,
}

impl Change {
    fn view(&self, lens: Lens) -> ChangeView {
        let line = |(text, at): &(String, Loc)| Line {
            text: text.clone(),
            at: lens.at(*at),
        };
        let signed = |(sign, text, at): &(char, String, Loc)| SignedLine {
            sign: *sign,
            text: text.clone(),
            at: lens.at(*at),
        };
        let hunk = |hunk: &Hunk| HunkView {
            start: hunk.start,
            lines: hunk.lines.iter().map(signed).collect(),
        };
        ChangeView {
            pass: self.pass,
            summary: self.summary,
            rules: self.rules.clone(),
            remarks: self
                .remarks
                .iter()
                .map(|remark| Decision::new(lens, remark))
                .collect(),
            base: self
                .base
                .as_ref()
                .map(|listing| listing.iter().map(line).collect()),
            hunks: self.hunks.iter().map(hunk).collect(),
        }
    }
}

impl Functions<Changes> {
    /// Leaves out the functions that no pass changed.
    pub fn only_changed(mut self) -> Self {
        self.functions
            .retain(|function| !function.view.passes.is_empty());
        self
    }
}

impl ChangeView {
    fn text(&self) -> String {
        let mut text = format!(
            "{}: {}\n",
            paint(NOTABLE, &format!("pass {}", self.pass)),
            self.summary
        );
        let mut reasons: Vec<_> = self.remarks.iter().map(Decision::sentence).collect();
        reasons.dedup();
        let rule = |(name, &count): (&&str, &u32)| {
            if count > 1 {
                format!("{name} ({count} times)")
            } else {
                name.to_string()
            }
        };
        let rules: Vec<_> = self.rules.iter().map(rule).collect();
        if !rules.is_empty() {
            reasons.push(format!("rules: {}", rules.join(", ")));
        }
        if self.hunks.is_empty() {
            reasons.push("the function is gone".into());
        }
        text.extend(
            reasons
                .iter()
                .map(|reason| aside(&format!("  // {reason}"))),
        );
        let line = |SignedLine { sign, text, .. }: &SignedLine| {
            let style = match sign {
                '-' => BAD,
                '+' => GOOD,
                _ => PLAIN,
            };
            paint(style, &format!("{sign} {text}")) + "\n"
        };
        let hunks: Vec<String> = self
            .hunks
            .iter()
            .map(|hunk| hunk.lines.iter().map(line).collect())
            .collect();
        text + &hunks.join(&(paint(FAINT, "  ...") + "\n"))
    }
}

impl View for Changes {
    fn printout(&self) -> Printout {
        if self.passes.is_empty() {
            Printout::default().aside("no pass changed it")
        } else {
            Printout::default().listing(paragraphs(self.passes.iter().map(ChangeView::text)))
        }
    }
}
