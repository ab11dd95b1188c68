//! Appending code to a function, one block after another. Nothing is folded: the code stays as it was written.

use crate::debug::{Position, Record, ScopeRef};
use crate::{
    Access, Address, Arg, BinaryOp, Block, Call, CallFlags, Conversion, Function, GlobalId, Hint,
    Inst, InstId, Intrinsic, IntrinsicCall, Operand, Param, PassMode, Select, Test, Type, UnaryOp,
    Var, VectorOp, VectorWidth,
};
use limpide_source::{Loc, Symbol};

pub struct Builder {
    pub func: Function,
    /// The source position given to new instructions.
    pub at: Loc,
    /// Their lexical scope, if the function has debug records.
    pub scope: Option<ScopeRef>,
    /// The open block, which a terminator closes.
    current: Option<Block>,
}

impl Builder {
    /// Opens the entry block of an empty function.
    pub fn new(func: Function) -> Builder {
        let mut builder = Builder {
            at: func.at,
            scope: None,
            func,
            current: None,
        };
        builder.open_block();
        builder
    }

    /// Starts on a new function in the memory of the last.
    pub fn restart(&mut self, global: GlobalId, at: Loc) {
        self.func.reset(global, at);
        self.at = at;
        self.scope = None;
        self.current = None;
        self.open_block();
    }

    /// If the latest block has just been ended by a jump to `target`, removes the jump and opens the block again.
    #[inline]
    pub fn take_back_jump(&mut self, target: Block) -> bool {
        if self.current.is_some() {
            return false;
        }
        let latest = *self.func.layout.last().expect("there is an entry block");
        let last = self.func.terminator(latest);
        if !matches!(self.func[last], Inst::Jump(block) if block == target) {
            return false;
        }
        self.func.remove(last);
        self.current = Some(latest);
        true
    }

    /// The open block. There is none after a terminator, where code would be unreachable.
    #[inline]
    pub fn current(&self) -> Option<Block> {
        self.current
    }

    #[inline]
    pub fn new_block(&mut self) -> Block {
        self.func.new_block()
    }

    /// Places `block` next in the layout and continues there. An open block falls into it.
    #[inline]
    pub fn start(&mut self, block: Block) {
        self.jump(block);
        self.func.layout.push(block);
        self.current = Some(block);
    }

    #[cold]
    fn open_block(&mut self) -> Block {
        let block = self.new_block();
        self.start(block);
        block
    }

    pub fn param(&mut self, ty: Type, name: Option<Symbol>, pass: PassMode) -> Var {
        let var = self.func.new_var(ty, name);
        self.func.params.push(Param {
            var,
            pass,
            restrict: false,
        });
        var
    }

    /// Appends any instruction. After a terminator it goes in a new, unreachable block.
    #[inline]
    pub fn push(&mut self, inst: Inst) -> InstId {
        let block = self.current.unwrap_or_else(|| self.open_block());
        if inst.is_terminator() {
            self.current = None;
        }
        let position = Position {
            at: self.at,
            scope: self.scope,
        };
        self.func.append(block, inst, position)
    }

    /// Appends a debug record, unless control cannot be here.
    pub fn record(&mut self, record: Record) {
        if let Some(block) = self.current {
            self.func.add_record_at_end(block, record);
        }
    }

    /// Appends an instruction that computes a new temporary.
    #[inline]
    pub fn compute(&mut self, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        let dst = self.func.new_temp(ty);
        self.push(make(dst));
        dst.into()
    }

    #[inline]
    pub fn copy(&mut self, dst: Var, value: Operand) {
        self.push(Inst::Copy { dst, value });
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Type, value: Operand) -> Operand {
        self.compute(ty, |dst| Inst::Unary { dst, op, ty, value })
    }

    #[inline]
    pub fn binary(&mut self, op: BinaryOp, ty: Type, left: Operand, right: Operand) -> Operand {
        self.compute(ty, |dst| Inst::binary(dst, op, ty, left, right))
    }

    /// The address `offset` bytes after `base`, in the same object.
    #[inline]
    pub fn address(&mut self, ty: Type, base: Operand, offset: Operand) -> Operand {
        self.compute(ty, |dst| {
            Inst::address(dst, BinaryOp::Add, ty, base, offset)
        })
    }

    #[inline]
    pub fn convert(&mut self, op: Conversion, from: Type, to: Type, value: Operand) -> Operand {
        self.compute(to, |dst| Inst::Convert {
            dst,
            op,
            from,
            to,
            value,
        })
    }

    pub fn compare(&mut self, test: Test) -> Operand {
        self.compute(Type::I32, |dst| Inst::Compare { dst, test })
    }

    pub fn select(&mut self, ty: Type, test: Test, then: Operand, otherwise: Operand) -> Operand {
        self.compute(ty, |dst| {
            Inst::Select(Box::new(Select {
                dst,
                test,
                then,
                otherwise,
            }))
        })
    }

    #[inline]
    pub fn load(&mut self, address: Address, access: Access) -> Operand {
        self.compute(access.ty.widened(), |dst| Inst::Load {
            dst,
            address,
            access,
        })
    }

    #[inline]
    pub fn store(&mut self, address: Address, value: Operand, access: Access) {
        self.push(Inst::Store {
            address,
            value,
            access,
        });
    }

    /// A call with at most one result, which is returned (`Undefined` if there is none).
    pub fn call(
        &mut self,
        callee: Operand,
        args: &[Arg],
        result: Option<Type>,
        flags: CallFlags,
    ) -> Operand {
        let dst = result.map(|ty| self.func.new_temp(ty));
        let results = dst.into_iter().collect();
        self.push(Inst::Call(Box::new(Call {
            callee,
            args: args.into(),
            results,
            flags,
            exception: None,
            likely_callee: None,
        })));
        dst.map_or(Operand::Undefined, Operand::Var)
    }

    /// Returns the result (`Undefined` if there is none).
    pub fn intrinsic(&mut self, op: Intrinsic, args: &[Operand], result: Option<Type>) -> Operand {
        let dst = result.map(|ty| self.func.new_temp(ty));
        self.push(Inst::Intrinsic(Box::new(IntrinsicCall {
            op,
            args: args.into(),
            dst,
        })));
        dst.map_or(Operand::Undefined, Operand::Var)
    }

    pub fn vector(&mut self, op: VectorOp, width: VectorWidth, args: &[Operand]) -> Operand {
        let result = op.result_type(width);
        self.intrinsic(Intrinsic::Vector(op, width), args, Some(result))
    }

    /// Ends the open block, if there is one, with a jump.
    #[inline]
    pub fn jump(&mut self, target: Block) {
        if self.current.is_some() {
            self.push(Inst::Jump(target));
        }
    }

    #[inline]
    pub fn branch(&mut self, test: Test, then: Block, otherwise: Block, hint: Hint) {
        self.push(Inst::Branch {
            test,
            then,
            otherwise,
            hint,
        });
    }

    pub fn ret(&mut self, values: &[Operand]) {
        self.push(Inst::Return(values.into()));
    }

    /// The finished function. A block that is still open cannot be reached, or its front end would have ended it.
    pub fn finish(mut self) -> Function {
        if self.current.is_some() {
            self.push(Inst::Unreachable);
        }
        self.func
    }
}
