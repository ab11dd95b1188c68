//! The flags about warnings, and what they make of each warning.

use super::groups::{STRICT_FORMAT, UNUSED_AND_EXTRA};
use super::table::{Initially, TABLE};
use super::{Warning, WarningRequest};

/// What becomes of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningLevel {
    Ignored,
    Warning,
    Error,
}

/// What the flags have said about one warning.
#[derive(Clone, Copy, Debug)]
struct WarningState {
    /// Its level or size; `None` while it is off.
    value: Option<u64>,
    /// Whether a flag named it, which outranks the groups whatever the order.
    is_named: bool,
    /// Whether a flag turned it on, by its name or through a group.
    is_requested: bool,
    /// `-Werror=NAME` and `-Wno-error=NAME`, by the warning's own name and by that of a group.
    named_error: Option<bool>,
    implied_error: Option<bool>,
}

/// What the command line says about warnings.
#[derive(Clone, Debug)]
pub struct WarningOptions {
    /// Boxed, since each move of a large value touches more pages of the stack.
    states: Box<[WarningState; Warning::COUNT]>,
    /// The checks that `-Werror=NAME` asks for and limpide lacks.
    pub(crate) missing: Vec<&'static str>,
    pub(crate) pedantic_errors: bool,
    errors: bool,
    pub(crate) silent: bool,
    pub(crate) system_headers: bool,
    /// `-Wfatal-errors`: the first error is the last.
    pub(crate) fatal_errors: bool,
    /// Errors past this many are dropped; 0 keeps all.
    pub(crate) max_errors: usize,
}

impl Default for WarningOptions {
    fn default() -> Self {
        let initial_state = |index: usize| {
            let row = &TABLE[index];
            WarningState {
                value: (row.initially != Initially::Off).then(|| row.warning.value_in_group()),
                is_named: false,
                is_requested: false,
                named_error: None,
                implied_error: None,
            }
        };
        WarningOptions {
            states: Box::new(std::array::from_fn(initial_state)),
            missing: Vec::new(),
            pedantic_errors: false,
            errors: false,
            silent: false,
            system_headers: false,
            fatal_errors: false,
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
            "-W" => return self.set("extra", true),
            "-pedantic" => return self.set("pedantic", true),
            "-pedantic-errors" => {
                self.pedantic_errors = true;
                return self.set("pedantic", true);
            }
            "-Werror-implicit-function-declaration" => {
                return self.set("error=implicit-function-declaration", true);
            }
            _ => {
                if let Some(count) = flag.strip_prefix("-fmax-errors=") {
                    let Ok(count) = count.parse() else {
                        return false;
                    };
                    self.max_errors = count;
                    return true;
                }
                let Some(name) = flag.strip_prefix("-W") else {
                    return false;
                };
                let Some(name) = name.strip_prefix("no-") else {
                    return self.set(name, true);
                };
                self.set(name, false);
            }
        }
        true
    }

    fn set(&mut self, name: &str, on: bool) -> bool {
        match name {
            "error" => self.errors = on,
            "fatal-errors" => self.fatal_errors = on,
            "system-headers" => self.system_headers = on,
            _ => {
                let as_error = name.strip_prefix("error=");
                let Some(request) = WarningRequest::parse(as_error.unwrap_or(name)) else {
                    return false;
                };
                if on && request.has_bad_value {
                    return false;
                }
                if as_error.is_some() {
                    self.set_error(&request, on);
                } else {
                    self.set_warning(&request, on);
                }
            }
        }
        true
    }

    fn set_warning(&mut self, request: &WarningRequest, on: bool) {
        let value = request.value.filter(|_| on);
        if !on || request.warning.is_some() && value.is_none() {
            self.missing.retain(|&check| Some(check) != request.missing);
        }
        if let Some(warning) = request.warning {
            self.states[warning as usize].is_named = true;
            self.assign(warning, value);
        }
    }

    /// Gives a warning its value, and passes it on to the members that no flag has named.
    fn assign(&mut self, warning: Warning, value: Option<u64>) {
        self.states[warning as usize].value = value;
        self.states[warning as usize].is_requested = value.is_some();
        self.imply(warning.members(), value.is_some());
        match warning {
            Warning::Format => self.imply(&STRICT_FORMAT, value >= Some(2)),
            Warning::Unused | Warning::Extra => {
                let both = self.value(Warning::Unused).and(self.value(Warning::Extra));
                self.imply(&UNUSED_AND_EXTRA, both.is_some());
            }
            _ => {}
        }
    }

    fn imply(&mut self, members: &[Warning], on: bool) {
        for &member in members {
            if !self.states[member as usize].is_named {
                self.assign(member, on.then(|| member.value_in_group()));
            }
        }
    }

    /// `-Werror=NAME` also turns the warning on, but `-Wno-error=NAME` does not turn it off.
    fn set_error(&mut self, request: &WarningRequest, on: bool) {
        for (warning, _) in request.reach(WarningLevel::Error) {
            let state = &mut self.states[warning as usize];
            if request.warning == Some(warning) {
                state.named_error = Some(on);
            } else {
                state.implied_error = Some(on);
            }
        }
        self.missing.retain(|&check| Some(check) != request.missing);
        if on {
            self.missing.extend(request.missing);
            self.set_warning(request, true);
        }
    }

    /// `-Werror`.
    pub fn makes_errors(&self) -> bool {
        self.errors
    }

    /// The warning's level or size; `None` if it is off.
    pub fn value(&self, warning: Warning) -> Option<u64> {
        self.states[warning as usize].value
    }

    pub(crate) fn is_requested(&self, warning: Warning) -> bool {
        self.states[warning as usize].is_requested
    }

    pub(crate) fn is_turned_off(&self, warning: Warning) -> bool {
        let state = self.states[warning as usize];
        state.is_named && state.value.is_none()
    }

    pub(crate) fn level(&self, warning: Warning) -> WarningLevel {
        let state = self.states[warning as usize];
        if state.value.is_none() {
            return WarningLevel::Ignored;
        }
        let error_by_name = state.named_error.or(state.implied_error);
        let error_by_group = self.errors || self.pedantic_errors && is_about_the_standard(warning);
        if error_by_name.unwrap_or(error_by_group) {
            WarningLevel::Error
        } else {
            WarningLevel::Warning
        }
    }
}

/// Whether `-pedantic-errors` makes an error of the warning.
fn is_about_the_standard(warning: Warning) -> bool {
    TABLE[warning as usize].initially == Initially::Required
        || warning == Warning::Pedantic
        || Warning::Pedantic.members().contains(&warning)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(flags: &str) -> WarningOptions {
        let mut options = WarningOptions::default();
        for flag in flags.split(' ') {
            assert!(options.apply(flag), "{flag}");
        }
        options
    }

    #[test]
    fn flags_give_the_values_that_gcc_gives() {
        use Warning::*;
        for (flags, warning, expected) in [
            ("-Wall", UseAfterFree, Some(2)),
            ("-Wall", UnusedConstVariable, Some(1)),
            (
                "-Wunused-const-variable -Wall",
                UnusedConstVariable,
                Some(2),
            ),
            ("-Wall -Wno-unused-variable", UnusedConstVariable, None),
            ("-Wextra", ImplicitFallthrough, Some(3)),
            (
                "-Wimplicit-fallthrough=0 -Wextra",
                ImplicitFallthrough,
                None,
            ),
            (
                "-Werror=implicit-fallthrough=5",
                ImplicitFallthrough,
                Some(5),
            ),
            ("-Wextra", UnusedButSetParameter, None),
            ("-Wextra -Wunused", UnusedButSetParameter, Some(1)),
            ("-Wformat=2 -Wall", FormatNonliteral, Some(1)),
            ("-Wformat=2 -Wformat", FormatNonliteral, None),
            ("-Wno-parentheses -Wall", DanglingElse, None),
            ("-Wno-sign-conversion -Wconversion", SignConversion, None),
            ("-Wcast-align=strict", CastAlign, Some(2)),
            ("-Wbidi-chars=any,ucn", BidiChars, Some(6)),
            ("-Wbidi-chars=none", BidiChars, None),
            ("-Wstack-usage=0", StackUsage, Some(0)),
            ("-Wframe-larger-than=2KiB", FrameLargerThan, Some(2048)),
            (
                "-Wframe-larger-than=9 -Wno-frame-larger-than",
                FrameLargerThan,
                None,
            ),
        ] {
            assert_eq!(options(flags).value(warning), expected, "{flags}");
        }
    }

    #[test]
    fn an_error_by_name_outranks_one_by_group() {
        let options = options("-Wno-error=format-security -Werror=format=2");
        assert_eq!(
            options.level(Warning::FormatSecurity),
            WarningLevel::Warning
        );
        assert_eq!(
            options.level(Warning::FormatNonliteral),
            WarningLevel::Error
        );
    }

    #[test]
    fn a_bad_value_is_refused() {
        assert!(!WarningOptions::default().apply("-Wstack-usage=much"));
    }
}
