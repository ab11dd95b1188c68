//! Masked and streaming accesses that the target lacks.
//!
//! A lane that is masked off must not be accessed. Instead of branching round it, the access goes to a spare slot:
//!
//! ```text
//! place = mask[i] < 0 ? address + 4 * i : &spare
//! store place, vector[i]
//! ```

use super::Legalizer;
use limpide_ir::{
    Access, Address, BinaryOp, Inst, Intrinsic, IntrinsicCall, Operand, Type, VectorAccess,
    VectorOp, VectorWidth,
};
use smallvec::SmallVec;

impl Legalizer<'_> {
    pub(super) fn has_access(&self, access: VectorAccess, width: VectorWidth) -> bool {
        self.widest.is_some() && access.cost(width, self.target, self.features).is_some()
    }

    /// Gives what is loaded, if anything.
    pub(super) fn access(
        &mut self,
        access: VectorAccess,
        width: VectorWidth,
        args: &[Operand],
    ) -> Operand {
        if self.has_access(access, width) {
            let dst = access
                .result_type(width)
                .map(|ty| self.code.func.new_temp(ty));
            self.code.push(Inst::Intrinsic(Box::new(IntrinsicCall {
                op: Intrinsic::VectorMemory(access, width),
                args: args.into(),
                dst,
            })));
            return dst.map_or(Operand::Undefined, Operand::Var);
        }
        if let Some(half) = width.half() {
            return self.access_halves(access, width, half, args);
        }
        match access {
            VectorAccess::MaskedLoad(lane) => {
                let spare = self.spare_slot();
                self.code
                    .store(spare.into(), Operand::Int(0), Access::plain(Type::I64));
                return self.build(lane, |this, at| {
                    let place = this.place_of_lane(args, lane, at, spare);
                    this.code.load(place, Access::plain(lane))
                });
            }
            VectorAccess::MaskedStore(lane) => {
                let spare = self.spare_slot();
                for at in 0..width.lanes(lane) as u8 {
                    let place = self.place_of_lane(args, lane, at, spare);
                    let value = self.lane(args[2], lane, at);
                    self.code.store(place, value, Access::plain(lane));
                }
            }
            // An ordinary store keeps every promise of a streaming one.
            VectorAccess::StreamStore => {
                self.code
                    .store(args[0].into(), args[1], Access::plain(width.ty()))
            }
        }
        Operand::Undefined
    }

    fn access_halves(
        &mut self,
        access: VectorAccess,
        width: VectorWidth,
        half: VectorWidth,
        args: &[Operand],
    ) -> Operand {
        let mut split = SmallVec::<[[Operand; 2]; 3]>::new();
        split.push([args[0], self.advanced(args[0], half.bytes() as i64)]);
        for &vector in &args[1..] {
            split.push(self.code.halves(vector, width));
        }
        let loaded = [0, 1].map(|side| {
            let args: SmallVec<[Operand; 3]> = split.iter().map(|halves| halves[side]).collect();
            self.access(access, half, &args)
        });
        match access.result_type(width) {
            Some(_) => self.emit(VectorOp::Join, width, &loaded),
            None => Operand::Undefined,
        }
    }

    fn advanced(&mut self, address: Operand, bytes: i64) -> Operand {
        let pointer = self.target.pointer();
        self.code
            .binary(BinaryOp::Add, pointer, address, Operand::Int(bytes))
    }

    fn spare_slot(&mut self) -> Operand {
        Operand::Slot(self.code.func.new_slot(8, 8, None), 0)
    }

    /// `args` start with the address and the mask.
    fn place_of_lane(&mut self, args: &[Operand], lane: Type, at: u8, spare: Operand) -> Address {
        let is_enabled = self.is_negative(args[1], lane.as_int(), at);
        let own = self.advanced(args[0], i64::from(at) * i64::from(lane.bytes()));
        self.code
            .select(self.target.pointer(), is_enabled, own, spare)
            .into()
    }
}
