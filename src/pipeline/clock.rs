//! The stopwatch behind `-ftime-report`. It reads no clock unless it is on.

use std::path::Path;
use std::time::{Duration, Instant};

pub struct Clock {
    /// When the last lap ended, if the clock is on.
    last: Option<Instant>,
    stages: Vec<Stage>,
}

struct Stage {
    name: &'static str,
    time: Duration,
    /// Summed over threads, so they may add up to more than `time`.
    parts: Vec<(&'static str, Duration)>,
}

impl Clock {
    pub fn new(on: bool) -> Clock {
        Clock {
            last: on.then(Instant::now),
            stages: Vec::new(),
        }
    }

    /// Charges the time since the last lap to a stage.
    pub fn lap(&mut self, name: &'static str) {
        let Some(last) = &mut self.last else { return };
        let time = last.elapsed();
        *last += time;
        match self.stages.iter_mut().find(|stage| stage.name == name) {
            Some(stage) => stage.time += time,
            None => self.stages.push(Stage {
                name,
                time,
                parts: Vec::new(),
            }),
        }
    }

    /// Breaks down the newest stage.
    pub fn itemize(&mut self, parts: &[(&'static str, Duration)]) {
        if let Some(stage) = self.stages.last_mut() {
            stage.parts = parts.to_vec();
            stage
                .parts
                .sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        }
    }

    pub fn report(&self, file: &Path) -> String {
        if self.last.is_none() {
            return String::new();
        }
        let total: Duration = self.stages.iter().map(|stage| stage.time).sum();
        let row = |name: &str, time: Duration| {
            format!(
                "  {name:<24}{:>10.2} ms{:>6.1}%\n",
                time.as_secs_f64() * 1e3,
                time.div_duration_f64(total) * 1e2
            )
        };
        let mut text = format!("Time report for {}\n", file.display());
        for stage in &self.stages {
            text += &row(stage.name, stage.time);
            text.extend(
                stage
                    .parts
                    .iter()
                    .map(|&(name, time)| row(&format!("  {name}"), time)),
            );
        }
        text + &row("total", total)
    }
}

/// The clock that the optimizer reads: the time since it was first read.
pub fn since_start() -> Duration {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    START.elapsed()
}
