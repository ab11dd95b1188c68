use std::io::Write;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: limpide::Allocator = limpide::Allocator;

fn main() -> ExitCode {
    limpide::prefer_huge_pages();
    limpide::record_panics();
    limpide::execute(std::env::args_os().skip(1).collect()).unwrap_or_else(|failure| {
        // Standard error has nowhere to report a failure of its own.
        let _ = std::io::stderr().write_all(failure.to_string().as_bytes());
        ExitCode::from(failure.status)
    })
}
