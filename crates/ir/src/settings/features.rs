//! Sets of processor features, as `-march=`, `-mNAME` and `-mno-NAME` change them.

use super::catalog::{Feature, Processor, Support};
use crate::Target;
use serde::{Deserialize, Serialize};

/// Instructions beyond the target's baseline that the code may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Features {
    /// A bit for each feature of each target, in the order of [`all_features`].
    bits: u128,
    /// Those of the bits that only came along with another feature, and leave with it.
    brought: u128,
    /// An index among the target's processors.
    processor: u8,
}

fn all_features() -> impl Iterator<Item = &'static Feature> {
    Target::ALL
        .into_iter()
        .flat_map(|target| target.description().features)
}

fn feature_named(name: &str, target: Target) -> Option<&'static Feature> {
    target
        .description()
        .features
        .iter()
        .find(|feature| feature.name == name)
}

impl Features {
    /// The bit of a feature that the target is known to have. It is `const`, so it has no iterators.
    pub(crate) const fn bit(target: Target, name: &str) -> u128 {
        let mut earlier_features = 0;
        let mut earlier_targets = 0;
        while Target::ALL[earlier_targets] as u8 != target as u8 {
            earlier_features += Target::ALL[earlier_targets].description().features.len();
            earlier_targets += 1;
        }
        let own = target.description().features;
        let mut index = 0;
        while !own[index].name.eq_ignore_ascii_case(name) {
            index += 1;
        }
        let position = earlier_features + index;
        assert!(position < u128::BITS as usize, "a set needs more bits");
        1 << position
    }

    #[inline]
    pub(crate) fn has_all(self, bits: u128) -> bool {
        self.bits & bits == bits
    }

    /// Whether it has a feature that the target is known to have.
    pub(crate) fn has_named(self, name: &str, target: Target) -> bool {
        self.has_all(Features::bit(target, name))
    }

    /// Whether code that was written for `other` can run wherever this can.
    pub fn includes(self, other: Features) -> bool {
        self.has_all(other.bits)
    }

    /// These features and those of `other`, for the processor of `other`.
    pub(crate) fn raised_to(self, other: Features) -> Features {
        Features {
            bits: self.bits | other.bits,
            ..other
        }
    }

    /// Whether `name` is a feature that another turns on without needing it.
    pub fn is_optional_part(name: &str) -> bool {
        all_features().any(|feature| feature.brings.split_whitespace().any(|part| part == name))
    }

    /// The features of `-march=native`.
    pub fn of_host() -> Features {
        let mut features = Features::default();
        for name in (Target::HOST.description().detect_features)() {
            features.apply(name, Target::HOST);
        }
        features
    }

    /// The features of `-march=name`.
    pub(crate) fn of_processor(name: &str, target: Target) -> Option<Features> {
        if name == "native" && target == Target::HOST {
            return Some(Features::of_host());
        }
        let processors = target.description().processors;
        let has_name =
            |processor: &Processor| processor.names.split(' ').any(|known| known == name);
        let index = processors.iter().position(has_name)?;
        let processor = &processors[index];
        let mut features = Features::of_processor(processor.extends, target).unwrap_or_default();
        features.processor = index as u8;
        for option in processor.adds.split_whitespace() {
            let is_known = features.apply(option, target);
            assert!(is_known, "'{name}' has the unknown feature '{option}'");
        }
        features.brought = 0;
        Some(features)
    }

    /// The one that `-march=` named, or else the baseline.
    pub(crate) fn processor(self, target: Target) -> &'static Processor {
        &target.description().processors[usize::from(self.processor)]
    }

    /// Follows `NAME` or `no-NAME`, and tells whether that is a feature beyond the target's baseline.
    pub fn apply(&mut self, option: &str, target: Target) -> bool {
        let denied = option.strip_prefix("no-");
        let Some(feature) = feature_named(denied.unwrap_or(option), target) else {
            return false;
        };
        if matches!(feature.support, Support::Baseline | Support::OnlyAsked) {
            return false;
        }
        match denied {
            Some(_) => self.turn_off(feature, target),
            None => self.turn_on(feature, target),
        }
        true
    }

    fn turn_on(&mut self, feature: &Feature, target: Target) {
        let own = Features::bit(target, feature.name);
        self.bits |= own;
        self.brought &= !own;
        for name in feature.needs.split_whitespace() {
            let needed = feature_named(name, target).expect("a target names only its own features");
            self.turn_on(needed, target);
        }
        for name in feature.brings.split_whitespace() {
            let part = Features::bit(target, name);
            self.brought |= part & !self.bits;
            self.bits |= part;
        }
    }

    fn turn_off(&mut self, feature: &Feature, target: Target) {
        self.bits &= !Features::bit(target, feature.name);
        for name in feature.brings.split_whitespace() {
            self.bits &= !(Features::bit(target, name) & self.brought);
        }
        self.brought &= self.bits;
        for other in target.description().features {
            if other
                .needs
                .split_whitespace()
                .any(|name| name == feature.name)
            {
                self.turn_off(other, target);
            }
        }
    }

    pub(crate) fn members(self) -> Vec<&'static Feature> {
        let mut members = Vec::new();
        for (index, feature) in all_features().enumerate() {
            if self.has_all(1 << index) {
                members.push(feature);
            }
        }
        members
    }

    /// The names of the features with commas between them, as [`Features::from_list`] reads them.
    pub(super) fn to_list(self) -> String {
        let names: Vec<&str> = self.members().iter().map(|feature| feature.name).collect();
        names.join(",")
    }

    /// Exactly the features named, without those that they imply.
    pub(super) fn from_list(list: &str) -> Option<Features> {
        let mut features = Features::default();
        for name in list.split_terminator(',') {
            let index = all_features().position(|feature| feature.name == name)?;
            features.bits |= 1 << index;
        }
        Some(features)
    }
}
