//! Giving elements to a fragment's arrays, and printing them.

use super::inputs::{GivenInput, GivenValue, constant, error};
use super::memory::CELL_BYTES;
use super::{call, support};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Access, Arg, ArrayOutput, BinaryOp, Builder, Fragment, Function, GlobalId, Inst, Module,
    Operand, TextbookArray, Type, Var,
};
use limpide_source::{Diagnostic, Symbol};

/// The fragment's arrays, with what the user has given them.
pub(super) struct Arrays {
    /// The real place of the imaginary memory.
    memory: GlobalId,
    all: Vec<FilledArray>,
}

struct FilledArray {
    array: TextbookArray,
    /// How a list of elements was laid out, and so how it is printed.
    list: Option<ListShape>,
    /// Each cell that is given a value, with that value.
    cells: Vec<(i32, Operand)>,
}

#[derive(Clone, Copy)]
struct ListShape {
    length: i32,
    width: i32,
}

impl FilledArray {
    fn element_type(&self) -> Type {
        if self.array.holds_reals {
            Type::F64
        } else {
            Type::I32
        }
    }

    fn set(&mut self, name: &str, index: i64, value: f64) -> Result<(), String> {
        let last = TextbookArray::CELLS - 1;
        if !(0..=last.into()).contains(&index) {
            return Err(format!("the indices of '{name}' go from 0 to {last}"));
        }
        let value = constant(self.element_type(), value)
            .ok_or_else(|| format!("'{name}' holds integers, and is given {value}"))?;
        self.cells.push((self.array.cell + index as i32, value));
        Ok(())
    }
}

impl Arrays {
    /// An input that is given elements, but is never indexed, is a pointer to them: it gets cells and a default.
    pub fn new(
        module: &mut Module,
        memory: GlobalId,
        func: &Function,
        fragment: &mut Fragment,
        given: &[GivenInput],
    ) -> Result<Arrays, Diagnostic> {
        let empty = |&array| FilledArray {
            array,
            list: None,
            cells: Vec::new(),
        };
        let all = module.textbook_arrays.iter().map(empty).collect();
        let mut arrays = Arrays { memory, all };
        for input in given {
            let name = module.names.intern(&input.name);
            arrays
                .give(func, fragment, name, input)
                .map_err(|message| error(func.at, message))?;
        }
        Ok(arrays)
    }

    fn give(
        &mut self,
        func: &Function,
        fragment: &mut Fragment,
        symbol: Symbol,
        GivenInput { name, value }: &GivenInput,
    ) -> Result<(), String> {
        match value {
            GivenValue::Number(_) => Ok(()),
            GivenValue::Element { index, value } => {
                self.find_or_add(fragment, symbol, name)?
                    .set(name, (*index).into(), *value)
            }
            GivenValue::List { width, elements } => {
                let scale = index_scale(func, symbol);
                if width.is_none() && scale >= 4 {
                    return Err(format!(
                        "each index of '{name}' is a multiple of {scale}, so its elements need a width: \
                         write --set {name}:{scale}=[...] if indices count bytes, or else {name}:1=[...]"
                    ));
                }
                let width = width.unwrap_or(1);
                let array = self.find_or_add(fragment, symbol, name)?;
                for (index, &element) in (0..).zip(elements) {
                    array.set(name, index * i64::from(width), element)?;
                }
                let length = elements.len() as i32;
                array.list = Some(ListShape { length, width });
                Ok(())
            }
        }
    }

    fn find_or_add(
        &mut self,
        fragment: &mut Fragment,
        symbol: Symbol,
        name: &str,
    ) -> Result<&mut FilledArray, String> {
        if let Some(index) = self.all.iter().position(|it| it.array.name == symbol) {
            return Ok(&mut self.all[index]);
        }
        let is_pointer = |input: &&mut limpide_ir::Input| input.name == symbol;
        let Some(input) = fragment.inputs.iter_mut().find(is_pointer) else {
            return Err(format!(
                "--set gives elements to '{name}', which is no array"
            ));
        };
        if self.all.len() == TextbookArray::MAX_COUNT {
            return Err(format!(
                "at most {} names can have an address",
                self.all.len()
            ));
        }
        // From the top down, away from the arrays that the text itself has placed.
        let free = TextbookArray::MEMORY_CELLS - (self.all.len() as i32 + 1) * TextbookArray::CELLS;
        let placed = TextbookArray::CELLS..=TextbookArray::MEMORY_CELLS - TextbookArray::CELLS;
        let cell = input.default.filter(|cell| placed.contains(cell));
        let array = TextbookArray {
            name: symbol,
            cell: *input.default.insert(cell.unwrap_or(free)),
            is_indexed: true,
            holds_reals: false,
            is_constant: false,
            output: ArrayOutput::IfGiven,
        };
        Ok(self.all.push_mut(FilledArray {
            array,
            list: None,
            cells: Vec::new(),
        }))
    }

    fn address(&self, cell: i32) -> Operand {
        Operand::Global(self.memory, cell * CELL_BYTES as i32)
    }

    pub fn fill(&self, main: &mut Builder) {
        for array in &self.all {
            for &(cell, value) in &array.cells {
                let access = Access::plain(array.element_type());
                main.store(self.address(cell).into(), value, access);
            }
        }
    }

    /// Prints `a = [1, 2, 3]` for each array that is an output.
    pub fn print_outputs(&self, module: &mut Module, main: &mut Builder) {
        for filled in &self.all {
            let is_output = match filled.array.output {
                ArrayOutput::Never => false,
                ArrayOutput::IfGiven => !filled.cells.is_empty(),
                ArrayOutput::Always => true,
            };
            if is_output {
                main.push(super::fragment::print_label(module, filled.array.name));
                main.push(self.print(module, filled, Operand::Int(b'\n'.into())));
            }
        }
    }

    /// Makes `print a` print the elements of an array, and not its address.
    pub fn redirect_prints(&self, module: &mut Module, func: &mut Function) {
        let mut is_assigned: IndexVec<Var, bool> = index_vec![false; func.vars.len()];
        for id in func.all_insts() {
            func[id].for_each_result(|&var| is_assigned[var] = true);
        }
        for id in func.all_insts().collect::<Vec<_>>() {
            if let Inst::Call(call) = &func[id]
                && let Some(callee) = call.direct_callee()
                && module.name_of(callee) == "mini.print_int"
                && let [value, end] = call.args[..]
                && let Operand::Var(var) = value.value
                && !is_assigned[var]
                && let Some(array) = self
                    .all
                    .iter()
                    .find(|it| Some(it.array.name) == func.vars[var].name && it.array.is_indexed)
            {
                func[id] = self.print(module, array, end.value);
            }
        }
    }

    /// A list comes out as it went in. Of any other array, the cells that are not zero do.
    fn print(&self, module: &mut Module, filled: &FilledArray, end: Operand) -> Inst {
        let number = |value: i32| Arg::scalar(Type::I32, Operand::Int(value.into()));
        let first = Arg::scalar(module.target.pointer(), self.address(filled.array.cell));
        let is_real = number(filled.array.holds_reals.into());
        let end = Arg::scalar(Type::I32, end);
        match filled.list {
            Some(ListShape { length, width }) => {
                let args = [first, number(length), number(width), is_real, end];
                call(support(module, "print_list"), &args, &[])
            }
            None => {
                let args = [first, number(TextbookArray::CELLS), is_real, end];
                call(support(module, "print_cells"), &args, &[])
            }
        }
    }
}

/// The greatest power of two, up to 8, that divides every index which is added to an array's address.
fn index_scale(func: &Function, array: Symbol) -> i32 {
    const MOST_ZEROS: u32 = 3;
    // How many low bits of each variable are always zero. It starts from the most, and only falls.
    let mut zeros: IndexVec<Var, u32> = index_vec![MOST_ZEROS; func.vars.len()];
    for param in &func.params {
        zeros[param.var] = 0;
    }
    let of = |zeros: &IndexVec<Var, u32>, operand: Operand| match operand {
        Operand::Var(var) => zeros[var],
        Operand::Int(value) => value.trailing_zeros(),
        _ => 0,
    };
    // A chain of assignments that runs against the text may need a round for each link, which real code never has.
    for _ in 0..8 {
        for id in func.all_insts() {
            let found = match func[id] {
                Inst::Copy { value, .. } => of(&zeros, value),
                Inst::Binary {
                    op, left, right, ..
                } => match (op, right) {
                    (BinaryOp::Add | BinaryOp::Sub, _) => of(&zeros, left).min(of(&zeros, right)),
                    (BinaryOp::Mul, _) => of(&zeros, left) + of(&zeros, right),
                    (BinaryOp::Shl, Operand::Int(count)) => of(&zeros, left) + count as u32 % 32,
                    _ => 0,
                },
                _ => 0,
            };
            func[id].for_each_result(|&var| zeros[var] = zeros[var].min(found));
        }
    }
    let is_array = |operand: Operand| {
        operand
            .as_var()
            .is_some_and(|var| func.vars[var].name == Some(array))
    };
    let index_zeros = func.all_insts().filter_map(|id| match func[id] {
        Inst::Binary {
            op: BinaryOp::Add,
            left,
            right: Operand::Var(index),
            ..
        } if is_array(left) => Some(zeros[index]),
        _ => None,
    });
    1 << index_zeros.min().unwrap_or(0)
}
