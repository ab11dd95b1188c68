//! The encoder and the printer against binutils: random instructions must disassemble alike by either way.

use super::assembler::{Assembler, Workspace};
use super::inst::*;
use super::operand::*;
use super::regs::*;
use crate::code::{CodeSymbol, Label, Runtime};
use crate::reg::Reg;
use crate::{NativeOptions, NativeOutput};
use limpide_ir::{Definition, Global, GlobalId, GlobalKind, Linkage, Linking, Module, Target};
use limpide_source::{Names, Sources};
use std::path::Path;
use std::process::Command;

pub(super) const FUNCTION: GlobalId = GlobalId::from_raw_unchecked(0);
const VARIABLE: GlobalId = GlobalId::from_raw_unchecked(1);
const THREAD_LOCAL: GlobalId = GlobalId::from_raw_unchecked(2);

struct Random {
    rng: fastrand::Rng,
    labels: Vec<Label>,
    constant: Label,
}

impl Random {
    fn of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn reg(&mut self) -> Reg {
        Reg::int(self.rng.u8(..16))
    }

    fn imm(&mut self) -> i32 {
        self.of(&[0, 1, -1, 127, 128, -128, -129, 0x1234, i32::MAX, i32::MIN])
    }

    fn mem(&mut self) -> Mem {
        let disp = self.imm();
        let index = self.reg();
        let mem = match self.rng.u8(..12) {
            0 => return Mem::new(Base::Global(VARIABLE), disp / 4),
            1 => return Mem::new(Base::Label(self.constant), 2),
            2 => Mem::new(Base::Thread, disp),
            3 => Mem::new(Base::None, disp),
            _ => Mem::at(self.reg(), disp),
        };
        if index != RSP && self.rng.bool() {
            mem.indexed(index, self.of(&[1, 2, 4, 8]))
        } else {
            mem
        }
    }

    fn reg_mem(&mut self) -> RegMem {
        if self.rng.bool() {
            self.reg().into()
        } else {
            self.mem().into()
        }
    }

    fn reg_imm(&mut self) -> RegImm {
        if self.rng.bool() {
            self.reg().into()
        } else {
            self.imm().into()
        }
    }

    fn any(&mut self) -> RegMemImm {
        if self.rng.bool() {
            self.reg_mem().into()
        } else {
            self.imm().into()
        }
    }

    fn inst(&mut self) -> Inst {
        use {AluOp::*, BinaryOp::*, ShiftOp::*, Size::*};
        let size = self.of(&[S8, S16, S32, S64]);
        let wide = self.of(&[S32, S64]);
        let cc = self.of(&Cc::ALL);
        let dst = self.reg();
        let src = self.reg_mem();
        let mem = self.mem();
        let signed = self.rng.bool();
        let alu = self.of(&[Add, Or, Adc, Sbb, And, Sub, Xor, Cmp]);
        let target = self.labels[self.rng.usize(..self.labels.len())];
        let count = self.of(&[RCX.into(), 1.into(), 7.into()]);
        let runtime = CodeSymbol::Runtime(self.of(&Runtime::ALL));
        let callee = self.of(&[Callee::Direct(runtime), Callee::Indirect(src)]);
        match self.rng.u8(..34) {
            0 => Inst::Mov { size, dst, src },
            1 => Inst::MovImm {
                dst,
                value: i64::from(self.imm()) << self.of(&[0, 1, 20]),
            },
            2 => Inst::Zero { dst },
            3 => Inst::Store {
                size,
                dst: mem,
                src: self.reg_imm(),
            },
            4 => Inst::Extend {
                signed,
                from: self.of(&[S8, S16]),
                to: wide,
                dst,
                src,
            },
            5 => Inst::Extend {
                signed,
                from: S32,
                to: S64,
                dst,
                src,
            },
            6 if mem.base != Base::Thread => Inst::Lea {
                size: wide,
                dst,
                src: mem,
            },
            7 => Inst::Alu {
                op: alu,
                size,
                dst,
                src: self.any(),
            },
            8 => Inst::AluMem {
                op: alu,
                size,
                dst: mem,
                src: self.reg_imm(),
            },
            9 => Inst::Test {
                size,
                left: src,
                right: self.reg_imm(),
            },
            10 => Inst::Unary {
                op: self.of(&[UnaryOp::Not, UnaryOp::Neg]),
                size,
                dst: src,
            },
            11 if signed => Inst::DoubleShift {
                op: self.of(&[DoubleShiftOp::Left, DoubleShiftOp::Right]),
                size: wide,
                dst,
                fill: self.reg(),
                count,
            },
            11 => Inst::Shift {
                op: self.of(&[Rol, Ror, Shl, Shr, Sar]),
                size,
                dst: src,
                count,
            },
            12 => Inst::Binary {
                op: self.of(&[Imul, Bsr, RepBsr, Tzcnt, Lzcnt, Popcnt]),
                size: wide,
                dst,
                src,
            },
            13 if signed => Inst::Bmi {
                op: self.of(BmiOp::ALL),
                size: wide,
                dst,
                src,
                other: self.reg(),
            },
            13 => Inst::MulImm {
                size: wide,
                dst,
                src,
                factor: self.imm(),
            },
            14 if signed => Inst::Mulx {
                size: wide,
                high: dst,
                low: self.reg(),
                src,
            },
            14 => Inst::Wide {
                op: self.of(&[WideOp::Mul, WideOp::Imul, WideOp::Div, WideOp::Idiv]),
                size,
                src,
            },
            15 => Inst::SignFill { size },
            16 => Inst::Cmov {
                cc,
                size: wide,
                dst,
                src,
            },
            17 => Inst::Set { cc, dst },
            18 => Inst::ByteSwap { size: wide, dst },
            19 => Inst::BitTest {
                size: wide,
                word: dst,
                bit: count,
            },
            20 => {
                let op = self.of(&[
                    AtomicOp::Exchange,
                    AtomicOp::ExchangeAdd,
                    AtomicOp::CompareExchange,
                ]);
                Inst::Atomic {
                    op,
                    size,
                    mem: Mem::at(self.reg(), self.imm()),
                    reg: dst,
                }
            }
            21 => Inst::Prefetch {
                locality: self.rng.u8(..4),
                mem,
            },
            22 => Inst::Push { src: self.any() },
            23 => Inst::Pop { dst },
            24 => Inst::Plain(self.of(PlainOp::ALL)),
            25 => Inst::X87Mem {
                op: self.of(X87MemOp::ALL),
                mem,
            },
            26 => Inst::Call(callee),
            27 => Inst::JumpTo(callee),
            28 => Inst::Jump(target),
            29 => Inst::Branch { cc, target },
            30 => {
                let model = self.of(&[
                    TlsModel::LocalExec,
                    TlsModel::InitialExec,
                    TlsModel::GeneralDynamic,
                    TlsModel::Descriptor,
                ]);
                Inst::ThreadAddress {
                    model,
                    dst: if model.is_call() { RAX } else { dst },
                    global: THREAD_LOCAL,
                }
            }
            31 => Inst::Mov {
                size: S64,
                dst,
                src: Mem::new(Base::Got(VARIABLE), 0).into(),
            },
            _ => Inst::Zero { dst },
        }
    }
}

pub(super) fn run(program: &str, args: &[&str], directory: &Path) -> String {
    let output = Command::new(format!("x86_64-linux-gnu-{program}"))
        .args(args)
        .current_dir(directory)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{program}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// What binutils make of the instructions, with each place named by the count of instructions before it. Lengths
/// may differ, since the assembler knows shorter forms for `rax`.
fn disassemble(output: NativeOutput) -> Vec<String> {
    let directory = tempfile::tempdir().unwrap();
    let folder = directory.path();
    match output {
        NativeOutput::Object(bytes) => std::fs::write(folder.join("unit.o"), bytes).unwrap(),
        NativeOutput::Assembly(text) => {
            std::fs::write(folder.join("unit.s"), text).unwrap();
            run("as", &["unit.s", "-o", "unit.o"], folder);
        }
    }
    let listing = run("objdump", &["-dr", "--no-show-raw-insn", "unit.o"], folder);
    // Each instruction and each relocation is a line that starts with its address.
    let mut addresses = Vec::new();
    let mut texts = Vec::new();
    for line in listing.lines().map(str::trim) {
        if let Some((address, text)) = line.split_once(":\t").or(line.split_once(": R_")) {
            addresses.push(address);
            texts.push(text);
        }
    }
    texts
        .iter()
        .map(|text| without_addresses(text, &addresses))
        .collect()
}

fn without_addresses(text: &str, addresses: &[&str]) -> String {
    // An object and a listing give a constant different names.
    if let Some((kind, target)) = text.split_once("\t.L") {
        let addend = target.find(['+', '-']).map_or("", |at| &target[at..]);
        return format!("{kind} constant{addend}");
    }
    let Some((instruction, _symbol)) = text.split_once(" <") else {
        return text.into();
    };
    let (start, address) = instruction.rsplit_once(' ').unwrap();
    if start.contains("(%rip)") {
        return start.into();
    }
    let number = addresses.iter().position(|&known| known == address);
    format!("{start} {number:?}")
}

pub(super) fn test_module() -> Module {
    let mut module = Module::new(
        Target::X86_64,
        Linking::PositionIndependentExecutable,
        Names::default(),
    );
    for (name, kind) in [
        ("f", GlobalKind::Function),
        ("odd name", GlobalKind::Data),
        ("t", GlobalKind::ThreadLocal),
    ] {
        let definition = if name == "f" {
            Definition::Code
        } else {
            Definition::Elsewhere(None)
        };
        module.globals.push(Global::new(
            Some(module.names.intern(name)),
            kind,
            Linkage::External,
            definition,
        ));
    }
    module
}

fn random_unit(seed: u64, as_text: bool, options: &NativeOptions) -> NativeOutput {
    let module = test_module();
    let mut space = Workspace::default();
    let func = limpide_ir::Function::new(FUNCTION, limpide_source::Loc::NONE);
    let mut out = Assembler::new(&mut space, &module, &func, options, as_text);
    let labels: Vec<_> = (0..20).map(|_| out.new_label()).collect();
    let mut random = Random {
        rng: fastrand::Rng::with_seed(seed),
        labels: labels.clone(),
        constant: out.constant(&[7; 16]),
    };
    for label in labels {
        out.emit(Inst::Label(label));
        for _ in 0..random.of(&[1, 5, 20, 500]) {
            out.emit(random.inst());
        }
    }
    out.emit(Inst::Plain(PlainOp::Ret));
    crate::finish(&module, &[out.finish()], &Sources::default(), options)
        .unwrap_or_else(|error| panic!("{}", error.message))
}

#[test]
fn code_text_and_listed_bytes_agree() {
    let direct = NativeOptions::default();
    let listed = NativeOptions {
        assembly: true,
        ..NativeOptions::default()
    };
    for seed in 0..4 {
        let encoded = disassemble(random_unit(seed, false, &direct));
        assert!(encoded.len() > 100 && !encoded.iter().any(|line| line.contains("bad")));
        let NativeOutput::Assembly(text) = random_unit(seed, true, &listed) else {
            panic!("text was asked for");
        };
        let in_intel = NativeOutput::Assembly(super::intel::listing(&text));
        for listing in [
            NativeOutput::Assembly(text),
            in_intel,
            random_unit(seed, false, &listed),
        ] {
            let assembled = disassemble(listing);
            assert_eq!(
                encoded.iter().zip(&assembled).find(|pair| pair.0 != pair.1),
                None
            );
            assert_eq!(encoded.len(), assembled.len());
        }
    }
}
