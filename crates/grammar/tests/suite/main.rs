//! `LIMPIDE_TEST_SEEDS` sets how many random grammars, patterns and programs each property is tried on.

mod attributes;
mod bison;
mod flex;
mod general;
mod languages;
mod mini;
mod notations;
mod reading;
mod regular;
mod support;
