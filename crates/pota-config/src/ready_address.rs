//! Where a service answers once it is ready.

use std::fmt;
use std::str::FromStr;

/// An `http://` URL, or a host and a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadyAddress {
    /// A name or an IP address. One of IPv6 keeps its square brackets.
    pub host: String,
    pub port: u16,
    /// The path to request. Without one, it is enough that the port accepts a connection.
    pub http_path: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`ready` is an http:// URL, or a host and a port such as localhost:5432")]
pub struct InvalidReadyAddress;

impl FromStr for ReadyAddress {
    type Err = InvalidReadyAddress;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(InvalidReadyAddress);
        }
        let (authority, http_path) = match text.strip_prefix("http://") {
            Some(rest) => {
                let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
                (authority, Some(format!("/{}", path.strip_prefix('/').unwrap_or(path))))
            }
            None => (text, None),
        };
        let (host, port) = match authority.rsplit_once(':') {
            Some((host, port)) if !authority.ends_with(']') => {
                (host, port.parse().map_err(|_| InvalidReadyAddress)?)
            }
            _ if http_path.is_some() => (authority, 80),
            _ => return Err(InvalidReadyAddress),
        };
        if host.is_empty() || host.contains(['/', '@']) || port == 0 {
            return Err(InvalidReadyAddress);
        }
        Ok(Self { host: host.to_owned(), port, http_path })
    }
}

impl fmt::Display for ReadyAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.http_path {
            Some(path) => write!(f, "http://{}:{}{path}", self.host, self.port),
            None => write!(f, "{}:{}", self.host, self.port),
        }
    }
}
