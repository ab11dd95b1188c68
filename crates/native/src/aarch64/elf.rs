//! What an object file must know of AArch64, and the instructions that the linker completes.

use crate::object::Machine;
use crate::reg::{Reg, RegClass};
use gimli::Register;
use gimli::write::CallFrameInstruction;
use limpide_ir::Type;
use object::elf;

pub static MACHINE: Machine = Machine {
    elf_machine: elf::EM_AARCH64,
    absolute64: elf::R_AARCH64_ABS64,
    absolute32: elf::R_AARCH64_ABS32,
    relative32: elf::R_AARCH64_PREL32,
    thread_offset64: None,
    relocation_name,
    resolve,
    code_padding: 0,
    nop: &0xd503_201f_u32.to_le_bytes(),
    property: elf::GNU_PROPERTY_AARCH64_FEATURE_1_AND,
    property_bits: super::protect::property_bits,
    helper: |_, _| None,
    has_mapping_symbols: true,
    comment: "//",
    dwarf_register,
    return_address: 30,
    entry_rules: &[CallFrameInstruction::Cfa(Register(31), 0)],
};

/// An ELF relocation type, and its name.
type Relocation = (u32, &'static str);

macro_rules! relocation {
    ($name:ident) => {
        (elf::$name, stringify!($name))
    };
}

macro_rules! links {
    ($($name:ident = $bits:literal, $relocation:ident, $syntax:literal;)*) => {
        /// An instruction with a field that depends on the address of a symbol.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Link { $($name),* }

        impl Link {
            pub const ALL: &[Link] = &[$(Link::$name),*];

            /// Its bits, its relocation, and its syntax as in [`super::forms`], with `@` for the symbol.
            pub fn row(self) -> (u32, Relocation, &'static str) {
                match self { $(Link::$name => ($bits, relocation!($relocation), $syntax)),* }
            }
        }
    };
}

links! {
    Call = 0x9400_0000, R_AARCH64_CALL26, "bl @";
    Jump = 0x1400_0000, R_AARCH64_JUMP26, "b @";
    Page = 0x9000_0000, R_AARCH64_ADR_PREL_PG_HI21, "adrp <Xd>, @";
    AddLow = 0x9100_0000, R_AARCH64_ADD_ABS_LO12_NC, "add <Xd>, <Xn>, :lo12:@";
    GotPage = 0x9000_0000, R_AARCH64_ADR_GOT_PAGE, "adrp <Xd>, :got:@";
    GotLoad = 0xf940_0000, R_AARCH64_LD64_GOT_LO12_NC, "ldr <Xd>, [<Xn>, :got_lo12:@]";
    ThreadHigh = 0x9140_0000, R_AARCH64_TLSLE_ADD_TPREL_HI12, "add <Xd>, <Xn>, :tprel_hi12:@, lsl #12";
    ThreadLow = 0x9100_0000, R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, "add <Xd>, <Xn>, :tprel_lo12_nc:@";
    ThreadPage = 0x9000_0000, R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, "adrp <Xd>, :gottprel:@";
    ThreadLoad = 0xf940_0000, R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, "ldr <Xd>, [<Xn>, :gottprel_lo12:@]";
    DescriptorPage = 0x9000_0000, R_AARCH64_TLSDESC_ADR_PAGE21, "adrp <Xd>, :tlsdesc:@";
    DescriptorLoad = 0xf940_0000, R_AARCH64_TLSDESC_LD64_LO12, "ldr <Xd>, [<Xn>, :tlsdesc_lo12:@]";
    DescriptorAdd = 0x9100_0000, R_AARCH64_TLSDESC_ADD_LO12, "add <Xd>, <Xn>, :tlsdesc_lo12:@";
    DescriptorCall = 0xd63f_0000, R_AARCH64_TLSDESC_CALL, ".tlsdesccall @\n\tblr <Xn>";
}

const LOW_OFFSETS: [Relocation; 5] = [
    relocation!(R_AARCH64_LDST8_ABS_LO12_NC),
    relocation!(R_AARCH64_LDST16_ABS_LO12_NC),
    relocation!(R_AARCH64_LDST32_ABS_LO12_NC),
    relocation!(R_AARCH64_LDST64_ABS_LO12_NC),
    relocation!(R_AARCH64_LDST128_ABS_LO12_NC),
];

/// The relocation by which an access of this type reaches a symbol from the start of its page.
pub fn low_offset(ty: Type) -> u32 {
    LOW_OFFSETS[ty.bytes().ilog2() as usize].0
}

fn relocation_name(kind: u32) -> &'static str {
    let mut all = Link::ALL.iter().map(|link| link.row().1).chain(LOW_OFFSETS);
    all.find(|known| known.0 == kind)
        .expect("the encoder makes no other relocation")
        .1
}

fn resolve(kind: u32, code: &mut [u8], distance: i64) -> bool {
    let is_branch = matches!(kind, elf::R_AARCH64_CALL26 | elf::R_AARCH64_JUMP26);
    let Some(word) = code
        .first_chunk_mut()
        .filter(|_| is_branch && distance.unsigned_abs() < 1 << 27)
    else {
        return false;
    };
    *word = (u32::from_le_bytes(*word) | (distance >> 2) as u32 & 0x03ff_ffff).to_le_bytes();
    true
}

fn dwarf_register(reg: Reg) -> u16 {
    u16::from(reg.number())
        + if reg.class() == RegClass::Float {
            64
        } else {
            0
        }
}
