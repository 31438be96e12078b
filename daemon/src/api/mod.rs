//! The caller's side of the daemon's API.

mod client;
mod health;

pub use self::client::ApiClient;
pub use self::health::Health;
