//! The code that `-fstack-clash-protection`, `-fcf-protection` and `-fzero-call-used-regs` add.
//!
//! It is added as instructions reach the assembler, so no way of moving the stack pointer, on either path, can be
//! missed. A function whose stack is probed must have a frame pointer, and `r11` must be free wherever it lowers the
//! stack by a constant.

use super::assembler::Assembler;
use super::encode::{REX, REX_W};
use super::environment::has_absolute_addresses;
use super::inst::{AluOp, Inst, PlainOp, TlsModel};
use super::operand::{Base, Callee, Mem, RegImm, RegMem, RegMemImm, Size};
use super::print::{register, suffix};
use super::regs::{EVEX_REGS, MASK_REGS, R11, RAX, RBP, RSP, XMM_REGS, convention, is_mask};
use super::row::RowInst;
use super::sequences;
use crate::code::CodeSymbol;
use crate::reg::{Reg, RegClass, RegSet};
use crate::settings::registers_to_zero;
use crate::syntax::SymbolName;
use limpide_ir::x86::Opcode;
use limpide_ir::{
    self as ir, Function, GlobalId, Intrinsic, PassMode, Settings, Thunk, ZeroRegisters,
};
use object::elf;

/// The least that the guard below a stack can be.
const PAGE: i32 = 4096;
const TOUCH_STACK: Inst = Inst::Test {
    size: Size::S32,
    left: RegMem::Mem(Mem::at(RSP, 0)),
    right: RegImm::Reg(RAX),
};

fn lea(dst: Reg, base: Reg, offset: i32) -> Inst {
    Inst::Lea {
        size: Size::S64,
        dst,
        src: Mem::at(base, offset),
    }
}

impl Assembler<'_> {
    /// Writes an instruction with whatever protects it.
    pub(super) fn protected(&mut self, inst: Inst) {
        let probes = self.protections.probe_stack;
        match inst {
            // The stack is lowered by a constant, or aligned.
            Inst::Alu {
                op: op @ (AluOp::Sub | AluOp::And),
                size,
                dst: RSP,
                src: src @ RegMemImm::Imm(bytes),
            } if probes => {
                if bytes.unsigned_abs() >= PAGE as u32 {
                    self.write(lea(R11, RSP, 0));
                    self.write(Inst::Alu {
                        op,
                        size,
                        dst: R11,
                        src,
                    });
                    return self.protected(lea(RSP, R11, 0));
                }
                self.write(inst);
                self.write(TOUCH_STACK);
            }
            Inst::Mov {
                dst: RSP,
                src: RegMem::Reg(base),
                ..
            } if probes => self.protected(lea(RSP, base, 0)),
            // It is lowered to a computed address. One from the frame pointer has been touched before.
            Inst::Lea {
                dst: RSP,
                src:
                    Mem {
                        base: Base::Reg(base),
                        disp,
                        ..
                    },
                ..
            } if probes && base != RBP => {
                self.write(lea(base, base, disp + PAGE));
                self.descend_to(base);
                self.write(lea(base, base, -disp - PAGE));
                self.write(inst);
                self.write(TOUCH_STACK);
            }
            // The code may run before it is at the address for which it was linked, and must still get that address.
            Inst::Lea {
                dst,
                src:
                    Mem {
                        base: Base::Global(global),
                        disp,
                        ..
                    },
                size,
            } if has_absolute_addresses(self.module) => {
                self.absolute_address(size, dst, global, disp);
            }
            Inst::LoadGuard => self.load_guard(),
            Inst::Plain(PlainOp::Ret) => {
                self.zero_registers();
                self.return_to_caller();
            }
            Inst::ThreadAddress {
                model: TlsModel::GeneralDynamic,
                global,
                ..
            } if self.module.settings.code_model == ir::CodeModel::Large => {
                self.far_thread_address(global)
            }
            Inst::ThreadAddress {
                model: TlsModel::GeneralDynamic,
                global,
                ..
            } if !self.buffer.settings.plt => {
                self.thread_address_through_got(global);
            }
            _ => self.write(inst),
        }
    }

    /// `mov $global+offset, dst`
    fn absolute_address(&mut self, size: Size, dst: Reg, global: GlobalId, offset: i32) {
        let symbol = CodeSymbol::Global(global);
        let name = SymbolName(self.module, symbol, offset.into());
        let text = format!("\tmov{} ${name}, {}\n", suffix(size), register(dst, size));
        if self.buffer.is_text {
            self.verbatim(&text, &[]);
        } else {
            let rex = if size == Size::S64 { REX_W } else { REX };
            let start = [rex | dst.number() >> 3, 0xc7, 0xc0 | dst.number() & 7];
            self.verbatim("", &start);
        }
        self.buffer
            .relocate(elf::R_X86_64_32S, symbol, offset.into());
        self.verbatim("", &[0; 4]);
    }

    /// Lowers `rsp` a page at a time, touching each, until it is at or below `limit`, which may be negative. The loop
    /// takes no label, so that it can be part of late entry code.
    fn descend_to(&mut self, limit: Reg) {
        self.write(Inst::Alu {
            op: AluOp::Cmp,
            size: Size::S64,
            dst: RSP,
            src: limit.into(),
        });
        // Out of the loop.
        self.verbatim("\tjle .+14\n", &[0x7e, 12]);
        self.write(Inst::Alu {
            op: AluOp::Sub,
            size: Size::S64,
            dst: RSP,
            src: PAGE.into(),
        });
        self.write(TOUCH_STACK);
        // Back to the comparison.
        self.verbatim("\tjmp .-15\n", &[0xeb, -17i8 as u8]);
    }

    /// Marks a place that an indirect call or jump may reach.
    pub(super) fn branch_target(&mut self) {
        if self.protections.track_branches {
            self.write(Inst::Plain(PlainOp::Endbr64));
        }
    }

    /// A jump to an entry of a jump table. That cannot be written to, so its targets need no marks.
    pub fn jump_through_table(&mut self, target: RegMem) {
        if self.protections.track_branches {
            self.verbatim("\tnotrack", &[0x3e]);
        }
        self.write(Inst::JumpTo(Callee::Indirect(target)));
        self.stop_speculation_if(self.protections.traps_after_jump);
    }

    /// Follows a jump or a return, past which the processor might run on while it works out the target.
    pub(super) fn stop_speculation_if(&mut self, is_asked: bool) {
        if is_asked {
            self.verbatim("\tint3\n", &[0xcc]);
        }
    }

    /// Writes what is no [`Inst`], as its text or as its bytes.
    pub(super) fn verbatim(&mut self, text: &str, code: &[u8]) {
        let bytes = if self.buffer.is_text {
            text.as_bytes()
        } else {
            code
        };
        self.buffer.body.extend_from_slice(bytes);
    }

    /// Says which registers the function has touched. Until then, it is taken to have touched all.
    pub fn set_used_registers(&mut self, func: &Function, used: RegSet) {
        self.zeroing = Zeroing::of(func, used.union(RegSet::of(&[R11])));
    }

    fn zero_registers(&mut self) {
        let Zeroing {
            registers,
            x87_registers,
            upper_halves,
        } = self.zeroing;
        if upper_halves {
            self.write(sequences::zero_upper_halves());
        }
        for op in [PlainOp::Fldz, PlainOp::Fpop] {
            for _ in 0..x87_registers {
                self.write(Inst::Plain(op));
            }
        }
        for dst in registers.iter() {
            self.write(match dst.class() {
                _ if is_mask(dst) => Inst::Row(RowInst::new(Opcode::Kxorw, &[dst.into(); 3])),
                RegClass::Int => Inst::Zero { dst },
                RegClass::Float => sequences::zero_vector(dst, self.buffer.settings.features),
            });
        }
    }
}

/// What a function clears just before it returns.
#[derive(Clone, Copy, Default)]
pub(super) struct Zeroing {
    registers: RegSet,
    /// How many, below those that hold results.
    x87_registers: u8,
    /// Of the AVX registers.
    upper_halves: bool,
}

impl Zeroing {
    pub(super) fn of(func: &Function, used: RegSet) -> Zeroing {
        let settings = &func.settings;
        let choice = settings.protections.zero_registers;
        if choice == ZeroRegisters::Skip {
            return Zeroing::default();
        }
        // `rax` counts the vector arguments of a variadic call.
        let arguments = convention(func.abi)
            .argument_registers()
            .union(RegSet::of(&[RAX]));
        let mut free = convention(func.abi).free_on_return(func);
        // The other choices are of arguments or of general registers, among which masks must not be counted.
        let has_all_kinds = matches!(choice, ZeroRegisters::Used | ZeroRegisters::All);
        if has_all_kinds && settings.features.has_avx512() && !settings.general_registers_only {
            free = free.union(EVEX_REGS).union(MASK_REGS);
        }
        let registers = registers_to_zero(settings, free, arguments, used);
        let upper_halves = settings.features.has_avx()
            && !registers.intersection(XMM_REGS).is_empty()
            && !sequences::returns_wide_values(func);
        let mut x87_results = 0;
        for param in &func.params {
            if let PassMode::X87Result { count } = param.pass {
                x87_results = count;
            }
        }
        let clears_x87 = match choice {
            _ if settings.general_registers_only => false,
            ZeroRegisters::Used => func.all_insts().any(|id| uses_x87(&func[id])),
            _ => choice == ZeroRegisters::All,
        };
        Zeroing {
            registers,
            x87_registers: if clears_x87 { 8 - x87_results } else { 0 },
            upper_halves,
        }
    }
}

fn uses_x87(inst: &ir::Inst) -> bool {
    match inst {
        ir::Inst::Intrinsic(call) => matches!(call.op, Intrinsic::X87(_)),
        ir::Inst::Call(call) => call
            .args
            .iter()
            .any(|arg| matches!(arg.pass, PassMode::X87Result { .. })),
        ir::Inst::Asm(_) => true,
        _ => false,
    }
}

/// Which of the processor's checks code with these settings can run under.
pub fn property_bits(settings: &Settings) -> u32 {
    let protections = &settings.protections;
    // Our thunks return to another place than their call came from.
    let thunks = [protections.indirect_branch, protections.function_return];
    let redirects_returns = thunks
        .iter()
        .any(|thunk| matches!(thunk, Thunk::Shared | Thunk::Inline));
    let mut bits = 0;
    if protections.track_branches {
        bits |= elf::GNU_PROPERTY_X86_FEATURE_1_IBT;
    }
    if protections.shadow_stack && !redirects_returns {
        bits |= elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK;
    }
    bits
}
