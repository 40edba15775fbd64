//! Where the table listens, and the names that it answers to.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};

use crate::Error;

/// Tried first, so that links and open tabs last from one evening to the next.
pub const USUAL_PORT: u16 = 7420;

pub(crate) fn listen(port: Option<u16>, lan: bool) -> Result<TcpListener, Error> {
    let bind = |port| TcpListener::bind((interface(lan), port)).map_err(|cause| Error::Listen { port, cause });
    port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind)
}

fn interface(lan: bool) -> Ipv4Addr {
    if lan { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST }
}

pub(crate) struct Network {
    pub address: SocketAddr,
}

impl Network {
    pub fn is_lan(&self) -> bool {
        !self.address.ip().is_loopback()
    }

    pub fn own_origin(&self) -> String {
        format!("http://{}:{}", Ipv4Addr::LOCALHOST, self.address.port())
    }

    /// How players can reach the table, likeliest first. Never empty.
    pub fn origins_for_players(&self) -> Vec<String> {
        let origins = self.lan_addresses().into_iter().map(|ip| format!("http://{ip}:{}", self.address.port()));
        Some(origins.collect::<Vec<_>>()).filter(|origins| !origins.is_empty()).unwrap_or(vec![self.own_origin()])
    }

    /// Asked for afresh each time, since a laptop may change networks during the evening.
    fn lan_addresses(&self) -> Vec<Ipv4Addr> {
        let interfaces = if self.is_lan() { if_addrs::get_if_addrs().unwrap_or_default() } else { Vec::new() };
        let mut addresses: Vec<Ipv4Addr> = (interfaces.iter())
            .filter_map(|interface| match interface.ip() {
                IpAddr::V4(ip) if !ip.is_loopback() => Some(ip),
                _ => None,
            })
            .collect();
        // Homes use 192.168, then 10. The other private range is mostly containers'.
        addresses.sort_by_key(|ip| (!ip.is_private(), ip.octets()[0] != 192, ip.octets()[0] != 10));
        addresses
    }

    /// Whether a `Host` header names this table. Any other name may be a stranger's, pointed at this computer.
    pub fn answers_to(&self, host: &str) -> bool {
        let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
        let is_own = |ip: Ipv4Addr| ip == Ipv4Addr::LOCALHOST || self.lan_addresses().contains(&ip);
        port.parse() == Ok(self.address.port()) && (name == "localhost" || name.parse().is_ok_and(is_own))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lan_listens_beyond_loopback() {
        assert!(interface(false).is_loopback());
        assert!(interface(true).is_unspecified());
    }

    #[test]
    fn a_table_on_the_lan_answers_to_the_addresses_in_its_links_and_to_no_name() {
        let network = Network { address: (interface(true), 7420).into() };
        for origin in network.origins_for_players() {
            assert!(network.answers_to(origin.trim_start_matches("http://")), "{origin}");
        }
        assert!(!network.answers_to("table.example:7420"));
        assert!(!network.answers_to("localhost:7421"));
    }
}
