//! Code that writes the shadow of a frame: stores of up to eight bytes, and a call for a long run of equal ones.

use super::inserter::{Inserter, WORD};
use super::runtime::Linkables;
use limpide_ir::{BinaryOp, Conversion, GRANULE, Inst, Operand, Type};
use std::ops::Range;

/// The library writes a longer run.
const MAX_STORED_RUN: usize = 64;

/// A byte of the shadow. The library words its report by the one that an access has met.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ShadowByte(u8);

impl ShadowByte {
    pub const USABLE: ShadowByte = ShadowByte(0);
    pub const LEFT_RED_ZONE: ShadowByte = ShadowByte(0xf1);
    pub const MIDDLE_RED_ZONE: ShadowByte = ShadowByte(0xf2);
    pub const RIGHT_RED_ZONE: ShadowByte = ShadowByte(0xf3);
    pub const OUT_OF_SCOPE: ShadowByte = ShadowByte(0xf8);
}

/// Granules of a frame that get the same byte.
pub struct ShadowRun {
    pub granules: Range<u32>,
    pub byte: ShadowByte,
}

impl ShadowRun {
    /// All granules that hold any of these bytes of the frame.
    pub fn over(bytes: Range<u32>, byte: ShadowByte) -> ShadowRun {
        ShadowRun {
            granules: bytes.start / GRANULE..bytes.end.div_ceil(GRANULE),
            byte,
        }
    }

    /// Makes exactly these bytes usable: their whole granules, and the one that they end in. Either may be empty.
    pub fn usable(bytes: Range<u32>) -> [ShadowRun; 2] {
        let rest = bytes.end % GRANULE;
        let whole_end = bytes.end - rest;
        [
            ShadowRun::over(bytes.start..whole_end, ShadowByte::USABLE),
            ShadowRun::over(whole_end..bytes.end, ShadowByte(rest as u8)),
        ]
    }
}

/// Writes the shadow of the frame at `base`. The runs are in ascending order.
pub fn write(code: &mut Inserter, linkables: &mut Linkables, base: Operand, runs: &[ShadowRun]) {
    let shadow = shadow_of(code, linkables, base);
    // Neighbouring runs are gathered, so that they share stores.
    let mut gathered = Vec::new();
    let mut start = 0;
    for run in runs.iter().filter(|run| !run.granules.is_empty()) {
        let length = run.granules.len();
        let ShadowByte(byte) = run.byte;
        if length > MAX_STORED_RUN {
            let first = code.displaced(shadow, run.granules.start.into());
            let fill = linkables.function(&format!("set_shadow_{byte:02x}"));
            code.call(fill, &[first, Operand::Int(length as i64)]);
            continue;
        }
        if run.granules.start != start + gathered.len() as u32 {
            store_bytes(code, shadow, start, &gathered);
            gathered.clear();
            start = run.granules.start;
        }
        gathered.resize(gathered.len() + length, byte);
    }
    store_bytes(code, shadow, start, &gathered);
}

fn shadow_of(code: &mut Inserter, linkables: &Linkables, address: Operand) -> Operand {
    let convert = |code: &mut Inserter, op, value| {
        code.compute(WORD, |dst| Inst::Convert {
            dst,
            op,
            from: WORD,
            to: WORD,
            value,
        })
    };
    let offset = linkables.module.target.shadow_offset();
    let offset = offset.expect("the settings have been checked");
    let number = convert(code, Conversion::AddressToInteger, address);
    let granule = code.binary(BinaryOp::UShr, number, Operand::Int(GRANULE.ilog2().into()));
    let shadow = code.binary(BinaryOp::Add, granule, Operand::Int(offset as i64));
    convert(code, Conversion::IntegerToAddress, shadow)
}

fn store_bytes(code: &mut Inserter, shadow: Operand, mut offset: u32, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        let size = 1 << bytes.len().min(8).ilog2();
        let ty = Type::int_of_size(size as _).expect("the size is that of an integer");
        let mut word = [0; 8];
        word[..size].copy_from_slice(&bytes[..size]);
        let value = Operand::int(ty.widened(), i64::from_le_bytes(word));
        code.store(shadow, offset as i32, ty, value);
        offset += size as u32;
        bytes = &bytes[size..];
    }
}
