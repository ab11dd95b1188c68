//! Collects diagnostics, and decides from the options and the pragmas which warnings count and as what.

use crate::warnings::{WarningRequest, admission};
use crate::{Diagnostic, Loc, Severity, Sources, Stage, Warning, WarningLevel, WarningOptions};

/// The levels that `#pragma GCC diagnostic` has set.
type Overrides = [Option<WarningLevel>; Warning::COUNT];

/// The text from one such pragma up to the next.
struct PragmaRegion {
    start: Loc,
    overrides: Overrides,
}

/// The diagnostics of one unit, in the order they were reported.
pub struct Diagnostics {
    options: WarningOptions,
    list: Vec<Diagnostic>,
    errors: usize,
    stopped: bool,
    /// In reading order.
    regions: Vec<PragmaRegion>,
    pushed: Vec<Overrides>,
    /// The level or size of each warning that a flag or some pragma so far turns on.
    values: Box<[Option<u64>; Warning::COUNT]>,
    /// Some of those are not on by default.
    has_optional: bool,
    /// `-Wwrite-strings` changes types, so no pragma and no `-w` affects it.
    makes_literals_const: bool,
    /// The missing checks that have been reported.
    admitted: Vec<&'static str>,
}

impl Default for Diagnostics {
    fn default() -> Self {
        Self::new(WarningOptions::default())
    }
}

impl Diagnostics {
    pub fn new(options: WarningOptions) -> Self {
        let mut values = Box::new([None; Warning::COUNT]);
        if !options.silent {
            for warning in Warning::all() {
                values[warning as usize] = options.value(warning);
            }
        }
        let is_optional =
            |warning: Warning| values[warning as usize].is_some() && !warning.is_on_by_default();
        Diagnostics {
            has_optional: Warning::all().any(is_optional),
            makes_literals_const: options.value(Warning::WriteStrings).is_some(),
            options,
            list: Vec::new(),
            errors: 0,
            stopped: false,
            regions: Vec::new(),
            pushed: Vec::new(),
            values,
            admitted: Vec::new(),
        }
    }

    /// Records a diagnostic, unless it is a warning that is off at its position.
    #[cold]
    pub fn report(&mut self, sources: &Sources, mut diagnostic: Diagnostic) {
        if self.stopped {
            return;
        }
        if let Some(warning) = diagnostic.warning {
            diagnostic.severity = match self.level(sources, warning, diagnostic.at) {
                WarningLevel::Ignored => return,
                WarningLevel::Warning => Severity::Warning,
                WarningLevel::Error => Severity::Error,
            };
        }
        if diagnostic.severity == Severity::Error {
            self.errors += 1;
            if self.options.fatal_errors {
                self.stopped = true;
                diagnostic = diagnostic.note(Loc::NONE, "stopping because of -Wfatal-errors");
            } else if self.errors == self.options.max_errors {
                self.stopped = true;
                let message = format!("stopping at the limit of -fmax-errors={}", self.errors);
                diagnostic = diagnostic.note(Loc::NONE, message);
            }
        }
        self.list.push(diagnostic);
    }

    /// Warns of each check that the command line makes an error of, and that limpide lacks.
    pub fn report_missing_checks(&mut self) {
        for check in self.options.missing.clone() {
            self.admit_missing(check, Loc::NONE);
        }
    }

    /// No flag makes an error of this warning, since the program may well be right.
    fn admit_missing(&mut self, check: &'static str, at: Loc) {
        if self.options.silent || self.admitted.contains(&check) {
            return;
        }
        self.admitted.push(check);
        let message = admission(check);
        self.list.push(Diagnostic {
            severity: Severity::Warning,
            ..Diagnostic::error(Stage::Semantic, at, message)
        });
    }

    /// Records an error after which nothing else is worth saying.
    pub fn fatal(&mut self, sources: &Sources, diagnostic: Diagnostic) {
        self.report(sources, diagnostic);
        self.stopped = true;
    }

    /// Whether a warning may be on anywhere so far. A cheap test to put before a costly check.
    #[inline]
    pub fn is_enabled(&self, warning: Warning) -> bool {
        self.values[warning as usize].is_some()
    }

    /// Whether any warning is enabled that is not by default: one test in place of many.
    #[inline]
    pub fn has_optional_warnings(&self) -> bool {
        self.has_optional
    }

    #[inline]
    pub fn makes_literals_const(&self) -> bool {
        self.makes_literals_const
    }

    /// Whether `at` lies in a system header whose warnings are not shown.
    pub fn is_muted(&self, sources: &Sources, at: Loc) -> bool {
        !self.options.system_headers && sources.is_system(sources.expansion_point(at))
    }

    /// The `N` of `-Wname=N`: a level, or a size in bytes. It is 0 for a warning that is not enabled.
    #[inline]
    pub fn value(&self, warning: Warning) -> u64 {
        self.values[warning as usize].unwrap_or(0)
    }

    /// Whether the command line turns a warning on, rather than leaving it on. `-w` does not change that.
    pub fn is_requested(&self, warning: Warning) -> bool {
        self.options.is_requested(warning)
    }

    pub fn has_pedantic_errors(&self) -> bool {
        self.options.pedantic_errors
    }

    pub fn includes_system_headers(&self) -> bool {
        self.options.system_headers
    }

    /// Whether the command line says `-Wno-name`.
    pub fn is_turned_off(&self, warning: Warning) -> bool {
        self.options.is_turned_off(warning)
    }

    pub fn level(&self, sources: &Sources, warning: Warning, at: Loc) -> WarningLevel {
        if !self.is_enabled(warning) {
            return WarningLevel::Ignored;
        }
        // These two are about the use of a system header's macro, not about its text.
        let about_use = matches!(
            warning,
            Warning::ImplicitFunctionDeclaration | Warning::IntConversion
        );
        let in_system_header =
            sources.is_system(sources.expansion_point(at)) || !about_use && sources.is_system(at);
        if in_system_header && !self.options.system_headers && warning != Warning::Cpp {
            return WarningLevel::Ignored;
        }
        let passed = self
            .regions
            .partition_point(|region| sources.reading_order(region.start, at).is_le());
        let by_pragma = self.regions[..passed]
            .last()
            .and_then(|region| region.overrides[warning as usize]);
        by_pragma.unwrap_or_else(|| self.options.level(warning))
    }

    /// `#pragma GCC diagnostic push`.
    pub fn push_levels(&mut self) {
        self.pushed.push(self.overrides());
    }

    /// `#pragma GCC diagnostic pop`. Without a push, it returns to the command line's levels.
    pub fn pop_levels(&mut self, at: Loc) {
        let overrides = self.pushed.pop().unwrap_or([None; Warning::COUNT]);
        self.regions.push(PragmaRegion {
            start: at,
            overrides,
        });
    }

    /// `#pragma GCC diagnostic LEVEL "-Wname"`. Returns whether the name is known.
    pub fn set_level(&mut self, at: Loc, name: &str, level: WarningLevel) -> bool {
        let Some(request) = WarningRequest::parse(name) else {
            return false;
        };
        if level == WarningLevel::Error
            && let Some(check) = request.missing
        {
            self.admit_missing(check, at);
        }
        let mut overrides = self.overrides();
        for (warning, value) in request.reach(level) {
            overrides[warning as usize] = Some(level);
            if level == WarningLevel::Ignored || self.options.silent {
                continue;
            }
            self.has_optional = true;
            // As in GCC, a value outlasts the pragma's region.
            let is_spelled_out = request.warning == Some(warning) && name.contains('=');
            if is_spelled_out || !self.is_enabled(warning) {
                self.values[warning as usize] = Some(value);
            }
        }
        self.regions.push(PragmaRegion {
            start: at,
            overrides,
        });
        true
    }

    fn overrides(&self) -> Overrides {
        self.regions
            .last()
            .map_or([None; Warning::COUNT], |region| region.overrides)
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether a fatal error or the error limit has ended the compilation.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    pub fn list(&self) -> &[Diagnostic] {
        &self.list
    }
}
