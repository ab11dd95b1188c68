//! Rules for calls to the C library whose arguments are partly known.
//!
//! ```text
//! n = strlen("abc")       →     n = 3
//! memcpy(p, q, 8)         →     a copy of 8 bytes, which another rule makes a load and a store
//! ```

use super::Rewrite::{self, *};
use super::memory::read_only_data;
use super::{Fired, Rewriter};
use limpide_ir::Operand::{self, Int};
use limpide_ir::{
    Access, Address, Attributes, BinaryOp, Cond, Inst, Module, PassMode, Select, Test, Type,
    UnaryOp,
};
use smallvec::SmallVec;
use std::borrow::Cow;

/// Longer copies and fills are better left to the library.
const MAX_INLINE_BYTES: i64 = 256;
/// A `memmove` holds all its bytes in registers at once.
const MAX_MOVED_BYTES: i64 = 32;
/// Constant strings are read this far.
const MAX_STRING_BYTES: usize = 4096;

/// `memcpy` for `__memcpy_chk`. Such a checking variant, which `_FORTIFY_SOURCE` calls, takes the room
/// at the destination as one more argument.
pub(crate) fn unchecked_name(name: &[u8]) -> Option<&[u8]> {
    name.strip_prefix(b"__")?.strip_suffix(b"_chk")
}

impl Rewriter<'_> {
    pub(super) fn library_call(&mut self) -> Fired {
        let module = self.module;
        let Inst::Call(call) = &self.func[self.site] else {
            unreachable!("the site is a call");
        };
        let callee = &module.globals[call.direct_callee()?];
        // This function may have `-fno-builtin` of its own. If the whole unit has it, the front end
        // has marked only the calls that the source writes as `__builtin_`, and those may be rewritten.
        let is_declined = module.settings.builtins && !self.func.settings.builtins;
        let has_only_scalars = || call.args.iter().all(|arg| arg.pass == PassMode::Scalar);
        if is_declined || !callee.has(Attributes::LIBRARY) || !has_only_scalars() {
            return None;
        }
        let name = module.names.bytes(callee.name?);
        let args: SmallVec<[Operand; 4]> = call.args.iter().map(|arg| arg.value).collect();

        // A call without a prototype may pass and expect any types.
        let pointer = module.target.pointer();
        let addresses = call.args.iter().take_while(|arg| arg.ty == pointer).count();
        let result = self.func[self.site]
            .result()
            .map(|var| self.func.type_of(var));
        let may_return_address = result == Some(pointer) || call.results.is_empty();
        match (name, &args[..], result) {
            (b"strlen", &[text], Some(Type::I32 | Type::I64)) => {
                let length = constant_string(module, text)?.len();
                Some(("strlen", Use(Int(length as i64))))
            }
            (b"fma", [_, _, _], Some(ty @ Type::F64))
            | (b"fmaf", [_, _, _], Some(ty @ Type::F32))
                if call.args.iter().all(|arg| arg.ty == ty)
                    && module
                        .target
                        .has_multiply_add(ty, None, &self.func.settings) =>
            {
                let fused = limpide_ir::IntrinsicCall {
                    op: limpide_ir::Intrinsic::MultiplyAdd(ty),
                    args: args[..].into(),
                    dst: self.func[self.site].result(),
                };
                Some(("fma", Become(Inst::Intrinsic(Box::new(fused)))))
            }
            (_, &[left, right, ref rest @ ..], Some(Type::I32))
                if addresses >= 2 && name.ends_with(b"cmp") =>
            {
                self.comparison(name, left, right, rest)
            }
            _ if addresses >= 1 && may_return_address => {
                self.block_operation(name, &args, addresses)
            }
            _ => None,
        }
    }

    /// The functions that write to their first argument and return it. The first `addresses` of the
    /// arguments have the type of an address.
    fn block_operation(&mut self, name: &[u8], args: &[Operand], addresses: usize) -> Fired {
        // A check that is sure to pass is not needed.
        if let Some(plain) = unchecked_name(name)
            && let [_, _, Int(size), Int(room)] = *args
            && size as u64 <= room as u64
        {
            return self.block_operation(plain, &args[..3], addresses);
        }
        let sanitizing = self.func.settings.sanitizing;
        if matches!(*args, [_, _, Int(size)] if !sanitizing.may_inline_bytes(size as u64)) {
            return None;
        }
        let copy = |to, from, size: i64| Inst::CopyMemory {
            to,
            from,
            size: size as u64,
            volatile: false,
        };
        let (rule, inst) = match (name, args) {
            (b"memcpy", &[to, from, Int(size @ 0..=MAX_INLINE_BYTES)]) if addresses >= 2 => {
                ("memcpy", copy(to, from, size))
            }
            (b"memmove", &[to, from, Int(size @ 1..=MAX_MOVED_BYTES)]) if addresses >= 2 => {
                self.move_bytes(to, from, size as u32);
                return Some(("memmove", Use(to)));
            }
            (b"memset", &[to, Int(byte), Int(size @ 0..=MAX_INLINE_BYTES)]) => {
                let fill = Inst::FillMemory {
                    to,
                    byte: byte as u8,
                    size: size as u64,
                    volatile: false,
                };
                ("memset", fill)
            }
            (b"strcpy", &[to, from]) if addresses >= 2 => {
                let size = constant_string(self.module, from)?.len() as i64 + 1;
                if size > MAX_INLINE_BYTES || !sanitizing.may_inline_bytes(size as u64) {
                    return None;
                }
                ("strcpy", copy(to, from, size))
            }
            _ => return None,
        };
        self.func.insert_before(self.site, inst);
        Some((rule, Use(args[0])))
    }

    /// Loads everything before it stores anything, since the ranges may overlap.
    fn move_bytes(&mut self, to: Operand, from: Operand, size: u32) {
        let width = 1 << size.ilog2().min(3);
        let ty = Type::int_of_size(width.into()).expect("a power of two up to eight");
        let access = Access::plain(ty);
        let mut stores: SmallVec<[Inst; 4]> = SmallVec::new();
        for start in (0..size).step_by(width as usize) {
            // The last word ends with the range, so it may overlap the one before.
            let offset = start.min(size - width) as i32;
            let value = self.emit_load(from, offset, access);
            let address = Address { base: to, offset };
            stores.push(Inst::Store {
                address,
                value,
                access,
            });
        }
        for store in stores {
            self.func.insert_before(self.site, store);
        }
    }

    fn emit_load(&mut self, base: Operand, offset: i32, access: Access) -> Operand {
        self.emit_inst(access.ty.widened(), |dst| Inst::Load {
            dst,
            address: Address { base, offset },
            access,
        })
    }

    fn comparison(
        &mut self,
        name: &[u8],
        left: Operand,
        right: Operand,
        rest: &[Operand],
    ) -> Fired {
        let module = self.module;
        let sign = |one: &[u8], other: &[u8]| Use(Int(one.cmp(other) as i64));
        Some(match (name, rest) {
            (b"memcmp" | b"strncmp", [Int(0)]) => ("compare-nothing", Use(Int(0))),
            (b"memcmp" | b"strncmp", [Int(1)]) => {
                let access = Access::plain(Type::I8);
                let one = self.emit_load(left, 0, access);
                let other = self.emit_load(right, 0, access);
                ("compare-a-byte", Binary(BinaryOp::Sub, one, other))
            }
            (b"strcmp", []) => {
                let one = constant_string(module, left)?;
                let other = constant_string(module, right)?;
                ("strcmp", sign(&one, &other))
            }
            (b"memcmp", &[Int(size)])
                if let Some(one) = constant_bytes(module, left)
                    && let Some(other) = constant_bytes(module, right) =>
            {
                let size = size as usize;
                ("memcmp", sign(one.get(..size)?, other.get(..size)?))
            }
            (b"memcmp", &[Int(size @ (2 | 4 | 8))]) => {
                ("compare-a-word", self.compare_words(left, right, size)?)
            }
            _ => return None,
        })
    }

    /// Bytes compare like the big-endian number that they spell.
    fn compare_words(&mut self, left: Operand, right: Operand, size: i64) -> Option<Rewrite> {
        let access = Access::plain(Type::int_of_size(size as u64)?);
        let ty = access.ty.widened();
        let left = self.emit_load(left, 0, access);
        let right = self.emit_load(right, 0, access);
        let are_equal = Test {
            cond: Cond::Eq,
            ty,
            left,
            right,
        };

        let left = self.emit_byte_swap(ty, left);
        let right = self.emit_byte_swap(ty, right);
        let test = Test {
            cond: Cond::ULt,
            ty,
            left,
            right,
        };
        let order = self.emit_inst(Type::I32, |dst| {
            Inst::Select(Box::new(Select {
                dst,
                test,
                then: Int(-1),
                otherwise: Int(1),
            }))
        });
        Some(Choose(are_equal, Int(0), order))
    }

    fn emit_byte_swap(&mut self, ty: Type, value: Operand) -> Operand {
        let op = UnaryOp::ByteSwap;
        self.emit_inst(ty, |dst| Inst::Unary { dst, op, ty, value })
    }
}

/// The first bytes at a constant address in read-only data.
fn constant_bytes(module: &Module, address: Operand) -> Option<Cow<'_, [u8]>> {
    let (data, start) = read_only_data(module, address.into())?;
    if !data.refs.is_empty() {
        return None;
    }
    let length = (data.size.checked_sub(start)? as usize).min(MAX_STRING_BYTES);
    let stored = data.bytes.get(start as usize..).unwrap_or_default();
    if let Some(bytes) = stored.get(..length) {
        return Some(Cow::Borrowed(bytes));
    }
    // The zeros at the end of data are not stored.
    let mut padded = stored.to_vec();
    padded.resize(length, 0);
    Some(Cow::Owned(padded))
}

/// A constant string, without its zero.
pub(crate) fn constant_string(module: &Module, address: Operand) -> Option<Vec<u8>> {
    let bytes = constant_bytes(module, address)?;
    let length = bytes.iter().position(|&byte| byte == 0)?;
    Some(bytes[..length].to_vec())
}
