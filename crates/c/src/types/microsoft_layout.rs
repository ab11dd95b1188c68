//! Where Microsoft's compiler puts the members of a record: `ms_struct` and `-mms-bitfields`.
//!
//! A bit-field lies in a *storage unit* that is as large as its type. The next one shares that unit only if its own type
//! has the same size, and there is room. Nothing else ever does.
//!
//! ```text
//! struct { char a : 4; int b : 4; char c; }
//!
//!     System V     a and b in byte 0, c in byte 1                  4 bytes
//!     Microsoft    a in byte 0, b in bytes 4 to 7, c in byte 8    12 bytes
//! ```

use super::{Member, RecordRules, Types};

/// The unit of the latest member, if that is a bit-field.
#[derive(Clone, Copy)]
pub(super) struct StorageUnit {
    bits: u128,
    free_bit: u128,
    pub end_bit: u128,
}

pub(super) struct PlacedMember {
    pub start_bit: u128,
    /// In bytes.
    pub align: u32,
    pub unit: Option<StorageUnit>,
}

impl Types {
    /// `free_bit` lies past the earlier members, and past the whole of the `open` unit.
    pub(super) fn place_like_microsoft(
        &self,
        member: &Member,
        free_bit: u128,
        open: Option<StorageUnit>,
        rules: RecordRules,
    ) -> PlacedMember {
        let limited = |align: u32| rules.max_align.map_or(align, |limit| align.min(limit));
        let natural = self.align_of(member.ty);
        let is_packed = member.packed || rules.packed;
        let align = limited(member.align.max(if is_packed { 1 } else { natural }));
        let bits = u128::from(self.size_of(member.ty)) * 8;
        let mut placed = PlacedMember {
            start_bit: free_bit.next_multiple_of(u128::from(align) * 8),
            align,
            unit: None,
        };
        match member.width.map(u128::from) {
            None => {}
            // A width of zero only closes a unit. As in GCC, it then aligns the record even if that is packed.
            Some(0) if open.is_some() => placed.align = limited(member.align.max(natural)),
            Some(0) => {
                placed.start_bit = free_bit;
                placed.align = 1;
            }
            Some(width) => {
                let has_room =
                    |unit: &StorageUnit| unit.bits == bits && unit.free_bit + width <= unit.end_bit;
                let mut unit = open.filter(has_room).unwrap_or(StorageUnit {
                    bits,
                    free_bit: placed.start_bit,
                    end_bit: placed.start_bit + bits,
                });
                placed.start_bit = unit.free_bit;
                unit.free_bit += width;
                placed.unit = Some(unit);
                if is_packed {
                    placed.align = 1;
                }
            }
        }
        placed
    }
}
