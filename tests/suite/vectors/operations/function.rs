//! Writing a function of vector code, and working out what it computes in each round.

use super::operands::{INPUTS, OperandKind, Pools, VECTOR_BYTES};
use limpide_ir::{LaneOp, Type, VectorAccess, VectorBytes, VectorOp, VectorWidth};
use std::fmt::Write;

pub const ROUNDS: usize = 6;
/// The size of the one slot that each function has.
pub const SLOT_BYTES: usize = 192;
const MULTIPLIER: u64 = 1_000_003;

/// A function leaves a result in `out`, and calls `absorb` with its size. `run` tries a function for six rounds, and
/// prints the hash with the letters `a` to `p` for digits: `printf` is called differently on each target.
pub const SUPPORT: &str = r#"
data out size 64 align 64
data hash size 8 align 8
data digits size 17 align 1
function absorb(i32 size) never_inline {
    ptr word = @out
    i64 sum = load @hash
L1: i64 bits = load.u32 word
    i64 high = sum ushr 29
    sum = sum ^ high
    sum = sum * 1000003
    sum = sum + bits
    word = word + 4
    size = size - 4
    if size > 0 goto L1
    store @hash, sum
    return
}
function run(ptr case) never_inline {
    store @hash, 0L
    ptr round = 0
L1: (*case)(round)
    round = round + 64
    if round < 384 goto L1
    i64 sum = load @hash
    ptr digit = @digits[16]
L2: digit = digit - 1
    nibble = trunc.i64 sum
    nibble = nibble & 15
    nibble = nibble + 97
    store.i8 digit, nibble
    sum = sum ushr 4
    if digit != @digits goto L2
    i32 status = puts(@digits)
    return
}
"#;

/// An index among a function's values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TestValue(usize);

struct ValueData {
    text: String,
    ty: Type,
    rounds: [VectorBytes; ROUNDS],
}

pub struct TestFunction {
    pub title: String,
    code: String,
    values: Vec<ValueData>,
    input_count: usize,
    slot: [[u8; SLOT_BYTES]; ROUNDS],
    outputs: Vec<TestValue>,
}

/// The suffix of a load or a store of this type.
fn width_suffix(ty: Type, sign: char) -> String {
    match ty {
        Type::I8 | Type::I16 => format!(".{sign}{}", ty.bits()),
        _ => String::new(),
    }
}

impl TestFunction {
    pub fn new(title: String) -> TestFunction {
        TestFunction {
            title,
            code: String::new(),
            values: Vec::new(),
            input_count: 0,
            slot: [[0; SLOT_BYTES]; ROUNDS],
            outputs: Vec::new(),
        }
    }

    pub fn definition(&self, number: usize) -> String {
        let slot = format!("slot local size {SLOT_BYTES} align 16");
        format!(
            "function try_{number}(ptr round) {{\n{slot}\n{}return\n}}\n",
            self.code
        )
    }

    /// As `run` prints it.
    pub fn hash(&self) -> String {
        let mut sum = 0u64;
        for round in 0..ROUNDS {
            for &output in &self.outputs {
                for index in 0..self.type_of(output).bytes() as usize / 4 {
                    let bits = self.bytes(output, round).lane(Type::I32, index);
                    sum = (sum ^ sum >> 29)
                        .wrapping_mul(MULTIPLIER)
                        .wrapping_add(bits);
                }
            }
        }
        (0..16)
            .rev()
            .map(|digit| char::from(b'a' + (sum >> (4 * digit) & 15) as u8))
            .collect()
    }

    pub fn type_of(&self, value: TestValue) -> Type {
        self.values[value.0].ty
    }

    fn text(&self, value: TestValue) -> &str {
        &self.values[value.0].text
    }

    fn bytes(&self, value: TestValue, round: usize) -> VectorBytes {
        self.values[value.0].rounds[round]
    }

    fn line(&mut self, line: String) {
        writeln!(self.code, "    {line}").unwrap();
    }

    fn define(
        &mut self,
        ty: Type,
        expression: String,
        bytes: impl Fn(&Self, usize) -> VectorBytes,
    ) -> TestValue {
        let text = format!("x{}", self.values.len());
        self.line(format!("{} {text} = {expression}", ty.name()));
        let rounds = std::array::from_fn(|round| bytes(self, round));
        self.values.push(ValueData { text, ty, rounds });
        TestValue(self.values.len() - 1)
    }

    /// An `I32` constant.
    pub fn number(&mut self, number: i64) -> TestValue {
        self.values.push(ValueData {
            text: number.to_string(),
            ty: Type::I32,
            rounds: [VectorBytes::scalar(number as u64); ROUNDS],
        });
        TestValue(self.values.len() - 1)
    }

    pub fn input(&mut self, pools: &Pools, kind: OperandKind, ty: Type) -> TestValue {
        let (number, pool) = pools.find(kind);
        let offset = self.input_count % INPUTS * VECTOR_BYTES;
        let pointer = format!("p{}", self.input_count);
        self.input_count += 1;
        self.line(format!("ptr {pointer} = @pool_{number} + round !address"));
        self.define(ty, format!("load {pointer} + {offset}"), |_, round| {
            VectorBytes::new(&pool[round * VECTOR_BYTES + offset..][..ty.bytes() as usize])
        })
    }

    pub fn apply(&mut self, op: VectorOp, width: VectorWidth, args: &[TestValue]) -> TestValue {
        let texts: Vec<&str> = args.iter().map(|&arg| self.text(arg)).collect();
        let call = format!("builtin vector.{}({})", op.name(width), texts.join(", "));
        self.define(op.result_type(width), call, |this, round| {
            let args: Vec<_> = args.iter().map(|&arg| this.bytes(arg, round)).collect();
            op.evaluate(width, &args)
        })
    }

    pub fn output(&mut self, value: TestValue) {
        self.line(format!("store @out, {}", self.text(value)));
        self.absorb(value);
    }

    pub fn stream_out(&mut self, value: TestValue) {
        let name = VectorAccess::StreamStore.name(self.width_of(value));
        self.line(format!("builtin vector.{name}(@out, {})", self.text(value)));
        self.absorb(value);
    }

    fn absorb(&mut self, value: TestValue) {
        self.line(format!("absorb({})", self.type_of(value).bytes()));
        self.outputs.push(value);
    }

    fn width_of(&self, value: TestValue) -> VectorWidth {
        self.type_of(value).vector_width().expect("a vector")
    }

    fn in_slot(&self, round: usize, offset: usize, ty: Type) -> VectorBytes {
        VectorBytes::new(&self.slot[round][offset..][..ty.bytes() as usize])
    }

    pub fn load(&mut self, offset: usize, ty: Type) -> TestValue {
        let load = format!("load{} &local[{offset}]", width_suffix(ty, 'u'));
        self.define(ty.widened(), load, |this, round| {
            this.in_slot(round, offset, ty)
        })
    }

    pub fn store(&mut self, offset: usize, value: TestValue, ty: Type) {
        let suffix = width_suffix(ty, 'i');
        self.line(format!(
            "store{suffix} &local[{offset}], {}",
            self.text(value)
        ));
        let size = ty.bytes() as usize;
        for round in 0..ROUNDS {
            let bytes = self.bytes(value, round);
            for index in 0..size {
                self.slot[round][offset + index] = bytes.lane(Type::I8, index) as u8;
            }
        }
    }

    pub fn fill(&mut self, offset: usize, size: usize, byte: u8) {
        self.line(format!("memory.fill &local[{offset}], {byte}, {size}"));
        for slot in &mut self.slot {
            slot[offset..offset + size].fill(byte);
        }
    }

    pub fn copy(&mut self, to: usize, from: usize, size: usize) {
        self.line(format!("memory.copy &local[{to}], &local[{from}], {size}"));
        for slot in &mut self.slot {
            slot.copy_within(from..from + size, to);
        }
    }

    /// From the start of the slot.
    pub fn masked_load(&mut self, lane: Type, mask: TestValue) -> TestValue {
        let width = self.width_of(mask);
        let name = VectorAccess::MaskedLoad(lane).name(width);
        let call = format!("builtin vector.{name}(&local, {})", self.text(mask));
        self.define(width.ty(), call, |this, round| {
            let args = [
                this.bytes(mask, round),
                this.in_slot(round, 0, width.ty()),
                VectorBytes::zero(width),
            ];
            VectorOp::Lanes(LaneOp::Blend, lane).evaluate(width, &args)
        })
    }

    /// To the start of the slot.
    pub fn masked_store(&mut self, lane: Type, mask: TestValue, value: TestValue) {
        let width = self.width_of(mask);
        let name = VectorAccess::MaskedStore(lane).name(width);
        self.line(format!(
            "builtin vector.{name}(&local, {}, {})",
            self.text(mask),
            self.text(value)
        ));
        for round in 0..ROUNDS {
            let args = [
                self.bytes(mask, round),
                self.bytes(value, round),
                self.in_slot(round, 0, width.ty()),
            ];
            let blended = VectorOp::Lanes(LaneOp::Blend, lane).evaluate(width, &args);
            self.slot[round][..width.bytes()].copy_from_slice(&blended);
        }
    }
}
