//! Operations on vectors, in SIMD128. The target's description says which code each takes.

use super::Emitter;
use limpide_ir::wasm::{SimdCode, SimdInstruction, SimdRole, SimdStep};
use limpide_ir::{
    BinaryOp, Inst, LaneOp, MachineOp, Operand, Type, VectorBytes, VectorOp, VectorWidth, ZERO_BYTE,
};
use wasm_encoder::Encode;

const SIMD_PREFIX: u8 = 0xfd;
const V128: VectorWidth = VectorWidth::V128;

impl<'a> Emitter<'a> {
    pub(super) fn machine_operation(&mut self, op: MachineOp, args: &[Operand]) {
        self.body.features.simd = true;
        for &arg in args {
            self.push(arg, Type::V128);
        }
        self.simd(SimdInstruction::of(op));
    }

    pub(super) fn vector(&mut self, op: VectorOp, args: &[Operand]) {
        self.body.features.simd = true;
        if self.vector_from_memory(op, args) {
            return;
        }
        match SimdCode::of(op).expect("the others are refused") {
            SimdCode::Special => self.special(op, args),
            SimdCode::Sequence(words) => self.sequence(words, args),
            SimdCode::Single(instruction) => {
                let first = match instruction.role {
                    SimdRole::Modulo(VectorOp::Lanes(shift, lane)) => {
                        return self.shift(shift, lane, args[0], args[1]);
                    }
                    SimdRole::FirstLast(_) => 1,
                    _ => 0,
                };
                for index in (first..args.len()).chain(0..first) {
                    self.push(args[index], op.arg_type(V128, index));
                }
                self.simd(instruction);
            }
        }
    }

    /// The instruction that is emitted in place of reading `operand`.
    pub(super) fn tree_of(&self, operand: Operand) -> Option<&'a Inst> {
        let func = self.func;
        Some(&func[self.trees.tree(operand.as_var()?)?])
    }

    fn simd(&mut self, instruction: &SimdInstruction) {
        self.body.code.push(SIMD_PREFIX);
        u32::from(instruction.opcode).encode(&mut self.body.code);
    }

    /// Applies an operation that is one instruction to the values on the stack.
    fn apply_to_lanes(&mut self, op: LaneOp, lane: Type) {
        let Some(SimdCode::Single(instruction)) = SimdCode::of(VectorOp::Lanes(op, lane)) else {
            unreachable!("{op:?} is one instruction");
        };
        self.simd(instruction);
    }

    fn sequence(&mut self, words: &str, args: &[Operand]) {
        for &arg in args {
            self.push(arg, Type::V128);
        }
        let mut locals = [0; 3];
        for number in (0..args.len()).rev() {
            locals[number] = self.set_aside(Type::V128, number);
        }
        for word in words.split_whitespace() {
            match SimdStep::read(word) {
                SimdStep::Get(number) => self.body.get(locals[number]),
                SimdStep::Set(number) => locals[number] = self.set_aside(Type::V128, number),
                SimdStep::Number(value) => self.constant(Type::I32, value.into()),
                SimdStep::Zero => self.constant(Type::V128, 0),
                SimdStep::Shuffle(sources) => self.take_bytes(sources),
                SimdStep::Instruction(instruction) => self.simd(instruction),
            }
        }
    }

    fn special(&mut self, op: VectorOp, args: &[Operand]) {
        match op {
            VectorOp::Constant(bytes) => self.vector_constant(bytes),
            VectorOp::Shuffle(sources) => self.shuffle(sources, args[0], args[1]),
            VectorOp::Extract(lane, index) => {
                self.push(args[0], Type::V128);
                self.extract(lane, index);
            }
            VectorOp::Insert(lane, index) => {
                self.push(args[0], Type::V128);
                self.replace(lane, index, args[1]);
            }
            VectorOp::FromScalar(lane) => {
                self.constant(Type::V128, 0);
                self.replace(lane, 0, args[0]);
            }
            VectorOp::Lanes(LaneOp::RotateLeft, lane) => self.rotate(lane, args[0], args[1]),
            _ => unreachable!("{op:?} has its code in the description"),
        }
    }

    fn vector_constant(&mut self, bytes: VectorBytes) {
        self.body.op().v128_const(bytes.low_u128() as i128);
    }

    fn extract(&mut self, lane: Type, index: u8) {
        let mut op = self.body.op();
        match lane {
            Type::I8 => op.i8x16_extract_lane_u(index),
            Type::I16 => op.i16x8_extract_lane_u(index),
            Type::I32 => op.i32x4_extract_lane(index),
            Type::I64 => op.i64x2_extract_lane(index),
            Type::F32 => op.f32x4_extract_lane(index),
            Type::F64 => op.f64x2_extract_lane(index),
            _ => unreachable!("a lane is a scalar"),
        };
    }

    /// Replaces a lane of the vector on the stack.
    fn replace(&mut self, lane: Type, index: u8, value: Operand) {
        self.push(value, lane);
        let mut op = self.body.op();
        match lane {
            Type::I8 => op.i8x16_replace_lane(index),
            Type::I16 => op.i16x8_replace_lane(index),
            Type::I32 => op.i32x4_replace_lane(index),
            Type::I64 => op.i64x2_replace_lane(index),
            Type::F32 => op.f32x4_replace_lane(index),
            Type::F64 => op.f64x2_replace_lane(index),
            _ => unreachable!("a lane is a scalar"),
        };
    }

    /// Applies a shuffle without zeros to the two vectors on the stack.
    fn take_bytes(&mut self, shuffle: VectorOp) {
        let VectorOp::Shuffle(sources) = shuffle else {
            unreachable!("{shuffle:?} is no shuffle");
        };
        self.body
            .op()
            .i8x16_shuffle(sources.low_u128().to_le_bytes());
    }

    /// The instruction cannot make zeros, so a mask does afterwards.
    fn shuffle(&mut self, sources: VectorBytes, first: Operand, second: Operand) {
        self.push(first, Type::V128);
        self.push(second, Type::V128);
        let is_zero = |at: usize| sources[at] == ZERO_BYTE;
        let taken =
            VectorBytes::from_fn(V128, |at| if is_zero(at) { at as u8 } else { sources[at] });
        self.take_bytes(VectorOp::Shuffle(taken));
        if taken != sources {
            self.vector_constant(VectorBytes::from_fn(V128, |at| {
                if is_zero(at) { 0 } else { 0xff }
            }));
            self.body.op().v128_and();
        }
    }

    /// The instruction takes its count modulo the lane's width, where the operation shifts every bit out.
    fn shift(&mut self, op: LaneOp, lane: Type, value: Operand, count: Operand) {
        let greatest = lane.bits() as i32 - 1;
        self.push(value, Type::V128);
        if let Some(count) = self.small_count(count, greatest.into()) {
            self.push(count, Type::I32);
            return self.apply_to_lanes(op, lane);
        }
        self.push(count, Type::I32);
        let count = self.set_aside(Type::I32, 0);
        self.body.get(count);
        if op == LaneOp::SShr {
            self.body.op().i32_const(greatest);
            self.body
                .op()
                .local_get(count)
                .i32_const(greatest)
                .i32_le_u();
            self.body.op().select();
            self.apply_to_lanes(op, lane);
        } else {
            self.apply_to_lanes(op, lane);
            // One less than "too large" is a mask of zeros or of ones.
            self.body
                .op()
                .local_get(count)
                .i32_const(greatest)
                .i32_gt_u();
            self.body
                .op()
                .i32_const(1)
                .i32_sub()
                .i32x4_splat()
                .v128_and();
        }
    }

    /// What to give the instruction, if the count is sure to be at most `greatest`.
    fn small_count(&self, count: Operand, greatest: i64) -> Option<Operand> {
        let is_small = |value| (0..=greatest).contains(&value);
        if let Operand::Int(value) = count {
            return is_small(value).then_some(count);
        }
        let Inst::Binary {
            op: BinaryOp::And,
            left,
            right: Operand::Int(mask),
            ..
        } = self.func[self.trees.only_assignment(count.as_var()?)?]
        else {
            return None;
        };
        if mask == greatest && self.tree_of(count).is_some() {
            return Some(left);
        }
        is_small(mask).then_some(count)
    }

    /// Counts go round, so the shift back is by the negated count.
    fn rotate(&mut self, lane: Type, value: Operand, count: Operand) {
        self.push(value, Type::V128);
        if let Operand::Int(bits) = count {
            return self.rotate_by_constant(lane, bits.rem_euclid(lane.bits().into()) as u32);
        }
        self.push(count, Type::I32);
        let count = self.set_aside(Type::I32, 0);
        let value = self.set_aside(Type::V128, 0);
        self.body.get(value);
        self.body.get(count);
        self.apply_to_lanes(LaneOp::Shl, lane);
        self.body.get(value);
        self.body.op().i32_const(0).local_get(count).i32_sub();
        self.apply_to_lanes(LaneOp::UShr, lane);
        self.body.op().v128_or();
    }

    /// Rotates the vector on the stack. Whole bytes take only a shuffle.
    fn rotate_by_constant(&mut self, lane: Type, bits: u32) {
        let value = self.set_aside(Type::V128, 0);
        let back = lane.bits() - bits;
        self.body.get(value);
        if bits.is_multiple_of(8) {
            let size = lane.bytes() as usize;
            let source = |at: usize| (at / size * size + (at + back as usize / 8) % size) as u8;
            self.body.get(value);
            return self.take_bytes(VectorOp::Shuffle(VectorBytes::from_fn(V128, source)));
        }
        self.constant(Type::I32, bits.into());
        self.apply_to_lanes(LaneOp::Shl, lane);
        self.body.get(value);
        self.constant(Type::I32, back.into());
        self.apply_to_lanes(LaneOp::UShr, lane);
        self.body.op().v128_or();
    }
}
