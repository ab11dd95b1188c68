//! DWARF expressions: programs for a small stack machine, which compute a value or say where a variable is.
//!
//! ```text
//!     reg3                                    the variable is in register 3
//!     fbreg -24                               it is in memory, below the frame's address
//!     breg3 0; lit2; mul; stack_value         it is nowhere, and twice register 3
//!     reg0; piece 8; piece 8                  its first half is in register 0, and the second is lost
//! ```

use crate::DebugUnit;
use crate::scopes::FunctionScopes;
use crate::section::{FieldValue, LinkableBytes};
use crate::split::INDEX_BYTES;
use gimli::DwOp;
use limpide_ir::GlobalId;
use limpide_ir::debug::VariableRef;
use limpide_ir::debug::code::{DebugCode, FramePlace, PieceLocation, Storage, Term};

/// The expression needs an operation that the options forbid, or names something that the object lacks.
pub struct Inexpressible;

type Result = std::result::Result<(), Inexpressible>;

/// So many registers, and so many numbers, have an operation each.
const SHORT_FORMS: u16 = 32;

pub struct ExpressionWriter<'a> {
    pub unit: &'a DebugUnit<'a>,
    pub out: &'a mut LinkableBytes,
}

pub fn has_implicit_pointers(debug: &DebugCode) -> bool {
    let is_pointer = |piece: &PieceLocation| matches!(piece.storage, Storage::PointerInto(..));
    debug.pieces.iter().any(is_pointer)
}

impl ExpressionWriter<'_> {
    /// An operation that version 2 has.
    #[inline]
    fn operation(&mut self, operation: DwOp) {
        self.out.byte(operation.0);
    }

    fn later_operation(&mut self, operation: DwOp) -> Result {
        if !self.unit.options.allows_operation(operation) {
            return Err(Inexpressible);
        }
        self.operation(operation);
        Ok(())
    }

    /// The variable is in the register.
    pub fn register(&mut self, register: u16) {
        self.with_register(gimli::DW_OP_reg0, gimli::DW_OP_regx, register);
    }

    fn register_plus(&mut self, register: u16, offset: i64) {
        self.with_register(gimli::DW_OP_breg0, gimli::DW_OP_bregx, register);
        self.out.signed(offset);
    }

    fn with_register(&mut self, first_short: DwOp, long: DwOp, register: u16) {
        if register < SHORT_FORMS {
            self.out.byte(first_short.0 + register as u8);
        } else {
            self.operation(long);
            self.out.unsigned(register.into());
        }
    }

    fn frame_plus(&mut self, offset: i64) {
        self.operation(gimli::DW_OP_fbreg);
        self.out.signed(offset);
    }

    pub fn frame_place(&mut self, place: FramePlace) {
        match place {
            FramePlace::Frame(offset) => self.frame_plus(offset.into()),
            FramePlace::Register(register, offset) => self.register_plus(register, offset.into()),
        }
    }

    fn constant(&mut self, value: i64) {
        if (0..SHORT_FORMS.into()).contains(&value) {
            self.out.byte(gimli::DW_OP_lit0.0 + value as u8);
        } else {
            self.operation(gimli::DW_OP_consts);
            self.out.signed(value);
        }
    }

    pub fn address_of_variable(&mut self, global: GlobalId) -> Result {
        let size = self.unit.address_size;
        let field = (self.unit.address_of)(global).ok_or(Inexpressible)?;
        let options = self.unit.options;
        if let FieldValue::ThreadOffset(_) = field {
            if options.is_split() {
                // gdb 13 knows only GNU's name for the operation.
                self.operation(if options.version >= 5 && options.is_strict {
                    gimli::DW_OP_constx
                } else {
                    gimli::DW_OP_GNU_const_index
                });
                self.out.field(INDEX_BYTES, field);
            } else {
                self.operation(gimli::DW_OP_const8u);
                self.out.field(8, field);
            }
            return self.later_operation(if options.version >= 5 || options.is_strict {
                gimli::DW_OP_form_tls_address
            } else {
                gimli::DW_OP_GNU_push_tls_address
            });
        }
        if options.is_split() {
            self.operation(
                options.standard_or_gnu(gimli::DW_OP_addrx, gimli::DW_OP_GNU_addr_index),
            );
            self.out.field(INDEX_BYTES, field);
        } else {
            self.operation(gimli::DW_OP_addr);
            self.out.field(size, field);
        }
        Ok(())
    }

    fn entry_value(&mut self, register: u16) -> Result {
        let options = self.unit.options;
        self.later_operation(
            options.standard_or_gnu(gimli::DW_OP_entry_value, gimli::DW_OP_GNU_entry_value),
        )?;
        // The operand is a short expression, after its length.
        let length_at = self.out.bytes.len();
        self.out.byte(0);
        self.register(register);
        self.out.bytes[length_at] = (self.out.bytes.len() - length_at - 1) as u8;
        Ok(())
    }

    pub fn terms(&mut self, mut terms: &[Term]) -> Result {
        loop {
            terms = match *terms {
                [] => return Ok(()),
                [Term::Constant(addend @ 0..), Term::Plus, ref rest @ ..] => {
                    self.operation(gimli::DW_OP_plus_uconst);
                    self.out.unsigned(addend as u64);
                    rest
                }
                [term, ref rest @ ..] => {
                    self.term(term)?;
                    rest
                }
            };
        }
    }

    fn term(&mut self, term: Term) -> Result {
        match term {
            Term::Constant(value) => self.constant(value),
            Term::Register(register, offset) => self.register_plus(register, offset),
            Term::Frame(offset) => self.frame_plus(offset),
            Term::Address(global) => self.address_of_variable(global)?,
            Term::EntryValue(register) => self.entry_value(register)?,
            Term::Load(size) if size == self.unit.address_size => {
                self.operation(gimli::DW_OP_deref)
            }
            Term::Load(size) => {
                self.operation(gimli::DW_OP_deref_size);
                self.out.byte(size);
            }
            Term::Neg => self.operation(gimli::DW_OP_neg),
            Term::Not => self.operation(gimli::DW_OP_not),
            Term::Plus => self.operation(gimli::DW_OP_plus),
            Term::Minus => self.operation(gimli::DW_OP_minus),
            Term::Mul => self.operation(gimli::DW_OP_mul),
            Term::Div => self.operation(gimli::DW_OP_div),
            Term::And => self.operation(gimli::DW_OP_and),
            Term::Or => self.operation(gimli::DW_OP_or),
            Term::Xor => self.operation(gimli::DW_OP_xor),
            Term::Shl => self.operation(gimli::DW_OP_shl),
            Term::Shr => self.operation(gimli::DW_OP_shr),
            Term::Shra => self.operation(gimli::DW_OP_shra),
            Term::Eq => self.operation(gimli::DW_OP_eq),
            Term::Ne => self.operation(gimli::DW_OP_ne),
            Term::Lt => self.operation(gimli::DW_OP_lt),
            Term::Le => self.operation(gimli::DW_OP_le),
            Term::Gt => self.operation(gimli::DW_OP_gt),
            Term::Ge => self.operation(gimli::DW_OP_ge),
        }
        Ok(())
    }

    fn implicit_pointer(
        &mut self,
        tree: &FunctionScopes,
        target: VariableRef,
        offset: i32,
    ) -> Result {
        let options = self.unit.options;
        let &label = tree.pointees.get(&target).ok_or(Inexpressible)?;
        // Readers disagree on the size of the operand in version 2.
        if options.version == 2 {
            return Err(Inexpressible);
        }
        self.later_operation(options.standard_or_gnu(
            gimli::DW_OP_implicit_pointer,
            gimli::DW_OP_GNU_implicit_pointer,
        ))?;
        self.out.field(4, label.field());
        self.out.signed(offset.into());
        Ok(())
    }

    pub fn storage(&mut self, tree: &FunctionScopes, storage: Storage) -> Result {
        let terms = &tree.code.debug.terms;
        match storage {
            Storage::Register(register) => {
                self.register(register);
                Ok(())
            }
            Storage::Memory(address) => self.terms(&terms[address.range()]),
            Storage::Value(value) => {
                self.terms(&terms[value.range()])?;
                self.later_operation(gimli::DW_OP_stack_value)
            }
            Storage::PointerInto(target, offset) => self.implicit_pointer(tree, target, offset),
        }
    }

    /// A variable of `size` bytes that is in parts. Tells whether any of them is known.
    pub fn pieces(&mut self, tree: &FunctionScopes, pieces: &[PieceLocation], size: u64) -> bool {
        let mut described = 0;
        for piece in pieces {
            let before = self.out.offset();
            self.end_piece(u64::from(piece.offset) - described);
            if self.storage(tree, piece.storage).is_err() {
                self.out.truncate(before);
                continue;
            }
            self.end_piece(piece.size.into());
            described = u64::from(piece.offset) + u64::from(piece.size);
        }
        // gdb would show zeros for the bytes after the last piece.
        self.end_piece(size.saturating_sub(described));
        described > 0
    }

    /// A piece that nothing precedes is optimized out.
    fn end_piece(&mut self, size: u64) {
        if size > 0 {
            self.operation(gimli::DW_OP_piece);
            self.out.unsigned(size);
        }
    }
}
