//! Random programs for a debugger: a line for each statement, and every variable initialized on the line that declares it.
//!
//! Their floating-point products are exact, so fusing one with a sum changes no value.

const PRELUDE: &str = r#"#define APART __attribute__((noinline))
typedef unsigned long Wide;
typedef unsigned Lanes __attribute__((vector_size(16)));
enum Colour { RED, GREEN, BLUE };
struct Pair { int x, y; };
struct Floats { float x, y; };
struct Mixed { char tag; double weight; struct Pair at; short parts[2]; };
struct Bits { unsigned low : 3; int middle : 9; unsigned high : 20; };
union Either { unsigned whole; unsigned short halves[2]; };
volatile unsigned ticks, input = 37;
unsigned sink, table[4] = {5, 0, 4000000000, 77}, row[20] = {3, 1, 4, 1, 5, 9, 2, 6}, grid[4][8];
unsigned char bytes[8] = {1, 2, 3, 4, 250, 6, 7, 8};
double real = 1.5;
struct Pair pair = {8, -9};
APART void use(unsigned value) {
    sink += value;
}
APART void touch(unsigned *cell) {
    *cell += 3;
}
// Without an effect, a call could leave its loop, and its stops would come early.
APART double halve(double whole) {
    sink++;
    return whole * 0.5;
}
static void bump(unsigned *cell, unsigned by) {
    unsigned old = *cell;
    *cell = old + by;
}
static inline unsigned least(unsigned a, unsigned b) {
    if (a < b)
        return a;
    return b;
}
static struct Pair flipped(struct Pair from) {
    struct Pair to = {from.y, from.x};
    to.x ^= 1;
    return to;
}
APART static unsigned ignoring(unsigned unused, unsigned constant, unsigned needed) {
    use(needed);
    return needed * constant;
}
APART unsigned many(int a, long b, char c, short d, unsigned e, int f, long g, int h, float r, int i) {
    use(a ^ h);
    g ^= b;
    use(g ^ c ^ d ^ (int)r);
    return e ^ f ^ i;
}
APART static unsigned repeated(void (*action)(unsigned), unsigned value, unsigned divisor) {
    for (int i = 0; i < 2; i++)
        action(value / divisor);
    return value;
}
APART static unsigned weighed(struct Mixed whole, const struct Pair *other) {
    unsigned first = other->x;
    use(first);
    return whole.tag + whole.at.y;
}
static unsigned count_down(unsigned n, unsigned total) {
    if (n == 0)
        return total;
    unsigned next = total * 3 + n;
    return count_down(n - 1, next);
}
static unsigned product(unsigned n) {
    if (n < 2)
        return 1;
    return n * product(n - 1);
}
"#;

/// A declaration of `#N`, and the places that it offers, each after the letter of its [hole](Generator::hole).
struct Declaration(&'static str, &'static [&'static str]);

#[rustfmt::skip]
const DECLARATIONS: &[Declaration] = &[
    Declaration("unsigned #N = #u;", &["v#N", "m#N"]),
    Declaration("unsigned #N = #k;", &["v#N", "m#N"]),
    Declaration("unsigned #N = input + #k;", &["v#N"]),
    Declaration("int #N = #s;", &["v#N"]),
    Declaration("int #N = #v;", &["v#N"]),
    Declaration("const int #N = #s;", &["n#N"]),
    Declaration("long #N = #s;", &["v#N"]),
    Declaration("Wide #N = #l;", &["v#N"]),
    Declaration("_Bool #N = #c;", &["v#N"]),
    Declaration("signed char #N = #u;", &["v#N"]),
    Declaration("unsigned char #N = #u;", &["v#N"]),
    Declaration("short #N = #s;", &["v#N"]),
    Declaration("unsigned short #N = #u;", &["v#N"]),
    Declaration("enum Colour #N = #u % 3;", &["n#N"]),
    Declaration("__int128 #N = (__int128)#s * #l;", &["v#N"]),
    Declaration("float #N = #r;", &["d#N"]),
    Declaration("double #N = #r;", &["d#N"]),
    Declaration("long double #N = #r;", &["d#N"]),
    Declaration("unsigned *#N = &#m;", &["v(*#N)"]),
    Declaration("unsigned *#N = table + (#u & 3);", &["n(*#N)"]),
    Declaration("struct Pair #N = {#s, #u};", &["v#N.x", "v#N.y", "p#N"]),
    Declaration("struct Pair #N = #p;", &["v#N.x", "p#N"]),
    Declaration("struct Floats #N = {#r, #k};", &["d#N.x", "d#N.y"]),
    Declaration("struct Mixed #N = {#k, #r, #p};", &["v#N.tag", "d#N.weight", "p#N.at", "v#N.parts[1]"]),
    Declaration("struct Bits #N = {#u, #s};", &["v#N.low", "v#N.middle", "v#N.high"]),
    Declaration("union Either #N = {#u};", &["v#N.whole", "v#N.halves[1]"]),
    Declaration("unsigned #N[4] = {#u, #k, #u};", &["v#N[0]", "v#N[3]", "m#N[1]", "a#N"]),
    Declaration("unsigned #N[20] = {#u, #k};", &["v#N[1]", "w#N"]),
    Declaration("Lanes #N = {#u, #k, #k, #u};", &["v#N[2]", "n(#N + #N)[3]"]),
];

/// In a template, `#` and a letter stand for something random: see [`Generator::hole`].
const NUMBERS: &[&str] = &[
    "(#u + #u)",
    "(#u - #k)",
    "(#u * #u)",
    "(#u * 8 + #k)",
    "(#u ^ #u >> 3)",
    "(#u << (#u & 31))",
    "(#u / 7)",
    "(#u % (#u | 1))",
    "(~#u)",
    "(#c ? #u : #u)",
    "(unsigned)#s",
    "(unsigned)(#l >> 29)",
    "(unsigned)(int)#d",
    "#a[#u & 3]",
];
const SIGNED: &[&str] = &[
    "(short)#u * 3",
    "(signed char)#u - #k",
    "((int)#u >> 4)",
    "(int)#u / 5",
    "(int)#u % 9",
    "-(int)(#u & 255)",
];
const WIDE: &[&str] = &[
    "(Wide)#n",
    "((Wide)#n * 0x100000001f)",
    "((Wide)#u << 32 | #u)",
];
const REALS: &[&str] = &[
    "#d",
    "#k.25",
    "(signed char)#u",
    "(#d * 0.5 + (#u & 7))",
    "(#d * 0.25 - #d * 0.5)",
    "(#c ? #d : -#d)",
];
const CONDITIONS: &[&str] = &[
    "#u & 1",
    "#u < #u",
    "#s < #k",
    "#n == 0",
    "#u % 3 != 1",
    "#d < #r",
    "#c && #c",
    "#c || #c",
];
const STATEMENTS: &[&str] = &[
    "#v = #u;",
    "#v = #s;",
    "#v = #l;",
    "#v = #k;",
    "#v = #n;",
    "#v ^= #u;",
    "#V = (Wide)#V + 1;",
    "#d = #r;",
    "#p = #p;",
    "#a[#u & 3] = #u;",
    "sink += #u;",
    "ticks++;",
    "use(#u);",
    "use(#u);",
    "touch(&#m);",
    "bump(&#m, #u);",
    "#d = halve(#r);",
    "#v = least(#u, #u);",
    "#p = flipped(#p);",
    "#f",
    "#f",
];
/// Each of these is what some pass looks for.
const IDIOMS: &[&str] = &[
    "#V = #u;\n#v = #u;\n#V = #u;",
    "#M = #u;\nsink ^= #u;\n#M = #u;\ntouch(&#M);\n#M = #k;",
    "#A[0] = #k;\n#A[1] = #k;\n#A[2] = #k;\n#A[3] = #k;\ntouch(#A);",
    "#A[0] += table[0];\n#A[1] += table[1];\n#A[2] += table[2];\n#A[3] += table[3];\ntouch(#A);",
    "if (#c)\n#v = #u;",
    "if (#c)\n#V = #u;\nelse\n#V = #k;",
    "if (#c) {\n#v = #k;\nuse(#K);\n} else {\n#v = #k;\nuse(#K);\n}",
    "if (#c) {\n#v = #k;\nreturn #K;\n}",
    "if (#V == 1)\n#v = 5;\nelse if (#V == 2)\n#v = 6;\nelse if (#V == 3)\n#v = 7;\nelse if (#V == 0)\nuse(1);",
    "switch (#u & 3) {\ncase 0:\n#V = 11;\nbreak;\ncase 1:\n#V = 5;\nbreak;\ncase 2:\n#V = 90;\nbreak;\ndefault:\n#V = 2;\n}",
    "{\nunsigned low = bytes[#K & 3];\nunsigned high = bytes[(#K & 3) + 1] << 8;\n#v = low | high;\n}",
    "{\nunsigned early = #u * #u;\n#v = #k;\nif (#c)\nuse(early);\n}",
    "{\nint flag = 0;\nif (#c) {\nuse(#u);\nflag = 1;\n}\n#v = #u;\nif (flag)\nuse(#u);\n}",
    "{\ndouble scaled = #d * 0.5;\n#v = #u;\n#d = scaled + #k;\n}",
    "for (int i = 0; i < 20; i++)\n#w[i] += row[i] * #K;",
    "for (int i = 0; i < 9 + (input & 7); i++)\n#w[i] = i;",
    "{\nunsigned total = #u;\nint n = 9 + (input & 7);\nfor (int i = 0; i < n; i++) {\nunsigned item = #w[i];\ntotal += item;\n}\n#v = total;\n}",
    "{\nunsigned best = 0;\nint at = 0;\nint n = input & 7;\nfor (int i = 0; i < n; i++) {\nunsigned item = #w[i];\nif (item > best) {\nbest = item;\nat = i;\n}\n}\nuse(best + at);\n}",
    "for (unsigned *p = row + 1, *end = p + (input & 7); p < end; p++)\n*p += p[-1];",
    "for (int i = 0; i < 4; i++)\n#a[i] += #u;",
    "for (int i = 0; i < 3; i++)\n#v = i;",
    "for (int j = 0; j < 8; j++)\nfor (int i = 0; i < (input & 3) + 1; i++)\ngrid[i][j] += j;",
    "{\nunsigned *cell = #c ? &#m : out;\n*cell = #u;\n#v = #k;\n*cell = #k;\n}",
    "{\nunsigned char *parts = (unsigned char *)out;\nparts[0] = #k;\nparts[1] = #k;\nparts[2] = #k;\n}",
    "{\nint last = 0;\nfor (int i = 0, n = input & 3; i < n; i++)\nif (i == 0)\nlast = 4;\nuse(#u);\n}",
    "{\nint length = 2 + (input & 1);\nunsigned sized[length]; __builtin_memset(sized, 0, sizeof sized);\nsized[1] = #u;\ntouch(sized);\n}",
    "#v = ignoring(#u, 6, #u);",
    "#v = many(#u, #l, #k, #s, #u, #s, #s, #u, #r, #u);",
    "#v = count_down(#u & 3, #u);",
    "#v = product(#u & 3);",
    "#v = repeated(use, #u, #k + 1);",
    "{\nstruct Mixed whole = {#k, #r, #p};\n#v = weighed(whole, &pair);\n}",
    "{\nunsigned part = #u / 7 + #V;\nunsigned more = part + #n;\n#v = more - #V + #n;\n}",
    "if (#c)\nuse(#V * 77);\nelse\n#V = #u;\nuse(#V * 77);",
];
/// Here `#b` is a block, which sees the counter `#N`.
const COMPOUNDS: &[&str] = &[
    "{\n#b}",
    "if (#c) {\n#b}",
    "if (#c) {\n#b} else {\n#b}",
    "if (#c) {\n#b} else {\n#b}",
    "for (int #N = 0; #N < 2; #N++) {\n#b}",
    "for (int #N = 0;\n#N < (input & 3) + 1;\n#N++) {\n#b}",
    "for (long #N = (#u & 1) + 1;\n#N > 0;\n#N--) {\nif (#c)\ncontinue;\n#b}",
    "{\nunsigned #N = input & 1;\nwhile (#N < 3) {\n#N++;\n{\n#b}\nif (#c)\nbreak;\n}\n}",
    "{\nshort #N = 0;\ndo {\n#N += 2;\n#b} while (#N < (input & 3) + 2);\n}",
    "switch (#u & 3) {\ncase 0: {\n#b}\ncase 1: {\n#b}\nbreak;\ndefault: {\n#b}\n}",
    "if (#c)\ngoto #L;\n{\n#b}\n#L:\nticks++;",
    "{\nint #N = 0;\n#L:\n#N++;\n{\n#b}\nif (#N < 2)\ngoto #L;\n}",
];
/// Keeps more values alive over a call than there are registers.
const PRESSURE: usize = 14;

const FUNCTIONS: usize = 5;
/// Only the first few functions are called by others, which keeps a run short.
const CALLEES: usize = 3;

/// Something that a hole may be filled with.
#[derive(Clone)]
struct Place {
    letter: char,
    variable: String,
    text: String,
}

struct Generator {
    rng: fastrand::Rng,
    /// What is in scope, the innermost last.
    places: Vec<Place>,
    /// How many names have been made up.
    names: usize,
    /// How many functions may be called.
    callees: usize,
    /// How many more calls of them this function may have.
    calls_left: usize,
}

impl Generator {
    fn fresh_name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn offer(&mut self, variable: &str, places: &[&str]) {
        for place in places {
            self.places.push(Place {
                letter: place.chars().next().expect("a letter comes first"),
                variable: variable.to_owned(),
                text: place[1..].replace("#N", variable),
            });
        }
    }

    /// The innermost places are the likeliest.
    fn place(&mut self, letters: &str) -> String {
        let fits = |place: &&Place| letters.contains(place.letter);
        let fitting: Vec<&Place> = self.places.iter().filter(fits).collect();
        let first = self.rng.usize(..fitting.len());
        let second = self.rng.usize(..fitting.len());
        fitting[first.max(second)].text.clone()
    }

    fn pick(&mut self, templates: &[&str], depth: u32) -> String {
        let template = templates[self.rng.usize(..templates.len())];
        self.expand(template, depth)
    }

    /// A capital stands for the same text throughout the template.
    fn expand(&mut self, template: &str, depth: u32) -> String {
        let mut template = template.to_owned();
        for letter in ['a', 'k', 'm', 'v', 'w'] {
            let capital = format!("#{}", letter.to_ascii_uppercase());
            if template.contains(&capital) {
                template = template.replace(&capital, &self.hole(letter, 0));
            }
        }
        let mut counter = None;
        if template.contains("#N") {
            let name = self.fresh_name("i");
            template = template.replace("#N", &name);
            counter = Some(name);
        }
        if template.contains("#L") {
            template = template.replace("#L", &self.fresh_name("label"));
        }
        let mut pieces = template.split('#');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let letter = piece.chars().next().expect("a letter follows");
            let outer = self.places.len();
            if let (Some(counter), 'b') = (&counter, letter) {
                self.offer(counter, &["n#N"]);
            }
            text += &self.hole(letter, depth);
            self.places.truncate(outer);
            text += &piece[1..];
        }
        text
    }

    fn hole(&mut self, letter: char, depth: u32) -> String {
        let is_leaf = depth == 0 || self.rng.u8(..3) == 0;
        let below = depth.saturating_sub(1);
        match letter {
            'k' => self.rng.u8(..8).to_string(),
            // An integer to assign; a real; an `unsigned` that has an address; a pair; arrays of 4 and of 20.
            'v' | 'd' | 'm' | 'p' | 'a' | 'w' => self.place(&letter.to_string()),
            // An integer to read.
            'n' => self.place("vn"),
            'u' if is_leaf => self.expand("(unsigned)#n", 0),
            'u' => self.pick(NUMBERS, below),
            's' => format!("({})", self.pick(SIGNED, below)),
            'l' => self.pick(WIDE, below),
            'r' => self.pick(REALS, below),
            'c' if depth == 0 => self.expand("(#n & 2)", 0),
            'c' => format!("({})", self.pick(CONDITIONS, below)),
            'f' => format!("{} = {};", self.place("v"), self.call()),
            'b' => self.block(below),
            _ => unreachable!("there is no hole #{letter}"),
        }
    }

    fn call(&mut self) -> String {
        if self.callees == 0 || self.calls_left == 0 {
            return self.expand("least(#u, 99)", 1);
        }
        self.calls_left -= 1;
        let callee = self.rng.usize(..self.callees);
        self.expand(&format!("f{callee}(#u, #s, #r, #p, &#m)"), 1)
    }

    fn declare(&mut self, name: &str) -> String {
        // The initializer must not see a variable that the new one hides.
        self.places.retain(|place| place.variable != name);
        let Declaration(template, places) = DECLARATIONS[self.rng.usize(..DECLARATIONS.len())];
        let text = self.expand(&template.replace("#N", name), 2);
        self.offer(name, places);
        text + "\n"
    }

    /// A block whose first declaration may hide a variable of an outer one.
    fn block(&mut self, nesting: u32) -> String {
        let outer = self.places.clone();
        let mut text = String::new();
        let hidden = &outer[self.rng.usize(..outer.len())].variable;
        if hidden.starts_with('x') && self.rng.bool() {
            text += &self.declare(hidden);
        }
        let count = self.rng.usize(1..4);
        text += &self.statements(count, nesting);
        self.places = outer;
        text
    }

    fn statements(&mut self, count: usize, nesting: u32) -> String {
        let mut text = String::new();
        for _ in 0..count {
            if self.rng.u8(..3) == 0 {
                let name = self.fresh_name("x");
                text += &self.declare(&name);
            }
            text += &match self.rng.u8(..8) {
                0..3 if nesting > 0 => self.pick(COMPOUNDS, nesting),
                3 | 4 => self.pick(IDIOMS, 1),
                _ => self.pick(STATEMENTS, 2),
            };
            text += "\n";
        }
        text
    }

    fn function(&mut self, number: usize) -> String {
        self.places.clear();
        self.offer("", &["vsink", "msink", "dreal", "ppair", "atable", "wrow"]);
        self.offer(
            "",
            &[
                "vcount", "mcount", "vsmall", "dscale", "pat", "vat.y", "v(*out)",
            ],
        );
        self.callees = number.min(CALLEES);
        self.calls_left = 2;
        let kinds = [
            "static",
            "static inline __attribute__((always_inline))",
            "APART",
            "APART static",
        ];
        let kind = kinds[self.rng.usize(..kinds.len())];
        let parameters = "unsigned count, short small, double scale, struct Pair at, unsigned *out";
        let mut text = format!("{kind} unsigned f{number}({parameters}) {{\n");
        for _ in 0..self.rng.u8(1..4) {
            let name = self.fresh_name("x");
            text += &self.declare(&name);
        }
        let mut kept = Vec::new();
        if number == FUNCTIONS - 1 && self.rng.bool() {
            for _ in 0..PRESSURE {
                let name = self.fresh_name("kept");
                text += &self.expand(&format!("unsigned {name} = input * #k + #u;\n"), 0);
                self.offer(&name, &["v#N"]);
                kept.push(name);
            }
        }
        text += &if number < CALLEES {
            self.statements(3, 1)
        } else {
            self.statements(6, 2)
        };
        if !kept.is_empty() {
            text += &format!("use(1);\nuse({});\n", kept.join(" ^ "));
        }
        let result = if self.rng.u8(..3) == 0 {
            self.call()
        } else {
            self.expand("#u + #u", 2)
        };
        text + &format!("return {result};\n}}\n")
    }
}

pub fn generate(seed: u64) -> String {
    let mut generator = Generator {
        rng: fastrand::Rng::with_seed(seed),
        places: Vec::new(),
        names: 0,
        callees: 0,
        calls_left: 0,
    };
    let mut text = PRELUDE.to_owned();
    for number in 0..FUNCTIONS {
        text += &generator.function(number);
    }
    text += "int main(void) {\nunsigned result = 1;\n";
    for number in CALLEES - 1..FUNCTIONS {
        let call =
            format!("ticks++;\nsink += f{number}(input * #k, #k - 3, real, pair, &result);\n");
        text += &generator.expand(&call, 0);
    }
    text + "use(result);\nreturn 0;\n}\n"
}
