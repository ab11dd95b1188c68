//! Arithmetic, lane by lane.

use super::Ingredient;
use super::builder::{Domain, RecipeBuilder, by_precision, by_size, integer_of_size};
use super::shifts::ShiftCount;
use super::shuffle::Pick;
use crate::Type::{self, *};
use crate::target::x86_64::instructions::Opcode::{self, *};
use crate::{Cond, Conversion, LaneOp, VectorBytes, VectorOp, VectorWidth};
use LaneOp::*;
use smallvec::SmallVec;

/// The instruction that does all of an operation, on the processors that have it.
pub(super) fn direct(op: LaneOp, lane: Type) -> Option<Opcode> {
    let float = |single, double| by_precision(lane, single, double);
    let integer = |opcodes| by_size(lane, opcodes);
    let small = |byte, word| if lane == I8 { byte } else { word };
    Some(match (op, lane) {
        (Add, F32 | F64) => float(Addps, Addpd),
        (Sub, F32 | F64) => float(Subps, Subpd),
        (Mul, F32 | F64) => float(Mulps, Mulpd),
        (Min, F32 | F64) => float(Minps, Minpd),
        (Max, F32 | F64) => float(Maxps, Maxpd),
        (Div, _) => float(Divps, Divpd),
        (Sqrt, _) => float(Sqrtps, Sqrtpd),
        (SubAdd, _) => float(Addsubps, Addsubpd),
        (RoundToInt, _) => float(Cvtps2dq, Cvtpd2dq),
        (Add, _) => integer([Paddb, Paddw, Paddd, Paddq]),
        (Sub, _) => integer([Psubb, Psubw, Psubd, Psubq]),
        (Min, _) => integer([Pminsb, Pminsw, Pminsd, Vpminsq]),
        (Max, _) => integer([Pmaxsb, Pmaxsw, Pmaxsd, Vpmaxsq]),
        (UMin, _) => integer([Pminub, Pminuw, Pminud, Vpminuq]),
        (UMax, _) => integer([Pmaxub, Pmaxuw, Pmaxud, Vpmaxuq]),
        (Abs, I8 | I16 | I32 | I64) => integer([Pabsb, Pabsw, Pabsd, Vpabsq]),
        (PopCount, _) => integer([Vpopcntb, Vpopcntw, Vpopcntd, Vpopcntq]),
        (LeadingZeros, I32 | I64) => float(Vplzcntd, Vplzcntq),
        (AddSaturated, I8 | I16) => small(Paddsb, Paddsw),
        (SubSaturated, I8 | I16) => small(Psubsb, Psubsw),
        (UAddSaturated, I8 | I16) => small(Paddusb, Paddusw),
        (USubSaturated, I8 | I16) => small(Psubusb, Psubusw),
        (Average, I8 | I16) => small(Pavgb, Pavgw),
        (Mul, I16) => Pmullw,
        (Mul, I32) => Pmulld,
        (MulHigh, I16) => Pmulhw,
        (UMulHigh, I16) => Pmulhuw,
        (MulEven, _) => Pmuludq,
        (SMulEven, _) => Pmuldq,
        (DotPairs, _) => Pmaddwd,
        (SumDifferences, _) => Psadbw,
        (MixedDotQuads, _) => Vpdpbusd,
        (ShlByLane, I16) => Vpsllvw,
        (UShrByLane, I16) => Vpsrlvw,
        (SShrByLane, I16) => Vpsravw,
        (ShlByLane, I32 | I64) => float(Vpsllvd, Vpsllvq),
        (UShrByLane, I32 | I64) => float(Vpsrlvd, Vpsrlvq),
        (SShrByLane, I32 | I64) => float(Vpsravd, Vpsravq),
        (RotateLeftByLane, I32 | I64) => float(Vprolvd, Vprolvq),
        _ => return None,
    })
}

/// How an integer's bits are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signedness {
    Signed,
    Unsigned,
}

impl Signedness {
    /// Signed if `op` is the operation `signed`.
    fn of(op: LaneOp, signed: LaneOp) -> Signedness {
        if op == signed {
            Signedness::Signed
        } else {
            Signedness::Unsigned
        }
    }

    pub fn right_shift(self) -> LaneOp {
        match self {
            Signedness::Signed => SShr,
            Signedness::Unsigned => UShr,
        }
    }
}

impl RecipeBuilder<'_> {
    pub(super) fn lanes(
        &mut self,
        op: LaneOp,
        lane: Type,
        args: &[Ingredient],
    ) -> Option<Ingredient> {
        self.domain = Domain::of(lane);
        if let Some(folded) = self.folded(op, lane, args) {
            return Some(folded);
        }
        if let Some(opcode) = direct(op, lane)
            && self.has(opcode)
        {
            return self.emit(opcode, args);
        }
        match op {
            Not | And | Or | Xor | AndNot => self.bitwise(op, lane, args),
            Select => self.select(args[0], args[1], args[2]),
            Blend => self.blend(lane, args[0], args[1], args[2]),
            Shl | UShr | SShr | RotateLeft => {
                let count = self.shift_count(args[1])?;
                self.shift(op, lane, args[0], count)
            }
            ShlByLane | UShrByLane | SShrByLane | RotateLeftByLane => {
                self.shift_by_lane(op, lane, args[0], args[1])
            }
            WidenHigh | UWidenHigh => self.widen_high(Signedness::of(op, WidenHigh), lane, args[0]),
            Narrow | NarrowSaturated | UNarrowSaturated => self.narrow(op, lane, args[0], args[1]),
            SignMask => self.sign_mask(lane, args[0]),
            FromBits => self.lanes_from_bits(lane, args[0]),
            Permute => self.permute(lane, args[0], args[1]),
            _ if lane.is_float() => self.float_arithmetic(op, lane, args),
            DotQuads | UDotQuads | MixedDotQuads => self.dot_quads(op, args[0], args[1], args[2]),
            _ if args.len() == 1 => self.integer_unary(op, lane, args[0]),
            _ => self.integer_binary(op, lane, args[0], args[1]),
        }
    }

    /// What a recipe does to a constant argument is done at once. Floats could raise exceptions.
    fn folded(&mut self, op: LaneOp, lane: Type, args: &[Ingredient]) -> Option<Ingredient> {
        let op = VectorOp::Lanes(op, lane);
        if lane.is_float() || op.result_type(self.width) != self.width.ty() {
            return None;
        }
        let known = args.iter().map(|&arg| self.known(arg));
        let known: SmallVec<[VectorBytes; 3]> = known.collect::<Option<_>>()?;
        Some(self.constant(op.evaluate(self.width, &known)))
    }

    pub(super) fn binary(
        &mut self,
        op: LaneOp,
        lane: Type,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        self.lanes(op, lane, &[a, b])
    }

    /// An operation with the same number in every lane of its second argument.
    pub(super) fn with_number(
        &mut self,
        op: LaneOp,
        lane: Type,
        a: Ingredient,
        number: u64,
    ) -> Option<Ingredient> {
        let number = self.in_every_lane(lane, number);
        self.binary(op, lane, a, number)
    }

    fn float_arithmetic(
        &mut self,
        op: LaneOp,
        lane: Type,
        args: &[Ingredient],
    ) -> Option<Ingredient> {
        let sign = 1 << (lane.bits() - 1);
        match op {
            Neg => self.with_number(Xor, lane, args[0], sign),
            Abs => self.with_number(And, lane, args[0], sign - 1),
            MultiplyAdd => self.multiply_add(lane, args),
            _ => {
                let mode = rounding_mode(op)?;
                let narrow = self.emit_imm(by_precision(lane, Roundps, Roundpd), args, mode);
                narrow.or_else(|| {
                    self.emit_imm(by_precision(lane, Vrndscaleps, Vrndscalepd), args, mode)
                })
            }
        }
    }

    /// Negations of the arguments choose among four instructions.
    fn multiply_add(&mut self, lane: Type, args: &[Ingredient]) -> Option<Ingredient> {
        let mut sources = [args[0], args[1], args[2]];
        let mut is_negated = [false; 3];
        for (source, is_negated) in sources.iter_mut().zip(&mut is_negated) {
            if let Some(negated) = self.absorb(*source, Neg, lane) {
                *source = negated[0];
                *is_negated = true;
            }
        }
        self.emit(
            multiply_add_opcode(self.width.ty(), lane, is_negated),
            &sources,
        )
    }

    fn integer_unary(&mut self, op: LaneOp, lane: Type, a: Ingredient) -> Option<Ingredient> {
        match (op, lane) {
            (Neg, _) => {
                let zeros = self.zeros();
                self.binary(Sub, lane, zeros, a)
            }
            (Abs, I8 | I16) => {
                let negated = self.lanes(Neg, lane, &[a])?;
                self.binary(if lane == I8 { UMin } else { Max }, lane, negated, a)
            }
            (Abs, _) => {
                let sign = self.spread_sign(lane, a)?;
                let flipped = self.binary(Xor, lane, a, sign)?;
                self.binary(Sub, lane, flipped, sign)
            }
            (PopCount, _) => self.count_ones(lane, a),
            (LeadingZeros, _) => {
                // Once the highest bit is copied into all below it, the zeros that are left are the leading ones.
                let mut smeared = a;
                for step in 0..lane.bits().ilog2() {
                    let shifted = self.shift_by(UShr, lane, smeared, 1 << step)?;
                    smeared = self.binary(Or, lane, smeared, shifted)?;
                }
                let leading = self.lanes(Not, lane, &[smeared])?;
                self.lanes(PopCount, lane, &[leading])
            }
            _ => None,
        }
    }

    /// Looks up each half of a byte in a table of sixteen, and adds up the bytes of a lane.
    fn count_ones(&mut self, lane: Type, a: Ingredient) -> Option<Ingredient> {
        if lane == I8 {
            let table = self.constant_lanes(I8, |index| (index % 16).count_ones().into());
            let low = self.with_number(And, I8, a, 0x0f)?;
            let high = self.shift_by(UShr, I8, a, 4)?;
            let low_count = self.emit(Pshufb, &[table, low])?;
            let high_count = self.emit(Pshufb, &[table, high])?;
            return self.binary(Add, I8, low_count, high_count);
        }
        if lane == I64 {
            let bytes = self.lanes(PopCount, I8, &[a])?;
            return self.with_number(SumDifferences, I8, bytes, 0);
        }
        let half = integer_of_size(lane.bytes() / 2);
        let halves = self.lanes(PopCount, half, &[a])?;
        let one = self.in_every_lane(half, 1);
        self.emit(
            if lane == I16 { Pmaddubsw } else { Pmaddwd },
            &[halves, one],
        )
    }

    fn integer_binary(
        &mut self,
        op: LaneOp,
        lane: Type,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        match op {
            Mul => self.multiply(lane, a, b),
            MulHigh | UMulHigh if lane != I16 => {
                self.multiply_high(Signedness::of(op, MulHigh), lane, a, b)
            }
            SMulEven => self.multiply_even_signed(a, b),
            Min | Max | UMin | UMax => self.extreme(op, lane, a, b),
            UAbsDifference if lane.bytes() <= 2 => {
                let above = self.binary(USubSaturated, lane, a, b)?;
                let below = self.binary(USubSaturated, lane, b, a)?;
                self.binary(Or, lane, above, below)
            }
            AbsDifference | UAbsDifference => {
                let is_signed = op == AbsDifference;
                let greater = self.binary(if is_signed { Max } else { UMax }, lane, a, b)?;
                let lesser = self.binary(if is_signed { Min } else { UMin }, lane, a, b)?;
                self.binary(Sub, lane, greater, lesser)
            }
            // Bytes and words have instructions for the rest, if they have any.
            _ if lane.bytes() <= 2 => None,
            UAddSaturated => {
                let room = self.lanes(Not, lane, &[b])?;
                let bounded = self.binary(UMin, lane, a, room)?;
                self.binary(Add, lane, bounded, b)
            }
            USubSaturated => {
                let bounded = self.binary(UMax, lane, a, b)?;
                self.binary(Sub, lane, bounded, b)
            }
            AddSaturated | SubSaturated => self.saturate(op, lane, a, b),
            Average => {
                let either = self.binary(Or, lane, a, b)?;
                let different = self.binary(Xor, lane, a, b)?;
                let excess = self.shift_by(UShr, lane, different, 1)?;
                self.binary(Sub, lane, either, excess)
            }
            _ => None,
        }
    }

    fn extreme(
        &mut self,
        op: LaneOp,
        lane: Type,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        if lane == I16 && matches!(op, UMin | UMax) {
            let excess = self.binary(USubSaturated, lane, a, b)?;
            return match op {
                UMin => self.binary(Sub, lane, a, excess),
                _ => self.binary(Add, lane, excess, b),
            };
        }
        let cond = match op {
            Min => Cond::SLt,
            Max => Cond::SGt,
            UMin => Cond::ULt,
            _ => Cond::UGt,
        };
        let takes_a = self.compare(cond, lane, a, b)?;
        self.choose_lanes(lane, takes_a, a, b)
    }

    /// A result overflows if its sign differs from that of `a`, though `b` pulls the same way as `a`.
    fn saturate(
        &mut self,
        op: LaneOp,
        lane: Type,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        let adds = op == AddSaturated;
        let wrapped = self.binary(if adds { Add } else { Sub }, lane, a, b)?;
        let changed = self.binary(Xor, lane, a, wrapped)?;
        let opposed = self.binary(Xor, lane, a, b)?;
        let overflows = self.binary(if adds { AndNot } else { And }, lane, opposed, changed)?;
        let sign = self.spread_sign(lane, a)?;
        let limit = self.with_number(Xor, lane, sign, lane.unsigned(-1) / 2)?;
        self.blend(lane, overflows, limit, wrapped)
    }

    fn multiply(&mut self, lane: Type, a: Ingredient, b: Ingredient) -> Option<Ingredient> {
        match lane {
            I8 => {
                let even = self.binary(Mul, I16, a, b)?;
                let even = self.with_number(And, I16, even, 0x00ff)?;
                let odd_a = self.shift_by(UShr, I16, a, 8)?;
                let odd_b = self.with_number(And, I16, b, 0xff00)?;
                let odd = self.binary(Mul, I16, odd_a, odd_b)?;
                self.binary(Or, I16, even, odd)
            }
            I32 => self.halves_of_products(MulEven, 0, a, b),
            I64 => self.multiply_long(a, b),
            _ => None,
        }
    }

    /// Multiplies lanes of 32 bits into 64 by `op`, and keeps half number `half` of each product.
    fn halves_of_products(
        &mut self,
        op: LaneOp,
        half: usize,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        let even = self.binary(op, I32, a, b)?;
        let odd_a = self.upper_halves(a)?;
        let odd_b = self.upper_halves(b)?;
        let odd = self.binary(op, I32, odd_a, odd_b)?;
        let count = self.width.lanes(I32);
        self.shuffle_lanes(I32, even, odd, |at| {
            Pick::From(at % 2 * count + at / 2 * 2 + half)
        })
    }

    /// The upper half of each lane of 64 bits, in its lower half.
    fn upper_halves(&mut self, a: Ingredient) -> Option<Ingredient> {
        self.shuffle_lanes(I32, a, a, |at| Pick::From(at | 1))
    }

    /// Long multiplication in digits of 32 bits. A digit that is known to be zero needs no product.
    fn multiply_long(&mut self, a: Ingredient, b: Ingredient) -> Option<Ingredient> {
        let extensions = [self.extension(a), self.extension(b)];
        if extensions == [Some(Signedness::Signed); 2] && self.has(Pmuldq) {
            return self.emit(Pmuldq, &[a, b]);
        }
        if self.has(Vpmullq) && extensions != [Some(Signedness::Unsigned); 2] {
            return self.emit(Vpmullq, &[a, b]);
        }
        let lower = self.binary(MulEven, I32, a, b)?;
        let mut crossed = None;
        for (long, other, extension) in [(a, b, extensions[0]), (b, a, extensions[1])] {
            if extension != Some(Signedness::Unsigned) {
                let upper = self.upper_halves(long)?;
                let product = self.binary(MulEven, I32, upper, other)?;
                crossed = Some(match crossed {
                    Some(earlier) => self.binary(Add, I64, earlier, product)?,
                    None => product,
                });
            }
        }
        let Some(crossed) = crossed else {
            return Some(lower);
        };
        let upper = self.shift_by(Shl, I64, crossed, 32)?;
        self.binary(Add, I64, lower, upper)
    }

    /// How each lane of 64 bits is known to extend its lower half.
    fn extension(&mut self, value: Ingredient) -> Option<Signedness> {
        let is_small = |bytes: VectorBytes| bytes.chunks(8).all(|lane| lane[4..] == [0; 4]);
        if self.known(value).is_some_and(is_small) {
            return Some(Signedness::Unsigned);
        }
        let producer = self.producer(value)?;
        let is_unsigned = match producer.op {
            VectorOp::Convert(Conversion::SignExtend, _, I64) | VectorOp::Lanes(WidenHigh, I32) => {
                return Some(Signedness::Signed);
            }
            VectorOp::Convert(Conversion::ZeroExtend, _, I64)
            | VectorOp::Lanes(UWidenHigh, I32) => true,
            VectorOp::Lanes(And, _) => self.known(producer.args[1]).is_some_and(is_small),
            VectorOp::Lanes(UShr, I64) => {
                matches!(ShiftCount::known(producer.args[1]), Some(32..))
            }
            _ => false,
        };
        is_unsigned.then_some(Signedness::Unsigned)
    }

    /// Read as unsigned, a negative factor is too great by 2^32, and so the product by that many times the other.
    fn multiply_even_signed(&mut self, a: Ingredient, b: Ingredient) -> Option<Ingredient> {
        let unsigned = self.binary(MulEven, I32, a, b)?;
        let sign_a = self.spread_sign(I32, a)?;
        let sign_b = self.spread_sign(I32, b)?;
        let for_a = self.binary(And, I32, sign_a, b)?;
        let for_b = self.binary(And, I32, sign_b, a)?;
        let both = self.binary(Add, I32, for_a, for_b)?;
        let excess = self.shift_by(Shl, I64, both, 32)?;
        self.binary(Sub, I64, unsigned, excess)
    }

    fn multiply_high(
        &mut self,
        signedness: Signedness,
        lane: Type,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        if lane == I32 {
            let op = match signedness {
                Signedness::Signed => SMulEven,
                Signedness::Unsigned => MulEven,
            };
            return self.halves_of_products(op, 1, a, b);
        }
        let [even_a, odd_a] = self.bytes_as_words(signedness, a)?;
        let [even_b, odd_b] = self.bytes_as_words(signedness, b)?;
        let even = self.binary(Mul, I16, even_a, even_b)?;
        let odd = self.binary(Mul, I16, odd_a, odd_b)?;
        let even = self.shift_by(UShr, I16, even, 8)?;
        let odd = self.with_number(And, I16, odd, 0xff00)?;
        self.binary(Or, I16, even, odd)
    }

    /// The even bytes and the odd bytes, each extended to a word.
    fn bytes_as_words(&mut self, signedness: Signedness, a: Ingredient) -> Option<[Ingredient; 2]> {
        let even = match signedness {
            Signedness::Unsigned => self.with_number(And, I16, a, 0x00ff)?,
            Signedness::Signed => {
                let raised = self.shift_by(Shl, I16, a, 8)?;
                self.shift_by(SShr, I16, raised, 8)?
            }
        };
        Some([even, self.shift_by(signedness.right_shift(), I16, a, 8)?])
    }

    fn dot_quads(
        &mut self,
        op: LaneOp,
        sums: Ingredient,
        a: Ingredient,
        b: Ingredient,
    ) -> Option<Ingredient> {
        let b_signedness = match op {
            UDotQuads => Signedness::Unsigned,
            _ => Signedness::Signed,
        };
        let [even_a, odd_a] = self.bytes_as_words(Signedness::of(op, DotQuads), a)?;
        let [even_b, odd_b] = self.bytes_as_words(b_signedness, b)?;
        let even = self.binary(DotPairs, I16, even_a, even_b)?;
        let odd = self.binary(DotPairs, I16, odd_a, odd_b)?;
        let products = self.binary(Add, I32, even, odd)?;
        self.binary(Add, I32, sums, products)
    }

    /// Lane `n` of the result is the lane of `a` that lane `n` of `indices` names.
    fn permute(&mut self, lane: Type, a: Ingredient, indices: Ingredient) -> Option<Ingredient> {
        let is_narrowest = self.width == VectorWidth::V128;
        if let Some(known) = self.known(indices) {
            let count = self.width.lanes(lane);
            let pick = |at| Pick::From(known.lane(lane, at) as usize % count);
            if let Some(shuffled) = self.attempt(|it| it.shuffle_lanes(lane, a, a, pick)) {
                return Some(shuffled);
            }
        }
        if let Some(permuted) = self.emit(
            by_size(lane, [Vpermb, Vpermw, Vpermd, Vpermq]),
            &[indices, a],
        ) {
            return Some(permuted);
        }
        match lane.bytes() {
            1 => self.permute_bytes(a, indices),
            4 if is_narrowest && self.has(Vpermilps) => self.emit(Vpermilps, &[a, indices]),
            // Each index becomes those of its lane's parts.
            size => {
                let part = if size == 8 { I32 } else { I8 };
                let parts = (size / part.bytes()) as usize;
                let scaled = self.shift_by(Shl, integer_of_size(size), indices, parts.ilog2())?;
                let repeated =
                    self.shuffle_lanes(part, scaled, scaled, |at| Pick::From(at - at % parts))?;
                let offsets = self.constant_lanes(part, |at| (at % parts) as u64);
                let fine = self.binary(Or, part, repeated, offsets)?;
                self.permute(part, a, fine)
            }
        }
    }

    /// `pshufb` looks only within 16 bytes, so both halves of a wider vector are tried.
    fn permute_bytes(&mut self, a: Ingredient, indices: Ingredient) -> Option<Ingredient> {
        let within = self.with_number(And, I8, indices, 15)?;
        match self.width {
            VectorWidth::V128 => self.emit(Pshufb, &[a, within]),
            VectorWidth::V256 => {
                let lows = self.shuffle_lanes(I8, a, a, |at| Pick::From(at % 16))?;
                let highs = self.shuffle_lanes(I8, a, a, |at| Pick::From(16 + at % 16))?;
                let from_low = self.emit(Pshufb, &[lows, within])?;
                let from_high = self.emit(Pshufb, &[highs, within])?;
                let is_high = self.shift_by(Shl, I16, indices, 3)?;
                self.blend(I8, is_high, from_high, from_low)
            }
            VectorWidth::V512 => None,
        }
    }
}

/// The immediate of the rounding instructions.
pub fn rounding_mode(op: LaneOp) -> Option<u8> {
    const CURRENT_DIRECTION: u8 = 4;
    const NEVER_INEXACT: u8 = 8;
    Some(match op {
        RoundEven => NEVER_INEXACT,
        Floor => NEVER_INEXACT | 1,
        Ceil => NEVER_INEXACT | 2,
        Trunc => NEVER_INEXACT | 3,
        Rint => CURRENT_DIRECTION,
        _ => return None,
    })
}

/// The instruction for `a * b + c` on a value of type `ty`, given which of the three are negated first.
pub fn multiply_add_opcode(ty: Type, lane: Type, is_negated: [bool; 3]) -> Opcode {
    let opcodes = match (is_negated[0] != is_negated[1], is_negated[2]) {
        (false, false) => [Vfmadd213ps, Vfmadd213pd, Vfmadd213ss, Vfmadd213sd],
        (false, true) => [Vfmsub213ps, Vfmsub213pd, Vfmsub213ss, Vfmsub213sd],
        (true, false) => [Vfnmadd213ps, Vfnmadd213pd, Vfnmadd213ss, Vfnmadd213sd],
        (true, true) => [Vfnmsub213ps, Vfnmsub213pd, Vfnmsub213ss, Vfnmsub213sd],
    };
    opcodes[2 * usize::from(ty.is_float()) + by_precision(lane, 0, 1)]
}
