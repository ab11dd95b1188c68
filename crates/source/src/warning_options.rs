//! The flags about warnings, and what they make of each warning.

use crate::Warning;
use crate::warnings::WarningGroup;

/// What becomes of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningLevel {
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
    pub(crate) missing: Vec<&'static str>,
    all: bool,
    extra: bool,
    /// `-Wunused`, which otherwise follows `-Wall`.
    unused: Option<bool>,
    pedantic: bool,
    pedantic_errors: bool,
    errors: bool,
    pub(crate) silent: bool,
    pub(crate) system_headers: bool,
    /// Errors past this many are dropped; 0 keeps all.
    pub(crate) max_errors: usize,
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
            "-pedantic-errors" => {
                self.pedantic = true;
                self.pedantic_errors = true;
            }
            "-Wfatal-errors" => self.max_errors = 1,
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
                    return self.set(name, !name.ends_with("=0"));
                };
                self.set(name, false);
            }
        }
        true
    }

    fn set(&mut self, name: &str, on: bool) -> bool {
        if !on {
            self.missing
                .retain(|&check| Some(check) != Warning::missing_check(name));
        }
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
            if on {
                self.missing.push(check);
            }
        }
        if on { self.set(name, true) } else { true }
    }

    pub(crate) fn level(&self, warning: Warning) -> WarningLevel {
        let index = warning as usize;
        let by_name = self.named[index].or(self.implied[index]);
        if !by_name.unwrap_or_else(|| self.is_on_by_group(warning)) {
            return WarningLevel::Ignored;
        }
        let error_by_name = self.named_error[index].or(self.implied_error[index]);
        let error_by_group = self.errors || self.pedantic_errors && is_about_the_standard(warning);
        if error_by_name.unwrap_or(error_by_group) {
            WarningLevel::Error
        } else {
            WarningLevel::Warning
        }
    }

    /// Whether a warning that no flag names is on.
    fn is_on_by_group(&self, warning: Warning) -> bool {
        match warning {
            Warning::Uninitialized | Warning::MaybeUninitialized => self.all || self.extra,
            Warning::Main | Warning::PointerSign => self.all || self.pedantic,
            Warning::UnusedParameter => self.extra && self.unused.unwrap_or(self.all),
            _ => match warning.group() {
                WarningGroup::Required | WarningGroup::Default => true,
                WarningGroup::All => self.all,
                WarningGroup::Extra => self.extra,
                WarningGroup::Pedantic => self.pedantic,
                WarningGroup::Never => false,
            },
        }
    }
}

/// Whether `-pedantic-errors` makes an error of the warning.
fn is_about_the_standard(warning: Warning) -> bool {
    matches!(
        warning.group(),
        WarningGroup::Required | WarningGroup::Pedantic
    ) || matches!(warning, Warning::Main | Warning::PointerSign)
}

fn is_own_name(name: &str, warning: Warning) -> bool {
    name.split('=').next() == Some(warning.name())
}
