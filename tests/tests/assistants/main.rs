//! The phone as assistants and other programs use it: delegated tasks, MCP and the example clients.

mod approvals;
mod background;
mod delegation;
mod drafts;
mod entries;
mod examples;
mod formats;
mod http;
mod mcp;
mod mcp_packs;
mod mcp_tasks;
mod oversight;
mod records;
mod rig;
mod talk;
mod tokens;
