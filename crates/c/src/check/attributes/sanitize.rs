//! `no_sanitize` and its older spellings.

use super::Attributes;
use crate::check::Checker;
use crate::check::settings::RequestKind;
use crate::tree::*;
use limpide_ir::Sanitizers;
use limpide_source::{Loc, Warning};

/// Unlike the flag, the attribute takes `undefined` to mean these too.
const OUTSIDE_THE_GROUP: &str = "float-divide-by-zero,float-cast-overflow";

impl Checker<'_> {
    /// Each argument is a list of names.
    pub(super) fn exempt_from_listed(&mut self, to: &mut Attributes, arguments: &[ExprId]) {
        for &argument in arguments {
            let at = self.at(argument);
            let Some(list) = self.literal_symbol(argument) else {
                let message = "an argument of 'no_sanitize' must be a string literal";
                self.reject_operand(argument, at, message);
                continue;
            };
            let list = self.pp.names.text(list).into_owned();
            for name in list.split(',') {
                self.exempt_from(to, name, at);
            }
        }
    }

    pub(super) fn exempt_from(&mut self, to: &mut Attributes, name: &str, at: Loc) {
        let sanitizing = self.unit.settings.sanitizing;
        let Some(named) = Sanitizers::named(name) else {
            // Other compilers have more names, which matter only to a build with sanitizers.
            if !Sanitizers::is_lacking(name) && !sanitizing.enabled.is_empty() {
                let message = format!("the unknown sanitizer '{name}' is ignored");
                self.warn(Warning::Attributes, at, message);
            }
            return;
        };
        if sanitizing.enabled.is_empty() {
            return;
        }
        if named.contains(Sanitizers::ADDRESS) {
            to.flags |= GlobalFlags::NO_RED_ZONE;
        }
        let mut flag = format!("-fno-sanitize={name}");
        if named == Sanitizers::UNDEFINED {
            flag = format!("{flag},{OUTSIDE_THE_GROUP}");
        }
        self.request(to, RequestKind::Flag, &flag, at);
    }
}
