//! Calls of the C library on constants, such as `strlen("four")` and `sqrt(2.0)`, which GNU C takes as constants.
//!
//! A call whose behaviour is undefined, because it reads past its object for example, has no value.

use super::{ConstantEvaluator, ConstantValue, Demand, float, math};
use crate::tree::{Address, AddressBase, ExprId, Unit};
use crate::types::{Type, TypeKind};
use memchr::{memchr, memmem, memrchr};
use std::borrow::Cow;

/// How many of the zeros that follow the initialized part of an object are looked at.
const MOST_IMPLIED_ZEROS: u64 = 4096;

pub(crate) enum CallResult {
    Value(ConstantValue),
    /// A pointer this many bytes after the first argument.
    Offset(usize),
}

/// What the library's function `name` returns, if that is known. `result` is its type.
pub(crate) fn library_call(
    unit: &Unit,
    name: &[u8],
    arguments: &[ExprId],
    result: Type,
) -> Option<CallResult> {
    let evaluator = ConstantEvaluator::new(unit, Demand::Argument);
    let first = *arguments.first()?;
    let value = match unit.types.kind(unit[first].ty) {
        TypeKind::Pointer(_) => return evaluator.string_call(name, arguments, result),
        TypeKind::Int(_) => evaluator.integer_call(name, first)?,
        TypeKind::Float(_) | TypeKind::Complex(_) => {
            evaluator.math_call(name, arguments, result)?
        }
        _ => return None,
    };
    Some(CallResult::Value(value))
}

impl<'a> ConstantEvaluator<'a> {
    fn integer_call(self, name: &[u8], argument: ExprId) -> Option<ConstantValue> {
        let function: fn(i128) -> i128 = match name {
            b"abs" | b"labs" | b"llabs" | b"imaxabs" => i128::wrapping_abs,
            b"ffs" | b"ffsl" | b"ffsll" => |x| ((x.trailing_zeros() + 1) % 129).into(),
            // The other classes of characters depend on the locale.
            b"isdigit" => |x| u8::try_from(x).is_ok_and(|x| x.is_ascii_digit()).into(),
            b"isascii" => |x| (0..128).contains(&x).into(),
            b"toascii" => |x| x & 127,
            _ => return None,
        };
        let result = function(self.integer(argument)?);
        let range = self.unit.types.integer(self.unit[argument].ty)?;
        (range.wrap(result) == result).then_some(ConstantValue::Int(result))
    }

    fn math_call(self, name: &[u8], arguments: &[ExprId], result: Type) -> Option<ConstantValue> {
        let types = &self.unit.types;
        let mut values = Vec::new();
        for &argument in arguments {
            values.push(self.value(argument)?);
        }
        let first = self.unit[arguments[0]].ty;
        let TypeKind::Float(kind) = types.kind(types.element(first).unwrap_or(first)) else {
            return None;
        };
        let stem = name.strip_suffix(kind.function_suffix()?.as_bytes())?;
        math::call(stem, types.format_of(kind), &values, types.integer(result))
    }

    fn string_call(self, name: &[u8], arguments: &[ExprId], result: Type) -> Option<CallResult> {
        let number = |value: i128| CallResult::Value(ConstantValue::Int(value));
        let found = |offset: Option<usize>| offset.map_or(number(0), CallResult::Offset);
        let order = |a: &[u8], b: &[u8]| number(a.cmp(b) as i128);
        let size = |expr| usize::try_from(self.integer(expr)?).ok();
        let byte = |expr| Some(self.integer(expr)? as u8);
        let string = |expr| self.string(expr, usize::MAX);
        Some(match (name, arguments) {
            (b"strlen", &[s]) => number(string(s)?.len() as i128),
            (b"nan" | b"nanf" | b"nanl", &[tag]) if string(tag)?.is_empty() => {
                let format = self.unit.types.float_format(result)?;
                CallResult::Value(ConstantValue::Float(float::nan(format, None, false)))
            }
            (b"strnlen", &[s, n]) => number(self.string(s, size(n)?)?.len() as i128),
            (b"strcmp", &[a, b]) => order(&string(a)?, &string(b)?),
            (b"strncmp", &[a, b, n]) => {
                order(&self.string(a, size(n)?)?, &self.string(b, size(n)?)?)
            }
            // Which letters are alike depends on the locale, but equal strings are equal in any.
            (b"strcasecmp", &[a, b]) if string(a)? == string(b)? => number(0),
            (b"strncasecmp", &[a, b, n])
                if self.string(a, size(n)?)? == self.string(b, size(n)?)? =>
            {
                number(0)
            }
            (b"memcmp" | b"bcmp", &[a, b, n]) => order(
                self.memory(a)?.get(..size(n)?)?,
                self.memory(b)?.get(..size(n)?)?,
            ),
            (b"memchr", &[s, c, n]) => found(memchr(byte(c)?, self.memory(s)?.get(..size(n)?)?)),
            (b"strchr" | b"index" | b"strrchr" | b"rindex", &[s, c]) if byte(c)? == 0 => {
                CallResult::Offset(string(s)?.len())
            }
            (b"strchr" | b"index", &[s, c]) => found(memchr(byte(c)?, &string(s)?)),
            (b"strrchr" | b"rindex", &[s, c]) => found(memrchr(byte(c)?, &string(s)?)),
            (b"strstr", &[s, part]) => found(memmem::find(&string(s)?, &string(part)?)),
            (b"strspn" | b"strcspn" | b"strpbrk", &[s, set]) => {
                let text = string(s)?;
                let mut is_in_set = [false; 256];
                for &member in string(set)?.iter() {
                    is_in_set[usize::from(member)] = true;
                }
                let stops = |&byte: &u8| is_in_set[usize::from(byte)] != (name == b"strspn");
                let end = text.iter().position(stops);
                if name == b"strpbrk" {
                    found(end)
                } else {
                    number(end.unwrap_or(text.len()) as i128)
                }
            }
            _ => return None,
        })
    }

    /// The bytes from where `pointer` points to the end of its object, if those are constant.
    fn memory(self, pointer: ExprId) -> Option<Cow<'a, [u8]>> {
        let ConstantValue::Address(Address { base, addend }) = self.value(pointer)? else {
            return None;
        };
        let start = usize::try_from(addend).ok()?;
        let data = match base {
            AddressBase::String(bytes, _) => return Some(self.unit[bytes].get(start..)?.into()),
            AddressBase::Global(global) => self.constant_data(global)?,
            AddressBase::Label(_) => return None,
        };
        if !data.relocations.is_empty() {
            return None;
        }
        let mut bytes = Cow::from(data.bytes.get(start..).unwrap_or_default());
        let zeros = data.size.checked_sub((start + bytes.len()) as u64)?;
        if zeros > 0 {
            let length = bytes.len() + zeros.min(MOST_IMPLIED_ZEROS) as usize;
            bytes.to_mut().resize(length, 0);
        }
        Some(bytes)
    }

    /// The string at `pointer` without its terminator, or its first `limit` bytes.
    fn string(self, pointer: ExprId, limit: usize) -> Option<Vec<u8>> {
        let memory = self.memory(pointer)?;
        let length = memchr(0, &memory).unwrap_or(usize::MAX).min(limit);
        Some(memory.get(..length)?.to_vec())
    }
}
