//! What gdb showed at each stop, as `record.py` wrote it.

#[derive(Clone)]
pub struct Stop {
    /// The program's volatile counter, which no optimization may move past a statement.
    pub ticks: String,
    pub address: String,
    /// The innermost first.
    pub frames: Vec<StackFrame>,
}

#[derive(Clone)]
pub struct StackFrame {
    pub function: String,
    pub line: usize,
    pub variables: Vec<Variable>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// The line of its declaration, which tells it from others of the name.
    pub line: usize,
    pub text: String,
    pub value: Shown,
}

#[derive(Clone)]
pub enum Shown {
    OptimizedOut,
    Scalar(String),
    Aggregate(Vec<Shown>),
}

impl Shown {
    /// Reads a value such as `{x = 1, parts = {2, <optimized out>}}`.
    pub fn parse(text: &str) -> Shown {
        let Some(members) = text.strip_prefix('{') else {
            return match text {
                "<optimized out>" | "<synthetic pointer>" => Shown::OptimizedOut,
                _ => Shown::Scalar(text.to_owned()),
            };
        };
        let members = members.strip_suffix('}').expect("braces come in pairs");
        let mut depth = 0;
        let ends_member = |character| {
            match character {
                '{' => depth += 1,
                '}' => depth -= 1,
                _ => {}
            }
            character == ',' && depth == 0
        };
        let parse_member = |member: &str| {
            let member = member.trim_start();
            match member.split_once(" = ") {
                Some((name, value)) if !name.starts_with('{') => Shown::parse(value),
                _ => Shown::parse(member),
            }
        };
        Shown::Aggregate(members.split(ends_member).map(parse_member).collect())
    }

    /// Whether all that this shows is as in `truth`.
    pub fn agrees_with(&self, truth: &Shown) -> bool {
        match (self, truth) {
            (Shown::OptimizedOut, _) => true,
            (Shown::Scalar(own), Shown::Scalar(other)) => own == other,
            (Shown::Aggregate(own), Shown::Aggregate(other)) => {
                own.len() == other.len() && own.iter().zip(other).all(|(a, b)| a.agrees_with(b))
            }
            _ => false,
        }
    }

    /// From 0 if it is all optimized out, to 1 if none of it is.
    pub fn visible_share(&self) -> f64 {
        match self {
            Shown::OptimizedOut => 0.0,
            Shown::Scalar(_) => 1.0,
            Shown::Aggregate(members) => {
                members.iter().map(Shown::visible_share).sum::<f64>() / members.len() as f64
            }
        }
    }
}

impl Stop {
    pub fn line(&self) -> usize {
        self.frames[0].line
    }
}

impl StackFrame {
    /// This frame's view of a variable of another run.
    pub fn find(&self, wanted: &Variable) -> Option<&Variable> {
        let is_wanted = |own: &&Variable| own.name == wanted.name && own.line == wanted.line;
        self.variables.iter().find(is_wanted)
    }
}

impl std::fmt::Display for Stop {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "at {}, with ticks = {}", self.address, self.ticks)?;
        for frame in &self.frames {
            write!(out, ", in {}:{}", frame.function, frame.line)?;
        }
        Ok(())
    }
}

pub fn parse(text: &str) -> Vec<Stop> {
    let mut stops: Vec<Stop> = Vec::new();
    for line in text.lines() {
        let words: Vec<&str> = line.splitn(4, ' ').collect();
        if let ["stop", ticks, address] = words[..] {
            stops.push(Stop {
                ticks: ticks.to_owned(),
                address: address.to_owned(),
                frames: Vec::new(),
            });
            continue;
        }
        let frames = &mut stops.last_mut().expect("a stop comes first").frames;
        match words[..] {
            ["frame", line, function] => frames.push(StackFrame {
                function: function.to_owned(),
                line: line.parse().expect("a line is a number"),
                variables: Vec::new(),
            }),
            ["variable", line, name, text] => {
                let frame = frames.last_mut().expect("a frame comes first");
                frame.variables.push(Variable {
                    name: name.to_owned(),
                    line: line.parse().expect("a line is a number"),
                    text: text.to_owned(),
                    value: Shown::parse(text),
                });
            }
            _ => panic!("record.py wrote {line:?}"),
        }
    }
    stops
}
