//! The intrinsics of x86-64. The tables beside this file list them, in the notation of docs/intrinsics.md.
//!
//! AVX-512 gives most intrinsics masked and rounded forms. They follow a few rules, so a row only says which forms it
//! has, by naming an axis, and puts the instruction that takes the mask in square brackets:
//!
//! ```text
//! _mm{w}_{m}add_epi32     V(V a, V b)                  = add.i32(a, b) or vpaddd[a, b]
//!
//! _mm256_add_epi32        (a, b)                       = add.i32(a, b)
//! _mm256_mask_add_epi32   (old, k, a, b)               = vpaddd.v256.merge(a, b, k, old)
//! _mm256_maskz_add_epi32  (k, a, b)                    = vpaddd.v256.zero(a, b, k)
//! ```
//!
//! Only the plain form takes what stands before `or`. It still needs the features of the instruction.

use crate::Type;
use crate::vendor::{Catalog, Draft, FeatureSpelling, Representation};

pub(super) static INTRINSICS: Catalog = Catalog {
    tables: &[
        include_str!("axes.txt"),
        include_str!("integers.txt"),
        include_str!("floats.txt"),
        include_str!("comparisons.txt"),
        include_str!("shuffles.txt"),
        include_str!("conversions.txt"),
        include_str!("memory.txt"),
        include_str!("masks.txt"),
        include_str!("cryptography.txt"),
        include_str!("mmx.txt"),
        include_str!("general.txt"),
        include_str!("system.txt"),
    ],
    representation,
    finish,
    spell_features,
    rounding_setters: &["_mm_setcsr"],
};

/// Of `__mmask16`, `__m256d`, `__m128i_u` and so on.
fn representation(name: &str) -> Option<Representation> {
    if let Some(bits) = name.strip_prefix("__mmask") {
        let ty = Type::int_of_size(bits.parse::<u64>().ok()? / 8)?;
        return Some(Representation::Int { ty, signed: false });
    }
    let bits = name.strip_prefix("__m")?.trim_end_matches(['d', 'i']);
    let bytes = bits.parse::<u32>().ok()? / 8;
    Some(Representation::Vector { bytes })
}

fn spell_features(names: &[&str]) -> FeatureSpelling {
    FeatureSpelling {
        flags: format!("-m{}", names.join(" -m")),
        attribute: names.join(","),
    }
}

/// What a form adds to the instruction in brackets.
#[derive(Default)]
struct InstructionForm {
    /// Words for its name.
    suffix: &'static str,
    arguments: &'static str,
    /// The values of the parameter `rounding`, each with its word. It is empty if there is no such parameter.
    roundings: &'static [(i64, &'static str)],
}

/// `_MM_FROUND_CUR_DIRECTION`, or `_MM_FROUND_NO_EXC` with a direction.
const DIRECTIONS: &[(i64, &str)] = &[(4, ""), (8, ".rn"), (9, ".rd"), (10, ".ru"), (11, ".rz")];
/// The same for an instruction that does not round.
const SUPPRESSIONS: &[(i64, &str)] = &[(4, ""), (8, ".sae")];

fn finish(mut draft: Draft) -> Option<Draft> {
    if draft.result.is_empty() {
        return Some(draft);
    }
    let mut form = add_mask(&mut draft);
    if draft.word("r") == Some("_round") {
        form.roundings = DIRECTIONS;
    } else if draft.word("x") == Some("_round") {
        form.roundings = SUPPRESSIONS;
    }
    if !form.roundings.is_empty() {
        // The encoding has room for a direction only where it needs none for a width.
        if draft.word("w").is_some_and(|width| width != "512") {
            return None;
        }
        let values: Vec<String> = form.roundings.iter().map(|it| it.0.to_string()).collect();
        let parameter = format!("int rounding in {}", values.join("|"));
        draft.parameters.push(parameter);
    }

    let width = draft.substitute("W");
    let whole = std::mem::take(&mut draft.body);
    let mut body = whole.as_str();
    let is_plain = form.suffix.is_empty() && form.roundings.is_empty();
    if !is_plain {
        // What a row offers the interpreter knows neither masks nor directions.
        draft.body += "interpreted = 0; ";
    }
    if let Some((plain, other)) = whole.split_once(" or ") {
        if is_plain {
            let call = BracketedCall::first_in(other).expect("an instruction follows 'or'");
            draft.instructions.push(format!("{}.{width}", call.name));
            body = plain;
        } else {
            body = other;
        }
    }
    while let Some(call) = BracketedCall::first_in(body) {
        draft.body += call.before;
        draft.body += &call.in_form(&width, &form);
        body = call.after;
    }
    draft.body += body;
    if draft.word("c").is_some() {
        draft.body = format!("extended(({}))", draft.body);
    }
    Some(draft)
}

/// Adds the parameters of a masked form. axes.txt tells the axes apart.
fn add_mask(draft: &mut Draft) -> InstructionForm {
    let masked = |axis| draft.word(axis).filter(|word| !word.is_empty());
    let (position, suffix, arguments) = match (masked("m"), masked("t"), masked("c")) {
        (Some("maskz_"), ..) | (_, Some("maskz_"), _) => (0, ".zero", ", k"),
        (Some(_), ..) => {
            draft.parameters.insert(0, format!("{} old", draft.result));
            (1, ".merge", ", k, old")
        }
        (_, Some("mask2_"), _) => (2, ".merge", ", k"),
        (_, Some("mask3_"), _) => (3, ".merge", ", k"),
        (_, Some(_), _) => (1, ".merge", ", k"),
        (.., Some(_)) => (0, ".merge", ", k"),
        (None, None, None) => return InstructionForm::default(),
    };
    draft.parameters.insert(position, draft.substitute("K k"));
    InstructionForm {
        suffix,
        arguments,
        roundings: &[],
    }
}

/// `name[arguments; immediates]`, and the text around it.
struct BracketedCall<'a> {
    before: &'a str,
    name: &'a str,
    inside: &'a str,
    after: &'a str,
}

impl BracketedCall<'_> {
    fn first_in(text: &str) -> Option<BracketedCall<'_>> {
        let (head, rest) = text.split_once('[')?;
        let (inside, after) = rest.split_once(']')?;
        let name_start = head.rfind([' ', '(']).map_or(0, |index| index + 1);
        let (before, name) = head.split_at(name_start);
        Some(BracketedCall {
            before,
            name,
            inside,
            after,
        })
    }

    fn in_form(&self, width: &str, form: &InstructionForm) -> String {
        let name = format!("{}.{width}{}", self.name, form.suffix);
        let arguments = match self.inside.split_once(';') {
            Some((values, immediates)) => format!("{values}{}, {immediates}", form.arguments),
            None => format!("{}{}", self.inside, form.arguments),
        };
        let mut choice = format!("{name}({arguments})");
        for (value, word) in form.roundings.iter().filter(|it| !it.1.is_empty()) {
            choice = format!("(rounding == {value} ? {name}{word}({arguments}) : {choice})");
        }
        choice
    }
}
