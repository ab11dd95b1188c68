//! C text that calls intrinsics, made from the compiler's own tables.

use limpide_ir::vendor::{Definition, Parameter, Representation};
use limpide_ir::{Features, Type};
use std::fmt::Write;

/// One call of an intrinsic.
pub struct Case<'a> {
    pub definition: &'a Definition,
    /// Chooses among the values of each immediate.
    variant: usize,
}

/// The cases of an intrinsic: one, or at most `most` if it has immediates.
pub fn cases_of(definition: &Definition, most: usize) -> Vec<Case<'_>> {
    let immediates = definition.parameters.iter().flat_map(|it| &it.immediate);
    let count = immediates.map(|values| values.to_vec().len()).max();
    let variants = 0..count.unwrap_or(1).min(most);
    variants
        .map(|variant| Case {
            definition,
            variant,
        })
        .collect()
}

/// `f` or `d`, if a type is made of floats.
fn float_letter(ty: &limpide_ir::vendor::CType) -> Option<char> {
    match ty.representation {
        Representation::Float(Type::F32) => Some('f'),
        Representation::Float(_) => Some('d'),
        Representation::Vector { bytes: 16.. } if ty.name.ends_with('d') => Some('d'),
        Representation::Vector { bytes: 16.. } if !ty.name.ends_with('i') => Some('f'),
        _ => None,
    }
}

impl Case<'_> {
    fn immediate(&self, parameter: &Parameter) -> Option<i64> {
        /// As counts they lie on both sides of each size of lane, and as patterns they are irregular.
        const BYTES: [usize; 8] = [3, 0x9c, 17, 0x63, 0, 0xff, 0x28, 9];
        let mut values = parameter.immediate.as_ref()?.to_vec();
        // GCC takes a negative byte only here and there.
        values.retain(|&value| value >= 0);
        // The members of a family start at different values.
        let turn = self.variant + self.definition.name.len();
        let index = match values.len() {
            256 => BYTES[turn % BYTES.len()],
            count => turn * 7 % count,
        };
        Some(values[index])
    }

    pub fn name(&self) -> String {
        let mut name = self.definition.name.clone();
        for parameter in &self.definition.parameters {
            if let Some(value) = self.immediate(parameter) {
                _ = write!(name, ",{value}");
            }
        }
        name
    }

    /// The letters that the driver's `draw` and `forget_nans` know.
    fn kinds(&self) -> String {
        let name = &self.definition.name;
        let is_scattered = name.contains("gather") || name.contains("scatter");
        let mut kinds = String::new();
        for parameter in &self.definition.parameters {
            kinds.push(match parameter.ty.representation {
                _ if let Some(letter) = float_letter(&parameter.ty) => letter,
                _ if is_scattered && parameter.name == "indices" => match name.contains("_i32") {
                    true => 'x',
                    false => 'X',
                },
                // The first bit of zero is not defined.
                _ if name.starts_with("__bs") || name.starts_with("_bit_scan") => 'n',
                Representation::Pointer => 'p',
                Representation::Vector { .. } => 'v',
                _ => 's',
            });
        }
        let is_fused = name.contains("_fm") || name.contains("_fnm");
        let result = float_letter(&self.definition.result).filter(|_| is_fused);
        kinds.push(result.map_or('-', |letter| letter.to_ascii_uppercase()));
        kinds
    }

    /// How many bytes of the result are specified.
    fn specified_bytes(&self) -> u32 {
        let definition = self.definition;
        let bytes = definition.result.representation.bytes();
        match definition.name.as_str() {
            name if name.contains("undefined") => 0,
            name if name.contains("_cast") => {
                bytes.min(definition.parameters[0].ty.representation.bytes())
            }
            "_mm_extract_si64" | "_mm_insert_si64" | "_mm_extracti_si64" | "_mm_inserti_si64" => 8,
            _ => bytes,
        }
    }

    /// A function that has only the features that the table says are needed.
    fn function(&self, number: usize) -> String {
        let mut arguments = Vec::new();
        for (index, parameter) in self.definition.parameters.iter().enumerate() {
            let ty = &parameter.ty;
            arguments.push(match self.immediate(parameter) {
                Some(value) => value.to_string(),
                None if ty.representation == Representation::Pointer => {
                    format!("({} *)memory[{}]", ty.name, 3 + index % 3)
                }
                // Bochs broadcasts a byte from memory wrongly under a mask of 64 bits.
                None if ty.name == "char" => format!("*(volatile char *)operands[{index}]"),
                None => format!("*({ty} *)operands[{index}]"),
            });
        }
        let call = format!("{}({})", self.definition.name, arguments.join(", "));
        let result = &self.definition.result;
        let body = match result.representation {
            Representation::Void => format!("{call};"),
            _ => format!("KEEP({result}, {call}, {});", self.specified_bytes()),
        };
        let mut features = self.definition.spell_missing(Features::default()).attribute;
        // Limpide lets any function prefetch.
        if self.definition.name.starts_with("_m_prefetch") {
            features += "3dnow";
        }
        let features = if features.is_empty() {
            "sse2"
        } else {
            &features
        };
        format!("__attribute__((target(\"{features}\"))) void case_{number}(void) {{ {body} }}\n")
    }
}

const PRELUDE: &str = r#"
#include <x86intrin.h>
extern _Alignas(64) char operands[64][64], result[64], memory[8][64];
#define KEEP(type, call, bytes) \
    __auto_type value = call; \
    _Static_assert(sizeof value == sizeof(type), "the size of " #call); \
    *(type *)result = value; \
    for (unsigned word = (bytes + 7) / 8; word < sizeof value / 8; word++) ((volatile long *)result)[word] = 0
struct Case { const char *name, *kinds; void (*run)(void); };
"#;

/// A unit with a function `case_N` for each case, and the list that the driver reads.
pub fn program(cases: &[Case]) -> String {
    let mut text = String::from(PRELUDE);
    for (number, case) in cases.iter().enumerate() {
        text += &case.function(number);
    }
    text += "const struct Case cases[] = {\n";
    for (number, case) in cases.iter().enumerate() {
        let (name, kinds) = (case.name(), case.kinds());
        _ = writeln!(text, "    {{\"{name}\", \"{kinds}\", case_{number}}},");
    }
    text + "    {0}\n};\n"
}
