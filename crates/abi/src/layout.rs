//! A type as calling conventions see it: a size, an alignment, and the scalars inside it.
//!
//! Layouts are built from those of their members. Only small types can travel in registers, so only they keep their
//! scalars, and a layout stays small however deeply its type nests.

use crate::FloatFormat;
use crate::sysv::Eightbytes;

/// The largest type that any convention looks into: four 16-byte floats.
const LARGEST_EXAMINED: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafKind {
    /// Also a pointer.
    Int,
    /// The bytes that hold a bit-field, which need no alignment.
    Bits,
    Float(FloatFormat),
    Vector,
    /// A vector of two `_Float16`s.
    HalfPair,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Leaf {
    pub offset: u32,
    pub size: u32,
    pub kind: LeafKind,
}

/// How many values a type holds, not counting unnamed bit-fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HeldValues {
    Nothing,
    /// A scalar, or a vector of `size` bytes with its first lane.
    One {
        lane: Leaf,
        size: u64,
        is_vector: bool,
    },
    More,
}

impl HeldValues {
    fn and(self, other: HeldValues) -> HeldValues {
        match (self, other) {
            (HeldValues::Nothing, only) | (only, HeldValues::Nothing) => only,
            _ => HeldValues::More,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub(crate) size: u64,
    pub(crate) align: u32,
    /// What the alignment would be without an attribute on the type as a whole.
    pub(crate) natural_align: u32,
    /// What it is, if it is one scalar or vector and no aggregate.
    pub(crate) own_kind: Option<LeafKind>,
    pub(crate) is_complex: bool,
    /// Without repeats. Those of a union overlap.
    pub(crate) leaves: Vec<Leaf>,
    /// Whatever the size.
    contents: HeldValues,
    /// It holds an array of no elements.
    pub(crate) is_open_ended: bool,
    /// The first scalar that each array of length zero would have.
    pub(crate) absent_leaves: Vec<Leaf>,
    /// It holds a vector that x86-64 has no register for: of one float, or of several lanes of 16 bytes.
    pub(crate) has_odd_lanes: bool,
    pub(crate) eightbytes: Eightbytes,
}

impl Layout {
    /// An array, structure or union, until its members are added.
    pub fn aggregate(size: u64, align: u32) -> Layout {
        Layout {
            size,
            align,
            natural_align: 1,
            own_kind: None,
            is_complex: false,
            leaves: Vec::new(),
            contents: HeldValues::Nothing,
            is_open_ended: false,
            absent_leaves: Vec::new(),
            has_odd_lanes: false,
            eightbytes: Eightbytes::default(),
        }
    }

    pub fn scalar(kind: LeafKind, size: u64, align: u32) -> Layout {
        let leaves = vec![Leaf {
            offset: 0,
            size: size as u32,
            kind,
        }];
        let eightbytes = Eightbytes::of(&leaves, 0);
        let empty = Layout::aggregate(size, align);
        let contents = HeldValues::One {
            lane: leaves[0],
            size,
            is_vector: false,
        };
        Layout {
            own_kind: Some(kind),
            natural_align: align,
            leaves,
            contents,
            eightbytes,
            ..empty
        }
    }

    /// `lane` is a scalar.
    pub fn vector(lane: &Layout, size: u64, align: u32) -> Layout {
        let has_odd_lanes = if lane.size == size {
            matches!(lane.leaves[0].kind, LeafKind::Float(_))
        } else {
            lane.size == 16
        };
        let contents = HeldValues::One {
            lane: lane.leaves[0],
            size,
            is_vector: true,
        };
        // Other vectors of four bytes are passed as integers.
        let is_pair_of_halves =
            size == 4 && lane.leaves[0].kind == LeafKind::Float(FloatFormat::Half);
        let kind = if is_pair_of_halves {
            LeafKind::HalfPair
        } else {
            LeafKind::Vector
        };
        Layout {
            contents,
            has_odd_lanes,
            ..Layout::scalar(kind, size, align)
        }
    }

    pub fn complex(part: &Layout) -> Layout {
        Layout {
            is_complex: true,
            ..Layout::array(part, 2)
        }
    }

    pub fn array(element: &Layout, length: u64) -> Layout {
        let mut array = Layout::aggregate(element.size * length, element.align);
        let examined = if array.size <= LARGEST_EXAMINED {
            length.min(LARGEST_EXAMINED)
        } else {
            0
        };
        for index in 0..examined {
            array.add(index * element.size, element, element.align);
        }
        array.contents = match length {
            0 => HeldValues::Nothing,
            1 => element.contents(),
            _ => element.contents().and(element.contents()),
        };
        if length == 0 {
            array.is_open_ended = true;
            if let Some(&first) = element.leaves.first() {
                array.absent_leaves.push(Leaf { offset: 0, ..first });
            }
        }
        array
    }

    pub fn flexible_array(element: &Layout) -> Layout {
        Layout {
            contents: HeldValues::More,
            is_open_ended: true,
            ..Layout::aggregate(0, element.align)
        }
    }

    /// An atomic structure is not looked into, as in Clang.
    pub fn atomic_aggregate(plain: &Layout) -> Layout {
        Layout {
            contents: HeldValues::More,
            ..plain.clone()
        }
    }

    /// One value counts as such only if its type is as large as this one.
    pub(crate) fn contents(&self) -> HeldValues {
        match self.contents {
            HeldValues::One { size, .. } if size != self.size => HeldValues::More,
            contents => contents,
        }
    }

    /// Adds the `storage` of a bit-field, which if it has a name also has a `declared` type.
    pub fn add_bit_field(
        &mut self,
        offset: u64,
        storage: &Layout,
        declared: Option<&Layout>,
        align: u32,
    ) {
        let contents = self
            .contents
            .and(declared.map_or(HeldValues::Nothing, Layout::contents));
        self.add(offset, storage, align);
        self.contents = contents;
    }

    /// Adds a member whose alignment in this type is `align`. Members come in the order of their declarations.
    pub fn add(&mut self, offset: u64, member: &Layout, align: u32) {
        self.natural_align = self.natural_align.max(align);
        self.contents = self.contents.and(member.contents());
        self.is_open_ended |= member.is_open_ended;
        self.has_odd_lanes |= member.has_odd_lanes;
        if self.size > LARGEST_EXAMINED {
            return;
        }
        self.eightbytes.add(member, offset as u32);
        for (own, added) in [
            (&mut self.leaves, &member.leaves),
            (&mut self.absent_leaves, &member.absent_leaves),
        ] {
            for leaf in added {
                let moved = Leaf {
                    offset: leaf.offset + offset as u32,
                    ..*leaf
                };
                if !own.contains(&moved) {
                    own.push(moved);
                }
            }
        }
    }
}
