//! The real programs, end to end against simphone. One binary, since each would be linked anew.

mod acting;
mod chain;
mod reading;
