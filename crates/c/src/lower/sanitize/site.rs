//! The data by which libubsan knows where a check is, and what types it is about.

use crate::lower::value::ValueClass;
use crate::lower::{FileNames, Lowering};
use crate::types::Type;
use limpide_ir::{
    self as ir, Data, DataRef, DataRefKind, Definition, GlobalId, GlobalKind, Linkage, Operand,
};
use limpide_source::{Loc, with_mapped_prefix};
use rustc_hash::FxHashMap;

const POINTER_BYTES: usize = 8;

const INTEGER_TYPE: u16 = 0;
const FLOAT_TYPE: u16 = 1;
const OTHER_TYPE: u16 = 0xffff;

/// A member of a site's structure.
#[derive(Clone, Copy)]
pub(super) enum SiteField {
    /// The name of a file, a line and a column.
    Position(Loc),
    Type(Type),
    Byte(u8),
    Int(u32),
}

/// A position in a site, which is filled in when the sources are at hand.
struct OpenPosition {
    site: GlobalId,
    offset: usize,
    at: Loc,
}

#[derive(Default)]
pub(in crate::lower) struct Sites {
    types: FxHashMap<Type, GlobalId>,
    positions: Vec<OpenPosition>,
}

fn reference(offset: usize, target: GlobalId) -> DataRef {
    DataRef {
        offset: offset as u64,
        target,
        addend: 0,
        kind: DataRefKind::Pointer,
    }
}

impl Lowering<'_> {
    /// The address of a new structure. It is writable: libubsan marks it, so as to report each site once.
    pub(super) fn describe_site(&mut self, fields: &[SiteField]) -> Operand {
        let plain = Definition::Data(Data::default());
        let site = self.symbols.module.globals.push(ir::Global {
            align: POINTER_BYTES as u32,
            attributes: ir::Attributes::NO_RED_ZONE,
            ..ir::Global::new(None, GlobalKind::Data, Linkage::Internal, plain)
        });
        let mut data = Data::default();
        for &field in fields {
            let offset = data.bytes.len();
            match field {
                SiteField::Position(at) => {
                    self.sites.positions.push(OpenPosition { site, offset, at });
                    data.bytes.extend([0; POINTER_BYTES + 8]);
                }
                SiteField::Type(ty) => {
                    data.refs
                        .push(reference(offset, self.describe_type_of_site(ty)));
                    data.bytes.extend([0; POINTER_BYTES]);
                }
                SiteField::Byte(byte) => data.bytes.push(byte),
                SiteField::Int(number) => data.bytes.extend(number.to_le_bytes()),
            }
        }
        data.size = data.bytes.len().next_multiple_of(POINTER_BYTES) as u64;
        self.symbols.module.globals[site].definition = Definition::Data(data);
        Operand::Global(site, 0)
    }

    /// A kind, a width and a name.
    fn describe_type_of_site(&mut self, ty: Type) -> GlobalId {
        if let Some(&known) = self.sites.types.get(&ty) {
            return known;
        }
        let repr = self.repr(ty);
        let bits = (8 * self.types.size_of(ty)) as u16;
        let (kind, width) = match repr.class {
            _ if repr.is_pointer => (OTHER_TYPE, 0),
            ValueClass::Bool | ValueClass::Int | ValueClass::Wide => {
                let width = (bits.ilog2() as u16) << 1 | u16::from(repr.signed);
                (INTEGER_TYPE, width)
            }
            ValueClass::Float | ValueClass::X87 | ValueClass::Quad => (FLOAT_TYPE, bits),
            _ => (OTHER_TYPE, 0),
        };
        let name = self.types.display(ty, &self.symbols.module.names);
        let mut bytes = [kind.to_le_bytes(), width.to_le_bytes()].concat();
        bytes.extend(format!("'{name}'\0").bytes());
        let description = self.symbols.constant(bytes, 2);
        self.sites.types.insert(ty, description);
        description
    }

    /// Gives each site its file, line and column.
    pub(in crate::lower) fn locate_sites(&mut self, files: FileNames) {
        let sources = files.sources;
        let mut names = FxHashMap::default();
        for OpenPosition { site, offset, at } in std::mem::take(&mut self.sites.positions) {
            let Some(position) = sources.position(at) else {
                continue;
            };
            let name = *names.entry(position.file).or_insert_with(|| {
                let name = with_mapped_prefix(sources.name(position.file), files.prefix_map) + "\0";
                self.symbols.constant(name.into_bytes(), 1)
            });
            let Definition::Data(data) = &mut self.symbols.module.globals[site].definition else {
                unreachable!("a site is data")
            };
            data.refs.push(reference(offset, name));
            data.refs.sort_by_key(|reference| reference.offset);
            let numbers = [position.line, position.byte_column].map(u32::to_le_bytes);
            data.bytes[offset + POINTER_BYTES..][..8].copy_from_slice(numbers.as_flattened());
        }
    }
}
