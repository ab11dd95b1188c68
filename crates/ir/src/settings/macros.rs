//! The predefined macros by which a source learns its settings.

use super::catalog::{Feature, Support};
use super::requests::Liberties;
use super::{Level, Sanitizers, Settings, StackProtector};
use crate::Target;
use std::borrow::Cow;

/// A macro's name and its value.
type NameAndValue = (Cow<'static, str>, &'static str);

#[derive(Default)]
pub(crate) struct SettingMacros {
    defined: Vec<NameAndValue>,
}

impl SettingMacros {
    /// Defines the macros of a feature, if it has any.
    pub fn announce(&mut self, feature: &Feature) {
        if let Support::Announced(names) = feature.support {
            for name in names.split(' ') {
                self.define(name, "1");
            }
        }
    }

    pub fn define(&mut self, name: impl Into<Cow<'static, str>>, value: &'static str) {
        self.defined.push((name.into(), value));
    }

    pub fn define_if(&mut self, condition: bool, name: &'static str) {
        if condition {
            self.define(name, "1");
        }
    }
}

impl Settings {
    /// The name and the value of every predefined macro that depends on the settings.
    pub fn macros(&self, target: Target) -> Vec<NameAndValue> {
        let mut macros = SettingMacros::default();
        macros.define_if(self.level != Level::O0, "__OPTIMIZE__");
        macros.define_if(self.level == Level::Os, "__OPTIMIZE_SIZE__");
        macros.define_if(self.level == Level::O0 || !self.inline, "__NO_INLINE__");
        macros.define_if(self.exceptions, "__EXCEPTIONS");
        macros.define_if(
            self.unwind_tables && target.unwinds(),
            "__GCC_HAVE_DWARF2_CFI_ASM",
        );
        match self.protections.stack_protector {
            StackProtector::None => {}
            StackProtector::Buffers => macros.define("__SSP__", "1"),
            StackProtector::All => macros.define("__SSP_ALL__", "2"),
            StackProtector::Strong => macros.define("__SSP_STRONG__", "3"),
            StackProtector::Explicit => macros.define("__SSP_EXPLICIT__", "4"),
        }
        macros.define_if(
            self.sanitizing.has(Sanitizers::ADDRESS),
            "__SANITIZE_ADDRESS__",
        );
        self.math_macros(&mut macros);
        (target.description().define_macros)(self, &mut macros);
        macros.defined
    }

    fn math_macros(&self, macros: &mut SettingMacros) {
        let liberties = self.requests.liberties();
        let unordered = Liberties::NO_SIGNED_ZEROS | Liberties::NO_TRAPS;
        let fast = unordered | Liberties::UNSAFE | Liberties::FINITE | Liberties::NO_ERRNO;
        macros.define_if(liberties.contains(fast), "__FAST_MATH__");
        macros.define_if(
            liberties.contains(unordered | Liberties::ASSOCIATE),
            "__ASSOCIATIVE_MATH__",
        );
        macros.define_if(
            liberties.contains(Liberties::RECIPROCALS),
            "__RECIPROCAL_MATH__",
        );
        macros.define_if(
            liberties.contains(Liberties::NO_SIGNED_ZEROS),
            "__NO_SIGNED_ZEROS__",
        );
        macros.define_if(
            liberties.contains(Liberties::NO_TRAPS),
            "__NO_TRAPPING_MATH__",
        );
        macros.define_if(!self.float.errno, "__NO_MATH_ERRNO__");
        macros.define_if(self.float.rounding, "__ROUNDING_MATH__");
        macros.define_if(self.float.signaling, "__SUPPORT_SNAN__");
        let is_finite = liberties.contains(Liberties::FINITE);
        macros.define("__FINITE_MATH_ONLY__", if is_finite { "1" } else { "0" });

        let inexact = Liberties::UNSAFE
            | Liberties::FINITE
            | Liberties::RECIPROCALS
            | Liberties::NO_SIGNED_ZEROS;
        let is_ieee = !liberties.intersects(inexact) && !self.general_registers_only;
        let is_complex_ieee = is_ieee && !liberties.contains(Liberties::LIMITED_COMPLEX_RANGE);
        macros.define("__GCC_IEC_559", if is_ieee { "2" } else { "0" });
        macros.define(
            "__GCC_IEC_559_COMPLEX",
            if is_complex_ieee { "2" } else { "0" },
        );
    }
}
