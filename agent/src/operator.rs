//! Whoever started a run: a person at a terminal, or a program that stands for one.

use futures_util::future::BoxFuture;

use crate::event::Event;

pub enum OperatorQuestion {
    /// The model's own question.
    Open(String),
    /// An action that needs a yes.
    Confirm(String),
}

pub trait Operator: Send + Sync {
    /// Each event of the run, in order, once it is in the record. This must not block.
    fn show(&self, event: &Event);

    /// `None` if nobody is there to answer. The future is dropped if the run stops or the wait runs out.
    fn ask<'a>(&'a self, question: &'a OperatorQuestion) -> BoxFuture<'a, Option<String>>;
}
