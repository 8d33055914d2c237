//! The built program, as real clients meet it.
#![cfg(test)]

mod adb_library;
mod adb_program;
mod harness;
mod stalls;
mod web;
