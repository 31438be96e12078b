//! The localhost HTTP transport. Every local user and every web page can reach a port, so a
//! request needs the token, our own Host and no foreign Origin.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use planpin_base::private;
use planpin_proto::{Answer, Dirs, proof};
use subtle::ConstantTimeEq;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::wire;

/// The length of a token that we made. A shorter one in the file is not trusted.
const TOKEN_LENGTH: usize = 64;

/// Dropping it closes the listener.
pub struct Listening {
    pub port: u16,
    stop: oneshot::Sender<()>,
    serving: JoinHandle<()>,
}

struct Gate {
    port: u16,
    token: String,
}

impl Listening {
    /// Serves `routes` until it is closed or dropped, or `left` ends.
    pub fn start(
        dirs: &Dirs,
        port: u16,
        routes: Router,
        left: impl Future<Output = ()> + Send + 'static,
    ) -> io::Result<Self> {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let gate = Arc::new(Gate { port, token: token(dirs)? });
        private::replace(&dirs.port_file(), format!("{port}\n").as_bytes())?;
        let router = routes.layer(middleware::from_fn_with_state(gate, guard));
        let (stop, stopped) = oneshot::channel();
        let serving =
            axum::serve(tokio::net::TcpListener::from_std(listener)?, router.into_make_service());
        // The port is freed as soon as the daemon starts to leave, since its successor needs it.
        let serving = serving.with_graceful_shutdown(async move {
            tokio::select! {
                _ = stopped => {}
                () = left => {}
            }
        });
        Ok(Self { port, stop, serving: tokio::spawn(async { drop(serving.await) }) })
    }

    /// Waits for the requests that are in progress.
    pub async fn close(self) {
        drop(self.stop);
        let _ = self.serving.await;
    }
}

fn token(dirs: &Dirs) -> io::Result<String> {
    let stored = std::fs::read_to_string(dirs.token_file()).unwrap_or_default();
    if stored.trim().len() >= TOKEN_LENGTH {
        return Ok(stored.trim().to_owned());
    }
    let token = proof::random()?;
    private::replace(&dirs.token_file(), token.as_bytes())?;
    Ok(token)
}

async fn guard(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    if !gate.is_local(headers) {
        let cause = "the Host must be this port on 127.0.0.1 or localhost, with no other Origin\n";
        return (StatusCode::FORBIDDEN, cause).into_response();
    }
    if request.uri().path() == proof::ROUTE {
        let nonce = wire::call(headers).id;
        let text = proof::expected(&gate.token, gate.port, &nonce);
        return wire::respond(Answer { text, ..Answer::default() }, &nonce);
    }
    if !gate.is_authorised(headers) {
        let cause =
            "send `Authorization: Bearer TOKEN`, from the file `token` in planpin's state folder\n";
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], cause)
            .into_response();
    }
    next.run(request).await
}

impl Gate {
    fn is_local(&self, headers: &HeaderMap) -> bool {
        let mut origins = headers.get_all(header::ORIGIN).iter();
        headers.get(header::HOST).is_some_and(|host| self.is_own_host(host.as_bytes()))
            && origins.all(|origin| self.is_own_origin(origin.as_bytes()))
    }

    fn is_own_origin(&self, origin: &[u8]) -> bool {
        origin.strip_prefix(b"http://").is_some_and(|host| self.is_own_host(host))
    }

    fn is_own_host(&self, host: &[u8]) -> bool {
        let names = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{}", self.port));
        names.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(host))
    }

    fn is_authorised(&self, headers: &HeaderMap) -> bool {
        let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        let Some((scheme, token)) = given.and_then(|given| given.split_once(' ')) else {
            return false;
        };
        scheme.eq_ignore_ascii_case("bearer")
            && token.trim().as_bytes().ct_eq(self.token.as_bytes()).into()
    }
}
