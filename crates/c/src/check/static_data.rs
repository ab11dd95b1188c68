//! Writes the steps of an initializer into the bytes and relocations of a static object.

use super::Checker;
use crate::constant::{self, ConstantValue};
use crate::tree::*;
use crate::types::BitField;
use limpide_source::Loc;
use std::collections::BTreeMap;

/// How far into a static object a value other than zero may lie.
pub(super) const MAX_DATA_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub(super) struct DataBuilder {
    bytes: Vec<u8>,
    relocations: BTreeMap<u64, Relocation>,
    /// An error has been reported; one for each initializer is enough.
    failed: bool,
}

/// The data would pass [`MAX_DATA_BYTES`].
struct TooLarge;

impl DataBuilder {
    #[inline]
    fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<(), TooLarge> {
        if offset == self.bytes.len() as u64 && offset < MAX_DATA_BYTES {
            self.bytes.extend_from_slice(bytes);
            return Ok(());
        }
        self.clear(offset, bytes.len() as u64);
        if bytes.iter().any(|&byte| byte != 0) {
            self.window(offset, bytes.len() as u64)?
                .copy_from_slice(bytes);
        }
        Ok(())
    }

    fn window(&mut self, offset: u64, size: u64) -> Result<&mut [u8], TooLarge> {
        let end = Some(offset.saturating_add(size))
            .filter(|&end| end <= MAX_DATA_BYTES)
            .ok_or(TooLarge)? as usize;
        if end > self.bytes.len() {
            self.bytes.resize(end, 0);
        }
        Ok(&mut self.bytes[offset as usize..end])
    }

    fn clear(&mut self, offset: u64, size: u64) {
        let written = self.bytes.len() as u64;
        if offset < written {
            self.bytes[offset as usize..written.min(offset + size) as usize].fill(0);
            self.relocations
                .extract_if(offset..offset + size, |_, _| true)
                .for_each(drop);
        }
    }

    fn relocate(&mut self, size: u64, relocation: Relocation) -> Result<(), TooLarge> {
        self.window(relocation.offset, size)?.fill(0);
        self.relocations.insert(relocation.offset, relocation);
        Ok(())
    }

    fn write_bits(&mut self, offset: u64, field: BitField, value: &[u8]) -> Result<(), TooLarge> {
        let window = self.window(offset, field.bytes())?;
        for bit in 0..usize::from(field.width) {
            let position = field.position_of(bit);
            let byte = &mut window[position / 8];
            let place = position % 8;
            *byte = *byte & !(1 << place) | (value[bit / 8] >> (bit % 8) & 1) << place;
        }
        Ok(())
    }

    fn repeat(&mut self, offset: u64, size: u64, copies: u64) -> Result<(), TooLarge> {
        self.clear(offset + size, size * copies);
        let relocations: Vec<_> = self
            .relocations
            .range(offset..offset + size)
            .map(|(&at, &to)| (at, to))
            .collect();
        if relocations.is_empty()
            && self
                .bytes
                .iter()
                .skip(offset as usize)
                .take(size as usize)
                .all(|&byte| byte == 0)
        {
            return Ok(());
        }
        let (first, rest) = self
            .window(offset, size * (copies + 1))?
            .split_at_mut(size as usize);
        for copy in rest.chunks_exact_mut(size as usize) {
            copy.copy_from_slice(first);
        }
        for (at, relocation) in relocations {
            self.relocations
                .extend((1..=copies).map(|copy| (at + copy * size, relocation)));
        }
        Ok(())
    }

    /// Copies `size` bytes of another object, from `start` on.
    fn copy(
        &mut self,
        offset: u64,
        source: &StaticData,
        start: u64,
        size: u64,
    ) -> Result<(), TooLarge> {
        self.clear(offset, size);
        let bytes = source.bytes.get(start as usize..).unwrap_or_default();
        let bytes = &bytes[..bytes.len().min(size as usize)];
        self.window(offset, bytes.len() as u64)?
            .copy_from_slice(bytes);
        let first = source
            .relocations
            .partition_point(|relocation| relocation.offset < start);
        let inside = source.relocations[first..]
            .iter()
            .take_while(|relocation| relocation.offset < start + size);
        self.relocations
            .extend(inside.map(|relocation| (relocation.offset - start + offset, *relocation)));
        Ok(())
    }

    pub fn finish(mut self, size: u64) -> StaticData {
        // The room to grow in can be as large as the data.
        if self.bytes.len() > 1 << 20 {
            self.bytes.shrink_to_fit();
        }
        let relocations = self
            .relocations
            .into_iter()
            .map(|(offset, relocation)| Relocation {
                offset,
                ..relocation
            })
            .collect();
        StaticData {
            bytes: self.bytes,
            size,
            relocations,
        }
    }
}

impl Checker<'_> {
    pub(super) fn write_bytes(
        &mut self,
        data: &mut DataBuilder,
        offset: u64,
        bytes: &[u8],
        at: Loc,
    ) {
        if offset + bytes.len() as u64 > MAX_DATA_BYTES || data.write(offset, bytes).is_err() {
            self.too_large(data, at);
        }
    }

    #[cold]
    fn too_large(&mut self, data: &mut DataBuilder, at: Loc) {
        if !std::mem::replace(&mut data.failed, true) {
            self.error(
                at,
                format!("the initialized part of this object is larger than the limit of {MAX_DATA_BYTES} bytes"),
            );
        }
    }

    /// Carries out a step of the initializer of the part at `base`.
    #[inline]
    pub(super) fn write_step(&mut self, data: &mut DataBuilder, base: u64, step: Initializer) {
        let offset = base + step.offset;
        let (outcome, at) = match step.value {
            InitialValue::Expr(value) => (self.write_value(data, offset, value), self.at(value)),
            InitialValue::Bits(value, bits) => {
                let outcome = match constant::required(&self.unit, value) {
                    Some(ConstantValue::Int(number)) => {
                        data.write_bits(offset, bits, &number.to_le_bytes())
                    }
                    Some(ConstantValue::Float(number)) => {
                        data.write_bits(offset, bits, &number.to_le_bytes())
                    }
                    Some(ConstantValue::Huge(id)) => {
                        let bytes =
                            constant::to_bytes(&self.unit.huge_values.get(id), bits.bytes());
                        data.write_bits(offset, bits, &bytes)
                    }
                    _ => return self.not_constant(data, value),
                };
                (outcome, self.at(value))
            }
            InitialValue::Bytes(bytes) => (data.write(offset, &self.unit[bytes]), Loc::NONE),
            InitialValue::Zero(size) => return data.clear(offset, size),
            InitialValue::Repeat { size, copies } => {
                (data.repeat(offset, size, copies.into()), Loc::NONE)
            }
        };
        if outcome.is_err() {
            let at = if at == Loc::NONE {
                self.unit.globals.last().map_or(at, |global| global.at)
            } else {
                at
            };
            self.too_large(data, at);
        }
    }

    #[inline]
    fn write_value(
        &mut self,
        data: &mut DataBuilder,
        offset: u64,
        value: ExprId,
    ) -> Result<(), TooLarge> {
        let size = self.types().size_of(self.ty(value));
        let low_bytes = |bits: u128, data: &mut DataBuilder, offset, size| {
            data.write(offset, &bits.to_le_bytes()[..size as usize])
        };
        match constant::required(&self.unit, value) {
            Some(ConstantValue::Int(constant)) => low_bytes(constant as u128, data, offset, size),
            Some(ConstantValue::Huge(id)) => data.write(
                offset,
                &constant::to_bytes(&self.unit.huge_values.get(id), size),
            ),
            Some(ConstantValue::Float(bits)) => low_bytes(bits, data, offset, size),
            Some(ConstantValue::Complex(real, imaginary)) => {
                low_bytes(real, data, offset, size / 2)?;
                low_bytes(imaginary, data, offset + size / 2, size / 2)
            }
            Some(ConstantValue::Address(address)) => data.relocate(
                size,
                Relocation {
                    offset,
                    address,
                    distance: None,
                },
            ),
            None => match self.label_difference(value).filter(|_| size <= 8) {
                Some((address, from)) => data.relocate(
                    size,
                    Relocation {
                        offset,
                        address,
                        distance: Some((from, size as u8)),
                    },
                ),
                None => self.write_aggregate(data, offset, value, size),
            },
        }
    }

    /// The two sides of `&&a - &&b`.
    fn label_difference(&self, mut value: ExprId) -> Option<(Address, LabelId)> {
        let types = self.types();
        while let ExprKind::Convert(inner) | ExprKind::Cast(inner) = self.unit[value].kind
            && types.is_integer(self.ty(value))
            && types.size_of(self.ty(value)) <= types.size_of(self.ty(inner))
        {
            value = inner;
        }
        let (ExprKind::PointerDiff(to, from) | ExprKind::Binary(BinaryOp::Sub, to, from)) =
            self.unit[value].kind
        else {
            return None;
        };
        let counts_bytes = types
            .pointee(self.ty(to))
            .is_none_or(|pointee| types.size_of(pointee) == 1);
        match (
            constant::required(&self.unit, to)?,
            constant::required(&self.unit, from)?,
        ) {
            (
                ConstantValue::Address(
                    to @ Address {
                        base: AddressBase::Label(_),
                        ..
                    },
                ),
                ConstantValue::Address(Address {
                    base: AddressBase::Label(from),
                    addend,
                }),
            ) if counts_bytes => Some((
                Address {
                    addend: to.addend.wrapping_sub(addend),
                    ..to
                },
                from,
            )),
            _ => None,
        }
    }

    /// GNU C takes compound literals and `const` objects as constants.
    fn write_aggregate(
        &mut self,
        data: &mut DataBuilder,
        offset: u64,
        mut value: ExprId,
        size: u64,
    ) -> Result<(), TooLarge> {
        while let ExprKind::Cast(inner) = self.unit[value].kind
            && (self.types().is_vector(self.ty(value)) || self.types().is_vector(self.ty(inner)))
        {
            value = inner;
            if self.types().is_integer(self.ty(value)) {
                return self.write_value(data, offset, value);
            }
        }
        if let ExprKind::Comma(first, record) = self.unit[value].kind
            && matches!(self.unit[first].kind, ExprKind::Int(_))
            && self.types().is_record(self.ty(value))
        {
            // This is how a cast to a record type is kept.
            value = record;
        }
        if self.types().is_record(self.ty(value)) {
            self.extension(self.at(value), "a whole structure or union as a constant");
        }
        if let ExprKind::CompoundLiteral(_, steps) = self.unit[value].kind {
            data.clear(offset, size);
            for index in steps.range() {
                self.write_step(data, offset, self.unit.initializers[index]);
            }
        } else if let Some((source, start)) =
            constant::contents(&self.unit, value).filter(|_| self.bit_field(value).is_none())
        {
            return data.copy(offset, source, start, size);
        } else {
            self.not_constant(data, value);
        }
        Ok(())
    }

    #[cold]
    fn not_constant(&mut self, data: &mut DataBuilder, value: ExprId) {
        let is_only_measured = self.unevaluated > 0 && self.body.global.is_none();
        if !std::mem::replace(&mut data.failed, true) && !self.is_wrong(value) && !is_only_measured
        {
            self.error(
                self.at(value),
                "the initializer of an object with static storage must be a constant",
            );
        }
    }
}
