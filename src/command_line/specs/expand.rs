//! Making arguments of a spec's template.
//!
//! | Text | Gives |
//! |---|---|
//! | `%{S:X}`, `%{!S:X}` | `X` if the flag `-S` was given, or was not. `S*` fits all flags that start so, and `S\|T` either |
//! | `%{S:X;T:Y;:Z}` | The first choice that holds |
//! | `%{S}`, `%{S*}`, `%*` | The flags themselves; in a choice, what the `*` fitted |
//! | `%(NAME)` | Another spec |
//! | `FILE%s` | The path of a library or start file |
//! | `%:if-exists(A)`, `%:if-exists-else(A B)`, `%:getenv(NAME SUFFIX)` | What their names say |

use super::file::{IDLE, SpecTable, USUAL, is_among};
use super::refusal;
use crate::toolchain::Toolchain;
use limpide_c::preprocess::EMBEDDED_FOLDER_PREFIX;
use limpide_compiler::failure::Result;
use limpide_compiler::options::SpecEdit;
use limpide_compiler::options::words::CommandWord;
use std::ffi::OsString;
use std::path::Path;

/// Specs that name each other could go on for ever, or double in length with each step.
const MAX_DEPTH: u32 = 100;
const MAX_CHARACTERS: usize = 1 << 22;

/// The error says why the template cannot be followed.
type Followed<T = ()> = std::result::Result<T, String>;

/// A flag of the command line.
struct Switch {
    /// Without its dash.
    name: String,
    arguments: Vec<OsString>,
}

pub struct Expander<'a> {
    table: &'a SpecTable,
    switches: Vec<Switch>,
    toolchain: &'a Toolchain<'a>,
}

/// The arguments of one spec, so far.
#[derive(Default)]
struct Expansion<'a> {
    spec: &'a str,
    arguments: Vec<OsString>,
    /// How many of them come before the usual ones, once those have been named.
    usual_at: Option<usize>,
    /// The argument that is being spelled.
    word: OsString,
    /// It is to be sought among the libraries.
    is_library: bool,
    /// What `%*` stands for.
    fitted: String,
    depth: u32,
    characters: usize,
}

impl<'a> Expander<'a> {
    pub fn new(table: &'a SpecTable, words: &[CommandWord], toolchain: &'a Toolchain) -> Self {
        let mut switches: Vec<Switch> = Vec::new();
        for arguments in words.iter().map(CommandWord::arguments) {
            let Some(flag) = arguments.first() else {
                continue;
            };
            let name = flag.to_string_lossy()[1..].to_owned();
            // `-fno-pie` undoes an earlier `-fpie`.
            if name.starts_with(['f', 'm']) {
                let subject = name.replacen("no-", "", 1);
                switches.retain(|earlier| earlier.name.replacen("no-", "", 1) != subject);
            }
            switches.push(Switch { name, arguments });
        }
        Expander {
            table,
            switches,
            toolchain,
        }
    }

    pub fn edit_of(&self, spec: &str) -> Result<SpecEdit> {
        let mut out = Expansion {
            spec,
            ..Expansion::default()
        };
        let expanded = self.expand(&self.table.template(spec), &mut out);
        expanded.map_err(|reason| refusal(spec, reason))?;
        self.end_word(&mut out);
        let after = out.arguments.split_off(out.usual_at.unwrap_or(0));
        Ok(SpecEdit {
            before: out.arguments,
            drops_usual: out.usual_at.is_none(),
            after,
        })
    }

    fn expand(&self, mut template: &str, out: &mut Expansion) -> Followed {
        out.depth += 1;
        out.characters += template.len();
        if out.depth > MAX_DEPTH || out.characters > MAX_CHARACTERS {
            return Err("it is nested too deep, or grows too long".into());
        }
        while let Some(character) = take_character(&mut template) {
            match character {
                '%' => self.operator(&mut template, out)?,
                '\\' => out
                    .word
                    .push(String::from_iter(take_character(&mut template))),
                ' ' | '\t' | '\n' => self.end_word(out),
                _ => out.word.push(character.to_string()),
            }
        }
        out.depth -= 1;
        Ok(())
    }

    /// Follows what comes after a `%`.
    fn operator(&self, template: &mut &str, out: &mut Expansion) -> Followed {
        match take_character(template).ok_or("it ends with '%'")? {
            '%' => out.word.push("%"),
            '*' => out.word.push(&out.fitted),
            's' => out.is_library = true,
            'D' => self.usual("link_libgcc", out)?,
            'e' => return Err(template.lines().next().unwrap_or_default().to_owned()),
            '{' => self.choose(take_until(template, '}')?, out)?,
            '(' => {
                let name = take_until(template, ')')?;
                match name.strip_prefix(USUAL) {
                    Some(name) => self.usual(name, out)?,
                    None => self.expand(&self.table.template(name), out)?,
                }
            }
            ':' => {
                let (function, rest) = template.split_once('(').ok_or("a '(' is missing")?;
                *template = rest;
                self.call(function, take_until(template, ')')?, out)?;
            }
            other => return Err(format!("'%{other}' is not supported")),
        }
        Ok(())
    }

    fn usual(&self, name: &str, out: &mut Expansion) -> Followed {
        self.end_word(out);
        if name == out.spec && out.usual_at.is_none() {
            out.usual_at = Some(out.arguments.len());
        } else if !is_among(name, IDLE) {
            return Err(format!("it needs gcc's own '{name}'"));
        }
        Ok(())
    }

    /// Follows the inside of `%{...}`.
    fn choose(&self, mut choices: &str, out: &mut Expansion) -> Followed {
        if !choices.contains(':') {
            self.end_word(out);
            for switch in &self.switches {
                if choices
                    .split('&')
                    .any(|pattern| fit(switch, pattern).is_some())
                {
                    out.arguments.extend_from_slice(&switch.arguments);
                }
            }
            return Ok(());
        }
        while !choices.trim().is_empty() {
            let condition = take_until(&mut choices, ':')?;
            let body =
                take_until(&mut choices, ';').unwrap_or_else(|_| std::mem::take(&mut choices));
            let mut fitted = self.test(condition.trim())?;
            let is_for_each_flag = body.contains("%*");
            if !is_for_each_flag {
                fitted.truncate(1);
            }
            for rest in &fitted {
                out.fitted.clone_from(rest);
                self.expand(body, out)?;
                if is_for_each_flag {
                    self.end_word(out);
                }
            }
            if !fitted.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// What the `*` fits in each flag that makes the condition hold. It is empty if the condition does not.
    fn test(&self, condition: &str) -> Followed<Vec<String>> {
        let mut fitted = Vec::new();
        for atom in condition.split('|').map(str::trim) {
            let pattern = atom.trim_start_matches('!');
            if pattern.starts_with(['.', ',', '%']) {
                return Err(format!("the condition '{atom}' is not supported"));
            }
            let mut fits = self
                .switches
                .iter()
                .filter_map(|switch| fit(switch, pattern));
            if pattern == atom && !atom.is_empty() {
                fitted.extend(fits.map(str::to_owned));
            } else if fits.next().is_none() {
                fitted.push(String::new());
            }
        }
        Ok(fitted)
    }

    fn call(&self, function: &str, operands: &str, out: &mut Expansion) -> Followed {
        let mut inner = Expansion {
            depth: out.depth,
            characters: out.characters,
            ..Expansion::default()
        };
        self.expand(operands, &mut inner)?;
        self.end_word(&mut inner);
        out.characters = inner.characters;
        let exists = |path: &OsString| Path::new(path).is_absolute() && Path::new(path).exists();
        match (function, &inner.arguments[..]) {
            ("if-exists", [path]) | ("if-exists-else", [path, _]) if exists(path) => {
                out.word.push(path)
            }
            ("if-exists", [_]) => {}
            ("if-exists-else", [_, other]) => out.word.push(other),
            ("getenv", [name, suffix]) => {
                let unset = || format!("the variable {} is not set", name.display());
                out.word.push(std::env::var_os(name).ok_or_else(unset)?);
                out.word.push(suffix);
            }
            _ => return Err(format!("this call of '{function}' is not supported")),
        }
        Ok(())
    }

    fn end_word(&self, out: &mut Expansion) {
        let mut word = std::mem::take(&mut out.word);
        if std::mem::take(&mut out.is_library) {
            word = self.library_path(word);
        }
        if !word.is_empty() {
            out.arguments.push(word);
        }
    }

    fn library_path(&self, name: OsString) -> OsString {
        if name == "include" {
            return Path::new(EMBEDDED_FOLDER_PREFIX).join(name).into();
        }
        let folders = self.toolchain.library_folders();
        let mut paths = folders.iter().map(|folder| folder.join(&name));
        paths
            .find(|path| path.exists())
            .map_or(name.clone(), OsString::from)
    }
}

/// If the flag fits the pattern, what a last `*` stands for.
fn fit<'s>(switch: &'s Switch, pattern: &str) -> Option<&'s str> {
    let pattern = pattern.trim().replace('\\', "");
    match pattern.strip_suffix('*') {
        Some(start) => switch.name.strip_prefix(start),
        None => (switch.name == pattern).then_some(""),
    }
}

fn take_character(text: &mut &str) -> Option<char> {
    let first = text.chars().next()?;
    *text = &text[first.len_utf8()..];
    Some(first)
}

/// Takes the text up to and with an `end` that lies in no inner brackets, and gives what came before that.
fn take_until<'t>(text: &mut &'t str, end: char) -> Followed<&'t str> {
    let [open, close] = if end == ')' { ['(', ')'] } else { ['{', '}'] };
    let mut depth = 0;
    let mut characters = text.char_indices();
    while let Some((index, character)) = characters.next() {
        match character {
            _ if character == end && depth == 0 => {
                let before = &text[..index];
                *text = &text[index + 1..];
                return Ok(before);
            }
            '\\' => _ = characters.next(),
            _ if character == open => depth += 1,
            _ if character == close => depth -= 1,
            _ => {}
        }
    }
    Err(format!("a '{end}' is missing"))
}
