//! The real programs, end to end against simphone. One binary, since each would be linked anew.

mod acting;
mod android;
mod approvals;
mod chain;
mod companion;
mod corpus;
mod daemon;
mod formats;
mod java;
mod judgement;
mod layers;
mod owner;
mod privacy;
mod reading;
mod remote;
mod scenarios;
mod sharing;
mod stalls;
mod stored;
