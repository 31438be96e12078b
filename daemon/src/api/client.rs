//! The commands' way to the daemon's API.

use std::io::Read;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use planpin_proto::{Call, Dirs, Mode, proof};
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use super::health::Health;
use crate::app::reports::{Query, Report};

/// Several times the length of a proof.
const MAX_PROOF: u64 = 1_024;

/// Gives the address for one connection only, so that the token travels on the one that gave the
/// proof. A later request waits for that connection, and times out if it has closed.
#[derive(Default)]
struct Once(AtomicBool);

impl Resolve for Once {
    fn resolve(&self, _: Name) -> Resolving {
        if self.0.swap(true, Ordering::Relaxed) {
            return Box::pin(std::future::pending());
        }
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        Box::pin(std::future::ready(Ok(Box::new(std::iter::once(address)) as Addrs)))
    }
}

pub struct ApiClient {
    http: reqwest::blocking::Client,
    base: String,
    token: Option<String>,
    patience: Duration,
}

impl ApiClient {
    /// `None` unless a listener has shown that it is this user's daemon, as it must to the shim.
    pub fn connect(dirs: &Dirs, patience: Duration) -> Option<Self> {
        let builder = reqwest::blocking::Client::builder().no_proxy().timeout(patience);
        let builder = builder.redirect(reqwest::redirect::Policy::none());
        #[cfg(unix)]
        if planpin_shim::link::unix(std::time::Instant::now() + patience).is_ok() {
            let http = builder.unix_socket(Dirs::socket()).build().ok()?;
            return Some(Self { http, base: "http://planpin".to_owned(), token: None, patience });
        }
        let (port, token) = dirs.http_endpoint()?;
        let http = builder.dns_resolver(Arc::new(Once::default())).build().ok()?;
        let (base, nonce) = (format!("http://localhost:{port}"), proof::random().ok()?);
        let question = http.get(format!("{base}{}", proof::ROUTE));
        let reply = question.header(Call::HEADER, format!("id={nonce}")).send().ok()?;
        let mut answer = String::new();
        reply.take(MAX_PROOF).read_to_string(&mut answer).ok()?;
        let is_proved = answer == proof::expected(&token, port, &nonce);
        is_proved.then_some(Self { http, base, token: Some(token), patience })
    }

    pub fn report<R: Report>(&self, query: &Query) -> Result<R> {
        Ok(self.request(Method::GET, R::NAME).query(query).send()?.error_for_status()?.json()?)
    }

    pub fn health(&self) -> Result<Health> {
        Ok(self.request(Method::GET, "health").send()?.error_for_status()?.json()?)
    }

    /// Whether the daemon is alive. Its report is not read, since another release's may differ.
    pub fn is_answered(&self) -> bool {
        self.request(Method::GET, "health").send().is_ok_and(|reply| reply.status().is_success())
    }

    pub fn stop(&self) -> Result<()> {
        self.request(Method::POST, "stop").send()?.error_for_status()?;
        Ok(())
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let call =
            Call::new(Mode::default(), std::env::current_dir().unwrap_or_default(), self.patience);
        let request = self.http.request(method, format!("{}/v1/{route}", self.base));
        self.token
            .iter()
            .fold(request.header(Call::HEADER, call.encode()), RequestBuilder::bearer_auth)
    }
}
