//! For an instruction, those that do the same and something more.

use limpide_ir::arm::A64Opcode;

/// The instruction that also adds the result of another to a vector, or subtracts it.
pub(super) fn accumulating(outer: A64Opcode, inner: A64Opcode) -> Option<A64Opcode> {
    use A64Opcode::*;
    Some(match (outer, inner) {
        (Add, Mul) => Mla,
        (Add, Smull) => Smlal,
        (Add, Umull) => Umlal,
        (Sub, Mul) => Mls,
        (Sub, Smull) => Smlsl,
        (Sub, Umull) => Umlsl,
        (Add, Sabd) => Saba,
        (Add, Uabd) => Uaba,
        (Add, Sabdl) => Sabal,
        (Add, Uabdl) => Uabal,
        (Add, Saddlp) => Sadalp,
        (Add, Uaddlp) => Uadalp,
        (Add, Sshr) => Ssra,
        (Add, Ushr) => Usra,
        (Add, Srshr) => Srsra,
        (Add, Urshr) => Ursra,
        (Add, Sxtl) => Saddw,
        (Add, Uxtl) => Uaddw,
        (Sub, Sxtl) => Ssubw,
        (Sub, Uxtl) => Usubw,
        _ => return None,
    })
}

/// The instruction that first extends both of its operands, as `extension` does.
pub(super) fn widening(opcode: A64Opcode, extension: A64Opcode) -> Option<A64Opcode> {
    use A64Opcode::*;
    Some(match (opcode, extension) {
        (Add, Sxtl) => Saddl,
        (Add, Uxtl) => Uaddl,
        (Sub, Sxtl) => Ssubl,
        (Sub, Uxtl) => Usubl,
        (Mul, Sxtl) => Smull,
        (Mul, Uxtl) => Umull,
        (Sabd, Sxtl) => Sabdl,
        (Sabd | Uabd, Uxtl) => Uabdl,
        _ => return None,
    })
}

/// The instruction whose last operand is one lane.
pub(super) fn by_element(opcode: A64Opcode) -> Option<A64Opcode> {
    use A64Opcode::*;
    Some(match opcode {
        Mul => MulElement,
        Mla => MlaElement,
        Mls => MlsElement,
        Sqdmulh => SqdmulhElement,
        Sqrdmulh => SqrdmulhElement,
        Sqrdmlah => SqrdmlahElement,
        Sqrdmlsh => SqrdmlshElement,
        Smull => SmullElement,
        Umull => UmullElement,
        Smlal => SmlalElement,
        Umlal => UmlalElement,
        Smlsl => SmlslElement,
        Umlsl => UmlslElement,
        Sqdmull => SqdmullElement,
        Sqdmlal => SqdmlalElement,
        Sqdmlsl => SqdmlslElement,
        Fmul => FmulElement,
        Fmulx => FmulxElement,
        Fmla => FmlaElement,
        Fmls => FmlsElement,
        Sdot => SdotElement,
        Udot => UdotElement,
        Usdot => UsdotElement,
        _ => return None,
    })
}

/// The comparisons whose right operand is zero, and whose left one is.
pub(super) fn with_zero(opcode: A64Opcode) -> Option<[A64Opcode; 2]> {
    use A64Opcode::*;
    Some(match opcode {
        Cmeq => [CmeqZero, CmeqZero],
        Cmgt => [CmgtZero, CmltZero],
        Cmge => [CmgeZero, CmleZero],
        Fcmeq => [FcmeqZero, FcmeqZero],
        Fcmgt => [FcmgtZero, FcmltZero],
        Fcmge => [FcmgeZero, FcmleZero],
        _ => return None,
    })
}
