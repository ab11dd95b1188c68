//! What an object file must know of AArch64, and the instructions that the linker completes.

use crate::object::ObjectTarget;
use crate::reg::{Reg, RegClass};
use gimli::Register;
use gimli::write::CallFrameInstruction;
use limpide_ir::Type;
use object::elf;

pub static MACHINE: ObjectTarget = ObjectTarget {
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
    reaches_far_constants: true,
    comment: "//",
    dwarf_register,
    return_address: 30,
    entry_rules: &[CallFrameInstruction::Cfa(Register(31), 0)],
};

#[derive(Clone, Copy)]
pub struct RelocationType {
    pub kind: u32,
    name: &'static str,
}

macro_rules! relocation {
    ($name:ident) => {
        RelocationType {
            kind: elf::$name,
            name: stringify!($name),
        }
    };
}

pub struct LinkRow {
    pub bits: u32,
    pub relocation: RelocationType,
    /// As in [`super::forms`], with `@` for the symbol.
    pub syntax: &'static str,
}

macro_rules! links {
    ($($name:ident = $bits:literal, $relocation:ident, $syntax:literal;)*) => {
        /// An instruction with a field that depends on the address of a symbol.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Link { $($name),* }

        impl Link {
            pub const ALL: &[Link] = &[$(Link::$name),*];

            pub fn row(self) -> LinkRow {
                match self {
                    $(Link::$name => LinkRow { bits: $bits, relocation: relocation!($relocation), syntax: $syntax }),*
                }
            }
        }
    };
}

links! {
    Call = 0x9400_0000, R_AARCH64_CALL26, "bl @";
    Jump = 0x1400_0000, R_AARCH64_JUMP26, "b @";
    Page = 0x9000_0000, R_AARCH64_ADR_PREL_PG_HI21, "adrp <Xd>, @";
    AddLow = 0x9100_0000, R_AARCH64_ADD_ABS_LO12_NC, "add <Xd>, <Xn>, :lo12:@";
    LoadSingle = 0xbd40_0000, R_AARCH64_LDST32_ABS_LO12_NC, "ldr <Sd>, [<Xn>, :lo12:@]";
    LoadDouble = 0xfd40_0000, R_AARCH64_LDST64_ABS_LO12_NC, "ldr <Dd>, [<Xn>, :lo12:@]";
    LoadVector = 0x3dc0_0000, R_AARCH64_LDST128_ABS_LO12_NC, "ldr <Qd>, [<Xn>, :lo12:@]";
    Near = 0x1000_0000, R_AARCH64_ADR_PREL_LO21, "adr <Xd>, @";
    NearGotLoad = 0x5800_0000, R_AARCH64_GOT_LD_PREL19, "ldr <Xd>, :got:@";
    Bits48 = 0xd2e0_0000, R_AARCH64_MOVW_UABS_G3, "movz <Xd>, :abs_g3:@";
    Bits32 = 0xf2c0_0000, R_AARCH64_MOVW_UABS_G2_NC, "movk <Xd>, :abs_g2_nc:@";
    Bits16 = 0xf2a0_0000, R_AARCH64_MOVW_UABS_G1_NC, "movk <Xd>, :abs_g1_nc:@";
    Bits0 = 0xf280_0000, R_AARCH64_MOVW_UABS_G0_NC, "movk <Xd>, :abs_g0_nc:@";
    GotPage = 0x9000_0000, R_AARCH64_ADR_GOT_PAGE, "adrp <Xd>, :got:@";
    GotLoad = 0xf940_0000, R_AARCH64_LD64_GOT_LO12_NC, "ldr <Xd>, [<Xn>, :got_lo12:@]";
    ThreadHigh = 0x9140_0000, R_AARCH64_TLSLE_ADD_TPREL_HI12, "add <Xd>, <Xn>, :tprel_hi12:@, lsl #12";
    ThreadLow = 0x9100_0000, R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, "add <Xd>, <Xn>, :tprel_lo12_nc:@";
    ThreadPage = 0x9000_0000, R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, "adrp <Xd>, :gottprel:@";
    ThreadLoad = 0xf940_0000, R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, "ldr <Xd>, [<Xn>, :gottprel_lo12:@]";
    DynamicPage = 0x9000_0000, R_AARCH64_TLSGD_ADR_PAGE21, "adrp <Xd>, :tlsgd:@";
    DynamicAdd = 0x9100_0000, R_AARCH64_TLSGD_ADD_LO12_NC, "add <Xd>, <Xn>, :tlsgd_lo12:@";
    DescriptorPage = 0x9000_0000, R_AARCH64_TLSDESC_ADR_PAGE21, "adrp <Xd>, :tlsdesc:@";
    DescriptorLoad = 0xf940_0000, R_AARCH64_TLSDESC_LD64_LO12, "ldr <Xd>, [<Xn>, :tlsdesc_lo12:@]";
    DescriptorAdd = 0x9100_0000, R_AARCH64_TLSDESC_ADD_LO12, "add <Xd>, <Xn>, :tlsdesc_lo12:@";
    DescriptorCall = 0xd63f_0000, R_AARCH64_TLSDESC_CALL, ".tlsdesccall @\n\tblr <Xn>";
}

impl Link {
    /// Whether it only computes a register, from an address or a constant.
    pub fn is_pure(self) -> bool {
        matches!(
            self,
            Link::Page | Link::AddLow | Link::LoadSingle | Link::LoadDouble | Link::LoadVector
        )
    }
}

/// By the logarithm of the size of the access.
const LOW_OFFSETS: [RelocationType; 5] = [
    relocation!(R_AARCH64_LDST8_ABS_LO12_NC),
    relocation!(R_AARCH64_LDST16_ABS_LO12_NC),
    relocation!(R_AARCH64_LDST32_ABS_LO12_NC),
    relocation!(R_AARCH64_LDST64_ABS_LO12_NC),
    relocation!(R_AARCH64_LDST128_ABS_LO12_NC),
];

/// The relocation by which an access of this type reaches a symbol from the start of its page.
pub fn low_offset(ty: Type) -> u32 {
    LOW_OFFSETS[ty.bytes().ilog2() as usize].kind
}

fn relocation_name(kind: u32) -> &'static str {
    let of_links = Link::ALL.iter().map(|link| link.row().relocation);
    let found = of_links.chain(LOW_OFFSETS).find(|known| known.kind == kind);
    found.expect("the encoder makes no other relocation").name
}

fn resolve(kind: u32, code: &mut [u8], distance: i64) -> bool {
    let is_branch = matches!(kind, elf::R_AARCH64_CALL26 | elf::R_AARCH64_JUMP26);
    if !is_branch || distance.unsigned_abs() >= 1 << 27 {
        return false;
    }
    let word = code.first_chunk_mut().expect("a branch is a word");
    let field = (distance >> 2) as u32 & 0x03ff_ffff;
    *word = (u32::from_le_bytes(*word) | field).to_le_bytes();
    true
}

pub fn dwarf_register(reg: Reg) -> u16 {
    let first = match reg.class() {
        RegClass::Int => 0,
        RegClass::Float => 64,
    };
    first + u16::from(reg.number())
}
