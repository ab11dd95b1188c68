//! The address sanitizer (Serebryany et al., "AddressSanitizer: A Fast Address Sanity Checker", 2012).
//!
//! Each *granule* of eight bytes has one byte of *shadow memory*, at `(address >> 3) + offset`. It says how much of the
//! granule the program may touch: 0 means all, 1 to 7 the first so many bytes, and a negative number none. Such memory
//! is *poisoned*. Every object lies between poisoned *red zones*, and is poisoned itself once its life has ended.
//!
//! ```text
//!             char name[13];
//! memory   |  red zone  |  n a m e . . . .  |  . . . . .        |  red zone  |
//! shadow   |     f1     |        00         |        05         |     f3     |
//! ```
//!
//! The run-time library does that for the heap, and writes the reports. The compiler does the rest, in three passes that
//! follow all others, so that no pass has to work round a check:
//!
//! | Pass | Does | In |
//! |---|---|---|
//! | `check-accesses` | Puts a check before each access | [`checks`] |
//! | `prune-checks` | Removes those that cannot fail | [`needless`] |
//! | `red-zones` | Poisons the memory around locals and globals | [`red_zones`] |
//!
//! A pass takes the [parts](limpide_ir::AddressParts) that it has done out of the settings, so a second run adds nothing.

mod allocas;
pub mod checks;
mod faults;
mod frame;
mod globals;
mod inserter;
mod lifetimes;
mod moved_slots;
pub mod needless;
pub mod red_zones;
mod runtime;
mod shadow;
mod touches;

pub use faults::keep_faults;

use limpide_ir::{Definition, Module, Sanitizers, Settings};

/// Whether the unit as a whole, or any function in it, asks for the sanitizer.
pub fn is_wanted(module: &Module) -> bool {
    let wants = |settings: &Settings| settings.sanitizing.has(Sanitizers::ADDRESS);
    wants(&module.settings) || module.functions.iter().any(|func| wants(&func.settings))
}

/// Turns off the passes after which the accesses would no longer be those of the source: they would be wider, or belong
/// to several lines, or be gone although they are faults.
pub(crate) fn keep_accesses_as_written(module: &mut Module) {
    let of_functions = module.functions.iter_mut().map(|func| &mut func.settings);
    for settings in of_functions.chain([&mut module.settings]) {
        if settings.sanitizing.has(Sanitizers::ADDRESS) {
            settings.vectorize = false;
            settings.vectorize_blocks = false;
            settings.merge_accesses = false;
            settings.merge_tails = false;
            settings.remove_dead_stores = false;
        }
    }
}

/// The loader calls the resolver of an indirect function before the shadow memory exists.
pub(crate) fn exempt_resolvers(module: &mut Module) {
    let mut resolvers = rustc_hash::FxHashSet::default();
    for global in &module.globals {
        if let Definition::Indirect(resolver) = global.definition {
            resolvers.insert(resolver);
        }
    }
    for func in &mut module.functions {
        if resolvers.contains(&func.global) {
            func.settings.sanitizing.enabled -= Sanitizers::ADDRESS;
        }
    }
}
