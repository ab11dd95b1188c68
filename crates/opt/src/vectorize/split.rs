//! Cutting wide accesses into the fields of the records that they walk through.
//!
//! ```text
//! store.i16 p, x                      store.i8 p, x
//! store.i8 p + 2, y          →        store.i8 p + 1, x >> 8          Three equal fields make a group.
//! p = p + 3                           store.i8 p + 2, y
//! ```
//!
//! Such accesses mostly come from `merge-bytes`, which is right for scalar code. Every target is little-endian.

use super::body::LoopBody;
use super::groups::MAX_FACTOR;
use super::motion::{Motion, Stream};
use crate::loops::emit::{LoopEmitter, ZERO};
use limpide_ir::{Access, BinaryOp, Function, Inst, Operand, Type};

/// Tells whether it changed the body.
pub fn into_fields(func: &mut Function, body: &mut LoopBody, motion: &Motion) -> bool {
    if motion
        .streams
        .iter()
        .all(|stream| field_type(motion, stream).is_none())
    {
        return false;
    }
    let mut streams = motion.streams.iter().peekable();
    for (number, statement) in body.take_statements().into_iter().enumerate() {
        let stream = streams.next_if(|stream| stream.statement == number);
        let Some((stream, field)) = stream.zip(stream.and_then(|it| field_type(motion, it))) else {
            body.push(statement);
            continue;
        };
        let mut out = LoopEmitter::new(func, Type::I64, statement.at);
        match statement.inst.result() {
            Some(dst) => load_fields(&mut out, stream, field, dst.into()),
            None => store_fields(&mut out, stream, field),
        }
        body.push_replacement(&statement, out.code);
    }
    true
}

/// The type of the fields, if a stream's accesses span several.
fn field_type(motion: &Motion, stream: &Stream) -> Option<Type> {
    let step = stream.step()?.abs();
    if step == 0 || stream.predicate.is_some() || !stream.access.ty.is_int() {
        return None;
    }
    // Sizes are powers of two, so the lowest bit of all these gives their greatest common divisor.
    let mut boundaries = step | stream.size();
    if stream.is_store() {
        let mut stored = 0;
        for other in motion.streams.iter().filter(|it| it.is_store()) {
            if let Some(distance) = other.distance_from(stream).filter(|it| it.abs() < step) {
                boundaries |= distance | other.size();
                stored += other.size();
            }
        }
        // With gaps, each field would be stored lane by lane.
        if stored != step {
            return None;
        }
    }
    let size = 1 << boundaries.trailing_zeros();
    stream.address.displaced(stream.size())?;
    Type::int_of_size(size as u64).filter(|_| size < stream.size() && step / size <= MAX_FACTOR)
}

/// The offset of each field in the access.
fn offsets(stream: &Stream, field: Type) -> impl Iterator<Item = i64> + use<> {
    (0..stream.size()).step_by(field.bytes() as usize)
}

fn load_fields(out: &mut LoopEmitter, stream: &Stream, field: Type, result: Operand) {
    let ty = out.type_of(result);
    let mut value = ZERO;
    for offset in offsets(stream, field) {
        let address = stream
            .address
            .displaced(offset)
            .expect("the end has an offset");
        let is_highest = offset + i64::from(field.bytes()) == stream.size();
        let access = Access {
            ty: field,
            signed: stream.access.signed && is_highest,
            ..stream.access
        };
        let piece = out.compute(ty, |dst| Inst::Load {
            dst,
            address,
            access,
        });
        let shifted = out.binary(BinaryOp::Shl, ty, piece, Operand::Int(8 * offset));
        value = out.binary(BinaryOp::Or, ty, shifted, value);
    }
}

fn store_fields(out: &mut LoopEmitter, stream: &Stream, field: Type) {
    let whole = stream.stored.expect("it is a store");
    let ty = whole
        .as_var()
        .map_or(stream.access.ty.widened(), |var| out.func.type_of(var));
    for offset in offsets(stream, field) {
        let mut value = out.binary(BinaryOp::UShr, ty, whole, Operand::Int(8 * offset));
        if let Operand::Int(bits) = value {
            value = Operand::int(field, bits);
        }
        out.push(Inst::Store {
            address: stream
                .address
                .displaced(offset)
                .expect("the end has an offset"),
            value,
            access: Access {
                ty: field,
                ..stream.access
            },
        });
    }
}
