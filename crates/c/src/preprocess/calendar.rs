//! The formats of `__DATE__`, `__TIME__` and `__TIMESTAMP__`, in UTC.

use std::time::SystemTime;

const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];
/// From the first day of 1970 on.
const WEEKDAYS: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];
const DAY: u64 = 24 * 60 * 60;
/// The last second of the year 9999.
const LAST: u64 = 253_402_300_799;

/// Seconds since 1970.
pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |elapsed| elapsed.as_secs())
}

pub struct Moment {
    seconds: u64,
    year: u64,
    month: &'static str,
    day: u64,
}

impl Moment {
    pub fn new(seconds: u64) -> Moment {
        let seconds = seconds.min(LAST);
        let (mut days, mut year, mut month) = (seconds / DAY, 1970u64, 0);
        loop {
            let is_leap =
                year.is_multiple_of(4) && !year.is_multiple_of(100) || year.is_multiple_of(400);
            let length = [
                31,
                28 + u64::from(is_leap),
                31,
                30,
                31,
                30,
                31,
                31,
                30,
                31,
                30,
                31,
            ][month];
            if days < length {
                return Moment {
                    seconds,
                    year,
                    month: MONTHS[month],
                    day: days + 1,
                };
            }
            days -= length;
            month = (month + 1) % MONTHS.len();
            year += u64::from(month == 0);
        }
    }

    pub fn date(&self) -> String {
        format!("{} {:2} {}", self.month, self.day, self.year)
    }

    pub fn time(&self) -> String {
        format!(
            "{:02}:{:02}:{:02}",
            self.seconds % DAY / 3600,
            self.seconds % 3600 / 60,
            self.seconds % 60
        )
    }

    pub fn timestamp(&self) -> String {
        let weekday = WEEKDAYS[(self.seconds / DAY % 7) as usize];
        format!(
            "{weekday} {} {:2} {} {}",
            self.month,
            self.day,
            self.time(),
            self.year
        )
    }
}
