//! Which types hold arrays, so that the stack protector knows what may overflow.

use super::Lowering;
use crate::types::{Type, TypeKind, Types};
use limpide_ir::SlotContents;
use rustc_hash::FxHashMap;

/// For each array or record seen so far, by [`Type::index`]: `None` if it holds no array, or else the size of its
/// longest array of characters, which is 0 if all have other elements.
#[derive(Default)]
pub(super) struct Arrays(FxHashMap<usize, Option<u64>>);

impl Arrays {
    fn longest_text(&mut self, types: &Types, ty: Type) -> Option<u64> {
        if let Some(known) = self.known(types, ty) {
            return known;
        }
        // Typedefs let records nest to any depth, so parts wait on a stack of our own.
        let mut pending = vec![ty];
        while let Some(&next) = pending.last() {
            if self.known(types, next).is_some() {
                pending.pop();
                continue;
            }
            let waiting = pending.len();
            let mut longest = own_text(types, next);
            let fields = types
                .record(next)
                .map_or(&[][..], |record| types.fields_of(record));
            for part in fields
                .iter()
                .map(|field| field.ty)
                .chain(types.element(next))
            {
                match self.known(types, part) {
                    Some(of_part) => longest = longest.max(of_part),
                    None => pending.push(part),
                }
            }
            if pending.len() == waiting {
                self.0.insert(next.index(), longest);
            }
        }
        self.0[&ty.index()]
    }

    fn known(&self, types: &Types, ty: Type) -> Option<Option<u64>> {
        match types.kind(ty) {
            TypeKind::Array(..) | TypeKind::Record(_) => self.0.get(&ty.index()).copied(),
            _ => Some(None),
        }
    }
}

/// The entry of a type, not counting its parts. Rows of characters count as one buffer.
fn own_text(types: &Types, ty: Type) -> Option<u64> {
    let TypeKind::Array(mut element, _) = types.kind(ty) else {
        return None;
    };
    if let TypeKind::Array(inner, _) = types.kind(element) {
        element = inner;
    }
    Some(if types.size_of(element) == 1 {
        types.size_of(ty)
    } else {
        0
    })
}

impl Lowering<'_> {
    pub(super) fn contents_of(&mut self, ty: Type) -> SlotContents {
        let smallest_buffer = u64::from(self.code.func.settings.protections.smallest_buffer);
        match self.arrays.longest_text(self.types, ty) {
            None => SlotContents::Plain,
            Some(0) => SlotContents::Array,
            Some(size) if size < smallest_buffer => SlotContents::SmallBuffer,
            Some(_) => SlotContents::Buffer,
        }
    }
}
