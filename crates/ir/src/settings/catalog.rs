//! The rows in which a target lists its features and its named processors.
//!
//! These lists are the only ones: flags, attributes, macros and `__builtin_cpu_supports` all read them.

pub struct Feature {
    /// As in `-mNAME` and `target("NAME")`.
    pub name: &'static str,
    /// As in `__builtin_cpu_supports("NAME")`.
    pub asked_as: &'static str,
    pub support: Support,
    /// The features that are turned on with this one, and without which it is turned off.
    pub needs: &'static str,
    /// Those that are turned on with it, but can be turned off alone.
    pub brings: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Support {
    /// Every processor of the target has it.
    Baseline,
    /// These macros are defined.
    Announced(&'static str),
    /// Its macro would promise intrinsics that limpide lacks, so it is not defined.
    NoIntrinsics,
    /// It has no flag.
    OnlyAsked,
}

pub const fn feature(name: &'static str, support: Support) -> Feature {
    Feature {
        name,
        asked_as: name,
        support,
        needs: "",
        brings: "",
    }
}

impl Feature {
    pub const fn needs(self, needs: &'static str) -> Feature {
        Feature { needs, ..self }
    }

    pub const fn brings(self, brings: &'static str) -> Feature {
        Feature { brings, ..self }
    }

    pub const fn asked_as(self, asked_as: &'static str) -> Feature {
        Feature { asked_as, ..self }
    }
}

pub struct Processor {
    /// As in `-march=NAME`.
    pub names: &'static str,
    /// An earlier processor, all of whose features it has.
    pub extends: &'static str,
    pub adds: &'static str,
    /// Each word stands for two macros, such as `__haswell` and `__haswell__`.
    pub macros: &'static str,
}

pub const fn processor(
    names: &'static str,
    extends: &'static str,
    adds: &'static str,
    macros: &'static str,
) -> Processor {
    Processor {
        names,
        extends,
        adds,
        macros,
    }
}
