//! `-Wimplicit-fallthrough`: a `case` that the statements before it run into.
//!
//! ```text
//!     case 1: f();
//!     case 2: g();        warning: `f()` falls through
//!             /* fall through */
//!     case 3: h();        announced
//!     case 4: break;      falling into a jump does nothing
//! ```
//!
//! One walk over the body of each `switch` keeps the latest statement that control can run on from. A nested `switch`
//! has had its own walk. Comments are not kept: the text before a label is read again when a warning is due.

use super::folded_truth;
use crate::check::Checker;
use crate::check::report::warning;
use crate::tree::*;
use limpide_source::{Loc, Warning};

/// How far before a label its comments are looked for.
const COMMENT_REACH: usize = 4096;

#[derive(Clone, Copy)]
struct Fall {
    statement: Loc,
    label: Loc,
}

struct FallthroughWalk<'a> {
    checker: &'a Checker<'a>,
    /// The statement from which control runs on to this point, unless that is announced or there is none.
    source: Option<Loc>,
    /// A fall into the latest label. It counts once a statement other than a jump follows.
    pending: Option<Fall>,
    found: Vec<Fall>,
    loops: u32,
    /// How many enclosing statements hide their labels from GCC's warning: the first arm of an `if`, and an inner block
    /// with variables. Programs rely on that, since a second way into these is plainly meant.
    shelters: u32,
    has_break: bool,
}

impl Checker<'_> {
    /// Notes that the next statement has the attribute `fallthrough`.
    pub fn announce_fallthrough(&mut self) {
        self.seen.fallthroughs.push(self.unit.stmts.next_idx());
    }

    pub fn warn_of_fallthrough(&mut self, id: SwitchId) {
        let switch = &self.unit[id];
        let mut walk = FallthroughWalk {
            checker: self,
            source: None,
            pending: None,
            found: Vec::new(),
            loops: 0,
            shelters: 0,
            has_break: false,
        };
        match self.unit[switch.body].kind {
            StmtKind::Block(statements, _) => walk.sequence(statements),
            _ => walk.statement(switch.body),
        }
        let may_match_nothing = switch.default.is_none() && !self.covers_every_value(switch);
        let runs_out = walk
            .source
            .is_some_and(|source| !self.pp.sources.is_system(source));
        let is_open_ended = walk.has_break || runs_out || may_match_nothing;
        for fall in walk.found {
            let diagnostic = warning(
                Warning::ImplicitFallthrough,
                fall.statement,
                "this statement falls through to the next case",
            )
            .note(fall.label, "that case is here")
            .help("add 'break;', or '__attribute__((fallthrough));' if this is meant");
            self.report(diagnostic);
        }
        if is_open_ended {
            self.seen.open_ended_switches.insert(id);
        }
    }

    /// Whether one of the comments directly before a label says that the fall is meant.
    fn is_announced(&self, label: Loc) -> bool {
        let Some((text, offset)) = self.pp.sources.locate(label) else {
            return false;
        };
        let level = self.warning_value(Warning::ImplicitFallthrough);
        let before = String::from_utf8_lossy(&text[offset.saturating_sub(COMMENT_REACH)..offset]);
        let mut rest = &*before;
        while let Some((earlier, comment)) = split_last_comment(rest) {
            if announces_fall(comment, level) {
                return true;
            }
            rest = earlier;
        }
        false
    }
}

impl FallthroughWalk<'_> {
    fn statement(&mut self, id: StmtId) {
        use StmtKind::*;
        let unit = &self.checker.unit;
        let Stmt { kind, at } = unit[id];
        match kind {
            Empty if self.checker.seen.fallthroughs.binary_search(&id).is_ok() => self.step(None),
            Empty | Declare(_) | DeclareStatic(_) | Cleanup(..) => {}
            Expr(value) => self.expression(value),
            DeclareValue(..) | DeclareList(..) | Asm(_) => self.step(Some(at)),
            Block(statements, _) => self.block(statements, at),
            If(..) => self.if_statement(id),
            While(condition, body) => self.tested_loop(Some(condition), body),
            For {
                condition, body, ..
            } => self.tested_loop(condition, body),
            DoWhile(body, condition) => {
                self.loop_body(body);
                match folded_truth(unit, condition) {
                    Some(false) => {}
                    Some(true) => self.jump(),
                    None => self.step(Some(unit[condition].at)),
                }
            }
            Switch(inner) => {
                let is_open_ended = self.checker.seen.open_ended_switches.contains(&inner);
                self.step(is_open_ended.then_some(at));
            }
            Label(label) => self.label(label),
            Break => {
                self.has_break |= self.loops == 0;
                self.jump();
            }
            Continue | Goto(_) | ComputedGoto(_) | Return(None) => self.jump(),
            Return(Some(_)) => self.step(None),
        }
    }

    fn sequence(&mut self, statements: List<StmtId>) {
        use StmtKind::*;
        let unit = &self.checker.unit;
        let mut is_dead = false;
        for &statement in &unit[statements] {
            let kind = unit[statement].kind;
            // Other statements may hold a label.
            if is_dead
                && matches!(
                    kind,
                    Empty | Expr(_) | Break | Continue | Goto(_) | Return(_)
                )
            {
                continue;
            }
            self.statement(statement);
            is_dead = match kind {
                Expr(value) => self.source.is_none() && !self.checker.can_finish(value),
                _ => matches!(kind, Break | Continue | Goto(_) | Return(_)),
            };
        }
    }

    fn block(&mut self, statements: List<StmtId>, at: Loc) {
        use StmtKind::*;
        let unit = &self.checker.unit;
        let mut kinds = unit[statements].iter().map(|&inner| unit[inner].kind);
        let ends_in_test = matches!(
            kinds.clone().next_back(),
            Some(If(_, _, None) | While(..) | For { .. })
        );
        if !kinds.any(|kind| matches!(kind, Declare(_) | DeclareValue(..) | DeclareList(..))) {
            return self.sequence(statements);
        }
        self.shelters += 1;
        self.sequence(statements);
        self.shelters -= 1;
        if ends_in_test {
            self.source = self.source.and(Some(at));
        }
    }

    /// Passes a statement that does something. Control runs on from `source`, if it does.
    fn step(&mut self, source: Option<Loc>) {
        self.found.extend(self.pending.take());
        self.source = source;
    }

    fn jump(&mut self) {
        self.pending = None;
        self.source = None;
    }

    fn label(&mut self, label: LabelId) {
        let Label { name, at, .. } = self.checker.unit[label];
        let Some(statement) = self.source else {
            return;
        };
        if self.shelters > 0 || self.checker.is_announced(at) {
            self.source = None;
        } else if name.is_none() {
            self.source = None;
            self.pending = Some(Fall {
                statement,
                label: at,
            });
        }
    }

    fn expression(&mut self, value: ExprId) {
        let unit = &self.checker.unit;
        if !self.checker.can_finish(value) {
            self.step(None);
        } else if let ExprKind::Statements(block, last) = unit[value].kind {
            self.statement(block);
            if let Some(last) = last {
                self.expression(last);
            }
        } else if self.checker.does_something(value) {
            self.step(Some(unit[value].at));
        }
    }

    fn if_statement(&mut self, mut id: StmtId) {
        let unit = &self.checker.unit;
        let mut source = None;
        while let Stmt {
            kind: StmtKind::If(condition, then, otherwise),
            at,
        } = unit[id]
        {
            let truth = folded_truth(unit, condition);
            if truth.is_none() {
                self.step(Some(at));
            }
            let before = self.source;
            if truth != Some(false) {
                self.shelters += 1;
                self.statement(then);
                self.shelters -= 1;
                source = source.or(self.source.and(Some(at)));
            }
            self.source = before.filter(|_| truth != Some(true));
            match otherwise {
                Some(next) if truth != Some(true) => id = next,
                _ => {
                    self.source = source.or(self.source);
                    return;
                }
            }
        }
        self.statement(id);
        // When it optimizes, GCC takes `else break;` for the end of the case.
        if !is_lone_jump(unit, id) {
            self.source = source.or(self.source);
        }
    }

    /// A loop that starts by jumping to its test. As in GCC, leaving one by `break` is no fall.
    fn tested_loop(&mut self, condition: Option<ExprId>, body: StmtId) {
        let unit = &self.checker.unit;
        let test = condition.filter(|&condition| folded_truth(unit, condition) != Some(true));
        if test.is_some() {
            self.jump();
        }
        self.loop_body(body);
        self.jump();
        self.source = test.map(|test| unit[test].at);
    }

    fn loop_body(&mut self, body: StmtId) {
        self.loops += 1;
        self.statement(body);
        self.loops -= 1;
    }
}

fn is_lone_jump(unit: &Unit, statement: StmtId) -> bool {
    match unit[statement].kind {
        StmtKind::Block(statements, _) => {
            matches!(unit[statements], [only] if is_lone_jump(unit, only))
        }
        kind => matches!(
            kind,
            StmtKind::Break | StmtKind::Continue | StmtKind::Goto(_)
        ),
    }
}

/// If `text` ends with a comment and blanks, the text before the comment and the inside of the comment.
fn split_last_comment(text: &str) -> Option<(&str, &str)> {
    let trimmed = text.trim_end_matches(|c: char| c.is_whitespace() || c == '\\');
    if let Some(inside) = trimmed.strip_suffix("*/") {
        return inside.rsplit_once("/*");
    }
    let line = trimmed.rfind('\n').map_or(0, |newline| newline + 1);
    let ends_line = text[trimmed.len()..].contains('\n');
    let slashes = line + trimmed[line..].rfind("//").filter(|_| ends_line)?;
    Some((&trimmed[..slashes], &trimmed[slashes + 2..]))
}

/// The comments that GCC's manual lists for each level.
fn announces_fall(comment: &str, level: u64) -> bool {
    let is_for_lint = matches!(comment, "-fallthrough" | "@fallthrough@")
        || comment.trim_end() == "lint -fallthrough";
    match level {
        1 => true,
        2 => mentions_fall(&comment.to_ascii_lowercase()),
        3 => is_for_lint || states_fall(comment),
        4 => {
            is_for_lint
                || matches!(
                    comment.trim_matches([' ', '\t']),
                    "FALLTHROUGH" | "FALLTHRU"
                )
        }
        _ => false,
    }
}

/// `text` without the first of these words that it starts with.
fn after_any<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    words.iter().find_map(|word| text.strip_prefix(word))
}

fn mentions_fall(comment: &str) -> bool {
    comment.split("fall").skip(1).any(|rest| {
        let rest = rest.strip_prefix('s').unwrap_or(rest);
        after_any(
            rest.trim_start_matches([' ', '\t', '-']),
            &["through", "thru"],
        )
        .is_some()
    })
}

/// Whether the comment is "fall through" and little else, in capitals, in title case or in small letters.
fn states_fall(comment: &str) -> bool {
    const PUNCTUATION: [char; 4] = [' ', '\t', '.', '!'];
    /// For each style: what may come first, and the words before and after the `hr` of "through".
    const STYLES: [[&[&str]; 3]; 3] = [
        [
            &["ELSE ", "ELSE, ", "INTENTIONAL ", "INTENTIONALLY "],
            &["FALLS T", "FALL T", "FALL-T", "FALLT"],
            &["HROUGH", "HRU"],
        ],
        [
            &["Else ", "Else, ", "Intentional ", "Intentionally "],
            &[
                "Falls T", "Falls t", "Fall T", "Fall t", "Fall-T", "Fall-t", "Fallt",
            ],
            &["hrough", "hru"],
        ],
        [
            &[
                "Else ",
                "Else, ",
                "Intentional ",
                "Intentionally ",
                "else ",
                "else, ",
                "intentional ",
                "intentionally ",
            ],
            &["falls t", "fall t", "fall-t", "fallt"],
            &["hrough", "hru"],
        ],
    ];
    let text = comment.trim_start_matches(PUNCTUATION);
    STYLES.iter().any(|[openings, falls, throughs]| {
        let text = after_any(text, openings).unwrap_or(text);
        let Some(rest) = after_any(text, falls).and_then(|rest| after_any(rest, throughs)) else {
            return false;
        };
        let remark = rest.trim_start_matches(PUNCTUATION);
        remark.is_empty() || remark.starts_with('-') && !remark.contains('\n')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_comment_serves_up_to_its_level() {
        for (comment, highest) in [
            ("no break", 1),
            ("FALL_THROUGH", 1),
            (" we fall-thru here ", 2),
            ("FallThrough", 2),
            ("fall through: on purpose", 2),
            (" Else, fall through. ", 3),
            ("INTENTIONAL FALL-THRU", 3),
            ("Falls through - on purpose", 3),
            (" FALLTHROUGH ", 4),
            ("@fallthrough@", 4),
        ] {
            for level in 1..=5 {
                assert_eq!(
                    announces_fall(comment, level),
                    level <= highest,
                    "{comment} at {level}"
                );
            }
        }
    }
}
