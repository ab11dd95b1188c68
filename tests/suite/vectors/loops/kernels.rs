//! Random functions of one loop, or of one nest of two.

use super::expressions::{Array, Expressions, FLOATS, INTEGERS, Walk};
use super::pick;
use fastrand::Rng;
use std::fmt::Write;

pub struct Kernel {
    pub definition: String,
    /// The statement that tries it.
    pub call: String,
}

pub fn random_kernel(random: &mut Rng, number: usize, is_exact: bool) -> Kernel {
    let is_float = random.u8(0..4) == 0;
    let is_nest = number % 8 == 7;
    let family: &[&str] = if is_float { &FLOATS } else { &INTEGERS };
    let main = pick(random, family);
    let is_mixed = random.u8(0..3) == 0;
    let common_walk = random_walk(random);
    let arrays = ['a', 'b', 'c'].map(|name| Array {
        name,
        ty: if is_mixed { pick(random, family) } else { main },
        walk: match random.u8(0..4) {
            _ if is_nest => Walk::Forwards(1),
            0 => random_walk(random),
            _ => common_walk,
        },
        offsets: None,
    });
    let wide = match random.u8(0..4) {
        _ if is_float || !is_exact => "",
        0 => "(uint64_t)",
        _ => "(uint32_t)",
    };
    let total = if random.bool() {
        main
    } else {
        pick(random, family)
    };
    let index = pick(random, &["int", "int", "unsigned", "long", "size_t"]);
    // A known trip count is put in by the kernel and by the sizes of its arrays.
    let known = pick(
        random,
        &[
            "", "", "", "", "", "n = 8;", "n = 16;", "n = 44;", "n = 128;",
        ],
    );
    let header = pick(
        random,
        &[
            "i = 0; i < n; i++",
            "i = 0; i < n; i++",
            "i = 0; i != n; i++",
            "i = 2; i + 1 <= n; i++",
            "i = n; i-- > 0;",
            "i = 0; i < n; i += 3",
            "i = 0; i < n; i += s + !s",
        ],
    );
    let mut source = Expressions {
        random,
        arrays,
        is_float,
        wide,
        field: None,
    };
    let code = if is_nest {
        nest(&mut source, total)
    } else {
        format!("for ({header}) {{ {} }}", body(&mut source, total))
    };

    let [a, b, c] = source.arrays.each_ref().map(|array| array.ty);
    let mut definition = format!(
        "uint64_t kernel_{number}(void *p, void *q, void *r, int n, int m, int s, int k) {{
    {a} *a = p, last = 0; {b} *b = q, old = 1, older = 2; {c} *c = r; {total} total = k % 3; {index} i = 0;
    int where = -1; {known}
    {code}
    return BITS(last) * 7 + BITS(total) + where * 1000 + i;\n}}\n"
    );
    let mut descriptions = String::new();
    for array in &source.arrays {
        let function = format!("end_{number}{}", array.name);
        writeln!(
            definition,
            "static int {function}(int n, int m, int s) {{ {known} return {}; }}",
            array.end()
        )
        .unwrap();
        let first = array.offsets.map_or(0, |(least, _)| least);
        write!(
            descriptions,
            "{{sizeof({}), {}, {first}, {function}}}, ",
            array.ty,
            u8::from(is_float)
        )
        .unwrap();
    }
    // Half of a double is no harmless float.
    let may_overlap = u8::from(!is_float || (a == b && a == c));
    let call = format!(
        "try({number}, kernel_{number}, (struct array[]){{{descriptions}}}, {may_overlap});"
    );
    Kernel { definition, call }
}

fn random_walk(random: &mut Rng) -> Walk {
    match random.u8(0..16) {
        0..8 => Walk::Forwards(1),
        8..10 => Walk::Backwards(1),
        10..13 => Walk::Forwards(random.i32(2..5)),
        13 => Walk::Forwards(random.i32(5..10)),
        14 => Walk::Backwards(random.i32(2..5)),
        _ => Walk::Strided,
    }
}

fn body(source: &mut Expressions, total: &str) -> String {
    match source.random.u8(0..10) {
        0..4 => stores(source),
        4..6 => branches(source),
        6..9 => accumulation(source, total),
        _ => format!("{} {}", accumulation(source, total), stores(source)),
    }
}

fn stores(source: &mut Expressions) -> String {
    let mut code = String::new();
    let fields = source.arrays[0].fields();
    match source.random.u8(0..8) {
        0 => format!(
            "{} = {}; {} = {};",
            source.element(0),
            source.any(2),
            source.element(1),
            source.any(1)
        ),
        1 => format!("last = {} = {};", source.element(0), source.any(2)),
        2 => {
            let new = source.element(1);
            let older = source.pick(&["older", "0"]);
            let wide = source.wide;
            format!(
                "__auto_type new = {new}; {} = ({wide}new - old - {older}) / 4; older = old; old = new;",
                source.element(0)
            )
        }
        3 if !source.is_float && source.arrays[2].offsets.is_none() => {
            // The first elements of `c` serve as a table.
            source.arrays[2].walk = Walk::Strided;
            source.arrays[2].offsets = Some((0, 7));
            let wide = source.wide;
            let index = source.element(1);
            format!(
                "{} = ({wide}c[{index} & 7] * 5 >> 2) * 3 ^ {index};",
                source.element(0)
            )
        }
        kind => {
            // Every field is stored, and perhaps each is computed like the others.
            let is_alike = kind == 4 && source.arrays.iter().all(|array| array.fields() == fields);
            let seed = source.random.u64(..);
            for field in 0..fields {
                if is_alike {
                    source.random.seed(seed);
                    source.field = Some(field);
                }
                write!(
                    code,
                    "{} = {}; ",
                    source.arrays[0].element(field),
                    source.any(1 + u32::from(fields < 3))
                )
                .unwrap();
            }
            source.field = None;
            code
        }
    }
}

fn branches(source: &mut Expressions) -> String {
    let place = source.element(0);
    let test = source.test();
    let value = source.any(2);
    let goes_on = source
        .arrays
        .iter()
        .all(|array| array.walk == Walk::Forwards(1));
    match source.random.u8(0..6) {
        0 => format!(
            "if ({test}) {place} = {value}; else {place} = {};",
            source.any(1)
        ),
        1 => format!(
            "{place} = {}; if ({test}) {place} = {value};",
            source.any(1)
        ),
        2 => format!(
            "if ({test}) {place} = {value}; else if ({}) {} = 1;",
            source.test(),
            source.element(1)
        ),
        3 if goes_on => {
            // Without the test, these would be beyond the end.
            let [a, b] = [0, 1].map(|array| {
                source.arrays[array].element(0);
                source.arrays[array].unchecked(3)
            });
            format!("if (i + 3 < n) {a} = {b} / 2 + ({value} > 1);")
        }
        _ => format!("if ({test}) {place} = {value};"),
    }
}

fn accumulation(source: &mut Expressions, total: &str) -> String {
    let term = format!("{total} term = {};", source.any(1));
    let order = source.pick(&["<", ">", "<=", ">="]);
    let sum = if source.is_float {
        "total"
    } else {
        "(uint64_t)total"
    };
    let [b, c] = [1, 2].map(|array| source.element(array));
    match source.random.u8(0..if source.is_float { 6 } else { 12 }) {
        0 => format!("{term} total = {sum} {} term;", source.pick(&["+", "-"])),
        1 => format!("{term} if (term {order} total) total = term;"),
        2 | 3 => format!("{term} if (term {order} total) total = term, where = i;"),
        4 => format!(
            "if ({}) where = {};",
            source.test(),
            source.pick(&["i", "7", "i * s"])
        ),
        5 => format!("{term} if ({}) total = {sum} + term;", source.test()),
        6 => format!("total = (uint32_t)total + (uint32_t){b} * {c};"),
        7 => format!("where += abs((uint8_t){b} - (uint8_t){c});"),
        8 => format!(
            "where {}= ({}){b} * ({}){c};",
            source.pick(&["+", "-"]),
            source.pick(&INTEGERS[..2]),
            source.pick(&INTEGERS[..2])
        ),
        9 => format!("{term} total {}= term;", source.pick(&["^", "|", "&"])),
        10 => format!(
            "where += {};",
            source.pick(&[&format!("{b} == {c}"), &format!("(int16_t){b}")])
        ),
        _ => format!("{term} total = {sum} * (term | 1);"),
    }
}

fn nest(source: &mut Expressions, total: &str) -> String {
    let wide = source.wide;
    source.arrays[1].walk = if source.random.u8(0..4) == 0 {
        Walk::Window
    } else {
        Walk::Matrix
    };
    source.arrays[2].walk = Walk::Column;
    let kind = source.random.u8(0..6);
    if kind < 2 {
        source.arrays[0].walk = Walk::Matrix;
    }
    let [a, b, c] = [0, 1, 2].map(|array| source.arrays[array].element(0));
    let term = if source.is_float {
        format!("({b} - {c}) * 0.01f")
    } else {
        format!("(uint64_t){b} * {c}")
    };
    let rows = "for (int row = 0; row < m; row++)";
    let code = match kind {
        0 => format!("{rows} {a} = {};", source.any(1)),
        1 => format!(
            "for (int row = 0; row < m - 1; row++) {} = {a} + {term};",
            a.replace("row", "(row + 1)")
        ),
        2 => format!("{total} sum = 0; {rows} sum += {term}; last = {a} = ({wide}sum + k) / 64;"),
        3 => format!("{a} = 1; {rows} {a} += {term};"),
        4 => format!(
            "{total} sum = {a}; {rows} sum += {term}; {a} = sum / 2; total = sum > total ? sum : total;"
        ),
        _ => format!("{rows} total += {term};"),
    };
    format!("for (i = 0; i < n; i++) {{ {code} }}")
}
