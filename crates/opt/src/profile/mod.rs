//! What has nothing to do without a profile.

pub mod counts;
pub mod peel_cases;
pub mod promote_calls;
