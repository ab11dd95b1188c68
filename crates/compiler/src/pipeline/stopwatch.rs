//! The stopwatch behind `-ftime-report`. Without a clock it does nothing.

use std::cmp::Reverse;
use std::path::Path;
use std::time::Duration;

pub struct Stopwatch {
    clock: Option<fn() -> Duration>,
    /// What the clock showed when the last lap ended.
    last_reading: Duration,
    stages: Vec<TimedStage>,
}

struct TimedStage {
    name: &'static str,
    time: Duration,
    /// Summed over threads, so they may add up to more than `time`.
    parts: Vec<(&'static str, Duration)>,
}

impl Stopwatch {
    pub(super) fn new(clock: Option<fn() -> Duration>) -> Stopwatch {
        let last_reading = clock.map_or(Duration::ZERO, |read| read());
        Stopwatch {
            clock,
            last_reading,
            stages: Vec::new(),
        }
    }

    pub(super) fn clock(&self) -> Option<fn() -> Duration> {
        self.clock
    }

    /// Charges the time since the last lap to a stage.
    pub fn lap(&mut self, name: &'static str) {
        let Some(read) = self.clock else { return };
        let reading = read();
        let time = reading.saturating_sub(self.last_reading);
        self.last_reading = reading;
        match self.stages.iter_mut().find(|stage| stage.name == name) {
            Some(stage) => stage.time += time,
            None => self.stages.push(TimedStage {
                name,
                time,
                parts: Vec::new(),
            }),
        }
    }

    /// Breaks down the newest stage.
    pub(super) fn itemize(&mut self, parts: &[(&'static str, Duration)]) {
        if let Some(stage) = self.stages.last_mut() {
            stage.parts = parts.to_vec();
            stage.parts.sort_by_key(|&(_, time)| Reverse(time));
        }
    }

    pub(super) fn report(&self, file: &Path) -> String {
        if self.clock.is_none() {
            return String::new();
        }
        let total: Duration = self.stages.iter().map(|stage| stage.time).sum();
        let row = |name: &str, time: Duration| {
            let milliseconds = time.as_secs_f64() * 1e3;
            let percent = time.div_duration_f64(total) * 1e2;
            format!("  {name:<24}{milliseconds:>10.2} ms{percent:>6.1}%\n")
        };
        let mut text = format!("Time report for {}\n", file.display());
        for stage in &self.stages {
            text += &row(stage.name, stage.time);
            for &(name, time) in &stage.parts {
                text += &row(&format!("  {name}"), time);
            }
        }
        text + &row("total", total)
    }
}
