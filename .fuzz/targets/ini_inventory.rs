#![no_main]

use nodefit::readers::{AnsibleConfig, Input, Options, Quirk, Vault, load_inventory};
use nodefit_fuzz::{assert_located, assert_quotable, one_file};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut sources, file) = one_file(bytes);
    let options = Options {
        config: &AnsibleConfig::default(),
        vault: &Vault::default(),
        extra_variables: &[],
        playbook_dir: None,
        play: None,
        stand_in_groups: &[],
    };
    // Standard input has no folders of variables beside it.
    match load_inventory(&mut sources, &[Input { path: "-".into(), file: Some(file) }], &options) {
        Ok(inventory) => {
            for quirk in &inventory.quirks {
                if let Quirk::BrokenSource { refusal, .. } | Quirk::Misread(refusal) = quirk {
                    assert_quotable(&sources, refusal.span);
                }
            }
        }
        Err(problem) => assert_located(&sources, &problem),
    }
});
