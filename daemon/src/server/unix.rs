//! The Unix socket transport. Only this user's processes get a connection.

use std::io;

use axum::Router;
use planpin_proto::Dirs;
use tokio::net::{UnixListener, UnixStream, unix::SocketAddr};
use tokio::task::JoinHandle;

/// Serves `routes` until `left` ends.
pub fn serve(
    socket: std::os::unix::net::UnixListener,
    routes: Router,
    left: impl Future<Output = ()> + Send + 'static,
) -> io::Result<JoinHandle<()>> {
    socket.set_nonblocking(true)?;
    let listener = OwnUser(UnixListener::from_std(socket)?);
    let serving = axum::serve(listener, routes.into_make_service()).with_graceful_shutdown(left);
    Ok(tokio::spawn(async { drop(serving.await) }))
}

struct OwnUser(UnixListener);

impl axum::serve::Listener for OwnUser {
    type Io = UnixStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (UnixStream, SocketAddr) {
        loop {
            let (stream, address) = axum::serve::Listener::accept(&mut self.0).await;
            if stream.peer_cred().is_ok_and(|peer| peer.uid() == Dirs::user()) {
                return (stream, address);
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}
