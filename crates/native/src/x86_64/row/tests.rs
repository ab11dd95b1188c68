//! Every row, in every form, against binutils: `as` must make of our text the very bytes that we encode. Few
//! processors can run all of these instructions, so for many rows this is the only check.

use super::RowInst;
use crate::NativeOptions;
use crate::buffer::Buffer;
use crate::reg::Reg;
use crate::x86_64::encoding_tests::{FUNCTION, run, test_module};
use crate::x86_64::inst::Inst;
use crate::x86_64::operand::{Base, Mem, RegMem};
use crate::x86_64::print::Printed;
use crate::x86_64::regs::{RSP, mask, xmm};
use limpide_ir::x86::{
    Embedded, InMemory, Instruction, Masking, Opcode, OperandClass, OperandField, OperandForm,
    Scheme,
};
use limpide_ir::{Features, Function, Target, VectorWidth};

/// How many sets of operands each form gets.
const SAMPLES: usize = 8;

const LEGACY: &str = "sse4.2 sse4a aes pclmul sha gfni bmi bmi2 lzcnt rdrnd rdseed rdpid clflushopt clwb cldemote \
    clzero wbnoinvd serialize movdiri movdir64b mwaitx waitpkg tsxldtrk xsaveopt xsavec xsaves fsgsbase pku ptwrite";
const VEX: &str = "avx2 fma f16c vaes vpclmulqdq avxvnni";
const EVEX: &str = "avx512vl avx512bw avx512dq avx512cd avx512vbmi avx512vbmi2 avx512vnni avx512ifma avx512bitalg \
    avx512vpopcntdq";

fn features(lists: &[&str]) -> Features {
    let mut features = Features::default();
    for name in lists.iter().flat_map(|list| list.split_whitespace()) {
        assert!(features.apply(name, Target::X86_64), "{name}");
    }
    features
}

/// All the widths and decorations of a row.
fn instructions(opcode: Opcode) -> Vec<Instruction> {
    let mut all = Vec::new();
    for width in VectorWidth::ALL {
        for masking in Masking::ALL {
            for embedded in Embedded::ALL {
                let mut instruction = opcode.at(width).masked(masking);
                instruction.embedded = embedded;
                all.push(instruction);
            }
        }
    }
    all.retain(|instruction| instruction.exists());
    all
}

struct Sampler {
    rng: fastrand::Rng,
    features: Features,
    /// The vector registers of an instruction all differ, as those of a gather must.
    free_vectors: Vec<u8>,
}

impl Sampler {
    fn inst(&mut self, mut instruction: Instruction, sample: usize) -> RowInst {
        // Low registers alone, too, since they have the shortest forms.
        let vectors = match sample % 4 {
            0 => 8,
            2 | 3 if instruction.has_evex(self.features) => 32,
            _ => 16,
        };
        self.free_vectors = (0..vectors).collect();
        self.rng.shuffle(&mut self.free_vectors);
        // A legacy comparison knows eight predicates.
        instruction.immediates = [self.rng.u8(..8), self.rng.u8(..)];

        let is_legacy = instruction.scheme(self.features) == Scheme::Legacy;
        let mut inst = RowInst::without_operands(instruction);
        for &form in instruction.row().operands() {
            match form.field {
                OperandField::Fixed(_) => {}
                OperandField::Extra if is_legacy => {}
                OperandField::Fourth if is_legacy => inst.mask = xmm(0),
                field => inst.set(field, self.operand(instruction, form, sample)),
            }
        }
        if instruction.masking != Masking::None {
            inst.mask = mask(self.rng.u8(1..8));
        }
        inst
    }

    fn operand(&mut self, instruction: Instruction, form: OperandForm, sample: usize) -> RegMem {
        let may_be_memory = form.is_flexible()
            && !instruction.embedded.suppresses_exceptions()
            && !(form.is_written() && instruction.masking == Masking::Zero)
            && (!instruction.row().shifts_by_immediate() || instruction.has_evex(self.features));
        let is_memory = sample >= SAMPLES / 2 || instruction.embedded == Embedded::Broadcast;
        if form.is_always_memory() || (may_be_memory && is_memory) {
            return self.memory(form, sample).into();
        }
        self.register(form.class).into()
    }

    fn register(&mut self, class: OperandClass) -> Reg {
        match class {
            OperandClass::General => Reg::int(self.rng.u8(..16)),
            OperandClass::Vector => xmm(self.free_vectors.pop().unwrap()),
            OperandClass::Mask => mask(self.rng.u8(..8)),
        }
    }

    fn memory(&mut self, form: OperandForm, sample: usize) -> Mem {
        // The first has one byte whatever EVEX's unit is, so it shows a wrong unit.
        let displacement = match sample % 4 {
            0 => 64,
            1 => 0,
            _ => self.rng.i32(-129..=128) << self.rng.u8(..7),
        };
        let base = match self.rng.u8(..12) {
            0 if displacement != 64 => Base::None,
            1 if displacement != 64 => Base::Thread,
            _ => Base::Reg(self.register(OperandClass::General)),
        };
        let mem = Mem::new(base, displacement);
        let index = match form.memory {
            InMemory::Scattered => self.register(OperandClass::Vector),
            _ if self.rng.bool() => return mem,
            _ => self.register(OperandClass::General),
        };
        if index == RSP {
            return mem;
        }
        mem.indexed(index, 1 << self.rng.u8(..4))
    }
}

struct Sample {
    text: String,
    bytes: Vec<u8>,
}

fn all_instructions() -> Vec<Instruction> {
    // These two are only ever the shorter encodings of other rows, and have no text of their own.
    let unspelled = [Opcode::MovssMergeStore, Opcode::MovsdMergeStore];
    let opcodes = Opcode::ALL.iter().filter(|it| !unspelled.contains(it));
    opcodes.flat_map(|&opcode| instructions(opcode)).collect()
}

fn samples(instructions: &[Instruction], features: Features) -> Vec<Sample> {
    let module = test_module();
    let func = Function::new(FUNCTION, limpide_source::Loc::NONE);
    let mut buffer = Buffer::default();
    buffer.begin(&module, &func, &NativeOptions::default(), false);
    let mut sampler = Sampler {
        rng: fastrand::Rng::with_seed(1),
        features,
        free_vectors: Vec::new(),
    };
    let mut samples = Vec::new();
    for &instruction in instructions {
        for sample in 0..SAMPLES {
            let inst = sampler.inst(instruction, sample);
            inst.encode(&mut buffer, features);
            let printed = Printed {
                inst: Inst::Row(inst),
                module: &module,
                function: FUNCTION,
                features,
            };
            // `adc` and `sbb` have a second opcode, with the registers the other way round.
            let hint = if inst.reads_carry() { "{load} " } else { "" };
            samples.push(Sample {
                text: format!("{hint}{printed}"),
                bytes: std::mem::take(&mut buffer.body),
            });
        }
    }
    samples
}

/// Gives the code.
fn assemble(source: &str) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    let folder = directory.path();
    std::fs::write(folder.join("rows.s"), source).unwrap();
    run(
        "as",
        &["--fatal-warnings", "rows.s", "-o", "rows.o"],
        folder,
    );
    let extract = ["-O", "binary", "-j", ".text", "rows.o", "rows"];
    run("objcopy", &extract, folder);
    std::fs::read(folder.join("rows")).unwrap()
}

fn check_against_assembler(features: Features) {
    let mut instructions = all_instructions();
    instructions.retain(|it| it.is_available(features));
    let mut samples = samples(&instructions, features);
    assert!(samples.len() > 1000);
    check_texts(&samples, "");
    for sample in &mut samples {
        let (hint, text) = sample.text.split_at(if sample.text.starts_with("{load}") {
            7
        } else {
            0
        });
        sample.text = format!("{hint}{}", crate::x86_64::intel::instruction(text));
    }
    check_texts(&samples, ".intel_syntax noprefix\n");
}

fn check_texts(samples: &[Sample], preamble: &str) {
    // A byte before each gives its length.
    let mut source = String::from(preamble);
    for (number, Sample { text, .. }) in samples.iter().enumerate() {
        source += &format!(".byte .L{number} - . - 1; {text}; .L{number}:\n");
    }
    let assembled = assemble(&source);
    let mut rest = &assembled[..];
    let mut differences = Vec::new();
    for Sample { text, bytes } in samples {
        let (expected, after) = rest[1..].split_at(rest[0].into());
        if bytes != expected {
            differences.push(format!("{text}: {bytes:02x?}, not {expected:02x?}"));
        }
        rest = after;
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn legacy_forms_agree_with_the_assembler() {
    check_against_assembler(features(&[LEGACY]));
}

#[test]
fn vex_forms_agree_with_the_assembler() {
    check_against_assembler(features(&[LEGACY, VEX]));
}

#[test]
fn evex_forms_agree_with_the_assembler() {
    check_against_assembler(features(&[LEGACY, VEX, EVEX]));
}

#[test]
fn those_features_reach_every_form() {
    let all = features(&[LEGACY, VEX, EVEX]);
    for &opcode in Opcode::ALL {
        let forms = instructions(opcode);
        assert!(!forms.is_empty(), "{opcode}");
        assert!(forms.iter().all(|it| it.is_available(all)), "{opcode}");
    }
}

/// A row that asked for too few features would let a program die of an illegal instruction. So each form is assembled
/// for the poorest processor that we say has it.
#[test]
fn the_features_of_every_form_suffice() {
    let mut lists = Vec::new();
    let old = "sse3 ssse3 sse4.1 xsave";
    for base in [
        "",
        "avx",
        "avx2",
        "avx512f",
        "avx512vl",
        "avx512bw",
        "avx512bw avx512vl",
    ] {
        lists.push(base.to_owned());
        for name in [old, LEGACY, VEX, EVEX]
            .iter()
            .flat_map(|list| list.split_whitespace())
        {
            lists.push(format!("{base} {name}"));
        }
    }
    // No list comes before one that it includes.
    let sets: Vec<Features> = lists.iter().map(|list| features(&[list])).collect();
    lists.sort_by_cached_key(|list| {
        let own = features(&[list]);
        sets.iter().filter(|&&other| own.includes(other)).count()
    });

    let richest = features(&[LEGACY, VEX, EVEX]);
    let mut untried = Vec::new();
    for instruction in all_instructions() {
        let schemes = [Scheme::Legacy, Scheme::Vex, Scheme::Evex];
        untried.extend(
            schemes
                .into_iter()
                .filter(|&it| instruction.has_form(it, richest))
                .map(|it| (instruction, it)),
        );
    }
    let mut source = String::new();
    for list in lists {
        let features = features(&[&list]);
        let reached = untried.extract_if(.., |(instruction, scheme)| {
            instruction.has_form(*scheme, features)
        });
        let reached: Vec<Instruction> = reached.map(|(instruction, _)| instruction).collect();
        source += ".arch generic64; .arch .rdtscp; .arch .fxsr\n";
        for name in list.split_whitespace() {
            source += &format!(".arch .{}\n", assembler_name(name));
        }
        for sample in samples(&reached, features) {
            source += &(sample.text + "\n");
        }
    }
    assert_eq!(untried, []);
    assemble(&source);
}

fn assembler_name(feature: &str) -> &str {
    match feature {
        "pku" => "ospke",
        "avxvnni" => "avx_vnni",
        "avx512vnni" => "avx512_vnni",
        "avx512vbmi2" => "avx512_vbmi2",
        "avx512bitalg" => "avx512_bitalg",
        "avx512vpopcntdq" => "avx512_vpopcntdq",
        _ => feature,
    }
}
