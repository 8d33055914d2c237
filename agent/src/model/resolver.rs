//! Names for the static build. musl reads only `/etc/resolv.conf`, which Android lacks; Termux has one of its own.

use std::net::SocketAddr;
use std::path::PathBuf;

use hickory_resolver::TokioResolver;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::system_conf::parse_resolv_conf;
use phoned_proto::{Error, Result};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

pub struct Resolver(TokioResolver);

impl Resolver {
    /// `None` outside Termux.
    pub fn of_termux() -> Result<Option<Self>> {
        let path = std::env::var_os("PREFIX").map(|prefix| PathBuf::from(prefix).join("etc/resolv.conf"));
        let Some(path) = path.filter(|path| path.exists()) else { return Ok(None) };
        let text = std::fs::read(&path).map_err(|error| crate::files::failed("read", &path, error))?;
        let (config, options) = parse_resolv_conf(text).map_err(|error| {
            Error::invalid(format!("{}: {error}", path.display()), "give it a line such as `nameserver 9.9.9.9`")
        })?;
        let builder = TokioResolver::builder_with_config(config, TokioRuntimeProvider::default());
        Ok(Some(Self(builder.with_options(options).build().map_err(Error::internal)?)))
    }
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let resolver = self.0.clone();
        Box::pin(async move {
            let found = resolver.lookup_ip(name.as_str()).await?;
            Ok(Box::new(found.iter().map(|address| SocketAddr::new(address, 0)).collect::<Vec<_>>().into_iter())
                as Addrs)
        })
    }
}
