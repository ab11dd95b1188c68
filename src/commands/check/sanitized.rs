//! Running the program under the sanitizers, and reading their report.

use super::behaviour::RunEnding;
use super::runs::Runner;
use limpide_compiler::failure::Result;
use limpide_compiler::options::CompilerOptions;

const FLAGS: [&str; 3] = [
    "-fsanitize=address,undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
    "-fno-sanitize-trap=all",
];
/// The exit status after a report, by which it is told from anything that the program prints.
const REPORTED: i32 = 86;

/// The first fault that the sanitizers find, with its place. `plain` must optimize nothing.
pub fn find(plain: &CompilerOptions, runner: &Runner) -> Result<SanitizedRun> {
    let mut options = super::with_settings(plain, &FLAGS);
    options.link.sanitizers = options.settings.sanitizing.reporting();
    // Without a directory, the report names each file as the command line does.
    options.native.debug = true;
    options.native.dwarf.directory.clear();
    options.lower.debug_info = true;

    // A leak is a waste, but it is defined; so is an allocation that fails.
    let common = format!("exitcode={REPORTED}:color=never");
    let for_addresses = format!(
        "{common}:detect_leaks=0:detect_stack_use_after_return=1:allocator_may_return_null=1\
         :detect_odr_violation=0:stack_trace_format='{FRAME}%s:%l'"
    );
    let variables = [
        ("ASAN_OPTIONS", &*for_addresses),
        ("UBSAN_OPTIONS", &common),
    ];
    let run = runner.build_and_run(&options, &variables)?;
    let errors = String::from_utf8_lossy(&run.errors);
    Ok(match run.ending {
        RunEnding::Status(REPORTED) => match read_report(&errors) {
            Some(fault) => SanitizedRun::Faulty(fault),
            None => SanitizedRun::Clean,
        },
        RunEnding::TooSlow(_) | RunEnding::TooTalkative => SanitizedRun::Unfinished(run.ending),
        RunEnding::Status(_) | RunEnding::Signal(_) => SanitizedRun::Clean,
    })
}

pub enum SanitizedRun {
    Faulty(String),
    Clean,
    Unfinished(RunEnding),
}

/// What starts each line of a backtrace.
const FRAME: &str = "    frame ";

fn read_report(errors: &str) -> Option<String> {
    if let Some((_, report)) = errors.rsplit_once("ERROR: AddressSanitizer: ") {
        return Some(read_bad_access(report));
    }
    let line = errors
        .lines()
        .rfind(|it| it.contains(": runtime error: "))?;
    Some(line.replacen("runtime error: ", "", 1))
}

/// Keeps the kind of fault, the program's own line, and what the report says of the access and of the object.
fn read_bad_access(report: &str) -> String {
    let title = report.lines().next().unwrap_or_default();
    let kind = title.split(" on ").next().unwrap_or(title);
    let mut text = kind.trim_end_matches([':', ' ']).to_owned();
    let mut places = own_places(report);
    if let Some(place) = places.next() {
        text = format!("{place}: {text}");
    }
    for line in report.lines().map(str::trim) {
        if line.starts_with("READ of size") || line.starts_with("WRITE of size") {
            let access = line.split(" at ").next().unwrap_or(line);
            text += &format!(": {} bytes", access.to_lowercase().replace(" size", ""));
        } else if let Some((_, position)) = line.split_once(" is located ")
            && !position.starts_with("in stack of")
        {
            let position = position.split(" [0x").next().unwrap_or(position);
            text += &format!("\n  the address is {position}");
        } else if line.contains("<== Memory access") {
            text += &format!("\n  {}", line.replace(" <== Memory", ": the"));
        }
    }
    for (event, heading) in [
        ("freed", "freed by thread"),
        ("allocated", "allocated by thread"),
    ] {
        if let Some((_, trace)) = report.split_once(heading)
            && let Some(place) = own_places(trace).next()
        {
            text += &format!("\n  it was {event} at {place}");
        }
    }
    text
}

/// The lines of the first backtrace in `report` that lie in the program, and not in a library.
fn own_places(report: &str) -> impl Iterator<Item = &str> {
    let lines = report.lines().skip_while(|line| !line.starts_with(FRAME));
    let places = lines.map_while(|line| line.strip_prefix(FRAME));
    let places = places.map(|place| place.trim_start_matches("./"));
    places.filter(|place| {
        let file = place.rsplit_once(':').map_or(*place, |(file, _line)| file);
        std::path::Path::new(file).is_file() && !file.starts_with("/usr/include/")
    })
}
