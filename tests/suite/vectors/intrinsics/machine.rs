//! The machines that run the cases: this one, and for AVX-512 and GFNI the emulator Bochs.

use crate::support;
use limpide_ir::{Features, Settings, Target};
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    Host,
    Bochs,
}

/// Bochs loads at most 128 KiB from one image.
const BOCHS_SETTINGS: &str = "\
megs: 64
cpu: model=tigerlake, reset_on_triple_fault=0
romimage: file=rom, address=0xffff0000
optramimage1: file=ram0, address=0x100000
optramimage2: file=ram1, address=0x120000
optramimage3: file=ram2, address=0x140000
optramimage4: file=ram3, address=0x160000
display_library: term
port_e9_hack: enabled=1
plugin_ctrl: speaker=0
sound: driver=dummy
log: log
panic: action=fatal
";

impl Machine {
    pub fn march(self) -> &'static str {
        match self {
            Machine::Host => "-march=native",
            Machine::Bochs => "-march=tigerlake",
        }
    }

    pub fn features(self) -> Features {
        let mut settings = Settings::default_for(Target::X86_64);
        assert!(settings.apply_flag(self.march(), Target::X86_64));
        settings.features
    }

    pub fn obstacle(self) -> Option<&'static str> {
        let has_bochs = || support::run(".".as_ref(), "which", &["bochs"], "").status == 0;
        match self {
            _ if Target::HOST != Target::X86_64 => Some("this is no x86-64 machine"),
            Machine::Bochs if !has_bochs() => Some("bochs is not installed"),
            _ => None,
        }
    }

    /// Links `driver.o` and `cases.o`, and returns the lines that the program prints.
    pub fn run(self, folder: &Path) -> Result<Vec<String>, String> {
        let script = match self {
            Machine::Host => "gcc -no-pie driver.o cases.o && ./a.out",
            Machine::Bochs => {
                std::fs::write(folder.join("boot.s"), include_str!("boot.s")).unwrap();
                std::fs::write(folder.join("settings"), BOCHS_SETTINGS).unwrap();
                "as boot.s -o boot.o \
                 && ld -N -e main -Ttext=0x100000 --section-start=.rom=0xf0000 boot.o driver.o cases.o \
                 && objcopy -O binary -j .rom a.out rom && objcopy -O binary -R .rom -R '.note*' a.out ram \
                 && truncate -s '>512K' ram && split -a1 -d -b128K ram ram && test ! -e ram4 \
                 && { printf 'continue\\nquit\\n' | TERM=dumb bochs -q -f settings; true; }"
            }
        };
        let outcome = support::run(folder, "sh", &["-c", script], "");
        outcome.expect_status(0)?;
        Ok(lines_of_cases(&outcome.stdout))
    }
}

/// Leaves out what the emulator says of itself.
pub fn lines_of_cases(output: &str) -> Vec<String> {
    let lines = output.lines().filter_map(|line| line.split_once("=_"));
    lines.map(|(_, rest)| format!("_{rest}")).collect()
}
