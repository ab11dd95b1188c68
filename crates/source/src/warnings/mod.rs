//! Named warnings: their table, their groups and values, and the flags that set them.

mod groups;
mod lacking;
mod options;
mod table;
mod values;

pub(crate) use lacking::admission;
pub use options::{WarningLevel, WarningOptions};
pub use table::Warning;
use table::{Initially, TABLE};

impl Warning {
    pub(crate) const COUNT: usize = TABLE.len();

    pub fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    pub(crate) fn is_on_by_default(self) -> bool {
        TABLE[self as usize].initially != Initially::Off
    }

    pub(crate) fn all() -> impl Iterator<Item = Warning> {
        TABLE.iter().map(|row| row.warning)
    }
}

/// What the text after `-W`, `-Wno-` or `-Werror=` asks for.
pub(crate) struct WarningRequest {
    /// `None` for one of GCC's that has no row.
    pub warning: Option<Warning>,
    /// `None` for a level of 0, or for what is no value at all.
    pub value: Option<u64>,
    pub has_bad_value: bool,
    /// The check, if limpide lacks it.
    pub missing: Option<&'static str>,
}

impl WarningRequest {
    /// `None` if the name is unknown.
    pub fn parse(text: &str) -> Option<WarningRequest> {
        let text = match text {
            "comments" => "comment",
            "shadow-local" => "shadow=local",
            "shadow-compatible-local" => "shadow=compatible-local",
            _ => text,
        };
        let (name, written) = text.split_once('=').unwrap_or((text, ""));
        let mut request = WarningRequest {
            warning: Warning::all().find(|warning| warning.name() == name),
            value: None,
            has_bad_value: false,
            missing: lacking::missing_check(name),
        };
        let Some(warning) = request.warning else {
            return lacking::is_accepted(name).then_some(request);
        };
        let value = match written {
            "" => Some(warning.plain_value()),
            _ => warning.parse_value(written),
        };
        request.has_bad_value = value.is_none();
        request.value = value.filter(|&value| value != 0 || warning.takes_size());
        Some(request)
    }

    /// The warnings that a pragma or `-Werror=` with this name is about, each with the value to turn it on with.
    pub fn reach(&self, level: WarningLevel) -> Vec<(Warning, u64)> {
        let Some(named) = self.warning else {
            return Vec::new();
        };
        let mut warnings = named.with_members(self.value);
        if named == Warning::Extra || named == Warning::Unused && level == WarningLevel::Ignored {
            warnings.extend(groups::UNUSED_AND_EXTRA);
        }
        let value_of = |warning: Warning| match self.value {
            Some(value) if warning == named => value,
            _ => warning.value_in_group(),
        };
        warnings
            .into_iter()
            .map(|warning| (warning, value_of(warning)))
            .collect()
    }
}
