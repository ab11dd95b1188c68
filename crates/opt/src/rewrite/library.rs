//! Rules for calls to the C library whose arguments are partly known.

use super::Rewrite::{self, *};
use super::memory::read_only_data;
use super::{Fired, Rewriter};
use limpide_ir::Operand::{self, Int};
use limpide_ir::{
    Access, Address, Attributes, BinaryOp, Cond, Inst, PassMode, Test, Type, UnaryOp,
};
use smallvec::SmallVec;
use std::borrow::Cow;

/// Longer copies and fills are better left to the library.
const MAX_INLINE_BYTES: i64 = 256;
/// Constant strings are read this far.
const MAX_STRING_BYTES: usize = 4096;

impl<'a> Rewriter<'a> {
    pub(super) fn library_call(&mut self) -> Fired {
        let (Inst::Call(call), module) = (&self.func[self.site], self.module) else {
            return None;
        };
        let callee = &module.globals[call.direct_callee()?];
        // Where the whole unit goes without, only the calls that the source writes as builtins have the attribute.
        let is_declined = module.settings.builtins && !self.func.settings.builtins;
        if is_declined
            || !callee.has(Attributes::LIBRARY)
            || call.args.iter().any(|arg| arg.pass != PassMode::Scalar)
        {
            return None;
        }
        let name = module.names.bytes(callee.name?);
        let args: SmallVec<[Operand; 4]> = call.args.iter().map(|arg| arg.value).collect();
        let is_address = |index: usize| {
            call.args
                .get(index)
                .is_some_and(|arg| arg.ty == module.target.pointer())
        };
        let result = self.func[self.site]
            .result()
            .map(|var| self.func.type_of(var));
        let keeps_type = call.args.first().map(|arg| arg.ty) == result;
        let (one_address, two_addresses) = (is_address(0), is_address(0) && is_address(1));
        match (name, &args[..], result) {
            (b"strlen", &[text], Some(Type::I32 | Type::I64)) => {
                Some(("strlen", Use(Int(self.string(text)?.len() as i64))))
            }
            (_, &[left, right, ref rest @ ..], Some(Type::I32))
                if two_addresses && name.ends_with(b"cmp") =>
            {
                self.comparison(name, left, right, rest)
            }
            _ if one_address && (keeps_type || call.results.is_empty()) => {
                self.block_operation(name, &args, two_addresses)
            }
            _ => None,
        }
    }

    /// The functions that write to their first argument and return it.
    fn block_operation(&mut self, name: &[u8], args: &[Operand], two_addresses: bool) -> Fired {
        // A checking variant has the room at the destination as one more argument.
        let (name, args) = match (
            name.strip_prefix(b"__")
                .and_then(|name| name.strip_suffix(b"_chk")),
            args,
        ) {
            (Some(name), [rest @ .., Int(room)])
                if rest.get(2)?.as_int()? as u64 <= *room as u64 =>
            {
                (name, rest)
            }
            _ => (name, args),
        };
        let copy = |to, from, size: i64| Inst::CopyMemory {
            to,
            from,
            size: size as u64,
            volatile: false,
        };
        let (rule, inst) = match (name, args) {
            (b"memcpy", &[to, from, Int(size @ 0..=MAX_INLINE_BYTES)]) if two_addresses => {
                ("memcpy", copy(to, from, size))
            }
            (b"memmove", &[to, from, Int(size @ 1..=32)]) if two_addresses => {
                self.move_bytes(to, from, size as u32);
                return Some(("memmove", Use(to)));
            }
            (b"memset", &[to, Int(byte), Int(size @ 0..=MAX_INLINE_BYTES)]) => (
                "memset",
                Inst::FillMemory {
                    to,
                    byte: byte as u8,
                    size: size as u64,
                    volatile: false,
                },
            ),
            (b"strcpy", &[to, from]) if two_addresses => {
                let size = Some(self.string(from)?.len() as i64 + 1)
                    .filter(|&size| size <= MAX_INLINE_BYTES)?;
                ("strcpy", copy(to, from, size))
            }
            _ => return None,
        };
        self.func.insert_before(self.site, inst);
        Some((rule, Use(args[0])))
    }

    /// Loads everything before it stores anything, since the ranges may overlap. So may the last two words.
    fn move_bytes(&mut self, to: Operand, from: Operand, size: u32) {
        let width = 1 << size.ilog2().min(3);
        let access =
            Access::plain(Type::int_of_size(width.into()).expect("a power of two up to eight"));
        let offsets = (0..size)
            .step_by(width as usize)
            .map(|offset| offset.min(size - width) as i32);
        let words: SmallVec<[_; 4]> = offsets
            .map(|offset| (offset, self.emit_load(from, offset, access)))
            .collect();
        for (offset, value) in words {
            self.func.insert_before(
                self.site,
                Inst::Store {
                    address: Address { base: to, offset },
                    value,
                    access,
                },
            );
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
        let sign = |one: &[u8], other: &[u8]| Use(Int(one.cmp(other) as i64));
        Some(match (name, rest) {
            (b"memcmp" | b"strncmp", [Int(0)]) => ("compare-nothing", Use(Int(0))),
            (b"memcmp" | b"strncmp", [Int(1)]) => {
                let access = Access::plain(Type::I8);
                (
                    "compare-a-byte",
                    Binary(
                        BinaryOp::Sub,
                        self.emit_load(left, 0, access),
                        self.emit_load(right, 0, access),
                    ),
                )
            }
            (b"strcmp", []) => ("strcmp", sign(&self.string(left)?, &self.string(right)?)),
            (b"memcmp", &[Int(size)])
                if let (Some(one), Some(other)) = (self.bytes(left), self.bytes(right)) =>
            {
                (
                    "memcmp",
                    sign(one.get(..size as usize)?, other.get(..size as usize)?),
                )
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
        let words = [left, right].map(|base| self.emit_load(base, 0, access));
        let [left, right] = words.map(|value| {
            self.emit_inst(ty, |dst| Inst::Unary {
                dst,
                op: UnaryOp::ByteSwap,
                ty,
                value,
            })
        });
        let order = self.emit_inst(Type::I32, |dst| {
            let test = Test {
                cond: Cond::ULt,
                ty,
                left,
                right,
            };
            Inst::Select(Box::new(limpide_ir::Select {
                dst,
                test,
                then: Int(-1),
                otherwise: Int(1),
            }))
        });
        Some(Choose(
            Test {
                cond: Cond::Eq,
                ty,
                left: words[0],
                right: words[1],
            },
            Int(0),
            order,
        ))
    }

    /// The first bytes at a constant address in read-only data.
    fn bytes(&self, address: Operand) -> Option<Cow<'a, [u8]>> {
        let (data, start) =
            read_only_data(self.module, address.into()).filter(|found| found.0.refs.is_empty())?;
        let length = (data.size.checked_sub(start)? as usize).min(MAX_STRING_BYTES);
        let stored = data.bytes.get(start as usize..).unwrap_or_default();
        let padded = || {
            stored
                .iter()
                .copied()
                .chain(std::iter::repeat(0))
                .take(length)
                .collect()
        };
        Some(stored.get(..length).map_or_else(padded, Cow::Borrowed))
    }

    /// A constant string, without its zero.
    fn string(&self, address: Operand) -> Option<Vec<u8>> {
        let bytes = self.bytes(address)?;
        Some(bytes[..bytes.iter().position(|&byte| byte == 0)?].to_vec())
    }
}
