//! Prints an instruction by the syntax in its row of the table. Virtual registers and slots print too, for views.

use super::inst::Inst;
use super::instance::FormInstance;
use super::operand::{Base, Callee, Mem, RegMem, Size};
use super::regs::is_mask;
use super::thread_local;
use crate::code::CodeSymbol;
use crate::reg::{Reg, RegClass};
use crate::relax::Alignment;
use crate::syntax::{LabelName, SymbolName};
use limpide_ir::{Features, GlobalId, Module, VectorWidth, X86_REGISTER_NAMES};
use std::fmt::{Display, Formatter, Result, from_fn};

/// A register as an operand of this size, which only matters to a physical integer register.
pub fn register(reg: Reg, size: Size) -> impl Display {
    from_fn(move |out| match reg {
        _ if reg.is_virtual() => write!(out, "%{reg:?}"),
        _ if is_mask(reg) => write!(out, "%k{}", reg.number() & 7),
        _ if reg.class() == RegClass::Float => write!(out, "%xmm{}", reg.number()),
        _ => write!(
            out,
            "%{}",
            X86_REGISTER_NAMES[size as usize][usize::from(reg.number())]
        ),
    })
}

pub fn vector_register(reg: Reg, width: VectorWidth) -> impl Display {
    from_fn(move |out| match width {
        VectorWidth::V256 if !reg.is_virtual() => write!(out, "%ymm{}", reg.number()),
        VectorWidth::V512 if !reg.is_virtual() => write!(out, "%zmm{}", reg.number()),
        _ => register(reg, Size::S64).fmt(out),
    })
}

pub(super) fn suffix(size: Size) -> char {
    match size {
        Size::S8 => 'b',
        Size::S16 => 'w',
        Size::S32 => 'l',
        Size::S64 => 'q',
    }
}

pub(super) fn memory(mem: Mem, module: &Module, function: GlobalId) -> impl Display {
    memory_with_index(mem, module, function, |index| register(index, Size::S64))
}

pub(super) fn memory_with_index<Name: Display>(
    mem: Mem,
    module: &Module,
    function: GlobalId,
    name_index: impl Fn(Reg) -> Name,
) -> impl Display {
    from_fn(move |out| {
        let disp = mem.disp;
        let name = |symbol| SymbolName(module, symbol, disp.into());
        match mem.base {
            Base::Global(global) => write!(out, "{}(%rip)", name(CodeSymbol::Global(global)))?,
            Base::Absolute(global) => write!(out, "{}", name(CodeSymbol::Global(global)))?,
            Base::Got(global) => write!(out, "{}@GOTPCREL(%rip)", SymbolName::of(module, global))?,
            Base::Label(label) => {
                write!(out, "{}(%rip)", name(CodeSymbol::Label(function, label)))?
            }
            Base::Reg(_) if disp == 0 => {}
            Base::Reg(_) | Base::None => write!(out, "{disp}")?,
            Base::Slot(slot) => write!(out, "slot{slot}{disp:+}")?,
            Base::Thread => write!(out, "%fs:{disp}")?,
        }
        let wide = |reg| register(reg, Size::S64);
        let scale = mem.scale;
        match (mem.base, mem.index) {
            (Base::Reg(base), None) => write!(out, "({})", wide(base)),
            (Base::Reg(base), Some(index)) => {
                write!(out, "({},{},{scale})", wide(base), name_index(index))
            }
            (_, Some(index)) => write!(out, "(,{},{scale})", name_index(index)),
            (_, None) => Ok(()),
        }
    })
}

/// An instruction of a function, which may take several lines. It is neither indented nor ended.
pub struct Printed<'a> {
    pub inst: Inst,
    pub module: &'a Module,
    pub function: GlobalId,
    /// The function's, which decide among the forms of a vector instruction.
    pub features: Features,
}

impl Display for Printed<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self.inst {
            Inst::ThreadAddress { model, dst, global } => {
                thread_local::print(out, model, dst, SymbolName::of(self.module, global))
            }
            Inst::MovSymbol { dst, symbol, field } => {
                super::far::print(out, dst, SymbolName(self.module, symbol, 0), field)
            }
            Inst::Label(label) => write!(out, "{}:", LabelName(self.function, label)),
            Inst::GlobalLabel(global) => write!(out, "{}:", SymbolName::of(self.module, global)),
            Inst::Align { log2, max_skip } => Alignment { log2, max_skip }.fmt(out),
            Inst::Unwind(_) | Inst::Position(_) => Ok(()),
            Inst::LoadGuard => out.write_str("(load the guard into %r11)"),
            Inst::Row(inst) => inst.print(out, self),
            inst => self.fill_in(out, &FormInstance::of(inst)),
        }
    }
}

impl Printed<'_> {
    /// Writes the row's syntax, with the operands in the places of its parts in angle brackets.
    fn fill_in(&self, out: &mut Formatter, instance: &FormInstance) -> Result {
        let mut rest = instance.row.syntax;
        while let Some((text, after_text)) = rest.split_once('<') {
            let (part, after_part) = after_text.split_once('>').expect("a part is closed");
            out.write_str(text)?;
            self.part(out, instance, part)?;
            rest = after_part;
        }
        out.write_str(rest)
    }

    fn part(&self, out: &mut Formatter, instance: &FormInstance, part: &str) -> Result {
        let (field, view) = part.split_at(1);
        let operand = match field {
            "r" => RegMem::Reg(instance.reg),
            "m" => instance.rm,
            "v" => RegMem::Reg(instance.extra),
            "i" => return write!(out, "${}", instance.immediate),
            "s" => return suffix(instance.size).fmt(out),
            "c" => return out.write_str(instance.cc.name()),
            "t" => return self.target(out),
            _ => unreachable!("there is no field {field}"),
        };
        match (operand, view) {
            (RegMem::Mem(mem), _) => memory(mem, self.module, self.function).fmt(out),
            (RegMem::Reg(reg), "") => register(reg, instance.size).fmt(out),
            (RegMem::Reg(reg), "b") => register(reg, Size::S8).fmt(out),
            (RegMem::Reg(reg), "w") => register(reg, Size::S16).fmt(out),
            (RegMem::Reg(reg), "l") => register(reg, Size::S32).fmt(out),
            _ => unreachable!("there is no view {view}"),
        }
    }

    fn target(&self, out: &mut Formatter) -> Result {
        match self.inst {
            Inst::Jump(target) | Inst::Branch { target, .. } => {
                LabelName(self.function, target).fmt(out)
            }
            Inst::Call(Callee::Direct(symbol)) | Inst::JumpTo(Callee::Direct(symbol)) => {
                SymbolName(self.module, symbol, 0).fmt(out)?;
                match symbol {
                    CodeSymbol::Global(global) if self.module.is_near(global) => Ok(()),
                    _ => out.write_str("@PLT"),
                }
            }
            inst => unreachable!("{inst:?} has no target"),
        }
    }
}
