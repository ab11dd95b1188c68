//! The bytes of `#embed` as the values of an initializer, without a token or an expression for each.

use super::{Filler, InitializedPart};
use crate::check::Checker;
use crate::check::static_data::MAX_DATA_BYTES;
use crate::tree::{InitialValue, Initializer, List};
use crate::types::{FloatFormat, Type, TypeKind};
use limpide_source::Loc;

/// The most values that are converted at a time.
const LONGEST_RUN: usize = 1 << 16;

/// The most zeros between two runs that make one step of them.
const LONGEST_PADDING: u64 = 64;

/// How an object represents the value of a byte.
#[derive(Clone, Copy)]
enum ByteEncoding {
    /// With this many bytes.
    Integer(usize),
    Bool,
    Single,
    Double,
}

impl ByteEncoding {
    fn encode(self, values: &[u8], to: &mut Vec<u8>) {
        match self {
            ByteEncoding::Integer(1) => to.extend_from_slice(values),
            ByteEncoding::Integer(size) => {
                to.resize(values.len() * size, 0);
                for (element, &value) in to.chunks_exact_mut(size).zip(values) {
                    element[0] = value;
                }
            }
            ByteEncoding::Bool => to.extend(values.iter().map(|&value| u8::from(value != 0))),
            ByteEncoding::Single => to.extend(
                values
                    .iter()
                    .flat_map(|&value| f32::from(value).to_le_bytes()),
            ),
            ByteEncoding::Double => to.extend(
                values
                    .iter()
                    .flat_map(|&value| f64::from(value).to_le_bytes()),
            ),
        }
    }
}

impl Checker<'_> {
    /// Stores each of `values` in the next part. `depth` is that of the enclosing braces.
    pub fn fill_with_bytes(
        &mut self,
        filler: &mut Filler,
        depth: usize,
        mut values: &[u8],
        at: Loc,
    ) {
        let mut encoded = Vec::new();
        let errors = self.pp.diagnostics.error_count();
        while !values.is_empty() && self.pp.diagnostics.error_count() == errors {
            let part = self.next_scalar(filler, depth, at);
            if part.ty == Type::ERROR {
                return;
            }
            let Some(encoding) = self.encoding(filler, part) else {
                self.store_byte(filler, part, values[0], at);
                values = &values[1..];
                continue;
            };
            let count = 1 + self.take_elements(filler, values.len().min(LONGEST_RUN) - 1);
            encoded.clear();
            encoding.encode(&values[..count], &mut encoded);
            self.add_bytes(filler, part.offset, &encoded, at);
            values = &values[count..];
        }
    }

    /// The part that the next number goes to, inside whatever braces have been left out.
    fn next_scalar(&mut self, filler: &mut Filler, depth: usize, at: Loc) -> InitializedPart {
        let mut part = self.next_part(filler, depth, at);
        while let TypeKind::Array(..) | TypeKind::Record(_) | TypeKind::Vector(..) =
            self.types().kind(part.ty)
        {
            self.enter(filler, part);
            part = self
                .take_part(filler)
                .unwrap_or_else(|| self.excess(filler, at));
        }
        part
    }

    /// `None` if a value for `part` needs an ordinary conversion.
    fn encoding(&self, filler: &Filler, part: InitializedPart) -> Option<ByteEncoding> {
        let types = self.types();
        if part.bits.is_some() || part.is_big_endian {
            return None;
        }
        let Some(integer) = types.integer(part.ty) else {
            return match types
                .float_format(part.ty)
                .filter(|_| types.is_float(part.ty))?
            {
                FloatFormat::Single => Some(ByteEncoding::Single),
                FloatFormat::Double => Some(ByteEncoding::Double),
                _ => None,
            };
        };
        let holds_any_byte = integer.wrap(u8::MAX.into()) == u8::MAX.into();
        if filler.is_exact && !holds_any_byte {
            None
        } else if types.is_bool(part.ty) {
            Some(ByteEncoding::Bool)
        } else {
            Some(ByteEncoding::Integer(types.size_of(part.ty) as usize))
                .filter(|_| integer.bits >= 8)
        }
    }

    fn store_byte(&mut self, filler: &mut Filler, part: InitializedPart, value: u8, at: Loc) {
        let first_expr = self.unit.exprs.len();
        let value = self.int(value.into(), Type::INT, at);
        self.store(filler, part, value);
        if filler.holds_no_expressions() {
            self.unit.exprs.truncate(first_expr);
        }
    }

    /// If the innermost aggregate is an array, steps over up to `most` of its elements. Returns how many.
    fn take_elements(&mut self, filler: &mut Filler, most: usize) -> usize {
        let Some(frame) = filler.aggregates.last_mut() else {
            return 0;
        };
        let count = (frame.end - frame.next).min(most as u64);
        if count == 0 || !self.types().is_array(frame.whole.ty) {
            return 0;
        }
        frame.next += count - 1;
        self.take_part(filler);
        count as usize
    }

    fn add_bytes(&mut self, filler: &mut Filler, offset: u64, bytes: &[u8], at: Loc) {
        let written = filler.high_water;
        filler.high_water = written.max(offset + bytes.len() as u64);
        if let Some(data) = filler.data.as_mut().filter(|_| filler.ranges.is_empty()) {
            return self.write_bytes(data, offset, bytes, at);
        }
        let start = self.unit.bytes.len();
        if (start + bytes.len()) as u64 > MAX_DATA_BYTES {
            return self.error(
                at,
                format!("the embedded data is larger than the limit of {MAX_DATA_BYTES} bytes"),
            );
        }
        if let Some(Initializer {
            offset: first,
            value: InitialValue::Bytes(earlier),
        }) = filler.steps.last_mut()
            && earlier.range().end == start
            && *first + earlier.len() as u64 == written
            && let Some(padding @ ..=LONGEST_PADDING) = offset.checked_sub(written)
        {
            self.unit.bytes.resize(start + padding as usize, 0);
            self.unit.bytes.extend_from_slice(bytes);
            *earlier = List::between(earlier.range().start, self.unit.bytes.len());
        } else {
            let value =
                InitialValue::Bytes(List::append(&mut self.unit.bytes, bytes.iter().copied()));
            filler.steps.push(Initializer { offset, value });
        }
    }
}
