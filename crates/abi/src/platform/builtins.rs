//! The builtin functions that not every target has.

/// Inline assembly for an operation that is too rare for the back end to know.
pub struct OwnAssembly {
    pub template: &'static str,
    pub constraints: &'static [&'static str],
    pub clobbers: &'static [&'static str],
}

/// What the one operand of a builtin's assembly is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssemblyOperand {
    Nothing,
    /// The builtin returns a `void *`.
    PointerResult,
    /// The builtin returns an `unsigned int`.
    UnsignedResult,
    /// The builtin takes an `unsigned int`.
    UnsignedArgument,
    /// The function's frame address, so that the function saves and sets its frame pointer.
    FrameAddress,
}

pub struct AssemblyBuiltin {
    pub name: &'static str,
    pub operand: AssemblyOperand,
    pub code: OwnAssembly,
}

/// An intrinsic that a builtin is another name for.
pub struct IntrinsicBehind {
    pub name: &'static str,
    /// The lanes of a vector that it returns, and of those that it takes: `b`, `h`, `i` or `l` for the integers from
    /// `char` to `long long`, `f` for `float` and `d` for `double`.
    pub lanes: [u8; 2],
}

/// The names are without their `__builtin_`.
pub struct OwnBuiltins {
    /// The front end gives each its meaning.
    pub(super) implemented: &'static [&'static str],
    pub assembly: &'static [AssemblyBuiltin],
    /// A line for each: the builtin's name, the intrinsic's, and the lanes if it has vectors.
    pub(super) intrinsics: &'static str,
}

impl OwnBuiltins {
    pub(super) const NONE: OwnBuiltins = OwnBuiltins {
        implemented: &[],
        assembly: &[],
        intrinsics: "",
    };

    pub fn implements(&self, name: &[u8]) -> bool {
        super::is_among(self.implemented, name)
    }

    /// An index into [`Self::assembly`].
    pub fn assembly_named(&self, name: &[u8]) -> Option<u8> {
        let mut builtins = self.assembly.iter();
        let index = builtins.position(|builtin| builtin.name.as_bytes() == name)?;
        Some(index as u8)
    }

    pub fn intrinsic_named(&self, name: &[u8]) -> Option<IntrinsicBehind> {
        self.intrinsics.lines().find_map(|line| {
            let mut words = line.split_whitespace();
            words.next().filter(|own| own.as_bytes() == name)?;
            let name = words.next().expect("a row names an intrinsic");
            let lanes = words.next().unwrap_or("--").as_bytes().try_into();
            Some(IntrinsicBehind {
                name,
                lanes: lanes.expect("the lanes are two letters"),
            })
        })
    }

    /// The names of those that stand for intrinsics.
    pub fn intrinsic_names(&self) -> impl Iterator<Item = &'static str> {
        let rows = self
            .intrinsics
            .lines()
            .filter(|line| !line.starts_with('#'));
        rows.filter_map(|line| line.split_whitespace().next())
    }
}
