//! What has been read from the phone, before anyone has decided who may see it.

/// Only a [`ReadKey`] opens it, so a new call cannot return the phone's data without passing a `View`.
pub struct Sealed<T>(pub(super) T);

pub struct ReadKey(pub(super) ());

impl<T> Sealed<T> {
    pub fn new(contents: T) -> Self {
        Self(contents)
    }

    pub fn open(self, _: &ReadKey) -> T {
        self.0
    }
}
