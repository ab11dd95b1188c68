//! A textbook's imaginary memory, and the arrays in it. Each address holds a whole value, so an index may count bytes
//! or elements.

use limpide_source::Symbol;

/// A name that has cells of its own: an array, or a variable whose address is taken.
#[derive(Clone, Copy, Debug)]
pub struct TextbookArray {
    pub name: Symbol,
    /// The address of its first cell.
    pub cell: i32,
    pub is_indexed: bool,
    pub holds_reals: bool,
    /// Its address is a constant in each access, and no variable. Only code read as written has such arrays.
    pub is_constant: bool,
    pub output: ArrayOutput,
}

/// When an array is printed at the end of a fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrayOutput {
    Never,
    /// The fragment stores in it, which is worth seeing if the user gave it elements.
    IfGiven,
    Always,
}

impl TextbookArray {
    /// The size of the whole memory.
    pub const MEMORY_CELLS: i32 = 1 << 24;
    /// The size of each array.
    pub const CELLS: i32 = 1 << 18;
    /// The first cells belong to no array, and are for addresses that the program makes up.
    pub const MAX_COUNT: usize = (Self::MEMORY_CELLS / Self::CELLS - 1) as usize;
}
