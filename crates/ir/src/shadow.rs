//! What the IR holds for the address sanitizer: the check before an access, and the places that its reports name.

use crate::{Address, Inst, Intrinsic, IntrinsicCall, Operand};
use limpide_source::{Loc, Symbol};
use serde::{Deserialize, Serialize};
use smallvec::smallvec;
use std::collections::BTreeMap;

/// How many bytes of memory one byte of the shadow describes.
pub const GRANULE: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AccessKind {
    Read,
    Write,
}

/// Asks the shadow memory whether the program may touch some bytes, and ends it with a report if not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct AccessCheck {
    pub kind: AccessKind,
    pub size: u32,
    /// The address is expected to be a multiple of the size. If it is not, a fault may be missed.
    pub is_aligned: bool,
}

impl AccessCheck {
    /// Bounds the size and the offset, so that a back end can add them to a displacement.
    pub const MAX_REACH: u32 = 1 << 24;

    pub fn at(self, address: Address) -> Inst {
        Inst::Intrinsic(Box::new(IntrinsicCall {
            op: Intrinsic::Check(self),
            args: smallvec![address.base, Operand::Int(address.offset.into())],
            dst: None,
        }))
    }

    /// The address that a check's arguments stand for.
    #[inline]
    pub fn address(args: &[Operand]) -> Address {
        let &[base, Operand::Int(offset)] = args else {
            unreachable!("the offset of a check is a constant")
        };
        Address {
            base,
            offset: offset as i32,
        }
    }

    pub(crate) fn accepts(self, args: &[Operand]) -> bool {
        let is_near = |offset: i64| offset.unsigned_abs() <= AccessCheck::MAX_REACH.into();
        let has_offset = matches!(*args, [_, Operand::Int(offset)] if is_near(offset));
        has_offset && (1..=AccessCheck::MAX_REACH).contains(&self.size)
    }

    /// As in `check.read.4` and `check.write.12.unaligned`.
    pub(crate) fn name(self) -> String {
        let kind = match self.kind {
            AccessKind::Read => "read",
            AccessKind::Write => "write",
        };
        let alignment = if self.is_aligned { "" } else { ".unaligned" };
        format!("check.{kind}.{}{alignment}", self.size)
    }

    /// Reads the parts of a name that follow `check`.
    pub(crate) fn named(parts: &[&str]) -> Option<AccessCheck> {
        let [kind, size, alignment @ ..] = parts else {
            return None;
        };
        Some(AccessCheck {
            kind: match *kind {
                "read" => AccessKind::Read,
                "write" => AccessKind::Write,
                _ => return None,
            },
            size: size.parse().ok()?,
            is_aligned: match alignment {
                [] => true,
                ["unaligned"] => false,
                _ => return None,
            },
        })
    }
}

/// Where a module's variables are declared. Passes cannot read the source, so the driver looks these up for them.
#[derive(Clone, Debug, Default)]
pub struct DeclarationSites {
    pub unit: String,
    pub by_position: BTreeMap<Loc, DeclarationSite>,
}

#[derive(Clone, Copy, Debug)]
pub struct DeclarationSite {
    pub file: Symbol,
    pub line: u32,
    pub column: u32,
}
