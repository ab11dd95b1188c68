//! The encoder against binutils: the system's assembler must make the same word of each printed instruction.

use super::assembler::{Assembler, CodeItem, Workspace};
use super::elf::Link;
use super::encode::encode;
use super::forms::{self, Form, FormShape};
use super::immediate;
use super::inst::{
    AluOp, AluOperand, Base, Cc, Condition, Extend, Inst, Mem, MemOp, MoveOp, Offset, Shift,
};
use super::print::Printed;
use super::regs::{SP, ZR, v, x};
use super::vector_number::VectorNumber;
use crate::code::{CodeSymbol, Label, Runtime};
use crate::options::NativeOptions;
use crate::reg::Reg;
use crate::syntax::LabelName;
use fastrand::Rng;
use limpide_ir::Type::{self, *};
use limpide_ir::arm::{A64Instruction, A64Opcode, Arrangement, OperandView};
use limpide_ir::{Global, GlobalId, Linking, MachineOp, Module, Target};
use std::process::Command;

const LABEL: Label = Label::from_raw_unchecked(0);
const WORDS: [Type; 2] = [I32, I64];

fn assembled(text: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("all.s");
    let object = folder.path().join("all.o");
    std::fs::write(&source, text).unwrap();
    let run = Command::new("aarch64-linux-gnu-as")
        .arg("-march=armv8.6-a+crypto+sha3+sm4")
        .arg(&source)
        .arg("-o")
        .arg(&object)
        .output();
    let run = run.expect("binutils-aarch64-linux-gnu is installed");
    assert!(
        run.status.success(),
        "{}",
        String::from_utf8_lossy(&run.stderr)
    );
    let stripped = Command::new("aarch64-linux-gnu-objcopy")
        .args(["-O", "binary", "-j", ".text"])
        .arg(&object)
        .status();
    assert!(stripped.unwrap().success());
    std::fs::read(object).unwrap()
}

/// The label stands before the first instruction.
fn agree_with_binutils(insts: &[Inst]) {
    let module = Module::new(Target::AArch64, Linking::default(), Default::default());
    let function = GlobalId::new(0);
    let lines: Vec<String> = insts
        .iter()
        .map(|&inst| {
            Printed {
                inst,
                module: &module,
                function,
            }
            .to_string()
        })
        .collect();
    let bytes =
        assembled(format!("{}:\n{}\n", LabelName(function, LABEL), lines.join("\n")).as_bytes());
    let (words, _) = bytes.as_chunks();
    assert_eq!(words.len(), insts.len());
    for (index, (inst, &word)) in insts.iter().zip(words).enumerate() {
        let ours = encode(inst, -4 * index as i64);
        let theirs = u32::from_le_bytes(word);
        assert!(
            ours == theirs,
            "`{}` is {theirs:08x}, not {ours:08x}",
            lines[index]
        );
    }
}

/// Four different registers, below 31.
fn registers(random: &mut Rng) -> [Reg; 4] {
    let first = random.u8(0..31);
    [0, 7, 16, 25].map(|step| x((first + step) % 31))
}

fn types_of(form: Form) -> &'static [Type] {
    match form.row().shape {
        FormShape::Fixed => &[I8],
        FormShape::Int | FormShape::IntTwice => &WORDS,
        FormShape::Float => &[F32, F64],
        _ => &[I8, I16, I32, I64],
    }
}

fn number_for(form: Form, ty: Type, random: &mut Rng) -> u8 {
    let row = form.row();
    let bits = ty.bits() as u8;
    let lanes = 128 / bits;
    match row.shape {
        _ if row.syntax.contains("<c>") || row.syntax.contains("<k>") => random.u8(0..14),
        FormShape::TwoElements => random.u8(..lanes) << 4 | random.u8(..lanes),
        _ if row.syntax.contains("<E") || row.syntax.contains("<l>") => random.u8(..lanes),
        _ if row.syntax.contains("<f>") => random.u8(..),
        _ if !row.syntax.contains("<i>") => 0,
        FormShape::Fixed => random.u8(0..16),
        _ => random.u8(0..bits),
    }
}

/// The registers of the fields that a row's syntax shows.
fn shown(syntax: &str, random: &mut Rng) -> [Option<Reg>; 4] {
    let regs = registers(random);
    std::array::from_fn(|index| {
        syntax
            .contains(["d>", "n>", "m>", "a>"][index])
            .then_some(regs[index])
    })
}

#[test]
fn every_row() {
    let mut random = Rng::with_seed(1);
    let mut insts = Vec::new();
    for _ in 0..8 {
        for &form in forms::ALL {
            for &ty in types_of(form) {
                let regs = shown(form.row().syntax, &mut random);
                let number = number_for(form, ty, &mut random);
                insts.push(Inst::Form {
                    form,
                    ty,
                    regs,
                    number,
                });
            }
        }
        for &link in Link::ALL {
            let [dst, src, ..] = shown(link.row().syntax, &mut random);
            insts.push(Inst::Linked {
                link,
                dst,
                src,
                symbol: CodeSymbol::Runtime(Runtime::StackGuard),
                addend: 0,
            });
        }
    }
    agree_with_binutils(&insts);
}

/// Every row of the IR's table, in every arrangement and with every number.
fn machine_operations() -> Vec<A64Instruction> {
    let mut all = Vec::new();
    for &opcode in A64Opcode::ALL {
        for arrangement in Arrangement::all().filter(|&arrangement| opcode.takes(arrangement)) {
            let instruction = opcode.on(arrangement);
            let numbers = instruction.numbers().unwrap_or(0..1);
            all.extend(numbers.map(|number| instruction.with(number)));
        }
    }
    all
}

#[test]
fn every_machine_operation() {
    let mut random = Rng::with_seed(4);
    let mut insts = Vec::new();
    for instruction in machine_operations().repeat(2) {
        let mut regs = Vec::new();
        for &view in instruction.row().operands.views {
            regs.push(match view {
                _ if view.ty(instruction.arrangement).is_int() => x(random.u8(..31)),
                OperandView::Element if instruction.arrangement.lane() == I16 => v(random.u8(..16)),
                _ => v(random.u8(..=32 - view.register_count())),
            });
        }
        let inst = Inst::simd(instruction, &regs);
        insts.push(inst);
        if let (Inst::Simd(access), Some(size)) = (inst, instruction.accessed_bytes()) {
            insts.push(Inst::Simd(access.advancing(regs[1], size.into()).unwrap()));
        }
    }
    agree_with_binutils(&insts);
}

#[test]
fn a_machine_operation_is_found_by_its_name() {
    for instruction in machine_operations() {
        let op = MachineOp::from(instruction.with(0));
        let text = op.to_string();
        let name = text.trim_start_matches("arm.").trim_end_matches(".0");
        assert_eq!(MachineOp::named(Target::AArch64, name), Some(op));
    }
}

#[test]
fn vector_numbers() {
    let mut halves = Vec::new();
    for byte in 0..=u8::MAX {
        let float = immediate::float_value(byte);
        let mut words = vec![(float as f32).to_bits(), u32::from(byte) * 0x0101_0101];
        for shift in [0, 8, 16] {
            let shifted = u32::from(byte) << shift;
            words.extend([shifted << 8, shifted | ((1 << shift) - 1)]);
        }
        words.extend([0, 8].map(|shift| (u32::from(byte) << shift) * 0x0001_0001));
        words.extend_from_within(1..);
        for word in &mut words[10..] {
            *word = !*word;
        }
        halves.extend(
            words
                .into_iter()
                .map(|word| u64::from(word) * 0x1_0000_0001),
        );
        halves.push(float.to_bits());
        halves.push(u64::from_le_bytes(std::array::from_fn(|bit| {
            (byte >> bit & 1) * 0xff
        })));
    }
    let made = |half| Inst::VectorNumber {
        dst: v(21),
        number: VectorNumber::of(half).unwrap(),
    };
    agree_with_binutils(&halves.into_iter().map(made).collect::<Vec<_>>());
    assert_eq!(VectorNumber::of(0x0102_0102_0102_0102), None);
}

#[test]
fn integer_operations() {
    use AluOp::*;
    let mut random = Rng::with_seed(2);
    let mut insts = Vec::new();
    for ty in WORDS.repeat(100) {
        let [dst, src, other, _] = registers(&mut random);
        let bits = ty.bits() as u8;
        for op in [Add, Adds, Sub, Subs, And, Orr, Eor, Ands, Bic, Orn, Eon] {
            let shift = [Shift::Lsl, Shift::Lsr, Shift::Asr, Shift::Ror]
                [random.usize(..3 + usize::from(op.is_logical()))];
            let dst = random.choice([dst, ZR]).unwrap();
            let left = random.choice([src, ZR]).unwrap();
            insts.push(Inst::alu(
                op,
                ty,
                dst,
                left,
                AluOperand::Shifted(other, shift, random.u8(..bits)),
            ));
        }
        for op in [Add, Adds, Sub, Subs] {
            let extend = Extend {
                from: random.choice([I8, I16, I32, ty]).unwrap(),
                signed: random.bool(),
            };
            let left = if ty == I64 && random.bool() { SP } else { src };
            insts.push(Inst::alu(
                op,
                ty,
                dst,
                left,
                AluOperand::Extended(other, extend, random.u8(..5)),
            ));
            insts.push(Inst::alu(
                op,
                ty,
                dst,
                left,
                AluOperand::Imm(random.u64(1..4096) << (12 * random.u8(..2))),
            ));
        }
        for op in [MoveOp::Movn, MoveOp::Movz, MoveOp::Movk] {
            insts.push(Inst::MoveWide {
                op,
                ty,
                dst,
                value: random.u16(..),
                shift: 16 * random.u8(..bits / 16),
            });
        }
        for width in [8, 16, 32, random.u8(1..=bits)] {
            let place = random
                .choice([0, bits - width, random.clone().u8(..=bits - width)])
                .unwrap();
            let (from, to) = if random.bool() {
                (place, 0)
            } else {
                (0, place)
            };
            insts.push(Inst::BitField {
                signed: random.bool(),
                ty,
                dst,
                src,
                from,
                to,
                width,
            });
        }
    }
    agree_with_binutils(&insts);
}

#[test]
fn every_mask_and_no_other() {
    let mut masks = Vec::new();
    for size in [2, 4, 8, 16, 32, 64] {
        for ones in 1..size {
            let repeated = (0..64)
                .step_by(size)
                .fold(0u64, |mask, at| mask | ((1 << ones) - 1) << at);
            masks.extend((0..size as u32).map(|rotation| repeated.rotate_left(rotation)));
        }
    }
    masks.sort_unstable();
    let mut insts = Vec::new();
    for (&mask, op) in masks.iter().zip(
        [AluOp::And, AluOp::Orr, AluOp::Eor, AluOp::Ands]
            .into_iter()
            .cycle(),
    ) {
        insts.push(Inst::alu(op, I64, x(1), x(2), AluOperand::Imm(mask)));
        insts.extend(
            (mask.rotate_left(32) == mask)
                .then(|| Inst::alu(op, I32, x(1), x(2), AluOperand::Imm(mask >> 32))),
        );
        for near in (0..64).map(|bit| mask ^ 1 << bit) {
            assert_eq!(
                immediate::logical(near, I64).is_some(),
                masks.binary_search(&near).is_ok(),
                "{near:#x}"
            );
        }
    }
    agree_with_binutils(&insts);
}

#[test]
fn accesses() {
    let mut random = Rng::with_seed(3);
    let mut insts = Vec::new();
    for ty in [&Type::SCALARS[..], &[Type::V128]].concat().repeat(40) {
        let [first, second, base, index] = registers(&mut random);
        let size = ty.bytes() as i16;
        let regs = [first, second].map(|reg| if ty.is_int() { reg } else { v(reg.number()) });
        let base = Base::Reg(random.choice([base, SP]).unwrap());
        let signed = WORDS
            .into_iter()
            .filter(|&to| ty < to)
            .map(MemOp::LoadSigned);
        for op in [MemOp::Store, MemOp::Load].into_iter().chain(signed) {
            let near = random.i16(-256..256);
            let paired = size * random.i16(-64..64);
            let extend = random
                .choice([
                    Extend::NONE,
                    Extend {
                        from: I32,
                        signed: random.clone().bool(),
                    },
                ])
                .unwrap();
            let indexed = Offset::Index {
                reg: index,
                extend,
                scaled: size > 1 && random.bool(),
            };
            let far = Offset::Imm(i64::from(size) * random.i64(0..4096));
            for offset in [
                Offset::Imm(near.into()),
                far,
                Offset::Before(near),
                Offset::After(near),
                indexed,
            ] {
                insts.push(Inst::Memory {
                    op,
                    ty,
                    reg: regs[0],
                    mem: Mem { base, offset },
                    volatile: false,
                });
            }
            if size >= 4 && !matches!(op, MemOp::LoadSigned(_)) {
                let offsets = [
                    Offset::Imm(paired.into()),
                    Offset::Before(paired),
                    Offset::After(paired),
                ];
                insts.extend(offsets.map(|offset| Inst::Pair {
                    op,
                    ty,
                    regs,
                    mem: Mem { base, offset },
                }));
            }
        }
    }
    agree_with_binutils(&insts);
}

#[test]
fn labels() {
    let mut conditions = Cc::ALL.map(Condition::Flags).to_vec();
    for is_zero in [false, true] {
        conditions.extend(WORDS.map(|ty| Condition::Zero {
            ty,
            reg: x(19),
            is_zero,
        }));
        conditions.extend((0..64).map(|bit| Condition::Bit {
            reg: x(bit % 31),
            bit,
            is_zero,
        }));
    }
    let mut insts: Vec<_> = conditions
        .into_iter()
        .map(|condition| Inst::Branch {
            condition,
            target: LABEL,
        })
        .collect();
    insts.push(Inst::Jump(LABEL));
    agree_with_binutils(&insts);
}

#[test]
fn small_floats() {
    for code in 0..=u8::MAX {
        let value = immediate::float_value(code);
        assert_eq!(immediate::float(value.to_bits(), F64), Some(code));
        assert_eq!(
            immediate::float((value as f32).to_bits().into(), F32),
            Some(code)
        );
        assert_eq!(immediate::float(value.to_bits() + 1, F64), None);
    }
}

/// The system's assembler refuses a branch that does not reach.
#[test]
fn far_branches() {
    let mut module = Module::new(Target::AArch64, Linking::default(), Default::default());
    let function = limpide_ir::Function::new(
        module.globals.push(Global::string(b"")),
        limpide_source::Loc::NONE,
    );
    for words in [8100, 8200, 270_000] {
        let [code, text] = [false, true].map(|as_text| {
            let mut space = Workspace::default();
            let mut out = Assembler::new(
                &mut space,
                &module,
                &function,
                &NativeOptions::default(),
                as_text,
            );
            let start = out.buffer.new_label();
            let end = out.buffer.new_label();
            let branches = |out: &mut Assembler, target| {
                let conditions = [
                    Condition::Flags(Cc::Hi),
                    Condition::Bit {
                        reg: x(3),
                        bit: 40,
                        is_zero: true,
                    },
                ];
                for condition in conditions {
                    out.emit(Inst::Branch { condition, target });
                }
            };
            out.push(CodeItem::Label(start));
            branches(&mut out, end);
            out.push(CodeItem::Align {
                log2: 5,
                max_skip: 24,
            });
            for _ in 0..words {
                out.emit(Inst::plain(Form::Nop, &[]));
            }
            branches(&mut out, start);
            out.push(CodeItem::Label(end));
            out.finish().unwrap().body
        });
        assert!(code == assembled(&text), "with {words} words between");
    }
}
