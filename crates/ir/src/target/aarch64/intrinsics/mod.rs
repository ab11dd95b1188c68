//! The intrinsics of `<arm_neon.h>` and `<arm_acle.h>`, in the notation of [`crate::vendor`].

use crate::Type;
use crate::vendor::{Catalog, Draft, FeatureSpelling, Representation};

pub(super) static CATALOG: Catalog = Catalog {
    tables: &[
        include_str!("axes.txt"),
        include_str!("moves.txt"),
        include_str!("arithmetic.txt"),
        include_str!("conversions.txt"),
        include_str!("extensions.txt"),
        include_str!("acle.txt"),
    ],
    representation,
    finish,
    spell_features,
    rounding_setters: &[],
};

/// Reads a name such as `int8_t`, `int8x16_t` or `int8x16x2_t`.
fn representation(name: &str) -> Option<Representation> {
    let name = name.strip_suffix("_t")?;
    let (kind, sizes) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let sizes: Option<Vec<u32>> = sizes.split('x').map(|size| size.parse().ok()).collect();
    Some(match (kind, &sizes?[..]) {
        ("poly", [128]) => Representation::Vector { bytes: 16 },
        ("float", [32]) => Representation::Float(Type::F32),
        ("float", [64]) => Representation::Float(Type::F64),
        (_, &[bits]) => Representation::Int {
            ty: Type::int_of_size((bits / 8).into())?,
            signed: kind == "int",
        },
        (_, &[bits, lanes]) => Representation::Vector {
            bytes: bits * lanes / 8,
        },
        (_, &[bits, lanes, count]) => Representation::Tuple {
            bytes: bits * lanes / 8,
            count,
        },
        _ => return None,
    })
}

/// A name with two elements converts between them, so they differ.
fn finish(draft: Draft) -> Option<Draft> {
    let repeats_element = draft.word("f").is_some() && draft.word("f") == draft.word("e");
    (!repeats_element).then_some(draft)
}

fn spell_features(names: &[&str]) -> FeatureSpelling {
    let mut attribute = String::new();
    for name in names {
        attribute += "+";
        attribute += name.trim_start_matches("arm-");
    }
    FeatureSpelling {
        flags: format!("-march=armv8-a{attribute}"),
        attribute,
    }
}
