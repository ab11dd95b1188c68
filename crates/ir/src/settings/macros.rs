//! The predefined macros by which a source learns its settings.

use super::requests::Liberties;
use super::{Level, Settings, SignReturn, StackProtector};
use crate::Target;
use std::borrow::Cow;

/// A macro's name and its value.
type Macro = (Cow<'static, str>, &'static str);

#[derive(Default)]
struct Macros(Vec<Macro>);

impl Macros {
    fn define(&mut self, name: impl Into<Cow<'static, str>>, value: &'static str) {
        self.0.push((name.into(), value));
    }

    fn define_if(&mut self, condition: bool, name: &'static str) {
        if condition {
            self.define(name, "1");
        }
    }
}

impl Settings {
    /// The name and the value of every predefined macro that depends on the settings.
    pub fn macros(&self, target: Target) -> Vec<Macro> {
        let mut macros = Macros::default();
        macros.define_if(self.level != Level::O0, "__OPTIMIZE__");
        macros.define_if(self.level == Level::Os, "__OPTIMIZE_SIZE__");
        macros.define_if(self.level == Level::O0 || !self.inline, "__NO_INLINE__");
        macros.define_if(self.exceptions, "__EXCEPTIONS");
        macros.define_if(
            self.unwind_tables && target != Target::Wasm32,
            "__GCC_HAVE_DWARF2_CFI_ASM",
        );
        match self.protections.stack_protector {
            StackProtector::None => {}
            StackProtector::Buffers => macros.define("__SSP__", "1"),
            StackProtector::All => macros.define("__SSP_ALL__", "2"),
            StackProtector::Strong => macros.define("__SSP_STRONG__", "3"),
            StackProtector::Explicit => macros.define("__SSP_EXPLICIT__", "4"),
        }
        self.math_macros(&mut macros);
        for name in self.features.macros(self.general_registers_only) {
            macros.define(name, "1");
        }
        match target {
            Target::X86_64 => self.x86_macros(&mut macros),
            Target::AArch64 => self.arm_macros(&mut macros),
            Target::Wasm32 => macros.define("__BIGGEST_ALIGNMENT__", "16"),
        }
        macros.0
    }

    fn math_macros(&self, macros: &mut Macros) {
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
        macros.define(
            "__FINITE_MATH_ONLY__",
            if liberties.contains(Liberties::FINITE) {
                "1"
            } else {
                "0"
            },
        );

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

    fn x86_macros(&self, macros: &mut Macros) {
        for word in self.features.processor_macros() {
            macros.define(format!("__{word}"), "1");
            macros.define(format!("__{word}__"), "1");
        }
        for name in [
            "__MMX__",
            "__SSE__",
            "__SSE2__",
            "__SSE_MATH__",
            "__SSE2_MATH__",
        ] {
            macros.define_if(!self.general_registers_only, name);
        }
        macros.define_if(self.general_registers_only, "_SOFT_FLOAT");
        let biggest_alignment = match self.features.vector_bytes() {
            64 if !self.general_registers_only => "64",
            32 if !self.general_registers_only => "32",
            _ => "16",
        };
        macros.define("__BIGGEST_ALIGNMENT__", biggest_alignment);
        match (
            self.protections.track_branches,
            self.protections.shadow_stack,
        ) {
            (false, false) => {}
            (true, false) => macros.define("__CET__", "1"),
            (false, true) => macros.define("__CET__", "2"),
            (true, true) => macros.define("__CET__", "3"),
        }
    }

    fn arm_macros(&self, macros: &mut Macros) {
        macros.define("__BIGGEST_ALIGNMENT__", "16");
        macros.define(
            "__ARM_ARCH",
            if self.features.is_armv9() { "9" } else { "8" },
        );
        if !self.general_registers_only {
            macros.define("__ARM_FP", "14");
            macros.define("__ARM_FEATURE_FMA", "1");
        }
        macros.define_if(self.protections.track_branches, "__ARM_FEATURE_BTI_DEFAULT");
        // Bit 0 says that key A signs, and bit 2 that leaves do too.
        match self.protections.sign_return {
            SignReturn::Never => {}
            SignReturn::WhenSaved => macros.define("__ARM_FEATURE_PAC_DEFAULT", "1"),
            SignReturn::Always => macros.define("__ARM_FEATURE_PAC_DEFAULT", "5"),
        }
    }
}
