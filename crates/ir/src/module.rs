//! A translation unit: its symbols, data and functions.

use crate::{Fragment, Function, Settings, Signature, Target, TextbookArray};
use index_vec::{IndexVec, define_index_type};
use limpide_source::{Loc, Names, Symbol};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;

define_index_type! {
    /// Anything with a link-time address, defined here or not.
    pub struct GlobalId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
limpide_source::serialize_indices!(GlobalId);

/// Passes and back ends take one function at a time with the rest of the module, and do not look at `functions`:
/// a caller may move the list out, to work on its items in parallel, or never fill it.
#[derive(Clone)]
pub struct Module {
    pub target: Target,
    pub linking: Linking,
    /// What the command line says. Each function has its own.
    pub settings: Settings,
    /// Its language lets products be fused with sums, as GNU C does.
    pub contracts: bool,
    pub names: Names,
    pub globals: IndexVec<GlobalId, Global>,
    pub functions: Vec<Function>,
    pub constructors: Vec<Initializer>,
    pub destructors: Vec<Initializer>,
    pub call_diagnostics: Vec<CallDiagnostic>,
    /// Some global has [`Attributes::INTRINSIC`].
    pub has_postponed_intrinsics: bool,
    pub host_names: Vec<(GlobalId, HostNames)>,
    /// Assembly written outside any function.
    pub assembly: Vec<u8>,
    /// Of the functions that are to get counters, or counts from a profile.
    pub outlines: Vec<crate::SourceOutline>,
    /// Code that was written outside any function.
    pub fragment: Option<Fragment>,
    /// Addresses are a textbook's: 32-bit numbers of cells in an imaginary memory. No back end takes such code.
    pub textbook_memory: bool,
    pub textbook_arrays: Vec<TextbookArray>,
    /// The label, such as `L3`, of the statement at each position that a textbook's line number precedes.
    pub numbered_lines: BTreeMap<Loc, Symbol>,
    /// Empty without the address sanitizer.
    pub declarations: crate::DeclarationSites,
    /// Present if the front end was asked to describe the source for a debugger.
    pub debug: Option<Box<crate::debug::DebugInfo>>,
}

/// What the object may be linked into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Linking {
    FixedExecutable,
    #[default]
    PositionIndependentExecutable,
    SharedLibrary,
}

/// What to tell the programmer if a call to `function` is still there after optimization.
#[derive(Clone, Copy, Debug)]
pub struct CallDiagnostic {
    pub function: GlobalId,
    pub message: Symbol,
    pub is_error: bool,
}

/// What the host of a WebAssembly module calls a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HostNames {
    pub import_module: Option<Symbol>,
    pub import: Option<Symbol>,
    pub export: Option<Symbol>,
}

/// A function to run before or after `main`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Initializer {
    pub function: GlobalId,
    pub priority: Option<u16>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Global {
    /// The linker's name, unique in the module. Without one (a string, a label) it stays out of the symbol table.
    pub name: Option<Symbol>,
    pub at: Loc,
    pub kind: GlobalKind,
    pub definition: Definition,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub attributes: Attributes,
    /// At least this; a back end may align more.
    pub align: u32,
    pub section: Option<Symbol>,
    /// How large the object is that a function returns.
    pub allocation_size: Option<AllocationSize>,
}

/// A size that is one argument of a call, or the product of two. The numbers are indices into [`crate::Call::args`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AllocationSize {
    pub size: u16,
    pub count: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GlobalKind {
    Function,
    Data,
    ThreadLocal,
    /// A label whose address is taken: see [`crate::IndirectJump`].
    Label {
        function: GlobalId,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Definition {
    /// In another unit. A function's signature is given on targets that must declare it.
    Elsewhere(Option<Box<Signature>>),
    /// A [`Function`] of this module, or a label in one.
    Code,
    Data(Data),
    /// Another name for a global that is defined here.
    Alias(GlobalId),
    /// An indirect function. The loader calls this resolver of the unit, which returns the function to stand for it.
    Indirect(GlobalId),
    /// No longer needed, and not emitted. Ids are never reused.
    Removed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Linkage {
    Internal,
    External,
    /// Another definition wins over this one. If there is none at all, the address is null.
    Weak,
    /// Zeroed data that is merged with other definitions (`-fcommon`).
    Common,
    /// The body is only for inlining; the symbol is defined elsewhere.
    InlineOnly,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Attributes: u32 {
        /// Emitted even if nothing refers to it.
        const USED = 1 << 0;
        /// Data that is never written.
        const READ_ONLY = 1 << 1;
        /// Text with one zero byte, at its end, whose address need not be unique.
        const STRING = 1 << 2;
        const NO_RETURN = 1 << 3;
        const RETURNS_TWICE = 1 << 4;
        /// Returns, and has no effect but its results, which may depend on memory.
        const PURE = 1 << 5;
        /// Like `PURE`, and reads no memory either.
        const CONST = 1 << 6;
        /// Returns memory that no other pointer reaches.
        const MALLOC = 1 << 7;
        const COLD = 1 << 8;
        const INLINE_HINT = 1 << 9;
        const ALWAYS_INLINE = 1 << 10;
        const NEVER_INLINE = 1 << 11;
        /// The C library's function of this name, so passes may use what the standard says of it.
        const LIBRARY = 1 << 12;
        /// The target's intrinsic of this name. It has no symbol: a call waits for its immediates to become constants.
        const INTRINSIC = 1 << 13;
        /// Changes no memory that its caller can read. Unlike a `PURE` function, it may never return.
        const WRITES_NOTHING = 1 << 14;
        /// On x86-64, a caller may leave the stack less aligned than the convention says.
        const REALIGNS_STACK = 1 << 15;
        /// The linker keeps it even if nothing refers to it.
        const RETAINED = 1 << 16;
        /// `noipa`: callers know nothing of the body, and the body nothing of its callers.
        const OPAQUE = 1 << 17;
        /// No exception and no cancellation passes out of a call.
        const NEVER_UNWINDS = 1 << 18;
        /// On x86-64, no indirect call reaches it, so it needs no mark for branch tracking.
        const UNTRACKED = 1 << 20;
        /// Calls go through the global offset table, and not by way of the procedure linkage table.
        const NO_PLT = 1 << 21;
        /// Every call in the body is inlined where that is possible.
        const FLATTEN = 1 << 22;
        /// `no_instrument_function`: it calls no profiler and no hook.
        const UNANNOUNCED = 1 << 23;
        /// A call that would overflow the stack stops the program with a message, as Mini promises.
        const STACK_CHECKED = 1 << 24;
        /// Data that is only ever accessed by its name, so that no pointer reaches it.
        const ADDRESS_NOT_TAKEN = 1 << 25;
        /// Data that the address sanitizer leaves as it is.
        const NO_RED_ZONE = 1 << 27;
        /// Thread-local data that exists from the start of each thread, so that finding it needs no call.
        const INITIAL_THREAD_DATA = 1 << 28;
        /// The profile shows hot code in the function.
        const OFTEN_RUN = 1 << 30;
        /// The profile shows no call of the function.
        const NEVER_RUN = 1 << 31;
    }
}

/// Several declarations may name one symbol: those of different units, and those with `asm` labels.
impl Attributes {
    /// What a declaration promises. Only what all of them promise holds for the symbol.
    pub const PROMISES: Attributes = Attributes::READ_ONLY
        .union(Attributes::NO_RETURN)
        .union(Attributes::PURE)
        .union(Attributes::CONST)
        .union(Attributes::MALLOC)
        .union(Attributes::NEVER_UNWINDS)
        .union(Attributes::INITIAL_THREAD_DATA);

    /// What a declaration asks of the calls. If one asks, all comply.
    pub const REQUESTS: Attributes = Attributes::RETURNS_TWICE
        .union(Attributes::COLD)
        .union(Attributes::NEVER_INLINE)
        .union(Attributes::OPAQUE)
        .union(Attributes::NO_PLT);
}

/// The initial contents of a variable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Data {
    pub size: u64,
    /// The first bytes, zero under each reference; the rest are zero too.
    pub bytes: Vec<u8>,
    /// Sorted by offset.
    pub refs: Vec<DataRef>,
}

/// A place in data that the linker fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DataRef {
    pub offset: u64,
    pub target: GlobalId,
    pub addend: i64,
    pub kind: DataRefKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DataRefKind {
    Pointer,
    /// The distance from another label of the same function, in `bytes` bytes.
    LabelDistance {
        from: GlobalId,
        bytes: u8,
    },
}

impl Global {
    pub fn new(
        name: Option<Symbol>,
        kind: GlobalKind,
        linkage: Linkage,
        definition: Definition,
    ) -> Global {
        Global {
            name,
            at: Loc::NONE,
            kind,
            definition,
            linkage,
            visibility: Visibility::Default,
            attributes: Attributes::empty(),
            align: 1,
            section: None,
            allocation_size: None,
        }
    }

    /// Read-only text without a name, with a zero byte added.
    pub fn string(text: &[u8]) -> Global {
        let data = Data {
            size: text.len() as u64 + 1,
            bytes: [text, &[0]].concat(),
            refs: Vec::new(),
        };
        let global = Global::new(
            None,
            GlobalKind::Data,
            Linkage::Internal,
            Definition::Data(data),
        );
        Global {
            attributes: Attributes::READ_ONLY | Attributes::STRING,
            ..global
        }
    }

    /// Whether this unit's object file defines the symbol.
    pub fn is_defined(&self) -> bool {
        !matches!(
            self.definition,
            Definition::Elsewhere(_) | Definition::Removed
        ) && self.linkage != Linkage::InlineOnly
    }

    pub fn has(&self, attributes: Attributes) -> bool {
        self.attributes.intersects(attributes)
    }
}

impl Module {
    pub fn new(target: Target, linking: Linking, names: Names) -> Module {
        Module {
            target,
            linking,
            settings: Settings::default(),
            contracts: false,
            names,
            globals: IndexVec::new(),
            functions: Vec::new(),
            constructors: Vec::new(),
            destructors: Vec::new(),
            call_diagnostics: Vec::new(),
            has_postponed_intrinsics: false,
            host_names: Vec::new(),
            assembly: Vec::new(),
            outlines: Vec::new(),
            fragment: None,
            textbook_memory: false,
            textbook_arrays: Vec::new(),
            numbered_lines: BTreeMap::new(),
            declarations: Default::default(),
            debug: None,
        }
    }

    /// The global's name, or for one without, a made-up name that no source can spell.
    pub fn name_of(&self, id: GlobalId) -> Cow<'_, str> {
        self.globals[id].name.map_or_else(
            || format!(".L{}", id.index()).into(),
            |name| self.names.text(name),
        )
    }

    /// The names of a fragment's outputs, unless it returns a value.
    pub fn output_names(&self) -> Option<Vec<String>> {
        let outputs = self.fragment.as_ref()?.outputs.iter();
        outputs
            .map(|output| Some(self.names.text(output.name?).into_owned()))
            .collect()
    }

    /// Whether the program may end up with another definition than this unit's, so that a pass cannot rely on it.
    pub fn is_replaceable(&self, id: GlobalId) -> bool {
        let global = &self.globals[id];
        match global.linkage {
            Linkage::Internal | Linkage::InlineOnly => false,
            Linkage::Weak | Linkage::Common => true,
            Linkage::External => {
                self.linking == Linking::SharedLibrary && global.visibility == Visibility::Default
            }
        }
    }

    /// Whether the global is sure to be in the same linked file, so that its address is a fixed distance from code.
    pub fn is_near(&self, id: GlobalId) -> bool {
        let global = &self.globals[id];
        let exported =
            global.linkage != Linkage::Internal && global.visibility == Visibility::Default;
        if matches!(global.definition, Definition::Indirect(_)) {
            false
        } else if global.is_defined() {
            !exported || self.linking != Linking::SharedLibrary
        } else {
            !exported && global.linkage != Linkage::Weak
        }
    }

    /// The intrinsic that an instruction calls, if it is such a call.
    pub fn postponed_intrinsic(&self, inst: &crate::Inst) -> Option<GlobalId> {
        let crate::Inst::Call(call) = inst else {
            return None;
        };
        let callee = call.direct_callee()?;
        self.globals[callee]
            .has(Attributes::INTRINSIC)
            .then_some(callee)
    }
}
