//! What the user can ask of the back end. The target and the kind of linking are the module's, and each
//! function has its own [`limpide_ir::Settings`].

#[derive(Clone, Debug, Default)]
pub struct NativeOptions {
    /// Select by patterns and colour registers, instead of translating in one pass.
    pub optimize: bool,

    /// Check each register allocation symbolically.
    pub verify: bool,
    /// Colour with only this many registers of each class.
    pub registers: Option<usize>,
    /// Write assembly text even where machine code could be written directly.
    pub assembly: bool,
    /// In assembly text, quote each source line above its instructions.
    pub source_comments: bool,
    /// Keep a [`crate::report::BackEndReport`] with each function's code.
    pub report: bool,
    /// Describe lines for a debugger, and the types and variables in `Module::debug`.
    pub debug: bool,
    pub dwarf: limpide_dwarf::DwarfOptions,
    /// Leave the compiler's name out of `.comment`.
    pub omits_ident: bool,
    /// The flags that decided the code, each after a space.
    pub flags: String,
    /// Record the flags in `.GCC.command.line`.
    pub flags_in_section: bool,
    /// Give each function's code its [`crate::code::StackUse`].
    pub measures_stack: bool,
    pub function_sections: bool,
    pub data_sections: bool,

    /// A shared library is loaded at start-up, so its thread-local variables lie at fixed offsets.
    pub initial_exec_tls: bool,

    /// The unit's main file, as the user named it.
    pub source_name: String,
}

impl NativeOptions {
    /// Whether a debugger is to be told where variables are, and not only lines and frames.
    pub fn describes_variables(&self) -> bool {
        self.debug && self.dwarf.detail >= limpide_dwarf::Detail::Variables
    }

    /// The main file without its directory, as a symbol table names it.
    pub(crate) fn source_file_name(&self) -> &str {
        self.source_name.rsplit('/').next().unwrap_or_default()
    }

    pub(crate) fn wants_positions(&self) -> bool {
        self.debug || self.source_comments
    }
}
