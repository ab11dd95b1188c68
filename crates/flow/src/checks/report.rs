//! From a fault to a diagnostic, with the notes that walk from its cause to it.

use crate::domain::*;
use crate::walk::Analyser;
use limpide_c::tree::{ExprId, ExprKind, GlobalId, Linkage};
use limpide_source::{Diagnostic, Loc, Note, Stage, Warning};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many of the last tests on a path its notes name.
const MAX_TESTS: usize = 4;

#[derive(Default)]
pub struct FaultLog {
    list: Vec<Diagnostic>,
    /// The faults and the causes that have been reported. Each is reported once.
    blamed: FxHashSet<Loc>,
    /// While this is not zero, code is walked that has been checked before.
    pub silenced: u32,
    /// Likewise, but what has been freed since makes a difference.
    pub only_lifetimes: u32,
    /// The latest call whose result is not used.
    pub ignored_call: Option<ExprId>,
    /// The latest call of `strcmp` that cannot give zero, and what to say if it is asked whether it does.
    pub(super) unequal_strings: Option<(ExprId, Diagnostic)>,
    /// The copies that lack a terminator, unless the function goes on to store one.
    pub(super) unterminated: Vec<Diagnostic>,
    /// Whether every call of a function has a constant argument, once that has been asked of one.
    specialized: Option<FxHashMap<GlobalId, bool>>,
}

impl FaultLog {
    pub fn note_character_store(&mut self) {
        self.unterminated.clear();
    }

    pub fn finish_function(&mut self) {
        self.list.append(&mut self.unterminated);
    }

    pub fn into_list(self) -> Vec<Diagnostic> {
        self.list
    }
}

pub(super) fn fault(warning: Warning, at: Loc, message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(warning, Stage::Semantic, at, message)
}

/// "1 byte", "5 bytes" or "5 or more bytes".
pub(super) fn bytes(count: Interval) -> String {
    match count.constant() {
        Some(1) => "1 byte".to_owned(),
        Some(count) => format!("{count} bytes"),
        None => format!("{} or more bytes", count.low),
    }
}

impl Analyser<'_> {
    /// The level of a warning, or 0 if it is off.
    pub(super) fn level(&self, warning: Warning) -> u64 {
        if self.diagnostics.is_enabled(warning) {
            self.diagnostics.value(warning)
        } else {
            0
        }
    }

    /// Reports a fault on the current path.
    #[cold]
    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        self.report_on(diagnostic, None);
    }

    /// Reports a fault on the path of a witness, if there is one, and then on the current path.
    #[cold]
    pub(super) fn report_on(&mut self, diagnostic: Diagnostic, witness: Option<PathWitness>) {
        let finding = self.complete(diagnostic, witness);
        self.findings.list.extend(finding);
    }

    /// Adds the path to a diagnostic, unless it is not to be given.
    pub(super) fn complete(
        &mut self,
        mut diagnostic: Diagnostic,
        witness: Option<PathWitness>,
    ) -> Option<Diagnostic> {
        let warning = diagnostic.warning.expect("the analysis only warns");
        let is_repeated = self.findings.silenced > 0
            || self.findings.only_lifetimes > 0 && warning != Warning::UseAfterFree;
        // A test in a callee may be just what protects it from these arguments.
        let is_guarded = self
            .inlined
            .first()
            .is_some_and(|call| call.path != self.state.path);
        if is_repeated
            || is_guarded
            || !self.state.is_reached
            || !self.diagnostics.is_enabled(warning)
        {
            return None;
        }
        if witness.is_some() && self.is_specialized() || !self.findings.blamed.insert(diagnostic.at)
        {
            return None;
        }
        let mut tests = Vec::new();
        for path in witness
            .map(|witness| witness.via)
            .into_iter()
            .chain([self.state.path])
        {
            let mut latest: Vec<_> = self
                .paths
                .tests(path)
                .take(MAX_TESTS)
                .filter(|test| !tests.contains(test))
                .collect();
            latest.reverse();
            tests.append(&mut latest);
        }
        for (at, outcome) in tests {
            let message = match outcome {
                Outcome::True => "if this test is true",
                Outcome::False => "if this test is false",
                Outcome::Case => "if this case is chosen",
                Outcome::NoCase => "if no case of this 'switch' matches",
                Outcome::Untold => unreachable!("it is not a test"),
            };
            diagnostic = diagnostic.note(at, message);
        }
        for call in &self.inlined {
            diagnostic = diagnostic.note(
                call.at,
                format!("in this call of {}", self.function_name(call.function)),
            );
        }
        // A note in a system header would differ with the flags that the header tests.
        diagnostic.notes.retain(|Note { at, .. }| {
            !self
                .program
                .sources
                .is_system(self.program.sources.expansion_point(*at))
        });
        Some(diagnostic)
    }

    /// Returns false if a cause has been blamed before.
    pub(super) fn blame(&mut self, cause: Loc) -> bool {
        self.findings.silenced == 0 && self.findings.blamed.insert(cause)
    }

    /// Whether every call of the current function is in sight and has a constant argument. Those may rule out a path
    /// that its parameters would allow.
    fn is_specialized(&mut self) -> bool {
        let program = self.program;
        let unit = self.unit;
        let find = || {
            let is_constant =
                |&argument: &ExprId| limpide_c::constant::integer(unit, argument).is_some();
            let mut specialized = FxHashMap::default();
            for expr in &unit.exprs {
                if let ExprKind::Call(_, arguments) = expr.kind
                    && let Some(function) = program.called(expr.kind)
                {
                    *specialized.entry(function).or_insert(true) &=
                        unit[arguments].iter().any(is_constant);
                }
            }
            specialized
        };
        let id = self.function.global;
        unit[id].linkage != Linkage::External
            && self.findings.specialized.get_or_insert_with(find).get(&id) == Some(&true)
    }

    pub(super) fn function_name(&self, function: GlobalId) -> String {
        format!("'{}'", self.program.names.text(self.unit[function].name))
    }

    /// An object in the words of a message.
    pub(super) fn object_name(&self, object: ObjectId) -> String {
        match self.objects[object].origin {
            ObjectSource::Local(local) => match self.unit[local].name {
                Some(name) => format!("'{}'", self.program.names.text(name)),
                None => "a compound literal".to_owned(),
            },
            ObjectSource::Global(global) => self.function_name(global),
            ObjectSource::String(_) => "the string".to_owned(),
            ObjectSource::Alloca | ObjectSource::Heap(_) => "the allocation".to_owned(),
            ObjectSource::Unknown | ObjectSource::Argument => "the object".to_owned(),
        }
    }

    /// Adds a note on where an object comes from, and how large it is.
    pub(super) fn note_origin(&self, diagnostic: Diagnostic, id: ObjectId) -> Diagnostic {
        let object = &self.objects[id];
        let size = match object.size {
            KnownSize::Bytes(size) => Some(bytes(Interval::exactly(size.into()))),
            KnownSize::AtMost(size) => Some(format!("at most {size} bytes")),
            KnownSize::Unknown | KnownSize::Length(_) => None,
        };
        let message = match (object.origin, size) {
            (ObjectSource::Unknown | ObjectSource::Argument, _) => return diagnostic,
            (ObjectSource::Alloca | ObjectSource::Heap(_), Some(size)) => {
                format!("it is allocated here, with {size}")
            }
            (ObjectSource::Alloca | ObjectSource::Heap(_), None) => {
                "it is allocated here".to_owned()
            }
            (ObjectSource::String(_), size) => {
                format!("the string is here, with {}", size.unwrap_or_default())
            }
            (_, Some(size)) => format!("{} is declared here, with {size}", self.object_name(id)),
            (_, None) => format!("{} is declared here", self.object_name(id)),
        };
        diagnostic.note(object.at, message)
    }

    /// Whether no doubtful test lies between the making of an object and here. One might be a test of its kind.
    pub(super) fn is_plainly_reached_from(&self, object: ObjectId) -> bool {
        self.paths
            .is_feasible(self.state.path, self.objects[object].made_on)
    }

    /// Whether a fact that may have a witness is to be believed here.
    pub(super) fn believes(&self, witness: Option<PathWitness>) -> bool {
        witness.is_none_or(|witness| self.paths.admits(self.state.path, witness))
    }
}
