//! Where the owner is when they act.

use std::fmt;

use crate::store::Record;

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Phone,
    /// With the token of that name.
    Afar(String),
}

impl Place {
    /// The journal's line for something that the owner did here.
    pub fn record(&self, text: impl AsRef<str>) -> Record {
        Record::of_owner(if let Self::Afar(token) = self { token } else { "" }, text)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Phone { "on the phone" } else { "from afar" })
    }
}
