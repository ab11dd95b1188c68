//! The flags that keep, order or place all definitions, as the attributes `used`, `no_reorder` and `section` do one.

use super::Checker;
use crate::PlacementOptions;
use crate::tree::{Definition, Global, GlobalFlags, GlobalId, Linkage};

impl Checker<'_> {
    pub(super) fn follow_placement_flags(&mut self) {
        let asked = self.options.placement;
        if asked == PlacementOptions::default() {
            return;
        }
        for id in self.unit.globals.indices() {
            let Global { flags, linkage, .. } = self.unit[id];
            if linkage == Linkage::Internal && self.is_asked_to_keep(id) {
                self.unit.globals[id].flags |= GlobalFlags::KEEP;
            }
            let is_static_inline =
                flags.contains(GlobalFlags::INLINE) && linkage == Linkage::Internal;
            if asked.keeps_order && linkage != Linkage::None && !is_static_inline {
                self.unit.globals[id].flags |= GlobalFlags::NO_REORDER;
            }
            if asked.stores_zeros && self.has_initializer_of_zeros(id) {
                let is_thread_local = flags.contains(GlobalFlags::THREAD_LOCAL);
                let name = if is_thread_local { ".tdata" } else { ".data" };
                let rare = self.unit.globals[id].rare.get_or_insert_default();
                rare.section.get_or_insert(self.pp.names.intern(name));
            }
        }
    }

    fn is_asked_to_keep(&self, id: GlobalId) -> bool {
        let asked = self.options.placement;
        let Global { ty, flags, .. } = self.unit[id];
        if !self.types().is_function(ty) {
            asked.keeps_constants && ty.is_const()
        } else if flags.contains(GlobalFlags::INLINE) {
            asked.keeps_inline_functions && !flags.contains(GlobalFlags::ALWAYS_INLINE)
        } else {
            asked.keeps_other_functions
        }
    }

    /// Only such a variable would go to `.bss` in spite of its initializer.
    fn has_initializer_of_zeros(&self, id: GlobalId) -> bool {
        let Global { ty, definition, .. } = self.unit[id];
        let Definition::Data(data) = definition else {
            return false;
        };
        let data = &self.unit[data];
        !ty.is_const() && data.relocations.is_empty() && data.bytes.iter().all(|&byte| byte == 0)
    }
}
