//! Random elements of three arrays, and random expressions of them.

use super::pick;
use fastrand::Rng;

pub const INTEGERS: [&str; 8] = [
    "int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t",
];
pub const FLOATS: [&str; 2] = ["float", "double"];

/// How the index follows the counter `i`, which runs below `n`. In a nest, `row` runs below `m`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Walk {
    /// Through records of so many fields.
    Forwards(i32),
    Backwards(i32),
    /// By the stride `s`.
    Strided,
    /// Through rows that are about `n` long, and may overlap.
    Matrix,
    /// By the row alone.
    Column,
    /// By the sum of the two counters.
    Window,
}

pub struct Array {
    pub name: char,
    pub ty: &'static str,
    pub walk: Walk,
    /// The least and greatest constant that has been added to an index.
    pub offsets: Option<(i32, i32)>,
}

impl Array {
    pub fn element(&mut self, offset: i32) -> String {
        let (least, greatest) = self.offsets.unwrap_or((offset, offset));
        self.offsets = Some((least.min(offset), greatest.max(offset)));
        self.unchecked(offset)
    }

    /// An element that the array need not have.
    pub fn unchecked(&self, offset: i32) -> String {
        let index = match self.walk {
            Walk::Forwards(1) => "i".to_owned(),
            Walk::Forwards(fields) => format!("{fields} * i"),
            Walk::Backwards(fields) => format!("{fields} * (n - 1 - i)"),
            Walk::Strided => "i * s".to_owned(),
            Walk::Matrix => "row * (n + s - 1) + i".to_owned(),
            Walk::Column => "row".to_owned(),
            Walk::Window => "row + i".to_owned(),
        };
        format!("{}[{index} + {offset}]", self.name)
    }

    pub fn fields(&self) -> i32 {
        match self.walk {
            Walk::Forwards(fields) | Walk::Backwards(fields) => fields,
            _ => 1,
        }
    }

    /// One more than its greatest index.
    pub fn end(&self) -> String {
        let last = match self.walk {
            Walk::Forwards(fields) | Walk::Backwards(fields) => format!("{fields} * (n - 1)"),
            Walk::Strided => "(n - 1) * s".to_owned(),
            Walk::Matrix => "(m ? m - 1 : 0) * (n + s - 1) + n - 1".to_owned(),
            Walk::Column => "m - 1".to_owned(),
            Walk::Window => "m + n - 1".to_owned(),
        };
        format!(
            "{last} + {}",
            self.offsets.map_or(0, |(_, greatest)| greatest) + 1
        )
    }
}

pub struct Expressions<'a> {
    pub random: &'a mut Rng,
    pub arrays: [Array; 3],
    pub is_float: bool,
    /// The cast that keeps arithmetic from overflowing.
    pub wide: &'static str,
    /// The field that every element is taken from, if they are not to be random.
    pub field: Option<i32>,
}

impl Expressions<'_> {
    pub fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        pick(self.random, choices)
    }

    pub fn element(&mut self, array: usize) -> String {
        let array = &mut self.arrays[array];
        let beyond = i32::from(self.random.u8(0..5) == 0);
        let offset = self.random.i32(0..array.fields() + beyond);
        array.element(self.field.unwrap_or(offset))
    }

    pub fn relation(&mut self) -> &'static str {
        self.pick(&["<", "<=", ">", ">=", "==", "!="])
    }

    pub fn test(&mut self) -> String {
        let test = format!("{} {} {}", self.element(1), self.relation(), self.any(0));
        match self.random.u8(0..6) {
            0 => format!(
                "{test} {} {} > 0",
                self.pick(&["&&", "||"]),
                self.element(2)
            ),
            1 => "k > 30".to_owned(),
            _ => test,
        }
    }

    pub fn any(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.random.u8(0..10) {
                0 => self.element(0),
                1..4 => self.element(1),
                4..7 => self.element(2),
                _ if self.is_float => self
                    .pick(&["0.5f", "(k * 0.01f)", "((int)i * 0.01f)"])
                    .to_owned(),
                _ => self.pick(&["77", "k", "i", "(i * s)"]).to_owned(),
            };
        }
        let lower = self.random.u32(..depth);
        let left = self.any(depth - 1);
        let right = self.any(lower);
        if self.is_float {
            self.of_floats(&left, &right)
        } else if self.random.u8(0..4) == 0 {
            self.idiom(&left, &right)
        } else {
            self.of_integers(&left, &right)
        }
    }

    /// No result is greater than the operands, so that nothing overflows where arrays overlap.
    fn of_floats(&mut self, left: &str, right: &str) -> String {
        let relation = self.relation();
        match self.random.u8(0..10) {
            0..3 => format!("(({left} {} {right}) * 0.25f)", self.pick(&["+", "-"])),
            3 => format!("({left} {relation} {right} ? {left} : {right})"),
            4 => format!("({left} {relation} {right} ? 3 : {right} * 0.5f)"),
            5 => format!("(-{left})"),
            6 => format!("(fabsf({right}) > 1 ? {left} / {right} : 1)"),
            7 => format!("({left} > 0 ? sqrtf({left}) : {right})"),
            8 if self.random.bool() => format!("copysignf({left}, {right})"),
            8 => format!("{}({left} * 0.9f)", self.pick(&["truncf", "rintf"])),
            _ => format!(
                "(float)({})({left} * 0.9f)",
                self.pick(&["int32_t", "int64_t"])
            ),
        }
    }

    fn of_integers(&mut self, left: &str, right: &str) -> String {
        let wide = self.wide;
        let relation = self.relation();
        let varying = format!("({right} & 31)");
        let count = self.pick(&["1", "3", "7", "9", "16", "(k & 15)", &varying]);
        match self.random.u8(0..12) {
            0..4 => format!(
                "({wide}{left} {} {right})",
                self.pick(&["+", "-", "*", "+", "&", "|", "^"])
            ),
            4 => format!("({left} {relation} {right} ? {left} : {right})"),
            5 => format!("({left} {relation} {right} ? 3 : k)"),
            6 => format!("({}{wide}{left})", self.pick(&["-", "~"])),
            7 => format!("({}{left} >> {count})", self.pick(&["", "", "(uint32_t)"])),
            8 => format!("({wide}{left} << {count})"),
            9 => format!("({left} {relation} {right})"),
            10 => format!("(({}){left})", self.pick(&INTEGERS)),
            _ => format!(
                "({left} {} {})",
                self.pick(&["/", "%"]),
                self.pick(&["3", "8", "10", "255", "3329"])
            ),
        }
    }

    fn idiom(&mut self, left: &str, right: &str) -> String {
        let narrow = self.pick(&INTEGERS[..4]);
        let a = format!("({narrow}){left}");
        let b = format!("({narrow}){right}");
        match self.random.u8(0..11) {
            0 => format!("(({a} + {b} + 1) >> 1)"),
            1 => format!(
                "((int32_t)((uint32_t){a} * {b}) >> {})",
                self.pick(&["16", "20"])
            ),
            2 => format!(
                "((int16_t){left} * (int16_t){right} >> {})",
                self.pick(&["15", "16", "18"])
            ),
            3 => format!("abs({a} - {b})"),
            4 => format!("({a} > {b} ? {a} - {b} : {b} - {a})"),
            5..8 => {
                let sum = format!("({a} {} {b})", self.pick(&["+", "-", "* 5 +"]));
                let bounds = [(0, 255), (-128, 127), (0, 65535), (-32768, 32767)];
                let (low, high) = bounds[self.random.usize(..bounds.len())];
                format!("({sum} < {low} ? {low} : {sum} > {high} ? {high} : {sum})")
            }
            8 => format!("({b} ? {a} / {b} : 5)"),
            9 => format!("((uint32_t){left} << 5 | (uint32_t){left} >> 27)"),
            _ => format!(
                "{}({left})",
                self.pick(&["__builtin_bswap32", "__builtin_popcount"])
            ),
        }
    }
}
