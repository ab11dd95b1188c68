//! What an object tells the linker about the proposals, beyond the first standard, that its code relies on.

use wasm_encoder::{CustomSection, Encode};

#[derive(Clone, Copy, Debug, Default)]
pub struct Proposals {
    pub bulk_memory: bool,
    pub multiple_results: bool,
    pub saturating_conversions: bool,
    pub sign_extension: bool,
    pub simd: bool,
    /// Atomic or thread-local data was made ordinary, which would be wrong in a memory that threads share.
    pub single_thread: bool,
}

impl Proposals {
    pub fn include(&mut self, other: Proposals) {
        self.bulk_memory |= other.bulk_memory;
        self.multiple_results |= other.multiple_results;
        self.saturating_conversions |= other.saturating_conversions;
        self.sign_extension |= other.sign_extension;
        self.simd |= other.simd;
        self.single_thread |= other.single_thread;
    }

    /// A `+` marks a feature that is used, and a `-` one that the linked module must not have.
    pub fn section(self) -> CustomSection<'static> {
        let mut entries = vec![
            (self.bulk_memory, b'+', "bulk-memory"),
            (self.multiple_results, b'+', "multivalue"),
            (self.saturating_conversions, b'+', "nontrapping-fptoint"),
            (self.sign_extension, b'+', "sign-ext"),
            (self.simd, b'+', "simd128"),
            (self.single_thread, b'-', "shared-mem"),
        ];
        entries.retain(|&(applies, ..)| applies);
        let mut data = Vec::new();
        entries.len().encode(&mut data);
        for (_, prefix, name) in entries {
            data.push(prefix);
            name.encode(&mut data);
        }
        CustomSection {
            name: "target_features".into(),
            data: data.into(),
        }
    }
}
