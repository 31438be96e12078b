//! The one bounded cache. When it is full, the entry that was used longest ago makes room.

use std::hash::Hash;
use std::num::NonZeroUsize;

pub use lru::LruCache as Cache;

/// An empty cache for up to `capacity` entries, and at least one. It takes memory only as it fills.
pub fn bounded<K: Hash + Eq, V>(capacity: usize) -> Cache<K, V> {
    Cache::sparse(NonZeroUsize::new(capacity).unwrap_or(NonZeroUsize::MIN))
}
