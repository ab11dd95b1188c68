//! The `copy` attribute, which gives a declaration or a type the attributes of another.

use super::{AttributeMarks, Attributes};
use crate::check::Checker;
use crate::tree::*;

/// What is copied of a function or variable: nothing about its linkage, its inlining or its deprecation.
const COPIED: GlobalFlags = GlobalFlags::NO_RETURN
    .union(GlobalFlags::RETURNS_TWICE)
    .union(GlobalFlags::CONST)
    .union(GlobalFlags::PURE)
    .union(GlobalFlags::MALLOC)
    .union(GlobalFlags::COLD)
    .union(GlobalFlags::RETAIN)
    .union(GlobalFlags::KEEP)
    .union(GlobalFlags::NO_COMMON)
    .union(GlobalFlags::MAYBE_UNUSED)
    .union(GlobalFlags::MUST_USE_RESULT)
    .union(GlobalFlags::REALIGNS_STACK)
    .union(GlobalFlags::NO_THROW)
    .union(GlobalFlags::OPAQUE)
    .union(GlobalFlags::FLATTEN)
    .union(GlobalFlags::NO_PLT)
    .union(GlobalFlags::UNANNOUNCED)
    .union(GlobalFlags::UNCOUNTED)
    .union(GlobalFlags::UNTRACKED)
    .union(GlobalFlags::NO_CLONE)
    .union(GlobalFlags::NO_REORDER)
    .union(GlobalFlags::OF_SETTINGS);

impl Checker<'_> {
    pub(super) fn copy_attributes(&mut self, to: &mut Attributes, mut source: ExprId) {
        while let ExprKind::Decay(inner) | ExprKind::AddressOf(inner) = self.unit[source].kind {
            source = inner;
        }
        match self.unit[source].kind {
            ExprKind::Global(id) => {
                let global = &self.unit[id];
                let mut copied = Attributes {
                    flags: global.flags & COPIED,
                    ..Attributes::default()
                };
                copied.align_to(global.align);
                copied.details().rare = RareAttributes {
                    deprecation: None,
                    settings: None,
                    versions: Vec::new(),
                    ..global.rare().clone()
                };
                copied.details().requests = self.requests_of(id).to_vec();
                to.merge(copied);
            }
            ExprKind::Local(local) => to.align_to(self.unit[local].align),
            _ => {}
        }
        let ty = self.ty(source);
        let ty = self.types().pointee(ty).unwrap_or(ty);
        if let Some(record) = self.types().record(ty) {
            to.align_to(record.rules.align);
            if record.rules.packed {
                to.marks |= AttributeMarks::PACKED;
            }
        }
        if self.types().may_alias(ty) {
            to.marks |= AttributeMarks::MAY_ALIAS;
        }
    }
}
