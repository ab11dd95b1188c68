//! Describes C's types to the calling conventions.

use super::Lowering;
use crate::types::{
    ArrayLength, BitField, Field, Record, RecordId, Type, TypeKind, Types, is_whole_integer,
};
use limpide_abi::{Layout, LeafKind};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The size that a record of variable size is said to have, so that it is returned in memory.
const TOO_LARGE_FOR_REGISTERS: u64 = 1 << 16;

/// The layouts made so far, by [`Type::index`].
#[derive(Default)]
pub(super) struct Layouts {
    by_type: FxHashMap<usize, Rc<Layout>>,
}

impl Lowering<'_> {
    /// A transparent union is passed as its first member.
    pub(super) fn argument_layout(&mut self, ty: Type) -> Rc<Layout> {
        let types = self.types;
        let transparent = types.record(ty).filter(|record| record.transparent);
        let first = transparent
            .and_then(|record| types.fields_of(record).first())
            .map(|field| field.ty);
        self.layout(
            first
                .filter(|&first| types.size_of(first) == types.size_of(ty))
                .unwrap_or(ty),
        )
    }

    pub(super) fn layout(&mut self, ty: Type) -> Rc<Layout> {
        if self.layouts.by_type.contains_key(&ty.index()) {
            return self.layouts.known(self.types, ty);
        }
        // Typedefs let records nest to any depth, so members wait on a stack of our own.
        let mut pending = vec![ty];
        while let Some(&next) = pending.last() {
            let waiting = pending.len();
            if !self.layouts.by_type.contains_key(&next.index()) {
                let fields = self
                    .types
                    .record(next)
                    .map_or(&[][..], |record| self.types.fields_of(record));
                let parts = fields
                    .iter()
                    .map(|field| field.ty)
                    .chain(self.types.element(next));
                pending
                    .extend(parts.filter(|part| !self.layouts.by_type.contains_key(&part.index())));
                if pending.len() > waiting {
                    continue;
                }
                let layout = self.layouts.assemble(self.types, next);
                self.layouts.by_type.insert(next.index(), Rc::new(layout));
            }
            pending.pop();
        }
        self.layouts.known(self.types, ty)
    }
}

impl Layouts {
    fn known(&self, types: &Types, ty: Type) -> Rc<Layout> {
        let plain = &self.by_type[&ty.index()];
        let is_atomic_record = ty.is_atomic() && types.record(ty).is_some();
        if is_atomic_record {
            Rc::new(Layout::atomic_aggregate(plain))
        } else {
            plain.clone()
        }
    }

    /// The layouts of the type's parts are known. An alignment that only a typedef asks for plays no part in calls.
    fn assemble(&self, types: &Types, ty: Type) -> Layout {
        let size = types.size_of(ty);
        let natural = size.clamp(1, 16) as u32;
        let part = |ty: Type| self.known(types, ty);
        match types.kind(ty) {
            TypeKind::Record(record) => self.record(types, record),
            TypeKind::Array(element, ArrayLength::Fixed(length)) => {
                Layout::array(&part(element), length)
            }
            TypeKind::Array(element, _) => Layout::flexible_array(&part(element)),
            TypeKind::Complex(element) => Layout::complex(&part(element)),
            TypeKind::Vector(element, _) => Layout::vector(
                &part(element),
                size,
                size.min(types.model.max_vector_align.into()) as u32,
            ),
            TypeKind::Float(kind) => {
                Layout::scalar(LeafKind::Float(types.format_of(kind)), size, natural)
            }
            TypeKind::HugeInt(_) => {
                let align = types.model.wide_bit_int_align;
                let chunk = Layout::scalar(LeafKind::Int, align.into(), align);
                Layout::array(&chunk, size / u64::from(align))
            }
            TypeKind::BitInt(_) => Layout::scalar(
                LeafKind::Bits,
                size,
                natural.min(types.model.wide_bit_int_align),
            ),
            _ => Layout::scalar(LeafKind::Int, size, natural),
        }
    }

    fn record(&self, types: &Types, record: RecordId) -> Layout {
        let record = &types.records[record];
        if record.variable_size.is_some() {
            let byte = Layout::scalar(LeafKind::Int, 1, 1);
            return Layout::array(&byte, TOO_LARGE_FOR_REGISTERS);
        }
        let mut layout = Layout::aggregate(record.size, record.align.max(1));
        for field in types.fields_of(record) {
            match field.bits {
                None => layout.add(field.offset, &self.known(types, field.ty), field.align),
                Some(bits) => {
                    let declared = field.name.map(|_| &*self.by_type[&field.ty.index()]);
                    layout.add_bit_field(
                        field.offset,
                        &storage(record, field, bits),
                        declared,
                        field.align,
                    );
                }
            }
        }
        layout
    }
}

/// What a bit-field is to a convention. As in GCC, one that is like an ordinary integer must also be aligned like one.
fn storage(record: &Record, field: &Field, bits: BitField) -> Layout {
    let bytes = bits.bytes();
    let start_bit = u128::from(field.offset) * 8 + u128::from(bits.shift);
    if record.is_union && record.size > 0 {
        Layout::scalar(LeafKind::Int, bytes.next_power_of_two(), 1)
    } else if bits.width == 0 {
        Layout::aggregate(0, 1)
    } else if is_whole_integer(start_bit, bits.width) && u64::from(field.align) >= bytes {
        Layout::scalar(LeafKind::Int, bytes, 1)
    } else {
        Layout::scalar(LeafKind::Bits, bytes, 1)
    }
}
