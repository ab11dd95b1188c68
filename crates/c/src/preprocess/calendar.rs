//! The formats of `__DATE__`, `__TIME__` and `__TIMESTAMP__`, in UTC.

const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];
/// From the first day of 1970 on.
const WEEKDAYS: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];
const DAY: u64 = 24 * 60 * 60;
/// The last second of the year 9999.
const LAST: u64 = 253_402_300_799;

/// `month` counts from 0.
fn days_in(month: usize, year: u64) -> u64 {
    let is_leap = year.is_multiple_of(4) && !year.is_multiple_of(100) || year.is_multiple_of(400);
    match MONTHS[month] {
        "Feb" if is_leap => 29,
        "Feb" => 28,
        "Apr" | "Jun" | "Sep" | "Nov" => 30,
        _ => 31,
    }
}

pub struct Moment {
    seconds: u64,
    year: u64,
    month: &'static str,
    day: u64,
}

impl Moment {
    /// `seconds` count from the start of 1970.
    pub fn new(seconds: u64) -> Moment {
        let seconds = seconds.min(LAST);
        let mut days = seconds / DAY;
        let mut year = 1970;
        let mut month = 0;
        while days >= days_in(month, year) {
            days -= days_in(month, year);
            month += 1;
            if month == MONTHS.len() {
                month = 0;
                year += 1;
            }
        }
        Moment {
            seconds,
            year,
            month: MONTHS[month],
            day: days + 1,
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
