#![no_main]

use nodefit::readers::Quantity;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(quantity) = text.parse::<Quantity>() else { return };
    for resource in ["cpu", "memory"] {
        assert!((quantity + quantity).in_units_of(resource) >= quantity.in_units_of(resource));
        assert!(quantity.in_units_of(resource) >= 0);
    }
    assert!(quantity.to_string().parse::<Quantity>().is_ok(), "{quantity} does not read back");
});
