//! Compares the stops of an optimized program with those at `-O0`.
//!
//! Optimized code may skip a stop, so counting visits would pair the wrong ones. But it may not invent a stop, nor
//! change their order: its stops must be a *subsequence* of those at `-O0`. Each is paired with the earliest remaining
//! one that it agrees with, which finds a pairing whenever there is one. A wrong value could pass for the right value of
//! a later visit only if all else in all frames did too, and the stops after it still found their partners.

use super::stops::{StackFrame, Stop};
use std::collections::HashSet;

/// A run that others are compared with.
pub struct Reference<'a> {
    lines: Vec<&'a str>,
    stops: Vec<Stop>,
    visited_lines: HashSet<usize>,
}

/// How much a run showed.
#[derive(Default)]
pub struct Coverage {
    /// How many variables the reference showed at the paired stops, and how many of them this run did.
    pub variables: f64,
    pub visible: f64,
    /// The first variable or frame that it did not show in full.
    pub first_hidden: Option<String>,
}

impl<'a> Reference<'a> {
    pub fn new(source: &'a str, mut stops: Vec<Stop>) -> Reference<'a> {
        let lines: Vec<&str> = source.lines().collect();
        // At a function's first line, `-O0` has yet to store the parameters. The next stop shows them.
        for index in (1..stops.len()).rev() {
            let frame = &stops[index - 1].frames[0];
            if is_at_first_line(frame, &lines) {
                let mut parameters = stops[index].frames[0].variables.clone();
                parameters.retain(|variable| variable.line == frame.line);
                stops[index - 1].frames[0].variables = parameters;
            }
        }
        let visited_lines = stops.iter().map(Stop::line).collect();
        Reference {
            lines,
            stops,
            visited_lines,
        }
    }

    pub fn stops(&self) -> &[Stop] {
        &self.stops
    }

    pub fn has_stop_at(&self, line: usize) -> bool {
        self.visited_lines.contains(&line)
    }

    /// Whether it is before a function's first statement. A call that is inlined has no such stop.
    pub fn is_at_entry(&self, stop: &Stop) -> bool {
        is_at_first_line(&stop.frames[0], &self.lines)
    }

    /// Fails at the first stop that shows something wrong.
    pub fn compare<'s>(
        &self,
        stops: impl IntoIterator<Item = &'s Stop>,
    ) -> Result<Coverage, String> {
        let mut coverage = Coverage::default();
        let mut next = 0;
        for stop in stops {
            let mut objections = Vec::new();
            loop {
                let Some(truth) = self.stops.get(next) else {
                    objections.truncate(3);
                    let line = self.lines[stop.line() - 1];
                    let reasons = objections.join("\n");
                    return Err(format!("no stop is like that {stop}: {line}\n{reasons}"));
                };
                next += 1;
                if truth.ticks != stop.ticks || truth.line() != stop.line() {
                    continue;
                }
                match self.pair_frames(stop, truth) {
                    Ok(partners) => {
                        coverage.add(stop, truth, &partners);
                        break;
                    }
                    Err(objection) => objections.push(objection),
                }
            }
        }
        Ok(coverage)
    }

    /// The frame of `truth` for each frame of `stop`. Only a frame that makes a tail call may be missing.
    fn pair_frames<'t>(&self, stop: &Stop, truth: &'t Stop) -> Result<Vec<&'t StackFrame>, String> {
        let mut partners = Vec::new();
        let mut candidates = truth.frames.iter();
        for frame in &stop.frames {
            let mut first_objection = None;
            // A call that several lines share, perhaps of inlined functions, has its function's first line.
            let is_shared = !partners.is_empty() && is_at_first_line(frame, &self.lines);
            loop {
                let Some(candidate) = candidates.next() else {
                    return Err(format!("there are fewer frames {truth}"));
                };
                let line = if is_shared {
                    frame.line
                } else {
                    candidate.line
                };
                let Some(objection) = difference(frame, candidate, line) else {
                    partners.push(candidate);
                    break;
                };
                let objection = first_objection.get_or_insert(objection);
                let is_tail_call = self.lines[candidate.line - 1].trim().starts_with("return ");
                if partners.is_empty() || !(is_tail_call || is_shared) {
                    return Err(objection.clone());
                }
            }
        }
        match candidates.next() {
            Some(_) => Err(format!("there are more frames {truth}")),
            None => Ok(partners),
        }
    }

    /// The lines of whole statements that a run stopped at, in order.
    pub fn statements_visited(&self, stops: &[Stop]) -> Vec<usize> {
        let mut visited: Vec<usize> = Vec::new();
        // The line that each frame is at. To come back to it from a call is no new visit.
        let mut current: Vec<usize> = Vec::new();
        for stop in stops {
            current.resize(stop.frames.len(), 0);
            let previous = std::mem::replace(&mut current[stop.frames.len() - 1], stop.line());
            if previous != stop.line()
                && self.lines[stop.line() - 1].ends_with(';')
                && self.has_stop_at(stop.line())
            {
                visited.push(stop.line());
            }
        }
        visited
    }
}

fn is_at_first_line(frame: &StackFrame, lines: &[&str]) -> bool {
    let line = lines[frame.line - 1];
    line.contains(&format!(" {}(", frame.function)) && line.ends_with('{')
}

/// What `frame` shows that is not as in `truth`, if that is taken to be at `line`.
fn difference(frame: &StackFrame, truth: &StackFrame, line: usize) -> Option<String> {
    let place = format!("{}:{}", frame.function, frame.line);
    if frame.function != truth.function || frame.line != line {
        return Some(format!(
            "{place} should be {}:{}",
            truth.function, truth.line
        ));
    }
    for variable in &frame.variables {
        let name = &variable.name;
        if variable.value.visible_share() == 0.0 {
            continue;
        }
        let Some(expected) = truth.find(variable) else {
            return Some(format!(
                "{place}: {name} of line {} is not in scope",
                variable.line
            ));
        };
        if !variable.value.agrees_with(&expected.value) {
            return Some(format!(
                "{place}: {name} is {}, not {}",
                variable.text, expected.text
            ));
        }
    }
    for expected in &truth.variables {
        let mut names = frame.variables.iter();
        let outer = names.find(|other| other.name == expected.name && other.line < expected.line);
        if outer.is_some() && frame.find(expected).is_none() {
            return Some(format!(
                "{place}: {} names a hidden variable",
                expected.name
            ));
        }
    }
    None
}

impl Coverage {
    fn add(&mut self, stop: &Stop, truth: &Stop, partners: &[&StackFrame]) {
        if partners.len() < truth.frames.len() {
            self.first_hidden
                .get_or_insert_with(|| format!("a frame {stop}"));
        }
        for (frame, partner) in stop.frames.iter().zip(partners) {
            for expected in &partner.variables {
                let found = frame.find(expected);
                let share = found.map_or(0.0, |variable| variable.value.visible_share());
                self.variables += 1.0;
                self.visible += share;
                if share < 1.0 {
                    let describe = || format!("{} of {} {stop}", expected.name, frame.function);
                    self.first_hidden.get_or_insert_with(describe);
                }
            }
        }
    }
}
