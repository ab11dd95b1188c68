//! Collects diagnostics, and decides from the options and the pragmas which warnings count and as what.

use crate::warnings::Group;
use crate::{Diagnostic, Loc, Severity, Sources, Warning};

/// What becomes of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Ignored,
    Warning,
    Error,
}

/// What the command line says about warnings.
#[derive(Clone, Debug)]
pub struct WarningOptions {
    /// Warnings that were named, which outranks the groups whatever the order.
    named: [Option<bool>; Warning::COUNT],
    /// Warnings that another name brought along, as `-Wunused` does. Their own name outranks that.
    implied: [Option<bool>; Warning::COUNT],
    as_error: [Option<bool>; Warning::COUNT],
    all: bool,
    extra: bool,
    /// `-Wunused`, which otherwise follows `-Wall`.
    unused: Option<bool>,
    pedantic: bool,
    pedantic_errors: bool,
    errors: bool,
    silent: bool,
    system_headers: bool,
    /// Errors past this many are dropped; 0 keeps all.
    max_errors: usize,
}

impl Default for WarningOptions {
    fn default() -> Self {
        WarningOptions {
            named: [None; Warning::COUNT],
            implied: [None; Warning::COUNT],
            as_error: [None; Warning::COUNT],
            all: false,
            extra: false,
            unused: None,
            pedantic: false,
            pedantic_errors: false,
            errors: false,
            silent: false,
            system_headers: false,
            max_errors: 50,
        }
    }
}

impl WarningOptions {
    /// Applies a whole flag: `-w`, `-W...`, `-pedantic`, `-pedantic-errors` or `-fmax-errors=N`.
    /// Returns whether it is known; as in GCC, any `-Wno-name` is.
    pub fn apply(&mut self, flag: &str) -> bool {
        match flag {
            "-w" => self.silent = true,
            "-W" => self.extra = true,
            "-pedantic" => self.pedantic = true,
            "-pedantic-errors" => (self.pedantic, self.pedantic_errors) = (true, true),
            "-Wfatal-errors" => self.max_errors = 1,
            "-Werror-implicit-function-declaration" => return self.set("error=implicit-function-declaration", true),
            _ => {
                if let Some(count) = flag.strip_prefix("-fmax-errors=") {
                    return count.parse().map(|count| self.max_errors = count).is_ok();
                }
                let Some(name) = flag.strip_prefix("-W") else { return false };
                let Some(name) = name.strip_prefix("no-") else { return self.set(name, !name.ends_with("=0")) };
                self.set(name, false);
            }
        }
        true
    }

    fn set(&mut self, name: &str, on: bool) -> bool {
        match name {
            "all" => self.all = on,
            "extra" => self.extra = on,
            "pedantic" => self.pedantic = on,
            "error" => self.errors = on,
            "system-headers" => self.system_headers = on,
            _ => {
                let promoted = name.strip_prefix("error=");
                let name = promoted.unwrap_or(name);
                let Some(warnings) = Warning::named(name) else { return false };
                let sets_state = on || promoted.is_none();
                if sets_state && name == "unused" {
                    self.unused = Some(on);
                }
                for warning in warnings {
                    if promoted.is_some() {
                        self.as_error[warning as usize] = Some(on);
                    }
                    if sets_state {
                        let is_own_name = name.split('=').next() == Some(warning.name());
                        let states = if is_own_name { &mut self.named } else { &mut self.implied };
                        states[warning as usize] = Some(on);
                    }
                }
            }
        }
        true
    }

    fn level(&self, warning: Warning) -> Level {
        let (by_group, is_pedantic) = match warning.group() {
            Group::Required => (true, true),
            Group::Default => (true, false),
            Group::All => (self.all, false),
            Group::Extra if warning == Warning::UnusedParameter => {
                (self.extra && self.unused.unwrap_or(self.all), false)
            }
            Group::Extra => (self.extra, false),
            Group::Pedantic => (self.pedantic, true),
            Group::Never => (false, false),
        };
        if !self.named[warning as usize].or(self.implied[warning as usize]).unwrap_or(by_group) {
            Level::Ignored
        } else if self.as_error[warning as usize].unwrap_or(self.errors || is_pedantic && self.pedantic_errors) {
            Level::Error
        } else {
            Level::Warning
        }
    }
}

/// The levels that `#pragma GCC diagnostic` has set.
type Overrides = [Option<Level>; Warning::COUNT];

/// The diagnostics of one unit, in the order they were reported.
#[derive(Default)]
pub struct Diagnostics {
    options: WarningOptions,
    list: Vec<Diagnostic>,
    errors: usize,
    stopped: bool,
    /// The overrides in force from each position on, in reading order.
    regions: Vec<(Loc, Overrides)>,
    pushed: Vec<Overrides>,
    /// A bit for each warning that some pragma turns on.
    raised: u128,
}

const _: () = assert!(Warning::COUNT <= u128::BITS as usize);

impl Diagnostics {
    pub fn new(options: WarningOptions) -> Self {
        Diagnostics { options, ..Self::default() }
    }

    /// Records a diagnostic, unless it is a warning that is off at its position.
    #[cold]
    pub fn report(&mut self, sources: &Sources, mut diagnostic: Diagnostic) {
        if self.stopped {
            return;
        }
        if let Some(warning) = diagnostic.warning {
            diagnostic.severity = match self.level(sources, warning, diagnostic.at) {
                Level::Ignored => return,
                Level::Warning => Severity::Warning,
                Level::Error => Severity::Error,
            };
        }
        if diagnostic.severity == Severity::Error {
            self.errors += 1;
            self.stopped = self.errors == self.options.max_errors;
            if self.stopped {
                let message = format!("stopping at the limit of -fmax-errors={}", self.errors);
                diagnostic = diagnostic.note(Loc::NONE, message);
            }
        }
        self.list.push(diagnostic);
    }

    /// Records an error after which nothing else is worth saying.
    pub fn fatal(&mut self, sources: &Sources, diagnostic: Diagnostic) {
        self.report(sources, diagnostic);
        self.stopped = true;
    }

    /// Whether a warning may be on anywhere so far. A cheap test to put before a costly check.
    #[inline]
    pub fn is_enabled(&self, warning: Warning) -> bool {
        !self.options.silent
            && (self.options.level(warning) != Level::Ignored || self.raised >> warning as u32 & 1 != 0)
    }

    pub fn level(&self, sources: &Sources, warning: Warning, at: Loc) -> Level {
        if !self.is_enabled(warning) {
            return Level::Ignored;
        }
        // These two are about the use of a system header's macro, not about its text.
        let about_use = matches!(warning, Warning::ImplicitFunctionDeclaration | Warning::IntConversion);
        let in_system_header = sources.is_system(sources.expansion_point(at)) || !about_use && sources.is_system(at);
        if in_system_header && !self.options.system_headers && warning != Warning::Cpp {
            return Level::Ignored;
        }
        let passed = self.regions.partition_point(|(start, _)| sources.reading_order(*start, at).is_le());
        let by_pragma = self.regions[..passed].last().and_then(|(_, overrides)| overrides[warning as usize]);
        by_pragma.unwrap_or_else(|| self.options.level(warning))
    }

    /// `#pragma GCC diagnostic push`.
    pub fn push_levels(&mut self) {
        self.pushed.push(self.overrides());
    }

    /// `#pragma GCC diagnostic pop`. Without a push, it returns to the command line's levels.
    pub fn pop_levels(&mut self, at: Loc) {
        let overrides = self.pushed.pop().unwrap_or([None; Warning::COUNT]);
        self.regions.push((at, overrides));
    }

    /// `#pragma GCC diagnostic LEVEL "-Wname"`. Returns whether the name is known.
    pub fn set_level(&mut self, at: Loc, name: &str, level: Level) -> bool {
        let Some(warnings) = Warning::named(name) else { return false };
        let mut overrides = self.overrides();
        for warning in warnings {
            overrides[warning as usize] = Some(level);
            self.raised |= u128::from(level != Level::Ignored) << warning as u32;
        }
        self.regions.push((at, overrides));
        true
    }

    fn overrides(&self) -> Overrides {
        self.regions.last().map_or([None; Warning::COUNT], |region| region.1)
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
