//! What the user can ask of the back end. The target and the kind of linking are the module's.

use limpide_ir::{Features, Level, Protections, Settings};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Select by patterns and colour registers, instead of translating in one pass.
    pub optimize: bool,
    pub for_size: bool,
    /// Check each register allocation symbolically.
    pub verify: bool,
    /// Colour with only this many registers of each class.
    pub registers: Option<usize>,
    /// Write assembly text even where machine code could be written directly.
    pub assembly: bool,
    /// In assembly text, quote each source line above its instructions.
    pub source_comments: bool,
    /// Keep a [`crate::report::Report`] with each function's code.
    pub report: bool,
    /// Describe lines for a debugger, and the types and variables in `Module::debug`.
    pub debug: bool,
    pub function_sections: bool,
    pub data_sections: bool,
    pub keep_frame_pointer: bool,
    /// A shared library is loaded at start-up, so its thread-local variables lie at fixed offsets.
    pub initial_exec_tls: bool,
    pub features: Features,
    pub protections: Protections,
    /// The unit's main file, as the user named it.
    pub source_name: String,
    /// The working directory, for a debugger.
    pub directory: String,
    /// Prefixes of paths, and what to write in their place. The last that matches wins.
    pub prefix_map: Vec<(String, String)>,
}

impl Options {
    /// Takes over what a function's or a module's settings say.
    pub fn with_settings(&self, settings: &Settings) -> Options {
        Options {
            for_size: settings.level == Level::Os,
            keep_frame_pointer: settings.keep_frame_pointer || settings.protections.probe_stack,
            features: settings.features,
            protections: settings.protections,
            ..self.clone()
        }
    }

    /// A path as the object file should record it.
    pub(crate) fn recorded_path(&self, path: &str) -> String {
        let mapped = |(old, new): &(String, String)| Some(format!("{new}{}", path.strip_prefix(old)?));
        self.prefix_map.iter().rev().find_map(mapped).unwrap_or_else(|| path.to_owned())
    }

    /// The main file without its directory, as a symbol table names it.
    pub(crate) fn source_file_name(&self) -> &str {
        self.source_name.rsplit('/').next().unwrap_or_default()
    }

    pub(crate) fn wants_positions(&self) -> bool {
        self.debug || self.source_comments
    }
}
