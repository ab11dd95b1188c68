//! Random Mini programs behave the same interpreted and on each target, at any level, under any list of passes, and
//! after a trip through the text form. A failure prints the program.

use crate::programs::machine;
use crate::support::{self, LIMPIDE};
use fastrand::Rng;
use libtest_mimic::Trial;
use limpide_ir::{Linking, Target, text};
use limpide_opt::PASSES;
use limpide_source::{Sources, Text};

/// `LIMPIDE_TEST_SEEDS` asks for another number.
const SEEDS: u64 = 12;

pub fn trials() -> Vec<Trial> {
    let seeds = std::env::var("LIMPIDE_TEST_SEEDS")
        .map_or(SEEDS, |count| count.parse().expect("a number of seeds"));
    (0..seeds)
        .map(|seed| Trial::test(format!("random-mini::{seed}"), move || Ok(compare(seed)?)))
        .collect()
}

fn compare(seed: u64) -> Result<(), String> {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        ..Generator::default()
    };
    let program = generator.program();
    let mut passes = || {
        let names: Vec<_> = (0..10)
            .map(|_| PASSES[generator.random.usize(..PASSES.len())].name)
            .collect();
        format!("-fpasses={}", names.join(","))
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("p.mini"), &program).unwrap();
    std::fs::write(folder.path().join("p.tac"), text_form(&program)).unwrap();
    let run = |flags: &[&str]| {
        support::run(
            folder.path(),
            LIMPIDE,
            &[&["run", "-fverify"], flags].concat(),
            "3 -8 1000",
        )
    };

    let reference = run(&["--interpret", "p.mini"]);
    let ends_well = reference.status == 0
        || reference.status == 1 && reference.stderr.contains("run-time error");
    reference.expect(ends_well, format_args!("this program to run\n{program}"))?;
    let interpreted_passes = passes();
    let compiled_passes = passes();
    let mut variants = vec![
        ["--interpret", "-O0", "p.tac"],
        ["--interpret", "-O2", "p.mini"],
        ["--interpret", &interpreted_passes, "p.mini"],
    ];
    for target in ["x86_64", "aarch64", "wasm32"]
        .map(machine)
        .into_iter()
        .filter(|it| it.obstacle().is_none())
    {
        variants
            .extend(["-O0", "-O2", &compiled_passes].map(|level| [target.flag, level, "p.mini"]));
    }
    variants.iter().map(|flags| run(flags)).try_for_each(|it| {
        let same = (it.status, &it.stdout, &it.stderr)
            == (reference.status, &reference.stdout, &reference.stderr);
        it.expect(
            same,
            format_args!("{reference}\nof this program\n{program}"),
        )
    })
}

fn text_form(program: &str) -> String {
    let mut sources = Sources::default();
    let text = Text::new(program.as_bytes().to_vec());
    let start = sources.add("p.mini", text.clone()).unwrap();
    let lowered = limpide_mini::compile(
        &sources,
        &text,
        start,
        Target::HOST,
        Linking::default(),
        &Default::default(),
    );
    text::print_module(
        &lowered
            .unwrap_or_else(|errors| panic!("{errors:?} in\n{program}"))
            .module,
    )
}

/// Loops are counted, and each call takes from `fuel`, so every program ends soon. Some end by failing a check.
#[derive(Default)]
struct Generator {
    random: Rng,
    /// The names in scope: `iN` is an int, `rN` a real, `bN` a bool, `aN` an array and `fN` a function.
    names: Vec<String>,
    count: u32,
    in_loop: bool,
    in_function: bool,
}

impl Generator {
    fn program(&mut self) -> String {
        self.names = ["i0", "r0", "b0", "a0"].map(String::from).into();
        let body = self.statements(14, 3);
        let scalars: Vec<_> = self
            .names
            .iter()
            .filter(|name| name.starts_with(['i', 'r', 'b']))
            .cloned()
            .collect();
        let head = "int fuel = 60, i0 = read(), a0[5]; real r0 = real(read()); bool b0;";
        format!(
            "{head}\n{body}print({}, a0[0], a0[4]);\n",
            scalars.join(", ")
        )
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn name(&mut self, kind: char) -> Option<String> {
        let fitting: Vec<_> = self
            .names
            .iter()
            .filter(|name| name.starts_with(kind))
            .collect();
        self.random.choice(fitting).cloned()
    }

    fn declare(&mut self, kind: char) -> String {
        self.count += 1;
        self.names.push(format!("{kind}{}", self.count));
        format!("{kind}{}", self.count)
    }

    fn int_place(&mut self, depth: u32) -> String {
        match self.random.u32(..400) {
            0 => format!("{}[{}]", self.name('a').unwrap(), self.value('i', depth)),
            1..100 => format!(
                "{}[({} % 5 + 5) % 5]",
                self.name('a').unwrap(),
                self.value('i', depth)
            ),
            _ => self.name('i').unwrap(),
        }
    }

    fn value(&mut self, kind: char, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.random.u32(..5) > 0) else {
            return match kind {
                _ if self.random.u32(..3) > 0 => self.name(kind).unwrap(),
                'i' => self
                    .pick(&["0", "1", "2", "7", "-1", "64", "2147483647", "-2147483648"])
                    .into(),
                'r' => self.pick(&["0.0", "0.5", "3.0", "1e10"]).into(),
                _ => self.pick(&["true", "false"]).into(),
            };
        };
        let (operand, operators): (_, &[_]) = match (kind, self.random.u32(..10)) {
            ('i', 0) => return self.int_place(depth),
            ('i', 1) => return format!("int({})", self.value('r', depth)),
            ('i', 2 | 3) if let Some(function) = self.name('f') => {
                return format!(
                    "{function}({}, {}, {})",
                    self.value('i', depth),
                    self.int_place(0),
                    self.name('a').unwrap()
                );
            }
            ('i', 4) => {
                let divisor = match self.random.u32(..40) {
                    0 => self.value('i', depth),
                    1..20 => format!("({} * 2 - 1)", self.value('i', depth)),
                    _ => self.pick(&["2", "3", "-1", "-8", "1000"]).into(),
                };
                return format!(
                    "({} {} {divisor})",
                    self.value('i', depth),
                    self.pick(&["/", "%"])
                );
            }
            ('r', 0..3) => return format!("real({})", self.value('i', depth)),
            ('i' | 'r', 5) => return format!("-({})", self.value(kind, depth)),
            ('b', 0) => return format!("!{}", self.value('b', depth)),
            ('i', _) => ('i', &["+", "-", "*"]),
            ('r', _) => ('r', &["+", "-", "*", "/"]),
            (_, 1..=3) => ('b', &["&&", "||", "!="]),
            (_, choice) => (
                if choice == 4 { 'r' } else { 'i' },
                &["<", "<=", ">", ">=", "==", "!="],
            ),
        };
        format!(
            "({} {} {})",
            self.value(operand, depth),
            self.pick(operators),
            self.value(operand, depth)
        )
    }

    fn statements(&mut self, count: u32, depth: u32) -> String {
        (0..count).map(|_| self.statement(depth) + "\n").collect()
    }

    fn block(&mut self, depth: u32) -> String {
        let outer = self.names.len();
        let count = self.random.u32(1..5);
        let body = self.statements(count, depth - 1);
        self.names.truncate(outer);
        format!("{{\n{body}}}")
    }

    fn function(&mut self, depth: u32) -> String {
        let name = self.declare('f');
        let outer = self.names.len();
        let context = (
            std::mem::take(&mut self.in_loop),
            std::mem::replace(&mut self.in_function, true),
        );
        let [value, reference, array] = ['i', 'i', 'a'].map(|kind| self.declare(kind));
        let body = self.statements(4, depth - 1);
        let result = self.value('i', 2);
        self.names.truncate(outer);
        (self.in_loop, self.in_function) = context;
        let guard = format!("if (fuel == 0) return {value}; fuel = fuel - 1;");
        format!(
            "int {name}(int {value}, ref int {reference}, ref int {array}[5]) {{ {guard}\n{body}return {result}; }}"
        )
    }

    fn statement(&mut self, depth: u32) -> String {
        let (kind, ty) =
            [('i', "int"), ('i', "int"), ('r', "real"), ('b', "bool")][self.random.usize(..4)];
        match self.random.u32(..16) {
            0 | 1 => {
                let value = self.value(kind, 3);
                format!("{ty} {} = {value};", self.declare(kind))
            }
            2 => format!("int {}[5];", self.declare('a')),
            3 | 4 if depth > 0 => self.function(depth),
            5 | 6 if depth > 0 => {
                format!(
                    "if ({}) {} else {}",
                    self.value('b', 3),
                    self.block(depth),
                    self.block(depth)
                )
            }
            7 | 8 if depth > 0 => {
                let counter = self.declare('c');
                let outer = std::mem::replace(&mut self.in_loop, true);
                let rounds = self.random.u32(..6);
                let body = self.block(depth);
                self.in_loop = outer;
                format!(
                    "for (int {counter} = 0; {counter} < {rounds}; {counter} = {counter} + 1) {{ i0 = i0 + {counter}; {body} }}"
                )
            }
            9 if self.in_loop => format!(
                "if ({}) {};",
                self.value('b', 2),
                self.pick(&["break", "continue"])
            ),
            10 if self.in_function => {
                format!("if ({}) return {};", self.value('b', 2), self.value('i', 2))
            }
            11 | 12 => format!("print({}, {});", self.value(kind, 3), self.value('i', 2)),
            _ if kind == 'i' => format!("{} = {};", self.int_place(1), self.value(kind, 3)),
            _ => format!("{} = {};", self.name(kind).unwrap(), self.value(kind, 3)),
        }
    }
}
