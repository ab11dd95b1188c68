//! Structures, unions and enumerations, and the System V rules for laying records out.

use super::microsoft_layout::StorageUnit;
use super::{IntKind, Type, TypeKind, Types};
use crate::tree::{EnumeratorId, List, LocalId};
use limpide_source::{Loc, Symbol};

index_vec::define_index_type! { pub struct RecordId = u32; }
index_vec::define_index_type! { pub struct FieldId = u32; }
index_vec::define_index_type! { pub struct EnumId = u32; }

#[derive(Clone, Debug)]
pub struct Record {
    pub tag: Option<Symbol>,
    pub at: Loc,
    pub is_union: bool,
    pub complete: bool,
    /// An argument of any member's type converts to this union.
    pub transparent: bool,
    /// Some member, at any depth, is `const`, so the whole cannot be assigned.
    pub has_const_member: bool,
    /// Indices into [`Types::fields`], unnamed bit-fields included.
    pub fields: List<Field>,
    /// Zero if the size is variable.
    pub size: u64,
    /// If it holds a variable-length array: the hidden local with its size.
    pub variable_size: Option<LocalId>,
    pub align: u32,
    pub rules: RecordRules,
    /// See [`Types::depth`].
    pub(super) depth: u32,
}

impl Record {
    pub fn field_ids(&self) -> impl DoubleEndedIterator<Item = FieldId> + use<> {
        self.fields.range().map(FieldId::new)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// `None` for an unnamed bit-field, and for an anonymous structure or union.
    pub name: Option<Symbol>,
    pub ty: Type,
    pub at: Loc,
    /// In bytes from the start of the record. For a bit-field, the byte that holds its lowest bit.
    pub offset: u64,
    /// After a member of variable size: the hidden local with the bytes to add to `offset`.
    pub variable_base: Option<LocalId>,
    /// An array that `-fstrict-flex-arrays` takes at its word, even at the end of a structure.
    pub keeps_length: bool,
    /// The alignment after `packed`, `aligned` and `#pragma pack`.
    pub align: u32,
    pub bits: Option<BitField>,
}

/// Where a bit-field lies, counting from the least significant bit of the byte at its offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// From 0 to 7.
    pub shift: u8,
    pub width: u16,
    /// Then `shift` counts from the most significant bit: see [`super::storage_order`].
    pub is_big_endian: bool,
}

impl BitField {
    /// How many bytes hold some of it.
    pub fn bytes(self) -> u64 {
        (u64::from(self.shift) + u64::from(self.width)).div_ceil(8)
    }
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub tag: Option<Symbol>,
    pub at: Loc,
    pub underlying: IntKind,
    /// The underlying type was given in the source.
    pub fixed: bool,
    pub complete: bool,
    pub enumerators: Vec<EnumeratorId>,
}

/// A member as declared, before layout.
#[derive(Clone, Copy)]
pub struct Member {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub at: Loc,
    pub width: Option<u16>,
    /// The alignment asked for, or 0.
    pub align: u32,
    pub packed: bool,
    /// See [`Field::keeps_length`].
    pub keeps_length: bool,
}

/// The attributes and pragmas that apply to a whole record.
#[derive(Clone, Copy, Debug, Default)]
pub struct RecordRules {
    pub packed: bool,
    /// The alignment asked for, or 0.
    pub align: u32,
    /// The limit that `#pragma pack` puts on the alignment of members.
    pub max_align: Option<u32>,
    /// `ms_struct`: see [`super::microsoft_layout`].
    pub is_microsoft: bool,
    /// See [`super::storage_order`].
    pub is_big_endian: bool,
}

/// Whether a bit-field that starts at this bit is as wide and as aligned as some integer type.
pub(crate) fn is_whole_integer(start_bit: u128, width: u16) -> bool {
    (8..=128).contains(&width) && width.is_power_of_two() && start_bit.is_multiple_of(width.into())
}

impl Types {
    pub(crate) fn new_record(
        &mut self,
        tag: Option<Symbol>,
        is_union: bool,
        at: Loc,
    ) -> (RecordId, Type) {
        let complete = false;
        let transparent = false;
        let has_const_member = false;
        let fields = List::EMPTY;
        let record = Record {
            tag,
            at,
            is_union,
            complete,
            transparent,
            has_const_member,
            fields,
            size: 0,
            variable_size: None,
            align: 1,
            rules: RecordRules::default(),
            depth: 0,
        };
        let id = self.records.push(record);
        (id, self.add(TypeKind::Record(id)))
    }

    pub(crate) fn new_enum(&mut self, tag: Option<Symbol>, at: Loc) -> Type {
        let id = self.enums.push(Enum {
            tag,
            at,
            underlying: IntKind::UInt,
            fixed: false,
            complete: false,
            enumerators: Vec::new(),
        });
        self.add(TypeKind::Enum(id))
    }

    pub fn fields_of(&self, record: &Record) -> &[Field] {
        &self.fields.raw[record.fields.range()]
    }

    /// Lays out `members` and completes the record. Returns false if it is larger than an object may be.
    pub fn complete_record(
        &mut self,
        id: RecordId,
        members: &[Member],
        rules: RecordRules,
    ) -> bool {
        let is_union = self.records[id].is_union;
        self.has_big_endian_records |= rules.is_big_endian;
        let first = self.fields.len();
        let mut end_bit = 0u128;
        let mut unit: Option<StorageUnit> = None;
        let mut align = rules.align.max(1);
        for member in members {
            let free_bit = if is_union { 0 } else { end_bit };
            let (start_bit, member_align) = if rules.is_microsoft {
                let open = unit.take().filter(|_| !is_union);
                let placed = self.place_like_microsoft(member, free_bit, open, rules);
                unit = placed.unit;
                // A structure keeps all of a unit, however little of it is used.
                if let Some(unit) = unit.filter(|_| !is_union) {
                    end_bit = unit.end_bit;
                }
                (placed.start_bit, placed.align)
            } else {
                self.place(member, free_bit, rules)
            };
            let width = member
                .width
                .map_or(u128::from(self.size_of(member.ty)) * 8, u128::from);
            end_bit = end_bit.max(start_bit + width);
            if member.name.is_some()
                || member.width.is_none()
                || self.model.unnamed_bit_fields_align
                || rules.is_microsoft
            {
                align = align.max(member_align);
            }
            let bits = member.width.map(|width| BitField {
                shift: (start_bit % 8) as u8,
                width,
                is_big_endian: rules.is_big_endian,
            });
            let Member { name, ty, at, .. } = *member;
            self.fields.push(Field {
                name,
                ty,
                at,
                offset: (start_bit / 8) as u64,
                variable_base: None,
                keeps_length: member.keeps_length,
                align: member_align,
                bits,
            });
        }
        let size = end_bit.div_ceil(8).next_multiple_of(align.into());
        let fits = size <= self.max_object_size().into();
        let has_const_member = members.iter().any(|member| self.has_const_part(member.ty));
        let fields = List::between(first, self.fields.len());
        let size = if fits { size as u64 } else { 0 };
        let depth = 1 + members
            .iter()
            .map(|member| self.depth(member.ty))
            .max()
            .unwrap_or(0);
        self.records[id] = Record {
            complete: true,
            has_const_member,
            fields,
            size,
            align,
            rules,
            depth,
            ..self.records[id]
        };
        fits
    }

    /// The first bit at or after `free_bit` where `member` may go, and its alignment in bytes.
    fn place(&self, member: &Member, free_bit: u128, rules: RecordRules) -> (u128, u32) {
        let align_up = |bit: u128, align: u32| bit.next_multiple_of(u128::from(align) * 8);
        let limited = |align: u32| rules.max_align.map_or(align, |limit| align.min(limit));
        let natural = self.align_of(member.ty);
        let packed = member.packed || rules.packed;
        let align = limited(member.align.max(if packed { 1 } else { natural }));
        match member.width {
            None => (align_up(free_bit, align), align),
            Some(0) => (
                align_up(free_bit, natural.max(member.align)),
                natural.max(member.align),
            ),
            Some(width) => {
                let start = if member.align > 0 {
                    align_up(free_bit, limited(member.align))
                } else {
                    free_bit
                };
                let unit_bits = u128::from(self.size_of(member.ty)) * 8;
                let align_bits = u128::from(natural) * 8;
                let reach = start % align_bits + u128::from(width);
                let is_whole =
                    self.model.has_gcc_bit_fields && !packed && is_whole_integer(free_bit, width);
                let straddles = match self.model.has_gcc_bit_fields {
                    true => !is_whole && reach.next_multiple_of(align_bits) > unit_bits,
                    false => reach > unit_bits,
                };
                let moves = straddles && !packed && rules.max_align.is_none();
                // `#pragma pack` takes the place of `packed` here.
                let align = if rules.max_align.is_some() {
                    limited(member.align.max(natural))
                } else {
                    align
                };
                let align = if is_whole {
                    align.max(limited(u32::from(width) / 8))
                } else {
                    align
                };
                (
                    if moves {
                        align_up(start, natural)
                    } else {
                        start
                    },
                    align,
                )
            }
        }
    }

    /// Makes the size of a record that has just been laid out the value of a hidden local.
    pub(crate) fn set_variable_size(&mut self, ty: Type, size: LocalId) {
        let kind = self.kind(ty);
        let TypeKind::Record(id) = kind else {
            unreachable!("only a record is laid out")
        };
        self.records[id].size = 0;
        self.records[id].variable_size = Some(size);
        for entry in &mut self.entries[ty.index()..] {
            entry.variably_modified |= entry.kind == kind;
        }
    }

    /// Makes `ty`, and the typedefs that name it already, denote the same structure, union or enumeration as `earlier`.
    pub(crate) fn identify(&mut self, ty: Type, earlier: Type) {
        let old_kind = self.kind(ty);
        let new_kind = self.kind(earlier);
        for entry in &mut self.entries[ty.index()..] {
            if entry.kind == old_kind {
                entry.kind = new_kind;
            }
        }
    }

    /// Whether `ty` is `const` or holds something that is.
    pub fn has_const_part(&self, mut ty: Type) -> bool {
        while self.is_array(ty) {
            ty = self.element(ty).unwrap_or(Type::ERROR);
        }
        ty.is_const()
            || self
                .record(ty)
                .is_some_and(|record| record.has_const_member)
    }
}
