//! The machine that the daemon runs on, which may be the phone.

/// This machine's addresses, each with its interface's name. musl's `getifaddrs` also asks for the links, which from
/// Android 13 no app may.
pub fn interfaces() -> std::io::Result<Vec<(String, std::net::IpAddr)>> {
    let named = |found: &getifs::IfNet| (found.name().unwrap_or_default().to_string(), found.addr());
    Ok(getifs::interface_addrs()?.iter().map(named).collect())
}
