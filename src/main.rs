use std::io::Write;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: limpide::Allocator = limpide::Allocator;

// The unwinder is linked in, since loading it as a shared library adds about 70 µs to each run.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

fn main() -> ExitCode {
    limpide::prefer_huge_pages();
    limpide::record_panics();
    limpide::execute(std::env::args_os().skip(1).collect()).unwrap_or_else(|failure| {
        // Standard error has nowhere to report a failure of its own.
        let _ = std::io::stderr().write_all(failure.to_string().as_bytes());
        ExitCode::from(failure.status)
    })
}
