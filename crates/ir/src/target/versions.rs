//! Function multiversioning: the versions that `target_clones` can ask for, and how a running program tells which
//! of them its processor can run.

use crate::{Settings, Target};

/// A target's means of choosing among versions.
pub(crate) struct Dispatch {
    /// The function of the support library that examines the processor. It may be called many times.
    pub detector: &'static str,
    /// Each version's spellings, the most preferred version first.
    pub versions: &'static [&'static str],
    /// How to recognize a processor for a version, given its first spelling.
    pub probe: fn(&str) -> ProcessorProbe,
}

/// A test of a 32-bit word that the detector has filled in: `word & mask == value`.
#[derive(Clone, Copy, Debug)]
pub struct ProcessorProbe {
    pub symbol: &'static str,
    pub offset: i32,
    pub mask: u32,
    pub value: u32,
}

/// One version of a function, other than the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionVersion {
    target: Target,
    /// Of the versions that a processor can run, it takes the one of the lowest rank.
    pub rank: usize,
    option: &'static str,
}

impl Target {
    /// The function to call before a [`ProcessorProbe`]. There is none on a target without versions.
    pub fn processor_detector(self) -> Option<&'static str> {
        Some(self.description().dispatch?.detector)
    }
}

impl FunctionVersion {
    pub fn named(name: &str, target: Target) -> Option<FunctionVersion> {
        let versions = target.description().dispatch?.versions;
        versions.iter().enumerate().find_map(|(rank, spellings)| {
            let option = spellings.split(' ').find(|&spelling| spelling == name)?;
            Some(FunctionVersion {
                target,
                rank,
                option,
            })
        })
    }

    /// What follows the function's name and a dot in the version's symbol.
    pub fn suffix(self) -> String {
        self.option.replace(['=', '.', '-'], "_")
    }

    pub fn probe(self) -> ProcessorProbe {
        let dispatch = self.target.description().dispatch;
        let dispatch = dispatch.expect("the target has this version");
        let mut spellings = dispatch.versions[self.rank].split(' ');
        (dispatch.probe)(spellings.next().expect("a version has a name"))
    }

    /// The settings of this version of a function. It loses none of the default version's features, since all
    /// versions must pass vectors alike.
    pub fn settings(self, default: Settings) -> Settings {
        let mut settings = default;
        let outcome = settings.apply_target(self.option, self.target);
        outcome.expect("a version is an option of the 'target' attribute");
        settings.features = default.features.raised_to(settings.features);
        settings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_has_settings_and_its_own_probe() {
        for target in Target::ALL {
            let Some(dispatch) = target.description().dispatch else {
                continue;
            };
            let mut probes = std::collections::HashSet::new();
            for spellings in dispatch.versions {
                let versions: Vec<_> = spellings
                    .split(' ')
                    .map(|name| FunctionVersion::named(name, target).unwrap())
                    .collect();
                let features = versions[0].settings(Settings::default()).features;
                for version in &versions {
                    assert_eq!(version.settings(Settings::default()).features, features);
                }
                let probe = format!("{:?}", versions[0].probe());
                assert!(probes.insert(probe), "{spellings}");
            }
        }
    }
}
