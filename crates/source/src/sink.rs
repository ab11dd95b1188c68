//! Collects diagnostics, and decides from the options and the pragmas which warnings count and as what.

use crate::warnings::Group;
use crate::{Diagnostic, Loc, Severity, Sources, Stage, Warning};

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
    /// `-Werror=NAME` and `-Wno-error=NAME`, by a warning's own name and by that of a group.
    named_error: [Option<bool>; Warning::COUNT],
    implied_error: [Option<bool>; Warning::COUNT],
    /// The checks that `-Werror=NAME` asks for and limpide lacks.
    missing: Vec<&'static str>,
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
            named_error: [None; Warning::COUNT],
            implied_error: [None; Warning::COUNT],
            missing: Vec::new(),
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
            "-Werror-implicit-function-declaration" => {
                return self.set("error=implicit-function-declaration", true);
            }
            _ => {
                if let Some(count) = flag.strip_prefix("-fmax-errors=") {
                    return count.parse().map(|count| self.max_errors = count).is_ok();
                }
                let Some(name) = flag.strip_prefix("-W") else {
                    return false;
                };
                let Some(name) = name.strip_prefix("no-") else {
                    return self.set(name, !name.ends_with("=0"));
                };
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
                return match name.strip_prefix("error=") {
                    Some(name) => self.set_error(name, on),
                    None => self.set_warning(name, on),
                };
            }
        }
        true
    }

    fn set_warning(&mut self, name: &str, on: bool) -> bool {
        let Some(warnings) = Warning::named(name) else {
            return false;
        };
        if name == "unused" {
            self.unused = Some(on);
        }
        if !on {
            self.missing
                .retain(|&check| Some(check) != Warning::missing_check(name));
        }
        for warning in warnings {
            let states = if is_own_name(name, warning) {
                &mut self.named
            } else {
                &mut self.implied
            };
            states[warning as usize] = Some(on);
        }
        true
    }

    /// `-Werror=NAME` also turns the warning on, but `-Wno-error=NAME` does not turn it off.
    fn set_error(&mut self, name: &str, on: bool) -> bool {
        let Some(warnings) = Warning::named(name) else {
            return false;
        };
        for warning in warnings {
            let states = if is_own_name(name, warning) {
                &mut self.named_error
            } else {
                &mut self.implied_error
            };
            states[warning as usize] = Some(on);
        }
        if let Some(check) = Warning::missing_check(name) {
            self.missing.retain(|&other| other != check);
            self.missing.extend(on.then_some(check));
        }
        !on || self.set(name, true)
    }

    fn level(&self, warning: Warning) -> Level {
        let (by_group, is_pedantic) = match warning.group() {
            Group::Required => (true, true),
            Group::Default => (true, false),
            Group::All
                if matches!(
                    warning,
                    Warning::Uninitialized | Warning::MaybeUninitialized
                ) =>
            {
                (self.all || self.extra, false)
            }
            Group::All if matches!(warning, Warning::Main | Warning::PointerSign) => {
                (self.all || self.pedantic, true)
            }
            Group::All => (self.all, false),
            Group::Extra if warning == Warning::UnusedParameter => {
                (self.extra && self.unused.unwrap_or(self.all), false)
            }
            Group::Extra => (self.extra, false),
            Group::Pedantic => (self.pedantic, true),
            Group::Never => (false, false),
        };
        let index = warning as usize;
        let as_error = self.named_error[index].or(self.implied_error[index]);
        if !self.named[index]
            .or(self.implied[index])
            .unwrap_or(by_group)
        {
            Level::Ignored
        } else if as_error.unwrap_or(self.errors || is_pedantic && self.pedantic_errors) {
            Level::Error
        } else {
            Level::Warning
        }
    }
}

fn is_own_name(name: &str, warning: Warning) -> bool {
    name.split('=').next() == Some(warning.name())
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
    /// The missing checks that have been reported.
    admitted: Vec<&'static str>,
}

const _: () = assert!(Warning::COUNT <= u128::BITS as usize);

impl Diagnostics {
    pub fn new(options: WarningOptions) -> Self {
        Diagnostics {
            options,
            ..Self::default()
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

    /// Warns of each check that the command line makes an error of, and that limpide lacks.
    pub fn report_missing_checks(&mut self) {
        for check in self.options.missing.clone() {
            self.admit_missing(check, Loc::NONE);
        }
    }

    /// No flag makes an error of this warning, since the program may well be right. Its words are none of those by
    /// which CMake concludes that a flag is unknown.
    fn admit_missing(&mut self, check: &'static str, at: Loc) {
        if self.options.silent || self.admitted.contains(&check) {
            return;
        }
        self.admitted.push(check);
        let message =
            format!("limpide lacks the check '-W{check}', so code that breaks its rule will pass");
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
        !self.options.silent
            && (self.options.level(warning) != Level::Ignored
                || self.raised >> warning as u32 & 1 != 0)
    }

    pub fn level(&self, sources: &Sources, warning: Warning, at: Loc) -> Level {
        if !self.is_enabled(warning) {
            return Level::Ignored;
        }
        // These two are about the use of a system header's macro, not about its text.
        let about_use = matches!(
            warning,
            Warning::ImplicitFunctionDeclaration | Warning::IntConversion
        );
        let in_system_header =
            sources.is_system(sources.expansion_point(at)) || !about_use && sources.is_system(at);
        if in_system_header && !self.options.system_headers && warning != Warning::Cpp {
            return Level::Ignored;
        }
        let passed = self
            .regions
            .partition_point(|(start, _)| sources.reading_order(*start, at).is_le());
        let by_pragma = self.regions[..passed]
            .last()
            .and_then(|(_, overrides)| overrides[warning as usize]);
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
        let Some(warnings) = Warning::named(name) else {
            return false;
        };
        if let Some(check) = Warning::missing_check(name).filter(|_| level == Level::Error) {
            self.admit_missing(check, at);
        }
        let mut overrides = self.overrides();
        for warning in warnings {
            overrides[warning as usize] = Some(level);
            self.raised |= u128::from(level != Level::Ignored) << warning as u32;
        }
        self.regions.push((at, overrides));
        true
    }

    fn overrides(&self) -> Overrides {
        self.regions
            .last()
            .map_or([None; Warning::COUNT], |region| region.1)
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
