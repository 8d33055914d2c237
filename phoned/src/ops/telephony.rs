//! Phone numbers that may be dialled.

use phoned_proto::text::{clipped, quoted};
use phoned_proto::{Error, Result};

const EMERGENCY: [&str; 13] =
    ["000", "100", "101", "102", "108", "110", "111", "112", "118", "119", "190", "911", "999"];

/// One number, without its spacing. A comma would add a recipient, and `*` or `#` would make it a service code.
pub fn dialable(given: &str) -> Result<String> {
    let number = given.trim().replace([' ', '-', '(', ')', '.'], "");
    let digits = number.strip_prefix('+').unwrap_or(&number);
    if !(3..=20).contains(&digits.len()) || !digits.bytes().all(|c| c.is_ascii_digit()) {
        let hint = "give one number in digits, such as +15550100; contacts lists them by name";
        return Err(Error::invalid(format!("{} is not a phone number", quoted(&clipped(given, 40))), hint));
    } else if EMERGENCY.contains(&digits) {
        return Err(Error::invalid(format!("{number} is an emergency number"), "a person must dial it"));
    }
    Ok(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_plain_number_can_be_dialled() {
        assert_eq!(dialable(" +1 (555) 010-0100 ").unwrap(), "+15550100100");
        for wrong in ["", "Ada", "*21*5550100#", "5550100,5550101", "-n", "112", "9-1-1", "1+555", "٥٥٥"] {
            assert!(dialable(wrong).is_err(), "{wrong}");
        }
    }
}
